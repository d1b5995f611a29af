// The providers of one run, by handler. Give `&providers.host` to the machine.
#pragma once

#include "machine/machine.h"

// Whatever answers requests from outside the machine, in the forms of docs/commands/runtime.md.
typedef struct Remote Remote;
struct Remote {
    const char *name; // for messages
    // The value that it answers with, as a new reference. Or NULL, with words in `fault` that
    // follow its name.
    json_t *(*ask)(Remote *remote, Arena *arena, json_t *request, const char **fault);
};

typedef struct {
    Host host;
    Arena *arena;
    Map bound;         // of Provider
    Remote *otherwise; // serves each attachment that is not bound; or NULL
} Providers;

// It binds nothing yet but the generated handlers that say what they do.
Providers providers_open(Arena *arena);

// Each gives NULL, or else why the handler cannot be bound so.

// `options` has the `kind`, and must last for the run.
const char *providers_bind_core(Providers *providers, const QiecHandler *handler,
                                const json_t *options);
const char *providers_bind_remote(Providers *providers, const QiecHandler *handler, Remote *remote);

// The name of the computation that the handler is the attachment of, or NULL.
const char *attachment_name(Arena *arena, const QiecHandler *handler);
// NULL, or else words that name a member of the object which is not among the space-separated keys.
const char *find_unknown_key(Arena *arena, const json_t *object, const char *keys);
