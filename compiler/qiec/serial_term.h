// The walks of values and terms.
#pragma once

#include "qiec/serial_declarations.h"

extern const ArchiveType ARCHIVED_TERM, ARCHIVED_BLOCK;
extern const ArchiveNamed ARCHIVED_VARIABLE;
// serial.c has these.
extern const ArchiveNamed ARCHIVED_COMPUTATION, ARCHIVED_HANDLER;
// And serial_deduction.c this.
extern const ArchiveNamed ARCHIVED_DEDUCTION;
