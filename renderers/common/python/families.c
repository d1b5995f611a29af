// Native families, from a dialect's table. Libraries seldom check parameters or values, so this
// file also adds the tests that ranges do not show to be needless.
#include "renderers/common/native.h"
#include "renderers/common/python/renderer.h"
#include "renderers/common/support.h"

enum { LONGEST_REPEATED = 24 };

// Further from 0 than the clamps of single precision.
static const double FRAGILE_MARGIN = 1e-6;

const PythonFamily *python_family(const PythonDialect *dialect, const Family *family) {
    return native_row(family, dialect->families, dialect->family_count, sizeof(PythonFamily));
}

Code *python_site_operands(PythonRenderer *renderer, const IrStatement *site) {
    ArrayPrinter *printer = &renderer->printer;
    IrExpressions arguments = site->law->operands;
    Code *operands = ARENA_ARRAY(renderer->arena, Code, arguments.count + 1);
    for (size_t i = 0; i < arguments.count; i++) {
        operands[i] =
            array_argument(printer, array_print(printer, arguments.items[i]), site->indices);
    }
    if (site->kind == IR_OBSERVE) {
        operands[arguments.count] =
            array_spread(printer, array_print(printer, site->value), site->indices);
    }
    return operands;
}

QiecShape python_site_event(Arena *arena, const IrStatement *site) {
    if (site->kind == IR_OBSERVE) {
        return ir_indices_shape(arena, ir_array_indices(site->value));
    }
    QiecShape shape = site->variable->shape;
    return qiec_shape_slice(shape, site->indices.count, shape.rank);
}

QiecShape python_site_shape(Arena *arena, const IrStatement *site) {
    return qiec_shape_join(arena, ir_indices_shape(arena, site->indices),
                           python_site_event(arena, site));
}

// A margin of 0 asks only that the argument stays off the edges themselves.
static bool is_clear_of_edges(const IrRanges *ranges, Constraint constraint,
                              const IrExpression *argument, double margin) {
    if (constraint == CONSTRAINT_WEIGHTS) {
        return ir_is_simplex(ranges, argument);
    }
    bool is_probability = constraint == CONSTRAINT_PROBABILITY ||
                          constraint == CONSTRAINT_BELOW_ONE || constraint == CONSTRAINT_ABOVE_ZERO;
    bool is_scale = constraint == CONSTRAINT_POSITIVE && margin > 0;
    if (!is_probability && !is_scale && constraint != CONSTRAINT_NONNEGATIVE) {
        return true;
    }
    IrRange range = ir_range(ranges, argument);
    return ir_range_is_above(range, margin, true) &&
           (!is_probability || ir_range_is_below(range, 1 - margin, true)) &&
           (!is_scale || ir_range_is_below(range, 1 / margin, true));
}

// The pattern of a native family, filled in with operands that are aligned with one another.
static Code native_law(PythonRenderer *renderer, const IrExpression *law, const Code *operands,
                       QiecShape event) {
    const PythonDialect *dialect = renderer->dialect;
    const IrRanges *ranges = &renderer->printer.ranges;
    const PythonFamily *native = python_family(dialect, law->family);
    const char *pattern = native->plain;
    Code *arguments = ARENA_ARRAY(renderer->arena, Code, law->operands.count + 1);
    for (size_t i = 0; i < law->operands.count; i++) {
        Constraint constraint = law->family->parameters[i].constraint;
        const IrExpression *argument = law->operands.items[i];
        // At 0 every family's density is NaN or infinite; below it, some are finite.
        bool needs_guard = dialect->positive != NULL && constraint == CONSTRAINT_POSITIVE &&
                           ir_range(ranges, argument).low < 0;
        arguments[i] =
            needs_guard ? CODE_FILL(renderer->arena, dialect->positive, operands[i]) : operands[i];
        if (native->exact != NULL && !is_clear_of_edges(ranges, constraint, argument,
                                                        native->is_fragile ? FRAGILE_MARGIN : 0)) {
            pattern = native->exact;
        }
    }
    if (event.rank > 0) {
        arguments[law->operands.count] = array_extent(&renderer->printer, event.items[0]);
    }
    return code_fill(renderer->arena, pattern, arguments);
}

Code python_site_law(PythonRenderer *renderer, const IrStatement *site, const Code *operands) {
    return native_law(renderer, site->law, operands, python_site_event(renderer->arena, site));
}

Code python_point(PythonRenderer *renderer, const IrExpression *law, Code value) {
    const char *pattern = renderer->dialect->bool_point;
    return law->element == ELEMENT_BOOL && pattern != NULL
               ? CODE_FILL(renderer->arena, pattern, value)
               : value;
}

// A bound that is one of the law's arguments has been printed already.
static Code bound_code(PythonRenderer *renderer, const IrExpression *law, const Code *operands,
                       const IrExpression *bound, IrIndices frame) {
    for (size_t i = 0; i < law->operands.count; i++) {
        if (law->operands.items[i] == bound) {
            return operands[i];
        }
    }
    ArrayCode array = array_print(&renderer->printer, bound);
    return array.is_plain ? array.code : array_align(&renderer->printer, array, frame);
}

static Code scalar_support_test(PythonRenderer *renderer, const IrExpression *measure,
                                const Code *operands, IrIndices frame) {
    Arena *arena = renderer->arena;
    const IrExpression *law = measure->operands.items[0];
    SupportEnds ends =
        support_unproven_ends(arena, renderer->model, &renderer->printer.ranges, measure);
    Code point = operands[law->operands.count];
    Code tests[2] = {{0}};
    size_t count = 0;
    if (ends.lower.bound != NULL) {
        tests[count++] = code_infix(arena, point, ends.lower.open ? ">" : ">=", BINDS_COMPARISON,
                                    bound_code(renderer, law, operands, ends.lower.bound, frame));
    }
    if (ends.upper.bound != NULL &&
        !python_family(renderer->dialect, law->family)->knows_upper_bound) {
        tests[count++] = code_infix(arena, point, ends.upper.open ? "<" : "<=", BINDS_COMPARISON,
                                    bound_code(renderer, law, operands, ends.upper.bound, frame));
    }
    return count == 2 ? code_fill(arena, "%1 & %2", tests) : tests[0];
}

// Without text if none is needed. The operands are the law's and then the point, aligned with the
// frame.
static Code support_test(PythonRenderer *renderer, const IrExpression *measure,
                         const Code *operands, IrIndices frame) {
    const IrExpression *law = measure->operands.items[0];
    const IrExpression *point = measure->operands.items[1];
    SupportKind kind = law->family->support.kind;
    if (point->kind != IR_ARRAY || kind == SUPPORT_INTERVAL) {
        return scalar_support_test(renderer, measure, operands, frame);
    }
    if (kind == SUPPORT_SIMPLEX && ir_is_simplex(&renderer->printer.ranges, point)) {
        return (Code){0};
    }
    // A composition's total is the first argument of its family.
    return CODE_FILL(renderer->arena, renderer->dialect->row_tests[kind],
                     operands[law->operands.count], operands[0]);
}

Code python_site_support_test(PythonRenderer *renderer, const IrStatement *site,
                              const Code *operands) {
    if (site->defined != NULL) {
        return (Code){0};
    }
    const IrExpression *measure =
        ir_measure(renderer->arena, MEASURE_LOG_DENSITY, site->law, site->value);
    return support_test(renderer, measure, operands, site->indices);
}

Code python_measure(ArrayPrinter *printer, const IrExpression *measure, Code *operands,
                    IrIndices frame) {
    PythonRenderer *renderer = (PythonRenderer *)printer;
    Arena *arena = printer->arena;
    const IrExpression *law = measure->operands.items[0];
    QiecShape event = ir_indices_shape(arena, ir_array_indices(measure->operands.items[1]));
    Code native = native_law(renderer, law, operands, event);
    Code *value = &operands[law->operands.count];
    if (support_test(renderer, measure, operands, frame).text == NULL) {
        return CODE_FILL(arena, renderer->dialect->density, native,
                         python_point(renderer, law, *value));
    }
    // The test repeats the point.
    *value = array_abbreviate(printer, *value, "at", LONGEST_REPEATED);
    return CODE_FILL(arena, renderer->dialect->guarded_density, native, *value,
                     support_test(renderer, measure, operands, frame));
}
