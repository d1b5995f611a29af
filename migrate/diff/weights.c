// What an entry takes from outside beside its inputs: terms, providers and weights that go by name.
#include "migrate/diff/comparison.h"
#include "migrate/schema/fingerprint/deduction.h"

// Past so many entries that differ, a lexicon counts as renumbered.
enum { MOST_EDITED_ENTRIES = 1000 };

static void report_weight(const Pair *pair, const char *name, Span span, bool is_added) {
    Change change = change_of_lone(is_added ? "weight-added" : "weight-removed", IMPACT_BREAKING,
                                   pair->name, name, span, !is_added);
    change_add(pair->comparison, change,
               is_added ? "it is missing from stored weights" : "it is still in stored weights",
               "`%s` %s learned weight `%s`", pair->name,
               is_added ? "has a new" : "no longer has the", name);
}

// Forms

static Map forms_by_name(Arena *arena, ContractForms forms) {
    Map names = {0};
    VECTOR_EACH (form, &forms) {
        map_put(arena, &names, text_format(arena, "%s %s", form->noun, form->name), form);
    }
    return names;
}

static const ContractForm *find_form(Arena *arena, const Map *names, const ContractForm *form) {
    return map_get(names, text_format(arena, "%s %s", form->noun, form->name));
}

static void compare_named_forms(const Pair *pair) {
    Map old_names = forms_by_name(pair->arena, pair->old.forms);
    Map new_names = forms_by_name(pair->arena, pair->new.forms);
    VECTOR_EACH (old, &pair->old.forms) {
        const ContractForm *new = find_form(pair->arena, &new_names, old);
        if (new == NULL && old->is_weight) {
            report_weight(pair, old->name, old->span, false);
        } else if (new == NULL || !digest_equal(old->digest, new->digest)) {
            Change change = {old->is_weight ? "weight-reshaped" : "form-changed",
                             IMPACT_BREAKING,
                             pair->name,
                             .old_value = old->name,
                             new != NULL ? new->name : NULL,
                             new != NULL ? new->span : old->span,
                             .is_in_old = new == NULL};
            change_add(pair->comparison, change, "what was written for the old one will not fit",
                       "the %s `%s`, in the interface of `%s`, %s", old->noun, old->name,
                       pair->name, new != NULL ? "has changed" : "is gone");
        }
    }
    VECTOR_EACH (new, &pair->new.forms) {
        if (new->is_weight && find_form(pair->arena, &old_names, new) == NULL) {
            report_weight(pair, new->name, new->span, true);
        }
    }
}

// Rules. A parser may have a million, so only the first that does not fit is reported.

static const char *rule_weight(Arena *arena, const QiecDeduction *deduction, const QiecRule *rule) {
    return text_format(arena, "%s.rule.%s", deduction->name, rule->name);
}

typedef struct {
    Map by_name, by_patterns;
} Rules;

static const char *patterns_key(Arena *arena, const QiecDeduction *deduction,
                                const QiecRule *rule) {
    return digest_text(arena, digest_rule(arena, deduction, rule).patterns);
}

static Rules learnable_rules(Arena *arena, const QiecDeduction *deduction) {
    Rules rules = {0};
    VECTOR_EACH (rule, &deduction->rules) {
        if (rule->is_learnable) {
            const char *key = patterns_key(arena, deduction, rule);
            map_put(arena, &rules.by_name, rule->name, rule);
            map_put(arena, &rules.by_patterns, key, rule);
            map_put(arena, &rules.by_patterns, text_format(arena, "%s %s", key, rule->name), rule);
        }
    }
    return rules;
}

static void report_moved(const Pair *pair, const char *old, const char *new, Span span,
                         const char *what) {
    change_add(pair->comparison,
               (Change){"weight-renumbered", IMPACT_BREAKING, pair->name, .old_value = old, new,
                        .span = span},
               "stored weights would go to the wrong places", "%s", what);
}

// False once it has reported.
static bool rule_fits(const Pair *pair, const QiecDeduction *old, const QiecRule *rule,
                      const QiecDeduction *new, const Rules *rules) {
    Arena *arena = pair->arena;
    const char *name = rule_weight(arena, old, rule);
    const char *key = patterns_key(arena, old, rule);
    const QiecRule *same =
        map_get(&rules->by_patterns, text_format(arena, "%s %s", key, rule->name));
    const QiecRule *moved = same == NULL ? map_get(&rules->by_patterns, key) : NULL;
    const QiecRule *named = same != NULL ? same : map_get(&rules->by_name, rule->name);
    if (moved != NULL) {
        const char *other = rule_weight(arena, new, moved);
        report_moved(pair, name, other, moved->span,
                     text_format(arena, "the weights `%s` are now `%s`", name, other));
        return false;
    }
    if (named == NULL) {
        report_weight(pair, name, rule->span, false);
        return false;
    }
    if (named->key.count != rule->key.count ||
        (same != NULL &&
         !digest_equal(digest_rule(arena, old, rule).key, digest_rule(arena, new, same).key))) {
        report_moved(pair, name, name, named->span,
                     text_format(arena, "the weights `%s` have other keys", name));
        return false;
    }
    return true;
}

static void compare_rules(const Pair *pair, const QiecDeduction *old, const QiecDeduction *new) {
    Rules old_rules = learnable_rules(pair->arena, old);
    Rules new_rules = learnable_rules(pair->arena, new);
    VECTOR_EACH (rule, &old->rules) {
        if (rule->is_learnable && !rule_fits(pair, old, rule, new, &new_rules)) {
            return;
        }
    }
    VECTOR_EACH (rule, &new->rules) {
        if (rule->is_learnable && map_get(&old_rules.by_name, rule->name) == NULL) {
            report_weight(pair, rule_weight(pair->arena, new, rule), rule->span, true);
            return;
        }
    }
}

// Entries, which go by their numbers.

typedef struct {
    const QiecDeduction *deduction;
    Digest *categories; // by pattern; zero until it is needed
    size_t line, offset, number;
} Cursor;

static Cursor cursor_of(Arena *arena, const QiecDeduction *deduction) {
    return (Cursor){deduction, .categories = ARENA_ARRAY(arena, Digest, deduction->patterns.count)};
}

// The line of the entry at hand; NULL past the last.
static const QiecLexiconLine *cursor_line(Cursor *cursor) {
    for (; cursor->line < cursor->deduction->lexicon.count; cursor->line++, cursor->offset = 0) {
        const QiecLexiconLine *line = &cursor->deduction->lexicon.items[cursor->line];
        if (cursor->offset < line->words.count * line->categories.count) {
            return line;
        }
    }
    return NULL;
}

typedef struct {
    const QiecLexiconLine *line; // NULL unless it is learnable
    const char *word;
    Digest category;
    size_t number;
} Word;

static Word cursor_take(Cursor *cursor) {
    const QiecLexiconLine *line = cursor_line(cursor);
    size_t offset = cursor->offset++;
    Word word = {.number = cursor->number++};
    if (line != NULL && line->is_learnable) {
        size_t pattern = line->categories.items[offset % line->categories.count];
        if (digest_equal(cursor->categories[pattern], (Digest){0})) {
            cursor->categories[pattern] = digest_pattern(cursor->deduction, pattern);
        }
        word.line = line;
        word.word = line->words.items[offset / line->categories.count];
        word.category = cursor->categories[pattern];
    }
    return word;
}

static bool same_word(Word left, Word right) {
    return text_equal(left.word, right.word) && digest_equal(left.category, right.category);
}

static const char *entry_weight(Arena *arena, const QiecDeduction *deduction, Word word) {
    return text_format(arena, "%s.lex.%zu", deduction->name, word.number);
}

typedef VECTOR(Word) Words;

static bool report_renumbering(const Pair *pair, const QiecDeduction *deduction, Words lost,
                               Words gained) {
    VECTOR_EACH (old, &lost) {
        VECTOR_EACH (new, &gained) {
            if (same_word(*old, *new)) {
                const char *before = entry_weight(pair->arena, deduction, *old);
                const char *after = entry_weight(pair->arena, deduction, *new);
                report_moved(
                    pair, before, after, new->line->span,
                    text_format(pair->arena, "a word's weight `%s` is now `%s`", before, after));
                return true;
            }
        }
    }
    return false;
}

// An entry that is edited in place keeps its weight's name.
static void compare_words(const Pair *pair, const QiecDeduction *old, const QiecDeduction *new) {
    Arena *arena = pair->arena;
    Cursor before = cursor_of(arena, old);
    Cursor after = cursor_of(arena, new);
    Words lost = {0};
    Words gained = {0};
    Word lone = {0};
    bool is_added = false;
    while ((cursor_line(&before) != NULL || cursor_line(&after) != NULL) &&
           lost.count + gained.count <= (size_t)2 * MOST_EDITED_ENTRIES) {
        Word left = cursor_take(&before);
        Word right = cursor_take(&after);
        if (same_word(left, right)) {
            continue;
        }
        if (left.line != NULL) {
            VECTOR_PUSH(arena, &lost, left);
        }
        if (right.line != NULL) {
            VECTOR_PUSH(arena, &gained, right);
        }
        if (lone.line == NULL && (left.line == NULL || right.line == NULL)) {
            is_added = left.line == NULL;
            lone = is_added ? right : left;
        }
    }
    if (report_renumbering(pair, new, lost, gained)) {
        return;
    }
    if (lone.line != NULL) {
        report_weight(pair, entry_weight(arena, new, lone), lone.line->span, is_added);
    } else if (gained.count > MOST_EDITED_ENTRIES) {
        const char *first = entry_weight(arena, new, gained.items[0]);
        report_moved(pair, first, first, gained.items[0].line->span,
                     text_format(arena, "over %d weights from `%s` on belong to other entries",
                                 MOST_EDITED_ENTRIES, first));
    }
}

static const QiecDeduction *find_deduction(const Contract *contract, const char *name) {
    VECTOR_EACH (deduction, &contract->learned) {
        if (text_equal((*deduction)->name, name)) {
            return *deduction;
        }
    }
    return NULL;
}

void compare_forms(Pair *pair) {
    compare_named_forms(pair);
    if (digest_equal(pair->old.fingerprint.whole, pair->new.fingerprint.whole)) {
        return;
    }
    VECTOR_EACH (old, &pair->old.learned) {
        const QiecDeduction *new = find_deduction(&pair->new, (*old)->name);
        if (new == NULL) {
            report_weight(pair, text_format(pair->arena, "%s.*", (*old)->name), (*old)->span,
                          false);
        } else {
            compare_rules(pair, *old, new);
            compare_words(pair, *old, new);
        }
    }
    VECTOR_EACH (new, &pair->new.learned) {
        if (find_deduction(&pair->old, (*new)->name) == NULL) {
            report_weight(pair, text_format(pair->arena, "%s.*", (*new)->name), (*new)->span, true);
        }
    }
}
