// The methods of tensors. Each starts from a node that has its receiver's sides and rule.
#include "elab/morphism/checker.h"

static bool refuse_sides(Declarations *declarations, const Syntax *syntax, const Morphism *made,
                         const char *wanted) {
    const Syntax *name = syntax->method.name;
    diagnose_error(declarations->diagnostics, name->span, "method-sides",
                   "`%s` needs %s, but this is `%s`", name->text, wanted,
                   arrow_text(declarations->arena, made->domain, made->codomain));
    return false;
}

static bool transpose(Declarations *declarations, const Syntax *syntax, Morphism *made) {
    Side domain = made->domain;
    made->domain = made->codomain;
    made->codomain = domain;
    return composition_algebra(declarations, syntax->method.name) != NULL;
}

static bool starts_with(Side side, Side prefix) {
    return side.count >= prefix.count && side_equal(side_slice(side, 0, prefix.count), prefix);
}

static bool trace(Declarations *declarations, const Syntax *syntax, Morphism *made) {
    const Syntax *name = syntax->method.arguments->items[0];
    Side traced = {0};
    if (!side_resolve(declarations, &(Map){0}, name, &traced) ||
        composition_algebra(declarations, syntax->method.name) == NULL) {
        return false;
    }
    if (!starts_with(made->domain, traced) || !starts_with(made->codomain, traced)) {
        return refuse_sides(
            declarations, syntax, made,
            text_format(declarations->arena, "`%s` first on both sides", name->text));
    }
    made->domain = side_slice(made->domain, traced.count, made->domain.count);
    made->codomain = side_slice(made->codomain, traced.count, made->codomain.count);
    return true;
}

static Side without(Arena *arena, Side side, Side dropped) {
    const Object **kept = ARENA_ARRAY(arena, const Object *, side.count);
    size_t count = 0;
    for (size_t i = 0; i < side.count; i++) {
        if (!side_has(dropped, side.items[i])) {
            kept[count++] = side.items[i];
        }
    }
    return (Side){kept, count};
}

static bool marginalize(Declarations *declarations, const Syntax *syntax, Morphism *made) {
    Side kept = made->codomain;
    SYNTAX_EACH (name, syntax->method.arguments) {
        Side dropped = {0};
        if (!side_resolve(declarations, &(Map){0}, name, &dropped)) {
            return false;
        }
        kept = without(declarations->arena, kept, dropped);
    }
    if (kept.count == 0 || kept.count == made->codomain.count) {
        return refuse_sides(declarations, syntax, made,
                            kept.count == 0 ? "a factor of the codomain to remain"
                                            : "the name of a factor of the codomain");
    }
    made->codomain = kept;
    return true;
}

static bool curry(Declarations *declarations, const Syntax *syntax, Morphism *made) {
    Side domain = made->domain;
    if (domain.count < 2) {
        return refuse_sides(declarations, syntax, made, "a domain that is a product");
    }
    bool is_left = made->kind == MORPHISM_CURRY_LEFT;
    size_t cut = is_left ? 1 : domain.count - 1;
    Side before = side_slice(domain, 0, cut);
    Side after = side_slice(domain, cut, domain.count);
    Side codomain = made->codomain;
    made->domain = is_left ? after : before;
    made->codomain = is_left ? before : after;
    return side_append(declarations, syntax->method.name->span, &made->codomain, codomain);
}

static bool change_base(Declarations *declarations, const Syntax *syntax, Morphism *made) {
    const Syntax *argument = syntax->method.arguments->items[0];
    made->transformation = transformation_check(declarations, argument);
    return made->transformation != NULL &&
           transformation_apply(declarations, made->transformation, argument->span, made);
}

typedef struct {
    const char *name;
    MorphismKind kind;
    bool (*apply)(Declarations *declarations, const Syntax *syntax, Morphism *made);
} Method;

// The parser admits no other.
static const Method METHODS[] = {
    {"dagger", MORPHISM_DAGGER, transpose},
    {"trace", MORPHISM_TRACE, trace},
    {"marginalize", MORPHISM_MARGINAL, marginalize},
    {"curry_left", MORPHISM_CURRY_LEFT, curry},
    {"curry_right", MORPHISM_CURRY_RIGHT, curry},
    {"change_base", MORPHISM_CHANGE_BASE, change_base},
    {"freeze", MORPHISM_FREEZE, NULL},
};

const Morphism *morphism_check_method(Declarations *declarations, const Syntax *syntax) {
    const Method *method = METHODS;
    while (!text_equal(method->name, syntax->method.name->text)) {
        method++;
    }
    const Morphism *receiver =
        morphism_check_tensor(declarations, syntax->method.receiver, method->name);
    if (receiver == NULL) {
        return NULL;
    }
    Morphism made = {.kind = method->kind,
                     .span = syntax->span,
                     .domain = receiver->domain,
                     .codomain = receiver->codomain,
                     .rule = receiver->rule,
                     .parts = morphism_list_of(declarations->arena, receiver)};
    return method->apply == NULL || method->apply(declarations, syntax, &made)
               ? morphism_make(declarations, made)
               : NULL;
}
