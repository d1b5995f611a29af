// Authored QIEC: sorts, families, effects, instances, handlers and computations. Their order is
// free, so each name is entered first, its header is read when something needs it, and all bodies
// come last.
#pragma once

#include "elab/declarations.h"

typedef enum {
    SPACE_SORT,        // means a QiecIndexSort
    SPACE_FAMILY,      // a QiecData
    SPACE_CONSTRUCTOR, // a QiecSignature
    SPACE_EFFECT,      // a QiecEffect, whose operations core_operations gives
    SPACE_INSTANCE,    // a QiecInstance
    SPACE_HANDLER,     // a QiecHandler
    SPACE_COMPUTATION, // a QiecComputation
} Space;

enum { SPACE_COUNT = SPACE_COMPUTATION + 1 };

typedef struct Symbol Symbol;

struct Symbol {
    Space space;
    const Syntax *syntax;
    Symbol *family;  // of a constructor
    size_t position; // likewise
    bool is_generated, is_read, has_operations;
    void *meaning; // once it is read; NULL after an error
};

struct Core {
    Map symbols[SPACE_COUNT];
    Texts names[SPACE_COUNT];
    VECTOR(Symbol *) in_order;
    Map prelude; // the symbols of it that are in use
};

// symbols.c

// Enters the names of a declaration. False if it is of none of these kinds.
bool core_enter(Declarations *declarations, const Syntax *syntax);
Symbol *core_add_symbol(Declarations *declarations, const Syntax *name, Symbol symbol);
// Enters what a compiled module declares, so that more can be read against it.
void core_enter_module(Declarations *declarations, const QiecModule *module);
// NULL, in silence, if there is none.
Symbol *core_lookup(const Declarations *declarations, Space space, const char *name);
void *core_meaning(Declarations *declarations, Symbol *symbol);
// The meaning of a name, or NULL after an error.
void *core_find(Declarations *declarations, Space space, const Syntax *name);
// Reads all that is left, and lists the declarations in the module.
void core_finish(Declarations *declarations);

// generate.c

// Parses declarations that the compiler has written for one of the source's, and places them at it.
// Their computations are helpers, and their `Nat` and prelude are never a user's.
Syntax *core_parse_generated(Declarations *declarations, Span span, const char *text);
// Parses them, and enters them.
void core_generate(Declarations *declarations, Span span, const char *text);
// An effect or a family of the prelude, or NULL.
Symbol *core_prelude(Declarations *declarations, Space space, const char *name);
// The instance that a program or deduction needs under that name, which the source may declare too.
// NULL after an error.
const QiecInstance *core_standard_instance(Declarations *declarations, const char *name,
                                           const char *effect);

// declaration.c, handler.c and computation.c: first the headers, which core_meaning reads

QiecIndexSort *core_read_sort(Declarations *declarations, const Symbol *symbol);
QiecData *core_read_family(Declarations *declarations, const Symbol *symbol);
QiecSignature *core_read_constructor(Declarations *declarations, const Symbol *symbol);
QiecEffect *core_read_effect(Declarations *declarations, const Symbol *symbol);
QiecInstance *core_read_instance(Declarations *declarations, const Symbol *symbol);
QiecHandler *core_read_handler(Declarations *declarations, const Symbol *symbol);
QiecComputation *core_read_computation(Declarations *declarations, const Symbol *symbol);
// Reads the operations of an effect, once. False after an error.
bool core_operations(Declarations *declarations, Symbol *effect);
// One of an effect's operations, or NULL after an error.
const QiecSignature *core_find_operation(Declarations *declarations, const QiecEffect *effect,
                                         const Syntax *name);
void core_read_clauses(Declarations *declarations, const Symbol *symbol);
void core_read_body(Declarations *declarations, const Symbol *symbol);
