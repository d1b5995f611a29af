// `chart_fold(lex=l, binary=b, unary=u, start=k)`: the inside algorithm over three tensors.
#include <stdlib.h>

#include "elab/morphism/checker.h"

// The tensor that the key gives, or NULL.
static const Morphism *read_tensor(Declarations *declarations, const Syntax *call,
                                   const char *key) {
    const Syntax *value = options_find(call->call.arguments, key);
    if (value == NULL) {
        diagnose_error(declarations->diagnostics, call->call.name->span, "missing-option",
                       "`chart_fold` needs `%s=...`", key);
    } else if (value->kind == SYNTAX_INTEGER) {
        diagnose_error(declarations->diagnostics, value->span, "option-value",
                       "`%s` takes a morphism", key);
    } else {
        return morphism_check_tensor(declarations, value, "chart_fold");
    }
    return NULL;
}

// A rule rewrites one category as `count` of them.
static bool add_rule(Declarations *declarations, const Syntax *call, const char *key, size_t count,
                     Morphism *chart) {
    Arena *arena = declarations->arena;
    const Morphism *rule = read_tensor(declarations, call, key);
    Side categories = chart->parts.items[0]->domain;
    Side children = categories;
    if (rule == NULL ||
        (count == 2 && !side_append(declarations, call->span, &children, categories))) {
        return false;
    }
    if (!side_equal(rule->domain, categories) || !side_equal(rule->codomain, children)) {
        diagnose_error(declarations->diagnostics, options_find(call->call.arguments, key)->span,
                       "chart-sides",
                       "`lex` starts from `%s`, so `%s` must be `%s`, but it is `%s`",
                       side_text(arena, categories), key, arrow_text(arena, categories, children),
                       arrow_text(arena, rule->domain, rule->codomain));
        return false;
    }
    VECTOR_PUSH(arena, &chart->parts, rule);
    return true;
}

static bool read_start(Declarations *declarations, const Syntax *value, Morphism *chart) {
    int64_t size = side_element_count(chart->parts.items[0]->domain);
    if (value == NULL) {
        return true;
    }
    if (value->kind == SYNTAX_NAME) {
        diagnose_warning(declarations->diagnostics, value->span, "option-ignored",
                         "any name for `start` means category 0; give its position instead");
        return true;
    }
    chart->start = value->kind == SYNTAX_INTEGER ? strtoll(value->text, NULL, 10) : -1;
    if (chart->start < 0 || (size > 0 && chart->start >= size)) {
        diagnose_error(declarations->diagnostics, value->span, "option-value",
                       "`start` is a position in `%s`, counted from 0",
                       side_text(declarations->arena, chart->parts.items[0]->domain));
        return false;
    }
    return true;
}

// Its domain is that of one token. `depth` and `effect_depth` mean nothing, as upstream.
const Morphism *morphism_check_chart(Declarations *declarations, const Syntax *call) {
    const Syntax *arguments = call->call.arguments;
    const Morphism *lexicon = read_tensor(declarations, call, "lex");
    if (lexicon == NULL) {
        return NULL;
    }
    Morphism chart = {.kind = MORPHISM_CHART,
                      .span = call->span,
                      .domain = lexicon->codomain,
                      .parts = morphism_list_of(declarations->arena, lexicon),
                      .start = 0};
    bool fits = add_rule(declarations, call, "binary", 2, &chart) &&
                (options_find(arguments, "unary") == NULL ||
                 add_rule(declarations, call, "unary", 1, &chart)) &&
                read_start(declarations, options_find(arguments, "start"), &chart);
    return fits ? morphism_make(declarations, chart) : NULL;
}
