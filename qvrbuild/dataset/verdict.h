// The verdict on the data that a project lists for a module.
#pragma once

#include "machine/inputs.h"
#include "qvrbuild/cli/report.h"

// What is wrong with a data file. Start both lists with an arena.
typedef struct {
    Diagnostics syntax; // located in the data
    Diagnostics fit;    // located in the source
} DataVerdict;

// The inputs in JSON or CSV text, or NULL if they do not fit. The model is not run.
const Inputs *data_judge(const QiecComputation *entry, Bytes text, DataVerdict *verdict);
void data_report(Report *report, Source source, Source data, DataVerdict *verdict);
