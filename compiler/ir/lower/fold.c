// Folds stay loops. The state has an axis for each binder around the fold, since the step may read
// any of them. A tuple of scalars is carried as one vector of Reals.
#include "ir/lower/lowering.h"

static bool holds_only_scalars(const QiecType *type) {
    bool only = type->shape.rank == 0 && type->element != ELEMENT_DISTRIBUTION &&
                type->element != ELEMENT_UNIT;
    for (size_t i = 0; only && i < type->part_count; i++) {
        only = holds_only_scalars(type->parts[i]);
    }
    return only;
}

static IrVariable *define_state(Lowerer *lowerer, const QiecValue *value, IrIndices leading,
                                IrName name) {
    IrBuilder *builder = lowerer->builder;
    Arena *arena = builder->arena;
    if (value->type->element != ELEMENT_TUPLE) {
        const IrExpression *array = lower_rest(lowerer, value, (IrIndices){0});
        return ir_define(builder, name, ir_indices_join(arena, leading, ir_array_indices(array)),
                         ir_array_body(array));
    }
    Binding tuple = lower_binding(lowerer, value, ir_temporary("tuple"));
    return lower_pack(builder, name, leading, tuple, value->type, ELEMENT_REAL);
}

// What the body computes from the state varies if the state comes to, which is known only now.
static void mark_varying(const IrBlock *body) {
    VECTOR_EACH (statement, body) {
        ((IrVariable *)statement->variable)->varies = true;
        mark_varying(&statement->body);
    }
}

static void find_views(const Lowerer *lowerer, const QiecValue *value, IrExpressionList *views) {
    if (value->kind == VALUE_VARIABLE && lowerer->slots[value->variable->slot].view != NULL) {
        VECTOR_PUSH(lowerer->builder->arena, views, lowerer->slots[value->variable->slot].view);
    }
    for (size_t i = 0; i < value->operands.count; i++) {
        find_views(lowerer, value->operands.items[i], views);
    }
}

// A formula's arguments may read indices that are bound outside it, such as a plate's.
static IrIndices leading_indices(Lowerer *lowerer, const QiecValue *fold) {
    if (!lowerer->in_formula) {
        IrIndices binders = {lowerer->binders.items, lowerer->binders.count};
        return ir_indices_join(lowerer->builder->arena, binders, (IrIndices){0});
    }
    IrExpressionList views = {0};
    find_views(lowerer, fold, &views);
    return ir_free_indices(lowerer->builder, ir_listed(views));
}

Binding lower_fold(Lowerer *lowerer, const QiecValue *fold, IrName name) {
    IrBuilder *builder = lowerer->builder;
    Arena *arena = builder->arena;
    const QiecValue *const *operands = fold->operands.items;
    bool is_tuple = fold->type->element == ELEMENT_TUPLE;
    if (fold->type->shape.rank == 0 && !holds_only_scalars(fold->type)) {
        ir_refuse(builder, "fold-state",
                  "a generated model can fold a tensor or a tuple of scalars, but this state is "
                  "%s; use one fold for each part, or join the parts with `concat`",
                  qiec_type_text(arena, fold->type));
        return lower_binding(lowerer, operands[1], name);
    }
    const IrExpression *items = lower_binding(lowerer, operands[0], ir_temporary("items")).view;
    IrIndices leading = leading_indices(lowerer, fold);
    IrVariable *state = define_state(lowerer, operands[1], leading, name);
    Binding result = {.view = ir_view(builder, state, leading)};
    if (is_tuple) {
        result = lower_unpack(arena, result.view, fold->type);
    }
    const IrIndex *step = ir_new_index(builder, items->indices.items[0]->axis, NULL);
    lowerer->slots[fold->fold.state->slot] = result;
    lowerer->slots[fold->fold.item->slot] =
        (Binding){.view = ir_entry(arena, items, IR_LIST(ir_position(arena, step)))};

    IrStatement loop = {.kind = IR_FOLD, .variable = state, .indices = ir_indices_of(arena, step)};
    IrOuterBlock outer = ir_enter_body(builder, &loop.body);
    loop.next = define_state(lowerer, operands[2], leading, ir_temporary("next"));
    ir_leave_body(builder, outer);
    if (loop.next->varies || state->varies) {
        state->varies = true;
        mark_varying(&loop.body);
    }
    ir_emit(builder, loop);
    return result;
}
