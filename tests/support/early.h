// Source of a release before 0.11, taken through the hops.
#pragma once

#include "migrate/source/upgrade.h"

typedef struct {
    const char *text; // NULL after an error or a finding
    const char *said; // `line:column code` for each diagnostic, one to a line
} Migrated;

Migrated test_migrate(Arena *arena, const char *source, const char *from, const char *to);
