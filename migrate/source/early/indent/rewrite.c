// 0.11: line breaks become tokens, braces become indented blocks, and clauses become options.
// This is the walk over the tree, with the rewrites that many declarations share.
#include "migrate/source/early/changes.h"
#include "migrate/source/early/indent/plan.h"

// A list that was spread over lines stays so, in the one way that 0.11 allows.
static bool is_spread(const IndentPlan *plan, const EarlyNode *list) {
    if (list->kind != EARLY_LIST && list->kind != EARLY_PARAMETERS) {
        return false;
    }
    EARLY_EACH_CHILD (item, list) {
        if (indent_was_first_on_line(plan, item->first) ||
            indent_was_first_on_line(plan, item->end)) {
            return true;
        }
    }
    return indent_was_first_on_line(plan, list->end - 1);
}

// The final comma and the outdented closer make it a hanging list, which every later release takes.
static void hang_list(const IndentPlan *plan, const EarlyNode *list, uint32_t depth) {
    uint32_t closer = list->end - 1;
    if (!early_is(plan->tree, closer - 1, ",")) {
        indent_append(plan, closer - 1, ",");
    }
    indent_start_line(plan, closer, depth);
}

static void drop_braces(const IndentPlan *plan, const EarlyNode *block) {
    if (early_is(plan->tree, block->first, "{")) {
        indent_delete(plan, block->first, block->first + 1);
        indent_delete(plan, block->end - 1, block->end);
    }
}

// Names from `first` up to `end` with commas between. Such a list cannot be spread, but its
// `keyword` may repeat, so each line of it becomes a declaration of its own.
static void repeat_keyword(const IndentPlan *plan, const char *keyword, uint32_t first,
                           uint32_t end, uint32_t depth) {
    for (uint32_t comma = first + 1; comma < end; comma += 2) {
        if (comma + 1 == end) {
            indent_delete(plan, comma, end);
        } else if (indent_was_first_on_line(plan, comma) ||
                   indent_was_first_on_line(plan, comma + 1)) {
            indent_delete(plan, comma, comma + 1);
            indent_prepend(plan, comma + 1, keyword);
            indent_start_line(plan, comma + 1, depth);
        }
    }
}

static void rewrite_category(const IndentPlan *plan, const EarlyNode *category) {
    repeat_keyword(plan, "category ", category->first + 1, category->end, 0);
}

static void rewrite_atoms(const IndentPlan *plan, const EarlyNode *atoms) {
    uint32_t depth = plan->tokens[atoms->first].depth;
    uint32_t first = atoms->first + 2;
    // The keyword goes down to the first names, so that a comment above them stays above them.
    indent_delete(plan, atoms->first, first);
    indent_delete(plan, atoms->end - 1, atoms->end);
    indent_prepend(plan, first, "atoms ");
    indent_start_line(plan, first, depth);
    repeat_keyword(plan, "atoms ", first, atoms->end - 1, depth);
}

static void rewrite_learnable(const IndentPlan *plan, const EarlyNode *mark) {
    bool is_pragma = early_is(plan->tree, mark->first, "@");
    indent_replace(plan, mark->first, "%s[learnable]", is_pragma ? "#" : "");
    indent_delete(plan, mark->first + 1, mark->end);
    plan->tokens[mark->first].joint = JOINT_SPACE;
}

static void rewrite_size(const IndentPlan *plan, const EarlyNode *size) {
    indent_prepend(plan, size->first, "FinSet ");
}

static void round_brackets(const IndentPlan *plan, const EarlyNode *list) {
    indent_replace(plan, list->first, "(");
    indent_replace(plan, list->end - 1, ")");
}

static IndentRewriter *const REWRITERS[] = {
    [EARLY_COMPOSITION] = indent_composition,
    [EARLY_CATEGORY] = rewrite_category,
    [EARLY_OBJECT] = indent_object,
    [EARLY_MORPHISM] = indent_morphism,
    [EARLY_CONTRACTION] = indent_keep_clauses,
    [EARLY_PROGRAM] = indent_program,
    [EARLY_DEDUCTION] = indent_deduction,
    [EARLY_SIGNATURE] = indent_signature,
    [EARLY_ENCODER] = indent_encoder,
    [EARLY_DECODER] = indent_decoder,
    [EARLY_LOSS] = indent_loss,
    [EARLY_DRAW] = indent_draw,
    [EARLY_OBSERVE] = indent_observe,
    [EARLY_MARGINALIZE] = indent_marginalize,
    [EARLY_ATOMS] = rewrite_atoms,
    [EARLY_SECTION] = indent_section,
    [EARLY_SORT] = indent_keep_clauses,
    [EARLY_BLOCK] = drop_braces,
    [EARLY_PARAMETERS] = round_brackets,
    [EARLY_SIZE] = rewrite_size,
    [EARLY_SPACE] = indent_space,
    [EARLY_PARSER] = indent_parser,
    [EARLY_LEARNABLE] = rewrite_learnable,
    [EARLY_COMMA] = indent_delete_node,
};

static void rewrite(const IndentPlan *plan, const EarlyNode *node, uint32_t depth) {
    bool hangs = is_spread(plan, node);
    // A weight that is no number goes into the body of its loss.
    bool is_deeper = hangs || node->kind == EARLY_BLOCK || node->kind == EARLY_WEIGHT;
    bool has_lines = hangs || node->kind == EARLY_BLOCK || node->kind == EARLY_FILE;
    EARLY_EACH_CHILD (child, node) {
        if (has_lines) {
            indent_start_line(plan, child->first, depth + is_deeper);
        }
        rewrite(plan, child, depth + is_deeper);
    }
    if (hangs) {
        hang_list(plan, node, depth);
    }
    if (node->kind < COUNT_OF(REWRITERS) && REWRITERS[node->kind] != NULL) {
        REWRITERS[node->kind](plan, node);
    }
}

void early_indent(Crossing *crossing) {
    const EarlyTree *tree = early_parse(crossing, RELEASE(9, 0));
    if (tree == NULL) {
        return;
    }
    IndentPlan plan = {crossing, crossing->arena, tree,
                       ARENA_ARRAY(crossing->arena, TokenPlan, tree->tokens.count)};
    rewrite(&plan, tree->nodes.items, 0);
    indent_lay_out(&plan);
}
