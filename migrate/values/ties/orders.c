// Finds the axes whose order is part of a value, as that of cutpoints or of a triangle is.
#include "ir/expression.h"
#include "migrate/values/ties/forest.h"

typedef struct {
    Ties *ties;
    IrIndices along;
    Order order;
} Ordering;

static size_t subscript_along(const IrExpression *read, const IrIndex *index) {
    size_t axis = 0;
    int64_t offset;
    while (axis < read->operands.count &&
           ir_running_index(ir_split_offset(read->operands.items[axis], &offset)) != index) {
        axis++;
    }
    return axis;
}

// In `scale[i] * factor[i, j]` only the factor is a triangle.
static bool order_read(const IrExpression *read, void *context) {
    const Ordering *ordering = context;
    size_t found = 0;
    for (size_t i = 0; read->kind == IR_READ && i < ordering->along.count; i++) {
        found += subscript_along(read, ordering->along.items[i]) < read->operands.count;
    }
    if (found < (ordering->order.is_triangle ? 2 : 1)) {
        return true;
    }
    for (size_t i = 0; i < ordering->along.count; i++) {
        size_t axis = subscript_along(read, ordering->along.items[i]);
        Order *orders = forest_variable(ordering->ties, read->variable)->orders;
        if (axis < read->operands.count && orders[axis].between == NULL) {
            orders[axis] = ordering->order;
        }
    }
    return true;
}

void ties_order_array(Ties *ties, const IrExpression *array, Order order) {
    ir_walk(ir_array_body(array), order_read, &(Ordering){ties, ir_array_indices(array), order});
}

void ties_order_definition(Ties *ties, const IrStatement *statement) {
    const Order *orders = forest_variable(ties, statement->variable)->orders;
    size_t rank = statement->variable->shape.rank;
    for (size_t i = 0; statement->kind == IR_DEFINE && i < rank; i++) {
        if (orders[i].reason != NULL) {
            size_t end = orders[i].is_triangle ? rank : i + 1;
            ir_walk(statement->value, order_read,
                    &(Ordering){ties, ir_indices_slice(statement->indices, i, end), orders[i]});
        }
    }
    // A matrix has a Cholesky factor in any order of its levels.
    if (statement->kind == IR_TRANSFORM && statement->primitive != PRIMITIVE_CHOLESKY &&
        orders[rank - 1].reason != NULL) {
        for (size_t i = 0; i < statement->values.count; i++) {
            ties_order_array(ties, statement->values.items[i], orders[rank - 1]);
        }
    }
}
