// Runs the probes. A runtime is slow to start, so jobs go to it in batches.
#include <string.h>

#include "base/limits.h"
#include "qvrbuild/caching/extras.h"
#include "qvrbuild/system/file.h"
#include "qvrbuild/system/tool.h"
#include "qvrbuild/verify/order.h"
#include "qvrbuild/verify/verification.h"
#include "renderers/probe.h"

typedef VECTOR(Trial *) Pending;

static Pending pending_for(Verification *verification, const Target *target) {
    Pending pending = {0};
    VECTOR_EACH (trial, &verification->trials) {
        if (trial->target == target && trial->status == TRIAL_PENDING) {
            VECTOR_PUSH(verification->arena, &pending, trial);
        }
    }
    return pending;
}

// One message stands for all the target's trials, at a module that insists on checks if any does.
static void skip(const Verification *verification, const Target *target, Pending pending,
                 const char *reason) {
    const ModuleSettings *insisting = NULL;
    VECTOR_EACH (trial, &pending) {
        trial_close(*trial, TRIAL_SKIPPED, reason);
        if ((*trial)->module->settings->checks == CHECKS_REQUIRED) {
            insisting = (*trial)->module->settings;
        }
    }
    const char *message =
        text_format(verification->arena, "%s was not verified: %s", target->name, reason);
    if (insisting == NULL) {
        report_warning(verification->report, PLACE_COMMAND, "runtime-missing", "%s", message);
    } else {
        report_error(verification->report, STATUS_USAGE,
                     project_place(verification->project, insisting->checks_span),
                     "runtime-missing", "%s", message);
    }
}

static const char *kept_folder(const Verification *verification, const Target *target) {
    return probe_folder(verification->arena, verification->project->cache_folder, target->name,
                        verification->cache.read_only, verification->queue.scratch);
}

// Batches are as few as the probe allows, and of about the same load.
static void add_batches(Verification *verification, Pending pending, ProbeOrder order) {
    size_t total = 0;
    VECTOR_EACH (trial, &pending) {
        total += (*trial)->load;
    }
    size_t batches = 1 + (total - 1) / order.target->probe->jobs_per_start;
    size_t load_each = 1 + (total - 1) / batches;
    Lane lane = {.batch_size = SIZE_MAX};
    size_t before = 0;
    VECTOR_EACH (trial, &pending) {
        order.folder = (*trial)->job;
        queue_add(&verification->queue, &lane, *trial,
                  probe_order_encode(verification->arena, &order));
        if ((before + (*trial)->load) / load_each > before / load_each) {
            lane.open = NULL;
        }
        before += (*trial)->load;
    }
}

static const char *beside_jobs(const Verification *verification, const Target *target,
                               const char *name) {
    return text_format(verification->arena, "%s/%s/%s", verification->queue.scratch, target->name,
                       name);
}

static void plan_target(Verification *verification, const Target *target) {
    Arena *arena = verification->arena;
    Pending pending = pending_for(verification, target);
    if (pending.count == 0) {
        return;
    }
    const char *runtime = tool_find(arena, target->probe->runtime);
    if (runtime == NULL || tool_find(arena, &NINJA_TOOL) == NULL) {
        skip(verification, target, pending,
             tool_absence(arena, runtime == NULL ? target->probe->runtime : &NINJA_TOOL));
        return;
    }
    const char *path = beside_jobs(verification, target, PROBE_SCRIPT);
    int error = file_replace(arena, path, bytes_of(target->probe->script));
    if (error != 0) {
        report_unwritable(verification->report, path, error);
        return;
    }
    add_batches(verification, pending,
                (ProbeOrder){.target = target,
                             .runtime = runtime,
                             .kept = kept_folder(verification, target),
                             .time_limit = verification->time_limit});
}

static void collect(void *arena, Delivery delivery) {
    Trial *trial = delivery.owner;
    const char *trouble = delivery.failure != NULL ? delivery.failure : delivery.result.data;
    trial->trouble = *trouble == '\0' ? NULL : text_keep(arena, trouble);
}

// A file that is missing is as good as empty.
static const char *read_answer(Arena *arena, const char *path) {
    Bytes contents;
    return file_read(arena, path, LIMIT_SOURCE_BYTES, &contents) == 0 ? contents.data : "";
}

static Scores read_scores(Arena *arena, const char *job) {
    const char *log = read_answer(arena, path_join(arena, job, "log"));
    return (Scores){
        .sites = read_answer(arena, path_join(arena, job, "sites")),
        .densities = read_answer(arena, path_join(arena, job, "densities")),
        .gradient = read_answer(arena, path_join(arena, job, "gradient")),
        .draw = read_answer(arena, path_join(arena, job, "draw")),
        .log = *log != '\0' ? log : read_answer(arena, path_join(arena, job, PROBE_OUTPUT)),
    };
}

static void judge_target(Verification *verification, const Target *target) {
    Arena *arena = verification->arena;
    Pending pending = pending_for(verification, target);
    const char *absence = read_answer(arena, beside_jobs(verification, target, PROBE_ABSENCE));
    if (*absence != '\0') {
        skip(verification, target, pending, text_copy(arena, absence, strcspn(absence, "\n")));
        return;
    }
    VECTOR_EACH (trial, &pending) {
        if ((*trial)->trouble != NULL) {
            trial_close(*trial, TRIAL_FAIL,
                        text_format(arena, "the runtime broke down: %s", (*trial)->trouble));
        } else {
            trial_judge(arena, *trial, read_scores(arena, (*trial)->job));
        }
    }
}

void verification_score(Verification *verification) {
    for (size_t i = 0; target_at(i) != NULL; i++) {
        plan_target(verification, target_at(i));
    }
    queue_run(&verification->queue, (Collector){collect, .context = verification->arena});
    for (size_t i = 0; target_at(i) != NULL; i++) {
        judge_target(verification, target_at(i));
    }
}
