// Rules as joins over shared indexes.
//
// A premise is a skeleton whose holes hold its variables and its largest ground parts. So
// `span(I, K, NP)` and `span(K, J, X)` share the skeleton `span(_, _, _)`. An index files the items
// that fit a skeleton under the terms in some of its holes. However many rules a grammar has, it
// has few indexes, and an item finds the rules that it can fill by looking up its own parts.
#pragma once

#include "machine/chart/budget.h"
#include "machine/chart/terms.h"

// In a skeleton, which otherwise lists the positions of constructors in pre-order.
#define HOLE NO_ID

typedef struct {
    Id skeleton;
    const Id *is_keyed; // a flag for each hole
    bool is_probed;     // some join looks for items in it
    bool starts_joins;  // and some start from a new item that would be filed in it
} Index;

typedef enum {
    HOLE_GROUND, // in the key; `value` is a term
    HOLE_BOUND,  // in the key; it is a variable of an earlier premise
    HOLE_FREE,   // the first sight of a variable
    HOLE_REPEAT, // a later one in the same premise
} HoleKind;

typedef struct {
    HoleKind kind;
    Id value;
} Hole;

// The search for one premise.
typedef struct {
    Id premise; // its position in the rule
    Id index;
    Id key_count, hole_count;
    const Hole *holes; // those of the key, and then the others
} Probe;

// A way to find a rule's firings when a new item fills the premise of the first probe.
typedef struct {
    Id rule;
    const Probe *probes; // one for each premise
} Join;

typedef VECTOR(Join) Joins;

typedef struct {
    Tuples skeletons;
    VECTOR(Ids) skeleton_indexes;
    Ids *head_skeletons; // by constructor; after the last, the one that is only a hole
    VECTOR(Index) indexes;
    Tuples starts;            // an index, and the ground terms of a first probe's key
    VECTOR(Joins) from_start; // for each of those
    size_t most_words;        // in a skeleton
    size_t most_variables;    // in a rule
} Plan;

// False once it has reported a limit.
bool plan_rules(Budget *budget, const Terms *terms, Plan *plan);
