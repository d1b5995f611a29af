// A marginal scan whose transitions are the same at every visit, as one call of a helper. That
// takes Stan's `hmm_marginal` where it can, whose gradient is several times as fast as a loop's.
#include "renderers/stan/printer.h"

// next[after] = logsumexp(before: state[before] + transition) + emission
typedef struct {
    const IrIndex *before, *after;
    const IrExpression *transition, *emission;
} ForwardStep;

static bool find_step(const IrStatement *fold, ForwardStep *step) {
    if (fold->kind != IR_FOLD || !fold->sums_out || fold->body.count != 1) {
        return false;
    }
    const IrStatement *next = &fold->body.items[0];
    if (next->kind != IR_DEFINE || !ir_applies(next->value, PRIMITIVE_ADD)) {
        return false;
    }
    const IrExpression *total = next->value->operands.items[0];
    if (total->kind != IR_REDUCE || !ir_applies(total->operands.items[0], PRIMITIVE_ADD)) {
        return false;
    }
    *step = (ForwardStep){.before = total->indices.items[0],
                          .after = next->indices.items[0],
                          .transition = total->operands.items[0]->operands.items[1],
                          .emission = next->value->operands.items[1]};
    return !ir_reads_index(step->transition, fold->indices.items[0]);
}

bool stan_is_forward_call(const IrBlock *body, const IrStatement *fold) {
    ForwardStep step;
    const IrStatement *score = fold + 1;
    return find_step(fold, &step) && fold->variable->varies && score < body->items + body->count &&
           score->kind == IR_SCORE && score->sums_out &&
           ir_reads_variable(score->value, fold->variable);
}

static Code matrix_of(Printer *printer, const IrIndex *rows, const IrIndex *columns,
                      const IrExpression *entry) {
    Arena *arena = printer->arena;
    IrIndices both =
        ir_indices_join(arena, ir_indices_of(arena, rows), ir_indices_of(arena, columns));
    return stan_whole(printer, ir_array(arena, both, entry), NULL).code;
}

void stan_write_forward_call(Printer *printer, const IrStatement *fold) {
    ForwardStep step = {0};
    const IrStatement *score = fold + 1;
    find_step(fold, &step);
    stan_introduce(printer, score->span, score->doc);
    Code transition = matrix_of(printer, step.before, step.after, step.transition);
    Code emission = matrix_of(printer, fold->indices.items[0], step.after, step.emission);
    writer_line(printer->writer, "target += forward_algorithm(%s, %s, %s);",
                stan_storage(printer, fold->variable)->name, transition.text, emission.text);
}
