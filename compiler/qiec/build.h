// Constructors for well-typed values. One whose operands do not fit reports why and gives NULL;
// one that is given a NULL operand gives NULL in silence, so that callers need to test only once.
#pragma once

#include "base/diagnostic.h"
#include "qiec/value.h"

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    uint32_t slot_count; // variables made so far
} QiecBuilder;

// A list written in place. The constructors copy it.
#define QIEC_VALUES(...)                                                                           \
    ((QiecValues){(const QiecValue *const[]){__VA_ARGS__},                                         \
                  COUNT_OF(((const QiecValue *const[]){__VA_ARGS__}))})

QiecVariable *qiec_variable(QiecBuilder *builder, Span span, const char *name,
                            const QiecType *type);
// An Int that ranges over the axis.
QiecVariable *qiec_index_variable(QiecBuilder *builder, Span span, const char *name,
                                  const QiecAxis *axis);

const QiecValue *qiec_literal(QiecBuilder *builder, Span span, QiecElement element,
                              QiecLiteral literal);
const QiecValue *qiec_integer(QiecBuilder *builder, Span span, int64_t number);
const QiecValue *qiec_real(QiecBuilder *builder, Span span, double number);
const QiecValue *qiec_reference(QiecBuilder *builder, Span span, const QiecVariable *variable);
// A literal, if the extent is one.
const QiecValue *qiec_extent(QiecBuilder *builder, Span span, const QiecAxis *axis);
// Converts an Int, and leaves anything else as it is.
const QiecValue *qiec_as_real(QiecBuilder *builder, const QiecValue *value);

// Converts no operand. A negated or converted literal becomes a literal.
const QiecValue *qiec_apply(QiecBuilder *builder, Span span, Primitive primitive,
                            QiecValues operands);
// A binary operator by its spelling. It converts an Int that stands beside a Real.
const QiecValue *qiec_operator(QiecBuilder *builder, Span span, const char *spelling,
                               const QiecValue *left, const QiecValue *right);
const QiecValue *qiec_subscript(QiecBuilder *builder, Span span, const QiecValue *base,
                                QiecValues indices);
// The axis may be NULL, for an unnamed one.
const QiecValue *qiec_list(QiecBuilder *builder, Span span, const QiecAxis *axis, QiecValues items);
const QiecValue *qiec_tuple(QiecBuilder *builder, Span span, QiecValues items);
const QiecValue *qiec_project(QiecBuilder *builder, Span span, const QiecValue *tuple,
                              size_t position);
const QiecValue *qiec_factor(QiecBuilder *builder, Span span, const QiecVariable *index,
                             const QiecValue *body);
const QiecValue *qiec_let(QiecBuilder *builder, Span span, const QiecVariable *variable,
                          const QiecValue *bound, const QiecValue *body);
const QiecValue *qiec_fold(QiecBuilder *builder, Span span, const QiecVariable *state,
                           const QiecVariable *item, QiecValues operands);
const QiecValue *qiec_construct(QiecBuilder *builder, Span span, QiecConstruction construction,
                                QiecValues fields, const QiecType *type);
const QiecValue *qiec_distribution(QiecBuilder *builder, Span span, const Family *family,
                                   QiecValues arguments);
