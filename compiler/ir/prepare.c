// The list of passes, in their order.
#include "ir/pass.h"

typedef struct {
    IrBuilder *builder;
    const IrProfile *profile;
    const IrWatcher *watcher; // or NULL
    size_t earlier_errors;
    bool expanded; // the model has reads whose subscripts are yet to be judged
} Run;

static bool is_refused(const Run *run) {
    return run->builder->diagnostics->error_count > run->earlier_errors;
}

static void finished(const Run *run, const char *pass) {
    if (run->watcher != NULL) {
        run->watcher->after_pass(pass, run->builder->model, run->watcher->context);
    }
}

// For a pass that may have changed nothing.
static bool ran(const Run *run, const char *pass, bool changed) {
    if (changed) {
        finished(run, pass);
    }
    return changed;
}

// These come before `outcomes`, which moves densities into functions that cannot see the links.
static void fuse_links(Run *run) {
    if (run->profile->takes_logits) {
        run->expanded |= ran(run, "logits", ir_take_logits(run->builder));
    }
    if (run->profile->choice_style != CHOICES_UNKNOWN) {
        run->expanded |= ran(run, "hazards", ir_fuse_hazards(run->builder, run->profile));
    }
}

// These come after it, since they suit only the sum of a site's terms.
static void fuse_sums(Run *run) {
    if (run->profile->regression != NULL) {
        run->expanded |= ran(run, "regressions", ir_gather_regressions(run->builder, run->profile));
    }
    if (run->profile->sums_densities) {
        run->expanded |= ran(run, "mixtures", ir_write_out_mixtures(run->builder, run->profile));
    }
}

// The passes that may refuse the model. They leave only what the target has.
static void make_native(Run *run) {
    IrBuilder *builder = run->builder;
    const IrProfile *profile = run->profile;
    // First, so that nothing is refused that nothing needs.
    bool needs_notes = ir_needs_notes(builder->model, profile);
    (needs_notes ? ir_drop_dead_but_notes : ir_drop_dead)(builder);
    if (builder->model->functions.count > 0 && !builder->model->is_function) {
        ir_keep_called_functions(builder);
        ir_refuse_calls(builder, profile);
    }
    finished(run, "dead");
    if (!profile->discrete_latents) {
        ir_refuse_discrete_latents(builder, profile);
    }
    bool scans = !is_refused(run) && ir_distribute_scans(builder, profile);
    if (!is_refused(run)) {
        run->expanded |= ran(run, "scans", scans);
        fuse_links(run);
    }
    if (is_refused(run)) {
        ir_drop_dead(builder);
    } else if (needs_notes) {
        ir_state_outcomes(builder, profile);
        run->expanded = true;
        finished(run, "outcomes");
    }
    if (!is_refused(run)) {
        fuse_sums(run);
    }
    run->expanded |= ir_expand_families(builder, profile);
    finished(run, "families");
    // That pass may have put scores beside the draws that are left in a loop.
    if (scans && profile->draws_in_loops) {
        ir_distribute_scans(builder, profile);
        finished(run, "scans");
    }
    while (!is_refused(run) && ir_expand_primitives(builder, profile)) {
        run->expanded = true;
        finished(run, "primitives");
    }
}

// The passes that leave a renderer nothing to do but print.
static void make_printable(const Run *run) {
    IrBuilder *builder = run->builder;
    const IrProfile *profile = run->profile;
    if (run->expanded) {
        ir_drop_dead(builder);
        ir_mark_unproven(builder);
        finished(run, "unproven");
    }
    ir_hoist_reductions(builder);
    finished(run, "hoist");
    if (profile->index_base == 1) {
        ir_count_from_one(builder);
        finished(run, "base");
    }
    ir_split_deep(builder);
    finished(run, "split");
    // These look at every node's whole subtree, so they wait until no tree is deep.
    if (profile->precomputes_data) {
        ran(run, "data", ir_hoist_data(builder));
    }
    ran(run, "reuse", ir_reuse_arrays(builder));
    ir_share_repeats(builder, profile);
    finished(run, "share");
    if (profile->sites_share_names) {
        ir_respell_labels(builder, profile);
    }
    ir_choose_names(builder, profile);
}

static const IrModel *run_passes(Arena *arena, const IrModel *model, const IrProfile *profile,
                                 bool expanded, const IrWatcher *watcher,
                                 Diagnostics *diagnostics) {
    IrBuilder builder = {.arena = arena,
                         .diagnostics = diagnostics,
                         .model = arena_copy(arena, model, 1, sizeof *model)};
    Run run = {&builder, profile, watcher, diagnostics->error_count, expanded};
    make_native(&run);
    if (is_refused(&run)) {
        return NULL;
    }
    make_printable(&run);
    return builder.model;
}

const IrModel *ir_prepare_function(const IrBuilder *builder, const IrProfile *profile) {
    return run_passes(builder->arena, builder->model, profile, true, NULL, builder->diagnostics);
}

const IrModel *ir_prepare_watched(Arena *arena, const IrModel *model, const IrProfile *profile,
                                  const IrWatcher *watcher, Diagnostics *diagnostics) {
    const IrModel *entry = run_passes(arena, model, profile, false, watcher, diagnostics);
    if (entry == NULL) {
        return NULL;
    }
    // After the entry, whose variables have the first claim to a name.
    VECTOR_EACH (function, &entry->functions) {
        function->model = run_passes(arena, function->model, profile, false, NULL, diagnostics);
        if (function->model == NULL) {
            return NULL;
        }
    }
    return entry;
}

const IrModel *ir_prepare(Arena *arena, const IrModel *model, const IrProfile *profile,
                          Diagnostics *diagnostics) {
    return ir_prepare_watched(arena, model, profile, NULL, diagnostics);
}
