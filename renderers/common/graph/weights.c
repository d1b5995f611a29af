// Adding to the log joint, for which a graph has no statement.
//
// A log-weight w is an observed 0 from a double exponential, whose log density there is
// log(rate / 2) - rate * abs(centre). With a rate of 2 exp(max(w, 0)) and a centre of
// min(w, 0) / 2, that is w itself: no constant is added, and no digits are lost. Past 709 the rate
// overflows, and the density is NaN, which stops a sampler.
#include "renderers/common/graph/printer.h"

enum {
    LARGEST_WEIGHT = 709,
    // A shorter sum is not likely to reach that, but in a vector's density.
    FEWEST_SPREAD_TERMS = 32,
    SHARES_OF_A_SCORE = 128,
    SHIFT_OF_A_SCORE = 1000000,
};

static void observe_zero(Graph *graph, const char *name, Code weight) {
    Arena *arena = graph->arena;
    Code centre = graph_parameter(graph, "centre", CODE_FILL(arena, "min($1, 0) / 2", weight));
    Code rate = CODE_FILL(arena, "2 * exp(max($1, 0))", weight);
    if (graph->dialect->is_classic && graph->traits.is_unbounded) {
        // A rate of zero turns what stands in for minus infinity into the real thing.
        Code is_finite = GRAPH_APPLY(graph, GREATER_EQUAL, weight, graph_number(graph, -1e290));
        rate = GRAPH_APPLY(graph, MULTIPLY, rate, is_finite);
    }
    rate = graph_parameter(graph, "rate", rate);
    Code zero = graph_at(graph, graph_node_here(graph, name), NULL);
    graph_line(graph, CODE_FILL(arena, "$1 ~ ddexp($2, $3)", zero, centre, rate).text);
}

// How a weight that is a single number gets more room than one node has.
typedef struct {
    const QiecAxis *axis; // it is spread over that many nodes; or NULL
    int64_t spare;        // and over this many more, since an open axis may be short
    bool is_shifted;
} Room;

// A sum grows with its terms, so it gets a node for each. The caller of a classic model knows to
// supply just one zero for a `score`, so that is shifted instead.
static Room room_for(Graph *graph, const IrStatement *score) {
    const QiecAxis *summed = graph->traits.summed;
    if (score->indices.count > 0 ||
        ir_range(graph_ranges(graph), score->value).high <= LARGEST_WEIGHT) {
        return (Room){0};
    }
    if (text_ends_with(score->label, "@prior")) {
        return (Room){.axis = summed};
    }
    bool is_long = summed != NULL && (graph->traits.sums_paths || summed->size <= 0 ||
                                      summed->size >= FEWEST_SPREAD_TERMS);
    if (score->sums_out || map_get(&graph->inputs, score->label) != NULL) {
        return (Room){.axis = is_long ? summed : NULL};
    }
    if (graph->dialect->is_classic) {
        return (Room){.is_shifted = true};
    }
    if (summed != NULL && summed->size <= 0) {
        return (Room){.axis = summed, .spare = SHARES_OF_A_SCORE};
    }
    bool is_longer = summed != NULL && summed->size > SHARES_OF_A_SCORE;
    return (Room){.axis = is_longer ? summed : qiec_axis_unnamed(graph->arena, SHARES_OF_A_SCORE)};
}

static Code count_of(Graph *graph, const GraphConstant *vector) {
    const IrExpression *extent =
        ir_extent(graph->arena, graph->scalar.model, vector->shape.items[0]);
    return graph_print(graph, ir_plus(graph->arena, extent, vector->spare));
}

const char *graph_enter_constant(Graph *graph, const GraphConstant *constant) {
    return constant->spare == 0
               ? graph_enter_shape(graph, constant->shape)
               : graph_enter_range(graph,
                                   CODE_FILL(graph->arena, "1:%1", count_of(graph, constant)).text);
}

void graph_score(Graph *graph, const IrStatement *score) {
    Arena *arena = graph->arena;
    GraphConstant zero = {.name = graph_fresh_name(graph, "zero", score->label),
                          .shape = ir_indices_shape(arena, score->indices)};
    graph_enter(graph, score->indices);
    Code weight = graph_print(graph, score->value);
    weight = graph_is_plain(weight) ? weight : graph_hold(graph, "weight", weight);
    Room room = room_for(graph, score);
    if (room.axis != NULL) {
        zero.shape = qiec_shape_of(arena, room.axis);
        zero.spare = room.spare;
        graph_comment(graph, "One node can add at most 709 to the log density.");
        weight = GRAPH_APPLY(graph, DIVIDE, weight, count_of(graph, &zero));
        weight = graph_hold(graph, "share", weight);
        graph_enter_constant(graph, &zero);
    } else if (room.is_shifted) {
        graph->offset -= SHIFT_OF_A_SCORE;
        graph_comment(graph, "A node can add at most 709, so the log density loses a constant.");
        weight = GRAPH_APPLY(graph, SUBTRACT, weight, code_integer(arena, SHIFT_OF_A_SCORE));
        weight = graph_hold(graph, "shifted", weight);
    }
    observe_zero(graph, zero.name, weight);
    graph_leave(graph, zero.shape.rank);
    VECTOR_PUSH(arena, &graph->constants, zero);
}
