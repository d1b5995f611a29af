#include "migrate/source/early/parse/reader.h"

#include "base/limits.h"

// Shapes

typedef struct {
    const char *word, *description;
    unsigned kinds; // a bit for each EarlyTokenKind
    EarlyRole role;
} Placeholder;

static const Placeholder PLACEHOLDERS[] = {
    {"NAME", "a name", 1 << EARLY_NAME, AS_LABEL},
    {"OBJECT", "an object", 1 << EARLY_NAME, AS_OBJECT},
    {"MORPHISM", "a name", 1 << EARLY_NAME, AS_MORPHISM},
    {"BINDER", "a name", 1 << EARLY_NAME, AS_BINDER},
    {"VARIABLE", "a name", 1 << EARLY_NAME, AS_VARIABLE},
    {"FIXED", "a name", 1 << EARLY_NAME, AS_FIXED},
    {"WORD", "a name", 1 << EARLY_NAME, AS_KEYWORD},
    {"ATOM", "a name", 1 << EARLY_NAME, AS_PATTERN},
    {"INT", "an integer", 1 << EARLY_INTEGER, AS_FIXED},
    {"NUMBER", "a number", 1 << EARLY_INTEGER | 1 << EARLY_FLOAT, AS_FIXED},
    {"STRING", "a string", 1 << EARLY_STRING, AS_FIXED},
};

// One token of a shape.
typedef struct {
    Bytes word;
    const Placeholder *placeholder; // NULL if it stands for itself
} Part;

static Part next_part(const char **shape) {
    const char *start = *shape;
    size_t size = 1;
    while (start[size] != ' ' && start[size] != '\0') {
        size++;
    }
    *shape += size + (start[size] == ' ');
    Part part = {{start, size}, NULL};
    for (size_t i = 0; *start >= 'A' && *start <= 'Z' && i < COUNT_OF(PLACEHOLDERS); i++) {
        if (strncmp(PLACEHOLDERS[i].word, start, size) == 0) {
            part.placeholder = &PLACEHOLDERS[i];
            break;
        }
    }
    return part;
}

static bool fits(const EarlyReader *reader, uint32_t token, Part part) {
    if (part.placeholder != NULL) {
        return (part.placeholder->kinds >> reader->tree->tokens.items[token].kind & 1) != 0;
    }
    return bytes_equal(early_bytes(reader->tree, token), part.word);
}

bool early_at(const EarlyReader *reader, const char *shape) {
    // No part fits the end, so this never looks past it.
    for (uint32_t token = reader->at; *shape != '\0'; token++) {
        if (!fits(reader, token, next_part(&shape))) {
            return false;
        }
    }
    return true;
}

void early_expect(EarlyReader *reader, const char *shape) {
    while (*shape != '\0' && !reader->has_failed) {
        Part part = next_part(&shape);
        if (!fits(reader, reader->at, part)) {
            early_unexpected(reader, part.placeholder != NULL
                                         ? part.placeholder->description
                                         : text_format(reader->arena, "`%.*s`", (int)part.word.size,
                                                       part.word.data));
            return;
        }
        reader->tree->tokens.items[reader->at++].role =
            (uint16_t)(part.placeholder != NULL ? part.placeholder->role : AS_KEYWORD);
    }
}

bool early_accept(EarlyReader *reader, const char *shape) {
    bool is_next = early_at(reader, shape);
    if (is_next) {
        early_expect(reader, shape);
    }
    return is_next;
}

bool early_at_any(const EarlyReader *reader, const char *words) {
    return early_is_among(reader->tree, reader->at, words);
}

bool early_accept_any(EarlyReader *reader, const char *words) {
    bool is_next = early_at_any(reader, words);
    reader->at += is_next;
    return is_next;
}

void early_expect_any(EarlyReader *reader, const char *words) {
    if (!early_accept_any(reader, words)) {
        early_unexpected(reader, text_format(reader->arena, "one of `%s`", words));
    }
}

void early_read_label(EarlyReader *reader) {
    early_expect(reader, "NAME");
}

// Errors

static void fail(EarlyReader *reader, const char *code, const char *message) {
    if (reader->has_failed) {
        return;
    }
    uint32_t last = (uint32_t)reader->tree->tokens.count - 1;
    // What is missing at the end of the file is missing after its last token.
    Span span = early_token_span(reader->tree, reader->at - (reader->at == last && last > 0));
    diagnostics_add(reader->diagnostics, (Diagnostic){SEVERITY_ERROR, code, message, span});
    reader->has_failed = true;
    reader->at = last;
}

void early_unexpected(EarlyReader *reader, const char *wanted) {
    enum { LONGEST_SHOWN = 40 };
    Arena *arena = reader->arena;
    Bytes token = early_bytes(reader->tree, reader->at);
    const char *found = "the end of the file";
    if (token.size > LONGEST_SHOWN) {
        found = "something else";
    } else if (token.size > 0) {
        found = text_format(arena, "`%.*s`", (int)token.size, token.data);
    }
    fail(reader, "syntax-error",
         text_format(arena, "expected %s in source for Quivers %s, found %s", wanted,
                     release_text(arena, reader->written_for), found));
}

void early_require(EarlyReader *reader, const char *form, Release since, Release until) {
    if (since <= reader->release && reader->release < until) {
        return;
    }
    Arena *arena = reader->arena;
    bool is_too_new = reader->release < since;
    fail(reader, "wrong-release",
         text_format(arena, "`%s` %s in Quivers %s, but this file is read as %s", form,
                     is_too_new ? "came" : "was removed",
                     release_text(arena, is_too_new ? since : until),
                     release_text(arena, reader->written_for)));
}

// Nodes

uint32_t early_open(EarlyReader *reader, EarlyKind kind) {
    VECTOR_PUSH(reader->arena, &reader->tree->nodes, (EarlyNode){kind, .first = reader->at});
    return (uint32_t)reader->tree->nodes.count - 1;
}

void early_close(EarlyReader *reader, uint32_t node) {
    reader->tree->nodes.items[node].end = reader->at;
    reader->tree->nodes.items[node].size = (uint32_t)reader->tree->nodes.count - node;
}

void early_node(EarlyReader *reader, EarlyKind kind, EarlyRule *rule) {
    uint32_t node = early_open(reader, kind);
    rule(reader);
    early_close(reader, node);
}

bool early_accept_node(EarlyReader *reader, EarlyKind kind, const char *shape) {
    if (!early_at(reader, shape)) {
        return false;
    }
    uint32_t node = early_open(reader, kind);
    early_expect(reader, shape);
    early_close(reader, node);
    return true;
}

void early_nested(EarlyReader *reader, EarlyRule *rule) {
    if (reader->depth == LIMIT_NESTING) {
        fail(reader, "nesting-too-deep",
             text_format(reader->arena, "brackets, blocks and binders nest more than %d deep here",
                         LIMIT_NESTING));
        return;
    }
    reader->depth++;
    rule(reader);
    reader->depth--;
}

// Lists

void early_shapes(EarlyReader *reader, const char *shape) {
    do {
        early_expect(reader, shape);
    } while (early_accept(reader, ","));
}

void early_separated(EarlyReader *reader, EarlyRule *rule) {
    do {
        early_nested(reader, rule);
    } while (early_accept(reader, ","));
}

void early_items(EarlyReader *reader, EarlyKind kind, const char *brackets, EarlyRule *item) {
    const char opener[] = {brackets[0], '\0'};
    const char *closer = brackets + 1;
    uint32_t list = early_open(reader, kind);
    early_expect(reader, opener);
    do {
        uint32_t node = early_open(reader, EARLY_ITEM);
        early_nested(reader, item);
        early_close(reader, node);
    } while (early_accept(reader, ",") && !early_at(reader, closer));
    if (!early_accept(reader, closer)) {
        early_unexpected(reader, text_format(reader->arena, "`,` or `%s`", closer));
    }
    early_close(reader, list);
}

void early_block(EarlyReader *reader, EarlyRule *entry) {
    uint32_t block = early_open(reader, EARLY_BLOCK);
    early_expect(reader, "{");
    while (!reader->has_failed && !early_accept(reader, "}")) {
        early_nested(reader, entry);
    }
    early_close(reader, block);
}
