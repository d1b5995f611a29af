// Scopes, and the values that read them.
#include "qiec/checker.h"

bool check_rule(Checker *checker, bool holds, Span span, const char *rule) {
    if (!holds) {
        diagnose_error(checker->diagnostics, span, "core-ill-formed",
                       "the core of `%s` breaks a rule: %s; unless it was edited as JSON, please "
                       "report this fault in qvrbuild",
                       checker->owner, rule);
    }
    return holds;
}

// Statics

void check_open(Checker *checker, const char *owner, uint32_t slot_count, QiecTelescope binders) {
    *checker = (Checker){checker->arena,
                         checker->diagnostics,
                         checker->module,
                         owner,
                         .slots = ARENA_ARRAY(checker->arena, Slot, slot_count),
                         .slot_count = slot_count};
    check_bind_statics(checker, binders, (Span){0});
}

void check_bind_statics(Checker *checker, QiecTelescope binders, Span span) {
    VECTOR_EACH (binder, &binders) {
        check_rule(checker, map_get(&checker->statics, binder->name) == NULL, span,
                   "no static variable hides another");
        QiecTelescope one = {binder, 1, 0};
        qiec_bind_statics(checker->arena, &checker->statics, one,
                          qiec_static_variables(checker->arena, one));
    }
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

static bool is_bound_as(const Checker *checker, const char *name, QiecSortKind kind) {
    const QiecStatic *term = map_get(&checker->statics, name);
    return term != NULL && term->sort.kind == kind;
}

static bool shape_is_bound(const Checker *checker, QiecShape shape) {
    bool bound = true;
    for (size_t i = 0; bound && i < shape.rank; i++) {
        const QiecAxis *axis = shape.items[i];
        bound = axis->size > 0 ||
                (axis->binder != NULL
                     ? is_bound_as(checker, axis->binder, axis->is_shape ? SORT_SHAPE : SORT_NAT)
                     : shape_is_bound(checker, axis->factors) &&
                           shape_is_bound(checker, axis->addends));
    }
    return bound;
}

static bool statics_are_bound(const Checker *checker, QiecStatics statics);

static bool type_is_bound(const Checker *checker, const QiecType *type) {
    bool bound =
        shape_is_bound(checker, type->shape) &&
        shape_is_bound(checker, (QiecShape){&type->classes, type->classes != NULL}) &&
        statics_are_bound(checker, type->statics) &&
        (type->element != ELEMENT_VARIABLE || is_bound_as(checker, type->binder, SORT_TYPE));
    for (size_t i = 0; bound && i < type->part_count; i++) {
        bound = type_is_bound(checker, type->parts[i]);
    }
    return bound;
}

static bool statics_are_bound(const Checker *checker, QiecStatics statics) {
    bool bound = true;
    for (size_t i = 0; bound && i < statics.count; i++) {
        const QiecStatic *term = statics.items[i];
        QiecSortKind kind = term->sort.kind;
        bound = kind == SORT_TYPE    ? type_is_bound(checker, term->type)
                : kind == SORT_NAT   ? shape_is_bound(checker, (QiecShape){&term->axis, 1})
                : kind == SORT_SHAPE ? shape_is_bound(checker, term->shape)
                : term->is_variable  ? is_bound_as(checker, term->name, kind)
                                     : statics_are_bound(checker, term->arguments);
    }
    return bound;
}

bool check_statics(Checker *checker, QiecTelescope binders, QiecStatics statics, Span span) {
    return check_rule(checker,
                      qiec_statics_fit(binders, statics) && statics_are_bound(checker, statics),
                      span, "each binder gets one static of its sort");
}

// Variables

void check_bind(Checker *checker, const QiecVariable *variable, const QiecType *type) {
    Span span = variable->span;
    check_rule(checker, type == NULL || qiec_type_equal(variable->type, type), span,
               "a variable has the type of what it binds");
    check_rule(checker, type_is_bound(checker, variable->type), span,
               "every static variable has a binder");
    if (check_rule(checker,
                   variable->slot < checker->slot_count && !checker->slots[variable->slot].taken,
                   span, "each variable has a slot of its own")) {
        checker->slots[variable->slot] = (Slot){.visible = variable, .taken = true};
    }
}

bool check_is_visible(const Checker *checker, const QiecVariable *variable) {
    return variable->slot < checker->slot_count &&
           checker->slots[variable->slot].visible == variable;
}

void check_unbind(Checker *checker, const QiecVariable *variable) {
    if (variable != NULL && check_is_visible(checker, variable)) {
        checker->slots[variable->slot].visible = NULL;
    }
}

// A value's binders are in scope in its last operand only.
void check_value(Checker *checker, const QiecValue *value) {
    const QiecVariable *binders[2] = {NULL, NULL};
    if (value->kind == VALUE_FACTOR || value->kind == VALUE_LET) {
        binders[0] = value->variable;
    } else if (value->kind == VALUE_FOLD) {
        binders[0] = value->fold.state;
        binders[1] = value->fold.item;
    } else if (value->kind == VALUE_VARIABLE) {
        check_rule(checker, check_is_visible(checker, value->variable), value->span,
                   "a variable is read only within its scope");
    }
    for (size_t i = 0; i < value->operands.count; i++) {
        for (size_t j = 0; i + 1 == value->operands.count && j < 2 && binders[j] != NULL; j++) {
            check_bind(checker, binders[j], NULL);
        }
        check_value(checker, value->operands.items[i]);
    }
    check_unbind(checker, binders[0]);
    check_unbind(checker, binders[1]);
    bool is_bound = value->kind == VALUE_VARIABLE || type_is_bound(checker, value->type);
    is_bound &=
        value->kind != VALUE_EXTENT || shape_is_bound(checker, (QiecShape){&value->axis, 1});
    is_bound &=
        value->kind != VALUE_CONSTRUCT || statics_are_bound(checker, value->construction->statics);
    check_rule(checker, is_bound, value->span, "every static variable has a binder");
    const QiecType *derived = qiec_value_type(checker->arena, value, checker->diagnostics);
    check_rule(checker, derived == NULL || qiec_type_equal(derived, value->type), value->span,
               "a value carries the type that its operands give it");
}

void check_values(Checker *checker, QiecValues values) {
    for (size_t i = 0; i < values.count; i++) {
        check_value(checker, values.items[i]);
    }
}
