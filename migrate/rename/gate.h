// Shows that two sources are one module but for a name, by the compiler's rules of scope and none
// of ours.
//
// A name with a mark after it is like no other, so it captures nothing. If marking some places of a
// source changes nothing but the marks in what it compiles to, those places are whole bindings. If
// that holds for the same places before and after they are renamed, the two modules are the same.
#pragma once

#include "elab/elaborate.h"

// A source of the current release, compiled.
typedef struct {
    Bytes text;
    SyntaxFile syntax;
    const QiecModule *module; // NULL after an error
    TensorEntries tensors;
    const Outline *outline;
    Diagnostics diagnostics;
} Checked;

Checked checked_of(Arena *arena, Bytes text, LexiconFiles lexicons);

// It is in neither. It has no capitals, and leaves a name where it was in the order of names.
const char *gate_mark(Arena *arena, Bytes text, const char *name);
// Whether they compile to the same core and the same tensors, once the marks are taken out.
// With `may_unshadow`, a static binder that hid another of its name need no longer do so.
bool gate_sees_only_marks(const Checked *plain, const Checked *marked, const char *mark,
                          bool may_unshadow);
// A learned rule whose weights have their keys in another order, or NULL.
const QiecRule *gate_find_rekeyed(const Checked *before, const Checked *after);
