#include "qiec/build.h"

#include "qiec/typing.h"

QiecVariable *qiec_variable(QiecBuilder *builder, Span span, const char *name,
                            const QiecType *type) {
    return ARENA_MAKE(builder->arena, QiecVariable, .name = name, .span = span, .type = type,
                      .slot = builder->slot_count++);
}

QiecVariable *qiec_index_variable(QiecBuilder *builder, Span span, const char *name,
                                  const QiecAxis *axis) {
    return qiec_variable(
        builder, span, name,
        ARENA_MAKE(builder->arena, QiecType, .element = ELEMENT_INT, .classes = axis));
}

// Types the value and gives a lasting copy of it and of its list of operands.
static const QiecValue *finish(QiecBuilder *builder, QiecValue value) {
    for (size_t i = 0; i < value.operands.count; i++) {
        if (value.operands.items[i] == NULL) {
            return NULL;
        }
    }
    value.type = qiec_value_type(builder->arena, &value, builder->diagnostics);
    if (value.type == NULL) {
        return NULL;
    }
    if (value.operands.count > 0) {
        value.operands.items = arena_copy(builder->arena, value.operands.items,
                                          value.operands.count, sizeof *value.operands.items);
    }
    return arena_copy(builder->arena, &value, 1, sizeof value);
}

const QiecValue *qiec_literal(QiecBuilder *builder, Span span, QiecElement element,
                              QiecLiteral literal) {
    return ARENA_MAKE(builder->arena, QiecValue, .kind = VALUE_LITERAL, .span = span,
                      .type = qiec_scalar_type(element), .literal = literal);
}

const QiecValue *qiec_integer(QiecBuilder *builder, Span span, int64_t number) {
    return qiec_literal(builder, span, ELEMENT_INT, (QiecLiteral){.integer = number});
}

const QiecValue *qiec_real(QiecBuilder *builder, Span span, double number) {
    return qiec_literal(builder, span, ELEMENT_REAL, (QiecLiteral){.real = number});
}

const QiecValue *qiec_reference(QiecBuilder *builder, Span span, const QiecVariable *variable) {
    if (variable == NULL) {
        return NULL;
    }
    return ARENA_MAKE(builder->arena, QiecValue, .kind = VALUE_VARIABLE, .span = span,
                      .type = variable->type, .variable = variable);
}

const QiecValue *qiec_extent(QiecBuilder *builder, Span span, const QiecAxis *axis) {
    if (axis->size > 0) {
        return qiec_integer(builder, span, axis->size);
    }
    return finish(builder, (QiecValue){.kind = VALUE_EXTENT, .span = span, .axis = axis});
}

const QiecValue *qiec_as_real(QiecBuilder *builder, const QiecValue *value) {
    if (value == NULL || value->type->element != ELEMENT_INT) {
        return value;
    }
    return qiec_apply(builder, value->span, PRIMITIVE_REAL, QIEC_VALUES(value));
}

// The literal that a negation or conversion of a literal comes to, or NULL.
static const QiecValue *folded(QiecBuilder *builder, Span span, Primitive primitive,
                               const QiecValue *operand) {
    if (operand == NULL || operand->kind != VALUE_LITERAL) {
        return NULL;
    }
    QiecElement element = operand->type->element;
    if (primitive == PRIMITIVE_NEGATE && element == ELEMENT_REAL) {
        return qiec_real(builder, span, -operand->literal.real);
    }
    if (primitive == PRIMITIVE_NEGATE && element == ELEMENT_INT &&
        operand->literal.integer != INT64_MIN) {
        return qiec_integer(builder, span, -operand->literal.integer);
    }
    if (primitive == PRIMITIVE_REAL && element == ELEMENT_INT) {
        return qiec_real(builder, span, (double)operand->literal.integer);
    }
    return NULL;
}

const QiecValue *qiec_apply(QiecBuilder *builder, Span span, Primitive primitive,
                            QiecValues operands) {
    const QiecValue *literal =
        operands.count == 1 ? folded(builder, span, primitive, operands.items[0]) : NULL;
    if (literal != NULL) {
        return literal;
    }
    return finish(builder, (QiecValue){.kind = VALUE_PRIMITIVE,
                                       .span = span,
                                       .primitive = primitive,
                                       .operands = operands});
}

const QiecValue *qiec_operator(QiecBuilder *builder, Span span, const char *spelling,
                               const QiecValue *left, const QiecValue *right) {
    if (left == NULL || right == NULL) {
        return NULL;
    }
    if (left->type->element == ELEMENT_REAL || right->type->element == ELEMENT_REAL) {
        left = qiec_as_real(builder, left);
        right = qiec_as_real(builder, right);
    }
    Primitive primitive = PRIMITIVE_ADD;
    primitive_find(spelling, 2, left->type->element, &primitive);
    return qiec_apply(builder, span, primitive, QIEC_VALUES(left, right));
}

const QiecValue *qiec_subscript(QiecBuilder *builder, Span span, const QiecValue *base,
                                QiecValues indices) {
    const QiecValue **operands = ARENA_ARRAY(builder->arena, const QiecValue *, indices.count + 1);
    operands[0] = base;
    for (size_t i = 0; i < indices.count; i++) {
        operands[i + 1] = indices.items[i];
    }
    return finish(builder, (QiecValue){.kind = VALUE_SUBSCRIPT,
                                       .span = span,
                                       .operands = {operands, indices.count + 1}});
}

const QiecValue *qiec_list(QiecBuilder *builder, Span span, const QiecAxis *axis,
                           QiecValues items) {
    if (axis == NULL) {
        axis = qiec_axis_unnamed(builder->arena, (int64_t)items.count);
    }
    return finish(builder,
                  (QiecValue){.kind = VALUE_LIST, .span = span, .axis = axis, .operands = items});
}

const QiecValue *qiec_tuple(QiecBuilder *builder, Span span, QiecValues items) {
    return finish(builder, (QiecValue){.kind = VALUE_TUPLE, .span = span, .operands = items});
}

const QiecValue *qiec_project(QiecBuilder *builder, Span span, const QiecValue *tuple,
                              size_t position) {
    return finish(builder, (QiecValue){.kind = VALUE_PROJECT,
                                       .span = span,
                                       .position = position,
                                       .operands = QIEC_VALUES(tuple)});
}

const QiecValue *qiec_factor(QiecBuilder *builder, Span span, const QiecVariable *index,
                             const QiecValue *body) {
    return finish(builder, (QiecValue){.kind = VALUE_FACTOR,
                                       .span = span,
                                       .variable = index,
                                       .operands = QIEC_VALUES(body)});
}

const QiecValue *qiec_let(QiecBuilder *builder, Span span, const QiecVariable *variable,
                          const QiecValue *bound, const QiecValue *body) {
    return finish(builder, (QiecValue){.kind = VALUE_LET,
                                       .span = span,
                                       .variable = variable,
                                       .operands = QIEC_VALUES(bound, body)});
}

const QiecValue *qiec_fold(QiecBuilder *builder, Span span, const QiecVariable *state,
                           const QiecVariable *item, QiecValues operands) {
    return finish(
        builder,
        (QiecValue){.kind = VALUE_FOLD, .span = span, .fold = {state, item}, .operands = operands});
}

const QiecValue *qiec_distribution(QiecBuilder *builder, Span span, const Family *family,
                                   QiecValues arguments) {
    return finish(builder, (QiecValue){.kind = VALUE_DISTRIBUTION,
                                       .span = span,
                                       .family = family,
                                       .operands = arguments});
}

const QiecValue *qiec_construct(QiecBuilder *builder, Span span, QiecConstruction construction,
                                QiecValues fields, const QiecType *type) {
    return finish(builder, (QiecValue){.kind = VALUE_CONSTRUCT,
                                       .span = span,
                                       .type = type,
                                       .construction = arena_copy(builder->arena, &construction, 1,
                                                                  sizeof construction),
                                       .operands = fields});
}
