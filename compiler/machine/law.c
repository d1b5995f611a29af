#include "machine/law.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "machine/json.h"
#include "machine/special.h"

// How far a simplex's sum, or the length of a correlation factor's row, may be from 1.
static const double UNIT_TOLERANCE = 1e-6;

static size_t own_rank(const Law *law, size_t parameter) {
    return strlen(law->family->parameters[parameter].axes);
}

static Tensor argument_at(const Law *law, size_t parameter, size_t position) {
    Tensor argument = law->arguments[parameter];
    size_t rank = own_rank(law, parameter);
    size_t blocks = extents_count(extents_slice(argument.shape, 0, argument.shape.rank - rank));
    return tensor_block(argument, rank, position % blocks);
}

static const QiecType *closed_type(Arena *arena, QiecElement element, Extents shape) {
    const QiecAxis **axes = ARENA_ARRAY(arena, const QiecAxis *, shape.rank);
    for (size_t i = 0; i < shape.rank; i++) {
        axes[i] = qiec_axis_unnamed(arena, (int64_t)shape.extents[i]);
    }
    return qiec_tensor_type(arena, element, (QiecShape){axes, shape.rank});
}

static Procedure *parse_part(const Law *law, LawPart part) {
    Arena *arena = law->evaluator->arena;
    const Family *family = law->family;
    size_t count = family->parameter_count;
    const QiecType **types = ARENA_ARRAY(arena, const QiecType *, count + 1);
    for (size_t i = 0; i < count; i++) {
        Tensor argument = argument_at(law, i, 0);
        types[i] = closed_type(arena, argument.element, argument.shape);
    }
    bool real_point = part == LAW_LOG_CDF || part == LAW_LOG_CCDF;
    types[count] =
        closed_type(arena, real_point ? ELEMENT_REAL : family_element(family), law->event);
    if (part == LAW_DRAW) {
        return procedure_of_recipe(law->evaluator, recipe_of_family(arena, family, types));
    }
    const char *const texts[] = {
        [LAW_LOWER] = family->support.lower, [LAW_UPPER] = family->support.upper,
        [LAW_CONDITION] = family->condition, [LAW_LOG_DENSITY] = family->log_density,
        [LAW_LOG_CDF] = family->log_cdf,     [LAW_LOG_CCDF] = family->log_ccdf,
        [LAW_ATOM] = family->atom,           [LAW_LOG_MASS] = family->log_mass,
    };
    return procedure_of_formula(law->evaluator,
                                formula_of_family(arena, family, texts[part], types));
}

static Tensor run_part(Law *law, LawPart part, size_t position, Tensor point, Random *random) {
    if (law->parts[part] == NULL) {
        law->parts[part] = parse_part(law, part);
    }
    Tensor *arguments = law->operands;
    size_t count = law->family->parameter_count;
    for (size_t i = 0; i < count; i++) {
        arguments[i] = argument_at(law, i, position);
    }
    arguments[count] = point;
    return procedure_run(law->parts[part], arguments, random);
}

static double run_number(Law *law, LawPart part, size_t position, Tensor point) {
    return tensor_number(run_part(law, part, position, point, NULL), 0);
}

// "Uniform with low = 2.0, high = 1.0 at [3]"
static const char *law_text(const Law *law, size_t position) {
    Buffer out = {.arena = law->evaluator->arena};
    buffer_add(&out, law->family->name);
    const char *separator = " with ";
    for (size_t i = 0; i < law->family->parameter_count; i++) {
        if (own_rank(law, i) == 0) {
            buffer_format(&out, "%s%s = %s", separator, law->family->parameters[i].name,
                          tensor_text(out.arena, argument_at(law, i, position)));
            separator = ", ";
        }
    }
    buffer_format(&out, "%s%s", law->plate.rank > 0 ? " at " : "",
                  extents_position_text(out.arena, law->plate, position));
    return buffer_text(&out);
}

static bool refuse_argument(const Law *law, size_t index, Extents leading, size_t position) {
    Evaluator *evaluator = law->evaluator;
    const FamilyParameter *parameter = &law->family->parameters[index];
    const QiecValue *source = law->sources != NULL ? law->sources[index] : NULL;
    return evaluator_fail(
        evaluator, source != NULL ? source->span : law->span, "`%s` of %s must be %s, but %s is %s",
        parameter->name, law->family->name, constraint_text(parameter->constraint),
        source != NULL ? evaluator_entry_name(evaluator, source, leading, position) : "it",
        tensor_brief_text(evaluator->arena, argument_at(law, index, position)));
}

static bool check_argument(const Law *law, size_t index) {
    Arena *arena = law->evaluator->arena;
    Tensor argument = law->arguments[index];
    Extents leading = extents_slice(argument.shape, 0, argument.shape.rank - own_rank(law, index));
    ArenaMark mark = arena_mark(arena);
    for (size_t i = 0, count = extents_count(leading); i < count; i++) {
        Tensor block = argument_at(law, index, i);
        if (!constraint_admits(law->family->parameters[index].constraint,
                               tensor_numbers(arena, block), block.count)) {
            return refuse_argument(law, index, leading, i);
        }
        arena_rewind(arena, mark);
    }
    return true;
}

static const char *demand_text(const Law *law) {
    return law->family->demand != NULL
               ? law->family->demand
               : text_format(law->evaluator->arena, "`%s` must hold", law->family->condition);
}

bool law_loses_digits(const Law *law, size_t position, double log_density) {
    static const double LEAST_MARGIN = 1e-7; // 1 - p then has nine digits
    bool loses = false;
    for (size_t i = 0; log_density < log(LEAST_MARGIN) && i < law->family->parameter_count; i++) {
        Constraint constraint = law->family->parameters[i].constraint;
        if (constraint == CONSTRAINT_PROBABILITY || constraint == CONSTRAINT_BELOW_ONE) {
            double margin = 1 - tensor_number(argument_at(law, i, position), 0);
            loses |= margin > 0 && margin < LEAST_MARGIN;
        }
    }
    return loses;
}

bool law_open(Law *law, Evaluator *evaluator) {
    law->evaluator = evaluator;
    law->count = extents_count(law->plate);
    law->operands = ARENA_ARRAY(evaluator->arena, Tensor, law->family->parameter_count + 1);
    Extents whole = extents_join(evaluator->arena, law->plate, law->event);
    if (!extents_allowed(whole, law->span, evaluator->diagnostics)) {
        return false;
    }
    if (extents_count(whole) == 0) {
        return evaluator_fail(evaluator, law->span, "a draw from %s needs at least one entry",
                              law->family->name);
    }
    for (size_t i = 0; i < law->family->parameter_count; i++) {
        if (!check_argument(law, i)) {
            return false;
        }
    }
    for (size_t i = 0; law->family->condition != NULL && i < law->count; i++) {
        if (run_number(law, LAW_CONDITION, i, (Tensor){0}) == 0) {
            return evaluator_fail(evaluator, law->span, "%s, but this is %s", demand_text(law),
                                  law_text(law, i));
        }
    }
    return true;
}

bool law_of_draw(Law *law, Evaluator *evaluator, const QiecDraw *draw) {
    *law = (Law){.family = draw->family,
                 .span = draw->span,
                 .sources = draw->arguments.items,
                 .arguments = evaluate_each(evaluator, draw->arguments),
                 .plate = environment_shape(evaluator->environment, evaluator->arena, draw->plate),
                 .event = environment_shape(evaluator->environment, evaluator->arena, draw->event)};
    return law->arguments != NULL && law_open(law, evaluator);
}

bool law_of_value(Law *law, Evaluator *evaluator, Span span, Tensor distribution, Extents shape) {
    const Node *node = tensor_node(distribution);
    size_t plate_rank = shape.rank - strlen(node->family->event);
    *law = (Law){.family = node->family,
                 .span = span,
                 .arguments = node->fields,
                 .plate = extents_slice(shape, 0, plate_rank),
                 .event = extents_slice(shape, plate_rank, shape.rank)};
    return law_open(law, evaluator);
}

Tensor law_make_value(const Law *law, Arena *arena) {
    return tensor_make(arena, family_element(law->family),
                       extents_join(law->evaluator->arena, law->plate, law->event));
}

static size_t class_count(const Law *law) {
    for (size_t i = 0; i < law->family->parameter_count; i++) {
        const char *axes = law->family->parameters[i].axes;
        if (text_equal(axes, "K") || text_equal(axes, "k")) {
            return argument_at(law, i, 0).count + (*axes == 'k');
        }
    }
    return 2;
}

Interval law_support(Law *law, size_t position) {
    const Support *support = &law->family->support;
    if (support->kind == SUPPORT_CLASSES || support->kind == SUPPORT_BOOLEAN) {
        return (Interval){0, (double)class_count(law) - 1};
    }
    return (Interval){
        support->lower != NULL ? run_number(law, LAW_LOWER, position, (Tensor){0}) : -INFINITY,
        support->upper != NULL ? run_number(law, LAW_UPPER, position, (Tensor){0}) : INFINITY};
}

static bool is_within(const Support *support, Interval ends, double number) {
    return isfinite(number) && (support->lower_open ? number > ends.lower : number >= ends.lower) &&
           (support->upper_open ? number < ends.upper : number <= ends.upper);
}

static bool is_correlation_factor(Tensor matrix) {
    size_t side = matrix.shape.extents[0];
    for (size_t row = 0; row < side; row++) {
        const Entry *entries = matrix.entries + row * side;
        double squares = 0;
        for (size_t column = 0; column < side; column++) {
            squares += entries[column].real * entries[column].real;
            if (column > row && entries[column].real != 0) {
                return false;
            }
        }
        if (entries[row].real <= 0 || fabs(sqrt(squares) - 1) > UNIT_TOLERANCE) {
            return false;
        }
    }
    return true;
}

static bool is_positive_definite(const Law *law, Tensor matrix) {
    Arena *arena = law->evaluator->arena;
    ArenaMark mark = arena_mark(arena);
    bool is = constraint_admits(CONSTRAINT_POSITIVE_DEFINITE, tensor_numbers(arena, matrix),
                                matrix.count);
    arena_rewind(arena, mark);
    return is;
}

bool law_admits(Law *law, size_t position, Tensor point) {
    const Support *support = &law->family->support;
    Interval ends = law_support(law, position);
    double total = 0;
    double least = INFINITY;
    for (size_t i = 0; i < point.count; i++) {
        double number = tensor_number(point, i);
        if (!is_within(support, ends, number)) {
            return false;
        }
        total += number;
        least = fmin(least, number);
    }
    switch (support->kind) {
    case SUPPORT_SIMPLEX:
        return least > 0 && fabs(total - 1) <= UNIT_TOLERANCE;
    case SUPPORT_POSITIVE_DEFINITE:
        return is_positive_definite(law, point);
    case SUPPORT_CORRELATION_FACTOR:
        return is_correlation_factor(point);
    case SUPPORT_COMPOSITION:
        return total == ends.upper;
    case SUPPORT_INTERVAL:
    case SUPPORT_COUNT:
    case SUPPORT_BOOLEAN:
    case SUPPORT_CLASSES:
        break;
    }
    return true;
}

// Past 2^53 a double no longer tells neighbouring counts apart.
static bool check_counts(Law *law, size_t position, Tensor point) {
    for (size_t i = 0; point.element == ELEMENT_INT && i < point.count; i++) {
        if (point.entries[i].integer > (int64_t)1 << 53) {
            return evaluator_fail(law->evaluator, law->span,
                                  "a count must be at most 2^53, but one of %s is more",
                                  law_text(law, position));
        }
    }
    return true;
}

bool law_log_density(Law *law, size_t position, Tensor point, double *result) {
    if (!check_counts(law, position, point)) {
        return false;
    }
    *result = law_admits(law, position, point) ? run_number(law, LAW_LOG_DENSITY, position, point)
                                               : -INFINITY;
    return !isnan(*result) ||
           evaluator_fail(law->evaluator, law->span,
                          "the log density of %s is beyond floating-point numbers",
                          law_text(law, position));
}

double law_log_atom(Law *law, size_t position, double at) {
    Tensor point = {.element = ELEMENT_REAL, .count = 1, .entries = &(Entry){.real = at}};
    bool is_atom = law->family->atom != NULL && law_admits(law, position, point) &&
                   run_number(law, LAW_ATOM, position, point) != 0;
    return is_atom ? run_number(law, LAW_LOG_DENSITY, position, point) : -INFINITY;
}

// `part` is LAW_LOG_CDF or LAW_LOG_CCDF.
static double log_tail(Law *law, LawPart part, size_t position, double at) {
    Interval ends = law_support(law, position);
    bool discrete = family_element(law->family) != ELEMENT_REAL;
    Entry entry = {.real = discrete ? floor(at) : at};
    bool before = at < ends.lower ||
                  (at == ends.lower && !discrete && law_log_atom(law, position, at) == -INFINITY);
    if (before || at >= ends.upper) {
        return before == (part == LAW_LOG_CCDF) ? 0 : -INFINITY;
    }
    return run_number(law, part, position,
                      (Tensor){.element = ELEMENT_REAL, .count = 1, .entries = &entry});
}

double law_log_mass(Law *law, size_t position, double above, double up_to) {
    if (!(above < up_to)) {
        return above >= up_to ? -INFINITY : NAN;
    }
    double outer;
    double inner = log_tail(law, LAW_LOG_CDF, position, above);
    if (inner < -M_LN2) {
        outer = log_tail(law, LAW_LOG_CDF, position, up_to);
    } else {
        outer = log_tail(law, LAW_LOG_CCDF, position, above);
        inner = log_tail(law, LAW_LOG_CCDF, position, up_to);
    }
    return outer <= inner ? -INFINITY : special_log_diff_exp(outer, inner);
}

bool law_log_total(Law *law, double *result) {
    *result = law->family->log_mass != NULL ? run_number(law, LAW_LOG_MASS, 0, (Tensor){0}) : 0;
    return !isnan(*result) ||
           evaluator_fail(law->evaluator, law->span,
                          "the log mass of %s is beyond floating-point numbers", law_text(law, 0));
}

bool law_refuse_tails(const Law *law, size_t position) {
    return evaluator_fail(
        law->evaluator, law->span,
        "the tails of %s cannot be computed here; the manual's page on families gives their limits",
        law_text(law, position));
}

// Rounding can carry a draw onto an open end, as when a gamma draw of small shape underflows.
static void nudge_inside(Law *law, size_t position, Tensor point) {
    const Support *support = &law->family->support;
    Interval ends = law_support(law, position);
    for (size_t i = 0; i < point.count; i++) {
        double *number = &point.entries[i].real;
        bool positive =
            support->kind == SUPPORT_SIMPLEX ||
            (support->kind == SUPPORT_CORRELATION_FACTOR && i % (point.shape.extents[0] + 1) == 0);
        if (positive && *number == 0) {
            *number = DBL_MIN;
        } else if (!isnan(*number) && !is_within(support, ends, *number)) {
            *number = *number <= ends.lower
                          ? fmax(nextafter(ends.lower, INFINITY), ends.lower + DBL_MIN)
                          : nextafter(ends.upper, -INFINITY);
        }
    }
}

// Likewise a matrix can come out singular, and then its diagonal grows by its last few digits.
static void nudge_definite(const Law *law, Tensor matrix) {
    enum { MOST_NUDGES = 12 };
    for (int nudge = 0; nudge < MOST_NUDGES && !is_positive_definite(law, matrix); nudge++) {
        for (size_t i = 0; i < matrix.count; i += matrix.shape.extents[0] + 1) {
            matrix.entries[i].real *= 1 + ldexp(DBL_EPSILON, nudge);
        }
    }
}

bool law_draw(Law *law, size_t position, Random *random, Tensor point) {
    tensor_put(point, 0, run_part(law, LAW_DRAW, position, (Tensor){0}, random));
    if (law->family->support.kind == SUPPORT_POSITIVE_DEFINITE) {
        nudge_definite(law, point);
    } else if (point.element == ELEMENT_REAL) {
        nudge_inside(law, position, point);
    }
    return check_counts(law, position, point) &&
           (law_admits(law, position, point) ||
            evaluator_fail(law->evaluator, law->span,
                           "a draw from %s is beyond floating-point numbers",
                           law_text(law, position)));
}

bool law_log_density_of_all(Law *law, Tensor value, double *result) {
    *result = 0;
    for (size_t i = 0; i < law->count; i++) {
        double term;
        if (!law_log_density(law, i, tensor_block(value, law->event.rank, i), &term)) {
            return false;
        }
        *result += term;
    }
    return true;
}

bool law_draw_all(Law *law, Random *random, Tensor value) {
    for (size_t i = 0; i < law->count; i++) {
        if (!law_draw(law, i, random, tensor_block(value, law->event.rank, i))) {
            return false;
        }
    }
    return true;
}
