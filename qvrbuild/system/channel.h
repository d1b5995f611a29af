// A child process that is asked for bytes as they are needed. Unlike a conversation it is trusted
// to answer, and stays in our process group, where it can ask the user for a password.
#pragma once

#include "base/buffer.h"
#include "qvrbuild/system/process.h"

typedef struct Channel Channel;

// Uses the request's arguments, folder and environment. NULL if there is no room for a process.
Channel *channel_open(Arena *arena, ProcessRequest request);
// Each gives false if the child has gone.
bool channel_send(Channel *channel, Bytes question);
// Adds the next line of its output, without the end.
bool channel_take_line(Channel *channel, Buffer *line);
bool channel_take(Channel *channel, char *room, size_t size);
// All the rest of its output.
Bytes channel_take_rest(Channel *channel, Arena *arena);
// Waits for it to end. The result has its status and its standard error.
ProcessResult channel_close(Channel *channel);
