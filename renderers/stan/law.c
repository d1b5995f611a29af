// Calls of Stan's own densities: one for each point, or one for all of them. Every constant is
// kept, so they are added with `target +=` and never with `~`.
#include "renderers/stan/printer.h"

#include <string.h>

#include "renderers/common/support.h"
#include "renderers/stan/family.h"

enum {
    LONGEST_REPEATED = 60, // characters; a longer argument gets a name before it is used twice
};

typedef struct {
    const StanFamily *row;
    const IrExpression *law, *point;
    IrMeasure measure;
    bool is_general;            // the arguments may be more than the row's call takes
    bool has_edge;              // the row's edge is to be tested for
    bool has_classes;           // which Stan counts from 1
    SupportEnds ends;           // to guard
    const char *structure_test; // the helper that guards a vector or a matrix, or NULL
} Call;

bool stan_arguments_suit_call(const Printer *printer, const IrExpression *law) {
    for (size_t i = 0; i < law->operands.count; i++) {
        const IrExpression *argument = law->operands.items[i];
        if (law->family->parameters[i].constraint == CONSTRAINT_FINITE) {
            continue;
        }
        bool suits = argument->kind == IR_ARRAY
                         ? ir_is_simplex(&printer->ranges, argument)
                         : ir_range_is_above(ir_range(&printer->ranges, argument), 0, true);
        if (!suits) {
            return false;
        }
    }
    return true;
}

// No sampler takes a latent as far from a constant scale as it takes to overflow.
static bool needs_general_call(const Printer *printer, const StanFamily *row,
                               const IrExpression *law, Outside outside) {
    if (row->overflows) {
        const IrExpression *scale = law->operands.items[law->operands.count - 1];
        return outside != OUTSIDE_IMPOSSIBLE || scale->kind != IR_CONSTANT;
    }
    return row->general_call != NULL && !stan_arguments_suit_call(printer, law);
}

static bool may_reach_edge(const Printer *printer, const IrExpression *law) {
    size_t last = law->operands.count - 1;
    IrRange range = ir_range(&printer->ranges, law->operands.items[last]);
    bool has_top = law->family->parameters[last].constraint == CONSTRAINT_PROBABILITY;
    bool is_inside =
        ir_range_is_above(range, 0, true) && (!has_top || ir_range_is_below(range, 1, true));
    return !is_inside && ir_varies(law->operands.items[last]);
}

static const char *structure_test(const Printer *printer, const Call *call) {
    SupportKind kind = call->law->family->support.kind;
    if (kind == SUPPORT_SIMPLEX) {
        return ir_is_simplex(&printer->ranges, call->point) ? NULL : "is_simplex";
    }
    return kind == SUPPORT_CORRELATION_FACTOR  ? "is_correlation_factor"
           : kind == SUPPORT_POSITIVE_DEFINITE ? "is_positive_definite"
                                               : NULL;
}

static Call plan_call(Printer *printer, const IrExpression *measure, Outside outside) {
    Call call = {.law = measure->operands.items[0],
                 .point = measure->operands.items[1],
                 .measure = measure->measure};
    call.row = stan_family(call.law->family);
    call.is_general = needs_general_call(printer, call.row, call.law, outside);
    call.has_edge = outside == OUTSIDE_MATTERS && call.row->edge_test != NULL &&
                    may_reach_edge(printer, call.law);
    call.has_classes = call.law->family->support.kind == SUPPORT_CLASSES;
    if (outside == OUTSIDE_MATTERS || call.measure != MEASURE_LOG_DENSITY ||
        (outside == OUTSIDE_REJECTS && call.row->scores_outside)) {
        call.ends =
            support_unproven_ends(printer->arena, printer->model, &printer->ranges, measure);
        call.structure_test = structure_test(printer, &call);
    }
    return call;
}

static bool is_guarded(const Call *call) {
    return call->ends.lower.bound != NULL || call->ends.upper.bound != NULL ||
           call->structure_test != NULL;
}

// Whether it is more than a plain call, and so takes one point and may repeat its arguments.
static bool is_compound(const Call *call) {
    return is_guarded(call) || call->is_general || call->has_edge ||
           call->measure != MEASURE_LOG_DENSITY;
}

bool stan_is_plain_call(Printer *printer, const IrExpression *measure) {
    Call call = plan_call(printer, measure, OUTSIDE_REJECTS);
    return !is_compound(&call);
}

// Text that is short enough to write twice, so that nested calls cannot multiply its size.
static Term repeatable(Printer *printer, const IrExpression *expression, const Sweep *sweep) {
    const Sweep attempt = {.outer = sweep};
    Term term = stan_whole(printer, expression, &attempt);
    bool is_read = ir_array_body(expression)->kind == IR_READ;
    if (!term_failed(term) && (is_read || strlen(term.code.text) <= LONGEST_REPEATED)) {
        return term;
    }
    return sweep == NULL ? stan_hold(printer, "argument", expression) : TERM_FAILED;
}

// Whether the term is the same at every swept position.
static bool is_shared(Term term, const IrExpression *expression) {
    size_t rank = (term.rows != NULL) + (term.columns != NULL);
    return !term_failed(term) && rank == ir_array_indices(expression).count;
}

static Code log_two_for_each(Printer *printer, IrIndices over) {
    Buffer product = {.arena = printer->arena};
    for (size_t i = 0; i < over.count; i++) {
        buffer_format(&product, "%s * ", stan_extent(printer, over.items[i]->axis).text);
    }
    buffer_add(&product, "log(2.0)");
    return (Code){buffer_text(&product), BINDS_PRODUCT};
}

static const char *pattern_of(const Call *call) {
    if (call->measure == MEASURE_LOG_DENSITY) {
        return call->is_general ? call->row->general_call : call->row->call;
    }
    return call->measure == MEASURE_LOG_CDF ? call->row->lower_tail : call->row->upper_tail;
}

static Code fill_call(Printer *printer, const Call *call, const Code *arguments, IrIndices over) {
    Code code = code_fill(printer->arena, pattern_of(call), arguments);
    if (call->has_edge) {
        return CODE_FILL(printer->arena, "$1 ? $2 : $3",
                         code_fill(printer->arena, call->row->edge_test, arguments),
                         code_atom(call->row->edge_value), code);
    }
    return call->row->is_folded
               ? code_infix(printer->arena, code, "+", BINDS_SUM, log_two_for_each(printer, over))
               : code;
}

// Adds the test for being past one end to those in `tests`.
static Code with_test(Printer *printer, const Call *call, const Code *arguments, Code tests,
                      SupportEnd end, const char *symbol) {
    if (end.bound == NULL) {
        return tests;
    }
    size_t at = 0;
    while (at < call->law->operands.count && call->law->operands.items[at] != end.bound) {
        at++;
    }
    Code bound = at < call->law->operands.count ? arguments[at + 1]
                                                : stan_term(printer, end.bound, NULL).code;
    Code test = code_infix(printer->arena, arguments[0], symbol, BINDS_COMPARISON, bound);
    return tests.text == NULL ? test : code_infix(printer->arena, tests, "||", BINDS_OR, test);
}

static Code outside_test(Printer *printer, const Call *call, const Code *arguments) {
    if (call->structure_test != NULL) {
        Code inside = CODE_CALL(printer->arena, call->structure_test, arguments[0]);
        return code_prefix(printer->arena, "!", inside);
    }
    SupportEnds ends = call->ends;
    Code lower =
        with_test(printer, call, arguments, (Code){0}, ends.lower, ends.lower.open ? "<=" : "<");
    return with_test(printer, call, arguments, lower, ends.upper, ends.upper.open ? ">=" : ">");
}

// The log of one entry of a simplex. Unlike a call, it can be swept, and it does not check the sum.
static const IrExpression *log_entry(Arena *arena, const Call *call) {
    const IrExpression *place = ir_plus(arena, call->point, 1);
    return IR_APPLY_TO(arena, LOG, ir_entry(arena, call->law->operands.items[0], IR_LIST(place)));
}

Term stan_density(Printer *printer, const IrExpression *measure, Outside outside,
                  const Sweep *sweep) {
    Arena *arena = printer->arena;
    Call call = plan_call(printer, measure, outside);
    IrExpressions parameters = call.law->operands;
    if (call.has_classes && parameters.count == 1 && !is_compound(&call)) {
        return stan_term(printer, log_entry(arena, &call), sweep);
    }
    Code *arguments = ARENA_ARRAY(arena, Code, parameters.count + 1);
    for (size_t i = 0; i <= parameters.count; i++) {
        const IrExpression *argument = i == 0 ? call.point : parameters.items[i - 1];
        if (i == 0 && call.has_classes && !is_guarded(&call)) {
            argument = ir_plus(arena, argument, 1);
        }
        Term term = is_compound(&call) ? repeatable(printer, argument, sweep)
                                       : stan_whole(printer, argument, sweep);
        if (!is_shared(term, argument)) {
            return TERM_FAILED;
        }
        arguments[i] = term.code;
    }
    if (!is_guarded(&call)) {
        return term_of(fill_call(printer, &call, arguments, (IrIndices){0}));
    }
    Code test = outside_test(printer, &call, arguments);
    if (call.has_classes) {
        arguments[0] = code_infix(arena, arguments[0], "+", BINDS_SUM, code_atom("1"));
    }
    bool is_certain = call.measure == MEASURE_LOG_CCDF;
    return term_of(CODE_FILL(arena, is_certain ? "$1 ? 0.0 : $2" : "$1 ? negative_infinity() : $2",
                             test, fill_call(printer, &call, arguments, (IrIndices){0})));
}

Code stan_classes_from_one(Printer *printer, const IrExpression *point, IrIndices over) {
    Arena *arena = printer->arena;
    const char *stem = text_format(arena, "%s_class", stan_storage(printer, point->variable)->name);
    const IrVariable *copy =
        stan_new_variable(printer, stem, ELEMENT_INT, ir_indices_shape(arena, over));
    VECTOR_PUSH(arena, &printer->copies,
                (Assignment){ir_read_at(arena, copy, over), ir_plus(arena, point, 1), over,
                             .declares = true});
    return code_atom(copy->name);
}

// One argument of a call for all the positions of `over`: shared by them, or with an entry for
// each. Stan pairs the entries of containers in order, so a matrix is flattened.
static Term argument_for_all(Printer *printer, const IrExpression *argument, IrIndices over) {
    Term term = stan_whole(printer, argument, stan_sweep(printer, over, NULL));
    if (term_failed(term) || is_shared(term, argument) || over.count == 1) {
        return term;
    }
    if (argument->kind == IR_ARRAY || !term_is_matrix(term) || term.is_array) {
        return TERM_FAILED;
    }
    term = stan_orient(printer, term, over.items[0], over.items[1]);
    term.code = CODE_CALL(printer->arena, "to_vector", term.code);
    return term;
}

// Laws over vectors take arrays of their vectors; all others take containers of their scalars.
static bool may_vary(const Call *call, const IrExpression *argument) {
    return (argument->kind == IR_ARRAY) == (call->point->kind == IR_ARRAY);
}

Term stan_total_density(Printer *printer, IrIndices over, const IrExpression *measure,
                        Outside outside) {
    Call call = plan_call(printer, measure, outside);
    IrExpressions parameters = call.law->operands;
    // The copy is made at the end of `transformed data`, so only `model` is sure to see it.
    const IrVariable *codes = ir_whole_read(call.point, over);
    bool is_data = outside == OUTSIDE_REJECTS && codes != NULL && !codes->varies;
    if (is_compound(&call) || (call.has_classes && !is_data)) {
        return TERM_FAILED;
    }
    Code *arguments = ARENA_ARRAY(printer->arena, Code, parameters.count + 1);
    bool covers = false; // whether the call has a term for every position
    for (size_t i = 0; i <= parameters.count; i++) {
        const IrExpression *argument = i == 0 ? call.point : parameters.items[i - 1];
        Term term = argument_for_all(printer, argument, over);
        bool varies = !is_shared(term, argument);
        if (term_failed(term) || (varies && !may_vary(&call, argument))) {
            return TERM_FAILED;
        }
        covers |= varies;
        // Stan wants a predictor for each class that is seen, even if they are all one.
        bool is_predictor = call.has_classes && i > 0 && argument->kind != IR_ARRAY;
        arguments[i] =
            is_predictor ? stan_orient(printer, term, over.items[0], NULL).code : term.code;
    }
    if (call.has_classes) {
        arguments[0] = stan_classes_from_one(printer, call.point, over);
    }
    return covers ? term_of(fill_call(printer, &call, arguments, over)) : TERM_FAILED;
}
