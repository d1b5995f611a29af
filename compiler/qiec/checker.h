// What the files of the checker share.
#pragma once

#include "qiec/check.h"
#include "qiec/typing.h"

typedef struct {
    const QiecVariable *visible; // while it is in scope
    bool taken;
} Slot;

// What some terms do beside giving a value.
typedef struct {
    QiecRow row;
    size_t least_resumptions, most_resumptions;
} Effects;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const QiecModule *module;

    // Of the computation or handler at hand.
    const char *owner;
    Map statics; // in scope, from each name to what it stands for
    Slot *slots;
    uint32_t slot_count;
    QiecInstances local_instances;
    const QiecHandler *handler;
    const QiecType *resumed; // what `resume` takes here, or NULL
} Checker;

// check_scope.c

// For a rule that no source can break, since the elaborator reports it first.
bool check_rule(Checker *checker, bool holds, Span span, const char *rule);
void check_open(Checker *checker, const char *owner, uint32_t slot_count, QiecTelescope binders);
void check_bind_statics(Checker *checker, QiecTelescope binders, Span span);
void check_unbind_statics(Checker *checker, QiecTelescope binders);
bool check_statics(Checker *checker, QiecTelescope binders, QiecStatics statics, Span span);
// `type` is that of what it binds, or NULL if that is not known.
void check_bind(Checker *checker, const QiecVariable *variable, const QiecType *type);
void check_unbind(Checker *checker, const QiecVariable *variable);
bool check_is_visible(const Checker *checker, const QiecVariable *variable);
void check_value(Checker *checker, const QiecValue *value);
void check_values(Checker *checker, QiecValues values);

// check_deduction.c

// Gives the type that it binds, or NULL.
const QiecType *check_derive(Checker *checker, const QiecTerm *term, Effects *effects);

// check_step.c

// A `sample`, `observe`, `score` or `marginalize`. `block` is the one around it, or NULL.
void check_step(Checker *checker, const QiecTerm *term, const QiecMarginalize *block,
                Effects *effects);

// check_term.c

void effects_add(Arena *arena, Effects *effects, const QiecInstance *instance);
// Whether the term's instance is in scope.
bool check_instance(Checker *checker, const QiecTerm *term);
void check_body(Checker *checker, const QiecBody *body, const QiecMarginalize *block,
                Effects *effects);
Effects check_block(Checker *checker, const QiecBlock *block, const QiecType *wanted, Span span);
