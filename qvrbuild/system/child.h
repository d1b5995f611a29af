// What the three kinds of child process share: a run to its end, a channel and a conversation.
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

// A shell's status for a program that it could not start.
enum { STATUS_NOT_STARTED = 127 };

enum { READ_END, WRITE_END };

// No program that we start inherits either end.
bool pipe_open(int ends[2]);

// Interrupts are SIGINT, SIGTERM and SIGHUP. Those that we were told to ignore stay ignored, for
// children too.
void interrupts_handle(void (*handler)(int));
// Blocks them, and gives the mask to go back to.
void interrupts_hold(sigset_t *before);

enum { NO_INPUT = -1 };

// The descriptors that become a child's standard streams.
typedef struct {
    int input; // or NO_INPUT
    int output, errors;
} ChildStreams;

// As fork. The child has those streams, and none of our handlers of interrupts.
pid_t child_fork(ChildStreams streams, bool leads_group);
