// The walk of a deduction.
#pragma once

#include "qiec/serial_declarations.h"

extern const ArchiveNamed ARCHIVED_DEDUCTION;
