// What the files of this folder share. The machine trusts the type of every value, so a kind takes
// only a handler whose declared types are those that it will answer with.
#pragma once

#include "machine/host.h"
#include "machine/provider/providers.h"

// A handler that is being bound.
typedef struct {
    Arena *arena;
    const QiecHandler *handler;
    const json_t *options;
    const char *fault; // the first; it completes "the handler `h` ..."
} Binding;

// Each gives a provider, or NULL with a fault.
typedef const Provider *Kind(Binding *binding);
Kind bind_draw, bind_scoring_draw, bind_replay, bind_enumerate; // random.c
Kind bind_score, bind_collect, bind_search;                     // weight.c
Kind bind_param, bind_state;                                    // store.c
const Provider *bind_remote(Binding *binding, Remote *remote);  // remote.c

// binding.c. Each check is false after a fault.

bool binding_require(Binding *binding, bool holds, const char *format, ...) PRINTF_LIKE(3, 4);
// That it is for the prelude's effect of this name.
bool binding_is_for(Binding *binding, const char *effect);
// That each clause may resume once, or with `many` any number of times.
bool binding_resumes(Binding *binding, bool many);
// That it answers with the body's value, or with the pair of that and an `extra`. With `is_paired`
// NULL, only the pair will do; with `extra` NULL, only the value.
bool binding_answers(Binding *binding, const QiecType *extra, bool *is_paired);
// The second part of the body's type, which must be a pair; or NULL.
const QiecType *binding_body_weight(Binding *binding);
// The option, which is one of the space-separated `words`; or NULL. So is a missing one, unless it
// has a `fallback`.
const char *binding_word(Binding *binding, const char *key, const char *words,
                         const char *fallback);
bool binding_flag(Binding *binding, const char *key, bool *flag);
// The option `values`, an object; it may be absent, and is then NULL.
bool binding_values(Binding *binding, const json_t **values);

// The handler's, without the operation's, which could hide them.
const Bindings *provider_statics(const Activation *activation);
// Resumes for good, with the state as it was.
bool provider_resume(Activation *activation, Tensor value);
// The return clause: the body's value, in a pair with the state if `is_paired`.
bool provider_return(Activation *activation, bool is_paired);
Tensor provider_unit(const Activation *activation);
// Reads a value that the runtime file gives for the handler.
bool provider_read(Activation *activation, const json_t *json, const char *name,
                   const QiecType *type, Tensor *value);
// The same, for the type that the operation's first static is.
bool provider_read_static(Activation *activation, const json_t *json, const char *name,
                          Tensor *value);

// join.c

typedef struct Join Join;

// One of `add`, `sum`, `mul`, `and`, `or`, `max` and `logsumexp`.
const Join *join_named(const char *name);
// The weight that changes no other.
bool join_identity(Activation *activation, const Join *join, const QiecType *type, Tensor *result);
// Both have one element and shape.
bool join_weights(Activation *activation, const Join *join, Tensor left, Tensor right,
                  Tensor *result);
