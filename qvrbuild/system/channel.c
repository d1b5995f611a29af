#include "qvrbuild/system/channel.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OURS, THEIRS };

// Sockets, since a write to a pipe that has no reader would end this process.
struct Channel {
    pid_t child;
    int talk, errors;
    Buffer complaints;
    Bytes unread; // in `received`
    char received[BUFSIZ];
};

Channel *channel_open(Arena *arena, ProcessRequest request) {
    int talk[2] = {-1, -1};
    int errors[2] = {-1, -1};
    bool has_ends = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, talk) == 0 &&
                    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, errors) == 0;
    ChildStreams streams = {talk[THEIRS], talk[THEIRS], errors[THEIRS]};
    pid_t child = has_ends ? process_start(&request, streams) : -1;
    close(talk[THEIRS]);
    close(errors[THEIRS]);
    if (child < 0) {
        close(talk[OURS]);
        close(errors[OURS]);
        return NULL;
    }
    return ARENA_MAKE(arena, Channel, child, talk[OURS], errors[OURS],
                      .complaints = {.arena = arena});
}

bool channel_send(Channel *channel, Bytes question) {
    for (size_t done = 0; done < question.size;) {
        ssize_t put = send(channel->talk, question.data + done, question.size - done, MSG_NOSIGNAL);
        if (put < 0) {
            return false;
        }
        done += (size_t)put;
    }
    return true;
}

// False if there are no more for now.
static bool hear_complaints(Channel *channel) {
    char chunk[BUFSIZ];
    ssize_t got = recv(channel->errors, chunk, sizeof chunk, MSG_DONTWAIT);
    if (got > 0) {
        buffer_add_bytes(&channel->complaints, chunk, (size_t)got);
    }
    return got > 0;
}

// Listens to both streams, since a child blocks on whichever fills first.
static bool receive(Channel *channel) {
    struct pollfd ends[] = {{channel->talk, POLLIN, 0}, {channel->errors, POLLIN, 0}};
    while (ends[0].revents == 0) {
        if (poll(ends, COUNT_OF(ends), -1) < 0 && errno != EINTR) {
            return false;
        }
        if (ends[1].revents != 0 && !hear_complaints(channel)) {
            ends[1].fd = -1;
        }
    }
    ssize_t got = read(channel->talk, channel->received, sizeof channel->received);
    channel->unread = (Bytes){channel->received, got > 0 ? (size_t)got : 0};
    return got > 0;
}

static Bytes take_at_most(Channel *channel, size_t size) {
    Bytes taken = {channel->unread.data, size < channel->unread.size ? size : channel->unread.size};
    channel->unread = (Bytes){taken.data + taken.size, channel->unread.size - taken.size};
    return taken;
}

bool channel_take_line(Channel *channel, Buffer *line) {
    while (channel->unread.size > 0 || receive(channel)) {
        const char *end = memchr(channel->unread.data, '\n', channel->unread.size);
        Bytes piece =
            take_at_most(channel, end != NULL ? (size_t)(end - channel->unread.data) : SIZE_MAX);
        buffer_add_bytes(line, piece.data, piece.size);
        if (end != NULL) {
            take_at_most(channel, 1);
            return true;
        }
    }
    return false;
}

bool channel_take(Channel *channel, char *room, size_t size) {
    size_t done = 0;
    while (done < size && (channel->unread.size > 0 || receive(channel))) {
        Bytes piece = take_at_most(channel, size - done);
        memcpy(room + done, piece.data, piece.size);
        done += piece.size;
    }
    return done == size;
}

Bytes channel_take_rest(Channel *channel, Arena *arena) {
    Buffer rest = {.arena = arena};
    while (channel->unread.size > 0 || receive(channel)) {
        Bytes piece = take_at_most(channel, SIZE_MAX);
        buffer_add_bytes(&rest, piece.data, piece.size);
    }
    return buffer_bytes(&rest);
}

ProcessResult channel_close(Channel *channel) {
    int status = 0;
    close(channel->talk);
    waitpid(channel->child, &status, 0);
    // What it started may outlive it and keep the stream open, so its end is not waited for.
    while (hear_complaints(channel)) {
    }
    close(channel->errors);
    return (ProcessResult){process_status(status), .errors = buffer_bytes(&channel->complaints)};
}
