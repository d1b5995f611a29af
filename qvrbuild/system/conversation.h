// A child process that answers each line on its standard input with a line on its standard output.
// Its standard error is ours. It leads a process group, all of which ends when it does or we do.
#pragma once

#include "base/text.h"

enum { MOST_CONVERSATIONS = 16, MOST_REPLY_BYTES = 64 * 1024 * 1024 };

typedef struct Conversation Conversation;

typedef enum {
    REPLY_GIVEN,
    REPLY_LATE,
    REPLY_TOO_LONG,
    REPLY_NONE, // it closed its output first
} ReplyKind;

typedef struct {
    ReplyKind kind;
    Bytes line; // without its end; valid until the next question
} Reply;

// Starts a program in `folder`, or here for "". No shell is involved, but a bare name is looked for
// on PATH. Gives 0, or the errno of what failed.
int conversation_open(const char *const *arguments, const char *folder, Conversation **opened);
// `question` includes its line end.
Reply conversation_ask(Conversation *conversation, Bytes question, double seconds);
// Closes its input, and kills it unless it ends in so many seconds. Gives its status from waitpid.
int conversation_close(Conversation *conversation, double seconds);
