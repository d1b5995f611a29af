// A deduction while it is being put together. Whatever fails is NULL or false, and has had its
// error.
#pragma once

#include "elab/core/core.h"
#include "elab/grammar/grammar.h"

struct Grammars {
    Map by_name;  // of Grammar
    Map lexicons; // of LexiconFile, by path
    Map schemas;  // of the syntax of rules, schemas and bundles
    Texts schema_names;
    Map categories;
    Texts category_names;
};

typedef enum { HOLDS_UNKNOWN, HOLDS_POSITION, HOLDS_ITEM } Holding;

// A field of a symbol, or a variable. Those that are joined hold the same, which the last one says.
typedef struct Slot {
    struct Slot *joined;
    Holding holds;
} Slot;

// An atom or a constructor of items.
typedef struct {
    const char *text;
    size_t position;
    bool is_atom;
    bool is_used; // so that its arity is settled
    size_t arity;
    Slot *slots;
    bool has_pattern; // all uses of a constant share one
    size_t pattern;
} ItemSymbol;

// Until draft_generate_items has made the constructors, the `number` of a PATTERN_ITEM is its
// symbol's position.
typedef struct {
    Declarations *declarations;
    Arena *arena;
    Diagnostics *diagnostics;
    QiecDeduction *deduction;
    const char *doc;
    Map symbols_by_text;
    VECTOR(ItemSymbol *) symbols;
    const ItemSymbol *span, *bound, *start; // each may be NULL
} Draft;

// draft.c

Grammars *grammars_of(Declarations *declarations);
Draft draft_open(Declarations *declarations, const Syntax *name, const char *doc);
// Makes the uses of the name, and of all that it would have generated, fail in silence.
void draft_excuse(const Draft *draft);
// Finds or adds it.
ItemSymbol *draft_symbol(Draft *draft, const char *text);
// Settles its arity, unless that is settled. False, in silence, if it then has another.
bool draft_settle_arity(const Draft *draft, ItemSymbol *symbol, size_t arity);
// A new one with that many fields, whose text is lengthened if an atom has it.
ItemSymbol *draft_new_symbol(Draft *draft, const char *text, size_t arity);
// Makes it the symbol of a lexicon's spans.
void draft_set_span(Draft *draft, ItemSymbol *symbol);

// Each gives the position of a pattern.
size_t draft_leaf(const Draft *draft, QiecPatternKind kind, size_t number);
size_t draft_item(const Draft *draft, ItemSymbol *symbol, const size_t *arguments);

Holding slot_holds(Slot *slot);
// Each is false, in silence, if one would hold both positions and items.
bool slot_join(Slot *slot, Slot *other);
bool slot_settle(Slot *slot, Holding holding);

// pattern.c

// cells.c: grammars whose rules join adjacent spans, and whose categories are numbered.

enum { NO_CATEGORY = INT32_MAX };

typedef struct {
    uint32_t left, right; // a unary one has no `right`
    uint32_t result;
} Production;

typedef VECTOR(Production) Productions;

// Adds a rule for each production, and an entry for each word and each of the `categories`, which
// are patterns. The rules are learnable if the words are.
void draft_add_cells(Draft *draft, QiecNumbers categories, Productions binary, Productions unary,
                     QiecLexiconLine words);

// generate_items.c

// The family of items, and the pure computations over them. It completes the deduction's patterns.
bool draft_generate_items(Draft *draft);

// generate_entry.c

// Enters generated text, and makes the computations named `<deduction>__<suffix>` an interface.
// False after an error.
bool generate_declarations(Declarations *declarations, const QiecDeduction *deduction,
                           const char *doc, const Buffer *text, const char *public_suffixes);
// Adds a line of text, in which `@` stands for `<deduction>__`.
void generate_line(Buffer *text, const QiecDeduction *deduction, size_t indent, const char *format,
                   ...) PRINTF_LIKE(4, 5);
// What the generated name `<deduction>__<suffix>` means. NULL after an error.
void *generate_meaning(Declarations *declarations, const QiecDeduction *deduction, Space space,
                       const char *suffix);
// The type of its weights.
const char *generate_carrier(const QiecDeduction *deduction);
// The parameters of its plain entry.
const char *generate_inputs(Arena *arena, const QiecDeduction *deduction);
// Generates the entry and the search of a whole deduction, and makes it known by its name.
bool draft_publish(Draft *draft);

// generate_search.c

// Nothing, if the deduction is too large.
bool generate_search(Declarations *declarations, const QiecDeduction *deduction);
