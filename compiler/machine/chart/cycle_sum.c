// Newton's method from zero, which rises to the least solution. Each step solves d = f'(x) d + r
// for the residual r = f(x) - x. The next residual is then the part of f(x + d) that has two or
// more factors from d, so it needs no subtraction, and for a linear f it is nothing.
#include <float.h>
#include <string.h>

#include "machine/chart/linear.h"
#include "machine/special.h"

// A residual this small, relative to its unknown's log weight, could come from rounding alone.
static const double ROUNDING = 16 * DBL_EPSILON;

typedef struct {
    Cycle cycle;
    double *point, *step, *residual;
} Newton;

// A monomial's derivative has a term for each factor: the product of all the others.
static void add_derivative(Elimination *elimination, const Monomial *monomial,
                           const double *point) {
    double before[LIMIT_PREMISES];
    double product = monomial->coefficient;
    for (size_t i = 0; i < monomial->degree; i++) {
        before[i] = product;
        product += point[monomial->unknowns[i]];
    }
    double after = 0;
    for (size_t i = monomial->degree; i-- > 0;) {
        elimination_add(elimination, monomial->unknowns[i], before[i] + after);
        after += point[monomial->unknowns[i]];
    }
}

static CycleOutcome find_step(const Newton *newton) {
    Cycle cycle = newton->cycle;
    ArenaMark mark = arena_mark(&cycle.budget->scratch);
    Elimination elimination = elimination_open(cycle.budget, cycle.size);
    for (size_t i = 0; i < cycle.size; i++) {
        VECTOR_EACH (monomial, &cycle.sides[i]) {
            add_derivative(&elimination, monomial, newton->point);
        }
        CycleOutcome outcome = budget_spend(cycle.budget, cycle.sides[i].count)
                                   ? elimination_end_row(&elimination, newton->residual[i])
                                   : CYCLE_OVER_BUDGET;
        if (outcome != CYCLE_SOLVED) {
            return outcome;
        }
    }
    elimination_solve(&elimination, newton->step);
    arena_rewind(&cycle.budget->scratch, mark);
    return CYCLE_SOLVED;
}

static double higher_terms(const Newton *newton, const Monomial *monomial) {
    // The product so far, split by how many of its factors are from the step.
    double none = monomial->coefficient;
    double one = -INFINITY;
    double more = -INFINITY;
    for (size_t i = 0; i < monomial->degree; i++) {
        double point = newton->point[monomial->unknowns[i]];
        double step = newton->step[monomial->unknowns[i]];
        more = special_log_add_exp(more + special_log_add_exp(point, step), one + step);
        one = special_log_add_exp(one + point, none + step);
        none += point;
    }
    return more;
}

// At zero, or else after the step.
static void find_residual(const Newton *newton, bool is_at_zero) {
    for (size_t i = 0; i < newton->cycle.size; i++) {
        LogSum sum = LOG_SUM_EMPTY;
        VECTOR_EACH (monomial, &newton->cycle.sides[i]) {
            if (is_at_zero && monomial->degree == 0) {
                log_sum_add(&sum, monomial->coefficient);
            } else if (!is_at_zero && monomial->degree > 1) {
                log_sum_add(&sum, higher_terms(newton, monomial));
            }
        }
        newton->residual[i] = log_sum_total(sum);
    }
}

typedef enum { PROGRESS_OVERFLOWED, PROGRESS_FAR, PROGRESS_NEAR, PROGRESS_DONE } Progress;

static Progress progress_of(double point, double step, double residual) {
    if (!(point < INFINITY && residual < INFINITY)) {
        return PROGRESS_OVERFLOWED;
    }
    if (residual == -INFINITY) {
        return PROGRESS_DONE;
    }
    if (!(residual - point < log(ROUNDING * (1 + fabs(point))))) {
        return PROGRESS_FAR;
    }
    return step - point < log(DBL_EPSILON) ? PROGRESS_DONE : PROGRESS_NEAR;
}

// Gives the least progress of any unknown.
static Progress take_step(const Newton *newton) {
    find_residual(newton, false);
    Progress least = PROGRESS_DONE;
    for (size_t i = 0; i < newton->cycle.size; i++) {
        newton->point[i] = special_log_add_exp(newton->point[i], newton->step[i]);
        Progress progress = progress_of(newton->point[i], newton->step[i], newton->residual[i]);
        least = progress < least ? progress : least;
    }
    return least;
}

CycleOutcome cycle_solve_sum(Cycle cycle, double *solution) {
    Arena *arena = &cycle.budget->scratch;
    Newton newton = {cycle, ARENA_ARRAY(arena, double, cycle.size),
                     ARENA_ARRAY(arena, double, cycle.size),
                     ARENA_ARRAY(arena, double, cycle.size)};
    for (size_t i = 0; i < cycle.size; i++) {
        newton.point[i] = -INFINITY;
    }
    find_residual(&newton, true);
    bool has_solution = false;
    for (Progress progress = PROGRESS_FAR; progress != PROGRESS_DONE;) {
        CycleOutcome outcome = find_step(&newton);
        // At a double root, as of x = 1/2 + x^2 / 2, the last pivots are lost to rounding.
        if (outcome != CYCLE_SOLVED) {
            return outcome == CYCLE_DIVERGES && has_solution ? CYCLE_SOLVED : outcome;
        }
        progress = take_step(&newton);
        if (progress == PROGRESS_OVERFLOWED) {
            return CYCLE_OVERFLOWS;
        }
        if (progress != PROGRESS_FAR) {
            memcpy(solution, newton.point, cycle.size * sizeof *solution);
            has_solution = true;
        }
    }
    return CYCLE_SOLVED;
}
