// What the passes that make gradients cheap share.
#pragma once

#include "ir/pass.h"

typedef struct {
    const IrStatement *definition; // an IR_DEFINE outside any loop that gives its only value
    size_t uses;                   // by sites, scores and what they need
    bool is_wanted;                // see ir_want_link
    const IrVariable *inner;
} IrFact;

// Of the variables that the model had when they were found. They hold during the next pass.
typedef struct {
    IrFact *by_variable;
    size_t count;
} IrFacts;

typedef struct {
    const IrExpression *value;
    bool is_negative;
} IrTerm;

typedef VECTOR(IrTerm) IrTerms;

// facts.c

IrFacts ir_facts_find(const IrBuilder *builder);
bool ir_is_outside_loops(const IrBuilder *builder);
// Whether a target may leave some of its operands uncomputed.
bool ir_is_lazy(const IrExpression *expression);
// Whether it is an observation, a score, or an IR_DEFINE with a fact that one of those needs.
bool ir_feeds_density(const IrFacts *facts, const IrStatement *statement);
// What a read at plain indices stands for, if it varies and the density reads that variable just
// so many times. Any other expression is given back.
const IrExpression *ir_unfold(Arena *arena, const IrFacts *facts, const IrExpression *expression,
                              size_t uses);

// Whether the expression is `link(x)`, or reads a variable that is defined so. In the pass that
// follows, ir_split_link then gives that `x` a variable, before its statement is emitted, and
// ir_under_link gives `x`, or NULL for any other expression. One pass takes one link.
bool ir_want_link(IrFacts *facts, Primitive link, const IrExpression *expression);
void ir_split_link(IrBuilder *builder, IrFacts *facts, const char *role, IrStatement *statement);
const IrExpression *ir_under_link(Arena *arena, const IrFacts *facts, Primitive link,
                                  const IrExpression *expression);

// terms.c

// Of a Real sum. With facts, it goes on into the sums and products that can be unfolded.
IrTerms ir_terms_of(Arena *arena, const IrFacts *facts, const IrExpression *sum);
// 0 for no terms.
const IrExpression *ir_add_up(Arena *arena, IrTerms terms);
const IrExpression *ir_signed(Arena *arena, IrTerm term);

// regressions.c

// `scale` times the sum at one bound row, with what is linear in data as one matrix product. The
// scale is reusable, and does not read the row.
const IrExpression *ir_scaled_regression(IrBuilder *builder, IrIndices row, IrTerms terms,
                                         const IrExpression *scale);
