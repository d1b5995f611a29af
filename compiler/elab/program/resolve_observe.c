// `observe`: what it sees, and its options.
#include "elab/program/resolve.h"

const char *const OBSERVE_OPTION_NAMES[OBSERVE_OPTION_COUNT] = {
    [OPTION_TRUNC_LOWER] = "trunc_lower",
    [OPTION_TRUNC_UPPER] = "trunc_upper",
    [OPTION_CENS] = "cens",
    [OPTION_CENS_UPPER] = "cens_upper",
    [OPTION_WEIGHTS] = "weights",
};

// An input may be observed once. A sub-program's parameter observes whatever was passed for it.
static bool resolve_seen(Resolver *resolver, const Syntax *pattern, WrittenObserve *observe) {
    Frame *frame = resolver->frame;
    Name *name = map_get(&frame->names, pattern->text);
    if (name == NULL) {
        name = resolve_bind(resolver, pattern, NAME_FREE);
    } else if (name->has_failed) {
        return false;
    }
    if (name_is_input(name) && !name->is_observed) {
        name->is_observed = true;
        resolve_note_observed(resolver, name);
        observe->label = name->text;
    } else if (frame->caller != NULL && name->kind != NAME_LAMBDA && !name->has_ended) {
        observe->label = text_format(resolver->arena, "%s%s", frame->prefix, pattern->text);
        name->is_read = true;
    } else {
        diagnose_error(resolver->diagnostics, pattern->span, "observe-bound-name",
                       "`%s` is already %s, and only data can be observed, once", pattern->text,
                       name->is_observed ? "observed" : "bound by a step");
        return false;
    }
    observe->seen = expression_make(resolver, EXPRESSION_NAME, pattern->span, 0);
    observe->seen->name = name;
    return true;
}

static bool resolve_observe_option(Resolver *resolver, const Syntax *option,
                                   WrittenObserve *observe) {
    const char *key = option->pair.name->text;
    const Syntax *value = option->pair.value;
    if (text_equal(key, "via")) {
        const Syntax *maps = options_names(resolver->program->declarations, value);
        observe->via = resolve_values(resolver, maps);
        return maps != NULL;
    }
    for (size_t i = 0; i < OBSERVE_OPTION_COUNT; i++) {
        if (!text_equal(key, OBSERVE_OPTION_NAMES[i])) {
            continue;
        }
        if (value->kind != SYNTAX_NAME && !syntax_is_number(value)) {
            diagnose_error(resolver->diagnostics, value->span, "option-value",
                           "`%s` takes a number or a name", key);
            return false;
        }
        observe->options[i] = resolve_value(resolver, value);
        observe->option_order[observe->option_count++] = i;
    }
    return true;
}

static bool resolve_observe_options(Resolver *resolver, const Syntax *options,
                                    WrittenObserve *observe) {
    SYNTAX_EACH (option, options) {
        if (!resolve_observe_option(resolver, option, observe)) {
            return false;
        }
    }
    return true;
}

bool resolve_observation(Resolver *resolver, const Syntax *step, WrittenObserve *observe) {
    bool resolved = resolve_seen(resolver, step->draw.pattern, observe) &&
                    resolve_observe_options(resolver, step->draw.options, observe);
    if (resolved) {
        resolve_add_step(resolver, STEP_OBSERVE, step, NULL)->observe = observe;
    }
    return resolved;
}

void resolve_observe(Resolver *resolver, const Syntax *step) {
    const Syntax *callee = step->draw.callee;
    if (resolve_find_program(resolver, callee->text) != NULL) {
        diagnose_error(resolver->diagnostics, callee->span, "observe-program",
                       "a program has no density to observe under; `sample` from one that "
                       "observes its parameter");
        resolve_bind_failed(resolver, step->draw.pattern);
        return;
    }
    WrittenObserve *observe = ARENA_NEW(resolver->arena, WrittenObserve);
    if (!resolve_draw(resolver, step, &observe->draw) ||
        !resolve_observation(resolver, step, observe)) {
        resolve_bind_failed(resolver, step->draw.pattern);
    }
}
