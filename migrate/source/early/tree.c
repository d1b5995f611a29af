#include "migrate/source/early/tree.h"

#include "base/buffer.h"

const EarlyNode *early_child(const EarlyNode *node, EarlyKind kind) {
    EARLY_EACH_CHILD (child, node) {
        if (child->kind == kind) {
            return child;
        }
    }
    return NULL;
}

const EarlyNode *early_clause(const EarlyTree *tree, const EarlyNode *node, const char *word) {
    EARLY_EACH_CHILD (child, node) {
        if (child->kind == EARLY_CLAUSE && early_is(tree, child->first, word)) {
            return child;
        }
    }
    return NULL;
}

bool early_is_among(const EarlyTree *tree, uint32_t token, const char *words) {
    return bytes_among(early_bytes(tree, token), words);
}

const char *early_text(Arena *arena, const EarlyTree *tree, uint32_t token) {
    Bytes bytes = early_bytes(tree, token);
    return text_copy(arena, bytes.data, bytes.size);
}

const char *early_joined(Arena *arena, const EarlyTree *tree, uint32_t first, uint32_t end) {
    Buffer out = {.arena = arena};
    for (uint32_t token = first; token < end; token++) {
        if (token > first &&
            early_token_span(tree, token - 1).end < early_token_span(tree, token).start) {
            buffer_add_character(&out, ' ');
        }
        Bytes bytes = early_bytes(tree, token);
        buffer_add_bytes(&out, bytes.data, bytes.size);
    }
    return buffer_text(&out);
}

void early_delete(Edits *edits, const EarlyTree *tree, uint32_t first, uint32_t end) {
    for (uint32_t token = first; token < end; token++) {
        Span span = early_token_span(tree, token);
        while (span.start > 0 && strchr(" \t", tree->text.data[span.start - 1]) != NULL) {
            span.start--;
        }
        edits_delete(edits, span);
    }
}
