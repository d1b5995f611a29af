// The log weights of rules and entries. A name is read only once a goal depends on it.
#include "machine/chart/log_sum.h"
#include "machine/chart/state.h"
#include "machine/special.h"

static const char *excess_text(double weight) {
    return isnan(weight) ? "nan" : "inf";
}

bool check_log_weight(Chart *chart, const QiecValue *value, Tensor weights, size_t position) {
    double weight = weights.entries[position].real;
    return weight < INFINITY || chart->weights.source.only_names ||
           evaluator_fail(chart->evaluator, value->span,
                          "a log weight must be finite or -inf, but %s is %s",
                          evaluator_entry_name(chart->evaluator, value, weights.shape, position),
                          excess_text(weight));
}

// Names

static Buffer *start_name(Chart *chart, const char *kind) {
    Buffer *name = &chart->weights.name;
    buffer_truncate(name, 0);
    buffer_add(name, chart->deduction->name);
    buffer_add(name, kind);
    return name;
}

static bool read_name(Chart *chart, double *weight) {
    Weights *weights = &chart->weights;
    Arena *arena = &chart->budget.lasting;
    const char *name = buffer_text(&weights->name);
    const double *known = map_get(&weights->known, name);
    if (known == NULL) {
        double read = weights->source.read(weights->source.context, name);
        known = ARENA_MAKE(arena, double, weights->source.only_names ? 0 : read);
        map_put(arena, &weights->known, text_copy(arena, name, weights->name.size), known);
    }
    *weight = *known;
    return *weight < INFINITY ||
           evaluator_fail(chart->evaluator, chart->budget.place,
                          "a log weight must be finite or -inf, but `%s` is %s", name,
                          excess_text(*weight));
}

static bool read_entry(Chart *chart, Id production, double *weight) {
    buffer_add_integer(start_name(chart, ".lex."),
                       (int64_t)(production - chart->deduction->rules.count));
    return read_name(chart, weight);
}

static bool read_rule(Chart *chart, const QiecRule *rule, Id key, double *weight) {
    Buffer *name = start_name(chart, ".rule.");
    buffer_add(name, rule->name);
    buffer_add_character(name, ':');
    for (size_t i = 1; key != NO_ID && i < tuples_width(&chart->keys, key); i++) {
        Id term = tuples_words(&chart->keys, key)[i];
        buffer_add(name, i > 1 ? "|" : "");
        if (!term_show(&chart->terms, term, LIMIT_WEIGHT_NAME_BYTES, name)) {
            return budget_refuse(&chart->budget,
                                 "takes names of up to %d bytes, but the weight of `%s` for `%s` "
                                 "has a longer one",
                                 LIMIT_WEIGHT_NAME_BYTES, rule->name,
                                 term_text(&chart->terms, term));
        }
    }
    return read_name(chart, weight);
}

// Rules

static bool weigh_rule(Chart *chart, const QiecRule *rule, Id key, double *total) {
    *total = 0;
    for (;; rule = &chart->deduction->rules.items[rule->parent]) {
        double own = 0;
        if (!budget_spend(&chart->budget, 1) ||
            (rule->is_learnable && !read_rule(chart, rule, key, &own))) {
            return false;
        }
        *total += rule->is_learnable && rule->is_bounded
                      ? chart->weights.bounded_share - special_softplus(own)
                      : own;
        if (!rule->has_parent) {
            return true;
        }
    }
}

// Groups

static bool read_production(Chart *chart, Id production, double *weight) {
    const QiecDeduction *deduction = chart->deduction;
    *weight = 0;
    if (!chart->weights.is_learnable[production]) {
        return true;
    }
    return production < deduction->rules.count
               ? read_rule(chart, &deduction->rules.items[production], NO_ID, weight)
               : read_entry(chart, production, weight);
}

static bool normalize_group(Chart *chart, const QiecProductionGroup *group) {
    double *weights = chart->weights.in_group;
    LogSum sum = LOG_SUM_EMPTY;
    VECTOR_EACH (production, &group->productions) {
        if (!budget_spend(&chart->budget, 1) ||
            !read_production(chart, (Id)*production, &weights[*production])) {
            return false;
        }
        log_sum_add(&sum, weights[*production]);
    }
    if (sum.top == -INFINITY) {
        return evaluator_fail(chart->evaluator, chart->budget.place,
                              "the productions of `%s` cannot be normalised: all weigh -inf",
                              group->label);
    }
    VECTOR_EACH (production, &group->productions) {
        weights[*production] = (weights[*production] - sum.top) - log(sum.scaled);
    }
    return true;
}

static void open_groups(Chart *chart) {
    const QiecDeduction *deduction = chart->deduction;
    Weights *weights = &chart->weights;
    Arena *arena = &chart->budget.lasting;
    size_t count = deduction->rules.count + qiec_entry_count(deduction);
    weights->group_of = ARENA_ARRAY(arena, Id, count);
    weights->in_group = ARENA_ARRAY(arena, double, count);
    weights->is_learnable = ARENA_ARRAY(arena, bool, count);
    for (Id group = 0; group < deduction->groups.count; group++) {
        VECTOR_EACH (production, &deduction->groups.items[group].productions) {
            weights->group_of[*production] = group;
            weights->in_group[*production] = NAN;
        }
    }
    bool *is_learnable = weights->is_learnable;
    VECTOR_EACH (rule, &deduction->rules) {
        *is_learnable++ = rule->is_learnable;
    }
    VECTOR_EACH (line, &deduction->lexicon) {
        for (size_t i = 0; i < line->words.count * line->categories.count; i++) {
            *is_learnable++ = line->is_learnable;
        }
    }
}

bool weights_open(Chart *chart, WeightSource source, const QiecDerive *derive,
                  const Tensor *given) {
    const QiecDeduction *deduction = chart->deduction;
    chart->weights = (Weights){.source = source,
                               .name.arena = &chart->budget.lasting,
                               .bounded_share = -log((double)qiec_bounded_rule_count(deduction))};
    if (deduction->groups.count == 0) {
        return true;
    }
    open_groups(chart);
    for (size_t group = 0; group < derive->given.count; group++) {
        const size_t *productions = deduction->groups.items[group].productions.items;
        for (size_t i = 0; i < given[group].count; i++) {
            if (!check_log_weight(chart, derive->given.items[group], given[group], i)) {
                return false;
            }
            chart->weights.in_group[productions[i]] = given[group].entries[i].real;
        }
    }
    return true;
}

// Sources

static bool weigh_source(Chart *chart, Source *source) {
    const QiecProductionGroup *groups = chart->deduction->groups.items;
    const Weights *weights = &chart->weights;
    double *weight = &source->weight.real;
    chart->budget.place = source_span(chart, source);
    source->is_weighed = true;
    if (weights->in_group != NULL) {
        bool is_known = !isnan(weights->in_group[source->production]) ||
                        normalize_group(chart, &groups[weights->group_of[source->production]]);
        *weight = weights->in_group[source->production];
        return is_known;
    }
    if (source->rule != NULL) {
        return weigh_rule(chart, source->rule, source->key, weight);
    }
    return !source->line->is_learnable || read_entry(chart, source->production, weight);
}

bool weigh_sources(Chart *chart, bool *has_zero) {
    *has_zero = false;
    VECTOR_EACH (item, &chart->forest.order) {
        Firing firing;
        for (RowCursor cursor = rows_open(chart->forest.items.items[*item].firings);
             next_firing(chart, &cursor, &firing);) {
            if (!firing.source->is_weighed && !weigh_source(chart, firing.source)) {
                return false;
            }
            *has_zero |= source_is_zero(chart, firing.source);
        }
    }
    return true;
}
