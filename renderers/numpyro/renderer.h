// The NumPyro renderer. An output is one module with one function, `model`, in array form:
// inputs.c writes its signature and checks, statements.c its body, and laws.c its distributions.
#pragma once

#include "base/diagnostic.h"
#include "base/map.h"
#include "renderers/common/array.h"
#include "renderers/common/python.h"

typedef struct {
    Arena *arena;
    const IrModel *model;
    Diagnostics *diagnostics;
    ArrayPrinter printer;
    Writer writer;
    // By variable id: for an observation that may be left out, the statement that then draws it.
    const IrStatement **drawn_by;
    bool *is_kept;           // by variable id: goes into the draws as a deterministic site
    bool *is_read_later;     // by variable id: something other than `drawn_by` needs it
    Map trace_names;         // of sites and plates, which share a namespace
    Map plates;              // from an axis and dimension to the name of its plate
    const char *open_plates; // the header of the `with` block being written, or NULL
} Renderer;

// spellings.c
extern const ArraySpellings NUMPYRO_SPELLINGS;

// laws.c
bool numpyro_has_family(const Family *family, IrMeasure measure);
// The operands are the law's arguments, aligned with one another. `event` is the shape of a draw.
Code numpyro_law(ArrayPrinter *printer, const IrExpression *law, const Code *operands,
                 QiecShape event);
// These take the operands that ArraySpellings.measure does. The first tests that the point is in
// the law's support; its text is NULL if that needs no test.
Code numpyro_support_test(ArrayPrinter *printer, const IrExpression *measure, const Code *operands);
Code numpyro_measure(ArrayPrinter *printer, const IrExpression *measure, Code *operands);
// A constraint object, given the bounds that the support has.
Code numpyro_constraint(Arena *arena, IrSupport support, Code lower, Code upper);

// observations.c
// The input that an IR_OBSERVE sees whole and in its own order, or NULL.
const IrVariable *numpyro_observed_input(Arena *arena, const IrStatement *statement);
// Fills in `drawn_by` and `is_read_later`, and narrows the ranges of observations.
void numpyro_study_observations(Renderer *renderer);

// inputs.c
void numpyro_open_function(Renderer *renderer);
void numpyro_write_inputs(Renderer *renderer);

// statements.c
void numpyro_write_body(Renderer *renderer);
