// The result of `diff`: each module that changed, with its findings.
#pragma once

#include "migrate/diff/diff.h"
#include "qvrbuild/comparison/pairs.h"

#define RULE_NEW_SIDE_BROKEN "new-side-broken"

// A change, with its place worked out.
typedef struct {
    Change change;
    const char *file; // from the current folder
    Region region;
    const Acceptance *acceptance; // or NULL
} Finding;

typedef struct {
    Pair pair;
    const char *name; // the new one, if it has one
    Impact impact;
    VECTOR(Finding) findings;
} ComparedModule;

typedef struct {
    bool is_open; // nothing fails it
    Impact least; // that fails it
} Gate;

typedef struct {
    Arena *arena;
    Report *report;
    Sides sides;
    Gate gate;

    VECTOR(ComparedModule) modules; // by name
    size_t unchanged, compiled;
    Impact impact; // the highest, accepted or not
    size_t accepted;
    bool is_stopped; // by the gate
} Comparison;

// One side's version of a module.
typedef struct {
    const ProjectModule *module; // NULL if the side has none
    Bytes text;
    int error; // of reading that
} Edition;

// Compiles both, and adds what has changed. It reports the errors of the new one.
void comparison_add(Comparison *comparison, Edition old, Edition new);
// Sorts the modules, and applies the new side's acceptances and then the gate.
void comparison_conclude(Comparison *comparison);
bool gate_stops(Gate gate, const Finding *finding);
// Whether it stops a module that has changed with no finding to show for it.
bool gate_stops_bare(Gate gate, const ComparedModule *module);

void comparison_print_text(const Comparison *comparison);
void comparison_set_json(const Comparison *comparison);
void comparison_print_markdown(const Comparison *comparison);
// Into the report's ledger, if it has one.
void comparison_record(const Comparison *comparison);
// "2 modules compared (1 breaking, 1 refit), 5 unchanged", and what the gate made of that.
const char *comparison_tally(Arena *arena, const Comparison *comparison);
