// Scores an observation: truncation, censoring and weights, in that order, and each row's group.
#include <math.h>

#include "machine/json.h"
#include "machine/state.h"

void warn_outside_support(Law *law, const char *name, Tensor value, size_t position) {
    Arena *arena = law->evaluator->arena;
    Tensor point = tensor_block(value, law->event.rank, position);
    if (!law_admits(law, position, point)) {
        bool scalar = law->event.rank == 0;
        diagnose_warning(law->evaluator->diagnostics, law->span, "outside-support",
                         "`%s%s` is %s%soutside the support of %s, so the log joint is -inf", name,
                         extents_position_text(arena, law->plate, position),
                         scalar ? tensor_text(arena, point) : "", scalar ? ", which is " : "",
                         law->family->name);
    }
}

static bool evaluate_option(Machine *machine, const QiecValue *option, Tensor *result) {
    return option == NULL || evaluate(&machine->evaluator, option, result);
}

static bool evaluate_observation(Machine *machine, const QiecObserve *term, Observation *seen) {
    const QiecObserveOptions *options = &term->options;
    *seen = (Observation){.term = term};
    return law_of_draw(&seen->law, &machine->evaluator, &term->draw) &&
           evaluate(&machine->evaluator, term->value, &seen->value) &&
           evaluate_option(machine, options->truncate_lower, &seen->truncate_lower) &&
           evaluate_option(machine, options->truncate_upper, &seen->truncate_upper) &&
           evaluate_option(machine, options->censor, &seen->censor) &&
           evaluate_option(machine, options->censor_upper, &seen->censor_upper) &&
           evaluate_option(machine, options->weights, &seen->weights);
}

// The group of each row, or NULL after a failure.
static const size_t *find_groups(Machine *machine, const QiecObserve *term, size_t row_count) {
    const Block *block = machine->top->block;
    const QiecAxis *group = block != NULL ? block->term->marginalize->group : NULL;
    size_t *groups = ARENA_ARRAY(&machine->scratch, size_t, row_count);
    for (size_t row = 0; group != NULL && term->via.count == 0 && row < row_count; row++) {
        groups[row] = row;
    }
    for (size_t i = 0; group != NULL && i < term->via.count; i++) {
        const QiecAxis *axis = qiec_via_axis(term, group, i);
        size_t extent = environment_extent(machine->top->environment, axis);
        Tensor map;
        if (!evaluate(&machine->evaluator, term->via.items[i], &map) ||
            !evaluator_check_indices(&machine->evaluator, term->via.items[i], map, extent)) {
            return NULL;
        }
        for (size_t row = 0; row < row_count; row++) {
            groups[row] = groups[row] * extent + (size_t)map.entries[row].integer;
        }
    }
    return groups;
}

static bool refuse_option(Observation *seen, const QiecValue *source, Tensor option, size_t row,
                          const char *demand) {
    Evaluator *evaluator = seen->law.evaluator;
    size_t position = option.shape.rank == 0 ? 0 : row;
    return evaluator_fail(evaluator, source->span, "%s, but %s is %s", demand,
                          evaluator_entry_name(evaluator, source, option.shape, position),
                          tensor_text(evaluator->arena, tensor_block(option, 0, position)));
}

static bool check_options(Observation *seen, size_t row) {
    const QiecObserveOptions *sources = &seen->term->options;
    double weight = observation_option(seen->weights, row, 1);
    double status = observation_option(seen->censor, row, CENSOR_NONE);
    Interval kept = observation_truncation(seen, row);
    double end = observation_option(seen->censor_upper, row, NAN);
    if (!(weight >= 0 && weight < INFINITY)) {
        return refuse_option(seen, sources->weights, seen->weights, row,
                             "a weight must be finite and not negative");
    }
    if (isnan(kept.lower)) {
        return refuse_option(seen, sources->truncate_lower, seen->truncate_lower, row,
                             "`trunc_lower` must be a number");
    }
    if (!(kept.upper >= kept.lower)) {
        return refuse_option(seen, sources->truncate_upper, seen->truncate_upper, row,
                             "`trunc_upper` must be a number, and not below `trunc_lower`");
    }
    bool has_end = sources->censor_upper != NULL;
    if (status < CENSOR_LEFT || status > (has_end ? CENSOR_INTERVAL : CENSOR_RIGHT)) {
        return refuse_option(seen, sources->censor, seen->censor, row,
                             has_end ? "`cens` must be -1, 0, 1 or 2"
                                     : "`cens` must be -1, 0 or 1 where there is no `cens_upper`");
    }
    if (status == CENSOR_INTERVAL && !(end > tensor_number(seen->value, row) && end < INFINITY)) {
        return refuse_option(seen, sources->censor_upper, seen->censor_upper, row,
                             "where `cens` is 2, `cens_upper` must be finite and above the value");
    }
    return true;
}

// The log term of one row of a scalar law that is censored or truncated.
static bool score_cut_row(Observation *seen, size_t row, double *result) {
    Law *law = &seen->law;
    double value = tensor_number(seen->value, row);
    Interval kept = observation_truncation(seen, row);
    double status = observation_option(seen->censor, row, CENSOR_NONE);
    if (status != CENSOR_NONE) {
        double start = status == CENSOR_LEFT ? -INFINITY : value;
        double end = status == CENSOR_LEFT    ? value
                     : status == CENSOR_RIGHT ? INFINITY
                                              : tensor_number(seen->censor_upper, row);
        *result = isnan(value)
                      ? -INFINITY
                      : observation_log_mass(law, row, kept.lower, start, fmin(end, kept.upper));
    } else if (value < kept.lower || value > kept.upper) {
        *result = -INFINITY;
    } else if (!law_log_density(law, row, tensor_block(seen->value, 0, row), result)) {
        return false;
    }
    double mass = observation_log_mass(law, row, kept.lower, -INFINITY, kept.upper);
    if (isnan(*result) || isnan(mass)) {
        return law_refuse_tails(law, row);
    }
    *result -= mass;
    return mass != -INFINITY ||
           evaluator_fail(law->evaluator, law->span,
                          "a truncation must leave some probability, but %s has none from %g to "
                          "%g for `%s%s`",
                          law->family->name, kept.lower, kept.upper, seen->term->label,
                          extents_position_text(law->evaluator->arena, law->plate, row));
}

static bool score_position(Machine *machine, Observation *seen, size_t position, size_t row,
                           size_t group) {
    Law *law = &seen->law;
    double weight = observation_option(seen->weights, row, 1);
    if (weight == 0) {
        return machine_add(machine, law->span, group, 0);
    }
    Tensor point = tensor_block(seen->value, law->event.rank, position);
    double term;
    if (!(observation_is_cut(seen) ? score_cut_row(seen, row, &term)
                                   : law_log_density(law, position, point, &term))) {
        return false;
    }
    machine->run->lost_digits |= law_loses_digits(law, position, term);
    // In a block, one class may well rule a value out, and so may one shot of a handler.
    bool is_final = machine_reaches_log_joint(machine);
    if (term == -INFINITY && is_final && machine->run->log_joint > -INFINITY) {
        warn_outside_support(law, seen->term->label, seen->value, position);
    }
    return machine_add(machine, law->span, group, weight * term);
}

bool score_observation(Machine *machine, const void *observe) {
    const QiecObserve *term = observe;
    Observation seen;
    if (!evaluate_observation(machine, term, &seen)) {
        return false;
    }
    size_t per_row = observation_row_size(&seen);
    const size_t *groups = find_groups(machine, term, seen.law.count / per_row);
    if (groups == NULL) {
        return false;
    }
    machine_trace_request(machine, "score.add", term->label);
    tally_start_observation(machine, &seen);
    Steering *steering = machine->steering;
    bool redraws = steering != NULL && steering->observe != NULL;
    for (size_t i = 0; i < seen.law.count; i++) {
        size_t row = i / per_row;
        // The inputs are not final while they are redrawn, so that run's scores would mean nothing.
        bool done = redraws ? !block_is_at_drawn(machine->top->block, groups[row]) ||
                                  steering->observe(steering, &seen, i)
                            : check_options(&seen, row) &&
                                  score_position(machine, &seen, i, row, groups[row]);
        if (!done) {
            return false;
        }
    }
    return true;
}
