// The axes that a step names: its annotation, `over` and `iid_over`.
#include <string.h>

#include "elab/program/extent.h"
#include "elab/program/resolve.h"

const QiecAxis *resolve_axis(Resolver *resolver, const Syntax *object) {
    Program *program = resolver->program;
    return extent_use(
        program, object_resolve_axis(program->declarations, &resolver->frame->statics, object));
}

bool resolve_axes(Resolver *resolver, const Syntax *option, QiecShape *axes) {
    if (option == NULL) {
        return true;
    }
    const Syntax *names = options_names(resolver->program->declarations, option);
    if (names == NULL || !qiec_rank_fits(names->count, option->span, resolver->diagnostics)) {
        return false;
    }
    const QiecAxis **items = ARENA_ARRAY(resolver->arena, const QiecAxis *, names->count);
    for (size_t i = 0; i < names->count; i++) {
        items[i] = resolve_axis(resolver, names->items[i]);
        if (items[i] == NULL) {
            return false;
        }
    }
    *axes = (QiecShape){items, names->count};
    return true;
}

bool resolve_names_axis(QiecShape axes, const QiecAxis *axis) {
    for (size_t i = 0; i < axes.rank; i++) {
        if (axes.items[i] == axis || qiec_axis_same_object(axes.items[i], axis)) {
            return true;
        }
    }
    return false;
}

bool resolve_plate(Resolver *resolver, const Syntax *step, WrittenDraw *draw) {
    QiecShape over = {0};
    QiecShape batch = {0};
    if (!resolve_axes(resolver, options_find(step->draw.options, "over"), &over) ||
        !resolve_axes(resolver, options_find(step->draw.options, "iid_over"), &batch)) {
        return false;
    }
    const QiecAxis *annotation = draw->annotation;
    size_t event_rank = strlen(draw->family->event);
    draw->has_axes = over.rank > 0 || batch.rank > 0 || (event_rank == 0 && annotation != NULL);
    if (!draw->has_axes) {
        return true;
    }
    if (step->draw.annotation != NULL && !resolve_names_axis(over, annotation) &&
        !resolve_names_axis(batch, annotation)) {
        if (batch.rank > 0) {
            diagnose_error(resolver->diagnostics, step->draw.annotation->span, "unused-annotation",
                           "the annotation %s is in neither `iid_over` nor `over`; add it to one, "
                           "or remove it",
                           qiec_axis_text(resolver->arena, annotation));
            return false;
        }
        batch = qiec_shape_of(resolver->arena, annotation);
    }
    size_t joining = event_rank <= 1 && over.rank > 1 ? over.rank - event_rank : 0;
    draw->batch = qiec_shape_join(resolver->arena, batch, qiec_shape_slice(over, 0, joining));
    draw->event = qiec_shape_slice(over, joining, over.rank);
    return true;
}
