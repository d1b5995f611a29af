// What the checks of expressions and of statements share.
#pragma once

#include "ir/expression.h"

typedef struct {
    Arena *arena;
    const IrModel *model;
    const IrVariable **declared; // by id
    bool *visible;               // by variable id
    bool *bound;                 // by index id
    Map labels;
    const IrIndex *visit; // of the scan whose own body is at hand, or NULL
    const char *place;
    const char *problem;
} Validator;

static inline bool expect(Validator *validator, bool holds, const char *wanted) {
    if (!holds && validator->problem == NULL) {
        validator->problem = text_format(validator->arena, "at `%s`: %s", validator->place, wanted);
    }
    return holds;
}

static inline bool is_visible(const Validator *validator, const IrVariable *variable) {
    return variable != NULL && variable->id < validator->model->variable_count &&
           validator->declared[variable->id] == variable && validator->visible[variable->id];
}

// expressions.c

void validate_set_bound(Validator *validator, IrIndices indices, bool bound);
// A scalar, which must be present.
void validate_element(Validator *validator, const IrExpression *expression, QiecElement element);
// An IR_ARRAY, or for rank 0 a scalar.
void validate_array(Validator *validator, const IrExpression *array, size_t rank,
                    QiecElement element);
// Gives whether its family can be relied on.
bool validate_law(Validator *validator, const IrExpression *law);
// A law, and a point at which that measure of it is taken.
void validate_point(Validator *validator, const IrExpression *law, IrMeasure measure,
                    const IrExpression *point);
