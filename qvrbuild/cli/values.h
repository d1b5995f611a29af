// Values that the command line gives by name, as NAME=JSON. Each function reports what it refuses.
#pragma once

#include "qvrbuild/cli/command.h"

// Adds to the object, which must not have that name yet.
bool values_add(const Invocation *invocation, json_t *values, const char *name, const char *text);
// The same for each use of an option.
bool values_add_pairs(const Invocation *invocation, const char *option, json_t *values);
// The part before the sign, or NULL.
const char *values_name_of_pair(const Invocation *invocation, const char *option, const char *pair);
