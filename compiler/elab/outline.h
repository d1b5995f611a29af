// What a module declares that leaves no trace in its QIEC. Each list is in source order.
#pragma once

#include "elab/elaborate.h"
#include "elab/morphism/morphism.h"

typedef struct {
    const char *name;
    const Object *object; // an alias has that of the earlier name
} OutlinedObject;

// A morphism, or a program that can stand for one.
typedef struct {
    const char *name;
    MorphismKind kind;
    bool is_tensor;
    const Side *domain, *codomain; // NULL for a side of a program that names no object
} OutlinedMorphism;

typedef struct {
    const Syntax *syntax;
    const QiecDeduction *deduction;
} OutlinedDeduction;

struct Outline {
    VECTOR(OutlinedObject) objects;
    VECTOR(OutlinedMorphism) morphisms;
    VECTOR(OutlinedDeduction) deductions; // written out as such, and so no parsers
    VECTOR(const Syntax *) exports;       // what each exports
    size_t named_morphisms;               // how many of the morphisms are no programs
    const CompositionRule *rule;          // the last; NULL if it has an error
};

// Adds what a declaration has just declared. Whatever had an error is left out.
void outline_add(Outline *outline, Declarations *declarations, const Syntax *syntax);
// Adds the exports, even of what is withheld, and the rule.
void outline_finish(Outline *outline, Declarations *declarations, const SyntaxFile *whole);
