// The rules for the inputs that data lacks: which may be left out, and what takes their place.
#pragma once

#include "qvrbuild/dataset/dataset.h"
#include "renderers/target.h"

typedef enum {
    ABSENCE_REFUSED,
    ABSENCE_KEPT,        // the output draws it
    ABSENCE_PLACEHOLDER, // the output must have a value, on which no prediction depends
    ABSENCE_SIMULATED,
} Absence;

// Set the first group of fields.
typedef struct {
    const Dataset *dataset;
    const Target *target; // that the data is for, or NULL
    Rendering output;     // for it; with predictions, if it takes placeholders
    bool simulates, predicts;

    Absence *of_input;
} Absences;

// Once the dataset is whole. Gives for each input whether it may be omitted.
bool *absences_decide(Absences *absences);
// Adds to the error for an observation that is missing, unless that asks whether it is misspelt.
void absences_explain(const Absences *absences, Diagnostics *diagnostics);
// Makes the placeholders, and tells of them and of what the model will draw. False after an error.
bool absences_fill(const Absences *absences, const Inputs *inputs, const Report *report,
                   Diagnostics *diagnostics);
// The same inputs, in which only those that are to stay absent are drafts.
const Inputs *absences_settle(const Absences *absences, const Inputs *inputs);
