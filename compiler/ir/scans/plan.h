// Which statements of a scan's body need its loop. The others can run for all visits at once,
// before it or after it.
#pragma once

#include "ir/pass.h"

typedef enum {
    PLACE_ONCE,   // before the loop, since it is the same at every visit
    PLACE_BEFORE, // it does not depend on the state
    PLACE_LOOP,
    PLACE_AFTER, // the next state does not depend on it
} ScanPlace;

// What is known of a variable, as to the scan at hand.
typedef struct {
    size_t round;       // of the plan that this is part of
    bool changes;       // from visit to visit
    bool follows_state; // or anything else that stays in the loop
    bool feeds_loop;
    // Set as the body is taken apart: what holds its value at each visit, or at the mirror of each.
    const IrVariable *array;
    bool is_mirrored;
} ScanRole;

// One serves all the scans of a model, in turn. Start with the arena set.
typedef struct {
    Arena *arena;
    size_t round;
    VECTOR(ScanRole *) roles; // by variable id
    const IrStatement *scan;
    ScanPlace *places; // one for each statement of its body
    bool needs_loop;
} ScanPlan;

void scan_plan_make(ScanPlan *plan, const IrStatement *scan);
// All false for a variable from outside the scan.
ScanRole *scan_role(ScanPlan *plan, const IrVariable *variable);
bool scan_changes(ScanPlan *plan, const IrExpression *expression);
bool scan_follows_state(ScanPlan *plan, const IrExpression *expression);

// latents.c
// Replaces each draw that the plan leaves in the loop by one that does not depend on the state, and
// a score. Gives the new body.
IrBlock scan_free_latents(IrBuilder *builder, const IrProfile *profile, const IrRanges *ranges,
                          ScanPlan *plan);

// path.c
// The one draw that the plan leaves in the loop, if it can have a path for its law; else NULL.
const IrStatement *scan_path_site(ScanPlan *plan);
// Emits a draw of `path`, which holds that site's values at all visits, and makes the loop read it.
// The loop holds only what it must, and `first` defines its first state.
void scan_draw_path(IrBuilder *builder, const IrProfile *profile, const IrRanges *ranges,
                    const IrStatement *first, IrStatement *loop, const IrVariable *path);

// copies.c
void scan_skip_copies(IrBuilder *builder);
