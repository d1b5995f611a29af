// Truncation, censoring and weights, as the log term of one row.
//
// An array target computes every branch for every row, and an infinite value in a branch that is
// not chosen still turns the gradient into NaN. So where a branch is not `active`, it is computed
// at a harmless point instead of the row's own.
#include <math.h>

#include "ir/laws/law.h"
#include "ir/lower/bounds.h"
#include "ir/lower/lowering.h"

typedef struct {
    IrBuilder *builder;
    Arena *arena;
    const IrExpression *law, *point;
    IrSupport support;
    const IrExpression *harmless; // a point at which every measure is finite
    // The Real bounds of the truncation, or NULL. Its interval is (before, upper].
    const IrExpression *lower, *before, *upper;
} Row;

static const IrExpression *choose(const Row *row, const IrExpression *condition,
                                  const IrExpression *chosen, const IrExpression *otherwise) {
    return ir_equal(chosen, otherwise)
               ? chosen
               : IR_APPLY_TO(row->arena, SELECT, condition, chosen, otherwise);
}

static const IrExpression *or_impossible(const Row *row, const IrExpression *condition,
                                         const IrExpression *log_term) {
    return choose(row, condition, log_term, ir_real(row->arena, -INFINITY));
}

static const IrExpression *real_of(const Row *row, const IrExpression *value) {
    return ir_convert(row->arena, value, ELEMENT_REAL);
}

static const IrExpression *tail(const Row *row, IrMeasure measure, const IrExpression *point,
                                const IrExpression *active) {
    return ir_measure(row->arena, measure, row->law,
                      choose(row, active, point, real_of(row, row->harmless)));
}

// log P(low < Y <= high). A difference is taken in the nearer tail, where it keeps its digits.
static const IrExpression *log_mass(const Row *row, const IrExpression *low,
                                    const IrExpression *high, const IrExpression *active) {
    IrBuilder *builder = row->builder;
    Arena *arena = row->arena;
    if (low == NULL || high == NULL) {
        return low != NULL    ? tail(row, MEASURE_LOG_CCDF, low, active)
               : high != NULL ? tail(row, MEASURE_LOG_CDF, high, active)
                              : ir_real(arena, 0);
    }
    low = ir_reusable(builder, "low", low);
    high = ir_reusable(builder, "high", high);
    const IrExpression *nonempty = IR_APPLY_TO(arena, LESS, low, high);
    active = ir_reusable(builder, "in_interval", IR_APPLY_TO(arena, AND, active, nonempty));
    const IrExpression *below =
        ir_hoist(builder, "log_below", tail(row, MEASURE_LOG_CDF, low, active));
    const IrExpression *is_left = IR_APPLY_TO(arena, LESS, below, ir_real(arena, -0.7));
    const IrExpression *larger = choose(row, is_left, tail(row, MEASURE_LOG_CDF, high, active),
                                        tail(row, MEASURE_LOG_CCDF, low, active));
    const IrExpression *smaller =
        choose(row, is_left, below, tail(row, MEASURE_LOG_CCDF, high, active));
    larger = ir_hoist(builder, "log_outer", choose(row, active, larger, ir_real(arena, 0)));
    smaller = ir_hoist(builder, "log_inner", choose(row, active, smaller, ir_real(arena, -1)));
    return or_impossible(row, nonempty, IR_APPLY_TO(arena, LOG_DIFF_EXP, larger, smaller));
}

// The narrower of two bounds, either of which may be missing.
static const IrExpression *narrower(const Row *row, Primitive choice, const IrExpression *first,
                                    const IrExpression *second) {
    if (first == NULL || second == NULL) {
        return first != NULL ? first : second;
    }
    return ir_apply(row->arena, choice, IR_LIST(first, second));
}

// A truncation is closed, so an atom at its lower end counts if (low, high] holds it.
static const IrExpression *with_first_atom(const Row *row, const IrExpression *mass,
                                           const IrExpression *low, const IrExpression *high) {
    IrBuilder *builder = row->builder;
    Arena *arena = row->arena;
    const IrExpression *counts =
        ir_law_formula(builder, row->law, row->law->family->atom, row->lower);
    if (low != NULL) {
        counts = IR_APPLY_TO(arena, AND, counts, IR_APPLY_TO(arena, LESS, low, row->lower));
    }
    if (high != NULL) {
        counts = IR_APPLY_TO(arena, AND, counts, IR_APPLY_TO(arena, LESS_EQUAL, row->lower, high));
    }
    counts = ir_reusable(builder, "at_atom", counts);
    const IrExpression *atom = ir_measure(arena, MEASURE_LOG_DENSITY, row->law,
                                          choose(row, counts, row->lower, row->harmless));
    IrExpressions parts = IR_LIST(mass, or_impossible(row, counts, atom));
    const IrExpression **kept = arena_copy(arena, parts.items, parts.count, sizeof *kept);
    IrIndices leading = ir_free_indices(builder, parts);
    const IrVariable *both = lower_stack(builder, ir_temporary("masses"), leading,
                                         qiec_shape_of(arena, qiec_axis_unnamed(arena, 2)),
                                         (IrIndices){0}, (IrExpressions){kept, parts.count});
    const IrExpression *view = ir_view(builder, both, leading);
    return ir_reduce(arena, PRIMITIVE_LOGSUMEXP, view->indices.items[0], ir_array_body(view));
}

// The log mass of what (low, high] shares with the truncation.
static const IrExpression *censored_mass(const Row *row, const IrExpression *low,
                                         const IrExpression *high, const IrExpression *active) {
    high = narrower(row, PRIMITIVE_MIN, high, row->upper);
    const IrExpression *mass =
        log_mass(row, narrower(row, PRIMITIVE_MAX, low, row->before), high, active);
    bool has_atoms = row->law->family->atom != NULL && row->before != NULL;
    return has_atoms ? with_first_atom(row, mass, low, high) : mass;
}

static const IrExpression *exact_density(const Row *row, const IrExpression *active) {
    Arena *arena = row->arena;
    const IrExpression *density = ir_measure(arena, MEASURE_LOG_DENSITY, row->law,
                                             choose(row, active, row->point, row->harmless));
    if (row->lower == NULL && row->upper == NULL) {
        return density;
    }
    const IrExpression *point = real_of(row, row->point);
    const IrExpression *inside = ir_boolean(arena, true);
    if (row->lower != NULL) {
        inside = IR_APPLY_TO(arena, GREATER_EQUAL, point, row->lower);
    }
    if (row->upper != NULL) {
        inside = IR_APPLY_TO(arena, AND, inside, IR_APPLY_TO(arena, LESS_EQUAL, point, row->upper));
    }
    return or_impossible(row, inside, density);
}

static const IrExpression *status_branch(const Row *row, int64_t status,
                                         const IrExpression *censor_upper,
                                         const IrExpression *active) {
    const IrExpression *point = real_of(row, row->point);
    return status == 0    ? exact_density(row, active)
           : status == -1 ? censored_mass(row, NULL, point, active)
                          : censored_mass(row, point, status == 2 ? censor_upper : NULL, active);
}

static const IrExpression *censored(const Row *row, const IrExpression *status,
                                    const IrExpression *censor_upper, const IrExpression *active) {
    static const int64_t LAST_TESTED_FIRST[] = {2, -1, 1, 0};
    Arena *arena = row->arena;
    bool bounded = ir_require_interval(row->builder, status, -1, censor_upper != NULL ? 2 : 1);
    const IrExpression *result = bounded ? NULL : ir_real(arena, NAN);
    for (size_t i = censor_upper != NULL ? 0 : 1; i < COUNT_OF(LAST_TESTED_FIRST); i++) {
        int64_t code = LAST_TESTED_FIRST[i];
        const IrExpression *matches = IR_APPLY_TO(arena, EQUAL, status, ir_integer(arena, code));
        if (matches->kind != IR_CONSTANT || matches->constant.boolean) {
            const IrExpression *branch =
                status_branch(row, code, censor_upper, IR_APPLY_TO(arena, AND, active, matches));
            result = result == NULL ? branch : choose(row, matches, branch, result);
        }
    }
    return result;
}

// The point above which a closed interval starts; NULL if it cuts nothing off the support.
static const IrExpression *point_before(const Row *row) {
    double lower;
    double least;
    if (row->lower == NULL || (row->support.lower != NULL && ir_is_constant(row->lower, &lower) &&
                               ir_is_constant(row->support.lower, &least) && lower <= least)) {
        return NULL;
    }
    if (row->law->element == ELEMENT_REAL) {
        return row->lower;
    }
    return ir_reusable(row->builder, "before",
                       IR_APPLY_TO(row->arena, SUBTRACT, IR_APPLY_TO(row->arena, CEIL, row->lower),
                                   ir_real(row->arena, 1)));
}

static const IrExpression *option(Lowerer *lowerer, const QiecValue *value, const char *role,
                                  IrIndices rows) {
    return value == NULL ? NULL
                         : ir_reusable(lowerer->builder, role, lower_entry(lowerer, value, rows));
}

static const IrExpression *weighted(const Row *row, const IrExpression *weight,
                                    const IrExpression *log_term) {
    double number;
    if (ir_is_constant(weight, &number) && number >= 0 && isfinite(number)) {
        return number == 0 ? weight : IR_APPLY_TO(row->arena, MULTIPLY, weight, log_term);
    }
    if (!ir_require_interval(row->builder, weight, 0, INFINITY)) {
        weight = IR_APPLY_TO(row->arena, OBSERVATION_WEIGHT, weight);
    }
    return IR_APPLY_TO(row->arena, SCALE_WEIGHT, weight, log_term);
}

const IrExpression *lower_options(Lowerer *lowerer, const QiecObserveOptions *options,
                                  const IrExpression *law, const IrExpression *point,
                                  IrIndices rows, IrSupport *truncation) {
    IrBuilder *builder = lowerer->builder;
    Arena *arena = builder->arena;
    Row row = {.builder = builder, .arena = arena, .point = ir_reusable(builder, "seen", point)};
    row.lower = option(lowerer, options->truncate_lower, "lower", rows);
    row.upper = option(lowerer, options->truncate_upper, "upper", rows);
    *truncation = (IrSupport){SUPPORT_INTERVAL, row.lower, row.upper};
    const IrExpression *status = option(lowerer, options->censor, "status", rows);
    const IrExpression *censor_upper = option(lowerer, options->censor_upper, "end", rows);
    const IrExpression *weight = option(lowerer, options->weights, "weight", rows);
    bool has_tails = row.lower != NULL || row.upper != NULL || status != NULL;
    row.law = has_tails ? ir_reusable(builder, "law", law) : law;
    row.support = ir_law_support(builder, row.law, row.point);
    row.before = point_before(&row);
    row.harmless =
        point->kind == IR_ARRAY ? NULL : ir_interior_point(arena, law->family, row.support);
    row.harmless =
        row.harmless != NULL ? ir_reusable(builder, "harmless", row.harmless) : row.point;
    if (status == NULL && weight == NULL && !lowerer->is_collecting) {
        ir_require_support(builder, row.point, row.support);
    }

    const IrExpression *always = ir_boolean(arena, true);
    const IrExpression *active =
        weight == NULL ? always : IR_APPLY_TO(arena, NOT_EQUAL, weight, ir_real(arena, 0));
    const IrExpression *log_term =
        status != NULL ? censored(&row, status, censor_upper, active) : exact_density(&row, active);
    const IrExpression *total = censored_mass(&row, NULL, NULL, always);
    log_term = IR_APPLY_TO(arena, SUBTRACT, log_term, ir_reusable(builder, "log_mass", total));
    return weight == NULL ? log_term : weighted(&row, weight, log_term);
}
