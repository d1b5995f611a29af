// Making, asking about and rewriting the parts of the IR, for passes and renderers alike.
#pragma once

#include "ir/ir.h"

// A list written in place. The constructors copy it.
#define IR_LIST(...)                                                                               \
    ((IrExpressions){(const IrExpression *const[]){__VA_ARGS__},                                   \
                     COUNT_OF(((const IrExpression *const[]){__VA_ARGS__}))})

typedef VECTOR(const IrExpression *) IrExpressionList;

static inline IrExpressions ir_listed(IrExpressionList list) {
    return (IrExpressions){list.items, list.count};
}

// Constructors (expression.c).

const IrExpression *ir_boolean(Arena *arena, bool truth);
const IrExpression *ir_integer(Arena *arena, int64_t number);
const IrExpression *ir_real(Arena *arena, double number);
const IrExpression *ir_position(Arena *arena, const IrIndex *index);
IrExpressions ir_positions(Arena *arena, IrIndices indices);
const IrExpression *ir_read(Arena *arena, const IrVariable *variable, IrExpressions subscripts);
const IrExpression *ir_read_at(Arena *arena, const IrVariable *variable, IrIndices indices);
const IrExpression *ir_reduce(Arena *arena, Primitive reduction, const IrIndex *index,
                              const IrExpression *body);
// These two give the body itself, if there are no indices.
const IrExpression *ir_reduce_over(Arena *arena, Primitive reduction, IrIndices indices,
                                   const IrExpression *body);
const IrExpression *ir_array(Arena *arena, IrIndices indices, const IrExpression *body);
const IrExpression *ir_law(Arena *arena, const Family *family, IrExpressions arguments);
const IrExpression *ir_measure(Arena *arena, IrMeasure measure, const IrExpression *law,
                               const IrExpression *point);
// The same, with `is_total` set unless the sum has folded away.
const IrExpression *ir_as_total(Arena *arena, const IrExpression *sum);
// The same node over other operands; the node itself, if they are the ones that it has.
const IrExpression *ir_with_operands(Arena *arena, const IrExpression *expression,
                                     IrExpressions operands);

// Entrywise primitives (apply.c). They convert no operand, and fold what is trivial: `x * 1`,
// `(i + 1) - 1`, a choice on a constant, and arithmetic on constants whose result is short.

const IrExpression *ir_apply(Arena *arena, Primitive primitive, IrExpressions operands);
#define IR_APPLY_TO(arena, constant, ...)                                                          \
    ir_apply(arena, PRIMITIVE_##constant, IR_LIST(__VA_ARGS__))
// An Int plus a constant.
const IrExpression *ir_plus(Arena *arena, const IrExpression *base, int64_t offset);
// The position that is as far from the end of the axis as this one is from its start.
const IrExpression *ir_mirror(Arena *arena, const IrModel *model, const QiecAxis *axis,
                              const IrExpression *position);
// The expression with the index running the other way.
const IrExpression *ir_reversed(Arena *arena, const IrModel *model, const IrExpression *expression,
                                const IrIndex *index);
// Converts a Bool, Int or Real to another of the three.
const IrExpression *ir_convert(Arena *arena, const IrExpression *value, QiecElement element);

// Questions (query.c). Each costs at most one walk of the expression.

// Whether it is a constant; if so, its value, with 0 and 1 for a Bool.
bool ir_is_constant(const IrExpression *expression, double *number);
bool ir_applies(const IrExpression *expression, Primitive primitive);
bool ir_is_position(const IrExpression *expression, const IrIndex *index);
// The index, if the expression is one or is its mirror, counted from 0; else NULL.
const IrIndex *ir_running_index(const IrExpression *expression);
// What is left of an Int once a constant added or subtracted is taken off into `offset`.
const IrExpression *ir_split_offset(const IrExpression *expression, int64_t *offset);
// The variable, if the expression reads one at exactly these indices in order; else NULL.
const IrVariable *ir_whole_read(const IrExpression *expression, IrIndices indices);
// Likewise, if it reads one whole row of the last axis as the index runs.
const IrVariable *ir_row_read(const IrExpression *entry, const IrIndex *index);
bool ir_reads_index(const IrExpression *expression, const IrIndex *index);
bool ir_reads_any_index(const IrExpression *expression, IrIndices indices);
bool ir_reads_variable(const IrExpression *expression, const IrVariable *variable);
bool ir_has_measure(const IrExpression *expression);
// Whether it reads a variable that varies.
bool ir_varies(const IrExpression *expression);
bool ir_any_varies(IrExpressions expressions);
// Structural, up to the choice of bound indices. NULL equals only NULL.
bool ir_equal(const IrExpression *left, const IrExpression *right);
// Equal expressions have equal hashes, whatever indices they read.
uint64_t ir_hash(const IrExpression *expression);

// Walks (query.c), parents first. A visit that gives false skips that node's operands.

typedef bool IrVisit(const IrExpression *expression, void *context);
// Does nothing for NULL.
void ir_walk(const IrExpression *expression, IrVisit *visit, void *context);
// A visit that sets a bool, in an array by variable id, for each variable that is read.
IrVisit ir_mark_read;

// Indices and substitution (expression.c).

IrIndices ir_indices_of(Arena *arena, const IrIndex *index);
IrIndices ir_indices_join(Arena *arena, IrIndices leading, IrIndices trailing);
// From `start` up to, but without, `end`.
IrIndices ir_indices_slice(IrIndices indices, size_t start, size_t end);
// Where the index stands among them, or their count.
size_t ir_indices_find(IrIndices indices, const IrIndex *index);
QiecShape ir_indices_shape(Arena *arena, IrIndices indices);

// Puts each of the values in the place of its index.
const IrExpression *ir_substitute(Arena *arena, const IrExpression *expression, IrIndices indices,
                                  IrExpressions values);
// Subscripts the leading axes of an IR_ARRAY. With no subscripts, it gives any expression back.
const IrExpression *ir_entry(Arena *arena, const IrExpression *array, IrExpressions subscripts);
// The body of an IR_ARRAY, and any other expression itself.
const IrExpression *ir_array_body(const IrExpression *expression);
// The indices of an IR_ARRAY, and none for any other expression.
IrIndices ir_array_indices(const IrExpression *expression);

// Statements and blocks (statement.c).

// The first four take in every expression of a statement, and then those of its body.
void ir_walk_statement(const IrStatement *statement, IrVisit *visit, void *context);
// Both are by variable id.
void ir_mark_reads(const IrStatement *statement, bool *is_read);
const size_t *ir_count_reads(Arena *arena, const IrModel *model, const IrBlock *block);
// Whether it reads a variable that varies.
bool ir_statement_varies(const IrStatement *statement);

// The axes of its variable that come after those of its indices, such as a sample's event.
QiecShape ir_trailing_shape(const IrStatement *statement);
// The variable, if the statement defines its rows moved on by one; else NULL. The value is then a
// choice whose first alternative gives the first row.
const IrVariable *ir_shifted_variable(const IrStatement *statement);
// The input that an IR_OBSERVE sees whole and in its own order; else NULL.
const IrVariable *ir_observed_input(Arena *arena, const IrStatement *statement);
// Whether the statement at this position defines the first state of a fold, which then follows it.
bool ir_starts_fold(const IrBlock *block, size_t position);
// Whether it is of a kind that cannot take one more leading index, and so cannot leave a scan.
bool ir_is_pinned_to_loop(const IrStatement *statement);

typedef VECTOR(IrStatement *) IrStatements;
// Those of the block and of all the bodies in it, each before those inside it.
IrStatements ir_all_statements(Arena *arena, const IrBlock *block);

// Functions (function.c).

// Gives the entry's list of functions to each of them.
void ir_share_functions(IrModel *entry);
// A function takes its extents, and then its inputs.
size_t ir_function_arity(const IrModel *function);
const IrVariable *ir_function_parameter(const IrModel *function, size_t position);
// What an IR_BRANCH runs if its condition holds, or if it does not.
IrBlock ir_branch_arm(const IrStatement *branch, bool holds);
// Of a function's body or an arm: the statement that gives its result, those before, and the
// result.
const IrStatement *ir_block_last(const IrBlock *block);
IrBlock ir_block_leading(const IrBlock *block);
const IrVariable *ir_block_result(const IrBlock *block);
