// Data files, in the formats that the runtimes read.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "renderers/common/graph/graph.h"

enum { NUMBERS_ON_A_LINE = 10, LARGEST_CLASSIC_EXPONENT = 99 };

typedef struct {
    Buffer *out;
    GraphFormat format;
    size_t count; // of the values so far
} DataFile;

// A classic number has a point, and at most two digits in its exponent. Further powers of ten
// become zeros before or after the digits.
static void add_classic_real(Buffer *out, double number) {
    const char *text = code_real(out->arena, fabs(number)).text;
    const char *mark = strchr(text, 'e');
    buffer_add(out, number < 0 ? "-" : "");
    if (mark == NULL) {
        buffer_add(out, text);
        return;
    }
    long exponent = strtol(mark + 1, NULL, 10);
    long excess = labs(exponent) - LARGEST_CLASSIC_EXPONENT;
    int places = text[1] == '.' ? (int)(mark - text) - 2 : 0;
    if (excess <= 0) {
        buffer_format(out, "%.*s%sE%+ld", (int)(mark - text), text, places > 0 ? "" : ".0",
                      exponent);
    } else if (exponent < 0) {
        buffer_format(out, "0.%0*d%.*sE-99", (int)excess, text[0] - '0', places, text + 2);
    } else {
        buffer_format(out, "%c%.*s%0*d.0E+%d", text[0], places, text + 2, (int)excess, 0,
                      LARGEST_CLASSIC_EXPONENT - places);
    }
}

static void add_number(const DataFile *file, double number) {
    if (isnan(number)) {
        buffer_add(file->out, "NA");
    } else if (number == trunc(number) && fabs(number) <= INT32_MAX) {
        buffer_add_integer(file->out, (int64_t)number);
    } else if (file->format == GRAPH_LIST) {
        add_classic_real(file->out, isinf(number) ? copysign(1e300, number) : number);
    } else if (isinf(number)) {
        buffer_add(file->out, number > 0 ? "1e999" : "-1e999");
    } else {
        buffer_add_real(file->out, number);
    }
}

// Where the entry that comes nth, column by column, lies row by row.
static size_t row_major_position(const ProbeValue *value, size_t nth) {
    size_t position = 0;
    for (size_t i = 0; i < value->rank; i++) {
        position = position * value->extents[i] + nth % value->extents[i];
        nth /= value->extents[i];
    }
    return position;
}

// Without entries, the value is all zeros. `shift` is added to each.
static void add_entries(const DataFile *file, const ProbeValue *value, double shift) {
    for (size_t i = 0; i < value->count; i++) {
        size_t position = file->format == GRAPH_LIST ? i : row_major_position(value, i);
        buffer_add(file->out, i == 0 ? "" : i % NUMBERS_ON_A_LINE == 0 ? ",\n    " : ", ");
        add_number(file, value->entries != NULL ? value->entries[position] + shift : 0);
    }
}

static void add_value(DataFile *file, const char *name, const ProbeValue *value, double shift) {
    size_t rank = value->rank;
    Buffer *out = file->out;
    bool is_list = file->format == GRAPH_LIST;
    buffer_add(out, !is_list ? "\"" : file->count > 0 ? ",\n  " : "\n  ");
    buffer_add(out, name);
    buffer_add(out, is_list ? " = " : "\" <- ");
    buffer_add(out, rank < 2 ? "" : is_list ? "structure(.Data = " : "structure(");
    buffer_add(out, rank > 0 ? "c(" : "");
    add_entries(file, value, shift);
    for (size_t i = 0; rank >= 2 && i < rank; i++) {
        buffer_format(out, "%s%zu", i == 0 ? "), .Dim = c(" : ", ", value->extents[i]);
    }
    buffer_add(out, rank >= 2 ? "))" : rank == 1 ? ")" : "");
    buffer_add(out, is_list ? "" : "\n");
    file->count++;
}

static const char *node_name(GraphNames names) {
    return names.code != NULL ? names.code : names.name;
}

// Classic BUGS refuses data that the model never mentions.
static void add_values(DataFile *file, const GraphInterface *interface, ProbeValues values) {
    VECTOR_EACH (value, &values) {
        GraphNames names = interface->names[value->variable->id];
        if (names.name != NULL) {
            add_value(file, node_name(names), value, names.code != NULL);
        }
    }
}

static size_t extent_of(const ProbeJob *job, const QiecAxis *axis) {
    if (axis->size > 0) {
        return (size_t)axis->size;
    }
    size_t product = 1;
    for (size_t i = 0; i < axis->factors.rank; i++) {
        product *= extent_of(job, axis->factors.items[i]);
    }
    VECTOR_EACH (extent, &job->extents) {
        if (axis->factors.rank == 0 && text_equal(extent->variable->name, axis->binder)) {
            return (size_t)extent->entries[0];
        }
    }
    return product;
}

static void add_data(Buffer *out, const GraphInterface *interface, GraphFormat format,
                     const ProbeJob *job) {
    DataFile file = {.out = out, .format = format};
    buffer_add(out, format == GRAPH_LIST ? "list(" : "");
    add_values(&file, interface, job->extents);
    add_values(&file, interface, job->inputs);
    VECTOR_EACH (zero, &interface->zeros) {
        size_t *extents = ARENA_ARRAY(out->arena, size_t, zero->shape.rank);
        ProbeValue value = {.extents = extents, .rank = zero->shape.rank, .count = 1};
        for (size_t i = 0; i < zero->shape.rank; i++) {
            extents[i] = extent_of(job, zero->shape.items[i]);
            value.count *= extents[i];
        }
        add_value(&file, zero->name, &value, 0);
    }
    buffer_add(out, format == GRAPH_LIST ? "\n)\n" : "");
}

const char *graph_data(Arena *arena, const GraphDialect *dialect, GraphFormat format,
                       const ProbeJob *job) {
    GraphInterface interface = graph_interface(arena, job->model, dialect);
    Buffer out = {.arena = arena};
    add_data(&out, &interface, format, job);
    return buffer_text(&out);
}

const char *graph_describe(Arena *arena, const GraphDialect *dialect, GraphFormat format,
                           const ProbeJob *job) {
    GraphInterface interface = graph_interface(arena, job->model, dialect);
    Buffer out = {.arena = arena};
    VECTOR_EACH (latent, &job->points[0]) {
        GraphNames names = interface.names[latent->variable->id];
        buffer_format(&out, "%s %s %d\n", node_name(names), latent->name, names.code != NULL);
    }
    VECTOR_EACH (statement, &job->model->body) {
        if (statement->kind == IR_DRAW) {
            GraphNames names = interface.names[statement->variable->id];
            buffer_format(&out, "%s - 0\n", node_name(names));
        }
    }
    buffer_add(&out, "#\n");
    add_data(&out, &interface, format, job);
    for (size_t i = 0; i < job->point_count; i++) {
        buffer_add(&out, "#\n");
        add_values(&(DataFile){.out = &out, .format = GRAPH_R_DUMP}, &interface, job->points[i]);
    }
    return buffer_text(&out);
}
