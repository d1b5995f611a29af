// `verify`: compares each output, in its real runtime, with the reference machine. This file reads
// the options and reports the results; qvrbuild/verify/ does the work.
#include <math.h>
#include <string.h>

#include "base/map.h"
#include "base/suggestion.h"
#include "machine/json.h"
#include "qvrbuild/commands/commands.h"
#include "qvrbuild/dataset/data_file.h"
#include "qvrbuild/project/choices.h"
#include "qvrbuild/system/file.h"
#include "qvrbuild/system/process.h"
#include "qvrbuild/system/tool.h"
#include "qvrbuild/verify/verification.h"
#include "renderers/probe.h"

enum { DEFAULT_POINTS = 5, MOST_POINTS = 1000 };
// A probe may take gigabytes, so by default few run at once.
enum { DEFAULT_MOST_PARALLEL = 4, MOST_PARALLEL = 1024 };
// A C++ compiler's complaint can run to thousands of lines, and its first ones say most.
enum { REASON_LINES = 12 };

static bool read_options(const Invocation *invocation, Verification *verification) {
    int64_t points = DEFAULT_POINTS;
    int64_t seed = 0;
    int64_t time_limit = RUNTIME_TIME_LIMIT;
    int64_t parallel = (int64_t)processor_count();
    parallel = parallel < DEFAULT_MOST_PARALLEL ? parallel : DEFAULT_MOST_PARALLEL;
    bool valid = choose_targets(invocation, "target", &verification->targets) &&
                 invocation_integer(invocation, "points", 1, MOST_POINTS, &points) &&
                 cache_policy_read(invocation, &verification->cache) &&
                 invocation_integer(invocation, "seed", 0, INT64_MAX, &seed) &&
                 invocation_integer(invocation, "time-limit", 1, MOST_TIME_LIMIT, &time_limit) &&
                 invocation_integer(invocation, "jobs", 1, MOST_PARALLEL, &parallel);
    verification->point_count = (size_t)points;
    verification->seed = (uint64_t)seed;
    verification->time_limit = (unsigned)time_limit;
    verification->queue = (Queue){.invocation = invocation,
                                  .kind = "probe",
                                  .activity = "verifying",
                                  .workers = (size_t)parallel};
    verification->as_written = invocation_has(invocation, "written");
    return valid;
}

static bool is_list_of_points(const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!json_is_object(json_array_get(list, i))) {
            return false;
        }
    }
    return json_array_size(list) > 0 && json_array_size(list) <= MOST_POINTS;
}

static const char *module_hint(Arena *arena, const Project *project, const char *name) {
    Suggestion suggestion = {.typed = name};
    VECTOR_EACH (module, &project->modules) {
        suggestion_offer(&suggestion, module->name);
    }
    return suggestion_hint(arena, &suggestion);
}

static bool check_given_points(const Verification *verification, json_t *given, const char *path) {
    Report *report = verification->report;
    Map modules = {0};
    VECTOR_EACH (module, &verification->project->modules) {
        map_put(verification->arena, &modules, module->name, module);
    }
    size_t errors_before = report->error_count;
    const char *name;
    json_t *list;
    json_object_foreach(given, name, list) {
        if (map_get(&modules, name) == NULL) {
            report_error(report, STATUS_USAGE, PLACE_FILE(path), "points-invalid",
                         "wanted the name of a module as each key, found `%s`%s", name,
                         module_hint(verification->arena, verification->project, name));
        } else if (!is_list_of_points(list)) {
            report_error(report, STATUS_USAGE, PLACE_FILE(path), "points-invalid",
                         "wanted an array of 1 to %d objects of sites for `%s`", MOST_POINTS, name);
        }
    }
    return report->error_count == errors_before;
}

static json_t *figure_to_json(double figure) {
    return isnan(figure) ? json_null() : json_real(figure);
}

static const char *evidence_of(const Trial *trial) {
    const char *evidence = trial->target->probe->evidence;
    return trial->status != TRIAL_PASS ? NULL : evidence != NULL ? evidence : "run";
}

static json_t *trial_to_json(const Verification *verification, const Trial *trial) {
    json_t *points = json_array();
    for (size_t i = 0; i < trial->reference.count; i++) {
        json_array_append_new(points, json_pack("{so so}", "reference",
                                                real_to_json(trial->reference.items[i]), "runtime",
                                                i < trial->runtime.count
                                                    ? real_to_json(trial->runtime.items[i])
                                                    : json_null()));
    }
    json_t *result = json_pack("{so ss ss}", "module", report_string(trial->module->name), "target",
                               trial->target->name, "status", trial_status_name(trial->status));
    json_object_set_new(result, "spread", figure_to_json(trial->spread));
    json_object_set_new(result, "offset", figure_to_json(trial->offset));
    json_object_set_new(result, "predicted_offset", real_to_json(trial->predicted_offset));
    json_object_set_new(result, "evidence", report_string(evidence_of(trial)));
    json_object_set_new(result, "gradient", report_string(trial->gradient));
    json_object_set_new(result, "draw", report_string(trial->draw));
    json_object_set_new(result, "reason", report_string(trial->reason));
    json_object_set_new(result, "job",
                        report_string(verification->queue.keeps_scratch ? trial->job : NULL));
    json_object_set_new(result, "points", points);
    return result;
}

static void print_trial(const Verification *verification, const Trial *trial) {
    Buffer figures = {.arena = verification->arena};
    if (!isnan(trial->spread)) {
        buffer_format(&figures, "  (spread %.2g, offset %.3g", trial->spread, trial->offset);
        if (trial->predicted_offset != 0) {
            buffer_format(&figures, ", predicted %.3g", trial->predicted_offset);
        }
        if (trial->status == TRIAL_PASS && trial->target->probe->evidence != NULL) {
            buffer_format(&figures, "; %s", trial->target->probe->evidence);
        }
        buffer_add(&figures, ")");
    }
    report_line(verification->report, "%-7s  %-7s  %s%s", trial_status_name(trial->status),
                trial->target->name, trial->module->name, buffer_text(&figures));
    if (trial->status == TRIAL_FAIL && verification->queue.keeps_scratch) {
        report_line(verification->report, "    its files are in %s", trial->job);
    }
    const char *rest = trial->status == TRIAL_FAIL ? trial->reason : "";
    for (size_t line = 0; line < REASON_LINES && *(rest += strspn(rest, "\n")) != '\0'; line++) {
        size_t size = strcspn(rest, "\n");
        report_line(verification->report, "    %.*s", (int)size, rest);
        rest += size;
    }
}

static void record_trial(const Verification *verification, const Trial *trial) {
    Ledger *ledger = verification->report->ledger;
    Arena arena = {0};
    const ProjectModule *module = trial->module;
    ledger_open(ledger, text_format(&arena, "verify.%s", trial->target->name), module->name,
                module->path);
    // Where the machine gave no points, a diagnostic has said why.
    if (trial->status == TRIAL_FAIL && trial->origin.points != NULL) {
        const char *message = text_format(
            &arena, "the %s output of the module `%s` fails verification: %.*s",
            trial->target->name, module->name, (int)strcspn(trial->reason, "\n"), trial->reason);
        ledger_add(ledger,
                   (Remark){LEVEL_ERROR, .fails = true, "verify-failed", message, module->path},
                   CASE_FAILED);
    }
    ledger_close(ledger,
                 trial->status == TRIAL_PASS   ? CASE_PASSED
                 : trial->status == TRIAL_FAIL ? CASE_FAILED
                                               : CASE_SKIPPED,
                 trial->reason);
    arena_free(&arena);
}

static void report_trials(const Verification *verification) {
    size_t counts[TRIAL_SKIPPED + 1] = {0};
    json_t *results = json_array();
    VECTOR_EACH (trial, &verification->trials) {
        counts[trial->status]++;
        print_trial(verification, trial);
        record_trial(verification, trial);
        json_array_append_new(results, trial_to_json(verification, trial));
    }
    report_set(verification->report, "results", results);
    report_line(verification->report, "%zu passed, %zu failed, %zu refused, %zu skipped",
                counts[TRIAL_PASS], counts[TRIAL_FAIL], counts[TRIAL_REFUSED],
                counts[TRIAL_SKIPPED]);
    if (counts[TRIAL_FAIL] > 0) {
        report_fail(verification->report, STATUS_FINDINGS);
    }
}

static int make_folder(Verification *verification, const char *kept_in) {
    if (kept_in == NULL) {
        return folder_make_scratch(verification->arena, &verification->queue.scratch);
    }
    verification->queue.keeps_scratch = true;
    int error = folder_make(verification->arena, kept_in);
    return error != 0 ? error
                      : folder_make_new(verification->arena, kept_in, &verification->queue.scratch);
}

static void verify(Verification *verification, ProjectModules modules, const char *kept_in) {
    int error = make_folder(verification, kept_in);
    if (error != 0) {
        report_error(verification->report, STATUS_USAGE, PLACE_COMMAND, "file-unwritable",
                     "cannot make a folder for the jobs: %s; set %s to a writable one",
                     strerror(error), verification->queue.keeps_scratch ? "--keep" : "TMPDIR");
        return;
    }
    VECTOR_EACH (module, &modules) {
        ledger_open(verification->report->ledger, "compile", module->name, module->path);
        verification_prepare(verification, module);
        ledger_close(verification->report->ledger, CASE_PASSED, NULL);
    }
    verification_score(verification);
    queue_close(&verification->queue);
    report_trials(verification);
}

static void run(Invocation *invocation) {
    Verification verification = {.arena = invocation->arena, .report = invocation->report};
    if (!read_options(invocation, &verification)) {
        return;
    }
    verification.project = project_load(invocation);
    ProjectModules modules = {0};
    if (verification.project == NULL ||
        !project_select(invocation, verification.project, &modules)) {
        return;
    }
    const char *path = invocation_value(invocation, "at");
    json_t *given =
        path == NULL ? NULL : data_read(invocation->arena, invocation->report, path, PLACE_COMMAND);
    if (path == NULL || (given != NULL && check_given_points(&verification, given, path))) {
        verification.given_points = given;
        verify(&verification, modules, invocation_value(invocation, "keep"));
    }
    json_decref(given);
}

const Command VERIFY_COMMAND = {
    .name = "verify",
    .operands = "[MODULE...]",
    .most_operands = SIZE_MAX,
    .summary = "compare each output, in its real runtime, with the reference machine",
    .options =
        (const Option[]){
            {"target", 0, "TARGET", "only this target; may be repeated"},
            {"points", 0, "N", "how many points to draw for each module (5)"},
            {"seed", 0, "N", "for the points, and for inputs where there is no data (0)"},
            {"at", 0, "FILE", "use these points: a JSON object of arrays of sites, by module"},
            {"written", 0, NULL, "verify the files in the output folder, even if edited"},
            {"time-limit", 0, "SECONDS", "stop a runtime that runs for longer (600)"},
            {"keep", 0, "DIR", "keep what each runtime was given and answered, under DIR"},
            {"jobs", 'j', "N", "how many runtimes to start at once"},
            {0},
        },
    .examples = "qvrbuild verify\n"
                "qvrbuild verify pricing --target stan --points 20\n"
                "qvrbuild verify --at draws.json --format json\n",
    .run = run,
};
