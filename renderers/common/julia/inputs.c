// The model's parameters, and the function that makes each a checked array. The checks matter to
// the density: later code drops the guards that an input's bounds make needless.
#include <stdlib.h>
#include <string.h>

#include "renderers/common/extents.h"
#include "renderers/common/julia/renderer.h"

static const char *name_of(const JuliaRenderer *renderer, const IrVariable *variable) {
    return renderer->model->variable_names[variable->id];
}

bool julia_is_optional(const JuliaRenderer *renderer, const IrVariable *input) {
    return renderer->variables[input->id].is_optional;
}

// What is generated does not keep an observation from being left out.
static void study_observations(JuliaRenderer *renderer) {
    JuliaBody body = julia_split_body(renderer);
    const size_t *reads = ir_count_reads(renderer->arena, renderer->model, &body.density);
    VECTOR_EACH (statement, &body.density) {
        const IrVariable *input = ir_observed_input(renderer->arena, statement);
        if (input == NULL) {
            continue;
        }
        JuliaVariable *known = &renderer->variables[input->id];
        known->observed_at = known->observed_at != NULL ? known->observed_at : statement;
        known->is_optional = reads[input->id] == 1;
        Support support = statement->law->family->support;
        IrRange range = renderer->ranges.by_variable[input->id];
        double lower = 0, upper = 0;
        known->excludes_lower |= support.lower_open && julia_is_fixed_end(support.lower, &lower) &&
                                 range.low == lower && statement->defined == NULL;
        known->excludes_upper |= support.upper_open && julia_is_fixed_end(support.upper, &upper) &&
                                 range.high == upper && statement->defined == NULL;
    }
}

static int compare_names(const void *left, const void *right) {
    const IrVariable *first = *(const IrVariable *const *)left;
    const IrVariable *second = *(const IrVariable *const *)right;
    int order = strcmp(first->name, second->name);
    return order != 0 ? order : first->id < second->id ? -1 : 1;
}

// Upstream's order for these targets.
static void find_parameters(JuliaRenderer *renderer) {
    JuliaVariables *parameters = &renderer->parameters;
    VECTOR_EACH (input, &renderer->model->inputs) {
        VECTOR_PUSH(renderer->arena, parameters, input->variable);
    }
    if (parameters->count > 0) {
        qsort((void *)parameters->items, parameters->count, sizeof(const IrVariable *),
              compare_names);
    }
    VECTOR_EACH (extent, &renderer->model->extents) {
        VECTOR_PUSH(renderer->arena, parameters, extent->variable);
    }
}

const char *julia_parameters(JuliaRenderer *renderer, size_t start, size_t end,
                             const char *suffix) {
    Buffer list = {.arena = renderer->arena};
    for (size_t i = start; i < end; i++) {
        const IrVariable *parameter = renderer->parameters.items[i];
        code_list_add(&list, name_of(renderer, parameter));
        buffer_add(&list, parameter->origin == ORIGIN_EXTENT ? suffix : "");
    }
    return buffer_text(&list);
}

// `(name, input, rank, dimension)` for each input that may show the extent, up to the first that
// must.
static void add_size_sources(JuliaRenderer *renderer, Buffer *arguments, Showings showings) {
    VECTOR_EACH (showing, &showings) {
        const IrVariable *variable = showing->input->variable;
        buffer_format(arguments, ", (%s, %s, %zu, %zu)",
                      julia_string(renderer->arena, variable->name).text,
                      name_of(renderer, variable), variable->shape.rank, showing->dimension + 1);
        if (!showing->input->shareable && !julia_is_optional(renderer, variable)) {
            return;
        }
    }
}

static void write_extent(JuliaRenderer *renderer, const IrExtent *extent, Showings showings) {
    const char *name = name_of(renderer, extent->variable);
    Buffer arguments = {.arena = renderer->arena};
    code_list_add(&arguments, julia_string(renderer->arena, extent->variable->name).text);
    code_list_add(&arguments, name);
    bool from_indices = extent->input == NULL && extent->indexed_by.count > 0;
    if (from_indices) {
        VECTOR_EACH (map, &extent->indexed_by) {
            code_list_add(&arguments, name_of(renderer, *map));
        }
    } else {
        add_size_sources(renderer, &arguments, showings);
    }
    writer_line(renderer->writer, "%s = %s(%s)", name, from_indices ? "qvr_groups" : "qvr_size",
                buffer_text(&arguments));
}

static void add_bound(JuliaRenderer *renderer, Buffer *options, const char *keyword,
                      const IrExpression *bound) {
    if (bound != NULL) {
        code_list_add(options, keyword);
        buffer_add(options, scalar_print(&renderer->printer, bound).text);
    }
}

static const char *structure_option(SupportKind kind) {
    switch (kind) {
    case SUPPORT_SIMPLEX:
        return "check = qvr_check_simplex";
    case SUPPORT_CORRELATION_FACTOR:
        return "check = qvr_check_factor";
    case SUPPORT_POSITIVE_DEFINITE:
        return "check = qvr_check_definite";
    case SUPPORT_INTERVAL:
    case SUPPORT_COUNT:
    case SUPPORT_BOOLEAN:
    case SUPPORT_CLASSES:
    case SUPPORT_COMPOSITION:
        break;
    }
    return NULL;
}

static void write_input(JuliaRenderer *renderer, const IrInput *input) {
    const IrVariable *variable = input->variable;
    const JuliaVariable *known = &renderer->variables[variable->id];
    Buffer options = {.arena = renderer->arena};
    add_bound(renderer, &options,
              known->excludes_lower ? "above = " : "at_least = ", input->support.lower);
    add_bound(renderer, &options,
              known->excludes_upper ? "below = " : "at_most = ", input->support.upper);
    const char *const flags[] = {structure_option(input->support.kind),
                                 input->shareable ? "shareable = true" : NULL,
                                 julia_is_optional(renderer, variable) ? "optional = true" : NULL};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (flags[i] != NULL) {
            code_list_add(&options, flags[i]);
        }
    }
    const char *name = name_of(renderer, variable);
    writer_origin(renderer->writer, variable->span);
    writer_line(renderer->writer, "%s = qvr_input(%s, %s, %s%s%s%s%s)", name,
                julia_string(renderer->arena, variable->name).text, name,
                julia_type(variable->element), variable->shape.rank > 0 ? ", " : "",
                julia_extents(renderer, variable->shape), options.size > 0 ? "; " : "",
                buffer_text(&options));
}

void julia_write_inputs(JuliaRenderer *renderer) {
    study_observations(renderer);
    find_parameters(renderer);
    size_t count = renderer->parameters.count;
    if (count == 0) {
        return;
    }
    const char *parameters = julia_parameters(renderer, 0, count, "");
    writer_origin(renderer->writer, renderer->model->span);
    writer_open(renderer->writer, "function qvr_inputs(%s)", parameters);
    ExtentIndex index = extent_index(renderer->arena, renderer->model);
    VECTOR_EACH (extent, &renderer->model->extents) {
        write_extent(renderer, extent, extent_showings(&index, extent));
    }
    VECTOR_EACH (input, &renderer->model->inputs) {
        write_input(renderer, input);
    }
    writer_line(renderer->writer, "return (%s%s)", parameters, count == 1 ? "," : "");
    writer_close(renderer->writer, "end");
    writer_blank(renderer->writer);
}

// `"end" => :end_` for each parameter whose name was changed, unless another has that name now.
static const char *aliases(JuliaRenderer *renderer) {
    Arena *arena = renderer->arena;
    Map taken = {0};
    VECTOR_EACH (parameter, &renderer->parameters) {
        map_put(arena, &taken, name_of(renderer, *parameter), *parameter);
    }
    Buffer list = {.arena = arena};
    VECTOR_EACH (parameter, &renderer->parameters) {
        if (map_get(&taken, (*parameter)->name) == NULL) {
            buffer_format(&list, ", %s => :%s", julia_string(arena, (*parameter)->name).text,
                          name_of(renderer, *parameter));
        }
    }
    return buffer_text(&list);
}

void julia_write_keywords(JuliaRenderer *renderer, const char *function, const char *value) {
    Buffer keywords = {.arena = renderer->arena};
    VECTOR_EACH (parameter, &renderer->parameters) {
        code_list_add(&keywords, name_of(renderer, *parameter));
        buffer_add(&keywords, (*parameter)->origin == ORIGIN_EXTENT     ? " = nothing"
                              : julia_is_optional(renderer, *parameter) ? " = missing"
                                                                        : "");
    }
    const char *renamed = aliases(renderer);
    writer_line(renderer->writer, "%s(%s%s) = %s", *renamed != '\0' ? "qvr_by_name" : function,
                keywords.size > 0 ? "; " : "", buffer_text(&keywords), value);
    if (*renamed != '\0') {
        writer_line(renderer->writer, "%s(; named...) = qvr_by_name(; qvr_respell(named%s)...)",
                    function, renamed);
    }
}
