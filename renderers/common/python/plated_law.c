// The distribution of a site, with its support and event axes.
#include <math.h>

#include "renderers/common/python/law_class.h"
#include "renderers/common/python/plated.h"

Code plated_drawn(PythonRenderer *renderer, const IrVariable *variable, Code draw) {
    const Plated *plated = renderer->state;
    if (variable->element == ELEMENT_REAL) {
        return draw;
    }
    const char *pattern = variable->element == ELEMENT_INT ? plated->library->drawn_int : "$1 == 1";
    return CODE_FILL(renderer->arena, pattern, draw);
}

Code plated_noise(PythonRenderer *renderer, const IrStatement *site, Code law) {
    Code shape = array_shape(&renderer->printer, ir_indices_shape(renderer->arena, site->indices));
    return plated_drawn(renderer, site->variable, CODE_CALL(renderer->arena, "_noise", law, shape));
}

typedef struct {
    Code code; // without text if there is no bound
    bool may_be_infinite;
} Bound;

static bool bound_moves(const Plated *plated, const IrExpression *bound) {
    return plated->library->fixes_supports && bound != NULL && ir_varies(bound);
}

// For a sampler that reads it only once, a bound that moves gives way to the furthest that it can
// go. The density is still minus infinity beyond the true one.
static Bound bound_of(PythonRenderer *renderer, const IrStatement *site, const IrExpression *bound,
                      bool is_upper) {
    if (bound == NULL) {
        return (Bound){0};
    }
    ArrayPrinter *printer = &renderer->printer;
    IrRange range = ir_range(&printer->ranges, bound);
    double furthest = is_upper ? range.high : range.low;
    double number;
    if (bound_moves(renderer->state, bound) || ir_is_constant(bound, &number)) {
        if (!isfinite(furthest)) {
            return (Bound){0};
        }
        bound = ir_convert(renderer->arena, ir_real(renderer->arena, furthest), bound->element);
    }
    return (Bound){array_argument(printer, array_print(printer, bound), site->indices),
                   !isfinite(furthest)};
}

static const char *constraint_pattern(const Plated *plated, SupportKind kind, Bound lower,
                                      Bound upper) {
    // By whether one may be infinite, whether there is a lower bound, and whether an upper one.
    static const char *const REALS[2][2][2] = {
        {{"constraints.real", "constraints.less_than($2)"},
         {"constraints.greater_than($1)", "constraints.interval($1, $2)"}},
        {{NULL, "_between(high=$2)"}, {"_between($1)", "_between($1, $2)"}},
    };
    bool has_lower = lower.code.text != NULL;
    bool has_upper = upper.code.text != NULL;
    switch (kind) {
    case SUPPORT_INTERVAL:
        return REALS[lower.may_be_infinite || upper.may_be_infinite][has_lower][has_upper];
    case SUPPORT_COUNT:
    case SUPPORT_CLASSES:
        return has_lower && has_upper ? "constraints.integer_interval($1, $2)"
                                      : "constraints.nonnegative_integer";
    case SUPPORT_BOOLEAN:
        return "constraints.boolean";
    case SUPPORT_SIMPLEX:
        return "constraints.simplex";
    case SUPPORT_POSITIVE_DEFINITE:
        return plated->library->positive_definite;
    case SUPPORT_CORRELATION_FACTOR:
        return "constraints.corr_cholesky";
    case SUPPORT_COMPOSITION:
        break;
    }
    return "constraints.nonnegative_integer";
}

static Code support_argument(PythonRenderer *renderer, const IrStatement *site) {
    Bound lower = bound_of(renderer, site, site->support.lower, false);
    Bound upper = bound_of(renderer, site, site->support.upper, true);
    const char *pattern = constraint_pattern(renderer->state, site->support.kind, lower, upper);
    return CODE_FILL(renderer->arena, "support=$1",
                     CODE_FILL(renderer->arena, pattern, lower.code, upper.code));
}

static Code defined_law(PythonRenderer *renderer, const IrStatement *site, const Code *operands) {
    Code arguments[2] = {code_atom(python_law_class_arguments(renderer, site, operands))};
    size_t count = 1;
    if (site->kind == IR_SAMPLE) {
        arguments[count++] = support_argument(renderer, site);
    }
    return code_call(renderer->arena, site->defined->name, arguments, count);
}

static Code native_law(PythonRenderer *renderer, const IrStatement *site, const Code *operands,
                       bool may_leave) {
    Arena *arena = renderer->arena;
    const Plated *plated = renderer->state;
    const char *lenient = plated->library->lenient;
    Code law = python_site_law(renderer, site, operands);
    if (lenient == NULL) {
        return law;
    }
    bool is_discrete_latent = site->kind == IR_SAMPLE && site->law->element != ELEMENT_REAL;
    if (may_leave || (is_discrete_latent && plated->hides_enumeration)) {
        return CODE_FILL(arena, lenient, law, code_atom(""));
    }
    if (bound_moves(plated, site->support.lower) || bound_moves(plated, site->support.upper)) {
        return CODE_FILL(arena, lenient, law,
                         CODE_FILL(arena, ", $1", support_argument(renderer, site)));
    }
    return law;
}

// NumPyro's autoguides fail at a plate inside a scan. They take no discrete latent anyway, and a
// Gibbs sampler needs its entries apart.
IrIndices plated_batch(const PythonRenderer *renderer, const IrStatement *statement) {
    bool is_event = renderer->counters.count > 0 && statement->kind == IR_SAMPLE &&
                    statement->variable->element == ELEMENT_REAL;
    return ir_indices_slice(statement->indices, 0, is_event ? 0 : statement->batch_rank);
}

// Plates give a law its batch axes. The axes after those it must have itself, as part of its event.
static Code with_event_axes(PythonRenderer *renderer, const IrStatement *site, Code law) {
    IrIndices indices = site->indices;
    size_t batch_rank = plated_batch(renderer, site).count;
    if (batch_rank == indices.count) {
        return law;
    }
    size_t first = batch_rank;
    bool lacks_one = false;
    for (size_t i = 0; i < indices.count; i++) {
        bool is_read = ir_reads_index(site->law, indices.items[i]);
        first = is_read && i < first ? i : first;
        lacks_one |= !is_read && i >= batch_rank;
    }
    Arena *arena = renderer->arena;
    if (lacks_one) {
        QiecShape axes = ir_indices_shape(arena, ir_indices_slice(indices, first, indices.count));
        law = CODE_FILL(arena, "$1.expand($2)", law, array_shape(&renderer->printer, axes));
    }
    return CODE_FILL(arena, "$1.to_event($2)", law,
                     code_integer(arena, (int64_t)(indices.count - batch_rank)));
}

static bool stacks_by_itself(const Plated *plated, const IrStatement *site) {
    return site->defined == NULL &&
           text_among(site->law->family->name, plated->library->stacking_families);
}

Code plated_site_law(PythonRenderer *renderer, const IrStatement *site, const Code *operands,
                     bool may_leave) {
    const Plated *plated = renderer->state;
    Code law =
        with_event_axes(renderer, site,
                        site->defined != NULL ? defined_law(renderer, site, operands)
                                              : native_law(renderer, site, operands, may_leave));
    if (renderer->counters.count == 0 || stacks_by_itself(plated, site)) {
        return law;
    }
    IrIndices batch = plated_batch(renderer, site);
    return CODE_FILL(renderer->arena, plated->library->stackable, law,
                     array_shape(&renderer->printer, ir_indices_shape(renderer->arena, batch)));
}
