// Array form: prints index notation as whole-array Python that broadcasts as NumPy does. Each index
// that an expression reads becomes one dimension of an array:
//
//     mu[n] = alpha[group[n]] + sum(k: x[n, k] * beta[k])      mu = alpha[group] + x @ beta
//     d[i, j] = a[i] - b[j]                                    d = a[:, None] - b
//
// A library gives its spellings in a table. The model must count from 0.
#pragma once

#include "ir/expression.h"
#include "ir/range.h"
#include "renderers/common/code.h"
#include "renderers/common/names.h"

typedef struct ArrayPrinter ArrayPrinter;

// The strings are patterns for code_fill, whose arguments the comments list.
typedef struct {
    // By primitive; NULL where the library has none, and where Python's operator will do.
    // Entrywise and row-wise ones take their operands, and concat takes one list of them. A
    // reduction takes its operand, then `, axis=...` or nothing.
    const char *const *primitives;
    const char *axis_keyword;
    const char *infinity, *not_a_number;
    const char *positions; // extent: 0, 1, 2, ...
    const char *literal;   // nested lists of scalars
    const char *fill;      // scalar, shape
    const char *broadcast; // array, shape
    const char *transpose; // array, tuple of dimensions
    const char *reshape;   // array, shape
    const char *stack;     // list, dimension
    const char *shift;     // row, array: that row, and then all of the array's but the last
    const char *scatter;   // values, keys, number of groups
    const char *subscript; // subscript, extent, name of the array: fails if it is out of range
    // Prints an IR_MEASURE, given its law's arguments and then its point, aligned with the frame.
    Code (*measure)(ArrayPrinter *printer, const IrExpression *measure, Code *operands,
                    IrIndices frame);

    // The rest are optional, and most are for a library that is less like NumPy.

    // Plain number, or nested lists of them: an array. Numbers stay plain only as extents and
    // subscripts, under operators, and where the next two allow.
    const char *typed_bool, *typed_int, *typed_real;
    // By primitive: whether an operand may be plain, if another of its element is not.
    const bool *takes_plain;
    bool laws_take_plain;
    // Bool that may be Python's own: an array, for a library that takes plain numbers but no
    // truths.
    const char *plain_truth;
    // Number beyond the range of single precision: the nearest that the reals in use can hold.
    const char *extreme;
    bool never_promotes;      // an operator cannot mix an Int or a Bool with a Real
    bool takes_scalars_first; // among subscripts, so that they do not count as gathers
    // Index, body, extent: the logsumexp of densities over a class, taken one class at a time.
    const char *mixture;
    bool lacks_dot_t; // so that `transpose` serves for matrices too
    // Left, right: sums over the last dimension of one and the first of the other.
    const char *product;
    const char *gather;  // array, subscript, dimension: when the other dimensions are whole
    const char *flip;    // array, dimension: reversed, where a slice cannot step backwards
    const char *indexed; // array: something that takes NumPy's subscripts, for any other gather
} ArraySpellings;

// What a loop is handed at each visit: the part of a variable at the leading subscripts of a read.
typedef struct ArrayRow {
    const IrExpression *read;
    size_t depth; // how many subscripts
    const char *name;
    const struct ArrayRow *other; // of the same variable
} ArrayRow;

struct ArrayPrinter {
    Arena *arena;
    const IrModel *model;
    const ArraySpellings *spellings;
    IrRanges ranges;
    // By index id: outer indices come earlier. 0 marks the index of a loop, which is a scalar.
    size_t *order;
    size_t bound_count;
    bool *holds_plain;     // by variable id: it may be a Python number
    const ArrayRow **rows; // by variable id; a read takes the deepest one that fits it
    // While `subject` is set, long parts of an expression get names made from it. `assignments`
    // gathers the lines that define them, which the caller must write first.
    const char *subject;
    Buffer assignments;
    Names *names; // NULL until a new one is needed
};

// An array, and the index that each of its dimensions stands for.
typedef struct {
    Code code;
    IrIndices indices;
    size_t event_rank; // that many last dimensions are bound by an IR_ARRAY, and stay last
    // A Python number of that element: a literal, an extent, a loop's counter, or a sum of such.
    bool is_plain;
    QiecElement element;
} ArrayCode;

ArrayPrinter array_printer(Arena *arena, const IrModel *model, const ArraySpellings *spellings);
bool array_has_primitive(const ArraySpellings *spellings, Primitive primitive);
// Makes the indices dimensions, inside all that are bound so far.
void array_bind(ArrayPrinter *printer, IrIndices indices);
// The array has a dimension for just the indices that the expression reads. Not for an IR_LAW.
ArrayCode array_print(ArrayPrinter *printer, const IrExpression *expression);
// The stem, or that with a number: a name that nothing else in the function has.
const char *array_new_name(ArrayPrinter *printer, const char *stem);
// The name `<subject>_<role>` for the code, if its text is longer than `longest`; otherwise the
// code itself.
Code array_abbreviate(ArrayPrinter *printer, Code code, const char *role, size_t longest);
Code array_constant(ArrayPrinter *printer, const IrExpression *constant);
// The two steps of printing an IR_APPLY.
ArrayCode *array_operands(ArrayPrinter *printer, const IrExpression *application);
ArrayCode array_apply(ArrayPrinter *printer, const IrExpression *application,
                      const ArrayCode *operands);
// Whether Python may compute it without the library, where numbers are left plain.
bool array_is_python_value(const ArrayPrinter *printer, const IrExpression *expression);

// array_reduce.c

ArrayCode array_reduce(ArrayPrinter *printer, const IrExpression *reduction);

// array_definition.c

// What an IR_DEFINE, IR_STACK, IR_TRANSFORM or IR_SCATTER assigns to its variable. Its indices
// must be bound.
Code array_definition(ArrayPrinter *printer, const IrStatement *statement);

// array_layout.c: the dimensions of arrays.

// The indices of `first`, then those of `second` that it lacks.
IrIndices array_join_indices(Arena *arena, IrIndices first, IrIndices second);
IrIndices array_without(Arena *arena, IrIndices indices, IrIndices removed);
// The dimensions over which these arrays are best combined, their event dimensions apart.
IrIndices array_frame(ArrayPrinter *printer, const ArrayCode *arrays, size_t count);
// Arranges an array so that it broadcasts against the frame, which has all of its indices.
Code array_align(ArrayPrinter *printer, ArrayCode array, IrIndices frame);
// The same, for an argument of a law.
Code array_argument(ArrayPrinter *printer, ArrayCode array, IrIndices frame);
// The same, but repeated to fill the whole frame.
Code array_spread(ArrayPrinter *printer, ArrayCode array, IrIndices frame);
// NULL if the library has no need of one.
const char *array_typed_pattern(const ArraySpellings *spellings, QiecElement element);
Code array_extent(ArrayPrinter *printer, const QiecAxis *axis);
// As a tuple.
Code array_shape(ArrayPrinter *printer, QiecShape shape);

// array_read.c: an IR_READ, as slices and gathers.

ArrayCode array_read(ArrayPrinter *printer, const IrExpression *read);
// With only its first subscripts, so that the variable's other axes follow those of the result.
ArrayCode array_read_leading(ArrayPrinter *printer, const IrExpression *read, size_t depth);
// The deepest row that holds what the first subscripts of the read select, or NULL.
const ArrayRow *array_find_row(const ArrayPrinter *printer, const IrExpression *read, size_t depth);

// array_reshape.c: an IR_READ of a whole variable that splits an axis in two, or joins two. Without
// text for any other.
ArrayCode array_reshape(ArrayPrinter *printer, const IrExpression *read);
