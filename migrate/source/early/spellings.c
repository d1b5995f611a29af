// The hops that change a word or a comma.
#include "migrate/source/early/changes.h"

// `keywords` start declarations of that kind.
static void respell(Crossing *crossing, const EarlyTree *tree, EarlyKind kind, const char *keywords,
                    const char *spelling) {
    EARLY_EACH_CHILD (node, tree->nodes.items) {
        if (node->kind == kind && early_is_among(tree, node->first, keywords)) {
            edits_replace(crossing->edits, early_token_span(tree, node->first), "%s", spelling);
        }
    }
}

// 0.2

static void drop_final_comma(Crossing *crossing, const EarlyTree *tree, const EarlyNode *list) {
    if (early_is(tree, list->end - 2, ",")) {
        early_delete(crossing->edits, tree, list->end - 2, list->end - 1);
    }
}

void early_settle_commas(Crossing *crossing) {
    const EarlyTree *tree = early_parse(crossing, RELEASE(1, 0));
    if (tree == NULL) {
        return;
    }
    VECTOR_EACH (node, &tree->nodes) {
        if (node->kind == EARLY_PARSER || node->kind == EARLY_NAMES) {
            drop_final_comma(crossing, tree, node);
        }
        if (node->kind != EARLY_PARSER) {
            continue;
        }
        EARLY_EACH_CHILD (argument, node) {
            if (!early_is_among(tree, argument->end, ", )")) {
                edits_insert(crossing->edits, early_span(tree, argument).end, ",");
            }
        }
    }
}

// 0.5

// A draft had one `via` for a whole block, in its header.
static void hand_down_via(Crossing *crossing, const EarlyTree *tree, const EarlyNode *marginalize) {
    const EarlyNode *via = early_clause(tree, marginalize, "via");
    if (via == NULL) {
        return;
    }
    // Each `observe` gets a copy, so an absurd clause would make the text grow without bound.
    enum { LONGEST_VIA = 1000 };
    const char *clause = early_joined(crossing->arena, tree, via->first, via->end);
    size_t takers = 0;
    const EarlyNode *block = early_child(marginalize, EARLY_BLOCK);
    EARLY_EACH_CHILD (step, block) {
        if (step->kind == EARLY_OBSERVE && early_clause(tree, step, "via") == NULL &&
            strlen(clause) <= LONGEST_VIA) {
            uint32_t arrow = early_child(step, EARLY_CALL)->first;
            edits_insert(crossing->edits, early_token_span(tree, arrow - 1).end, " %s", clause);
            takers++;
        }
    }
    if (takers == 0) {
        diagnose_error(crossing->diagnostics, early_span(tree, via), "no-rewrite",
                       "`via` belongs on an `observe` from Quivers 0.5, and cannot be moved to one "
                       "in this block; move it by hand");
    }
    early_delete(crossing->edits, tree, via->first, via->end);
}

static void finish_drafts(Crossing *crossing, const EarlyTree *tree) {
    VECTOR_EACH (node, &tree->nodes) {
        if (node->kind == EARLY_MARGINALIZE) {
            hand_down_via(crossing, tree, node);
        }
    }
    static const char DRAFT_NAMES[] = "softmax_over l1_normalize_over l2_normalize_over";
    bool is_own_name = false;
    EARLY_EACH_CHILD (node, tree->nodes.items) {
        is_own_name |= (node->kind == EARLY_PROGRAM || node->kind == EARLY_CONTRACTION) &&
                       early_is_among(tree, node->first + 1, DRAFT_NAMES);
    }
    for (uint32_t token = 0; !is_own_name && token < tree->tokens.count; token++) {
        if (tree->tokens.items[token].role == AS_MORPHISM &&
            early_is_among(tree, token, DRAFT_NAMES) && early_is(tree, token + 1, "(") &&
            !early_is(tree, token - 1, "<-")) {
            uint32_t end = early_token_span(tree, token).end;
            edits_delete(crossing->edits, (Span){end - (uint32_t)strlen("_over"), end});
        }
    }
}

void early_respell_kernels(Crossing *crossing) {
    const EarlyTree *tree = early_parse(crossing, RELEASE(4, 0));
    if (tree != NULL) {
        respell(crossing, tree, EARLY_MORPHISM, "continuous stochastic", "kernel");
        finish_drafts(crossing, tree);
    }
}

// Nothing else tells a draft of 0.5 from the releases after it, so it may be read as any of them.
void early_finish_drafts(Crossing *crossing) {
    const EarlyTree *tree = early_parse(crossing, RELEASE(9, 0));
    if (tree != NULL) {
        finish_drafts(crossing, tree);
    }
}

// 0.7

void early_respell_quantale(Crossing *crossing) {
    const EarlyTree *tree = early_parse(crossing, RELEASE(6, 0));
    if (tree != NULL) {
        respell(crossing, tree, EARLY_COMPOSITION, "quantale", "algebra");
    }
}
