// Calls, `traverse`, and the arguments of an inlined sub-program.
#include "elab/program/emit.h"
#include "elab/program/extent.h"
#include "elab/program/host.h"

static const char *parameter_text(Arena *arena, const char *name) {
    return text_format(arena, "the argument for `%s`", name);
}

// Only a literal can be checked now, and only an input when a run starts.
static bool is_natural(Program *program, const Expression *argument, const QiecValue *value,
                       const char *parameter) {
    if (argument->kind == EXPRESSION_NAME && name_is_input(argument->name)) {
        argument->name->input.nonnegative = true;
        return true;
    }
    if (value->kind != VALUE_LITERAL && value->kind != VALUE_LIST) {
        diagnose_error(program->diagnostics, argument->span, "literal-wanted",
                       "`%s` is a Nat, so its argument must be a literal or an input", parameter);
        return false;
    }
    return constant_fits(program, value, CONSTRAINT_NONNEGATIVE, 0, parameter);
}

void emit_argument(Emitter *emitter, const Step *step) {
    Program *program = emitter->program;
    const WrittenArgument *argument = step->argument;
    if (argument->type == NULL) {
        return;
    }
    const QiecValue *value =
        argument->time_rank > 0
            ? emit_scanned(program, argument->value, argument->time_rank, argument->type)
            : emit_typed(program, argument->value, argument->type,
                         parameter_text(emitter->arena, argument->parameter));
    // The sub-program's steps would read the misfit under the parameter's name.
    program->is_halted = value == NULL && step->name == NULL;
    if (value == NULL ||
        (argument->nonnegative &&
         !is_natural(program, argument->value, value, argument->parameter)) ||
        step->name == NULL) {
        return;
    }
    step->name->definition = value;
    step->name->plate = plate_of_type(value->type, value->type->shape.rank);
    if (value->kind != VALUE_LITERAL) {
        emit_term(emitter,
                  (QiecTerm){TERM_LET, step->span, name_define(program, step->name, value->type),
                             .value = value});
    }
}

// One call, while its callee's extents are being read from its arguments.
typedef struct {
    Emitter *emitter;
    const WrittenCall *written;
    QiecCall call;
    const QiecAxis **extents;
    const QiecValue **arguments;
    Map positions; // of the callee's extents, by binder: each points into `extents`
} Calling;

static const Expression *argument_at(const Calling *calling, size_t position) {
    Expressions given = calling->written->arguments;
    return position < given.count ? given.items[position]
                                  : calling->written->passed_on.items[position - given.count];
}

// A `FinSet _` is the same axis in every program of the module.
static void start_extents(Calling *calling) {
    Program *program = calling->emitter->program;
    const QiecComputation *callee = calling->call.callee;
    for (size_t i = 0; i < callee->extents.count; i++) {
        const QiecAxis *axis = callee->extents.items[i].axis;
        const Object *object = map_get(&program->declarations->objects, axis->binder);
        map_put(program->arena, &calling->positions, axis->binder, &calling->extents[i]);
        if (i < calling->written->statics.count) {
            calling->extents[i] = calling->written->statics.items[i]->axis;
        } else if (object != NULL && object->axis != NULL && object->axis->binder == axis->binder) {
            calling->extents[i] = extent_use(program, object->axis);
        }
    }
}

static void read_extents(Calling *calling, QiecShape wanted, QiecShape found) {
    for (size_t i = 0; wanted.rank == found.rank && i < wanted.rank; i++) {
        const char *binder = wanted.items[i]->binder;
        const QiecAxis **extent = binder != NULL ? map_get(&calling->positions, binder) : NULL;
        if (extent != NULL && *extent == NULL) {
            *extent = found.items[i];
        }
    }
}

static bool type_known_arguments(Calling *calling) {
    Program *program = calling->emitter->program;
    bool typed = true;
    for (size_t i = 0; i < calling->call.arguments.count; i++) {
        const QiecParameter *parameter = &calling->call.callee->parameters.items[i];
        Name *untyped = host_untyped_name(argument_at(calling, i));
        if (untyped != NULL) {
            bool is_passed_on = i >= calling->written->arguments.count;
            host_enlist(program, untyped, is_passed_on ? parameter->role : ROLE_DATA);
            untyped->input.shareable = parameter->shareable;
            continue;
        }
        calling->arguments[i] = emit_value(program, argument_at(calling, i), NULL);
        typed = typed && calling->arguments[i] != NULL;
        if (typed) {
            read_extents(calling, parameter->variable->type->shape,
                         calling->arguments[i]->type->shape);
        }
    }
    return typed;
}

// An extent that no argument fixed stays open, for the caller's own data to fix.
static void open_remaining_extents(Calling *calling) {
    Arena *arena = calling->emitter->arena;
    const QiecComputation *callee = calling->call.callee;
    const QiecStatic **statics = ARENA_ARRAY(arena, const QiecStatic *, callee->extents.count);
    for (size_t i = 0; i < callee->extents.count; i++) {
        if (calling->extents[i] == NULL) {
            calling->extents[i] =
                extent_make_up(calling->emitter->program, callee->extents.items[i].axis->binder);
        }
        if (map_get(&calling->written->times, callee->extents.items[i].axis->binder) != NULL) {
            extent_note_time(calling->emitter->program, calling->extents[i]);
        }
        statics[i] = qiec_static_axis(arena, calling->extents[i]);
    }
    calling->call.statics = (QiecStatics){statics, callee->extents.count};
}

static bool fit_arguments(Calling *calling) {
    Program *program = calling->emitter->program;
    QiecUse use = qiec_use_computation(program->arena, calling->call.callee, calling->call.statics);
    for (size_t i = 0; i < calling->call.arguments.count; i++) {
        const QiecParameter *parameter = &calling->call.callee->parameters.items[i];
        const Expression *argument = argument_at(calling, i);
        const char *name = parameter->variable->name;
        const QiecType *type = use.parameters.items[i];
        const char *what = parameter_text(program->arena, name);
        calling->arguments[i] =
            calling->arguments[i] == NULL
                ? emit_typed(program, argument, type, what)
                : emit_fitted(program, argument, calling->arguments[i], type, what);
        if (calling->arguments[i] == NULL ||
            (parameter->nonnegative &&
             !is_natural(program, argument, calling->arguments[i], name))) {
            return false;
        }
        Name *input = name_of_value(program, calling->arguments[i]);
        if (input != NULL && name_is_input(input) && parameter->role == ROLE_OBSERVATION) {
            input->input.role = ROLE_OBSERVATION;
        }
    }
    return true;
}

// What gathers along an axis in the callee does so for the caller too.
static void pass_index_data(Calling *calling) {
    Program *program = calling->emitter->program;
    const QiecComputation *callee = calling->call.callee;
    const Name **inputs = ARENA_ARRAY(program->arena, const Name *, callee->slot_count);
    for (size_t i = 0; i < callee->parameters.count; i++) {
        inputs[callee->parameters.items[i].variable->slot] =
            name_of_value(program, calling->arguments[i]);
    }
    for (size_t i = 0; i < callee->extents.count; i++) {
        VECTOR_EACH (index, &callee->extents.items[i].indexed_by) {
            const Name *input = inputs[(*index)->slot];
            if (input != NULL && name_is_input(input)) {
                extent_note_index(program, calling->extents[i], input->variable);
            }
        }
    }
}

static const QiecCall *build_call(Emitter *emitter, const Step *step) {
    const QiecComputation *callee = step->call->callee;
    Calling calling = {
        .emitter = emitter,
        .written = step->call,
        .extents = ARENA_ARRAY(emitter->arena, const QiecAxis *, callee->extents.count),
        .arguments = ARENA_ARRAY(emitter->arena, const QiecValue *, callee->parameters.count),
    };
    calling.call =
        (QiecCall){callee, step->call->statics, {calling.arguments, callee->parameters.count}};
    // A computation's statics are all written.
    bool infers = callee->kind == COMPUTATION_PROGRAM;
    if (infers) {
        start_extents(&calling);
        if (!type_known_arguments(&calling)) {
            return NULL;
        }
        open_remaining_extents(&calling);
    }
    if (!fit_arguments(&calling)) {
        return NULL;
    }
    if (infers && callee->extents.count > 0) {
        pass_index_data(&calling);
    }
    return arena_copy(emitter->arena, &calling.call, 1, sizeof calling.call);
}

static const QiecType *result_type(Arena *arena, const QiecCall *call) {
    return qiec_use_computation(arena, call->callee, call->statics).result;
}

bool emit_may_traverse(Program *program, const QiecValue *items) {
    QiecShape shape = items->type->shape;
    if (shape.rank > 0 && shape.items[0]->size != 0) {
        return true;
    }
    diagnose_error(program->diagnostics, items->span, "tensor-wanted",
                   "`traverse` needs a tensor whose first extent is fixed, but this is %s",
                   qiec_type_text(program->arena, items->type));
    return false;
}

// One call for each entry, first to last. Gives the list of their results.
static const QiecValue *unroll_traverse(Emitter *emitter, const Step *step) {
    Program *program = emitter->program;
    QiecBuilder *builder = emitter->builder;
    const QiecValue *items = emit_value(program, step->call->items, NULL);
    if (items == NULL || !emit_may_traverse(program, items)) {
        return NULL;
    }
    const QiecAxis *axis = items->type->shape.items[0];
    if (!program_spend(program, step->span, (size_t)axis->size)) {
        return NULL;
    }
    items = items->kind == VALUE_VARIABLE ? items : emit_temporary(emitter, "items", items);
    const QiecValue **results = ARENA_ARRAY(emitter->arena, const QiecValue *, (size_t)axis->size);
    for (int64_t i = 0; i < axis->size; i++) {
        step->call->item->definition = qiec_subscript(
            builder, step->span, items, QIEC_VALUES(qiec_integer(builder, step->span, i)));
        const QiecCall *call =
            program_spend(program, step->span, step->call->size) ? build_call(emitter, step) : NULL;
        if (call == NULL) {
            return NULL;
        }
        results[i] =
            generated_term(builder, emitter->body, (QiecTerm){TERM_CALL, step->span, .call = call},
                           text_format(emitter->arena, "%s_%lld", step->name->text, (long long)i),
                           result_type(emitter->arena, call));
    }
    return qiec_list(builder, step->span, axis, (QiecValues){results, (size_t)axis->size});
}

void emit_call(Emitter *emitter, const Step *step) {
    Program *program = emitter->program;
    const QiecComputation *callee = step->call->callee;
    if (emitter->in_block && callee->row.listed.count > 0) {
        diagnose_error(emitter->diagnostics, step->span, "call-in-block",
                       "a call in a `marginalize` block may have no effects, and `%s` has; %s",
                       callee->name,
                       callee->kind == COMPUTATION_PROGRAM ? "`sample` from it to inline its steps"
                                                           : "call it before the block");
        return;
    }
    if (step->call->items != NULL) {
        const QiecValue *results = unroll_traverse(emitter, step);
        if (results != NULL) {
            emit_term(emitter, (QiecTerm){TERM_LET, step->span,
                                          name_define(program, step->name, results->type),
                                          .value = results});
        }
        return;
    }
    const QiecCall *call = build_call(emitter, step);
    if (call != NULL) {
        const QiecType *type = result_type(emitter->arena, call);
        step->name->plate = plate_of_type(type, 0);
        emit_term(emitter, (QiecTerm){TERM_CALL, step->span, name_define(program, step->name, type),
                                      .call = call});
    }
}
