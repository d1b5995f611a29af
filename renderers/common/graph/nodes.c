// Names, nodes and the lines that define them.
#include <ctype.h>
#include <string.h>

#include "renderers/common/graph/printer.h"

static const char *joined(Arena *arena, const char *left, const char *between, const char *right) {
    if (left == NULL || right == NULL) {
        return left != NULL ? left : right;
    }
    Buffer out = {.arena = arena};
    buffer_add(&out, left);
    buffer_add(&out, between);
    buffer_add(&out, right);
    return buffer_text(&out);
}

// Classic names cannot have two underscores in a row, so such a run becomes a dot.
static const char *spelled(const Graph *graph, const char *name) {
    if (!graph->dialect->is_classic || strstr(name, "__") == NULL) {
        return name;
    }
    Buffer out = {.arena = graph->arena};
    while (*name != '\0') {
        size_t run = strspn(name, "_");
        buffer_add_bytes(&out, run > 1 ? "." : name, 1);
        name += run > 1 ? run : 1;
    }
    return buffer_text(&out);
}

static const char **named(Graph *graph, const char **names, size_t count, bool are_distinct) {
    const char **copy = arena_copy(graph->arena, names, count, sizeof *names);
    for (size_t i = 0; i < count; i++) {
        const char *name = names[i] != NULL ? spelled(graph, names[i]) : NULL;
        if (name != NULL && are_distinct) {
            copy[i] = names_fresh(graph->arena, &graph->taken, name);
        } else if (name != names[i]) {
            copy[i] = NULL; // chosen as its loop is entered
        }
    }
    return copy;
}

const char **graph_variable_names(Arena *arena, const IrModel *model, const GraphDialect *dialect) {
    return named(&(Graph){.dialect = dialect, .arena = arena}, model->variable_names,
                 model->variable_count, true);
}

void graph_name_variables(Graph *graph, IrModel *model) {
    model->variable_names = named(graph, model->variable_names, model->variable_count, true);
    model->index_names = named(graph, model->index_names, model->index_count, false);
    for (size_t i = 0; i < model->index_count; i++) {
        // A node's name has an underscore, and must not hide an index.
        if (model->index_names[i] != NULL && strchr(model->index_names[i], '_') != NULL) {
            names_take(graph->arena, &graph->taken, model->index_names[i]);
        }
    }
}

// A label is as in the source: `theta$z`, `s@1`.
static void add_plain(Buffer *out, const char *label) {
    for (const unsigned char *at = (const unsigned char *)label; *at != '\0'; at++) {
        if (*at > 0x7f) {
            buffer_format(out, "x%02x", *at);
        } else if (isalnum(*at) || *at == '.') {
            buffer_add_character(out, (char)*at);
        } else {
            buffer_add(out, out->size == 0 ? "v_" : *at == '$' ? "__" : "_");
        }
    }
}

const char *graph_fresh_name(Graph *graph, const char *stem, const char *role) {
    Buffer out = {.arena = graph->arena};
    add_plain(&out, stem);
    buffer_add_character(&out, '_');
    add_plain(&out, role);
    if (graph->dialect->is_classic && out.data[out.size - 1] == '_') {
        buffer_add_character(&out, 'v');
    }
    return names_fresh(graph->arena, &graph->taken, spelled(graph, buffer_text(&out)));
}

GraphNode graph_node_here(Graph *graph, const char *name) {
    GraphNode node = {.name = name};
    for (size_t i = 0; i < graph->depth; i++) {
        node = graph_within(graph, node, graph->loops.items[i].index);
    }
    return node;
}

GraphNode graph_new_node(Graph *graph, const char *role) {
    return graph_node_here(graph, graph_fresh_name(graph, graph->subject, role));
}

GraphNode graph_within(Graph *graph, GraphNode node, const char *subscripts) {
    node.leading = joined(graph->arena, node.leading, ", ", subscripts);
    return node;
}

Code graph_at(Graph *graph, GraphNode node, const char *subscripts) {
    node = graph_within(graph, graph_within(graph, node, subscripts), node.trailing);
    Code all = code_atom(node.leading);
    return code_subscript(graph->arena, code_atom(node.name), &all, node.leading != NULL);
}

GraphNode graph_variable(Graph *graph, const IrVariable *variable) {
    GraphStorage *storage = &graph->storage[variable->id];
    const char *name = graph->scalar.model->variable_names[variable->id];
    graph->names[variable->id].name = name;
    if (storage->node.name == NULL) {
        storage->node = (GraphNode){.name = name};
    }
    return storage->node;
}

void graph_start_line(Graph *graph) {
    graph->may_join = false;
    if (graph->origin.end > 0) {
        writer_origin(&graph->writer, graph->origin);
        graph->origin = (Span){0};
    }
    VECTOR_EACH (comment, &graph->comments) {
        writer_comment(&graph->writer, *comment);
    }
    graph->comments.count = 0;
}

void graph_comment(Graph *graph, const char *text) {
    if (text != NULL) {
        VECTOR_PUSH(graph->arena, &graph->comments, text);
    }
}

void graph_line(Graph *graph, const char *text) {
    graph_prepare_line(graph);
    graph_start_line(graph);
    writer_line(&graph->writer, "%s", text);
}

void graph_define(Graph *graph, Code node, Code value) {
    graph_line(graph, joined(graph->arena, node.text, " <- ", value.text));
}

Code graph_hold(Graph *graph, const char *role, Code value) {
    Code node = graph_at(graph, graph_new_node(graph, role), NULL);
    graph_define(graph, node, value);
    return node;
}

const char *graph_next(Graph *graph, const char *index) {
    return joined(graph->arena, index, " + ", "1");
}

const char *graph_end(Graph *graph, const QiecAxis *axis) {
    const IrExpression *extent = ir_extent(graph->arena, graph->scalar.model, axis);
    return graph_print(graph, ir_plus(graph->arena, extent, 1)).text;
}

const char *graph_range(Graph *graph, const QiecAxis *axis) {
    return CODE_FILL(graph->arena, "1:%1", scalar_extent(&graph->scalar, axis)).text;
}

const char *graph_ranges_of(Graph *graph, QiecShape shape) {
    const char *ranges = NULL;
    for (size_t i = 0; i < shape.rank; i++) {
        ranges = joined(graph->arena, ranges, ", ", graph_range(graph, shape.items[i]));
    }
    return ranges;
}
