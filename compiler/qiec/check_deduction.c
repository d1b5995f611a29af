// Deductions, and the term that evaluates one. The chart trusts all that is shown here.
#include "base/limits.h"
#include "qiec/checker.h"

typedef struct {
    size_t height, size; // written out as a tree
    bool has_variable;
} Measure;

typedef enum { HOLDS_NOTHING, HOLDS_POSITION, HOLDS_ITEM } Holding;

typedef struct {
    Checker *checker;
    const QiecDeduction *deduction;
    Measure *measures; // of each pattern
} Review;

static bool require(const Review *review, bool holds, const char *rule) {
    return check_rule(review->checker, holds, review->deduction->span, rule);
}

// Items

static bool is_position(const QiecType *type) {
    return qiec_type_is_scalar(type, ELEMENT_INT);
}

static bool is_item(const QiecDeduction *deduction, const QiecType *type) {
    return qiec_type_is_scalar(type, ELEMENT_DATA) && type->data == deduction->item;
}

static bool is_constructor(const QiecDeduction *deduction, const QiecSignature *constructor) {
    return constructor != NULL && qiec_signatures_have(deduction->item->constructors, constructor);
}

static bool check_item(const Review *review) {
    const QiecDeduction *deduction = review->deduction;
    const QiecData *item = deduction->item;
    bool fits = deduction->name != NULL && item != NULL && item->parameters.count == 0 &&
                item->indices.count == 0 && item->constructors.count == deduction->symbols.count;
    for (size_t i = 0; fits && i < deduction->symbols.count; i++) {
        const QiecSignature *constructor = item->constructors.items[i];
        fits = deduction->symbols.items[i] != NULL && constructor->position == i &&
               constructor->binders.count == 0;
        VECTOR_EACH (field, &constructor->parameters) {
            fits &= is_position(*field) || is_item(deduction, *field);
        }
    }
    return require(review, fits, "an item has a symbol, and its fields are Ints or items");
}

static bool is_chart_span(const QiecDeduction *deduction, const QiecSignature *span) {
    size_t count = span != NULL ? span->parameters.count : 0;
    bool fits = count == 3 || count == 4;
    for (size_t i = 0; fits && i < count; i++) {
        const QiecType *field = span->parameters.items[i];
        fits = i < 2 ? is_position(field) : is_item(deduction, field);
    }
    return fits;
}

static bool check_named_constructors(const Review *review) {
    const QiecDeduction *deduction = review->deduction;
    const QiecSignature *span = deduction->span_constructor;
    const QiecSignature *named[] = {span, deduction->bound_constructor, deduction->start};
    bool fit = deduction->has_start || deduction->start == NULL;
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        fit &= named[i] == NULL || is_constructor(deduction, named[i]);
    }
    return require(review, fit, "a deduction names only constructors of its items") &&
           require(review,
                   deduction->has_lexicon
                       ? is_chart_span(deduction, span)
                       : span == NULL || (span->parameters.count >= 3 &&
                                          is_item(deduction, span->parameters.items[2])),
                   "a span has a category, and with a lexicon two positions before it");
}

// Patterns

static bool measure_pattern(const Review *review, size_t position) {
    const QiecDeduction *deduction = review->deduction;
    const QiecPattern *pattern = &deduction->patterns.items[position];
    Measure *measure = &review->measures[position];
    *measure = (Measure){1, 1, pattern->kind == PATTERN_VARIABLE};
    if (pattern->kind != PATTERN_ITEM) {
        return pattern->arguments.count == 0 && pattern->number <= INT64_MAX;
    }
    if (!is_constructor(deduction, pattern->constructor) ||
        pattern->arguments.count != pattern->constructor->parameters.count) {
        return false;
    }
    for (size_t i = 0; i < pattern->arguments.count; i++) {
        size_t argument = pattern->arguments.items[i];
        QiecPatternKind misfit =
            is_position(pattern->constructor->parameters.items[i]) ? PATTERN_ITEM : PATTERN_INTEGER;
        if (argument >= position || deduction->patterns.items[argument].kind == misfit) {
            return false;
        }
        Measure part = review->measures[argument];
        measure->height = part.height < measure->height ? measure->height : part.height + 1;
        measure->size += part.size;
        measure->has_variable |= part.has_variable;
    }
    return measure->height <= LIMIT_EXPRESSION_DEPTH && measure->size <= LIMIT_PATTERN_SIZE;
}

static bool check_patterns(const Review *review) {
    bool fit = true;
    for (size_t i = 0; fit && i < review->deduction->patterns.count; i++) {
        fit = measure_pattern(review, i);
    }
    return require(review, fit,
                   "a pattern fills its constructor's fields with earlier ones, within the limits");
}

static bool is_item_pattern(const QiecDeduction *deduction, size_t position) {
    return position < deduction->patterns.count &&
           deduction->patterns.items[position].kind != PATTERN_INTEGER;
}

// Rules

typedef struct {
    Holding *holdings;
    size_t count;
    bool may_bind;
} Variables;

static bool variables_fit(const Review *review, Variables variables, size_t position,
                          Holding wanted) {
    const QiecPattern *pattern = &review->deduction->patterns.items[position];
    if (pattern->kind == PATTERN_VARIABLE) {
        if (pattern->number >= variables.count) {
            return false;
        }
        Holding *holding = &variables.holdings[pattern->number];
        *holding = variables.may_bind && *holding == HOLDS_NOTHING ? wanted : *holding;
        return *holding == wanted;
    }
    bool fit = true;
    for (size_t i = 0;
         fit && review->measures[position].has_variable && i < pattern->arguments.count; i++) {
        fit = variables_fit(review, variables, pattern->arguments.items[i],
                            is_position(pattern->constructor->parameters.items[i]) ? HOLDS_POSITION
                                                                                   : HOLDS_ITEM);
    }
    return fit;
}

// Each variable of the key is struck off, so that only positions may be left.
static bool key_fits(const QiecRule *rule, Variables variables) {
    VECTOR_EACH (number, &rule->key) {
        if (*number >= variables.count || variables.holdings[*number] != HOLDS_ITEM) {
            return false;
        }
        variables.holdings[*number] = HOLDS_POSITION;
    }
    bool fits = true;
    for (size_t i = 0; i < variables.count; i++) {
        fits &= variables.holdings[i] == HOLDS_POSITION;
    }
    return fits;
}

static bool rule_fits(const Review *review, const QiecRule *rule) {
    const QiecDeduction *deduction = review->deduction;
    size_t size = 0;
    VECTOR_EACH (premise, &rule->premises) {
        if (!is_item_pattern(deduction, *premise)) {
            return false;
        }
        size += review->measures[*premise].size;
    }
    if (rule->name == NULL || size == 0 || rule->variable_count > size ||
        !is_item_pattern(deduction, rule->conclusion)) {
        return false;
    }
    Arena *arena = review->checker->arena;
    Variables variables = {ARENA_ARRAY(arena, Holding, rule->variable_count), rule->variable_count,
                           true};
    bool fits = true;
    VECTOR_EACH (premise, &rule->premises) {
        fits = fits && variables_fit(review, variables, *premise, HOLDS_ITEM);
    }
    variables.may_bind = false;
    return fits && variables_fit(review, variables, rule->conclusion, HOLDS_ITEM) &&
           key_fits(rule, variables);
}

static bool check_rules(const Review *review) {
    const QiecDeduction *deduction = review->deduction;
    VECTOR_EACH (rule, &deduction->rules) {
        bool fits =
            rule_fits(review, rule) && (!rule->has_parent || rule->parent < deduction->rules.count);
        if (!check_rule(review->checker, fits, rule->span,
                        "a rule's premises bind all its variables, each as a position or as an "
                        "item, and its key lists the latter")) {
            return false;
        }
    }
    return require(review, qiec_find_parent_cycle(review->checker->arena, deduction) == NULL,
                   "the parents of rules form no cycle");
}

// Lexicon and groups

static bool is_ground_item(const Review *review, size_t position) {
    return is_item_pattern(review->deduction, position) && !review->measures[position].has_variable;
}

static bool check_lexicon(const Review *review) {
    const QiecDeduction *deduction = review->deduction;
    bool fits = deduction->has_lexicon || deduction->lexicon.count == 0;
    for (size_t i = 0; fits && i < deduction->lexicon.count; i++) {
        const QiecLexiconLine *line = &deduction->lexicon.items[i];
        fits = !qiec_has_forms(deduction) || is_ground_item(review, line->form);
        VECTOR_EACH (word, &line->words) {
            fits &= *word != NULL;
        }
        VECTOR_EACH (category, &line->categories) {
            fits &= is_ground_item(review, *category);
        }
    }
    return require(review, fits && qiec_entry_count(deduction) <= LIMIT_LEXICON_ENTRIES,
                   "an entry is a word and items without variables, and there are not too many");
}

static bool check_groups(const Review *review) {
    const QiecDeduction *deduction = review->deduction;
    if (deduction->groups.count == 0) {
        return true;
    }
    size_t total = deduction->rules.count + qiec_entry_count(deduction);
    size_t count = 0;
    bool *is_taken = ARENA_ARRAY(review->checker->arena, bool, total);
    bool fit = deduction->has_lexicon && qiec_semiring_reads_weights(deduction->semiring);
    VECTOR_EACH (rule, &deduction->rules) {
        fit &= rule->key.count == 0 && !rule->is_bounded && !rule->has_parent;
    }
    VECTOR_EACH (group, &deduction->groups) {
        const size_t *members = group->productions.items;
        fit &= group->label != NULL && group->productions.count > 0;
        for (size_t i = 0; fit && i < group->productions.count; i++, count++) {
            fit = members[i] < total && !is_taken[members[i]] &&
                  (i == 0 || members[i - 1] < members[i]);
            if (fit) {
                is_taken[members[i]] = true;
            }
        }
    }
    return require(review, fit && count == total,
                   "groups share out the productions of a weighted grammar with plain rules");
}

static bool check_deduction(Checker *checker, const QiecDeduction *deduction) {
    if (map_get(&checker->deductions, deduction->name) == deduction) {
        return true;
    }
    map_put(checker->arena, &checker->deductions, deduction->name, deduction);
    Review review = {checker, deduction,
                     ARENA_ARRAY(checker->arena, Measure, deduction->patterns.count)};
    return check_item(&review) && check_named_constructors(&review) && check_patterns(&review) &&
           check_rules(&review) && check_lexicon(&review) && check_groups(&review);
}

// The term

static bool input_fits(const QiecDerive *derive) {
    const QiecDeduction *deduction = derive->deduction;
    const QiecType *input = derive->input->type;
    if (!qiec_shape_has_rank(input->shape)) {
        return false;
    }
    if (deduction->has_lexicon) {
        return derive->weights == NULL && input->element == ELEMENT_STRING &&
               (input->shape.rank == 1 || input->shape.rank == 2);
    }
    return derive->weights != NULL && input->element == ELEMENT_DATA &&
           input->data == deduction->item && input->shape.rank == 1 &&
           derive->weights->type->element == qiec_semiring_carrier(deduction->semiring) &&
           qiec_shape_equal(derive->weights->type->shape, input->shape);
}

static bool given_fit(const QiecDerive *derive) {
    const QiecDeduction *deduction = derive->deduction;
    bool fit = derive->given.count == 0 || derive->given.count == deduction->groups.count;
    for (size_t i = 0; fit && i < derive->given.count; i++) {
        const QiecType *type = derive->given.items[i]->type;
        fit = type->element == ELEMENT_REAL && type->shape.rank == 1 &&
              type->shape.items[0]->size == (int64_t)deduction->groups.items[i].productions.count;
    }
    return fit;
}

const QiecType *check_derive(Checker *checker, const QiecTerm *term, Effects *effects) {
    const QiecDerive *derive = term->derive;
    bool is_whole = derive->deduction != NULL && derive->input != NULL;
    check_rule(checker, is_whole, term->span, "a derivation has a deduction and an input");
    if (!is_whole || !check_deduction(checker, derive->deduction)) {
        return NULL;
    }
    check_value(checker, derive->input);
    check_values(checker, (QiecValues){&derive->weights, derive->weights != NULL});
    check_values(checker, derive->given);
    check_rule(checker, input_fits(derive), term->span,
               "a derivation starts from words, or else from items and their weights");
    check_rule(checker, given_fit(derive), term->span,
               "given weights are a Real vector for each group");
    const QiecInstance *instance = term->instance;
    bool reads = derive->given.count == 0 && qiec_deduction_is_learned(derive->deduction);
    if (check_rule(checker,
                   reads ? instance != NULL && qiec_instance_is(instance, "Param")
                         : instance == NULL,
                   term->span, "a derivation has a `Param` just if it reads learned weights") &&
        reads && check_instance(checker, term)) {
        effects_add(checker->arena, effects, instance);
    }
    return qiec_scalar_type(qiec_semiring_carrier(derive->deduction->semiring));
}
