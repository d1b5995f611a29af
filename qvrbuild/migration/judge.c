// Decides what one file was written for, and what is to become of it.
#include "cache/record.h"
#include "migrate/source/detect.h"
#include "migrate/source/gate.h"
#include "qvrbuild/migration/index_data.h"
#include "qvrbuild/migration/migration.h"
#include "qvrbuild/migration/patch.h"
#include "qvrbuild/pipeline.h"
#include "qvrbuild/source.h"
#include "syntax/encoding.h"

typedef struct {
    Migration *migration;
    MigrationFile *file;
    Arena *arena; // for this file alone
    Source source;
    LexiconFiles lexicons;
    Signs signs;
    Passage passage;
    Diagnostics diagnostics;
} Trial;

static bool try_as(Trial *trial, Release release, Diagnostics *diagnostics) {
    const Migration *migration = trial->migration;
    UpgradeOptions options = {release, release > migration->to ? release : migration->to,
                              migration->accepted.items,
                              .accepted_count = migration->accepted.count};
    return gate_pass(trial->arena, trial->source.text, trial->lexicons, options, &trial->passage,
                     diagnostics);
}

static bool is_valid_as(Trial *trial, Release release) {
    return release_is_in(release, trial->signs.range) &&
           try_as(trial, release, &(Diagnostics){.arena = trial->arena});
}

// The same command may well be run twice, so a file that is past `claimed` and valid is no fault.
static bool is_done_already(Trial *trial, Release claimed) {
    Release releases[] = {trial->migration->to, RELEASE_CURRENT};
    for (size_t i = 0; i < COUNT_OF(releases) && claimed < trial->signs.range.oldest; i++) {
        if (is_valid_as(trial, releases[i])) {
            trial->file->from = releases[i];
            diagnose_warning(&trial->diagnostics, trial->signs.of_oldest.span, "already-migrated",
                             "%s is newer than Quivers %s, and the file is valid %s as it stands",
                             trial->signs.of_oldest.noun, release_text(trial->arena, claimed),
                             release_text(trial->arena, releases[i]));
            return true;
        }
    }
    return false;
}

static bool try_claimed(Trial *trial, Release claimed) {
    // Signs are read with caution, but the compiler has the last word on what is valid today.
    if (claimed == RELEASE_CURRENT && !release_is_in(claimed, trial->signs.range) &&
        try_as(trial, claimed, &(Diagnostics){.arena = trial->arena})) {
        trial->file->from = claimed;
        return true;
    }
    if (is_done_already(trial, claimed)) {
        return true;
    }
    trial->passage = (Passage){0};
    if (!detect_confirm(trial->arena, trial->source.text, trial->signs, claimed,
                        &trial->diagnostics)) {
        return false;
    }
    trial->file->from = claimed;
    return try_as(trial, claimed, &trial->diagnostics);
}

static bool try_detecting(Trial *trial) {
    MigrationFile *file = trial->file;
    Bytes text = trial->source.text;
    bool seems_current = release_is_in(RELEASE_CURRENT, trial->signs.range);
    file->is_detected = true;
    if (try_as(trial, RELEASE_CURRENT,
               seems_current ? &trial->diagnostics : &(Diagnostics){.arena = trial->arena})) {
        file->from = RELEASE_CURRENT;
        return true;
    }
    trial->passage = (Passage){0};
    if (seems_current) {
        detect_suggest_older(trial->arena, text, trial->lexicons, trial->signs,
                             &trial->diagnostics);
        return false;
    }
    file->from = detect_release(trial->arena, text, trial->signs, &trial->diagnostics);
    return file->from != RELEASE_UNKNOWN && try_as(trial, file->from, &trial->diagnostics);
}

static bool try_file(Trial *trial, const Site *site) {
    const Migration *migration = trial->migration;
    MigrationFile *file = trial->file;
    Bytes text = trial->source.text;
    if (!encoding_check(text, &trial->diagnostics)) {
        return false;
    }
    trial->lexicons = lexicons_read_for(trial->arena, file->path, text);
    trial->signs = signs_read(trial->arena, text);
    Release reached = journal_release_of(&site->journal, file->resolved, text);
    file->is_resumed = reached != RELEASE_UNKNOWN;
    if (file->is_resumed) {
        file->from = reached;
        return try_as(trial, reached, &trial->diagnostics);
    }
    if (migration->from != RELEASE_UNKNOWN) {
        return try_claimed(trial, migration->from);
    }
    if (file->rival != RELEASE_UNKNOWN) {
        diagnose_error(&trial->diagnostics, (Span){0}, "release-disputed",
                       "the project lists this file both for Quivers %s and for %s",
                       release_text(trial->arena, file->declared),
                       release_text(trial->arena, file->rival));
        return false;
    }
    return file->declared != RELEASE_UNKNOWN ? try_claimed(trial, file->declared)
                                             : try_detecting(trial);
}

static bool counts_from_one(const Trial *trial, const Site *site) {
    const ProjectModule *module =
        site->owner != NULL ? map_get(&site->owner->modules, trial->file->resolved) : NULL;
    if (module == NULL) {
        return true;
    }
    VECTOR_EACH (target, &module->settings->targets) {
        if ((*target)->profile.index_base == 1) {
            return true;
        }
    }
    return false;
}

static void warn_of_index_data(Trial *trial, const Site *site) {
    if (trial->passage.module != NULL && trial->file->from < RELEASE_ZERO_BASED &&
        trial->migration->to >= RELEASE_ZERO_BASED && counts_from_one(trial, site)) {
        index_data_warn(trial->arena, trial->passage.module, &trial->diagnostics);
    }
}

static void add_code(Arena *arena, Texts *codes, const char *code) {
    VECTOR_EACH (known, codes) {
        if (text_equal(*known, code)) {
            return;
        }
    }
    VECTOR_PUSH(arena, codes, text_keep(arena, code));
}

static void note_codes(const Trial *trial) {
    Arena *arena = trial->migration->arena;
    MigrationFile *file = trial->file;
    Map findings = {0};
    VECTOR_EACH (finding, &trial->passage.upgraded.findings.list) {
        map_put(trial->arena, &findings, finding->code, finding);
    }
    file->needs_only_consent = trial->diagnostics.error_count > 0;
    VECTOR_EACH (diagnostic, &trial->diagnostics.list) {
        bool is_finding = map_get(&findings, diagnostic->code) != NULL;
        bool is_error = diagnostic->severity == SEVERITY_ERROR;
        file->needs_only_consent &= is_finding || !is_error;
        add_code(arena,
                 is_error     ? &file->obstacles
                 : is_finding ? &file->accepted
                              : &file->warnings,
                 diagnostic->code);
    }
}

static void keep_result(const Trial *trial) {
    Migration *migration = trial->migration;
    MigrationFile *file = trial->file;
    const Upgraded *upgraded = &trial->passage.upgraded;
    bool is_changed = !bytes_equal(upgraded->text, trial->source.text);
    if (migration->is_diff && is_changed) {
        patch_add(&migration->patch,
                  path_relative(trial->arena, file->resolved, migration->patch_base),
                  trial->source.text, upgraded->text, upgraded->map);
    }
    if (migration->writes && (is_changed || migration->output != NULL)) {
        file->text = bytes_copy(migration->arena, upgraded->text);
    }
}

// A file that stays as it is keeps the release that it was read as.
static void stay_behind(MigrationFile *file) {
    file->fate = FATE_HELD_BACK;
    file->release = file->from != RELEASE_UNKNOWN ? file->from : file->declared;
}

void migration_hold_back(const Migration *migration, MigrationFile *file, const char *code) {
    stay_behind(file);
    add_code(migration->arena, &file->obstacles, code);
}

void migration_judge(Migration *migration, const Site *site, MigrationFile *file) {
    Arena arena = {0};
    Trial trial = {migration, file, &arena, .diagnostics = {.arena = &arena}};
    file_stamp(file->resolved, &file->stamp);
    if (!source_read(&arena, migration->report, file->path, PLACE_COMMAND, &trial.source)) {
        file->from = migration->from;
        migration_hold_back(migration, file, "file-unreadable");
        arena_free(&arena);
        return;
    }
    bool has_passed = try_file(&trial, site);
    if (has_passed) {
        bool is_same = bytes_equal(trial.passage.upgraded.text, trial.source.text);
        file->fate = is_same ? FATE_UNCHANGED : FATE_MIGRATED;
        file->release = file->from > migration->to ? file->from : migration->to;
        warn_of_index_data(&trial, site);
    } else {
        stay_behind(file);
    }
    if (has_passed || (migration->is_unchecked && trial.passage.upgraded.is_complete)) {
        keep_result(&trial);
    }
    report_diagnostics(migration->report, trial.source, &trial.diagnostics);
    note_codes(&trial);
    arena_free(&arena);
}
