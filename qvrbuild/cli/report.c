#include "qvrbuild/cli/report.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "qvrbuild/cli/display.h"

static const char NOTE[] = "note: ";

json_t *report_string(const char *text) {
    json_t *string = json_string(text);
    if (string == NULL && text != NULL) {
        Arena arena = {0};
        string = json_string(display_text(&arena, text));
        arena_free(&arena);
    }
    return string != NULL ? string : json_null();
}

json_t *report_strings(Texts texts) {
    json_t *array = json_array();
    VECTOR_EACH (text, &texts) {
        json_array_append_new(array, report_string(*text));
    }
    return array;
}

static json_t *document(Report *report) {
    if (report->document == NULL) {
        report->diagnostics = json_array();
        report->document = json_pack("{so}", "diagnostics", report->diagnostics);
    }
    return report->document;
}

static void record(Report *report, const char *path, Position position, Diagnostic diagnostic) {
    json_t *entry =
        json_pack("{so sI sI ss so so}", "file", report_string(path == NULL ? "qvrbuild" : path),
                  "line", (json_int_t)position.line, "column", (json_int_t)position.column,
                  "severity", severity_name(diagnostic.severity), "code",
                  report_string(diagnostic.code), "message", report_string(diagnostic.message));
    if (report->format == FORMAT_UPSTREAM_JSON) {
        json_object_set_new(entry, "col", json_integer((json_int_t)position.column - 1));
    }
    document(report);
    json_array_append_new(report->diagnostics, entry);
}

static void put_lines(const Report *report, Arena *arena, const char *lines, FILE *stream) {
    fputs(report->is_read_by_github ? display_for_github(arena, lines) : lines, stream);
}

static void add_excerpt(Buffer *out, Position position, Span span) {
    if (position.text.data != NULL) {
        display_excerpt(out, position, span.end > span.start ? span.end - span.start : 0);
    }
}

static void show(Buffer *shown, const char *path, Position position, Diagnostic diagnostic) {
    Buffer heading = {.arena = shown->arena};
    buffer_add(&heading, path != NULL ? path : "qvrbuild");
    if (path != NULL) {
        buffer_add_character(&heading, ':');
        buffer_add_integer(&heading, (int64_t)position.line);
        buffer_add_character(&heading, ':');
        buffer_add_integer(&heading, (int64_t)position.column);
    }
    buffer_format(&heading, ": %s[%s]: %s", severity_name(diagnostic.severity), diagnostic.code,
                  diagnostic.message);
    buffer_add(shown, display_text(shown->arena, buffer_text(&heading)));
    buffer_add_character(shown, '\n');
    add_excerpt(shown, position, diagnostic.span);
}

static void enter(const Report *report, Status status, const char *path, const LineTable *lines,
                  Position position, Diagnostic diagnostic) {
    Arena arena = {0};
    Buffer excerpt = {.arena = &arena};
    add_excerpt(&excerpt, position, diagnostic.span);
    bool is_error = diagnostic.severity == SEVERITY_ERROR;
    ledger_add(report->ledger,
               (Remark){.level = is_error ? LEVEL_ERROR : LEVEL_WARNING,
                        .fails = is_error || report->deny_warnings,
                        .code = diagnostic.code,
                        .message = diagnostic.message,
                        .file = path,
                        .region = region_of(lines, diagnostic.span),
                        .excerpt = buffer_text(&excerpt)},
               status == STATUS_USAGE ? CASE_BROKEN : CASE_FAILED);
    arena_free(&arena);
}

// `status` is the command's, if the diagnostic fails it. Its text joins `shown`, so that one write
// serves all of a file's.
static void emit(Report *report, Status status, const char *path, const LineTable *lines,
                 Diagnostic diagnostic, Buffer *shown) {
    Position position = lines->source.size == 0 ? (Position){.line = 1, .column = 1}
                                                : line_table_find(lines, diagnostic.span.start);
    if (report->format == FORMAT_TEXT) {
        show(shown, path, position, diagnostic);
    } else if (report->format != FORMAT_FOR_CI) {
        record(report, path, position, diagnostic);
    }
    if (report->ledger != NULL) {
        enter(report, status, path, lines, position, diagnostic);
    }
    bool is_error = diagnostic.severity == SEVERITY_ERROR;
    report->error_count += is_error;
    report->warning_count += !is_error;
    if (is_error || report->deny_warnings) {
        report_fail(report, STATUS_FINDINGS);
    }
}

void report_diagnostics(Report *report, Source source, Diagnostics *diagnostics) {
    if (diagnostics->list.count == 0) {
        return;
    }
    Arena arena = {0};
    LineTable lines = line_table_build(&arena, source.text);
    diagnostics_sort(diagnostics);
    Buffer shown = {.arena = &arena};
    VECTOR_EACH (diagnostic, &diagnostics->list) {
        emit(report, STATUS_FINDINGS, source.path, &lines, *diagnostic, &shown);
    }
    put_lines(report, &arena, buffer_text(&shown), stderr);
    arena_free(&arena);
}

PRINTF_LIKE(6, 0)
static void report_one(Report *report, Status status, Severity severity, Place place,
                       const char *code, const char *format, va_list arguments) {
    Arena arena = {0};
    LineTable lines =
        place.lines != NULL ? *place.lines : line_table_build(&arena, place.source.text);
    const char *message = text_format_list(&arena, format, arguments);
    Buffer shown = {.arena = &arena};
    emit(report, status, place.source.path, &lines,
         (Diagnostic){severity, code, message, place.span}, &shown);
    put_lines(report, &arena, buffer_text(&shown), stderr);
    arena_free(&arena);
}

void report_error(Report *report, Status status, Place place, const char *code, const char *format,
                  ...) {
    va_list arguments;
    va_start(arguments, format);
    report_one(report, status, SEVERITY_ERROR, place, code, format, arguments);
    va_end(arguments);
    report_fail(report, status);
}

void report_warning(Report *report, Place place, const char *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report_one(report, STATUS_FINDINGS, SEVERITY_WARNING, place, code, format, arguments);
    va_end(arguments);
}

void report_unwritable(Report *report, const char *path, int error) {
    report_error(report, STATUS_USAGE, PLACE_FILE(path), "file-unwritable", "cannot write `%s`: %s",
                 path, strerror(error));
}

void report_fail(Report *report, Status status) {
    report->status = status > report->status ? status : report->status;
}

void report_set(Report *report, const char *key, json_t *value) {
    json_object_set_new(document(report), key, value);
}

void report_print(const Report *report, Bytes text) {
    if (report->format == FORMAT_TEXT && text.size > 0) {
        fwrite(text.data, 1, text.size, stdout);
    }
}

PRINTF_LIKE(3, 0)
static void print_line(const Report *report, FILE *stream, const char *format, va_list arguments) {
    Arena arena = {0};
    const char *line = text_format_list(&arena, format, arguments);
    if (report->format == FORMAT_TEXT) {
        put_lines(report, &arena, text_format(&arena, "%s\n", display_text(&arena, line)), stream);
    }
    if (stream == stderr && text_starts_with(line, NOTE)) {
        ledger_add(report->ledger, (Remark){LEVEL_NOTE, .message = line + strlen(NOTE)},
                   CASE_PASSED);
    }
    arena_free(&arena);
}

void report_line(const Report *report, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line(report, stdout, format, arguments);
    va_end(arguments);
}

void report_note(const Report *report, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line(report, stderr, format, arguments);
    va_end(arguments);
}

void report_discard(Report *report) {
    json_decref(report->document);
    *report = (Report){.status = report->status};
}

Status report_finish(Report *report) {
    if (report->format == FORMAT_JSON || report->format == FORMAT_UPSTREAM_JSON) {
        if (json_object_get(document(report), "ok") == NULL) {
            report_set(report, "ok", json_boolean(report->status == STATUS_SUCCESS));
        }
        json_dumpf(report->document, stdout, JSON_INDENT(2));
        putchar('\n');
    }
    report_discard(report);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        report_error(report, STATUS_USAGE, PLACE_COMMAND, "file-unwritable",
                     "cannot write to standard output: %s", strerror(errno));
    }
    return report->status;
}
