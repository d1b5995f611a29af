// Static terms as they are written. Whatever gives NULL or false has reported why.
#pragma once

#include "elab/core/core.h"

typedef struct Program Program;

typedef struct {
    const char *text;
    const Static *meaning;
} HiddenStatic;

typedef struct {
    Declarations *declarations;
    Map *statics;     // from names to Static
    Program *program; // which takes the open objects that are named; NULL outside one
    bool is_generated;
    VECTOR(HiddenStatic) hidden; // what each binder in scope has replaced
} Scope;

// scope.c

// With no binders.
Scope scope_of(Declarations *declarations, const Symbol *symbol);
// Brings a binder into scope. If it hides another, the core knows it by a longer name.
QiecBinder scope_bind(Scope *scope, const char *text, QiecSort sort);
// Ends the binders that came after there were `count`.
void scope_restore(Scope *scope, size_t count);
// Reads and binds `[a : Type, n : Nat]`, which may be absent. No name may be in scope already.
bool scope_read_binders(Scope *scope, const Syntax *list, QiecTelescope *binders);
// The same, for binders that stand for `wanted` under names of their own. They may have no sorts.
bool scope_rename_binders(Scope *scope, const Syntax *owner, const Syntax *list,
                          QiecTelescope wanted, QiecTelescope *binders);

// statics.c

const QiecStatic *scope_read_static(Scope *scope, const Syntax *syntax, QiecSort sort);
// One for each binder of `owner`, a name.
bool scope_read_statics(Scope *scope, const Syntax *owner, const Syntax *list,
                        QiecTelescope binders, QiecStatics *statics);
const QiecType *scope_read_type(Scope *scope, const Syntax *syntax);
bool scope_read_interface(Scope *scope, const Syntax *syntax, QiecInterface *interface);
bool scope_read_row(Scope *scope, const Syntax *syntax, QiecRow *row);

// A name, perhaps with `[statics]` and `(indices)`.
static inline const Syntax *applied_name(const Syntax *syntax) {
    return syntax->kind == SYNTAX_APPLIED ? syntax->applied.name : syntax;
}

static inline const Syntax *applied_statics(const Syntax *syntax) {
    return syntax->kind == SYNTAX_APPLIED ? syntax->applied.statics : NULL;
}

static inline const Syntax *applied_indices(const Syntax *syntax) {
    return syntax->kind == SYNTAX_APPLIED ? syntax->applied.indices : NULL;
}
