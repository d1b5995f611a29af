// Objects and values, wherever they stand.
#include "migrate/rename/resolver.h"

// Calls `walk` on each part that is written.
static void walk_parts(Resolver *resolver, const Syntax *syntax,
                       void (*walk)(Resolver *, const Syntax *)) {
    for (size_t i = 0; i < syntax_child_count(syntax); i++) {
        walk(resolver, syntax_child(syntax, i));
    }
}

void walk_object(Resolver *resolver, const Syntax *object) {
    if (object == NULL) {
        return;
    }
    if (object->kind == SYNTAX_NAME) {
        bool is_static = names_find(resolver, NAMES_STATIC, object->text) != NULL;
        names_refer(resolver, is_static ? NAMES_STATIC : NAMES_OBJECT, object);
    } else if (object->kind == SYNTAX_FREE) {
        walk_object(resolver, object->free.generators);
    } else if (object->kind == SYNTAX_SPACE) {
        walk_object(resolver, object->space.sizes);
    } else if (object->kind == SYNTAX_CALL) {
        walk_object(resolver, object->call.arguments);
    } else {
        walk_parts(resolver, object, walk_object);
    }
}

Binding *free_name(Resolver *resolver, const char *name, Span span) {
    Free *free = resolver->free;
    Binding *binding = map_get(&free->by_name, name);
    if (binding == NULL) {
        binding = binding_make(resolver, name, span, "input");
        binding->is_mentioned_only = true;
        map_put(resolver->arena, &free->by_name, name, binding);
        VECTOR_PUSH(resolver->arena, &free->unbound, binding);
    }
    return binding;
}

static Binding *find_value(const Resolver *resolver, const char *name) {
    Binding *local = names_find(resolver, NAMES_LOCAL, name);
    return local != NULL || resolver->free == NULL ? local
                                                   : map_get(&resolver->free->by_name, name);
}

Binding *read_name(Resolver *resolver, const Syntax *name) {
    Binding *binding = find_value(resolver, name->text);
    if (binding == NULL && resolver->free != NULL) {
        binding = free_name(resolver, name->text, name->span);
    }
    return mention_add(resolver, name, binding);
}

static bool is_lambda(const Binding *binding) {
    const Syntax *step = binding != NULL ? binding->syntax : NULL;
    return step != NULL && step->kind == SYNTAX_LET && step->binding.value->kind == SYNTAX_LAMBDA;
}

bool is_bijector(const Syntax *call, size_t position) {
    const Syntax *argument = call->call.arguments->items[position];
    return text_among(call->call.name->text, "Transformed Pushforward") &&
           (argument->kind == SYNTAX_PAIR ? !text_equal(argument->pair.name->text, "base")
                                          : position == 1);
}

// `parse(D, sentence, Row, ...)` and its unreleased relatives.
static bool walk_parse(Resolver *resolver, const Syntax *call) {
    const Syntax *arguments = call->call.arguments;
    const char *name = call->call.name->text;
    if ((!text_equal(name, "parse") && !text_starts_with(name, "parse_")) ||
        syntax_count(arguments) == 0) {
        return false;
    }
    names_refer(resolver, NAMES_CALLABLE, arguments->items[0]);
    for (size_t i = 1; i < arguments->count; i++) {
        bool is_object = i == 2 && arguments->items[i]->kind == SYNTAX_NAME;
        (is_object ? walk_object : walk_value)(resolver, arguments->items[i]);
    }
    return true;
}

// Only a lambda, a learned function or, in a loss, an encoder is called in a value.
static void walk_call(Resolver *resolver, const Syntax *call) {
    const Syntax *name = call->call.name;
    Binding *local = find_value(resolver, name->text);
    const Binding *declared = names_find(resolver, NAMES_CALLABLE, name->text);
    const Syntax *role = declared != NULL && declared->syntax->kind == SYNTAX_MORPHISM
                             ? option_of(declared->syntax->morphism.options, "role")
                             : NULL;
    bool is_function = role != NULL && text_among(role->text, "function let");
    bool is_built_in = family_find(name->text) != NULL ||
                       primitive_find(name->text, 1, ELEMENT_REAL, &(Primitive){0}) ||
                       text_among(name->text, "length map logsumexp_over fold site parse");
    if (is_lambda(local)) {
        mention_add(resolver, name, local);
    } else if ((declared != NULL || !text_starts_with(name->text, "parse_")) &&
               (!is_built_in || (is_function && resolver->free != NULL))) {
        names_refer(resolver, NAMES_CALLABLE, name);
    } else if (walk_parse(resolver, call)) {
        return;
    }
    for (size_t i = 0; i < syntax_count(call->call.arguments); i++) {
        walk_value(resolver, is_bijector(call, i) ? NULL : call->call.arguments->items[i]);
    }
}

void walk_value(Resolver *resolver, const Syntax *value) {
    if (value == NULL) {
        return;
    }
    size_t scope = scope_enter(resolver);
    if (value->kind == SYNTAX_NAME) {
        read_name(resolver, value);
    } else if (value->kind == SYNTAX_CALL) {
        walk_call(resolver, value);
    } else if (value->kind == SYNTAX_METHOD) {
        if (read_name(resolver, value->method.receiver) == NULL) {
            names_refer(resolver, NAMES_CALLABLE, value->method.receiver);
        }
        walk_value(resolver, value->method.arguments);
    } else if (value->kind == SYNTAX_LAMBDA) {
        names_declare(resolver, NAMES_LOCAL, value->lambda.parameter, "parameter", NULL);
        walk_value(resolver, value->lambda.body);
    } else if (value->kind == SYNTAX_FACTOR) {
        SYNTAX_EACH (binder, value->factor.binders) {
            walk_object(resolver, binder->pair.value);
            names_declare(resolver, NAMES_LOCAL, binder->pair.name, "index", NULL);
        }
        walk_value(resolver, value->factor.body);
        walk_value(resolver, value->factor.cases);
    } else if (value->kind == SYNTAX_CONSTRUCT) {
        walk_construction(resolver, value);
    } else {
        walk_parts(resolver, value, walk_value);
    }
    scope_leave(resolver, scope);
}
