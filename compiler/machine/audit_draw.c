// Checks the arguments of a draw, and the options and value of an observation.
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "machine/auditor.h"
#include "machine/observation.h"

// Gives the argument if it is known and meets its constraint.
static Tensor audit_argument(Audit *audit, const QiecDraw *draw, size_t index) {
    Arena *arena = audit->evaluator.arena;
    const FamilyParameter *parameter = &draw->family->parameters[index];
    const QiecValue *source = draw->arguments.items[index];
    Fault fault = {source, audit_evaluate(audit, source), .own_rank = strlen(parameter->axes)};
    if (fault.tensor.count == 0) {
        return (Tensor){0};
    }
    size_t size = tensor_block(fault.tensor, fault.own_rank, 0).count;
    ArenaMark mark = arena_mark(arena);
    for (size_t i = 0; i < fault.tensor.count / size; i++) {
        double *numbers = tensor_numbers(arena, tensor_block(fault.tensor, fault.own_rank, i));
        if (!constraint_admits(parameter->constraint, numbers, size)) {
            fault_note(&fault, i);
        }
        arena_rewind(arena, mark);
    }
    fault.wanted =
        text_format(arena, "%s, as the `%s` of %s", constraint_text(parameter->constraint),
                    parameter->name, draw->family->name);
    return audit_report_failure(audit, fault) ? fault.tensor : (Tensor){0};
}

static bool is_in_word(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

static bool mentions(const char *formula, const char *name) {
    for (const char *at = formula; at != NULL && (at = strstr(at, name)) != NULL; at++) {
        if ((at == formula || !is_in_word(at[-1])) && !is_in_word(at[strlen(name)])) {
            return true;
        }
    }
    return false;
}

Law audit_draw(Audit *audit, const QiecDraw *draw) {
    Evaluator *evaluator = &audit->evaluator;
    Arena *arena = evaluator->arena;
    Family *family = arena_copy(arena, draw->family, 1, sizeof *family);
    Support *support = &family->support;
    Tensor *arguments = ARENA_ARRAY(arena, Tensor, draw->arguments.count);
    for (size_t i = 0; i < draw->arguments.count; i++) {
        arguments[i] = audit_argument(audit, draw, i);
        if (is_known(arguments[i])) {
            continue;
        }
        const FamilyParameter *parameter = &family->parameters[i];
        Meaning type =
            environment_type(evaluator->environment, arena, draw->arguments.items[i]->type);
        Extents own =
            extents_slice(type.shape, type.shape.rank - strlen(parameter->axes), type.shape.rank);
        // No end that is kept reads its entries.
        arguments[i] = (Tensor){type.element, .shape = own, .count = extents_count(own),
                                .entries = ARENA_NEW(arena, Entry)};
        support->lower = mentions(support->lower, parameter->name) ? NULL : support->lower;
        support->upper = mentions(support->upper, parameter->name) ? NULL : support->upper;
    }
    if (support->kind == SUPPORT_COMPOSITION && support->upper == NULL) {
        support->kind = SUPPORT_COUNT;
    }
    Extents plate = environment_shape(evaluator->environment, arena, draw->plate);
    return (Law){.family = family,
                 .span = draw->span,
                 .arguments = arguments,
                 .plate = plate,
                 .event = environment_shape(evaluator->environment, arena, draw->event),
                 .evaluator = evaluator,
                 .count = extents_count(plate),
                 .operands = ARENA_ARRAY(arena, Tensor, family->parameter_count + 1)};
}

static const char *range_text(Arena *arena, Interval ends, bool lower_open, bool upper_open) {
    const char *lower =
        text_format(arena, "%s %.15g", lower_open ? "above" : "at least", ends.lower);
    const char *upper =
        text_format(arena, "%s %.15g", upper_open ? "below" : "at most", ends.upper);
    if (isinf(ends.lower) || isinf(ends.upper)) {
        return isfinite(ends.lower) ? lower : isfinite(ends.upper) ? upper : "finite";
    }
    return lower_open || upper_open
               ? text_format(arena, "%s and %s", lower, upper)
               : text_format(arena, "from %.15g to %.15g", ends.lower, ends.upper);
}

static const char *support_text(Law *law, size_t position) {
    const Support *support = &law->family->support;
    Arena *arena = law->evaluator->arena;
    Interval ends = law_support(law, position);
    switch (support->kind) {
    case SUPPORT_SIMPLEX:
        return "positive numbers that sum to 1";
    case SUPPORT_POSITIVE_DEFINITE:
        return constraint_text(CONSTRAINT_POSITIVE_DEFINITE);
    case SUPPORT_CORRELATION_FACTOR:
        return "the Cholesky factor of a correlation matrix";
    case SUPPORT_COMPOSITION:
        return text_format(arena, "counts that sum to %.15g", ends.upper);
    case SUPPORT_INTERVAL:
    case SUPPORT_COUNT:
    case SUPPORT_BOOLEAN:
    case SUPPORT_CLASSES:
        break;
    }
    return range_text(arena, ends, support->lower_open, support->upper_open);
}

// Gives the option if it is known, and each of its entries is within the ends.
static Tensor audit_option(Audit *audit, const QiecValue *source, Interval ends,
                           const char *wanted) {
    Fault fault = {source, audit_evaluate(audit, source), .wanted = wanted};
    for (size_t i = 0; i < fault.tensor.count; i++) {
        double number = tensor_number(fault.tensor, i);
        if (!(number >= ends.lower && number <= ends.upper)) {
            fault_note(&fault, i);
        }
    }
    return audit_report_failure(audit, fault) ? fault.tensor : (Tensor){0};
}

static Observation audit_options(Audit *audit, const QiecObserve *term) {
    const QiecObserveOptions *options = &term->options;
    const Interval any = {-INFINITY, INFINITY};
    bool has_end = options->censor_upper != NULL;
    Observation seen = {.term = term};
    seen.truncate_lower = audit_option(audit, options->truncate_lower, any, "a number, as a bound");
    seen.truncate_upper = audit_option(audit, options->truncate_upper, any, "a number, as a bound");
    seen.censor = audit_option(
        audit, options->censor, (Interval){CENSOR_LEFT, has_end ? CENSOR_INTERVAL : CENSOR_RIGHT},
        has_end ? "-1, 0, 1 or 2, as `cens`" : "-1, 0 or 1, as `cens` with no `cens_upper`");
    seen.weights = audit_option(audit, options->weights, (Interval){0, nextafter(INFINITY, 0)},
                                "finite and not negative, as a weight");
    return seen;
}

// A row that has no weight, or is censored, may have any value.
static bool has_density(const Observation *seen, size_t row) {
    const QiecObserveOptions *options = &seen->term->options;
    return observation_option(seen->weights, row, options->weights == NULL) != 0 &&
           observation_option(seen->censor, row, options->censor != NULL) == CENSOR_NONE;
}

static void audit_support(Audit *audit, Observation *seen) {
    Law *law = &seen->law;
    Arena *arena = audit->evaluator.arena;
    size_t per_row = observation_row_size(seen);
    Fault fault = {seen->term->value, seen->value, .own_rank = law->event.rank};
    for (size_t i = 0; i < law->count; i++) {
        Tensor point = tensor_block(seen->value, law->event.rank, i);
        Interval kept = observation_truncation(seen, i / per_row);
        double first = tensor_number(point, 0);
        if (has_density(seen, i / per_row) &&
            (first < kept.lower || first > kept.upper || !law_admits(law, i, point))) {
            fault_note(&fault, i);
        }
    }
    if (fault.count == 0) {
        return;
    }
    if (law_admits(law, fault.position,
                   tensor_block(seen->value, law->event.rank, fault.position))) {
        Interval kept = observation_truncation(seen, fault.position / per_row);
        fault.wanted =
            text_format(arena, "%s, where it is truncated", range_text(arena, kept, false, false));
    } else {
        fault.wanted = text_format(arena, "%s, as a value of %s", support_text(law, fault.position),
                                   law->family->name);
    }
    if (law->family->support.kind == SUPPORT_CLASSES) {
        fault.classes = (size_t)law_support(law, 0).upper + 1;
    }
    audit_report(audit, fault, (Diagnostic){audit->outside_support, .code = "outside-support"});
}

void audit_observation(Audit *audit, const QiecObserve *term, const QiecAxis *group) {
    for (size_t i = 0; group != NULL && i < term->via.count; i++) {
        audit_index(audit, term->via.items[i], qiec_via_axis(term, group, i));
    }
    Observation seen = audit_options(audit, term);
    seen.law = audit_draw(audit, &term->draw);
    seen.value = audit_evaluate(audit, term->value);
    if (seen.value.count > 0) {
        audit_support(audit, &seen);
    }
}
