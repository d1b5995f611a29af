// A computation that discharging has left as a call becomes a function. A tuple is passed part by
// part, and comes back as one vector.
#include "base/limits.h"
#include "ir/lower/lowering.h"
#include "ir/pass.h"

// Types. Discharging has left only tensors, Unit, and tuples of those.

static bool holds_only_scalars(const QiecType *type) {
    bool only = type->shape.rank == 0;
    for (size_t i = 0; only && i < type->part_count; i++) {
        only = holds_only_scalars(type->parts[i]);
    }
    return only;
}

// The vector that holds a tuple's scalars. It is of Ints unless that would lose a Real.
typedef struct {
    QiecElement element;
    int64_t size;
} Packing;

static Packing packing_of(const QiecType *type) {
    Packing packing = {lower_element(type->element) == ELEMENT_REAL ? ELEMENT_REAL : ELEMENT_INT,
                       lower_is_tensor(type)};
    for (size_t i = 0; i < type->part_count; i++) {
        Packing part = packing_of(type->parts[i]);
        packing.element = part.element == ELEMENT_REAL ? ELEMENT_REAL : packing.element;
        packing.size += part.size;
    }
    return packing;
}

static const QiecType *stored_type(Arena *arena, const QiecType *type) {
    if (lower_is_tensor(type)) {
        return qiec_tensor_type(arena, lower_element(type->element), type->shape);
    }
    Packing packing = packing_of(type);
    return qiec_tensor_type(arena, packing.element,
                            qiec_shape_of(arena, qiec_axis_unnamed(arena, packing.size)));
}

// Calls

// Its position among the model's functions, where a new one has no body yet. False after a refusal.
static bool find_function(Lowerer *lowerer, const QiecComputation *callee, size_t *position) {
    IrBuilder *builder = lowerer->builder;
    Callees *callees = lowerer->callees;
    for (*position = 0; *position < callees->count; ++*position) {
        if (callees->items[*position] == callee) {
            return true;
        }
    }
    if (!lower_is_tensor(callee->result_type) && !holds_only_scalars(callee->result_type)) {
        ir_refuse(builder, "function:result",
                  "`%s` must become a function, which returns only a tensor or a tuple of scalars, "
                  "but its result is %s; use one computation for each part, or join the parts with "
                  "`concat`",
                  callee->name, qiec_type_text(builder->arena, callee->result_type));
        return false;
    }
    if (callees->count == LIMIT_FUNCTIONS) {
        ir_refuse(builder, "function:count",
                  "a generated model may have at most %d functions, one for each computation and "
                  "choice of static arguments, and `%s` would be another",
                  LIMIT_FUNCTIONS, callee->name);
        return false;
    }
    VECTOR_PUSH(builder->arena, callees, callee);
    return true;
}

// A tensor needs no name of its own, since it is used once.
static Binding used_once(Lowerer *lowerer, const QiecValue *value) {
    return lower_is_tensor(value->type)
               ? (Binding){.view = lower_rest(lowerer, value, (IrIndices){0})}
               : lower_binding(lowerer, value, ir_temporary("tuple"));
}

static IrExpressions arguments_of(Lowerer *lowerer, const QiecCall *call) {
    IrBuilder *builder = lowerer->builder;
    Arena *arena = builder->arena;
    IrExpressionList values = {0};
    VECTOR_EACH (extent, &call->callee->extents) {
        VECTOR_PUSH(arena, &values, ir_extent(arena, builder->model, extent->axis));
    }
    VECTOR_EACH (argument, &call->arguments) {
        lower_flatten(arena, used_once(lowerer, *argument), (*argument)->type, &values);
    }
    return ir_listed(values);
}

// Gives a view of what comes back, which for a tuple is its vector; or NULL after a refusal.
static const IrExpression *emit_call(Lowerer *lowerer, const QiecCall *call, IrName name) {
    IrBuilder *builder = lowerer->builder;
    Arena *arena = builder->arena;
    IrStatement statement = {.kind = IR_CALL, .doc = name.doc};
    if (!find_function(lowerer, call->callee, &statement.callee)) {
        return NULL;
    }
    statement.values = arguments_of(lowerer, call);
    statement.indices = ir_free_indices(builder, statement.values);
    const QiecType *type = stored_type(arena, call->callee->result_type);
    QiecShape leading = ir_indices_shape(arena, statement.indices);
    statement.variable =
        ir_declare(builder, name, type->element, qiec_shape_join(arena, leading, type->shape),
                   ir_any_varies(statement.values));
    ir_emit(builder, statement);
    return ir_view(builder, statement.variable, statement.indices);
}

// Each function from here on gives false after a refusal.

static bool bind_call(Lowerer *lowerer, const QiecTerm *term) {
    const QiecVariable *variable = term->variable;
    const QiecType *type = variable->type;
    const IrExpression *view = NULL;
    // Being pure, one that returns no number has nothing to do.
    if (packing_of(type).size > 0) {
        IrName name = lower_name(variable);
        view = emit_call(lowerer, term->call,
                         name.origin == ORIGIN_TEMPORARY ? ir_temporary("call") : name);
        if (view == NULL) {
            return false;
        }
    }
    lowerer->slots[variable->slot] = lower_is_tensor(type)
                                         ? (Binding){.view = view}
                                         : lower_unpack(lowerer->builder->arena, view, type);
    return true;
}

// Bodies, which hold only lets and calls, and may end in an `if`.

static const IrName RESULT = {"result", .origin = ORIGIN_TEMPORARY};

static void emit_result(IrBuilder *builder, Binding binding, const QiecType *type) {
    const IrExpression *view = binding.view;
    if (!lower_is_tensor(type)) {
        const IrVariable *parts = lower_pack(builder, ir_temporary("parts"), (IrIndices){0},
                                             binding, type, packing_of(type).element);
        view = ir_view(builder, parts, (IrIndices){0});
    }
    ir_define(builder, RESULT, ir_array_indices(view), ir_array_body(view));
}

static bool lower_block(Lowerer *lowerer, const QiecBody *body, const QiecVariable *result);

static bool lower_branch(Lowerer *lowerer, const QiecTerm *term) {
    IrBuilder *builder = lowerer->builder;
    IrStatement branch = {.kind = IR_BRANCH,
                          .value = lower_entry(lowerer, term->choice->condition, (IrIndices){0})};
    for (size_t arm = 0; arm < 2; arm++) {
        const QiecBlock *block = qiec_term_block(term, arm);
        branch.position = branch.body.count;
        IrOuterBlock outer = ir_enter_body(builder, &branch.body);
        bool is_lowered = lower_block(lowerer, &block->body, block->result);
        ir_leave_body(builder, outer);
        if (!is_lowered) {
            return false;
        }
    }
    const IrVariable *like = ir_block_result(&branch.body);
    builder->span = term->span;
    branch.variable = ir_declare(builder, RESULT, like->element, like->shape, true);
    ir_emit(builder, branch);
    return true;
}

// The last step, where it gives the block's result.
static bool lower_tail(Lowerer *lowerer, const QiecTerm *term) {
    if (term->kind == TERM_IF) {
        return lower_branch(lowerer, term);
    }
    if (term->kind == TERM_CALL) {
        return emit_call(lowerer, term->call, RESULT) != NULL;
    }
    emit_result(lowerer->builder, used_once(lowerer, term->value), term->value->type);
    return true;
}

static bool lower_block(Lowerer *lowerer, const QiecBody *body, const QiecVariable *result) {
    IrBuilder *builder = lowerer->builder;
    VECTOR_EACH (term, body) {
        const QiecVariable *variable = term->variable;
        builder->span = term->span;
        builder->subject = variable->generated ? NULL : variable->name;
        if (variable == result && term == &body->items[body->count - 1]) {
            return lower_tail(lowerer, term);
        }
        if (term->kind == TERM_LET) {
            lowerer->slots[variable->slot] =
                lower_binding(lowerer, term->value, lower_name(variable));
        } else if (!bind_call(lowerer, term)) {
            return false;
        }
    }
    emit_result(builder, lowerer->slots[result->slot], result->type);
    return true;
}

// Parameters are taken to vary, since any of them may be computed from a latent.
static Binding add_parameter(IrBuilder *builder, IrName name, const QiecType *type) {
    Arena *arena = builder->arena;
    if (lower_is_tensor(type)) {
        const IrVariable *variable =
            ir_declare(builder, name, lower_element(type->element), type->shape, true);
        VECTOR_PUSH(arena, &builder->model->inputs, (IrInput){variable, .role = ROLE_VALUE});
        return (Binding){.view = ir_view(builder, variable, (IrIndices){0})};
    }
    Binding *parts = ARENA_ARRAY(arena, Binding, type->part_count);
    for (size_t i = 0; i < type->part_count; i++) {
        IrName part = {text_format(arena, "%s_%zu", name.text, i), .origin = name.origin};
        parts[i] = add_parameter(builder, part, type->parts[i]);
    }
    return (Binding){.parts = parts};
}

static void add_signature(Lowerer *lowerer, const QiecComputation *source) {
    IrBuilder *builder = lowerer->builder;
    VECTOR_EACH (parameter, &source->parameters) {
        const QiecVariable *variable = parameter->variable;
        IrName name = {variable->name,
                       .origin = variable->generated ? ORIGIN_TEMPORARY : ORIGIN_PARAMETER};
        lowerer->slots[variable->slot] = add_parameter(builder, name, variable->type);
    }
    VECTOR_EACH (extent, &source->extents) {
        IrName name = {extent->axis->binder, .origin = ORIGIN_EXTENT};
        const IrVariable *variable = ir_declare(builder, name, ELEMENT_INT, (QiecShape){0}, false);
        VECTOR_PUSH(builder->arena, &builder->model->extents, (IrExtent){.variable = variable});
    }
    ir_map_extents(builder->arena, builder->model);
}

static bool add_function(Lowerer *entry, const QiecComputation *source) {
    Arena *arena = entry->builder->arena;
    IrBuilder builder = ir_start_model(entry->builder);
    IrModel *model = builder.model;
    model->doc = source->doc;
    model->span = builder.span = source->span;
    model->is_function = true;
    Lowerer lowerer = {.builder = &builder,
                       .slots = ARENA_ARRAY(arena, Binding, source->slot_count),
                       .ranges = {.arena = arena},
                       .strings = entry->strings,
                       .string_codes = entry->string_codes,
                       .callees = entry->callees};
    add_signature(&lowerer, source);
    if (!lower_block(&lowerer, &source->body, source->results.items[0].variable)) {
        return false;
    }
    VECTOR_PUSH(arena, &model->results, (IrResult){.variable = ir_block_result(&model->body)});
    ir_mark_unproven(&builder);
    entry->strings = lowerer.strings;
    entry->string_codes = lowerer.string_codes;
    VECTOR_PUSH(arena, &entry->builder->model->functions, (IrFunction){source->name, model});
    return true;
}

bool lower_function_call(Lowerer *lowerer, const QiecTerm *term) {
    IrModel *model = lowerer->builder->model;
    if (lowerer->callees == NULL) {
        lowerer->callees = ARENA_NEW(lowerer->builder->arena, Callees);
    }
    bool is_lowered = bind_call(lowerer, term);
    // A body may ask for more, which wait their turn so that a long chain takes no depth.
    while (is_lowered && model->functions.count < lowerer->callees->count) {
        is_lowered = add_function(lowerer, lowerer->callees->items[model->functions.count]);
    }
    ir_share_functions(model);
    return is_lowered;
}
