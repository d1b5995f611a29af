// Static terms: each must be well formed, and its variables in scope. The typing rules take that
// for granted, so a term passes through here before it gets to them.
#include <string.h>

#include "base/limits.h"
#include "qiec/checker.h"

// Binders

static bool check_sort(Checker *checker, QiecSort sort, Span span) {
    return check_rule(checker,
                      sort.kind != SORT_INDEX || map_get(&checker->sorts, sort.name) != NULL, span,
                      "every sort is declared") &&
           check_rule(checker, sort.rank <= (sort.has_rank ? LIMIT_RANK : 0), span,
                      "a `Shape` has no more axes than a tensor may");
}

bool check_bind_statics(Checker *checker, QiecTelescope binders, Span span) {
    VECTOR_EACH (binder, &binders) {
        // The extents of a shape are named as `s[0]` is.
        bool is_fresh =
            map_get(&checker->statics, binder->name) == NULL && strchr(binder->name, '[') == NULL;
        if (!check_rule(checker, is_fresh, span, "no static variable hides another") ||
            !check_sort(checker, binder->sort, span)) {
            return false;
        }
        QiecTelescope one = {binder, 1, 0};
        qiec_bind_statics(checker->arena, &checker->statics, one,
                          qiec_static_variables(checker->arena, one));
    }
    return !checker->is_broken;
}

bool check_rebind_statics(Checker *checker, QiecTelescope binders, QiecTelescope declared,
                          Span span) {
    bool match = binders.count == declared.count;
    for (size_t i = 0; match && i < binders.count; i++) {
        QiecSort own = binders.items[i].sort;
        QiecSort wanted = declared.items[i].sort;
        match = own.kind == wanted.kind && text_equal(own.name, wanted.name) &&
                own.has_rank == wanted.has_rank && own.rank == wanted.rank;
    }
    return check_rule(checker, match, span,
                      "binders have the sorts of those that they stand for") &&
           check_bind_statics(checker, binders, span);
}

void check_unbind_statics(Checker *checker, QiecTelescope binders) {
    VECTOR_EACH (binder, &binders) {
        const QiecStatic *term = map_get(&checker->statics, binder->name);
        for (size_t i = 0; term != NULL && term->sort.kind == SORT_SHAPE && i < term->shape.rank;
             i++) {
            map_put(checker->arena, &checker->statics, term->shape.items[i]->binder, NULL);
        }
        map_put(checker->arena, &checker->statics, binder->name, NULL);
    }
}

static bool check_bound(Checker *checker, const char *name, QiecSort sort, Span span) {
    const QiecStatic *term = map_get(&checker->statics, name);
    bool is_bound = term != NULL && term->sort.kind == sort.kind &&
                    text_equal(term->sort.name, sort.name) &&
                    (sort.kind != SORT_SHAPE || !qiec_shape_has_rank(term->shape));
    return check_rule(checker, is_bound, span, "every static variable has a binder of its sort");
}

// Axes

static bool is_product(const QiecAxis *axis) {
    int64_t size = 1;
    bool is = axis->factors.rank >= 2 && axis->addends.rank == 0 && axis->offset == 0;
    for (size_t i = 0; is && i < axis->factors.rank; i++) {
        const QiecAxis *factor = axis->factors.items[i];
        is = factor->factors.rank == 0 && !__builtin_mul_overflow(size, factor->size, &size);
    }
    return is && size == axis->size;
}

// With no addends it is zero, since any other literal is a size.
static bool is_sum(const QiecAxis *axis) {
    bool is = axis->addends.rank > 0 ? axis->offset >= 0 : axis->offset == 0;
    for (size_t i = 0; is && i < axis->addends.rank; i++) {
        is = axis->addends.items[i]->size == 0 && !qiec_axis_is_sum(axis->addends.items[i]);
    }
    return is;
}

static bool has_one_form(const QiecAxis *axis) {
    bool is_plain = axis->factors.rank == 0 && axis->addends.rank == 0 && axis->offset == 0;
    if (axis->binder != NULL) {
        return is_plain && axis->size == 0;
    }
    if (axis->is_shape) {
        return false;
    }
    if (axis->factors.rank > 0) {
        return is_product(axis);
    }
    return axis->size == 0 ? is_sum(axis) : is_plain && axis->size > 0;
}

static bool check_axes(Checker *checker, QiecShape axes, bool may_be_shapes, Span span) {
    for (size_t i = 0; i < axes.rank && check_descend(checker, span); i++, checker->depth--) {
        const QiecAxis *axis = axes.items[i];
        check_rule(checker, has_one_form(axis) && (may_be_shapes || !axis->is_shape), span,
                   "an axis is a size, a binder, the product of its factors, or a sum");
        check_rule(checker, axis->levels.count == 0 || (int64_t)axis->levels.count == axis->size,
                   span, "an axis with levels has one for each position");
        if (axis->binder != NULL) {
            check_bound(checker, axis->binder,
                        (QiecSort){.kind = axis->is_shape ? SORT_SHAPE : SORT_NAT}, span);
        }
        check_axes(checker, axis->factors, false, span);
        check_axes(checker, axis->addends, false, span);
    }
    return !checker->is_broken;
}

bool check_axis(Checker *checker, const QiecAxis *axis, Span span) {
    return check_axes(checker, (QiecShape){&axis, axis != NULL}, false, span);
}

static bool check_any_shape(Checker *checker, QiecShape shape, bool may_hide_rank, Span span) {
    checker->is_broken =
        checker->is_broken || !qiec_rank_fits(shape.rank, span, checker->diagnostics);
    return check_axes(checker, shape, may_hide_rank, span);
}

bool check_shape(Checker *checker, QiecShape shape, Span span) {
    return check_any_shape(checker, shape, false, span);
}

// Types and other terms

static bool check_terms(Checker *checker, QiecStatics statics, Span span);

static bool has_its_parts(const QiecType *type) {
    static const size_t COUNTS[ELEMENT_VARIABLE + 1] = {
        [ELEMENT_DISTRIBUTION] = 1, [ELEMENT_SITE] = 1, [ELEMENT_FUNCTION] = 2};
    return type->element == ELEMENT_TUPLE ? type->part_count >= 2
                                          : type->part_count == COUNTS[type->element];
}

static bool has_its_statics(const QiecType *type) {
    size_t uniform = type->data->parameters.count;
    size_t count = type->statics.count;
    return count >= uniform &&
           qiec_statics_fit(type->data->parameters,
                            qiec_statics_slice(type->statics, 0, uniform)) &&
           qiec_statics_fit(type->data->indices, qiec_statics_slice(type->statics, uniform, count));
}

bool check_type(Checker *checker, const QiecType *type, Span span) {
    if (!check_descend(checker, span)) {
        return false;
    }
    check_rule(checker,
               has_its_parts(type) && (type->classes == NULL || type->element == ELEMENT_INT), span,
               "a type has the parts of its element, and classes only if it is an Int");
    check_any_shape(checker, type->shape, true, span);
    check_axis(checker, type->classes, span);
    for (size_t i = 0; i < type->part_count; i++) {
        check_type(checker, type->parts[i], span);
    }
    if (type->element == ELEMENT_VARIABLE) {
        check_bound(checker, type->binder, (QiecSort){.kind = SORT_TYPE}, span);
    } else if (type->element == ELEMENT_DATA && check_terms(checker, type->statics, span)) {
        check_rule(checker, has_its_statics(type), span, "each binder gets one static of its sort");
    }
    checker->depth--;
    return !checker->is_broken;
}

static bool is_index(const Checker *checker, const QiecStatic *term) {
    const Map *constructors = map_get(&checker->sorts, term->sort.name);
    const QiecIndexConstructor *constructor =
        constructors != NULL ? map_get(constructors, term->name) : NULL;
    bool is = constructor != NULL && constructor->arity == term->arguments.count;
    for (size_t i = 0; is && i < term->arguments.count; i++) {
        is = qiec_static_has_sort(term->arguments.items[i], term->sort);
    }
    return is;
}

// A module's effect and the prelude's may share a name.
static bool is_interface(const Checker *checker, const QiecStatic *term) {
    bool is = false;
    for (size_t i = 0; !is && i < COUNT_OF(checker->effects); i++) {
        const QiecEffect *effect = map_get(&checker->effects[i], term->name);
        is = effect != NULL && qiec_statics_fit(effect->parameters, term->arguments);
    }
    return is;
}

static void check_named_term(Checker *checker, const QiecStatic *term, Span span) {
    if (term->is_variable) {
        check_rule(checker, term->arguments.count == 0, span, "a static variable is not applied");
        check_bound(checker, term->name, term->sort, span);
    } else if (check_terms(checker, term->arguments, span)) {
        check_rule(checker,
                   (term->sort.kind == SORT_INDEX && is_index(checker, term)) ||
                       (term->sort.kind == SORT_EFFECT && is_interface(checker, term)),
                   span,
                   "an index or effect is declared, and has an argument for each of its places");
    }
}

static bool check_terms(Checker *checker, QiecStatics statics, Span span) {
    for (size_t i = 0; i < statics.count && check_descend(checker, span); i++, checker->depth--) {
        const QiecStatic *term = statics.items[i];
        if (term->sort.kind == SORT_TYPE) {
            check_type(checker, term->type, span);
        } else if (term->sort.kind == SORT_NAT) {
            check_axis(checker, term->axis, span);
        } else if (term->sort.kind == SORT_SHAPE) {
            check_any_shape(checker, term->shape, true, span);
        } else {
            check_named_term(checker, term, span);
        }
    }
    return !checker->is_broken;
}

bool check_statics(Checker *checker, QiecTelescope binders, QiecStatics statics, Span span) {
    return check_terms(checker, statics, span) &&
           check_rule(checker, qiec_statics_fit(binders, statics), span,
                      "each binder gets one static of its sort");
}
