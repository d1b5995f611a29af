// The loops around nodes. One that is left stays open, so that the next statement can join it.
//
// The order of a model means nothing, but it decides how long JAGS takes to compile it. JAGS sweeps
// the text until it has met each node after its parents. In a block it takes the lines first, and
// then the loops from the last to the first. Inside a fold, a node that it met too early would cost
// one more sweep for every turn. So there:
//  - a statement joins a loop only if it reads no other position of it;
//  - a line that needs a loop before it goes into a loop too;
//  - the loops of a block are put in reverse.
#include "renderers/common/graph/printer.h"

static bool is_entered(const Graph *graph, const char *index) {
    for (size_t i = 0; i < graph->depth; i++) {
        if (text_equal(graph->loops.items[i].index, index)) {
            return true;
        }
    }
    return false;
}

static bool is_free(const Graph *graph, const char *index) {
    return !is_entered(graph, index) && !names_has(&graph->taken, index);
}

static const char *spare_index(Graph *graph) {
    static const char *const LETTERS[] = {"i", "j", "k"};
    for (size_t i = 0;; i++) {
        const char *name = LETTERS[i % COUNT_OF(LETTERS)];
        if (i >= COUNT_OF(LETTERS)) {
            name = text_format(graph->arena, "%s%zu", name, i / COUNT_OF(LETTERS) + 1);
        }
        if (is_free(graph, name)) {
            return name;
        }
    }
}

static GraphLoop *innermost(const Graph *graph) {
    return &graph->loops.items[graph->loops.count - 1];
}

// `around` counts the loops that will stand around it.
static void write_opening(Graph *graph, size_t around, const char *index, const char *range) {
    if (around > 0 && graph->fold_depth > 0 && graph->loops.items[around - 1].is_in_fold) {
        VECTOR_PUSH(graph->arena, &graph->loops.items[around - 1].inner, graph->writer.out->size);
    }
    graph_start_line(graph);
    writer_open(&graph->writer, "for (%s in %s) {", index, range);
}

static void unwrap(Graph *graph) {
    if (graph->is_wrapped) {
        writer_close(&graph->writer, "}");
    }
    graph->is_wrapped = false;
}

static void reverse_inner(Graph *graph, const GraphLoop *loop) {
    Buffer *out = graph->writer.out;
    size_t start = loop->inner.items[0], end = out->size;
    const char *text = text_copy(graph->arena, out->data + start, end - start);
    buffer_truncate(out, start);
    if (loop->is_recurrence) {
        writer_comment(&graph->writer,
                       "Last step first: so ordered, JAGS compiles in linear time.");
    }
    for (size_t i = loop->inner.count; i-- > 0; end = loop->inner.items[i]) {
        buffer_add_bytes(out, text + loop->inner.items[i] - start, end - loop->inner.items[i]);
    }
}

static void write_closing(Graph *graph) {
    GraphLoop *loop = innermost(graph);
    unwrap(graph);
    if (loop->inner.count > 1) {
        reverse_inner(graph, loop);
    }
    loop->inner.count = 0;
    writer_close(&graph->writer, "}");
}

void graph_settle(Graph *graph) {
    for (; graph->loops.count > graph->depth; graph->loops.count--) {
        write_closing(graph);
    }
}

// The loop at hand is cut in two. A recurrence cannot be, so there the line gets one of one turn.
void graph_prepare_line(Graph *graph) {
    graph_settle(graph);
    if (graph->fold_depth == 0 || innermost(graph)->inner.count == 0 || graph->is_wrapped) {
        return;
    }
    const GraphLoop *loop = innermost(graph);
    if (loop->is_recurrence) {
        const char *index = is_free(graph, "once") ? "once" : spare_index(graph);
        write_opening(graph, graph->depth, index, "1:1");
        graph->is_wrapped = true;
    } else {
        write_closing(graph);
        write_opening(graph, graph->depth - 1, loop->index, loop->range);
    }
}

// Gives the name of the index, which is the one wanted unless that is NULL or in use, or there is
// a loop to join.
static const char *enter(Graph *graph, const char *wanted, const char *range) {
    if (graph->depth < graph->loops.count && (graph->fold_depth == 0 || graph->may_join) &&
        text_equal(graph->loops.items[graph->depth].range, range)) {
        return graph->loops.items[graph->depth++].index;
    }
    const char *index = wanted == NULL || is_entered(graph, wanted) ? spare_index(graph) : wanted;
    graph_settle(graph);
    unwrap(graph);
    write_opening(graph, graph->depth, index, range);
    VECTOR_PUSH(graph->arena, &graph->loops,
                (GraphLoop){.index = index, .range = range, .is_in_fold = graph->fold_depth > 0});
    graph->depth++;
    return index;
}

const char *graph_enter_range(Graph *graph, const char *range) {
    const char *index = enter(graph, NULL, range);
    graph->loops.items[graph->depth - 1].is_recurrence = true;
    return index;
}

const char *graph_enter_shape(Graph *graph, QiecShape shape) {
    GraphNode position = {0};
    for (size_t i = 0; i < shape.rank; i++) {
        const char *index = enter(graph, NULL, graph_range(graph, shape.items[i]));
        position = graph_within(graph, position, index);
    }
    return position.leading;
}

const char *graph_enter(Graph *graph, IrIndices indices) {
    GraphNode position = {0};
    for (size_t i = 0; i < indices.count; i++) {
        const char **name = &graph->scalar.model->index_names[indices.items[i]->id];
        *name = enter(graph, *name, graph_range(graph, indices.items[i]->axis));
        position = graph_within(graph, position, *name);
    }
    return position.leading;
}

const char *graph_enter_fold(Graph *graph, const IrStatement *fold) {
    graph->fold_depth++;
    graph->may_join = false;
    const char *index = graph_enter(graph, fold->indices);
    graph->loops.items[graph->depth - 1].is_recurrence = true;
    return index;
}

void graph_leave_fold(Graph *graph) {
    graph_leave(graph, 1);
    graph->fold_depth--;
    // What follows may join its loops, unless they are yet to be reversed.
    for (size_t i = graph->depth; i < graph->loops.count; i++) {
        if (graph->loops.items[i].inner.count > 1) {
            graph_settle(graph);
        }
    }
}

void graph_leave(Graph *graph, size_t count) {
    graph->depth -= count;
}
