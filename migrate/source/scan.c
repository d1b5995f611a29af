#include "migrate/source/scan.h"

// Longer ones come first.
static const char *const LONG_SYMBOLS[] = {"||>", "&&>", ">=>", ">>>", "|->", "->", "<-", "=>",
                                           ">>",  "<<",  "|-",  "==",  "!=",  "<=", ">=", "&&",
                                           "||",  "*>",  "~>",  "?>",  "+>",  "$>", "%>"};

// 0.1 had letters outside ASCII.
static bool is_word_part(char character) {
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
           character == '_' || is_digit(character) || (unsigned char)character >= 0x80;
}

// The size of `prefix` if the text has it here, or 0.
static uint32_t match(Bytes text, uint32_t at, const char *prefix) {
    uint32_t size = 0;
    while (prefix[size] != '\0' && at + size < text.size && text.data[at + size] == prefix[size]) {
        size++;
    }
    return prefix[size] == '\0' ? size : 0;
}

static uint32_t line_end(Bytes text, uint32_t at) {
    const char *feed = memchr(text.data + at, '\n', text.size - at);
    return (uint32_t)(feed != NULL ? (size_t)(feed - text.data) : text.size);
}

// Once a `#{` is left open, no later one can close: `has_blocks` is then cleared.
static uint32_t comment_end(Bytes text, uint32_t start, bool *has_blocks) {
    if (*has_blocks && match(text, start, "#{") > 0) {
        for (uint32_t at = start + 2; at < text.size; at++) {
            if (match(text, at, "}#") > 0) {
                return at + 2;
            }
        }
        *has_blocks = false;
    }
    return line_end(text, start);
}

static uint32_t string_end(Bytes text, uint32_t start) {
    bool is_escaped = false;
    uint32_t at = start + 1;
    for (; at < text.size && text.data[at] != '\n'; at++) {
        if (text.data[at] == '"' && !is_escaped) {
            return at + 1;
        }
        is_escaped = text.data[at] == '\\' && !is_escaped;
    }
    return at;
}

static uint32_t symbol_size(Bytes text, uint32_t at) {
    bool may_be_long = at + 1 < text.size && strchr("|&=>-<", text.data[at + 1]) != NULL;
    for (size_t i = 0; may_be_long && i < COUNT_OF(LONG_SYMBOLS); i++) {
        uint32_t size = match(text, at, LONG_SYMBOLS[i]);
        if (size > 0) {
            return size;
        }
    }
    return 1;
}

static Scanned token_at(Bytes text, uint32_t start) {
    char first = text.data[start];
    if (first == '"') {
        return (Scanned){{start, string_end(text, start)}, .kind = SCANNED_STRING};
    }
    if (!is_word_part(first)) {
        return (Scanned){{start, start + symbol_size(text, start)}, .kind = SCANNED_SYMBOL};
    }
    uint32_t end = start;
    while (end < text.size &&
           (is_word_part(text.data[end]) || (is_digit(first) && text.data[end] == '.'))) {
        end++;
    }
    return (Scanned){{start, end}, .kind = is_digit(first) ? SCANNED_NUMBER : SCANNED_NAME};
}

static void pair_brackets(Arena *arena, Scan *scan) {
    VECTOR(uint32_t) open = {0};
    for (uint32_t i = 0; i < scan->tokens.count; i++) {
        char first = scan->text.data[scan->tokens.items[i].span.start];
        if (first == '(' || first == '[' || first == '{') {
            VECTOR_PUSH(arena, &open, i);
        } else if ((first == ')' || first == ']' || first == '}') && open.count > 0) {
            scan->tokens.items[open.items[--open.count]].closer = i;
        }
    }
}

Scan scan_source(Arena *arena, Bytes text, Release release) {
    Scan scan = {.text = text};
    bool has_pragmas = release >= RELEASE_INDENTED;
    bool has_blocks = has_pragmas;
    bool starts_line = true;
    uint32_t line_start = (uint32_t)byte_order_mark_size(text);
    for (uint32_t at = line_start; at < text.size;) {
        char first = text.data[at];
        if (first == '\n') {
            starts_line = true;
            line_start = ++at;
        } else if (first == ' ' || first == '\t' || first == '\r' || first == '\f') {
            at++;
        } else if (first == '#' &&
                   !(has_pragmas && match(text, at, "#[") + match(text, at, "#![") > 0)) {
            Span comment = {at, comment_end(text, at, &has_blocks)};
            VECTOR_PUSH(arena, &scan.comments, comment);
            at = comment.end;
        } else {
            Scanned token = token_at(text, at);
            token.starts_line = starts_line;
            token.column = at - line_start;
            VECTOR_PUSH(arena, &scan.tokens, token);
            starts_line = false;
            at = token.span.end;
        }
    }
    pair_brackets(arena, &scan);
    return scan;
}

bool scan_texts_differ(Arena *arena, Bytes left, Bytes right, Span *place) {
    if (bytes_equal(left, right)) {
        return false;
    }
    Scan ours = scan_source(arena, left, RELEASE_CURRENT);
    Scan theirs = scan_source(arena, right, RELEASE_CURRENT);
    *place = (Span){0};
    for (size_t i = 0; i < ours.tokens.count; i++) {
        const Scanned *token = &ours.tokens.items[i];
        const Scanned *other = i < theirs.tokens.count ? &theirs.tokens.items[i] : NULL;
        // Where only the right one's line goes on, it is the line before that differs.
        bool is_cut_short = i > 0 && other != NULL && token->starts_line && !other->starts_line;
        *place = is_cut_short ? token[-1].span : token->span;
        if (other == NULL || token->starts_line != other->starts_line ||
            (token->starts_line && token->column != other->column) ||
            !bytes_equal(scan_bytes(&ours, token->span), scan_bytes(&theirs, other->span))) {
            return true;
        }
    }
    return ours.tokens.count != theirs.tokens.count;
}
