// Arrays of nodes for an expression, and reductions of them.
#include "renderers/common/graph/printer.h"

static const char *listed(Graph *graph, const IrExpression *read, size_t start, size_t end) {
    IrExpressions subscripts = {read->operands.items + start, end - start};
    return start == end ? NULL
                        : code_list(graph->arena, scalar_print_each(&graph->scalar, subscripts),
                                    subscripts.count);
}

// Where the indices stand side by side among the subscripts of a read, and nowhere else.
static bool find_run(const IrExpression *read, IrIndices indices, size_t *start) {
    IrExpressions subscripts = read->operands;
    size_t found = 0;
    for (size_t i = 0; i < subscripts.count; i++) {
        if (found < indices.count && (found == 0 || i == *start + found) &&
            ir_is_position(subscripts.items[i], indices.items[found])) {
            *start = i - found++;
            continue;
        }
        if (ir_reads_any_index(subscripts.items[i], indices)) {
            return false;
        }
    }
    // Only a vector may be taken at a stride.
    return found == indices.count && (found == 1 || *start + found == subscripts.count);
}

static const IrExpression *unconverted(const IrExpression *value) {
    bool converts = ir_applies(value, PRIMITIVE_REAL) ||
                    ir_applies(value, PRIMITIVE_REAL_OF_BOOL) ||
                    ir_applies(value, PRIMITIVE_INT_OF_BOOL);
    return converts ? unconverted(value->operands.items[0]) : value;
}

static bool is_slice(const IrExpression *body, IrIndices indices, size_t *start) {
    return unconverted(body)->kind == IR_READ && find_run(unconverted(body), indices, start);
}

void graph_define_over(Graph *graph, GraphNode node, IrIndices indices, const IrExpression *body) {
    const char *subscripts = graph_enter(graph, indices);
    graph_define(graph, graph_at(graph, node, subscripts), graph_print(graph, body));
    graph_leave(graph, indices.count);
}

GraphNode graph_array(Graph *graph, const char *role, IrIndices indices, const IrExpression *body) {
    size_t start = 0;
    if (!is_slice(body, indices, &start)) {
        GraphNode node = graph_new_node(graph, role);
        graph_define_over(graph, node, indices, body);
        return node;
    }
    const IrExpression *read = unconverted(body);
    graph_note_traits(graph, graph->storage[read->variable->id].traits);
    GraphNode node =
        graph_within(graph, graph_variable(graph, read->variable), listed(graph, read, 0, start));
    node.trailing = listed(graph, read, start + indices.count, read->operands.count);
    return node;
}

Code graph_row(Graph *graph, IrIndices index, const IrExpression *body) {
    return graph_at(graph, graph_array(graph, "terms", index, body),
                    graph_range(graph, index.items[0]->axis));
}

// Classic `min` and `max` take two scalars.
static Code extreme(Graph *graph, Code row, const QiecAxis *axis, bool is_least) {
    if (!graph->dialect->is_classic) {
        return CODE_CALL(graph->arena, is_least ? "min" : "max", row);
    }
    GraphNode sorted = graph_new_node(graph, "sorted");
    graph_define(graph, graph_at(graph, sorted, graph_range(graph, axis)),
                 CODE_CALL(graph->arena, "sort", row));
    return graph_at(graph, sorted, is_least ? "1" : scalar_extent(&graph->scalar, axis).text);
}

// It is kept finite, for a row that is all minus infinity.
static void define_top(Graph *graph, Code top, GraphNode terms, const QiecAxis *axis) {
    Code row = graph_at(graph, terms, graph_range(graph, axis));
    Code largest = graph->dialect->is_classic ? extreme(graph, row, axis, false) : row;
    graph_define(graph, top, GRAPH_APPLY(graph, MAX, largest, graph_number(graph, -1e308)));
}

// The largest term is taken out first. Outside a fold it is written last, which saves a loop.
static Code log_sum_exp(Graph *graph, IrIndices index, const IrExpression *body) {
    Arena *arena = graph->arena;
    const QiecAxis *axis = index.items[0]->axis;
    GraphNode terms = graph_array(graph, "terms", index, body);
    GraphNode shares = graph_new_node(graph, "shares");
    Code top = graph_at(graph, graph_new_node(graph, "top"), NULL);
    if (graph->fold_depth > 0) {
        define_top(graph, top, terms, axis);
    }
    const char *position = graph_enter(graph, index);
    graph_define(graph, graph_at(graph, shares, position),
                 CODE_FILL(arena, "exp($1 - $2)", graph_at(graph, terms, position), top));
    graph_leave(graph, 1);
    if (graph->fold_depth == 0) {
        define_top(graph, top, terms, axis);
    }
    return CODE_FILL(arena, "$1 + log(sum($2))", top,
                     graph_at(graph, shares, graph_range(graph, axis)));
}

static bool joins_rows(const IrExpression *body, Primitive primitive, IrIndices index) {
    size_t start = 0;
    return ir_applies(body, primitive) && is_slice(body->operands.items[0], index, &start) &&
           is_slice(body->operands.items[1], index, &start);
}

// JAGS chooses its samplers by a recursion along the graph, and a usual stack holds 87,000 nodes.
// On whole rows, and with the emission added early, a step is 8 nodes deep. `exp` takes no row.
Code graph_forward_step(Graph *graph, const IrExpression *sum) {
    Arena *arena = graph->arena;
    const IrExpression *ways = sum->operands.items[0];
    IrIndices index = ways->indices;
    if (graph->dialect->is_classic || graph->fold_depth == 0 || ways->kind != IR_REDUCE ||
        ways->primitive != PRIMITIVE_LOGSUMEXP ||
        !joins_rows(ways->operands.items[0], PRIMITIVE_ADD, index)) {
        return (Code){0};
    }
    const IrExpression *const *rows = ways->operands.items[0]->operands.items;
    const QiecAxis *axis = index.items[0]->axis;
    GraphNode terms = graph_new_node(graph, "terms");
    Code row = graph_at(graph, terms, graph_range(graph, axis));
    Code before = graph_row(graph, index, rows[0]);
    graph_define(graph, row, GRAPH_APPLY(graph, ADD, before, graph_row(graph, index, rows[1])));
    Code top = graph_at(graph, graph_new_node(graph, "top"), NULL);
    define_top(graph, top, terms, axis);
    Code known = GRAPH_APPLY(graph, ADD, top, graph_print(graph, sum->operands.items[1]));
    return CODE_FILL(arena, "$1 + log(sum(pow(exp(1), $2 - $3)))", known, row, top);
}

Code graph_reduce(ScalarPrinter *printer, const IrExpression *expression) {
    Graph *graph = (Graph *)printer;
    const IrExpression *body = expression->operands.items[0];
    IrIndices index = expression->indices;
    Primitive primitive = expression->primitive;
    if (primitive == PRIMITIVE_LOGSUMEXP) {
        return log_sum_exp(graph, index, body);
    }
    if (primitive == PRIMITIVE_LEAST || primitive == PRIMITIVE_GREATEST) {
        return extreme(graph, graph_row(graph, index, body), index.items[0]->axis,
                       primitive == PRIMITIVE_LEAST);
    }
    graph_note_traits(graph, (GraphTraits){.summed = index.items[0]->axis});
    if (primitive == PRIMITIVE_SUM && joins_rows(body, PRIMITIVE_MULTIPLY, index)) {
        return CODE_CALL(graph->arena, "inprod", graph_row(graph, index, body->operands.items[0]),
                         graph_row(graph, index, body->operands.items[1]));
    }
    return CODE_CALL(graph->arena, primitive_info(primitive)->spelling,
                     graph_row(graph, index, body));
}
