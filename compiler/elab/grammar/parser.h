// Schema parsers. Whatever fails is NULL or false, and has had its error.
#pragma once

#include "elab/grammar/draft.h"

// inventory.c

typedef enum {
    CATEGORY_FORWARD,
    CATEGORY_BACKWARD,
    CATEGORY_PRODUCT,
    CATEGORY_DIAMOND,
    CATEGORY_BOX,
    CATEGORY_UNIT,
    CATEGORY_ATOM,
} CategoryKind;

static inline size_t category_arity(CategoryKind kind) {
    return kind <= CATEGORY_PRODUCT ? 2 : kind <= CATEGORY_BOX ? 1 : 0;
}

typedef struct {
    CategoryKind kind;
    uint32_t parts[2]; // earlier categories; 0 past its arity
} Category;

// A finite set of categories, in the order that numbers a parser's weights. The atoms come first.
typedef struct {
    Texts atoms;
    Map atoms_by_name; // each points into `atoms`
    VECTOR(Category) categories;
    size_t part_count;             // only the first so many are parts of others
    uint32_t *made[CATEGORY_ATOM]; // the category that has each list of parts; NULL if none has any
} Inventory;

// Whether each name of the list is that of a constructor of categories.
bool constructors_check(Declarations *declarations, const Syntax *names);
// `constructors` is NULL for the default. `span` is for the error past the limit.
bool inventory_build(Declarations *declarations, Span span, Texts atoms, const Syntax *constructors,
                     uint64_t depth, Inventory *inventory);
// Each gives NO_CATEGORY if the inventory lacks it.
uint32_t inventory_find(const Inventory *inventory, Category category);
uint32_t inventory_find_atom(const Inventory *inventory, const char *name);

// schema.c

typedef struct {
    const Syntax *syntax;  // a rule or a schema
    const Syntax *mention; // in the parser's `rules`: of it, or of a bundle around it
    // Then `I` is the unit, `Diamond` the modality, and a variable that no premise binds takes
    // every category.
    bool is_built_in;
    bool shares_pass; // with the one before, so that their instances are interleaved
} Schema;

typedef VECTOR(Schema) Schemas;

// What a list of names stands for, with bundles spliced in and without repeats.
bool schemas_expand(Declarations *declarations, const Syntax *names, Schemas *schemas);
// The names in its square brackets.
Map schema_variables(Arena *arena, const Syntax *syntax);
// The object's syntax, if it is a `FreeResiduated`; else NULL.
const Syntax *residuated_syntax(const Object *object);

// instances.c

bool instances_find(Declarations *declarations, const Inventory *inventory, Schemas schemas,
                    Productions *binary, Productions *unary);
