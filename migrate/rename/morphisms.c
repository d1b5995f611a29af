// Morphisms and their expressions. One with a scan or a prior may leave names free, as a program
// does.
#include "migrate/rename/resolver.h"

static void walk_morphism(Resolver *resolver, const Syntax *syntax);

// A program in an expression is a cell. It reads and observes the scanning program's names, and
// without arguments takes its typed parameters from there.
static void share_part(Resolver *resolver, const Binding *part, bool has_arguments) {
    if (part == NULL || part->free == NULL || part->free == resolver->free) {
        return;
    }
    VECTOR_EACH (name, &part->free->unbound) {
        share_name(resolver, *name);
    }
    if (part->syntax->kind != SYNTAX_PROGRAM) {
        return;
    }
    VECTOR_EACH (seen, &part->free->seen) {
        const Syntax *origin = (*seen)->syntax;
        bool is_parameter =
            origin != NULL && (origin->kind == SYNTAX_NAME || origin->kind == SYNTAX_PAIR);
        if (!is_parameter) {
            share_name(resolver, *seen);
        }
    }
    SYNTAX_EACH (parameter, has_arguments ? NULL : part->syntax->program.parameters) {
        if (parameter->kind == SYNTAX_PAIR) {
            share_name(resolver, map_get(&part->free->by_name, parameter->pair.name->text));
        }
    }
}

static void walk_setting(Resolver *resolver, const Syntax *setting) {
    const char *key = setting->pair.name->text;
    const Syntax *value = setting->pair.value;
    if (text_equal(key, "init") && !text_among(value->text, "zeros learned")) {
        read_name(resolver, value);
    } else if (text_among(key, "lex binary unary")) {
        walk_morphism(resolver, value);
    }
}

static void walk_call(Resolver *resolver, const Syntax *call) {
    const Syntax *name = call->call.name;
    const Syntax *arguments = call->call.arguments;
    if (text_among(name->text, "parser ccg lambek")) {
        walk_parser(resolver, call);
        return;
    }
    bool is_keyword =
        text_among(name->text, "identity cup cap from_data fan repeat stack scan chart_fold");
    const Binding *callee = is_keyword ? NULL : names_refer(resolver, NAMES_CALLABLE, name);
    if (callee != NULL && callee->syntax->kind == SYNTAX_PROGRAM) {
        for (size_t i = 0; i < syntax_count(call->call.statics); i++) {
            walk_static_argument(resolver, callee, i, call->call.statics->items[i]);
        }
        walk_value(resolver, arguments);
        share_part(resolver, callee, syntax_count(arguments) > 0);
        return;
    }
    bool takes_objects =
        callee == NULL &&
        text_among(name->text, "identity cup cap softmax l1_normalize l2_normalize");
    SYNTAX_EACH (argument, arguments) {
        if (takes_objects) {
            walk_object(resolver, argument);
        } else if (argument->kind == SYNTAX_PAIR) {
            walk_setting(resolver, argument);
        } else {
            walk_morphism(resolver, argument);
        }
    }
}

static void walk_morphism(Resolver *resolver, const Syntax *syntax) {
    if (syntax == NULL) {
        return;
    }
    if (syntax->kind == SYNTAX_NAME) {
        // In its own declaration, a name is a built-in transformation's.
        const Binding *known = names_find(resolver, NAMES_CALLABLE, syntax->text);
        if (known == NULL || known->free != resolver->free) {
            share_part(resolver, names_refer(resolver, NAMES_CALLABLE, syntax), false);
        }
    } else if (syntax->kind == SYNTAX_BINARY) {
        walk_morphism(resolver, syntax->binary.left);
        walk_morphism(resolver, syntax->binary.right);
    } else if (syntax->kind == SYNTAX_CALL) {
        walk_call(resolver, syntax);
    } else if (syntax->kind == SYNTAX_METHOD) {
        bool takes_morphism = text_equal(syntax->method.name->text, "change_base");
        walk_morphism(resolver, syntax->method.receiver);
        SYNTAX_EACH (argument, syntax->method.arguments) {
            (takes_morphism ? walk_morphism : walk_object)(resolver, argument);
        }
    }
}

static void open_names(Resolver *resolver, Syntax *const *names, size_t count) {
    resolver->free = ARENA_NEW(resolver->arena, Free);
    for (size_t i = 0; i < count; i++) {
        ((Binding *)map_get(&resolver->spaces[NAMES_CALLABLE], names[i]->text))->free =
            resolver->free;
    }
}

static void walk_contraction(Resolver *resolver, const Syntax *syntax) {
    SYNTAX_EACH (input, syntax->contraction.inputs) {
        names_declare(resolver, NAMES_UNREAD, input->pair.name, "parameter", NULL);
        walk_object(resolver, input->pair.value);
    }
    walk_object(resolver, syntax->contraction.domain);
    walk_object(resolver, syntax->contraction.codomain);
    walk_object(resolver, option_of(syntax->contraction.options, "share"));
}

void walk_morphism_declaration(Resolver *resolver, const Syntax *syntax) {
    if (syntax->kind == SYNTAX_CONTRACTION) {
        walk_contraction(resolver, syntax);
    } else if (syntax->kind == SYNTAX_DEFINE) {
        SYNTAX_EACH (inner, syntax->define.where) {
            walk_morphism_declaration(resolver, inner);
        }
        open_names(resolver, &syntax->define.name, 1);
        walk_morphism(resolver, syntax->define.value);
    } else if (syntax->kind == SYNTAX_MORPHISM) {
        open_names(resolver, syntax->morphism.names->items, syntax->morphism.names->count);
        walk_object(resolver, syntax->morphism.domain);
        walk_object(resolver, syntax->morphism.codomain);
        walk_object(resolver, option_of(syntax->morphism.options, "over"));
        walk_object(resolver, option_of(syntax->morphism.options, "iid"));
        walk_morphism(resolver, syntax->morphism.value);
        if (syntax->morphism.distribution != NULL) {
            walk_argument(resolver, syntax->morphism.distribution);
        }
    } else if (syntax->export.value->kind == SYNTAX_NAME) {
        const Syntax *name = syntax->export.value;
        bool is_computation = names_find(resolver, NAMES_CALLABLE, name->text) == NULL &&
                              names_find(resolver, NAMES_COMPUTATION, name->text) != NULL;
        names_refer(resolver, is_computation ? NAMES_COMPUTATION : NAMES_CALLABLE, name);
    } else {
        open_names(resolver, NULL, 0);
        walk_morphism(resolver, syntax->export.value);
    }
}
