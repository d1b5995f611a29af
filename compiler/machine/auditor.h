// What the files of the audit share.
//
// It is a partial evaluation of a program. A value is *known* if the data alone gives it. A
// variable that is not has no entries in its slot. A subscript gives a view, so the address of an
// entry tells which input it is from, through any lets, calls and scans.
#pragma once

#include "machine/audit.h"
#include "machine/law.h"

typedef struct {
    const Inputs *inputs;
    Severity outside_support;
    Blame *blame;
    Evaluator evaluator;
    bool *is_blamed; // for each input
    // Faults in values that are no input. One ends the loops around it, which would repeat it.
    size_t other_faults;
    bool has_error;
    size_t depth, calls;
} Audit;

// The first of `count` entries or blocks of a tensor that are not what a step wants.
typedef struct {
    const QiecValue *source;
    Tensor tensor;
    size_t own_rank; // of a block
    size_t position, count;
    const char *wanted;
    size_t classes; // if it is to be below this, for the hint about counting from 1
} Fault;

static inline bool is_known(Tensor tensor) {
    return tensor.entries != NULL && !tensor.is_draft;
}

static inline Tensor *audit_slot(const Audit *audit, const QiecVariable *variable) {
    return &audit->evaluator.environment->slots[variable->slot];
}

// audit_fault.c
void fault_note(Fault *fault, size_t position);
// Both give whether there was no fault. The first takes a severity and a code; the second is for
// what would fail a run.
bool audit_report(Audit *audit, Fault fault, Diagnostic diagnostic);
bool audit_report_failure(Audit *audit, Fault fault);

// audit_value.c
// Audits the value, which may be NULL, and gives it if it is known.
Tensor audit_evaluate(Audit *audit, const QiecValue *value);
// Gives whether the index is known, and on the axis.
bool audit_index(Audit *audit, const QiecValue *index, const QiecAxis *axis);

// audit_draw.c
// Audits the arguments, and gives a law that is good only for its support. That lacks each end
// which depends on an argument that is not known.
Law audit_draw(Audit *audit, const QiecDraw *draw);
void audit_observation(Audit *audit, const QiecObserve *term, const QiecAxis *group);
