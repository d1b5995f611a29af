// The bodies of computations and clauses. Their values are read as a program's are, but with no
// host data. A block can only end in `if`, `case`, `handle` or `with`, so the type that it must
// have is known before it is read.
#pragma once

#include "elab/core/scope.h"
#include "elab/program/resolve.h"
#include "qiec/typing.h"

// The clause or branch whose header says what its result must be.
typedef struct {
    Span span;
    const char *noun; // NULL if there is none
} Promise;

typedef struct {
    Declarations *declarations;
    Arena *arena;
    Diagnostics *diagnostics;
    Scope scope;
    Frame frame;
    Program program;
    Resolver resolver;
    QiecBuilder builder;

    QiecBody *body; // where the next term goes
    Texts locals;   // in scope, in order
    Map instances;  // of the `with` blocks around
    Promise promise;
    const QiecHandler *handler;
    const QiecType *resumed; // what `resume` takes here, or NULL
} Author;

// author.c

// With the binders in scope, and slots counted from `slot_count`.
Author *author_open(Declarations *declarations, const Symbol *symbol, QiecTelescope binders,
                    uint32_t slot_count);
// Reads `(x : T, ...)` into new variables.
bool author_read_parameters(Author *author, const Syntax *list, QiecVariables *parameters);
// Brings variables that author_read_parameters made into scope again.
void author_recall(Author *author, const QiecVariable *variable);
// Binds a name, or a `name : type` whose type must be this one. The type may be NULL after an
// error, as the result may.
const QiecVariable *author_bind(Author *author, const Syntax *name, const Syntax *annotation,
                                const QiecType *type);
// Binds one name of the list to each of the use's parameters.
bool author_bind_all(Author *author, const Syntax *owner, const Syntax *list, QiecUse use,
                     QiecVariables *variables);
// Ends the locals that came after there were `count`.
void author_restore(Author *author, size_t count);
// `wanted` may be NULL, for any type.
const QiecValue *author_value(Author *author, const Syntax *syntax, const QiecType *wanted,
                              const char *what);
bool author_arguments(Author *author, const Syntax *owner, const Syntax *list, QiecUse use,
                      QiecValues *arguments);
// Adds a term whose variable the compiler names, and gives a reference to that.
const QiecValue *author_emit(Author *author, QiecTerm term, const char *name, const QiecType *type);
const QiecInstance *author_find_instance(Author *author, const Syntax *name);

// action.c

// Fills the term for a call, `perform`, `resume` or `traverse`, and gives its type or NULL.
const QiecType *author_action(Author *author, const Syntax *syntax, QiecTerm *term);

// block.c

// Its result is NULL after an error. `wanted` may be NULL, for any type.
QiecBlock author_block(Author *author, const Syntax *statements, const QiecType *wanted);

// case.c

const QiecType *author_case(Author *author, const Syntax *syntax, QiecTerm *term);
