#include "base/diagnostic.h"

#include <stdlib.h>
#include <string.h>

void diagnostics_add(Diagnostics *diagnostics, Diagnostic diagnostic) {
    VECTOR_PUSH(diagnostics->arena, &diagnostics->list, diagnostic);
    diagnostics->error_count += diagnostic.severity == SEVERITY_ERROR;
}

void diagnose_error(Diagnostics *diagnostics, Span span, const char *code, const char *format,
                    ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = text_format_list(diagnostics->arena, format, arguments);
    va_end(arguments);
    diagnostics_add(diagnostics, (Diagnostic){SEVERITY_ERROR, code, message, span});
}

void diagnose_warning(Diagnostics *diagnostics, Span span, const char *code, const char *format,
                      ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = text_format_list(diagnostics->arena, format, arguments);
    va_end(arguments);
    diagnostics_add(diagnostics, (Diagnostic){SEVERITY_WARNING, code, message, span});
}

static int compare_diagnostics(const void *left_item, const void *right_item) {
    const Diagnostic *left = left_item;
    const Diagnostic *right = right_item;
    if (left->span.start != right->span.start) {
        return left->span.start < right->span.start ? -1 : 1;
    }
    if (left->severity != right->severity) {
        return left->severity < right->severity ? -1 : 1;
    }
    int by_code = strcmp(left->code, right->code);
    return by_code != 0 ? by_code : strcmp(left->message, right->message);
}

void diagnostics_sort(Diagnostics *diagnostics) {
    Diagnostic *items = diagnostics->list.items;
    if (diagnostics->list.count < 2) {
        return;
    }
    qsort(items, diagnostics->list.count, sizeof *items, compare_diagnostics);
    size_t kept = 1;
    for (size_t i = 1; i < diagnostics->list.count; i++) {
        if (compare_diagnostics(&items[kept - 1], &items[i]) != 0) {
            items[kept++] = items[i];
        } else {
            diagnostics->error_count -= items[i].severity == SEVERITY_ERROR;
        }
    }
    diagnostics->list.count = kept;
}

const char *severity_name(Severity severity) {
    return severity == SEVERITY_ERROR ? "error" : "warning";
}

const Diagnostic *diagnostics_first_error(Diagnostics *diagnostics) {
    static const Diagnostic UNEXPLAINED = {.code = "refused", .message = "no reason is given"};
    diagnostics_sort(diagnostics);
    VECTOR_EACH (diagnostic, &diagnostics->list) {
        if (diagnostic->severity == SEVERITY_ERROR) {
            return diagnostic;
        }
    }
    return &UNEXPLAINED;
}

const char *diagnostic_quoted(Arena *arena, const Diagnostic *diagnostic) {
    return text_format(arena, "%s: %s", diagnostic->code, diagnostic->message);
}
