#include "machine/chart/linear.h"

#include "machine/special.h"

// Three loops of a third each have a mass of 1, but may round to less. One that comes this close
// is taken to diverge, since its sum would be made of rounding alone.
static const double LEAST_PIVOT = 1e-14;

static void heap_push(Arena *arena, Ids *heap, Id column) {
    VECTOR_PUSH(arena, heap, column);
    size_t at = heap->count - 1;
    for (; at > 0 && heap->items[(at - 1) / 2] > column; at = (at - 1) / 2) {
        heap->items[at] = heap->items[(at - 1) / 2];
    }
    heap->items[at] = column;
}

static Id heap_pop(Ids *heap) {
    Id least = heap->items[0];
    Id moved = heap->items[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; child = 2 * at + 1) {
        child += child + 1 < heap->count && heap->items[child + 1] < heap->items[child];
        if (heap->items[child] > moved) {
            break;
        }
        heap->items[at] = heap->items[child];
        at = child;
    }
    heap->items[at] = moved;
    return least;
}

Elimination elimination_open(Budget *budget, size_t size) {
    LogSum *sums = ARENA_ARRAY(&budget->scratch, LogSum, size);
    for (size_t i = 0; i < size; i++) {
        sums[i] = LOG_SUM_EMPTY;
    }
    return (Elimination){.budget = budget, .sums = sums};
}

void elimination_add(Elimination *elimination, Id column, double weight) {
    Arena *arena = &elimination->budget->scratch;
    LogSum *sum = &elimination->sums[column];
    bool is_new = sum->scaled == 0 && weight != -INFINITY;
    if (is_new && column < elimination->rows.count) {
        heap_push(arena, &elimination->earlier, column);
    } else if (is_new && column > elimination->rows.count) {
        VECTOR_PUSH(arena, &elimination->later, column);
    }
    log_sum_add(sum, weight);
}

static double take_entry(Elimination *elimination, size_t column) {
    double weight = log_sum_total(elimination->sums[column]);
    elimination->sums[column] = LOG_SUM_EMPTY;
    return weight;
}

CycleOutcome elimination_end_row(Elimination *elimination, double constant) {
    LogSum constants = LOG_SUM_EMPTY;
    log_sum_add(&constants, constant);
    while (elimination->earlier.count > 0) {
        Id column = heap_pop(&elimination->earlier);
        double factor = take_entry(elimination, column);
        const SolvedRow *row = &elimination->rows.items[column];
        if (!budget_spend(elimination->budget, 1 + row->count)) {
            return CYCLE_OVER_BUDGET;
        }
        log_sum_add(&constants, factor + row->constant);
        VECTOR_EACH (entry, row) {
            elimination_add(elimination, entry->column, factor + entry->weight);
        }
    }
    double loop = take_entry(elimination, elimination->rows.count);
    if (!(loop < -LEAST_PIVOT)) {
        return CYCLE_DIVERGES;
    }
    double repeats = -special_log1mexp(loop);
    Arena *arena = &elimination->budget->scratch;
    Ids *later = &elimination->later;
    Coefficient *entries = ARENA_ARRAY(arena, Coefficient, later->count);
    for (size_t i = 0; i < later->count; i++) {
        entries[i] =
            (Coefficient){later->items[i], repeats + take_entry(elimination, later->items[i])};
    }
    VECTOR_PUSH(arena, &elimination->rows,
                (SolvedRow){entries, later->count, repeats + log_sum_total(constants)});
    later->count = 0;
    return CYCLE_SOLVED;
}

void elimination_solve(const Elimination *elimination, double *solution) {
    for (size_t i = elimination->rows.count; i-- > 0;) {
        const SolvedRow *row = &elimination->rows.items[i];
        LogSum sum = LOG_SUM_EMPTY;
        log_sum_add(&sum, row->constant);
        VECTOR_EACH (entry, row) {
            log_sum_add(&sum, entry->weight + solution[entry->column]);
        }
        solution[i] = log_sum_total(sum);
    }
}
