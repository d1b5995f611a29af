// Types, indices, interfaces and rows. The sort that is wanted says how a term is read.
#include <stdlib.h>

#include "base/limits.h"
#include "elab/core/scope.h"
#include "elab/program/extent.h"
#include "qiec/typing.h"

static const QiecSort NAT = {.kind = SORT_NAT};
static const QiecSort TYPE = {.kind = SORT_TYPE};
static const QiecSort SHAPE = {.kind = SORT_SHAPE};

static void *refuse_sort(const Scope *scope, const Syntax *syntax, QiecSort sort) {
    diagnose_error(scope->declarations->diagnostics, syntax->span, "static-sort",
                   "a static of the sort %s is wanted here, which this is not",
                   qiec_sort_text(scope->declarations->arena, sort));
    return NULL;
}

static bool count_fits(const Scope *scope, const Syntax *owner, const Syntax *list, size_t wanted) {
    if (syntax_count(list) != wanted) {
        diagnose_error(scope->declarations->diagnostics, owner->span, "static-count",
                       "`%s` takes %zu static%s here, but has %zu; statics are never inferred",
                       owner->text, wanted, text_plural(wanted), syntax_count(list));
    }
    return syntax_count(list) == wanted;
}

bool scope_read_statics(Scope *scope, const Syntax *owner, const Syntax *list,
                        QiecTelescope binders, QiecStatics *statics) {
    const QiecStatic **items =
        ARENA_ARRAY(scope->declarations->arena, const QiecStatic *, binders.count);
    bool is_read = count_fits(scope, owner, list, binders.count);
    for (size_t i = 0; is_read && i < binders.count; i++) {
        items[i] = scope_read_static(scope, list->items[i], binders.items[i].sort);
        is_read = items[i] != NULL;
    }
    *statics = (QiecStatics){items, binders.count};
    return is_read;
}

// The one static of a built-in type.
static const QiecStatic *read_only(Scope *scope, const Syntax *owner, const Syntax *list,
                                   QiecSort sort) {
    return count_fits(scope, owner, list, 1) ? scope_read_static(scope, list->items[0], sort)
                                             : NULL;
}

// Extents and shapes

static const QiecAxis *read_object_extent(const Scope *scope, const Syntax *name) {
    Declarations *declarations = scope->declarations;
    const QiecAxis *axis = object_resolve_axis(declarations, scope->statics, name);
    if (axis == NULL || axis->size > 0 || scope->program != NULL) {
        return scope->program != NULL ? extent_use(scope->program, axis) : axis;
    }
    diagnose_error(declarations->diagnostics, name->span, "object-without-extent",
                   "only a program's data can size `%s`; give this declaration a binder such as "
                   "`[n : Nat]`, and pass the object for it",
                   name->text);
    return NULL;
}

static const QiecAxis *read_sum(Scope *scope, const Syntax *syntax) {
    if (!count_fits(scope, syntax->applied.name, syntax->applied.indices, 2)) {
        return NULL;
    }
    const QiecStatic *left = scope_read_static(scope, syntax->applied.indices->items[0], NAT);
    const QiecStatic *right = scope_read_static(scope, syntax->applied.indices->items[1], NAT);
    if (left == NULL || right == NULL) {
        return NULL;
    }
    const QiecAxis *sum =
        qiec_axis_sum(scope->declarations->arena,
                      (QiecShape){(const QiecAxis *[]){left->axis, right->axis}, 2}, 0);
    if (sum == NULL || sum->addends.rank > LIMIT_FACTORS) {
        diagnose_error(scope->declarations->diagnostics, syntax->span, "object-size",
                       "a sum must fit 64 bits, and have at most %d variables", LIMIT_FACTORS);
        return NULL;
    }
    return sum;
}

static const QiecStatic *read_nat(Scope *scope, const Syntax *syntax) {
    Arena *arena = scope->declarations->arena;
    const QiecAxis *axis = NULL;
    if (syntax->kind == SYNTAX_INTEGER) {
        axis = qiec_axis_unnamed(arena, strtoll(syntax->text, NULL, 10));
    } else if (syntax->kind == SYNTAX_NAME) {
        axis = read_object_extent(scope, syntax);
    } else if (syntax->kind == SYNTAX_APPLIED && syntax->applied.statics == NULL &&
               text_equal(syntax->applied.name->text, "nat_add")) {
        axis = read_sum(scope, syntax);
    } else {
        refuse_sort(scope, syntax, NAT);
    }
    return axis != NULL ? qiec_static_axis(arena, axis) : NULL;
}

static const QiecStatic *read_shape(Scope *scope, const Syntax *syntax) {
    Arena *arena = scope->declarations->arena;
    if (syntax->kind != SYNTAX_ARRAY) {
        return refuse_sort(scope, syntax, SHAPE);
    }
    if (!qiec_rank_fits(syntax->count, syntax->span, scope->declarations->diagnostics)) {
        return NULL;
    }
    const QiecAxis **axes = ARENA_ARRAY(arena, const QiecAxis *, syntax->count);
    for (size_t i = 0; i < syntax->count; i++) {
        const QiecStatic *extent = scope_read_static(scope, syntax->items[i], NAT);
        if (extent == NULL) {
            return NULL;
        }
        axes[i] = extent->axis;
    }
    return ARENA_MAKE(arena, QiecStatic, .sort = SHAPE, .shape = {axes, syntax->count});
}

// Indices and effects

static const QiecStatic *read_index(Scope *scope, const Syntax *syntax, QiecSort sort) {
    Declarations *declarations = scope->declarations;
    const Syntax *name = applied_name(syntax);
    const QiecIndexSort *declared =
        core_find(declarations, SPACE_SORT, &(Syntax){.text = sort.name, .span = syntax->span});
    for (size_t i = 0; declared != NULL && i < declared->constructors.count; i++) {
        QiecIndexConstructor constructor = declared->constructors.items[i];
        if (name->kind != SYNTAX_NAME || applied_statics(syntax) != NULL ||
            !text_equal(constructor.name, name->text)) {
            continue;
        }
        QiecTelescope binders = {0};
        while (binders.count < constructor.arity) {
            VECTOR_PUSH(declarations->arena, &binders, (QiecBinder){.sort = sort});
        }
        QiecStatic *term =
            ARENA_MAKE(declarations->arena, QiecStatic, .sort = sort, .name = name->text);
        return scope_read_statics(scope, name, applied_indices(syntax), binders, &term->arguments)
                   ? term
                   : NULL;
    }
    return declared != NULL ? refuse_sort(scope, syntax, sort) : NULL;
}

// The module's own declaration replaces the prelude's, except in what the compiler wrote.
static void *find_or_prelude(const Scope *scope, Space space, const Syntax *name) {
    Declarations *declarations = scope->declarations;
    bool is_declared = core_lookup(declarations, space, name->text) != NULL;
    bool may_name = scope->is_generated || (!is_declared && space == SPACE_EFFECT);
    Symbol *symbol = may_name ? core_prelude(declarations, space, name->text) : NULL;
    return symbol != NULL ? core_meaning(declarations, symbol)
                          : core_find(declarations, space, name);
}

bool scope_read_interface(Scope *scope, const Syntax *syntax, QiecInterface *interface) {
    const Syntax *name = applied_name(syntax);
    if (name->kind != SYNTAX_NAME || applied_indices(syntax) != NULL) {
        return refuse_sort(scope, syntax, (QiecSort){.kind = SORT_EFFECT}) != NULL;
    }
    interface->effect = find_or_prelude(scope, SPACE_EFFECT, name);
    return interface->effect != NULL &&
           scope_read_statics(scope, name, applied_statics(syntax), interface->effect->parameters,
                              &interface->arguments);
}

static const QiecStatic *read_effect(Scope *scope, const Syntax *syntax) {
    QiecInterface interface;
    return scope_read_interface(scope, syntax, &interface)
               ? ARENA_MAKE(scope->declarations->arena, QiecStatic, .sort.kind = SORT_EFFECT,
                            .name = interface.effect->name, .arguments = interface.arguments)
               : NULL;
}

static bool read_instances(const Scope *scope, const Syntax *names, QiecInstances *instances) {
    SYNTAX_EACH (name, names) {
        const QiecInstance *instance = core_find(scope->declarations, SPACE_INSTANCE, name);
        if (instance == NULL) {
            return false;
        }
        if (!qiec_instances_have(*instances, instance)) {
            VECTOR_PUSH(scope->declarations->arena, instances, instance);
        }
    }
    return true;
}

bool scope_read_row(Scope *scope, const Syntax *syntax, QiecRow *row) {
    const Syntax *tail = syntax->row.tail;
    row->tail = tail != NULL ? tail->text : NULL;
    // A tail lacks its row's own entries, whether or not that is written.
    return read_instances(scope, syntax->row.instances, &row->listed) &&
           (tail == NULL || (read_instances(scope, syntax->row.instances, &row->lacks) &&
                             read_instances(scope, syntax->row.lacks, &row->lacks)));
}

// Types

static const QiecType *read_parts(Scope *scope, QiecElement element, Syntax *const *items,
                                  size_t count) {
    Arena *arena = scope->declarations->arena;
    const QiecType **parts = ARENA_ARRAY(arena, const QiecType *, count);
    for (size_t i = 0; i < count; i++) {
        if ((parts[i] = scope_read_type(scope, items[i])) == NULL) {
            return NULL;
        }
    }
    return ARENA_MAKE(arena, QiecType, .element = element, .parts = parts, .part_count = count);
}

static const QiecType *read_tensor(Scope *scope, const Syntax *syntax) {
    Declarations *declarations = scope->declarations;
    const Syntax *name = applied_name(syntax);
    const QiecStatic *entry = read_only(scope, name, applied_statics(syntax), TYPE);
    const QiecStatic *leading =
        entry != NULL ? read_only(scope, name, applied_indices(syntax), SHAPE) : NULL;
    if (leading == NULL) {
        return NULL;
    }
    QiecShape shape = qiec_shape_join(declarations->arena, leading->shape, entry->type->shape);
    return qiec_rank_fits(shape.rank, syntax->span, declarations->diagnostics)
               ? qiec_type_reshape(declarations->arena, entry->type, shape)
               : NULL;
}

static const QiecType *read_data(Scope *scope, const Syntax *syntax) {
    Arena *arena = scope->declarations->arena;
    const Syntax *name = applied_name(syntax);
    const QiecData *data = find_or_prelude(scope, SPACE_FAMILY, name);
    QiecStatics parameters;
    QiecStatics indices;
    if (data == NULL ||
        !scope_read_statics(scope, name, applied_statics(syntax), data->parameters, &parameters) ||
        !scope_read_statics(scope, name, applied_indices(syntax), data->indices, &indices)) {
        return NULL;
    }
    size_t count = parameters.count + indices.count;
    const QiecStatic **statics = ARENA_ARRAY(arena, const QiecStatic *, count);
    for (size_t i = 0; i < count; i++) {
        statics[i] =
            i < parameters.count ? parameters.items[i] : indices.items[i - parameters.count];
    }
    return ARENA_MAKE(arena, QiecType, .element = ELEMENT_DATA, .data = data,
                      .statics = {statics, count});
}

static const QiecType *read_type(Scope *scope, const Syntax *syntax) {
    const Syntax *name = applied_name(syntax);
    if (syntax->kind == SYNTAX_TUPLE) {
        return read_parts(scope, ELEMENT_TUPLE, syntax->items, syntax->count);
    }
    if (syntax->kind == SYNTAX_BINARY) {
        return read_parts(scope, ELEMENT_FUNCTION, syntax->slots, 2);
    }
    if (name->kind != SYNTAX_NAME) {
        return refuse_sort(scope, syntax, TYPE);
    }
    for (QiecElement element = ELEMENT_UNIT; element <= ELEMENT_SITE; element++) {
        if (element == ELEMENT_TUPLE || !text_equal(name->text, qiec_element_name(element))) {
            continue;
        }
        const Syntax *statics = applied_statics(syntax);
        size_t count = element > ELEMENT_TUPLE;
        if (!count_fits(scope, name, statics, count) ||
            !count_fits(scope, name, applied_indices(syntax), 0)) {
            return NULL;
        }
        return count == 0 ? qiec_scalar_type(element)
                          : read_parts(scope, element, statics->items, 1);
    }
    return text_equal(name->text, "Tensor") ? read_tensor(scope, syntax) : read_data(scope, syntax);
}

const QiecType *scope_read_type(Scope *scope, const Syntax *syntax) {
    const QiecStatic *term = scope_read_static(scope, syntax, TYPE);
    return term != NULL ? term->type : NULL;
}

static const QiecStatic *read_term(Scope *scope, const Syntax *syntax, QiecSort sort) {
    switch (sort.kind) {
    case SORT_TYPE: {
        const QiecType *type = read_type(scope, syntax);
        return type != NULL ? qiec_static_type(scope->declarations->arena, type) : NULL;
    }
    case SORT_NAT:
        return read_nat(scope, syntax);
    case SORT_SHAPE:
        return read_shape(scope, syntax);
    case SORT_INDEX:
        return read_index(scope, syntax, sort);
    case SORT_EFFECT:
        return read_effect(scope, syntax);
    case SORT_CONTEXT:
        break;
    }
    return refuse_sort(scope, syntax, sort);
}

const QiecStatic *scope_read_static(Scope *scope, const Syntax *syntax, QiecSort sort) {
    const Static *bound =
        syntax->kind == SYNTAX_NAME ? map_get(scope->statics, syntax->text) : NULL;
    const QiecStatic *term =
        bound != NULL && bound->term != NULL ? bound->term : read_term(scope, syntax, sort);
    return term == NULL || qiec_static_has_sort(term, sort) ? term
                                                            : refuse_sort(scope, syntax, sort);
}
