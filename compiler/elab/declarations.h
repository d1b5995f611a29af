// What a module has declared so far, and the elaboration of each kind of declaration.
#pragma once

#include "base/diagnostic.h"
#include "base/map.h"
#include "qiec/module.h"
#include "syntax/tree.h"

typedef enum {
    OBJECT_FINITE,
    OBJECT_REAL,
    OBJECT_SPACE, // a simplex, a sphere and so on
    OBJECT_PRODUCT,
    OBJECT_UNSIZED, // a sum, a slash or a free construction
} ObjectKind;

typedef struct Object Object;

struct Object {
    ObjectKind kind;
    const char *name;     // NULL for one written in place
    const QiecAxis *axis; // NULL if it has no extent
    // Flat. Anything but a product is its own only factor.
    VECTOR(const Object *) factors;
    const Syntax *syntax;       // of an enumeration or a free construction; else NULL
    const Object *left, *right; // of a sum
    bool has_infinite_part;     // likewise: a space, or a pattern for rules
    const Object *generators;   // of a free construction
    const Syntax *space;        // of a space that is no static parameter, as it is written
    QiecShape sizes;            // likewise
    int64_t size; // of a sum or a free construction, as a side of a tensor; 0 if it is not known
};

// A weight of a network that is a site, with independent Normal(0, prior_scale) entries.
typedef struct {
    const char *name, *owner;
    QiecShape shape;
    double prior_scale;
} LatentWeight;

typedef VECTOR(LatentWeight) LatentWeights;

typedef struct {
    const char *name;
    const Syntax *syntax;
    size_t position; // among the module's programs
    // NULL for a template with a `Mor` parameter, which has a meaning only where it is drawn from,
    // and for a cell that has one only in a scan.
    const QiecComputation *computation;
    LatentWeights latent_weights; // the first steps of the computation draw them
    Texts observed;               // the inputs that gain a time axis if it is a cell
    Map times;                    // the computation's binders that scans run along
    bool is_marginal_cell;
    bool failed;
} ProgramSymbol;

typedef struct Morphism Morphism;
typedef struct WrittenLaw WrittenLaw;

// A bare `GP` or a fixed law.
typedef struct {
    const QiecAxis *grid; // of the former
    double length_scale;  // likewise
    const WrittenLaw *law;
    size_t size; // of the law's arguments, in operations
} Kernel;

// What a static parameter stands for. A program's is an object, a program or a morphism. Any other
// is a term, and if that is a `Nat` an object too.
typedef struct {
    const Object *object;
    const ProgramSymbol *program;
    const Morphism *morphism;
    const QiecStatic *term;
    const char *binder; // the term's name in the core
} Static;

// What each kind of declaration keeps to itself. All but the first start as NULL.
typedef struct Core Core;
typedef struct Morphisms Morphisms;
typedef struct Grammars Grammars;
typedef struct Structures Structures;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    QiecModule *module;
    Core *core;
    Morphisms *morphisms;
    Grammars *grammars;
    Structures *structures;
    const QiecInstance *random, *score; // NULL in a module without programs
    Map objects;
    Texts object_names;
    Map programs;
    Texts program_names;
    Map nouns;         // of the names that have been claimed
    Map given_weights; // what is called in the place of a program with latent weights, by its name
    bool computation_draws_weights; // one calls such a program
    Map cells;                      // see program/cell.h
    Map composed;                   // families, by composed_key
    // Names whose declarations failed or are not supported. Their uses fail in silence.
    Map excused;
    size_t inlined_size;
} Declarations;

// declarations.c

// Takes a name in the space that programs, morphisms, deductions, encoders and decoders share.
// False, after an error, if it is taken. `noun` says what it names, for later errors.
bool declarations_claim(Declarations *declarations, const Syntax *name, const char *noun);
// `noun` says what has the name already.
void declarations_refuse_repeat(Declarations *declarations, const Syntax *name, const char *noun);
// Makes the uses of a name fail in silence, since its declaration has had an error.
void declarations_excuse(Declarations *declarations, const char *name);
bool declarations_is_excused(const Declarations *declarations, const char *name);
// "; did you mean `x`?" among the last of the names, or "".
const char *declarations_hint(const Declarations *declarations, const char *typed, Texts names);

// program/

void declare_program(Declarations *declarations, const Syntax *syntax);
// Once every computation is elaborated.
void review_latent_weights(Declarations *declarations);

// inlining.c

// Counts work that inlining adds. False, after one error for the module, past the limit.
bool inlining_spend(Declarations *declarations, Span span, size_t size);
void inlining_look_ahead(Declarations *declarations, const SyntaxFile *file);

// object.c

void declare_objects(Declarations *declarations, const Syntax *syntax);
// An object expression, where `statics` maps names to Static. NULL after an error.
const Object *object_resolve(Declarations *declarations, const Map *statics, const Syntax *syntax);
// Its axis; an object without an extent is an error.
const QiecAxis *object_resolve_axis(Declarations *declarations, const Map *statics,
                                    const Syntax *syntax);
// One that is not a product.
Object *object_make(Arena *arena, ObjectKind kind, const char *name, const QiecAxis *axis);
// Whether it has finitely many elements, so that a tensor can have it as a side.
bool object_is_discrete(const Object *object);
// How many; 0 if that is open, infinite or too large.
int64_t object_size(const Object *object);

// options.c

// Whether each option is one of the space-separated `keys`, has a value, and is given once.
bool options_check(Declarations *declarations, const Syntax *options, const char *owner,
                   const char *keys);
// The first with that key, or NULL. Pragmas are pairs too.
const Syntax *options_find_pair(const Syntax *options, const char *key);
// The option's value, or NULL.
const Syntax *options_find(const Syntax *options, const char *key);
// An option's value as a list, where a lone value is a list of one. NULL unless all are names.
const Syntax *options_names(Declarations *declarations, const Syntax *value);

// setting.c: readers of an option's value. Each leaves its result as it is if `value` is NULL.

bool setting_count(Declarations *declarations, const Syntax *value, int64_t *count);
bool setting_positive(Declarations *declarations, const Syntax *value, double *number);
bool setting_word(Declarations *declarations, const Syntax *value, const char *words,
                  const char **word);
// False if one of the space-separated `keys` is given. `reason` completes "has no effect".
bool settings_absent(Declarations *declarations, const Syntax *options, const char *keys,
                     const char *reason);
