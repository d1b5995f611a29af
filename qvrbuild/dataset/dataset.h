// The data for one entry, gathered from JSON and CSV files and from the command line. It knows
// where each entry was written, so that a fault can be shown there.
#pragma once

#include "machine/inputs.h"
#include "machine/uses.h"
#include "qvrbuild/cli/report.h"
#include "qvrbuild/dataset/columns.h"

typedef struct {
    Source source;           // the path may be NULL
    Diagnostics diagnostics; // located in it
    const Columns *columns;  // NULL for JSON
    LineTable lines;         // made when first needed
} DataFile;

typedef struct {
    Blame blame; // first, so that the hook can find the rest
    Arena *arena;
    const QiecComputation *entry;
    const InputUse *uses;
    // Whether a fault of an entry is located in its file. Otherwise it is located in the source,
    // and its message ends with the place in the file.
    bool points_into_files;
    json_t *members; // null for one that is among the tensors, or is a column that no input takes
    Map tensors;
    Map file_of; // each member
    VECTOR(DataFile *) files;
    bool is_unreadable;               // so that it would only mislead to say what is missing
    size_t misfit_count, stray_count; // of the diagnostics so far
} Dataset;

Dataset dataset_open(Arena *arena, const QiecComputation *entry);
void dataset_close(Dataset *dataset);

// What is added later replaces what has the same name.
void dataset_add_text(Dataset *dataset, Source source);
// A file that cannot be read is reported at once.
void dataset_add_file(Dataset *dataset, Report *report, const char *path, Place named_at);
void dataset_add_values(Dataset *dataset, json_t *values);

// As inputs_fit, with the dataset's members. `diagnostics` takes what is located in the source.
const Inputs *dataset_fit(Dataset *dataset, InputsRequest request, Diagnostics *diagnostics);
// The same, and then the audit. NULL if either finds an error.
const Inputs *dataset_check(Dataset *dataset, InputsRequest request, Severity outside_support,
                            Diagnostics *diagnostics);
// Reports what is located in the files.
void dataset_report(Dataset *dataset, Report *report);
