// Bellman and Ford's relaxation. A derivation that is higher than there are unknowns repeats one of
// them. If it is the best so far, that repeat was a gain, and could be made for ever.
#include <float.h>
#include <math.h>

#include "machine/chart/cycle.h"

typedef struct {
    double weight;
    // A bound on its rounding. A cycle of 0.1, 0.2 and -0.3 gains no more than this.
    double error;
    size_t height;
} Derivation;

static Derivation derive(const Monomial *monomial, const Derivation *best) {
    Derivation made = {monomial->coefficient, DBL_EPSILON * fabs(monomial->coefficient), 1};
    for (size_t i = 0; i < monomial->degree; i++) {
        Derivation part = best[monomial->unknowns[i]];
        made.weight += part.weight;
        made.error += part.error + DBL_EPSILON * fabs(made.weight);
        made.height = part.height < made.height ? made.height : part.height + 1;
    }
    return made;
}

static CycleOutcome relax(Cycle cycle, Derivation *best, bool *has_gained) {
    for (size_t i = 0; i < cycle.size; i++) {
        if (!budget_spend(cycle.budget, cycle.sides[i].count)) {
            return CYCLE_OVER_BUDGET;
        }
        VECTOR_EACH (monomial, &cycle.sides[i]) {
            Derivation made = derive(monomial, best);
            if (made.weight == INFINITY) {
                return CYCLE_OVERFLOWS;
            }
            if (made.weight - made.error > best[i].weight) {
                best[i] = made;
                *has_gained = true;
            }
        }
        if (best[i].height > cycle.size) {
            return CYCLE_DIVERGES;
        }
    }
    return CYCLE_SOLVED;
}

CycleOutcome cycle_solve_best(Cycle cycle, double *solution) {
    Derivation *best = ARENA_ARRAY(&cycle.budget->scratch, Derivation, cycle.size);
    for (size_t i = 0; i < cycle.size; i++) {
        best[i].weight = -INFINITY;
    }
    CycleOutcome outcome = CYCLE_SOLVED;
    for (bool has_gained = true; has_gained && outcome == CYCLE_SOLVED;) {
        has_gained = false;
        outcome = relax(cycle, best, &has_gained);
    }
    for (size_t i = 0; i < cycle.size; i++) {
        solution[i] = best[i].weight;
    }
    return outcome;
}
