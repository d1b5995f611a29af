// Sorts and binders.
#include "elab/core/scope.h"

#include <stdlib.h>

#include "qiec/typing.h"

Scope scope_of(Declarations *declarations, const Symbol *symbol) {
    return (Scope){declarations, ARENA_NEW(declarations->arena, Map),
                   .is_generated = symbol->is_generated};
}

QiecBinder scope_bind(Scope *scope, const char *text, QiecSort sort) {
    Arena *arena = scope->declarations->arena;
    const Static *outer = map_get(scope->statics, text);
    QiecBinder binder = {outer != NULL ? text_format(arena, "%s'", outer->binder) : text, sort};
    Static *meaning = ARENA_MAKE(arena, Static, .binder = binder.name,
                                 .term = qiec_static_variable(arena, binder));
    if (sort.kind == SORT_NAT) {
        meaning->object = object_make(arena, OBJECT_FINITE, binder.name, meaning->term->axis);
    }
    VECTOR_PUSH(arena, &scope->hidden, (HiddenStatic){text, outer});
    map_put(arena, scope->statics, text, meaning);
    return binder;
}

void scope_restore(Scope *scope, size_t count) {
    while (scope->hidden.count > count) {
        HiddenStatic hidden = scope->hidden.items[--scope->hidden.count];
        map_put(scope->declarations->arena, scope->statics, hidden.text, hidden.meaning);
    }
}

static bool read_sort(const Scope *scope, const Syntax *syntax, QiecSort *sort) {
    Declarations *declarations = scope->declarations;
    const Syntax *name = applied_name(syntax);
    const Syntax *detail =
        syntax_count(applied_statics(syntax)) > 0 ? applied_statics(syntax)->items[0] : NULL;
    bool is_replaced = !scope->is_generated && core_lookup(declarations, SPACE_SORT, "Nat") != NULL;
    if (text_among(name->text, "Type Effect")) {
        *sort = (QiecSort){.kind = text_equal(name->text, "Type") ? SORT_TYPE : SORT_EFFECT};
    } else if (text_equal(name->text, "Nat") && !is_replaced) {
        *sort = (QiecSort){.kind = SORT_NAT};
    } else if (text_equal(name->text, "Shape")) {
        *sort = (QiecSort){SORT_SHAPE, .has_rank = detail != NULL,
                           .rank = detail != NULL ? strtoull(detail->text, NULL, 10) : 0};
        return qiec_rank_fits(sort->rank, syntax->span, declarations->diagnostics);
    } else if (detail != NULL) {
        *sort = (QiecSort){SORT_CONTEXT, .name = detail->text};
    } else {
        *sort = (QiecSort){SORT_INDEX, .name = name->text};
        return core_find(declarations, SPACE_SORT, name) != NULL;
    }
    return true;
}

static bool refuse_repeat(const Scope *scope, const Syntax *name) {
    diagnose_error(scope->declarations->diagnostics, name->span, "repeated-name",
                   "`%s` already names a static binder here", name->text);
    return false;
}

bool scope_read_binders(Scope *scope, const Syntax *list, QiecTelescope *binders) {
    SYNTAX_EACH (pair, list) {
        QiecSort sort;
        if (map_get(scope->statics, pair->pair.name->text) != NULL) {
            return refuse_repeat(scope, pair->pair.name);
        }
        if (!read_sort(scope, pair->pair.value, &sort)) {
            return false;
        }
        VECTOR_PUSH(scope->declarations->arena, binders,
                    scope_bind(scope, pair->pair.name->text, sort));
    }
    return true;
}

static bool annotation_fits(const Scope *scope, const Syntax *pair, QiecSort wanted) {
    Arena *arena = scope->declarations->arena;
    QiecSort sort;
    if (!read_sort(scope, pair->pair.value, &sort)) {
        return false;
    }
    bool fits = sort.kind == wanted.kind &&
                text_equal(qiec_sort_text(arena, sort), qiec_sort_text(arena, wanted));
    if (!fits) {
        diagnose_error(scope->declarations->diagnostics, pair->span, "static-sort",
                       "`%s` must be of the sort %s, but is of %s", pair->pair.name->text,
                       qiec_sort_text(arena, wanted), qiec_sort_text(arena, sort));
    }
    return fits;
}

bool scope_rename_binders(Scope *scope, const Syntax *owner, const Syntax *list,
                          QiecTelescope wanted, QiecTelescope *binders) {
    Arena *arena = scope->declarations->arena;
    if (syntax_count(list) != wanted.count) {
        diagnose_error(scope->declarations->diagnostics, owner->span, "static-count",
                       "`%s` needs %zu static binder%s here, but has %zu", owner->text,
                       wanted.count, text_plural(wanted.count), syntax_count(list));
        return false;
    }
    Map seen = {0};
    for (size_t i = 0; i < wanted.count; i++) {
        const Syntax *item = list->items[i];
        const Syntax *name = item->kind == SYNTAX_PAIR ? item->pair.name : item;
        if (map_get(&seen, name->text) != NULL) {
            return refuse_repeat(scope, name);
        }
        if (item->kind == SYNTAX_PAIR && !annotation_fits(scope, item, wanted.items[i].sort)) {
            return false;
        }
        map_put(arena, &seen, name->text, name);
        VECTOR_PUSH(arena, binders, scope_bind(scope, name->text, wanted.items[i].sort));
    }
    return true;
}
