// `check`: diagnostics only, for files, folders or the project. It writes nothing, not even to the
// cache.
#include "qvrbuild/commands/commands.h"
#include "qvrbuild/dataset/verdict.h"
#include "qvrbuild/pipeline.h"
#include "qvrbuild/project/choices.h"
#include "qvrbuild/project/compilation.h"
#include "qvrbuild/project/glob.h"
#include "qvrbuild/project/owner.h"
#include "qvrbuild/source.h"
#include "qvrbuild/system/file.h"

typedef struct {
    const Invocation *invocation;
    Targets targets;
    const Project *project; // NULL for paths on the command line
    Owners *owners;         // of those paths
    json_t *files;
} Checking;

static Place place_of(const Checking *checking, Span span) {
    return checking->project == NULL ? PLACE_COMMAND : project_place(checking->project, span);
}

static void check_data(const Checking *checking, Arena *arena, const ModuleSettings *settings,
                       Source source, const QiecComputation *entry) {
    Report *report = checking->invocation->report;
    Source data;
    if (source_read(arena, report, settings->data, place_of(checking, settings->data_span),
                    &data) &&
        entry != NULL) {
        DataVerdict verdict = {{.arena = arena}, {.arena = arena}};
        data_judge(entry, data.text, &verdict);
        data_report(report, source, data, &verdict);
    }
}

static void check_source(const Checking *checking, Arena *arena, const ProjectModule *module,
                         Source source) {
    const ModuleSettings *settings = module->settings;
    bool needs_entry = settings->entry != NULL || settings->data != NULL;
    Stage goal = needs_entry ? STAGE_ENTRY : STAGE_QIEC;
    if (checking->targets.count > 0) {
        goal = STAGE_IR;
    }
    Diagnostics diagnostics = {.arena = arena};
    Compilation compilation = compilation_of_module(module, source.text);
    if (checking->project == NULL) {
        compilation.language = owners_language(checking->owners, source);
    }
    if (settings->data != NULL ? pipeline_run(arena, &compilation, goal, &diagnostics)
                               : pipeline_run_model(arena, &compilation, goal, &diagnostics)) {
        VECTOR_EACH (target, &checking->targets) {
            target_render(arena, *target, compilation.model, &diagnostics);
        }
    }
    report_diagnostics(checking->invocation->report, source, &diagnostics);
    if (settings->data != NULL) {
        check_data(checking, arena, settings, source, compilation.entry);
    }
}

static void check_module(const Checking *checking, const ProjectModule *module) {
    Report *report = checking->invocation->report;
    size_t said_before = report->error_count + report->warning_count;
    Arena arena = {0};
    Source source;
    ledger_open(report->ledger, "compile", module->name != NULL ? module->name : module->path,
                module->path);
    if (source_read(&arena, report, module->path, place_of(checking, module->span), &source)) {
        check_source(checking, &arena, module, source);
    }
    ledger_close(report->ledger, CASE_PASSED, NULL);
    arena_free(&arena);
    json_array_append_new(checking->files, report_string(module->path));
    if (report->error_count + report->warning_count == said_before) {
        report_line(report, "OK %s", module->path);
    }
}

static void check_path(const Checking *checking, const char *path) {
    const Invocation *invocation = checking->invocation;
    ModuleSettings settings = {.entry = invocation_value(invocation, "entry")};
    if (path[0] == '\0' || !folder_exists(path)) {
        check_module(checking, &(ProjectModule){.path = path, .settings = &settings});
        return;
    }
    GlobResult found = glob_sources(invocation->arena, path, "**", NULL);
    glob_report(invocation->report, PLACE_FILE(path), path, &found);
    VECTOR_EACH (match, &found.paths) {
        const char *file = path_join(invocation->arena, path_tidy(invocation->arena, path), *match);
        check_module(checking, &(ProjectModule){.path = file, .settings = &settings});
    }
}

static void run(Invocation *invocation) {
    Checking checking = {.invocation = invocation, .owners = &(Owners){.invocation = invocation}};
    if (!choose_targets(invocation, "target", &checking.targets)) {
        return;
    }
    if (invocation->operands.count == 0 && invocation_has(invocation, "entry")) {
        invocation_misuse(invocation,
                          "wanted a PATH with --entry; a project names its own entries");
        return;
    }
    checking.files = json_array();
    VECTOR_EACH (path, &invocation->operands) {
        check_path(&checking, *path);
    }
    if (invocation->operands.count == 0 && (checking.project = project_load(invocation)) != NULL) {
        VECTOR_EACH (module, &checking.project->modules) {
            check_module(&checking, module);
        }
    }
    report_set(invocation->report, "files", checking.files);
}

const Command CHECK_COMMAND = {
    .name = "check",
    .operands = "[PATH...]",
    .most_operands = SIZE_MAX,
    .summary = "report errors and warnings in files, folders or the project",
    .options =
        (const Option[]){
            {"target", 0, "TARGET", "also what this target would refuse; may be repeated"},
            {"entry", 0, "NAME", "the program to try, if not the exported one"},
            {"json", 0, NULL, "print JSON with the keys of `qvr check --json`"},
            {0},
        },
    .examples = "qvrbuild check                       the project, with its data\n"
                "qvrbuild check model.qvr drafts/\n"
                "qvrbuild check --target stan model.qvr\n",
    .run = run,
};
