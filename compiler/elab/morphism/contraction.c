// Contractions, which multiply several tensors and reduce some of their axes, and calls of them.
#include "elab/morphism/checker.h"

static bool read_sides(Declarations *declarations, const Syntax *domain, const Syntax *codomain,
                       Wired *wired) {
    return side_resolve_discrete(declarations, domain, "a contraction", &wired->domain) &&
           side_resolve_discrete(declarations, codomain, "a contraction", &wired->codomain);
}

static bool read_inputs(Declarations *declarations, const Syntax *inputs,
                        Contraction *contraction) {
    Map names = {0};
    SYNTAX_EACH (input, inputs) {
        const Syntax *name = input->pair.name;
        const Syntax *arrow = input->pair.value;
        if (map_get(&names, name->text) != NULL) {
            diagnose_error(declarations->diagnostics, name->span, "repeated-name",
                           "two inputs are called `%s`", name->text);
            return false;
        }
        map_put(declarations->arena, &names, name->text, name);
        Wired wired = {0};
        if (!read_sides(declarations, arrow->binary.left, arrow->binary.right, &wired)) {
            return false;
        }
        VECTOR_PUSH(declarations->arena, &contraction->inputs, wired);
    }
    return true;
}

static const CompositionRule *read_rule(Declarations *declarations, const Syntax *syntax) {
    const Syntax *rule = options_find(syntax->contraction.options, "rule");
    if (rule == NULL) {
        diagnose_error(declarations->diagnostics, syntax->contraction.name->span, "missing-option",
                       "a contraction needs a built-in rule, as in `[rule=real]`");
    } else if (rule->kind != SYNTAX_NAME) {
        diagnose_error(declarations->diagnostics, rule->span, "option-value",
                       "this must be the name of a built-in rule");
    } else {
        return composition_resolve(declarations, rule);
    }
    return NULL;
}

static const Contraction *read_contraction(Declarations *declarations, const Syntax *syntax) {
    Contraction *contraction = ARENA_NEW(declarations->arena, Contraction);
    if (!read_inputs(declarations, syntax->contraction.inputs, contraction) ||
        !read_sides(declarations, syntax->contraction.domain, syntax->contraction.codomain,
                    &contraction->output) ||
        !options_check(declarations, syntax->contraction.options, "contraction",
                       "rule wiring share")) {
        return NULL;
    }
    contraction->rule = read_rule(declarations, syntax);
    return contraction->rule != NULL && wiring_read(declarations, syntax, contraction) ? contraction
                                                                                       : NULL;
}

void declare_contraction(Declarations *declarations, const Syntax *syntax) {
    const Syntax *name = syntax->contraction.name;
    const Contraction *contraction = read_contraction(declarations, syntax);
    if (contraction == NULL) {
        morphism_bind(declarations, name, "contraction", NULL);
    } else if (declarations_claim(declarations, name, "contraction")) {
        map_put(declarations->arena, &morphisms_of(declarations)->contractions, name->text,
                contraction);
    }
}

// An argument is read at the sides of its input, whatever its own objects and rule are.
const Morphism *contraction_call(Declarations *declarations, const Contraction *contraction,
                                 const Syntax *call) {
    Arena *arena = declarations->arena;
    const Syntax *name = call->call.name;
    if (!morphism_count_fits(declarations, name, "static argument", 0,
                             syntax_count(call->call.statics)) ||
        !morphism_count_fits(declarations, name, "argument", contraction->inputs.count,
                             syntax_count(call->call.arguments))) {
        return NULL;
    }
    Morphism made = {.kind = MORPHISM_CONTRACTION,
                     .span = call->span,
                     .domain = contraction->output.domain,
                     .codomain = contraction->output.codomain,
                     .rule = contraction->rule,
                     .contraction = contraction};
    for (size_t i = 0; i < contraction->inputs.count; i++) {
        const Syntax *argument = call->call.arguments->items[i];
        const Wired *input = &contraction->inputs.items[i];
        const Morphism *given = morphism_check_tensor(declarations, argument, name->text);
        if (given == NULL || !morphism_sizes_fit(declarations, argument->span, given, input->domain,
                                                 input->codomain)) {
            return NULL;
        }
        VECTOR_PUSH(arena, &made.parts, given);
    }
    return morphism_make(declarations, made);
}
