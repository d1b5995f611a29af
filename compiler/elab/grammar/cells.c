// The rules and lexicon of a parser or a `chart_fold`.
#include "elab/grammar/draft.h"

// Of the variables 0, 1 and 2. A unary rule has only the first.
typedef enum { STRETCH_FIRST, STRETCH_SECOND, STRETCH_BOTH, STRETCH_COUNT } Stretch;

typedef struct {
    Draft *draft;
    ItemSymbol *span;
    QiecNumbers categories;
    size_t variables[3];
    size_t *spans; // by category and stretch; 0, which is an earlier pattern's, until it is made
} Cells;

static size_t span_of(const Cells *cells, uint32_t category, Stretch stretch) {
    size_t *span = &cells->spans[(size_t)category * STRETCH_COUNT + stretch];
    if (*span == 0) {
        size_t fields[] = {cells->variables[stretch == STRETCH_SECOND ? 1 : 0],
                           cells->variables[stretch == STRETCH_FIRST ? 1 : 2],
                           cells->categories.items[category]};
        *span = draft_item(cells->draft, cells->span, fields);
    }
    return *span;
}

static void add_rules(const Cells *cells, Productions productions, size_t arity,
                      bool is_learnable) {
    Arena *arena = cells->draft->arena;
    QiecDeduction *deduction = cells->draft->deduction;
    for (size_t i = 0; i < productions.count; i++) {
        Production production = productions.items[i];
        size_t premises[] = {span_of(cells, production.left, STRETCH_FIRST),
                             arity == 2 ? span_of(cells, production.right, STRETCH_SECOND) : 0};
        QiecRule rule = {
            .name = text_format(arena, "%s_%zu", arity == 2 ? "binary" : "unary", i),
            .span = deduction->span,
            .premises = {arena_copy(arena, premises, arity, sizeof *premises), arity, arity},
            .conclusion =
                span_of(cells, production.result, arity == 2 ? STRETCH_BOTH : STRETCH_FIRST),
            .variable_count = arity + 1,
            .is_learnable = is_learnable,
        };
        VECTOR_PUSH(arena, &deduction->rules, rule);
    }
}

void draft_add_cells(Draft *draft, QiecNumbers categories, Productions binary, Productions unary,
                     QiecLexiconLine words) {
    Cells cells = {draft, draft_new_symbol(draft, "span", 3), categories,
                   .spans = ARENA_ARRAY(draft->arena, size_t, categories.count * STRETCH_COUNT)};
    draft_set_span(draft, cells.span);
    for (size_t i = 0; i < COUNT_OF(cells.variables); i++) {
        cells.variables[i] = draft_leaf(draft, PATTERN_VARIABLE, i);
    }
    add_rules(&cells, binary, 2, words.is_learnable);
    add_rules(&cells, unary, 1, words.is_learnable);
    words.span = draft->deduction->span;
    words.categories = categories;
    VECTOR_PUSH(draft->arena, &draft->deduction->lexicon, words);
    draft->deduction->has_lexicon = true;
    draft->deduction->has_start = true;
}
