// Finds project.yaml, and turns the items of its `modules` into files.
#include "qvrbuild/project/project.h"

#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "base/map.h"
#include "qvrbuild/migration/journal.h"
#include "qvrbuild/project/choices.h"
#include "qvrbuild/project/glob.h"
#include "qvrbuild/project/manifest.h"
#include "qvrbuild/source.h"
#include "qvrbuild/system/environment.h"
#include "qvrbuild/system/file.h"

// Where several items reach one file, the most particular has it.
typedef enum { BY_BARE_ITEM, BY_GLOB_WITH_SETTINGS, BY_PATH_WITH_SETTINGS } Precedence;

typedef struct {
    ProjectModule module;
    Precedence precedence;
} Candidate;

typedef struct {
    Arena *arena;
    Report *report;
    const FileView *view;
    Project *project;
    Release language; // that overrides every module's, or RELEASE_UNKNOWN
    const char *out;  // from the project's folder
    Arena scratch;    // for the two below
    VECTOR(const Candidate *) candidates;
    Map holders; // by path: the last candidate of the highest precedence
} Loader;

bool settings_build_alike(const ModuleSettings *left, const ModuleSettings *right) {
    bool is_same =
        text_equal(left->entry, right->entry) && left->save.count == right->save.count &&
        left->targets.count == right->targets.count &&
        memcmp(left->generate.wants, right->generate.wants, sizeof left->generate.wants) == 0;
    for (size_t i = 0; is_same && i < left->save.count; i++) {
        is_same = text_equal(left->save.items[i], right->save.items[i]);
    }
    for (size_t i = 0; is_same && i < left->targets.count; i++) {
        is_same = left->targets.items[i] == right->targets.items[i] ||
                  targets_include(&right->targets, left->targets.items[i]);
    }
    return is_same;
}

const char *project_find_root(Arena *arena) {
    for (const char *folder = "";; folder = path_join(arena, folder, "..")) {
        if (file_exists(path_join(arena, folder, PROJECT_FILE))) {
            return folder;
        }
        const char *parent = path_join(arena, folder, "..");
        if (!folder_exists(parent) || file_same(path_join(arena, folder, "."), parent)) {
            return NULL;
        }
    }
}

static void offer(Loader *loader, const ManifestEntry *entry, const char *path,
                  Precedence precedence) {
    Arena *arena = loader->arena;
    const Candidate *candidate = ARENA_MAKE(
        &loader->scratch, Candidate,
        .module = {.name = entry->name != NULL ? entry->name : module_name_of(arena, path),
                   .path = path_join(arena, loader->project->root, path),
                   .span = entry->span,
                   .settings = entry->settings,
                   .language = loader->language != RELEASE_UNKNOWN ? loader->language
                                                                   : entry->settings->language,
                   .item = entry->item,
                   .match = precedence == BY_GLOB_WITH_SETTINGS ? path : NULL},
        .precedence = entry->has_settings ? precedence : BY_BARE_ITEM);
    VECTOR_PUSH(&loader->scratch, &loader->candidates, candidate);
    const Candidate *holder = map_get(&loader->holders, candidate->module.path);
    if (holder == NULL || holder->precedence <= candidate->precedence) {
        map_put(&loader->scratch, &loader->holders, candidate->module.path, candidate);
    }
}

// A file that exists is meant as it is written, even with a wildcard in its name.
static void expand(Loader *loader, const ManifestEntry *entry) {
    Arena *arena = loader->arena;
    const char *root = loader->project->root;
    const char *written = path_tidy(arena, entry->path);
    const char *path = path_join(arena, root, written);
    FileKind kind = view_kind(loader->view, path);
    bool is_folder = kind == FILE_FOLDER;
    if (!is_folder && (!glob_has_wildcards(written) || kind != FILE_ABSENT)) {
        offer(loader, entry, written, BY_PATH_WITH_SETTINGS);
        return;
    }
    GlobResult found = is_folder ? glob_sources_in(loader->view, arena, path, "**", NULL)
                                 : glob_sources_in(loader->view, arena, root, written, loader->out);
    glob_report(loader->report, project_place(loader->project, entry->span), entry->path, &found);
    VECTOR_EACH (match, &found.paths) {
        offer(loader, entry, path_join(arena, is_folder ? written : "", *match),
              BY_GLOB_WITH_SETTINGS);
    }
}

static int compare_modules(const void *left_item, const void *right_item) {
    const ProjectModule *left = left_item;
    const ProjectModule *right = right_item;
    int by_name = strcmp(left->name, right->name);
    if (by_name != 0 || left->span.start == right->span.start) {
        return by_name != 0 ? by_name : strcmp(left->path, right->path);
    }
    return left->span.start < right->span.start ? -1 : 1;
}

// One file may be several modules, each listed by its path with a name of its own.
static void choose_modules(Loader *loader) {
    ProjectModules *modules = &loader->project->modules;
    modules->capacity = loader->candidates.count;
    modules->items = ARENA_ARRAY(loader->arena, ProjectModule, modules->capacity);
    VECTOR_EACH (candidate, &loader->candidates) {
        if ((*candidate)->precedence == BY_PATH_WITH_SETTINGS ||
            map_get(&loader->holders, (*candidate)->module.path) == *candidate) {
            VECTOR_PUSH(loader->arena, modules, (*candidate)->module);
        }
    }
    if (modules->count > 1) {
        qsort(modules->items, modules->count, sizeof *modules->items, compare_modules);
    }
    for (size_t i = 1; i < modules->count; i++) {
        const ProjectModule *module = &modules->items[i];
        if (text_equal(module[-1].name, module->name)) {
            report_error(loader->report, STATUS_USAGE, project_place(loader->project, module->span),
                         "repeated-module",
                         "`%s` and `%s` would both be the module `%s`; give one another `name`",
                         module[-1].path, module->path, module->name);
        }
    }
}

// A migration that was cut short has rewritten files that project.yaml still calls old.
static void heed_journal(const Loader *loader) {
    Project *project = loader->project;
    Journal journal = journal_read(loader->arena, project->root);
    if (journal.entries.count == 0) {
        return;
    }
    VECTOR_EACH (module, &project->modules) {
        Arena scratch = {0};
        Bytes text;
        const char *real = path_resolve(&scratch, module->path);
        if (real != NULL && file_read(&scratch, real, LIMIT_SOURCE_BYTES, &text) == 0) {
            Release release = journal_release_of(&journal, real, text);
            module->language = release != RELEASE_UNKNOWN ? release : module->language;
        }
        arena_free(&scratch);
    }
    report_warning(loader->report, PLACE_FILE(project->file.path), "migration-unfinished",
                   "a migration of this project has not finished; run `qvrbuild migrate` again");
}

const char *project_cache_folder(Arena *arena, const char *root) {
    const char *set = environment_value("QVRBUILD_CACHE_DIR");
    if (set != NULL) {
        return set;
    }
    return root == NULL ? NULL : path_join(arena, root, ".qvr-cache");
}

const Project *project_read(const Invocation *invocation, const char *root, Source file) {
    return project_read_in(&DISK, invocation, root, file);
}

const Project *project_read_in(const FileView *view, const Invocation *invocation, const char *root,
                               Source file) {
    Arena *arena = invocation->arena;
    Report *report = invocation->report;
    Project *project =
        ARENA_MAKE(arena, Project, .file = file, .view = view, .root = root, .out = "qvr-out",
                   .cache_folder = project_cache_folder(arena, root));
    size_t errors_before = report->error_count;
    ManifestEntries entries = {0};
    if (!manifest_read(invocation, project, &entries)) {
        return NULL;
    }
    Loader loader = {.arena = arena,
                     .report = report,
                     .view = view,
                     .project = project,
                     .language = chosen_language(invocation),
                     .out = path_tidy(arena, project->out)};
    project->out = path_join(arena, root, loader.out[0] == '\0' ? "." : loader.out);
    // An unset variable of a script would otherwise fill the current folder.
    if (text_equal(invocation_value(invocation, "out"), "")) {
        invocation_misuse(invocation, "wanted a folder after --out, found nothing");
    } else if (invocation_has(invocation, "out")) {
        const char *out = path_tidy(arena, invocation_value(invocation, "out"));
        project->out = out[0] == '\0' ? "." : out;
        project->out_span = (Span){0};
    }
    VECTOR_EACH (entry, &entries) {
        expand(&loader, entry);
    }
    choose_modules(&loader);
    arena_free(&loader.scratch);
    if (!view->is_history) {
        heed_journal(&loader);
    }
    return report->error_count == errors_before ? project : NULL;
}

const Project *project_load(const Invocation *invocation) {
    return project_load_in(&DISK, invocation);
}

const Project *project_load_in(const FileView *view, const Invocation *invocation) {
    Arena *arena = invocation->arena;
    const char *root = project_find_root(arena);
    if (root == NULL) {
        report_error(invocation->report, STATUS_USAGE, PLACE_FILE(PROJECT_FILE), "project-missing",
                     "there is no " PROJECT_FILE " in this folder or above it; "
                     "`qvrbuild init` makes one");
        return NULL;
    }
    Source file;
    return source_read(arena, invocation->report, path_join(arena, root, PROJECT_FILE),
                       PLACE_COMMAND, &file)
               ? project_read_in(view, invocation, root, file)
               : NULL;
}
