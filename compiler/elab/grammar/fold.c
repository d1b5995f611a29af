// `chart_fold`, as a deduction with a rule for each entry of its tensors. `P__run` takes those
// entries as arguments, and gives their logs to the chart. elab/tensor/ computes them for it.
#include "base/limits.h"
#include "elab/grammar/draft.h"

typedef struct {
    size_t categories, tokens;
    bool has_unary;
} Sizes;

// In the order of the tensors' entries, whose first axis is the result.
static Productions list_productions(Arena *arena, uint32_t count, bool is_binary) {
    Productions productions = {0};
    for (uint32_t result = 0; result < count; result++) {
        for (uint32_t left = 0; left < count; left++) {
            for (uint32_t right = 0; right < (is_binary ? count : 1); right++) {
                VECTOR_PUSH(arena, &productions, (Production){left, right, result});
            }
        }
    }
    return productions;
}

// Of the next `count` productions.
static void add_group(const Draft *draft, const char *label, size_t count, size_t *next) {
    QiecProductionGroup group = {.label = label};
    for (size_t i = 0; i < count; i++) {
        VECTOR_PUSH(draft->arena, &group.productions, (*next)++);
    }
    if (count > 0) {
        VECTOR_PUSH(draft->arena, &draft->deduction->groups, group);
    }
}

static void add_grammar(Draft *draft, Sizes sizes) {
    Arena *arena = draft->arena;
    QiecNumbers categories = {0};
    for (size_t i = 0; i < sizes.categories; i++) {
        ItemSymbol *symbol = draft_new_symbol(draft, text_format(arena, "c%zu", i), 0);
        VECTOR_PUSH(arena, &categories, draft_item(draft, symbol, NULL));
    }
    QiecLexiconLine line = {0};
    for (size_t i = 0; i < sizes.tokens; i++) {
        VECTOR_PUSH(arena, &line.words, text_format(arena, "%zu", i));
    }
    Productions binary = list_productions(arena, (uint32_t)sizes.categories, true);
    Productions unary =
        list_productions(arena, sizes.has_unary ? (uint32_t)sizes.categories : 0, false);
    draft_add_cells(draft, categories, binary, unary, line);
    size_t next = 0;
    add_group(draft, "binary", binary.count, &next);
    add_group(draft, "unary", unary.count, &next);
    add_group(draft, "lex", sizes.tokens * sizes.categories, &next);
}

// A token becomes the word that spells its index, so one that is out of range fails the run.
static bool generate_run(const Draft *draft, Sizes sizes) {
    const QiecDeduction *deduction = draft->deduction;
    size_t n = sizes.categories;
    Buffer text = {.arena = draft->arena};
    Buffer words = {.arena = draft->arena};
    for (size_t i = 0; i < sizes.tokens; i++) {
        buffer_format(&words, "%s\"%zu\"", i > 0 ? ", " : "", i);
    }
    generate_line(&text, deduction, 0,
                  "define @run[n : Nat](tokens : Tensor[Int]([n]), lex : Tensor[Real]([%zu, %zu]), "
                  "binary : Tensor[Real]([%zu, %zu, %zu])%s) : LogWeight !{} =",
                  n, sizes.tokens, n, n, n,
                  sizes.has_unary
                      ? text_format(draft->arena, ", unary : Tensor[Real]([%zu, %zu])", n, n)
                      : "");
    generate_line(&text, deduction, 1, "let words = [%s]", buffer_text(&words));
    generate_line(&text, deduction, 1, "let sentence = factor i : n in words[tokens[i]]");
    generate_line(&text, deduction, 1,
                  "let entries = factor k : FinSet %zu in log(lex[k %% %zu, k / %zu])",
                  n * sizes.tokens, n, n);
    generate_line(
        &text, deduction, 1,
        "let pairs = factor k : FinSet %zu in log(binary[k / %zu, k / %zu %% %zu, k %% %zu])",
        n * n * n, n * n, n, n, n);
    if (sizes.has_unary) {
        generate_line(&text, deduction, 1,
                      "let singles = factor k : FinSet %zu in log(unary[k / %zu, k %% %zu])", n * n,
                      n, n);
    }
    generate_line(&text, deduction, 1, "@weighted_run[n](sentence, pairs, %sentries)",
                  sizes.has_unary ? "singles, " : "");
    return generate_declarations(draft->declarations, deduction, draft->doc, &text, "run");
}

static bool is_small(Sizes sizes) {
    size_t n = sizes.categories;
    return n > 0 && n <= LIMIT_FOLD_ENTRIES && sizes.tokens > 0 &&
           sizes.tokens <= LIMIT_FOLD_ENTRIES &&
           n * (n * n + (sizes.has_unary ? n : 0) + sizes.tokens) <= LIMIT_FOLD_ENTRIES;
}

const QiecComputation *declare_fold(Declarations *declarations, const Syntax *name,
                                    const Morphism *fold, const char *doc) {
    Sizes sizes = {(size_t)side_element_count(fold->parts.items[0]->domain),
                   (size_t)side_element_count(fold->domain), fold->parts.count > 2};
    if (!is_small(sizes)) {
        diagnose_warning(declarations->diagnostics, name->span, "chart-without-entry",
                         "there is no `%s__run`, which needs tensors of fixed sizes, with at most "
                         "%d entries in all",
                         name->text, LIMIT_FOLD_ENTRIES);
        return NULL;
    }
    Draft draft = draft_open(declarations, name, doc);
    add_grammar(&draft, sizes);
    draft.start = draft.symbols.items[fold->start];
    Grammar grammar = {.deduction = draft.deduction};
    if (!draft_generate_items(&draft) ||
        grammar_entry(declarations, &grammar, ENTRY_WEIGHTED) == NULL ||
        !generate_run(&draft, sizes)) {
        draft_excuse(&draft);
        return NULL;
    }
    return generate_meaning(declarations, draft.deduction, SPACE_COMPUTATION, "run");
}
