// Settings from the environment.
#pragma once

#include <stdlib.h>

// NULL if it is not set. An empty one counts as none, and so does a NULL name.
static inline const char *environment_value(const char *name) {
    const char *value = name == NULL ? NULL : getenv(name);
    return value == NULL || value[0] == '\0' ? NULL : value;
}
