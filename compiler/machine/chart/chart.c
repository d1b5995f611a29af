#include "machine/chart/chart.h"

#include "machine/chart/state.h"

static void clear_forest(Chart *chart) {
    VECTOR_EACH (item, &chart->forest.items) {
        chart->terms.facts.items[item->term].item = NO_ID;
    }
    chart->forest = (Forest){0};
    arena_free(&chart->budget.sentence);
}

// Weights are read only once the goals are known to need them. If some turn out to be zero, the
// chart is built again without them, so that no cycle is summed which only a zero leads to or from.
static bool build_forest(Chart *chart) {
    for (bool has_zero = true; has_zero;) {
        clear_forest(chart);
        if (!saturate(chart)) {
            return false;
        }
        order_items(chart);
        has_zero = false;
        if (has_log_weights(chart) && !weigh_sources(chart, &has_zero)) {
            return false;
        }
    }
    return true;
}

// Of the axioms that have been added.
static bool derive_total(Chart *chart, Entry *total) {
    *total = semiring_zero(chart);
    return build_forest(chart) && (chart->weights.source.only_names || sum_goals(chart, total));
}

static void forget_sentence(Chart *chart, size_t term_count) {
    clear_forest(chart);
    terms_truncate(&chart->terms, term_count);
    tuples_truncate(&chart->keys, 0);
    chart->axioms.count = 0;
    chart->sources.count = chart->deduction->rules.count;
    chart->budget.steps = 0;
}

static bool derive_sentences(Chart *chart, Tensor tokens, Entry *product) {
    size_t count = tokens.shape.rank == 1 ? 1 : tokens.shape.extents[0];
    size_t term_count = chart->terms.facts.count;
    index_lexicon(chart);
    *product = semiring_one(chart);
    for (size_t i = 0; i < count; i++) {
        Entry total;
        forget_sentence(chart, term_count);
        if (!add_word_axioms(chart, tensor_block(tokens, 1, i)) || !derive_total(chart, &total)) {
            return false;
        }
        if (!semiring_multiply(chart, product, total)) {
            return evaluator_fail(
                chart->evaluator, chart->span,
                "the product of `%s` over its sentences overflows at sentence %zu",
                chart->deduction->name, i);
        }
    }
    return true;
}

static void add_rule_sources(Chart *chart) {
    for (Id i = 0; i < chart->deduction->rules.count; i++) {
        const QiecRule *rule = &chart->deduction->rules.items[i];
        VECTOR_PUSH(&chart->budget.lasting, &chart->sources,
                    (Source){.rule = rule,
                             .production = i,
                             .premise_count = (Id)rule->premises.count,
                             .key = NO_ID,
                             .weight = semiring_one(chart)});
    }
}

static bool derive(Chart *chart, const QiecDerive *operands, WeightSource source, Entry *total) {
    Evaluator *evaluator = chart->evaluator;
    Tensor input;
    Tensor weights = {0};
    if (!evaluate(evaluator, operands->input, &input) ||
        (operands->weights != NULL && !evaluate(evaluator, operands->weights, &weights))) {
        return false;
    }
    const Tensor *given = evaluate_each(evaluator, operands->given);
    chart->terms = terms_open(&chart->budget.lasting, chart->deduction);
    chart->keys.arena = &chart->budget.lasting;
    add_rule_sources(chart);
    if (given == NULL || !weights_open(chart, source, operands, given) ||
        !plan_rules(&chart->budget, &chart->terms, &chart->plan)) {
        return false;
    }
    return chart->deduction->has_lexicon
               ? derive_sentences(chart, input, total)
               : add_item_axioms(chart, operands, input, weights) && derive_total(chart, total);
}

bool chart_derive(Evaluator *evaluator, const QiecTerm *term, WeightSource weights, uint64_t *fuel,
                  Tensor *result) {
    const QiecDeduction *deduction = term->derive->deduction;
    Chart chart = {.deduction = deduction,
                   .carrier = qiec_semiring_carrier(deduction->semiring),
                   .span = term->span,
                   .evaluator = evaluator,
                   .budget = {.diagnostics = evaluator->diagnostics, .deduction = deduction->name}};
    chart.budget.fuel = fuel;
    *result = tensor_make(evaluator->arena, chart.carrier, (Extents){0});
    bool reads_names = term->derive->given.count == 0 && qiec_deduction_is_learned(deduction);
    bool is_derived = (weights.only_names && !reads_names) ||
                      derive(&chart, term->derive, weights, result->entries);
    if (weights.only_names) {
        *result->entries = semiring_zero(&chart);
    }
    budget_free(&chart.budget);
    return is_derived;
}
