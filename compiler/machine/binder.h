// What the two passes that bind inputs share.
#pragma once

#include "machine/environment.h"
#include "machine/inputs.h"

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const QiecComputation *entry;
    InputsRequest request;
    Environment environment; // its extents point into the next field, and are 0 while unknown
    size_t *extents;
    const char **origins; // of each extent, completing "taken from"
    Map parameters;
    bool has_misfits;
} Binder;

// NULL if the data has no such member.
static inline const json_t *given_json(const Binder *binder, const QiecVariable *variable) {
    return json_object_get(binder->request.data, variable->name);
}

// What is to be read in that member's place, or NULL.
static inline const Tensor *given_tensor(const Binder *binder, const QiecVariable *variable) {
    return map_get(&binder->request.tensors, variable->name);
}

// inputs.c
void binder_refuse(Binder *binder, const char *member, Extents indices, Span span, const char *code,
                   const char *message);
void binder_warn(const Binder *binder, const char *member, Span span, const char *code,
                 const char *message);

// inputs_extents.c
// Whether it is given as one value for every row.
bool is_given_once(const Binder *binder, const QiecParameter *parameter);
// False if some extent stays unknown, which has then been explained.
bool binder_find_extents(Binder *binder);
