// The header of the entry: its statics, its sides, and the inputs that it declares.
#include "elab/program/extent.h"
#include "elab/program/host.h"
#include "elab/program/resolve.h"

static void resolve_static_parameter(Resolver *resolver, const Syntax *parameter) {
    Arena *arena = resolver->arena;
    const Syntax *name = parameter->pair.name;
    const Syntax *sort = parameter->pair.value;
    if (map_get(&resolver->frame->statics, name->text) != NULL ||
        map_get(&resolver->program->declarations->objects, name->text) != NULL) {
        diagnose_error(resolver->diagnostics, name->span, "repeated-name",
                       "`%s` already names an object or a static parameter", name->text);
        return;
    }
    if (!syntax_is_word(sort, "FinSet Space Object Nat")) {
        diagnose_error(resolver->diagnostics, sort->span, "not-supported-yet",
                       "a static parameter of this sort is not supported yet");
    }
    const QiecAxis *axis = ARENA_MAKE(arena, QiecAxis, .name = name->text, .binder = name->text);
    ObjectKind kind = text_equal(sort->text, "Space") ? OBJECT_SPACE : OBJECT_FINITE;
    const Object *object =
        object_make(arena, kind, name->text, extent_use(resolver->program, axis));
    map_put(arena, &resolver->frame->statics, name->text,
            ARENA_MAKE(arena, Static, .object = object));
}

// Nothing is compared with the codomain, and upstream lets it go undeclared.
void resolve_codomain(Resolver *resolver) {
    Declarations *declarations = resolver->program->declarations;
    Frame *frame = resolver->frame;
    const Syntax *codomain = frame->symbol->syntax->program.codomain;
    if (codomain->kind == SYNTAX_NAME && map_get(&frame->statics, codomain->text) == NULL &&
        map_get(&declarations->objects, codomain->text) == NULL &&
        !resolve_excuse(resolver, codomain->text, codomain->span)) {
        diagnose_warning(resolver->diagnostics, codomain->span, "unknown-codomain",
                         "no object `%s` is declared before this", codomain->text);
        return;
    }
    frame->codomain = object_resolve(declarations, &frame->statics, codomain);
}

static void add_input(Resolver *resolver, const Syntax *syntax, const QiecType *type,
                      QiecParameter input) {
    if (type == NULL) {
        resolve_bind_failed(resolver, syntax);
        return;
    }
    Name *name = resolve_bind(resolver, syntax, NAME_HEADER);
    name->input = input;
    name->classes = type->classes;
    host_declare(resolver->program, name, type, input.in_header ? type->shape.rank : 0);
    if (type->classes != NULL) {
        extent_note_index(resolver->program, type->classes, name->variable);
    }
}

// Each named `Real` factor is an input, whether it is used or not.
static void add_domain_inputs(Resolver *resolver, const Object *domain, Span span) {
    VECTOR_EACH (factor, &domain->factors) {
        if ((*factor)->kind != OBJECT_REAL || (*factor)->name == NULL) {
            continue;
        }
        const Syntax name = {.span = span, .text = text_lower(resolver->arena, (*factor)->name)};
        if (map_get(&resolver->frame->names, name.text) == NULL) {
            add_input(resolver, &name, resolve_factor_type(resolver, *factor, span),
                      (QiecParameter){.role = ROLE_DOMAIN});
        }
    }
}

void resolve_list_domain_inputs(Resolver *resolver) {
    const Frame *frame = resolver->frame;
    if (frame->domain == NULL || syntax_bare_parameters(frame->symbol->syntax) != NULL) {
        return;
    }
    VECTOR_EACH (factor, &frame->domain->factors) {
        const char *object = (*factor)->name;
        Name *name =
            object != NULL ? map_get(&frame->names, text_lower(resolver->arena, object)) : NULL;
        if (name != NULL && !name->is_domain_input && name_stands_for_factor(name)) {
            name->is_domain_input = true;
            VECTOR_PUSH(resolver->arena, &resolver->program->domain_inputs, name);
        }
    }
}

static void add_bare_parameters(Resolver *resolver, const Object *domain, const Syntax *names) {
    bool fits = domain != NULL && names->count == domain->factors.count;
    if (domain != NULL && !fits) {
        diagnose_error(resolver->diagnostics, names->span, "domain-parameter-count",
                       "the domain has %zu factor%s, and each needs one name, but this has %zu",
                       domain->factors.count, text_plural(domain->factors.count), names->count);
    }
    for (size_t i = 0; i < names->count; i++) {
        const Syntax *name = names->items[i];
        add_input(resolver, name,
                  fits ? resolve_factor_type(resolver, domain->factors.items[i], name->span) : NULL,
                  (QiecParameter){.role = ROLE_DOMAIN});
    }
}

static void add_typed_parameters(Resolver *resolver, const Syntax *parameters) {
    SYNTAX_EACH (parameter, parameters) {
        QiecParameter input = {.in_header = true};
        const QiecType *type = resolve_type(resolver, parameter->pair.value, &input.nonnegative);
        bool is_scalar = type != NULL && type->shape.rank == 0 &&
                         (type->element == ELEMENT_REAL || input.nonnegative);
        input.role = is_scalar ? ROLE_SCALAR : ROLE_DATA;
        add_input(resolver, parameter->pair.name, type, input);
    }
}

static const QiecComputation *find_prior_model(Resolver *resolver, const Syntax *option) {
    const ProgramSymbol *model =
        option->kind == SYNTAX_NAME ? resolve_find_program(resolver, option->text) : NULL;
    if (model == NULL || (model->computation == NULL && !model->failed)) {
        diagnose_error(resolver->diagnostics, option->span, "posterior-of",
                       "`posterior_of` must name an earlier program that is an entry");
    }
    resolver->program->is_excused |= model != NULL && model->failed;
    return model != NULL ? model->computation : NULL;
}

// Each bare parameter is a latent of the model, and takes its type.
static void add_posterior_parameters(Resolver *resolver, const QiecComputation *model,
                                     const Syntax *names) {
    Map latents = {0};
    for (size_t i = 0; model != NULL && i < model->body.count; i++) {
        const QiecTerm *term = &model->body.items[i];
        if (term->kind == TERM_SAMPLE) {
            map_put(resolver->arena, &latents, term->variable->name, term->variable->type);
        }
    }
    SYNTAX_EACH (name, names) {
        const QiecType *type = map_get(&latents, name->text);
        if (model != NULL && type == NULL) {
            diagnose_error(resolver->diagnostics, name->span, "posterior-of",
                           "`%s` samples no latent `%s`", model->name, name->text);
        }
        if (type != NULL) {
            extent_use_all(resolver->program, type->shape);
            extent_use(resolver->program, type->classes);
        }
        add_input(resolver, name, type, (QiecParameter){.role = ROLE_DOMAIN});
    }
}

static bool lists_effect(const Syntax *effects, const char *effect) {
    SYNTAX_EACH (listed, effects) {
        if (text_equal(listed->text, effect)) {
            return true;
        }
    }
    return false;
}

static bool effects_cover(Resolver *resolver, const Syntax *effects, const Syntax *steps) {
    SYNTAX_EACH (step, steps) {
        const char *needed = step->kind == SYNTAX_SAMPLE        ? "Sample"
                             : step->kind == SYNTAX_OBSERVE     ? "Score"
                             : step->kind == SYNTAX_MARGINALIZE ? "Marginal"
                                                                : NULL;
        if (needed != NULL && (!lists_effect(effects, needed) || lists_effect(effects, "Pure"))) {
            diagnose_error(resolver->diagnostics, effects->span, "effects-not-covered",
                           "the body has the effect `%s`, which `effects` does not allow", needed);
            return false;
        }
        if (step->kind == SYNTAX_MARGINALIZE &&
            !effects_cover(resolver, effects, step->draw.body)) {
            return false;
        }
    }
    return true;
}

// Before 0.65, statics stood among the other parameters.
static bool has_misplaced_static(Resolver *resolver, const Syntax *header) {
    SYNTAX_EACH (parameter, header->program.parameters) {
        if (parameter->kind == SYNTAX_PAIR &&
            (static_is_morphism(parameter) ||
             syntax_is_word(parameter->pair.value, "FinSet Space Object"))) {
            diagnose_error(resolver->diagnostics, parameter->span, "old-syntax",
                           "this is the syntax of releases before 0.65; write static parameters "
                           "in square brackets, as in `%s[%s : ...](...)`",
                           header->program.name->text, parameter->pair.name->text);
            return true;
        }
    }
    return false;
}

bool resolve_header(Resolver *resolver) {
    Declarations *declarations = resolver->program->declarations;
    const Syntax *header = resolver->frame->symbol->syntax;
    const Syntax *parameters = header->program.parameters;
    if (has_misplaced_static(resolver, header)) {
        return false;
    }
    // A template that is read as a cell has been given its statics.
    bool has_statics = resolver->frame->statics.count > 0;
    SYNTAX_EACH (parameter, has_statics ? NULL : header->program.statics) {
        resolve_static_parameter(resolver, parameter);
    }
    const Object *domain =
        object_resolve(declarations, &resolver->frame->statics, header->program.domain);
    resolver->frame->domain = domain;
    resolve_codomain(resolver);

    options_check(declarations, header->program.options, "program", "effects posterior_of");
    const Syntax *effects = options_find(header->program.options, "effects");
    if (effects != NULL && (effects = options_names(declarations, effects)) != NULL) {
        effects_cover(resolver, effects, header->program.steps);
    }
    const Syntax *posterior_of = options_find(header->program.options, "posterior_of");
    const QiecComputation *model =
        posterior_of != NULL ? find_prior_model(resolver, posterior_of) : NULL;

    if (syntax_bare_parameters(header) == NULL) {
        if (domain != NULL) {
            add_domain_inputs(resolver, domain, header->program.domain->span);
        }
        add_typed_parameters(resolver, parameters);
    } else if (posterior_of != NULL) {
        add_posterior_parameters(resolver, model, parameters);
    } else {
        add_bare_parameters(resolver, domain, parameters);
    }
    return true;
}
