// Adds variables, indices and statements to a model. Lowering and the passes share it.
#pragma once

#include "base/diagnostic.h"
#include "ir/expression.h"
#include "ir/table.h"

typedef VECTOR(const IrIndex *) IrScope;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    IrModel *model;
    IrBlock *block;      // where statements go
    Span span;           // of the step at hand
    const char *subject; // its name, which starts the names of its temporaries; or NULL
    // The indices bound around the expression at hand. A fold's is not among them, since what is
    // defined in its body needs no axis for it.
    IrScope scope;
    IrTable temporaries; // those that the block can see, by their values
    IrBlock spare;       // room that an earlier pass is done with
} IrBuilder;

typedef struct {
    const char *text; // for a temporary, what follows the subject, which may be nothing
    const char *doc;
    IrOrigin origin;
} IrName;

static inline IrName ir_temporary(const char *role) {
    return (IrName){.text = role, .origin = ORIGIN_TEMPORARY};
}

// A builder of a new, empty model, which has the name of the outer one and the span at hand.
IrBuilder ir_start_model(const IrBuilder *outer);

const IrIndex *ir_new_index(IrBuilder *builder, const QiecAxis *axis, const char *name);
IrIndices ir_new_indices(IrBuilder *builder, QiecShape shape);
IrVariable *ir_declare(IrBuilder *builder, IrName name, QiecElement element, QiecShape shape,
                       bool varies);
// Gives the statement the builder's span.
void ir_emit(IrBuilder *builder, IrStatement statement);
IrVariable *ir_define(IrBuilder *builder, IrName name, IrIndices indices,
                      const IrExpression *value);
// Reads a variable at the leading indices, as an IR_ARRAY over its other axes if it has any.
const IrExpression *ir_view(IrBuilder *builder, const IrVariable *variable, IrIndices leading);

void ir_bind(IrBuilder *builder, IrIndices indices);
void ir_unbind(IrBuilder *builder, IrIndices indices);
// Those of the scope that any of the expressions reads, outermost first.
IrIndices ir_free_indices(IrBuilder *builder, IrExpressions expressions);

// Where statements went before a fold's body was entered.
typedef struct {
    IrBlock *block;
    size_t temporary_count;
} IrOuterBlock;

IrOuterBlock ir_enter_body(IrBuilder *builder, IrBlock *body);
void ir_leave_body(IrBuilder *builder, IrOuterBlock outer);

// Moves a scalar expression to a temporary over the indices that it reads, or finds one that
// already holds it, and gives a read of that.
const IrExpression *ir_hoist(IrBuilder *builder, const char *role, const IrExpression *value);
// Whether an expression has so few nodes that copying it cannot make a model much larger.
bool ir_is_small(const IrExpression *expression);
// An equal expression that can be used many times at no cost: a constant, an index or a read, or
// an array or law of those. NULL stays NULL.
const IrExpression *ir_reusable(IrBuilder *builder, const char *role, const IrExpression *value);

// The same, with these indices bound as well.
const IrExpression *ir_reusable_at(IrBuilder *builder, const char *role, IrIndices indices,
                                   const IrExpression *value);

// Reports `qiec:capability:<feature>:<entry>` at the builder's span.
void ir_refuse(IrBuilder *builder, const char *feature, const char *format, ...) PRINTF_LIKE(3, 4);

// Sums of log terms (sums.c).

// Of one or more terms.
const IrExpression *ir_sum(Arena *arena, IrExpressions terms);
const IrExpression *ir_sum_over(Arena *arena, IrIndices indices, const IrExpression *term);
// The sum of a term over the rows that the key sends to the group. The key reads only the row.
const IrExpression *ir_scatter(IrBuilder *builder, IrIndices row, const IrExpression *key,
                               const IrIndex *group, const IrExpression *term);
