// The sites of a library that has `sample`, `factor` and `plate`, and distributions in the manner
// of PyTorch's. The functions below are hooks of a PythonDialect whose state is a Plated.
#pragma once

#include "renderers/common/python/renderer.h"

// The strings but the first are patterns for code_fill. The prelude must define `_Law` and
// `_between`, and import `constraints`.
typedef struct {
    const char *module;
    const char *drawn_int;         // draw: as an Int
    const char *log_indicator;     // test: 0 where it holds, and minus infinity elsewhere
    const char *positive_definite; // the constraint
    bool reenters_plates;          // a plate can be made only once
    bool fixes_supports;           // its samplers read each latent's support only once
    // Law, then `, support` or nothing: the same law, but that it scores any value and cannot be
    // enumerated. NULL if the library's laws score any value as they are.
    const char *lenient;
    // Law, shape of its plates: one that is still right once the library's scan has stacked its
    // parameters over the visits. Then the names of the families that need no such help.
    const char *stackable, *stacking_families;
} PlatedLibrary;

typedef struct {
    const PlatedLibrary *library;
    bool hides_enumeration; // summing over discrete latents in parallel would go wrong
    Map plates;             // from an axis and dimension to what `with` enters
    const char *open;       // the header of the `with` block being written, or NULL
} Plated;

// plated.c
void plated_enter(PythonRenderer *renderer, const IrStatement *statement);
void plated_write_sample(PythonRenderer *renderer, const IrStatement *site);
void plated_write_observation(PythonRenderer *renderer, const IrStatement *site);
void plated_write_score(PythonRenderer *renderer, const IrStatement *score, ArrayCode terms);
Code plated_keep(PythonRenderer *renderer, const IrVariable *variable, Code value);

// plated_law.c
Code plated_noise(PythonRenderer *renderer, const IrStatement *site, Code law);

// The indices of a statement that are plates. Any others of a site are part of its event.
IrIndices plated_batch(const PythonRenderer *renderer, const IrStatement *statement);
// A site's distribution. `may_leave` says that its value may be outside the support.
Code plated_site_law(PythonRenderer *renderer, const IrStatement *site, const Code *operands,
                     bool may_leave);
// What a draw gives, as the variable's element.
Code plated_drawn(PythonRenderer *renderer, const IrVariable *variable, Code draw);
