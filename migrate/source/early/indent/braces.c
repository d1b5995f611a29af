// The declarations that had braces: deductions, signatures, encoders, decoders and losses.
#include "base/map.h"
#include "migrate/source/early/indent/plan.h"

static void require_entry(const IndentPlan *plan, const EarlyNode *declaration, const char *entry) {
    if (indent_is_empty(plan, early_child(declaration, EARLY_BLOCK))) {
        const EarlyTree *tree = plan->tree;
        diagnose_error(plan->crossing->diagnostics, early_token_span(tree, declaration->first + 1),
                       "no-rewrite",
                       "from Quivers 0.11 a %s cannot be empty; give it %s, or remove it",
                       indent_text(plan, declaration->first), entry);
    }
}

void indent_section(const IndentPlan *plan, const EarlyNode *section) {
    if (indent_is_empty(plan, early_child(section, EARLY_BLOCK))) {
        indent_delete_node(plan, section);
    }
}

// Settings go from the body to the header. Of two with one key, only the last counted, and the
// same went for lexicon files.
void indent_deduction(const IndentPlan *plan, const EarlyNode *deduction) {
    const EarlyTree *tree = plan->tree;
    const EarlyNode *body = early_child(deduction, EARLY_BLOCK);
    Map latest = {0};
    EARLY_EACH_CHILD (entry, body) {
        if (entry->kind == EARLY_CLAUSE || entry->kind == EARLY_LEXICON_FILE) {
            const char *key = early_text(plan->arena, tree, entry->first);
            const EarlyNode *earlier = map_get(&latest, key);
            if (earlier != NULL) {
                indent_drop_unread(plan, earlier, "entry, which a later one replaced");
            }
            map_put(plan->arena, &latest, key, entry);
        }
    }
    OptionBlock block = {plan, .last = body->first - 1};
    EARLY_EACH_CHILD (entry, body) {
        if (entry->kind == EARLY_CLAUSE && !indent_is_deleted(plan, entry->first)) {
            option_block_move(&block, entry, early_text(plan->arena, tree, entry->first));
        }
    }
    option_block_close(&block);
    const EarlyNode *depth = map_get(&latest, "depth");
    if (depth != NULL) {
        diagnose_warning(plan->crossing->diagnostics, early_span(tree, depth), "depth-now-enforced",
                         "up to Quivers 0.10 `depth` had no effect; now a conclusion whose term is "
                         "deeper than this is dropped");
    }
    require_entry(plan, deduction, "atoms, a rule or a lexicon");
}

void indent_signature(const IndentPlan *plan, const EarlyNode *signature) {
    require_entry(plan, signature, "a sort");
}

void indent_encoder(const IndentPlan *plan, const EarlyNode *encoder) {
    indent_replace(plan, encoder->first + 2, ":");
    const EarlyNode *factory = early_child(encoder, EARLY_CLAUSE);
    const EarlyNode *options = early_child(encoder, EARLY_OPTIONS);
    if (factory == NULL) {
        return;
    }
    OptionBlock block = {plan, .last = factory->first - 1};
    option_block_keep(&block, factory, "factory");
    if (options != NULL) {
        indent_drop_punctuation(plan, options);
        EARLY_EACH_CHILD (option, options) {
            option_block_keep(&block, option, NULL);
        }
    }
    option_block_close(&block);
}

void indent_decoder(const IndentPlan *plan, const EarlyNode *decoder) {
    indent_keep_clauses(plan, decoder);
    const EarlyNode *body = early_child(decoder, EARLY_BLOCK);
    if (indent_is_empty(plan, body)) { // so it gets the entry that goes without saying
        indent_replace(plan, body->end - 1, "body |-> recursive");
        indent_start_line(plan, body->end - 1, 1);
    }
}

// `on program p` is `on=program(p)`, `on chart of D` is `on=chart(D)`, `on rule r in D` is
// `on=rule(r, D)`.
static const char *attachment_option(const IndentPlan *plan, const EarlyNode *attachment) {
    const char *kind = indent_text(plan, attachment->first + 1);
    const char *target = indent_text(plan, attachment->end - 1);
    if (text_equal(kind, "rule")) {
        return text_format(plan->arena, "on=rule(%s, %s)", indent_text(plan, attachment->first + 2),
                           target);
    }
    return text_format(plan->arena, "on=%s(%s)", kind, target);
}

static void parenthesize(const IndentPlan *plan, uint32_t first, uint32_t end) {
    if (end - first > 1) {
        indent_prepend(plan, first, "(");
        indent_append(plan, end - 1, ")");
    }
}

// An option holds only a number without a sign. Any other weight multiplies the body.
static void rewrite_weight(OptionBlock *block, const EarlyNode *weight, const EarlyNode *value) {
    const IndentPlan *plan = block->plan;
    uint32_t first = weight->first + 1;
    EarlyTokenKind kind = plan->tree->tokens.items[first].kind;
    if (first + 1 == weight->end && (kind == EARLY_INTEGER || kind == EARLY_FLOAT)) {
        option_block_add(block, weight,
                         text_format(plan->arena, "weight=%s", indent_text(plan, first)));
        indent_delete_node(plan, weight);
        return;
    }
    indent_delete(plan, weight->first, first);
    indent_start_line(plan, first, 1);
    parenthesize(plan, first, weight->end);
    indent_append(plan, weight->end - 1, " *");
    plan->tokens[value->first].joint = JOINT_SPACE;
    parenthesize(plan, value->first, value->end);
}

void indent_loss(const IndentPlan *plan, const EarlyNode *loss) {
    const EarlyNode *weight = early_child(loss, EARLY_WEIGHT);
    const EarlyNode *attachment = early_child(loss, EARLY_ATTACHMENT);
    OptionBlock block = {plan, .last = loss->first + 1};
    if (weight != NULL) {
        rewrite_weight(&block, weight, early_child(loss, EARLY_BLOCK) + 1);
    }
    if (attachment != NULL) {
        option_block_add(&block, attachment, attachment_option(plan, attachment));
        indent_delete_node(plan, attachment);
    }
    option_block_close(&block);
}
