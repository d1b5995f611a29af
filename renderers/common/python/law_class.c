#include "renderers/common/python/law_class.h"

#include <string.h>

static void write_method(PythonRenderer *renderer, const IrModel *function, const char *name,
                         const char *first) {
    writer_blank(renderer->writer);
    writer_line(renderer->writer, "@staticmethod");
    python_write_function(renderer, function, name, first);
}

static size_t row_axes(const IrDefinedLaw *law) {
    return law->is_path ? 0 : 1;
}

void python_write_law_class(PythonRenderer *renderer, const IrDefinedLaw *law) {
    Arena *arena = renderer->arena;
    size_t count = law->draw->inputs.count;
    Code *ranks = ARENA_ARRAY(arena, Code, count);
    for (size_t i = 0; i < count; i++) {
        size_t rank = law->draw->inputs.items[i].variable->shape.rank;
        ranks[i] = code_integer(arena, (int64_t)(rank - row_axes(law)));
    }
    writer_open(renderer->writer, "class %s(%s):", law->name, law->is_path ? "_Path" : "_Law");
    writer_line(renderer->writer, "ranks, element = %s, %s", code_tuple(arena, ranks, count).text,
                python_type(law->draw->results.items[0].variable->element));
    write_method(renderer, law->density, law->is_path ? "path_density" : "density", "");
    write_method(renderer, law->draw, law->is_path ? "draw_path" : "draw", "_noise");
    writer_close(renderer->writer, NULL);
}

void python_write_joint_class(PythonRenderer *renderer, const IrDefinedLaw *law) {
    const IrInput *point = &law->density->inputs.items[law->density->inputs.count - 1];
    writer_open(renderer->writer, "class %s(_Joint):", law->name);
    writer_line(renderer->writer, "element = %s", python_type(point->variable->element));
    write_method(renderer, law->density, "density", "");
    if (law->draw != NULL) {
        write_method(renderer, law->draw, "draw", "_noise");
    }
    writer_close(renderer->writer, NULL);
}

// A `_Joint` has a term for each entry along its first axis, unless it is told otherwise.
static bool has_usual_terms(const IrStatement *site) {
    size_t rank = site->defined->event.rank;
    return !python_has_grouped_terms(site) && site->defined->terms.rank == (rank > 0);
}

const char *python_law_class_arguments(PythonRenderer *renderer, const IrStatement *site,
                                       const Code *operands) {
    Arena *arena = renderer->arena;
    const IrDefinedLaw *law = site->defined;
    Codes arguments = {0};
    for (size_t i = 0; i < site->law->operands.count; i++) {
        VECTOR_PUSH(arena, &arguments, operands[i]);
    }
    size_t count = law->density->extents.count - row_axes(law);
    Code *extents = ARENA_ARRAY(arena, Code, count);
    for (size_t i = 0; i < count; i++) {
        QiecAxis axis = {.binder = law->density->extents.items[i + row_axes(law)].variable->name};
        extents[i] = array_extent(&renderer->printer, &axis);
    }
    if (count > 0) {
        VECTOR_PUSH(arena, &arguments,
                    CODE_FILL(arena, "extents=$1", code_tuple(arena, extents, count)));
    }
    QiecShape event = python_site_event(arena, site);
    if (event.rank > 0) {
        VECTOR_PUSH(arena, &arguments,
                    CODE_FILL(arena, "event=$1", array_shape(&renderer->printer, event)));
    }
    if (python_is_joint(site) && !has_usual_terms(site)) {
        VECTOR_PUSH(arena, &arguments,
                    CODE_FILL(arena, "terms=$1", array_shape(&renderer->printer, law->terms)));
    }
    return code_list(arena, arguments.items, arguments.count);
}

static const char *bound_argument(PythonRenderer *renderer, const IrStatement *site,
                                  const char *keyword, const IrExpression *bound) {
    return bound == NULL ? ""
                         : text_format(renderer->arena, ", %s=%s", keyword,
                                       python_aligned(renderer, bound, site->indices).text);
}

const char *python_bound_arguments(PythonRenderer *renderer, const IrStatement *site) {
    const char *lower = bound_argument(renderer, site, "lower", site->support.lower);
    const char *upper = bound_argument(renderer, site, "upper", site->support.upper);
    return text_format(renderer->arena, "%s%s", lower, upper);
}

const char *python_call_arguments(Arena *arena, Code call) {
    const char *start = strchr(call.text, '(') + 1;
    return text_copy(arena, start, strlen(start) - 1);
}
