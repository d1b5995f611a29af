// What the stages of a chart share. For each sentence they run in this order: axioms, saturation,
// ordering, weighing and summing. A function that gives false has reported why.
#pragma once

#include <math.h>

#include "machine/chart/chart.h"
#include "machine/chart/plan.h"
#include "machine/chart/rows.h"

// What gives a firing its own weight: a rule, a rule under one key, or an axiom.
typedef struct {
    const QiecRule *rule;        // NULL for an axiom
    const QiecLexiconLine *line; // for an axiom of the lexicon
    Id production;               // the rule's or the entry's, as groups number them
    Id premise_count;
    Id key; // among the chart's `keys`, or NO_ID
    bool is_weighed;
    Entry weight;
} Source;

typedef struct {
    Id term, source;
} Axiom;

typedef struct {
    Id term;
    Rows firings; // that conclude it: a source, and the items of its premises
    Entry inside;
} Item;

// Items that all depend on one another, as a range of the order.
typedef struct {
    Id start, end;
    bool is_cyclic;
} Component;

// The chart of one sentence.
typedef struct {
    VECTOR(Item) items;
    Ids goals;
    Ids order; // what the goals depend on, with the premises of a component before it
    VECTOR(Component) components;
    Id *positions; // of items in the order
} Forest;

typedef struct {
    WeightSource source;
    Map known; // from each name that was read to a double
    Buffer name;
    double bounded_share;
    // With groups, for each production.
    Id *group_of;
    bool *is_learnable;
    double *in_group; // NaN until it is known
} Weights;

typedef struct {
    const QiecDeduction *deduction;
    QiecElement carrier;
    Span span; // of the term
    Evaluator *evaluator;
    Budget budget;
    Terms terms;
    Plan plan;
    Weights weights;
    Map lexicon;            // from each word to where it is listed
    VECTOR(Source) sources; // the rules; then the sentence's axioms; then its `keys`
    // Of the sentence at hand.
    VECTOR(Axiom) axioms;
    Tuples keys; // a rule, and the terms of its key
    Id goal_start, goal_end;
    Forest forest;
} Chart;

// axioms.c
void index_lexicon(Chart *chart);
bool add_word_axioms(Chart *chart, Tensor tokens);
bool add_item_axioms(Chart *chart, const QiecDerive *derive, Tensor items, Tensor weights);

// saturate.c: finds every item, firing and goal, but for firings whose source is known to be zero.
bool saturate(Chart *chart);

// order.c
void order_items(Chart *chart);

// weights.c. `given` is NULL, or a vector for each group.
bool weights_open(Chart *chart, WeightSource source, const QiecDerive *derive, const Tensor *given);
// Weighs the sources of the ordered items' firings, and says whether any is zero.
bool weigh_sources(Chart *chart, bool *has_zero);
// Fails if the entry, of what `value` came to, is no log weight.
bool check_log_weight(Chart *chart, const QiecValue *value, Tensor weights, size_t position);

// inside.c: the sum over the goals.
bool sum_goals(Chart *chart, Entry *total);

static inline bool has_log_weights(const Chart *chart) {
    return chart->carrier == ELEMENT_LOG_WEIGHT;
}

static inline Entry semiring_zero(const Chart *chart) {
    return has_log_weights(chart) ? (Entry){.real = -INFINITY} : (Entry){.integer = 0};
}

static inline Entry semiring_one(const Chart *chart) {
    return has_log_weights(chart) ? (Entry){.real = 0} : (Entry){.integer = 1};
}

// False if it overflows.
static inline bool semiring_multiply(const Chart *chart, Entry *product, Entry factor) {
    if (has_log_weights(chart)) {
        product->real += factor.real;
        return product->real < INFINITY;
    }
    return !__builtin_mul_overflow(product->integer, factor.integer, &product->integer);
}

static inline bool source_is_zero(const Chart *chart, const Source *source) {
    return source->is_weighed && (has_log_weights(chart) ? source->weight.real == -INFINITY
                                                         : source->weight.integer == 0);
}

static inline Span source_span(const Chart *chart, const Source *source) {
    return source->rule != NULL   ? source->rule->span
           : source->line != NULL ? source->line->span
                                  : chart->span;
}

typedef struct {
    Source *source;
    const Id *premises;
} Firing;

// Reads from `rows_open(item->firings)`. False after the last.
static inline bool next_firing(const Chart *chart, RowCursor *cursor, Firing *firing) {
    const Id *row = rows_peek(*cursor);
    if (row != NULL) {
        *firing = (Firing){&chart->sources.items[row[0]], row + 1};
        rows_skip(cursor, 1 + firing->source->premise_count);
    }
    return row != NULL;
}
