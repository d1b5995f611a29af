// The text of --help, made from the tables of commands and options.
#pragma once

#include "base/buffer.h"
#include "qvrbuild/cli/command.h"

// `commands` ends with NULL.
void help_overview(Buffer *out, const Command *const *commands);
void help_command(Buffer *out, const Command *command);
