// Builtins and subscripts whose meaning changed.
#include "migrate/source/late/changes.h"
#include "migrate/source/late/rewrite.h"
#include "migrate/source/late/survey.h"

// Those of 0.18 that were given only their first argument, and still have no use for a second.
static const char UNARY_BUILTINS[] = UNARY_REAL_FUNCTIONS " abs sum prod mean length";

// The arguments that are dropped may hold such calls too.
void late_drop_surplus_arguments(Crossing *crossing) {
    Module *module = late_read(crossing);
    Span dropped = {0};
    VECTOR(Span) pending = {0};
    LATE_EACH (node, late_survey(module)->values) {
        while (pending.count > 0 && pending.items[pending.count - 1].start <= node->span.start) {
            dropped = pending.items[--pending.count];
        }
        if (node->span.start < dropped.end || late_count(late_arguments(node)) < 2) {
            continue;
        }
        if (late_is_call_of(node, UNARY_BUILTINS)) {
            Span surplus = {late_item(node->right, 0)->span.end, node->span.end - 1};
            late_replace(module, node->value->statement, surplus, "");
            VECTOR_PUSH(module->arena, &pending, surplus);
            late_warn(module, late_item(node->right, 1)->span, "never-read",
                      "Quivers ignored all arguments of `%s` but the first, so they are removed",
                      node->left->text);
        } else if (late_is_call_of(node, "max min layer_norm rms_norm")) {
            late_warn(module, late_item(node->right, 1)->span, "argument-now-read",
                      "`%s` reads this argument, which Quivers ignored up to 0.18",
                      node->left->text);
        }
    }
}

// It took its terms as separate arguments, and so gave a lone one back.
static void keep_logsumexp(Module *module, const Node *call) {
    Edits *edits = module->crossing->edits;
    const Node *list = call->right;
    if (late_count(list) == 1) {
        late_warn(module, call->span, "logsumexp-now-reduces",
                  "`logsumexp` of one tensor reduces its last axis; up to 0.18 Quivers gave the "
                  "tensor back");
        return;
    }
    bool is_scalar = call->value->traits.rank == 0;
    if (!is_scalar) {
        edits_replace(edits, call->left->span, "log");
        late_warn(module, call->span, "logsumexp-spelled-out",
                  "`logsumexp` no longer takes separate terms, so this becomes the logarithm of a "
                  "sum, which overflows for terms beyond about 700 in size");
    }
    edits_replace(edits, late_token(module, list->first)->span, is_scalar ? "([" : "(exp(");
    for (size_t i = 1; i < late_count(list) && !is_scalar; i++) {
        uint32_t first = late_item(list, i)->first;
        late_replace(module, call->value->statement,
                     (Span){late_token(module, first - 1)->span.start,
                            late_token(module, first)->span.start},
                     ") + exp(");
    }
    edits_replace(edits, late_token(module, list->last)->span, is_scalar ? "])" : "))");
}

// It divided each row by its Euclidean length.
static void keep_normalize(Module *module, const Node *call) {
    Edits *edits = module->crossing->edits;
    const Node *operand = late_item(call->right, 0);
    int rank = operand->value->traits.rank;
    if (rank == 2) {
        edits_replace(edits, call->left->span, "map");
        edits_replace(edits, late_token(module, call->last)->span,
                      ", row -> row / sqrt(sum(square(row))))");
    } else if (rank == 1 && operand->kind == NODE_NAME) {
        edits_delete(edits, call->left->span);
        edits_replace(edits, late_token(module, call->last)->span, " / sqrt(sum(square(%s))))",
                      operand->text);
    } else {
        diagnose_error(module->crossing->findings, call->span, "normalize-was-euclidean",
                       "`normalize` divided a row by its Euclidean length up to Quivers 0.18, and "
                       "now divides by its sum; bind the vector to `v`, and write "
                       "`v / sqrt(sum(square(v)))`");
    }
}

void late_keep_builtins(Crossing *crossing) {
    Module *module = late_read(crossing);
    LATE_EACH (node, late_survey(module)->values) {
        if (late_count(late_arguments(node)) == 0) {
            continue;
        }
        if (late_is_name(node->left, "logsumexp")) {
            keep_logsumexp(module, node);
        } else if (late_is_name(node->left, "normalize")) {
            keep_normalize(module, node);
        }
    }
}

// The machine of 0.19 to 0.25 applied each index to the result of the one before.
static bool has_early_vector(const Node *indices) {
    for (size_t i = 0; i + 1 < late_count(indices); i++) {
        if (late_item(indices, i)->value->traits.rank > 0) {
            return true;
        }
    }
    return false;
}

void late_warn_of_builtins(Crossing *crossing) {
    Module *module = late_read(crossing);
    bool had_machine = crossing->written_for >= RELEASE(19, 0);
    bool had_targets = crossing->written_for >= FIRST_WITH_TARGETS;
    LATE_EACH (node, late_survey(module)->values) {
        bool is_in_program = node->value->statement->declaration->form == FORM_PROGRAM;
        if (had_machine && node->kind == NODE_SUBSCRIPT && has_early_vector(node->right)) {
            late_warn(module, node->span, "indices-now-pair",
                      "these indices pick one entry for each position; before 0.26 the reference "
                      "machine of Quivers applied each to the rows that the one before had picked");
        }
        if (late_count(late_arguments(node)) != 1) {
            continue;
        }
        if (had_targets && late_is_call_of(node, REDUCTIONS) &&
            late_item(node->right, 0)->value->traits.rank > 1) {
            late_warn(module, node->span, "reduction-is-by-row",
                      "`%s` reduces only the last axis, as Quivers itself did; models that it "
                      "generated before 0.26 could reduce them all, for which nest the call",
                      node->left->text);
        } else if (had_targets && late_is_name(node->left, "round")) {
            late_warn(module, node->span, "ties-round-to-even",
                      "`round` sends a tie to the even number; models that Quivers generated "
                      "before 0.26 could send it up");
        } else if (had_machine && is_in_program && late_is_name(node->left, "normalize")) {
            late_warn(module, node->span, "normalize-is-by-sum",
                      "`normalize` divides a row by its sum, as on the reference machine; the "
                      "runtime of Quivers before 0.26 divided by its Euclidean length");
        }
    }
}
