// Diagnostics are records. The compiler collects them; only the command line prints them.
#pragma once

#include "base/span.h"

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING } Severity;

typedef struct {
    Severity severity;
    const char *code;    // stable, one per cause, listed in docs/diagnostics.md
    const char *message; // one line: what was wanted, where, and what was found
    Span span;
} Diagnostic;

// Start with `Diagnostics diagnostics = {.arena = arena};`.
typedef struct {
    Arena *arena;
    VECTOR(Diagnostic) list;
    size_t error_count;
} Diagnostics;

void diagnostics_add(Diagnostics *diagnostics, Diagnostic diagnostic);
void diagnose_error(Diagnostics *diagnostics, Span span, const char *code, const char *format, ...)
    PRINTF_LIKE(4, 5);
void diagnose_warning(Diagnostics *diagnostics, Span span, const char *code, const char *format,
                      ...) PRINTF_LIKE(4, 5);

// Puts them in source order and drops repeats, which arise when one piece of source is inlined
// in several places.
void diagnostics_sort(Diagnostics *diagnostics);
// Sorts them too. Never NULL: without an error, it gives one that says so.
const Diagnostic *diagnostics_first_error(Diagnostics *diagnostics);
// Its code and message.
const char *diagnostic_quoted(Arena *arena, const Diagnostic *diagnostic);

const char *severity_name(Severity severity);
