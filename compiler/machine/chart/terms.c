#include "machine/chart/terms.h"

#include <string.h>

enum { MESSAGE_BYTES = 120 };

static Id depth_of(const Terms *terms, Id term) {
    const QiecDeduction *deduction = terms->deduction;
    const Id *fields = term_fields(terms, term);
    if (term_head(terms, term) == NO_ID || term_is(terms, term, deduction->bound_constructor)) {
        return 0;
    }
    if (term_is(terms, term, deduction->span_constructor)) {
        return terms->facts.items[fields[2]].depth;
    }
    Id depth = 0;
    for (size_t i = 0; i < term_arity(terms, term); i++) {
        Id below = terms->facts.items[fields[i]].depth;
        depth = below < depth ? depth : below + 1;
    }
    return depth;
}

Id term_of_words(Terms *terms, const Id *words, size_t count) {
    Id term = tuples_add(&terms->table, words, count);
    if (term == terms->facts.count) {
        VECTOR_PUSH(terms->table.arena, &terms->facts, (TermFacts){depth_of(terms, term), NO_ID});
    }
    return term;
}

Id term_of_integer(Terms *terms, int64_t number) {
    Id words[3] = {NO_ID};
    memcpy(words + 1, &number, sizeof number);
    return term_of_words(terms, words, COUNT_OF(words));
}

static int64_t integer_of(const Terms *terms, Id term) {
    int64_t number;
    memcpy(&number, term_fields(terms, term), sizeof number);
    return number;
}

Id term_of_pattern(Terms *terms, size_t pattern, const Id *values) {
    const QiecPattern *root = &terms->deduction->patterns.items[pattern];
    if (root->kind == PATTERN_VARIABLE) {
        return values[root->number];
    }
    if (terms->of_pattern[pattern] != NO_ID) {
        return terms->of_pattern[pattern];
    }
    size_t start = terms->stack.count;
    VECTOR_PUSH(terms->table.arena, &terms->stack, (Id)root->constructor->position);
    VECTOR_EACH (argument, &root->arguments) {
        VECTOR_PUSH(terms->table.arena, &terms->stack, term_of_pattern(terms, *argument, values));
    }
    terms->stack.count = start;
    return term_of_words(terms, terms->stack.items + start, 1 + root->arguments.count);
}

static Id ground_term(Terms *terms, const QiecPattern *pattern) {
    if (pattern->kind != PATTERN_ITEM) {
        return pattern->kind == PATTERN_INTEGER ? term_of_integer(terms, (int64_t)pattern->number)
                                                : NO_ID;
    }
    terms->stack.count = 0;
    VECTOR_PUSH(terms->table.arena, &terms->stack, (Id)pattern->constructor->position);
    VECTOR_EACH (argument, &pattern->arguments) {
        if (terms->of_pattern[*argument] == NO_ID) {
            return NO_ID;
        }
        VECTOR_PUSH(terms->table.arena, &terms->stack, terms->of_pattern[*argument]);
    }
    return term_of_words(terms, terms->stack.items, terms->stack.count);
}

Terms terms_open(Arena *arena, const QiecDeduction *deduction) {
    Terms terms = {.deduction = deduction,
                   .table.arena = arena,
                   .of_pattern = ARENA_ARRAY(arena, Id, deduction->patterns.count)};
    for (size_t i = 0; i < deduction->patterns.count; i++) {
        terms.of_pattern[i] = ground_term(&terms, &deduction->patterns.items[i]);
    }
    terms.stack.count = 0;
    return terms;
}

void terms_truncate(Terms *terms, size_t count) {
    tuples_truncate(&terms->table, count);
    terms->facts.count = count;
}

// What is left to show is a stack of terms and of these.
#define SHOW_COMMA (NO_ID - 1)
#define SHOW_CLOSING (NO_ID - 2)

static void show_head(Terms *terms, Id term, Buffer *out) {
    if (term_head(terms, term) == NO_ID) {
        buffer_add_integer(out, integer_of(terms, term));
        return;
    }
    buffer_add(out, terms->deduction->symbols.items[term_head(terms, term)]);
    size_t arity = term_arity(terms, term);
    buffer_add(out, arity > 0 ? "(" : "");
    for (size_t i = arity; i-- > 0;) {
        VECTOR_PUSH(terms->table.arena, &terms->stack, i + 1 == arity ? SHOW_CLOSING : SHOW_COMMA);
        VECTOR_PUSH(terms->table.arena, &terms->stack, term_fields(terms, term)[i]);
    }
}

bool term_show(Terms *terms, Id term, size_t limit, Buffer *out) {
    show_head(terms, term, out);
    while (terms->stack.count > 0 && out->size <= limit) {
        Id next = terms->stack.items[--terms->stack.count];
        if (next == SHOW_COMMA || next == SHOW_CLOSING) {
            buffer_add_character(out, next == SHOW_COMMA ? ',' : ')');
        } else {
            show_head(terms, next, out);
        }
    }
    terms->stack.count = 0;
    return out->size <= limit;
}

const char *term_text(Terms *terms, Id term) {
    Buffer out = {.arena = terms->table.arena};
    if (!term_show(terms, term, MESSAGE_BYTES, &out)) {
        buffer_add(&out, "...");
    }
    return buffer_text(&out);
}
