#include "qvrbuild/system/child.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/arena.h"

static const int INTERRUPTS[] = {SIGINT, SIGTERM, SIGHUP};

bool pipe_open(int ends[2]) {
    return pipe(ends) == 0 && fcntl(ends[READ_END], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(ends[WRITE_END], F_SETFD, FD_CLOEXEC) == 0;
}

void interrupts_handle(void (*handler)(int)) {
    for (size_t i = 0; i < COUNT_OF(INTERRUPTS); i++) {
        struct sigaction action;
        sigaction(INTERRUPTS[i], NULL, &action);
        if (action.sa_handler != SIG_IGN) {
            action.sa_handler = handler;
            sigaction(INTERRUPTS[i], &action, NULL);
        }
    }
}

void interrupts_hold(sigset_t *before) {
    sigset_t held;
    sigemptyset(&held);
    for (size_t i = 0; i < COUNT_OF(INTERRUPTS); i++) {
        sigaddset(&held, INTERRUPTS[i]);
    }
    sigprocmask(SIG_BLOCK, &held, before);
}

pid_t child_fork(ChildStreams streams, bool leads_group) {
    pid_t child = fork();
    // In both processes, since either may run first.
    if (child >= 0 && leads_group) {
        setpgid(child, child);
    }
    if (child == 0) {
        interrupts_handle(SIG_DFL);
        dup2(streams.input == NO_INPUT ? open("/dev/null", O_RDONLY | O_CLOEXEC) : streams.input,
             STDIN_FILENO);
        dup2(streams.output, STDOUT_FILENO);
        dup2(streams.errors, STDERR_FILENO);
    }
    return child;
}
