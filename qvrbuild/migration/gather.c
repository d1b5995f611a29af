// From the operands, or the project, to the files of a migration and their sites.
#include <errno.h>
#include <string.h>

#include "qvrbuild/migration/migration.h"
#include "qvrbuild/migration/patch.h"
#include "qvrbuild/project/glob.h"
#include "qvrbuild/source.h"

typedef struct {
    Migration *migration;
    Arena *arena;
    const char *output; // resolved; NULL if there is none yet
    Map sites;          // by folder
    Map copies;         // the file that goes to each path under --output
} Gathering;

static Site *site_at(Gathering *gathering, const char *folder) {
    Migration *migration = gathering->migration;
    Site *site = map_get(&gathering->sites, folder);
    if (site == NULL) {
        site = ARENA_MAKE(gathering->arena, Site, folder,
                          .owner = owners_at(&migration->owners, folder));
        map_put(gathering->arena, &gathering->sites, folder, site);
        VECTOR_PUSH(gathering->arena, &migration->sites, site);
    }
    return site;
}

static void add_copy(Gathering *gathering, MigrationFile *file, const char *name) {
    const char *path = path_join(gathering->arena, gathering->migration->output, name);
    const MigrationFile *other = map_get(&gathering->copies, path);
    if (other == NULL) {
        map_put(gathering->arena, &gathering->copies, path, file);
        VECTOR_PUSH(gathering->arena, &file->copies, path);
    } else if (other != file) {
        invocation_misuse(gathering->migration->invocation,
                          "`%s` and `%s` would both be written to `%s`", other->path, file->path,
                          path);
    }
}

// `name` is its path under --output. A file that several paths lead to is migrated once.
static void add_file(Gathering *gathering, const char *path, const char *resolved,
                     const char *name) {
    Migration *migration = gathering->migration;
    Arena *arena = gathering->arena;
    MigrationFile *file = map_get(&migration->files, resolved);
    if (file == NULL) {
        file = ARENA_MAKE(arena, MigrationFile, path, .resolved = resolved);
        map_put(arena, &migration->files, resolved, file);
        const Owner *owner = owners_find(&migration->owners, path, resolved);
        Site *site =
            site_at(gathering, owner != NULL ? owner->folder : path_folder(arena, resolved));
        VECTOR_PUSH(arena, &site->files, file);
    }
    if (migration->output != NULL) {
        add_copy(gathering, file, name);
    }
}

// What an earlier run wrote under --output is no input.
static void add_found(Gathering *gathering, const char *path, const char *name,
                      const char *folder) {
    const char *resolved = path_resolve(gathering->arena, path);
    const char *output = gathering->output;
    if (resolved != NULL &&
        (output == NULL || !path_lies_in(resolved, output) || path_lies_in(folder, output))) {
        add_file(gathering, path, resolved, name);
    }
}

static bool refuse_as_output(const Gathering *gathering, const char *folder) {
    bool is_output = text_equal(folder, gathering->output);
    if (is_output) {
        invocation_misuse(gathering->migration->invocation,
                          "wanted another folder than the sources' own after --output");
    }
    return is_output;
}

static void add_folder(Gathering *gathering, const char *path, const char *resolved) {
    Arena *arena = gathering->arena;
    if (refuse_as_output(gathering, resolved)) {
        return;
    }
    GlobResult found = glob_sources(arena, path, "**", NULL);
    glob_report(gathering->migration->report, PLACE_FILE(path), path, &found);
    const char *folder = path_tidy(arena, path);
    VECTOR_EACH (match, &found.paths) {
        add_found(gathering, path_join(arena, folder, *match), *match, resolved);
    }
}

static void add_operand(Gathering *gathering, const char *path) {
    Migration *migration = gathering->migration;
    const char *resolved = path[0] == '\0' ? NULL : path_resolve(gathering->arena, path);
    FileStamp stamp;
    if (resolved == NULL) {
        source_report_unread(migration->report, path, PLACE_COMMAND,
                             path[0] == '\0' ? ENOENT : errno);
    } else if (folder_exists(path)) {
        add_folder(gathering, path, resolved);
    } else if (!text_ends_with(path, ".qvr") || !file_stamp(resolved, &stamp)) {
        invocation_misuse(migration->invocation, "wanted a `.qvr` file or a folder, found `%s`",
                          path);
    } else {
        add_file(gathering, path, resolved, path_name(path));
    }
}

static void add_project(Gathering *gathering) {
    Migration *migration = gathering->migration;
    Arena *arena = gathering->arena;
    const char *root = project_find_root(arena);
    const char *folder = root != NULL ? path_resolve(arena, root) : NULL;
    const Owner *owner = folder != NULL ? site_at(gathering, folder)->owner : NULL;
    if (owner == NULL) {
        // Unless that has said what is wrong, this will.
        if (migration->report->error_count == 0) {
            project_load(&(Invocation){.arena = arena, .report = migration->report});
        }
        return;
    }
    if (refuse_as_output(gathering, folder)) {
        return;
    }
    size_t root_size = root[0] == '\0' ? 0 : strlen(root) + 1;
    VECTOR_EACH (module, &owner->project->modules) {
        const char *listed = module->path + (module->path[0] == '/' ? 0 : root_size);
        const char *name = path_is_inside(listed)
                               ? listed
                               : text_format(arena, "%s.qvr", module_name_of(arena, listed));
        if (file_exists(module->path)) {
            add_found(gathering, module->path, name, folder);
        } else {
            source_report_unread(migration->report, module->path,
                                 project_place(owner->project, module->span), ENOENT);
        }
    }
}

static void read_declarations(const Migration *migration, const Site *site) {
    VECTOR_EACH (module, &site->owner->project->modules) {
        const char *resolved = path_resolve(migration->arena, module->path);
        MigrationFile *file = resolved != NULL ? map_get(&migration->files, resolved) : NULL;
        Release release = module->settings->language;
        if (file != NULL && release != RELEASE_UNKNOWN && release != file->declared) {
            *(file->declared == RELEASE_UNKNOWN ? &file->declared : &file->rival) = release;
        }
    }
}

static void refuse_overwriting(const Migration *migration, const MigrationFile *file) {
    VECTOR_EACH (copy, &file->copies) {
        const char *resolved = path_resolve(migration->arena, *copy);
        if (resolved != NULL && map_get(&migration->files, resolved) != NULL) {
            invocation_misuse(migration->invocation, "the output `%s` would replace a source",
                              *copy);
        }
    }
}

static const char *choose_patch_base(const Migration *migration) {
    Texts paths = {0};
    VECTOR_EACH (site, &migration->sites) {
        VECTOR_PUSH(migration->arena, &paths, (*site)->folder);
        VECTOR_EACH (file, &(*site)->files) {
            VECTOR_PUSH(migration->arena, &paths, (*file)->resolved);
        }
    }
    return patch_base(migration->arena, paths);
}

bool migration_gather(Migration *migration) {
    const Invocation *invocation = migration->invocation;
    Gathering gathering = {migration, .arena = migration->arena};
    if (migration->output != NULL) {
        gathering.output = path_resolve(migration->arena, migration->output);
    }
    VECTOR_EACH (path, &invocation->operands) {
        add_operand(&gathering, *path);
    }
    if (invocation->operands.count == 0) {
        add_project(&gathering);
    } else if (migration->files.count == 0 && migration->report->error_count == 0) {
        invocation_misuse(invocation, "there is no `.qvr` file to migrate");
    }
    VECTOR_EACH (site, &migration->sites) {
        if ((*site)->owner != NULL) {
            read_declarations(migration, *site);
        }
        VECTOR_EACH (file, &(*site)->files) {
            refuse_overwriting(migration, *file);
        }
    }
    if (migration->is_diff && migration->sites.count > 0) {
        migration->patch_base = choose_patch_base(migration);
    }
    return migration->report->status != STATUS_USAGE;
}
