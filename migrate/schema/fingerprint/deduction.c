#include "migrate/schema/fingerprint/deduction.h"

typedef struct {
    size_t *numbers; // by variable: when it was first met, counted from 1
    size_t count;
} Variables;

static const char *symbol_of(const QiecDeduction *deduction, const QiecSignature *constructor) {
    return constructor != NULL ? deduction->symbols.items[constructor->position] : NULL;
}

static void hash_pattern(Hasher *hasher, const QiecDeduction *deduction, size_t position,
                         Variables *variables) {
    const QiecPattern *pattern = &deduction->patterns.items[position];
    hash_number(hasher, pattern->kind);
    if (pattern->kind == PATTERN_ITEM) {
        hash_text(hasher, symbol_of(deduction, pattern->constructor));
        hash_number(hasher, pattern->arguments.count);
        VECTOR_EACH (argument, &pattern->arguments) {
            hash_pattern(hasher, deduction, *argument, variables);
        }
    } else if (pattern->kind == PATTERN_VARIABLE && variables != NULL) {
        size_t *number = &variables->numbers[pattern->number];
        *number = *number != 0 ? *number : ++variables->count;
        hash_number(hasher, *number);
    } else {
        hash_number(hasher, pattern->number);
    }
}

Digest digest_pattern(const QiecDeduction *deduction, size_t pattern) {
    Hasher hasher = hasher_of("pattern");
    hash_pattern(&hasher, deduction, pattern, NULL);
    return hash_finish(&hasher);
}

RuleDigests digest_rule(Arena *arena, const QiecDeduction *deduction, const QiecRule *rule) {
    ArenaMark mark = arena_mark(arena);
    Variables variables = {ARENA_ARRAY(arena, size_t, rule->variable_count), 0};
    Hasher patterns = hasher_of("rule");
    VECTOR_EACH (premise, &rule->premises) {
        hash_pattern(&patterns, deduction, *premise, &variables);
    }
    hash_pattern(&patterns, deduction, rule->conclusion, &variables);
    Hasher key = hasher_of("key");
    VECTOR_EACH (variable, &rule->key) {
        hash_number(&key, variables.numbers[*variable]);
    }
    arena_rewind(arena, mark);
    return (RuleDigests){hash_finish(&patterns), hash_finish(&key)};
}

// What each rule weighs under a key: its own weight, and then those of its ancestors.
static const Digest *weights_of(Arena *arena, const QiecDeduction *deduction) {
    const QiecRule *rules = deduction->rules.items;
    Digest *weights = ARENA_ARRAY(arena, Digest, deduction->rules.count);
    bool *is_known = ARENA_ARRAY(arena, bool, deduction->rules.count);
    QiecNumbers waiting = {0};
    for (size_t i = 0; i < deduction->rules.count; i++) {
        for (size_t at = i; !is_known[at]; at = rules[at].has_parent ? rules[at].parent : at) {
            is_known[at] = true;
            VECTOR_PUSH(arena, &waiting, at);
        }
        while (waiting.count > 0) {
            size_t at = waiting.items[--waiting.count];
            Hasher hasher = hasher_of("weight");
            hash_text(&hasher, rules[at].is_learnable ? rules[at].name : NULL);
            hash_number(&hasher, rules[at].is_bounded);
            hash_digest(&hasher, rules[at].has_parent ? weights[rules[at].parent] : (Digest){0});
            weights[at] = hash_finish(&hasher);
        }
    }
    return weights;
}

static Digests rule_digests(Arena *arena, const QiecDeduction *deduction) {
    const Digest *weights = weights_of(arena, deduction);
    bool reads_weights = qiec_semiring_reads_weights(deduction->semiring);
    Digests digests = {0};
    for (size_t i = 0; i < deduction->rules.count; i++) {
        const QiecRule *rule = &deduction->rules.items[i];
        RuleDigests own = digest_rule(arena, deduction, rule);
        bool is_weighted = reads_weights && (rule->is_learnable || rule->has_parent);
        VECTOR_PUSH(arena, &digests,
                    is_weighted ? digest_join(own.patterns, digest_join(own.key, weights[i]))
                                : own.patterns);
    }
    return digests;
}

// One for each word. The number of an entry counts only if a weight is named after it.
static Digests word_digests(Arena *arena, const QiecDeduction *deduction) {
    bool reads_weights = qiec_semiring_reads_weights(deduction->semiring);
    Digests digests = {0};
    size_t number = 0;
    VECTOR_EACH (line, &deduction->lexicon) {
        Hasher shared = hasher_of("word");
        hash_number(&shared, line->categories.count);
        VECTOR_EACH (category, &line->categories) {
            hash_pattern(&shared, deduction, *category, NULL);
        }
        if (qiec_has_forms(deduction)) {
            hash_pattern(&shared, deduction, line->form, NULL);
        }
        VECTOR_EACH (word, &line->words) {
            Hasher hasher = shared;
            hash_text(&hasher, *word);
            hash_number(&hasher, reads_weights && line->is_learnable ? number + 1 : 0);
            VECTOR_PUSH(arena, &digests, hash_finish(&hasher));
            number += line->categories.count;
        }
    }
    return digests;
}

Digest digest_deduction(Arena *arena, const QiecDeduction *deduction) {
    ArenaMark mark = arena_mark(arena);
    Hasher hasher = hasher_of("deduction");
    hash_text(&hasher, qiec_deduction_is_learned(deduction) ? deduction->name : NULL);
    hash_text(&hasher, qiec_semiring_name(deduction->semiring));
    hash_text(&hasher, symbol_of(deduction, deduction->span_constructor));
    hash_text(&hasher, symbol_of(deduction, deduction->bound_constructor));
    hash_number(&hasher, deduction->has_lexicon ? 1 + qiec_has_forms(deduction) : 0);
    hash_number(&hasher, deduction->has_start);
    hash_text(&hasher, symbol_of(deduction, deduction->start));
    hash_number(&hasher, deduction->has_depth);
    hash_number(&hasher, deduction->has_depth ? deduction->depth : 0);
    // Groups name productions by their positions.
    void (*hash_all)(Hasher *, Digests) = deduction->groups.count > 0 ? hash_list : hash_sorted;
    hash_all(&hasher, rule_digests(arena, deduction));
    hash_all(&hasher, word_digests(arena, deduction));
    VECTOR_EACH (group, &deduction->groups) {
        hash_number(&hasher, group->productions.count);
        VECTOR_EACH (production, &group->productions) {
            hash_number(&hasher, *production);
        }
    }
    arena_rewind(arena, mark);
    return hash_finish(&hasher);
}
