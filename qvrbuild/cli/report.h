// All that a command tells its user: diagnostics, results and the exit status.
//
// As text, diagnostics go to standard error at once. As JSON, they gather in one document, which
// report_finish prints with whatever report_set added. The reports for CI are written from a
// ledger, which is kept beside either.
#pragma once

#include <jansson.h>

#include "base/diagnostic.h"
#include "qvrbuild/cli/ledger.h"

typedef enum {
    STATUS_SUCCESS,
    STATUS_FINDINGS, // errors, refusals, a failed run, check or gate
    STATUS_USAGE,    // wrong usage or environment
} Status;

typedef enum {
    FORMAT_TEXT,
    FORMAT_JSON,          // --format json
    FORMAT_UPSTREAM_JSON, // --json: upstream's keys as well
    FORMAT_FOR_CI,        // one of CI_FORMATS: what text and JSON would print is dropped
} ReportFormat;

#define CI_FORMATS "github sarif junit"

typedef struct {
    const char *path; // as shown; it can be opened from the current folder
    Bytes text;
} Source;

// Where a problem lies. With no text it is the file as a whole; with no path, the command.
typedef struct {
    Source source;
    Span span;
    const LineTable *lines; // of the source, if many problems may lie in it; or NULL
} Place;

#define PLACE_COMMAND ((Place){0})
#define PLACE_FILE(file) ((Place){.source.path = (file)})

// Zero is a report as text.
typedef struct {
    ReportFormat format;
    bool deny_warnings;
    bool is_read_by_github; // its text stands in a log beside annotations
    Ledger *ledger;         // NULL unless a report for CI is wanted
    Status status;          // the worst so far
    size_t error_count, warning_count;
    json_t *document, *diagnostics; // made when first needed
} Report;

// Reports them in source order. An error among them is a finding.
void report_diagnostics(Report *report, Source source, Diagnostics *diagnostics);
void report_error(Report *report, Status status, Place place, const char *code, const char *format,
                  ...) PRINTF_LIKE(5, 6);
void report_warning(Report *report, Place place, const char *code, const char *format, ...)
    PRINTF_LIKE(4, 5);
// The error for a file that could not be written, by its errno.
void report_unwritable(Report *report, const char *path, int error);
// A line on standard error that is no diagnostic, and changes no status. As JSON, it is dropped.
// The ledger takes one that starts with `note: `.
void report_note(const Report *report, const char *format, ...) PRINTF_LIKE(2, 3);
// For a failure that the results already explain.
void report_fail(Report *report, Status status);

// Sets a key of the JSON document, and takes over the reference. As text, it is dropped.
void report_set(Report *report, const char *key, json_t *value);
// Prints results on standard output. As JSON, they are dropped.
void report_print(const Report *report, Bytes text);
// The same for one line, without its end. Control characters in it are made harmless.
void report_line(const Report *report, const char *format, ...) PRINTF_LIKE(2, 3);
// A JSON string even of text that is not UTF-8, as a path may be.
json_t *report_string(const char *text);
json_t *report_strings(Texts texts);

// Ends a report that gathered as JSON, without printing it.
void report_discard(Report *report);
Status report_finish(Report *report);
