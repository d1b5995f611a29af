#include "qvrbuild/reference.h"

#include "ir/expression.h"
#include "machine/simulate.h"
#include "qvrbuild/part.h"
#include "qvrbuild/series.h"

Reference reference_at(Arena *arena, const Inputs *inputs, const json_t *points, uint64_t seed,
                       Diagnostics *diagnostics) {
    size_t count = json_array_size(points);
    Run *runs = ARENA_ARRAY(arena, Run, count);
    for (size_t i = 0; i < count; i++) {
        RunOptions options = {.sites = json_array_get(points, i), .seed = seed + i, .bounds = true};
        const Run *run = machine_run(arena, inputs, options, diagnostics);
        if (run == NULL) {
            return (Reference){0};
        }
        runs[i] = *run;
    }
    return (Reference){inputs, runs, count};
}

Reference reference_simulate(Arena *arena, const Inputs *inputs, size_t count, uint64_t seed,
                             Diagnostics *diagnostics) {
    const Run *runs = simulate_points(arena, inputs, count, seed, diagnostics);
    json_t *points = json_array();
    for (size_t i = 0; runs != NULL && i < count; i++) {
        json_array_append_new(points, run_sites_to_json(arena, &runs[i]));
    }
    Reference reference =
        runs == NULL ? (Reference){0} : reference_at(arena, inputs, points, seed, diagnostics);
    json_decref(points);
    return reference;
}

static ProbeValue value_of(Arena *arena, const IrModel *model, const IrVariable *variable,
                           Tensor tensor) {
    return (ProbeValue){.name = model->variable_names[variable->id],
                        .variable = variable,
                        .extents = tensor.shape.extents,
                        .rank = tensor.shape.rank,
                        .entries = tensor_numbers(arena, tensor),
                        .count = tensor.count};
}

static ProbeValues extents_of(Arena *arena, const Inputs *inputs, const IrModel *model) {
    Map sizes = {0};
    for (size_t i = 0; i < inputs->entry->extents.count; i++) {
        map_put(arena, &sizes, inputs->entry->extents.items[i].axis->binder, &inputs->extents[i]);
    }
    ProbeValues values = {0};
    VECTOR_EACH (extent, &model->extents) {
        const size_t *size = map_get(&sizes, extent->variable->name);
        if (size != NULL) {
            Tensor tensor = tensor_of_integer(arena, (int64_t)*size);
            VECTOR_PUSH(arena, &values, value_of(arena, model, extent->variable, tensor));
        }
    }
    return values;
}

static ProbeValues inputs_of(Arena *arena, const Inputs *inputs, const IrModel *model,
                             bool with_drafts) {
    Map tensors = {0};
    for (size_t i = 0; i < inputs->entry->parameters.count; i++) {
        map_put(arena, &tensors, inputs->entry->parameters.items[i].variable->name,
                &inputs->values[i]);
    }
    ProbeValues values = {0};
    VECTOR_EACH (input, &model->inputs) {
        const Tensor *tensor = map_get(&tensors, input->variable->name);
        if (tensor != NULL && (with_drafts || !tensor->is_draft)) {
            VECTOR_PUSH(arena, &values, value_of(arena, model, input->variable, *tensor));
        }
    }
    return values;
}

static ProbeValues point_of(Arena *arena, const Run *run, const IrModel *model, bool by_label) {
    Map sites = series_by_address(arena, run);
    IrStatements all = ir_all_statements(arena, &model->body);
    ProbeValues values = {0};
    VECTOR_EACH (each, &all) {
        const IrStatement *statement = *each;
        const Series *site =
            statement->kind == IR_SAMPLE ? map_get(&sites, statement->address) : NULL;
        if (site != NULL) {
            ProbeValue value = value_of(arena, model, statement->variable,
                                        part_take(arena, &site->whole, statement->part));
            value.name = by_label ? statement->label : value.name;
            value.site = statement;
            VECTOR_PUSH(arena, &values, value);
        }
    }
    return values;
}

ProbeJob reference_job(Arena *arena, Reference reference, const IrModel *model,
                       const Probe *probe) {
    ProbeValues *points = ARENA_ARRAY(arena, ProbeValues, reference.point_count);
    for (size_t i = 0; i < reference.point_count; i++) {
        points[i] = point_of(arena, &reference.points[i], model, probe->sites_by_label);
    }
    return (ProbeJob){.model = model,
                      .extents = extents_of(arena, reference.inputs, model),
                      .inputs = inputs_of(arena, reference.inputs, model, true),
                      .points = points,
                      .point_count = reference.point_count};
}

ProbeJob reference_data(Arena *arena, const Inputs *inputs, const IrModel *model) {
    return (ProbeJob){.model = model,
                      .extents = extents_of(arena, inputs, model),
                      .inputs = inputs_of(arena, inputs, model, false)};
}
