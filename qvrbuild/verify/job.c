#include "qvrbuild/verify/job.h"

#include <string.h>

#include "qvrbuild/series.h"
#include "qvrbuild/system/file.h"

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
            VECTOR_PUSH(lasting, &addresses, text_keep(lasting, (*site)->address));
        }
        VECTOR_PUSH(lasting, &trial->latents,
                    (Latent){.name = text_keep(lasting, value->name),
                             .addresses = addresses,
                             .part = value->site->part,
                             .stands_in = value->site->stands_in_for != NULL,
                             .is_real = value->variable->element == ELEMENT_REAL,
                             .count = value->count});
    }
    VECTOR_EACH (site, &run->sites) {
        if (map_get(&held, site->address) == NULL) {
            VECTOR_PUSH(lasting, &trial->latents,
                        (Latent){.name = text_keep(lasting, site->address)});
        }
    }
}

void job_write(Arena *lasting, Arena *arena, Trial *trial, Rendering rendering,
               Reference reference) {
    const Probe *probe = trial->target->probe;
    ProbeJob job = reference_job(arena, reference, rendering.model, probe);
    write_file(lasting, arena, trial, text_format(arena, "model.%s", trial->target->extension),
               rendering.text);
    write_file(
        lasting, arena, trial, "data.json",
        bytes_of((probe->takes_every_extent ? data_json_with_extents : data_json)(arena, &job)));
    for (size_t i = 0; i < job.point_count; i++) {
        write_file(lasting, arena, trial, text_format(arena, "point-%zu.json", i),
                   bytes_of(data_json_object(arena, job.points[i])));
        VECTOR_PUSH(lasting, &trial->reference, reference.points[i].log_joint);
    }
    if (probe->describe != NULL) {
        write_file(lasting, arena, trial, "description", bytes_of(probe->describe(arena, &job)));
    }
    trial->predicted_offset = probe->offset != NULL ? probe->offset(&job) : 0;
    trial->load = 1 + rendering.text.size / probe->job_bytes;
    expect_latents(lasting, arena, trial, job.points[0], &reference.points[0]);
}
