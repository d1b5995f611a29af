// What a run has said and judged, kept for the reports that CI reads. reports/ writes them.
//
// A ledger copies the texts that it is given. Adding, opening and closing do nothing to a NULL one,
// so a command need not ask whether a report is wanted.
#pragma once

#include "base/map.h"
#include "base/span.h"

typedef enum { LEVEL_ERROR, LEVEL_WARNING, LEVEL_NOTE } RemarkLevel;

const char *level_name(RemarkLevel level);

// Counted as a Position is. The end is one past the last character. Zero is a file as a whole.
typedef struct {
    size_t line, column, end_line, end_column;
} Region;

Region region_of(const LineTable *lines, Span span);
// For a reader that wants a line: the start of the file, in place of the whole.
Region region_or_start(Region region);

// A diagnostic, a note, or a result that deserves a mark in a file.
typedef struct {
    RemarkLevel level;
    bool fails;       // it alone would fail the command
    const char *code; // NULL for a note about the run
    const char *message;
    const char *file; // from the current folder; or NULL
    Region region;
    const char *excerpt; // the line with its caret, or NULL

    // For a change that `diff` found, whose code is its rule. Otherwise NULL.
    const char *module, *impact;
    const char *waiver; // why it is accepted, which may be ""; NULL if it is not
} Remark;

typedef VECTOR(const Remark *) Remarks;

// From the best to the worst.
typedef enum {
    CASE_PASSED,
    CASE_SKIPPED,
    CASE_FAILED,
    CASE_BROKEN, // by its tools or its environment, and so not judged
} CaseStatus;

// One thing that was judged, as a test is.
typedef struct {
    const char *group, *name;
    const char *file; // or NULL
    CaseStatus status;
    const char *reason; // for the status, beyond what its remarks say; any lines, or NULL
    Remarks remarks;
} TestCase;

typedef struct {
    Arena *arena;
    const char *command;
    const char *top;        // of the repository, resolved; NULL until it is known
    const char *conclusion; // a line that holds no user's text, or NULL
    Remarks remarks;
    Remarks asides; // those of them that no case has
    VECTOR(TestCase *) cases;
    Map cases_by_name;
    TestCase *open;
} Ledger;

// It goes to the open case. With none open, one that fails goes to a case of the command that is
// named for its file. `failure` is what that case comes to if the remark fails.
void ledger_add(Ledger *ledger, Remark remark, CaseStatus failure);
// Makes the case if it is new. It passes until something says otherwise.
void ledger_open(Ledger *ledger, const char *group, const char *name, const char *file);
// The open case keeps the worse of its status and this one.
void ledger_close(Ledger *ledger, CaseStatus status, const char *reason);
// Sees to it that there is a case, and that one is as bad as the run as a whole.
void ledger_conclude(Ledger *ledger, CaseStatus status);
size_t ledger_count(const Ledger *ledger, CaseStatus status);
