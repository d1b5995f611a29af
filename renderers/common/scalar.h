// Loop form: prints an expression for one position of its indices, which are the variables of
// loops around it. A language gives its spellings in a table, and hooks for what has structure.
#pragma once

#include "ir/expression.h"
#include "renderers/common/code.h"

typedef struct ScalarPrinter ScalarPrinter;

typedef struct {
    const char *pattern;     // for code_fill, over the operands; NULL if the language has none
    const char *int_pattern; // where it differs for an Int result
    // If set, `pattern` is the symbol of an operator that groups from the left and binds so.
    bool is_infix;
    Binding binding;
} ScalarOperation;

// clang-format off
#define SCALAR_INFIX(symbol, how) {symbol, .is_infix = true, .binding = BINDS_##how}
#define SCALAR_PATTERN(text) {.pattern = (text)}
// clang-format on

typedef Code ScalarHook(ScalarPrinter *printer, const IrExpression *expression);

typedef struct {
    const ScalarOperation *operations; // by primitive; only the entrywise ones are read here
    const char *truth, *falsehood;
    const char *infinity, *minus_infinity, *not_a_number;
    // Optional. It sees each expression first, and gives a NULL text to leave it to the rest.
    ScalarHook *special;
    ScalarHook *read, *reduce, *array, *measure;
} ScalarSpellings;

// A renderer with state of its own has this as its first member.
struct ScalarPrinter {
    Arena *arena;
    const IrModel *model;
    const ScalarSpellings *spellings;
};

// Not for an IR_LAW.
Code scalar_print(ScalarPrinter *printer, const IrExpression *expression);
Code *scalar_print_each(ScalarPrinter *printer, IrExpressions expressions);
Code scalar_variable(const ScalarPrinter *printer, const IrVariable *variable);
Code scalar_index(const ScalarPrinter *printer, const IrIndex *index);
Code scalar_extent(ScalarPrinter *printer, const QiecAxis *axis);
Code *scalar_extents(ScalarPrinter *printer, QiecShape shape);
// For a language with `c ? a : b`: a choice that is the test or the first branch gets parentheses.
Code scalar_choice(ScalarPrinter *printer, const IrExpression *choice);
