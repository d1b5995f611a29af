// A named random variable for each draw, observation and score. The rest of the model reads only
// their values: a subscript of the variable itself would try to slice its distribution.
#include <string.h>

#include "renderers/common/python/law_class.h"
#include "renderers/edward2/renderer.h"

// A graph takes the name of a variable for that of a scope.
bool edward2_is_reserved_label(const char *label) {
    return label[0] == '_' || strchr(label, '@') != NULL;
}

// `sample_shape` goes before the shape of the parameters, so it can supply only the leading
// indices that none of them reads. This gives their number, and spreads the first parameter over
// any other such index.
static size_t fill_batch(PythonRenderer *renderer, const IrStatement *site, Code *operands) {
    IrIndices indices = site->indices;
    size_t leading = 0;
    bool has_gap = false;
    for (size_t i = 0; i < indices.count; i++) {
        if (!ir_reads_index(site->law, indices.items[i])) {
            has_gap |= leading < i;
            leading += leading == i;
        }
    }
    if (has_gap) {
        operands[0] = array_spread(&renderer->printer,
                                   array_print(&renderer->printer, site->law->operands.items[0]),
                                   ir_indices_slice(indices, leading, indices.count));
    }
    return leading;
}

// What gives a latent of a defined law the bijector that samplers need.
static const char *bijector_arguments(PythonRenderer *renderer, const IrStatement *site) {
    switch (site->support.kind) {
    case SUPPORT_INTERVAL:
        return python_bound_arguments(renderer, site);
    case SUPPORT_SIMPLEX:
        // The usual SoftmaxCentered fails under NumPy 2.4.
        return ", bijector=tfb.IteratedSigmoidCentered()";
    case SUPPORT_CORRELATION_FACTOR:
        return ", bijector=tfb.CorrelationCholesky()";
    case SUPPORT_POSITIVE_DEFINITE:
        return ", bijector=tfb.CholeskyOuterProduct()(tfb.FillScaleTriL(diag_shift=None))";
    case SUPPORT_COUNT:
    case SUPPORT_BOOLEAN:
    case SUPPORT_CLASSES:
    case SUPPORT_COMPOSITION:
        break;
    }
    return "";
}

static Code variable_of(PythonRenderer *renderer, const IrStatement *site, Code *operands) {
    Arena *arena = renderer->arena;
    size_t leading = fill_batch(renderer, site, operands);
    Buffer call = {.arena = arena};
    if (site->defined == NULL) {
        const char *law = python_site_law(renderer, site, operands).text + strlen("tfd");
        buffer_add(&call, "ed");
        buffer_add_bytes(&call, law, strlen(law) - 1);
    } else {
        buffer_format(&call, "ed.make_random_variable(%s)(%s", site->defined->name,
                      python_law_class_arguments(renderer, site, operands));
        buffer_add(&call, site->kind == IR_SAMPLE ? bijector_arguments(renderer, site) : "");
    }
    if (leading > 0) {
        QiecShape shape = ir_indices_shape(arena, ir_indices_slice(site->indices, 0, leading));
        buffer_format(&call, ", sample_shape=%s", array_shape(&renderer->printer, shape).text);
    }
    buffer_format(&call, ", name=%s", python_string(arena, site->label).text);
    if (site->kind == IR_OBSERVE) {
        buffer_format(&call, ", value=%s", operands[site->law->operands.count].text);
    }
    buffer_add_character(&call, ')');
    return code_atom(buffer_text(&call));
}

// The library's own counts are reals, and its classes and truth values have 32 bits.
static Code with_element(Arena *arena, Code draw, QiecElement element, const char *real_pattern) {
    return CODE_FILL(arena,
                     element == ELEMENT_BOOL  ? "tf.cast($1, tf.bool)"
                     : element == ELEMENT_INT ? "tf.cast($1, tf.int64)"
                                              : real_pattern,
                     draw);
}

static void write_draw(PythonRenderer *renderer, const IrVariable *variable, Code draw) {
    writer_line(renderer->writer, "%s = %s", python_name(renderer, variable),
                with_element(renderer->arena, draw, variable->element, "$1.value").text);
}

void edward2_write_sample(PythonRenderer *renderer, const IrStatement *site) {
    write_draw(renderer, site->variable,
               variable_of(renderer, site, python_site_operands(renderer, site)));
}

void edward2_write_observation(PythonRenderer *renderer, const IrStatement *site) {
    Arena *arena = renderer->arena;
    Code *operands = python_site_operands(renderer, site);
    Code inside = python_site_support_test(renderer, site, operands);
    // Outside its support, a density may be NaN, which no further term would make up for.
    if (ir_observed_input(arena, site) == NULL && inside.text != NULL) {
        writer_line(renderer->writer, "_factor(%s, _log_prob_inside(%s, %s, %s))",
                    python_string(arena, site->label).text,
                    python_site_law(renderer, site, operands).text,
                    operands[site->law->operands.count].text, inside.text);
        return;
    }
    Code seen = variable_of(renderer, site, operands);
    const IrVariable *assigned = python_assigned_input(renderer, site, inside);
    if (assigned != NULL) {
        write_draw(renderer, assigned, seen);
    } else {
        writer_line(renderer->writer, "%s", seen.text);
    }
    if (inside.text != NULL) {
        const char *name = text_format(arena, "%s_support", site->label);
        writer_line(renderer->writer, "_factor(%s, tf.where(%s, _real(0.0), -np.inf))",
                    python_new_trace_name(renderer, name, "_").text, inside.text);
    }
}

void edward2_write_score(PythonRenderer *renderer, const IrStatement *score, ArrayCode terms) {
    writer_line(renderer->writer, "_factor(%s, %s)",
                python_string(renderer->arena, score->label).text,
                array_spread(&renderer->printer, terms, score->indices).text);
}

void edward2_close_body(PythonRenderer *renderer) {
    VECTOR_EACH (saved, &renderer->model->saved) {
        if ((*saved)->origin == ORIGIN_LATENT) {
            continue;
        }
        const char *name = python_name(renderer, *saved);
        const char *wanted = python_kept_name(renderer, *saved);
        if (edward2_is_reserved_label(wanted)) {
            wanted = text_format(renderer->arena, "v%s", name);
        }
        writer_line(renderer->writer, "_keep(%s, %s)",
                    python_new_kept_name(renderer, *saved, wanted).text, name);
    }
    python_write_return(renderer);
}

Code edward2_noise(PythonRenderer *renderer, const IrStatement *site, Code law) {
    Arena *arena = renderer->arena;
    Code shape = array_shape(&renderer->printer, ir_indices_shape(arena, site->indices));
    Code arguments[3] = {law, shape};
    size_t count = 2;
    if (renderer->counters.count > 0) {
        arguments[count++] =
            code_atom(renderer->model->index_names[renderer->counters.items[0]->id]);
    }
    return with_element(arena, code_call(arena, "_noise", arguments, count),
                        site->variable->element, "$1");
}
