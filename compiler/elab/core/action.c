// Calls, requests, resumptions and `traverse`.
#include "elab/core/author.h"
#include "elab/program/emit.h"

static const QiecComputation *find_callee(Author *author, const Syntax *name) {
    const ProgramSymbol *program = map_get(&author->declarations->programs, name->text);
    if (program == NULL) {
        return core_find(author->declarations, SPACE_COMPUTATION, name);
    }
    author->declarations->computation_draws_weights |= program->latent_weights.count > 0;
    return program_callable(author->declarations, author->diagnostics, program, name);
}

// A program has binders that its source does not name, so those left out are read from the
// arguments' shapes.
static bool infer_extents(Author *author, const Syntax *call, const QiecComputation *callee,
                          QiecStatics *statics) {
    Map found = {0};
    for (size_t i = 0; i < syntax_count(call->call.arguments) && i < callee->parameters.count;
         i++) {
        const QiecValue *argument =
            author_value(author, call->call.arguments->items[i], NULL, NULL);
        if (argument == NULL) {
            return false;
        }
        QiecShape wanted = callee->parameters.items[i].variable->type->shape;
        for (size_t j = 0; wanted.rank == argument->type->shape.rank && j < wanted.rank; j++) {
            if (wanted.items[j]->binder != NULL && !argument->type->shape.items[j]->is_shape) {
                map_put(author->arena, &found, wanted.items[j]->binder,
                        qiec_static_axis(author->arena, argument->type->shape.items[j]));
            }
        }
    }
    const QiecStatic **items =
        ARENA_ARRAY(author->arena, const QiecStatic *, callee->binders.count);
    for (size_t i = 0; i < callee->binders.count; i++) {
        if ((items[i] = map_get(&found, callee->binders.items[i].name)) == NULL) {
            diagnose_error(
                author->diagnostics, call->call.name->span, "static-count",
                "no argument gives the extent `%s` of `%s`; write all of its extents in square "
                "brackets, as `run --list` shows them",
                callee->binders.items[i].name, callee->name);
            return false;
        }
    }
    *statics = (QiecStatics){items, callee->binders.count};
    return true;
}

static const QiecType *read_call(Author *author, const Syntax *syntax, QiecTerm *term) {
    const Syntax *name = syntax->call.name;
    QiecCall *call = ARENA_MAKE(author->arena, QiecCall, .callee = find_callee(author, name));
    if (call->callee == NULL) {
        return NULL;
    }
    bool infers = call->callee->kind == COMPUTATION_PROGRAM && call->callee->binders.count > 0 &&
                  syntax->call.statics == NULL;
    if (infers ? !infer_extents(author, syntax, call->callee, &call->statics)
               : !scope_read_statics(&author->scope, name, syntax->call.statics,
                                     call->callee->binders, &call->statics)) {
        return NULL;
    }
    QiecUse use = qiec_use_computation(author->arena, call->callee, call->statics);
    *term = (QiecTerm){TERM_CALL, term->span, .call = call};
    return author_arguments(author, name, syntax->call.arguments, use, &call->arguments)
               ? use.result
               : NULL;
}

static const QiecType *read_request(Author *author, const Syntax *syntax, QiecTerm *term) {
    const Syntax *call = syntax->perform.call;
    const QiecInstance *instance = author_find_instance(author, syntax->perform.instance);
    QiecRequest *request = ARENA_NEW(author->arena, QiecRequest);
    request->operation =
        instance != NULL
            ? core_find_operation(author->declarations, instance->interface.effect, call->call.name)
            : NULL;
    if (request->operation == NULL ||
        !scope_read_statics(&author->scope, call->call.name, call->call.statics,
                            request->operation->binders, &request->statics)) {
        return NULL;
    }
    QiecUse use = qiec_use_operation(author->arena, instance->interface, request->operation,
                                     request->statics);
    *term = (QiecTerm){TERM_PERFORM, term->span, .instance = instance, .request = request};
    return author_arguments(author, call->call.name, call->call.arguments, use, &request->arguments)
               ? use.result
               : NULL;
}

// Either of `value` and `parameters` may be absent.
static const QiecType *read_resume(Author *author, Span span, const Syntax *value,
                                   const Syntax *parameters, QiecTerm *term) {
    if (author->resumed == NULL) {
        diagnose_error(author->diagnostics, span, "resume-outside-clause",
                       "only the clause for an operation has something to resume");
        return NULL;
    }
    QiecResume *resume = ARENA_NEW(author->arena, QiecResume);
    resume->value =
        author_value(author, value != NULL ? value : &(Syntax){.kind = SYNTAX_UNIT, .span = span},
                     author->resumed, "what is resumed with");
    QiecUse use = {.name = "with"};
    for (size_t i = 0; parameters != NULL && i < author->handler->parameters.count; i++) {
        VECTOR_PUSH(author->arena, &use.parameters, author->handler->parameters.items[i]->type);
    }
    *term = (QiecTerm){TERM_RESUME, term->span, .resume = resume};
    bool fits = author_arguments(author, &(Syntax){.text = "with", .span = span}, parameters, use,
                                 &resume->parameters);
    return fits && resume->value != NULL ? author->handler->answer : NULL;
}

// Inside a lambda, `resume(x)` is parsed as any other call.
static const QiecType *read_step(Author *author, const Syntax *call, QiecTerm *term) {
    if (text_equal(call->call.name->text, "resume") && syntax_count(call->call.arguments) <= 1) {
        bool has_value = syntax_count(call->call.arguments) == 1;
        return read_resume(author, call->span, has_value ? call->call.arguments->items[0] : NULL,
                           NULL, term);
    }
    return read_call(author, call, term);
}

static const QiecValue *read_items(Author *author, const Syntax *syntax) {
    const QiecValue *items = author_value(author, syntax, NULL, NULL);
    if (items == NULL || !emit_may_traverse(&author->program, items)) {
        return NULL;
    }
    return items->kind == VALUE_VARIABLE
               ? items
               : author_emit(author, (QiecTerm){TERM_LET, items->span, .value = items}, "items",
                             items->type);
}

// One step for each entry, first to last, and then the list of their results.
static const QiecType *read_traverse(Author *author, const Syntax *syntax, QiecTerm *term) {
    QiecBuilder *builder = &author->builder;
    Resolver *resolver = &author->resolver;
    const Syntax *lambda = resolve_traversal(resolver, syntax);
    const QiecValue *items =
        lambda != NULL ? read_items(author, syntax->call.arguments->items[0]) : NULL;
    if (items == NULL ||
        !program_spend(&author->program, term->span, (size_t)items->type->shape.items[0]->size)) {
        return NULL;
    }
    const QiecAxis *axis = items->type->shape.items[0];
    const QiecValue **results = ARENA_ARRAY(author->arena, const QiecValue *, (size_t)axis->size);
    Name *item = resolve_push_binder(resolver, lambda->lambda.parameter, NULL);
    int64_t count = 0;
    for (; count < axis->size; count++) {
        item->definition = qiec_subscript(builder, term->span, items,
                                          QIEC_VALUES(qiec_integer(builder, term->span, count)));
        size_t size_before = resolver->size;
        QiecTerm step = {.span = term->span};
        const QiecType *type = read_step(author, lambda->lambda.body, &step);
        if (type == NULL ||
            !program_spend(&author->program, term->span, resolver->size - size_before)) {
            break;
        }
        results[count] = author_emit(author, step, "item", type);
    }
    resolver->binders = NULL;
    *term =
        (QiecTerm){TERM_LET, term->span,
                   .value = count == axis->size ? qiec_list(builder, term->span, axis,
                                                            (QiecValues){results, (size_t)count})
                                                : NULL};
    return term->value != NULL ? term->value->type : NULL;
}

const QiecType *author_action(Author *author, const Syntax *syntax, QiecTerm *term) {
    if (syntax->kind == SYNTAX_PERFORM) {
        return read_request(author, syntax, term);
    }
    if (syntax->kind == SYNTAX_RESUME) {
        return read_resume(author, syntax->span, syntax->resume.value, syntax->resume.parameters,
                           term);
    }
    return resolve_is_traverse(&author->resolver, syntax) ? read_traverse(author, syntax, term)
                                                          : read_call(author, syntax, term);
}
