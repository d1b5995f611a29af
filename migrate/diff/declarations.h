// The declarations of one version, and which of them name which.
#pragma once

#include "migrate/diff/comparison.h"

// An edit, in words.
typedef struct {
    Change change;
    bool is_unseen;    // by any fingerprint, so that it counts on its own
    bool reshapes;     // it may give a morphism's weights other shapes
    bool is_of_header; // its words name the declaration
    bool is_vague;     // it says only that the declaration differs
    bool is_reported;
} Explanation;

typedef struct Declaration Declaration;
typedef VECTOR(Declaration *) DeclarationList;

// One for each name, where a line declares several.
struct Declaration {
    const char *name; // NULL for an export of an expression
    const Syntax *syntax;
    Span span;
    Declaration *match; // in the other version
    Entry *entry;       // the first that it gives, or NULL
    bool is_withheld;
    DeclarationList uses, users;

    // These are set in the new version.
    VECTOR(Explanation) explanations;
    bool is_reached; // from an entry or an export
    bool is_tainted; // it reaches an edit that no fingerprint sees

    // Of the last search that came here.
    size_t search;
    const Declaration *through; // the first step on the way
};

typedef struct {
    DeclarationList list;
    Map by_key;
    Map by_name; // of DeclarationList
    size_t search_count;
} Declarations;

Declarations declarations_of(Arena *arena, const Version *version, const Entries *entries);
// Matches them by name, then by content, and adds the aliases that this shows.
void declarations_match(Comparison *comparison, Declarations *old, Declarations *new);
// What declares an entry, which may be one that it generates; or NULL.
Declaration *declarations_find_owner(Arena *arena, const Declarations *declarations,
                                     const Entry *entry);
// The start, and all that it names, nearest first. It passes no other entry whose meaning is known
// to be the same.
DeclarationList declarations_reach(Arena *arena, Declarations *declarations, Declaration *start);

// explain.c: fills in the explanations of a declaration that has a match.
void explain_declaration(Comparison *comparison, Declaration *declaration);

// turnover.c

// It explains each declaration that has a match.
void report_turnover(Comparison *comparison, const Declarations *before, const Declarations *after);
// What is exported, as it is written.
const char *export_text(Arena *arena, const Version *version, const Declaration *export);
