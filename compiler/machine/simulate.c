// Simulation is a search. An attempt is a function of its seed and its number, which picks its
// style, so attempts are tried in scratch memory and only the best is made again to be kept.
#include "machine/simulate.h"

#include <math.h>

#include "machine/steer.h"

enum {
    MOST_ATTEMPTS = 600,
    ENOUGH_VALID = 8, // after this many that are valid but extreme, the least extreme will do
};

// An attempt whose log joint is within this for each entry of its data and latents is taken.
static const double MODERATE = 4;
// Puts last a point at which an output that works in logits is more accurate than the machine.
static const double BLURRED = 1e6;
static const double PLAIN_SPREAD = 1.5;
// At the plain spread, this gives the bound of PyTorch's own layers.
static const double WEIGHT_GAIN = 2.0 / 3;

typedef struct {
    const QiecComputation *entry;
    const size_t *extents;
    Wants wants;
    const Inputs *given; // NULL if the inputs are sought too
} Search;

typedef struct {
    const Inputs *inputs;
    const Run *run; // NULL if it failed
} Attempt;

// The first attempts are plain. Later ones go through narrow and wide values, the prior's own
// draws, and the wants of the sites, in cycles whose lengths have no common factor.
static Style style_of(const Search *search, size_t number) {
    static const Style STYLES[] = {
        {.spread = 1.5, .trust = 4},   {.spread = 1.5, .trust = 4},  {.spread = 1, .trust = 4},
        {.spread = 0.5, .trust = 4},   {.spread = 1, .trust = -1e9}, {.spread = 3, .trust = 1e9},
        {.spread = 0.2, .trust = 1e9}, {.spread = 0.05, .trust = 4}, {.spread = 8, .trust = 1e9},
    };
    Style style = STYLES[number % COUNT_OF(STYLES)];
    style.wants = number % 2 == 1 ? &search->wants.sites : NULL;
    return style;
}

static Tensor make_up(Arena *arena, const Environment *environment, const QiecType *type, Want want,
                      double spread, Random *random) {
    if (type->element == ELEMENT_TUPLE) {
        Tensor *parts = ARENA_ARRAY(arena, Tensor, type->part_count);
        for (size_t i = 0; i < type->part_count; i++) {
            // Uses are not followed through tuples, and this range suits the most of them.
            parts[i] = make_up(arena, environment, type->parts[i], (Want){.range = {0, 1}}, spread,
                               random);
        }
        return tensor_of_parts(arena, parts, type->part_count);
    }
    Tensor tensor =
        tensor_make(arena, type->element, environment_shape(environment, arena, type->shape));
    want_fill(random, want, spread, tensor);
    tensor.is_draft = true;
    return tensor;
}

// As a network is initialised, so that no layer's output is much larger than its input, however
// wide it is and however many follow.
static void scale_weights(Tensor tensor) {
    double inputs = tensor.shape.rank == 2 ? (double)tensor.shape.extents[1] : 1;
    for (size_t i = 0; i < tensor.count; i++) {
        tensor.entries[i].real *= WEIGHT_GAIN / sqrt(inputs);
    }
}

static Attempt attempt_inputs(Arena *arena, const Search *search, size_t number, Random random,
                              Diagnostics *diagnostics) {
    const QiecComputation *entry = search->entry;
    Style style = style_of(search, number);
    Environment environment = environment_open(arena, entry, search->extents);
    Tensor *values = ARENA_ARRAY(arena, Tensor, entry->parameters.count);
    for (size_t i = 0; i < entry->parameters.count; i++) {
        const QiecType *type = entry->parameters.items[i].variable->type;
        Want want = search->wants.parameters[i];
        // Arithmetic on an index can hide its range, and small numbers are the likeliest to fit.
        if (type->element == ELEMENT_INT && number % 5 == 4) {
            want.range = interval_narrow(want.range, (Interval){0, 1});
        }
        values[i] = make_up(arena, &environment, type, want, fmin(style.spread, 3), &random);
        if (entry->parameters.items[i].role == ROLE_WEIGHT && type->element == ELEMENT_REAL) {
            scale_weights(values[i]);
        }
    }
    const Inputs *inputs = ARENA_MAKE(arena, Inputs, entry, search->extents, .values = values);
    // An observation that is used again may not stand a draw: `log(y)` of a Normal y.
    if (number % 7 == 6) {
        return (Attempt){inputs, steer_latents(arena, inputs, style, &random, diagnostics)};
    }
    const Run *run = steer_observations(arena, inputs, style, &random, diagnostics);
    if (run != NULL) {
        json_t *sites = run_sites_to_json(arena, run);
        run = machine_run(arena, inputs, (RunOptions){.sites = sites}, diagnostics);
        json_decref(sites);
    }
    return (Attempt){inputs, run};
}

static Attempt make_attempt(Arena *arena, const Search *search, size_t number, uint64_t seed,
                            Diagnostics *diagnostics) {
    Random random = {random_bits(&(Random){seed + number})};
    if (search->given == NULL) {
        return attempt_inputs(arena, search, number, random, diagnostics);
    }
    Style style = style_of(search, number);
    return (Attempt){search->given,
                     steer_latents(arena, search->given, style, &random, diagnostics)};
}

// The size of the log joint for each entry that adds to it; infinite if the attempt is not valid.
static double extremity(Attempt attempt) {
    if (attempt.run == NULL) {
        return INFINITY;
    }
    size_t count = 1;
    VECTOR_EACH (site, &attempt.run->sites) {
        count += site->value.count;
    }
    const QiecComputation *entry = attempt.inputs->entry;
    for (size_t i = 0; i < entry->parameters.count; i++) {
        bool observed = entry->parameters.items[i].role == ROLE_OBSERVATION;
        count += observed ? attempt.inputs->values[i].count : 0;
    }
    return fabs(attempt.run->log_joint) / (double)count + (attempt.run->lost_digits ? BLURRED : 0);
}

static bool is_too_large(const Diagnostics *diagnostics) {
    size_t count = diagnostics->list.count;
    return count > 0 && text_equal(diagnostics->list.items[count - 1].code, "tensor-limit");
}

// With no valid attempt, the first is made again to report what went wrong with it.
static Attempt find_attempt(Arena *arena, const Search *search, uint64_t seed,
                            Diagnostics *diagnostics) {
    size_t best = 0;
    size_t valid = 0;
    double least = INFINITY;
    bool hopeless = false;
    for (size_t number = 0;
         number < MOST_ATTEMPTS && least > MODERATE && valid < ENOUGH_VALID && !hopeless;
         number++) {
        Arena scratch = {0};
        Diagnostics ignored = {.arena = &scratch};
        double found = extremity(make_attempt(&scratch, search, number, seed, &ignored));
        valid += found < INFINITY;
        best = found < least ? number : best;
        least = fmin(found, least);
        hopeless = is_too_large(&ignored);
        arena_free(&scratch);
    }
    Diagnostics ignored = {.arena = arena};
    Attempt attempt = make_attempt(arena, search, best, seed, valid > 0 ? &ignored : diagnostics);
    if (valid == 0 && !hopeless) {
        diagnose_error(diagnostics, search->entry->span, "simulation-failed",
                       search->given == NULL
                           ? "none of %d made-up data sets gives `%s` a finite log joint; give it "
                             "real data"
                           : "none of %d points gives `%s` a finite log joint with this data",
                       MOST_ATTEMPTS, search->entry->name);
    }
    return valid > 0 ? attempt : (Attempt){0};
}

// Extents differ, so that confusing two axes shows. Groups are few, so that each gets rows.
static size_t *choose_extents(Arena *arena, const QiecComputation *entry) {
    static const size_t GROUPS[] = {3, 4, 5, 2};
    static const size_t ROWS[] = {11, 7, 9, 6, 8};
    size_t *extents = ARENA_ARRAY(arena, size_t, entry->extents.count);
    size_t groups = 0;
    for (size_t i = 0; i < entry->extents.count; i++) {
        extents[i] = entry->extents.items[i].indexed_by.count > 0
                         ? GROUPS[groups++ % COUNT_OF(GROUPS)]
                         : ROWS[(i - groups) % COUNT_OF(ROWS)];
    }
    // This fits the axes to what subscripts need.
    wants_find(arena, entry, extents);
    return extents;
}

static bool is_beyond_simulation(const QiecType *type) {
    bool found =
        type->element > ELEMENT_TUPLE || (type->element == ELEMENT_TUPLE && type->shape.rank > 0);
    for (size_t i = 0; i < type->part_count; i++) {
        found = found || is_beyond_simulation(type->parts[i]);
    }
    return found;
}

static bool can_make_up(const QiecVariable *variable, Diagnostics *diagnostics) {
    bool is_beyond = is_beyond_simulation(variable->type);
    if (is_beyond) {
        diagnose_error(diagnostics, variable->span, "simulation-failed",
                       "`%s` is of type %s, for which no data can be made up", variable->name,
                       qiec_type_text(diagnostics->arena, variable->type));
    }
    return !is_beyond;
}

const Inputs *simulate_inputs(Arena *arena, const QiecComputation *entry, uint64_t seed,
                              Diagnostics *diagnostics) {
    VECTOR_EACH (parameter, &entry->parameters) {
        if (!can_make_up(parameter->variable, diagnostics)) {
            return NULL;
        }
    }
    size_t *extents = choose_extents(arena, entry);
    Search search = {
        .entry = entry, .extents = extents, .wants = wants_find(arena, entry, extents)};
    Environment environment = environment_open(arena, entry, extents);
    if (!parameters_allowed(&environment, entry, diagnostics)) {
        return NULL;
    }
    return find_attempt(arena, &search, random_bits(&(Random){seed}), diagnostics).inputs;
}

// The inputs' extents are settled, so only a copy of them is fitted.
static Wants wants_of_inputs(Arena *arena, const Inputs *inputs) {
    size_t count = inputs->entry->extents.count;
    return wants_find(arena, inputs->entry,
                      arena_copy(arena, inputs->extents, count, sizeof(size_t)));
}

const Run *simulate_points(Arena *arena, const Inputs *inputs, size_t count, uint64_t seed,
                           Diagnostics *diagnostics) {
    Search search = {
        .entry = inputs->entry, .wants = wants_of_inputs(arena, inputs), .given = inputs};
    Run *runs = ARENA_ARRAY(arena, Run, count);
    Random seeds = {~seed};
    for (size_t i = 0; i < count; i++) {
        const Run *run = find_attempt(arena, &search, random_bits(&seeds), diagnostics).run;
        if (run == NULL) {
            return NULL;
        }
        runs[i] = *run;
    }
    return runs;
}

bool simulate_can_make_drafts(const Inputs *inputs, Diagnostics *diagnostics) {
    bool can = true;
    for (size_t i = 0; i < inputs->entry->parameters.count; i++) {
        can &= !inputs->values[i].is_draft ||
               can_make_up(inputs->entry->parameters.items[i].variable, diagnostics);
    }
    return can;
}

void simulate_drafts(Arena *arena, const Inputs *inputs, uint64_t seed) {
    const QiecComputation *entry = inputs->entry;
    Wants wants = wants_of_inputs(arena, inputs);
    Environment environment = environment_open(arena, entry, inputs->extents);
    Random seeds = {seed};
    for (size_t i = 0; i < entry->parameters.count; i++) {
        // With a stream for each input, giving one leaves the others as they were.
        Random random = {random_bits(&seeds)};
        const QiecParameter *parameter = &entry->parameters.items[i];
        Tensor value = inputs->values[i];
        if (!value.is_draft) {
            continue;
        }
        if (value.element == ELEMENT_TUPLE) {
            Tensor parts = make_up(arena, &environment, parameter->variable->type, WANT_ANY,
                                   PLAIN_SPREAD, &random);
            tensor_put(value, 0, parts);
        } else {
            want_fill(&random, wants.parameters[i], PLAIN_SPREAD, value);
        }
        if (parameter->role == ROLE_WEIGHT && value.element == ELEMENT_REAL) {
            scale_weights(value);
        }
    }
}

bool simulate_placeholders(Arena *arena, const Inputs *inputs, Diagnostics *diagnostics) {
    enum { MOST_TRIES = 18 };
    Search search = {.entry = inputs->entry, .wants = wants_of_inputs(arena, inputs)};
    simulate_drafts(arena, inputs, 0);
    bool found = false;
    for (size_t number = 0; number < MOST_TRIES && !found; number++) {
        Arena scratch = {0};
        found = steer_observations(&scratch, inputs, style_of(&search, number), &(Random){number},
                                   number + 1 < MOST_TRIES ? &(Diagnostics){.arena = &scratch}
                                                           : diagnostics) != NULL;
        arena_free(&scratch);
    }
    return found;
}
