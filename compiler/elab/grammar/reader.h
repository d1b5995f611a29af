// The reading of a `deduction`. Whatever fails is NULL or false, and has had its error.
#pragma once

#include "elab/grammar/draft.h"

typedef struct {
    const char *name;
    size_t number;
    Slot slot;
} RuleVariable;

typedef struct {
    Map by_name;
    VECTOR(RuleVariable *) list;
    bool is_closed; // the premises have been read
} RuleVariables;

typedef struct {
    Draft draft;
    const Syntax *syntax;
    VECTOR(const Syntax *) atoms;
    Map binders;
    bool has_forms;
    size_t added_forms; // the variables that spans of three fields have been given
    size_t entry_count;
} Reader;

// pattern.c

// A premise or conclusion; or with NULL for `variables`, a lexicon's category.
bool read_pattern(Reader *reader, const Syntax *syntax, RuleVariables *variables, size_t *pattern);
// What follows `=` in a lexicon. Without forms it is only checked.
bool read_form(Reader *reader, const Syntax *syntax, size_t *pattern);

// deduction.c

// Whether each is one of the space-separated `keys`, and is given once.
bool pragmas_check(const Reader *reader, const Syntax *pragmas, const char *owner,
                   const char *keys);
bool pragma_is_set(const Syntax *pragmas, const char *key);

// One file each.

void read_rules(Reader *reader);
void read_lexicon(Reader *reader);
// Adds a line, within the limit on entries.
bool lexicon_add(Reader *reader, QiecLexiconLine line);
void read_lexicon_file(Reader *reader, const Syntax *syntax);
// For `normalize=lhs`, which is at `option`, once the items are generated.
bool read_groups(Reader *reader, const Syntax *option);
