#include "qvrbuild/verify/job.h"

#include <math.h>
#include <string.h>

#include "qvrbuild/series.h"
#include "qvrbuild/system/file.h"

static void add_entry(Buffer *out, QiecElement element, double entry) {
    if (isnan(entry)) {
        buffer_add(out, "NaN");
    } else if (isinf(entry)) {
        buffer_add(out, entry < 0 ? "-Infinity" : "Infinity");
    } else if (element == ELEMENT_REAL) {
        buffer_add_real(out, entry);
    } else {
        buffer_format(out, "%.0f", entry);
    }
}

// Adds the block that starts at `entry` and has the axes from `axis` on. Gives where it ends.
static const double *add_block(Buffer *out, const ProbeValue *value, size_t axis,
                               const double *entry) {
    if (axis == value->rank) {
        add_entry(out, value->variable->element, *entry);
        return entry + 1;
    }
    buffer_add(out, "[");
    for (size_t row = 0; row < value->extents[axis]; row++) {
        buffer_add(out, row > 0 ? "," : "");
        entry = add_block(out, value, axis + 1, entry);
    }
    buffer_add(out, "]");
    return entry;
}

// No name or label needs escaping.
static Bytes object_of(Arena *arena, ProbeValues values) {
    Buffer out = {.arena = arena};
    buffer_add(&out, "{");
    VECTOR_EACH (value, &values) {
        buffer_format(&out, "%s\"%s\":", value == values.items ? "" : ",", value->name);
        add_block(&out, value, 0, value->entries);
    }
    buffer_add(&out, "}\n");
    return buffer_bytes(&out);
}

static ProbeValues data_of(Arena *arena, const ProbeJob *job, const Probe *probe) {
    ProbeValues data = {0};
    for (size_t i = 0; i < job->extents.count; i++) {
        if (probe->takes_every_extent || job->model->extents.items[i].input == NULL) {
            VECTOR_PUSH(arena, &data, job->extents.items[i]);
        }
    }
    VECTOR_EACH (input, &job->inputs) {
        VECTOR_PUSH(arena, &data, *input);
    }
    return data;
}

static void write_file(Arena *lasting, Arena *arena, Trial *trial, const char *name, Bytes text) {
    const char *path = path_join(arena, trial->job, name);
    int error = file_replace(arena, path, text);
    if (error != 0) {
        trial_close(trial, TRIAL_FAIL,
                    text_format(lasting, "cannot write `%s`: %s", path, strerror(error)));
    }
}

// A site that lowering lost is expected all the same, and so is found missing.
static void expect_latents(Arena *lasting, Arena *arena, Trial *trial, ProbeValues point,
                           const Run *run) {
    Map sites = series_by_address(arena, run);
    Map held = {0};
    VECTOR_EACH (value, &point) {
        const Series *series = map_get(&sites, value->site->address);
        Texts addresses = {0};
        VECTOR_EACH (site, &series->visits) {
            map_put(arena, &held, (*site)->address, value);
            VECTOR_PUSH(lasting, &addresses, text_format(lasting, "%s", (*site)->address));
        }
        VECTOR_PUSH(lasting, &trial->latents,
                    (Latent){.name = text_format(lasting, "%s", value->name),
                             .addresses = addresses,
                             .part = value->site->part,
                             .stands_in = value->site->stands_in_for != NULL,
                             .is_real = value->variable->element == ELEMENT_REAL,
                             .count = value->count});
    }
    VECTOR_EACH (site, &run->sites) {
        if (map_get(&held, site->address) == NULL) {
            VECTOR_PUSH(lasting, &trial->latents,
                        (Latent){.name = text_format(lasting, "%s", site->address)});
        }
    }
}

void job_write(Arena *lasting, Arena *arena, Trial *trial, Rendering rendering,
               Reference reference) {
    const Probe *probe = trial->target->probe;
    ProbeJob job = reference_job(arena, reference, rendering.model, probe);
    write_file(lasting, arena, trial, text_format(arena, "model.%s", trial->target->extension),
               rendering.text);
    write_file(lasting, arena, trial, "data.json", object_of(arena, data_of(arena, &job, probe)));
    for (size_t i = 0; i < job.point_count; i++) {
        write_file(lasting, arena, trial, text_format(arena, "point-%zu.json", i),
                   object_of(arena, job.points[i]));
        VECTOR_PUSH(lasting, &trial->reference, reference.points[i].log_joint);
    }
    if (probe->describe != NULL) {
        write_file(lasting, arena, trial, "description", bytes_of(probe->describe(arena, &job)));
    }
    trial->predicted_offset = probe->offset != NULL ? probe->offset(&job) : 0;
    trial->load = 1 + rendering.text.size / probe->job_bytes;
    expect_latents(lasting, arena, trial, job.points[0], &reference.points[0]);
}
