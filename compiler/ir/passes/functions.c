// Keeps the functions that some statement calls, and refuses the calls that a target cannot make.
#include "ir/pass.h"
#include "ir/scans/plan.h"

typedef struct {
    const IrBuilder *entry;
    IrFunctions all;
    size_t *kept_at; // by position among all: one more than its new position, or 0
} Gathering;

static void gather_calls(Gathering *gathering, const IrBlock *block) {
    VECTOR_EACH (statement, block) {
        gather_calls(gathering, &statement->body);
        if (statement->kind != IR_CALL) {
            continue;
        }
        IrFunctions *kept = &gathering->entry->model->functions;
        size_t *position = &gathering->kept_at[statement->callee];
        if (*position == 0) {
            VECTOR_PUSH(gathering->entry->arena, kept, gathering->all.items[statement->callee]);
            *position = kept->count;
        }
        statement->callee = *position - 1;
    }
}

void ir_keep_called_functions(IrBuilder *builder) {
    Arena *arena = builder->arena;
    IrModel *model = builder->model;
    Gathering gathering = {builder, model->functions,
                           ARENA_ARRAY(arena, size_t, model->functions.count)};
    model->functions = (IrFunctions){0};
    gather_calls(&gathering, &model->body);
    for (size_t i = 0; i < model->functions.count; i++) {
        IrModel *copy = arena_copy(arena, model->functions.items[i].model, 1, sizeof *copy);
        ir_drop_dead(&(IrBuilder){.arena = arena, .model = copy});
        model->functions.items[i].model = copy;
        gather_calls(&gathering, &copy->body);
    }
    ir_share_functions(model);
}

// A variable *steers* if the condition of some branch depends on it, in its function or a callee.
typedef struct {
    IrFunctions functions;
    bool **steers; // by function, and then by variable id
    bool *own;     // those of the function at hand
    bool changed;
} Steering;

static void mark(Steering *steering, const IrVariable *variable) {
    steering->changed = steering->changed || !steering->own[variable->id];
    steering->own[variable->id] = true;
}

static bool mark_read(const IrExpression *expression, void *steering) {
    if (expression->kind == IR_READ) {
        mark(steering, expression->variable);
    }
    return true;
}

// The parameter that takes a call's value, if it steers; else NULL.
static const IrVariable *steered_by(const Steering *steering, const IrStatement *call,
                                    size_t position) {
    const IrVariable *parameter =
        ir_function_parameter(steering->functions.items[call->callee].model, position);
    return steering->steers[call->callee][parameter->id] ? parameter : NULL;
}

static void mark_block(Steering *steering, const IrBlock *block) {
    for (size_t i = block->count; i-- > 0;) {
        const IrStatement *statement = &block->items[i];
        if (statement->kind == IR_BRANCH) {
            ir_walk(statement->value, mark_read, steering);
            mark_block(steering, &statement->body);
        } else if (steering->own[statement->variable->id]) {
            ir_walk_statement(statement, mark_read, steering);
        }
        for (size_t j = 0; statement->kind == IR_CALL && j < statement->values.count; j++) {
            if (steered_by(steering, statement, j) != NULL) {
                ir_walk(statement->values.items[j], mark_read, steering);
            }
        }
    }
}

static Steering find_steering(Arena *arena, IrFunctions functions) {
    Steering steering = {functions, ARENA_ARRAY(arena, bool *, functions.count), .changed = true};
    for (size_t i = 0; i < functions.count; i++) {
        steering.steers[i] = ARENA_ARRAY(arena, bool, functions.items[i].model->variable_count);
    }
    while (steering.changed) {
        steering.changed = false;
        for (size_t i = functions.count; i-- > 0;) {
            steering.own = steering.steers[i];
            mark_block(&steering, &functions.items[i].model->body);
        }
    }
    return steering;
}

static void refuse_if_steered(IrBuilder *builder, const IrProfile *profile,
                              const Steering *steering, const IrStatement *call) {
    for (size_t i = 0; i < call->values.count; i++) {
        const IrVariable *parameter = steered_by(steering, call, i);
        if (parameter == NULL || !ir_varies(call->values.items[i])) {
            continue;
        }
        // The only parameter that the source does not name says whether the call is reached.
        const char *cause = parameter->origin == ORIGIN_TEMPORARY
                                ? "a latent decides whether this call is made"
                                : text_format(builder->arena,
                                              "an `if` there depends on its parameter `%s`, which "
                                              "here is computed from a latent",
                                              parameter->name);
        ir_refuse(builder, "call:latent-condition",
                  "%s unrolls `%s` before any latent has a value, but %s; recur on data and use "
                  "`select` for the other choices, or choose another target",
                  profile->name, steering->functions.items[call->callee].name, cause);
        return;
    }
}

// A graph has one step for all the visits of a scan, so a call there is unrolled just once.
static void refuse_if_steered_by_visit(IrBuilder *builder, const IrProfile *profile,
                                       const Steering *steering, ScanPlan *plan,
                                       const IrStatement *scan) {
    scan_plan_make(plan, scan);
    IrStatements all = ir_all_statements(builder->arena, &scan->body);
    VECTOR_EACH (each, &all) {
        const IrStatement *call = *each;
        for (size_t i = 0; call->kind == IR_CALL && i < call->values.count; i++) {
            if (steered_by(steering, call, i) != NULL && !ir_varies(call->values.items[i]) &&
                scan_changes(plan, call->values.items[i])) {
                builder->span = call->span;
                ir_refuse(builder, "call:step-condition",
                          "%s unrolls `%s` once for all the steps of a scan, but an `if` there "
                          "depends on the step; make the call before the scan, or choose another "
                          "target",
                          profile->name, steering->functions.items[call->callee].name);
                return;
            }
        }
    }
}

// The code names the callee, where others name the entry.
static void refuse_call(IrBuilder *builder, const IrProfile *profile, const char *callee) {
    const char *code =
        text_format(builder->diagnostics->arena, "qiec:capability:call:graph:%s", callee);
    diagnose_error(builder->diagnostics, builder->span, code,
                   "a model in %s is a fixed graph without functions, and `%s` cannot be inlined "
                   "here; write it as a `fold`, or choose another target",
                   profile->name, callee);
}

void ir_refuse_calls(IrBuilder *builder, const IrProfile *profile) {
    IrFunctions functions = builder->model->functions;
    if (profile->call_style == CALLS_NATIVE) {
        return;
    }
    Steering steering = find_steering(builder->arena, functions);
    IrStatements all = ir_all_statements(builder->arena, &builder->model->body);
    ScanPlan plan = {.arena = builder->arena};
    VECTOR_EACH (each, &all) {
        const IrStatement *statement = *each;
        builder->span = statement->span;
        if (statement->is_scan && profile->call_style == CALLS_UNROLLED) {
            refuse_if_steered_by_visit(builder, profile, &steering, &plan, statement);
        } else if (statement->kind == IR_CALL && profile->call_style == CALLS_UNROLLED) {
            refuse_if_steered(builder, profile, &steering, statement);
        } else if (statement->kind == IR_CALL) {
            refuse_call(builder, profile, functions.items[statement->callee].name);
        }
    }
}
