// An entry's weight goes with its word and category, and a rule's with its patterns, whatever their
// numbers and names have become.
#include <ctype.h>
#include <string.h>

#include "migrate/schema/fingerprint/deduction.h"
#include "migrate/values/carrier.h"

// The weights of one deduction, named without its prefix: `lex.3`, `rule.apply`.
typedef struct {
    const QiecDeduction *deduction;
    Map identities; // by name
    Map names;      // by identity
    Map symbols;
} Weights;

typedef struct {
    Weights old, new;
} Lineage;

// Equal identities are numbered in turn.
static void add_weight(Arena *arena, Weights *weights, Map *counts, const char *name,
                       const char *identity) {
    size_t *count = map_get(counts, identity);
    if (count == NULL) {
        count = ARENA_NEW(arena, size_t);
        map_put(arena, counts, identity, count);
    }
    identity = text_format(arena, "%zu %s", (*count)++, identity);
    map_put(arena, &weights->identities, name, identity);
    map_put(arena, &weights->names, identity, name);
}

static Weights weights_of(Arena *arena, const QiecDeduction *deduction) {
    Weights weights = {deduction, .identities = {0}};
    Map counts = {0};
    VECTOR_EACH (symbol, &deduction->symbols) {
        map_put(arena, &weights.symbols, *symbol, *symbol);
    }
    VECTOR_EACH (rule, &deduction->rules) {
        RuleDigests digests = digest_rule(arena, deduction, rule);
        if (rule->is_learnable) {
            add_weight(arena, &weights, &counts, text_format(arena, "rule.%s", rule->name),
                       digest_text(arena, digest_join(digests.patterns, digests.key)));
        }
    }
    size_t number = 0;
    VECTOR_EACH (line, &deduction->lexicon) {
        size_t width = line->categories.count;
        for (size_t i = 0; line->is_learnable && i < line->words.count * width; i++) {
            Digest category = digest_pattern(deduction, line->categories.items[i % width]);
            Digest word = digest_of_text("word", line->words.items[i / width]);
            add_weight(arena, &weights, &counts, text_format(arena, "lex.%zu", number + i),
                       digest_text(arena, digest_join(word, category)));
        }
        number += line->words.count * width;
    }
    return weights;
}

const QiecDeduction *learned_owner(const Carrier *carrier, const char *name) {
    VECTOR_EACH (deduction, &carrier->old.contract.learned) {
        if (text_starts_with(name, (*deduction)->name) && name[strlen((*deduction)->name)] == '.') {
            return *deduction;
        }
    }
    return NULL;
}

// NULL if the deduction is gone.
static const Lineage *lineage_of(Carrier *carrier, const QiecDeduction *old) {
    Arena *arena = carrier->arena;
    Lineage *lineage = map_get(&carrier->deductions, old->name);
    const Policy *renamed = policy_find(carrier, POLICY_RENAME, old->name);
    VECTOR_EACH (new, &carrier->new.contract.learned) {
        if (lineage == NULL &&
            text_equal((*new)->name, renamed != NULL ? renamed->value : old->name)) {
            lineage = ARENA_MAKE(arena, Lineage, weights_of(arena, old), weights_of(arena, *new));
            map_put(arena, &carrier->deductions, old->name, lineage);
        }
    }
    return lineage;
}

// A key is the text of items, so it is out of date once one of their symbols is gone.
static bool has_lost_symbol(Arena *arena, const Lineage *lineage, const char *key) {
    for (const char *at = key; *at != '\0';) {
        size_t size = 0;
        while (isalnum((unsigned char)at[size]) || at[size] == '_') {
            size++;
        }
        const char *word = text_copy(arena, at, size);
        if (map_get(&lineage->old.symbols, word) != NULL &&
            map_get(&lineage->new.symbols, word) == NULL) {
            return true;
        }
        at += size > 0 ? size : 1;
    }
    return false;
}

const char *learned_new_name(Carrier *carrier, const QiecDeduction *old, const char *name) {
    Arena *arena = carrier->arena;
    const Lineage *lineage = lineage_of(carrier, old);
    if (lineage == NULL) {
        return NULL;
    }
    const char *own = name + strlen(old->name) + 1;
    const char *key = own + strcspn(own, ":");
    const char *identity =
        map_get(&lineage->old.identities, text_copy(arena, own, (size_t)(key - own)));
    const char *moved = identity != NULL ? map_get(&lineage->new.names, identity) : NULL;
    return moved != NULL && !has_lost_symbol(arena, lineage, key)
               ? text_format(arena, "%s.%s%s", lineage->new.deduction->name, moved, key)
               : NULL;
}
