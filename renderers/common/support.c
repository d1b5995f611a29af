#include "renderers/common/support.h"

#include <stdlib.h>

#include "ir/expression.h"

static SupportEnd end_of(Arena *arena, const IrExpression *law, const char *formula, bool open) {
    if (formula == NULL) {
        return (SupportEnd){0};
    }
    for (size_t i = 0; i < law->operands.count; i++) {
        if (text_equal(law->family->parameters[i].name, formula)) {
            return (SupportEnd){law->operands.items[i], open};
        }
    }
    return (SupportEnd){ir_convert(arena, ir_real(arena, strtod(formula, NULL)), law->element),
                        open};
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

// Whether no value of the range is above the bound, where both follow the size of an open axis.
static bool fits_open_axis(Arena *arena, const IrModel *model, IrRange range,
                           const IrExpression *bound) {
    return range.axis != NULL && bound->element == ELEMENT_INT &&
           ir_equal(ir_plus(arena, ir_extent(arena, model, range.axis), (int64_t)range.offset),
                    bound);
}

SupportEnds support_unproven_ends(Arena *arena, const IrModel *model, const IrRanges *ranges,
                                  const IrExpression *measure) {
    SupportEnds ends = ends_of_law(arena, model, measure->operands.items[0]);
    SupportEnd lower = ends.lower, upper = ends.upper;
    IrRange range = ir_range(ranges, measure->operands.items[1]);
    if (lower.bound != NULL &&
        ir_range_is_above(range, ir_range(ranges, lower.bound).high, lower.open)) {
        ends.lower.bound = NULL;
    }
    if (upper.bound != NULL &&
        (ir_range_is_below(range, ir_range(ranges, upper.bound).low, upper.open) ||
         fits_open_axis(arena, model, range, upper.bound))) {
        ends.upper.bound = NULL;
    }
    return ends;
}
