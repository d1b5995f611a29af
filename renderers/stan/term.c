// Conversions among Stan's containers. None of them takes the place of another by itself: a row
// vector is not a vector, an array has no arithmetic, and nothing but a scalar broadcasts.
#include "renderers/stan/printer.h"

const Sweep *stan_sweep(Printer *printer, IrIndices indices, const Sweep *outer) {
    for (size_t i = 0; i < indices.count; i++) {
        outer = ARENA_MAKE(printer->arena, Sweep, indices.items[i], outer);
    }
    return outer;
}

bool stan_sweeps(const Sweep *sweep, const IrIndex *index) {
    while (sweep != NULL && sweep->index != index) {
        sweep = sweep->outer;
    }
    return sweep != NULL;
}

Term stan_dense(Printer *printer, Term term) {
    if (!term.is_array) {
        return term;
    }
    if (!term.is_int) {
        return TERM_FAILED;
    }
    const char *function = term_is_matrix(term) ? "to_matrix" : "to_vector";
    return (Term){.code = CODE_CALL(printer->arena, function, term.code),
                  .rows = term.rows,
                  .columns = term.columns};
}

static Term transposed(Printer *printer, Term term) {
    return (Term){.code = CODE_FILL(printer->arena, "%1'", term.code),
                  .rows = term.columns,
                  .columns = term.rows};
}

static Code repeated_scalar(Printer *printer, Code scalar, const IrIndex *rows,
                            const IrIndex *columns) {
    Code first = stan_extent(printer, (rows != NULL ? rows : columns)->axis);
    if (rows != NULL && columns != NULL) {
        return CODE_CALL(printer->arena, "rep_matrix", scalar, first,
                         stan_extent(printer, columns->axis));
    }
    return CODE_CALL(printer->arena, rows != NULL ? "rep_vector" : "rep_row_vector", scalar, first);
}

Term stan_orient(Printer *printer, Term term, const IrIndex *rows, const IrIndex *columns) {
    term = stan_dense(printer, term);
    if (term_failed(term) || (term.rows == rows && term.columns == columns)) {
        return term;
    }
    if (term.rows == columns && term.columns == rows) {
        return transposed(printer, term);
    }
    Term result = {.rows = rows, .columns = columns};
    const IrIndex *index = term_index(term);
    if (term_is_scalar(term)) {
        result.code = repeated_scalar(printer, term.code, rows, columns);
    } else if (!term_is_matrix(term) && term_is_matrix(result) &&
               (index == rows || index == columns)) {
        bool is_column = index == rows;
        Term line = stan_orient(printer, term, is_column ? rows : NULL, is_column ? NULL : columns);
        result.code = CODE_CALL(printer->arena, "rep_matrix", line.code,
                                stan_extent(printer, (is_column ? columns : rows)->axis));
    }
    return term_failed(result) ? TERM_FAILED : result;
}

Term stan_conform(Printer *printer, Term term, Term like) {
    if (term_failed(term) || term_failed(like)) {
        return TERM_FAILED;
    }
    if (!like.is_array) {
        return stan_orient(printer, term, like.rows, like.columns);
    }
    if (term.is_array) {
        bool same = term.rows == like.rows && term.columns == like.columns;
        return same && term.is_int == like.is_int ? term : TERM_FAILED;
    }
    Term entry = term;
    if (!like.is_int) {
        entry = stan_orient(printer, term, like.columns, NULL);
    } else if (term_is_matrix(like) || !term_is_scalar(term)) {
        entry = TERM_FAILED;
    }
    if (term_failed(entry)) {
        return TERM_FAILED;
    }
    like.code =
        CODE_CALL(printer->arena, "rep_array", entry.code, stan_extent(printer, like.rows->axis));
    return like;
}
