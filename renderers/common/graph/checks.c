// A graph has no statement for refusing data. So these nodes fail to compile, or divide by zero.
#include "renderers/common/graph/printer.h"

// A zero that was left out would be drawn, and its weight lost without a word. Only data can be a
// subscript on the left.
void graph_require_zero(Graph *graph, const GraphConstant *zero) {
    GraphNode first = {.name = zero->name};
    for (size_t i = 0; i < zero->shape.rank; i++) {
        first = graph_within(graph, first, "1");
    }
    Code position = CODE_FILL(graph->arena, "$1 + 1", graph_at(graph, first, NULL));
    GraphNode given = {.name = graph_fresh_name(graph, zero->name, "given")};
    graph_define(graph, graph_at(graph, given, position.text), code_atom("0"));
}

void graph_require(Graph *graph, Code test) {
    graph_hold(graph, "valid", GRAPH_APPLY(graph, DIVIDE, code_atom("1"), test));
}

static Code both(Graph *graph, Code left, Code right) {
    return left.text == NULL ? right : GRAPH_APPLY(graph, AND, left, right);
}

// The passes took the bounds for granted, and the runtime has no types.
void graph_check_input(Graph *graph, const IrInput *input) {
    const IrVariable *variable = input->variable;
    IrSupport support = input->support;
    if (variable->element == ELEMENT_REAL && support.lower == NULL && support.upper == NULL) {
        return;
    }
    const char *position = graph_enter_shape(graph, variable->shape);
    Code entry = graph_at(graph, graph_variable(graph, variable), position);
    Code test = {0};
    if (variable->element != ELEMENT_REAL) {
        bool is_bool = variable->element == ELEMENT_BOOL;
        Code nearest = CODE_FILL(graph->arena, is_bool ? "step($1 - 0.5)" : "round($1)", entry);
        test = graph_apply(graph, PRIMITIVE_EQUAL, false, (const Code[]){entry, nearest});
    }
    if (support.lower != NULL) {
        test = both(graph, test,
                    GRAPH_APPLY(graph, GREATER_EQUAL, entry, graph_print(graph, support.lower)));
    }
    if (support.upper != NULL) {
        test = both(graph, test,
                    GRAPH_APPLY(graph, LESS_EQUAL, entry, graph_print(graph, support.upper)));
    }
    graph_require(graph, test);
    graph_leave(graph, variable->shape.rank);
}

// A loop over no rows defines no node, and says nothing or blames another. A subscript on the left
// is judged before that. In JAGS, `var` refuses the input itself.
void graph_check_extent(Graph *graph, const IrVariable *extent) {
    const char *name = graph->names[extent->id].name;
    if (graph->dialect->is_classic && name != NULL) {
        GraphNode last = {.name = graph_fresh_name(graph, name, "positive")};
        graph_define(graph, graph_at(graph, last, name), code_atom("0"));
    }
}
