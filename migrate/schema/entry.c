// A program as its users see it: its inputs, and the sites of its own steps.
#include <string.h>

#include "migrate/schema/identity.h"
#include "migrate/schema/parts.h"

typedef struct {
    SchemaGraph *graph;
    const char *id;
} Entry;

static const char *axis_name(Arena *arena, const QiecAxis *axis) {
    return axis->name != NULL ? axis->name : qiec_axis_text(arena, axis);
}

// `Row:3`; an open extent is its binder.
static const char *axis_with_extent(Arena *arena, const QiecAxis *axis) {
    return axis->name != NULL && axis->size == 0 && axis->binder != NULL
               ? text_format(arena, "%s:%s", axis->name, axis->binder)
               : qiec_axis_text(arena, axis);
}

static void add_axes(const Entry *entry, const char *id, const char *sort, QiecShape shape,
                     const char *(*spell)(Arena *arena, const QiecAxis *axis)) {
    Buffer out = {.arena = entry->graph->arena};
    for (size_t i = 0; i < shape.rank; i++) {
        buffer_format(&out, "%s%s", i > 0 ? ", " : "", spell(out.arena, shape.items[i]));
    }
    if (shape.rank > 0) {
        schema_constrain(entry->graph, id, sort, buffer_text(&out));
    }
}

// What the axes of a layer's weights are named after: `f_param` for `f_param_bias`, and `f_layer0`
// for `f_param_layer0_weight`. NULL for any other input.
static const char *layer_name(Arena *arena, const QiecParameter *parameter) {
    const char *name = parameter->variable->name;
    const char *suffix = text_format(arena, "_%s", qiec_role_name(parameter->role));
    if (!qiec_role_is_learned(parameter->role) || !text_ends_with(name, suffix)) {
        return NULL;
    }
    const char *stem = text_copy(arena, name, strlen(name) - strlen(suffix));
    const char *last = strrchr(stem, '_');
    const char *owner = text_copy(arena, stem, last != NULL ? (size_t)(last - stem) : 0);
    if (last == NULL || text_equal(last, "_param") || !text_ends_with(owner, "_param")) {
        return stem;
    }
    return text_format(arena, "%.*s%s", (int)(strlen(owner) - strlen("_param")), owner, last);
}

// A layer has a row for each output and a column for each input. A table is the other way round,
// and its inputs are an object.
static QiecShape parameter_axes(Arena *arena, const QiecParameter *parameter) {
    QiecShape shape = parameter->variable->type->shape;
    const char *layer = layer_name(arena, parameter);
    if (layer == NULL || shape.rank == 0 || shape.rank > 2) {
        return shape;
    }
    const QiecAxis **axes = ARENA_ARRAY(arena, const QiecAxis *, 2);
    const QiecAxis *row = ARENA_MAKE(arena, QiecAxis, .name = text_format(arena, "%s_row", layer));
    const QiecAxis *column =
        ARENA_MAKE(arena, QiecAxis, .name = text_format(arena, "%s_col", layer));
    bool is_table = parameter->role == ROLE_TABLE;
    axes[0] = is_table ? shape.items[0] : row;
    axes[1] = is_table ? row : column;
    return (QiecShape){axes, shape.rank};
}

static void add_parameter(const Entry *entry, const QiecParameter *parameter) {
    SchemaGraph *graph = entry->graph;
    const QiecVariable *variable = parameter->variable;
    const char *id =
        schema_add_part(graph, entry->id, "parameter", "program_parameter", variable->name);
    schema_constrain(graph, id, "role", qiec_role_name(parameter->role));
    schema_constrain(graph, id, "type", qiec_type_applied(graph->arena, variable->type));
    add_axes(entry, id, "axes", parameter_axes(graph->arena, parameter), axis_name);
    if (parameter->nonnegative) {
        schema_constrain(graph, id, "value_constraint", "nonnegative");
    }
}

static void add_site(const Entry *entry, const char *name, const char *kind, const QiecDraw *draw) {
    SchemaGraph *graph = entry->graph;
    const char *id = schema_add_part(graph, entry->id, "site", "program_site", name);
    schema_constrain(graph, id, "site_kind", kind);
    schema_constrain(graph, id, "family", draw->family->name);
    QiecShape rest = qiec_shape_slice(draw->plate, draw->batch_rank, draw->plate.rank);
    add_axes(entry, id, "batch", qiec_shape_slice(draw->plate, 0, draw->batch_rank),
             axis_with_extent);
    add_axes(entry, id, "event", qiec_shape_join(graph->arena, rest, draw->event),
             axis_with_extent);
}

static void add_term(const QiecTerm *term, void *entry) {
    if (term->kind == TERM_SAMPLE) {
        add_site(entry, term->variable->name, "sample", term->sample);
    } else if (term->kind == TERM_OBSERVE) {
        add_site(entry, term->observe->label, "observe", &term->observe->draw);
    } else if (term->kind == TERM_MARGINALIZE) {
        add_site(entry, term->variable->name, "marginal", &term->marginalize->prior);
    }
}

const char *schema_add_entry(SchemaGraph *graph, const QiecComputation *program) {
    const char *name = program->name;
    Entry entry = {graph,
                   schema_vertex(graph, schema_id(graph, "program_entry", name), "program_entry")};
    schema_constrain(graph, entry.id, "name", name);
    schema_constrain(graph, entry.id, "identity",
                     identity_of_declaration(graph->arena, "computation", name));
    schema_edge(graph, SCHEMA_ROOT, "entry", entry.id);
    schema_edge(graph, entry.id, "body", schema_id(graph, "computation_decl", name));
    VECTOR_EACH (parameter, &program->parameters) {
        add_parameter(&entry, parameter);
    }
    qiec_walk_terms(&program->body, add_term, &entry);
    return entry.id;
}
