#include <math.h>
#include <stdlib.h>

#include "ir/expression.h"
#include "machine/functions.h"
#include "tests/support/ir_interpreter.h"
#include "tests/support/test.h"

size_t extent_of(Interpreter *interpreter, const QiecAxis *axis) {
    return axis->size > 0 ? (size_t)axis->size
                          : (size_t)number_of(interpreter, ir_extent(interpreter->arena,
                                                                     interpreter->model, axis));
}

size_t size_of(Interpreter *interpreter, QiecShape shape) {
    size_t size = 1;
    for (size_t i = 0; i < shape.rank; i++) {
        size *= extent_of(interpreter, shape.items[i]);
    }
    return size;
}

size_t position_count(Interpreter *interpreter, IrIndices indices) {
    return size_of(interpreter, ir_indices_shape(interpreter->arena, indices));
}

// Sets the indices to a row-major position.
void move_to(Interpreter *interpreter, IrIndices indices, size_t position) {
    for (size_t i = indices.count; i > 0; i--) {
        size_t extent = extent_of(interpreter, indices.items[i - 1]->axis);
        interpreter->positions[indices.items[i - 1]->id] = position % extent;
        position /= extent;
    }
}

Numbers make_numbers(Interpreter *interpreter, size_t count) {
    return (Numbers){ARENA_ARRAY(interpreter->arena, double, count), count};
}

static Numbers tabulate(Interpreter *interpreter, IrIndices indices, const IrExpression *body) {
    Numbers numbers = make_numbers(interpreter, position_count(interpreter, indices));
    for (size_t i = 0; i < numbers.count; i++) {
        move_to(interpreter, indices, i);
        numbers.entries[i] = number_of(interpreter, body);
    }
    return numbers;
}

Numbers numbers_of(Interpreter *interpreter, const IrExpression *array) {
    return tabulate(interpreter, ir_array_indices(array), ir_array_body(array));
}

size_t place_on(Interpreter *interpreter, const IrExpression *subscript, size_t extent,
                bool guarded) {
    double place = number_of(interpreter, subscript) - interpreter->model->index_base;
    if (place >= 0 && place < (double)extent) {
        return (size_t)place;
    }
    if (!guarded && interpreter->result.outcome == OUTCOME_SCORED) {
        fail_msg("position %g is off an axis of %zu, and nothing guards it", place, extent);
    }
    interpreter->result.outcome = OUTCOME_GUARD_FAILED;
    return 0;
}

static double read_entry(Interpreter *interpreter, const IrExpression *read) {
    size_t offset = 0;
    for (size_t i = 0; i < read->operands.count; i++) {
        size_t extent = extent_of(interpreter, read->variable->shape.items[i]);
        offset = offset * extent +
                 place_on(interpreter, read->operands.items[i], extent, read->unproven);
    }
    return interpreter->values[read->variable->id].entries[offset];
}

static double apply(Primitive primitive, double x, double y, double z) {
    const RealFunction *function = real_function(primitive);
    if (function->unary != NULL || function->binary != NULL || function->ternary != NULL) {
        return function->unary != NULL    ? function->unary(x)
               : function->binary != NULL ? function->binary(x, y)
                                          : function->ternary(x, y, z);
    }
    const double results[PRIMITIVE_COUNT] = {
        [PRIMITIVE_QUOTIENT] = trunc(x / y),  [PRIMITIVE_REMAINDER] = fmod(x, y),
        [PRIMITIVE_LESS] = (x < y),           [PRIMITIVE_LESS_EQUAL] = (x <= y),
        [PRIMITIVE_GREATER] = (x > y),        [PRIMITIVE_GREATER_EQUAL] = (x >= y),
        [PRIMITIVE_EQUAL] = (x == y),         [PRIMITIVE_NOT_EQUAL] = (x != y),
        [PRIMITIVE_AND] = (x != 0 && y != 0), [PRIMITIVE_OR] = (x != 0 || y != 0),
        [PRIMITIVE_NOT] = (x == 0),           [PRIMITIVE_REAL] = x,
        [PRIMITIVE_REAL_OF_BOOL] = x,         [PRIMITIVE_INT] = trunc(x),
        [PRIMITIVE_INT_OF_BOOL] = x,          [PRIMITIVE_SELECT] = (x != 0 ? y : z),
        [PRIMITIVE_OBSERVATION_STATUS] = x,
    };
    return results[primitive];
}

static double reduce(Primitive reduction, Numbers row) {
    double sum = 0;
    double product = 1;
    double least = INFINITY;
    double greatest = -INFINITY;
    for (size_t i = 0; i < row.count; i++) {
        sum += row.entries[i];
        product *= row.entries[i];
        least = fmin(least, row.entries[i]);
        greatest = fmax(greatest, row.entries[i]);
    }
    double shift = isfinite(greatest) ? greatest : 0;
    double scaled = 0;
    for (size_t i = 0; i < row.count; i++) {
        scaled += exp(row.entries[i] - shift);
    }
    switch (reduction) {
    case PRIMITIVE_SUM:
        return sum;
    case PRIMITIVE_PROD:
        return product;
    case PRIMITIVE_LEAST:
        return least;
    case PRIMITIVE_GREATEST:
        return greatest;
    case PRIMITIVE_MEAN:
        return sum / (double)row.count;
    default:
        return shift + log(scaled);
    }
}

Tensor to_tensor(Interpreter *interpreter, const IrExpression *array) {
    IrIndices indices = ir_array_indices(array);
    size_t *extents = ARENA_ARRAY(interpreter->arena, size_t, indices.count);
    for (size_t i = 0; i < indices.count; i++) {
        extents[i] = extent_of(interpreter, indices.items[i]->axis);
    }
    Numbers numbers = numbers_of(interpreter, array);
    Tensor tensor =
        tensor_make(interpreter->arena, array->element, (Extents){extents, indices.count});
    for (size_t i = 0; i < numbers.count; i++) {
        tensor.entries[i] = array->element == ELEMENT_REAL
                                ? (Entry){.real = numbers.entries[i]}
                                : (Entry){.integer = (int64_t)numbers.entries[i]};
    }
    return tensor;
}

// NULL for arguments that the family does not allow.
Law *open_law(Interpreter *interpreter, const IrExpression *law, Extents event) {
    Arena *arena = interpreter->arena;
    Tensor *arguments = ARENA_ARRAY(arena, Tensor, law->operands.count);
    for (size_t i = 0; i < law->operands.count; i++) {
        arguments[i] = to_tensor(interpreter, law->operands.items[i]);
    }
    Evaluator *evaluator = ARENA_MAKE(arena, Evaluator, .arena = arena, .heap = arena,
                                      .diagnostics = ARENA_MAKE(arena, Diagnostics, .arena = arena),
                                      .environment = ARENA_NEW(arena, Environment));
    Law *opened =
        ARENA_MAKE(arena, Law, .family = law->family, .arguments = arguments, .event = event);
    return law_open(opened, evaluator) ? opened : NULL;
}

double measure_at(Interpreter *interpreter, IrMeasure measure, const IrExpression *law,
                  Tensor point) {
    Law *opened = open_law(interpreter, law, point.shape);
    double result = NAN;
    if (opened == NULL) {
        interpreter->result.undefined_measures++;
        return result;
    }
    if (measure == MEASURE_LOG_DENSITY) {
        assert_true(law_log_density(opened, 0, point, &result));
    } else {
        double at = tensor_number(point, 0);
        result = measure == MEASURE_LOG_CDF ? law_log_mass(opened, 0, -INFINITY, at)
                                            : law_log_mass(opened, 0, at, INFINITY);
    }
    interpreter->result.infinite_measures += isinf(result) != 0;
    return result;
}

static double compound_number(Interpreter *interpreter, const IrExpression *expression) {
    const IrExpression *const *operands = expression->operands.items;
    ArenaMark mark = arena_mark(interpreter->arena);
    double result =
        expression->kind == IR_REDUCE
            ? reduce(expression->primitive, tabulate(interpreter, expression->indices, operands[0]))
            : measure_at(interpreter, expression->measure, operands[0],
                         to_tensor(interpreter, operands[1]));
    arena_rewind(interpreter->arena, mark);
    return result;
}

double number_of(Interpreter *interpreter, const IrExpression *expression) {
    double numbers[3] = {0};
    if (ir_is_constant(expression, numbers)) {
        return numbers[0];
    }
    if (expression->kind == IR_INDEX) {
        return (double)interpreter->positions[expression->index->id] +
               interpreter->model->index_base;
    }
    if (expression->kind == IR_READ) {
        return read_entry(interpreter, expression);
    }
    if (expression->kind != IR_APPLY) {
        return compound_number(interpreter, expression);
    }
    for (size_t i = 0; i < expression->operands.count; i++) {
        numbers[i] = number_of(interpreter, expression->operands.items[i]);
    }
    return apply(expression->primitive, numbers[0], numbers[1], numbers[2]);
}

// The entry at `i` of a row-wise primitive, given those before it.
static double row_entry(Primitive primitive, Numbers row, double epsilon, const double *out,
                        size_t i) {
    double x = row.entries[i];
    double centre = primitive == PRIMITIVE_LAYER_NORM ? reduce(PRIMITIVE_MEAN, row) : 0;
    double squares = 0;
    for (size_t j = 0; j < row.count; j++) {
        squares += pow(row.entries[j] - centre, 2) / (double)row.count;
    }
    double shifted = x - reduce(PRIMITIVE_LOGSUMEXP, row);
    switch (primitive) {
    case PRIMITIVE_SOFTMAX:
        return exp(shifted);
    case PRIMITIVE_LOG_SOFTMAX:
        return shifted;
    case PRIMITIVE_CUMSUM:
        return x + (i > 0 ? out[i - 1] : 0);
    case PRIMITIVE_NORMALIZE:
        return x / reduce(PRIMITIVE_SUM, row);
    default:
        return (x - centre) / sqrt(squares + epsilon);
    }
}

void transform_row(Interpreter *interpreter, const IrStatement *statement, double *out,
                   size_t width) {
    Primitive primitive = statement->primitive;
    IrExpressions values = statement->values;
    Numbers first = numbers_of(interpreter, values.items[0]);
    Numbers last = numbers_of(interpreter, values.items[values.count - 1]);
    if (primitive == PRIMITIVE_SOLVE_LOWER) {
        for (size_t i = 0; i < width; i++) {
            out[i] = last.entries[i];
            for (size_t j = 0; j < i; j++) {
                out[i] -= first.entries[i * width + j] * out[j];
            }
            out[i] /= first.entries[i * width + i];
        }
    } else if (primitive == PRIMITIVE_CONCAT) {
        for (size_t i = 0; i < values.count; i++) {
            Numbers part = numbers_of(interpreter, values.items[i]);
            out = (double *)memcpy(out, part.entries, part.count * sizeof *out) + part.count;
        }
    } else if (primitive == PRIMITIVE_SORT) {
        qsort(memcpy(out, first.entries, width * sizeof *out), width, sizeof *out,
              test_compare_doubles);
    } else if (primitive == PRIMITIVE_CHOLESKY) {
        memcpy(out, first.entries, width * sizeof *out);
        out[0] = matrix_cholesky(out, (size_t)sqrt((double)width)) ? out[0] : NAN;
    } else {
        for (size_t i = 0; i < width; i++) {
            out[i] = row_entry(primitive, first, last.entries[0], out, i);
        }
    }
}
