// What a module declares beside its code: index sorts, indexed families, effects and instances.
#pragma once

#include "base/span.h"
#include "qiec/host_terms.h"
#include "qiec/static.h"

typedef struct {
    const char *name;
    size_t arity; // each argument is of the same sort
} QiecIndexConstructor;

typedef struct {
    const char *name;
    const char *doc;
    Span span;
    VECTOR(QiecIndexConstructor) constructors;
} QiecIndexSort;

// Of a constructor or an operation. Its types see its owner's parameters, and its own binders.
typedef struct {
    const char *name;
    Span span;
    size_t position; // among its owner's
    QiecTelescope binders;
    VECTOR(const QiecType *) parameters;
    const QiecType *result; // a constructor's names its family
} QiecSignature;

typedef VECTOR(const QiecSignature *) QiecSignatures;

// An indexed family. `Family` is taken by those of distributions.
struct QiecData {
    const char *name;
    const char *doc;
    Span span;
    QiecTelescope parameters, indices;
    QiecSignatures constructors; // none if only the host can make its values
    const QiecHostTerms *host;   // what those look like; else NULL
};

typedef struct {
    const char *name;
    const char *doc;
    Span span;
    bool is_prelude;
    QiecTelescope parameters;
    QiecSignatures operations;
} QiecEffect;

typedef struct {
    const QiecEffect *effect;
    QiecStatics arguments;
} QiecInterface;

// A name for one use of an interface. Its identity is its declaration.
typedef struct {
    const char *name;
    Span span;
    QiecInterface interface;
} QiecInstance;

typedef VECTOR(const QiecInstance *) QiecInstances;

// The instances that a computation performs requests on. An open row may have others too.
typedef struct {
    QiecInstances listed;
    const char *tail; // NULL if it is closed
    QiecInstances lacks;
} QiecRow;

// NULL if there is none.
const QiecSignature *qiec_find_signature(QiecSignatures signatures, const char *name);
bool qiec_signatures_have(QiecSignatures signatures, const QiecSignature *signature);
bool qiec_instances_have(QiecInstances instances, const QiecInstance *instance);
// Whether it is of the prelude's effect of that name.
bool qiec_instance_is(const QiecInstance *instance, const char *effect);
const char *qiec_interface_text(Arena *arena, QiecInterface interface);
// `!{a, b | rest lacks c}`
const char *qiec_row_text(Arena *arena, QiecRow row);
