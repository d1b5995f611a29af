// Pure recursion. It is first unrolled, on trial. If that does not end, the trial is undone and the
// computation becomes a function, whose body is discharged once for each choice of its statics.
#include "base/limits.h"
#include "ir/discharge/discharger.h"

struct Trial {
    Region region;
    const QiecTerm *call;
    QiecStatics statics;
    Knowns arguments;
    size_t term_count, bounded_count, spent; // when it began
};

struct Function {
    const QiecComputation *source;
    const Activation *caller; // the first
    const Function *within;   // the one whose body that was in, or NULL
    QiecStatics statics;
    QiecComputation *residual;
    const QiecComputation *guarded; // NULL until it is called under a guard
};

// Signatures

static bool can_pass(const QiecType *type) {
    bool can = type->element != ELEMENT_DISTRIBUTION && discharge_can_hold(type);
    for (size_t i = 0; can && i < type->part_count; i++) {
        can = can_pass(type->parts[i]);
    }
    return can;
}

static bool can_be_function(Discharger *work, const QiecTerm *call, Knowns arguments) {
    QiecRow row = call->call->callee->row;
    bool can = row.listed.count == 0 && row.tail == NULL &&
               can_pass(scope_type(work, call->variable->type));
    for (size_t i = 0; can && i < arguments.count; i++) {
        can = can_pass(arguments.items[i]->type);
    }
    return can;
}

static void bind_open_axes(Arena *arena, QiecComputation *function, QiecShape shape) {
    for (size_t i = 0; i < shape.rank; i++) {
        const QiecAxis *axis = shape.items[i];
        bind_open_axes(arena, function, axis->factors);
        bool is_new = axis->size == 0 && axis->binder != NULL;
        VECTOR_EACH (extent, &function->extents) {
            is_new = is_new && !text_equal(extent->axis->binder, axis->binder);
        }
        if (is_new) {
            VECTOR_PUSH(arena, &function->extents, (QiecExtent){.axis = axis});
            VECTOR_PUSH(arena, &function->binders, (QiecBinder){axis->binder, {.kind = SORT_NAT}});
        }
    }
}

static void bind_axes_of_type(Arena *arena, QiecComputation *function, const QiecType *type) {
    bind_open_axes(arena, function, type->shape);
    for (size_t i = 0; i < type->part_count; i++) {
        bind_axes_of_type(arena, function, type->parts[i]);
    }
}

static void add_parameter(Arena *arena, QiecComputation *function, QiecVariable variable) {
    variable.slot = function->slot_count++;
    VECTOR_PUSH(arena, &function->parameters,
                (QiecParameter){arena_copy(arena, &variable, 1, sizeof variable), ROLE_VALUE,
                                .in_header = true});
}

// It has no body yet.
static QiecComputation *specialise(Arena *arena, const QiecComputation *source,
                                   QiecStatics statics) {
    Map substitution = {0};
    qiec_bind_statics(arena, &substitution, source->binders, statics);
    QiecComputation *function = ARENA_MAKE(
        arena, QiecComputation, COMPUTATION_HELPER, source->name, source->doc, source->span,
        .result_type = qiec_substitute_type(arena, &substitution, source->result_type));
    VECTOR_EACH (term, &statics) {
        if ((*term)->sort.kind == SORT_TYPE) {
            bind_axes_of_type(arena, function, (*term)->type);
        } else if ((*term)->sort.kind == SORT_NAT) {
            bind_open_axes(arena, function, (QiecShape){&(*term)->axis, 1});
        } else if ((*term)->sort.kind == SORT_SHAPE) {
            bind_open_axes(arena, function, (*term)->shape);
        }
    }
    VECTOR_EACH (parameter, &source->parameters) {
        QiecVariable variable = *parameter->variable;
        variable.type = qiec_substitute_type(arena, &substitution, variable.type);
        add_parameter(arena, function, variable);
    }
    return function;
}

static Function *function_for(Discharger *work, const QiecComputation *source,
                              QiecStatics statics) {
    Arena *scratch = &work->scratch;
    const char *key =
        text_format(scratch, "%s%s", source->name, qiec_statics_text(scratch, "[]", statics));
    Function *function = map_get(&work->functions_by_key, key);
    if (function != NULL) {
        return function;
    }
    for (const Function *outer = work->function; outer != NULL; outer = outer->within) {
        if (outer->source == source) {
            work_refuse(work, "function:polymorphic-recursion",
                        "`%s` must become a function, but calls itself with other static "
                        "arguments; keep them the same, and count with an Int parameter",
                        source->name);
        }
    }
    function = ARENA_MAKE(scratch, Function, source, work->path.at.activation, work->function,
                          statics, .residual = specialise(work->builder.arena, source, statics));
    map_put(scratch, &work->functions_by_key, key, function);
    VECTOR_PUSH(scratch, &work->functions, function);
    return function;
}

// Calls

static QiecTerm call_of(Discharger *work, const QiecComputation *function, QiecValues arguments,
                        const QiecVariable *result) {
    Arena *arena = work->builder.arena;
    VECTOR(const QiecStatic *) statics = {0};
    VECTOR_EACH (extent, &function->extents) {
        VECTOR_PUSH(arena, &statics, qiec_static_axis(arena, extent->axis));
    }
    return (QiecTerm){
        TERM_CALL, work->span, result,
        .call = ARENA_MAKE(arena, QiecCall, function, {statics.items, statics.count}, arguments)};
}

static const QiecValue *any_value(Discharger *work, const QiecType *type) {
    if (type->element != ELEMENT_TUPLE) {
        QiecLiteral zero = type->element == ELEMENT_STRING ? (QiecLiteral){.string = ""}
                                                           : (QiecLiteral){.integer = 0};
        return guard_fill(work, type->shape,
                          qiec_literal(&work->builder, work->span, type->element, zero));
    }
    const QiecValue **parts = ARENA_ARRAY(&work->scratch, const QiecValue *, type->part_count);
    for (size_t i = 0; i < type->part_count; i++) {
        parts[i] = any_value(work, type->parts[i]);
    }
    return qiec_tuple(&work->builder, work->span, (QiecValues){parts, type->part_count});
}

static QiecBlock block_of(Arena *arena, QiecTerm term) {
    QiecBlock block = {.result = term.variable};
    VECTOR_PUSH(arena, &block.body, term);
    return block;
}

// A second `f(taken, ...)`, which calls `f(...)` only if `taken`, since elsewhere that might not
// end.
static const QiecComputation *guarded(Discharger *work, const QiecComputation *function) {
    Arena *arena = work->builder.arena;
    const QiecType *type = function->result_type;
    QiecComputation *wrapper =
        ARENA_MAKE(arena, QiecComputation, COMPUTATION_HELPER, function->name,
                   .span = function->span, function->binders, .result_type = type);
    VECTOR_EACH (extent, &function->extents) {
        VECTOR_PUSH(arena, &wrapper->extents, *extent);
    }
    add_parameter(
        arena, wrapper,
        (QiecVariable){"taken", .type = qiec_scalar_type(ELEMENT_BOOL), .generated = true});
    VECTOR_EACH (parameter, &function->parameters) {
        add_parameter(arena, wrapper, *parameter->variable);
    }
    size_t count = function->parameters.count;
    const QiecValue **given = ARENA_ARRAY(arena, const QiecValue *, count + 1);
    for (size_t i = 0; i <= count; i++) {
        given[i] =
            qiec_reference(&work->builder, work->span, wrapper->parameters.items[i].variable);
    }

    uint32_t callers_slot_count = work->builder.slot_count;
    work->builder.slot_count = wrapper->slot_count;
    QiecTerm call = call_of(work, function, (QiecValues){given + 1, count},
                            residual_temporary(work, "result", type));
    QiecTerm nothing = {TERM_LET, work->span, residual_temporary(work, "result", type),
                        .value = any_value(work, type)};
    QiecTerm choice = {TERM_IF, work->span, residual_temporary(work, "result", type),
                       .choice = ARENA_MAKE(arena, QiecIf, given[0], block_of(arena, call),
                                            block_of(arena, nothing))};
    VECTOR_PUSH(arena, &wrapper->body, choice);
    VECTOR_PUSH(arena, &wrapper->results, (QiecResult){.variable = choice.variable});
    wrapper->slot_count = work->builder.slot_count;
    work->builder.slot_count = callers_slot_count;
    return wrapper;
}

static void emit_call(Discharger *work, const QiecTerm *term, QiecStatics statics,
                      Knowns arguments) {
    Function *function = function_for(work, term->call->callee, statics);
    const QiecComputation *callee = function->residual;
    VECTOR(const QiecValue *) codes = {0};
    if (work->path.guard != NULL) {
        function->guarded = function->guarded != NULL ? function->guarded : guarded(work, callee);
        callee = function->guarded;
        VECTOR_PUSH(work->builder.arena, &codes, work->path.guard->holds);
    }
    VECTOR_EACH (argument, &arguments) {
        VECTOR_PUSH(work->builder.arena, &codes, residual_code(work, *argument));
    }
    const QiecVariable *result =
        scope_is_outermost(work)
            ? residual_temporary(work, term->variable->name, callee->result_type)
            : residual_variable(work, term->variable);
    residual_emit(work, call_of(work, callee, (QiecValues){codes.items, codes.count}, result));
    work->path.value = known_variable(work, result);
}

// Trials

static bool is_at_end_of_function(const Discharger *work) {
    return work->region->ends_function && control_depth(work->path.stack) == 0 &&
           work->path.guard == NULL;
}

static void end_trial(Discharger *work, Region *region, const Known *value) {
    region_leave(work, region);
    work->path.value = value;
    work->trial = NULL;
    work->allowance = LIMIT_INLINED_SIZE;
}

bool function_take_call(Discharger *work, const QiecTerm *term, QiecStatics statics,
                        Knowns arguments) {
    bool is_kept = map_get(&work->kept, term->call->callee->name) != NULL;
    if ((work->trial != NULL && !is_kept) || !can_be_function(work, term, arguments)) {
        return false;
    }
    if (is_kept) {
        emit_call(work, term, statics, arguments);
        return true;
    }
    work->trial = ARENA_MAKE(&work->scratch, Trial,
                             {.close = end_trial, .ends_function = is_at_end_of_function(work)},
                             term, statics, arguments, work->region->output->count,
                             work->result->bounded.count, work->spent);
    if (work->spent + LIMIT_UNROLLED_SIZE < work->allowance) {
        work->allowance = work->spent + LIMIT_UNROLLED_SIZE;
    }
    region_open(work, &work->trial->region);
    return false;
}

void function_abandon_trial(Discharger *work) {
    Trial *trial = work->trial;
    const QiecComputation *callee = trial->call->call->callee;
    end_trial(work, &trial->region, NULL);
    work->region->output->count = trial->term_count;
    work->result->bounded.count = trial->bounded_count;
    work->spent = trial->spent;
    work->span = trial->call->span;
    work->halt = HALT_NONE;
    map_put(&work->scratch, &work->kept, callee->name, callee);
    emit_call(work, trial->call, trial->statics, trial->arguments);
}

// Bodies

static const QiecVariable *name_result(Discharger *work, const Known *value) {
    const QiecValue *code = residual_code(work, value);
    if (code->kind == VALUE_VARIABLE) {
        return code->variable;
    }
    const QiecVariable *result = residual_temporary(work, "result", code->type);
    residual_emit(work, (QiecTerm){TERM_LET, .variable = result, .value = code});
    return result;
}

typedef struct {
    Region region;
    const QiecTerm *source;
    QiecIf *choice;
} Arm;

static void close_arm(Discharger *work, Region *region, const Known *value);

static void open_arm(Discharger *work, const QiecTerm *source, QiecIf *choice, bool is_first) {
    QiecBlock *block = is_first ? &choice->then : &choice->otherwise;
    Arm *arm = ARENA_MAKE(&work->scratch, Arm,
                          {.close = close_arm, .output = &block->body, .ends_function = true},
                          source, choice);
    region_open(work, &arm->region);
    path_enter(work, qiec_term_block(source, is_first ? 0 : 1));
}

static void close_arm(Discharger *work, Region *region, const Known *value) {
    const Arm *arm = (Arm *)region;
    QiecIf *choice = arm->choice;
    bool is_first = choice->then.result == NULL;
    (is_first ? &choice->then : &choice->otherwise)->result = name_result(work, value);
    region_leave(work, region);
    work->span = arm->source->span;
    if (is_first) {
        open_arm(work, arm->source, choice, false);
        return;
    }
    const QiecVariable *result = residual_temporary(work, "result", value->type);
    residual_emit(work, (QiecTerm){TERM_IF, .variable = result, .choice = choice});
    work->path.value = known_variable(work, result);
}

// In a clause the arms may resume, and they have to meet again for that not to double the rest.
bool function_take_if(Discharger *work, const QiecTerm *term, const Known *test) {
    if (!is_at_end_of_function(work) || work->path.at.activation->handling != NULL ||
        work->region->nesting >= LIMIT_NESTING) {
        return false;
    }
    open_arm(work, term, ARENA_MAKE(work->builder.arena, QiecIf, .condition = test->code), true);
    return true;
}

static void close_function(Discharger *work, Region *region, const Known *value) {
    QiecComputation *residual = work->function->residual;
    VECTOR_PUSH(work->builder.arena, &residual->results,
                (QiecResult){.variable = name_result(work, value)});
    residual->slot_count = work->builder.slot_count;
    region_leave(work, region);
}

// A body may ask for more, which wait their turn.
void function_write_all(Discharger *work) {
    for (size_t i = 0; work->halt == HALT_NONE && i < work->functions.count; i++) {
        const Function *function = work->function = work->functions.items[i];
        QiecComputation *residual = function->residual;
        work->builder.slot_count = residual->slot_count;
        work->path = (Path){.at.activation = function->caller};
        region_open(work, ARENA_MAKE(&work->scratch, Region, .close = close_function,
                                     .output = &residual->body, .ends_function = true));
        work_enter(work, function->source, function->statics);
        for (size_t j = 0; j < residual->parameters.count; j++) {
            scope_write(work, function->source->parameters.items[j].variable,
                        known_variable(work, residual->parameters.items[j].variable));
        }
        work_run(work);
    }
}
