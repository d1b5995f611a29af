#include "qvrbuild/ninja/plan.h"

#include "qvrbuild/system/file.h"

typedef struct {
    Arena *arena;
    PlanRequest request;
    Plan plan;
} Planner;

// What is missing can only appear by a change to the nearest folder above it.
static void watch(Planner *planner, const char *path) {
    while (path[0] != '\0' && !file_exists(path)) {
        path = path_folder(planner->arena, path);
    }
    VECTOR_PUSH(planner->arena, &planner->plan.watched, text_keep(planner->arena, path));
}

static FileKind kind_watched(void *planner, const char *path) {
    FileKind kind = view_kind(&DISK, path);
    if (kind == FILE_ABSENT) {
        watch(planner, path);
    }
    return kind;
}

static int list_watched(void *planner, Arena *arena, const char *folder, FolderEntries *entries) {
    watch(planner, folder);
    return DISK.list(DISK.context, arena, folder, entries);
}

// False if there is no such file.
static bool add_input(Planner *planner, PlannedModule *planned, const char *path) {
    watch(planner, path);
    bool exists = file_exists(path);
    if (exists) {
        VECTOR_PUSH(planner->arena, &planned->inputs, path);
    }
    return exists;
}

static void plan_inputs(Planner *planner, PlannedModule *planned, const FileMarks *files) {
    Arena *arena = planner->arena;
    const ProjectModule *module = planned->module;
    add_input(planner, planned, module->path);
    planned->needs_project = files->source == 0;
    VECTOR_EACH (lexicon, &files->lexicons) {
        add_input(planner, planned,
                  lexicon_path(arena, module->path, &(LexiconFile){.path = lexicon->name}));
    }
    if (module->settings->data != NULL && !add_input(planner, planned, module->settings->data)) {
        planned->needs_project = true;
    }
}

// A module that fails still declares its outputs, so that a larger build which needs one shows the
// module's diagnostics. It never declares another's file, which `ninja -t clean` would remove.
static void plan_output(Planner *planner, Build *build, PlannedModule *planned, OutputFile *file,
                        const char *folder, bool fails) {
    Arena *arena = planner->arena;
    if (file->rival != NULL) {
        planned->needs_project = true;
    } else if (file->fault != NULL && !file->listed) {
        planned->needs_project = true;
        file->fault_code = NULL;
        const char *path = outputs_path(arena, &build->folder, file);
        if (file_exists(path)) {
            watch(planner, path);
        }
    } else if (file->listed) {
        VECTOR_PUSH(arena, &planned->outputs, file->name);
        VECTOR_PUSH(arena, &planned->owned, folder);
        planned->is_stale |= file->change == CHANGE_WRITTEN;
    } else if (fails && outputs_is_vacant(&build->folder, file)) {
        VECTOR_PUSH(arena, &planned->outputs, file->name);
        planned->is_stale = true;
    }
}

static void plan_module(Planner *planner, Build *build, const Unit *unit) {
    const ModuleSettings *settings = unit->module->settings;
    PlannedModule planned = {.module = unit->module};
    plan_inputs(planner, &planned, &unit->files);
    VECTOR_EACH (output, &unit->outputs) {
        bool fails = output->state == OUTPUT_FAILED ||
                     (output->state == OUTPUT_REFUSED && !settings->refusal_warns);
        plan_output(planner, build, &planned, output->file, output->target->name, fails);
        if (output->state == OUTPUT_PRODUCED && planner->request.run_checks &&
            checks_examiner(&build->checks, settings, output->target) != NULL) {
            VECTOR_PUSH(planner->arena, &planned.checked, output->target);
        }
    }
    plan_output(planner, build, &planned, unit->schema, SCHEMA_FOLDER, true);
    if (planned.needs_project) {
        planned.checked.count = 0;
    }
    VECTOR_PUSH(planner->arena, &planner->plan.modules, planned);
}

static void conclude(Build *build, void *context) {
    Planner *planner = context;
    Report *report = build->folder.report;
    VECTOR_EACH (unit, &build->units) {
        plan_module(planner, build, unit);
    }
    VECTOR_EACH (examiner, &build->checks.examiners) {
        if ((*examiner)->program != NULL) {
            VECTOR_PUSH(planner->arena, &planner->plan.examiners, *examiner);
            watch(planner, (*examiner)->program);
        }
    }
    checks_report_absences(&build->checks);
    if (report->status == STATUS_SUCCESS) {
        planner->request.use(&planner->plan, planner->request.context);
    }
}

void plan_project(const Invocation *invocation, PlanRequest request) {
    Planner planner = {.arena = invocation->arena, .request = request};
    FileView view = {
        .kind = kind_watched, .list = list_watched, .read = DISK.read, .context = &planner};
    const Project *project = planner.plan.project = project_load_in(&view, invocation);
    if (project == NULL) {
        return;
    }
    Report unheard = {.format = FORMAT_JSON};
    build_run(invocation, project,
              (BuildRequest){.modules = project->modules,
                             .is_full = true,
                             .workers = request.workers,
                             .time_limit = request.time_limit,
                             .only_lists = true,
                             .module_report = &unheard,
                             .conclude = conclude,
                             .context = &planner});
    report_discard(&unheard);
}
