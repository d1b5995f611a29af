#include "qvrbuild/system/process.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "base/buffer.h"
#include "qvrbuild/system/file.h"

enum { STATUS_SIGNALLED = 128 };
enum { OUTPUT, ERRORS, STREAM_COUNT };
// A program that runs away may print all the while. What it prints past this is dropped.
enum { MOST_LIMITED_BYTES = 16 * 1024 * 1024 };
enum { MILLISECONDS = 1000, NANOSECONDS_IN_MILLISECOND = 1000 * 1000 };
// After an interrupt, a process group has this long to end by itself.
enum { GRACE_SECONDS = 1 };

// A signal handler can reach nothing but globals. The child is named as `kill` takes it.
static volatile sig_atomic_t running_child, interrupt;
static const char *guarded;

static void kill_group(int signal_number) {
    (void)signal_number;
    if (running_child < 0) {
        kill(running_child, SIGKILL);
    }
}

static void pass_on(int signal_number) {
    interrupt = signal_number;
    if (running_child != 0) {
        kill(running_child, signal_number);
    }
    if (running_child < 0) {
        signal(SIGALRM, kill_group);
        alarm(GRACE_SECONDS);
    }
}

void process_heed_interrupt(void) {
    if (interrupt && running_child == 0) {
        if (guarded != NULL) {
            folder_remove(guarded);
        }
        interrupts_handle(SIG_DFL);
        raise(interrupt);
    }
}

void process_guard(const char *folder) {
    guarded = folder;
    interrupts_handle(folder != NULL || running_child != 0 ? pass_on : SIG_DFL);
    process_heed_interrupt();
}

void process_end_with_parent(void) {
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGTERM);
#endif
}

static _Noreturn void become(const ProcessRequest *request) {
    process_end_with_parent();
    for (const char *const *entry = request->environment; entry != NULL && *entry != NULL;
         entry++) {
        if (strchr(*entry, '=') != NULL) {
            putenv((char *)*entry);
        } else {
            unsetenv(*entry);
        }
    }
    if (!interrupt && (request->folder == NULL || chdir(request->folder) == 0)) {
        execv(request->arguments[0], (char *const *)request->arguments);
    }
    dprintf(STDERR_FILENO, "cannot start %s: %s\n", request->arguments[0], strerror(errno));
    _exit(STATUS_NOT_STARTED);
}

pid_t process_start(const ProcessRequest *request, ChildStreams streams) {
    streams.errors = request->merge_errors ? streams.output : streams.errors;
    pid_t child = child_fork(streams, request->time_limit > 0);
    if (child == 0) {
        become(request);
    }
    return child;
}

// Gives the size of the output that has now been heard.
static size_t announce_lines(const ProcessRequest *request, const Buffer *output, size_t heard) {
    const char *text = buffer_text(output);
    const char *end;
    while (!interrupt && (end = memchr(text + heard, '\n', output->size - heard)) != NULL) {
        request->on_line(request->context, (Bytes){text + heard, (size_t)(end - text) - heard});
        heard = (size_t)(end - text) + 1;
    }
    return heard;
}

int64_t clock_milliseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * MILLISECONDS + time.tv_nsec / NANOSECONDS_IN_MILLISECOND;
}

// As `poll` takes it: -1 if there is no limit.
static int time_left(const ProcessRequest *request, int64_t started) {
    int64_t left = started + (int64_t)request->time_limit * MILLISECONDS - clock_milliseconds();
    return request->time_limit == 0 ? -1 : left < 0 ? 0 : (int)left;
}

static void read_pipe(const ProcessRequest *request, struct pollfd *pipe, Buffer *stream) {
    char chunk[BUFSIZ];
    ssize_t got = pipe->revents == 0 ? -1 : read(pipe->fd, chunk, sizeof chunk);
    if (got == 0) {
        pipe->fd = -1;
    } else if (got > 0 && (request->time_limit == 0 || stream->size < MOST_LIMITED_BYTES)) {
        buffer_add_bytes(stream, chunk, (size_t)got);
    }
}

// Reads both pipes together, since a child blocks on whichever fills first.
static void drain(const ProcessRequest *request, int64_t started, struct pollfd *pipes,
                  Buffer *streams) {
    size_t heard = 0;
    while ((pipes[OUTPUT].fd >= 0 || pipes[ERRORS].fd >= 0) && time_left(request, started) != 0) {
        if (poll(pipes, STREAM_COUNT, time_left(request, started)) < 0) {
            continue;
        }
        for (size_t i = 0; i < STREAM_COUNT; i++) {
            read_pipe(request, &pipes[i], &streams[i]);
        }
        if (request->on_line != NULL) {
            heard = announce_lines(request, &streams[OUTPUT], heard);
        }
    }
}

int process_status(int waited) {
    return WIFEXITED(waited) ? WEXITSTATUS(waited) : STATUS_SIGNALLED + WTERMSIG(waited);
}

// A child can close its pipes and still not end, so the limit holds here too.
static void wait_for(const ProcessRequest *request, int64_t started, pid_t child,
                     ProcessResult *result) {
    int status = 0;
    for (pid_t ended = 0; ended == 0 || (ended < 0 && errno == EINTR);) {
        result->timed_out = time_left(request, started) == 0;
        if (result->timed_out) {
            kill(-child, SIGKILL);
        }
        bool may_block = request->time_limit == 0 || result->timed_out;
        ended = waitpid(child, &status, may_block ? 0 : WNOHANG);
        if (ended == 0) {
            poll(NULL, 0, 1);
        }
    }
    result->status = process_status(status);
}

ProcessResult process_run(Arena *arena, ProcessRequest request) {
    Buffer streams[STREAM_COUNT] = {{.arena = arena}, {.arena = arena}};
    int output[2] = {-1, -1};
    int errors[2] = {-1, -1};
    pid_t outer_child = running_child; // of the run whose listener this is
    interrupts_handle(pass_on);
    pid_t child = pipe_open(output) && pipe_open(errors)
                      ? process_start(&request, (ChildStreams){NO_INPUT, output[WRITE_END],
                                                               errors[WRITE_END]})
                      : -1;
    if (child < 0) {
        buffer_format(&streams[request.merge_errors ? OUTPUT : ERRORS], "cannot start %s: %s\n",
                      request.arguments[0], strerror(errno));
    }
    running_child = child < 0 ? 0 : request.time_limit > 0 ? -child : child;
    if (interrupt) {
        pass_on(interrupt);
    }
    close(output[WRITE_END]);
    close(errors[WRITE_END]);
    int64_t started = clock_milliseconds();
    drain(&request, started,
          (struct pollfd[]){{output[READ_END], POLLIN, 0}, {errors[READ_END], POLLIN, 0}}, streams);
    ProcessResult result = {STATUS_NOT_STARTED, .output = buffer_bytes(&streams[OUTPUT]),
                            .errors = buffer_bytes(&streams[ERRORS])};
    if (child > 0) {
        wait_for(&request, started, child, &result);
    }
    close(output[READ_END]);
    close(errors[READ_END]);
    if (interrupt) {
        kill_group(interrupt); // what a shell starts in the background ignores Ctrl-C
    }
    running_child = outer_child;
    if (outer_child != 0) {
        if (interrupt) {
            pass_on(interrupt);
        }
        return result;
    }
    if (interrupt && request.scratch != NULL) {
        folder_remove(request.scratch);
    }
    process_guard(guarded);
    return result;
}

size_t processor_count(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count < 1 ? 1 : (size_t)count;
}
