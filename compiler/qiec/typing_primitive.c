// The types of operators and builtins: the signature gives the element, and the form the shape.
#include "qiec/typing.h"

enum { MOST_CONCATENATED = 64 };

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const QiecValue *value;
    const PrimitiveInfo *info;
} Application;

static const QiecValue *operand(const Application *applied, size_t position) {
    return applied->value->operands.items[position];
}

static const char *operand_text(const Application *applied, size_t position) {
    return qiec_type_text(applied->arena, operand(applied, position)->type);
}

static bool count_fits(const Application *applied) {
    size_t count = applied->value->operands.count;
    size_t arity = primitive_arity(applied->value->primitive);
    bool variadic = applied->value->primitive == PRIMITIVE_CONCAT;
    if (count == arity || (variadic && count > arity && count <= MOST_CONCATENATED)) {
        return true;
    }
    diagnose_error(applied->diagnostics, applied->value->span, "argument-count",
                   "`%s` takes %zu%s argument%s, but has %zu", applied->info->spelling, arity,
                   variadic ? text_format(applied->arena, " to %d", MOST_CONCATENATED) : "",
                   text_plural(arity), count);
    return false;
}

typedef struct {
    const char *wanted;
    QiecElement element; // ELEMENT_UNIT where the operands decide
    char letter;
} SignatureLetter;

static const SignatureLetter *signature_letter(char letter) {
    static const SignatureLetter LETTERS[] = {
        {"Bool", ELEMENT_BOOL, 'B'},
        {"Int", ELEMENT_INT, 'I'},
        {"Real", ELEMENT_REAL, 'R'},
        {"LogWeight", ELEMENT_LOG_WEIGHT, 'W'},
        {"String", ELEMENT_STRING, 'S'},
        {"a distribution", ELEMENT_DISTRIBUTION, 'D'},
        {"Int or Real", ELEMENT_UNIT, 'N'},
        {"Bool, Int, Real or String", ELEMENT_UNIT, 'E'},
        {"a value that can be drawn", ELEMENT_UNIT, 'V'},
    };
    const SignatureLetter *found = LETTERS;
    while (found->letter != letter) {
        found++;
    }
    return found;
}

static const char *conversion_hint(const QiecValue *found) {
    QiecElement element = found->type->element;
    if (element == ELEMENT_INT && found->kind == VALUE_LITERAL) {
        return "; a Real literal has a point, as in `2.0`";
    }
    if (element == ELEMENT_INT || element == ELEMENT_BOOL) {
        return "; `real(...)` converts it";
    }
    return element == ELEMENT_LOG_WEIGHT ? "; `weight_value(...)` converts it" : "";
}

static bool find_element(const Application *applied, QiecElement *result) {
    const char *signature = applied->info->signature;
    size_t arity = primitive_arity(applied->value->primitive);
    const QiecValue *deciding = NULL;
    for (size_t i = 0; i < applied->value->operands.count; i++) {
        const SignatureLetter *letter = signature_letter(signature[i < arity ? i : arity - 1]);
        const QiecValue *found = operand(applied, i);
        if (!primitive_takes(letter->letter, found->type->element)) {
            diagnose_error(applied->diagnostics, found->span, "type-mismatch",
                           "`%s` needs %s here, but this is %s%s", applied->info->spelling,
                           letter->wanted, operand_text(applied, i),
                           primitive_takes(letter->letter, ELEMENT_REAL) ? conversion_hint(found)
                                                                         : "");
            return false;
        }
        if (letter->element != ELEMENT_UNIT) {
            continue;
        }
        if (deciding != NULL && deciding->type->element != found->type->element) {
            diagnose_error(
                applied->diagnostics, found->span, "type-mismatch",
                "`%s` needs operands of one type, but has %s and %s%s", applied->info->spelling,
                qiec_type_text(applied->arena, deciding->type), operand_text(applied, i),
                conversion_hint(found->type->element == ELEMENT_REAL ? deciding : found));
            return false;
        }
        deciding = found;
    }
    *result = signature_letter(signature[arity + 1])->element;
    if (*result == ELEMENT_UNIT && deciding != NULL) {
        *result = deciding->type->element;
    }
    return true;
}

static bool shape_error(const Application *applied, const char *wanted, size_t first,
                        size_t second) {
    diagnose_error(applied->diagnostics, applied->value->span, "shape-mismatch",
                   "`%s` needs %s, but has %s%s%s", applied->info->spelling, wanted,
                   operand_text(applied, first), first == second ? "" : " and ",
                   first == second ? "" : operand_text(applied, second));
    return false;
}

static size_t named_axis_count(QiecShape shape) {
    size_t count = 0;
    for (size_t i = 0; i < shape.rank; i++) {
        count += shape.items[i]->name != NULL;
    }
    return count;
}

// Of equal shapes it keeps the best named, so that a list added to a plate stays on the plate.
static bool entrywise_shape(const Application *applied, QiecShape *shape) {
    size_t chosen = 0;
    for (size_t i = 0; i < applied->value->operands.count; i++) {
        QiecShape found = operand(applied, i)->type->shape;
        if (shape->rank > 0 && found.rank > 0 && !qiec_shape_equal(*shape, found)) {
            return shape_error(applied, "scalars, or tensors of one shape", chosen, i);
        }
        if (found.rank > shape->rank || named_axis_count(found) > named_axis_count(*shape)) {
            *shape = found;
            chosen = i;
        }
    }
    return true;
}

static bool is_tensor(const Application *applied, size_t position) {
    if (operand(applied, position)->type->shape.rank == 0) {
        diagnose_error(applied->diagnostics, operand(applied, position)->span, "tensor-wanted",
                       "`%s` needs a tensor here, but this is one %s", applied->info->spelling,
                       operand_text(applied, position));
        return false;
    }
    return true;
}

static QiecShape all_but_last(QiecShape shape) {
    return qiec_shape_slice(shape, 0, shape.rank - 1);
}

static const QiecAxis *last_axis(QiecShape shape) {
    return shape.items[shape.rank - 1];
}

static QiecShape with_last_extent(Arena *arena, QiecShape shape, int64_t size) {
    return qiec_shape_join(arena, all_but_last(shape),
                           qiec_shape_of(arena, qiec_axis_unnamed(arena, size)));
}

static bool concat_shape(const Application *applied, QiecShape *shape) {
    int64_t total = 0;
    for (size_t i = 0; i < applied->value->operands.count; i++) {
        if (!is_tensor(applied, i)) {
            return false;
        }
        QiecShape found = operand(applied, i)->type->shape;
        if (!qiec_shape_equal(all_but_last(*shape), all_but_last(found))) {
            return shape_error(applied, "tensors that differ only in their last axis", 0, i);
        }
        if (last_axis(found)->size == 0 ||
            __builtin_add_overflow(total, last_axis(found)->size, &total)) {
            return shape_error(applied, "last axes of fixed extent, with a sum below 2^63", i, i);
        }
    }
    *shape = with_last_extent(applied->arena, *shape, total);
    return true;
}

static bool slice_shape(const Application *applied, QiecShape *shape) {
    const QiecValue *start = operand(applied, 1);
    const QiecValue *length = operand(applied, 2);
    if (start->kind != VALUE_LITERAL || length->kind != VALUE_LITERAL) {
        diagnose_error(applied->diagnostics, applied->value->span, "literal-wanted",
                       "`slice` needs a literal start and a literal length");
        return false;
    }
    int64_t size = last_axis(*shape)->size;
    if (size == 0) {
        return shape_error(applied, "a last axis of fixed extent", 0, 0);
    }
    if (start->literal.integer < 0 || length->literal.integer < 1 ||
        length->literal.integer > size - start->literal.integer) {
        diagnose_error(applied->diagnostics, applied->value->span, "index-out-of-range",
                       "a window of %lld from position %lld does not lie within %s",
                       (long long)length->literal.integer, (long long)start->literal.integer,
                       operand_text(applied, 0));
        return false;
    }
    *shape = with_last_extent(applied->arena, *shape, length->literal.integer);
    return true;
}

static bool matmul_shape(const Application *applied, QiecShape *shape) {
    QiecShape right = operand(applied, 1)->type->shape;
    if (right.rank < 1 || right.rank > 2 ||
        !qiec_axis_same_extent(last_axis(*shape), right.items[0])) {
        return shape_error(applied, "a tensor, then a vector or matrix that starts as it ends", 0,
                           1);
    }
    *shape = qiec_shape_join(applied->arena, all_but_last(*shape),
                             qiec_shape_slice(right, 1, right.rank));
    return true;
}

static bool ends_square(QiecShape shape) {
    return shape.rank >= 2 && qiec_axis_same_extent(shape.items[shape.rank - 2], last_axis(shape));
}

static bool special_shape(const Application *applied, QiecShape *shape) {
    Primitive primitive = applied->value->primitive;
    if ((primitive == PRIMITIVE_LOG_MASS || primitive == PRIMITIVE_LOG_PROB) && shape->rank > 0) {
        return shape_error(applied, "one distribution", 0, 0);
    }
    if (primitive == PRIMITIVE_LOG_MASS) {
        return true;
    }
    if (primitive == PRIMITIVE_LOG_PROB) {
        return qiec_type_equal(operand(applied, 0)->type->parts[0], operand(applied, 1)->type) ||
               shape_error(applied, "a distribution and one value of its type", 0, 1);
    }
    if (!is_tensor(applied, 0)) {
        return false;
    }
    if (primitive == PRIMITIVE_CONCAT) {
        return concat_shape(applied, shape);
    }
    if (primitive == PRIMITIVE_SLICE) {
        return slice_shape(applied, shape);
    }
    if (primitive == PRIMITIVE_CHOLESKY) {
        return ends_square(*shape) || shape_error(applied, "square matrices", 0, 0);
    }
    // `solve_lower` has the shapes of a square matrix times a vector.
    return matmul_shape(applied, shape);
}

static bool find_shape(const Application *applied, QiecShape *shape) {
    if (primitive_is_entrywise(applied->value->primitive)) {
        return entrywise_shape(applied, shape);
    }
    *shape = operand(applied, 0)->type->shape;
    if (applied->info->form == FORM_SPECIAL) {
        return special_shape(applied, shape);
    }
    if (!is_tensor(applied, 0)) {
        return false;
    }
    if (applied->info->form == FORM_REDUCTION) {
        *shape = all_but_last(*shape);
    }
    return applied->value->operands.count == 1 || operand(applied, 1)->type->shape.rank == 0 ||
           shape_error(applied, "a scalar epsilon", 1, 1);
}

const QiecType *qiec_primitive_type(Arena *arena, const QiecValue *value,
                                    Diagnostics *diagnostics) {
    const Application applied = {arena, diagnostics, value, primitive_info(value->primitive)};
    QiecElement element = ELEMENT_UNIT;
    QiecShape shape = {0};
    if (!count_fits(&applied) || !find_element(&applied, &element) ||
        !find_shape(&applied, &shape)) {
        return NULL;
    }
    return qiec_tensor_type(arena, element, shape);
}
