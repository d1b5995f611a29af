// An observation is drawn into its input as the run reaches it. That is right only if no step has
// read the entry before. So the run is made twice from one seed, over different first contents,
// and both must draw the same.
#include "machine/ancestral.h"

#include <math.h>
#include <string.h>

#include "machine/simulate.h"
#include "machine/state.h"
#include "machine/uses.h"

enum { MOST_REJECTIONS = 20 };

typedef struct {
    Steering steering; // first, so that the hooks can find the rest
    const Inputs *inputs;
    const InputUse *uses;
    AncestralOptions options;
    Random random;
    bool **is_drawn; // by input and entry; NULL for one that is not to be drawn
    size_t last;     // the input that was drawn into last
    bool *is_censoring_used;
    bool has_drawn_latent;
    const void *warned_of; // so that a warning is not made for each row
} Drawer;

static bool refuse(const Observation *seen, const char *reason) {
    diagnose_error(seen->law.evaluator->diagnostics, seen->law.span, "simulation-failed",
                   "`%s` cannot be drawn, since %s", seen->term->label, reason);
    return false;
}

static void warn_ignored(Diagnostics *diagnostics, Span span, const char *what) {
    diagnose_warning(diagnostics, span, "simulation-ignores",
                     "the draws ignore %s, so they may not follow the model", what);
}

static void warn_once(Drawer *drawer, const void *subject, const Law *law, const char *what) {
    if (drawer->warned_of != subject) {
        drawer->warned_of = subject;
        warn_ignored(law->evaluator->diagnostics, law->span, what);
    }
}

static void warn_of_mass(Drawer *drawer, const Law *law) {
    if (law->family->log_mass != NULL) {
        warn_once(drawer, law->family, law, "that the mass of this distribution is not 1");
    }
}

static bool draw_latent(Steering *steering, const char *label, Law *law, Tensor value) {
    (void)label;
    Drawer *drawer = (Drawer *)steering;
    drawer->has_drawn_latent = true;
    warn_of_mass(drawer, law);
    return law_draw_all(law, &drawer->random, value);
}

static void set_number(Tensor tensor, size_t position, double number) {
    Entry *entry = &tensor.entries[tensor.shape.rank == 0 ? 0 : position];
    *entry = tensor.element == ELEMENT_REAL ? (Entry){.real = number}
                                            : (Entry){.integer = (int64_t)number};
}

// The least value at which the mass from the lower end reaches `goal`, a log.
static double find_quantile(Law *law, size_t row, Interval kept, double goal) {
    bool is_count = family_element(law->family) != ELEMENT_REAL;
    double low = is_count ? ceil(kept.lower) - 1 : kept.lower;
    double high = is_count ? floor(kept.upper) : kept.upper;
    double step = 1;
    for (;;) {
        double middle = isinf(high) ? low + step : isinf(low) ? high - step : low / 2 + high / 2;
        middle = is_count ? floor(middle) : middle;
        step *= 2;
        if (middle > low && middle < high) {
            bool is_short = observation_log_mass(law, row, kept.lower, -INFINITY, middle) < goal;
            *(is_short ? &low : &high) = middle;
        } else if (isinf(step) || (isfinite(low) && isfinite(high))) {
            return high;
        }
    }
}

// By rejection; or, where that is slow because little mass is kept, by inversion.
static bool draw_truncated(Drawer *drawer, Observation *seen, size_t row, Tensor point) {
    Law *law = &seen->law;
    Interval kept = observation_truncation(seen, row);
    for (int tries = 0; tries < MOST_REJECTIONS; tries++) {
        if (!law_draw(law, row, &drawer->random, point)) {
            return false;
        }
        if (tensor_number(point, 0) >= kept.lower && tensor_number(point, 0) <= kept.upper) {
            return true;
        }
    }
    double mass = observation_log_mass(law, row, kept.lower, -INFINITY, kept.upper);
    double goal = mass + log(random_uniform(&drawer->random));
    double value = NAN;
    if (isfinite(mass)) {
        bool is_at_atom = law_log_atom(law, row, kept.lower) >= goal;
        value = is_at_atom ? kept.lower : find_quantile(law, row, kept, goal);
    }
    if (!(fabs(value) < (point.element == ELEMENT_REAL ? INFINITY : 0x1p53))) {
        return refuse(seen, text_format(law->evaluator->arena,
                                        "%s has no probability from %g to %g in row %zu",
                                        law->family->name, kept.lower, kept.upper, row));
    }
    set_number(point, 0, value);
    return true;
}

static bool censor(Drawer *drawer, Observation *seen, size_t row, Tensor point) {
    bool is_free = seen->censor.is_draft && seen->censor.count == seen->law.count;
    double status = CENSOR_NONE;
    for (size_t i = 0; i < drawer->options.censorings.count; i++) {
        const Censoring *rule = &drawer->options.censorings.items[i];
        if (is_free && text_equal(rule->label, seen->term->label)) {
            drawer->is_censoring_used[i] = true;
            double value = tensor_number(point, 0);
            if (value > rule->above || value <= rule->below) {
                status = value > rule->above ? CENSOR_RIGHT : CENSOR_LEFT;
                double end = value > rule->above ? rule->above : rule->below;
                set_number(point, 0, point.element == ELEMENT_REAL ? end : floor(end));
            }
        }
    }
    if (seen->censor.is_draft) {
        set_number(seen->censor, row, status);
    }
    return observation_option(seen->censor, row, CENSOR_NONE) == status ||
           refuse(seen, "its `cens` is not 0, and the model does not say when a row is censored; "
                        "make `cens` an input, leave that out, and give the time of censoring");
}

// Marks the point as drawn. False if it was already.
static bool claim(Drawer *drawer, Tensor point) {
    const Inputs *inputs = drawer->inputs;
    size_t count = inputs->entry->parameters.count;
    for (size_t i = 0; i < count; i++, drawer->last = (drawer->last + 1) % count) {
        Tensor value = inputs->values[drawer->last];
        size_t offset = ((uintptr_t)point.entries - (uintptr_t)value.entries) / sizeof(Entry);
        bool *is_drawn = drawer->is_drawn[drawer->last];
        if (offset < value.count && is_drawn != NULL) {
            bool is_new = memchr(is_drawn + offset, true, point.count) == NULL;
            memset(is_drawn + offset, true, point.count);
            return is_new;
        }
    }
    return false;
}

static bool draw_observation(Steering *steering, Observation *seen, size_t position) {
    Drawer *drawer = (Drawer *)steering;
    Law *law = &seen->law;
    if (!seen->value.is_draft) {
        if (drawer->has_drawn_latent) {
            warn_once(drawer, seen->term, law, "this observation, whose value is not drawn");
        }
        return true;
    }
    size_t row = position / observation_row_size(seen);
    if (seen->weights.is_draft) {
        set_number(seen->weights, row, 1);
    } else if (observation_option(seen->weights, row, 1) != 1) {
        warn_once(drawer, seen->term, law, "the weights of this observation");
    }
    warn_of_mass(drawer, law);
    Tensor point = tensor_block(seen->value, law->event.rank, position);
    if (!claim(drawer, point)) {
        return refuse(seen, "it is no input, or one of its entries is observed more than once");
    }
    return observation_is_cut(seen)
               ? draw_truncated(drawer, seen, row, point) && censor(drawer, seen, row, point)
               : law_draw(law, position, &drawer->random, point);
}

typedef struct {
    Diagnostics *diagnostics;
    Map visited;
    VECTOR(const QiecComputation *) callees;
} ScoreSearch;

static void warn_of_score(const QiecTerm *term, void *context) {
    ScoreSearch *search = context;
    Arena *arena = search->diagnostics->arena;
    if (term->kind == TERM_SCORE ||
        (term->kind == TERM_PERFORM && qiec_instance_is(term->instance, "Score"))) {
        warn_ignored(search->diagnostics, term->span, "this score");
    } else if (term->kind == TERM_MARGINALIZE &&
               term->marginalize->reduction != PRIMITIVE_LOGSUMEXP) {
        warn_ignored(search->diagnostics, term->span, "the reduction of this block");
    } else if (term->kind == TERM_CALL &&
               map_get(&search->visited, term->call->callee->name) == NULL) {
        map_put(arena, &search->visited, term->call->callee->name, term);
        VECTOR_PUSH(arena, &search->callees, term->call->callee);
    }
}

static void warn_of_scores(const QiecComputation *entry, Diagnostics *diagnostics) {
    ScoreSearch search = {.diagnostics = diagnostics};
    qiec_walk_terms(&entry->body, warn_of_score, &search);
    for (size_t i = 0; i < search.callees.count; i++) {
        qiec_walk_terms(&search.callees.items[i]->body, warn_of_score, &search);
    }
}

static bool is_complete(const Drawer *drawer, Diagnostics *diagnostics) {
    const QiecComputation *entry = drawer->inputs->entry;
    size_t errors_before = diagnostics->error_count;
    for (size_t i = 0; i < entry->parameters.count; i++) {
        const QiecVariable *variable = entry->parameters.items[i].variable;
        const bool *is_drawn = drawer->is_drawn[i];
        if (is_drawn != NULL && memchr(is_drawn, false, drawer->inputs->values[i].count) != NULL) {
            diagnose_error(diagnostics, variable->span, "simulation-failed",
                           "`%s` cannot be drawn, since the model does not observe each of its "
                           "entries as it is",
                           variable->name);
        }
    }
    for (size_t i = 0; i < drawer->options.censorings.count; i++) {
        if (!drawer->is_censoring_used[i]) {
            diagnose_error(diagnostics, entry->span, "simulation-failed",
                           "`%s` cannot be censored: wanted an observation of that name whose "
                           "`cens` is an input, with an entry for each row, that is left out",
                           drawer->options.censorings.items[i].label);
        }
    }
    return diagnostics->error_count == errors_before;
}

static const Run *draw_once(Arena *arena, Drawer drawer, Diagnostics *diagnostics) {
    const Inputs *inputs = drawer.inputs;
    size_t count = inputs->entry->parameters.count;
    drawer.is_drawn = ARENA_ARRAY(arena, bool *, count);
    drawer.is_censoring_used = ARENA_ARRAY(arena, bool, drawer.options.censorings.count);
    for (size_t i = 0; i < count; i++) {
        bool is_observed = drawer.uses[i].is_observed ||
                           inputs->entry->parameters.items[i].role == ROLE_OBSERVATION;
        if (inputs->values[i].is_draft && is_observed) {
            drawer.is_drawn[i] = ARENA_ARRAY(arena, bool, inputs->values[i].count);
        }
    }
    RunOptions options = {.sites = drawer.options.sites, .seed = random_bits(&drawer.random)};
    const Run *run = machine_run_steered(arena, inputs, options, &drawer.steering, diagnostics);
    return run != NULL && is_complete(&drawer, diagnostics) ? run : NULL;
}

static bool same_entries(Tensor left, Tensor right) {
    return left.count == right.count &&
           memcmp(left.entries, right.entries, left.count * sizeof(Entry)) == 0;
}

static bool same_draws(const Inputs *inputs, const Run *run, const Inputs *other_inputs,
                       const Run *other) {
    bool same = other != NULL && other->sites.count == run->sites.count;
    for (size_t i = 0; same && i < run->sites.count; i++) {
        same = same_entries(run->sites.items[i].value, other->sites.items[i].value);
    }
    for (size_t i = 0; same && i < inputs->entry->parameters.count; i++) {
        same = same_entries(inputs->values[i], other_inputs->values[i]);
    }
    return same;
}

// Whether a second run draws the same, if the observations start as something else.
static bool is_repeatable(Drawer drawer, const Run *run) {
    const Inputs *inputs = drawer.inputs;
    size_t count = inputs->entry->parameters.count;
    Arena arena = {0};
    Tensor *values = arena_copy(&arena, inputs->values, count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        values[i].is_draft &= drawer.uses[i].is_observed;
    }
    Inputs again = *inputs;
    again.values = values;
    for (size_t i = 0; i < count; i++) {
        if (inputs->values[i].is_draft) {
            values[i].entries =
                arena_copy(&arena, values[i].entries, values[i].count, sizeof(Entry));
        }
    }
    simulate_drafts(&arena, &again, ~drawer.options.seed);
    for (size_t i = 0; i < count; i++) {
        values[i].is_draft = inputs->values[i].is_draft;
    }
    drawer.inputs = &again;
    bool same =
        same_draws(inputs, run, &again, draw_once(&arena, drawer, &(Diagnostics){.arena = &arena}));
    arena_free(&arena);
    return same;
}

const Run *ancestral_draw(Arena *arena, const Inputs *inputs, AncestralOptions options,
                          Diagnostics *diagnostics) {
    const QiecComputation *entry = inputs->entry;
    if (!simulate_can_make_drafts(inputs, diagnostics)) {
        return NULL;
    }
    Random seeds = {options.seed};
    simulate_drafts(arena, inputs, random_bits(&seeds));
    Drawer drawer = {{draw_latent, draw_observation},
                     inputs,
                     uses_find(arena, entry),
                     options,
                     .random = {random_bits(&seeds)}};
    warn_of_scores(entry, diagnostics);
    const Run *run = draw_once(arena, drawer, diagnostics);
    if (run == NULL || is_repeatable(drawer, run)) {
        return run;
    }
    const QiecVariable *suspect = NULL;
    for (size_t i = entry->parameters.count; i-- > 0;) {
        if (inputs->values[i].is_draft && drawer.uses[i].is_observed && drawer.uses[i].is_read) {
            suspect = entry->parameters.items[i].variable;
        }
    }
    diagnose_error(diagnostics, suspect != NULL ? suspect->span : entry->span, "simulation-failed",
                   "no data can be drawn, since a step reads %s before that is drawn; a sequence "
                   "that depends on its own past can be written as a `scan`",
                   suspect != NULL ? text_format(arena, "`%s`", suspect->name)
                                   : "a weight or a `cens`");
    return NULL;
}
