// `rename`: gives a binding another name, in its source and in the project's settings.
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "migrate/diff/diff.h"
#include "migrate/source/upgrade.h"
#include "qiec/serial.h"
#include "qvrbuild/commands/commands.h"
#include "qvrbuild/migration/patch.h"
#include "qvrbuild/pipeline.h"
#include "qvrbuild/project/compilation.h"
#include "qvrbuild/project/owner.h"
#include "qvrbuild/project/settings_renamed.h"
#include "qvrbuild/source.h"
#include "qvrbuild/system/file.h"

typedef struct {
    Source before;
    const char *resolved;
    Bytes after;
    const OffsetMap *map;
} Rewrite;

typedef VECTOR(Rewrite) Rewrites;

static bool read_place(const Invocation *invocation, RenameRequest *request) {
    const char *text = invocation_value(invocation, "at");
    if (text == NULL) {
        return true;
    }
    char *end = (char *)text;
    request->line = is_digit(*end) ? strtoul(end, &end, 10) : 0;
    if (end[0] == ':' && end[1] >= '1' && end[1] <= '9') {
        request->column = strtoul(end + 1, &end, 10);
    }
    if (request->line == 0 || *end != '\0') {
        invocation_misuse(invocation, "wanted LINE or LINE:COLUMN after --at, found `%s`", text);
        return false;
    }
    return true;
}

// The gate reads today's language, so older source will do only if migrating would not touch it.
static bool is_current(const Invocation *invocation, Source source, Bytes text, Release language) {
    Arena *arena = invocation->arena;
    Upgraded upgraded;
    if (language == RELEASE_UNKNOWN || language == RELEASE_CURRENT ||
        (upgrade_source(arena, text, (UpgradeOptions){.from = language, .to = RELEASE_CURRENT},
                        &upgraded, &(Diagnostics){.arena = arena}) &&
         bytes_equal(upgraded.text, text))) {
        return true;
    }
    report_error(invocation->report, STATUS_FINDINGS, PLACE_FILE(source.path), "rename-old-source",
                 "this is read as Quivers %s, where %s reads otherwise than today; run `qvrbuild "
                 "migrate` first",
                 release_text(arena, language),
                 text.data == source.text.data ? "it" : "the result");
    return false;
}

// Only a source with errors is taken for an old one.
static bool find_language(const Invocation *invocation, Source source, Release *language) {
    Arena scratch = {0};
    Compilation work = compilation_of_file(invocation, source, NULL);
    Diagnostics diagnostics = {.arena = &scratch};
    bool is_valid =
        work.language != RELEASE_UNKNOWN || pipeline_run(&scratch, &work, STAGE_QIEC, &diagnostics);
    if (!is_valid) {
        report_diagnostics(invocation->report, source, &diagnostics);
    }
    *language = work.language;
    arena_free(&scratch);
    return is_valid;
}

static bool add_settings(const Invocation *invocation, const Renamed *renamed, Rewrites *rewrites) {
    Arena *arena = invocation->arena;
    Rewrite source = rewrites->items[0];
    Owners owners = {.invocation = invocation, .is_strict = true};
    const Owner *owner = owners_find(&owners, source.before.path, source.resolved);
    Edits edits = {.arena = arena};
    if (owner != NULL &&
        settings_rename(invocation->report, owner->project, source.resolved, renamed, &edits) &&
        edits.list.count > 0) {
        Rewrite settings = {owner->project->file,
                            .resolved = path_resolve(arena, owner->file.path)};
        settings.after = edits_apply(&edits, settings.before.text, &settings.map);
        VECTOR_PUSH(arena, rewrites, settings);
    }
    return invocation->report->error_count == 0;
}

static bool may_replace(const Invocation *invocation, const Rewrite *rewrite) {
    Bytes now;
    int error = file_check_writable(rewrite->resolved);
    if (error != 0) {
        report_unwritable(invocation->report, rewrite->before.path, error);
        return false;
    }
    if (file_read(invocation->arena, rewrite->resolved, LIMIT_SOURCE_BYTES, &now) != 0 ||
        !bytes_equal(now, rewrite->before.text)) {
        report_error(invocation->report, STATUS_FINDINGS, PLACE_FILE(rewrite->before.path),
                     "file-changed", "`%s` changed while it was being read", rewrite->before.path);
        return false;
    }
    return true;
}

// If the settings cannot be written, the source is put back.
static bool write_all(const Invocation *invocation, Rewrites rewrites) {
    Arena *arena = invocation->arena;
    VECTOR_EACH (rewrite, &rewrites) {
        if (!may_replace(invocation, rewrite)) {
            return false;
        }
    }
    file_survive_size_limit();
    const Rewrite *source = rewrites.items;
    VECTOR_EACH (rewrite, &rewrites) {
        int error = file_replace_like(arena, rewrite->resolved, rewrite->after, rewrite->resolved);
        if (error != 0) {
            bool is_undone =
                rewrite == source || file_replace_like(arena, source->resolved, source->before.text,
                                                       source->resolved) == 0;
            report_error(invocation->report, STATUS_USAGE, PLACE_FILE(rewrite->before.path),
                         "file-unwritable", "cannot write `%s`: %s%s", rewrite->before.path,
                         strerror(error), is_undone ? "" : "; the source has the new name already");
            return false;
        }
    }
    return true;
}

static void print_patch(const Invocation *invocation, Rewrites rewrites) {
    Arena *arena = invocation->arena;
    Buffer patch = {.arena = arena};
    Texts folders = {0};
    VECTOR_EACH (rewrite, &rewrites) {
        VECTOR_PUSH(arena, &folders, path_folder(arena, rewrite->resolved));
    }
    VECTOR_EACH (rewrite, &rewrites) {
        patch_add(&patch, path_relative(arena, rewrite->resolved, patch_base(arena, folders)),
                  rewrite->before.text, rewrite->after, rewrite->map);
    }
    report_print(invocation->report, buffer_bytes(&patch));
    report_set(invocation->report, "patch", report_string(buffer_text(&patch)));
}

static Impact impact_of(Arena *arena, const Renamed *renamed) {
    const Checked *before = &renamed->before;
    const Checked *after = &renamed->after;
    Changes changes =
        diff_versions(arena, (Version){&before->syntax, before->module, .tensors = before->tensors},
                      (Version){&after->syntax, after->module, .tensors = after->tensors});
    return changes.count > 0 ? changes.items[0].impact : IMPACT_NONE;
}

static void tell(const Invocation *invocation, const Renamed *renamed, Rewrites rewrites,
                 bool writes) {
    Report *report = invocation->report;
    const char *const *operands = invocation->operands.items;
    LineTable lines = line_table_build(invocation->arena, renamed->before.text);
    json_t *places = json_array();
    VECTOR_EACH (span, &renamed->places) {
        Position at = line_table_find(&lines, span->start);
        json_array_append_new(places, json_pack("{sI sI}", "line", (json_int_t)at.line, "column",
                                                (json_int_t)at.column));
    }
    json_t *files = json_array();
    VECTOR_EACH (rewrite, &rewrites) {
        json_array_append_new(files, report_string(rewrite->before.path));
    }
    Impact impact = impact_of(invocation->arena, renamed);
    report_set(report, "kind", json_string(renamed->noun));
    report_set(report, "places", places);
    report_set(report, "files", files);
    report_set(report, "impact", json_string(impact_name(impact)));
    // With --diff, standard output is the patch alone.
    (invocation_has(invocation, "diff") ? report_note : report_line)(
        report, "%s the %s `%s` to `%s` in %zu place%s of %s%s%s",
        writes ? "renamed" : "would rename", renamed->noun, operands[1], operands[2],
        renamed->places.count, text_plural(renamed->places.count), operands[0],
        rewrites.count > 1 ? ", and in " : "",
        rewrites.count > 1 ? rewrites.items[1].before.path : "");
    if (impact == IMPACT_BREAKING) {
        report_note(report, "note: callers or stored files may have the old name; `qvrbuild diff` "
                            "says which, and `qvrbuild carry` brings files over");
    }
}

static void run(Invocation *invocation) {
    Arena *arena = invocation->arena;
    Report *report = invocation->report;
    const char *const *operands = invocation->operands.items;
    RenameRequest request = {operands[1], .new = operands[2]};
    Source source;
    if (!read_place(invocation, &request) ||
        !source_read(arena, report, operands[0], PLACE_COMMAND, &source)) {
        return;
    }
    const char *resolved = path_resolve(arena, source.path);
    if (resolved == NULL || view_kind(&DISK, resolved) != FILE_REGULAR ||
        qiec_is_json(source.text)) {
        invocation_misuse(invocation, "wanted a file of QVR source, but `%s` is none", source.path);
        return;
    }
    Release language;
    if (!find_language(invocation, source, &language) ||
        !is_current(invocation, source, source.text, language)) {
        return;
    }
    request.lexicons = lexicons_read_for(arena, source.path, source.text);
    Renamed renamed;
    Diagnostics diagnostics = {.arena = arena};
    bool is_renamed = rename_binding(arena, source.text, request, &renamed, &diagnostics);
    report_diagnostics(report, source, &diagnostics);
    Rewrites rewrites = {0};
    VECTOR_PUSH(arena, &rewrites, (Rewrite){source, resolved, renamed.after.text, renamed.map});
    if (!is_renamed || !is_current(invocation, source, renamed.after.text, language) ||
        !add_settings(invocation, &renamed, &rewrites) || report->status != STATUS_SUCCESS) {
        return;
    }
    rewrites.count = bytes_equal(source.text, renamed.after.text) ? 0 : rewrites.count;
    bool writes = !invocation_has(invocation, "diff") && !invocation_has(invocation, "dry-run");
    if (invocation_has(invocation, "diff")) {
        print_patch(invocation, rewrites);
    }
    if (!writes || write_all(invocation, rewrites)) {
        tell(invocation, &renamed, rewrites, writes);
    }
}

const Command RENAME_COMMAND = {
    .name = "rename",
    .operands = "FILE OLD NEW",
    .least_operands = 3,
    .most_operands = 3,
    .summary = "rename a binding and every reference to it",
    .options =
        (const Option[]){
            {"at", 0, "LINE[:COLUMN]", "of several bindings, the one that is named there"},
            {"diff", 0, NULL, "write nothing, and print a patch for `git apply`"},
            {"dry-run", 0, NULL, "write nothing, and say what would change"},
            {0},
        },
    .examples = "qvrbuild rename model.qvr spread width\n"
                "qvrbuild rename model.qvr i row --at 14 --diff\n",
    .run = run,
};
