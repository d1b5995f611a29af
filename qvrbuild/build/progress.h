// One line on standard error that is drawn over and over. It shows only on a terminal.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *activity; // as in "compiling"
    size_t done, total;
    bool visible;
} Progress;

Progress progress_start(const char *activity, size_t total);
void progress_advance(Progress *progress, size_t count);
// Rubs the line out.
void progress_finish(const Progress *progress);
