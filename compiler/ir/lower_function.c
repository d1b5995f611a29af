// A pure computation that cannot be inlined becomes a function, one for each choice of its statics.
// A tuple is passed part by part, and comes back as one vector.
#include "base/limits.h"
#include "ir/lowering.h"
#include "ir/pass.h"

struct FunctionInstance {
    const QiecComputation *source;
    QiecStatics statics;
    size_t position;                // among the model's functions
    const FunctionInstance *caller; // in which it was first called; NULL for the entry
    const FunctionInstance *other;  // an earlier instance of the same computation
    QiecShape open_axes;            // whose extents it takes
    const QiecType *result_type;
};

struct Functions {
    VECTOR(const FunctionInstance *) instances;
    Map latest; // by the name of a computation
};

typedef VECTOR(const QiecAxis *) Axes;
typedef VECTOR(const IrExpression *) Expressions;

// Types

static bool is_plain(const QiecType *type) {
    return type->element >= ELEMENT_BOOL && type->element <= ELEMENT_STRING;
}

// Whether it is a tensor, or a tuple of few enough parts that are. `room` counts them down.
static bool can_pass(const QiecType *type, size_t most_rank, size_t *room) {
    bool can = is_plain(type) ? type->shape.rank <= most_rank
                              : type->shape.rank == 0 && (type->element == ELEMENT_UNIT ||
                                                          type->element == ELEMENT_TUPLE);
    for (size_t i = 0; can && i < type->part_count; i++) {
        can = (*room)-- > 0 && can_pass(type->parts[i], most_rank, room);
    }
    return can;
}

static QiecElement stored_element(QiecElement element) {
    return element == ELEMENT_STRING       ? ELEMENT_INT
           : element == ELEMENT_LOG_WEIGHT ? ELEMENT_REAL
                                           : element;
}

// The vector that holds a tuple's scalars. It is of Ints unless that would lose a Real.
typedef struct {
    QiecElement element;
    int64_t size;
} Packing;

static Packing packing_of(const QiecType *type) {
    Packing packing = {stored_element(type->element) == ELEMENT_REAL ? ELEMENT_REAL : ELEMENT_INT,
                       is_plain(type)};
    for (size_t i = 0; i < type->part_count; i++) {
        Packing part = packing_of(type->parts[i]);
        packing.element = part.element == ELEMENT_REAL ? ELEMENT_REAL : packing.element;
        packing.size += part.size;
    }
    return packing;
}

static const QiecType *stored_type(Arena *arena, const QiecType *type) {
    if (is_plain(type)) {
        return qiec_tensor_type(arena, stored_element(type->element), type->shape);
    }
    Packing packing = packing_of(type);
    return qiec_tensor_type(arena, packing.element,
                            qiec_shape_of(arena, qiec_axis_unnamed(arena, packing.size)));
}

static void flatten(Arena *arena, Binding binding, const QiecType *type, Expressions *views) {
    if (is_plain(type)) {
        VECTOR_PUSH(arena, views, binding.view);
    }
    for (size_t i = 0; i < type->part_count; i++) {
        flatten(arena, binding.parts[i], type->parts[i], views);
    }
}

static Binding unpack(Arena *arena, const IrExpression *vector, const QiecType *type,
                      int64_t *position) {
    if (is_plain(type)) {
        const IrExpression *entry =
            ir_entry(arena, vector, IR_LIST(ir_integer(arena, (*position)++)));
        return (Binding){.view = ir_convert(arena, entry, stored_element(type->element))};
    }
    Binding *parts = ARENA_ARRAY(arena, Binding, type->part_count);
    for (size_t i = 0; i < type->part_count; i++) {
        parts[i] = unpack(arena, vector, type->parts[i], position);
    }
    return (Binding){.parts = parts};
}

static void find_open_axes(Arena *arena, QiecShape shape, Axes *found) {
    for (size_t i = 0; i < shape.rank; i++) {
        const QiecAxis *axis = shape.items[i];
        find_open_axes(arena, axis->factors, found);
        find_open_axes(arena, axis->addends, found);
        bool is_new = axis->size == 0 && axis->factors.rank == 0 && axis->binder != NULL;
        VECTOR_EACH (known, found) {
            is_new = is_new && !text_equal((*known)->binder, axis->binder);
        }
        if (is_new) {
            VECTOR_PUSH(arena, found, axis);
        }
    }
}

static void find_axes_of_type(Arena *arena, const QiecType *type, Axes *found) {
    find_open_axes(arena, type->shape, found);
    for (size_t i = 0; i < type->part_count; i++) {
        find_axes_of_type(arena, type->parts[i], found);
    }
}

static QiecShape open_axes_of(Arena *arena, QiecStatics statics) {
    Axes found = {0};
    VECTOR_EACH (term, &statics) {
        if ((*term)->sort.kind == SORT_TYPE) {
            find_axes_of_type(arena, (*term)->type, &found);
        } else if ((*term)->sort.kind == SORT_NAT) {
            find_open_axes(arena, qiec_shape_of(arena, (*term)->axis), &found);
        } else if ((*term)->sort.kind == SORT_SHAPE) {
            find_open_axes(arena, (*term)->shape, &found);
        }
    }
    return (QiecShape){found.items, found.count};
}

// Instances

static bool has_plain_signature(IrBuilder *builder, const QiecComputation *callee,
                                const Map *statics) {
    Arena *arena = builder->arena;
    VECTOR_EACH (parameter, &callee->parameters) {
        const QiecType *type = qiec_substitute_type(arena, statics, parameter->variable->type);
        if (!can_pass(type, LIMIT_RANK, &(size_t){LIMIT_TUPLE_SIZE})) {
            ir_refuse(
                builder, "function:type",
                "`%s` must become a function, which takes only scalars, tensors and tuples "
                "of them, but its parameter `%s` is %s; pass the numbers that it is made from",
                callee->name, parameter->variable->name,
                qiec_type_text(arena, parameter->variable->type));
            return false;
        }
    }
    const QiecType *type = qiec_substitute_type(arena, statics, callee->result_type);
    if (!is_plain(type) && !can_pass(type, 0, &(size_t){LIMIT_TUPLE_SIZE})) {
        ir_refuse(builder, "function:type",
                  "`%s` must become a function, which returns only a tensor or a tuple of scalars, "
                  "but its result is %s; use one computation for each part",
                  callee->name, qiec_type_text(arena, callee->result_type));
        return false;
    }
    return true;
}

static bool has_room_for(Lowerer *lowerer, const QiecComputation *callee) {
    for (const FunctionInstance *outer = lowerer->function; outer != NULL; outer = outer->caller) {
        if (outer->source == callee) {
            ir_refuse(lowerer->builder, "function:polymorphic-recursion",
                      "`%s` must become a function, but calls itself with other static arguments; "
                      "keep them the same, and count with an Int parameter",
                      callee->name);
            return false;
        }
    }
    if (lowerer->functions->instances.count == LIMIT_FUNCTIONS) {
        ir_refuse(lowerer->builder, "function:count",
                  "a generated model may have at most %d functions, one for each computation and "
                  "choice of static arguments, and `%s` would be another",
                  LIMIT_FUNCTIONS, callee->name);
        return false;
    }
    return true;
}

// NULL after a refusal. A new one has no body yet.
static const FunctionInstance *instance_for(Lowerer *lowerer, const QiecCall *call) {
    Arena *arena = lowerer->builder->arena;
    const QiecComputation *callee = call->callee;
    Functions *functions = lowerer->functions;
    QiecStatics statics = call->statics;
    const FunctionInstance *latest = map_get(&functions->latest, callee->name);
    for (const FunctionInstance *known = latest; known != NULL; known = known->other) {
        if (known->source == callee && qiec_statics_equal(known->statics, statics)) {
            return known;
        }
    }
    Map bound = {0};
    qiec_bind_statics(arena, &bound, callee->binders, statics);
    if (!has_room_for(lowerer, callee) || !has_plain_signature(lowerer->builder, callee, &bound)) {
        return NULL;
    }
    const FunctionInstance *instance =
        ARENA_MAKE(arena, FunctionInstance, .source = callee, .statics = statics,
                   .position = functions->instances.count, .caller = lowerer->function,
                   .other = latest, .open_axes = open_axes_of(arena, statics),
                   .result_type = qiec_substitute_type(arena, &bound, callee->result_type));
    VECTOR_PUSH(arena, &functions->instances, instance);
    map_put(arena, &functions->latest, callee->name, instance);
    return instance;
}

// Calls

static IrExpressions arguments_of(Lowerer *lowerer, const QiecCall *call,
                                  const FunctionInstance *instance) {
    IrBuilder *builder = lowerer->builder;
    Arena *arena = builder->arena;
    Expressions values = {0};
    for (size_t i = 0; i < instance->open_axes.rank; i++) {
        VECTOR_PUSH(arena, &values, ir_extent(arena, builder->model, instance->open_axes.items[i]));
    }
    for (size_t i = 0; i < call->arguments.count; i++) {
        const QiecValue *argument = call->arguments.items[i];
        const QiecType *type = argument->type;
        IrName name = ir_temporary(call->callee->parameters.items[i].variable->name);
        Binding binding = is_plain(argument->type)
                              ? (Binding){.view = lower_rest(lowerer, argument, (IrIndices){0})}
                              : lower_binding(lowerer, argument, name);
        flatten(arena, binding, type, &values);
    }
    return (IrExpressions){values.items, values.count};
}

// Gives a view of what comes back, which for a tuple is its vector.
static const IrExpression *emit_call(Lowerer *lowerer, const QiecCall *call,
                                     const FunctionInstance *instance, IrName name) {
    IrBuilder *builder = lowerer->builder;
    Arena *arena = builder->arena;
    IrExpressions values = arguments_of(lowerer, call, instance);
    IrIndices leading = ir_free_indices(builder, values);
    const QiecType *type = stored_type(arena, instance->result_type);
    bool varies = false;
    VECTOR_EACH (value, &values) {
        varies = varies || ir_varies(*value);
    }
    const IrVariable *variable =
        ir_declare(builder, name, type->element,
                   qiec_shape_join(arena, ir_indices_shape(arena, leading), type->shape), varies);
    ir_emit(builder, (IrStatement){.kind = IR_CALL,
                                   .doc = name.doc,
                                   .variable = variable,
                                   .indices = leading,
                                   .values = values,
                                   .callee = instance->position});
    return ir_view(builder, variable, leading);
}

// False after a refusal.
static bool bind_call(Lowerer *lowerer, const QiecTerm *term) {
    Arena *arena = lowerer->builder->arena;
    const QiecType *type = term->variable->type;
    Binding *slot = &lowerer->slots[term->variable->slot];
    // Being pure, one that returns no number has nothing to do.
    if (!is_plain(type) && can_pass(type, 0, &(size_t){LIMIT_TUPLE_SIZE}) &&
        packing_of(type).size == 0) {
        *slot = unpack(arena, NULL, type, NULL);
        return true;
    }
    const FunctionInstance *instance = instance_for(lowerer, term->call);
    if (instance == NULL) {
        return false;
    }
    const IrExpression *view = emit_call(lowerer, term->call, instance, lower_name(term->variable));
    *slot = is_plain(type) ? (Binding){.view = view} : unpack(arena, view, type, &(int64_t){0});
    return true;
}

// Bodies. Each of these gives false after a refusal.

static const IrName RESULT = {"result", .origin = ORIGIN_TEMPORARY};

static void emit_result(Lowerer *lowerer, Binding binding) {
    IrBuilder *builder = lowerer->builder;
    Arena *arena = builder->arena;
    const QiecType *type = lowerer->function->result_type;
    const IrExpression *view = binding.view;
    if (!is_plain(type)) {
        Expressions scalars = {0};
        flatten(arena, binding, type, &scalars);
        type = stored_type(arena, type);
        VECTOR_EACH (scalar, &scalars) {
            *scalar = ir_convert(arena, *scalar, type->element);
        }
        const IrVariable *parts =
            lower_stack(builder, ir_temporary("parts"), (IrIndices){0}, type->shape, (IrIndices){0},
                        (IrExpressions){scalars.items, scalars.count});
        view = ir_view(builder, parts, (IrIndices){0});
    }
    ir_define(builder, RESULT, ir_array_indices(view), ir_array_body(view));
}

static bool lower_step(Lowerer *lowerer, const QiecTerm *term) {
    IrBuilder *builder = lowerer->builder;
    const char *name = lowerer->function->source->name;
    if (term->kind == TERM_CALL) {
        return bind_call(lowerer, term);
    }
    if (term->kind == TERM_LET) {
        lowerer->slots[term->variable->slot] =
            lower_binding(lowerer, term->value, lower_name(term->variable));
        return true;
    }
    if (term->kind == TERM_CASE) {
        ir_refuse(builder, "function:case",
                  "`%s` must become a function, which cannot hold a `case`; code the constructors "
                  "as an Int, and use `if`",
                  name);
    } else {
        ir_refuse(builder, "function:step",
                  "`%s` must become a function, which holds only `let`, calls and `if`; move this "
                  "step out of the recursion",
                  name);
    }
    return false;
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
        const FunctionInstance *instance = instance_for(lowerer, term->call);
        return instance != NULL && emit_call(lowerer, term->call, instance, RESULT) != NULL;
    }
    if (term->kind == TERM_LET && is_plain(term->value->type)) {
        emit_result(lowerer, (Binding){.view = lower_rest(lowerer, term->value, (IrIndices){0})});
        return true;
    }
    if (!lower_step(lowerer, term)) {
        return false;
    }
    emit_result(lowerer, lowerer->slots[term->variable->slot]);
    return true;
}

// With no result, the block is left open.
static bool lower_block(Lowerer *lowerer, const QiecBody *body, const QiecVariable *result) {
    IrBuilder *builder = lowerer->builder;
    VECTOR_EACH (term, body) {
        const QiecVariable *variable = term->variable;
        builder->span = term->span;
        builder->subject = variable == NULL || variable->generated ? NULL : variable->name;
        if (result != NULL && variable == result && term == &body->items[body->count - 1]) {
            return lower_tail(lowerer, term);
        }
        if (!lower_step(lowerer, term)) {
            return false;
        }
    }
    if (result != NULL) {
        emit_result(lowerer, lowerer->slots[result->slot]);
    }
    return true;
}

// Parameters are taken to vary, since any of them may be computed from a latent.
static Binding add_parameter(IrBuilder *builder, const char *name, const QiecType *type) {
    Arena *arena = builder->arena;
    if (is_plain(type)) {
        const IrVariable *variable = ir_declare(builder, (IrName){name, .origin = ORIGIN_PARAMETER},
                                                stored_element(type->element), type->shape, true);
        VECTOR_PUSH(arena, &builder->model->inputs, (IrInput){variable, .role = ROLE_VALUE});
        return (Binding){.view = ir_view(builder, variable, (IrIndices){0})};
    }
    Binding *parts = ARENA_ARRAY(arena, Binding, type->part_count);
    for (size_t i = 0; i < type->part_count; i++) {
        parts[i] = add_parameter(builder, text_format(arena, "%s_%zu", name, i), type->parts[i]);
    }
    return (Binding){.parts = parts};
}

static void add_signature(Lowerer *lowerer) {
    IrBuilder *builder = lowerer->builder;
    Arena *arena = builder->arena;
    const FunctionInstance *instance = lowerer->function;
    VECTOR_EACH (parameter, &instance->source->parameters) {
        const QiecVariable *variable = parameter->variable;
        lowerer->slots[variable->slot] = add_parameter(builder, variable->name, variable->type);
    }
    for (size_t i = 0; i < instance->open_axes.rank; i++) {
        IrName name = {instance->open_axes.items[i]->binder, .origin = ORIGIN_EXTENT};
        IrExtent extent = {ir_declare(builder, name, ELEMENT_INT, (QiecShape){0}, false),
                           .input = NULL};
        VECTOR_PUSH(arena, &builder->model->extents, extent);
    }
    ir_map_extents(arena, builder->model);
}

static bool lower_source(Lowerer *lowerer, const QiecComputation *source) {
    if (source->results.count == 1) {
        return lower_block(lowerer, &source->body, source->results.items[0].variable);
    }
    if (!lower_block(lowerer, &source->body, NULL)) {
        return false;
    }
    Binding *parts = ARENA_ARRAY(lowerer->builder->arena, Binding, source->results.count);
    for (size_t i = 0; i < source->results.count; i++) {
        parts[i] = lowerer->slots[source->results.items[i].variable->slot];
    }
    emit_result(lowerer, (Binding){.parts = parts});
    return true;
}

static IrFunction lower_instance(Lowerer *entry, const FunctionInstance *instance) {
    Arena *arena = entry->builder->arena;
    const QiecComputation *source = instance->source;
    IrModel *model = ARENA_MAKE(arena, IrModel, .name = entry->builder->model->name,
                                .doc = source->doc, .span = source->span, .is_function = true);
    IrBuilder builder = {.arena = arena,
                         .diagnostics = entry->builder->diagnostics,
                         .model = model,
                         .block = &model->body,
                         .span = source->span};
    Lowerer lowerer = {.builder = &builder,
                       .slots = ARENA_ARRAY(arena, Binding, source->slot_count),
                       .ranges = {.arena = arena},
                       .strings = entry->strings,
                       .string_codes = entry->string_codes,
                       .functions = entry->functions,
                       .function = instance};
    add_signature(&lowerer);
    if (lower_source(&lowerer, source)) {
        VECTOR_PUSH(arena, &model->results, (IrResult){.variable = ir_block_result(&model->body)});
        ir_mark_unproven(&builder);
    }
    entry->strings = lowerer.strings;
    entry->string_codes = lowerer.string_codes;
    return (IrFunction){source->name, model};
}

bool lower_function_call(Lowerer *lowerer, const QiecTerm *term) {
    Arena *arena = lowerer->builder->arena;
    IrModel *model = lowerer->builder->model;
    if (lowerer->functions == NULL) {
        lowerer->functions = ARENA_NEW(arena, Functions);
    }
    bool is_bound = bind_call(lowerer, term);
    // A body may ask for more, which wait their turn so that a long chain takes no depth.
    while (model->functions.count < lowerer->functions->instances.count) {
        const FunctionInstance *next = lowerer->functions->instances.items[model->functions.count];
        VECTOR_PUSH(arena, &model->functions, lower_instance(lowerer, next));
    }
    ir_share_functions(model);
    return is_bound;
}
