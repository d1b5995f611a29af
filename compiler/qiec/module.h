// QIEC, the typed core: computations over effect instances, and their handlers. A program is a
// computation over `random` and `score`.
#pragma once

#include "base/diagnostic.h"
#include "qiec/term.h"

typedef enum {
    ROLE_DOMAIN,
    ROLE_SCALAR,
    ROLE_DATA,
    ROLE_OBSERVATION,
    ROLE_INDEX_MAP,
    ROLE_KERNEL_INPUT, // the locations of a GP
    ROLE_WEIGHT,
    ROLE_BIAS,
    ROLE_TABLE,
    ROLE_VALUE, // of a `define`
} QiecRole;

typedef struct {
    const QiecVariable *variable; // its span is its declaration, or else its first use
    QiecRole role;
    bool in_header;   // written among the typed parameters
    bool nonnegative; // declared `Nat`
    bool shareable;   // the caller may leave out the first axis, to give every row one value
} QiecParameter;

// A `Nat` binder: a template's object, a `FinSet _`, or an input's axis that nothing fixed.
typedef struct {
    const QiecAxis *axis;
    // Int inputs whose entries are positions on it. Where no input has the axis, its extent is
    // one more than their largest entry.
    VECTOR(const QiecVariable *) indexed_by;
} QiecExtent;

typedef struct {
    const char *label; // as in `return (mean: mu)`, or NULL
    const QiecVariable *variable;
} QiecResult;

typedef enum {
    COMPUTATION_PROGRAM,
    COMPUTATION_DEFINED, // by `define`, or as the entry of another declaration
    COMPUTATION_HELPER,  // generated, and no interface
} QiecComputationKind;

struct QiecComputation {
    QiecComputationKind kind;
    const char *name;
    const char *doc;
    Span span; // of the name
    QiecTelescope binders;
    VECTOR(QiecExtent) extents; // those of the binders that are a `Nat`
    VECTOR(QiecParameter) parameters;
    QiecRow row;
    QiecBody body;
    VECTOR(QiecResult) results; // several make a tuple
    const QiecType *result_type;
    uint32_t slot_count;
};

// How often a clause may resume.
typedef enum { GRADE_ZERO, GRADE_AFFINE, GRADE_LINEAR, GRADE_OMEGA } QiecGrade;

typedef struct {
    Span span;
    const QiecSignature *operation; // NULL for the return clause
    QiecGrade grade;
    // A foreign clause has none of these.
    QiecTelescope binders;
    QiecVariables parameters;
    QiecBlock block;
} QiecClause;

struct QiecHandler {
    const char *name;
    const char *doc;
    Span span; // of the name
    QiecTelescope binders;
    QiecInterface interface;
    const QiecType *input, *answer;
    QiecVariables parameters;
    bool is_partial, forwards, is_foreign;
    QiecRow introduces;
    VECTOR(QiecClause) clauses;
    uint32_t slot_count; // its clauses share one numbering
    // What a generated foreign handler does, so that no user need bind it: `search` with its
    // reduction, `collect` with its way to combine, or `attachment` with its origin path.
    const char *provider, *provider_option;
};

// An entry that reaches a form which no release of the language has.
typedef struct {
    const char *name;
    Span span; // of that form
    const char *reason;
} QiecWithheld;

typedef struct {
    VECTOR(const QiecIndexSort *) sorts;
    VECTOR(const QiecData *) families;
    VECTOR(const QiecEffect *) effects;
    QiecInstances instances;
    VECTOR(const QiecHandler *) handlers;
    VECTOR(const QiecComputation *) computations; // programs first
    VECTOR(QiecWithheld) withheld;
    // The first exported program, or else the last program; NULL if there is none.
    const QiecComputation *default_entry;
    const char *default_withheld; // the name of that program, if it is among the withheld
} QiecModule;

// The computation of that name, or the default entry for NULL. NULL if there is none.
const QiecComputation *qiec_find_entry(const QiecModule *module, const char *name);
// Whether that entry is withheld. If so, this is an error at the form that it reaches.
bool qiec_refuse_withheld(const QiecModule *module, const char *name, Diagnostics *diagnostics);
// For NULL, the return clause. NULL if there is none.
const QiecClause *qiec_find_clause(const QiecHandler *handler, const QiecSignature *operation);
// As qiec_walk_terms, over each clause in turn.
void qiec_walk_clauses(const QiecHandler *handler,
                       void (*visit)(const QiecTerm *term, void *context), void *context);
bool qiec_role_is_learned(QiecRole role);
const char *qiec_role_name(QiecRole role);
const char *qiec_grade_name(QiecGrade grade);
