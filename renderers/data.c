#include "renderers/data.h"

#include <math.h>

static void add_entry(Buffer *out, QiecElement element, double entry) {
    if (isnan(entry)) {
        buffer_add(out, "NaN");
    } else if (isinf(entry)) {
        buffer_add(out, entry < 0 ? "-Infinity" : "Infinity");
    } else if (element == ELEMENT_REAL) {
        buffer_add_real(out, entry);
    } else if (fabs(entry) < 0x1p63) {
        buffer_add_integer(out, (int64_t)entry);
    } else {
        buffer_format(out, "%.0f", entry);
    }
}

// Adds the block that starts at `entry` and has the axes from `axis` on. Gives where it ends.
static const double *add_block(Buffer *out, const ProbeValue *value, size_t axis,
                               const double *entry) {
    if (axis == value->rank) {
        add_entry(out, value->variable->element, *entry);
        return entry + 1;
    }
    buffer_add(out, "[");
    for (size_t row = 0; row < value->extents[axis]; row++) {
        buffer_add(out, row > 0 ? ", " : "");
        entry = add_block(out, value, axis + 1, entry);
    }
    buffer_add(out, "]");
    return entry;
}

// No name or label needs escaping.
const char *data_json_object(Arena *arena, ProbeValues values) {
    Buffer out = {.arena = arena};
    buffer_add(&out, "{");
    VECTOR_EACH (value, &values) {
        buffer_format(&out, "%s\n  \"%s\": ", value == values.items ? "" : ",", value->name);
        add_block(&out, value, 0, value->entries);
    }
    buffer_add(&out, "\n}\n");
    return buffer_text(&out);
}

static const char *object_of_job(Arena *arena, const ProbeJob *job, bool with_every_extent) {
    bool *is_given = ARENA_ARRAY(arena, bool, job->model->variable_count);
    VECTOR_EACH (input, &job->inputs) {
        is_given[input->variable->id] = true;
    }
    ProbeValues data = {0};
    for (size_t i = 0; i < job->extents.count; i++) {
        const IrVariable *source = job->model->extents.items[i].input;
        if (with_every_extent || source == NULL || !is_given[source->id]) {
            VECTOR_PUSH(arena, &data, job->extents.items[i]);
        }
    }
    VECTOR_EACH (input, &job->inputs) {
        VECTOR_PUSH(arena, &data, *input);
    }
    return data_json_object(arena, data);
}

const char *data_json(Arena *arena, const ProbeJob *job) {
    return object_of_job(arena, job, false);
}

const char *data_json_with_extents(Arena *arena, const ProbeJob *job) {
    return object_of_job(arena, job, true);
}
