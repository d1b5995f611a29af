#include "qvrbuild/ninja/step.h"

#include <string.h>

#include "qvrbuild/build/build.h"
#include "qvrbuild/project/choices.h"
#include "qvrbuild/source.h"
#include "qvrbuild/system/file.h"
#include "qvrbuild/system/tool.h"

const Option STEP_OPTIONS[] = {
    {"root", 0, "DIR", "the project's folder"},
    {"out", 0, "DIR", "its output folder"},
    {"stamp", 0, "FILE", "write this file if all goes well"},
    {"name", 0, "NAME", "the module"},
    {"source", 0, "FILE", "its source; without it, the module is looked up in project.yaml"},
    {"targets", 0, "LIST", "its setting"},
    {"on-refusal", 0, "warn", "its setting"},
    {"checks", 0, "required", "its setting"},
    {"entry", 0, "NAME", "its setting"},
    {"data", 0, "FILE", "its setting"},
    {"save", 0, "NAME", "its setting; may be repeated"},
    {"generate", 0, "WHAT", "its setting; may be repeated"},
    {"owns", 0, "LIST", "the folders in which its file is a listed output"},
    {"check", 0, "LIST", "run the checkers of these targets, and report only on that"},
    {"time-limit", 0, "SECONDS", "stop a checker that runs for longer"},
    CACHE_SIZE_OPTION,
    {0},
};

void step_add_module(NinjaFile *file, const ProjectModule *module, Texts owned) {
    Arena *arena = file->scratch;
    const ModuleSettings *settings = module->settings;
    ninja_add_option(file, "source", ninja_name_of(file, module->path));
    ninja_add_list(file, "targets", targets_names(arena, settings->targets));
    ninja_add_list(file, "owns", owned);
    ninja_add_option(file, "language",
                     module->language == RELEASE_UNKNOWN ? NULL
                                                         : release_text(arena, module->language));
    ninja_add_option(file, "on-refusal", settings->refusal_warns ? "warn" : NULL);
    ninja_add_option(file, "checks", settings->checks == CHECKS_REQUIRED ? "required" : NULL);
    ninja_add_option(file, "entry", settings->entry);
    ninja_add_option(file, "data",
                     settings->data == NULL ? NULL : ninja_name_of(file, settings->data));
    VECTOR_EACH (name, &settings->save) {
        ninja_add_option(file, "save", *name);
    }
    for (size_t kind = 0; kind < IR_GENERATE_KIND_COUNT; kind++) {
        if (settings->generate.wants[kind]) {
            ninja_add_option(file, "generate", ir_generate_name((IrGenerateKind)kind));
        }
    }
}

static const Texts *owned_names(const Invocation *invocation, const ProjectModule *module) {
    Arena *arena = invocation->arena;
    Texts folders = invocation_list(invocation, "owns");
    Texts *names = ARENA_MAKE(arena, Texts, .count = 0);
    VECTOR_EACH (folder, &folders) {
        const Target *target = target_find(*folder);
        VECTOR_PUSH(arena, names,
                    target == NULL ? schema_name(arena, module->name)
                                   : output_name(arena, target, module->name));
    }
    return names;
}

static const Project *project_as_given(const Invocation *invocation, BuildRequest *request) {
    Arena *arena = invocation->arena;
    const char *root = invocation_value(invocation, "root");
    ModuleSettings *settings =
        ARENA_MAKE(arena, ModuleSettings, .language = chosen_language(invocation),
                   .refusal_warns = invocation_has(invocation, "on-refusal"),
                   .checks = invocation_has(invocation, "checks") ? CHECKS_REQUIRED : CHECKS_AUTO,
                   .entry = invocation_value(invocation, "entry"),
                   .data = invocation_value(invocation, "data"),
                   .save = invocation_values(invocation, "save"));
    if (!choose_targets(invocation, "targets", &settings->targets) ||
        !choose_generate(invocation, &settings->generate)) {
        return NULL;
    }
    ProjectModule module = {.name = invocation_value(invocation, "name"),
                            .path = invocation_value(invocation, "source"),
                            .settings = settings,
                            .language = settings->language};
    VECTOR_PUSH(arena, &request->modules, module);
    request->listed = owned_names(invocation, &module);
    return ARENA_MAKE(arena, Project, .file.path = path_join(arena, root, PROJECT_FILE),
                      .root = root, .out = invocation_value(invocation, "out"),
                      .cache_folder = path_join(arena, root, project_cache_folder(arena, "")),
                      .modules = request->modules);
}

// For a module whose fault lies in project.yaml or in the output folder.
static const Project *project_in_full(const Invocation *invocation, BuildRequest *request) {
    Arena *arena = invocation->arena;
    const char *root = invocation_value(invocation, "root");
    Invocation selection = *invocation;
    selection.operands = invocation_values(invocation, "name");
    Source file;
    const Project *project = source_read(arena, invocation->report,
                                         path_join(arena, root, PROJECT_FILE), PLACE_COMMAND, &file)
                                 ? project_read(invocation, root, file)
                                 : NULL;
    return project != NULL && project_select(&selection, project, &request->modules) ? project
                                                                                     : NULL;
}

static void report_module(Build *build, void *context) {
    (void)context;
    build_report_units(build);
}

// The step that wrote the outputs has shown the module's own diagnostics.
static void report_checks(Build *build, void *context) {
    (void)context;
    VECTOR_EACH (unit, &build->units) {
        VECTOR_EACH (output, &unit->outputs) {
            if (output->state != OUTPUT_PRODUCED) {
                build_report_units(build);
                return;
            }
        }
        VECTOR_EACH (output, &unit->outputs) {
            if (output->check != NULL) {
                complaint_report(build, unit, output);
            }
        }
    }
}

static void write_stamp(const Invocation *invocation) {
    const char *path = invocation_value(invocation, "stamp");
    int error = file_replace(invocation->arena, path, bytes_of(""));
    if (error != 0) {
        report_error(invocation->report, STATUS_USAGE, PLACE_FILE(path), "file-unwritable",
                     "cannot write this stamp: %s", strerror(error));
    }
}

void step_run(Invocation *invocation) {
    const char *name = invocation_value(invocation, "name");
    if (!invocation_has(invocation, "root") || !invocation_has(invocation, "out") ||
        !invocation_has(invocation, "stamp") || name == NULL || !path_is_inside(name)) {
        invocation_misuse(invocation, "wanted --root, --out, --stamp and a module's --name");
        return;
    }
    bool checks = invocation_has(invocation, "check");
    BuildRequest request = {
        .run_checks = checks, .workers = 1, .conclude = checks ? report_checks : report_module};
    int64_t time_limit = CHECKER_TIME_LIMIT;
    if (!invocation_integer(invocation, "time-limit", 1, MOST_TIME_LIMIT, &time_limit) ||
        !choose_targets(invocation, "check", &request.targets)) {
        return;
    }
    request.time_limit = (unsigned)time_limit;
    const Project *project = invocation_has(invocation, "source")
                                 ? project_as_given(invocation, &request)
                                 : project_in_full(invocation, &request);
    if (project != NULL) {
        build_run(invocation, project, request);
    }
    if (invocation->report->status == STATUS_SUCCESS) {
        write_stamp(invocation);
    }
}
