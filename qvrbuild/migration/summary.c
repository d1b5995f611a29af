// What a migration tells its user at the end: what changed, and what needs a person.
#include "qvrbuild/migration/migration.h"
#include "qvrbuild/texts.h"

typedef struct {
    const Migration *migration;
    // With --diff, standard output is the patch alone.
    void (*say)(const Report *report, const char *format, ...) PRINTF_LIKE(2, 3);
    VECTOR(const MigrationFile *) files;
    size_t counts[FATE_HELD_BACK + 1];
} Summary;

static const char *const FATE_NAMES[] = {
    [FATE_UNCHANGED] = "unchanged", [FATE_MIGRATED] = "migrated", [FATE_HELD_BACK] = "held-back"};

static json_t *release_to_json(Arena *arena, Release release) {
    return release == RELEASE_UNKNOWN ? json_null() : json_string(release_text(arena, release));
}

static void set_keys(const Summary *summary) {
    const Migration *migration = summary->migration;
    Report *report = migration->report;
    json_t *files = json_array();
    VECTOR_EACH (each, &summary->files) {
        const MigrationFile *file = *each;
        json_array_append_new(
            files,
            json_pack("{so ss so so sb so so}", "path", report_string(file->path), "status",
                      FATE_NAMES[file->fate], "from", release_to_json(migration->arena, file->from),
                      "language", release_to_json(migration->arena, file->release), "detected",
                      file->is_detected, "reasons", report_strings(file->obstacles), "accepted",
                      report_strings(file->accepted)));
    }
    report_set(report, "files", files);
    report_set(report, "migrated", json_integer((json_int_t)summary->counts[FATE_MIGRATED]));
    report_set(report, "unchanged", json_integer((json_int_t)summary->counts[FATE_UNCHANGED]));
    report_set(report, "held_back", json_integer((json_int_t)summary->counts[FATE_HELD_BACK]));
    report_set(report, "projects", report_strings(migration->projects));
    if (migration->is_diff) {
        report_set(report, "patch", report_string(buffer_text(&migration->patch)));
    }
}

static void say_changes(const Summary *summary) {
    const Migration *migration = summary->migration;
    Report *report = migration->report;
    VECTOR_EACH (each, &summary->files) {
        const MigrationFile *file = *each;
        if (file->fate == FATE_MIGRATED) {
            summary->say(report, "%s %s", migration->writes ? "migrated" : "would migrate",
                         file->path);
        } else if (file->fate == FATE_UNCHANGED && file->text.data != NULL) {
            summary->say(report, "copied %s", file->path);
        }
    }
    VECTOR_EACH (path, &migration->projects) {
        summary->say(report, "%s `language` in %s", migration->writes ? "updated" : "would update",
                     *path);
    }
}

static void say_needs(const Summary *summary) {
    const Migration *migration = summary->migration;
    Arena *arena = migration->arena;
    VECTOR_EACH (each, &summary->files) {
        const MigrationFile *file = *each;
        if (file->needs_only_consent) {
            summary->say(migration->report, "held back %s: needs --accept %s", file->path,
                         texts_joined(arena, file->obstacles, ","));
        } else if (file->fate == FATE_HELD_BACK) {
            summary->say(migration->report, "held back %s: %s", file->path,
                         texts_joined(arena, file->obstacles, ", "));
        } else if (file->accepted.count + file->warnings.count > 0) {
            summary->say(migration->report, "review %s: %s%s%s", file->path,
                         texts_joined(arena, file->accepted, ", "),
                         file->accepted.count > 0 && file->warnings.count > 0 ? ", " : "",
                         texts_joined(arena, file->warnings, ", "));
        }
    }
}

static void say_totals(const Summary *summary) {
    const Migration *migration = summary->migration;
    size_t migrated = summary->counts[FATE_MIGRATED];
    summary->say(migration->report, "%zu file%s %s to %s, %zu unchanged, %zu held back", migrated,
                 text_plural(migrated), migration->writes ? "migrated" : "to migrate",
                 release_text(migration->arena, migration->to), summary->counts[FATE_UNCHANGED],
                 summary->counts[FATE_HELD_BACK]);
    if (migration->patch.size > 0 &&
        !text_equal(migration->patch_base, path_resolve(migration->arena, ""))) {
        report_note(migration->report, "note: apply the patch in `%s`", migration->patch_base);
    }
}

// A code that is mistyped would otherwise go unnoticed.
static void note_unused_consent(const Summary *summary) {
    const Migration *migration = summary->migration;
    Map used = {0};
    VECTOR_EACH (file, &summary->files) {
        VECTOR_EACH (code, &(*file)->accepted) {
            map_put(migration->arena, &used, *code, *code);
        }
    }
    VECTOR_EACH (code, &migration->accepted) {
        if (map_get(&used, *code) == NULL) {
            report_note(migration->report, "note: no file has the finding `%s`", *code);
        }
    }
}

// What was reported of a file that is held back is in a case of this name already.
static void record_file(const Migration *migration, const MigrationFile *file) {
    Ledger *ledger = migration->report->ledger;
    ledger_open(ledger, "migrate", file->path, file->path);
    if (migration->is_check && file->fate == FATE_MIGRATED) {
        ledger_add(ledger,
                   (Remark){LEVEL_ERROR, .fails = true, "not-migrated",
                            "`qvrbuild migrate` would rewrite this file", file->path},
                   CASE_FAILED);
    }
    bool is_held_back = file->fate == FATE_HELD_BACK;
    ledger_close(ledger, is_held_back ? CASE_FAILED : CASE_PASSED,
                 is_held_back ? text_format(migration->arena, "held back: %s",
                                            texts_joined(migration->arena, file->obstacles, ", "))
                              : NULL);
}

void migration_report(Migration *migration) {
    Summary summary = {migration, .say = migration->is_diff ? report_note : report_line};
    bool is_unfinished = false;
    VECTOR_EACH (site, &migration->sites) {
        is_unfinished |= (*site)->journal.entries.count > 0;
        VECTOR_EACH (file, &(*site)->files) {
            VECTOR_PUSH(migration->arena, &summary.files, *file);
            summary.counts[(*file)->fate]++;
            record_file(migration, *file);
        }
    }
    if (is_unfinished && (!migration->writes || migration->output != NULL)) {
        report_warning(migration->report, PLACE_COMMAND, "migration-unfinished",
                       "an earlier migration has not finished; run `qvrbuild migrate` again");
    }
    if (migration->is_check &&
        (is_unfinished || summary.counts[FATE_MIGRATED] + migration->projects.count > 0)) {
        report_fail(migration->report, STATUS_FINDINGS);
    }
    if (migration->report->format != FORMAT_TEXT) {
        set_keys(&summary);
        return;
    }
    report_print(migration->report, buffer_bytes(&migration->patch));
    say_changes(&summary);
    say_needs(&summary);
    note_unused_consent(&summary);
    say_totals(&summary);
}
