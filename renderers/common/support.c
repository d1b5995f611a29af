#include "renderers/common/support.h"

#include "ir/expression.h"

static SupportEnd end_of(Arena *arena, const IrExpression *law, const char *formula, bool open) {
    RangeEnd number;
    if (range_end_of_formula(formula, open, &number)) {
        return (SupportEnd){ir_convert(arena, ir_real(arena, number.bound), law->element), open};
    }
    for (size_t i = 0; i < law->operands.count; i++) {
        if (text_equal(law->family->parameters[i].name, formula)) {
            return (SupportEnd){law->operands.items[i], open};
        }
    }
    return (SupportEnd){0};
}

static SupportEnds ends_of_law(Arena *arena, const IrModel *model, const IrExpression *law) {
    const Support *support = &law->family->support;
    if (support->kind == SUPPORT_INTERVAL || support->kind == SUPPORT_COUNT) {
        return (SupportEnds){end_of(arena, law, support->lower, support->lower_open),
                             end_of(arena, law, support->upper, support->upper_open)};
    }
    if (support->kind != SUPPORT_CLASSES) {
        return (SupportEnds){0};
    }
    // The classes run along the last parameter, or lie on both sides of each of its entries.
    size_t last = law->operands.count - 1;
    const QiecAxis *axis = law->operands.items[last]->indices.items[0]->axis;
    bool are_cuts = text_equal(law->family->parameters[last].axes, "k");
    return (SupportEnds){{ir_integer(arena, 0), false},
                         {ir_plus(arena, ir_extent(arena, model, axis), are_cuts ? 0 : -1), false}};
}

// Whether the point is a position on an axis that ends at the bound, whatever the axis's size.
static bool is_position_up_to(Arena *arena, const IrModel *model, const IrExpression *point,
                              const IrExpression *bound) {
    int64_t offset = 0;
    const IrExpression *base = ir_split_offset(point, &offset);
    if (base->kind != IR_INDEX) {
        return false;
    }
    const IrExpression *extent = ir_extent(arena, model, base->index->axis);
    return ir_equal(ir_plus(arena, extent, offset + model->index_base - 1), bound);
}

SupportEnds support_unproven_ends(Arena *arena, const IrModel *model, const Ranges *ranges,
                                  const IrExpression *measure) {
    const IrExpression *point = measure->operands.items[1];
    SupportEnds ends = ends_of_law(arena, model, measure->operands.items[0]);
    Range range = range_of(ranges, point);
    if (ends.lower.bound != NULL &&
        range_is_above(
            range, (RangeEnd){range_of(ranges, ends.lower.bound).upper.bound, ends.lower.open})) {
        ends.lower.bound = NULL;
    }
    if (ends.upper.bound != NULL &&
        (range_is_below(
             range, (RangeEnd){range_of(ranges, ends.upper.bound).lower.bound, ends.upper.open}) ||
         (point->element == ELEMENT_INT &&
          is_position_up_to(arena, model, point, ends.upper.bound)))) {
        ends.upper.bound = NULL;
    }
    return ends;
}
