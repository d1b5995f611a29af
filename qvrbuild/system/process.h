// Child processes. No shell is involved, so arguments stay text.
#pragma once

#include <stdint.h>

#include "base/text.h"
#include "qvrbuild/system/child.h"

typedef struct {
    const char *const *arguments;   // the program's path first, and NULL last
    const char *folder;             // where it runs; NULL for here
    const char *const *environment; // NAME=value to set, NAME to unset, up to a NULL; or NULL
    bool merge_errors;              // its standard error joins its output
    // Hears each line of the output as it comes, and may itself run a process; or NULL.
    void (*on_line)(void *context, Bytes line);
    void *context;
    // A folder to remove if we are interrupted meanwhile; or NULL.
    const char *scratch;
    // In seconds, or 0. With a limit it leads a process group, all of which is killed at the limit.
    unsigned time_limit;
} ProcessRequest;

typedef struct {
    // As a shell gives it: 127 if it could not start, 128 and the signal's number if killed.
    int status;
    Bytes output, errors; // each is followed by a NUL
    bool timed_out;
} ProcessResult;

// Runs it to its end, with nothing on its standard input. An interrupt is passed on to the child,
// and ends this process too once the child has gone.
ProcessResult process_run(Arena *arena, ProcessRequest request);
// From the status that waitpid gives, that of a ProcessResult.
int process_status(int waited);
// Only starts it. Gives -1 if there is no room for a process.
pid_t process_start(const ProcessRequest *request, ChildStreams streams);

enum { MOST_WORKERS = 4096 };

// While a folder is guarded, an interrupt is only noted. NULL ends that.
void process_guard(const char *folder);
// After an interrupt, this removes the guarded folder and ends the process. Call it often.
void process_heed_interrupt(void);
// Has this process sent SIGTERM when its parent ends, where the system can.
void process_end_with_parent(void);

size_t processor_count(void);
// On a clock that never goes back, for time limits.
int64_t clock_milliseconds(void);
