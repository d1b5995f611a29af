// The whole output: a heading, the zeros that weights need, and the model, statement by statement.
#include "renderers/common/graph/printer.h"

static void write_statement(Graph *graph, const IrStatement *statement) {
    bool defines = statement->kind != IR_OBSERVE && statement->kind != IR_SCORE;
    graph->subject =
        defines ? scalar_variable(&graph->scalar, statement->variable).text : statement->label;
    graph->origin = statement->span;
    graph->traits = (GraphTraits){0};
    graph->may_join = graph->fold_depth > 0 && graph_is_entrywise(graph, statement);
    graph_comment(graph, statement->doc);
    if (defines && statement->kind != IR_FOLD) {
        graph_place(graph, statement->variable);
    }
    switch (statement->kind) {
    case IR_DEFINE:
        graph_define_over(graph, graph_variable(graph, statement->variable), statement->indices,
                          statement->value);
        break;
    case IR_STACK:
        graph_stack(graph, statement);
        break;
    case IR_TRANSFORM:
        graph_transform(graph, statement);
        break;
    case IR_SCATTER:
        graph_scatter(graph, statement);
        break;
    case IR_FOLD:
        graph_fold(graph, statement);
        break;
    case IR_KEEP: // its scan writes it
    case IR_CALL: // the profile refuses functions
    case IR_BRANCH:
    case IR_NOTE:
        break;
    case IR_SAMPLE:
    case IR_DRAW:
    case IR_OBSERVE:
        graph_site(graph, statement);
        return;
    case IR_SCORE:
        graph_score(graph, statement);
        return;
    }
    if (defines) {
        graph->storage[statement->variable->id].traits = graph->traits;
    }
}

void graph_block(Graph *graph, const IrBlock *block) {
    VECTOR_EACH (statement, block) {
        if (statement->kind == IR_FOLD) {
            graph->storage[statement->variable->id].is_folded = true;
        }
    }
    VECTOR_EACH (statement, block) {
        if (statement->kind != IR_KEEP) {
            write_statement(graph, statement);
        }
    }
}

// Ends a part of the model. A heading that no line followed is dropped.
static void start_part(Graph *graph, const char *heading) {
    graph_settle(graph);
    writer_blank(&graph->writer);
    graph->comments.count = 0;
    graph_comment(graph, heading);
}

static void write_results(Graph *graph, const IrModel *model) {
    bool *is_written = ARENA_ARRAY(graph->arena, bool, model->variable_count);
    VECTOR_EACH (result, &model->results) {
        if (!is_written[result->variable->id]) {
            is_written[result->variable->id] = true;
            const char *name = scalar_variable(&graph->scalar, result->variable).text;
            graph_copy(graph, (GraphNode){.name = graph_fresh_name(graph, name, "value")},
                       graph_variable(graph, result->variable), result->variable->shape);
        }
    }
}

static void write_model(Graph *graph, const IrModel *model) {
    writer_open(&graph->writer, "model {");
    size_t empty_size = graph->writer.out->size;
    start_part(graph, "Data outside its range stops the model here, with a division by zero.");
    VECTOR_EACH (input, &model->inputs) {
        graph->subject = scalar_variable(&graph->scalar, input->variable).text;
        graph->origin = input->variable->span;
        map_put(graph->arena, &graph->inputs, input->variable->name, input);
        graph_check_input(graph, input);
    }
    VECTOR_EACH (saved, &model->saved) {
        graph->storage[(*saved)->id].is_saved = true;
    }
    start_part(graph, NULL);
    graph_block(graph, &model->body);
    start_part(graph, NULL);
    write_results(graph, model);
    bool is_classic = graph->dialect->is_classic;
    start_part(graph, "These do not compile for an empty axis.");
    VECTOR_EACH (extent, &model->extents) {
        graph_check_extent(graph, extent->variable);
    }
    start_part(graph, "These do not compile unless the zeros are in the data.");
    for (size_t i = 0; is_classic && i < graph->constants.count; i++) {
        graph_require_zero(graph, &graph->constants.items[i]);
    }
    if (graph->needs_infinity) {
        start_part(graph, is_classic ? "The language has no infinity." : NULL);
        graph_define(graph, code_atom("infinity"),
                     code_atom(is_classic ? "pow(10, 300)" : "1e999"));
    }
    if (graph->writer.out->size == empty_size) {
        start_part(graph, "A model must have a node.");
        graph_define(graph, code_atom(graph_fresh_name(graph, "no", "result")), code_atom("0"));
    }
    graph_settle(graph);
    writer_close(&graph->writer, "}");
}

// `x[N, 3]`.
static const char *declared(Graph *graph, const char *name, QiecShape shape) {
    const Code *extents = scalar_extents(&graph->scalar, shape);
    return code_subscript(graph->arena, code_atom(name), extents, shape.rank).text;
}

static void list_datum(Graph *graph, const char *name, QiecShape shape, const char *doc) {
    if (name != NULL) {
        writer_comment(&graph->writer,
                       text_format(graph->arena, "  %s%s%s", declared(graph, name, shape),
                                   doc != NULL ? ": " : "", doc != NULL ? doc : ""));
    }
}

static void write_heading(Graph *graph, const IrModel *model) {
    Writer *writer = &graph->writer;
    writer_fingerprint(&(Writer){.out = writer->out, .comment = "#"}, model->fingerprint);
    writer_comment(writer, model->doc);
    writer_blank(writer);
    if (model->inputs.count + model->extents.count > 0) {
        writer_comment(writer, "Data, with positions and classes counted from 0:");
    }
    VECTOR_EACH (extent, &model->extents) {
        list_datum(graph, graph->names[extent->variable->id].name, (QiecShape){0}, NULL);
    }
    VECTOR_EACH (input, &model->inputs) {
        const IrVariable *variable = input->variable;
        list_datum(graph, graph->names[variable->id].name, variable->shape, variable->doc);
    }
    if (graph->dialect->is_classic && graph->constants.count > 0) {
        writer_comment(writer, "Supply these as data too, all 0. Each adds a weight to the log "
                               "density:");
        VECTOR_EACH (zero, &graph->constants) {
            list_datum(graph, zero->name, zero->shape, NULL);
        }
    }
    writer_blank(writer);
}

// Otherwise an array that is too long would lose its last rows unnoticed.
static void declare_inputs(Graph *graph, const IrModel *model) {
    Buffer list = {.arena = graph->arena};
    VECTOR_EACH (input, &model->inputs) {
        const char *name = graph->names[input->variable->id].name;
        if (name != NULL && input->variable->shape.rank > 0) {
            code_list_add(&list, declared(graph, name, input->variable->shape));
        }
    }
    if (list.size > 0) {
        writer_line(&graph->writer, "var %s;", buffer_text(&list));
        writer_blank(&graph->writer);
    }
}

static void write_data_block(Graph *graph) {
    writer_open(&graph->writer, "data {");
    VECTOR_EACH (constant, &graph->constants) {
        const char *position = graph_enter_constant(graph, constant);
        Code value = code_atom("0");
        if (constant->classes != NULL) {
            value = CODE_FILL(graph->arena, "$1 + 1",
                              graph_at(graph, (GraphNode){.name = constant->classes}, position));
        }
        graph_define(graph, graph_at(graph, (GraphNode){.name = constant->name}, position), value);
        graph_leave(graph, constant->shape.rank);
    }
    graph_settle(graph);
    writer_close(&graph->writer, "}");
    writer_blank(&graph->writer);
}

static GraphInterface write_output(Buffer *out, const IrModel *model, const GraphDialect *dialect) {
    Arena *arena = out->arena;
    IrModel *renamed = arena_copy(arena, model, 1, sizeof *model);
    Buffer body = {.arena = arena};
    Graph graph = {.scalar = {arena, renamed, &GRAPH_SPELLINGS},
                   .dialect = dialect,
                   .arena = arena,
                   .writer = {.out = &body, .indent = 2, .comment = "#"},
                   .storage = ARENA_ARRAY(arena, GraphStorage, model->variable_count),
                   .names = ARENA_ARRAY(arena, GraphNames, model->variable_count)};
    graph_name_variables(&graph, renamed);
    write_model(&graph, renamed);

    // What comes first depends on what the model turned out to need.
    graph.writer = (Writer){.out = out, .indent = 2, .comment = "#"};
    graph.origin = (Span){0};
    graph.comments.count = 0;
    write_heading(&graph, renamed);
    if (!dialect->is_classic) {
        declare_inputs(&graph, renamed);
        if (graph.constants.count > 0) {
            write_data_block(&graph);
        }
    }
    buffer_add(out, graph.writer.has_lines ? "\n" : "");
    buffer_add_bytes(out, body.data, body.size);
    return (GraphInterface){
        graph.names, dialect->is_classic ? graph.constants : (GraphConstants){0}, graph.offset};
}

GraphInterface graph_interface(Arena *arena, const IrModel *model, const GraphDialect *dialect) {
    return write_output(&(Buffer){.arena = arena}, model, dialect);
}

// It draws an observation that is left out if nothing but its own node reads it.
static Draws draws_of(Arena *arena, const IrModel *model, const GraphDialect *dialect) {
    const size_t *reads = ir_count_reads(arena, model, &model->body);
    Draws draws = {0};
    VECTOR_EACH (site, &model->body) {
        const IrVariable *input = ir_observed_input(arena, site);
        // A `data` block shifts observed classes before anything is drawn.
        if (input != NULL && reads[input->id] == 1 &&
            (dialect->is_classic || site->law->family->support.kind != SUPPORT_CLASSES)) {
            map_put(arena, &draws.optional, input->name, input);
        }
    }
    return draws;
}

Draws graph_render(Buffer *out, const IrModel *model, const GraphDialect *dialect) {
    write_output(out, model, dialect);
    return draws_of(out->arena, model, dialect);
}
