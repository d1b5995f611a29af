#include "migrate/source/early/indent/plan.h"

#include "base/buffer.h"

const char *indent_text(const IndentPlan *plan, uint32_t token) {
    const char *text = plan->tokens[token].text;
    return text != NULL ? text : early_text(plan->arena, plan->tree, token);
}

void indent_replace(const IndentPlan *plan, uint32_t token, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    plan->tokens[token].text = text_format_list(plan->arena, format, arguments);
    va_end(arguments);
}

void indent_prepend(const IndentPlan *plan, uint32_t token, const char *text) {
    indent_replace(plan, token, "%s%s", text, indent_text(plan, token));
}

// No token gets more than a few: one for each kind of option that can move.
static void add_after(const IndentPlan *plan, uint32_t token, Span origin, const char *text) {
    Addition **end = &plan->tokens[token].additions;
    while (*end != NULL) {
        end = &(*end)->next;
    }
    *end = ARENA_MAKE(plan->arena, Addition, .text = text, .origin = origin);
}

void indent_append(const IndentPlan *plan, uint32_t token, const char *text) {
    if (plan->tokens[token].additions != NULL) {
        add_after(plan, token, early_token_span(plan->tree, token), text);
    } else {
        indent_replace(plan, token, "%s%s", indent_text(plan, token), text);
    }
}

void indent_delete(const IndentPlan *plan, uint32_t first, uint32_t end) {
    for (uint32_t token = first; token < end; token++) {
        plan->tokens[token].text = "";
    }
}

void indent_delete_node(const IndentPlan *plan, const EarlyNode *node) {
    indent_delete(plan, node->first, node->end);
}

void indent_drop_unread(const IndentPlan *plan, const EarlyNode *node, const char *what) {
    diagnose_warning(plan->crossing->diagnostics, early_span(plan->tree, node), "never-read",
                     "Quivers %s never read this %s, and a later release would read or refuse it, "
                     "so it is dropped",
                     release_text(plan->arena, plan->crossing->written_for), what);
    indent_delete_node(plan, node);
}

void indent_drop_punctuation(const IndentPlan *plan, const EarlyNode *list) {
    indent_delete(plan, list->first, list->first + 1);
    EARLY_EACH_CHILD (item, list) {
        indent_delete(plan, item->end, item->end + 1);
    }
    indent_delete(plan, list->end - 1, list->end);
}

bool indent_is_deleted(const IndentPlan *plan, uint32_t token) {
    return plan->tokens[token].text != NULL && plan->tokens[token].text[0] == '\0';
}

void indent_start_line(const IndentPlan *plan, uint32_t token, uint32_t depth) {
    plan->tokens[token].joint = JOINT_LINE;
    plan->tokens[token].depth = depth;
}

bool indent_was_first_on_line(const IndentPlan *plan, uint32_t token) {
    uint32_t start = token > 0 ? early_token_span(plan->tree, token - 1).end : 0;
    uint32_t end = early_token_span(plan->tree, token).start;
    return memchr(plan->tree->text.data + start, '\n', end - start) != NULL;
}

bool indent_is_empty(const IndentPlan *plan, const EarlyNode *block) {
    EARLY_EACH_CHILD (line, block) {
        // The keyword of `atoms` only moves.
        if (!indent_is_deleted(plan, line->first) || line->kind == EARLY_ATOMS) {
            return false;
        }
    }
    return true;
}

// Options

// Of a clause. The rest is keywords and punctuation.
static bool is_value(const IndentPlan *plan, uint32_t token) {
    return plan->tree->tokens.items[token].role != AS_KEYWORD;
}

static bool takes_list(const IndentPlan *plan, const EarlyNode *clause, const char *key) {
    size_t count = 0;
    for (uint32_t token = clause->first; token < clause->end; token++) {
        count += is_value(plan, token);
    }
    return count > 1 || text_among(key, "effects share vocab");
}

void option_block_add(OptionBlock *block, const EarlyNode *origin, const char *option) {
    const IndentPlan *plan = block->plan;
    indent_append(plan, block->last, block->count++ == 0 ? " [" : ", ");
    if (origin != NULL) {
        add_after(plan, block->last, early_span(plan->tree, origin), option);
    } else {
        indent_append(plan, block->last, option);
    }
}

// Gives its last token.
static uint32_t keep_clause(const IndentPlan *plan, const EarlyNode *clause, const char *key) {
    bool is_list = takes_list(plan, clause, key);
    uint32_t last = clause->first;
    indent_replace(plan, last, "%s=%s", key, is_list ? "[" : "");
    for (uint32_t token = clause->first + 1; token < clause->end; token++) {
        if (!is_value(plan, token)) {
            indent_delete(plan, token, token + 1);
            continue;
        }
        if (last != clause->first) {
            indent_append(plan, last, ",");
        }
        plan->tokens[token].joint = last == clause->first ? JOINT_TIGHT : JOINT_SPACE;
        last = token;
    }
    if (is_list) {
        indent_append(plan, last, "]");
    }
    return last;
}

void option_block_keep(OptionBlock *block, const EarlyNode *option, const char *key) {
    if (option == NULL) {
        return;
    }
    const IndentPlan *plan = block->plan;
    uint32_t last = option->kind == EARLY_CLAUSE ? keep_clause(plan, option, key) : option->end - 1;
    if (block->count++ == 0) {
        indent_prepend(plan, option->first, "[");
    } else {
        indent_append(plan, block->last, ",");
    }
    plan->tokens[option->first].joint = JOINT_SPACE;
    block->last = last;
}

void option_block_move(OptionBlock *block, const EarlyNode *option, const char *key) {
    if (option == NULL) {
        return;
    }
    const IndentPlan *plan = block->plan;
    if (option->kind == EARLY_CLAUSE) {
        keep_clause(plan, option, key);
    }
    Buffer text = {.arena = plan->arena};
    for (uint32_t token = option->first; token < option->end; token++) {
        buffer_add(&text, plan->tokens[token].joint == JOINT_SPACE ? " " : "");
        buffer_add(&text, indent_text(plan, token));
    }
    indent_delete_node(plan, option);
    option_block_add(block, option, buffer_text(&text));
}

void option_block_close(const OptionBlock *block) {
    if (block->count > 0) {
        indent_append(block->plan, block->last, "]");
    }
}

void indent_keep_clauses(const IndentPlan *plan, const EarlyNode *node) {
    OptionBlock block = {.plan = plan};
    EARLY_EACH_CHILD (clause, node) {
        if (clause->kind == EARLY_CLAUSE) {
            const char *keyword = indent_text(plan, clause->first);
            option_block_keep(&block, clause, text_equal(keyword, "!") ? "effects" : keyword);
        }
    }
    option_block_close(&block);
}
