// Folds and scans. A variable of the body has a node for each turn, so a site there is one array
// whose first subscript is the visit. The state is an array of steps, with one more row:
//
//     level_steps[1] <- 0
//     for (t in 1:T) {
//       level[t] ~ dnorm(level_steps[t], 4)
//       level_steps[t + 1] <- level[t]
//     }
#include "renderers/common/graph/printer.h"

void graph_copy(Graph *graph, GraphNode to, GraphNode from, QiecShape shape) {
    const char *position = graph_enter_shape(graph, shape);
    graph_define(graph, graph_at(graph, to, position), graph_at(graph, from, position));
    graph_leave(graph, shape.rank);
}

void graph_place(Graph *graph, const IrVariable *variable) {
    GraphStorage *storage = &graph->storage[variable->id];
    storage->node = storage->is_folded
                        ? graph_within(graph, graph_new_node(graph, "steps"), "1")
                        : graph_node_here(graph, graph_variable(graph, variable).name);
}

typedef struct {
    const Graph *graph;
    IrIndices position;
    bool reads_elsewhere;
} Reading;

static bool note_read(const IrExpression *expression, void *context) {
    Reading *reading = context;
    reading->reads_elsewhere |=
        expression->kind == IR_READ && expression->operands.count > 0 &&
        reading->graph->storage[expression->variable->id].node.leading != NULL &&
        ir_whole_read(expression, reading->position) == NULL;
    return true;
}

bool graph_is_entrywise(Graph *graph, const IrStatement *statement) {
    Reading reading = {.graph = graph, .position = statement->indices};
    if (statement->kind != IR_DEFINE && statement->kind != IR_SAMPLE) {
        return false;
    }
    ir_walk_statement(statement, note_read, &reading);
    return !reading.reads_elsewhere;
}

// The nodes of what is kept already hold every visit. Only a saved let needs its own name on them.
static void keep(Graph *graph, const IrStatement *statement) {
    const IrVariable *kept = statement->variable;
    const GraphStorage *source = &graph->storage[statement->value->variable->id];
    GraphStorage *storage = &graph->storage[kept->id];
    GraphNode visits = graph_node_here(graph, source->node.name);
    storage->traits = graph->traits;
    storage->traits.is_unbounded |= source->traits.is_unbounded;
    if (storage->is_saved) {
        graph_place(graph, kept);
        graph_copy(graph, storage->node, visits, kept->shape);
    } else {
        storage->node = visits;
    }
}

void graph_fold(Graph *graph, const IrStatement *fold) {
    const IrVariable *variable = fold->variable;
    const QiecAxis *axis = fold->indices.items[0]->axis;
    GraphStorage *storage = &graph->storage[variable->id];
    GraphNode steps = graph_node_here(graph, storage->node.name);
    const char *turn = graph_enter_fold(graph, fold);
    storage->node = graph_within(graph, steps, turn);
    graph_block(graph, &fold->body);
    graph->may_join = true;
    graph_copy(graph, graph_within(graph, steps, graph_next(graph, turn)),
               graph_variable(graph, fold->next), variable->shape);
    graph_leave_fold(graph);

    graph->traits = (GraphTraits){.summed = axis, .sums_paths = fold->sums_out};
    graph_note_traits(graph, storage->traits);
    graph_note_traits(graph, graph->storage[fold->next->id].traits);
    VECTOR_EACH (statement, &fold->body) {
        if (statement->kind == IR_KEEP) {
            keep(graph, statement);
        }
    }
    if (!fold->drops_state) {
        storage->node = graph_node_here(graph, scalar_variable(&graph->scalar, variable).text);
        graph_copy(graph, storage->node, graph_within(graph, steps, graph_end(graph, axis)),
                   variable->shape);
    }
}
