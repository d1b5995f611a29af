// What a unit would add with only its scores and its first observations.
#include <math.h>

#include "ir/outcomes/unit.h"

static const IrExpression *block_total(IrBuilder *builder, const Step *block, size_t count);

// For each class and group of the block around it; NULL for nothing.
static const IrExpression *added_by(IrBuilder *builder, const Step *step, size_t count) {
    IrNote note = step->note.note;
    const IrExpression *term = NULL;
    if (note.kind == NOTE_CLASS) {
        term = block_total(builder, step, count);
    } else if (note.kind == NOTE_SCORE || step->earlier < count) {
        term = step->note.value;
    }
    if (term == NULL) {
        return NULL;
    }
    IrIndices rows = step_rows(step);
    IrIndices group = step_rows(step->block);
    term = ir_sum_over(builder->arena, ir_indices_slice(rows, group.count, rows.count), term);
    if (step->note.key == NULL) {
        return term;
    }
    IrIndices around = ir_indices_slice(step->note.indices, 0, step->note.position + note.depth);
    const char *subject = builder->subject;
    builder->subject = step->note.label;
    ir_bind(builder, around);
    term = ir_scatter(builder, ir_indices_slice(rows, 0, 1), step->note.key, group.items[0], term);
    ir_unbind(builder, around);
    builder->subject = subject;
    return term;
}

// Of the prior, and of the steps before `end`.
static IrExpressions block_terms(IrBuilder *builder, const Step *block, size_t end, size_t count) {
    IrExpressionList terms = {0};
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
    return ir_listed(terms);
}

const IrExpression *block_weight(IrBuilder *builder, const Step *block, size_t count) {
    return ir_sum(builder->arena, block_terms(builder, block, block->body.count, count));
}

// A prior alone sums to 1.
static const IrExpression *block_total(IrBuilder *builder, const Step *block, size_t count) {
    IrExpressions terms = block_terms(builder, block, block->body.count, count);
    if (terms.count == 1 && block->settled_count == 0) {
        return NULL;
    }
    return ir_reduce(builder->arena, PRIMITIVE_LOGSUMEXP, step_class(block),
                     ir_sum(builder->arena, terms));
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
    return ir_sum_over(builder->arena, ir_indices_slice(rows, root->note.batch_rank, rows.count),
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
        const IrExpression *sum = ir_sum(builder->arena, block_terms(builder, block, end, count));
        step_enter(builder, block);
        block->settled = ir_reusable_at(builder, "log_weight", block->note.indices, sum);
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

const IrExpression *outcome_shares_at(IrBuilder *builder, IrIndices scope, const IrIndex *class,
                                      const IrExpression *weight) {
    Arena *arena = builder->arena;
    ir_bind(builder, scope);
    IrIndices read = ir_free_indices(builder, IR_LIST(weight));
    ir_unbind(builder, scope);
    return ir_read_at(arena, outcome_shares(builder, ir_temporary("shares"), read, class, weight),
                      ir_indices_join(arena, read, ir_indices_of(arena, class)));
}
