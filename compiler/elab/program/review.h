// Checks of a whole program, once each step has its type.
#pragma once

#include "elab/program/program.h"

// Reports a grouped block in which what one group adds depends on another group's class.
void review_group_locality(Program *program);
// Reports a site of a scan whose label another site has.
void review_labels(Program *program);
// Warns of names that look like mistakes.
void review_names(Program *program);
