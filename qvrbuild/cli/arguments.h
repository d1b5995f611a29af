// Reads the command line.
#pragma once

#include "qvrbuild/cli/command.h"

// Fills in the command, its operands and options, and sets up the report. `arguments`
// ends with NULL. Reports wrong usage, and then gives false.
bool arguments_parse(Invocation *invocation, char *const *arguments);
