// Under `weights=latent` each weight is a site, which the outermost program that reaches the
// network draws once, before its own steps. A program that is called is given them instead.
#include "elab/program/extent.h"
#include "elab/program/link.h"
#include "qiec/slice.h"

static void draw_weight(Resolver *resolver, Name *name, LatentWeight weight) {
    Arena *arena = resolver->arena;
    Program *program = resolver->program;
    WrittenDraw *draw = ARENA_MAKE(
        arena, WrittenDraw, .span = name->span, .family = family_find("Normal"),
        .arguments = ARENA_ARRAY(arena, Expression *, 2), .has_axes = true, .batch = weight.shape);
    draw->arguments[0] =
        expression_of_literal(resolver, qiec_real(program->builder, name->span, 0));
    draw->arguments[1] = expression_of_literal(
        resolver, qiec_real(program->builder, name->span, weight.prior_scale));
    extent_use_all(program, weight.shape);
    Step *step = ARENA_MAKE(arena, Step, STEP_SAMPLE, name->span, .name = name, .sample = draw);
    name->kind = NAME_SITE;
    name->step = step;
    name->is_weight = true;
    VECTOR_PUSH(arena, &program->weight_steps, step);
    VECTOR_PUSH(arena, &program->latent_weights, weight);
}

Name *resolve_latent_weight(Resolver *resolver, LatentWeight weight, Span span) {
    const Frame *entry = resolve_entry_frame(resolver);
    Name *name = map_get(&entry->names, weight.name);
    if (name == NULL) {
        name = resolve_implied_input(resolver, weight.name, weight.owner, span);
        draw_weight(resolver, name, weight);
        return name;
    }
    // A posterior program is given the weights that its model drew.
    bool is_given = name->kind == NAME_HEADER && !name->input.in_header &&
                    options_find(entry->symbol->syntax->program.options, "posterior_of") != NULL;
    if (name->is_weight || is_given) {
        name->is_read = true;
        return name;
    }
    diagnose_error(resolver->diagnostics, span, "repeated-name",
                   "`%s` is a latent weight of `%s`, but an earlier step or input has that name",
                   weight.name, weight.owner);
    return NULL;
}

// The first steps become the last parameters, and the rest is shared.
static QiecComputation *without_draws(Arena *arena, const ProgramSymbol *symbol, const char *name) {
    const QiecComputation *whole = symbol->computation;
    size_t count = symbol->latent_weights.count;
    QiecComputation *made =
        ARENA_MAKE(arena, QiecComputation, COMPUTATION_PROGRAM, name, whole->doc, whole->span,
                   whole->binders, whole->extents, .results = whole->results,
                   .result_type = whole->result_type, .slot_count = whole->slot_count);
    VECTOR_EACH (parameter, &whole->parameters) {
        VECTOR_PUSH(arena, &made->parameters, *parameter);
    }
    for (size_t i = 0; i < whole->body.count; i++) {
        const QiecTerm *term = &whole->body.items[i];
        if (i < count) {
            QiecRole role = term->variable->type->shape.rank == 1 ? ROLE_BIAS : ROLE_WEIGHT;
            VECTOR_PUSH(arena, &made->parameters, (QiecParameter){term->variable, .role = role});
        } else {
            VECTOR_PUSH(arena, &made->body, *term);
        }
    }
    return made;
}

const QiecComputation *resolve_given_weights(Resolver *resolver, const ProgramSymbol *callee,
                                             Span span) {
    Declarations *declarations = resolver->program->declarations;
    const QiecComputation *known = map_get(&declarations->given_weights, callee->name);
    if (known != NULL) {
        return known;
    }
    const Syntax name = {.span = span,
                         .text = text_format(resolver->arena, "%s__given_weights", callee->name)};
    if (core_lookup(declarations, SPACE_COMPUTATION, name.text) != NULL) {
        diagnose_error(resolver->diagnostics, span, "repeated-declaration",
                       "this call needs the name `%s`, which a computation has", name.text);
        return NULL;
    }
    if (!declarations_claim(declarations, &name, "program")) {
        return NULL;
    }
    QiecComputation *made = without_draws(resolver->arena, callee, name.text);
    program_find_row(declarations, made);
    map_put(resolver->arena, &declarations->given_weights, callee->name, made);
    VECTOR_PUSH(resolver->arena, &declarations->module->computations, made);
    return made;
}

static bool draws_weights(const Declarations *declarations, const QiecComputation *computation) {
    const ProgramSymbol *symbol = map_get(&declarations->programs, computation->name);
    return symbol != NULL && symbol->latent_weights.count > 0;
}

// A computation has no way to pass the weights on, so its callee would draw its own.
void review_latent_weights(Declarations *declarations) {
    if (!declarations->computation_draws_weights || declarations->diagnostics->error_count > 0) {
        return;
    }
    VECTOR_EACH (program, &declarations->module->computations) {
        if (map_get(&declarations->programs, (*program)->name) == NULL) {
            continue;
        }
        Arena scratch = {0};
        const QiecModule *slice = qiec_slice(&scratch, declarations->module, *program);
        VECTOR_EACH (reached, &slice->computations) {
            if (*reached != *program && draws_weights(declarations, *reached)) {
                diagnose_error(declarations->diagnostics, (*program)->span, "latent-weights",
                               "`%s` reaches the latent weights of `%s` through a computation, so "
                               "it cannot draw them once; call `%s` from a program",
                               (*program)->name, (*reached)->name, (*reached)->name);
                break;
            }
        }
        arena_free(&scratch);
    }
}
