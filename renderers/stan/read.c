// Reads of variables. A swept index becomes `:` or a range, and a swept read of ints becomes a
// multiple index.
#include "renderers/stan/printer.h"

// Takes the positions of a swept index, moved by a constant, along one axis of a variable.
static Term positions_of(Printer *printer, const IrIndex *index, int64_t offset,
                         const QiecAxis *axis) {
    Arena *arena = printer->arena;
    Term range = {.code = code_atom(":"), .rows = index, .is_array = true, .is_int = true};
    if (offset != 0 || !qiec_axis_same_extent(index->axis, axis)) {
        const IrExpression *extent = ir_extent(arena, printer->model, index->axis);
        Code last = stan_term(printer, ir_plus(arena, extent, offset), NULL).code;
        range.code = CODE_FILL(arena, "$1:%2", code_integer(arena, 1 + offset), last);
    }
    return range;
}

static Term subscript_of(Printer *printer, const IrExpression *subscript, const QiecAxis *axis,
                         const Sweep *sweep) {
    int64_t offset = 0;
    const IrExpression *base = ir_split_offset(subscript, &offset);
    if (base->kind == IR_INDEX && stan_sweeps(sweep, base->index)) {
        return positions_of(printer, base->index, offset, axis);
    }
    Term term = stan_term(printer, subscript, sweep);
    return term_is_matrix(term) ? TERM_FAILED : term;
}

// The type that is left when only the axes at `kept` have several positions taken.
static Term typed(Printer *printer, const IrVariable *variable, Term term, const size_t *kept) {
    size_t rank = variable->shape.rank, dense_rank = stan_storage(printer, variable)->dense_rank;
    if (term_is_scalar(term)) {
        return term;
    }
    term.is_array = kept[0] < rank - dense_rank;
    if (term.is_int) {
        return term;
    }
    if (term_is_matrix(term)) {
        bool is_vectors = dense_rank == 1 && kept[1] == rank - 1;
        return !term.is_array || is_vectors ? term : TERM_FAILED;
    }
    if (term.is_array) {
        return (Term){.code = CODE_CALL(printer->arena, "to_vector", term.code), .rows = term.rows};
    }
    bool is_row = dense_rank == 2 && kept[0] == rank - 1;
    return is_row ? (Term){.code = term.code, .columns = term.rows} : term;
}

Term stan_read(Printer *printer, const IrExpression *read, const Sweep *sweep) {
    const IrVariable *variable = read->variable;
    Term term = {.is_int = variable->element != ELEMENT_REAL};
    Code *subscripts = ARENA_ARRAY(printer->arena, Code, read->operands.count);
    size_t written = 0, kept[2] = {0};
    for (size_t i = 0; i < read->operands.count; i++) {
        Term subscript =
            subscript_of(printer, read->operands.items[i], variable->shape.items[i], sweep);
        // Two multiple indices take every pair of positions, and never run in step.
        if (term_failed(subscript) ||
            (subscript.rows != NULL && (subscript.rows == term.rows || term.columns != NULL))) {
            return TERM_FAILED;
        }
        if (subscript.rows != NULL) {
            bool is_second = term.rows != NULL;
            *(is_second ? &term.columns : &term.rows) = subscript.rows;
            kept[is_second] = i;
        }
        subscripts[i] = subscript.code;
        written = text_equal(subscript.code.text, ":") ? written : i + 1;
    }
    Code name = code_atom(stan_storage(printer, variable)->name);
    term.code = code_subscript(printer->arena, name, subscripts, written);
    return typed(printer, variable, term, kept);
}

Term stan_whole(Printer *printer, const IrExpression *expression, const Sweep *sweep) {
    if (expression->kind != IR_ARRAY) {
        return stan_term(printer, expression, sweep);
    }
    IrIndices own = expression->indices;
    const IrExpression *body = ir_array_body(expression);
    Term term = stan_term(printer, body, stan_sweep(printer, own, sweep));
    if (term.is_array && !term.is_int && own.count == 1 && term.columns == own.items[0]) {
        return term; // one vector for each position of a swept index
    }
    bool is_int = body->element != ELEMENT_REAL;
    Term like = {.code = code_atom(""),
                 .rows = own.items[0],
                 .columns = own.count > 1 ? own.items[1] : NULL,
                 .is_array = is_int,
                 .is_int = is_int};
    term = stan_conform(printer, term, like);
    return term_failed(term) && sweep == NULL ? stan_hold(printer, "entries", expression) : term;
}
