// What a chart starts from: the entries of a sentence's words, or items with their weights.
#include "machine/chart/state.h"

// A word's entries on one line of the lexicon.
typedef struct Listing {
    const QiecLexiconLine *line;
    Id production; // of the first
    const struct Listing *earlier;
} Listing;

void index_lexicon(Chart *chart) {
    Arena *arena = &chart->budget.lasting;
    Id production = (Id)chart->deduction->rules.count;
    VECTOR_EACH (line, &chart->deduction->lexicon) {
        VECTOR_EACH (word, &line->words) {
            map_put(arena, &chart->lexicon, *word,
                    ARENA_MAKE(arena, Listing, line, production, map_get(&chart->lexicon, *word)));
            production += (Id)line->categories.count;
        }
    }
}

static bool add_axiom(Chart *chart, Id term, Source source) {
    Arena *arena = &chart->budget.lasting;
    source.key = NO_ID;
    VECTOR_PUSH(arena, &chart->axioms, (Axiom){term, (Id)chart->sources.count});
    VECTOR_PUSH(arena, &chart->sources, source);
    chart->budget.place = source_span(chart, &source);
    return budget_spend(&chart->budget, 1);
}

static bool add_entries(Chart *chart, const Listing *listing, Id start, Id end) {
    const QiecSignature *span = chart->deduction->span_constructor;
    const QiecLexiconLine *line = listing->line;
    const Id *of_pattern = chart->terms.of_pattern;
    for (Id i = 0; i < line->categories.count; i++) {
        Id words[] = {(Id)span->position, start, end, of_pattern[line->categories.items[i]],
                      qiec_has_forms(chart->deduction) ? of_pattern[line->form] : NO_ID};
        Source source = {
            .line = line, .production = listing->production + i, .weight = semiring_one(chart)};
        if (!add_axiom(chart, term_of_words(&chart->terms, words, 1 + span->parameters.count),
                       source)) {
            return false;
        }
    }
    return true;
}

bool add_word_axioms(Chart *chart, Tensor tokens) {
    Terms *terms = &chart->terms;
    for (size_t i = 0; i < tokens.count; i++) {
        const Listing *listing = map_get(&chart->lexicon, tokens.entries[i].string);
        for (; listing != NULL; listing = listing->earlier) {
            Id start = term_of_integer(terms, (int64_t)i);
            if (!add_entries(chart, listing, start, term_of_integer(terms, (int64_t)i + 1))) {
                return false;
            }
        }
    }
    chart->goal_start = term_of_integer(terms, 0);
    chart->goal_end = term_of_integer(terms, (int64_t)tokens.count);
    return true;
}

// Turns constructed values into terms. A value may share its parts, and so be far smaller than its
// tree, so each node is visited once.
typedef struct {
    Terms *terms;
    Arena *arena;
    Tuples seen; // the addresses of nodes
    Ids terms_seen;
    VECTOR(Entry) pending;
    Ids words;
} Importer;

typedef union {
    uint64_t address;
    Id words[2];
} NodeKey;

static Id known_term(Importer *importer, Entry entry) {
    NodeKey key = {(uintptr_t)entry.node};
    Id number = tuples_find(&importer->seen, key.words, COUNT_OF(key.words));
    return number != NO_ID ? importer->terms_seen.items[number] : NO_ID;
}

// Makes the node's term, unless it has to add some fields to those pending.
static void import_node(Importer *importer, const Node *node) {
    size_t pending_count = importer->pending.count;
    Ids *words = &importer->words;
    words->count = 0;
    VECTOR_PUSH(importer->arena, words, (Id)node->constructor->position);
    for (size_t i = 0; i < node->count; i++) {
        Entry field = *node->fields[i].entries;
        Id term = node->fields[i].element == ELEMENT_INT
                      ? term_of_integer(importer->terms, field.integer)
                      : known_term(importer, field);
        VECTOR_PUSH(importer->arena, words, term);
        if (term == NO_ID) {
            VECTOR_PUSH(importer->arena, &importer->pending, field);
        }
    }
    if (importer->pending.count == pending_count) {
        NodeKey key = {(uintptr_t)node};
        tuples_add(&importer->seen, key.words, COUNT_OF(key.words));
        VECTOR_PUSH(importer->arena, &importer->terms_seen,
                    term_of_words(importer->terms, words->items, words->count));
    }
}

static bool import_item(Importer *importer, Budget *budget, Entry item) {
    VECTOR_PUSH(importer->arena, &importer->pending, item);
    while (importer->pending.count > 0) {
        Entry next = importer->pending.items[importer->pending.count - 1];
        if (known_term(importer, next) != NO_ID) {
            importer->pending.count--;
        } else if (budget_spend(budget, 1)) {
            import_node(importer, next.node);
        } else {
            return false;
        }
    }
    return true;
}

bool add_item_axioms(Chart *chart, const QiecDerive *derive, Tensor items, Tensor weights) {
    Arena *scratch = &chart->budget.scratch;
    Importer importer = {.terms = &chart->terms, .arena = scratch, .seen.arena = scratch};
    chart->budget.place = chart->span;
    for (size_t i = 0; i < items.count; i++) {
        if ((has_log_weights(chart) && !check_log_weight(chart, derive->weights, weights, i)) ||
            !import_item(&importer, &chart->budget, items.entries[i]) ||
            !add_axiom(chart, known_term(&importer, items.entries[i]),
                       (Source){.is_weighed = true, .weight = weights.entries[i]})) {
            return false;
        }
    }
    arena_free(scratch);
    return true;
}
