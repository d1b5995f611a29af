// Data files: one JSON object each.
#pragma once

#include "qiec/module.h"
#include "qvrbuild/cli/report.h"

// A new reference; or NULL, after a diagnostic that is located in `text`.
json_t *data_parse(Bytes text, Diagnostics *diagnostics);
// The same for a file that the user named at `named_at`, with any fault reported.
json_t *data_read(Arena *arena, Report *report, const char *path, Place named_at);

// What is wrong with a data file. Start both lists with an arena.
typedef struct {
    Diagnostics syntax; // located in the data
    Diagnostics fit;    // located in the source
} DataVerdict;

// Whether the data fits the entry's inputs. The model is not run.
void data_judge(const QiecComputation *entry, Bytes text, DataVerdict *verdict);
void data_report(Report *report, Source source, Source data, DataVerdict *verdict);
