// Finds the data that no value of the latents could fit: an index off its axis, an argument outside
// its constraint, an observation outside its support. Unlike a run, it goes on after a fault.
#pragma once

#include "machine/inputs.h"

// Reports the first such entry of each input. One outside a support has that severity, and any
// other is an error. Drafts are not looked at. Gives whether there was no error.
bool audit_inputs(const Inputs *inputs, Severity outside_support, Blame *blame,
                  Diagnostics *diagnostics);
