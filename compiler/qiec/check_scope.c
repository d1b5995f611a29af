// Scopes, and the values that read them.
#include "base/limits.h"
#include "qiec/checker.h"

bool check_rule(Checker *checker, bool holds, Span span, const char *rule) {
    if (!holds && !checker->is_broken) {
        diagnose_error(checker->diagnostics, span, "core-ill-formed",
                       "the core of `%s` breaks a rule: %s; unless it was edited as JSON, please "
                       "report this fault in qvrbuild",
                       checker->owner, rule);
        checker->is_broken = true;
    }
    return !checker->is_broken;
}

bool check_descend(Checker *checker, Span span) {
    if (checker->depth == LIMIT_CORE_DEPTH && !checker->is_broken) {
        diagnose_error(checker->diagnostics, span, "expression-too-deep",
                       "with its conversions written out, a value or type may be %d deep at most",
                       LIMIT_CORE_DEPTH);
        checker->is_broken = true;
    }
    checker->depth += !checker->is_broken;
    return !checker->is_broken;
}

bool check_open(Checker *checker, const char *owner, Span span, uint32_t slot_count,
                QiecTelescope binders) {
    checker->owner = owner;
    checker->statics = (Map){0};
    checker->slots = slot_count > 0 ? ARENA_ARRAY(checker->arena, Slot, slot_count) : NULL;
    checker->slot_count = slot_count;
    checker->allows_steps = false;
    checker->handler = NULL;
    checker->resumed = NULL;
    return check_bind_statics(checker, binders, span);
}

bool check_is_module_instance(const Checker *checker, const QiecInstance *instance) {
    return map_get(&checker->instances, instance->name) == instance;
}

// Variables

bool check_bind(Checker *checker, const QiecVariable *variable, const QiecType *type) {
    Span span = variable->span;
    if (check_type(checker, variable->type, span) &&
        check_rule(checker, type == NULL || qiec_type_equal(variable->type, type), span,
                   "a variable has the type of what it binds") &&
        check_rule(checker,
                   variable->slot < checker->slot_count && !checker->slots[variable->slot].taken,
                   span, "each variable has a slot of its own")) {
        checker->slots[variable->slot] = (Slot){.visible = variable, .taken = true};
    }
    return !checker->is_broken;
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

// Values

// What the typing rules take for granted. They count the operands of the kinds that end this list.
static bool has_its_form(const QiecValue *value) {
    size_t count = value->operands.count;
    const QiecType *type = value->type;
    switch (value->kind) {
    case VALUE_LITERAL:
        return count == 0 && type->shape.rank == 0 &&
               (type->element <= ELEMENT_STRING ||
                (type->element == ELEMENT_SITE && value->literal.string[0] != '\0'));
    case VALUE_VARIABLE:
    case VALUE_EXTENT:
        return count == 0;
    case VALUE_PROJECT:
        return count == 1;
    case VALUE_FACTOR:
        return count == 1 && qiec_type_is_scalar(value->variable->type, ELEMENT_INT) &&
               value->variable->type->classes != NULL;
    case VALUE_LET:
        return count == 2;
    case VALUE_FOLD:
        return count == 3;
    case VALUE_SUBSCRIPT:
    case VALUE_TUPLE:
        return count >= 2;
    case VALUE_PRIMITIVE:
        return value->primitive < (Primitive)PRIMITIVE_FIRST_INTERNAL;
    case VALUE_LIST:
    case VALUE_DISTRIBUTION:
    case VALUE_CONSTRUCT:
        break;
    }
    return true;
}

// A value's binders are in scope in its last operand only.
static void check_operands(Checker *checker, const QiecValue *value) {
    const QiecVariable *binders[2] = {NULL, NULL};
    if (value->kind == VALUE_FACTOR || value->kind == VALUE_LET) {
        binders[0] = value->variable;
    } else if (value->kind == VALUE_FOLD) {
        binders[0] = value->fold.state;
        binders[1] = value->fold.item;
    }
    for (size_t i = 0; i < value->operands.count; i++) {
        for (size_t j = 0; i + 1 == value->operands.count && j < 2 && binders[j] != NULL; j++) {
            check_bind(checker, binders[j], NULL);
        }
        check_value(checker, value->operands.items[i]);
    }
    check_unbind(checker, binders[0]);
    check_unbind(checker, binders[1]);
}

bool check_value(Checker *checker, const QiecValue *value) {
    Span span = value->span;
    if (!check_rule(checker, has_its_form(value), span,
                    "a value has the operands of its kind, and a source could write it") ||
        !check_descend(checker, span)) {
        return false;
    }
    check_operands(checker, value);
    checker->depth--;
    if (value->kind == VALUE_VARIABLE) {
        check_rule(checker, check_is_visible(checker, value->variable), span,
                   "a variable is read only within its scope");
    } else if (value->kind == VALUE_EXTENT || value->kind == VALUE_LIST) {
        check_axis(checker, value->axis, span);
    } else if (value->kind == VALUE_CONSTRUCT) {
        const QiecConstruction *construction = value->construction;
        check_statics(checker, construction->constructor->binders, construction->statics, span);
    }
    if (value->kind != VALUE_VARIABLE || value->type != value->variable->type) {
        check_type(checker, value->type, span);
    }
    const QiecType *derived =
        checker->is_broken ? NULL : qiec_value_type(checker->arena, value, checker->diagnostics);
    return check_typed(checker, derived) &&
           check_rule(checker, qiec_type_equal(derived, value->type), span,
                      "a value carries the type that its operands give it");
}

bool check_values(Checker *checker, QiecValues values) {
    for (size_t i = 0; i < values.count; i++) {
        check_value(checker, values.items[i]);
    }
    return !checker->is_broken;
}
