// The names that a `morphism` declaration makes: those that it lists, and their replicas.
#include "base/limits.h"
#include "elab/morphism/checker.h"

// Each name has weights of its own, and so a node of its own, unless it stands for an expression.
static const Morphism *bind_one(Declarations *declarations, const Syntax *name,
                                const Morphism *shared) {
    const Morphism *own = shared;
    if (shared != NULL && morphism_is_declared(shared) && shared->name == NULL) {
        Morphism *named = arena_copy(declarations->arena, shared, 1, sizeof *shared);
        named->name = name->text;
        named->span = name->span;
        own = named;
    }
    bool is_kernel = own != NULL && own->kind == MORPHISM_KERNEL;
    morphism_bind(declarations, name, is_kernel ? "kernel" : "morphism", own);
    return own;
}

static void bind_replicas(Declarations *declarations, const Syntax *name, const Morphism *shared,
                          size_t count) {
    Arena *arena = declarations->arena;
    if (!declarations_claim(declarations, name, "morphism")) {
        return;
    }
    if (!inlining_spend(declarations, name->span, count)) {
        declarations_excuse(declarations, name->text);
        return;
    }
    MorphismList *replicas = ARENA_NEW(arena, MorphismList);
    for (size_t i = 0; i < count; i++) {
        const Syntax replica = {.span = name->span,
                                .text = text_format(arena, "%s_%zu", name->text, i)};
        VECTOR_PUSH(arena, replicas, bind_one(declarations, &replica, shared));
    }
    if (shared != NULL) {
        map_put(arena, &morphisms_of(declarations)->replicas, name->text, replicas);
    } else {
        declarations_excuse(declarations, name->text);
    }
}

void declare_replicated(Declarations *declarations, const Syntax *syntax) {
    const Morphism *shared = role_read(declarations, syntax);
    const Syntax *replicate = options_find(syntax->morphism.options, "replicate");
    int64_t count = 0;
    if (!setting_count(declarations, replicate, &count)) {
        shared = NULL;
    } else if (count > LIMIT_REPLICAS) {
        diagnose_error(declarations->diagnostics, replicate->span, "replica-limit",
                       "a morphism may have at most %d replicas", LIMIT_REPLICAS);
        shared = NULL;
        count = 0;
    }
    SYNTAX_EACH (name, syntax->morphism.names) {
        if (count > 0) {
            bind_replicas(declarations, name, shared, (size_t)count);
        } else {
            bind_one(declarations, name, shared);
        }
    }
}
