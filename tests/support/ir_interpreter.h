// What the two halves of the interpreter share. ir_expression.c computes values, and ir_evaluate.c
// runs statements. Every value is a double, and every variable a row-major array of them.
#pragma once

#include "machine/law.h"
#include "tests/support/ir_evaluate.h"

typedef struct {
    double *entries;
    size_t count;
} Numbers;

typedef struct {
    Arena *arena;
    const IrModel *model;
    Map sites;           // see series.h
    size_t visit;        // of the scans around the statement at hand, counted row by row
    const IrIndex *scan; // the innermost of them
    Numbers *values;     // by variable id
    size_t *positions;   // by index id, from 0
    Random *random;      // if set, latents are drawn and not taken from the sites
    Random *noise;       // for IR_DRAW
    bool predicts;       // see test_ir_predict
    IrEvaluation result;
} Interpreter;

size_t extent_of(Interpreter *interpreter, const QiecAxis *axis);
size_t size_of(Interpreter *interpreter, QiecShape shape);
size_t position_count(Interpreter *interpreter, IrIndices indices);
void move_to(Interpreter *interpreter, IrIndices indices, size_t position);
Numbers make_numbers(Interpreter *interpreter, size_t count);
Numbers numbers_of(Interpreter *interpreter, const IrExpression *array);
size_t place_on(Interpreter *interpreter, const IrExpression *subscript, size_t extent,
                bool guarded);
Tensor to_tensor(Interpreter *interpreter, const IrExpression *array);
Law *open_law(Interpreter *interpreter, const IrExpression *law, Extents event);
double measure_at(Interpreter *interpreter, IrMeasure measure, const IrExpression *law,
                  Tensor point);
double number_of(Interpreter *interpreter, const IrExpression *expression);
void transform_row(Interpreter *interpreter, const IrStatement *statement, double *out,
                   size_t width);
