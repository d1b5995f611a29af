// The functions of a whole sequence: a table of positions, and self-attention.
#include <math.h>

#include "elab/program/layers.h"

static const QiecValue *operate(Layers *layers, const QiecValue *left, const char *spelling,
                                const QiecValue *right) {
    return qiec_operator(layers->builder, layers->span, spelling, left, right);
}

static const QiecValue *apply(Layers *layers, Primitive primitive, QiecValues operands) {
    return qiec_apply(layers->builder, layers->span, primitive, operands);
}

const QiecValue *layers_add_positions(Layers *layers, const QiecValue *sequence) {
    int64_t positions = layers->written->declared->network->positions;
    if (layers->rows->size > positions) {
        diagnose_error(layers->program->diagnostics, layers->span, "index-out-of-range",
                       "`%s` has %lld positions, but this sequence is %s", layers->written->name,
                       (long long)positions,
                       qiec_type_text(layers->program->arena, sequence->type));
        return NULL;
    }
    const QiecValue *table = layers_next_weight(layers);
    const QiecValue *position = layers_index(layers, "position", layers->rows);
    return operate(
        layers, sequence, "+",
        layers_factor(layers, position, layers_at(layers, table, QIEC_VALUES(position))));
}

// What one head gives. Each operand has a row for each position.
static const QiecValue *attend(Layers *layers, const QiecValue *queries, const QiecValue *keys,
                               const QiecValue *values) {
    QiecBuilder *builder = layers->builder;
    Span span = layers->span;
    const Network *network = layers->written->declared->network;
    int64_t width = layers->written->result->size / network->heads;
    const QiecValue *reader = layers_index(layers, "reader", layers->rows);
    const QiecValue *query = layers_at(layers, queries, QIEC_VALUES(reader));
    const QiecValue *scaled =
        operate(layers, apply(layers, PRIMITIVE_MATMUL, QIEC_VALUES(keys, query)), "/",
                qiec_real(builder, span, sqrt((double)width)));
    const QiecValue *scores = layers_keep(layers, "scores", layers_factor(layers, reader, scaled));
    if (network->is_causal) {
        const QiecValue *later = layers_index(layers, "reader", layers->rows);
        const QiecValue *earlier = layers_index(layers, "source", layers->rows);
        const QiecValue *is_seen = layers_factor(
            layers, later, layers_factor(layers, earlier, operate(layers, earlier, "<=", later)));
        scores = apply(layers, PRIMITIVE_SELECT,
                       QIEC_VALUES(is_seen, scores, qiec_real(builder, span, -INFINITY)));
    }
    const QiecValue *shares =
        layers_keep(layers, "shares", apply(layers, PRIMITIVE_SOFTMAX, QIEC_VALUES(scores)));
    return apply(layers, PRIMITIVE_MATMUL, QIEC_VALUES(shares, values));
}

// The head's block of the columns.
static const QiecValue *block_of(Layers *layers, const char *name, const QiecValue *whole,
                                 const QiecValue *head, const QiecAxis *width) {
    const QiecValue *row = layers_index(layers, "row", layers->rows);
    const QiecValue *offset = layers_index(layers, "offset", width);
    const QiecValue *start =
        operate(layers, head, "*", qiec_extent(layers->builder, layers->span, width));
    const QiecValue *entry =
        layers_at(layers, whole, QIEC_VALUES(row, operate(layers, start, "+", offset)));
    return layers_keep(layers, name,
                       layers_factor(layers, row, layers_factor(layers, offset, entry)));
}

static const QiecValue *attend_by_heads(Layers *layers, const QiecValue *queries,
                                        const QiecValue *keys, const QiecValue *values) {
    Arena *arena = layers->program->arena;
    int64_t count = layers->written->declared->network->heads;
    const QiecAxis *width = qiec_axis_unnamed(arena, layers->written->result->size / count);
    const QiecValue *head = layers_index(layers, "head", qiec_axis_unnamed(arena, count));
    size_t shared = layers->kept.count;
    queries = block_of(layers, "query_heads", queries, head, width);
    keys = block_of(layers, "key_heads", keys, head, width);
    values = block_of(layers, "value_heads", values, head, width);
    const QiecValue *each = layers_enclose(layers, shared, attend(layers, queries, keys, values));
    const QiecValue *heads = layers_keep(layers, "heads", layers_factor(layers, head, each));

    const QiecValue *row = layers_index(layers, "row", layers->rows);
    const QiecValue *column = layers_index(layers, "column", layers->written->result);
    const QiecValue *size = qiec_extent(layers->builder, layers->span, width);
    const QiecValue *owner = operate(layers, column, "/", size);
    const QiecValue *entry =
        layers_at(layers, heads, QIEC_VALUES(owner, row, operate(layers, column, "%", size)));
    return layers_factor(layers, row, layers_factor(layers, column, entry));
}

const QiecValue *layers_attend(Layers *layers, const QiecValue *sequence) {
    const QiecValue *queries = layers_keep(layers, "query", layers_affine(layers, sequence));
    const QiecValue *keys = layers_keep(layers, "key", layers_affine(layers, sequence));
    const QiecValue *values = layers_keep(layers, "value", layers_affine(layers, sequence));
    const QiecValue *context = layers->written->declared->network->heads == 1
                                   ? attend(layers, queries, keys, values)
                                   : attend_by_heads(layers, queries, keys, values);
    return layers_affine(layers, layers_keep(layers, "context", context));
}
