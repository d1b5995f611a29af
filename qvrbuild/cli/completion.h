// Completion for bash and zsh, made from the tables of commands and options.
#pragma once

#include "base/buffer.h"
#include "qvrbuild/cli/command.h"

// `commands` ends with NULL.
void completion_for_bash(Buffer *out, const Command *const *commands);
void completion_for_zsh(Buffer *out, const Command *const *commands);
