// A `morphism` declaration. Its role says which sides, options and initializer it takes.
#include "elab/morphism/checker.h"

static const Morphism *make_declared(Declarations *declarations, const Declared *declared,
                                     MorphismKind kind, const CompositionRule *rule) {
    return morphism_make(declarations, (Morphism){.kind = kind,
                                                  .domain = side_of(declared->domain),
                                                  .codomain = side_of(declared->codomain),
                                                  .rule = rule,
                                                  .declared = declared});
}

static bool sides_suit(Declarations *declarations, const Declared *declared, bool domain_suits,
                       bool codomain_suits, const char *wanted) {
    const Syntax *syntax = declared->syntax;
    if (!domain_suits || !codomain_suits) {
        diagnose_error(declarations->diagnostics,
                       (domain_suits ? syntax->morphism.codomain : syntax->morphism.domain)->span,
                       "morphism-side", "%s, but this is `%s`", wanted,
                       arrow_text(declarations->arena, side_of(declared->domain),
                                  side_of(declared->codomain)));
    }
    return domain_suits && codomain_suits;
}

static bool is_between_finite(Declarations *declarations, const Declared *declared,
                              const char *noun) {
    return sides_suit(declarations, declared, side_is_discrete(side_of(declared->domain)),
                      side_is_discrete(side_of(declared->codomain)),
                      text_format(declarations->arena, "%s goes between finite objects", noun));
}

static bool is_space(const Object *object) {
    return side_is_continuous(side_of(object));
}

static const Morphism *read_kernel(Declarations *declarations, Declared *declared) {
    const Syntax *syntax = declared->syntax;
    if (syntax->morphism.distribution != NULL || syntax->morphism.value != NULL) {
        return kernel_read(declarations, declared)
                   ? make_declared(declarations, declared, MORPHISM_KERNEL, NULL)
                   : NULL;
    }
    return is_between_finite(declarations, declared, "a kernel without `~ Family`") &&
                   settings_absent(declarations, syntax->morphism.options,
                                   KERNEL_NETWORK_OPTIONS " " KERNEL_PROCESS_OPTIONS,
                                   "on a kernel without `~ Family`")
               ? make_declared(declarations, declared, MORPHISM_STOCHASTIC,
                               composition_built_in("markov"))
               : NULL;
}

// `scale` and `init` say where an optimiser starts, and so do not affect a density.
static const Morphism *read_parameter(Declarations *declarations, Declared *declared) {
    const Syntax *options = declared->syntax->morphism.options;
    const CompositionRule *rule = morphisms_of(declarations)->rule;
    declared->prior = declared->syntax->morphism.distribution;
    bool fits =
        is_between_finite(declarations, declared, "a parameter") &&
        setting_positive(declarations, options_find(options, "scale"), &(double){0}) &&
        setting_word(declarations, options_find(options, "init"), "auto", &(const char *){0}) &&
        (declared->prior == NULL || fragment_check_prior(declarations, declared->prior));
    return fits && rule != NULL ? make_declared(declarations, declared, MORPHISM_PARAMETER, rule)
                                : NULL;
}

static const Morphism *read_embedding(Declarations *declarations, Declared *declared) {
    if (!sides_suit(declarations, declared, declared->domain->kind == OBJECT_FINITE,
                    is_space(declared->codomain),
                    "an embedding goes from one finite object to a continuous one")) {
        return NULL;
    }
    declared->family = family_find("Normal");
    declared->heads = heads_find(&declared->family);
    declared->network = network_read(declarations, declared, false);
    return make_declared(declarations, declared, MORPHISM_EMBED, NULL);
}

static const Morphism *read_function(Declarations *declarations, Declared *declared) {
    if (sides_suit(declarations, declared, is_space(declared->domain),
                   is_space(declared->codomain) && declared->codomain->kind != OBJECT_PRODUCT,
                   "a function goes from continuous objects to one continuous object")) {
        declared->network = network_read(declarations, declared, true);
    }
    return declared->network != NULL
               ? make_declared(declarations, declared, MORPHISM_FUNCTION, NULL)
               : NULL;
}

static const Morphism *read_discretization(Declarations *declarations, Declared *declared) {
    Arena *arena = declarations->arena;
    const Syntax *syntax = declared->syntax;
    int64_t bins = 0;
    if (!sides_suit(declarations, declared, is_space(declared->domain), true,
                    "`role=discretize` starts from a continuous object") ||
        !setting_count(declarations, options_find(syntax->morphism.options, "bins"), &bins)) {
        return NULL;
    }
    if (bins == 0) {
        diagnose_error(declarations->diagnostics, syntax->morphism.options->span, "missing-option",
                       "`role=discretize` needs the number of its bins, as in `bins=8`");
        return NULL;
    }
    if (declared->codomain->kind != OBJECT_FINITE || declared->codomain->axis->size != bins) {
        diagnose_warning(declarations->diagnostics, syntax->morphism.codomain->span, "side-ignored",
                         "the bins make the codomain `FinSet %lld`, and not this", (long long)bins);
        declared->codomain =
            object_make(arena, OBJECT_FINITE, NULL, qiec_axis_unnamed(arena, bins));
    }
    return make_declared(declarations, declared, MORPHISM_DISCRETIZE, NULL);
}

// The same morphism, with the same weights, under the `over` and `iid` of its new name.
static const Morphism *with_axes(Declarations *declarations, const Morphism *value,
                                 const Declared *alias) {
    if (!morphism_is_declared(value)) {
        diagnose_warning(declarations->diagnostics, alias->syntax->morphism.options->span,
                         "option-ignored",
                         "`over` and `iid` apply to one declared morphism, which this is not");
        return value;
    }
    Declared *declared = arena_copy(declarations->arena, value->declared, 1, sizeof *declared);
    declared->over = alias->over;
    declared->iid = alias->iid;
    Morphism *copy = arena_copy(declarations->arena, value, 1, sizeof *value);
    copy->declared = declared;
    return copy;
}

static const Morphism *read_alias(Declarations *declarations, Declared *declared) {
    const Syntax *syntax = declared->syntax;
    const Morphism *value = morphism_check(declarations, syntax->morphism.value);
    if (value != NULL && (!side_fits(value->domain, side_of(declared->domain)) ||
                          !side_fits(value->codomain, side_of(declared->codomain)))) {
        diagnose_warning(declarations->diagnostics,
                         span_join(syntax->morphism.domain->span, syntax->morphism.codomain->span),
                         "side-ignored", "this keeps the sides of its expression, `%s`",
                         arrow_text(declarations->arena, value->domain, value->codomain));
    }
    return value != NULL && declared->over.rank + declared->iid.rank > 0
               ? with_axes(declarations, value, declared)
               : value;
}

static const Morphism *read_observed(Declarations *declarations, Declared *declared) {
    Arena *arena = declarations->arena;
    const Syntax *initializer = declared->syntax->morphism.value;
    Side domain = side_of(declared->domain);
    Side codomain = side_of(declared->codomain);
    const Morphism *value = is_between_finite(declarations, declared, "an observed morphism")
                                ? morphism_check_tensor(declarations, initializer, "role=observed")
                                : NULL;
    if (value == NULL ||
        (side_equal(value->domain, domain) && side_equal(value->codomain, codomain))) {
        return value;
    }
    if (!morphism_sizes_fit(declarations, initializer->span, value, domain, codomain)) {
        return NULL;
    }
    return morphism_make(declarations, (Morphism){.kind = MORPHISM_RESHAPE,
                                                  .span = initializer->span,
                                                  .domain = domain,
                                                  .codomain = codomain,
                                                  .rule = value->rule,
                                                  .parts = morphism_list_of(arena, value)});
}

typedef enum { TAKES_NOTHING, TAKES_FAMILY, TAKES_PRIOR, NEEDS_EXPRESSION } Initializer;

typedef struct {
    const char *name, *options;
    Initializer initializer;
    const Morphism *(*read)(Declarations *declarations, Declared *declared);
} Role;

static const Role ROLES[] = {
    {"kernel", "role replicate over iid " KERNEL_NETWORK_OPTIONS " " KERNEL_PROCESS_OPTIONS,
     TAKES_FAMILY, read_kernel},
    {"parameter", "role replicate over iid scale init", TAKES_PRIOR, read_parameter},
    {"embed", "role replicate", TAKES_NOTHING, read_embedding},
    {"function", "role replicate param_source activation output heads causal weights prior_scale",
     TAKES_NOTHING, read_function},
    {"discretize", "role replicate bins", TAKES_NOTHING, read_discretization},
    {"let", "role replicate over iid", NEEDS_EXPRESSION, read_alias},
    {"observed", "role replicate", NEEDS_EXPRESSION, read_observed},
};

static const Role *find_role(Declarations *declarations, const Syntax *value) {
    if (syntax_is_word(value, "latent")) {
        diagnose_error(declarations->diagnostics, value->span, "old-syntax",
                       "this is the syntax of releases before 0.63; write `role=parameter`");
        return NULL;
    }
    const char *name = "kernel";
    if (!setting_word(declarations, value,
                      "kernel parameter embed function discretize let observed", &name)) {
        return NULL;
    }
    const Role *role = ROLES;
    while (!text_equal(role->name, name)) {
        role++;
    }
    return role;
}

static bool options_suit(Declarations *declarations, const Syntax *options, const Role *role) {
    SYNTAX_EACH (option, options) {
        const Syntax *key = option->pair.name;
        for (size_t i = 0; i < COUNT_OF(ROLES) && !text_among(key->text, role->options); i++) {
            if (text_among(key->text, ROLES[i].options)) {
                diagnose_error(declarations->diagnostics, key->span, "unknown-option",
                               "`role=%s` has no option `%s`; that belongs to `role=%s`",
                               role->name, key->text, ROLES[i].name);
                return false;
            }
        }
    }
    return options_check(declarations, options, role->name, role->options);
}

static bool initializer_suits(Declarations *declarations, const Syntax *syntax, const Role *role) {
    const Syntax *value = syntax->morphism.value;
    const Syntax *given = value != NULL ? value : syntax->morphism.distribution;
    const char *fault = NULL;
    if (role->initializer == TAKES_NOTHING && given != NULL) {
        fault = "takes nothing after `~`";
    } else if (role->initializer == TAKES_PRIOR && value != NULL) {
        fault = "takes only a prior after `~`, as in `Normal(loc=0.0, scale=1.0)`";
    } else if (role->initializer == NEEDS_EXPRESSION && value == NULL) {
        fault = "needs a morphism after `~`, as in `f >> g` or `from_data(\"key\")`";
    }
    if (fault != NULL) {
        diagnose_error(declarations->diagnostics,
                       (given != NULL ? given : syntax->morphism.options)->span,
                       "morphism-initializer", "`role=%s` %s", role->name, fault);
    }
    return fault == NULL;
}

const Morphism *role_read(Declarations *declarations, const Syntax *syntax) {
    const Syntax *options = syntax->morphism.options;
    Declared *declared = ARENA_MAKE(declarations->arena, Declared, .syntax = syntax);
    declared->domain = object_resolve(declarations, &(Map){0}, syntax->morphism.domain);
    declared->codomain = object_resolve(declarations, &(Map){0}, syntax->morphism.codomain);
    const Role *role = find_role(declarations, options_find(options, "role"));
    bool fits = role != NULL && kernel_lacks_keywords(declarations, syntax) &&
                options_suit(declarations, options, role) &&
                initializer_suits(declarations, syntax, role) && declared->domain != NULL &&
                declared->codomain != NULL && role_read_axes(declarations, declared);
    return fits ? role->read(declarations, declared) : NULL;
}
