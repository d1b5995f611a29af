// The terms of the effect calculus. Rows, coverage and resumptions are judged only here, so their
// errors are worded for the author of the source.
#include "qiec/checker.h"

// Rows

void effects_add(Arena *arena, Effects *effects, const QiecInstance *instance) {
    if (!qiec_instances_have(effects->row.listed, instance)) {
        VECTOR_PUSH(arena, &effects->row.listed, instance);
    }
}

static bool remove_instance(QiecInstances *instances, const QiecInstance *instance) {
    size_t kept = 0;
    for (size_t i = 0; i < instances->count; i++) {
        instances->items[kept] = instances->items[i];
        kept += instances->items[i] != instance;
    }
    bool had = kept < instances->count;
    instances->count = kept;
    return had;
}

// Two tails together lack only what both do.
static void add_row(Arena *arena, Effects *effects, QiecRow more) {
    VECTOR_EACH (instance, &more.listed) {
        effects_add(arena, effects, *instance);
    }
    if (more.tail == NULL) {
        return;
    }
    QiecInstances lacks = {0};
    VECTOR_EACH (instance, &more.lacks) {
        if (effects->row.tail == NULL || qiec_instances_have(effects->row.lacks, *instance)) {
            VECTOR_PUSH(arena, &lacks, *instance);
        }
    }
    effects->row.tail = more.tail;
    effects->row.lacks = lacks;
}

static void add_after(Arena *arena, Effects *effects, Effects later) {
    add_row(arena, effects, later.row);
    effects->least_resumptions += later.least_resumptions;
    effects->most_resumptions += later.most_resumptions;
}

// Start with NO_ARMS.
static const Effects NO_ARMS = {.least_resumptions = SIZE_MAX};

static void add_arm(Arena *arena, Effects *arms, Effects arm) {
    add_row(arena, arms, arm.row);
    if (arm.least_resumptions < arms->least_resumptions) {
        arms->least_resumptions = arm.least_resumptions;
    }
    if (arm.most_resumptions > arms->most_resumptions) {
        arms->most_resumptions = arm.most_resumptions;
    }
}

// Uses of declarations

// Gives its result, or NULL.
static const QiecType *check_use(Checker *checker, QiecUse use, QiecValues arguments, Span span) {
    bool fits = check_values(checker, arguments) &&
                check_rule(checker, qiec_arguments_fit(use, arguments), span,
                           "each parameter gets one value of its type");
    return fits ? use.result : NULL;
}

static const QiecType *check_call(Checker *checker, const QiecTerm *term, Effects *effects) {
    const QiecCall *call = term->call;
    add_row(checker->arena, effects, call->callee->row);
    if (!check_statics(checker, call->callee->binders, call->statics, term->span)) {
        return NULL;
    }
    return check_use(checker, qiec_use_computation(checker->arena, call->callee, call->statics),
                     call->arguments, term->span);
}

bool check_instance(Checker *checker, const QiecTerm *term) {
    return check_rule(checker,
                      qiec_instances_have(checker->local_instances, term->instance) ||
                          check_is_module_instance(checker, term->instance),
                      term->span, "an instance is used only within its scope");
}

static const QiecType *check_request(Checker *checker, const QiecTerm *term, Effects *effects) {
    const QiecRequest *request = term->request;
    QiecInterface interface = term->instance->interface;
    effects_add(checker->arena, effects, term->instance);
    if (!check_instance(checker, term) ||
        !check_rule(checker, qiec_signatures_have(interface.effect->operations, request->operation),
                    term->span, "a request goes to an instance of its interface") ||
        !check_statics(checker, request->operation->binders, request->statics, term->span)) {
        return NULL;
    }
    return check_use(
        checker,
        qiec_use_operation(checker->arena, interface, request->operation, request->statics),
        request->arguments, term->span);
}

static const QiecType *check_resume(Checker *checker, const QiecTerm *term, Effects *effects) {
    const QiecResume *resume = term->resume;
    const QiecHandler *handler = checker->handler;
    if (!check_rule(checker, checker->resumed != NULL, term->span, "only a clause resumes")) {
        return NULL;
    }
    add_after(checker->arena, effects, (Effects){handler->introduces, 1, 1});
    if (check_value(checker, resume->value)) {
        check_rule(checker, qiec_type_equal(resume->value->type, checker->resumed), term->span,
                   "a resumption takes the operation's result");
    }
    QiecUse use = {.result = handler->answer};
    for (size_t i = 0; resume->parameters.count > 0 && i < handler->parameters.count; i++) {
        VECTOR_PUSH(checker->arena, &use.parameters, handler->parameters.items[i]->type);
    }
    return check_use(checker, use, resume->parameters, term->span);
}

// Terms with blocks

Effects check_block(Checker *checker, const QiecBlock *block, const QiecType *wanted, Span span) {
    Effects effects = {0};
    bool allowed_steps = checker->allows_steps;
    checker->allows_steps = false;
    check_body(checker, &block->body, NULL, &effects);
    checker->allows_steps = allowed_steps;
    check_rule(checker,
               block->result != NULL && check_is_visible(checker, block->result) &&
                   (wanted == NULL || qiec_type_equal(block->result->type, wanted)),
               span, "a block's result is in scope, and has the type wanted");
    VECTOR_EACH (term, &block->body) {
        check_unbind(checker, term->variable);
    }
    return effects;
}

static void check_if(Checker *checker, const QiecTerm *term, Effects *effects) {
    const QiecIf *choice = term->choice;
    const QiecType *type = term->variable->type;
    check_value(checker, choice->condition);
    check_rule(checker, qiec_type_is_scalar(choice->condition->type, ELEMENT_BOOL), term->span,
               "a condition is one Bool");
    Effects arms = NO_ARMS;
    add_arm(checker->arena, &arms, check_block(checker, &choice->then, type, term->span));
    add_arm(checker->arena, &arms, check_block(checker, &choice->otherwise, type, term->span));
    add_after(checker->arena, effects, arms);
}

// A branch that cannot be taken may give anything, and its effects do not count.
static void check_branch(Checker *checker, const QiecCase *match, const QiecBranch *branch,
                         Effects *arms) {
    Arena *arena = checker->arena;
    const QiecType *whole = match->value->type;
    const QiecSignature *constructor = branch->constructor;
    if (!check_rule(checker,
                    qiec_signatures_have(whole->data->constructors, constructor) &&
                        qiec_find_branch(match, constructor) == branch &&
                        branch->fields.count == constructor->parameters.count,
                    branch->span, "a branch names all of one constructor of the family") ||
        !check_rebind_statics(checker, branch->binders, constructor->binders, branch->span)) {
        return;
    }
    QiecUse use = qiec_use_constructor(arena, whole, constructor,
                                       qiec_static_variables(arena, branch->binders));
    for (size_t i = 0; i < branch->fields.count; i++) {
        check_bind(checker, branch->fields.items[i], use.parameters.items[i]);
    }
    bool is_possible = !qiec_constructor_is_impossible(whole, constructor);
    const QiecType *wanted = is_possible ? qiec_motive_at(arena, match, use.result) : NULL;
    Effects arm = check_block(checker, &branch->block, wanted, branch->span);
    if (is_possible) {
        add_arm(arena, arms, arm);
    }
    VECTOR_EACH (field, &branch->fields) {
        check_unbind(checker, *field);
    }
    check_unbind_statics(checker, branch->binders);
}

static void check_coverage(Checker *checker, const QiecTerm *term) {
    const QiecType *whole = term->match->value->type;
    VECTOR_EACH (constructor, &whole->data->constructors) {
        if (qiec_find_branch(term->match, *constructor) == NULL &&
            !qiec_constructor_is_impossible(whole, *constructor)) {
            diagnose_error(checker->diagnostics, term->span, "case-coverage",
                           "this `case` needs a branch for `%s`, which can make %s",
                           (*constructor)->name, qiec_type_source(checker->arena, whole));
            return;
        }
    }
}

static const QiecType *check_case(Checker *checker, const QiecTerm *term, Effects *effects) {
    const QiecCase *match = term->match;
    const QiecType *whole = match->value->type;
    if (!check_value(checker, match->value) ||
        !check_rule(checker,
                    qiec_type_is_scalar(whole, ELEMENT_DATA) && whole->data->constructors.count > 0,
                    term->span, "a `case` is on one value of a family that has constructors") ||
        !check_rebind_statics(checker, match->indices, whole->data->indices, term->span) ||
        !check_type(checker, match->motive, term->span)) {
        return NULL;
    }
    check_unbind_statics(checker, match->indices);
    Effects arms = NO_ARMS;
    VECTOR_EACH (branch, &match->branches) {
        check_branch(checker, match, branch, &arms);
    }
    if (!checker->is_broken) {
        check_coverage(checker, term);
    }
    arms.least_resumptions = arms.least_resumptions == SIZE_MAX ? 0 : arms.least_resumptions;
    add_after(checker->arena, effects, arms);
    return qiec_motive_at(checker->arena, match, whole);
}

static const QiecType *check_handle(Checker *checker, const QiecTerm *term, Effects *effects) {
    Arena *arena = checker->arena;
    const QiecHandle *handle = term->handle;
    const QiecHandler *handler = handle->handler;
    const QiecInstance *instance = term->instance;
    if (!check_instance(checker, term) ||
        !check_statics(checker, handler->binders, handle->statics, term->span)) {
        return NULL;
    }
    const QiecType *input;
    QiecInterface handled;
    QiecUse use = qiec_use_handler(arena, handler, handle->statics, &input, &handled);
    const QiecType *answer = check_use(checker, use, handle->arguments, term->span);
    Effects inside = check_block(checker, &handle->block, input, term->span);
    if (checker->is_broken) {
        return NULL;
    }
    if (handled.effect != instance->interface.effect ||
        !qiec_statics_equal(handled.arguments, instance->interface.arguments)) {
        diagnose_error(checker->diagnostics, term->span, "handler-interface",
                       "`%s` handles %s, but `%s` is an instance of %s", handler->name,
                       qiec_interface_text(arena, handled), instance->name,
                       qiec_interface_text(arena, instance->interface));
    } else if (!qiec_instances_have(inside.row.listed, instance)) {
        diagnose_error(checker->diagnostics, term->span, "handle-unperformed",
                       "there is nothing to handle: the body's row is %s, without `%s`",
                       qiec_row_text(arena, inside.row), instance->name);
    }
    if (!handler->is_partial) {
        remove_instance(&inside.row.listed, instance);
    }
    add_row(arena, &inside, handler->introduces);
    add_after(arena, effects, inside);
    return answer;
}

static void check_with(Checker *checker, const QiecTerm *term, Effects *effects) {
    QiecInterface interface = term->instance->interface;
    check_statics(checker, interface.effect->parameters, interface.arguments, term->span);
    VECTOR_PUSH(checker->arena, &checker->local_instances, term->instance);
    Effects inside = check_block(checker, term->scope, term->variable->type, term->span);
    checker->local_instances.count--;
    if (remove_instance(&inside.row.listed, term->instance) && !checker->is_broken) {
        diagnose_error(checker->diagnostics, term->span, "instance-escape",
                       "`%s` ends with this block, so the block must handle every request on it",
                       term->instance->name);
    }
    add_after(checker->arena, effects, inside);
}

static void check_term(Checker *checker, const QiecTerm *term, const QiecMarginalize *block,
                       Effects *effects) {
    const QiecType *type = NULL;
    Effects own = {0};
    switch (term->kind) {
    case TERM_SCORE:
    case TERM_SAMPLE:
    case TERM_OBSERVE:
    case TERM_MARGINALIZE:
        check_step(checker, term, block, effects);
        return;
    case TERM_LET:
        check_value(checker, term->value);
        type = term->value->type;
        break;
    case TERM_CALL:
        type = check_call(checker, term, &own);
        break;
    case TERM_PERFORM:
        type = check_request(checker, term, &own);
        break;
    case TERM_IF:
        check_if(checker, term, &own);
        break;
    case TERM_CASE:
        type = check_case(checker, term, &own);
        break;
    case TERM_HANDLE:
        type = check_handle(checker, term, &own);
        break;
    case TERM_WITH:
        check_with(checker, term, &own);
        break;
    case TERM_RESUME:
        type = check_resume(checker, term, &own);
        break;
    case TERM_DERIVE:
        type = check_derive(checker, term, &own);
        break;
    case TERM_SCAN:
        type = check_scan(checker, term, block, &own);
        break;
    }
    check_rule(checker,
               block == NULL ||
                   (own.row.listed.count == 0 && own.row.tail == NULL && own.most_resumptions == 0),
               term->span, "a call in a `marginalize` has no effects");
    add_after(checker->arena, effects, own);
    check_bind(checker, term->variable, type);
}

void check_body(Checker *checker, const QiecBody *body, const QiecMarginalize *block,
                Effects *effects) {
    for (size_t i = 0; i < body->count && !checker->is_broken; i++) {
        check_term(checker, &body->items[i], block, effects);
    }
}
