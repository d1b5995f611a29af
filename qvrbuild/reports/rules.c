#include "qvrbuild/reports/rules.h"

#include <string.h>

#include "base/buffer.h"
#include "qvrbuild/texts.h"

extern const char EMBEDDED_DOCS_DIAGNOSTICS_MD[];

// Takes the text up to the mark, and passes the mark.
static const char *take_until(Arena *arena, const char **rest, const char *mark) {
    const char *start = *rest;
    const char *found = strstr(start, mark);
    size_t size = found != NULL ? (size_t)(found - start) : strlen(start);
    *rest += size + (found != NULL ? strlen(mark) : 0);
    return text_copy(arena, start, size);
}

// A link to another page would lead nowhere from a report, so only its words are kept.
static const char *without_links(Arena *arena, const char *text) {
    Buffer out = {.arena = arena};
    while (*text != '\0') {
        if (*text == '`') {
            text++;
            buffer_format(&out, "`%s`", take_until(arena, &text, "`"));
        } else if (*text == '[' && strstr(text, "](") != NULL) {
            text++;
            buffer_add(&out, take_until(arena, &text, "]("));
            take_until(arena, &text, ")");
        } else {
            buffer_add_character(&out, *text++);
        }
    }
    return buffer_text(&out);
}

// | `code` | severity | cause |
static Rule read_row(Arena *arena, const char *row) {
    row += strlen("| `");
    const char *code = take_until(arena, &row, "` | ");
    Rule rule = {.has_names = strstr(code, ":<") != NULL};
    rule.id = take_until(arena, &code, ":<");
    rule.is_warning = text_starts_with(take_until(arena, &row, " | "), "warning");
    rule.cause = without_links(arena, take_until(arena, &row, " |"));
    return rule;
}

Rules rules_read(Arena *arena) {
    Rules rules = {0};
    Texts lines = texts_of_lines(arena, EMBEDDED_DOCS_DIAGNOSTICS_MD);
    VECTOR_EACH (line, &lines) {
        if (text_starts_with(*line, "| `")) {
            VECTOR_PUSH(arena, &rules, read_row(arena, *line));
        }
    }
    return rules;
}

const Rule *rules_find(const Rules *rules, const char *code) {
    const Rule *best = NULL;
    VECTOR_EACH (rule, rules) {
        size_t size = strlen(rule->id);
        if (text_starts_with(code, rule->id) && code[size] == (rule->has_names ? ':' : '\0') &&
            (best == NULL || size > strlen(best->id))) {
            best = rule;
        }
    }
    return best;
}
