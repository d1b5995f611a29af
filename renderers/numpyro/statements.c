// The model's body: an assignment for each definition, and a site in its plates for each draw,
// observation and score. Neighbouring sites with the same plates share one `with` block.
#include <string.h>

#include "renderers/numpyro/renderer.h"

static void write_block(Renderer *renderer, const IrBlock *block);

static const char *name_of(const Renderer *renderer, const IrVariable *variable) {
    return renderer->model->variable_names[variable->id];
}

static const char *site_name(Renderer *renderer, const IrStatement *site) {
    return python_string(renderer->arena, site->label).text;
}

// A string literal that names nothing else in the trace.
static const char *new_trace_name(Renderer *renderer, const char *wanted, const char *suffix) {
    Arena *arena = renderer->arena;
    const char *name = wanted;
    for (size_t attempt = 1; map_get(&renderer->trace_names, name) != NULL; attempt++) {
        name = attempt == 1 ? text_format(arena, "%s%s", wanted, suffix)
                            : text_format(arena, "%s%s%zu", wanted, suffix, attempt);
    }
    map_put(arena, &renderer->trace_names, name, name);
    return python_string(arena, name).text;
}

// Autoguides need a plate's name to stand for one size at one dimension.
static const char *plate_name(Renderer *renderer, const QiecAxis *axis, const char *extent,
                              size_t from_end) {
    Arena *arena = renderer->arena;
    const char *wanted = axis->name != NULL ? axis->name : text_format(arena, "axis_%s", extent);
    const char *key = text_format(arena, "%s %s %zu", wanted, extent, from_end);
    const char *name = map_get(&renderer->plates, key);
    if (name == NULL) {
        name = new_trace_name(renderer, wanted, text_format(arena, "_dim%zu", from_end));
        map_put(arena, &renderer->plates, key, name);
    }
    return name;
}

// With no indices, it only leaves the plates that are open.
static void enter_plates(Renderer *renderer, IrIndices batch) {
    Buffer header = {.arena = renderer->arena};
    for (size_t i = 0; i < batch.count; i++) {
        const QiecAxis *axis = batch.items[i]->axis;
        const char *extent = array_extent(&renderer->printer, axis).text;
        buffer_format(&header, "%snumpyro.plate(%s, %s", i > 0 ? ", " : "",
                      plate_name(renderer, axis, extent, batch.count - i), extent);
        if (batch.count > 1) {
            buffer_format(&header, ", dim=-%zu", batch.count - i);
        }
        buffer_add_character(&header, ')');
    }
    const char *plates = batch.count > 0 ? buffer_text(&header) : NULL;
    if (text_equal(plates, renderer->open_plates)) {
        return;
    }
    if (renderer->open_plates != NULL) {
        writer_close(&renderer->writer, NULL);
    }
    if (plates != NULL) {
        writer_open(&renderer->writer, "with %s:", plates);
    }
    renderer->open_plates = plates;
}

static Code aligned(Renderer *renderer, const IrExpression *expression, IrIndices frame) {
    return array_align(&renderer->printer, array_print(&renderer->printer, expression), frame);
}

// The aligned arguments of a site's law, with room for its value after them.
static Code *site_operands(Renderer *renderer, const IrStatement *site) {
    IrExpressions arguments = site->law->operands;
    Code *operands = ARENA_ARRAY(renderer->arena, Code, arguments.count + 1);
    for (size_t i = 0; i < arguments.count; i++) {
        operands[i] = aligned(renderer, arguments.items[i], site->indices);
    }
    return operands;
}

// Plates give a law its batch axes. The axes after those it must have itself, as part of its event.
static Code with_event_axes(Renderer *renderer, const IrStatement *site, Code law) {
    IrIndices indices = site->indices;
    if (site->batch_rank == indices.count) {
        return law;
    }
    size_t first = site->batch_rank;
    bool lacks_one = false;
    for (size_t i = 0; i < indices.count; i++) {
        bool is_read = ir_reads_index(site->law, indices.items[i]);
        first = is_read && i < first ? i : first;
        lacks_one |= !is_read && i >= site->batch_rank;
    }
    Arena *arena = renderer->arena;
    if (lacks_one) {
        QiecShape axes = ir_indices_shape(arena, ir_indices_slice(indices, first, indices.count));
        law = CODE_FILL(arena, "$1.expand($2)", law, array_shape(&renderer->printer, axes));
    }
    return CODE_FILL(arena, "$1.to_event($2)", law,
                     code_integer(arena, (int64_t)(indices.count - site->batch_rank)));
}

// For a latent whose density is in a score that follows.
static Code flat_law(Renderer *renderer, const IrStatement *site) {
    Arena *arena = renderer->arena;
    diagnose_warning(renderer->diagnostics, site->span, "no-forward-draws",
                     "NumPyro lacks the family of `%s`, so the output scores it but cannot draw it "
                     "from its prior; fitting is not affected",
                     site->label);
    writer_comment(&renderer->writer, "This site cannot be drawn: its density is in a factor.");
    IrSupport support = site->support;
    Code lower = support.lower ? aligned(renderer, support.lower, site->indices) : (Code){0};
    Code upper = support.upper ? aligned(renderer, support.upper, site->indices) : (Code){0};
    QiecShape shape = site->variable->shape;
    return CODE_CALL(
        arena, "dist.ImproperUniform", numpyro_constraint(arena, support, lower, upper),
        array_shape(&renderer->printer, qiec_shape_slice(shape, 0, site->batch_rank)),
        array_shape(&renderer->printer, qiec_shape_slice(shape, site->batch_rank, shape.rank)));
}

// NumPyro draws a Bool as 0 or 1.
static void write_draw(Renderer *renderer, const IrVariable *variable, const char *call) {
    writer_line(&renderer->writer, "%s = %s%s", name_of(renderer, variable), call,
                variable->element == ELEMENT_BOOL ? " == 1" : "");
}

static void write_sample(Renderer *renderer, const IrStatement *site) {
    QiecShape shape = site->variable->shape;
    QiecShape event = qiec_shape_slice(shape, site->indices.count, shape.rank);
    Code law = site->law == NULL
                   ? flat_law(renderer, site)
                   : with_event_axes(renderer, site,
                                     numpyro_law(&renderer->printer, site->law,
                                                 site_operands(renderer, site), event));
    write_draw(renderer, site->variable,
               text_format(renderer->arena, "numpyro.sample(%s, %s)", site_name(renderer, site),
                           law.text));
}

static void write_observation(Renderer *renderer, const IrStatement *site) {
    Arena *arena = renderer->arena;
    ArrayPrinter *printer = &renderer->printer;
    Code *operands = site_operands(renderer, site);
    Code value = array_spread(printer, array_print(printer, site->value), site->indices);
    operands[site->law->operands.count] = value;
    QiecShape event = ir_indices_shape(arena, ir_array_indices(site->value));
    Code law = with_event_axes(renderer, site, numpyro_law(printer, site->law, operands, event));
    Code inside = numpyro_support_test(
        printer, ir_measure(arena, MEASURE_LOG_DENSITY, site->law, site->value), operands);
    const char *call = text_format(arena, "numpyro.sample(%s, %s, obs=%s)",
                                   site_name(renderer, site), law.text, value.text);
    const IrVariable *input = numpyro_observed_input(arena, site);
    if (input != NULL && renderer->drawn_by[input->id] == site &&
        (renderer->is_read_later[input->id] || inside.text != NULL)) {
        write_draw(renderer, input, call);
    } else {
        writer_line(&renderer->writer, "%s", call);
    }
    if (inside.text != NULL) {
        enter_plates(renderer, (IrIndices){0});
        writer_line(&renderer->writer, "numpyro.factor(%s, jnp.where(%s, 0.0, -jnp.inf))",
                    new_trace_name(renderer, text_format(arena, "%s_support", site->label), "_"),
                    inside.text);
    }
}

static void write_assignment(Renderer *renderer, const IrVariable *variable, Code value,
                             bool is_final) {
    if (is_final && renderer->is_kept[variable->id]) {
        // Like a sub-program's site, its `theta$z` is `theta__z`.
        bool is_local = strchr(variable->name, '$') != NULL;
        const char *wanted = is_local ? name_of(renderer, variable) : variable->name;
        Code site = code_atom(new_trace_name(renderer, wanted, "_value"));
        value = CODE_CALL(renderer->arena, "numpyro.deterministic", site, value);
    }
    writer_line(&renderer->writer, "%s = %s", name_of(renderer, variable), value.text);
}

static void write_fold(Renderer *renderer, const IrStatement *fold) {
    Writer *writer = &renderer->writer;
    const IrIndex *index = fold->indices.items[0];
    const char *state = name_of(renderer, fold->variable);
    renderer->printer.order[index->id] = 0;
    writer_blank(writer);
    writer_open(writer, "def _step(%s, %s):", renderer->model->index_names[index->id], state);
    write_block(renderer, &fold->body);
    writer_line(writer, "return %s", name_of(renderer, fold->next));
    writer_close(writer, NULL);
    writer_blank(writer);
    write_assignment(renderer, fold->variable,
                     CODE_FILL(renderer->arena, "jax.lax.fori_loop(0, $1, _step, $2)",
                               array_extent(&renderer->printer, index->axis), code_atom(state)),
                     true);
}

// Prints a definition or a score, after the lines for any of its parts that are given names.
static Code value_of(Renderer *renderer, const IrStatement *statement, const char *subject) {
    ArrayPrinter *printer = &renderer->printer;
    bool is_score = statement->kind == IR_SCORE;
    printer->subject = text_copy(renderer->arena, subject, strcspn(subject, "@"));
    Code value = is_score ? aligned(renderer, statement->value, statement->indices)
                          : array_definition(printer, statement);
    printer->subject = NULL;
    if (printer->assignments.size > 0) {
        writer_line(&renderer->writer, "%s", buffer_text(&printer->assignments));
        buffer_truncate(&printer->assignments, 0);
    }
    return value;
}

static void write_score(Renderer *renderer, const IrStatement *score) {
    Code value = value_of(renderer, score, score->label);
    enter_plates(renderer, score->indices);
    writer_line(&renderer->writer, "numpyro.factor(%s, %s)", site_name(renderer, score),
                value.text);
}

// `is_final` is false for the first state of a fold.
static void write_statement(Renderer *renderer, const IrStatement *statement, bool is_final) {
    enter_plates(renderer, ir_indices_slice(statement->indices, 0, statement->batch_rank));
    writer_comment(&renderer->writer, statement->doc);
    array_bind(&renderer->printer, statement->indices);
    switch (statement->kind) {
    case IR_DEFINE:
    case IR_STACK:
    case IR_TRANSFORM:
    case IR_SCATTER:
        write_assignment(renderer, statement->variable,
                         value_of(renderer, statement, name_of(renderer, statement->variable)),
                         is_final);
        break;
    case IR_FOLD:
        write_fold(renderer, statement);
        break;
    case IR_SAMPLE:
        write_sample(renderer, statement);
        break;
    case IR_OBSERVE:
        write_observation(renderer, statement);
        break;
    case IR_SCORE:
        write_score(renderer, statement);
        break;
    }
}

static void write_block(Renderer *renderer, const IrBlock *block) {
    for (size_t i = 0; i < block->count; i++) {
        const IrStatement *statement = &block->items[i];
        bool starts_fold = i + 1 < block->count && statement[1].kind == IR_FOLD &&
                           statement[1].variable == statement->variable;
        write_statement(renderer, statement, !starts_fold);
    }
    enter_plates(renderer, (IrIndices){0});
}

static void write_return(Renderer *renderer) {
    const IrModel *model = renderer->model;
    Code *results = ARENA_ARRAY(renderer->arena, Code, model->results.count);
    for (size_t i = 0; i < model->results.count; i++) {
        results[i] = code_atom(name_of(renderer, model->results.items[i].variable));
    }
    if (model->results.count > 0) {
        writer_line(&renderer->writer, "return %s",
                    code_list(renderer->arena, results, model->results.count));
    }
}

void numpyro_write_body(Renderer *renderer) {
    VECTOR_EACH (statement, &renderer->model->body) {
        if (statement->kind == IR_SAMPLE || statement->kind == IR_OBSERVE ||
            statement->kind == IR_SCORE) {
            map_put(renderer->arena, &renderer->trace_names, statement->label, statement);
        }
    }
    write_block(renderer, &renderer->model->body);
    write_return(renderer);
}
