#include "ir/laws/extract.h"

#include <inttypes.h>
#include <math.h>

static const IrVariable *extent_named(IrBuilder *builder, const char *name) {
    VECTOR_EACH (extent, &builder->model->extents) {
        if (text_equal(extent->variable->name, name)) {
            return extent->variable;
        }
    }
    const IrVariable *variable = ir_declare(builder, (IrName){name, .origin = ORIGIN_EXTENT},
                                            ELEMENT_INT, (QiecShape){0}, false);
    VECTOR_PUSH(builder->arena, &builder->model->extents, (IrExtent){.variable = variable});
    return variable;
}

void ir_add_extents(IrBuilder *builder, QiecShape shape) {
    for (size_t i = 0; i < shape.rank; i++) {
        const QiecAxis *axis = shape.items[i];
        ir_add_extents(builder, axis->factors);
        if (axis->size <= 0 && axis->factors.rank == 0) {
            extent_named(builder, axis->binder);
        }
    }
}

// Inputs are taken to vary, since any of them may be computed from a latent.
IrInput *ir_add_input(IrBuilder *builder, const char *name, QiecElement element, QiecShape shape) {
    IrModel *model = builder->model;
    const IrVariable *variable =
        ir_declare(builder, (IrName){name, .origin = ORIGIN_INPUT}, element, shape, true);
    VECTOR_PUSH(builder->arena, &model->inputs,
                (IrInput){variable, ROLE_DATA, .support = ir_whole_support(element)});
    return &model->inputs.items[model->inputs.count - 1];
}

static const char *key_of(const IrExtract *extract, uint32_t id) {
    return text_format(extract->builder.arena, "%" PRIu32, id);
}

// NULL unless it is known, and small enough to be exact as an Int.
static const IrExpression *bound_at(Arena *arena, double end, QiecElement element) {
    return element != ELEMENT_BOOL && fabs(end) <= INT32_MAX
               ? ir_convert(arena, ir_real(arena, end), element)
               : NULL;
}

static const IrVariable *take_as_input(IrExtract *extract, const IrVariable *outer) {
    IrBuilder *builder = &extract->builder;
    IrRange range = outer->id < extract->ranges->count ? extract->ranges->by_variable[outer->id]
                                                       : (IrRange){-INFINITY, .high = INFINITY};
    IrInput *input = ir_add_input(builder, outer->name, outer->element, outer->shape);
    input->support.lower = bound_at(builder->arena, range.low, outer->element);
    input->support.upper = bound_at(builder->arena, range.high, outer->element);
    input->low_open = range.low_open;
    input->high_open = range.high_open;
    input->is_simplex =
        outer->id < extract->ranges->count && extract->ranges->is_simplex[outer->id];
    if (range.axis != NULL && range.axis->factors.rank == 0 && outer->element == ELEMENT_INT) {
        const IrVariable *extent = extent_named(builder, range.axis->binder);
        input->support.upper =
            ir_plus(builder->arena, ir_read(builder->arena, extent, (IrExpressions){0}),
                    (int64_t)range.offset);
    }
    ir_add_extents(builder, outer->shape);
    VECTOR_PUSH(builder->arena, &extract->given, outer);
    map_put(builder->arena, &extract->variables, key_of(extract, outer->id), input->variable);
    return input->variable;
}

static const IrVariable *variable_read(IrExtract *extract, const IrVariable *outer) {
    if (outer->origin == ORIGIN_EXTENT) {
        return extent_named(&extract->builder, outer->name);
    }
    const IrVariable *copy = map_get(&extract->variables, key_of(extract, outer->id));
    return copy != NULL ? copy : take_as_input(extract, outer);
}

static const IrVariable *copy_variable(IrExtract *extract, const IrVariable *outer) {
    const char *key = key_of(extract, outer->id);
    if (map_get(&extract->variables, key) == NULL) {
        IrName name = {outer->name, outer->doc, outer->origin};
        ir_add_extents(&extract->builder, outer->shape);
        map_put(extract->builder.arena, &extract->variables, key,
                ir_declare(&extract->builder, name, outer->element, outer->shape, true));
    }
    return map_get(&extract->variables, key);
}

static const IrIndex *copy_index(IrExtract *extract, const IrIndex *outer) {
    IrBuilder *builder = &extract->builder;
    const char *key = key_of(extract, outer->id);
    if (map_get(&extract->indices, key) == NULL) {
        ir_add_extents(builder, qiec_shape_of(builder->arena, outer->axis));
        map_put(builder->arena, &extract->indices, key,
                ir_new_index(builder, outer->axis, outer->name));
    }
    return map_get(&extract->indices, key);
}

static IrIndices copy_indices(IrExtract *extract, IrIndices outer) {
    const IrIndex **items = ARENA_ARRAY(extract->builder.arena, const IrIndex *, outer.count);
    for (size_t i = 0; i < outer.count; i++) {
        items[i] = copy_index(extract, outer.items[i]);
    }
    return (IrIndices){items, outer.count};
}

static IrExpressions copy_expressions(IrExtract *extract, IrExpressions outer);

static const IrExpression *copy_expression(IrExtract *extract, const IrExpression *outer) {
    if (outer == NULL) {
        return NULL;
    }
    IrExpression *copy = arena_copy(extract->builder.arena, outer, 1, sizeof *copy);
    if (outer->kind == IR_INDEX) {
        copy->index = copy_index(extract, outer->index);
    } else if (outer->kind == IR_READ) {
        copy->variable = variable_read(extract, outer->variable);
    }
    copy->indices = copy_indices(extract, outer->indices);
    copy->operands = copy_expressions(extract, outer->operands);
    return copy;
}

static IrExpressions copy_expressions(IrExtract *extract, IrExpressions outer) {
    const IrExpression **items =
        ARENA_ARRAY(extract->builder.arena, const IrExpression *, outer.count);
    for (size_t i = 0; i < outer.count; i++) {
        items[i] = copy_expression(extract, outer.items[i]);
    }
    return (IrExpressions){items, outer.count};
}

static IrBlock copy_block(IrExtract *extract, IrBlock outer) {
    IrBlock block = {0};
    VECTOR_EACH (statement, &outer) {
        IrStatement copy = *statement;
        const IrExpression **fields[] = {&copy.law, &copy.support.lower, &copy.support.upper,
                                         &copy.key, &copy.value};
        copy.indices = copy_indices(extract, copy.indices);
        for (size_t i = 0; i < COUNT_OF(fields); i++) {
            *fields[i] = copy_expression(extract, *fields[i]);
        }
        copy.values = copy_expressions(extract, copy.values);
        copy.body = copy_block(extract, copy.body);
        copy.variable = copy.variable != NULL ? copy_variable(extract, copy.variable) : NULL;
        copy.next = copy.next != NULL ? copy_variable(extract, copy.next) : NULL;
        VECTOR_PUSH(extract->builder.arena, &block, copy);
    }
    return block;
}

void ir_extract(IrExtract *extract, const IrBuilder *outer, const IrRanges *ranges, IrBlock block) {
    *extract = (IrExtract){ir_start_model(outer), .ranges = ranges};
    IrModel *model = extract->builder.model;
    model->body = copy_block(extract, block);
    ir_map_extents(outer->arena, model);
}
