// The model's signature, and the lines that turn each argument into a checked array. The checks
// matter to the density: later code drops the guards that an input's bounds make needless.
#include "renderers/common/extents.h"
#include "renderers/common/python/renderer.h"

const char *python_type(QiecElement element) {
    return element == ELEMENT_BOOL ? "bool" : element == ELEMENT_INT ? "int" : "float";
}

static void add_parameter(PythonRenderer *renderer, Buffer *parameters, Buffer *renamed,
                          const IrVariable *variable, bool optional) {
    const char *name = python_name(renderer, variable);
    code_list_add(parameters, name);
    buffer_add(parameters, optional ? "=None" : "");
    if (!text_equal(name, variable->name)) {
        code_list_add(renamed,
                      text_format(renderer->arena, "%s: \"%s\"",
                                  python_string(renderer->arena, variable->name).text, name));
    }
}

static bool has_default(const PythonRenderer *renderer, const IrInput *input) {
    return renderer->dialect->all_inputs_optional || input->role == ROLE_OBSERVATION;
}

// Python wants those with a default last.
static const IrInput **inputs_in_order(const PythonRenderer *renderer) {
    const IrInput **inputs =
        ARENA_ARRAY(renderer->arena, const IrInput *, renderer->model->inputs.count);
    size_t count = 0;
    for (int defaults = 0; defaults <= 1; defaults++) {
        VECTOR_EACH (input, &renderer->model->inputs) {
            if (has_default(renderer, input) == defaults) {
                inputs[count++] = input;
            }
        }
    }
    return inputs;
}

void python_open_model(PythonRenderer *renderer) {
    const IrModel *model = renderer->model;
    const IrInput **inputs = inputs_in_order(renderer);
    Buffer parameters = {.arena = renderer->arena};
    Buffer renamed = {.arena = renderer->arena};
    for (size_t i = 0; i < model->inputs.count; i++) {
        add_parameter(renderer, &parameters, &renamed, inputs[i]->variable,
                      has_default(renderer, inputs[i]));
    }
    if (model->extents.count > 0) {
        code_list_add(&parameters, "*");
    }
    VECTOR_EACH (extent, &model->extents) {
        add_parameter(renderer, &parameters, &renamed, extent->variable, true);
    }
    if (renderer->dialect->decorator != NULL) {
        writer_line(renderer->writer, "%s", renderer->dialect->decorator);
    }
    if (model->functions.count > 0 && renderer->dialect->calling_decorator != NULL) {
        writer_line(renderer->writer, "%s", renderer->dialect->calling_decorator);
    }
    if (renamed.size > 0) {
        writer_line(renderer->writer, "@_also_named({%s})", buffer_text(&renamed));
    }
    writer_open(renderer->writer, "def %s(%s):", renderer->dialect->function_name,
                buffer_text(&parameters));
}

static const char *size_from_indices(PythonRenderer *renderer, const IrExtent *extent) {
    Buffer maps = {.arena = renderer->arena};
    code_list_add(&maps, python_string(renderer->arena, extent->variable->name).text);
    VECTOR_EACH (map, &extent->indexed_by) {
        const char *name = python_name(renderer, *map);
        code_list_add(&maps, text_format(renderer->arena, "%s=%s", name, name));
    }
    return text_format(renderer->arena, "_count(%s)", buffer_text(&maps));
}

static const char *size_from_inputs(PythonRenderer *renderer, const IrExtent *extent,
                                    Showings showings) {
    Arena *arena = renderer->arena;
    Buffer sources = {.arena = arena};
    code_list_add(&sources, python_string(arena, extent->variable->name).text);
    const IrInput *input = NULL;
    VECTOR_EACH (showing, &showings) {
        // Each is a keyword, which cannot be repeated.
        if (showing->input == input) {
            continue;
        }
        input = showing->input;
        const char *name = python_name(renderer, input->variable);
        size_t rank = input->variable->shape.rank;
        size_t dimension = showing->dimension;
        if (input->role != ROLE_OBSERVATION && !input->shareable) {
            const char *label = python_string(arena, input->variable->name).text;
            return dimension == 0
                       ? text_format(arena, "_length(%s, %s)", label, name)
                       : text_format(arena, "_length(%s, %s, %zu)", label, name, dimension);
        }
        code_list_add(&sources,
                      text_format(arena, "%s=(%s, %zu, %zu)", name, name, rank, dimension));
    }
    return text_format(arena, "_size(%s)", buffer_text(&sources));
}

static void write_extent(PythonRenderer *renderer, const IrExtent *extent, Showings showings) {
    const char *name = python_name(renderer, extent->variable);
    bool from_indices = extent->input == NULL && extent->indexed_by.count > 0;
    writer_line(renderer->writer, "%s = _stated(%s, %s) or %s", name,
                python_string(renderer->arena, extent->variable->name).text, name,
                from_indices ? size_from_indices(renderer, extent)
                             : size_from_inputs(renderer, extent, showings));
}

void python_write_size_check(PythonRenderer *renderer, const IrStatement *site) {
    Arena *arena = renderer->arena;
    QiecShape shape = site->variable->shape;
    Buffer sizes = {.arena = arena};
    Map listed = {0};
    bool is_open = false;
    for (size_t i = 0; i < shape.rank; i++) {
        const QiecAxis *axis = shape.items[i];
        is_open |= !qiec_axis_is_literal(axis);
        const IrExtent *extent = axis->size == 0 && axis->binder != NULL
                                     ? map_get(&renderer->model->extents_by_name, axis->binder)
                                     : NULL;
        if (extent != NULL && extent->input == NULL && map_get(&listed, axis->binder) == NULL) {
            map_put(arena, &listed, axis->binder, axis);
            buffer_format(&sizes, ", %s=%zu", python_name(renderer, extent->variable), i);
        }
    }
    if (is_open && renderer->counters.count == 0) {
        writer_line(renderer->writer, "_fits(%s, %s, %s%s)", python_string(arena, site->label).text,
                    python_name(renderer, site->variable),
                    array_shape(&renderer->printer, shape).text, buffer_text(&sizes));
    }
}

// A Python number, and not the library's: inputs are checked before there is any graph.
static Code bound_code(PythonRenderer *renderer, const IrExpression *bound) {
    if (!ir_applies(bound, PRIMITIVE_MIN) && !ir_applies(bound, PRIMITIVE_MAX)) {
        return array_print(&renderer->printer, bound).code;
    }
    return CODE_CALL(renderer->arena, bound->primitive == PRIMITIVE_MIN ? "min" : "max",
                     bound_code(renderer, bound->operands.items[0]),
                     bound_code(renderer, bound->operands.items[1]));
}

static void write_conversion(PythonRenderer *renderer, const IrInput *input) {
    Arena *arena = renderer->arena;
    const IrVariable *variable = input->variable;
    const char *name = python_name(renderer, variable);
    const char *shape = array_shape(&renderer->printer, variable->shape).text;
    Buffer arguments = {.arena = arena};
    code_list_add(&arguments, python_string(arena, variable->name).text);
    code_list_add(&arguments,
                  input->shareable ? text_format(arena, "_per_row(%s, %s)", name, shape) : name);
    code_list_add(&arguments, python_type(variable->element));
    code_list_add(&arguments, shape);
    IrRange range = renderer->printer.ranges.by_variable[variable->id];
    if (input->support.lower != NULL) {
        buffer_format(&arguments, ", %s=%s", range.low_open ? "above" : "at_least",
                      bound_code(renderer, input->support.lower).text);
    }
    if (input->support.upper != NULL) {
        buffer_format(&arguments, ", %s=%s", range.high_open ? "below" : "at_most",
                      bound_code(renderer, input->support.upper).text);
    }
    writer_line(renderer->writer, "%s = _input(%s)", name, buffer_text(&arguments));
}

// NULL for a support that its bounds describe.
static const char *row_requirement(SupportKind kind) {
    switch (kind) {
    case SUPPORT_SIMPLEX:
        return "a simplex";
    case SUPPORT_CORRELATION_FACTOR:
        return "the factor of a correlation matrix";
    case SUPPORT_POSITIVE_DEFINITE:
        return "symmetric and positive definite";
    case SUPPORT_INTERVAL:
    case SUPPORT_COUNT:
    case SUPPORT_BOOLEAN:
    case SUPPORT_CLASSES:
    case SUPPORT_COMPOSITION:
        break;
    }
    return NULL;
}

static void write_row_check(PythonRenderer *renderer, const IrInput *input) {
    const char *requirement = row_requirement(input->support.kind);
    if (requirement == NULL) {
        return;
    }
    Arena *arena = renderer->arena;
    const char *message = text_format(arena, "%s must be %s", input->variable->name, requirement);
    Code test = CODE_FILL(arena, renderer->dialect->row_tests[input->support.kind],
                          code_atom(python_name(renderer, input->variable)));
    writer_line(renderer->writer, "_require(%s, %s)", test.text,
                python_string(arena, message).text);
}

void python_write_inputs(PythonRenderer *renderer) {
    Writer *writer = renderer->writer;
    ExtentIndex index = extent_index(renderer->arena, renderer->model);
    VECTOR_EACH (extent, &renderer->model->extents) {
        write_extent(renderer, extent, extent_showings(&index, extent));
    }
    const IrInput **inputs = inputs_in_order(renderer);
    for (size_t i = 0; i < renderer->model->inputs.count; i++) {
        const IrInput *input = inputs[i];
        bool optional = renderer->drawn_by[input->variable->id] != NULL;
        if (optional) {
            writer_open(writer, "if %s is not None:", python_name(renderer, input->variable));
        }
        write_conversion(renderer, input);
        write_row_check(renderer, input);
        if (optional) {
            writer_close(writer, NULL);
        }
    }
    if (renderer->model->inputs.count + renderer->model->extents.count > 0) {
        writer_blank(writer);
    }
}
