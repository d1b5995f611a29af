// Files that hold one JSON object, and the verdict on the data that a project lists.
#pragma once

#include "machine/inputs.h"
#include "qvrbuild/cli/report.h"

typedef enum { DATA_UNREADABLE, DATA_JSON, DATA_CSV } DataKind;

// By its first bytes. What is unreadable gets a diagnostic.
DataKind data_kind(Bytes text, Diagnostics *diagnostics);
// A new reference; or NULL, after a diagnostic that is located in `text`.
json_t *data_parse(Bytes text, Diagnostics *diagnostics);
// The same for a file that the user named at `named_at`, with any fault reported.
json_t *data_read(Arena *arena, Report *report, const char *path, Place named_at);

// What is wrong with a data file. Start both lists with an arena.
typedef struct {
    Diagnostics syntax; // located in the data
    Diagnostics fit;    // located in the source
} DataVerdict;

// The inputs in JSON or CSV text, or NULL if they do not fit. The model is not run.
const Inputs *data_judge(const QiecComputation *entry, Bytes text, DataVerdict *verdict);
void data_report(Report *report, Source source, Source data, DataVerdict *verdict);
