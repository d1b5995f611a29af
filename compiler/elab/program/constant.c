// Constants that are out of range are errors in the source, and need not wait for a run. This
// looks through lets, lists and arithmetic, within a budget; the machine checks all the rest.
#include <math.h>
#include <string.h>

#include "elab/program/emit.h"

enum { MOST_VISITS = 4096, MOST_DEPTH = 64 };

typedef struct {
    const Program *program;
    VECTOR(double) entries;
    size_t visits;
} Folding;

// NaN for a primitive that is not folded.
static double fold_arithmetic(const QiecValue *value, const double *operands) {
    double left = operands[0];
    double right = operands[value->operands.count - 1];
    switch (value->primitive) {
    case PRIMITIVE_ADD:
        return left + right;
    case PRIMITIVE_SUBTRACT:
        return left - right;
    case PRIMITIVE_MULTIPLY:
        return left * right;
    case PRIMITIVE_DIVIDE:
        return left / right;
    case PRIMITIVE_QUOTIENT:
        return trunc(left / right);
    case PRIMITIVE_NEGATE:
        return -left;
    case PRIMITIVE_REAL:
        return left;
    default:
        return NAN;
    }
}

// Appends the value's entries, row by row.
static bool fold(Folding *folding, const QiecValue *value, size_t depth) {
    if (++folding->visits > MOST_VISITS || depth > MOST_DEPTH ||
        !qiec_element_is_number(value->type->element)) {
        return false;
    }
    if (value->kind == VALUE_LITERAL) {
        bool is_real = value->type->element == ELEMENT_REAL;
        VECTOR_PUSH(folding->program->arena, &folding->entries,
                    is_real ? value->literal.real : (double)value->literal.integer);
        return true;
    }
    if (value->kind == VALUE_VARIABLE) {
        const Name *name = name_of_value(folding->program, value);
        return name != NULL && name->definition != NULL &&
               fold(folding, name->definition, depth + 1);
    }
    bool is_arithmetic = value->kind == VALUE_PRIMITIVE && value->type->shape.rank == 0 &&
                         primitive_is_entrywise(value->primitive);
    if (!is_arithmetic && value->kind != VALUE_LIST) {
        return false;
    }
    size_t first = folding->entries.count;
    for (size_t i = 0; i < value->operands.count; i++) {
        if (!fold(folding, value->operands.items[i], depth + 1)) {
            return false;
        }
    }
    if (!is_arithmetic || folding->entries.count == first) {
        return !is_arithmetic;
    }
    folding->entries.count = first + 1;
    double *result = &folding->entries.items[first];
    *result = fold_arithmetic(value, result);
    return isfinite(*result);
}

bool constant_scalar(const Program *program, const QiecValue *value, double *number) {
    Folding folding = {.program = program};
    if (value == NULL || !fold(&folding, value, 0) || folding.entries.count != 1) {
        return false;
    }
    *number = folding.entries.items[0];
    return true;
}

bool constant_fits(Program *program, const QiecValue *value, Constraint constraint, size_t own_rank,
                   const char *what) {
    // A scalar that fills a vector stands for all its entries.
    bool is_filled = value->kind == VALUE_FACTOR && own_rank == 1 && value->variable->generated;
    Folding folding = {.program = program};
    if (!fold(&folding, is_filled ? value->operands.items[0] : value, 0)) {
        return true;
    }
    QiecShape shape = value->type->shape;
    size_t size = 1;
    for (size_t i = shape.rank - own_rank; !is_filled && i < shape.rank; i++) {
        size *= (size_t)shape.items[i]->size;
    }
    for (size_t start = 0; start < folding.entries.count; start += size) {
        const double *entries = folding.entries.items + start;
        if (constraint_admits(constraint, entries, size)) {
            continue;
        }
        diagnose_error(program->diagnostics, value->span, "constant-out-of-range",
                       "`%s` must be %s%s", what, constraint_text(constraint),
                       size == 1 ? text_format(program->arena, ", but this is %g", entries[0])
                                 : "");
        return false;
    }
    return true;
}

bool constant_in_order(Program *program, const QiecValue *lower, const QiecValue *upper,
                       const char *lower_name, const char *upper_name) {
    double low = 0;
    double high = 0;
    if (constant_scalar(program, lower, &low) && constant_scalar(program, upper, &high) &&
        low >= high) {
        diagnose_error(program->diagnostics, upper->span, "constant-out-of-range",
                       "`%s` must be below `%s`, but they are %g and %g", lower_name, upper_name,
                       low, high);
        return false;
    }
    return true;
}

// The argument that a bound of the support is, if it is just one parameter.
static const QiecValue *bound_argument(const Family *family, QiecValues arguments,
                                       const char *bound) {
    for (size_t i = 0; i < arguments.count; i++) {
        if (text_equal(family->parameters[i].name, bound)) {
            return arguments.items[i];
        }
    }
    return NULL;
}

bool constant_arguments_fit(Program *program, const Family *family, QiecValues arguments) {
    for (size_t i = 0; i < arguments.count; i++) {
        const FamilyParameter *parameter = &family->parameters[i];
        if (!constant_fits(program, arguments.items[i], parameter->constraint,
                           strlen(parameter->axes), parameter->name)) {
            return false;
        }
    }
    // The ends of a composed support may meet; law_settle has checked those that must not.
    const Support *support = &family->support;
    return family->composed != NULL ||
           constant_in_order(program, bound_argument(family, arguments, support->lower),
                             bound_argument(family, arguments, support->upper), support->lower,
                             support->upper);
}
