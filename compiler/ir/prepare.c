// The list of passes, in their order.
#include "ir/pass.h"

static void finished(const IrBuilder *builder, const IrWatcher *watcher, const char *pass) {
    if (watcher != NULL) {
        watcher->after_pass(pass, builder->model, watcher->context);
    }
}

// For a pass that may have changed nothing.
static bool ran(const IrBuilder *builder, const IrWatcher *watcher, const char *pass,
                bool changed) {
    if (changed) {
        finished(builder, watcher, pass);
    }
    return changed;
}

// These come before `outcomes`, which moves densities into functions that cannot see the links.
static bool fuse_links(IrBuilder *builder, const IrProfile *profile, const IrWatcher *watcher) {
    bool changed =
        profile->takes_logits && ran(builder, watcher, "logits", ir_take_logits(builder));
    changed |= profile->choice_style != CHOICES_UNKNOWN &&
               ran(builder, watcher, "hazards", ir_fuse_hazards(builder, profile));
    return changed;
}

// These come after it, since they suit only the sum of a site's terms.
static bool fuse_sums(IrBuilder *builder, const IrProfile *profile, const IrWatcher *watcher) {
    bool changed = profile->regression != NULL &&
                   ran(builder, watcher, "regressions", ir_gather_regressions(builder, profile));
    changed |= profile->sums_densities &&
               ran(builder, watcher, "mixtures", ir_write_out_mixtures(builder, profile));
    return changed;
}

// `expanded` says that the model has reads whose subscripts are yet to be judged.
static const IrModel *run_passes(Arena *arena, const IrModel *model, const IrProfile *profile,
                                 bool expanded, const IrWatcher *watcher,
                                 Diagnostics *diagnostics) {
    size_t earlier_errors = diagnostics->error_count;
    IrBuilder builder = {.arena = arena,
                         .diagnostics = diagnostics,
                         .model = arena_copy(arena, model, 1, sizeof *model)};
    // First, so that nothing is refused that nothing needs.
    bool needs_notes = ir_needs_notes(model, profile);
    (needs_notes ? ir_drop_dead_but_notes : ir_drop_dead)(&builder);
    if (model->functions.count > 0 && !model->is_function) {
        ir_keep_called_functions(&builder);
        ir_refuse_calls(&builder, profile);
    }
    finished(&builder, watcher, "dead");
    if (!profile->discrete_latents) {
        ir_refuse_discrete_latents(&builder, profile);
    }
    bool scans =
        diagnostics->error_count == earlier_errors && ir_distribute_scans(&builder, profile);
    if (scans && diagnostics->error_count == earlier_errors) {
        finished(&builder, watcher, "scans");
    }
    expanded |=
        diagnostics->error_count == earlier_errors && fuse_links(&builder, profile, watcher);
    if (diagnostics->error_count > earlier_errors) {
        ir_drop_dead(&builder);
    } else if (needs_notes) {
        ir_state_outcomes(&builder, profile);
        expanded = true;
        finished(&builder, watcher, "outcomes");
    }
    expanded |= diagnostics->error_count == earlier_errors && fuse_sums(&builder, profile, watcher);
    expanded = ir_expand_families(&builder, profile) || expanded || scans;
    finished(&builder, watcher, "families");
    // That pass may have put scores beside the draws that are left in a loop.
    if (scans && profile->draws_in_loops) {
        ir_distribute_scans(&builder, profile);
        finished(&builder, watcher, "scans");
    }
    while (diagnostics->error_count == earlier_errors && ir_expand_primitives(&builder, profile)) {
        expanded = true;
        finished(&builder, watcher, "primitives");
    }
    if (diagnostics->error_count > earlier_errors) {
        return NULL;
    }
    if (expanded) {
        ir_drop_dead(&builder);
        ir_mark_unproven(&builder);
        finished(&builder, watcher, "unproven");
    }
    ir_hoist_reductions(&builder);
    finished(&builder, watcher, "hoist");
    if (profile->index_base == 1) {
        ir_count_from_one(&builder);
        finished(&builder, watcher, "base");
    }
    ir_split_deep(&builder);
    finished(&builder, watcher, "split");
    // These look at every node's whole subtree, so they wait until no tree is deep.
    if (profile->precomputes_data) {
        ran(&builder, watcher, "data", ir_hoist_data(&builder));
    }
    ran(&builder, watcher, "reuse", ir_reuse_arrays(&builder));
    ir_share_repeats(&builder, profile);
    finished(&builder, watcher, "share");
    if (profile->sites_share_names) {
        ir_respell_labels(&builder, profile);
    }
    ir_choose_names(&builder, profile);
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
