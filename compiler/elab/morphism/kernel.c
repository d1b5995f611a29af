// Kernels with an initializer: a learned one, `~ Family`; a fixed law, `~ Family(literals)`; a GP.
#include "base/suggestion.h"
#include "elab/morphism/checker.h"

static const Kernel *read_process(Declarations *declarations, const Declared *declared) {
    const Syntax *options = declared->syntax->morphism.options;
    double length_scale = 1;
    if (!setting_positive(declarations, options_find(options, "length_scale"), &length_scale) ||
        !setting_word(declarations, options_find(options, "kernel"), "rbf", &(const char *){0})) {
        return NULL;
    }
    VECTOR_EACH (factor, &declared->domain->factors) {
        if ((*factor)->kind == OBJECT_FINITE) {
            return ARENA_MAKE(declarations->arena, Kernel, .grid = (*factor)->axis,
                              .length_scale = length_scale);
        }
    }
    diagnose_error(declarations->diagnostics, declared->syntax->morphism.domain->span, "gp-domain",
                   "a GP ranges over the first finite factor of its domain, but this has none");
    return NULL;
}

static void refuse_initializer(Declarations *declarations, const Syntax *value) {
    Diagnostics *diagnostics = declarations->diagnostics;
    const Syntax *name = syntax_head(value);
    bool is_name = name->kind == SYNTAX_NAME;
    if (is_name && fragment_is_distribution(name->text)) {
        diagnose_error(
            diagnostics, value->span, "kernel-argument",
            "`%s` needs literal arguments here; to use a name, write the call in the step",
            name->text);
    } else if (value->kind == SYNTAX_NAME && map_get(&declarations->nouns, name->text) == NULL) {
        Suggestion suggestion = {.typed = name->text};
        for (size_t i = 0; family_at(i) != NULL; i++) {
            suggestion_offer(&suggestion, family_at(i)->name);
        }
        diagnose_error(diagnostics, name->span, "unknown-family", "there is no family `%s`%s",
                       name->text, suggestion_hint(declarations->arena, &suggestion));
    } else {
        diagnose_error(diagnostics, value->span, "morphism-initializer",
                       "a kernel takes a family after `~`; for an expression, add `[role=let]`");
    }
}

static bool has_classes(Declarations *declarations, const Declared *declared) {
    const char *family = declared->family->name;
    Side codomain = side_of(declared->codomain);
    bool is_binary = text_equal(family, "Bernoulli");
    if ((!is_binary && !text_equal(family, "Categorical")) ||
        (side_is_discrete(codomain) && (!is_binary || side_size(codomain) == 2))) {
        return true;
    }
    diagnose_error(declarations->diagnostics, declared->syntax->morphism.codomain->span,
                   "morphism-side", "a %s kernel gives %s, but this is `%s`", family,
                   is_binary ? "one of two elements" : "an element of a finite object",
                   side_text(declarations->arena, codomain));
    return false;
}

static bool read_learned(Declarations *declarations, Declared *declared) {
    const Syntax *options = declared->syntax->morphism.options;
    const char *family = declared->family->name;
    // These shape only families that are never learned here, so their values go no further.
    if (!setting_count(declarations, options_find(options, "n_layers"), &(int64_t){0}) ||
        !setting_count(declarations, options_find(options, "rank"), &(int64_t){0}) ||
        !setting_positive(declarations, options_find(options, "temperature"), &(double){0}) ||
        !has_classes(declarations, declared)) {
        return false;
    }
    const Network *network = network_read(declarations, declared, false);
    declared->heads = heads_find(&declared->family);
    if (network == NULL || declared->heads != NULL) {
        declared->network = network;
        return network != NULL;
    }
    if (network->is_latent) {
        diagnose_error(declarations->diagnostics, options_find(options, "weights")->span,
                       "latent-weights", "no network gives the parameters of %s", family);
    }
    return !network->is_latent;
}

bool kernel_read(Declarations *declarations, Declared *declared) {
    const Syntax *options = declared->syntax->morphism.options;
    const Syntax *call = declared->syntax->morphism.distribution;
    const Syntax *name = call != NULL ? call->call.name : declared->syntax->morphism.value;
    bool is_process = syntax_is_word(name, "GP");
    if (!is_process &&
        !settings_absent(declarations, options, KERNEL_PROCESS_OPTIONS, "except on a GP")) {
        return false;
    }
    if (is_process || (call != NULL && syntax_count(call->call.arguments) > 0)) {
        if (settings_absent(declarations, options, KERNEL_NETWORK_OPTIONS,
                            is_process ? "on a GP" : "on a law whose arguments are given")) {
            declared->kernel = is_process ? read_process(declarations, declared)
                                          : fragment_fixed_law(declarations, call);
        }
        return declared->kernel != NULL;
    }
    declared->family = name->kind == SYNTAX_NAME ? family_find(name->text) : NULL;
    if (declared->family == NULL) {
        refuse_initializer(declarations, name);
        return false;
    }
    return read_learned(declarations, declared);
}

// Upstream takes these and ignores them, so a source that has them means something else there.
bool kernel_lacks_keywords(Declarations *declarations, const Syntax *syntax) {
    const Syntax *call = syntax->morphism.distribution;
    const Syntax *name = call != NULL ? call->call.name : syntax->morphism.value;
    if (!syntax_is_word(name, "GP")) {
        return true;
    }
    const Syntax *found = call != NULL && syntax_count(call->call.arguments) > 0
                              ? call->call.arguments->items[0]
                              : NULL;
    SYNTAX_EACH (option, syntax->morphism.options) {
        bool is_keyword = text_equal(option->pair.name->text, "amplitude");
        found = found == NULL && is_keyword ? option : found;
    }
    if (found != NULL) {
        diagnose_error(
            declarations->diagnostics, found->span, "gp-keywords",
            "a GP is written bare, as `[length_scale=2.0] ~ GP`, and has an amplitude of 1; "
            "for another, build the covariance in a `let` and draw from MultivariateNormal");
    }
    return found == NULL;
}
