// The inside weight of each ordered item, one component at a time. No firing here weighs zero.
#include "machine/chart/cycle.h"
#include "machine/chart/log_sum.h"
#include "machine/chart/state.h"

static Item *ordered_item(const Chart *chart, size_t position) {
    return &chart->forest.items.items[chart->forest.order.items[position]];
}

static bool is_counting(const Chart *chart) {
    return chart->deduction->semiring == SEMIRING_COUNTING;
}

static bool fail_overflow(Chart *chart, Span span, const Item *item) {
    return evaluator_fail(
        chart->evaluator, span, "in the chart of `%s`, the %s of `%s` overflows %s",
        chart->deduction->name, is_counting(chart) ? "count" : "log weight",
        term_text(&chart->terms, item->term), is_counting(chart) ? "an Int" : "a Real");
}

// Sums

typedef struct {
    int64_t count;
    LogSum weight;
} Sum;

// False if it overflows.
static bool sum_add(const Chart *chart, Sum *sum, Entry term) {
    if (is_counting(chart)) {
        return !__builtin_add_overflow(sum->count, term.integer, &sum->count);
    }
    if (chart->deduction->semiring == SEMIRING_VITERBI) {
        sum->weight = (LogSum){term.real > sum->weight.top ? term.real : sum->weight.top, 1};
    } else {
        log_sum_add(&sum->weight, term.real);
    }
    return true;
}

static Entry sum_total(const Chart *chart, Sum sum) {
    return is_counting(chart) ? (Entry){.integer = sum.count}
                              : (Entry){.real = log_sum_total(sum.weight)};
}

static bool sum_firings(Chart *chart, Item *item) {
    const Item *items = chart->forest.items.items;
    Sum sum = {.weight = LOG_SUM_EMPTY};
    Firing firing;
    for (RowCursor cursor = rows_open(item->firings); next_firing(chart, &cursor, &firing);) {
        Entry product = firing.source->weight;
        bool fits = true;
        for (size_t i = 0; i < firing.source->premise_count; i++) {
            fits &= semiring_multiply(chart, &product, items[firing.premises[i]].inside);
        }
        if (!fits || !sum_add(chart, &sum, product)) {
            return fail_overflow(chart, source_span(chart, firing.source), item);
        }
    }
    item->inside = sum_total(chart, sum);
    return true;
}

// Cycles

static bool is_inside(const Chart *chart, Component component, Id item) {
    return chart->forest.positions[item] >= component.start;
}

// A rule that makes the item from another of its component.
static const QiecRule *rule_on_cycle(const Chart *chart, Component component, const Item *item) {
    Firing firing;
    for (RowCursor cursor = rows_open(item->firings); next_firing(chart, &cursor, &firing);) {
        for (size_t i = 0; i < firing.source->premise_count; i++) {
            if (is_inside(chart, component, firing.premises[i])) {
                return firing.source->rule;
            }
        }
    }
    return NULL;
}

// Premises from earlier components go into the coefficient. False if that overflows.
static bool make_monomial(Chart *chart, Component component, Firing firing, Monomial *monomial) {
    Id unknowns[LIMIT_PREMISES];
    size_t degree = 0;
    Entry product = firing.source->weight;
    for (size_t i = 0; i < firing.source->premise_count; i++) {
        Id premise = firing.premises[i];
        if (is_inside(chart, component, premise)) {
            unknowns[degree++] = chart->forest.positions[premise] - component.start;
        } else {
            product.real += chart->forest.items.items[premise].inside.real;
        }
    }
    *monomial = (Monomial){
        product.real, arena_copy(&chart->budget.scratch, unknowns, degree, sizeof(Id)), degree};
    return product.real < INFINITY;
}

static CycleOutcome solve_component(Chart *chart, Component component) {
    Arena *arena = &chart->budget.scratch;
    size_t size = component.end - component.start;
    Polynomial *sides = ARENA_ARRAY(arena, Polynomial, size);
    for (size_t i = 0; i < size; i++) {
        Firing firing;
        for (RowCursor cursor = rows_open(ordered_item(chart, component.start + i)->firings);
             next_firing(chart, &cursor, &firing);) {
            Monomial monomial;
            if (!budget_spend(&chart->budget, 1)) {
                return CYCLE_OVER_BUDGET;
            }
            if (!make_monomial(chart, component, firing, &monomial)) {
                return CYCLE_OVERFLOWS;
            }
            VECTOR_PUSH(arena, &sides[i], monomial);
        }
    }
    Cycle cycle = {sides, size, &chart->budget};
    double *solution = ARENA_ARRAY(arena, double, size);
    CycleOutcome outcome = chart->deduction->semiring == SEMIRING_VITERBI
                               ? cycle_solve_best(cycle, solution)
                               : cycle_solve_sum(cycle, solution);
    for (size_t i = 0; i < size; i++) {
        ordered_item(chart, component.start + i)->inside.real = solution[i];
    }
    arena_free(arena);
    return outcome;
}

static bool sum_cycle(Chart *chart, Component component) {
    static const char *const REASONS[] = {
        [SEMIRING_LOG_PROB] = "the weights of its derivations have no finite sum",
        [SEMIRING_VITERBI] = "its derivations gain weight without end",
        [SEMIRING_COUNTING] = "so has infinitely many derivations",
    };
    const Item *item = ordered_item(chart, component.end - 1);
    const QiecRule *rule = rule_on_cycle(chart, component, item);
    chart->budget.place = rule->span;
    switch (is_counting(chart) ? CYCLE_DIVERGES : solve_component(chart, component)) {
    case CYCLE_SOLVED:
        return true;
    case CYCLE_DIVERGES:
        return evaluator_fail(chart->evaluator, rule->span,
                              "the chart of `%s` diverges: `%s` depends on itself through the rule "
                              "`%s`, and %s",
                              chart->deduction->name, term_text(&chart->terms, item->term),
                              rule->name, REASONS[chart->deduction->semiring]);
    case CYCLE_OVERFLOWS:
        return fail_overflow(chart, rule->span, item);
    case CYCLE_OVER_BUDGET:
        break;
    }
    return false;
}

bool sum_goals(Chart *chart, Entry *total) {
    const Forest *forest = &chart->forest;
    if (chart->deduction->semiring == SEMIRING_BOOLEAN) {
        total->integer = forest->goals.count > 0;
        return true;
    }
    VECTOR_EACH (component, &forest->components) {
        if (!(component->is_cyclic ? sum_cycle(chart, *component)
                                   : sum_firings(chart, ordered_item(chart, component->start)))) {
            return false;
        }
    }
    Sum sum = {.weight = LOG_SUM_EMPTY};
    VECTOR_EACH (goal, &forest->goals) {
        if (!sum_add(chart, &sum, forest->items.items[*goal].inside)) {
            return evaluator_fail(chart->evaluator, chart->deduction->span,
                                  "in the chart of `%s`, the count of all goals overflows an Int",
                                  chart->deduction->name);
        }
    }
    *total = sum_total(chart, sum);
    return true;
}
