// `let x <- p(arguments)`, which calls an earlier program or any computation, and `traverse`, which
// does so for each entry of a tensor.
#include "elab/program/cell.h"
#include "elab/program/extent.h"
#include "elab/program/link.h"

static const ProgramSymbol *find_callee(Resolver *resolver, const Syntax *name) {
    const ProgramSymbol *callee = resolve_find_program(resolver, name->text);
    if (callee != NULL) {
        return program_callable(resolver->program->declarations, resolver->diagnostics, callee,
                                name) != NULL
                   ? callee
                   : NULL;
    }
    if (text_equal(name->text, resolver->frame->symbol->name)) {
        diagnose_error(resolver->diagnostics, name->span, "recursive-program",
                       "`%s` cannot call itself", name->text);
    } else if (!resolve_excuse(resolver, name->text, name->span)) {
        diagnose_error(
            resolver->diagnostics, name->span, "call-target",
            "`let ... <-` calls a computation or an earlier program, and none is named `%s`%s",
            name->text, family_find(name->text) != NULL ? "; `sample` draws from a family" : "");
    }
    return NULL;
}

// They may be left out, to be read from the arguments.
static bool resolve_call_statics(Resolver *resolver, const Syntax *syntax,
                                 const ProgramSymbol *callee, WrittenCall *call) {
    const Syntax *parameters = callee->syntax->program.statics;
    size_t count = syntax_count(syntax->call.statics);
    if (count > 0 && !resolve_count_fits(resolver, syntax->call.name, "static argument",
                                         syntax_count(parameters), count)) {
        return false;
    }
    const QiecStatic **extents = ARENA_ARRAY(resolver->arena, const QiecStatic *, count);
    for (size_t i = 0; i < count; i++) {
        const Static *given = resolve_static(resolver, resolver->frame, parameters->items[i],
                                             syntax->call.statics->items[i]);
        if (given == NULL) {
            return false;
        }
        extents[i] =
            qiec_static_axis(resolver->arena, extent_use(resolver->program, given->object->axis));
    }
    call->statics = (QiecStatics){extents, count};
    return true;
}

// The parameters that get no argument become inputs of the entry, under their own names. In a cell
// they are its free names, which the scanning program may have bound.
static bool pass_on_inputs(Resolver *resolver, const Syntax *callee, WrittenCall *call) {
    size_t count = call->callee->parameters.count - call->arguments.count;
    if (!program_spend(resolver->program, callee->span, count)) {
        return false;
    }
    Frame *frame = resolver->frame;
    const Binder *binders = resolver->binders;
    resolver->frame = resolve_inlining_frame(resolver);
    resolver->binders = NULL;
    call->passed_on = (Expressions){ARENA_ARRAY(resolver->arena, Expression *, count), count};
    bool passed = true;
    size_t input_count = count - call->latent_weights.count;
    for (size_t i = 0; passed && i < input_count; i++) {
        const char *text = call->callee->parameters.items[call->arguments.count + i].variable->name;
        Name *name = resolve_read(resolver, text, callee->span);
        passed = name != NULL && (name_is_input(name) || resolver->frame->is_cell);
        if (name != NULL && !passed && !name->has_failed) {
            diagnose_error(resolver->diagnostics, callee->span, "repeated-name",
                           "`%s` needs the input `%s`, but a step here binds that name; pass it "
                           "as an argument",
                           callee->text, text);
        }
        call->passed_on.items[i] = expression_of_name(resolver, name, callee->span);
    }
    for (size_t i = input_count; passed && i < count; i++) {
        Name *name = resolve_latent_weight(resolver, call->latent_weights.items[i - input_count],
                                           callee->span);
        passed = name != NULL;
        call->passed_on.items[i] = expression_of_name(resolver, name, callee->span);
    }
    resolver->frame = frame;
    resolver->binders = binders;
    return passed;
}

// A program has no handlers, so nothing else could answer the callee's requests.
static bool leaves_standard_effects(Resolver *resolver, const Syntax *name, QiecRow row) {
    bool is_standard = row.tail == NULL;
    VECTOR_EACH (instance, &row.listed) {
        is_standard &=
            text_among((*instance)->name, "random score") ||
            (text_equal((*instance)->name, "params") && qiec_instance_is(*instance, "Param"));
    }
    if (!is_standard) {
        diagnose_error(resolver->diagnostics, name->span, "call-effect",
                       "a program's callee may leave only `random`, `score` and `params`, but the "
                       "row of `%s` is %s; "
                       "call it from a computation that handles the rest",
                       name->text, qiec_row_text(resolver->arena, row));
    }
    return is_standard;
}

static bool resolve_callee(Resolver *resolver, const Syntax *syntax, WrittenCall *call) {
    Declarations *declarations = resolver->program->declarations;
    const Syntax *name = syntax->call.name;
    Symbol *defined = core_lookup(declarations, SPACE_COMPUTATION, name->text);
    if (defined == NULL) {
        const ProgramSymbol *program = find_callee(resolver, name);
        if (program == NULL) {
            return false;
        }
        call->times = program->times;
        call->latent_weights = program->latent_weights;
        call->callee = program->latent_weights.count > 0
                           ? resolve_given_weights(resolver, program, name->span)
                           : program->computation;
        return call->callee != NULL && resolve_call_statics(resolver, syntax, program, call);
    }
    Scope scope = resolve_scope(resolver);
    call->callee = core_meaning(declarations, defined);
    return call->callee != NULL && leaves_standard_effects(resolver, name, call->callee->row) &&
           scope_read_statics(&scope, name, syntax->call.statics, call->callee->binders,
                              &call->statics);
}

// What the callee observes or scans, the caller does.
static void note_use(Resolver *resolver, const WrittenCall *call, size_t position) {
    const QiecParameter *parameter = &call->callee->parameters.items[position];
    size_t given = call->arguments.count;
    const Expression *argument = position < given ? call->arguments.items[position]
                                                  : call->passed_on.items[position - given];
    if (argument->kind != EXPRESSION_NAME) {
        return;
    }
    if (parameter->role == ROLE_OBSERVATION) {
        resolve_note_observed(resolver, argument->name);
    }
    QiecShape shape = parameter->variable->type->shape;
    size_t time_rank = 0;
    while (time_rank < shape.rank && shape.items[time_rank]->binder != NULL &&
           map_get(&call->times, shape.items[time_rank]->binder) != NULL) {
        time_rank++;
    }
    if (time_rank > 0) {
        resolve_as_sequence(resolver, argument->name, time_rank);
    }
}

static bool resolve_plain_call(Resolver *resolver, const Syntax *syntax, WrittenCall *call) {
    if (!resolve_callee(resolver, syntax, call)) {
        return false;
    }
    size_t most = call->callee->parameters.count - call->latent_weights.count;
    size_t count = syntax_count(syntax->call.arguments);
    if (count > most || (count < most && call->callee->kind != COMPUTATION_PROGRAM)) {
        return resolve_count_fits(resolver, syntax->call.name, "argument", most, count);
    }
    size_t size_before = resolver->size;
    call->arguments = resolve_values(resolver, syntax->call.arguments);
    call->size = resolver->size - size_before + most;
    if (!pass_on_inputs(resolver, syntax->call.name, call)) {
        return false;
    }
    for (size_t i = 0; i < most; i++) {
        note_use(resolver, call, i);
    }
    return true;
}

bool resolve_is_traverse(const Resolver *resolver, const Syntax *call) {
    return text_equal(call->call.name->text, "traverse") &&
           resolve_find_program(resolver, "traverse") == NULL &&
           core_lookup(resolver->program->declarations, SPACE_COMPUTATION, "traverse") == NULL;
}

const Syntax *resolve_traversal(Resolver *resolver, const Syntax *call) {
    if (!resolve_count_fits(resolver, call->call.name, "argument", 2,
                            syntax_count(call->call.arguments))) {
        return NULL;
    }
    const Syntax *lambda = call->call.arguments->items[1];
    if (lambda->kind != SYNTAX_LAMBDA || lambda->lambda.body->kind != SYNTAX_CALL) {
        diagnose_error(resolver->diagnostics, lambda->span, "lambda-wanted",
                       "a lambda of the form `x -> callee(...)` is wanted here");
        return NULL;
    }
    return lambda;
}

static bool resolve_traverse(Resolver *resolver, const Syntax *syntax, WrittenCall *call) {
    const Syntax *lambda = resolve_traversal(resolver, syntax);
    if (lambda == NULL) {
        return false;
    }
    call->items = resolve_value(resolver, syntax->call.arguments->items[0]);
    call->item = resolve_push_binder(resolver, lambda->lambda.parameter, NULL);
    bool resolved = resolve_plain_call(resolver, lambda->lambda.body, call);
    resolver->binders = NULL;
    return resolved;
}

void resolve_call(Resolver *resolver, const Syntax *step) {
    const Syntax *syntax = step->binding.value;
    WrittenCall *call = ARENA_NEW(resolver->arena, WrittenCall);
    if (resolve_is_traverse(resolver, syntax) ? resolve_traverse(resolver, syntax, call)
                                              : resolve_plain_call(resolver, syntax, call)) {
        Name *name = resolve_bind(resolver, step->binding.name, NAME_VALUE);
        resolve_add_step(resolver, STEP_CALL, step, name)->call = call;
    } else {
        resolve_bind_failed(resolver, step->binding.name);
    }
}
