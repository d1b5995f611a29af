// Results that go to a file that the user names.
#pragma once

#include "qvrbuild/cli/command.h"

// To standard output if `path` is NULL. It will not replace a file that is among the operands.
void output_deliver(const Invocation *invocation, const char *path, Bytes text);
