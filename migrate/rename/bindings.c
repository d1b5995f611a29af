// Declares the module's own names first, since many can be used before their lines.
#include <stdlib.h>

#include "migrate/rename/resolver.h"

static const struct {
    Names names;
    const char *noun;
} DECLARED[SYNTAX_STRING_SCORE + 1] = {
    [SYNTAX_OBJECT] = {NAMES_OBJECT, "object"},
    [SYNTAX_PROGRAM] = {NAMES_CALLABLE, "program"},
    [SYNTAX_MORPHISM] = {NAMES_CALLABLE, "morphism"},
    [SYNTAX_CONTRACTION] = {NAMES_CALLABLE, "contraction"},
    [SYNTAX_DEFINE] = {NAMES_CALLABLE, "definition"},
    [SYNTAX_RULE] = {NAMES_SCHEMA, "rule"},
    [SYNTAX_SCHEMA] = {NAMES_SCHEMA, "schema"},
    [SYNTAX_BUNDLE] = {NAMES_SCHEMA, "bundle"},
    [SYNTAX_DEDUCTION] = {NAMES_CALLABLE, "deduction"},
    [SYNTAX_INTERPRET] = {NAMES_COMPUTATION, "interpretation"},
    [SYNTAX_SIGNATURE] = {NAMES_SIGNATURE, "signature"},
    [SYNTAX_ENCODER] = {NAMES_CALLABLE, "encoder"},
    [SYNTAX_DECODER] = {NAMES_CALLABLE, "decoder"},
    [SYNTAX_LOSS] = {NAMES_COMPUTATION, "loss"},
    [SYNTAX_INDEX] = {NAMES_SORT, "sort"},
    [SYNTAX_FAMILY] = {NAMES_FAMILY, "family"},
    [SYNTAX_EFFECT] = {NAMES_EFFECT, "effect"},
    [SYNTAX_INSTANCE] = {NAMES_INSTANCE, "instance"},
    [SYNTAX_HANDLER] = {NAMES_HANDLER, "handler"},
    [SYNTAX_COMPUTATION] = {NAMES_COMPUTATION, "computation"},
    [SYNTAX_RELATION] = {NAMES_RELATION, "relation"},
    [SYNTAX_STRING_GRAPH] = {NAMES_RELATION, "graph"},
    [SYNTAX_STRING_SCORE] = {NAMES_COMPUTATION, "score"},
};

static bool is_core(SyntaxKind kind) {
    return kind >= SYNTAX_INDEX && kind <= SYNTAX_COMPUTATION;
}

static void declare_names(Resolver *resolver, const Syntax *syntax) {
    const Syntax *name = syntax->slots[0];
    Names names = DECLARED[syntax->kind].names;
    const char *noun = DECLARED[syntax->kind].noun;
    SYNTAX_EACH (each, name->kind == SYNTAX_LIST ? name : NULL) {
        if (syntax->kind == SYNTAX_CATEGORY) {
            names_declare_once(resolver, NAMES_CATEGORY, each, "category");
        } else {
            names_declare(resolver, names, each, noun, syntax);
        }
    }
    if (noun != NULL) {
        names_declare(resolver, names, name, noun, syntax);
    }
    SYNTAX_EACH (inner, syntax->kind == SYNTAX_DEFINE ? syntax->define.where : NULL) {
        declare_names(resolver, inner);
    }
    if (syntax->kind == SYNTAX_DEFINE || syntax->kind == SYNTAX_EXPORT) {
        declare_parser_names(resolver, syntax->kind == SYNTAX_DEFINE ? syntax->define.value : name);
    } else if (syntax->kind == SYNTAX_DEDUCTION) {
        declare_deduction_names(resolver, syntax);
    } else if (syntax->kind == SYNTAX_SIGNATURE) {
        declare_signature_names(resolver, syntax);
    } else if (is_core(syntax->kind)) {
        declare_core(resolver, syntax);
    }
}

// The levels of an enumeration are also categories, if categories are built over it.
static void declare_levels(Resolver *resolver, const Syntax *object) {
    const Syntax *value = object->object.value;
    const Binding *owner = names_find(resolver, NAMES_OBJECT, object->object.names->items[0]->text);
    SYNTAX_EACH (level, value->kind == SYNTAX_ENUMERATION ? value : NULL) {
        member_refer(resolver, owner, MEMBER_SYMBOL, level, "level");
    }
    if (value->kind != SYNTAX_FREE || !text_equal(value->text, "FreeResiduated")) {
        return;
    }
    const Binding *atoms = names_find(resolver, NAMES_OBJECT, value->free.generators->text);
    for (size_t hops = 0; atoms != NULL && atoms->syntax->object.value->kind == SYNTAX_NAME &&
                          hops < resolver->binding_count;
         hops++) {
        atoms = names_find(resolver, NAMES_OBJECT, atoms->syntax->object.value->text);
    }
    if (atoms == NULL || atoms->syntax->object.value->kind != SYNTAX_ENUMERATION) {
        return;
    }
    owner = names_find(resolver, NAMES_OBJECT, atoms->syntax->object.names->items[0]->text);
    SYNTAX_EACH (level, atoms->syntax->object.value) {
        Binding *binding = member_find(resolver, owner, MEMBER_SYMBOL, level->text);
        binding_join(names_find(resolver, NAMES_CATEGORY, level->text), binding);
        map_put(resolver->arena, &resolver->spaces[NAMES_CATEGORY], level->text, binding);
    }
}

// Without laws, it names a built-in rule.
static void walk_composition(Resolver *resolver, const Syntax *composition) {
    if (composition->composition.laws != NULL) {
        names_declare(resolver, NAMES_UNREAD, composition->composition.name, "composition",
                      composition);
    }
    SYNTAX_EACH (law, composition->composition.laws) {
        size_t scope = scope_enter(resolver);
        SYNTAX_EACH (parameter, law->entry.arguments) {
            names_declare(resolver, NAMES_LOCAL, parameter, "parameter", NULL);
        }
        walk_value(resolver, law->entry.value);
        scope_leave(resolver, scope);
    }
}

static void walk_declaration(Resolver *resolver, const Syntax *syntax) {
    SyntaxKind kind = syntax->kind;
    if (kind == SYNTAX_COMPOSITION) {
        walk_composition(resolver, syntax);
    } else if (kind == SYNTAX_OBJECT && syntax->object.value->kind != SYNTAX_ENUMERATION) {
        walk_object(resolver, syntax->object.value);
    } else if (kind == SYNTAX_PROGRAM) {
        walk_program(resolver, syntax);
    } else if (kind == SYNTAX_EXPORT || (kind >= SYNTAX_MORPHISM && kind <= SYNTAX_DEFINE)) {
        walk_morphism_declaration(resolver, syntax);
    } else if (kind >= SYNTAX_RULE && kind <= SYNTAX_INTERPRET) {
        walk_grammar(resolver, syntax);
    } else if (is_core(kind)) {
        walk_core(resolver, syntax);
    } else if (kind >= SYNTAX_SIGNATURE) {
        walk_structure(resolver, syntax);
    }
}

static int compare_mentions(const void *left, const void *right) {
    uint32_t first = ((const Mention *)left)->span.start;
    uint32_t second = ((const Mention *)right)->span.start;
    return (first > second) - (first < second);
}

Mentions mentions_find(Arena *arena, const SyntaxFile *file, const QiecModule *module) {
    Resolver resolver = {.arena = arena};
    VECTOR_EACH (computation, &module->computations) {
        map_put(arena, &resolver.computations, (*computation)->name, *computation);
    }
    const Syntax *all = file->declarations;
    for (; resolver.position < all->count; resolver.position++) {
        declare_names(&resolver, all->items[resolver.position]);
        if (all->items[resolver.position]->kind == SYNTAX_OBJECT) {
            declare_levels(&resolver, all->items[resolver.position]);
        }
    }
    for (size_t i = 0; i < all->count; i++) {
        SyntaxKind kind = all->items[i]->kind;
        size_t scope = scope_enter(&resolver);
        resolver.position = kind == SYNTAX_EXPORT ? SIZE_MAX : i;
        resolver.free = NULL;
        walk_declaration(&resolver, all->items[i]);
        scope_leave(&resolver, scope);
    }
    VECTOR_EACH (each, &resolver.mentions) {
        each->binding = binding_root(each->binding);
        Derivation *derivation = &each->binding->derivation;
        derivation->source = derivation->source != NULL ? binding_root(derivation->source) : NULL;
    }
    if (resolver.mentions.count > 0) {
        qsort(resolver.mentions.items, resolver.mentions.count, sizeof(Mention), compare_mentions);
    }
    return resolver.mentions;
}
