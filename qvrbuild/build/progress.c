#include "qvrbuild/build/progress.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

#define CLEAR_LINE "\r\033[K"

Progress progress_start(const char *activity, size_t total) {
    Progress progress = {.activity = activity,
                         .total = total,
                         .visible = isatty(STDERR_FILENO) && !text_equal(getenv("TERM"), "dumb")};
    progress_advance(&progress, 0);
    return progress;
}

void progress_advance(Progress *progress, size_t count) {
    progress->done += count;
    if (progress->visible) {
        fprintf(stderr, CLEAR_LINE "[%zu/%zu] %s", progress->done, progress->total,
                progress->activity);
    }
}

void progress_finish(const Progress *progress) {
    if (progress->visible) {
        fputs(CLEAR_LINE, stderr);
    }
}
