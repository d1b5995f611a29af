// Questions about expressions, and walks over them.
#include <string.h>

#include "ir/expression.h"

bool ir_is_constant(const IrExpression *expression, double *number) {
    if (expression->kind != IR_CONSTANT) {
        return false;
    }
    *number = expression->element == ELEMENT_REAL  ? expression->constant.real
              : expression->element == ELEMENT_INT ? (double)expression->constant.integer
                                                   : expression->constant.boolean;
    return true;
}

bool ir_applies(const IrExpression *expression, Primitive primitive) {
    return expression->kind == IR_APPLY && expression->primitive == primitive;
}

bool ir_is_position(const IrExpression *expression, const IrIndex *index) {
    return expression->kind == IR_INDEX && expression->index == index;
}

const IrExpression *ir_split_offset(const IrExpression *expression, int64_t *offset) {
    *offset = 0;
    if (expression->kind != IR_APPLY || expression->element != ELEMENT_INT ||
        (expression->primitive != PRIMITIVE_ADD && expression->primitive != PRIMITIVE_SUBTRACT)) {
        return expression;
    }
    bool adds = expression->primitive == PRIMITIVE_ADD;
    size_t at = adds && expression->operands.items[0]->kind == IR_CONSTANT ? 0 : 1;
    const IrExpression *term = expression->operands.items[at];
    // Larger offsets are left alone, so that sums of them cannot overflow.
    if (term->kind != IR_CONSTANT || term->constant.integer > INT32_MAX ||
        term->constant.integer < INT32_MIN) {
        return expression;
    }
    *offset = adds ? term->constant.integer : -term->constant.integer;
    return expression->operands.items[1 - at];
}

static bool is_last_position(const IrExpression *expression, const QiecAxis *axis) {
    int64_t offset;
    const IrExpression *extent = ir_split_offset(expression, &offset);
    if (extent->kind == IR_CONSTANT) {
        return axis->size > 0 && extent->constant.integer + offset == axis->size - 1;
    }
    return extent->kind == IR_READ && extent->variable->origin == ORIGIN_EXTENT && offset == -1 &&
           axis->size == 0 && text_equal(extent->variable->name, axis->binder);
}

const IrIndex *ir_running_index(const IrExpression *expression) {
    if (!ir_applies(expression, PRIMITIVE_SUBTRACT)) {
        return expression->kind == IR_INDEX ? expression->index : NULL;
    }
    const IrExpression *position = expression->operands.items[1];
    bool is_mirror = position->kind == IR_INDEX &&
                     is_last_position(expression->operands.items[0], position->index->axis);
    return is_mirror ? position->index : NULL;
}

const IrVariable *ir_whole_read(const IrExpression *expression, IrIndices indices) {
    if (expression->kind != IR_READ || expression->operands.count != indices.count) {
        return NULL;
    }
    for (size_t i = 0; i < indices.count; i++) {
        if (!ir_is_position(expression->operands.items[i], indices.items[i]) ||
            !qiec_axis_same_extent(indices.items[i]->axis, expression->variable->shape.items[i])) {
            return NULL;
        }
    }
    return expression->variable;
}

const IrVariable *ir_row_read(const IrExpression *entry, const IrIndex *index) {
    if (entry->kind != IR_READ || entry->operands.count == 0) {
        return NULL;
    }
    size_t last = entry->operands.count - 1;
    bool along_row = ir_is_position(entry->operands.items[last], index) &&
                     qiec_axis_same_extent(index->axis, entry->variable->shape.items[last]);
    for (size_t i = 0; along_row && i < last; i++) {
        along_row = !ir_reads_index(entry->operands.items[i], index);
    }
    return along_row ? entry->variable : NULL;
}

bool ir_reads_index(const IrExpression *expression, const IrIndex *index) {
    bool found = ir_is_position(expression, index);
    for (size_t i = 0; !found && i < expression->operands.count; i++) {
        found = ir_reads_index(expression->operands.items[i], index);
    }
    return found;
}

bool ir_reads_any_index(const IrExpression *expression, IrIndices indices) {
    bool found = false;
    for (size_t i = 0; !found && i < indices.count; i++) {
        found = ir_reads_index(expression, indices.items[i]);
    }
    return found;
}

bool ir_reads_variable(const IrExpression *expression, const IrVariable *variable) {
    bool found = expression->kind == IR_READ && expression->variable == variable;
    for (size_t i = 0; !found && i < expression->operands.count; i++) {
        found = ir_reads_variable(expression->operands.items[i], variable);
    }
    return found;
}

bool ir_has_measure(const IrExpression *expression) {
    bool found = expression->kind == IR_MEASURE;
    for (size_t i = 0; !found && i < expression->operands.count; i++) {
        found = ir_has_measure(expression->operands.items[i]);
    }
    return found;
}

bool ir_varies(const IrExpression *expression) {
    return (expression->kind == IR_READ && expression->variable->varies) ||
           ir_any_varies(expression->operands);
}

bool ir_any_varies(IrExpressions expressions) {
    bool found = false;
    for (size_t i = 0; !found && i < expressions.count; i++) {
        found = ir_varies(expressions.items[i]);
    }
    return found;
}

// What tells a node from others of its kind, but for indices and operands.
static uint64_t payload(const IrExpression *expression) {
    uint64_t bits = 0;
    switch (expression->kind) {
    case IR_CONSTANT:
        if (expression->element == ELEMENT_BOOL) {
            return expression->constant.boolean;
        }
        memcpy(&bits, &expression->constant, sizeof bits);
        return bits;
    case IR_READ:
        return expression->variable->id;
    case IR_APPLY:
    case IR_REDUCE:
        return expression->primitive;
    case IR_LAW:
        return (uintptr_t)expression->family;
    case IR_MEASURE:
        return expression->measure;
    case IR_INDEX:
    case IR_ARRAY:
        break;
    }
    return bits;
}

// The indices that two expressions bind at the same place, innermost first.
typedef struct Pairing {
    IrIndices left, right;
    const struct Pairing *outer;
} Pairing;

static bool same_index(const IrIndex *left, const IrIndex *right, const Pairing *pairing) {
    for (; pairing != NULL; pairing = pairing->outer) {
        size_t left_at = ir_indices_find(pairing->left, left);
        size_t right_at = ir_indices_find(pairing->right, right);
        if (left_at < pairing->left.count || right_at < pairing->right.count) {
            return left_at == right_at;
        }
    }
    return left == right;
}

static bool equal_under(const IrExpression *left, const IrExpression *right, const Pairing *outer) {
    if (left->kind != right->kind || left->element != right->element ||
        left->operands.count != right->operands.count ||
        left->indices.count != right->indices.count || payload(left) != payload(right)) {
        return false;
    }
    if (left->kind == IR_INDEX) {
        return same_index(left->index, right->index, outer);
    }
    bool equal = true;
    for (size_t i = 0; equal && i < left->indices.count; i++) {
        equal = qiec_axis_same_extent(left->indices.items[i]->axis, right->indices.items[i]->axis);
    }
    Pairing inner = {left->indices, right->indices, outer};
    for (size_t i = 0; equal && i < left->operands.count; i++) {
        equal = equal_under(left->operands.items[i], right->operands.items[i],
                            left->indices.count > 0 ? &inner : outer);
    }
    return equal;
}

bool ir_equal(const IrExpression *left, const IrExpression *right) {
    return left == right || (left != NULL && right != NULL && equal_under(left, right, NULL));
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ (hash >> 32);
}

uint64_t ir_hash(const IrExpression *expression) {
    uint64_t hash = mix(mix(1, expression->kind), payload(expression));
    for (size_t i = 0; i < expression->operands.count; i++) {
        hash = mix(hash, ir_hash(expression->operands.items[i]));
    }
    return hash;
}

void ir_walk(const IrExpression *expression, IrVisit *visit, void *context) {
    if (expression == NULL || !visit(expression, context)) {
        return;
    }
    for (size_t i = 0; i < expression->operands.count; i++) {
        ir_walk(expression->operands.items[i], visit, context);
    }
}

bool ir_mark_read(const IrExpression *expression, void *is_read) {
    if (expression->kind == IR_READ) {
        ((bool *)is_read)[expression->variable->id] = true;
    }
    return true;
}
