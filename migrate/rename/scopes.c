#include <string.h>

#include "migrate/rename/resolver.h"

Binding *binding_root(Binding *binding) {
    while (binding->same != NULL) {
        binding->same = binding->same->same != NULL ? binding->same->same : binding->same;
        binding = binding->same;
    }
    return binding;
}

// The one that stays is one that is declared, and else the first.
void binding_join(Binding *binding, Binding *other) {
    if (binding == NULL || other == NULL) {
        return;
    }
    binding = binding_root(binding);
    other = binding_root(other);
    bool keeps_other = binding->is_mentioned_only != other->is_mentioned_only
                           ? binding->is_mentioned_only
                           : other->number < binding->number;
    Binding *kept = keeps_other ? other : binding;
    Binding *joined = keeps_other ? binding : other;
    if (kept != joined) {
        joined->same = kept;
        if (kept->derivation.source == NULL ||
            (joined->derivation.source != NULL && !joined->derivation.is_loose)) {
            kept->derivation = joined->derivation;
        }
    }
}

Binding *binding_make(Resolver *resolver, const char *name, Span span, const char *noun) {
    return ARENA_MAKE(resolver->arena, Binding, name, noun, span,
                      .number = resolver->binding_count++, .position = resolver->position);
}

static bool is_name(const Syntax *syntax) {
    return syntax != NULL && syntax->kind == SYNTAX_NAME;
}

static void mention_part(Resolver *resolver, const Syntax *name, size_t offset, Binding *binding) {
    if (binding != NULL) {
        uint32_t start = name->span.start + (uint32_t)offset;
        VECTOR_PUSH(resolver->arena, &resolver->mentions,
                    (Mention){{start, start + (uint32_t)strlen(binding->name)}, binding});
    }
}

Binding *mention_add(Resolver *resolver, const Syntax *name, Binding *binding) {
    mention_part(resolver, name, 0, is_name(name) ? binding : NULL);
    return binding;
}

Binding *names_declare(Resolver *resolver, Names names, const Syntax *name, const char *noun,
                       const Syntax *syntax) {
    if (!is_name(name)) {
        return NULL;
    }
    Binding *binding = binding_make(resolver, name->text, name->span, noun);
    binding->syntax = syntax;
    VECTOR_PUSH(resolver->arena, &resolver->shadows,
                (Shadow){names, name->text, map_get(&resolver->spaces[names], name->text)});
    map_put(resolver->arena, &resolver->spaces[names], name->text, binding);
    return mention_add(resolver, name, binding);
}

Binding *names_declare_once(Resolver *resolver, Names names, const Syntax *name, const char *noun) {
    Binding *known = is_name(name) ? names_find(resolver, names, name->text) : NULL;
    return known != NULL ? mention_add(resolver, name, known)
                         : names_declare(resolver, names, name, noun, NULL);
}

void scope_leave(Resolver *resolver, size_t scope) {
    while (resolver->shadows.count > scope) {
        Shadow shadow = resolver->shadows.items[--resolver->shadows.count];
        map_put(resolver->arena, &resolver->spaces[shadow.names], shadow.name, shadow.hidden);
    }
}

// A morphism or a program hides a family or a builtin only from the declarations after it.
Binding *names_find(const Resolver *resolver, Names names, const char *name) {
    Binding *binding = map_get(&resolver->spaces[names], name);
    bool is_later =
        names == NAMES_CALLABLE && binding != NULL && binding->position >= resolver->position;
    return is_later && (family_find(name) != NULL ||
                        primitive_find(name, 1, ELEMENT_REAL, &(Primitive){0}))
               ? NULL
               : binding;
}

// `f_2` is a replica. `D__run`, `G__Term` and the constructor `D__S` are generated.
static void refer_to_maker(Resolver *resolver, Names names, const Syntax *name) {
    const char *text = name->text;
    const char *last = strrchr(text, '_');
    if (names == NAMES_CALLABLE && last != NULL && last[1] != '\0' &&
        last[1 + strspn(last + 1, "0123456789")] == '\0') {
        Binding *whole = names_find(resolver, NAMES_CALLABLE,
                                    text_copy(resolver->arena, text, (size_t)(last - text)));
        if (whole != NULL && whole->syntax->kind == SYNTAX_MORPHISM &&
            option_of(whole->syntax->morphism.options, "replicate") != NULL) {
            mention_part(resolver, name, 0, whole);
            return;
        }
    }
    Binding *maker = NULL;
    for (const char *end = strstr(text, "__"); end != NULL; end = strstr(end + 1, "__")) {
        ArenaMark mark = arena_mark(resolver->arena);
        const char *start = text_copy(resolver->arena, text, (size_t)(end - text));
        Binding *signature = names == NAMES_SORT || text_equal(end, "__Term")
                                 ? names_find(resolver, NAMES_SIGNATURE, start)
                                 : NULL;
        Binding *found =
            signature != NULL ? signature : names_find(resolver, NAMES_CALLABLE, start);
        maker = found != NULL ? found : maker;
        arena_rewind(resolver->arena, mark);
    }
    mention_part(resolver, name, 0, maker);
    if (maker != NULL && names == NAMES_CONSTRUCTOR) {
        size_t offset = strlen(maker->name) + strlen("__");
        mention_part(resolver, name, offset,
                     member_find(resolver, maker, MEMBER_SYMBOL, text + offset));
    }
}

Binding *names_refer(Resolver *resolver, Names names, const Syntax *name) {
    if (!is_name(name)) {
        return NULL;
    }
    Binding *binding = names_find(resolver, names, name->text);
    if (binding == NULL && names != NAMES_OBJECT && names != NAMES_SCHEMA &&
        names != NAMES_CATEGORY && names <= NAMES_HANDLER) {
        refer_to_maker(resolver, names, name);
    }
    return mention_add(resolver, name, binding);
}

void names_refer_all(Resolver *resolver, Names names, const Syntax *syntax) {
    names_refer(resolver, names, syntax);
    SYNTAX_EACH (item, syntax != NULL && syntax_has_items(syntax->kind) ? syntax : NULL) {
        names_refer(resolver, names, item);
    }
}

static const char *member_key(Arena *arena, const Binding *owner, Members members,
                              const char *name) {
    return text_format(arena, "%zu %d %s", owner->number, (int)members, name);
}

Binding *member_find(const Resolver *resolver, const Binding *owner, Members members,
                     const char *name) {
    return owner != NULL
               ? map_get(&resolver->members, member_key(resolver->arena, owner, members, name))
               : NULL;
}

Binding *member_refer(Resolver *resolver, const Binding *owner, Members members, const Syntax *name,
                      const char *noun) {
    if (owner == NULL || !is_name(name)) {
        return NULL;
    }
    Binding *binding = member_find(resolver, owner, members, name->text);
    if (binding == NULL && noun != NULL) {
        binding = binding_make(resolver, name->text, name->span, noun);
        map_put(resolver->arena, &resolver->members,
                member_key(resolver->arena, owner, members, name->text), binding);
    }
    return mention_add(resolver, name, binding);
}

const Syntax *option_of(const Syntax *options, const char *key) {
    SYNTAX_EACH (option, options) {
        if (option->kind == SYNTAX_PAIR && text_equal(option->pair.name->text, key)) {
            return option->pair.value;
        }
    }
    return NULL;
}
