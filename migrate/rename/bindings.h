// What each name in a module's source refers to.
#pragma once

#include "qiec/module.h"
#include "syntax/tree.h"

typedef struct Binding Binding;

// How a name is made from another binding's.
typedef struct {
    Binding *source; // NULL if it is not
    bool is_lowered; // `val` from the object `Val`; otherwise the source's name is its start
    bool is_loose;   // it may also be spelled so by chance
} Derivation;

struct Binding {
    const char *name;
    const char *noun; // for messages
    Span span;        // where it is declared, or else first mentioned
    // Programs share names with what they draw from, so several may prove to be one.
    Binding *same;
    Derivation derivation;
    bool is_mentioned_only; // no line declares it
    size_t number;          // in the order in which they are made

    // For the resolver.
    const Syntax *syntax; // that declares it, or NULL
    size_t position;      // of the top-level declaration that it is in
    struct Free *free;
};

// A name, or the part of one that is a binding's: `D` in `D__run`.
typedef struct {
    Span span;
    Binding *binding; // never one that is the same as another
} Mention;

typedef VECTOR(Mention) Mentions;

// In source order. Keywords, builtins, families and their parameters have none. The module is the
// one that the file compiles to.
Mentions mentions_find(Arena *arena, const SyntaxFile *file, const QiecModule *module);
