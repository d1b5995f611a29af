#include "machine/chart/budget.h"

enum { STEPS_BETWEEN_CHECKS = 64, MEBIBYTE = 1024 * 1024 };

bool budget_refuse(Budget *budget, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *reason = text_format_list(&budget->lasting, format, arguments);
    va_end(arguments);
    diagnose_error(budget->diagnostics, budget->place, "chart-limit", "the chart of `%s` %s",
                   budget->deduction, reason);
    return false;
}

static bool is_within_limits(Budget *budget) {
    size_t bytes =
        arena_size(&budget->lasting) + arena_size(&budget->sentence) + arena_size(&budget->scratch);
    if (bytes / MEBIBYTE >= LIMIT_CHART_MEBIBYTES) {
        return budget_refuse(budget, "needs more than %d MiB, which is the limit",
                             LIMIT_CHART_MEBIBYTES);
    }
    return budget->steps <= LIMIT_CHART_STEPS ||
           budget_refuse(budget, "takes more than %d steps, which is the limit", LIMIT_CHART_STEPS);
}

bool budget_spend(Budget *budget, size_t steps) {
    if (budget->fuel != NULL) {
        if (*budget->fuel < steps) {
            *budget->fuel = 0;
            diagnose_error(budget->diagnostics, budget->place, "qiec-run-fuel",
                           "the run has used its fuel, and the chart of `%s` is not finished",
                           budget->deduction);
            return false;
        }
        *budget->fuel -= steps;
    }
    bool is_due = budget->steps % STEPS_BETWEEN_CHECKS + steps >= STEPS_BETWEEN_CHECKS;
    budget->steps += steps;
    return !is_due || is_within_limits(budget);
}

void budget_free(Budget *budget) {
    arena_free(&budget->lasting);
    arena_free(&budget->sentence);
    arena_free(&budget->scratch);
}
