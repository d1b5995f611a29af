// The IR has no tuples. One is passed part by part, or packed into a vector if it holds only
// scalars.
#include "ir/lower/lowering.h"

bool lower_is_tensor(const QiecType *type) {
    return type->element != ELEMENT_TUPLE && type->element != ELEMENT_UNIT;
}

QiecElement lower_element(QiecElement element) {
    return element == ELEMENT_STRING       ? ELEMENT_INT
           : element == ELEMENT_LOG_WEIGHT ? ELEMENT_REAL
                                           : element;
}

void lower_flatten(Arena *arena, Binding binding, const QiecType *type, IrExpressionList *views) {
    if (lower_is_tensor(type)) {
        VECTOR_PUSH(arena, views, binding.view);
    }
    for (size_t i = 0; i < type->part_count; i++) {
        lower_flatten(arena, binding.parts[i], type->parts[i], views);
    }
}

IrVariable *lower_pack(IrBuilder *builder, IrName name, IrIndices leading, Binding tuple,
                       const QiecType *type, QiecElement element) {
    Arena *arena = builder->arena;
    IrExpressionList scalars = {0};
    lower_flatten(arena, tuple, type, &scalars);
    VECTOR_EACH (scalar, &scalars) {
        *scalar = ir_convert(arena, *scalar, element);
    }
    QiecShape listed = qiec_shape_of(arena, qiec_axis_unnamed(arena, (int64_t)scalars.count));
    return lower_stack(builder, name, leading, listed, (IrIndices){0}, ir_listed(scalars));
}

static Binding unpack(Arena *arena, const IrExpression *vector, const QiecType *type,
                      int64_t *position) {
    if (lower_is_tensor(type)) {
        const IrExpression *entry = ir_entry(arena, vector, IR_LIST(ir_integer(arena, *position)));
        ++*position;
        return (Binding){.view = ir_convert(arena, entry, lower_element(type->element))};
    }
    Binding *parts = ARENA_ARRAY(arena, Binding, type->part_count);
    for (size_t i = 0; i < type->part_count; i++) {
        parts[i] = unpack(arena, vector, type->parts[i], position);
    }
    return (Binding){.parts = parts};
}

Binding lower_unpack(Arena *arena, const IrExpression *vector, const QiecType *type) {
    return unpack(arena, vector, type, &(int64_t){0});
}
