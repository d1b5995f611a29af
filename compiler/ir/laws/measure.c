#include "ir/laws/measure.h"

#include <math.h>

#include "ir/laws/law.h"

typedef struct {
    IrBuilder *builder;
    const IrRanges *ranges; // NULL while the model is still being lowered
} Writing;

static IrRange range_of(const Writing *writing, const IrExpression *expression) {
    return writing->ranges != NULL ? ir_range(writing->ranges, expression)
                                   : ir_constraint_range(CONSTRAINT_FINITE);
}

// `left < right` or `left <= right`, as a constant where their ranges decide it. True for NULL.
static const IrExpression *ordered(const Writing *writing, const IrExpression *left,
                                   const IrExpression *right, bool strictly) {
    Arena *arena = writing->builder->arena;
    if (left == NULL || right == NULL) {
        return ir_boolean(arena, true);
    }
    IrRange below = range_of(writing, left);
    IrRange above = range_of(writing, right);
    if (ir_range_is_above(above, below.high, strictly) ||
        ir_range_is_below(below, above.low, strictly)) {
        return ir_boolean(arena, true);
    }
    if (left->kind == IR_CONSTANT) {
        return ir_apply(arena, strictly ? PRIMITIVE_GREATER : PRIMITIVE_GREATER_EQUAL,
                        IR_LIST(right, left));
    }
    return ir_apply(arena, strictly ? PRIMITIVE_LESS : PRIMITIVE_LESS_EQUAL, IR_LIST(left, right));
}

// Either formula may be NULL, for one that always holds.
static const char *both(Arena *arena, const char *left, const char *right) {
    if (left == NULL || right == NULL) {
        return left != NULL ? left : right;
    }
    return text_format(arena, "%s && %s", left, right);
}

// The least or greatest entry of a parameter.
static const char *extreme(Arena *arena, const char *reduction, const FamilyParameter *parameter) {
    const char *formula = parameter->name;
    for (const char *axis = parameter->axes; *axis != '\0'; axis++) {
        formula = text_format(arena, "%s(%s)", reduction, formula);
    }
    return formula;
}

// A formula that holds where the parameter is allowed, or NULL if that needs no test.
static const char *parameter_test(const Writing *writing, const FamilyParameter *parameter,
                                  const IrExpression *argument) {
    Arena *arena = writing->builder->arena;
    const char *name = parameter->name;
    if (parameter->constraint == CONSTRAINT_INCREASING) {
        return text_format(arena,
                           "min(factor j : %s in select(j == 0, 1, %s[j] - %s[max(j - 1, 0)])) > 0",
                           parameter->axes, name, name);
    }
    IrRange allowed = ir_constraint_range(parameter->constraint);
    IrRange found = range_of(writing, argument);
    const char *test = NULL;
    if (!ir_range_is_above(found, allowed.low, allowed.low_open)) {
        test = text_format(arena, "%s %s 0", extreme(arena, "min", parameter),
                           allowed.low_open ? ">" : ">=");
    }
    if (!ir_range_is_below(found, allowed.high, allowed.high_open)) {
        test = both(arena, test,
                    text_format(arena, "%s %s 1", extreme(arena, "max", parameter),
                                allowed.high_open ? "<" : "<="));
    }
    return test;
}

// NULL if nothing needs a test.
static const char *parameters_test(const Writing *writing, const IrExpression *law) {
    const char *all = law->family->condition;
    for (size_t i = 0; i < law->operands.count; i++) {
        all = both(writing->builder->arena, all,
                   parameter_test(writing, &law->family->parameters[i], law->operands.items[i]));
    }
    return all;
}

// As the reference machine does, these allow 1e-6 in sums and in the lengths of rows.
static const char *structure_test(Arena *arena, const Family *family) {
    char side = family->event[0];
    switch (family->support.kind) {
    case SUPPORT_SIMPLEX:
        return "min(x) > 0 && abs(sum(x) - 1) <= 1e-6";
    case SUPPORT_COMPOSITION:
        return text_format(arena, "min(x) >= 0 && sum(x) == %s", family->support.upper);
    case SUPPORT_POSITIVE_DEFINITE:
        // By the pivots of an elimination, since a target's Cholesky factor may throw.
        return text_format(arena,
                           "rest = repeat k : %c from a = x in factor i : %c in factor j : %c in"
                           "    a[i, j] - real(i > k && j > k) * a[i, k] * a[k, j]"
                           "              / select(a[k, k] > 0, a[k, k], 1);"
                           "skew = factor i : %c in factor j : %c in"
                           "    abs(x[i, j] - x[j, i]) - 1e-6 * (abs(x[i, i]) + abs(x[j, j]));"
                           "min(factor i : %c in rest[i, i]) > 0 && max(max(skew)) <= 0",
                           side, side, side, side, side, side);
    case SUPPORT_CORRELATION_FACTOR:
        return text_format(arena,
                           "min(factor i : %c in x[i, i]) > 0 &&"
                           "max(abs(sqrt(sum(square(x))) - 1)) <= 1e-6 &&"
                           "max(max(factor i : %c in factor j : %c in real(j > i) * abs(x[i, j])))"
                           "== 0",
                           side, side, side);
    case SUPPORT_INTERVAL:
    case SUPPORT_COUNT:
    case SUPPORT_BOOLEAN:
    case SUPPORT_CLASSES:
        break;
    }
    return NULL;
}

// The point where it is inside, and one that is inside where it is not.
static const IrExpression *kept_inside(Arena *arena, const Family *family, IrSupport support,
                                       const IrExpression *point, const IrExpression *inside) {
    if (point->element == ELEMENT_INT && inside->kind != IR_CONSTANT && support.upper != NULL) {
        // Clamping, unlike a choice, lets range analysis prove a class fit to be a subscript.
        return IR_APPLY_TO(arena, MIN, IR_APPLY_TO(arena, MAX, point, support.lower),
                           support.upper);
    }
    const IrExpression *interior = ir_interior_point(arena, family, support);
    return interior == NULL ? point : IR_APPLY_TO(arena, SELECT, inside, point, interior);
}

// Likewise for a vector or matrix: the identity, or equal entries, at which formulas are finite.
static const IrExpression *kept_in_structure(Arena *arena, const IrExpression *point,
                                             const IrExpression *inside) {
    IrIndices axes = point->indices;
    const IrExpression *harmless =
        axes.count == 1 ? ir_integer(arena, 1)
                        : IR_APPLY_TO(arena, EQUAL, ir_position(arena, axes.items[0]),
                                      ir_position(arena, axes.items[1]));
    return ir_array(arena, axes,
                    IR_APPLY_TO(arena, SELECT, inside, ir_array_body(point),
                                ir_convert(arena, harmless, point->element)));
}

// Whether the test holds at every entry of a point over these indices.
static const IrExpression *everywhere(Arena *arena, IrIndices indices, const IrExpression *test) {
    if (indices.count == 0 || test->kind == IR_CONSTANT) {
        return test;
    }
    const IrExpression *least =
        ir_reduce_over(arena, PRIMITIVE_LEAST, indices, ir_convert(arena, test, ELEMENT_INT));
    return IR_APPLY_TO(arena, EQUAL, least, ir_integer(arena, 1));
}

static const IrExpression *density(const Writing *writing, const IrExpression *law,
                                   const IrExpression *point) {
    IrBuilder *builder = writing->builder;
    Arena *arena = builder->arena;
    const Family *family = law->family;
    const char *structure = structure_test(arena, family);
    const IrExpression *inside;
    if (structure != NULL) {
        inside = ir_reusable(builder, "in_support", ir_law_formula(builder, law, structure, point));
        point = kept_in_structure(arena, point, inside);
    } else {
        IrSupport support = ir_law_support(builder, law, point);
        IrIndices event = ir_array_indices(point);
        const IrExpression *entry = ir_array_body(point);
        inside = IR_APPLY_TO(arena, AND,
                             ordered(writing, support.lower, entry, family->support.lower_open),
                             ordered(writing, entry, support.upper, family->support.upper_open));
        inside = ir_reusable(builder, "in_support", everywhere(arena, event, inside));
        point = ir_array(arena, event, kept_inside(arena, family, support, entry, inside));
    }
    return IR_APPLY_TO(arena, SELECT, inside,
                       ir_law_formula(builder, law, family->log_density, point),
                       ir_real(arena, -INFINITY));
}

static const IrExpression *real_or_none(Arena *arena, const IrExpression *bound) {
    return bound == NULL ? NULL : ir_convert(arena, bound, ELEMENT_REAL);
}

// Below the support all the mass is above the point, and from its upper end on none is.
static const IrExpression *tail(const Writing *writing, const IrExpression *law,
                                const char *formula, bool is_lower, const IrExpression *point) {
    IrBuilder *builder = writing->builder;
    Arena *arena = builder->arena;
    IrSupport support = ir_law_support(builder, law, point);
    bool counts = support.kind == SUPPORT_COUNT;
    const IrExpression *started = ordered(writing, real_or_none(arena, support.lower), point,
                                          !counts && law->family->atom == NULL);
    const IrExpression *unfinished =
        ordered(writing, point, real_or_none(arena, support.upper), true);
    const IrExpression *inside =
        ir_reusable(builder, "in_support", IR_APPLY_TO(arena, AND, started, unfinished));
    const IrExpression *interior =
        real_or_none(arena, ir_interior_point(arena, law->family, support));
    point = counts ? IR_APPLY_TO(arena, FLOOR, point) : point;
    point = interior == NULL ? point : IR_APPLY_TO(arena, SELECT, inside, point, interior);
    if (law->family->support.kind == SUPPORT_CLASSES) {
        point =
            kept_inside(arena, law->family, support, ir_convert(arena, point, ELEMENT_INT), inside);
    }
    const IrExpression *before = ir_real(arena, is_lower ? -INFINITY : 0);
    const IrExpression *after = ir_real(arena, is_lower ? 0 : -INFINITY);
    const IrExpression *outside =
        support.upper == NULL ? before : IR_APPLY_TO(arena, SELECT, started, after, before);
    return IR_APPLY_TO(arena, SELECT, inside, ir_law_formula(builder, law, formula, point),
                       outside);
}

const char *ir_measure_formula(const Family *family, IrMeasure measure) {
    return measure == MEASURE_LOG_DENSITY ? family->log_density
           : measure == MEASURE_LOG_CDF   ? family->log_cdf
                                          : family->log_ccdf;
}

// NaN where the test of the parameters fails, if there is one.
static const IrExpression *if_allowed(IrBuilder *builder, const IrExpression *law, const char *test,
                                      const IrExpression *point, const IrExpression *value) {
    if (test == NULL) {
        return value;
    }
    return IR_APPLY_TO(builder->arena, SELECT, ir_law_formula(builder, law, test, point), value,
                       ir_real(builder->arena, NAN));
}

const IrExpression *ir_write_measure(IrBuilder *builder, const IrRanges *ranges,
                                     IrMeasurement measurement) {
    const Writing writing = {builder, ranges};
    IrMeasure measure = measurement.measure;
    const char *formula = ir_measure_formula(measurement.law->family, measure);
    const char *test = parameters_test(&writing, measurement.law);
    const IrExpression *law = ir_reusable(builder, "law", measurement.law);
    const IrExpression *point = ir_reusable(builder, "point", measurement.point);
    const IrExpression *value;
    if (measurement.is_inside) {
        value = ir_law_formula(builder, law, formula, point);
    } else if (measure == MEASURE_LOG_DENSITY) {
        value = density(&writing, law, point);
    } else {
        value = tail(&writing, law, formula, measure == MEASURE_LOG_CDF, point);
    }
    return if_allowed(builder, law, test, point, value);
}

const IrExpression *ir_write_log_mass(IrBuilder *builder, const IrExpression *law,
                                      const IrExpression *point) {
    const char *test = parameters_test(&(Writing){.builder = builder}, law);
    const IrExpression *value = ir_law_formula(builder, law, law->family->log_mass, point);
    return if_allowed(builder, law, test, point, value);
}
