// Programs. A name that one leaves free is the same binding as that name in each program that draws
// from it, scans it or calls it.
#include <string.h>

#include "migrate/rename/resolver.h"

// Aliases and products of a domain. Past that, the gate refuses what is missed.
enum { MOST_FOLLOWED = 1000 };

static Binding *bind_name(Resolver *resolver, const Syntax *name, const char *noun,
                          const Syntax *step) {
    Binding *binding = binding_make(resolver, name->text, name->span, noun);
    binding->syntax = step;
    map_put(resolver->arena, &resolver->free->by_name, name->text, binding);
    return mention_add(resolver, name, binding);
}

void share_name(Resolver *resolver, Binding *name) {
    if (name != NULL) {
        binding_join(free_name(resolver, name->name, name->span), name);
    }
}

static void note_seen(const Resolver *resolver, Binding *input) {
    VECTOR_PUSH(resolver->arena, &resolver->free->seen, input);
}

void share_inputs(Resolver *resolver, const Binding *callee, size_t given) {
    const Free *free = callee != NULL ? callee->free : NULL;
    if (resolver->free == NULL || free == NULL || free->computation == NULL) {
        return;
    }
    for (size_t i = given; i < free->computation->parameters.count; i++) {
        const QiecParameter *parameter = &free->computation->parameters.items[i];
        Binding *input = map_get(&free->by_name, parameter->variable->name);
        share_name(resolver, input);
        if (input != NULL && parameter->role == ROLE_OBSERVATION) {
            note_seen(resolver, input);
        }
    }
}

// Draws

void walk_argument(Resolver *resolver, const Syntax *argument) {
    if (argument->kind == SYNTAX_PAIR) {
        walk_argument(resolver, argument->pair.value);
    } else if (argument->kind == SYNTAX_CALL) {
        for (size_t i = 0; i < syntax_count(argument->call.arguments); i++) {
            if (!is_bijector(argument, i)) {
                walk_argument(resolver, argument->call.arguments->items[i]);
            }
        }
    } else if (argument->kind == SYNTAX_ARRAY) {
        SYNTAX_EACH (item, argument) {
            walk_argument(resolver, item);
        }
    } else if (argument->kind != SYNTAX_NAME || !text_among(argument->text, "true false")) {
        walk_value(resolver, argument);
    }
}

static void walk_options(Resolver *resolver, const Syntax *options) {
    SYNTAX_EACH (option, options) {
        const char *key = option->pair.name->text;
        if (text_among(key, "over iid_over")) {
            walk_object(resolver, option->pair.value);
        } else if (!text_equal(key, "reduction")) {
            walk_value(resolver, option->pair.value);
        }
    }
}

// Bare parameters that get no arguments are free, like any other names.
static void share_drawn(Resolver *resolver, const Binding *callee, bool has_arguments) {
    if (callee == NULL || callee->free == NULL) {
        return;
    }
    bool is_program = callee->syntax->kind == SYNTAX_PROGRAM;
    VECTOR_EACH (name, &callee->free->unbound) {
        bool is_own = is_program && (*name)->syntax != NULL;
        if (!is_own) {
            share_name(resolver, *name);
        }
    }
    SYNTAX_EACH (parameter,
                 is_program && !has_arguments ? callee->syntax->program.parameters : NULL) {
        if (parameter->kind == SYNTAX_NAME) {
            share_name(resolver, map_get(&callee->free->by_name, parameter->text));
        }
    }
}

// A morphism that is passed to a template is drawn from inside it, and so sees its names first.
static void share_passed(Resolver *resolver, const Binding *template, const Binding *passed) {
    if (passed == NULL || passed->free == NULL) {
        return;
    }
    VECTOR_EACH (name, &passed->free->unbound) {
        Binding *inner = template != NULL && template->free != NULL
                             ? map_get(&template->free->by_name, (*name)->name)
                             : NULL;
        if ((*name)->syntax == NULL && inner != NULL) {
            binding_join(inner, *name);
        } else if ((*name)->syntax == NULL) {
            share_name(resolver, *name);
        }
    }
}

void walk_static_argument(Resolver *resolver, const Binding *template, size_t position,
                          const Syntax *argument) {
    const Syntax *statics =
        template != NULL && template->syntax != NULL && template->syntax->kind == SYNTAX_PROGRAM
            ? template->syntax->program.statics
            : NULL;
    bool takes_morphism = statics != NULL && position < statics->count &&
                          statics->items[position]->pair.value->kind == SYNTAX_APPLIED;
    if (!takes_morphism || argument->kind != SYNTAX_NAME ||
        names_find(resolver, NAMES_STATIC, argument->text) != NULL) {
        walk_object(resolver, argument);
        return;
    }
    share_passed(resolver, template, names_refer(resolver, NAMES_CALLABLE, argument));
}

static void walk_draw(Resolver *resolver, const Syntax *step) {
    const Syntax *name = step->draw.callee;
    Binding *parameter = names_find(resolver, NAMES_STATIC, name->text);
    bool is_parameter = parameter != NULL && parameter->syntax->kind == SYNTAX_APPLIED;
    const Binding *callee =
        names_refer(resolver, is_parameter ? NAMES_STATIC : NAMES_CALLABLE, name);
    bool has_arguments = syntax_count(step->draw.arguments) > 0;
    walk_object(resolver, step->draw.annotation);
    walk_argument(resolver, &(Syntax){SYNTAX_CALL, .call = {step->draw.callee,
                                                            .arguments = step->draw.arguments}});
    for (size_t i = 0; i < syntax_count(step->draw.statics); i++) {
        walk_static_argument(resolver, callee, i, step->draw.statics->items[i]);
    }
    share_drawn(resolver, callee, has_arguments);
    walk_options(resolver, step->draw.options);
}

// Steps

static void walk_steps(Resolver *resolver, const Syntax *steps) {
    SYNTAX_EACH (step, steps) {
        if (step->kind == SYNTAX_LET || step->kind == SYNTAX_SCORE || step->kind == SYNTAX_BIND) {
            (step->kind == SYNTAX_BIND ? walk_action : walk_value)(resolver, step->binding.value);
            bind_name(resolver, step->binding.name, step->kind == SYNTAX_SCORE ? "score" : "let",
                      step);
            continue;
        }
        const Syntax *pattern = step->draw.pattern;
        walk_draw(resolver, step);
        if (step->kind == SYNTAX_OBSERVE) {
            // A sub-program keeps what it observes to itself, as if a step bound it.
            Binding *seen = read_name(resolver, pattern);
            seen->syntax = seen->syntax != NULL ? seen->syntax : step;
            note_seen(resolver, seen);
        } else if (pattern->kind == SYNTAX_NAME) {
            bind_name(resolver, pattern, step->kind == SYNTAX_SAMPLE ? "site" : "latent", step);
        }
        SYNTAX_EACH (name, pattern->kind == SYNTAX_TUPLE ? pattern : NULL) {
            bind_name(resolver, name, "site", step);
        }
        walk_steps(resolver, step->draw.body);
    }
}

// Names that are made from others

static void derive(Binding *binding, Derivation derivation) {
    Derivation *own = &binding_root(binding)->derivation;
    *own = own->source == NULL || (own->is_loose && !derivation.is_loose) ? derivation : *own;
}

// Each `Real` factor of the domain is an input, named after its object. So is a finite one that a
// kernel or a scan reads.
static void name_factors(Resolver *resolver, const Syntax *domain, size_t *budget) {
    if (*budget == 0) {
        return;
    }
    --*budget;
    if (domain->kind == SYNTAX_BINARY) {
        name_factors(resolver, domain->binary.left, budget);
        name_factors(resolver, domain->binary.right, budget);
    }
    Binding *object =
        domain->kind == SYNTAX_NAME ? names_find(resolver, NAMES_OBJECT, domain->text) : NULL;
    const Syntax *value = object != NULL ? object->syntax->object.value : NULL;
    if (value != NULL && (value->kind == SYNTAX_NAME || value->kind == SYNTAX_BINARY)) {
        name_factors(resolver, value, budget);
    } else if (value != NULL) {
        const char *name = text_lower(resolver->arena, object->name);
        Binding *input = map_get(&resolver->free->by_name, name);
        if (input != NULL && input->is_mentioned_only) {
            derive(input, (Derivation){object, .is_lowered = true,
                                       .is_loose = value->kind != SYNTAX_SPACE ||
                                                   !text_equal(value->text, "Real")});
        }
    }
}

static bool names_weights(const char *rest) {
    return strstr(rest, "_param_") != NULL || text_ends_with(rest, "_scan_init");
}

// An input may be a morphism's weights, `f_param_bias`, or an argument of a site's, `x_loc`.
static void derive_input(Resolver *resolver, Binding *input) {
    static const char ARGUMENTS[] = "_loc _covariance_matrix _row_covariance _col_covariance";
    for (const char *rest = strchr(input->name, '_'); rest != NULL; rest = strchr(rest + 1, '_')) {
        bool is_weight = names_weights(rest);
        if (!is_weight && !text_among(rest, ARGUMENTS)) {
            continue;
        }
        const char *start = text_copy(resolver->arena, input->name, (size_t)(rest - input->name));
        Binding *source = is_weight ? names_find(resolver, NAMES_CALLABLE, start)
                                    : map_get(&resolver->free->by_name, start);
        if (source != NULL) {
            derive(input, (Derivation){source, .is_loose = true});
        }
    }
}

// The program

static void walk_header(Resolver *resolver, const Syntax *program) {
    SYNTAX_EACH (parameter, program->program.statics) {
        const Syntax *sort = parameter->pair.value;
        names_declare(resolver, NAMES_STATIC, parameter->pair.name, "static parameter", sort);
    }
    SYNTAX_EACH (parameter, program->program.statics) {
        const Syntax *sort = parameter->pair.value;
        walk_object(resolver, sort->kind == SYNTAX_APPLIED ? sort->applied.statics : NULL);
    }
    walk_object(resolver, program->program.domain);
    walk_object(resolver, program->program.codomain);
    const Binding *prior =
        names_refer(resolver, NAMES_CALLABLE, option_of(program->program.options, "posterior_of"));
    SYNTAX_EACH (parameter, program->program.parameters) {
        bool is_typed = parameter->kind == SYNTAX_PAIR;
        Binding *bound = bind_name(resolver, is_typed ? parameter->pair.name : parameter,
                                   "parameter", parameter);
        if (is_typed) {
            walk_type(resolver, parameter->pair.value);
        } else if (prior != NULL && prior->free != NULL) {
            binding_join(map_get(&prior->free->by_name, bound->name), bound);
        }
    }
}

void walk_program(Resolver *resolver, const Syntax *program) {
    const char *name = program->program.name->text;
    const Syntax *parameters = program->program.parameters;
    const Syntax *result = program->program.result;
    Free *free =
        ARENA_MAKE(resolver->arena, Free, .computation = map_get(&resolver->computations, name));
    resolver->free = free;
    walk_header(resolver, program);
    walk_steps(resolver, program->program.steps);
    if (result->kind == SYNTAX_NAME) {
        read_name(resolver, result);
    }
    SYNTAX_EACH (part, result->kind == SYNTAX_TUPLE ? result : NULL) {
        read_name(resolver, part->kind == SYNTAX_PAIR ? part->pair.value : part);
    }
    if (syntax_count(parameters) == 0 || parameters->items[0]->kind == SYNTAX_PAIR) {
        name_factors(resolver, program->program.domain, &(size_t){MOST_FOLLOWED});
    }
    VECTOR_EACH (input, &free->unbound) {
        derive_input(resolver, *input);
    }
    ((Binding *)map_get(&resolver->spaces[NAMES_CALLABLE], name))->free = free;
}
