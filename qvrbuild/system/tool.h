// Finds the external programs that we run.
#pragma once

#include "renderers/checker.h"

extern const Tool GIT_TOOL, NINJA_TOOL;

// In seconds, for one start: by default of a checker and of a runtime, and the most to be asked
// for.
enum { CHECKER_TIME_LIMIT = 120, RUNTIME_TIME_LIMIT = 600, MOST_TIME_LIMIT = 7 * 24 * 60 * 60 };

// Its absolute path, or NULL. Where the tool's own setting is given, nothing else is tried.
const char *tool_find(Arena *arena, const Tool *tool);
// Why tool_find gave NULL, and what to do about it: the message of a `tool-missing` diagnostic.
const char *tool_absence(Arena *arena, const Tool *tool);
// The first line that it prints when asked for its version, or NULL if that fails or takes longer
// than so many seconds.
const char *tool_version(Arena *arena, const Tool *tool, const char *path, unsigned time_limit);

// The absolute path of this program, or NULL. `invoked_as` is its first argument.
const char *tool_find_self(Arena *arena, const char *invoked_as);
