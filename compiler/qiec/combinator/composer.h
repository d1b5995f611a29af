// What the files that compose a family share.
//
// Each `write_` function adds one value of the formula language to the composer's text. A part's
// value is a block inside its parent's, so names are passed down by hiding them: `x` is always the
// point as the part at hand sees it. Masses that do not depend on the point are bound once, ahead
// of the formula or of the body of an Independent.
//
// Both arms of a choice are evaluated, and an infinite slope in the arm that is not taken would
// still spoil a gradient. So a point is moved inside a part's support before the part is read.
#pragma once

#include "qiec/combinator.h"

enum { LETTER_COUNT = 'Z' - 'A' + 1 };

// A part of the tree, in its place.
typedef struct Node Node;

struct Node {
    const Composition *part;
    Node *children;
    size_t number;     // in prefix order; it tells the node's constants from other nodes'
    size_t first, own; // among the parameters: the first of its subtree, and the first of its own
    size_t axis;       // of the whole draw, at which its own draws start
    char letters[LETTER_COUNT]; // of a row: the family's capital for each of the row's
    Support support;
    bool is_everywhere; // no point scores minus infinity
};

typedef struct {
    Arena *arena;
    Composed composed;
    FamilyParameter *parameters;
    char event[COMPOSITION_MOST_RANK + 1];
    Node root;
    Buffer text;
    const char *fault;
} Composer;

// print.c
const char *composition_word(const Composition *part);

// layout.c: places the nodes, and names the parameters and their axes. It may set the fault.
void composer_lay_out(Composer *composer);

// text.c

void composer_add(Composer *composer, const char *text);
// Gives what has been written, and starts again.
const char *composer_take(Composer *composer);
bool composer_is_real(const Composer *composer);
// The name of one of the node's own parameters.
const char *node_parameter(const Composer *composer, const Node *node, size_t position);
const char *node_low(const Composer *composer, const Node *node);
const char *node_high(const Composer *composer, const Node *node);
// Whether the parameter varies along the repeated axis.
bool parameter_is_repeated(const Composer *composer, size_t parameter, size_t axis);
// One of a row's texts, after steps that give its parameters their own names.
void write_row_steps(Composer *composer, const Node *node, const char *text);
// The same as a block.
void write_row_formula(Composer *composer, const Node *node, const char *text);
// Opens `factor` and a block along an Independent's axis, in which its parameters and `carried`,
// unless that is NULL, stand for one entry. The caller closes the block.
void open_repeat(Composer *composer, const Node *node, const char *carried);

// bijector.c

typedef struct {
    const char *name;
    // Formulas of `x`. The first takes a point of the base; the others take one of the range.
    const char *forward, *inverse, *log_slope;
    const char *lowest, *highest; // the open ends of the range; NULL where it has none
    const char *start, *end;      // likewise of the domain
    const char *largest;          // past which the inverse overflows, or NULL
} BijectorInfo;

const BijectorInfo *bijector_info(Bijector bijector);
// The base's point for `x`, which is in the range.
void write_inverse(Composer *composer, const Node *node);

// support.c

// Sets the support of each node, from the leaves up. It may set the fault.
void composer_find_supports(Composer *composer, Node *node);
// A Bool: `x` is inside each bound that is not NULL, of which there is at least one.
void write_within(Composer *composer, Support support);
// Steps that bind `inside` to the test, and where it fails move `x` into the whole support.
void write_guard(Composer *composer, Support tested, Support whole);
// What a restriction's own bounds allow. For counts they are whole and closed.
Support restriction_interval(Composer *composer, const Node *node);
// Whether all of a transform's base is known to lie in the bijector's domain, at each end.
bool transform_covers_start(const Node *node);
bool transform_covers_end(const Node *node);

// density.c

// Where a Real law has atoms, a point is scored by their mass or else by the density of the rest.
typedef enum { PIECE_WHOLE, PIECE_ATOMS, PIECE_SPREAD } Piece;

// Which ends of the node's support the point is known to be inside.
typedef struct {
    bool lower, upper;
} Known;

#define UNKNOWN ((Known){false, false})

void write_density(Composer *composer, const Node *node, Piece piece, Known known);

// mass.c

// An interval, whose ends are the names `start` and `end`. Counts lie in (start, end]. For a Real
// part with atoms, `start_closed` and `end_closed` say whether each end is included.
typedef struct {
    bool has_start, has_end;
    bool may_be_infinite;
} Cut;

// Steps that bind what the node and those below it need, short of an Independent's body.
void write_constants(Composer *composer, const Node *node);
void write_total_mass(Composer *composer, const Node *node);
// The mass of a scalar node up to `x`, or else above it.
void write_tail(Composer *composer, const Node *node, bool is_lower);
// A mixture's terms are `shares + [...]`. These write what stands around the list's items.
void open_terms(Composer *composer, const Node *node);
void close_terms(Composer *composer);
// The log of the sum of `terms`, which is bound already.
void write_log_sum(Composer *composer, bool may_vanish);

// draw.c

bool composition_can_be_drawn(const Composition *part);
// The steps and the value of a recipe, after the constants.
void write_draw(Composer *composer, const Node *node);
