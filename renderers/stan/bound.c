// Declarations of data and parameters, with their constraints.
//
// The `parameters` block has no statements, so a bound cannot read a let that depends on a latent.
// A short let is written into the bound; anything else becomes a function of what the block sees.
#include "renderers/stan/printer.h"

#include <math.h>

enum {
    MOST_INLINED_NODES = 24,
    // Bounds that share a long chain of lets would each repeat it. This keeps the total linear.
    MOST_COPIES_PER_STATEMENT = 16,
};

static bool is_unbounded(const IrExpression *bound) {
    double number = 0;
    return bound == NULL || (ir_is_constant(bound, &number) && isinf(number));
}

// `<lower=a, upper=b>`, for bounds that have text.
static const char *bounds_text(Arena *arena, Code lower, Code upper) {
    const char *least = lower.text != NULL ? code_within(arena, lower, BINDS_SUM) : NULL;
    const char *most = upper.text != NULL ? code_within(arena, upper, BINDS_SUM) : NULL;
    if (least != NULL && most != NULL) {
        return text_format(arena, "<lower=%s, upper=%s>", least, most);
    }
    if (least != NULL) {
        return text_format(arena, "<lower=%s>", least);
    }
    return most != NULL ? text_format(arena, "<upper=%s>", most) : "";
}

static Code input_bound(Printer *printer, const IrExpression *bound) {
    return is_unbounded(bound) ? (Code){0} : stan_term(printer, bound, NULL).code;
}

void stan_declare_input(Printer *printer, const IrInput *input) {
    const IrVariable *variable = input->variable;
    stan_introduce(printer, variable->span, variable->doc);
    const char *bounds =
        variable->element == ELEMENT_BOOL
            ? "<lower=0, upper=1>"
            : bounds_text(printer->arena, input_bound(printer, input->support.lower),
                          input_bound(printer, input->support.upper));
    writer_line(printer->writer, "%s;",
                stan_declaration(printer, variable, input->support.kind, bounds));
}

// The expression with each varying let replaced by its definition; NULL if that is not simple.
// Each node that a definition brings is paid for from the budget.
static const IrExpression *without_lets(Printer *printer, const IrExpression *expression,
                                        size_t *budget, bool is_inlined) {
    if (is_inlined && (expression->indices.count > 0 || (*budget)-- == 0)) {
        return NULL;
    }
    const IrVariable *variable = expression->kind == IR_READ ? expression->variable : NULL;
    if (variable != NULL && variable->varies && variable->origin != ORIGIN_LATENT) {
        const IrStatement *definition = slicer_definition(&printer->slicer, variable);
        if (definition == NULL || definition->kind != IR_DEFINE) {
            return NULL;
        }
        const IrExpression *value = ir_substitute(printer->arena, definition->value,
                                                  definition->indices, expression->operands);
        return without_lets(printer, value, budget, true);
    }
    size_t count = expression->operands.count;
    const IrExpression **operands = ARENA_ARRAY(printer->arena, const IrExpression *, count);
    for (size_t i = 0; i < count; i++) {
        operands[i] = without_lets(printer, expression->operands.items[i], budget, is_inlined);
        if (operands[i] == NULL) {
            return NULL;
        }
    }
    return ir_with_operands(printer->arena, expression, (IrExpressions){operands, count});
}

// An attempt at the bound as one expression: a scalar, or of the parameter's own type.
static Term whole_bound(Printer *printer, const IrStatement *sample, const IrExpression *bound) {
    const Sweep attempt = {0}, *sweep = stan_sweep(printer, sample->indices, &attempt);
    Term term = stan_term(printer, bound, sweep);
    if (term_is_scalar(term)) {
        return term;
    }
    const IrExpression *place = ir_read_at(printer->arena, sample->variable, sample->indices);
    return stan_conform(printer, term, stan_term(printer, place, sweep));
}

// Writes the first line of a function of what the slice is given, and gives a call of it.
static Code open_function(Printer *printer, const char *name, const IrVariable *result,
                          const Slice *slice) {
    Arena *arena = printer->arena;
    Code *arguments = ARENA_ARRAY(arena, Code, slice->given.count);
    Code *parameters = ARENA_ARRAY(arena, Code, slice->given.count);
    for (size_t i = 0; i < slice->given.count; i++) {
        const IrVariable *given = slice->given.items[i];
        arguments[i] = code_atom(stan_storage(printer, given)->name);
        parameters[i] = stan_parameter(printer, given);
    }
    writer_blank(printer->writer);
    writer_open(printer->writer, "%s %s(%s) {", stan_unsized_type(printer, result), name,
                code_list(arena, parameters, slice->given.count));
    return code_call(arena, name, arguments, slice->given.count);
}

static size_t bound_budget(const Printer *printer) {
    return MOST_COPIES_PER_STATEMENT * printer->model->body.count;
}

static bool can_afford(Printer *printer, const Slice *slice) {
    size_t limit = bound_budget(printer);
    printer->bound_cost += slice->definitions.count;
    if (printer->bound_cost > limit) {
        stan_refuse(printer, "sample:dependent-bounds",
                    "Stan computes each bound of a parameter apart, and too many here repeat "
                    "one long chain of lets; sample from Uniform(low=0.0, high=1.0) and scale "
                    "the draw in a let");
    }
    return printer->bound_cost <= limit;
}

static Code bound_function(Printer *printer, const IrStatement *sample, const IrExpression *bound,
                           const char *side) {
    Arena *arena = printer->arena;
    slicer_want(&printer->slicer, bound);
    VECTOR_EACH (extent, &printer->model->extents) {
        slicer_want_variable(&printer->slicer, extent->variable);
    }
    Slice slice = slicer_take(&printer->slicer);
    if (!can_afford(printer, &slice)) {
        return (Code){0};
    }
    IrIndices indices =
        ir_reads_any_index(bound, sample->indices) ? sample->indices : (IrIndices){0};
    Storage parameter = *stan_storage(printer, sample->variable);
    const IrVariable *result =
        stan_new_variable(printer, "bound", ELEMENT_REAL, ir_indices_shape(arena, indices));
    stan_storage(printer, result)->dense_rank = indices.count > 0 ? parameter.dense_rank : 0;

    const char *name = stan_fresh_name(printer, text_format(arena, "%s_%s", parameter.name, side));
    Code call = open_function(printer, name, result, &slice);
    VECTOR_EACH (definition, &slice.definitions) {
        stan_write_definition(printer, *definition, true);
    }
    Term value = whole_bound(printer, sample, bound);
    if (term_failed(value)) {
        stan_assign(printer, (Assignment){ir_read_at(arena, result, indices), bound, indices,
                                          .declares = true});
        value.code = code_atom(result->name);
    }
    writer_line(printer->writer, "return %s;", value.code.text);
    writer_close(printer->writer, "}");
    return call;
}

static Code parameter_bound(Printer *printer, const IrStatement *sample, const IrExpression *bound,
                            const char *side, Writer *functions) {
    if (is_unbounded(bound) || printer->bound_cost > bound_budget(printer)) {
        return (Code){0};
    }
    size_t budget = MOST_INLINED_NODES;
    const IrExpression *inlined = without_lets(printer, bound, &budget, false);
    Term direct = inlined != NULL ? whole_bound(printer, sample, inlined) : TERM_FAILED;
    Writer *parameters = printer->writer;
    printer->writer = functions;
    Code code = term_failed(direct) ? bound_function(printer, sample, bound, side) : direct.code;
    printer->writer = parameters;
    return code;
}

void stan_declare_parameter(Printer *printer, const IrStatement *sample, Writer *functions) {
    stan_introduce(printer, sample->span,
                   sample->doc != NULL ? sample->doc : sample->variable->doc);
    Code lower = parameter_bound(printer, sample, sample->support.lower, "lower", functions);
    Code upper = parameter_bound(printer, sample, sample->support.upper, "upper", functions);
    writer_line(printer->writer, "%s;",
                stan_declaration(printer, sample->variable, sample->support.kind,
                                 bounds_text(printer->arena, lower, upper)));
}
