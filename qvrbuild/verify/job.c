// Values come from the reference machine alone. The IR supplies only the names that the output
// knows them by.
#include "qvrbuild/verify/job.h"

#include <math.h>
#include <string.h>

#include "base/map.h"
#include "qvrbuild/system/file.h"
#include "renderers/probe.h"

static void add_entry(Buffer *out, QiecElement element, Entry entry) {
    if (element == ELEMENT_BOOL || element == ELEMENT_INT) {
        buffer_add_integer(out, entry.integer);
    } else if (isfinite(entry.real)) {
        buffer_add_real(out, entry.real);
    } else if (isnan(entry.real)) {
        buffer_add(out, "NaN");
    } else {
        buffer_add(out, entry.real < 0 ? "-Infinity" : "Infinity");
    }
}

static void add_tensor(Buffer *out, Tensor tensor) {
    if (tensor.shape.rank == 0) {
        add_entry(out, tensor.element, tensor.entries[0]);
        return;
    }
    buffer_add(out, "[");
    for (size_t row = 0; row < tensor.shape.extents[0]; row++) {
        buffer_add(out, row > 0 ? "," : "");
        add_tensor(out, tensor_block(tensor, tensor.shape.rank - 1, row));
    }
    buffer_add(out, "]");
}

// Adds to a JSON object, which write_object closes. No name or label needs escaping.
static void add_member(Buffer *members, const char *name, Tensor value) {
    buffer_format(members, "%s\"%s\":", members->size > 0 ? "," : "", name);
    add_tensor(members, value);
}

typedef struct {
    Arena *lasting, *arena;
    Trial *trial;
    const IrModel *model;
} Job;

static void write_file(const Job *job, const char *name, Bytes contents) {
    const char *path = path_join(job->arena, job->trial->job, name);
    int error = file_replace(job->arena, path, contents);
    if (error != 0) {
        trial_close(job->trial, TRIAL_FAIL,
                    text_format(job->lasting, "cannot write `%s`: %s", path, strerror(error)));
    }
}

static void write_object(const Job *job, const char *name, const Buffer *members) {
    write_file(job, name, bytes_of(text_format(job->arena, "{%s}\n", buffer_text(members))));
}

static const char *output_name_of(const Job *job, const IrVariable *variable) {
    return job->model->variable_names[variable->id];
}

// From each name in the source to the name in the output, for the inputs that the output takes.
static Map input_names(const Job *job) {
    Map names = {0};
    VECTOR_EACH (extent, &job->model->extents) {
        if (extent->input == NULL || job->trial->target->probe->takes_every_extent) {
            map_put(job->arena, &names, extent->variable->name,
                    output_name_of(job, extent->variable));
        }
    }
    VECTOR_EACH (input, &job->model->inputs) {
        map_put(job->arena, &names, input->variable->name, output_name_of(job, input->variable));
    }
    return names;
}

static void write_data(const Job *job, const Inputs *inputs) {
    const QiecComputation *entry = inputs->entry;
    Map names = input_names(job);
    Buffer members = {.arena = job->arena};
    for (size_t i = 0; i < entry->extents.count; i++) {
        const char *name = map_get(&names, entry->extents.items[i].axis->binder);
        if (name != NULL) {
            add_member(&members, name, tensor_of_integer(job->arena, (int64_t)inputs->extents[i]));
        }
    }
    for (size_t i = 0; i < entry->parameters.count; i++) {
        const char *name = map_get(&names, entry->parameters.items[i].variable->name);
        if (name != NULL) {
            add_member(&members, name, inputs->values[i]);
        }
    }
    write_object(job, "data.json", &members);
}

// From each of the machine's addresses to the runtime's name for that latent.
static Map site_names(const Job *job) {
    Map names = {0};
    VECTOR_EACH (statement, &job->model->body) {
        if (statement->kind == IR_SAMPLE) {
            map_put(job->arena, &names, statement->address,
                    job->trial->target->probe->sites_by_label
                        ? statement->label
                        : output_name_of(job, statement->variable));
        }
    }
    return names;
}

// A latent that lowering lost is supplied all the same, and so is found missing.
static const char *site_name(const Map *names, const RunSite *site) {
    const char *name = map_get(names, site->address);
    return name != NULL ? name : site->address;
}

static void write_points(const Job *job, Reference reference) {
    Map names = site_names(job);
    for (size_t point = 0; point < reference.point_count; point++) {
        Buffer members = {.arena = job->arena};
        VECTOR_EACH (site, &reference.points[point].sites) {
            add_member(&members, site_name(&names, site), site->value);
        }
        write_object(job, text_format(job->arena, "point-%zu.json", point), &members);
        VECTOR_PUSH(job->lasting, &job->trial->reference, reference.points[point].log_joint);
    }
    VECTOR_EACH (site, &reference.points[0].sites) {
        VECTOR_PUSH(job->lasting, &job->trial->sites,
                    text_format(job->lasting, "%s", site_name(&names, site)));
    }
}

void job_write(Arena *lasting, Arena *arena, Trial *trial, Rendering rendering,
               Reference reference) {
    Job job = {.lasting = lasting, .arena = arena, .trial = trial, .model = rendering.model};
    write_file(&job, text_format(arena, "model.%s", trial->target->extension), rendering.text);
    trial->load = 1 + rendering.text.size / trial->target->probe->job_bytes;
    write_data(&job, reference.inputs);
    write_points(&job, reference);
}
