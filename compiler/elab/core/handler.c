// Handlers and their clauses.
#include "elab/core/author.h"

static bool option_is(const Syntax *options, const char *key, const char *word) {
    const Syntax *value = options_find(options, key);
    return value != NULL && text_equal(value->text, word);
}

static bool refuse_options(const Author *author, const QiecHandler *handler, const char *reason) {
    diagnose_error(author->diagnostics, handler->span, "handler-option", "%s", reason);
    return false;
}

static bool read_options(Author *author, const Syntax *syntax, QiecHandler *handler) {
    const Syntax *options = syntax->handler.options;
    const Syntax *introduces = options_find(options, "introduces");
    handler->is_partial = option_is(options, "coverage", "partial");
    handler->forwards = option_is(options, "forwards", "unknown");
    handler->is_foreign = option_is(options, "implementation", "foreign");
    if (handler->forwards && !handler->is_partial) {
        return refuse_options(author, handler,
                              "a total handler has no request to forward; say `coverage=partial`");
    }
    if (handler->is_foreign && handler->parameters.count > 0) {
        return refuse_options(author, handler, "a foreign handler takes no parameters");
    }
    SYNTAX_EACH (clause, syntax->handler.clauses) {
        if (clause->kind == SYNTAX_CLAUSE && handler->is_foreign == (clause->clause.body != NULL)) {
            return refuse_options(
                author, handler,
                handler->is_foreign
                    ? "the host provides a foreign handler, so none of its clauses has a body"
                    : "each clause needs `=>` and a body, unless the handler says "
                      "`implementation=foreign`");
        }
    }
    return options_check(author->declarations, options, "handler",
                         "coverage forwards introduces implementation") &&
           (introduces == NULL || scope_read_row(&author->scope, introduces, &handler->introduces));
}

QiecHandler *core_read_handler(Declarations *declarations, const Symbol *symbol) {
    const Syntax *syntax = symbol->syntax;
    const Syntax *name = syntax->handler.name;
    QiecHandler *handler =
        ARENA_MAKE(declarations->arena, QiecHandler, name->text, syntax->doc, .span = name->span);
    Author *author = author_open(declarations, symbol, (QiecTelescope){0}, 0);
    Scope *scope = &author->scope;
    bool is_read =
        scope_read_binders(scope, syntax->handler.binders, &handler->binders) &&
        scope_read_interface(scope, syntax->handler.effect, &handler->interface) &&
        (handler->input = scope_read_type(scope, syntax->handler.input)) != NULL &&
        (handler->answer = scope_read_type(scope, syntax->handler.answer)) != NULL &&
        author_read_parameters(author, syntax->handler.parameters, &handler->parameters) &&
        read_options(author, syntax, handler);
    handler->slot_count = author->builder.slot_count;
    return is_read ? handler : NULL;
}

static QiecGrade grade_of(const Syntax *word) {
    QiecGrade grade = GRADE_ZERO;
    while (word != NULL && !text_equal(qiec_grade_name(grade), word->text)) {
        grade++;
    }
    return grade;
}

// Binds the clause's names, and gives the operation at them.
static bool read_pattern(Author *author, const Syntax *syntax, const Syntax *name,
                         QiecClause *clause, QiecUse *use) {
    const QiecHandler *handler = author->handler;
    if (clause->operation == NULL) {
        VECTOR_PUSH(author->arena, &use->parameters, handler->input);
    } else if (scope_rename_binders(&author->scope, name, syntax->clause.binders,
                                    clause->operation->binders, &clause->binders)) {
        *use = qiec_use_operation(author->arena, handler->interface, clause->operation,
                                  qiec_static_variables(author->arena, clause->binders));
    } else {
        return false;
    }
    return author_bind_all(author, name, syntax->clause.parameters, *use, &clause->parameters);
}

static void read_clause(Author *author, QiecHandler *handler, const Syntax *syntax) {
    const Syntax returning = {.text = "return", .span = syntax->span};
    const Syntax *name = syntax->clause.name != NULL ? syntax->clause.name : &returning;
    QiecClause clause = {name->span, .grade = grade_of(syntax->clause.resumes)};
    if (name != &returning &&
        (clause.operation =
             core_find_operation(author->declarations, handler->interface.effect, name)) == NULL) {
        return;
    }
    if (qiec_find_clause(handler, clause.operation) != NULL) {
        diagnose_error(author->diagnostics, name->span, "repeated-declaration",
                       "`%s` already has a clause", name->text);
        return;
    }
    QiecUse use = {0};
    if (!handler->is_foreign && read_pattern(author, syntax, name, &clause, &use)) {
        author->resumed = use.result;
        author->promise = (Promise){name->span, "clause"};
        clause.block = author_block(author, syntax->clause.body, handler->answer);
    }
    VECTOR_PUSH(author->arena, &handler->clauses, clause);
}

void core_read_clauses(Declarations *declarations, const Symbol *symbol) {
    QiecHandler *handler = symbol->meaning;
    Author *author = author_open(declarations, symbol, handler->binders, handler->slot_count);
    author->handler = handler;
    VECTOR_EACH (parameter, &handler->parameters) {
        author_recall(author, *parameter);
    }
    SYNTAX_EACH (clause, symbol->syntax->handler.clauses) {
        if (clause->kind == SYNTAX_CLAUSE) {
            read_clause(author, handler, clause);
        }
        author_restore(author, handler->parameters.count);
        scope_restore(&author->scope, handler->binders.count);
    }
    handler->slot_count = author->builder.slot_count;
}
