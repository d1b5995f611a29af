// `over` and `iid` on a morphism, which name the event and batch axes among its sides' factors.
#include "elab/morphism/checker.h"

// Spaces of one width compose alike, but as axes they differ.
static bool is_among(const Object *factor, const Object *whole) {
    VECTOR_EACH (other, &whole->factors) {
        if (*other == factor) {
            return true;
        }
    }
    return false;
}

static const Object *find_object(Declarations *declarations, const Declared *declared,
                                 const Syntax *name) {
    if (text_equal(name->text, "dom")) {
        return declared->domain;
    }
    return text_equal(name->text, "cod") ? declared->codomain
                                         : object_resolve(declarations, &(Map){0}, name);
}

static const QiecAxis *read_axis(Declarations *declarations, const Declared *declared,
                                 const Syntax *name) {
    const Object *object = find_object(declarations, declared, name);
    if (object == NULL) {
        return NULL;
    }
    bool is_axis = object->axis != NULL;
    VECTOR_EACH (factor, &object->factors) {
        is_axis &= is_among(*factor, declared->domain) || is_among(*factor, declared->codomain);
    }
    if (!is_axis) {
        diagnose_error(declarations->diagnostics, name->span, "morphism-axes",
                       "`%s` is not an axis of `%s`", name->text,
                       arrow_text(declarations->arena, side_of(declared->domain),
                                  side_of(declared->codomain)));
    }
    return is_axis ? object->axis : NULL;
}

// `seen` has the names of both options.
static bool read_axes(Declarations *declarations, const Declared *declared, const char *key,
                      Map *seen, QiecShape *axes) {
    const Syntax *value = options_find(declared->syntax->morphism.options, key);
    const Syntax *names = value != NULL ? options_names(declarations, value) : NULL;
    VECTOR(const QiecAxis *) found = {0};
    SYNTAX_EACH (name, names) {
        if (map_get(seen, name->text) != NULL) {
            diagnose_error(declarations->diagnostics, name->span, "morphism-axes",
                           "the axis `%s` is listed twice", name->text);
            return false;
        }
        const QiecAxis *axis = read_axis(declarations, declared, name);
        if (axis == NULL) {
            return false;
        }
        map_put(declarations->arena, seen, name->text, name);
        VECTOR_PUSH(declarations->arena, &found, axis);
    }
    *axes = (QiecShape){found.items, found.count};
    return value == NULL || names != NULL;
}

bool role_read_axes(Declarations *declarations, Declared *declared) {
    Map seen = {0};
    return read_axes(declarations, declared, "over", &seen, &declared->over) &&
           read_axes(declarations, declared, "iid", &seen, &declared->iid);
}
