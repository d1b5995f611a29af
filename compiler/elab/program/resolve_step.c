// The steps of a program, in order, and its `return`.
#include "base/limits.h"
#include "elab/program/chain.h"

static Steps *steps_outside_blocks(const Resolver *resolver) {
    WrittenScan *scan = resolver->place.scan;
    return scan != NULL ? &scan->body : &resolver->program->steps;
}

void resolve_leave_blocks(Resolver *resolver) {
    resolver->place = (Place){steps_outside_blocks(resolver), resolver->place.scan,
                              .is_hoisting = resolver->place.in_block};
}

Step *resolve_add_step(Resolver *resolver, StepKind kind, const Syntax *syntax, Name *name) {
    Step *step = ARENA_MAKE(resolver->arena, Step, .kind = kind, .span = syntax->span,
                            .doc = syntax->doc, .name = name);
    if (name != NULL) {
        name->step = step;
    }
    // A block is added once its body is resolved, so its draws come out in front of it.
    Steps *steps = kind == STEP_SAMPLE ? steps_outside_blocks(resolver) : resolver->place.steps;
    VECTOR_PUSH(resolver->arena, steps, step);
    return step;
}

bool resolve_nest(Resolver *resolver, Span span) {
    if (resolver->nesting == LIMIT_NESTING) {
        if (!program_has_failed(resolver->program)) {
            diagnose_error(resolver->diagnostics, span, "inlining-limit",
                           "blocks, sub-programs, branches and scans may be nested %d deep at most",
                           LIMIT_NESTING);
        }
        return false;
    }
    resolver->nesting++;
    return true;
}

bool resolve_count_fits(Resolver *resolver, const Syntax *callee, const char *noun, size_t wanted,
                        size_t found) {
    if (wanted != found) {
        diagnose_error(resolver->diagnostics, callee->span, "argument-count",
                       "`%s` takes %zu %s%s, but has %zu", callee->text, wanted, noun,
                       text_plural(wanted), found);
    }
    return wanted == found;
}

void resolve_named_lambda(Resolver *resolver, const Syntax *step) {
    const Syntax *lambda = step->binding.value;
    size_t errors_before = resolver->diagnostics->error_count;
    Name *binders[2] = {NULL, NULL};
    resolver->is_checking_lambda = true;
    resolve_lambda(resolver, lambda, binders, lambda->lambda.body->kind == SYNTAX_LAMBDA ? 2 : 1);
    resolver->is_checking_lambda = false;

    Name *name = resolve_bind(resolver, step->binding.name, NAME_LAMBDA);
    name->lambda = lambda;
    name->lambda_frame = resolver->frame;
    name->has_failed = resolver->diagnostics->error_count > errors_before;
}

static void resolve_binding(Resolver *resolver, const Syntax *step) {
    if (step->kind == SYNTAX_LET && step->binding.value->kind == SYNTAX_LAMBDA) {
        resolve_named_lambda(resolver, step);
        return;
    }
    if (step->kind == SYNTAX_LET && resolve_is_parse(resolver, step->binding.value)) {
        resolve_parse(resolver, step);
        return;
    }
    Expression *value = resolve_value(resolver, step->binding.value);
    Name *name = resolve_bind(resolver, step->binding.name, NAME_VALUE);
    resolve_add_step(resolver, step->kind == SYNTAX_LET ? STEP_LET : STEP_SCORE, step, name)
        ->value = value;
}

static void resolve_sample(Resolver *resolver, const Syntax *step) {
    const ProgramSymbol *callee = resolve_find_program(resolver, step->draw.callee->text);
    if (callee != NULL) {
        resolve_subprogram(resolver, step, callee);
        return;
    }
    WrittenDraw *draw = ARENA_NEW(resolver->arena, WrittenDraw);
    resolver->place.is_hoisting = resolver->place.in_block;
    bool resolved = resolve_draw(resolver, step, draw);
    resolver->place.is_hoisting = false;
    if (!resolved) {
        resolve_bind_failed(resolver, step->draw.pattern);
        return;
    }
    Name *name = resolve_bind(resolver, step->draw.pattern, NAME_SITE);
    resolve_add_step(resolver, STEP_SAMPLE, step, name)->sample = draw;
}

void resolve_steps(Resolver *resolver, const Syntax *steps) {
    SYNTAX_EACH (step, steps) {
        if (resolver->frame->caller != NULL && !program_spend(resolver->program, step->span, 1)) {
            resolver->has_lost_binding = true;
            return;
        }
        const Morphism *drawn = step->kind == SYNTAX_SAMPLE || step->kind == SYNTAX_OBSERVE
                                    ? resolve_find_morphism(resolver, step->draw.callee->text)
                                    : NULL;
        if (morphism_is_chain(drawn)) {
            resolve_chain(resolver, step, drawn);
        } else if (step->kind == SYNTAX_LET || step->kind == SYNTAX_SCORE) {
            resolve_binding(resolver, step);
        } else if (step->kind == SYNTAX_SAMPLE) {
            resolve_sample(resolver, step);
        } else if (step->kind == SYNTAX_OBSERVE) {
            resolve_observe(resolver, step);
        } else if (step->kind == SYNTAX_MARGINALIZE) {
            resolve_marginalize(resolver, step);
        } else if (step->kind == SYNTAX_BIND) {
            resolve_call(resolver, step);
        } else {
            resolve_bind_failed(resolver, step->error.names != NULL ? step->error.names : step);
            resolver->has_lost_binding = true;
        }
    }
}

Name *resolve_result(Resolver *resolver, const Syntax *name) {
    const Name *bound = resolve_lookup(resolver, name->text);
    if (bound != NULL && bound->has_ended && bound->kind == NAME_LATENT) {
        diagnose_error(resolver->diagnostics, name->span, "marginal-cell",
                       "`%s` is summed out, so only the cell of a marginal scan may return it: "
                       "alone, and from the block that is its last step",
                       name->text);
        return NULL;
    }
    if (bound != NULL) {
        return resolve_read(resolver, name->text, name->span);
    }
    if (!resolver->has_lost_binding && !resolver->program->is_excused) {
        diagnose_error(resolver->diagnostics, name->span, "unbound-return",
                       "`%s` is returned but never bound%s", name->text,
                       resolve_name_hint(resolver, name->text));
    }
    return NULL;
}
