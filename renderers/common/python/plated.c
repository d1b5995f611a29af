// A site in its plates for each draw, observation and score. Neighbouring sites with the same
// plates share one `with` block.
#include "renderers/common/python/plated.h"

#include <ctype.h>

static Code call(PythonRenderer *renderer, const char *function, Code name, Code rest) {
    const Plated *plated = renderer->state;
    return CODE_FILL(renderer->arena, "$1.$2($3, $4)", code_atom(plated->library->module),
                     code_atom(function), name, rest);
}

static void leave_plates(PythonRenderer *renderer) {
    Plated *plated = renderer->state;
    if (plated->open != NULL) {
        writer_close(renderer->writer, NULL);
        plated->open = NULL;
    }
}

static const char *plate_variable(PythonRenderer *renderer, const char *axis) {
    Buffer stem = {.arena = renderer->arena};
    for (const char *at = axis; *at != '\0'; at++) {
        if (isalpha((unsigned char)*at) || (stem.size > 0 && is_digit(*at))) {
            buffer_add_character(&stem, (char)tolower((unsigned char)*at));
        }
    }
    buffer_add(&stem, stem.size > 0 ? "_plate" : "plate");
    return array_new_name(&renderer->printer, buffer_text(&stem));
}

// Autoguides need a plate's name to stand for one size at one dimension.
static const char *new_plate(PythonRenderer *renderer, const char *axis, Code extent,
                             size_t from_end) {
    Arena *arena = renderer->arena;
    const Plated *plated = renderer->state;
    Code dimension = code_integer(arena, (int64_t)from_end);
    Code name = python_new_trace_name(renderer, axis, CODE_FILL(arena, "_dim$1", dimension).text);
    // The last dimension is the default only while no other plate has it.
    bool is_default = from_end == 1 && !plated->library->reenters_plates;
    Code plate = call(renderer, "plate", name,
                      is_default ? extent : CODE_FILL(arena, "$1, dim=-$2", extent, dimension));
    if (!plated->library->reenters_plates) {
        return plate.text;
    }
    const char *variable = plate_variable(renderer, axis);
    leave_plates(renderer);
    writer_line(renderer->writer, "%s = %s", variable, plate.text);
    return variable;
}

static const char *plate_of(PythonRenderer *renderer, const QiecAxis *axis, size_t from_end) {
    Arena *arena = renderer->arena;
    Plated *plated = renderer->state;
    Code extent = array_extent(&renderer->printer, axis);
    Code name = axis->name != NULL ? code_atom(axis->name) : CODE_FILL(arena, "axis_$1", extent);
    const char *key =
        CODE_FILL(arena, "$1 $2 $3", name, extent, code_integer(arena, (int64_t)from_end)).text;
    const char *plate = map_get(&plated->plates, key);
    if (plate == NULL) {
        plate = new_plate(renderer, name.text, extent, from_end);
        map_put(arena, &plated->plates, key, plate);
    }
    return plate;
}

static void enter_plates(PythonRenderer *renderer, QiecShape batch) {
    Plated *plated = renderer->state;
    if (batch.rank == 0) {
        leave_plates(renderer);
        return;
    }
    Code *plates = ARENA_ARRAY(renderer->arena, Code, batch.rank);
    for (size_t i = 0; i < batch.rank; i++) {
        plates[i] = code_atom(plate_of(renderer, batch.items[i], batch.rank - i));
    }
    const char *header = code_list(renderer->arena, plates, batch.rank);
    if (!text_equal(header, plated->open)) {
        leave_plates(renderer);
        writer_open(renderer->writer, "with %s:", header);
        plated->open = header;
    }
}

void plated_enter(PythonRenderer *renderer, const IrStatement *statement) {
    if (statement == NULL) {
        leave_plates(renderer);
    } else if (python_is_joint(statement)) {
        enter_plates(renderer, statement->defined->terms);
    } else {
        IrIndices batch = plated_batch(renderer, statement);
        enter_plates(renderer, ir_indices_shape(renderer->arena, batch));
    }
}

static void write_draw(PythonRenderer *renderer, const IrVariable *variable, Code draw) {
    writer_line(renderer->writer, "%s = %s", python_name(renderer, variable),
                plated_drawn(renderer, variable, draw).text);
}

void plated_write_sample(PythonRenderer *renderer, const IrStatement *site) {
    Code law = plated_site_law(renderer, site, python_site_operands(renderer, site), false);
    write_draw(renderer, site->variable,
               call(renderer, "sample", python_string(renderer->arena, site->label), law));
    python_write_size_check(renderer, site);
}

static void write_factor(PythonRenderer *renderer, Code name, IrIndices indices, Code terms) {
    enter_plates(renderer, ir_indices_shape(renderer->arena, indices));
    writer_line(renderer->writer, "%s", call(renderer, "factor", name, terms).text);
}

void plated_write_observation(PythonRenderer *renderer, const IrStatement *site) {
    Arena *arena = renderer->arena;
    const Plated *plated = renderer->state;
    Code *operands = python_site_operands(renderer, site);
    Code inside = python_site_support_test(renderer, site, operands);
    Code law = plated_site_law(renderer, site, operands, inside.text != NULL);
    Code value = python_point(renderer, site->law, operands[site->law->operands.count]);
    Code sample = call(renderer, "sample", python_string(arena, site->label),
                       CODE_FILL(arena, "$1, obs=$2", law, value));
    const IrVariable *input = python_assigned_input(renderer, site, inside);
    if (input != NULL) {
        write_draw(renderer, input, sample);
    } else {
        writer_line(renderer->writer, "%s", sample.text);
    }
    if (inside.text != NULL) {
        const char *name = text_format(arena, "%s_support", site->label);
        write_factor(renderer, python_new_trace_name(renderer, name, "_"), site->indices,
                     CODE_FILL(arena, plated->library->log_indicator, inside));
    }
}

void plated_write_score(PythonRenderer *renderer, const IrStatement *score, ArrayCode terms) {
    write_factor(renderer, python_string(renderer->arena, score->label), score->indices,
                 array_align(&renderer->printer, terms, score->indices));
}

Code plated_keep(PythonRenderer *renderer, const IrVariable *variable, Code value) {
    const char *wanted = python_kept_name(renderer, variable);
    return call(renderer, "deterministic", python_new_kept_name(renderer, variable, wanted), value);
}
