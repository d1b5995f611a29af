// Lists, and functions of rows and matrices. A running sum or a recurrence has a node for each of
// its steps.
#include "renderers/common/graph/printer.h"

// The subscripts of an item among the listed axes, which it covers row by row.
static const char *item_position(Graph *graph, QiecShape axes, size_t item) {
    Code *subscripts = ARENA_ARRAY(graph->arena, Code, axes.rank);
    for (size_t i = axes.rank; i-- > 0; item /= (size_t)axes.items[i]->size) {
        subscripts[i] = code_integer(graph->arena, (int64_t)item % axes.items[i]->size + 1);
    }
    return code_list(graph->arena, subscripts, axes.rank);
}

void graph_stack(Graph *graph, const IrStatement *statement) {
    IrIndices indices = statement->indices;
    QiecShape shape = statement->variable->shape;
    size_t position = statement->position;
    QiecShape axes = qiec_shape_slice(shape, position, position + shape.rank - indices.count);
    GraphNode node = graph_variable(graph, statement->variable);
    node = graph_within(graph, node, graph_enter(graph, ir_indices_slice(indices, 0, position)));
    node.trailing = graph_enter(graph, ir_indices_slice(indices, position, indices.count));
    for (size_t i = 0; i < statement->values.count; i++) {
        graph_define(graph, graph_at(graph, node, item_position(graph, axes, i)),
                     graph_print(graph, statement->values.items[i]));
    }
    graph_leave(graph, indices.count);
}

static void concatenate(Graph *graph, GraphNode result, IrExpressions pieces) {
    const IrExpression *before = ir_integer(graph->arena, 0);
    for (size_t i = 0; i < pieces.count; i++) {
        const IrExpression *piece = pieces.items[i];
        const IrIndex *index = piece->indices.items[0];
        graph_enter(graph, piece->indices);
        const IrExpression *position =
            IR_APPLY_TO(graph->arena, ADD, before, ir_position(graph->arena, index));
        graph_define(graph, graph_at(graph, result, graph_print(graph, position).text),
                     graph_print(graph, ir_array_body(piece)));
        graph_leave(graph, 1);
        before = IR_APPLY_TO(graph->arena, ADD, before,
                             ir_extent(graph->arena, graph->scalar.model, index->axis));
    }
}

static void accumulate(Graph *graph, GraphNode sums, GraphNode terms, const QiecAxis *axis) {
    graph_define(graph, graph_at(graph, sums, "1"), graph_at(graph, terms, "1"));
    const char *k = graph_enter_range(
        graph, CODE_FILL(graph->arena, "2:%1", scalar_extent(&graph->scalar, axis)).text);
    graph_define(graph, graph_at(graph, sums, k),
                 GRAPH_APPLY(graph, ADD,
                             graph_at(graph, sums, text_format(graph->arena, "%s - 1", k)),
                             graph_at(graph, terms, k)));
    graph_leave(graph, 1);
}

// first - sum(k below `end`: left[k] * right[k]). It is a running sum, because `sum` cannot take an
// empty range, while a loop can.
static Code remainder_of(Graph *graph, Code first, GraphNode left, GraphNode right,
                         const char *end) {
    GraphNode rest = graph_new_node(graph, "rest");
    graph_define(graph, graph_at(graph, rest, "1"), first);
    const char *k = graph_enter_range(graph, text_format(graph->arena, "1:(%s - 1)", end));
    graph_define(graph, graph_at(graph, rest, graph_next(graph, k)),
                 CODE_FILL(graph->arena, "$1 - $2 * $3", graph_at(graph, rest, k),
                           graph_at(graph, left, k), graph_at(graph, right, k)));
    graph_leave(graph, 1);
    return graph_at(graph, rest, end);
}

static void factorise(Graph *graph, GraphNode root, GraphNode matrix, const QiecAxis *axis) {
    const char *i = graph_enter_range(graph, graph_range(graph, axis));
    GraphNode row = graph_within(graph, root, i);
    matrix = graph_within(graph, matrix, i);
    const char *j = graph_enter_range(graph, text_format(graph->arena, "1:(%s - 1)", i));
    GraphNode earlier = graph_within(graph, root, j);
    Code rest = remainder_of(graph, graph_at(graph, matrix, j), row, earlier, j);
    graph_define(graph, graph_at(graph, row, j),
                 GRAPH_APPLY(graph, DIVIDE, rest, graph_at(graph, earlier, j)));
    graph_define(graph, graph_at(graph, earlier, i), code_atom("0"));
    graph_leave(graph, 1);
    rest = remainder_of(graph, graph_at(graph, matrix, i), row, row, i);
    graph_define(graph, graph_at(graph, row, i), GRAPH_APPLY(graph, SQRT, rest));
    graph_leave(graph, 1);
}

static void solve(Graph *graph, GraphNode solution, GraphNode lower, GraphNode vector,
                  const QiecAxis *axis) {
    const char *i = graph_enter_range(graph, graph_range(graph, axis));
    GraphNode row = graph_within(graph, lower, i);
    Code rest = remainder_of(graph, graph_at(graph, vector, i), row, solution, i);
    graph_define(graph, graph_at(graph, solution, i),
                 GRAPH_APPLY(graph, DIVIDE, rest, graph_at(graph, row, i)));
    graph_leave(graph, 1);
}

static GraphNode operand_of(Graph *graph, const IrStatement *statement, size_t position) {
    const IrExpression *array = statement->values.items[position];
    return graph_array(graph, "operand", array->indices, ir_array_body(array));
}

static void transform_row(Graph *graph, const IrStatement *statement, GraphNode result) {
    const QiecAxis *axis = statement->values.items[0]->indices.items[0]->axis;
    GraphNode operand = operand_of(graph, statement, 0);
    if (statement->primitive == PRIMITIVE_CUMSUM) {
        accumulate(graph, result, operand, axis);
    } else if (statement->primitive == PRIMITIVE_CHOLESKY) {
        factorise(graph, result, operand, axis);
    } else if (statement->primitive == PRIMITIVE_SOLVE_LOWER) {
        solve(graph, result, operand, operand_of(graph, statement, 1), axis);
    } else {
        const char *range = graph_range(graph, axis);
        graph_define(graph, graph_at(graph, result, range),
                     CODE_CALL(graph->arena, "sort", graph_at(graph, operand, range)));
    }
}

void graph_transform(Graph *graph, const IrStatement *statement) {
    GraphNode result = graph_variable(graph, statement->variable);
    result = graph_within(graph, result, graph_enter(graph, statement->indices));
    if (statement->primitive == PRIMITIVE_CONCAT) {
        concatenate(graph, result, statement->values);
    } else {
        transform_row(graph, statement, result);
    }
    graph_leave(graph, statement->indices.count);
}
