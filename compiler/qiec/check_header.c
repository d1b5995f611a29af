// All of a module but its bodies, which rely on it at each use of a declaration.
#include "base/limits.h"
#include "qiec/checker.h"
#include "qiec/prelude.h"

static bool claim(Checker *checker, Map *names, const char *name, const void *meaning, Span span) {
    bool is_fresh = map_get(names, name) == NULL;
    map_put(checker->arena, names, name, meaning);
    return check_rule(checker, is_fresh, span, "no two of a kind have one name");
}

static void enter_sort(Checker *checker, const QiecIndexSort *sort) {
    Map *constructors = ARENA_NEW(checker->arena, Map);
    checker->owner = sort->name;
    claim(checker, &checker->sorts, sort->name, constructors, sort->span);
    VECTOR_EACH (constructor, &sort->constructors) {
        claim(checker, constructors, constructor->name, constructor, sort->span);
        if (constructor->arity >= LIMIT_TUPLE_SIZE && !checker->is_broken) {
            diagnose_error(checker->diagnostics, sort->span, "tuple-limit",
                           "`%s` must have fewer than %d arguments", constructor->name,
                           LIMIT_TUPLE_SIZE);
            checker->is_broken = true;
        }
    }
}

// Families and effects

static bool check_signatures(Checker *checker, QiecSignatures signatures) {
    Map names = {0};
    for (size_t i = 0; i < signatures.count; i++) {
        const QiecSignature *signature = signatures.items[i];
        Span span = signature->span;
        claim(checker, &names, signature->name, signature, span);
        check_rule(checker, signature->position == i, span, "a signature knows its position");
        check_bind_statics(checker, signature->binders, span);
        VECTOR_EACH (parameter, &signature->parameters) {
            check_type(checker, *parameter, span);
        }
        check_type(checker, signature->result, span);
        check_unbind_statics(checker, signature->binders);
    }
    return !checker->is_broken;
}

static void check_family_binders(Checker *checker, const QiecData *data) {
    check_open(checker, data->name, data->span, 0, data->parameters);
    check_bind_statics(checker, data->indices, data->span);
    check_rule(checker, data->host == NULL || data->constructors.count == 0, data->span,
               "only the host makes the values of a `signature`");
    VECTOR_EACH (index, &data->indices) {
        check_rule(checker, index->sort.kind != SORT_TYPE && index->sort.kind != SORT_EFFECT,
                   data->span, "an index is no type or effect");
    }
}

static void check_constructors(Checker *checker, const QiecData *data) {
    if (!check_open(checker, data->name, data->span, 0, data->parameters) ||
        !check_signatures(checker, data->constructors)) {
        return;
    }
    QiecStatics uniform = qiec_static_variables(checker->arena, data->parameters);
    VECTOR_EACH (constructor, &data->constructors) {
        const QiecType *made = (*constructor)->result;
        check_rule(
            checker,
            made->data == data && made->shape.rank == 0 &&
                qiec_statics_equal(qiec_statics_slice(made->statics, 0, uniform.count), uniform),
            (*constructor)->span, "a constructor makes its family, at the family's parameters");
    }
}

// A family or a binder could be named as any type is written, so each of those is marked.
static void add_type(Buffer *out, const QiecType *type) {
    const char *text = qiec_type_source(out->arena, type);
    bool is_marked =
        type->element == ELEMENT_TUPLE || type->element == ELEMENT_FUNCTION ||
        (type->element == ELEMENT_DATA && qiec_prelude_family(type->data->name) == NULL);
    for (size_t i = 0; i < type->part_count; i++) {
        is_marked |= type->parts[i]->element != ELEMENT_VARIABLE;
    }
    buffer_format(out, is_marked ? "(%s)" : "%s", text);
}

static bool is_as_in_prelude(Arena *arena, const QiecEffect *effect) {
    Buffer out = {.arena = arena};
    buffer_format(&out, "effect %s%s", effect->name,
                  qiec_telescope_text(arena, "[]", effect->parameters));
    VECTOR_EACH (each, &effect->operations) {
        const QiecSignature *operation = *each;
        buffer_format(&out, "\n %s%s : ", operation->name,
                      qiec_telescope_text(arena, "[]", operation->binders));
        for (size_t i = 0; i < operation->parameters.count; i++) {
            add_type(&out, operation->parameters.items[i]);
            buffer_add(&out, i + 1 < operation->parameters.count ? " * " : " -> ");
        }
        add_type(&out, operation->result);
    }
    buffer_add(&out, "\n");
    return text_equal(buffer_text(&out), qiec_prelude_effect(effect->name));
}

static void check_operations(Checker *checker, const QiecEffect *effect) {
    if (check_open(checker, effect->name, effect->span, 0, effect->parameters) &&
        check_signatures(checker, effect->operations) && effect->is_prelude) {
        check_rule(checker, is_as_in_prelude(checker->arena, effect), effect->span,
                   "an effect of the prelude is as the prelude declares it");
    }
}

// Handlers and computations

static void check_row(Checker *checker, QiecRow row, Span span) {
    bool fits = row.tail != NULL || row.lacks.count == 0;
    const QiecInstances lists[] = {row.listed, row.lacks};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        VECTOR_EACH (instance, &lists[i]) {
            fits &= check_is_module_instance(checker, *instance);
        }
    }
    check_rule(checker, fits, span,
               "a row names instances of the module, and only its tail lacks any");
}

static void check_handler(Checker *checker, const QiecHandler *handler) {
    Span span = handler->span;
    QiecInterface interface = handler->interface;
    check_open(checker, handler->name, span, 0, handler->binders);
    check_statics(checker, interface.effect->parameters, interface.arguments, span);
    check_type(checker, handler->input, span);
    check_type(checker, handler->answer, span);
    check_row(checker, handler->introduces, span);
    VECTOR_EACH (parameter, &handler->parameters) {
        check_type(checker, (*parameter)->type, (*parameter)->span);
    }
    check_rule(checker, handler->is_partial || !handler->forwards, span,
               "only a partial handler forwards");
    check_rule(checker,
               handler->is_foreign ? handler->parameters.count == 0 : handler->provider == NULL,
               span, "a foreign handler has no parameters, and no other has a provider");
}

static bool is_row_of_program(QiecRow row) {
    size_t randoms = 0;
    size_t scores = 0;
    VECTOR_EACH (instance, &row.listed) {
        randoms += qiec_instance_is(*instance, "Random");
        scores += qiec_instance_is(*instance, "Score");
    }
    return row.tail == NULL && randoms <= 1 && scores <= 1;
}

static void check_computation(Checker *checker, const QiecComputation *computation) {
    Span span = computation->span;
    Map names = {0};
    check_open(checker, computation->name, span, 0, computation->binders);
    VECTOR_EACH (parameter, &computation->parameters) {
        const QiecVariable *variable = parameter->variable;
        const QiecType *type = variable->type;
        claim(checker, &names, variable->name, variable, variable->span);
        check_type(checker, type, variable->span);
        check_rule(checker,
                   (!parameter->nonnegative || qiec_type_is_scalar(type, ELEMENT_INT)) &&
                       (!parameter->shareable ||
                        (type->shape.rank > 0 && type->element <= ELEMENT_STRING)),
                   variable->span, "an input's type suits what is said of it");
    }
    check_type(checker, computation->result_type, span);
    check_row(checker, computation->row, span);
    check_rule(checker,
               computation->kind != COMPUTATION_PROGRAM || is_row_of_program(computation->row),
               span, "a program's row is closed, with at most one `Random` and one `Score`");
}

// Binders come first, since any type may apply any family or effect.
bool check_headers(Checker *checker) {
    const QiecModule *module = checker->module;
    VECTOR_EACH (sort, &module->sorts) {
        enter_sort(checker, *sort);
    }
    VECTOR_EACH (data, &module->families) {
        check_family_binders(checker, *data);
    }
    VECTOR_EACH (each, &module->effects) {
        const QiecEffect *effect = *each;
        check_open(checker, effect->name, effect->span, 0, effect->parameters);
        claim(checker, &checker->effects[effect->is_prelude], effect->name, effect, effect->span);
    }
    VECTOR_EACH (data, &module->families) {
        check_constructors(checker, *data);
    }
    VECTOR_EACH (effect, &module->effects) {
        check_operations(checker, *effect);
    }
    VECTOR_EACH (each, &module->instances) {
        const QiecInstance *instance = *each;
        QiecInterface interface = instance->interface;
        check_open(checker, instance->name, instance->span, 0, (QiecTelescope){0});
        claim(checker, &checker->instances, instance->name, instance, instance->span);
        check_statics(checker, interface.effect->parameters, interface.arguments, instance->span);
    }
    Map handlers = {0};
    VECTOR_EACH (handler, &module->handlers) {
        check_handler(checker, *handler);
        claim(checker, &handlers, (*handler)->name, *handler, (*handler)->span);
    }
    Map computations = {0};
    VECTOR_EACH (computation, &module->computations) {
        check_computation(checker, *computation);
        claim(checker, &computations, (*computation)->name, *computation, (*computation)->span);
    }
    return !checker->is_broken;
}
