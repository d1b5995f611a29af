// One application of a network, while its value is built. Whatever fails is NULL, and has had its
// error.
#pragma once

#include "elab/program/emit.h"

typedef struct {
    const QiecVariable *variable;
    const QiecValue *value;
} LayerResult;

typedef struct {
    Program *program;
    QiecBuilder *builder;
    const WrittenNetwork *written;
    Span span;
    // The axes along which an input may have a row for each position; either may be NULL. New host
    // data takes the first.
    const QiecAxis *plate, *group;
    const QiecAxis *rows; // the one that the inputs have, or NULL
    size_t weights_used;
    VECTOR(LayerResult) kept;
} Layers;

// emit_network.c

// An index along the axis, and a reference to it.
const QiecValue *layers_index(Layers *layers, const char *name, const QiecAxis *axis);
const QiecValue *layers_factor(Layers *layers, const QiecValue *index, const QiecValue *body);
const QiecValue *layers_at(Layers *layers, const QiecValue *base, QiecValues indices);
// Binds the value under the network's name and this one, and gives a reference to it.
const QiecValue *layers_keep(Layers *layers, const char *name, const QiecValue *value);
// The value, inside the bindings of all that was kept from `first` on.
const QiecValue *layers_enclose(Layers *layers, size_t first, const QiecValue *value);
// They come in the order in which they were listed.
const QiecValue *layers_next_weight(Layers *layers);
// W x + b with the next two weights, for a vector or for each row of a matrix.
const QiecValue *layers_affine(Layers *layers, const QiecValue *input);

// emit_network_input.c: each also settles `rows`.

// The inputs, flattened and joined: a vector, or one for each row.
const QiecValue *layers_read_row(Layers *layers, Expressions inputs);
// The position in a table: an Int, or one for each row.
const QiecValue *layers_read_index(Layers *layers, Expressions inputs);
const QiecValue *layers_read_sequence(Layers *layers, const Expression *input);

// emit_sequence.c

const QiecValue *layers_add_positions(Layers *layers, const QiecValue *sequence);
const QiecValue *layers_attend(Layers *layers, const QiecValue *sequence);
