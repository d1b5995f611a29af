// Calls are inlined, so n programs that each call the one before twice come to 2^n steps. This
// measures the entry first, in time linear in the source.
#include "base/limits.h"
#include "ir/lowering.h"

typedef struct {
    size_t size;  // steps and operations once inlined; it stops growing past the limit
    size_t depth; // of calls and blocks inside one another
} Cost;

typedef struct {
    Arena *arena;
    Map costs; // by the name of a computation
    const QiecTerm *obstacle;
} Budget;

static size_t values_size(QiecValues values);

static size_t value_size(const QiecValue *value) {
    return value == NULL ? 0 : 1 + values_size(value->operands);
}

static size_t values_size(QiecValues values) {
    size_t size = 0;
    for (size_t i = 0; i < values.count; i++) {
        size += value_size(values.items[i]);
    }
    return size;
}

static size_t own_size(const QiecTerm *term) {
    switch (term->kind) {
    case TERM_LET:
    case TERM_SCORE:
        return value_size(term->value);
    case TERM_SAMPLE:
        return values_size(term->sample->arguments);
    case TERM_OBSERVE:
        return values_size(term->observe->draw.arguments) + value_size(term->observe->value);
    case TERM_MARGINALIZE:
        return values_size(term->marginalize->prior.arguments);
    case TERM_CALL:
        return values_size(term->call->arguments);
    default:
        return 0;
    }
}

static Cost body_cost(Budget *budget, const QiecBody *body, size_t depth);

static Cost callee_cost(Budget *budget, const QiecComputation *callee, size_t depth) {
    Cost *cost = map_get(&budget->costs, callee->name);
    if (cost == NULL) {
        cost = ARENA_NEW(budget->arena, Cost);
        *cost = body_cost(budget, &callee->body, depth);
        map_put(budget->arena, &budget->costs, callee->name, cost);
    }
    return *cost;
}

static Cost body_cost(Budget *budget, const QiecBody *body, size_t depth) {
    Cost cost = {.depth = 1};
    if (depth > LIMIT_NESTING) {
        return cost;
    }
    VECTOR_EACH (term, body) {
        Cost inner = {0};
        if (term->kind == TERM_CALL) {
            inner = callee_cost(budget, term->call->callee, depth + 1);
        } else if (term->kind == TERM_MARGINALIZE) {
            inner = body_cost(budget, &term->marginalize->body, depth + 1);
        } else if (term->kind > TERM_CALL) {
            budget->obstacle = term;
        }
        cost.size += cost.size > LIMIT_INLINED_SIZE ? 0 : 1 + own_size(term) + inner.size;
        cost.size = cost.size > LIMIT_INLINED_SIZE ? LIMIT_INLINED_SIZE + 1 : cost.size;
        cost.depth = inner.depth >= cost.depth ? inner.depth + 1 : cost.depth;
    }
    return cost;
}

bool lower_fits_budget(Arena *arena, const QiecComputation *entry, Diagnostics *diagnostics) {
    Budget budget = {.arena = arena};
    Cost cost = body_cost(&budget, &entry->body, 0);
    if (budget.obstacle != NULL) {
        diagnose_error(diagnostics, budget.obstacle->span, "not-supported-yet",
                       "`if`, `case` and effects are not supported yet on targets");
        return false;
    }
    if (cost.depth > LIMIT_NESTING + 1) {
        diagnose_error(diagnostics, entry->span, "call-depth-limit",
                       "calls and blocks may lie at most %d deep inside one another, but those of "
                       "`%s` lie deeper",
                       LIMIT_NESTING, entry->name);
        return false;
    }
    if (cost.size > LIMIT_INLINED_SIZE) {
        diagnose_error(diagnostics, entry->span, "call-size-limit",
                       "with its calls inlined, `%s` has more than the %d steps and operations "
                       "allowed; draw over a plate instead of repeating a call",
                       entry->name, LIMIT_INLINED_SIZE);
        return false;
    }
    return true;
}
