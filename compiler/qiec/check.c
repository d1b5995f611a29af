// One pass over each computation and handler, which compares what its terms do with what it
// declares.
#include "qiec/checker.h"

// Reports the first thing performed that the row does not allow. `what` is the one who performs it,
// and `row_name` says which row that is.
static bool row_allows(Checker *checker, QiecRow row, QiecRow performed, Span span,
                       const char *what, const char *row_name) {
    const char *text = NULL;
    VECTOR_EACH (instance, &performed.listed) {
        if (text == NULL && !qiec_instances_have(row.listed, *instance) &&
            (row.tail == NULL || qiec_instances_have(row.lacks, *instance))) {
            text = text_format(checker->arena, "performs requests on `%s`", (*instance)->name);
        }
    }
    if (text == NULL && performed.tail != NULL && row.tail == NULL) {
        text = "calls a computation whose row is open";
    }
    VECTOR_EACH (instance, &row.lacks) {
        if (text == NULL && performed.tail != NULL && !qiec_instances_have(row.listed, *instance) &&
            !qiec_instances_have(performed.lacks, *instance)) {
            text = text_format(checker->arena, "calls a computation whose tail may hold `%s`",
                               (*instance)->name);
        }
    }
    if (text != NULL) {
        diagnose_error(checker->diagnostics, span, "row-mismatch", "%s %s, but %s is %s", what,
                       text, row_name, qiec_row_text(checker->arena, row));
    }
    return text == NULL;
}

// Computations

static void check_row(Checker *checker, const QiecComputation *computation, QiecRow performed) {
    QiecRow row = computation->row;
    if (!row_allows(checker, row, performed, computation->span, "the body", "its row")) {
        return;
    }
    VECTOR_EACH (instance, &row.listed) {
        if (row.tail == NULL && !qiec_instances_have(performed.listed, *instance)) {
            diagnose_error(checker->diagnostics, computation->span, "row-mismatch",
                           "the row names `%s`, but the body leaves no request on it; a closed row "
                           "must be exactly the body's, which is %s",
                           (*instance)->name, qiec_row_text(checker->arena, performed));
            return;
        }
    }
}

static bool check_results(Checker *checker, const QiecComputation *computation) {
    const QiecType *whole = computation->result_type;
    size_t count = computation->results.count;
    bool fits =
        count == 1 || (qiec_type_is_scalar(whole, ELEMENT_TUPLE) && whole->part_count == count);
    for (size_t i = 0; fits && i < count; i++) {
        const QiecVariable *variable = computation->results.items[i].variable;
        fits = check_is_visible(checker, variable) &&
               qiec_type_equal(variable->type, count == 1 ? whole : whole->parts[i]);
    }
    return check_rule(checker, fits, computation->span,
                      "the results are in scope and have the result type");
}

static void check_extents(Checker *checker, const QiecComputation *computation) {
    size_t count = 0;
    bool fit = true;
    VECTOR_EACH (binder, &computation->binders) {
        if (binder->sort.kind == SORT_NAT) {
            const QiecExtent *extent =
                count < computation->extents.count ? &computation->extents.items[count] : NULL;
            fit &= extent != NULL && check_axis(checker, extent->axis, computation->span) &&
                   text_equal(extent->axis->binder, binder->name);
            count++;
        }
    }
    VECTOR_EACH (extent, &computation->extents) {
        VECTOR_EACH (index, &extent->indexed_by) {
            fit &= check_is_visible(checker, *index) && (*index)->type->element == ELEMENT_INT;
        }
    }
    check_rule(checker, fit && count == computation->extents.count, computation->span,
               "the extents are the `Nat` binders, and only Int inputs index them");
}

static void check_computation(Checker *checker, const QiecComputation *computation) {
    check_open(checker, computation->name, computation->span, computation->slot_count,
               computation->binders);
    VECTOR_EACH (parameter, &computation->parameters) {
        check_bind(checker, parameter->variable, NULL);
    }
    check_extents(checker, computation);
    checker->allows_steps = computation->kind == COMPUTATION_PROGRAM;
    Effects effects = {0};
    check_body(checker, &computation->body, NULL, &effects);
    if (check_results(checker, computation)) {
        check_row(checker, computation, effects.row);
    }
}

// Handlers

static void check_grade(Checker *checker, const QiecClause *clause, Effects effects) {
    static const size_t ALLOWED[] = {
        [GRADE_ZERO] = 0, [GRADE_AFFINE] = 1, [GRADE_LINEAR] = 1, [GRADE_OMEGA] = SIZE_MAX};
    size_t most = effects.most_resumptions;
    if (most > ALLOWED[clause->grade]) {
        diagnose_error(
            checker->diagnostics, clause->span, "resumption-grade",
            "this clause says `resumes %s`, but can resume %zu time%s; write `resumes %s`",
            qiec_grade_name(clause->grade), most, text_plural(most), most == 1 ? "aff" : "omega");
    } else if (clause->grade == GRADE_LINEAR && effects.least_resumptions == 0) {
        diagnose_error(
            checker->diagnostics, clause->span, "resumption-grade",
            "this clause says `resumes 1`, but can end without resuming; write `resumes aff`");
    }
}

static void check_clause(Checker *checker, const QiecHandler *handler, const QiecClause *clause) {
    Arena *arena = checker->arena;
    QiecUse use = {.parameters = {(const QiecType *[]){handler->input}, 1, 0}};
    const QiecSignature *operation = clause->operation;
    if (!check_rebind_statics(checker, clause->binders,
                              operation != NULL ? operation->binders : (QiecTelescope){0},
                              clause->span)) {
        return;
    }
    if (operation != NULL) {
        use = qiec_use_operation(arena, handler->interface, operation,
                                 qiec_static_variables(arena, clause->binders));
    }
    if (!check_rule(checker, clause->parameters.count == use.parameters.count, clause->span,
                    "a clause names each argument")) {
        return;
    }
    for (size_t i = 0; i < use.parameters.count; i++) {
        check_bind(checker, clause->parameters.items[i], use.parameters.items[i]);
    }
    checker->resumed = use.result;
    Effects effects = check_block(checker, &clause->block, handler->answer, clause->span);
    if (checker->is_broken) {
        return;
    }
    check_grade(checker, clause, effects);
    row_allows(checker, handler->introduces, effects.row, clause->span, "this clause",
               "its handler's `introduces`");
    VECTOR_EACH (parameter, &clause->parameters) {
        check_unbind(checker, *parameter);
    }
    check_unbind_statics(checker, clause->binders);
}

static void check_totality(Checker *checker, const QiecHandler *handler) {
    VECTOR_EACH (operation, &handler->interface.effect->operations) {
        if (!handler->is_partial && qiec_find_clause(handler, *operation) == NULL) {
            diagnose_error(checker->diagnostics, handler->span, "handler-coverage",
                           "`%s` has no clause for `%s`; add one, or say `coverage=partial`",
                           handler->name, (*operation)->name);
            return;
        }
    }
    if (!handler->is_foreign && qiec_find_clause(handler, NULL) == NULL &&
        !qiec_type_equal(handler->input, handler->answer)) {
        diagnose_error(checker->diagnostics, handler->span, "handler-coverage",
                       "`%s` needs a `return` clause to make %s of %s", handler->name,
                       qiec_type_source(checker->arena, handler->answer),
                       qiec_type_source(checker->arena, handler->input));
    }
}

static void check_handler(Checker *checker, const QiecHandler *handler) {
    QiecSignatures operations = handler->interface.effect->operations;
    if (!check_open(checker, handler->name, handler->span, handler->slot_count, handler->binders)) {
        return;
    }
    checker->handler = handler;
    VECTOR_EACH (parameter, &handler->parameters) {
        check_bind(checker, *parameter, NULL);
    }
    VECTOR_EACH (clause, &handler->clauses) {
        const QiecSignature *operation = clause->operation;
        bool is_own = (operation == NULL || qiec_signatures_have(operations, operation)) &&
                      qiec_find_clause(handler, operation) == clause;
        if (check_rule(checker, is_own, clause->span,
                       "a clause is the only one for an operation of the interface") &&
            !handler->is_foreign) {
            check_clause(checker, handler, clause);
        }
    }
    if (!checker->is_broken) {
        check_totality(checker, handler);
    }
}

bool qiec_check(Arena *arena, const QiecModule *module, Diagnostics *diagnostics) {
    size_t errors_before = diagnostics->error_count;
    Checker checker = {.arena = arena, .diagnostics = diagnostics, .module = module};
    if (!check_headers(&checker)) {
        return false;
    }
    VECTOR_EACH (handler, &module->handlers) {
        check_handler(&checker, *handler);
    }
    VECTOR_EACH (computation, &module->computations) {
        check_computation(&checker, *computation);
    }
    return diagnostics->error_count == errors_before;
}
