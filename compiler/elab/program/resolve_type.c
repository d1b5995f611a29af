// The types of a program's parameters. Unlike the core's, they may be `Nat`, and have no empty
// axis.
#include <stdlib.h>

#include "elab/program/extent.h"
#include "elab/program/resolve.h"

static const QiecType *read_core_type(Resolver *resolver, const Syntax *syntax) {
    Scope scope = resolve_scope(resolver);
    return scope_read_type(&scope, syntax);
}

static const QiecAxis *resolve_dimension(Resolver *resolver, const Syntax *syntax) {
    if (syntax->kind == SYNTAX_NAME) {
        return resolve_axis(resolver, syntax);
    }
    int64_t size = syntax->kind == SYNTAX_INTEGER ? strtoll(syntax->text, NULL, 10) : 0;
    if (size < 1) {
        diagnose_error(resolver->diagnostics, syntax->span, "object-size",
                       "an axis is an object, a static parameter, or a size of at least 1");
        return NULL;
    }
    return qiec_axis_unnamed(resolver->arena, size);
}

static const QiecType *resolve_tensor(Resolver *resolver, const Syntax *syntax, bool *nonnegative) {
    if (!text_equal(syntax->applied.name->text, "Tensor") ||
        syntax_count(syntax->applied.statics) != 1 || syntax_count(syntax->applied.indices) != 1 ||
        syntax->applied.indices->items[0]->kind != SYNTAX_ARRAY) {
        return read_core_type(resolver, syntax);
    }
    const Syntax *dimensions = syntax->applied.indices->items[0];
    const QiecType *entry = resolve_type(resolver, syntax->applied.statics->items[0], nonnegative);
    if (entry == NULL) {
        return NULL;
    }
    if (!qiec_rank_fits(dimensions->count + entry->shape.rank, dimensions->span,
                        resolver->diagnostics)) {
        return NULL;
    }
    const QiecAxis **axes = ARENA_ARRAY(resolver->arena, const QiecAxis *, dimensions->count);
    for (size_t i = 0; i < dimensions->count; i++) {
        axes[i] = resolve_dimension(resolver, dimensions->items[i]);
        if (axes[i] == NULL) {
            return NULL;
        }
    }
    return qiec_type_reshape(
        resolver->arena, entry,
        qiec_shape_join(resolver->arena, (QiecShape){axes, dimensions->count}, entry->shape));
}

const QiecType *resolve_type(Resolver *resolver, const Syntax *syntax, bool *nonnegative) {
    if (syntax->kind == SYNTAX_APPLIED) {
        return resolve_tensor(resolver, syntax, nonnegative);
    }
    if (!syntax_is_word(syntax, "Real Int Nat Bool")) {
        return read_core_type(resolver, syntax);
    }
    *nonnegative = text_equal(syntax->text, "Nat");
    return qiec_scalar_type(text_equal(syntax->text, "Real")   ? ELEMENT_REAL
                            : text_equal(syntax->text, "Bool") ? ELEMENT_BOOL
                                                               : ELEMENT_INT);
}

const QiecType *resolve_factor_type(Resolver *resolver, const Object *factor, Span span) {
    Arena *arena = resolver->arena;
    switch (factor->kind) {
    case OBJECT_FINITE:
        return ARENA_MAKE(arena, QiecType, .element = ELEMENT_INT,
                          .classes = extent_use(resolver->program, factor->axis));
    case OBJECT_REAL:
        return vector_type(arena, extent_use(resolver->program, factor->axis));
    case OBJECT_SPACE:
        return qiec_scalar_type(ELEMENT_REAL);
    case OBJECT_PRODUCT:
    case OBJECT_UNSIZED:
        break;
    }
    diagnose_error(resolver->diagnostics, span, "object-without-extent",
                   "a parameter cannot range over a sum, slash or free object");
    return NULL;
}
