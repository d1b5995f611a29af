// What a link reads: the arguments of its step, or else the domain of the program.
#include <assert.h>

#include "elab/program/link.h"

// NULL for a factor that is written in place, and has no parameter.
static const char *factor_name(Resolver *resolver, const Frame *frame, Side domain, size_t factor) {
    assert(factor < domain.count);
    const Syntax *names = syntax_bare_parameters(frame->symbol->syntax);
    const char *object = domain.items[factor]->name;
    return names != NULL    ? names->items[factor]->text
           : object != NULL ? text_lower(resolver->arena, object)
                            : NULL;
}

// An inlined program that has been given no domain of its own reads its caller's.
static Frame *domain_frame(Resolver *resolver) {
    Frame *frame = resolver->frame;
    while (frame->caller != NULL && syntax_bare_parameters(frame->symbol->syntax) == NULL &&
           !frame->has_domain) {
        frame = frame->caller;
    }
    return frame;
}

// The factors of the current program's domain; none if that has had an error.
static Side current_domain(Resolver *resolver) {
    Frame *frame = domain_frame(resolver);
    if (frame->domain == NULL && frame->caller != NULL) {
        frame->domain = object_resolve(resolver->program->declarations, &frame->statics,
                                       frame->symbol->syntax->program.domain);
    }
    const Syntax *names = syntax_bare_parameters(frame->symbol->syntax);
    return frame->domain != NULL && (names == NULL || names->count == frame->domain->factors.count)
               ? side_of(frame->domain)
               : (Side){0};
}

static Expression *read_factor(Resolver *resolver, const char *text, const Object *factor,
                               Span span) {
    if (text == NULL) {
        diagnose_error(resolver->diagnostics, span, "kernel-input",
                       "this has no argument, and `%s` has no name for an input to take",
                       side_text(resolver->arena, side_of(factor)));
        return expression_of_name(resolver, NULL, span);
    }
    Frame *frame = resolver->frame;
    resolver->frame = domain_frame(resolver);
    Name *name = resolve_read(resolver, text, span);
    resolver->frame = frame;
    if (name != NULL && factor->kind == OBJECT_FINITE) {
        name->domain_factor = factor;
    }
    return expression_of_name(resolver, name, span);
}

// The input that stands for a factor. A finite one that is new is an `Int` once a table reads it.
static Expression *domain_input(Resolver *resolver, size_t factor, Span span) {
    Side domain = current_domain(resolver);
    return read_factor(resolver, factor_name(resolver, domain_frame(resolver), domain, factor),
                       domain.items[factor], span);
}

Expressions link_own_domain(Resolver *resolver, Span span) {
    Frame *frame = resolver->frame;
    bool had_domain = frame->has_domain;
    frame->has_domain = true;
    size_t count = current_domain(resolver).count;
    Expressions inputs = {ARENA_ARRAY(resolver->arena, Expression *, count), count};
    for (size_t i = 0; i < count; i++) {
        inputs.items[i] = domain_input(resolver, i, span);
    }
    frame->has_domain = had_domain;
    return inputs;
}

static Expression *default_index(Resolver *resolver, const Object *object, Span span) {
    Side domain = current_domain(resolver);
    for (size_t i = 0; i < domain.count; i++) {
        if (side_equal(side_slice(domain, i, i + 1), side_of(object))) {
            return domain_input(resolver, i, span);
        }
    }
    return read_factor(resolver,
                       object->name != NULL ? text_lower(resolver->arena, object->name) : NULL,
                       object, span);
}

Expressions link_default_inputs(Resolver *resolver, const Morphism *morphism, Span span) {
    Side domain = current_domain(resolver);
    Expressions inputs = {ARENA_ARRAY(resolver->arena, Expression *, domain.count + 1), 0};
    if (morphism->domain.count == 1 && morphism->domain.items[0]->kind == OBJECT_FINITE) {
        inputs.items[inputs.count++] = default_index(resolver, morphism->domain.items[0], span);
        return inputs;
    }
    Map seen = {0};
    for (size_t i = 0; i < domain.count; i++) {
        const char *text = factor_name(resolver, domain_frame(resolver), domain, i);
        if (domain.items[i]->kind == OBJECT_REAL && text != NULL && map_get(&seen, text) == NULL) {
            map_put(resolver->arena, &seen, text, text);
            inputs.items[inputs.count++] = read_factor(resolver, text, domain.items[i], span);
        }
    }
    return inputs;
}

// An argument may name a finite factor of the domain, which is then an input.
static void note_domain_factor(Resolver *resolver, Side domain, Name *name) {
    for (size_t i = 0; name != NULL && i < domain.count; i++) {
        if (domain.items[i]->kind == OBJECT_FINITE &&
            text_equal(name->text, factor_name(resolver, domain_frame(resolver), domain, i))) {
            name->domain_factor = domain.items[i];
        }
    }
}

bool link_arguments(Resolver *resolver, const Syntax *step, Expressions *inputs) {
    SYNTAX_EACH (argument, step->draw.arguments) {
        if (argument->kind != SYNTAX_NAME) {
            diagnose_error(resolver->diagnostics, argument->span, "argument-form",
                           "the arguments of a morphism are names; bind this in a `let` first");
            return false;
        }
    }
    *inputs = resolve_values(resolver, step->draw.arguments);
    Side domain = current_domain(resolver);
    for (size_t i = 0; i < inputs->count; i++) {
        note_domain_factor(resolver, domain, inputs->items[i]->name);
    }
    return true;
}
