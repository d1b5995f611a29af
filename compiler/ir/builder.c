// Adds variables, indices and statements to a model, and names temporaries after their step.
#include "ir/builder.h"

enum { MOST_SMALL_NODES = 24 };

IrBuilder ir_start_model(const IrBuilder *outer) {
    IrModel *model =
        ARENA_MAKE(outer->arena, IrModel, .name = outer->model->name, .span = outer->span);
    return (IrBuilder){outer->arena, outer->diagnostics, model, &model->body, .span = outer->span};
}

const IrIndex *ir_new_index(IrBuilder *builder, const QiecAxis *axis, const char *name) {
    return ARENA_MAKE(builder->arena, IrIndex, .id = builder->model->index_count++, .name = name,
                      .axis = axis);
}

IrIndices ir_new_indices(IrBuilder *builder, QiecShape shape) {
    const IrIndex **items = ARENA_ARRAY(builder->arena, const IrIndex *, shape.rank);
    for (size_t i = 0; i < shape.rank; i++) {
        items[i] = ir_new_index(builder, shape.items[i], NULL);
    }
    return (IrIndices){items, shape.rank};
}

static const char *temporary_name(const IrBuilder *builder, const char *role) {
    if (builder->subject == NULL) {
        return role;
    }
    return role[0] == '\0' ? builder->subject
                           : text_format(builder->arena, "%s_%s", builder->subject, role);
}

IrVariable *ir_declare(IrBuilder *builder, IrName name, QiecElement element, QiecShape shape,
                       bool varies) {
    bool temporary = name.origin == ORIGIN_TEMPORARY;
    return ARENA_MAKE(builder->arena, IrVariable, .id = builder->model->variable_count++,
                      .name = temporary ? temporary_name(builder, name.text) : name.text,
                      .doc = name.doc, .span = builder->span, .origin = name.origin,
                      .element = element, .shape = shape, .varies = varies);
}

void ir_emit(IrBuilder *builder, IrStatement statement) {
    statement.span = builder->span;
    VECTOR_PUSH(builder->arena, builder->block, statement);
}

IrVariable *ir_define(IrBuilder *builder, IrName name, IrIndices indices,
                      const IrExpression *value) {
    IrVariable *variable = ir_declare(builder, name, value->element,
                                      ir_indices_shape(builder->arena, indices), ir_varies(value));
    ir_emit(builder, (IrStatement){.kind = IR_DEFINE,
                                   .doc = name.doc,
                                   .variable = variable,
                                   .indices = indices,
                                   .value = value});
    return variable;
}

const IrExpression *ir_view(IrBuilder *builder, const IrVariable *variable, IrIndices leading) {
    Arena *arena = builder->arena;
    QiecShape shape = variable->shape;
    IrIndices rest = ir_new_indices(builder, qiec_shape_slice(shape, leading.count, shape.rank));
    return ir_array(arena, rest,
                    ir_read_at(arena, variable, ir_indices_join(arena, leading, rest)));
}

void ir_bind(IrBuilder *builder, IrIndices indices) {
    for (size_t i = 0; i < indices.count; i++) {
        VECTOR_PUSH(builder->arena, &builder->scope, indices.items[i]);
    }
}

void ir_unbind(IrBuilder *builder, IrIndices indices) {
    builder->scope.count -= indices.count;
}

// Copies each index of the scope that the expression reads to the same place in `found`.
static void find_free(IrIndices scope, const IrExpression *expression, const IrIndex **found) {
    size_t position =
        expression->kind == IR_INDEX ? ir_indices_find(scope, expression->index) : scope.count;
    if (position < scope.count) {
        found[position] = expression->index;
    }
    for (size_t i = 0; i < expression->operands.count; i++) {
        find_free(scope, expression->operands.items[i], found);
    }
}

IrIndices ir_free_indices(IrBuilder *builder, IrExpressions expressions) {
    IrIndices scope = {builder->scope.items, builder->scope.count};
    const IrIndex **found = ARENA_ARRAY(builder->arena, const IrIndex *, scope.count);
    for (size_t i = 0; scope.count > 0 && i < expressions.count; i++) {
        find_free(scope, expressions.items[i], found);
    }
    size_t count = 0;
    for (size_t i = 0; i < scope.count; i++) {
        if (found[i] != NULL) {
            found[count++] = found[i];
        }
    }
    return (IrIndices){found, count};
}

IrOuterBlock ir_enter_body(IrBuilder *builder, IrBlock *body) {
    IrOuterBlock outer = {builder->block, builder->temporaries.entries.count};
    builder->block = body;
    return outer;
}

void ir_leave_body(IrBuilder *builder, IrOuterBlock outer) {
    builder->block = outer.block;
    ir_table_truncate(&builder->temporaries, outer.temporary_count);
}

const IrExpression *ir_hoist(IrBuilder *builder, const char *role, const IrExpression *value) {
    Arena *arena = builder->arena;
    IrIndices indices = ir_free_indices(builder, IR_LIST(value));
    IrTableEntry *entry =
        ir_table_enter(arena, &builder->temporaries, ir_array(arena, indices, value));
    if (entry->variable == NULL) {
        entry->variable = ir_define(builder, ir_temporary(role), indices, value);
    }
    return ir_read_at(arena, entry->variable, indices);
}

static bool count_node(const IrExpression *expression, void *context) {
    size_t *count = context;
    *count += expression->operands.count;
    return *count < MOST_SMALL_NODES;
}

bool ir_is_small(const IrExpression *expression) {
    size_t count = 0;
    ir_walk(expression, count_node, &count);
    return count < MOST_SMALL_NODES;
}

// As in `x[i * 4 + j]` or `x[i / 4, i % 4]`. Such a read has no rows that a target could slice.
static bool regroups_axes(const IrExpression *expression) {
    bool found = (ir_applies(expression, PRIMITIVE_MULTIPLY) ||
                  ir_applies(expression, PRIMITIVE_QUOTIENT)) &&
                 expression->operands.items[0]->kind == IR_INDEX;
    for (size_t i = 0; !found && i < expression->operands.count; i++) {
        found = regroups_axes(expression->operands.items[i]);
    }
    return found;
}

static bool is_free_of_cost(const IrExpression *value) {
    int64_t offset;
    if (value->kind == IR_APPLY &&
        (value->primitive == PRIMITIVE_REAL || value->primitive == PRIMITIVE_REAL_OF_BOOL)) {
        value = value->operands.items[0];
    }
    value = ir_split_offset(value, &offset);
    return value->kind == IR_CONSTANT || value->kind == IR_INDEX ||
           (value->kind == IR_READ && ir_is_small(value) && !regroups_axes(value));
}

const IrExpression *ir_reusable(IrBuilder *builder, const char *role, const IrExpression *value) {
    if (value == NULL || is_free_of_cost(value)) {
        return value;
    }
    if (value->kind != IR_ARRAY && value->kind != IR_LAW) {
        return ir_hoist(builder, role, value);
    }
    const IrExpression **operands =
        ARENA_ARRAY(builder->arena, const IrExpression *, value->operands.count);
    ir_bind(builder, value->indices);
    for (size_t i = 0; i < value->operands.count; i++) {
        const char *part = value->kind == IR_LAW ? value->family->parameters[i].name : role;
        operands[i] = ir_reusable(builder, part, value->operands.items[i]);
    }
    ir_unbind(builder, value->indices);
    return ir_with_operands(builder->arena, value,
                            (IrExpressions){operands, value->operands.count});
}

const IrExpression *ir_reusable_at(IrBuilder *builder, const char *role, IrIndices indices,
                                   const IrExpression *value) {
    ir_bind(builder, indices);
    value = ir_reusable(builder, role, value);
    ir_unbind(builder, indices);
    return value;
}

void ir_refuse(IrBuilder *builder, const char *feature, const char *format, ...) {
    Arena *arena = builder->diagnostics->arena;
    va_list arguments;
    va_start(arguments, format);
    const char *message = text_format_list(arena, format, arguments);
    va_end(arguments);
    const char *code = text_format(arena, "qiec:capability:%s:%s", feature, builder->model->name);
    diagnostics_add(builder->diagnostics,
                    (Diagnostic){SEVERITY_ERROR, code, message, builder->span});
}
