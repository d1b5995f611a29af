// The model's signature, and the lines that turn each argument into a checked array. The checks
// matter to the density: later code drops the guards that an input's bounds make needless.
#include "renderers/numpyro/renderer.h"

static const char *name_of(const Renderer *renderer, const IrVariable *variable) {
    return renderer->model->variable_names[variable->id];
}

static void add_item(Buffer *list, const char *item) {
    buffer_add(list, list->size > 0 ? ", " : "");
    buffer_add(list, item);
}

static void add_parameter(Renderer *renderer, Buffer *parameters, Buffer *renamed,
                          const IrVariable *variable, bool optional) {
    const char *name = name_of(renderer, variable);
    add_item(parameters, name);
    buffer_add(parameters, optional ? "=None" : "");
    if (!text_equal(name, variable->name)) {
        add_item(renamed, text_format(renderer->arena, "%s: \"%s\"",
                                      python_string(renderer->arena, variable->name).text, name));
    }
}

// As upstream has it, observations come last, so that they can have a default.
static const IrInput **inputs_in_order(const Renderer *renderer) {
    const IrInput **inputs =
        ARENA_ARRAY(renderer->arena, const IrInput *, renderer->model->inputs.count);
    size_t count = 0;
    for (int observations = 0; observations <= 1; observations++) {
        VECTOR_EACH (input, &renderer->model->inputs) {
            if ((input->role == ROLE_OBSERVATION) == observations) {
                inputs[count++] = input;
            }
        }
    }
    return inputs;
}

void numpyro_open_function(Renderer *renderer) {
    const IrModel *model = renderer->model;
    const IrInput **inputs = inputs_in_order(renderer);
    Buffer parameters = {.arena = renderer->arena};
    Buffer renamed = {.arena = renderer->arena};
    for (size_t i = 0; i < model->inputs.count; i++) {
        add_parameter(renderer, &parameters, &renamed, inputs[i]->variable,
                      inputs[i]->role == ROLE_OBSERVATION);
    }
    if (model->extents.count > 0) {
        add_item(&parameters, "*");
    }
    VECTOR_EACH (extent, &model->extents) {
        add_parameter(renderer, &parameters, &renamed, extent->variable, true);
    }
    if (renamed.size > 0) {
        writer_line(&renderer->writer, "@_also_named({%s})", buffer_text(&renamed));
    }
    writer_open(&renderer->writer, "def model(%s):", buffer_text(&parameters));
}

// The first dimension of the input that has the extent, or its rank.
static size_t dimension_with(const IrInput *input, const IrExtent *extent) {
    QiecShape shape = input->variable->shape;
    size_t dimension = 0;
    while (dimension < shape.rank &&
           (shape.items[dimension]->size > 0 ||
            !text_equal(shape.items[dimension]->binder, extent->variable->name))) {
        dimension++;
    }
    return dimension;
}

static const char *size_from_indices(Renderer *renderer, const IrExtent *extent) {
    Buffer largest = {.arena = renderer->arena};
    VECTOR_EACH (map, &extent->indexed_by) {
        add_item(&largest, text_format(renderer->arena, "np.max(%s)", name_of(renderer, *map)));
    }
    return text_format(renderer->arena,
                       extent->indexed_by.count == 1 ? "int(%s) + 1" : "int(max(%s)) + 1",
                       buffer_text(&largest));
}

static const char *size_from_inputs(Renderer *renderer, const IrExtent *extent) {
    Arena *arena = renderer->arena;
    Buffer sources = {.arena = arena};
    add_item(&sources, python_string(arena, extent->variable->name).text);
    VECTOR_EACH (input, &renderer->model->inputs) {
        const char *name = name_of(renderer, input->variable);
        size_t rank = input->variable->shape.rank;
        size_t dimension = dimension_with(input, extent);
        if (dimension == rank) {
            continue;
        }
        if (input->role != ROLE_OBSERVATION && !input->shareable) {
            return dimension == 0 ? text_format(arena, "len(%s)", name)
                                  : text_format(arena, "np.shape(%s)[%zu]", name, dimension);
        }
        add_item(&sources, text_format(arena, "(%s, %zu, %zu)", name, rank, dimension));
    }
    return text_format(arena, "_size(%s)", buffer_text(&sources));
}

static void write_extent(Renderer *renderer, const IrExtent *extent) {
    const char *name = name_of(renderer, extent->variable);
    bool from_indices = extent->input == NULL && extent->indexed_by.count > 0;
    writer_line(&renderer->writer, "%s = %s or %s", name, name,
                from_indices ? size_from_indices(renderer, extent)
                             : size_from_inputs(renderer, extent));
}

static Code bound_code(Renderer *renderer, const IrExpression *bound) {
    return bound == NULL ? (Code){0} : array_print(&renderer->printer, bound).code;
}

static void write_conversion(Renderer *renderer, const IrInput *input) {
    Arena *arena = renderer->arena;
    const IrVariable *variable = input->variable;
    const char *name = name_of(renderer, variable);
    const char *shape = array_shape(&renderer->printer, variable->shape).text;
    Buffer arguments = {.arena = arena};
    add_item(&arguments, python_string(arena, variable->name).text);
    add_item(&arguments,
             input->shareable ? text_format(arena, "_per_row(%s, %s)", name, shape) : name);
    add_item(&arguments, variable->element == ELEMENT_BOOL  ? "bool"
                         : variable->element == ELEMENT_INT ? "int"
                                                            : "float");
    add_item(&arguments, shape);
    IrRange range = renderer->printer.ranges.by_variable[variable->id];
    if (input->support.lower != NULL) {
        buffer_format(&arguments, ", %s=%s", range.low_open ? "above" : "at_least",
                      bound_code(renderer, input->support.lower).text);
    }
    if (input->support.upper != NULL) {
        buffer_format(&arguments, ", %s=%s", range.high_open ? "below" : "at_most",
                      bound_code(renderer, input->support.upper).text);
    }
    writer_line(&renderer->writer, "%s = _input(%s)", name, buffer_text(&arguments));
}

static void write_row_check(Renderer *renderer, const IrInput *input) {
    IrSupport support = input->support;
    if (support.kind != SUPPORT_SIMPLEX && support.kind != SUPPORT_CORRELATION_FACTOR) {
        return;
    }
    Arena *arena = renderer->arena;
    const char *message = text_format(
        arena, "%s must be %s", input->variable->name,
        support.kind == SUPPORT_SIMPLEX ? "a simplex" : "the factor of a correlation matrix");
    writer_line(&renderer->writer, "_require(%s(%s), %s)",
                numpyro_constraint(arena, support, (Code){0}, (Code){0}).text,
                name_of(renderer, input->variable), python_string(arena, message).text);
}

void numpyro_write_inputs(Renderer *renderer) {
    Writer *writer = &renderer->writer;
    VECTOR_EACH (extent, &renderer->model->extents) {
        write_extent(renderer, extent);
    }
    const IrInput **inputs = inputs_in_order(renderer);
    for (size_t i = 0; i < renderer->model->inputs.count; i++) {
        const IrInput *input = inputs[i];
        bool optional = renderer->drawn_by[input->variable->id] != NULL;
        if (optional) {
            writer_open(writer, "if %s is not None:", name_of(renderer, input->variable));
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
