// Reductions. A sum of products becomes a dot product or a matrix product; any other takes a
// vector, which is filled by a loop if need be.
#include "renderers/stan/printer.h"

static const char *const REDUCTIONS[PRIMITIVE_COUNT] = {
    [PRIMITIVE_SUM] = "sum",      [PRIMITIVE_PROD] = "prod", [PRIMITIVE_LEAST] = "min",
    [PRIMITIVE_GREATEST] = "max", [PRIMITIVE_MEAN] = "mean", [PRIMITIVE_LOGSUMEXP] = "log_sum_exp",
};

static bool runs_along(Term term, const IrIndex *index) {
    return term.rows == index || term.columns == index;
}

// The index of a term that is not the summed one, or NULL.
static const IrIndex *other_index(Term term, const IrIndex *summed) {
    return term.rows == summed ? term.columns : term.rows;
}

// Whether both are swept, and the first is the inner.
static bool is_inside(const Sweep *sweep, const IrIndex *inner, const IrIndex *outer) {
    while (sweep != NULL && sweep->index != inner) {
        sweep = sweep->outer;
    }
    return inner != NULL && outer != NULL && stan_sweeps(sweep, outer);
}

// The sum over the innermost index of the product of two terms that both run along it.
static Term contract(Printer *printer, const Sweep *sweep, Term left, Term right) {
    const IrIndex *summed = sweep->index;
    Arena *arena = printer->arena;
    const IrIndex *rows = other_index(left, summed), *columns = other_index(right, summed);
    if (rows == NULL && columns == NULL) {
        return term_of(text_equal(left.code.text, right.code.text)
                           ? CODE_CALL(arena, "dot_self", left.code)
                           : CODE_CALL(arena, "dot_product", left.code, right.code));
    }
    if (rows == columns) {
        Code first = stan_orient(printer, left, rows, summed).code;
        Code second = stan_orient(printer, right, rows, summed).code;
        return (Term){.code = CODE_CALL(arena, "rows_dot_product", first, second), .rows = rows};
    }
    // Of the two orders, this one does not transpose a matrix to multiply it by a vector, nor the
    // product of two matrices.
    if ((rows == NULL && right.columns == summed) || (columns == NULL && left.rows == summed) ||
        is_inside(sweep, rows, columns)) {
        return contract(printer, sweep, right, left);
    }
    Code product = code_infix(arena, stan_orient(printer, left, rows, summed).code, "*",
                              BINDS_PRODUCT, stan_orient(printer, right, summed, columns).code);
    return (Term){.code = product,
                  .rows = rows,
                  .columns = columns,
                  .is_product = rows != NULL && columns != NULL};
}

// Reduces a term that runs along the indices and no others.
static Term reduce_whole(Printer *printer, Primitive reduction, IrIndices over, Term term) {
    bool fits = term_is_matrix(term) ? over.count == 2 && !term.is_array : over.count == 1;
    for (size_t i = 0; i < over.count; i++) {
        fits &= runs_along(term, over.items[i]);
    }
    if (term_failed(term) || !fits) {
        return TERM_FAILED;
    }
    if (reduction == PRIMITIVE_LOGSUMEXP && printer->sums_paths) {
        Code ways = stan_orient(printer, term, over.items[0], NULL).code;
        return term_of(CODE_CALL(printer->arena, "log_sum_of_ways", ways));
    }
    return (Term){.code = CODE_CALL(printer->arena, REDUCTIONS[reduction], term.code),
                  .is_int = term.is_int};
}

static bool sweeps_any(const Sweep *sweep, const IrExpression *expression) {
    for (; sweep != NULL; sweep = sweep->outer) {
        if (sweep->index != NULL && ir_reads_index(expression, sweep->index)) {
            return true;
        }
    }
    return false;
}

// An attempt at the sum over one or two indices.
static Term sum_over(Printer *printer, IrIndices over, const IrExpression *body, Outside outside,
                     const Sweep *outer) {
    if (body->kind == IR_MEASURE) {
        return sweeps_any(outer, body) ? TERM_FAILED
                                       : stan_total_density(printer, over, body, outside);
    }
    const Sweep *sweep = stan_sweep(printer, over, outer);
    if (over.count > 1 || !ir_applies(body, PRIMITIVE_MULTIPLY) || body->element != ELEMENT_REAL) {
        return reduce_whole(printer, PRIMITIVE_SUM, over, stan_term(printer, body, sweep));
    }
    Term left = stan_dense(printer, stan_term(printer, body->operands.items[0], sweep));
    Term right = stan_dense(printer, stan_term(printer, body->operands.items[1], sweep));
    if (term_failed(left) || term_failed(right)) {
        return TERM_FAILED;
    }
    if (runs_along(left, over.items[0]) && runs_along(right, over.items[0])) {
        return contract(printer, sweep, left, right);
    }
    return reduce_whole(printer, PRIMITIVE_SUM, over, stan_multiply(printer, left, right));
}

// `sum(a) - sum(b)` for `a - b`, and `c * sum(a)` for `c * a`, where `c` is the same throughout.
static Term split_total(Printer *printer, IrIndices over, const IrExpression *body,
                        Outside outside) {
    bool adds = ir_applies(body, PRIMITIVE_ADD), scales = ir_applies(body, PRIMITIVE_MULTIPLY);
    if (body->element != ELEMENT_REAL ||
        !(adds || scales || ir_applies(body, PRIMITIVE_SUBTRACT))) {
        return TERM_FAILED;
    }
    const IrExpression *const *sides = body->operands.items;
    if (ir_reads_any_index(sides[0], over) == scales || !ir_reads_any_index(sides[1], over)) {
        return TERM_FAILED;
    }
    Term left = scales ? stan_term(printer, sides[0], &(const Sweep){0})
                       : stan_total(printer, over, sides[0], outside);
    Term right = term_failed(left) ? left : stan_total(printer, over, sides[1], outside);
    if (term_failed(right) || left.is_int || right.is_int) {
        return TERM_FAILED;
    }
    return term_of(
        scales ? code_infix(printer->arena, left.code, "*", BINDS_PRODUCT, right.code)
               : code_infix(printer->arena, left.code, adds ? "+" : "-", BINDS_SUM, right.code));
}

Term stan_total(Printer *printer, IrIndices over, const IrExpression *body, Outside outside) {
    Term total = split_total(printer, over, body, OUTSIDE_MATTERS);
    return term_failed(total) ? sum_over(printer, over, body, outside, NULL) : total;
}

Term stan_reduce(Printer *printer, const IrExpression *reduction, const Sweep *sweep) {
    IrIndices over = reduction->indices;
    const IrExpression *body = reduction->operands.items[0];
    Term term = reduction->primitive == PRIMITIVE_SUM
                    ? sum_over(printer, over, body, OUTSIDE_MATTERS, sweep)
                    : reduce_whole(printer, reduction->primitive, over,
                                   stan_term(printer, body, stan_sweep(printer, over, sweep)));
    if (!term_failed(term) || sweep != NULL) {
        return term;
    }
    Term terms = stan_hold(printer, "terms", ir_array(printer->arena, over, body));
    return reduce_whole(printer, reduction->primitive, over, terms);
}
