#include "qvrbuild/reports/reports.h"

#include <stdio.h>
#include <string.h>

#include "qvrbuild/cli/output.h"
#include "qvrbuild/reports/writer.h"

// What is wrong with it, or NULL.
static const char *fault_of(const Invocation *invocation, ReportRequests earlier,
                            ReportRequest request) {
    Arena *arena = invocation->arena;
    if (!text_among(request.format, CI_FORMATS)) {
        return "wanted `github`, `sarif=FILE` or `junit=FILE`";
    }
    if (request.path == NULL ? !text_equal(request.format, "github") : request.path[0] == '\0') {
        return text_format(arena, "wanted `%s=FILE`", request.format);
    }
    const char *format = invocation_value(invocation, "format");
    if (request.path == NULL && (invocation->report->format != FORMAT_TEXT ||
                                 (format != NULL && !text_equal(format, "text")))) {
        return "standard output is taken by another format, so wanted `github=FILE`";
    }
    VECTOR_EACH (other, &earlier) {
        if (other->path == NULL || request.path == NULL
                ? other->path == request.path
                : text_equal(path_absolute_plain(arena, other->path),
                             path_absolute_plain(arena, request.path))) {
            return "wanted a place that no other report takes";
        }
    }
    return NULL;
}

bool reports_choose(const Invocation *invocation, ReportRequests *requests) {
    Texts values = invocation_values(invocation, "report");
    VECTOR_EACH (value, &values) {
        size_t size = strcspn(*value, "=");
        ReportRequest request = {text_copy(invocation->arena, *value, size),
                                 (*value)[size] == '=' ? *value + size + 1 : NULL};
        const char *fault = fault_of(invocation, *requests, request);
        if (fault != NULL) {
            invocation_misuse(invocation, "%s after --report, found `%s`", fault, *value);
            *requests = (ReportRequests){0};
            return false;
        }
        VECTOR_PUSH(invocation->arena, requests, request);
        invocation->report->is_read_by_github |= text_equal(request.format, "github");
    }
    return true;
}

static Bytes write_report(Arena *arena, const Report *report, const char *format) {
    static const CaseStatus AS_A_CASE[] = {[STATUS_SUCCESS] = CASE_PASSED,
                                           [STATUS_FINDINGS] = CASE_FAILED,
                                           [STATUS_USAGE] = CASE_BROKEN};
    Ledger *ledger = report->ledger;
    ledger_conclude(ledger, AS_A_CASE[report->status]);
    Writer writer = {.out.arena = arena,
                     .ledger = ledger,
                     .status = report->status,
                     .top = ledger->top != NULL ? ledger->top : repository_top(arena)};
    if (text_equal(format, "github")) {
        write_github(&writer);
    } else if (text_equal(format, "sarif")) {
        write_sarif(&writer);
    } else {
        write_junit(&writer);
    }
    return buffer_bytes(&writer.out);
}

// Annotations alone say nothing of what passed or was skipped.
static void print_conclusion(const Report *report) {
    const Ledger *ledger = report->ledger;
    if (ledger->conclusion != NULL) {
        puts(ledger->conclusion);
    } else if (report->status != STATUS_USAGE) {
        printf("%zu passed, %zu failed, %zu skipped\n", ledger_count(ledger, CASE_PASSED),
               ledger_count(ledger, CASE_FAILED) + ledger_count(ledger, CASE_BROKEN),
               ledger_count(ledger, CASE_SKIPPED));
    }
}

static void deliver(const Invocation *invocation, ReportRequest request) {
    Arena arena = {0};
    Bytes text = write_report(&arena, invocation->report, request.format);
    if (request.path != NULL) {
        output_deliver(invocation, request.path, text);
    } else {
        fwrite(text.data, 1, text.size, stdout);
    }
    arena_free(&arena);
}

void reports_deliver(const Invocation *invocation, ReportRequests requests) {
    // Files come first, so that standard output can tell of one that could not be written.
    fflush(stdout);
    VECTOR_EACH (request, &requests) {
        if (request->path != NULL) {
            deliver(invocation, *request);
        }
    }
    VECTOR_EACH (request, &requests) {
        if (request->path == NULL) {
            deliver(invocation, *request);
        }
    }
    if (invocation->report->format == FORMAT_FOR_CI) {
        const char *format = invocation_value(invocation, "format");
        deliver(invocation, (ReportRequest){.format = format});
        if (text_equal(format, "github")) {
            print_conclusion(invocation->report);
        }
    }
}
