// `normalize=lhs`: productions are grouped by their left-hand sides, which must be known now.
#include "base/limits.h"
#include "elab/grammar/reader.h"

typedef struct {
    size_t position;
    bool is_category; // and not a whole item
    Map words;
} Group;

typedef struct {
    Draft *draft;
    Map by_label;
    Group **by_pattern; // for categories, which many entries share
} Grouping;

// What joins the arguments of a slash or a product; NULL for any other symbol.
static const char *infix_of(Arena *arena, const char *symbol, size_t arity) {
    if (arity == 2 && text_among(symbol, "fwd_slash bwd_slash")) {
        return symbol[0] == 'f' ? "/" : "\\";
    }
    bool is_product = arity > 1 && text_starts_with(symbol, "product") &&
                      text_equal(symbol, text_format(arena, "product%zu", arity));
    return is_product ? " * " : NULL;
}

static void add_label(Buffer *out, const QiecDeduction *deduction, size_t position,
                      bool is_operand) {
    const QiecPattern *pattern = &deduction->patterns.items[position];
    if (pattern->kind != PATTERN_ITEM) {
        buffer_add(out, "_");
        return;
    }
    const char *symbol = deduction->symbols.items[pattern->constructor->position];
    const char *infix = infix_of(out->arena, symbol, pattern->arguments.count);
    bool is_enclosed = infix != NULL ? is_operand : pattern->arguments.count > 0;
    buffer_format(out, "%s%s", infix == NULL ? symbol : "", is_enclosed ? "(" : "");
    for (size_t i = 0; i < pattern->arguments.count; i++) {
        buffer_add(out, i == 0 ? "" : infix != NULL ? infix : ", ");
        add_label(out, deduction, pattern->arguments.items[i], infix != NULL);
    }
    buffer_add(out, is_enclosed ? ")" : "");
}

static Group *find_group(Grouping *grouping, size_t pattern, bool is_category, Span span) {
    Draft *draft = grouping->draft;
    Buffer out = {.arena = draft->arena};
    add_label(&out, draft->deduction, pattern, false);
    const char *label = buffer_text(&out);
    Group *group = map_get(&grouping->by_label, label);
    if (group == NULL) {
        group = ARENA_MAKE(draft->arena, Group, draft->deduction->groups.count,
                           .is_category = is_category);
        map_put(draft->arena, &grouping->by_label, label, group);
        VECTOR_PUSH(draft->arena, &draft->deduction->groups, (QiecProductionGroup){.label = label});
    }
    if (group->is_category != is_category) {
        diagnose_error(draft->diagnostics, span, "normalize-lhs",
                       "`%s` is the left-hand side of a span and also of a whole item, so it "
                       "would label two groups",
                       label);
        return NULL;
    }
    return group;
}

static void join_group(const Draft *draft, const Group *group, size_t production) {
    VECTOR_PUSH(draft->arena, &draft->deduction->groups.items[group->position].productions,
                production);
}

static bool group_rule(Grouping *grouping, size_t position) {
    const QiecDeduction *deduction = grouping->draft->deduction;
    const QiecRule *rule = &deduction->rules.items[position];
    const char *obstacle = rule->key.count > 0 ? "has a variable that is no position"
                           : rule->is_bounded  ? "is `bounded`"
                           : rule->has_parent  ? "has a `parent`"
                                               : NULL;
    if (obstacle != NULL) {
        diagnose_error(
            grouping->draft->diagnostics, rule->span, "normalize-lhs",
            "under `normalize=lhs` a rule is one production with one weight, but `%s` %s",
            rule->name, obstacle);
        return false;
    }
    const QiecPattern *conclusion = &deduction->patterns.items[rule->conclusion];
    bool is_span = conclusion->constructor == deduction->span_constructor;
    const Group *group = find_group(
        grouping, is_span ? conclusion->arguments.items[2] : rule->conclusion, is_span, rule->span);
    if (group != NULL) {
        join_group(grouping->draft, group, position);
    }
    return group != NULL;
}

static bool group_entry(Grouping *grouping, Span span, const char *word, size_t category,
                        size_t production) {
    const Draft *draft = grouping->draft;
    Group **group = &grouping->by_pattern[category];
    if (*group == NULL && (*group = find_group(grouping, category, true, span)) == NULL) {
        return false;
    }
    if (map_get(&(*group)->words, word) != NULL) {
        diagnose_error(draft->diagnostics, span, "normalize-lhs",
                       "under `normalize=lhs` a word is one production of its category, but `%s` "
                       "has \"%s\" twice",
                       draft->deduction->groups.items[(*group)->position].label, word);
        return false;
    }
    map_put(draft->arena, &(*group)->words, word, word);
    join_group(draft, *group, production);
    return true;
}

static bool group_lexicon(Grouping *grouping) {
    const QiecDeduction *deduction = grouping->draft->deduction;
    size_t production = deduction->rules.count;
    VECTOR_EACH (line, &deduction->lexicon) {
        VECTOR_EACH (word, &line->words) {
            VECTOR_EACH (category, &line->categories) {
                if (!group_entry(grouping, line->span, *word, *category, production++)) {
                    return false;
                }
            }
        }
    }
    return true;
}

static const char *find_want(const Reader *reader) {
    const QiecDeduction *deduction = reader->draft.deduction;
    if (!qiec_semiring_reads_weights(deduction->semiring)) {
        return "a semiring that reads weights: `LogProb` or `Viterbi`";
    }
    if (!deduction->has_lexicon ||
        options_find(reader->syntax->deduction.options, "axioms") != NULL) {
        return "a lexicon, and no other `axioms`";
    }
    return reader->has_forms ? "spans without forms, and so no `binders`" : NULL;
}

bool read_groups(Reader *reader, const Syntax *option) {
    Draft *draft = &reader->draft;
    const QiecDeduction *deduction = draft->deduction;
    const char *want = find_want(reader);
    if (want != NULL) {
        diagnose_error(draft->diagnostics, option->span, "normalize-lhs",
                       "`normalize=lhs` needs %s", want);
        return false;
    }
    if (deduction->rules.count + reader->entry_count > LIMIT_PRODUCTIONS) {
        diagnose_error(draft->diagnostics, option->span, "lexicon-limit",
                       "`normalize=lhs` takes at most %d rules and entries", LIMIT_PRODUCTIONS);
        return false;
    }
    Grouping grouping = {draft, .by_pattern =
                                    ARENA_ARRAY(draft->arena, Group *, deduction->patterns.count)};
    bool is_grouped = true;
    for (size_t i = 0; i < deduction->rules.count; i++) {
        is_grouped &= group_rule(&grouping, i);
    }
    return group_lexicon(&grouping) && is_grouped;
}
