// The passes that fit a model to a target, so that its renderer has nothing left to decide about
// meaning. They know a target only by its profile.
#pragma once

#include "base/diagnostic.h"
#include "ir/range.h"

// What becomes of a site whose family the target lacks.
typedef enum {
    LAWS_AS_SCORES, // a score; a latent is declared by its support alone
    // A score; a latent is drawn from a native family, which the score takes out again. The target
    // must have sites of Normal, Exponential, Uniform, Dirichlet, Poisson, Bernoulli(probs) and
    // Categorical(probs). Laplace, Geometric and Binomial are preferred if it has them.
    LAWS_BY_STAND_IN,
    LAWS_ONE_BY_ONE, // an IrDefinedLaw, whose functions take one draw
    LAWS_OVER_ROWS,  // an IrDefinedLaw, whose functions take a row of draws
} IrLawStyle;

// What becomes of a call to a function.
typedef enum {
    CALLS_REFUSED,
    CALLS_UNROLLED, // it runs as the target builds its graph, so no branch can depend on a latent
    CALLS_NATIVE,
} IrCallStyle;

// What a choice on one value of the data costs.
typedef enum {
    CHOICES_UNKNOWN, // perhaps both arms, so no pass adds one
    CHOICES_BRANCH,  // only the arm that is taken
    CHOICES_FOLDED,  // both are traced, and the target's compiler drops what it can show to be idle
} IrChoiceStyle;

// A target's function for a family, one of whose parameters is linear in data.
typedef struct {
    size_t parameter;
    bool has_link;
    Primitive link; // which gives the parameter from the predictor
    bool may_lack_slopes, lacks_intercept;
    bool takes_log_mean; // which is the predictor plus the log of the first parameter
} IrRegression;

// predictor[n] = intercept + sum(k: design[n, k] * slopes[k]). Either term may be absent, as NULL.
typedef struct {
    const IrExpression *intercept;
    const IrVariable *design, *slopes; // the design does not vary
    bool is_log_mean; // that is the log mean, from which the predictor is written as a difference
} IrRegressionParts;

// Whether an observation's predictor has that shape, which `ir_prepare` gives it where it can.
bool ir_regression_parts(const IrRegression *form, const IrStatement *site,
                         IrRegressionParts *parts);

typedef struct {
    const char *name; // for messages only
    int index_base;   // 0 or 1
    bool discrete_latents;
    // Whether a scan's body can draw. If not, a latent that the state depends on is drawn whole
    // before the scan, as one of a missing family would be: by a stand-in, unless LAWS_AS_SCORES.
    bool draws_in_loops;
    bool only_outer_loops_draw; // a scan inside another is treated as if it could not
    // Whether such a latent has a defined law instead, a path, if it is the scan's only one.
    bool defines_paths;
    bool sites_share_names; // sites are named by strings, in which `$` becomes `__`
    IrLawStyle law_style;
    IrCallStyle call_style;
    // Whether an observation must be a node of a graph: the whole of an input, in its own order,
    // that nothing has read so far. Any other becomes a score.
    bool observes_inputs_only;
    // Whether the runtime predicts and takes pointwise terms from sites. An observation that
    // lowering made part of a score then becomes a site again: see outcomes/outcomes.h.
    bool predicts_from_sites;
    bool joins_log_lik; // see IrModel
    // Whether a score cannot pass some hundreds. Stand-ins then have heavy tails, which keep the
    // correction small. The target must have sites of Cauchy, HalfCauchy(1) and Geometric(probs).
    bool scores_are_bounded;

    // These change only what a gradient costs.
    bool takes_logits;     // its Bernoulli(logits) is exact at infinite logits too
    bool precomputes_data; // a variable that does not vary is computed once for a whole fit
    bool sums_densities;   // a native density of vectors gives only the sum of their terms
    IrChoiceStyle choice_style;
    const IrRegression *(*regression)(const Family *family); // either may be NULL

    // What is not native is written out from its definition or from the catalogue. With neither,
    // the model is refused.
    bool (*has_primitive)(Primitive primitive);
    bool (*has_family)(const Family *family, IrMeasure measure);
    // Whether an IR_SAMPLE or IR_OBSERVE can stay as it is. NULL if that holds for just the
    // families whose density the target has.
    bool (*has_site)(const IrStatement *site, const IrRanges *ranges);
    // Whether an IR_DRAW can be of that family; NULL if it can be of none.
    bool (*has_draw)(const Family *family);
    // Whether a name of letters, digits and underscores cannot be used as it is.
    bool (*is_reserved)(const char *name);
    // Likewise for the label of a site or score, if sites share names; or NULL if any will do.
    bool (*is_reserved_label)(const char *label);
    // Likewise for the name of a function, which starts with `qiec_`; or NULL for `is_reserved`.
    bool (*is_reserved_function)(const char *name);
} IrProfile;

// Gives a new model and leaves the old one as it was; or reports a refusal and gives NULL. In it:
//  - only native primitives and families are left;
//  - subscripts, keys and indices count from the profile's base, while the values of variables
//    keep their meaning: data and class codes count from 0 everywhere;
//  - with base 1, a subscript that is not an index, a constant or an index plus a constant is a
//    read of an Int variable that already counts from 1;
//  - a reduction stays inside an expression only if it reads every index bound around it;
//  - a scan's body has no observation or score, and holds little but what its next state needs;
//  - no expression is too deep for a target's own parser, and no statement repeats a costly one;
//  - every variable and index in use has a name, and nothing is defined that nothing needs.
// The same holds of each of its functions.
const IrModel *ir_prepare(Arena *arena, const IrModel *model, const IrProfile *profile,
                          Diagnostics *diagnostics);
