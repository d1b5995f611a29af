// Migrates the files of one site. In place, the order is: the journal, each file, project.yaml, and
// the journal's removal. Each is one rename, so a run that stops anywhere can be taken up again.
#include <errno.h>
#include <unistd.h>

#include "base/limits.h"
#include "qvrbuild/migration/migration.h"
#include "qvrbuild/migration/patch.h"
#include "qvrbuild/project/languages.h"

// project.yaml as it should be.
typedef struct {
    Bytes text;
    const OffsetMap *map; // NULL if it is right already
} Record;

static void report_changed(const Migration *migration, const char *path) {
    report_error(migration->report, STATUS_FINDINGS, PLACE_FILE(path), "file-changed",
                 "this file was changed during the migration; run it again");
}

static Standing standing_of(const Migration *migration, const ProjectModule *module) {
    const char *resolved = path_resolve(migration->arena, module->path);
    const MigrationFile *file = resolved != NULL ? map_get(&migration->files, resolved) : NULL;
    if (file == NULL && resolved != NULL && migration->output != NULL) {
        // An earlier run put it under --output.
        return (Standing){migration->to, .is_considered = true};
    }
    if (file == NULL) {
        // Its language follows the journal, so what an earlier run did to it is recorded now.
        return (Standing){module->language,
                          .is_considered = migration->invocation->operands.count == 0};
    }
    bool is_unjudged = file->fate == FATE_HELD_BACK && file->from == RELEASE_UNKNOWN;
    return (Standing){is_unjudged ? module->language : file->release, .is_considered = true,
                      .is_rewritten = file->fate == FATE_MIGRATED || file->is_resumed};
}

static bool make_record(const Migration *migration, const Site *site, Record *record) {
    *record = (Record){0};
    if (site->owner == NULL) {
        return true;
    }
    const Project *project = site->owner->project;
    Standing *standings = ARENA_ARRAY(migration->arena, Standing, project->modules.count);
    for (size_t i = 0; i < project->modules.count; i++) {
        standings[i] = standing_of(migration, &project->modules.items[i]);
    }
    Edits edits = {.arena = migration->arena};
    if (!languages_record(migration->arena, project, standings, migration->to, &edits)) {
        report_error(migration->report, STATUS_USAGE, PLACE_FILE(project->file.path),
                     "project-uneditable",
                     "cannot record each module's `language` here; write `modules` as a plain list "
                     "in UTF-8, with no aliases, and give the files names in UTF-8");
        return false;
    }
    record->text = edits_apply(&edits, project->file.text, &record->map);
    return true;
}

static void note_record(Migration *migration, const Site *site, Record record) {
    if (record.map != NULL) {
        VECTOR_PUSH(migration->arena, &migration->projects, site->owner->file.path);
    }
}

static const char *record_path(const Migration *migration, const Site *site) {
    const char *resolved = path_resolve(migration->arena, site->owner->file.path);
    return resolved != NULL ? resolved : site->owner->file.path;
}

static void hold_all_back(const Migration *migration, const Site *site, const char *code) {
    VECTOR_EACH (file, &site->files) {
        if ((*file)->fate == FATE_MIGRATED) {
            migration_hold_back(migration, *file, code);
        }
    }
}

// Entries of an earlier run stay, since project.yaml does not have them yet.
static bool begin(const Migration *migration, const Site *site, Record record) {
    Arena *arena = migration->arena;
    int error = record.map != NULL ? file_check_writable(site->owner->file.path) : 0;
    if (error != 0) {
        report_unwritable(migration->report, site->owner->file.path, error);
        return false;
    }
    Journal journal = site->journal;
    VECTOR_EACH (each, &site->files) {
        const MigrationFile *file = *each;
        if (file->fate == FATE_MIGRATED) {
            VECTOR_PUSH(arena, &journal.entries,
                        (JournalEntry){file->resolved, cache_key(file->text), file->release});
        }
    }
    if (journal.entries.count > site->journal.entries.count) {
        error = journal_write(arena, site->folder, &journal);
    }
    if (error != 0) {
        report_unwritable(migration->report, path_join(arena, site->folder, JOURNAL_FILE), error);
    }
    return error == 0;
}

// Through its resolved path, so that links to it stay links.
static bool replace_file(const Migration *migration, MigrationFile *file) {
    FileStamp stamp;
    if (!file_stamp(file->resolved, &stamp) || stamp.size != file->stamp.size ||
        stamp.inode != file->stamp.inode || stamp.modified != file->stamp.modified) {
        report_changed(migration, file->path);
        migration_hold_back(migration, file, "file-changed");
        return false;
    }
    int error = file_check_writable(file->resolved);
    if (error == 0) {
        error = file_replace_like(migration->arena, file->resolved, file->text, file->resolved);
    }
    if (error != 0) {
        report_unwritable(migration->report, file->path, error);
        migration_hold_back(migration, file, "file-unwritable");
    }
    return error == 0;
}

static bool replace_record(Migration *migration, const Site *site, Record record) {
    if (record.map == NULL) {
        return true;
    }
    Source file = site->owner->file;
    const char *path = record_path(migration, site);
    Bytes text;
    if (file_read(migration->arena, path, LIMIT_SOURCE_BYTES, &text) != 0 ||
        !bytes_equal(text, file.text)) {
        report_changed(migration, file.path);
        return false;
    }
    int error = file_replace_like(migration->arena, path, record.text, path);
    if (error != 0) {
        report_unwritable(migration->report, file.path, error);
        return false;
    }
    note_record(migration, site, record);
    return true;
}

static void write_in_place(Migration *migration, const Site *site, Record record) {
    VECTOR_EACH (entry, &site->journal.entries) {
        file_clear_leftover(migration->arena, entry->path);
    }
    if (!begin(migration, site, record)) {
        hold_all_back(migration, site, "file-unwritable");
        return;
    }
    bool went_as_planned = true;
    VECTOR_EACH (file, &site->files) {
        went_as_planned &= (*file)->fate != FATE_MIGRATED || replace_file(migration, *file);
    }
    if ((went_as_planned || make_record(migration, site, &record)) &&
        replace_record(migration, site, record)) {
        journal_remove(migration->arena, site->folder);
    }
}

static bool write_copy(const Migration *migration, const char *path, Bytes text,
                       const char *model) {
    int error = file_replace_like(migration->arena, path, text, model);
    if (error != 0) {
        report_unwritable(migration->report, path, error);
    }
    return error == 0;
}

static void write_copies(Migration *migration, const Site *site, Record record) {
    VECTOR_EACH (each, &site->files) {
        MigrationFile *file = *each;
        VECTOR_EACH (copy, &file->copies) {
            if (file->text.data != NULL &&
                !write_copy(migration, *copy, file->text, file->resolved)) {
                migration_hold_back(migration, file, "file-unwritable");
            }
        }
    }
    if (record.text.data == NULL) {
        return;
    }
    const char *path = path_join(migration->arena, migration->output, PROJECT_FILE);
    if (write_copy(migration, path, record.text, site->owner->file.path) && record.map != NULL) {
        VECTOR_PUSH(migration->arena, &migration->projects, path);
    }
}

static void only_tell(Migration *migration, const Site *site, Record record) {
    note_record(migration, site, record);
    if (migration->is_diff && record.map != NULL) {
        patch_add(
            &migration->patch,
            path_relative(migration->arena, record_path(migration, site), migration->patch_base),
            site->owner->file.text, record.text, record.map);
    }
}

static void run(Migration *migration, Site *site) {
    site->journal = journal_read(migration->arena, site->folder);
    VECTOR_EACH (file, &site->files) {
        migration_judge(migration, site, *file);
    }
    // Copies of some of a project's files make no project.
    bool has_record = migration->output == NULL || migration->invocation->operands.count == 0;
    Record record = {0};
    if (has_record && !make_record(migration, site, &record)) {
        hold_all_back(migration, site, "project-uneditable");
    } else if (!migration->writes) {
        only_tell(migration, site, record);
    } else if (migration->output != NULL) {
        write_copies(migration, site, record);
    } else {
        write_in_place(migration, site, record);
    }
}

void migration_run_site(Migration *migration, Site *site) {
    int lock = -1;
    // A file system with no locks is no reason to stop: each file is checked before it is replaced.
    if (migration->writes && migration->output == NULL &&
        folder_lock(site->folder, &lock) == EWOULDBLOCK) {
        report_error(migration->report, STATUS_USAGE, PLACE_COMMAND, "migration-running",
                     "another migration of `%s` is running", site->folder);
        VECTOR_EACH (file, &site->files) {
            migration_hold_back(migration, *file, "migration-running");
        }
    } else {
        run(migration, site);
    }
    if (lock >= 0) {
        close(lock);
    }
}
