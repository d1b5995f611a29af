// Sorts, families, effects, handlers and computations.
#include <string.h>

#include "migrate/rename/resolver.h"

static const Syntax *head_of(const Syntax *syntax) {
    return syntax->kind == SYNTAX_APPLIED ? syntax->applied.name : syntax;
}

void declare_core(Resolver *resolver, const Syntax *syntax) {
    const char *name = syntax->slots[0]->text;
    SYNTAX_EACH (constructor, syntax->kind == SYNTAX_INDEX ? syntax->index.constructors : NULL) {
        const Syntax *own = head_of(constructor);
        map_put(resolver->arena, &resolver->spaces[NAMES_INDEX], own->text,
                member_refer(resolver, names_find(resolver, NAMES_SORT, name), MEMBER_SORT, own,
                             "constructor"));
    }
    SYNTAX_EACH (each, syntax->kind == SYNTAX_FAMILY ? syntax->family.constructors : NULL) {
        names_declare(resolver, NAMES_CONSTRUCTOR, each->operation.name, "constructor", each);
    }
    SYNTAX_EACH (each, syntax->kind == SYNTAX_EFFECT ? syntax->effect.operations : NULL) {
        member_refer(resolver, names_find(resolver, NAMES_EFFECT, name), MEMBER_SYMBOL,
                     each->operation.name, "operation")
            ->syntax = each;
    }
}

// Statics

static void walk_sort(Resolver *resolver, const Syntax *sort) {
    if (sort->kind == SYNTAX_APPLIED) {
        names_refer_all(resolver, NAMES_SIGNATURE, sort->applied.statics);
    } else if (!text_among(sort->text, "Type Effect Shape")) {
        names_refer(resolver, NAMES_SORT, sort);
    }
}

// Each is a pair with its sort, or a bare name.
static void declare_statics(Resolver *resolver, const Syntax *binders) {
    SYNTAX_EACH (binder, binders) {
        bool has_sort = binder->kind == SYNTAX_PAIR;
        if (has_sort) {
            walk_sort(resolver, binder->pair.value);
        }
        names_declare(resolver, NAMES_STATIC, has_sort ? binder->pair.name : binder,
                      "static parameter", binder);
    }
}

// `owner` may be NULL.
static const Syntax *binders_of(const Binding *owner) {
    const Syntax *syntax = owner != NULL ? owner->syntax : NULL;
    bool has_binders =
        syntax != NULL && (syntax->kind == SYNTAX_OPERATION ||
                           (syntax->kind >= SYNTAX_FAMILY && syntax->kind <= SYNTAX_COMPUTATION &&
                            syntax->kind != SYNTAX_INSTANCE));
    return has_binders ? syntax->slots[1] : NULL;
}

static void walk_static(Resolver *resolver, const Syntax *term, const char *sort);

// `binders` gives their sorts, if those are known.
static void walk_statics(Resolver *resolver, const Syntax *terms, const Syntax *binders,
                         const char *otherwise) {
    for (size_t i = 0; terms != NULL && i < terms->count; i++) {
        walk_static(resolver, terms->items[i],
                    binders != NULL && i < binders->count
                        ? head_of(binders->items[i]->pair.value)->text
                        : otherwise);
    }
}

// One name may be a type, an effect, an index and an object, so the sort that is wanted decides.
static Binding *refer_static(Resolver *resolver, const Syntax *name, const char *sort) {
    static const Names ANY[] = {NAMES_FAMILY, NAMES_EFFECT, NAMES_INDEX, NAMES_OBJECT};
    const Binding *declared = sort != NULL ? names_find(resolver, NAMES_SORT, sort) : NULL;
    if (names_find(resolver, NAMES_STATIC, name->text) != NULL) {
        return names_refer(resolver, NAMES_STATIC, name);
    }
    if (declared != NULL) {
        return member_refer(resolver, declared, MEMBER_SORT, name, NULL);
    }
    if (sort != NULL && text_among(sort, "Type Effect Nat Shape")) {
        return names_refer(resolver,
                           text_equal(sort, "Type")     ? NAMES_FAMILY
                           : text_equal(sort, "Effect") ? NAMES_EFFECT
                                                        : NAMES_OBJECT,
                           name);
    }
    size_t space = 0;
    while (space < COUNT_OF(ANY) && names_find(resolver, ANY[space], name->text) == NULL) {
        space++;
    }
    return names_refer(resolver, ANY[space % COUNT_OF(ANY)], name);
}

static void walk_static(Resolver *resolver, const Syntax *term, const char *sort) {
    if (term->kind == SYNTAX_BINARY) {
        walk_type(resolver, term->binary.left);
        walk_type(resolver, term->binary.right);
    } else if (syntax_has_items(term->kind)) {
        walk_statics(resolver, term, NULL, term->kind == SYNTAX_ARRAY ? "Shape" : "Type");
    } else if (term->kind == SYNTAX_NAME) {
        refer_static(resolver, term, sort);
    } else if (term->kind == SYNTAX_APPLIED) {
        const char *name = term->applied.name->text;
        const Binding *head = refer_static(resolver, term->applied.name, sort);
        bool is_family =
            head != NULL && head->syntax != NULL && head->syntax->kind == SYNTAX_FAMILY;
        walk_statics(resolver, term->applied.statics, binders_of(head),
                     head == NULL ? "Type" : NULL);
        const Binding *signature =
            head == NULL && text_ends_with(name, "__Term")
                ? names_find(resolver, NAMES_SIGNATURE,
                             text_copy(resolver->arena, name, strlen(name) - strlen("__Term")))
                : NULL;
        SYNTAX_EACH (index, signature != NULL ? term->applied.indices : NULL) {
            if (index->kind == SYNTAX_NAME &&
                names_find(resolver, NAMES_STATIC, index->text) != NULL) {
                names_refer(resolver, NAMES_STATIC, index);
            } else {
                member_refer(resolver, signature, MEMBER_SORT, index, NULL);
            }
        }
        walk_statics(resolver, signature == NULL ? term->applied.indices : NULL,
                     is_family ? head->syntax->family.indices : NULL,
                     text_equal(name, "Tensor") ? "Shape" : sort);
    }
}

void walk_type(Resolver *resolver, const Syntax *type) {
    if (type != NULL) {
        walk_static(resolver, type, "Type");
    }
}

static void walk_row(Resolver *resolver, const Syntax *row) {
    if (row != NULL) {
        names_refer_all(resolver, NAMES_INSTANCE, row->row.instances);
        names_declare_once(resolver, NAMES_ROW, row->row.tail, "row variable");
        names_refer_all(resolver, NAMES_INSTANCE, row->row.lacks);
    }
}

// Actions

// NULL for one of the prelude.
static const Binding *effect_of(const Resolver *resolver, const Syntax *applied) {
    return names_find(resolver, NAMES_EFFECT, head_of(applied)->text);
}

static void walk_use(Resolver *resolver, const Syntax *call, const Binding *callee) {
    if (callee != NULL && callee->syntax != NULL && callee->syntax->kind == SYNTAX_PROGRAM) {
        walk_object(resolver, call->call.statics);
    } else {
        walk_statics(resolver, call->call.statics, binders_of(callee), NULL);
    }
    walk_value(resolver, call->call.arguments);
}

void walk_construction(Resolver *resolver, const Syntax *construction) {
    const Syntax *call = construction->construct.call;
    walk_use(resolver, call, names_refer(resolver, NAMES_CONSTRUCTOR, call->call.name));
    walk_type(resolver, construction->construct.type);
}

// `traverse(items, x -> callee(...))`
static bool walk_traversal(Resolver *resolver, const Syntax *call) {
    const Syntax *arguments = call->call.arguments;
    const Syntax *lambda = syntax_count(arguments) == 2 ? arguments->items[1] : NULL;
    if (!text_equal(call->call.name->text, "traverse") || lambda == NULL ||
        lambda->kind != SYNTAX_LAMBDA) {
        return false;
    }
    walk_value(resolver, arguments->items[0]);
    size_t scope = scope_enter(resolver);
    names_declare(resolver, NAMES_LOCAL, lambda->lambda.parameter, "parameter", NULL);
    walk_action(resolver, lambda->lambda.body);
    scope_leave(resolver, scope);
    return true;
}

static Names names_of_callee(const Resolver *resolver, const char *name) {
    if (names_find(resolver, NAMES_COMPUTATION, name) != NULL) {
        return NAMES_COMPUTATION;
    }
    bool is_static = resolver->free != NULL && names_find(resolver, NAMES_STATIC, name) != NULL;
    return is_static ? NAMES_STATIC : NAMES_CALLABLE;
}

void walk_action(Resolver *resolver, const Syntax *action) {
    if (action->kind == SYNTAX_PERFORM) {
        const Syntax *call = action->perform.call;
        const Binding *instance = names_refer(resolver, NAMES_INSTANCE, action->perform.instance);
        const Binding *effect =
            instance != NULL ? effect_of(resolver, instance->syntax->instance.effect) : NULL;
        walk_use(resolver, call,
                 member_refer(resolver, effect, MEMBER_SYMBOL, call->call.name, NULL));
    } else if (action->kind != SYNTAX_CALL) {
        walk_value(resolver, action);
    } else if (!walk_traversal(resolver, action)) {
        const Syntax *name = action->call.name;
        const Binding *callee = names_refer(resolver, names_of_callee(resolver, name->text), name);
        walk_use(resolver, action, callee);
        share_inputs(resolver, callee, syntax_count(action->call.arguments));
    }
}

// Statements

// Each is a pair with its type, or a bare name.
static void declare_parameters(Resolver *resolver, const Syntax *parameters) {
    SYNTAX_EACH (parameter, parameters) {
        bool has_type = parameter->kind == SYNTAX_PAIR;
        walk_type(resolver, has_type ? parameter->pair.value : NULL);
        names_declare(resolver, NAMES_LOCAL, has_type ? parameter->pair.name : parameter,
                      "parameter", NULL);
    }
}

static void walk_body(Resolver *resolver, const Syntax *body);

// Of a handler or a `case`, but for its name.
static void walk_clause(Resolver *resolver, const Syntax *clause) {
    size_t scope = scope_enter(resolver);
    declare_statics(resolver, clause->clause.binders);
    declare_parameters(resolver, clause->clause.parameters);
    walk_body(resolver, clause->clause.body);
    scope_leave(resolver, scope);
}

static void walk_case(Resolver *resolver, const Syntax *match) {
    walk_value(resolver, match->match.value);
    size_t scope = scope_enter(resolver);
    declare_statics(resolver, match->match.indices);
    walk_type(resolver, match->match.motive);
    scope_leave(resolver, scope);
    SYNTAX_EACH (branch, match->match.branches) {
        names_refer(resolver, NAMES_CONSTRUCTOR, branch->clause.name);
        walk_clause(resolver, branch);
    }
}

static void walk_statement(Resolver *resolver, const Syntax *statement) {
    if (statement->kind == SYNTAX_LET || statement->kind == SYNTAX_BIND) {
        walk_type(resolver, statement->binding.type);
        (statement->kind == SYNTAX_LET ? walk_value : walk_action)(resolver,
                                                                   statement->binding.value);
        names_declare(resolver, NAMES_LOCAL, statement->binding.name, "let", statement);
    } else if (statement->kind == SYNTAX_HANDLE) {
        const Syntax *handler = statement->handle.handler;
        names_refer(resolver, NAMES_INSTANCE, statement->handle.instance);
        const Binding *used = names_refer(resolver, NAMES_HANDLER, head_of(handler));
        walk_statics(resolver, handler->kind == SYNTAX_APPLIED ? handler->applied.statics : NULL,
                     binders_of(used), NULL);
        walk_value(resolver, statement->handle.arguments);
        walk_body(resolver, statement->handle.body);
    } else if (statement->kind == SYNTAX_WITH) {
        walk_static(resolver, statement->instance.effect, "Effect");
        names_declare(resolver, NAMES_INSTANCE, statement->instance.name, "instance", statement);
        walk_body(resolver, statement->instance.body);
    } else if (statement->kind == SYNTAX_IF) {
        walk_value(resolver, statement->conditional.condition);
        walk_body(resolver, statement->conditional.then);
        walk_body(resolver, statement->conditional.otherwise);
    } else if (statement->kind == SYNTAX_CASE) {
        walk_case(resolver, statement);
    } else {
        walk_value(resolver, statement->unary.operand);
    }
}

static void walk_body(Resolver *resolver, const Syntax *body) {
    size_t scope = scope_enter(resolver);
    SYNTAX_EACH (statement, body) {
        walk_statement(resolver, statement);
    }
    scope_leave(resolver, scope);
}

// Declarations

static void walk_operations(Resolver *resolver, const Syntax *operations) {
    SYNTAX_EACH (operation, operations) {
        size_t scope = scope_enter(resolver);
        declare_statics(resolver, operation->operation.binders);
        walk_type(resolver, operation->operation.arguments);
        walk_type(resolver, operation->operation.result);
        scope_leave(resolver, scope);
    }
}

static void walk_handler(Resolver *resolver, const Syntax *handler) {
    walk_static(resolver, handler->handler.effect, "Effect");
    walk_type(resolver, handler->handler.input);
    walk_type(resolver, handler->handler.answer);
    declare_parameters(resolver, handler->handler.parameters);
    walk_row(resolver, option_of(handler->handler.options, "introduces"));
    SYNTAX_EACH (clause, handler->handler.clauses) {
        member_refer(resolver, effect_of(resolver, handler->handler.effect), MEMBER_SYMBOL,
                     clause->clause.name, NULL);
        walk_clause(resolver, clause);
    }
}

void walk_core(Resolver *resolver, const Syntax *syntax) {
    resolver->position = SIZE_MAX;
    declare_statics(resolver, binders_of(&(Binding){.syntax = syntax}));
    if (syntax->kind == SYNTAX_INDEX) {
        SYNTAX_EACH (constructor, syntax->index.constructors) {
            names_refer_all(resolver, NAMES_SORT,
                            constructor->kind == SYNTAX_APPLIED ? constructor->applied.indices
                                                                : NULL);
        }
    } else if (syntax->kind == SYNTAX_FAMILY) {
        size_t scope = scope_enter(resolver);
        declare_statics(resolver, syntax->family.indices);
        scope_leave(resolver, scope);
        walk_operations(resolver, syntax->family.constructors);
    } else if (syntax->kind == SYNTAX_EFFECT) {
        walk_operations(resolver, syntax->effect.operations);
    } else if (syntax->kind == SYNTAX_INSTANCE) {
        walk_static(resolver, syntax->instance.effect, "Effect");
    } else if (syntax->kind == SYNTAX_HANDLER) {
        walk_handler(resolver, syntax);
    } else {
        declare_parameters(resolver, syntax->computation.parameters);
        walk_type(resolver, syntax->computation.type);
        walk_row(resolver, syntax->computation.row);
        walk_body(resolver, syntax->computation.body);
    }
}
