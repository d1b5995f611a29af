// A weighted deduction system, as the chart evaluates it. A `deduction`, a parser and a
// `chart_fold` all become one. It is first-order and flat: its parts name one another by their
// positions.
#pragma once

#include "qiec/declaration.h"

typedef VECTOR(size_t) QiecNumbers;

typedef enum {
    SEMIRING_LOG_PROB,
    SEMIRING_VITERBI,
    SEMIRING_BOOLEAN,
    SEMIRING_COUNTING,
} QiecSemiring;

typedef enum {
    PATTERN_ITEM,     // constructor, arguments; a constant has none
    PATTERN_INTEGER,  // number; it fills an `Int` field
    PATTERN_VARIABLE, // number, within the rule; the fields that it fills are all of one type
} QiecPatternKind;

// Written out as a tree, it has at most LIMIT_EXPRESSION_DEPTH levels and LIMIT_PATTERN_SIZE nodes.
typedef struct {
    QiecPatternKind kind;
    size_t number;
    const QiecSignature *constructor;
    QiecNumbers arguments; // patterns that come before this one
} QiecPattern;

// It weighs own(rule) + own(parent) + ..., all under this rule's key. `own` is 0 unless the rule is
// learnable. Then it is the parameter `<deduction>.rule.<name>:<key>`, or if the rule is bounded,
// -softplus of that - log(qiec_bounded_rule_count).
typedef struct {
    const char *name; // two rules may share one
    Span span;
    QiecNumbers premises; // patterns; at least one, and between them they have every variable
    size_t conclusion;
    size_t variable_count;
    QiecNumbers key; // the variables that hold items; their display texts are joined with `|`
    bool is_learnable, is_bounded, has_parent;
    size_t parent; // a rule; parents form no cycle
} QiecRule;

// One entry for each word, and within a word for each category. Entries are numbered from 0, on
// through all the lines. A learnable one weighs the parameter `<deduction>.lex.<number>`.
typedef struct {
    Span span;
    Texts words;
    QiecNumbers categories; // patterns without variables
    size_t form;            // likewise; read only if spans have four fields
    bool is_learnable;
} QiecLexiconLine;

// Productions that are normalised together: each weighs its own weight less the log-sum-exp of the
// group's. A production is a rule's position, or the number of rules plus an entry's number.
typedef struct {
    const char *label;
    QiecNumbers productions; // ascending; at least one
} QiecProductionGroup;

typedef struct {
    const char *name;
    Span span; // of the name
    QiecSemiring semiring;

    const QiecData *item; // it has no binders, and each field is an `Int` or an item
    Texts symbols;        // the display text of each of its constructors
    // Each may be NULL. A span is as deep as its third field, and `bound` has depth 0. With a
    // lexicon there are spans, whose fields are two positions, a category and perhaps a form.
    const QiecSignature *span_constructor, *bound_constructor;

    VECTOR(QiecPattern) patterns;
    VECTOR(QiecRule) rules;
    bool has_lexicon; // it may still be empty
    VECTOR(QiecLexiconLine) lexicon;
    // None, or each production is in just one. Then the semiring reads weights, there is a lexicon,
    // and no rule has a key, a bound or a parent.
    VECTOR(QiecProductionGroup) groups;

    bool has_start, has_depth;
    const QiecSignature *start; // NULL if it names no symbol, so that nothing is a goal
    size_t depth;
} QiecDeduction;

const char *qiec_semiring_name(QiecSemiring semiring);
QiecElement qiec_semiring_carrier(QiecSemiring semiring);
bool qiec_semiring_reads_weights(QiecSemiring semiring);

size_t qiec_entry_count(const QiecDeduction *deduction);
// The rules that are bounded, and also learnable or with a parent.
size_t qiec_bounded_rule_count(const QiecDeduction *deduction);
// Whether its semiring reads weights, and some rule or entry is learnable.
bool qiec_deduction_is_learned(const QiecDeduction *deduction);
// Whether it has a lexicon, and its spans have four fields.
bool qiec_has_forms(const QiecDeduction *deduction);
// A rule that is its own ancestor, or NULL.
const QiecRule *qiec_find_parent_cycle(Arena *arena, const QiecDeduction *deduction);
