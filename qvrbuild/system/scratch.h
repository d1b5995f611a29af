// A folder under $TMPDIR that does not outlast its use, however the process ends. An interrupt
// removes it; after `kill -9`, the next process to make one does.
#pragma once

#include "base/text.h"

typedef struct {
    const char *path; // absolute; NULL until it is made
    int lock;         // held for as long as the folder is in use
} Scratch;

// Gives 0 or an errno. One may be open at a time, and meanwhile an interrupt waits for
// process_heed_interrupt.
int scratch_open(Arena *arena, Scratch *scratch);
void scratch_close(const Scratch *scratch);
