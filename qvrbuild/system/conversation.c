#include "qvrbuild/system/conversation.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/buffer.h"
#include "qvrbuild/system/process.h"

enum { CHUNK_BYTES = 64 * 1024 };

struct Conversation {
    Arena arena;
    size_t seat; // in `children`
    int input, output;
    Buffer heard;
    size_t replied; // the bytes of it that the last reply took
};

// A signal handler can reach nothing but globals. A free seat holds 0.
static volatile sig_atomic_t children[MOST_CONVERSATIONS];

static void end_together(int signal_number) {
    for (size_t i = 0; i < MOST_CONVERSATIONS; i++) {
        if (children[i] != 0) {
            kill(-children[i], SIGKILL);
        }
    }
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static double now(void) {
    return (double)clock_milliseconds() / 1000;
}

// Starting

// `failure` closes unwritten if the program starts.
static _Noreturn void become(const char *const *arguments, const char *folder, int failure) {
    // Outside the terminal's group, a line on standard error could stop it.
    signal(SIGTTOU, SIG_IGN);
    if (folder[0] == '\0' || chdir(folder) == 0) {
        execvp(arguments[0], (char *const *)arguments);
    }
    int error = errno;
    _exit(write(failure, &error, sizeof error) < 0 ? 1 : STATUS_NOT_STARTED);
}

static int start(Conversation *conversation, const char *const *arguments, const char *folder) {
    int input[2] = {-1, -1};
    int output[2] = {-1, -1};
    int failure[2] = {-1, -1};
    // An interrupt waits until the child has its seat, or it would be left behind.
    sigset_t mask;
    interrupts_hold(&mask);
    bool has_pipes = pipe_open(input) && pipe_open(output) && pipe_open(failure);
    ChildStreams streams = {input[READ_END], output[WRITE_END], STDERR_FILENO};
    pid_t child = has_pipes ? child_fork(streams, true) : -1;
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &mask, NULL);
        become(arguments, folder, failure[WRITE_END]);
    }
    int error = child < 0 ? errno : 0;
    if (child > 0) {
        children[conversation->seat] = child;
        interrupts_handle(end_together);
    }
    sigprocmask(SIG_SETMASK, &mask, NULL);
    close(input[READ_END]);
    close(output[WRITE_END]);
    close(failure[WRITE_END]);
    while (child > 0 && read(failure[READ_END], &error, sizeof error) < 0 && errno == EINTR) {
    }
    close(failure[READ_END]);
    conversation->input = input[WRITE_END];
    conversation->output = output[READ_END];
    fcntl(conversation->input, F_SETFL, O_NONBLOCK);
    return error;
}

int conversation_open(const char *const *arguments, const char *folder, Conversation **opened) {
    size_t seat = 0;
    while (seat < MOST_CONVERSATIONS && children[seat] != 0) {
        seat++;
    }
    if (seat == MOST_CONVERSATIONS) {
        return EAGAIN;
    }
    Arena arena = {0};
    Conversation *conversation = ARENA_MAKE(&arena, Conversation, .seat = seat);
    conversation->arena = arena;
    conversation->heard.arena = &conversation->arena;
    int error = start(conversation, arguments, folder);
    if (error != 0) {
        conversation_close(conversation, 0);
    } else {
        *opened = conversation;
    }
    return error;
}

// Talking

// Gives what is left to say. To a child that no longer listens, that is nothing.
static Bytes say(const Conversation *conversation, Bytes text) {
    void (*before)(int) = signal(SIGPIPE, SIG_IGN);
    ssize_t written = write(conversation->input, text.data, text.size);
    bool is_deaf = written < 0 && errno != EAGAIN && errno != EINTR;
    signal(SIGPIPE, before);
    size_t said = is_deaf ? text.size : written > 0 ? (size_t)written : 0;
    return (Bytes){text.data + said, text.size - said};
}

// False at the end of its output.
static bool hear(Conversation *conversation) {
    char chunk[CHUNK_BYTES];
    ssize_t got = read(conversation->output, chunk, sizeof chunk);
    if (got > 0) {
        buffer_add_bytes(&conversation->heard, chunk, (size_t)got);
    }
    return got > 0 || (got < 0 && errno == EINTR);
}

static void forget_reply(Conversation *conversation) {
    Buffer *heard = &conversation->heard;
    if (conversation->replied > 0) {
        size_t rest = heard->size - conversation->replied;
        memmove(heard->data, heard->data + conversation->replied, rest);
        buffer_truncate(heard, rest);
        conversation->replied = 0;
    }
}

// It listens while it speaks, since a child may write before it has read all.
Reply conversation_ask(Conversation *conversation, Bytes question, double seconds) {
    const Buffer *heard = &conversation->heard;
    double deadline = now() + seconds;
    forget_reply(conversation);
    bool is_open = true;
    for (size_t searched = 0;;) {
        const char *text = buffer_text(heard);
        const char *end = memchr(text + searched, '\n', heard->size - searched);
        searched = end != NULL ? (size_t)(end - text) : heard->size;
        // Its last line may lack an end.
        if (is_open ? end != NULL && question.size == 0 : heard->size > 0) {
            conversation->replied = searched + (end != NULL);
            return (Reply){REPLY_GIVEN, {text, searched}};
        }
        double left = deadline - now();
        if (!is_open) {
            return (Reply){.kind = REPLY_NONE};
        }
        if (left <= 0 || heard->size > MOST_REPLY_BYTES) {
            return (Reply){.kind = left <= 0 ? REPLY_LATE : REPLY_TOO_LONG};
        }
        struct pollfd pipes[] = {{conversation->output, POLLIN, 0},
                                 {question.size > 0 ? conversation->input : -1, POLLOUT, 0}};
        if (poll(pipes, COUNT_OF(pipes), (int)ceil(fmin(left, 1) * 1000)) > 0) {
            is_open = pipes[0].revents == 0 || hear(conversation);
            question = pipes[1].revents != 0 ? say(conversation, question) : question;
        }
    }
}

// Ending

// It is not reaped, so that its number still names its group.
static bool has_ended(pid_t child) {
    siginfo_t found = {0};
    return waitid(P_PID, (id_t)child, &found, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           found.si_pid != 0;
}

int conversation_close(Conversation *conversation, double seconds) {
    pid_t child = children[conversation->seat];
    int status = 0;
    close(conversation->input);
    if (child != 0) {
        for (double deadline = now() + seconds; !has_ended(child) && now() < deadline;) {
            poll(NULL, 0, 1);
        }
        kill(-child, SIGKILL);
        children[conversation->seat] = 0;
        while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
        }
    }
    close(conversation->output);
    Arena arena = conversation->arena;
    arena_free(&arena);
    return status;
}
