// Programs and their steps.
#include "base/map.h"
#include "migrate/source/early/indent/plan.h"

static uint32_t call_end(const EarlyNode *step) {
    return early_child(step, EARLY_CALL)->end;
}

static void keep_axes(OptionBlock *block, const EarlyNode *step) {
    option_block_keep(block, early_clause(block->plan->tree, step, "over"), "over");
    option_block_keep(block, early_clause(block->plan->tree, step, "iid"), "iid_over");
}

void indent_draw(const IndentPlan *plan, const EarlyNode *draw) {
    const EarlyNode *target = early_child(draw, EARLY_TARGET);
    size_t item_count = target->size - 1;
    if (item_count == 1) { // `[x]` was `x`
        indent_replace(plan, target->first, "%s", indent_text(plan, target->first + 1));
        indent_delete(plan, target->first + 1, target->end);
    } else if (item_count > 1) {
        indent_replace(plan, target->first, "[");
        indent_replace(plan, target->end - 1, "]");
    }
    indent_prepend(plan, draw->first, "sample ");
    OptionBlock block = {plan, .last = call_end(draw) - 1};
    keep_axes(&block, draw);
    option_block_close(&block);
}

void indent_observe(const IndentPlan *plan, const EarlyNode *observe) {
    OptionBlock block = {plan, .last = call_end(observe) - 1};
    option_block_move(&block, early_clause(plan->tree, observe, "via"), "via");
    keep_axes(&block, observe);
    option_block_close(&block);
}

// A grouped block took its first argument for the weights of the classes, whatever the family.
static void make_prior_categorical(const IndentPlan *plan, const EarlyNode *call) {
    uint32_t family = call->first + 1;
    const EarlyNode *arguments = early_child(call, EARLY_LIST);
    if (arguments == NULL || early_is_among(plan->tree, family, "Categorical Bernoulli")) {
        return;
    }
    diagnose_warning(plan->crossing->diagnostics, early_token_span(plan->tree, family),
                     "prior-was-categorical",
                     "a grouped `marginalize` never read `%s`, and took the first argument for the "
                     "weights of its classes, so this becomes `Categorical`",
                     indent_text(plan, family));
    indent_replace(plan, family, "Categorical");
    uint32_t closer = arguments->end - 1;
    uint32_t after_first = arguments[1].end;
    bool needs_comma = plan->tokens[closer].joint == JOINT_LINE && after_first < closer;
    indent_delete(plan, after_first + needs_comma, closer);
}

void indent_marginalize(const IndentPlan *plan, const EarlyNode *marginalize) {
    const EarlyTree *tree = plan->tree;
    const EarlyNode *body = early_child(marginalize, EARLY_BLOCK);
    const EarlyNode *group = early_clause(tree, marginalize, "over");
    const EarlyNode *reduction = early_clause(tree, marginalize, "reduction");
    if (indent_is_empty(plan, body)) {
        if (reduction != NULL && !early_is(tree, reduction->end - 1, "logsumexp")) {
            diagnose_error(plan->crossing->diagnostics, early_span(tree, body), "no-rewrite",
                           "from Quivers 0.11 a block cannot be empty, and with this reduction it "
                           "cannot be dropped either");
        }
        // The prior alone sums to 1. The program's rewriter checks that nothing reads the latent.
        indent_delete_node(plan, marginalize);
        return;
    }
    if (group != NULL) {
        make_prior_categorical(plan, early_child(marginalize, EARLY_CALL));
    }
    indent_delete(plan, body->first - 1, body->first); // the `in`
    indent_keep_clauses(plan, marginalize);
}

// The latent of a block used to outlive it. With its block gone, it would turn into an input.
static void check_dropped_latents(const IndentPlan *plan, const EarlyNode *program) {
    const EarlyTree *tree = plan->tree;
    Map dropped = {0};
    EARLY_EACH_WITHIN (step, program) {
        if (step->kind == EARLY_MARGINALIZE && indent_is_deleted(plan, step->first)) {
            map_put(plan->arena, &dropped, early_text(plan->arena, tree, step->first + 1), step);
        }
    }
    for (uint32_t token = program->first; dropped.count > 0 && token < program->end; token++) {
        if (tree->tokens.items[token].role == AS_VARIABLE &&
            map_get(&dropped, early_text(plan->arena, tree, token)) != NULL) {
            diagnose_error(plan->crossing->diagnostics, early_token_span(tree, token), "no-rewrite",
                           "this reads the latent of an empty block; from Quivers 0.11 a block "
                           "cannot be empty, so move the steps that read it into the block");
        }
    }
}

void indent_program(const IndentPlan *plan, const EarlyNode *program) {
    indent_keep_clauses(plan, program);
    check_dropped_latents(plan, program);
}
