// The commands. Each has a file in this folder, and a row in the table of main.c.
#pragma once

#include "qvrbuild/cli/command.h"

extern const Command ALL_COMMAND;
extern const Command CACHE_COMMAND;
extern const Command CARRY_COMMAND;
extern const Command CHECK_COMMAND;
extern const Command COMPLETION_COMMAND;
extern const Command DATA_COMMAND;
extern const Command DIFF_COMMAND;
extern const Command DUMP_COMMAND;
extern const Command EXPLAIN_COMMAND;
extern const Command GRAPH_COMMAND;
extern const Command INIT_COMMAND;
extern const Command MANUAL_COMMAND;
extern const Command MIGRATE_COMMAND;
extern const Command NINJA_COMMAND;
extern const Command NINJA_STEP_COMMAND;
extern const Command RENAME_COMMAND;
extern const Command RUN_COMMAND;
extern const Command SCHEMA_COMMAND;
extern const Command TARGETS_COMMAND;
extern const Command TRANSPILE_COMMAND;
extern const Command VERIFY_COMMAND;
extern const Command WORKER_COMMAND;
