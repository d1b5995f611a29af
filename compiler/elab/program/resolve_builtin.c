// Calls in a value: a named lambda, a builtin over collections, any other builtin, or a family.
#include "base/suggestion.h"
#include "elab/program/link.h"
#include "elab/program/resolve_law.h"

// Upstream computes these only outside its checked core, so they have no agreed meaning.
static const char HOST_ONLY[] =
    "alpha_dropout amax amin argmax argmin celu clamp compose cummax cummin cumprod dropout flip "
    "glu hardshrink hardsigmoid hardswish hardtanh leaky_relu neg norm prelu rrelu softmin "
    "softshrink std subst swish tanhshrink threshold var";

static const struct {
    const char *name, *rewritten;
} HOST_ONLY_REWRITES[] = {
    {"amax", "max(x)"},
    {"amin", "min(x)"},
    {"clamp", "min(max(x, low), high)"},
    {"cumprod", "exp(cumsum(log(x)))"},
    {"hardtanh", "min(max(x, -1.0), 1.0)"},
    {"neg", "-x"},
    {"norm", "sqrt(sum(square(x)))"},
    {"softmin", "softmax(-x)"},
    {"swish", "silu(x)"},
    {"tanhshrink", "x - tanh(x)"},
};

static const char COLLECTION_BUILTINS[] = "length map logsumexp_over fold";

static bool is_primitive(const char *text) {
    Primitive primitive = PRIMITIVE_ADD;
    return primitive_find(text, 1, ELEMENT_REAL, &primitive) &&
           (int)primitive < PRIMITIVE_FIRST_INTERNAL;
}

bool resolve_is_builtin(const char *text) {
    return text_among(text, COLLECTION_BUILTINS) || is_primitive(text);
}

static Expression *resolve_collection(Resolver *resolver, const Syntax *call) {
    const char *name = call->call.name->text;
    ExpressionKind kind = text_equal(name, "length") ? EXPRESSION_LENGTH
                          : text_equal(name, "fold") ? EXPRESSION_FOLD
                                                     : EXPRESSION_MAP;
    size_t count = kind == EXPRESSION_LENGTH ? 1 : kind == EXPRESSION_MAP ? 2 : 3;
    if (!resolve_count_fits(resolver, call->call.name, "argument", count,
                            syntax_count(call->call.arguments))) {
        return NULL;
    }
    Syntax *const *arguments = call->call.arguments->items;
    Expression *built = expression_make(resolver, kind, call->span, count);
    built->operands.items[0] = resolve_value(resolver, arguments[0]);
    if (kind == EXPRESSION_LENGTH) {
        return built;
    }
    if (kind == EXPRESSION_FOLD) {
        Name *binders[2] = {NULL, NULL};
        built->operands.items[1] = resolve_value(resolver, arguments[1]);
        built->operands.items[2] = resolve_lambda(resolver, arguments[2], binders, 2);
        built->state = binders[0];
        built->name = binders[1];
    } else {
        built->operands.items[1] = resolve_lambda(resolver, arguments[1], &built->name, 1);
    }
    if (built->name == NULL) {
        return NULL;
    }
    return text_equal(name, "logsumexp_over")
               ? expression_of_builtin(resolver, name, (Expressions){&built, 1}, call->span)
               : built;
}

static void refuse_host_only(Resolver *resolver, const Syntax *name) {
    const char *advice = "";
    for (size_t i = 0; i < COUNT_OF(HOST_ONLY_REWRITES); i++) {
        if (text_equal(HOST_ONLY_REWRITES[i].name, name->text)) {
            advice = text_format(resolver->arena, "; write `%s`", HOST_ONLY_REWRITES[i].rewritten);
        }
    }
    diagnose_error(resolver->diagnostics, name->span, "builtin-host-only",
                   "`%s` has no meaning in a checked program%s", name->text, advice);
}

static void report_unknown(Resolver *resolver, const Syntax *name) {
    Suggestion suggestion = {.typed = name->text};
    suggestion_offer_words(resolver->arena, &suggestion, COLLECTION_BUILTINS);
    for (size_t i = 0; i < PRIMITIVE_FIRST_INTERNAL; i++) {
        suggestion_offer(&suggestion, primitive_info(i)->spelling);
    }
    law_offer_names(&suggestion);
    diagnose_error(resolver->diagnostics, name->span, "unknown-function",
                   "there is no builtin, family or lambda `%s`%s", name->text,
                   suggestion_hint(resolver->arena, &suggestion));
}

static void refuse_call(Resolver *resolver, const Syntax *name) {
    const char *text = name->text;
    if (text_among(text, HOST_ONLY)) {
        refuse_host_only(resolver, name);
    } else if (text_equal(text, "filter")) {
        diagnose_error(resolver->diagnostics, name->span, "builtin-dynamic-shape",
                       "the length that `filter` gives is not known before a run; keep every "
                       "entry and mask with `select`");
    } else if (text_equal(text, "GP")) {
        resolve_family(resolver, name);
    } else if (text_equal(text, "parse")) {
        diagnose_error(resolver->diagnostics, name->span, "parse-form",
                       "`parse` must be the whole of a program's `let`; a computation calls the "
                       "deduction's `__run`");
    } else if (text_equal(text, "traverse") || resolve_find_program(resolver, text) != NULL ||
               core_lookup(resolver->program->declarations, SPACE_COMPUTATION, text) != NULL) {
        diagnose_error(resolver->diagnostics, name->span, "call-in-value",
                       "`%s` is run by a step of its own: `let result <- %s(...)`", text, text);
    } else if (!resolve_excuse(resolver, text, name->span)) {
        report_unknown(resolver, name);
    }
}

static Expression *resolve_callee(Resolver *resolver, const Syntax *call) {
    const char *text = call->call.name->text;
    const Name *bound = resolve_lookup(resolver, text);
    if (bound != NULL && bound->kind == NAME_LAMBDA && !bound->has_ended) {
        return resolve_application(resolver, bound, call);
    }
    const Morphism *morphism = resolve_find_morphism(resolver, text);
    if (morphism != NULL && morphism->kind == MORPHISM_FUNCTION &&
        resolve_is_in_program(resolver)) {
        return link_call(resolver, morphism, call);
    }
    if (text_among(text, COLLECTION_BUILTINS)) {
        return resolve_collection(resolver, call);
    }
    if (text_equal(text, "site")) {
        return resolve_site(resolver, call);
    }
    if (law_is_combinator(text)) {
        return resolve_law_value(resolver, call);
    }
    if (is_primitive(text)) {
        return expression_of_builtin(resolver, text, resolve_values(resolver, call->call.arguments),
                                     call->span);
    }
    const Family *family = family_find(text);
    if (family == NULL) {
        if (bound == NULL || !bound->has_failed) {
            refuse_call(resolver, call->call.name);
        }
        return NULL;
    }
    Expression *built = expression_make(resolver, EXPRESSION_DISTRIBUTION, call->span, 0);
    built->family = resolve_positional_variant(family, syntax_count(call->call.arguments));
    built->operands = resolve_values(resolver, call->call.arguments);
    return built;
}

Expression *resolve_function_call(Resolver *resolver, const Syntax *call) {
    Expression *resolved = resolve_callee(resolver, call);
    return resolved != NULL ? resolved : expression_failed(resolver, call->span);
}
