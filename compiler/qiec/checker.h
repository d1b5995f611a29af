// What the files of the checker share.
//
// A broken rule ends the check, as the rest could not be judged safely. From then on each function
// that gives a bool gives false, and nothing more is reported.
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
    bool is_broken;
    size_t depth; // of values and statics inside one another

    // By name.
    Map sorts;      // each to a Map of its constructors
    Map effects[2]; // the module's, then the prelude's
    Map instances;
    Map deductions; // those that have passed

    // Of the declaration at hand.
    const char *owner;
    Map statics; // in scope, from each name to what it stands for
    Slot *slots;
    uint32_t slot_count;
    QiecInstances local_instances;
    bool allows_steps; // in a program, outside the blocks of the effect calculus
    const QiecHandler *handler;
    const QiecType *resumed; // what `resume` takes here, or NULL
} Checker;

// For what a typing rule gave. With NULL it has said why.
static inline bool check_typed(Checker *checker, const QiecType *type) {
    checker->is_broken = checker->is_broken || type == NULL;
    return !checker->is_broken;
}

// check_scope.c

// For a rule that no source can break, since the elaborator reports it first.
bool check_rule(Checker *checker, bool holds, Span span, const char *rule);
// If it gives true, it has added one to the depth.
bool check_descend(Checker *checker, Span span);
bool check_open(Checker *checker, const char *owner, Span span, uint32_t slot_count,
                QiecTelescope binders);
bool check_is_module_instance(const Checker *checker, const QiecInstance *instance);
// `type` is that of what it binds, or NULL if that is not known.
bool check_bind(Checker *checker, const QiecVariable *variable, const QiecType *type);
void check_unbind(Checker *checker, const QiecVariable *variable);
bool check_is_visible(const Checker *checker, const QiecVariable *variable);
bool check_value(Checker *checker, const QiecValue *value);
bool check_values(Checker *checker, QiecValues values);

// check_static.c

bool check_bind_statics(Checker *checker, QiecTelescope binders, Span span);
// The same for binders that give new names to the declared ones.
bool check_rebind_statics(Checker *checker, QiecTelescope binders, QiecTelescope declared,
                          Span span);
void check_unbind_statics(Checker *checker, QiecTelescope binders);
bool check_statics(Checker *checker, QiecTelescope binders, QiecStatics statics, Span span);
bool check_type(Checker *checker, const QiecType *type, Span span);
// One of known rank.
bool check_shape(Checker *checker, QiecShape shape, Span span);
// It may be NULL.
bool check_axis(Checker *checker, const QiecAxis *axis, Span span);

// check_header.c

bool check_headers(Checker *checker);

// check_deduction.c

// Gives the type that it binds, or NULL.
const QiecType *check_derive(Checker *checker, const QiecTerm *term, Effects *effects);

// check_scan.c

// Gives the type that it binds, or NULL.
const QiecType *check_scan(Checker *checker, const QiecTerm *term, const QiecMarginalize *block,
                           Effects *effects);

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
