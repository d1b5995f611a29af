// The passes over a model, and the frame that those which rewrite expressions run in. Each changes
// the builder's model, whose blocks must be its own; expressions are never changed in place.
//
// prepare.c gives their order. They lie in passes/, but for those of scans/, outcomes/ and fuse/.
#pragma once

#include "ir/builder.h"
#include "ir/prepare.h"

// A pass with state of its own has this as its first member.
typedef struct IrPass IrPass;

struct IrPass {
    IrBuilder *builder;
    // Called on each outermost expression, with the builder's scope set. It may emit statements.
    const IrExpression *(*rewrite)(IrPass *pass, const IrExpression *expression);
    // If set, it gets each statement but a fold, may change it, and must emit what replaces it.
    void (*replace)(IrPass *pass, IrStatement *statement);
};

void ir_pass_run(IrPass *pass);
void ir_rewrite_statement(IrPass *pass, IrStatement *statement);
const IrExpression *ir_rewrite_operands(IrPass *pass, const IrExpression *expression);

// The only pass that may be given another model's blocks, for it copies what it keeps.
void ir_drop_dead(IrBuilder *builder);
// The same, but notes stay, with all that they read.
void ir_drop_dead_but_notes(IrBuilder *builder);
// For an entry without dead statements. Its functions become copies, which have none either.
void ir_keep_called_functions(IrBuilder *builder);
void ir_refuse_calls(IrBuilder *builder, const IrProfile *profile);
void ir_refuse_discrete_latents(IrBuilder *builder, const IrProfile *profile);
// Gives whether the model has a scan.
bool ir_distribute_scans(IrBuilder *builder, const IrProfile *profile);
// Whether anything is wanted of the model's notes. If not, they go with the dead statements.
bool ir_needs_notes(const IrModel *model, const IrProfile *profile);
// For a model whose scans are distributed: see outcomes/outcomes.h.
void ir_state_outcomes(IrBuilder *builder, const IrProfile *profile);
bool ir_has_site(const IrProfile *profile, const IrStatement *site, const IrRanges *ranges);
// These two give whether they wrote anything out.
bool ir_expand_families(IrBuilder *builder, const IrProfile *profile);
bool ir_expand_primitives(IrBuilder *builder, const IrProfile *profile);
void ir_mark_unproven(IrBuilder *builder);
void ir_hoist_reductions(IrBuilder *builder);
void ir_count_from_one(IrBuilder *builder);
void ir_split_deep(IrBuilder *builder);
void ir_share_repeats(IrBuilder *builder, const IrProfile *profile);
// Whether the node alone costs more than a few additions do (passes/share.c).
bool ir_is_costly_node(const IrExpression *expression);
// Those of fuse/. Each gives whether it changed the model.
bool ir_take_logits(IrBuilder *builder);
bool ir_fuse_hazards(IrBuilder *builder, const IrProfile *profile);
bool ir_gather_regressions(IrBuilder *builder, const IrProfile *profile);
bool ir_write_out_mixtures(IrBuilder *builder, const IrProfile *profile);
bool ir_hoist_data(IrBuilder *builder);
bool ir_reuse_arrays(IrBuilder *builder);
void ir_respell_labels(IrBuilder *builder, const IrProfile *profile);
void ir_choose_names(IrBuilder *builder, const IrProfile *profile);

// The nearest name of letters, digits and underscores that is not reserved (passes/names.c).
const char *ir_legal_name(Arena *arena, const char *name, bool (*is_reserved)(const char *name));

// Python and C++ compilers recurse once for each level of an expression.
enum { IR_MOST_HEIGHT = 48 };

// Sees the model between passes, which is how the tests validate each of them.
typedef struct {
    void (*after_pass)(const char *pass, const IrModel *model, void *context);
    void *context;
} IrWatcher;

// Runs the passes over the function of a defined law, which the builder has just made.
const IrModel *ir_prepare_function(const IrBuilder *builder, const IrProfile *profile);
const IrModel *ir_prepare_watched(Arena *arena, const IrModel *model, const IrProfile *profile,
                                  const IrWatcher *watcher, Diagnostics *diagnostics);
