// Compares two editions of a module. migrate/diff/ judges what their sources mean; the rules here
// are about what a project makes of them: their names, their settings and their targets.
#pragma once

#include "qvrbuild/comparison/comparison.h"
#include "qvrbuild/pipeline.h"

typedef struct {
    const Side *side;
    const ProjectModule *module;
    Source source;
    LineTable lines;
    Compilation work;
    Diagnostics diagnostics;
    const Diagnostic *fault;   // why it does not compile, or NULL
    const Diagnostic *refusal; // why it has no model for any target, or NULL
} Compiled;

typedef struct {
    Comparison *comparison;
    Arena *arena; // for this module alone
    Compiled old, new;
    ComparedModule result;
} Judge;

// Placed by its span in one of the sources.
void judge_add(Judge *judge, Change change);
// Placed at the key in the new project.yaml, or else at the item that lists the module.
void judge_add_setting(Judge *judge, const char *key, Change change);

// These three need both editions to have compiled.
void judge_saved(Judge *judge);
void judge_generated(Judge *judge);
void judge_targets(Judge *judge);
