// What a unit would add with only its scores and its first observations.
#include <math.h>

#include "ir/lowering.h"
#include "ir/outcomes/unit.h"

typedef VECTOR(const IrExpression *) Terms;

static const IrExpression *block_total(IrBuilder *builder, const Step *block, size_t count);

// For each class and group of the block around it; NULL for nothing.
static const IrExpression *added_by(IrBuilder *builder, const Step *step, size_t count) {
    IrNote note = step->note.note;
    const IrExpression *term = note.kind == NOTE_CLASS ? block_total(builder, step, count)
                               : note.kind == NOTE_SCORE || step->earlier < count ? step->note.value
                                                                                  : NULL;
    if (term == NULL) {
        return NULL;
    }
    IrIndices rows = step_rows(step);
    IrIndices group = step_rows(step->block);
    term = lower_sum_over(builder->arena, ir_indices_slice(rows, group.count, rows.count), term);
    if (step->note.key == NULL) {
        return term;
    }
    IrIndices around = ir_indices_slice(step->note.indices, 0, step->note.position + note.depth);
    const char *subject = builder->subject;
    builder->subject = step->note.label;
    ir_bind(builder, around);
    term =
        lower_scatter(builder, ir_indices_slice(rows, 0, 1), step->note.key, group.items[0], term);
    ir_unbind(builder, around);
    builder->subject = subject;
    return term;
}

// Of the prior, and of the steps before `end`.
static Terms block_terms(IrBuilder *builder, const Step *block, size_t end, size_t count) {
    Terms terms = {0};
    VECTOR_PUSH(builder->arena, &terms,
                block->settled_count > 0 ? block->settled : block->note.value);
    for (size_t i = block->settled_count; i < end; i++) {
        const Step *step = block->body.items[i];
        if (step->earlier >= count && !block->unit->has_scores) {
            break;
        }
        const IrExpression *term = added_by(builder, step, count);
        if (term != NULL) {
            VECTOR_PUSH(builder->arena, &terms, term);
        }
    }
    return terms;
}

static const IrExpression *sum_of(Arena *arena, Terms terms) {
    return lower_sum(arena, (IrExpressions){terms.items, terms.count});
}

const IrExpression *block_weight(IrBuilder *builder, const Step *block, size_t count) {
    return sum_of(builder->arena, block_terms(builder, block, block->body.count, count));
}

// A prior alone sums to 1.
static const IrExpression *block_total(IrBuilder *builder, const Step *block, size_t count) {
    Terms terms = block_terms(builder, block, block->body.count, count);
    if (terms.count == 1 && block->settled_count == 0) {
        return NULL;
    }
    return ir_reduce(builder->arena, PRIMITIVE_LOGSUMEXP, step_class(block),
                     sum_of(builder->arena, terms));
}

const IrExpression *unit_total(IrBuilder *builder, const Unit *unit, size_t count) {
    const Step *root = unit->steps.items[0];
    if (root->note.note.kind == NOTE_CLASS) {
        return block_total(builder, root, count);
    }
    if (count == 0 || unit_is_scan(unit)) {
        return count == 0 ? NULL : unit->statement.value;
    }
    IrIndices rows = step_rows(root);
    return lower_sum_over(builder->arena, ir_indices_slice(rows, root->note.batch_rank, rows.count),
                          root->note.value);
}

// What is impossible already is not made so twice, which would give NaN.
const IrExpression *outcome_difference(Arena *arena, const IrExpression *with,
                                       const IrExpression *without) {
    if (without == NULL) {
        return with;
    }
    return IR_APPLY_TO(arena, SELECT, IR_APPLY_TO(arena, EQUAL, without, ir_real(arena, -INFINITY)),
                       ir_real(arena, 0), IR_APPLY_TO(arena, SUBTRACT, with, without));
}

static void settle(IrBuilder *builder, Step *block, size_t count) {
    size_t end = block->settled_count;
    while (end < block->body.count && block->body.items[end]->through <= count &&
           block->body.items[end]->earlier < count) {
        end++;
    }
    if (end > block->settled_count) {
        const IrExpression *sum = sum_of(builder->arena, block_terms(builder, block, end, count));
        step_enter(builder, block);
        ir_bind(builder, block->note.indices);
        block->settled = ir_reusable(builder, "log_weight", sum);
        ir_unbind(builder, block->note.indices);
        block->settled_count = end;
    }
    if (end < block->body.count) {
        settle(builder, block->body.items[end], count);
    }
}

void unit_settle(IrBuilder *builder, const Unit *unit, size_t count) {
    settle(builder, unit->steps.items[0], count);
}

const IrVariable *outcome_shares(IrBuilder *builder, IrName name, IrIndices indices,
                                 const IrIndex *class, const IrExpression *weight) {
    Arena *arena = builder->arena;
    IrIndices classes = ir_indices_of(arena, class);
    const IrExpression *row = ir_array(arena, classes, weight);
    const IrVariable *shares = ir_declare(
        builder, name, ELEMENT_REAL,
        ir_indices_shape(arena, ir_indices_join(arena, indices, classes)), ir_varies(weight));
    ir_emit(builder, (IrStatement){.kind = IR_TRANSFORM,
                                   .variable = shares,
                                   .indices = indices,
                                   .values = {arena_copy(arena, &row, 1, sizeof row), 1},
                                   .primitive = PRIMITIVE_SOFTMAX});
    return shares;
}
