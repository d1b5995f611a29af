// Programs that are cells, at their own declarations. A cell's free names take their types from the
// program that scans it, so it may be well typed only there. It is then no entry, and the errors
// that it has alone are held back until it is used in another way, or never scanned.
#pragma once

#include "elab/program/resolve.h"

// Notes each name that is written as the cell of a `scan`.
void cells_look_ahead(Declarations *declarations, const SyntaxFile *file);
// Takes back the diagnostics from that position on, if the program is a cell.
bool cell_hold_errors(Declarations *declarations, const ProgramSymbol *symbol, size_t first);
void cell_note_scanned(Declarations *declarations, const ProgramSymbol *symbol);
// Reports those that are held, and says whether the program has had any.
bool cell_release_errors(Declarations *declarations, const ProgramSymbol *symbol);
// Releases those of the cells that no program has scanned, in a module with no other error.
void cells_finish(Declarations *declarations);

// Whether the program returns the latent of one of its own blocks.
bool cell_is_marginal(const Syntax *program);
// Whether such a program, whose steps these are, has the form that can be summed over paths.
bool cell_check_marginal(Resolver *resolver, const Steps *steps);
// Reports a use of such a program other than as a cell.
void cell_refuse_marginal(Diagnostics *diagnostics, const Syntax *name);
