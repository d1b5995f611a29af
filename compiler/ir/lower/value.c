// The entries of values. Whatever needs a statement of its own is in binding.c.
#include <string.h>

#include "base/limits.h"
#include "ir/laws/measure.h"
#include "ir/lower/bounds.h"
#include "ir/lower/lowering.h"

IrIndices lower_indices(Lowerer *lowerer, const QiecValue *value, size_t start) {
    QiecShape shape = value->type->shape;
    const IrIndex **items = ARENA_ARRAY(lowerer->builder->arena, const IrIndex *, shape.rank);
    for (size_t i = 0; i < shape.rank; i++) {
        bool binds = value->kind == VALUE_FACTOR;
        const char *name = binds && !value->variable->generated ? value->variable->name : NULL;
        value = binds ? value->operands.items[0] : value;
        items[i] = i < start ? NULL : ir_new_index(lowerer->builder, shape.items[i], name);
    }
    return ir_indices_slice((IrIndices){items, shape.rank}, start, shape.rank);
}

const IrExpression *lower_rest(Lowerer *lowerer, const QiecValue *value, IrIndices leading) {
    IrBuilder *builder = lowerer->builder;
    if (value->type->shape.rank <= leading.count) {
        return lower_entry(lowerer, value, leading);
    }
    IrIndices rest = lower_indices(lowerer, value, leading.count);
    ir_bind(builder, rest);
    const IrExpression *entry =
        lower_entry(lowerer, value, ir_indices_join(builder->arena, leading, rest));
    ir_unbind(builder, rest);
    return ir_array(builder->arena, rest, entry);
}

static const IrExpression *string_code(Lowerer *lowerer, const char *text) {
    Arena *arena = lowerer->builder->arena;
    const IrExpression *code = map_get(&lowerer->string_codes, text);
    if (code == NULL) {
        code = ir_integer(arena, (int64_t)lowerer->strings.count);
        VECTOR_PUSH(arena, &lowerer->strings, text);
        map_put(arena, &lowerer->string_codes, text, code);
    }
    return code;
}

static const IrExpression *join_strings(Lowerer *lowerer, const IrExpression *left,
                                        const IrExpression *right) {
    if (left->kind == IR_CONSTANT && right->kind == IR_CONSTANT) {
        const char *first = lowerer->strings.items[left->constant.integer];
        const char *second = lowerer->strings.items[right->constant.integer];
        if (strlen(first) + strlen(second) <= LIMIT_JOINED_BYTES) {
            return string_code(lowerer,
                               text_format(lowerer->builder->arena, "%s%s", first, second));
        }
    }
    ir_refuse(lowerer->builder, "string",
              "a generated model can join only constant strings, of at most %d bytes together; "
              "use Int codes instead",
              LIMIT_JOINED_BYTES);
    return left;
}

static const IrExpression *literal(Lowerer *lowerer, const QiecValue *value) {
    Arena *arena = lowerer->builder->arena;
    QiecElement element = value->type->element;
    return element == ELEMENT_BOOL     ? ir_boolean(arena, value->literal.boolean)
           : element == ELEMENT_INT    ? ir_integer(arena, value->literal.integer)
           : element == ELEMENT_STRING ? string_code(lowerer, value->literal.string)
                                       : ir_real(arena, value->literal.real);
}

static const IrExpression *view_of(Lowerer *lowerer, const QiecValue *value, const char *role) {
    return lower_binding(lowerer, value, ir_temporary(role)).view;
}

static const IrExpression *entry_of_view(Lowerer *lowerer, const QiecValue *value, IrIndices at) {
    Arena *arena = lowerer->builder->arena;
    const char *role = value->kind == VALUE_PRIMITIVE ? primitive_info(value->primitive)->spelling
                       : value->kind == VALUE_FOLD    ? "state"
                                                      : "values";
    return ir_entry(arena, view_of(lowerer, value, role), ir_positions(arena, at));
}

static const IrExpression *entrywise(Lowerer *lowerer, const QiecValue *value, IrIndices at) {
    const IrExpression *operands[3] = {0};
    for (size_t i = 0; i < value->operands.count; i++) {
        operands[i] = lower_entry(lowerer, value->operands.items[i], at);
    }
    if (value->primitive == PRIMITIVE_JOIN && value->operands.count == 2) {
        return join_strings(lowerer, operands[0], operands[1]);
    }
    if (value->primitive == PRIMITIVE_OBSERVATION_STATUS) {
        ir_require_interval(lowerer->builder, operands[0], -1, 2);
    }
    return ir_apply(lowerer->builder->arena, value->primitive,
                    (IrExpressions){operands, value->operands.count});
}

static const IrExpression *reduction(Lowerer *lowerer, const QiecValue *value, IrIndices at) {
    const IrExpression *row = lower_rest(lowerer, value->operands.items[0], at);
    return ir_reduce(lowerer->builder->arena, value->primitive, row->indices.items[0],
                     ir_array_body(row));
}

static const IrExpression *slice(Lowerer *lowerer, const QiecValue *value, IrIndices at) {
    Arena *arena = lowerer->builder->arena;
    const IrExpression *whole = view_of(lowerer, value->operands.items[0], "whole");
    const IrExpression *row =
        ir_entry(arena, whole, ir_positions(arena, ir_indices_slice(at, 0, at.count - 1)));
    int64_t start = value->operands.items[1]->literal.integer;
    return ir_entry(arena, row,
                    IR_LIST(ir_plus(arena, ir_position(arena, at.items[at.count - 1]), start)));
}

// Both operands become views, since each of their entries is read many times.
static const IrExpression *matrix_product(Lowerer *lowerer, const QiecValue *value, IrIndices at) {
    Arena *arena = lowerer->builder->arena;
    const IrExpression *left = view_of(lowerer, value->operands.items[0], "left");
    const IrExpression *right = view_of(lowerer, value->operands.items[1], "right");
    size_t rows = left->indices.count - 1;
    const IrIndex *inner = ir_new_index(lowerer->builder, left->indices.items[rows]->axis, NULL);
    IrIndices shared = ir_indices_of(arena, inner);
    IrIndices left_at = ir_indices_join(arena, ir_indices_slice(at, 0, rows), shared);
    IrIndices right_at = ir_indices_join(arena, shared, ir_indices_slice(at, rows, at.count));
    return ir_reduce(arena, PRIMITIVE_SUM, inner,
                     IR_APPLY_TO(arena, MULTIPLY,
                                 ir_entry(arena, left, ir_positions(arena, left_at)),
                                 ir_entry(arena, right, ir_positions(arena, right_at))));
}

static const IrExpression *log_probability(Lowerer *lowerer, const QiecValue *value) {
    const QiecValue *distribution = value->operands.items[0];
    const IrExpression *law = distribution->kind == VALUE_DISTRIBUTION
                                  ? lower_distribution(lowerer, distribution)
                                  : view_of(lowerer, distribution, "law");
    const IrExpression *point = lower_rest(lowerer, value->operands.items[1], (IrIndices){0});
    return ir_measure(lowerer->builder->arena, MEASURE_LOG_DENSITY, law, point);
}

static const IrExpression *log_mass(Lowerer *lowerer, const QiecValue *distribution) {
    IrBuilder *builder = lowerer->builder;
    const IrExpression *law = view_of(lowerer, distribution, "law");
    if (law->family->log_mass == NULL) {
        return ir_real(builder->arena, 0);
    }
    // The formula takes a point, of which it reads only the shape.
    IrIndices event = ir_new_indices(builder, distribution->type->parts[0]->shape);
    const IrExpression *point =
        ir_array(builder->arena, event,
                 ir_convert(builder->arena, ir_integer(builder->arena, 0), law->element));
    return ir_write_log_mass(builder, law, point);
}

static const IrExpression *application(Lowerer *lowerer, const QiecValue *value, IrIndices at) {
    if (primitive_is_entrywise(value->primitive)) {
        return entrywise(lowerer, value, at);
    }
    if (primitive_info(value->primitive)->form == FORM_REDUCTION) {
        return reduction(lowerer, value, at);
    }
    switch (value->primitive) {
    case PRIMITIVE_SLICE:
        return slice(lowerer, value, at);
    case PRIMITIVE_MATMUL:
        return matrix_product(lowerer, value, at);
    case PRIMITIVE_LOG_PROB:
        return log_probability(lowerer, value);
    case PRIMITIVE_LOG_MASS:
        return log_mass(lowerer, value->operands.items[0]);
    default:
        return entry_of_view(lowerer, value, at);
    }
}

static const IrExpression *subscript(Lowerer *lowerer, const QiecValue *value, IrIndices at) {
    IrBuilder *builder = lowerer->builder;
    const IrExpression *base = view_of(lowerer, value->operands.items[0], "table");
    size_t written = value->operands.count - 1;
    size_t rank = base->indices.count;
    size_t picked = at.count - (rank - written);
    const IrExpression **subscripts = ARENA_ARRAY(builder->arena, const IrExpression *, rank);
    for (size_t i = 0; i < written; i++) {
        const IrExpression *position =
            lower_entry(lowerer, value->operands.items[i + 1], ir_indices_slice(at, 0, picked));
        if (!lowerer->in_formula) {
            ir_require_position(builder, position, base->indices.items[i]->axis);
        }
        subscripts[i] = ir_is_small(position) ? position : ir_hoist(builder, "position", position);
    }
    for (size_t i = written; i < rank; i++) {
        subscripts[i] = ir_position(builder->arena, at.items[picked + i - written]);
    }
    return ir_entry(builder->arena, base, (IrExpressions){subscripts, rank});
}

static const IrExpression *factor(Lowerer *lowerer, const QiecValue *value, IrIndices at) {
    Arena *arena = lowerer->builder->arena;
    lowerer->slots[value->variable->slot] = (Binding){.view = ir_position(arena, at.items[0])};
    VECTOR_PUSH(arena, &lowerer->binders, at.items[0]);
    const IrExpression *entry =
        lower_entry(lowerer, value->operands.items[0], ir_indices_slice(at, 1, at.count));
    lowerer->binders.count--;
    return entry;
}

const IrExpression *lower_entry(Lowerer *lowerer, const QiecValue *value, IrIndices at) {
    IrBuilder *builder = lowerer->builder;
    at.count = value->type->shape.rank;
    switch (value->kind) {
    case VALUE_LITERAL:
        return literal(lowerer, value);
    case VALUE_EXTENT:
        return ir_extent(builder->arena, builder->model, value->axis);
    case VALUE_PRIMITIVE:
        return application(lowerer, value, at);
    case VALUE_SUBSCRIPT:
        return subscript(lowerer, value, at);
    case VALUE_FACTOR:
        return factor(lowerer, value, at);
    case VALUE_LET:
        lower_local(lowerer, value);
        return lower_entry(lowerer, value->operands.items[1], at);
    case VALUE_VARIABLE:
    case VALUE_LIST:
    case VALUE_TUPLE:
    case VALUE_PROJECT:
    case VALUE_FOLD:
    case VALUE_DISTRIBUTION:
    case VALUE_CONSTRUCT:
        break;
    }
    return entry_of_view(lowerer, value, at);
}
