// The static arguments of a program: objects, sizes, morphisms and other programs.
#include <stdlib.h>

#include "elab/program/link.h"

bool static_is_morphism(const Syntax *parameter) {
    const Syntax *sort = parameter->pair.value;
    return sort->kind == SYNTAX_APPLIED && text_equal(sort->applied.name->text, "Mor");
}

static bool has_same_extents(Side left, Side right) {
    bool same = left.count == right.count;
    for (size_t i = 0; same && i < left.count; i++) {
        const QiecAxis *first = left.items[i]->axis;
        const QiecAxis *second = right.items[i]->axis;
        same = first != NULL && second != NULL ? qiec_axis_same_extent(first, second)
                                               : first == second;
    }
    return same;
}

static bool program_fits(Resolver *resolver, const Frame *callee, const Syntax *sort,
                         const ProgramSymbol *given) {
    Declarations *declarations = resolver->program->declarations;
    const Syntax *sides[] = {given->syntax->program.domain, given->syntax->program.codomain};
    // A template's sides depend on statics that only its own draw will give.
    for (size_t i = 0; i < 2 && given->syntax->program.statics == NULL; i++) {
        const Object *wanted =
            object_resolve(declarations, &callee->statics, sort->applied.statics->items[i]);
        const Object *found = object_resolve(declarations, &(Map){0}, sides[i]);
        if (wanted == NULL || found == NULL || !has_same_extents(side_of(wanted), side_of(found))) {
            return false;
        }
    }
    return true;
}

static bool morphism_fits(Resolver *resolver, const Frame *callee, const Syntax *sort,
                          const Morphism *given) {
    const Side sides[] = {given->domain, given->codomain};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        const Object *wanted = object_resolve(resolver->program->declarations, &callee->statics,
                                              sort->applied.statics->items[i]);
        if (wanted == NULL || !has_same_extents(side_of(wanted), sides[i])) {
            return false;
        }
    }
    return true;
}

static const Static *resolve_morphism_static(Resolver *resolver, const Frame *callee,
                                             const Syntax *parameter, const Syntax *argument) {
    const Morphism *morphism = resolve_find_morphism(resolver, argument->text);
    if (morphism != NULL && morphism_fits(resolver, callee, parameter->pair.value, morphism)) {
        return ARENA_MAKE(resolver->arena, Static, .morphism = morphism);
    }
    const ProgramSymbol *given = resolve_find_program(resolver, argument->text);
    if (given != NULL
            ? given->failed
            : morphism == NULL && resolve_excuse(resolver, argument->text, argument->span)) {
        return NULL;
    }
    if (given == NULL || !program_fits(resolver, callee, parameter->pair.value, given)) {
        diagnose_error(
            resolver->diagnostics, argument->span, "static-argument",
            "`%s` must be a morphism or an earlier program whose sides have the shapes that `%s` "
            "declares",
            argument->text, parameter->pair.name->text);
        return NULL;
    }
    return ARENA_MAKE(resolver->arena, Static, .program = given);
}

static bool object_has_sort(const Object *object, const char *sort) {
    bool finite = true;
    VECTOR_EACH (factor, &object->factors) {
        finite = finite && (*factor)->kind == OBJECT_FINITE;
    }
    return object->axis != NULL && !text_equal(sort, finite ? "Space" : "FinSet");
}

const Static *resolve_static(Resolver *resolver, const Frame *callee, const Syntax *parameter,
                             const Syntax *argument) {
    const Syntax *sort = parameter->pair.value;
    if (static_is_morphism(parameter)) {
        return resolve_morphism_static(resolver, callee, parameter, argument);
    }
    const Object *object = NULL;
    if (argument->kind == SYNTAX_NAME) {
        object =
            object_resolve(resolver->program->declarations, &resolver->frame->statics, argument);
        if (object == NULL) {
            return NULL;
        }
    } else if (argument->kind == SYNTAX_INTEGER && strtoll(argument->text, NULL, 10) > 0) {
        object = object_make(resolver->arena, OBJECT_FINITE, NULL,
                             qiec_axis_unnamed(resolver->arena, strtoll(argument->text, NULL, 10)));
    }
    if (object == NULL || !object_has_sort(object, sort->text)) {
        diagnose_error(resolver->diagnostics, argument->span, "static-argument",
                       "`%s` takes %s, which this is not", parameter->pair.name->text,
                       text_equal(sort->text, "Space")    ? "a continuous space"
                       : text_equal(sort->text, "FinSet") ? "a finite set"
                                                          : "an object or a size of at least 1");
        return NULL;
    }
    return ARENA_MAKE(resolver->arena, Static, .object = object);
}
