// The `with` block of the model: a variable with named dimensions for each draw and observation,
// a Potential for each score, and a Deterministic for each result and saved let.
#include <ctype.h>
#include <string.h>

#include "renderers/common/python/law_class.h"
#include "renderers/pymc/renderer.h"

static const char **dimensions_of(PythonRenderer *renderer, QiecShape shape) {
    return draws_dimensions(renderer->arena, &renderer->draws, &renderer->trace_names, shape);
}

// The argument, after a comma; nothing for a scalar.
static const char *dims_argument(PythonRenderer *renderer, QiecShape shape) {
    if (shape.rank == 0) {
        return "";
    }
    const char **dimensions = dimensions_of(renderer, shape);
    Code *names = ARENA_ARRAY(renderer->arena, Code, shape.rank);
    for (size_t i = 0; i < shape.rank; i++) {
        names[i] = python_string(renderer->arena, dimensions[i]);
    }
    Code dims = shape.rank == 1 ? names[0] : code_tuple(renderer->arena, names, shape.rank);
    return CODE_FILL(renderer->arena, ", dims=$1", dims).text;
}

// Its levels, or else its size.
static Code coordinates_of(PythonRenderer *renderer, const QiecAxis *axis) {
    if (axis->levels.count == 0) {
        return array_extent(&renderer->printer, axis);
    }
    Code *levels = ARENA_ARRAY(renderer->arena, Code, axis->levels.count);
    for (size_t i = 0; i < axis->levels.count; i++) {
        levels[i] = python_string(renderer->arena, axis->levels.items[i]);
    }
    return python_list(renderer->arena, levels, axis->levels.count);
}

// Only a model with several observations can predict one from another.
static void write_prediction_flag(PythonRenderer *renderer) {
    Buffer observations = {.arena = renderer->arena};
    size_t count = 0;
    bool is_needed = false;
    VECTOR_EACH (input, &renderer->model->inputs) {
        if (renderer->drawn_by[input->variable->id] != NULL) {
            code_list_add(&observations, python_name(renderer, input->variable));
            count++;
            is_needed |= renderer->is_read_later[input->variable->id];
        }
    }
    if (count > 1 && is_needed) {
        PymcState *state = renderer->state;
        state->predicts = array_new_name(&renderer->printer, "predicts");
        writer_line(renderer->writer, "%s = _lacks(%s)", state->predicts,
                    buffer_text(&observations));
    }
}

void pymc_open_body(PythonRenderer *renderer) {
    write_prediction_flag(renderer);
    const IrModel *model = renderer->model;
    Arena *arena = renderer->arena;
    VECTOR_EACH (statement, &model->body) {
        if (statement->kind == IR_SAMPLE || statement->kind == IR_OBSERVE) {
            dimensions_of(renderer, python_site_shape(arena, statement));
        }
    }
    VECTOR_EACH (saved, &model->saved) {
        dimensions_of(renderer, (*saved)->shape);
    }
    VECTOR_EACH (result, &model->results) {
        dimensions_of(renderer, result->variable->shape);
    }
    Buffer coords = {.arena = arena};
    VECTOR_EACH (dimension, &renderer->draws.dimensions) {
        buffer_format(&coords, "%s%s: %s", coords.size > 0 ? ", " : "",
                      python_string(arena, dimension->name).text,
                      coordinates_of(renderer, dimension->axis).text);
    }
    if (coords.size == 0) {
        writer_open(renderer->writer, "with pm.Model() as model:");
    } else {
        writer_open(renderer->writer, "with _model({%s}) as model:", buffer_text(&coords));
    }
}

static void write_deterministic(PythonRenderer *renderer, const IrVariable *variable,
                                const char *suffix, bool is_generated) {
    Arena *arena = renderer->arena;
    Code value = code_atom(python_name(renderer, variable));
    const char *stem =
        variable->origin == ORIGIN_TEMPORARY ? value.text : python_kept_name(renderer, variable);
    const char *wanted = text_format(arena, "%s%s", stem, suffix);
    if (draws_reserve(wanted)) {
        wanted = text_format(arena, "%s_value", wanted);
    }
    if (is_generated) {
        value = CODE_CALL(arena, "_at_data", value);
    } else if (!variable->varies && variable->shape.rank == 0) {
        value = CODE_CALL(arena, "pt.as_tensor", value);
    }
    writer_line(renderer->writer, "pm.Deterministic(%s, %s%s)",
                python_new_kept_name(renderer, variable, wanted).text, value.text,
                dims_argument(renderer, variable->shape));
}

void pymc_close_body(PythonRenderer *renderer) {
    const IrModel *model = renderer->model;
    size_t own = model->saved.count - model->generated.count;
    for (size_t i = 0; i < model->saved.count; i++) {
        if (model->saved.items[i]->origin != ORIGIN_LATENT) {
            write_deterministic(renderer, model->saved.items[i], "", i >= own);
        }
    }
    VECTOR_EACH (result, &model->results) {
        write_deterministic(renderer, result->variable, "_value", false);
    }
    if (!renderer->writer->has_lines) {
        writer_line(renderer->writer, "pass");
    }
    writer_close(renderer->writer, NULL);
    writer_line(renderer->writer, "return model");
}

// A call of some class's `dist`.
static Code site_law(PythonRenderer *renderer, const IrStatement *site, const Code *operands) {
    if (site->defined == NULL) {
        return python_site_law(renderer, site, operands);
    }
    return code_atom(text_format(renderer->arena, "%s.dist(%s)", site->defined->name,
                                 python_law_class_arguments(renderer, site, operands)));
}

static Code sized(PythonRenderer *renderer, const IrStatement *site, Code law) {
    if (site->indices.count == 0) {
        return law;
    }
    Code size = array_shape(&renderer->printer, ir_indices_shape(renderer->arena, site->indices));
    return code_atom(text_format(renderer->arena, "%.*s, size=%s)", (int)strlen(law.text) - 1,
                                 law.text, size.text));
}

static Code variable_of(PythonRenderer *renderer, const IrStatement *site, Code law,
                        const char *options) {
    Arena *arena = renderer->arena;
    int class_size = (int)(strstr(law.text, ".dist(") - law.text);
    return code_atom(text_format(arena, "%.*s(%s, %s%s%s)", class_size, law.text,
                                 python_string(arena, site->label).text,
                                 python_call_arguments(arena, law), options,
                                 dims_argument(renderer, python_site_shape(arena, site))));
}

// PyMC draws a Bool as 0 or 1.
static void write_draw(PythonRenderer *renderer, const IrVariable *variable, Code draw) {
    if (variable->element == ELEMENT_BOOL) {
        draw = CODE_FILL(renderer->arena, "pt.eq($1, 1)", draw);
    }
    writer_line(renderer->writer, "%s = %s", python_name(renderer, variable), draw.text);
}

// What gives a latent of a defined law the transform that samplers need.
static const char *transform_arguments(PythonRenderer *renderer, const IrStatement *site) {
    Arena *arena = renderer->arena;
    const char *transform = "_PositiveDefinite";
    switch (site->support.kind) {
    case SUPPORT_INTERVAL:
        return python_bound_arguments(renderer, site);
    case SUPPORT_SIMPLEX:
        return ", default_transform=transforms.simplex";
    case SUPPORT_CORRELATION_FACTOR:
        transform = "_CorrelationFactor";
        break;
    case SUPPORT_POSITIVE_DEFINITE:
        break;
    case SUPPORT_COUNT:
    case SUPPORT_BOOLEAN:
    case SUPPORT_CLASSES:
    case SUPPORT_COMPOSITION:
        return "";
    }
    Code side = array_extent(&renderer->printer, python_site_event(arena, site).items[0]);
    return text_format(arena, ", default_transform=%s(%s)", transform, side.text);
}

// Metropolis proposes any integer, and the rest of the model relies on the bounds. Only PyMC's own
// Categorical has a step method that keeps to them.
static bool needs_clipping(const IrStatement *site) {
    return site->support.kind == SUPPORT_COUNT &&
           site->variable->shape.rank == site->indices.count &&
           (site->support.lower != NULL || site->support.upper != NULL) &&
           (site->defined != NULL || site->law->family->support.kind != SUPPORT_CLASSES);
}

void pymc_write_sample(PythonRenderer *renderer, const IrStatement *site) {
    Code law = site_law(renderer, site, python_site_operands(renderer, site));
    Code draw = variable_of(renderer, site, law,
                            site->defined != NULL ? transform_arguments(renderer, site) : "");
    if (needs_clipping(site)) {
        draw = code_atom(text_format(renderer->arena, "_clipped(%s%s)", draw.text,
                                     python_bound_arguments(renderer, site)));
    }
    write_draw(renderer, site->variable, draw);
}

void pymc_write_observation(PythonRenderer *renderer, const IrStatement *site) {
    Arena *arena = renderer->arena;
    Code *operands = python_site_operands(renderer, site);
    Code value = operands[site->law->operands.count];
    Code law = site_law(renderer, site, operands);
    const IrVariable *input = ir_observed_input(arena, site);
    const IrStatement *drawn_by = input != NULL ? renderer->drawn_by[input->id] : NULL;
    const char *label = python_string(arena, site->label).text;
    Code inside = python_site_support_test(renderer, site, operands);
    if (input == NULL && inside.text != NULL) {
        writer_line(renderer->writer, "pm.Potential(%s, _logp(%s, %s, %s))", label, law.text,
                    value.text, inside.text);
        return;
    }
    if (input == NULL || (drawn_by != NULL && drawn_by != site)) {
        writer_line(renderer->writer, "_observe(%s, %s, %s%s)", label,
                    sized(renderer, site, law).text, value.text,
                    dims_argument(renderer, python_site_shape(arena, site)));
    } else {
        Code seen = variable_of(renderer, site, law, CODE_FILL(arena, ", observed=$1", value).text);
        if (python_assigned_input(renderer, site, inside) != NULL) {
            const char *predicts = ((PymcState *)renderer->state)->predicts;
            if (predicts != NULL) {
                seen = CODE_CALL(arena, "_as_read", seen, code_atom(predicts));
            }
            write_draw(renderer, input, seen);
        } else {
            writer_line(renderer->writer, "%s", seen.text);
        }
    }
    if (inside.text != NULL) {
        const char *name = text_format(arena, "%s_support", site->label);
        writer_line(renderer->writer, "pm.Potential(%s, pt.where(%s, 0.0, -np.inf))",
                    python_new_trace_name(renderer, name, "_2").text, inside.text);
    }
}

void pymc_write_score(PythonRenderer *renderer, const IrStatement *score, ArrayCode terms) {
    Code weight = array_spread(&renderer->printer, terms, score->indices);
    bool is_variable = isalpha((unsigned char)*weight.text) && !strpbrk(weight.text, " ([");
    if (score->indices.count == 0 && !ir_varies(score->value)) {
        weight = CODE_CALL(renderer->arena, "pt.as_tensor", weight);
    }
    // A Potential renames the tensor that it is given, which may be a latent or another Potential.
    if (is_variable) {
        weight = CODE_FILL(renderer->arena, "%1.copy()", weight);
    }
    writer_line(renderer->writer, "pm.Potential(%s, %s)",
                python_string(renderer->arena, score->label).text, weight.text);
}

Code pymc_noise(PythonRenderer *renderer, const IrStatement *site, Code law) {
    return CODE_CALL(renderer->arena, "_noise", sized(renderer, site, law));
}
