// Statements in order, and the forms that end a block.
#include "elab/core/author.h"
#include "elab/program/emit.h"

static void read_lambda(Author *author, const Syntax *syntax) {
    if (resolve_lookup(&author->resolver, syntax->binding.name->text) == NULL) {
        VECTOR_PUSH(author->arena, &author->locals, syntax->binding.name->text);
    }
    resolve_named_lambda(&author->resolver, syntax);
}

static void read_binding(Author *author, const Syntax *syntax) {
    const Syntax *name = syntax->binding.name;
    const Syntax *annotation = syntax->binding.type;
    QiecTerm term = {.kind = TERM_LET, .span = syntax->span};
    const QiecType *type = NULL;
    if (syntax->kind == SYNTAX_BIND) {
        type = author_action(author, syntax->binding.value, &term);
    } else if (annotation == NULL || (type = scope_read_type(&author->scope, annotation)) != NULL) {
        term.value = author_value(author, syntax->binding.value, type,
                                  text_format(author->arena, "`%s`", name->text));
        type = term.value != NULL ? term.value->type : NULL;
    }
    if (name == NULL) {
        if (type != NULL) {
            author_emit(author, term, "ignored", type);
        }
    } else if ((term.variable = author_bind(author, name, annotation, type)) != NULL) {
        ((QiecVariable *)term.variable)->doc = syntax->doc;
        VECTOR_PUSH(author->arena, author->body, term);
    }
}

static const QiecType *read_if(Author *author, const Syntax *syntax, const QiecType *wanted,
                               QiecTerm *term) {
    QiecIf *choice = ARENA_NEW(author->arena, QiecIf);
    choice->condition = author_value(author, syntax->conditional.condition,
                                     qiec_scalar_type(ELEMENT_BOOL), "a condition");
    choice->then = author_block(author, syntax->conditional.then, wanted);
    wanted = choice->then.result != NULL ? choice->then.result->type : wanted;
    choice->otherwise = author_block(author, syntax->conditional.otherwise, wanted);
    *term = (QiecTerm){TERM_IF, term->span, .choice = choice};
    return choice->condition != NULL && choice->then.result != NULL &&
                   choice->otherwise.result != NULL
               ? wanted
               : NULL;
}

static const QiecType *read_handle(Author *author, const Syntax *syntax, QiecTerm *term) {
    const Syntax *name = applied_name(syntax->handle.handler);
    const QiecInstance *instance = author_find_instance(author, syntax->handle.instance);
    QiecHandle *handle = ARENA_MAKE(
        author->arena, QiecHandle, .handler = core_find(author->declarations, SPACE_HANDLER, name));
    if (handle->handler == NULL ||
        !scope_read_statics(&author->scope, name, applied_statics(syntax->handle.handler),
                            handle->handler->binders, &handle->statics)) {
        return NULL;
    }
    const QiecType *input;
    QiecUse use = qiec_use_handler(author->arena, handle->handler, handle->statics, &input,
                                   &(QiecInterface){0});
    bool fits = author_arguments(author, name, syntax->handle.arguments, use, &handle->arguments);
    Promise outer = author->promise;
    author->promise = (Promise){0};
    handle->block = author_block(author, syntax->handle.body, input);
    author->promise = outer;
    *term = (QiecTerm){TERM_HANDLE, term->span, .instance = instance, .handle = handle};
    return fits && instance != NULL && handle->block.result != NULL ? use.result : NULL;
}

static const QiecType *read_with(Author *author, const Syntax *syntax, const QiecType *wanted,
                                 QiecTerm *term) {
    const Syntax *name = syntax->instance.name;
    QiecInstance *instance =
        ARENA_MAKE(author->arena, QiecInstance, name->text, .span = name->span);
    if (!scope_read_interface(&author->scope, syntax->instance.effect, &instance->interface)) {
        return NULL;
    }
    const QiecInstance *hidden = map_get(&author->instances, name->text);
    map_put(author->arena, &author->instances, name->text, instance);
    QiecBlock block = author_block(author, syntax->instance.body, wanted);
    map_put(author->arena, &author->instances, name->text, hidden);
    *term = (QiecTerm){TERM_WITH, term->span, .instance = instance,
                       .scope = arena_copy(author->arena, &block, 1, sizeof block)};
    return block.result != NULL ? block.result->type : NULL;
}

static const QiecType *read_last(Author *author, const Syntax *syntax, const QiecType *wanted,
                                 QiecTerm *term) {
    if (syntax->kind == SYNTAX_RETURN) {
        term->value = emit_expected(
            &author->program, resolve_value(&author->resolver, syntax->unary.operand), wanted);
        return term->value != NULL ? term->value->type : NULL;
    }
    if (syntax->kind == SYNTAX_IF) {
        return read_if(author, syntax, wanted, term);
    }
    if (syntax->kind == SYNTAX_CASE) {
        return author_case(author, syntax, term);
    }
    if (syntax->kind == SYNTAX_HANDLE) {
        return read_handle(author, syntax, term);
    }
    if (syntax->kind == SYNTAX_WITH) {
        return read_with(author, syntax, wanted, term);
    }
    return syntax->kind == SYNTAX_BIND ? author_action(author, syntax->binding.value, term) : NULL;
}

static const QiecVariable *read_result(Author *author, const Syntax *syntax,
                                       const QiecType *wanted) {
    QiecTerm term = {.kind = TERM_LET, .span = syntax->span};
    const QiecType *type = read_last(author, syntax, wanted, &term);
    if (type == NULL) {
        return NULL;
    }
    if (wanted != NULL && !qiec_type_equal(type, wanted)) {
        Promise promise =
            author->promise.noun != NULL ? author->promise : (Promise){syntax->span, "block"};
        diagnose_error(author->diagnostics, promise.span, "result-type",
                       "this %s must give %s, but gives %s", promise.noun,
                       qiec_type_source(author->arena, wanted),
                       qiec_type_source(author->arena, type));
        return NULL;
    }
    bool is_named = term.kind == TERM_LET && term.value->kind == VALUE_VARIABLE;
    return is_named ? term.value->variable : author_emit(author, term, "result", type)->variable;
}

QiecBlock author_block(Author *author, const Syntax *statements, const QiecType *wanted) {
    QiecBlock block = {0};
    QiecBody *outer = author->body;
    size_t local_count = author->locals.count;
    author->body = &block.body;
    for (size_t i = 0; i < statements->count; i++) {
        const Syntax *syntax = statements->items[i];
        bool binds = syntax->kind == SYNTAX_LET || syntax->kind == SYNTAX_BIND;
        if (i + 1 == statements->count) {
            block.result = read_result(author, syntax, wanted);
        } else if (!binds) {
            break; // it did not parse, and may have bound anything
        } else if (syntax->binding.value->kind == SYNTAX_LAMBDA) {
            read_lambda(author, syntax);
        } else {
            read_binding(author, syntax);
        }
    }
    author_restore(author, local_count);
    author->body = outer;
    return block;
}
