#include "ir/ir.h"

#include "ir/expression.h"

const char *ir_generate_name(IrGenerateKind kind) {
    static const char *const NAMES[IR_GENERATE_KIND_COUNT] = {[GENERATE_LOG_LIK] = "log-lik",
                                                              [GENERATE_PREDICT] = "predict",
                                                              [GENERATE_CLASSES] = "classes"};
    return NAMES[kind];
}

IrSupport ir_whole_support(QiecElement element) {
    return (IrSupport){.kind = element == ELEMENT_BOOL  ? SUPPORT_BOOLEAN
                               : element == ELEMENT_INT ? SUPPORT_COUNT
                                                        : SUPPORT_INTERVAL};
}

void ir_map_extents(Arena *arena, IrModel *model) {
    VECTOR_EACH (extent, &model->extents) {
        map_put(arena, &model->extents_by_name, extent->variable->name, extent);
    }
}

const IrExpression *ir_extent(Arena *arena, const IrModel *model, const QiecAxis *axis) {
    if (axis->size > 0) {
        return ir_integer(arena, axis->size);
    }
    if (axis->factors.rank > 0) {
        const IrExpression *product = ir_integer(arena, 1);
        for (size_t i = 0; i < axis->factors.rank; i++) {
            product = IR_APPLY_TO(arena, MULTIPLY, product,
                                  ir_extent(arena, model, axis->factors.items[i]));
        }
        return product;
    }
    const IrExtent *extent = map_get(&model->extents_by_name, axis->binder);
    return ir_read(arena, extent->variable, (IrExpressions){0});
}
