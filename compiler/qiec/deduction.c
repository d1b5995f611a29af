#include "qiec/deduction.h"

const char *qiec_semiring_name(QiecSemiring semiring) {
    static const char *const NAMES[] = {
        [SEMIRING_LOG_PROB] = "LogProb",
        [SEMIRING_VITERBI] = "Viterbi",
        [SEMIRING_BOOLEAN] = "Boolean",
        [SEMIRING_COUNTING] = "Counting",
    };
    return NAMES[semiring];
}

QiecElement qiec_semiring_carrier(QiecSemiring semiring) {
    return semiring == SEMIRING_BOOLEAN    ? ELEMENT_BOOL
           : semiring == SEMIRING_COUNTING ? ELEMENT_INT
                                           : ELEMENT_LOG_WEIGHT;
}

bool qiec_semiring_reads_weights(QiecSemiring semiring) {
    return qiec_semiring_carrier(semiring) == ELEMENT_LOG_WEIGHT;
}

size_t qiec_entry_count(const QiecDeduction *deduction) {
    size_t count = 0;
    VECTOR_EACH (line, &deduction->lexicon) {
        count += line->words.count * line->categories.count;
    }
    return count;
}

size_t qiec_bounded_rule_count(const QiecDeduction *deduction) {
    size_t count = 0;
    VECTOR_EACH (rule, &deduction->rules) {
        count += rule->is_bounded && (rule->is_learnable || rule->has_parent);
    }
    return count;
}

bool qiec_deduction_is_learned(const QiecDeduction *deduction) {
    bool is_learned = false;
    VECTOR_EACH (rule, &deduction->rules) {
        is_learned |= rule->is_learnable;
    }
    VECTOR_EACH (line, &deduction->lexicon) {
        is_learned |= line->is_learnable;
    }
    return is_learned && qiec_semiring_reads_weights(deduction->semiring);
}

bool qiec_has_forms(const QiecDeduction *deduction) {
    return deduction->has_lexicon && deduction->span_constructor->parameters.count == 4;
}

const QiecRule *qiec_find_parent_cycle(Arena *arena, const QiecDeduction *deduction) {
    const QiecRule *rules = deduction->rules.items;
    // The climb, counted from 1, that first came to each rule.
    size_t *climbs = ARENA_ARRAY(arena, size_t, deduction->rules.count);
    for (size_t i = 0; i < deduction->rules.count; i++) {
        size_t at = i;
        for (; climbs[at] == 0 && rules[at].has_parent; at = rules[at].parent) {
            climbs[at] = i + 1;
        }
        if (climbs[at] == i + 1) {
            return &rules[at];
        }
    }
    return NULL;
}
