// `sample x <- p[statics](arguments)`, which inlines the steps of p under the pattern's name.
#include "elab/program/cell.h"

static bool fill_statics(Resolver *resolver, const Syntax *step, Frame *frame) {
    const Syntax *parameters = frame->symbol->syntax->program.statics;
    if (!resolve_count_fits(resolver, step->draw.callee, "static argument",
                            syntax_count(parameters), syntax_count(step->draw.statics))) {
        return false;
    }
    for (size_t i = 0; i < syntax_count(parameters); i++) {
        const Syntax *parameter = parameters->items[i];
        const Static *given =
            resolve_static(resolver, frame, parameter, step->draw.statics->items[i]);
        if (given == NULL) {
            return false;
        }
        map_put(resolver->arena, &frame->statics, parameter->pair.name->text, given);
    }
    return true;
}

// The type of one of the current frame's parameters, typed or bare.
static void type_argument(Resolver *resolver, size_t position, WrittenArgument *argument) {
    const Syntax *header = resolver->frame->symbol->syntax;
    const Syntax *parameter = header->program.parameters->items[position];
    if (parameter->kind == SYNTAX_PAIR) {
        argument->type = resolve_type(resolver, parameter->pair.value, &argument->nonnegative);
        return;
    }
    const Object *domain = object_resolve(resolver->program->declarations,
                                          &resolver->frame->statics, header->program.domain);
    if (options_find(header->program.options, "posterior_of") != NULL &&
        resolver->frame->symbol->computation != NULL) {
        argument->type =
            resolver->frame->symbol->computation->parameters.items[position].variable->type;
    } else if (domain != NULL && position < domain->factors.count) {
        argument->type =
            resolve_factor_type(resolver, domain->factors.items[position], parameter->span);
    }
}

void resolve_pass_argument(Resolver *resolver, Frame *frame, size_t position, Expression *value) {
    const Syntax *parameter = frame->symbol->syntax->program.parameters->items[position];
    const Syntax *local = parameter->kind == SYNTAX_PAIR ? parameter->pair.name : parameter;
    WrittenArgument *argument =
        ARENA_MAKE(resolver->arena, WrittenArgument, .parameter = local->text, .value = value);
    resolver->frame = frame;
    type_argument(resolver, position, argument);
    // A name stands in for the parameter itself; anything else needs a binding.
    Name *bound = NULL;
    if (argument->value->kind == EXPRESSION_NAME) {
        map_put(resolver->arena, &frame->names, local->text, argument->value->name);
    } else {
        bound = resolve_bind(resolver, local, NAME_VALUE);
        // A literal is substituted, so even a draw that leaves the block may read it.
        bound->in_block = bound->in_block && argument->value->kind != EXPRESSION_LITERAL;
    }
    Step *step = resolve_add_step(resolver, STEP_ARGUMENT, &(Syntax){.span = value->span}, bound);
    step->argument = argument;
    if (parameter->kind == SYNTAX_NAME) {
        VECTOR_PUSH(resolver->arena, &frame->bare_arguments, step);
    }
    resolver->frame = frame->caller;
}

static bool pass_arguments(Resolver *resolver, const Syntax *step, Frame *frame) {
    const Syntax *parameters = frame->symbol->syntax->program.parameters;
    size_t count = syntax_count(step->draw.arguments);
    // Bare parameters that get no arguments are free names, like any others.
    if (count == 0 && syntax_bare_parameters(frame->symbol->syntax) != NULL) {
        return true;
    }
    if (!resolve_count_fits(resolver, step->draw.callee, "argument", syntax_count(parameters),
                            count)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        const Syntax *given = step->draw.arguments->items[i];
        if (given->kind == SYNTAX_PAIR) {
            diagnose_error(resolver->diagnostics, given->span, "argument-form",
                           "the arguments of a program are positional");
            return false;
        }
        resolve_pass_argument(resolver, frame, i, resolve_draw_argument(resolver, given));
    }
    return true;
}

static size_t pattern_count(const Syntax *pattern) {
    return pattern->kind == SYNTAX_TUPLE ? pattern->count : 1;
}

static const Syntax *pattern_name(const Syntax *pattern, size_t position) {
    return pattern->kind == SYNTAX_TUPLE ? pattern->items[position] : pattern;
}

// Chooses the names that the callee's bindings will have.
static bool rename_locals(Resolver *resolver, const Syntax *pattern, Frame *frame) {
    size_t returned = syntax_returned_count(frame->symbol->syntax);
    size_t count = pattern_count(pattern);
    if (count != 1 && count != returned) {
        diagnose_error(resolver->diagnostics, pattern->span, "pattern-arity",
                       "`%s` returns %zu value%s, but this has %zu names", frame->symbol->name,
                       returned, text_plural(returned), count);
        return false;
    }
    Buffer prefix = {.arena = resolver->arena};
    for (size_t i = 0; i < count; i++) {
        const Syntax *name = pattern_name(pattern, i);
        if (!resolve_may_bind(resolver, name)) {
            return false;
        }
        const char *text = resolve_renamed(resolver, resolver->frame, name->text);
        buffer_format(&prefix, "%s%s", text, i + 1 < count ? "_" : "$");
        const char *local = syntax_returned_name(frame->symbol->syntax, i)->text;
        if (count == returned && map_get(&frame->returned, local) == NULL) {
            map_put(resolver->arena, &frame->returned, local, text);
        }
    }
    frame->prefix = buffer_text(&prefix);
    return true;
}

static void note_observed_names(Resolver *resolver, Frame *frame, const Syntax *steps) {
    SYNTAX_EACH (step, steps) {
        if (step->kind == SYNTAX_MARGINALIZE) {
            note_observed_names(resolver, frame, step->draw.body);
        } else if (step->kind == SYNTAX_OBSERVE && step->draw.pattern->kind == SYNTAX_NAME) {
            map_put(resolver->arena, &frame->observed, step->draw.pattern->text, step);
        }
    }
}

// A local that was renamed for this place in the pattern is that name. Any other result is copied.
static void bind_result(Resolver *resolver, const Syntax *step, const Syntax *name,
                        Expression *result) {
    Name *local = result->kind == EXPRESSION_NAME ? result->name : NULL;
    if (local == NULL ||
        !text_equal(local->text, resolve_renamed(resolver, resolver->frame, name->text))) {
        resolve_add_step(resolver, STEP_LET, step, resolve_bind(resolver, name, NAME_VALUE))
            ->value = result;
    } else if (resolve_may_bind(resolver, name)) {
        map_put(resolver->arena, &resolver->frame->names, name->text, local);
        local->span = name->span;
    }
}

static bool takes_no_axes(Resolver *resolver, const Syntax *step) {
    const Syntax *extra =
        step->draw.annotation != NULL ? step->draw.annotation : step->draw.options;
    if (extra != NULL) {
        diagnose_error(resolver->diagnostics, extra->span, "subprogram-axes",
                       "a draw from a program takes no annotation or options; give the program "
                       "a static parameter for its axis");
    }
    return extra == NULL;
}

void resolve_subprogram(Resolver *resolver, const Syntax *step, const ProgramSymbol *callee) {
    const Syntax *pattern = step->draw.pattern;
    const Syntax *text = callee->syntax;
    size_t returned = syntax_returned_count(text);
    Frame *frame = ARENA_MAKE(resolver->arena, Frame, .symbol = callee, .caller = resolver->frame);
    if (callee->is_marginal_cell) {
        cell_refuse_marginal(resolver->diagnostics, step->draw.callee);
    }
    if (callee->failed || callee->is_marginal_cell || !takes_no_axes(resolver, step) ||
        !fill_statics(resolver, step, frame) || !rename_locals(resolver, pattern, frame) ||
        !pass_arguments(resolver, step, frame) || !resolve_nest(resolver, step->span)) {
        resolve_bind_failed(resolver, pattern);
        return;
    }
    resolver->frame = frame;
    resolve_codomain(resolver);
    note_observed_names(resolver, frame, text->program.steps);
    resolve_steps(resolver, text->program.steps);
    Expression *results = expression_make(resolver, EXPRESSION_TUPLE, pattern->span, returned);
    for (size_t i = 0; i < returned; i++) {
        results->operands.items[i] = expression_of_name(
            resolver, resolve_result(resolver, syntax_returned_name(text, i)), pattern->span);
    }
    resolver->frame = frame->caller;
    resolver->nesting--;

    size_t count = pattern_count(pattern);
    for (size_t i = 0; i < count; i++) {
        bind_result(resolver, step, pattern_name(pattern, i),
                    count == returned ? results->operands.items[i] : results);
    }
}
