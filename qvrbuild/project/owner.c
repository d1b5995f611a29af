#include "qvrbuild/project/owner.h"

#include <string.h>

#include "base/limits.h"
#include "migrate/source/signs.h"
#include "qvrbuild/project/choices.h"
#include "qvrbuild/project/manifest.h"
#include "qvrbuild/system/file.h"

// Reads the file without expanding its globs, which in a large project costs more than a module.
static void read_releases(Arena *arena, Owner *owner) {
    const char *text = owner->file.text.data;
    if (strstr(text, "language") == NULL || strstr(text, "modules") == NULL) {
        return;
    }
    Report quiet = {.format = FORMAT_JSON};
    ManifestEntries entries = {0};
    owner->names_a_release = true;
    // One with faults may name any.
    owner->names_an_old_release =
        !manifest_read(&(Invocation){.arena = arena, .report = &quiet},
                       &(Project){.file = owner->file, .root = owner->root}, &entries);
    VECTOR_EACH (entry, &entries) {
        Release release = entry->settings->language;
        owner->names_an_old_release |= release != RELEASE_UNKNOWN && release != RELEASE_CURRENT;
    }
    report_discard(&quiet);
}

static const char *current_folder(Owners *owners) {
    if (owners->current == NULL) {
        const char *current = path_resolve(owners->invocation->arena, "");
        owners->current = current != NULL ? current : "/";
    }
    return owners->current;
}

static Owner *nearest(Owners *owners, const char *folder);

static Owner *above(Owners *owners, const char *folder) {
    return folder[1] == '\0' ? NULL
                             : nearest(owners, path_folder(owners->invocation->arena, folder));
}

static Owner *nearest(Owners *owners, const char *folder) {
    static const Owner NONE = {0};
    Arena *arena = owners->invocation->arena;
    Owner *owner = map_get(&owners->by_folder, folder);
    if (owner != NULL) {
        return owner == &NONE ? NULL : owner;
    }
    Bytes text;
    if (file_read(arena, path_join(arena, folder, PROJECT_FILE), LIMIT_SOURCE_BYTES, &text) == 0) {
        const char *root = path_relative(arena, folder, current_folder(owners));
        owner = ARENA_MAKE(arena, Owner, folder, root,
                           .file = {path_join(arena, root, PROJECT_FILE), text});
        read_releases(arena, owner);
    } else {
        owner = above(owners, folder);
    }
    map_put(arena, &owners->by_folder, folder, owner != NULL ? owner : &NONE);
    return owner;
}

static void expand(const Owners *owners, Owner *owner) {
    Arena *arena = owners->invocation->arena;
    Report *report = owners->invocation->report;
    if (owner->is_expanded) {
        return;
    }
    owner->is_expanded = true;
    Report quiet = {.format = FORMAT_JSON};
    owner->project =
        project_read(&(Invocation){.arena = arena, .report = &quiet}, owner->root, owner->file);
    report_discard(&quiet);
    if (owner->project != NULL) {
        VECTOR_EACH (module, &owner->project->modules) {
            const char *resolved = path_resolve(arena, module->path);
            if (resolved != NULL) {
                map_put(arena, &owner->modules, resolved, module);
            }
        }
    } else if (owner->names_a_release && owners->is_strict) {
        project_read(&(Invocation){.arena = arena, .report = report}, owner->root, owner->file);
    } else if (owner->names_a_release) {
        report_warning(report, PLACE_FILE(owner->file.path), "project-ignored",
                       "this project has faults, so its `language` does not count; `qvrbuild "
                       "check` in its folder shows them");
    }
}

Owner *owners_at(Owners *owners, const char *folder) {
    Owner *owner = nearest(owners, folder);
    if (owner == NULL || !text_equal(owner->folder, folder)) {
        return NULL;
    }
    expand(owners, owner);
    return owner->project != NULL ? owner : NULL;
}

typedef struct {
    const char *path, *resolved;
    const Bytes *text; // if only the file's release is wanted; else NULL
} Question;

// A file with no sign of age is current whether a project says so or not. For one file, that is
// quicker to see than a project is to expand.
static bool could_change_release(const Owners *owners, const Owner *owner, Bytes text) {
    return owner->names_a_release &&
           (owner->names_an_old_release || owners->files_asked_about > 1 ||
            signs_read(owners->invocation->arena, text).range.newest < RELEASE_CURRENT);
}

static bool lists(const Owners *owners, Owner *owner, Question question) {
    if (question.text != NULL && !could_change_release(owners, owner, *question.text)) {
        return false;
    }
    expand(owners, owner);
    return map_get(&owner->modules, question.resolved) != NULL;
}

static Owner *find(Owners *owners, Question question) {
    const char *path = question.path;
    Arena *arena = owners->invocation->arena;
    Owner *owner = nearest(owners, current_folder(owners));
    if (owner != NULL && lists(owners, owner, question)) {
        return owner;
    }
    // A link may lie in one project, and its file in another.
    FileStamp stamp;
    const char *folders[] = {
        file_stamp(path, &stamp) ? NULL : path_resolve(arena, path_folder(arena, path)),
        path_folder(arena, question.resolved)};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        owner = folders[i] != NULL ? nearest(owners, folders[i]) : NULL;
        for (; owner != NULL; owner = above(owners, owner->folder)) {
            if (lists(owners, owner, question)) {
                return owner;
            }
        }
    }
    return NULL;
}

Owner *owners_find(Owners *owners, const char *path, const char *resolved) {
    return find(owners, (Question){path, resolved, NULL});
}

Release owners_language(Owners *owners, Source source) {
    Arena *arena = owners->invocation->arena;
    Release chosen = chosen_language(owners->invocation);
    const char *resolved = chosen == RELEASE_UNKNOWN ? path_resolve(arena, source.path) : NULL;
    if (resolved == NULL) {
        return chosen;
    }
    owners->files_asked_about++;
    const Owner *owner = find(owners, (Question){source.path, resolved, &source.text});
    const ProjectModule *module = owner != NULL ? map_get(&owner->modules, resolved) : NULL;
    return module != NULL ? module->language : RELEASE_UNKNOWN;
}

Release language_of_file(const Invocation *invocation, Source source) {
    return owners_language(&(Owners){.invocation = invocation}, source);
}

const ProjectModule *module_of_file(const Invocation *invocation, const char *path,
                                    Release language) {
    Arena *arena = invocation->arena;
    const char *resolved = path_resolve(arena, path);
    const Owner *owner =
        resolved != NULL ? owners_find(&(Owners){.invocation = invocation}, path, resolved) : NULL;
    const ProjectModule *listed = owner != NULL ? map_get(&owner->modules, resolved) : NULL;
    ProjectModule *module = ARENA_MAKE(arena, ProjectModule, .path = path, .language = language);
    if (listed == NULL) {
        module->settings = ARENA_MAKE(arena, ModuleSettings, .targets = every_target(arena));
    } else {
        module->settings = listed->settings;
        module->language = language != RELEASE_UNKNOWN ? language : listed->language;
    }
    return module;
}
