// What becomes of a site whose family the target lacks. passes/families.c chooses among these.
#pragma once

#include "ir/laws/extract.h"
#include "ir/prepare.h"

// stand_in.c

typedef struct {
    const IrExpression *log_density; // of the native draws, at each position of the site's plate
    // Where the latent is in its support; NULL if only the family's own test can tell.
    const IrExpression *inside;
} IrStandIn;

// Emits draws from native families, and whatever defines the site's variable from them. If the
// site's law has no arguments, the draws do not try to follow them.
IrStandIn ir_stand_in(IrBuilder *builder, const IrProfile *profile, const IrRanges *ranges,
                      const IrStatement *site);

// passes/families.c

// Refuses a latent that no score can stand for, and then emits it as it is.
bool ir_can_score_latent(IrBuilder *builder, const IrProfile *profile, const IrStatement *site);
// Emits the score that gives the site its density, which is that of one position of its plate.
void ir_score_latent(IrBuilder *builder, const IrStatement *site, IrStandIn drawn,
                     const IrExpression *density);

// defined_law.c

// Lists it among the model's laws, unless `known`, which starts empty, has it already.
const IrDefinedLaw *ir_define_law(IrBuilder *builder, const IrProfile *profile, Map *known,
                                  const IrExpression *law, QiecShape event);

// Prepares the density or the sampler of a law, which the builder has made.
const IrModel *ir_finish_law_function(IrBuilder *builder, const IrProfile *outer,
                                      const IrVariable *result);

// The law of a path, which takes the extract's inputs. Each entry is drawn as from `entry_law`.
const IrExpression *ir_path_law(IrBuilder *builder, const char *prefix, const char *label,
                                const IrExpression *entry_law, const IrExtract *extract);

// recipe.c

// Emits the family's recipe, with its noise drawn afresh at each position of `rows`, which are
// bound. Gives the draw, as an IR_ARRAY if it has axes.
const IrExpression *ir_write_draw(IrBuilder *builder, const IrExpression *law, QiecShape event,
                                  IrIndices rows);
