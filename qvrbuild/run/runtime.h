// The file of `--runtime`, and the providers that it names.
#pragma once

#include "machine/provider/providers.h"
#include "qvrbuild/cli/command.h"

typedef struct Responder Responder;

typedef struct {
    Providers providers;
    json_t *file; // or NULL
    VECTOR(Responder *) responders;
} Runtime;

// False, after reporting why, if the file does not fit the module. Close it either way.
bool runtime_open(Runtime *runtime, const Invocation *invocation, const QiecModule *module);
// Ends the commands that were started.
void runtime_close(Runtime *runtime);

// responder.c: a command that answers requests in JSON lines. The first request starts it.

// `words` ends in NULL. `time_limit` is in seconds, for each answer.
Responder *responder_make(Arena *arena, const char *const *words, const char *folder,
                          double time_limit);
Remote *responder_remote(Responder *responder);
void responder_stop(Responder *responder);
