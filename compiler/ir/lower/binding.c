// Whole values, as names stand for them: views of variables, tuples and laws. Lists and row-wise
// operations become statements here.
#include <assert.h>

#include "ir/lower/lowering.h"

IrName lower_name(const QiecVariable *variable) {
    // A string's code means nothing to the model's reader.
    bool hidden = variable->generated || variable->type->element == ELEMENT_STRING;
    return hidden ? ir_temporary("value") : (IrName){variable->name, variable->doc, ORIGIN_LET};
}

static bool is_plain_read(const IrExpression *entry) {
    bool is_plain = entry->kind == IR_READ;
    for (size_t i = 0; is_plain && i < entry->operands.count; i++) {
        is_plain = ir_running_index(entry->operands.items[i]) != NULL;
    }
    return is_plain;
}

const IrExpression *lower_keep(Lowerer *lowerer, const IrExpression *array, IrName name) {
    IrBuilder *builder = lowerer->builder;
    // A cell's name for its input or its state would only copy that at every visit.
    if (lowerer->in_scan && is_plain_read(ir_array_body(array))) {
        return array;
    }
    if (name.origin == ORIGIN_TEMPORARY || lowerer->drops_aliases) {
        return ir_reusable(builder, name.text, array);
    }
    // What a block binds is never seen outside it, so it needs only the axes along which it
    // changes. That takes the group's axis off most things that depend on the class.
    IrIndices own = ir_array_indices(array);
    IrIndices indices = own;
    if (lowerer->marginal != NULL) {
        ir_bind(builder, own);
        indices = ir_free_indices(builder, IR_LIST(array));
        ir_unbind(builder, own);
    }
    const IrVariable *variable = ir_define(builder, name, indices, ir_array_body(array));
    return ir_array(builder->arena, own, ir_read_at(builder->arena, variable, indices));
}

IrVariable *lower_stack(IrBuilder *builder, IrName name, IrIndices leading, QiecShape listed,
                        IrIndices trailing, IrExpressions values) {
    Arena *arena = builder->arena;
    QiecShape shape = qiec_shape_join(arena, ir_indices_shape(arena, leading), listed);
    shape = qiec_shape_join(arena, shape, ir_indices_shape(arena, trailing));
    IrVariable *variable =
        ir_declare(builder, name, values.items[0]->element, shape, ir_any_varies(values));
    ir_emit(builder, (IrStatement){.kind = IR_STACK,
                                   .doc = name.doc,
                                   .variable = variable,
                                   .indices = ir_indices_join(arena, leading, trailing),
                                   .values = values,
                                   .position = leading.count});
    return variable;
}

// How many levels of lists there are before any item is something else.
static size_t list_depth(const QiecValue *value) {
    if (value->kind != VALUE_LIST) {
        return 0;
    }
    size_t depth = SIZE_MAX;
    for (size_t i = 0; depth > 0 && i < value->operands.count; i++) {
        size_t inner = list_depth(value->operands.items[i]);
        depth = inner < depth ? inner : depth;
    }
    return depth + 1;
}

static void list_items(Lowerer *lowerer, const QiecValue *value, size_t depth, IrIndices at,
                       IrExpressionList *items) {
    if (depth == 0) {
        VECTOR_PUSH(lowerer->builder->arena, items, lower_entry(lowerer, value, at));
        return;
    }
    for (size_t i = 0; i < value->operands.count; i++) {
        list_items(lowerer, value->operands.items[i], depth - 1, at, items);
    }
}

static const IrExpression *list(Lowerer *lowerer, const QiecValue *value, IrName name) {
    IrBuilder *builder = lowerer->builder;
    size_t depth = list_depth(value);
    IrIndices trailing = lower_indices(lowerer, value, depth);
    IrExpressionList items = {0};
    ir_bind(builder, trailing);
    list_items(lowerer, value, depth, trailing, &items);
    ir_unbind(builder, trailing);
    IrExpressions values = ir_listed(items);
    IrIndices leading = ir_free_indices(builder, values);
    const IrVariable *variable = lower_stack(
        builder, name, leading, qiec_shape_slice(value->type->shape, 0, depth), trailing, values);
    return ir_view(builder, variable, leading);
}

static bool is_transform(const QiecValue *value) {
    Primitive primitive = value->primitive;
    return primitive_info(primitive)->form == FORM_ROWWISE || primitive == PRIMITIVE_CONCAT ||
           primitive == PRIMITIVE_CHOLESKY || primitive == PRIMITIVE_SOLVE_LOWER;
}

static const IrExpression *transform(Lowerer *lowerer, const QiecValue *value, IrName name) {
    IrBuilder *builder = lowerer->builder;
    Arena *arena = builder->arena;
    QiecShape shape = value->type->shape;
    size_t row_rank = shape.rank - (value->primitive == PRIMITIVE_CHOLESKY ? 2 : 1);
    IrIndices rows = ir_new_indices(builder, qiec_shape_slice(shape, 0, row_rank));
    const IrExpression **operands = ARENA_ARRAY(arena, const IrExpression *, value->operands.count);
    IrExpressions values = {operands, value->operands.count};
    ir_bind(builder, rows);
    for (size_t i = 0; i < values.count; i++) {
        operands[i] = lower_rest(lowerer, value->operands.items[i], rows);
    }
    ir_unbind(builder, rows);
    IrIndices leading = ir_free_indices(builder, values);
    const IrVariable *variable = ir_declare(
        builder, name, operands[0]->element,
        qiec_shape_join(arena, ir_indices_shape(arena, leading), shape), ir_any_varies(values));
    ir_emit(builder, (IrStatement){.kind = IR_TRANSFORM,
                                   .doc = name.doc,
                                   .variable = variable,
                                   .indices = ir_indices_join(arena, leading, rows),
                                   .values = values,
                                   .primitive = value->primitive});
    return ir_view(builder, variable, leading);
}

static Binding tuple(Lowerer *lowerer, const QiecValue *value) {
    Binding *parts = ARENA_ARRAY(lowerer->builder->arena, Binding, value->operands.count);
    for (size_t i = 0; i < value->operands.count; i++) {
        parts[i] = lower_binding(lowerer, value->operands.items[i], ir_temporary("part"));
    }
    return (Binding){.parts = parts};
}

const IrExpression *lower_distribution(Lowerer *lowerer, const QiecValue *value) {
    const IrExpression **arguments =
        ARENA_ARRAY(lowerer->builder->arena, const IrExpression *, value->operands.count);
    for (size_t i = 0; i < value->operands.count; i++) {
        arguments[i] = lower_rest(lowerer, value->operands.items[i], (IrIndices){0});
    }
    return ir_law(lowerer->builder->arena, value->family,
                  (IrExpressions){arguments, value->operands.count});
}

// Gives a second name to what has one.
static Binding renamed(Lowerer *lowerer, Binding binding, IrName name) {
    if (binding.view != NULL && binding.view->kind != IR_LAW && name.origin != ORIGIN_TEMPORARY) {
        binding.view = lower_keep(lowerer, binding.view, name);
    }
    return binding;
}

void lower_local(Lowerer *lowerer, const QiecValue *let) {
    const QiecVariable *variable = let->variable;
    Binding binding = lower_binding(lowerer, let->operands.items[0], ir_temporary(variable->name));
    lowerer->slots[variable->slot] = binding;
}

Binding lower_binding(Lowerer *lowerer, const QiecValue *value, IrName name) {
    switch (value->kind) {
    case VALUE_VARIABLE:
        return renamed(lowerer, lowerer->slots[value->variable->slot], name);
    case VALUE_PROJECT: {
        Binding whole = lower_binding(lowerer, value->operands.items[0], ir_temporary("tuple"));
        assert(whole.parts != NULL);
        return renamed(lowerer, whole.parts[value->position], name);
    }
    case VALUE_LET:
        lower_local(lowerer, value);
        return lower_binding(lowerer, value->operands.items[1], name);
    case VALUE_TUPLE:
        return tuple(lowerer, value);
    case VALUE_DISTRIBUTION:
        return (Binding){
            .view = ir_reusable(lowerer->builder, "law", lower_distribution(lowerer, value))};
    case VALUE_FOLD:
        return lower_fold(lowerer, value, name);
    case VALUE_LIST:
        return (Binding){.view = list(lowerer, value, name)};
    case VALUE_PRIMITIVE:
        if (is_transform(value)) {
            return (Binding){.view = transform(lowerer, value, name)};
        }
        break;
    case VALUE_LITERAL:
    case VALUE_EXTENT:
    case VALUE_SUBSCRIPT:
    case VALUE_FACTOR:
    case VALUE_CONSTRUCT:
        break;
    }
    if (value->type->element == ELEMENT_UNIT) {
        return (Binding){0};
    }
    return (Binding){.view = lower_keep(lowerer, lower_rest(lowerer, value, (IrIndices){0}), name)};
}
