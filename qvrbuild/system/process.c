#include "qvrbuild/system/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/buffer.h"
#include "qvrbuild/system/file.h"

enum { STATUS_NOT_STARTED = 127, STATUS_SIGNALLED = 128 };
enum { OUTPUT, ERRORS, STREAM_COUNT };

static const int INTERRUPTS[] = {SIGINT, SIGTERM, SIGHUP};

// A signal handler can reach nothing but globals.
static volatile sig_atomic_t running_child, interrupt;

static void pass_on(int signal_number) {
    interrupt = signal_number;
    if (running_child > 0) {
        kill(running_child, signal_number);
    }
}

// Signals that we were told to ignore stay ignored, for the child too.
static void handle_interrupts(void (*handler)(int)) {
    for (size_t i = 0; i < COUNT_OF(INTERRUPTS); i++) {
        struct sigaction action;
        sigaction(INTERRUPTS[i], NULL, &action);
        if (action.sa_handler != SIG_IGN) {
            action.sa_handler = handler;
            sigaction(INTERRUPTS[i], &action, NULL);
        }
    }
}

static _Noreturn void become(const ProcessRequest *request, int output, int errors) {
    handle_interrupts(SIG_DFL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(request->merge_errors ? output : errors, STDERR_FILENO);
    for (const char *const *entry = request->environment; entry != NULL && *entry != NULL;
         entry++) {
        putenv((char *)*entry);
    }
    if (!interrupt && (request->folder == NULL || chdir(request->folder) == 0)) {
        execv(request->arguments[0], (char *const *)request->arguments);
    }
    dprintf(STDERR_FILENO, "cannot start %s: %s\n", request->arguments[0], strerror(errno));
    _exit(STATUS_NOT_STARTED);
}

// Gives the size of the output that has now been heard.
static size_t announce_lines(const ProcessRequest *request, const Buffer *output, size_t heard) {
    const char *text = buffer_text(output);
    for (const char *end; (end = memchr(text + heard, '\n', output->size - heard)) != NULL;) {
        request->on_line(request->context, (Bytes){text + heard, (size_t)(end - text) - heard});
        heard = (size_t)(end - text) + 1;
    }
    return heard;
}

// Reads both pipes together, since a child blocks on whichever fills first.
static void drain(const ProcessRequest *request, struct pollfd *pipes, Buffer *streams) {
    size_t heard = 0;
    while (pipes[OUTPUT].fd >= 0 || pipes[ERRORS].fd >= 0) {
        if (poll(pipes, STREAM_COUNT, -1) < 0) {
            continue;
        }
        for (size_t i = 0; i < STREAM_COUNT; i++) {
            char chunk[BUFSIZ];
            ssize_t got = pipes[i].revents == 0 ? -1 : read(pipes[i].fd, chunk, sizeof chunk);
            if (got > 0) {
                buffer_add_bytes(&streams[i], chunk, (size_t)got);
            } else if (got == 0) {
                close(pipes[i].fd);
                pipes[i].fd = -1;
            }
        }
        if (request->on_line != NULL) {
            heard = announce_lines(request, &streams[OUTPUT], heard);
        }
    }
}

static int wait_for(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNALLED + WTERMSIG(status);
}

static bool open_pipe(int *ends) {
    return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

ProcessResult process_run(Arena *arena, ProcessRequest request) {
    Buffer streams[STREAM_COUNT] = {{.arena = arena}, {.arena = arena}};
    int output[2] = {-1, -1};
    int errors[2] = {-1, -1};
    handle_interrupts(pass_on);
    pid_t child = open_pipe(output) && open_pipe(errors) ? fork() : -1;
    if (child == 0) {
        become(&request, output[1], errors[1]);
    }
    if (child < 0) {
        buffer_format(&streams[request.merge_errors ? OUTPUT : ERRORS], "cannot start %s: %s\n",
                      request.arguments[0], strerror(errno));
    }
    running_child = child;
    if (interrupt) {
        pass_on(interrupt);
    }
    close(output[1]);
    close(errors[1]);
    drain(&request, (struct pollfd[]){{output[0], POLLIN, 0}, {errors[0], POLLIN, 0}}, streams);
    int status = child < 0 ? STATUS_NOT_STARTED : wait_for(child);
    running_child = 0;
    handle_interrupts(SIG_DFL);
    if (interrupt) {
        if (request.scratch != NULL) {
            folder_remove(request.scratch);
        }
        raise(interrupt);
    }
    return (ProcessResult){status, buffer_bytes(&streams[OUTPUT]), buffer_bytes(&streams[ERRORS])};
}

size_t processor_count(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count < 1 ? 1 : (size_t)count;
}
