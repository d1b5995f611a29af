// `ninja`: writes a manifest from the plan in ninja/. `ninja-step` is what that manifest runs.
#include <errno.h>
#include <string.h>

#include "qvrbuild/commands/commands.h"
#include "qvrbuild/ninja/statements.h"
#include "qvrbuild/ninja/step.h"
#include "qvrbuild/system/file.h"
#include "qvrbuild/system/process.h"
#include "qvrbuild/system/tool.h"

static void report_result(Report *report, const Plan *plan, const char *path, bool changed) {
    size_t outputs = 0;
    VECTOR_EACH (planned, &plan->modules) {
        outputs += planned->owned.count;
    }
    size_t modules = plan->modules.count;
    report_line(report, "%s: %s, for %zu module%s and %zu output%s", path,
                changed ? "written" : "unchanged", modules, text_plural(modules), outputs,
                text_plural(outputs));
    report_set(report, "manifest", report_string(path));
    report_set(report, "changed", json_boolean(changed));
    report_set(report, "modules", json_integer((json_int_t)modules));
    report_set(report, "outputs", json_integer((json_int_t)outputs));
}

static void save_manifest(const Plan *plan, void *context) {
    const ManifestStyle *style = context;
    Arena *arena = style->invocation->arena;
    Report *report = style->invocation->report;
    const char *out = plan->project->out;
    const char *path = path_join(arena, out, NINJA_MANIFEST);
    Bytes old;
    if (file_read(arena, path, SIZE_MAX, &old) != ENOENT &&
        !text_starts_with(old.data, NINJA_MANIFEST_MARK)) {
        report_error(report, STATUS_FINDINGS, PLACE_FILE(path), "output-in-the-way",
                     "the manifest belongs here, but qvrbuild did not write this file; move or "
                     "delete it");
        return;
    }
    NinjaState state = {.arena = arena,
                        .path =
                            path_resolve_folders(arena, path_join(arena, out, NINJA_STATE_FOLDER))};
    Bytes text = statements_write(plan, *style, &state);
    if (report->status != STATUS_SUCCESS) {
        return;
    }
    bool changed = !bytes_equal(text, old);
    int state_error = state_save(&state);
    int error = state_error == 0 && changed ? file_replace(arena, path, text) : state_error;
    if (error != 0) {
        report_error(report, STATUS_USAGE, PLACE_FILE(path), "file-unwritable",
                     "cannot write the manifest%s: %s",
                     state_error != 0 ? "'s folder `" NINJA_STATE_FOLDER "`" : "", strerror(error));
        return;
    }
    report_result(report, plan, path, changed);
}

static void run(Invocation *invocation) {
    int64_t workers = (int64_t)processor_count();
    int64_t time_limit = CHECKER_TIME_LIMIT;
    if (!invocation_integer(invocation, "jobs", 1, MOST_WORKERS, &workers) ||
        !invocation_integer(invocation, "time-limit", 1, MOST_TIME_LIMIT, &time_limit)) {
        return;
    }
    if (invocation->self == NULL) {
        report_error(invocation->report, STATUS_USAGE, PLACE_COMMAND, "tool-missing",
                     "cannot find this program again to name it for Ninja; run it by its path");
        return;
    }
    Arena *arena = invocation->arena;
    const char *base = invocation_value(invocation, "relative-to");
    ManifestStyle style = {
        .invocation = invocation,
        .base = base == NULL ? NULL : path_resolve_folders(arena, path_join(arena, base, ".")),
        .check_depth = (size_t)workers};
    plan_project(invocation, (PlanRequest){.workers = (size_t)workers,
                                           .time_limit = (unsigned)time_limit,
                                           .run_checks = !invocation_has(invocation, "no-check"),
                                           .use = save_manifest,
                                           .context = &style});
}

const Command NINJA_COMMAND = {
    .name = "ninja",
    .summary = "write a Ninja manifest of the project, for use alone or in a larger build",
    .options =
        (const Option[]){
            {"out", 0, "DIR", "use this output folder, and not the project's"},
            {"relative-to", 0, "DIR", "write paths from DIR, where Ninja will run"},
            {"jobs", 'j', "N", "run N checks at once; one per processor by default"},
            {"no-check", 0, NULL, "leave out the targets' own checkers"},
            {"time-limit", 0, "SECONDS", "stop a checker that runs for longer (120)"},
            CACHE_SIZE_OPTION,
            {0},
        },
    .examples = "qvrbuild ninja && ninja -C qvr-out\n"
                "qvrbuild ninja --out ../build/qvr --relative-to ../build   for a subninja\n",
    .run = run,
};

const Command NINJA_STEP_COMMAND = {.name = "ninja-step", .options = STEP_OPTIONS, .run = step_run};
