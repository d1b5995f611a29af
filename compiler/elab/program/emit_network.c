// The value of a network, and the arguments that its heads give a draw. These are ordinary values,
// so that no later stage has a case for them.
#include "elab/program/layers.h"

static const double LEAST_SCALE = 1e-7;
static const double LEAST_SHAPE = 0.1;

const QiecValue *layers_index(Layers *layers, const char *name, const QiecAxis *axis) {
    QiecVariable *index = generated_index(layers->builder, layers->span, name, axis);
    return qiec_reference(layers->builder, layers->span, index);
}

const QiecValue *layers_factor(Layers *layers, const QiecValue *index, const QiecValue *body) {
    return qiec_factor(layers->builder, layers->span, index->variable, body);
}

const QiecValue *layers_at(Layers *layers, const QiecValue *base, QiecValues indices) {
    return qiec_subscript(layers->builder, layers->span, base, indices);
}

const QiecValue *layers_keep(Layers *layers, const char *name, const QiecValue *value) {
    if (value == NULL || value->kind == VALUE_VARIABLE) {
        return value;
    }
    name = text_format(layers->program->arena, "%s_%s", layers->written->name, name);
    QiecVariable *variable = generated_variable(layers->builder, layers->span, name, value->type);
    VECTOR_PUSH(layers->program->arena, &layers->kept, (LayerResult){variable, value});
    return qiec_reference(layers->builder, layers->span, variable);
}

const QiecValue *layers_enclose(Layers *layers, size_t first, const QiecValue *value) {
    while (layers->kept.count > first) {
        LayerResult kept = layers->kept.items[--layers->kept.count];
        value = qiec_let(layers->builder, layers->span, kept.variable, kept.value, value);
    }
    return value;
}

const QiecValue *layers_next_weight(Layers *layers) {
    Program *program = layers->program;
    const WrittenWeight *weight = &layers->written->weights.items[layers->weights_used++];
    Name *name = weight->value->name;
    const QiecValue *value = emit_typed(program, weight->value, weight->type,
                                        text_format(program->arena, "the weight `%s`", name->text));
    if (name_is_input(name) && name->input.role == ROLE_DATA) {
        name->input.role = weight->role;
    }
    return value;
}

const QiecValue *layers_affine(Layers *layers, const QiecValue *input) {
    const QiecValue *weight = layers_next_weight(layers);
    const QiecValue *bias = layers_next_weight(layers);
    const QiecValue *row = layers->rows != NULL ? layers_index(layers, "row", layers->rows) : NULL;
    input = row != NULL ? layers_at(layers, input, QIEC_VALUES(row)) : input;
    const QiecValue *sum = qiec_operator(
        layers->builder, layers->span, "+",
        qiec_apply(layers->builder, layers->span, PRIMITIVE_MATMUL, QIEC_VALUES(weight, input)),
        bias);
    return row != NULL ? layers_factor(layers, row, sum) : sum;
}

static const QiecValue *activate(Layers *layers, const char *name, const QiecValue *value) {
    Primitive primitive = PRIMITIVE_TANH;
    return primitive_find(name, 1, ELEMENT_REAL, &primitive)
               ? qiec_apply(layers->builder, layers->span, primitive, QIEC_VALUES(value))
               : value;
}

static const QiecValue *apply_layers(Layers *layers, const QiecValue *input) {
    const Network *network = layers->written->declared->network;
    if (input == NULL || network->source == SOURCE_IDENTITY) {
        return input;
    }
    input = layers_keep(layers, "input", input);
    for (size_t i = 0; i < network->hidden.count; i++) {
        input = layers_keep(layers, text_format(layers->program->arena, "hidden%zu", i),
                            activate(layers, network->activation, layers_affine(layers, input)));
    }
    return layers_affine(layers, input);
}

static const QiecValue *apply_function(Layers *layers, Expressions inputs) {
    const WrittenNetwork *written = layers->written;
    const Network *network = written->declared->network;
    if (network->source == SOURCE_POSITIONS || network->source == SOURCE_SELF_ATTENTION) {
        const QiecValue *sequence =
            layers_keep(layers, "input", layers_read_sequence(layers, inputs.items[0]));
        if (sequence == NULL) {
            return NULL;
        }
        return network->source == SOURCE_POSITIONS ? layers_add_positions(layers, sequence)
                                                   : layers_attend(layers, sequence);
    }
    const QiecValue *value = apply_layers(layers, layers_read_row(layers, inputs));
    if (value != NULL && written->result->size == 1) {
        value = value->kind == VALUE_LIST
                    ? value->operands.items[0]
                    : layers_at(layers, layers_keep(layers, "output", value),
                                QIEC_VALUES(qiec_integer(layers->builder, layers->span, 0)));
    }
    return activate(layers, network->output, value);
}

const QiecValue *emit_function(Program *program, const Expression *value) {
    Layers layers = {program, program->builder, value->network, .span = value->span};
    return layers_enclose(&layers, 0, apply_function(&layers, value->operands));
}

static const QiecValue *constrain(Layers *layers, HeadRange range, const QiecValue *head) {
    QiecBuilder *builder = layers->builder;
    Span span = layers->span;
    switch (range) {
    case HEAD_ANY:
        break;
    case HEAD_EXP:
        return qiec_apply(
            builder, span, PRIMITIVE_MAX,
            QIEC_VALUES(activate(layers, "exp", head), qiec_real(builder, span, LEAST_SCALE)));
    case HEAD_SOFTPLUS:
    case HEAD_SHIFTED:
        return qiec_operator(
            builder, span, "+", activate(layers, "softplus", head),
            qiec_real(builder, span, range == HEAD_SHIFTED ? LEAST_SHAPE : LEAST_SCALE));
    case HEAD_SIGMOID:
        return activate(layers, "sigmoid", head);
    }
    return head;
}

static const QiecValue *cut_head(Layers *layers, const QiecValue *output, size_t head,
                                 bool is_scalar) {
    QiecBuilder *builder = layers->builder;
    Span span = layers->span;
    int64_t width = layers->written->result->size;
    const QiecValue *start = qiec_integer(builder, span, (int64_t)head * width);
    if (is_scalar && layers->rows != NULL) {
        const QiecValue *row = layers_index(layers, "row", layers->rows);
        return layers_factor(layers, row, layers_at(layers, output, QIEC_VALUES(row, start)));
    }
    if (is_scalar) {
        return layers_at(layers, output, QIEC_VALUES(start));
    }
    return layers->written->declared->family->parameter_count == 1
               ? output
               : qiec_apply(builder, span, PRIMITIVE_SLICE,
                            QIEC_VALUES(output, start, qiec_integer(builder, span, width)));
}

// A head of width 1 is one number, unless its parameter or the plate has an axis for it.
static bool has_scalar_heads(const WrittenDraw *draw, QiecShape axes) {
    return draw->family->parameters[0].axes[0] == '\0' &&
           draw->network->network->result->size == 1 &&
           (axes.rank == 0 || axes.items[axes.rank - 1]->size != 1 ||
            text_equal(draw->family->name, "Bernoulli"));
}

bool emit_heads(Emitter *emitter, const WrittenDraw *draw, const QiecValue **arguments) {
    const WrittenNetwork *written = draw->network->network;
    Layers layers = {emitter->program, emitter->builder, written, .span = draw->network->span};
    QiecShape axes = qiec_shape_join(emitter->arena, draw->batch, draw->event);
    bool is_scalar = has_scalar_heads(draw, axes);
    size_t head_rank = is_scalar || text_equal(draw->family->name, "Categorical") ? 0 : 1;
    if (draw->batch.rank > 0 && axes.rank == head_rank + 1) {
        layers.plate = axes.items[0];
        layers.group = emitter->group;
    }
    const QiecValue *output = NULL;
    if (written->declared->network->source == SOURCE_TABLE) {
        const QiecValue *index = layers_read_index(&layers, draw->network->operands);
        output = layers_at(&layers, layers_next_weight(&layers), QIEC_VALUES(index));
    } else {
        output = apply_layers(&layers, layers_read_row(&layers, draw->network->operands));
    }
    output = layers_keep(&layers, "output", output);
    VECTOR_EACH (kept, &layers.kept) {
        emit_term(emitter, (QiecTerm){TERM_LET, layers.span, kept->variable, .value = kept->value});
    }
    for (size_t i = 0; output != NULL && i < draw->family->parameter_count; i++) {
        arguments[i] = constrain(&layers, written->declared->heads[i],
                                 cut_head(&layers, output, i, is_scalar));
    }
    return output != NULL;
}
