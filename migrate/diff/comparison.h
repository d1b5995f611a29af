// What the files of the comparison share. Contracts and fingerprints decide the impact. The syntax
// trees only explain it, but for the few declarations whose meaning no fingerprint holds.
#pragma once

#include "migrate/diff/diff.h"
#include "migrate/schema/contract.h"

typedef enum {
    VERDICT_UNKNOWN, // it is new, or cannot be run
    VERDICT_SAME,
    VERDICT_CHANGED,
} Verdict;

// A program, a computation or a tensor.
typedef struct Entry {
    const char *name;
    Span span;
    const QiecComputation *computation; // or else a tensor
    const TensorEntry *tensor;
    struct Entry *match; // in the other version
    // These are set in the new version.
    Verdict verdict;
    bool is_broken;
    Digest old_fingerprint, fingerprint;
} Entry;

typedef struct {
    VECTOR(Entry *) list;
    Map by_name;
} Entries;

typedef struct {
    Arena *arena;
    Version before, after;
    Entries old_entries, entries;
    Map aliases;        // from each old name that was found to be renamed
    Map levels_changed; // the objects for which that has been said
    Changes changes;
} Comparison;

// Of a name that only the old version has, or else only the new one. The span is in that version.
Change change_of_lone(const char *rule, Impact impact, const char *entry, const char *name,
                      Span span, bool is_old);
// Adds the change, with copies of its texts. The message says what changed, and `consequence` what
// follows; NULL stands for the impact's name.
void change_add(Comparison *comparison, Change change, const char *consequence, const char *format,
                ...) PRINTF_LIKE(4, 5);
void comparison_alias(Comparison *comparison, const char *old_name, const char *new_name);
// What an old name has become.
const char *comparison_new_name(const Comparison *comparison, const char *old_name);

// Two versions of one entry.
typedef struct {
    Comparison *comparison;
    Arena *arena; // freed once they are compared
    const char *name;
    const IrModel *old_model, *model; // both NULL unless both lower
    Contract old, new;                // the old one's digests are under the aliases
    Map aliases;                      // of its inputs and sites
    bool is_chosen;                   // as the module's entry, which generated models hold
    bool is_positional;               // callers do not know its parameters' names
} Pair;

// entries.c: lists and matches them, and gives each its verdict.
void compare_entries(Comparison *comparison);
// untouched.c: gives their verdicts to the entries that need no fingerprint.
void settle_untouched(Comparison *comparison);
// renames.c: fills in the pair's aliases. False if there are none.
bool find_renames(Pair *pair);
// interface.c
void compare_interfaces(Pair *pair);
// Whether both have one element and rank, and equal sizes wherever either's is fixed.
bool types_may_match(const QiecType *before, const QiecType *after);
// weights.c: the forms, and the weights of deductions.
void compare_forms(Pair *pair);
// graph.c: calls, requests and handlers.
void compare_graphs(Comparison *comparison);
// trace.c: declarations and exports, and what explains each changed entry.
void compare_declarations(Comparison *comparison);
