// The partial evaluator's loop, and its calls and choices. discharger.h explains the method.
#include "base/limits.h"
#include "ir/discharge/discharger.h"

// Calls

void work_enter(Discharger *work, const QiecComputation *callee, QiecStatics statics) {
    Activation *activation = scope_activate(work, callee->name, callee->slot_count);
    activation->computation = callee;
    if (call_graph_is_recursive(work->graph, callee)) {
        activation->recursing = callee->name;
        activation->blind_depth++;
    }
    work_check_depth(work, activation);
    scope_add_statics(work, activation, callee->binders, statics);
    work->path.at = (Cursor){activation, .body = &callee->body};
}

// In a copy of the source, what an argument computes is named after the call and the parameter.
static const Known *name_argument(Discharger *work, const QiecTerm *call,
                                  const QiecVariable *parameter, const Known *argument) {
    if (argument->is_settled) {
        return argument;
    }
    QiecBuilder *builder = &work->builder;
    const QiecVariable *local = residual_temporary(work, parameter->name, argument->type);
    const QiecValue *named = qiec_let(builder, work->span, local, argument->code,
                                      qiec_reference(builder, work->span, local));
    return residual_settle(work, known_code(work, named), call->variable->name);
}

// The bounds of a parameter become those of the input that it is given, if the call is always made.
static void pass_on_bounds(Discharger *work, QiecParameter parameter) {
    const QiecVariable *source = parameter.variable;
    const Known *argument = scope_read(work, source);
    if ((!parameter.nonnegative && source->type->classes == NULL) || known_is_constant(argument) ||
        work->path.guard != NULL || work->function != NULL) {
        return;
    }
    parameter.variable = residual_temporary(work, source->name, scope_type(work, source->type));
    residual_emit(work, (QiecTerm){TERM_LET, .variable = parameter.variable,
                                   .value = residual_code(work, argument)});
    VECTOR_PUSH(work->builder.arena, &work->result->bounded, parameter);
}

static void run_call(Discharger *work, const QiecTerm *term) {
    const QiecComputation *callee = term->call->callee;
    QiecStatics statics = scope_statics(work, term->call->statics);
    Knowns arguments = known_evaluate_all(work, term->call->arguments);
    if (work->halt != HALT_NONE || (call_graph_is_recursive(work->graph, callee) &&
                                    function_take_call(work, term, statics, arguments))) {
        return;
    }
    work_enter(work, callee, statics);
    for (size_t i = 0; i < arguments.count; i++) {
        const QiecVariable *parameter = callee->parameters.items[i].variable;
        if (work->folds) {
            residual_bind(work, parameter, arguments.items[i]);
        } else {
            scope_write(work, parameter, name_argument(work, term, parameter, arguments.items[i]));
        }
    }
    VECTOR_EACH (parameter, &callee->parameters) {
        pass_on_bounds(work, *parameter);
    }
}

// Choices

static void run_if(Discharger *work, const QiecTerm *term) {
    const QiecIf *choice = term->choice;
    const Known *test = known_evaluate(work, choice->condition);
    if (known_is_constant(test)) {
        work->decisions++;
        path_enter(work, test->code->literal.boolean ? &choice->then : &choice->otherwise);
    } else if (!function_take_if(work, term, test)) {
        path_enter(work, &choice->otherwise);
        path_defer(work, path_fork(work, test));
        path_enter(work, &choice->then);
    }
}

static void enter_branch(Discharger *work, const QiecCase *match, const Known *datum) {
    const QiecBranch *branch = qiec_find_branch(match, datum->construction.constructor);
    if (branch->binders.count > 0) {
        Activation *activation =
            arena_copy(&work->scratch, work->path.at.activation, 1, sizeof *activation);
        scope_add_statics(work, activation, branch->binders, datum->construction.statics);
        work->path.at.activation = activation;
    }
    path_enter(work, &branch->block);
    for (size_t i = 0; i < branch->fields.count; i++) {
        residual_bind(work, branch->fields.items[i], datum->parts.items[i]);
    }
}

static void run_case(Discharger *work, const QiecCase *match) {
    const Known *value = known_evaluate(work, match->value);
    if (work->halt != HALT_NONE) {
        return;
    }
    work->decisions++;
    if (value->kind == KNOWN_DATA) {
        enter_branch(work, match, value);
        return;
    }
    size_t last = value->parts.count - 1;
    for (size_t i = 0; i < last && work_spend(work, 1); i++) {
        Path rest = path_fork(work, value->conditions.items[i]);
        enter_branch(work, match, value->parts.items[i]);
        path_defer(work, work->path);
        work->path = rest;
    }
    enter_branch(work, match, value->parts.items[last]);
}

// The loop

// A term whose value is that of its body needs no frame, unless the value must get its name.
static bool is_tail(const Discharger *work, const QiecTerm *term) {
    const Cursor *at = &work->path.at;
    const QiecComputation *owner = at->activation->computation;
    bool ends_owner = owner != NULL && at->body == &owner->body && owner->results.count == 1;
    return at->next == at->body->count && work->folds && !scope_is_outermost(work) &&
           term->variable == (ends_owner ? owner->results.items[0].variable : at->result);
}

static void run_term(Discharger *work, const QiecTerm *term) {
    work->span = term->span;
    work_spend(work, 1);
    if (term->kind >= TERM_CALL && !is_tail(work, term)) {
        control_push(work, term->variable);
    }
    switch (term->kind) {
    case TERM_LET:
        residual_bind(work, term->variable, known_evaluate(work, term->value));
        break;
    case TERM_SAMPLE:
        step_sample(work, term);
        break;
    case TERM_OBSERVE:
        step_observe(work, term);
        break;
    case TERM_SCORE:
        step_score(work, term);
        break;
    case TERM_MARGINALIZE:
        step_marginalize(work, term);
        break;
    case TERM_CALL:
        run_call(work, term);
        break;
    case TERM_PERFORM:
        step_request(work, term);
        break;
    case TERM_IF:
        run_if(work, term);
        break;
    case TERM_CASE:
        run_case(work, term->match);
        break;
    case TERM_HANDLE:
        control_install(work, term);
        break;
    case TERM_WITH:
        path_enter(work, term->scope);
        break;
    case TERM_RESUME:
        control_resume(work, term->resume);
        break;
    case TERM_DERIVE:
        work_refuse(work, "search", "no target can search for derivations");
        break;
    case TERM_SCAN:
        step_scan(work, term);
        break;
    }
}

static const Known *body_result(Discharger *work) {
    const Cursor *at = &work->path.at;
    const QiecComputation *owner = at->activation->computation;
    if (owner == NULL || at->body != &owner->body) {
        return at->result != NULL ? scope_read(work, at->result) : known_unit(work);
    }
    const Known **parts = ARENA_ARRAY(&work->scratch, const Known *, owner->results.count);
    for (size_t i = 0; i < owner->results.count; i++) {
        parts[i] = scope_read(work, owner->results.items[i].variable);
    }
    return owner->results.count == 1 ? parts[0]
                                     : known_tuple(work, scope_type(work, owner->result_type),
                                                   (Knowns){parts, owner->results.count});
}

void work_run(Discharger *work) {
    while (work->region != NULL && work->halt != HALT_REFUSED) {
        Cursor *at = &work->path.at;
        if (work->halt == HALT_TRIAL) {
            function_abandon_trial(work);
        } else if (work->path.value != NULL) {
            path_return(work);
        } else if (at->next < at->body->count) {
            run_term(work, &at->body->items[at->next++]);
        } else {
            work->path.value = body_result(work);
        }
    }
}

static void close_entry(Discharger *work, Region *region, const Known *value) {
    (void)value;
    work->result->slot_count = work->builder.slot_count;
    region_leave(work, region);
}

bool discharge(Arena *arena, const CallGraph *graph, Discharged *result, Diagnostics *diagnostics) {
    const CallNode *root = graph->nodes.items[0];
    const QiecComputation *entry = root->computation;
    if (graph->is_plain && root->terms.count == 0) {
        *result = (Discharged){entry->body, .slot_count = entry->slot_count};
        return true;
    }
    *result = (Discharged){0};
    Discharger work = {.builder = {arena, diagnostics, entry->slot_count},
                       .graph = graph,
                       .result = result,
                       .folds = !graph->is_plain,
                       .span = entry->span,
                       .allowance = LIMIT_INLINED_SIZE};
    region_open(&work,
                ARENA_MAKE(&work.scratch, Region, .close = close_entry, .output = &result->body));
    work_enter(&work, entry, (QiecStatics){0});
    work.entry = work.path.at.activation;
    VECTOR_EACH (parameter, &entry->parameters) {
        scope_write(&work, parameter->variable, known_variable(&work, parameter->variable));
    }
    work_run(&work);
    function_write_all(&work);
    arena_free(&work.scratch);
    return work.halt == HALT_NONE;
}
