// The text of --help, made from the tables of commands and options.
#pragma once

#include "base/buffer.h"
#include "qvrbuild/cli/command.h"

// The manual page has these two as well.
#define HELP_PURPOSE                                                                               \
    "Compiles QVR models for other probabilistic languages: the same density as\n"                 \
    "the source, or a clear refusal.\n"
#define HELP_EXAMPLES                                                                              \
    "qvrbuild init                            start a project here\n"                              \
    "qvrbuild all                             build it\n"                                          \
    "qvrbuild transpile --to stan model.qvr   one file, without a project\n"                       \
    "qvrbuild all --help                      more about one command\n"

// `commands` ends with NULL.
void help_overview(Buffer *out, const Command *const *commands);
void help_command(Buffer *out, const Command *command);
