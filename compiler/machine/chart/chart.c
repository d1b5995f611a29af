// A placeholder that lets the machine link: the chart's own chart.c replaces this whole file.
#include "machine/chart/chart.h"

bool chart_derive(Evaluator *evaluator, const QiecTerm *term, WeightSource weights, uint64_t *fuel,
                  Tensor *result) {
    (void)weights, (void)fuel, (void)result;
    return evaluator_fail(evaluator, term->span, "running a deduction is not supported yet");
}
