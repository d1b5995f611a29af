// The manual page, made from the tables of commands, options and tools.
#pragma once

#include "base/buffer.h"
#include "qvrbuild/cli/command.h"

// In the macros of man(7). `commands` ends with NULL.
void manual_write(Buffer *out, const Command *const *commands, const char *date);
