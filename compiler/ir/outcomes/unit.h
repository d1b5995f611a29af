// What the files of the `outcomes` pass share.
//
// A *unit* is all that one score or site holds of the source: an observation, or an outermost
// `marginalize` or marginal scan with its steps. A `count` always means its first observations.
#pragma once

#include "ir/outcomes/outcomes.h"

typedef struct Step Step;
typedef struct Unit Unit;
typedef VECTOR(Step *) Steps;

struct Step {
    IrStatement note; // an IR_OBSERVE is given one too
    Unit *unit;
    Step *block; // around it, or NULL
    Steps body;
    size_t earlier, through; // the unit's observations before it, and up to its end

    // Of an observation.
    const IrVariable *input; // that it sees all of, or NULL
    const Family *truncated; // what it is drawn from, if it has bounds; set by draw_obstacle
    IrBlock readers;         // what waits for it, in the ordered body

    // Of a block.
    const IrExpression *settled; // its log prior, plus what the first steps of its body add
    size_t settled_count;
    const IrExpression *drawn; // its class, by visit and group
    const IrExpression *share; // of each class, given all observations
};

struct Unit {
    IrStatement statement; // the score or site
    Steps steps;           // the outermost comes first
    Steps observations;
    bool has_scores;
    // Each is NULL, or completes "because".
    const char *unsplit; // why it has no terms and no classes
    const char *undrawn; // why no observation of it can be drawn
};

// What is known of a variable.
typedef struct {
    bool is_scored;            // some term depends on it that a draw would not follow
    bool is_used;              // some law does
    bool is_observed;          // whole
    size_t first_read;         // no earlier statement of the ordered body reads it; counted from 1
    size_t round;              // in which `stage` was set, or in which it was found to be needed
    size_t stage;              // how many observations of the unit at hand it waits for
    const IrVariable *replica; // its value in the replicated data, if that is another
} Facts;

typedef struct {
    IrBuilder *builder;
    const IrProfile *profile;
    VECTOR(Unit *) units;
    Steps observations; // of all units: one for each IR_NOTE or IR_OBSERVE of the ordered body
    VECTOR(Facts *) facts;
    size_t round;
    Map truncations; // the families that have been composed for them
} Outcomes;

// unit.c

Facts *outcome_facts(Outcomes *work, const IrVariable *variable);
// From its notes, which are none for an IR_OBSERVE.
Unit *unit_read(Arena *arena, IrBlock notes, const IrStatement *statement);
bool unit_is_scan(const Unit *unit);
// Those that it has a term for.
IrIndices unit_term_indices(const Unit *unit, Arena *arena);
// Makes it the subject of temporaries and messages.
void step_enter(IrBuilder *builder, const Step *step);
IrIndices step_visits(const Step *step);
IrIndices step_rows(const Step *step);
// Its visits and its rows.
IrIndices step_plate(Arena *arena, const Step *step);
const IrIndex *step_class(const Step *block);
// What an expression of a block's group is for the rows of a step inside it.
const IrExpression *step_gather(Arena *arena, const Step *step, const Step *block,
                                const IrExpression *expression);

// terms.c

// What the unit adds at each of its term indices; NULL for nothing. A scan's count is all or none.
const IrExpression *unit_total(IrBuilder *builder, const Unit *unit, size_t count);
// The log density of some observations, from the totals with and without them.
const IrExpression *outcome_difference(Arena *arena, const IrExpression *with,
                                       const IrExpression *without);
// Names what those observations add, so that later totals need not repeat it.
void unit_settle(IrBuilder *builder, const Unit *unit, size_t count);
// The log weight of a block's class, at the indices of its note.
const IrExpression *block_weight(IrBuilder *builder, const Step *block, size_t count);
// variable[indices, class] = the weights, normalised and no longer logs
const IrVariable *outcome_shares(IrBuilder *builder, IrName name, IrIndices indices,
                                 const IrIndex *class, const IrExpression *weight);
// A read of the same, from a temporary over those indices of the scope that the weight reads.
const IrExpression *outcome_shares_at(IrBuilder *builder, IrIndices scope, const IrIndex *class,
                                      const IrExpression *weight);

// order.c

// Reads the units, and orders the body so that a drawn observation comes before all that reads it.
// A note of each observation stands where it is drawn, and no other note is left.
void outcomes_order(Outcomes *work);

// draws.c

// In a sampler, noise is IR_SAMPLE. Elsewhere it is IR_DRAW.
typedef struct {
    IrBuilder *builder;
    const IrProfile *profile;
    bool is_sampler;
} Drawer;

// Draws a class for each position of the indices, and gives it. The share reads `class`.
const IrExpression *draw_class(const Drawer *drawer, const char *role, IrIndices indices,
                               const IrIndex *class, const IrExpression *share);
// NULL if the observation's law can be drawn from, and else what completes "because".
const char *draw_obstacle(const Drawer *drawer, Map *truncations, Step *observation);
// Draws a value of its input. It first draws the classes around it that are not `drawn`, given
// `count` observations.
const IrVariable *draw_observation(const Drawer *drawer, IrName name, const Step *observation,
                                   size_t count);

// sequences.c, for a marginal scan

// Sets `drawn` for the class of each visit, and for the one before it.
void sequence_draw_classes(const Drawer *drawer, const Unit *unit);
// By position in the data, and class.
const IrVariable *sequence_shares(IrBuilder *builder, IrName name, const Unit *unit);

// sites.c

// NULL if its observations can be sites, and else what completes "because".
const char *unit_site_obstacle(const Unit *unit);
void outcomes_make_sites(Outcomes *work);

// generate.c

// Adds what `generate` asks for to the end of the model, and warns of what it cannot.
void outcomes_generate(Outcomes *work);
