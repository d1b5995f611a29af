// Deductions, parsers and `chart_fold`. Each becomes a QiecDeduction, with generated declarations
// around it.
#pragma once

#include "elab/declarations.h"
#include "elab/grammar/lexicon_file.h"
#include "elab/morphism/morphism.h"

// How an entry is given its work. The flags combine.
typedef enum {
    ENTRY_PLAIN = 0,
    ENTRY_CORPUS = 1,   // a table of sentences in place of one
    ENTRY_WEIGHTED = 2, // then a vector of log weights for each group
} EntryForm;

enum { ENTRY_FORM_COUNT = 4 };

typedef struct {
    const QiecDeduction *deduction;
    const QiecComputation *entries[ENTRY_FORM_COUNT]; // those that have been asked for
} Grammar;

// Enters the module's rules, schemas and bundles, whose order is free, and takes its lexicon files.
void grammars_enter(Declarations *declarations, const SyntaxFile *file, LexiconFiles lexicons);
void declare_deduction(Declarations *declarations, const Syntax *syntax);
void declare_categories(Declarations *declarations, const Syntax *syntax);
// A `rule`, a `schema` or a `bundle`.
void declare_schema(Declarations *declarations, const Syntax *syntax);
// Checks a `FreeResiduated` whose generators are this object.
bool residuated_check(Declarations *declarations, const Syntax *syntax, const Object *generators);
// The number of its categories, given that of its atoms; 0 if they are too many to count.
int64_t residuated_size(Arena *arena, const Syntax *syntax, int64_t atom_count);

// Whether the value is `parser(...)`, a synonym, or the name of a parser. If so it is checked, and
// declared under `name` unless that is NULL.
bool declare_parser(Declarations *declarations, const Syntax *name, const Syntax *value,
                    const char *doc);
// Gives a checked `chart_fold` the entry that takes its tensors. NULL if it can have none.
const QiecComputation *declare_fold(Declarations *declarations, const Syntax *name,
                                    const Morphism *fold, const char *doc);

// The deduction or parser of that name, or NULL.
Grammar *grammar_find(const Declarations *declarations, const char *name);
// Its binders are the extents of its first parameter. NULL after an error.
const QiecComputation *grammar_entry(Declarations *declarations, Grammar *grammar, EntryForm form);
