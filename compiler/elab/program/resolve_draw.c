// The part that `sample`, `observe` and `marginalize` share: a family, its keywords and its
// arguments.
#include "base/suggestion.h"
#include "elab/program/chain.h"
#include "elab/program/resolve_law.h"

static Expression *resolve_picked_argument(Resolver *resolver, const Syntax *syntax) {
    const Syntax *index = syntax->subscript.indices->items[0];
    if (index->kind != SYNTAX_NAME || resolve_lookup(resolver, index->text) == NULL) {
        if (!resolver->has_lost_binding) {
            diagnose_error(resolver->diagnostics, index->span, "argument-index",
                           "the subscript of an argument must be a name that is already bound; "
                           "pick the entries in a `let` first%s",
                           index->kind == SYNTAX_NAME ? resolve_name_hint(resolver, index->text)
                                                      : "");
        }
        return expression_failed(resolver, syntax->span);
    }
    Expression *picked = expression_make(resolver, EXPRESSION_SUBSCRIPT, syntax->span, 2);
    picked->operands.items[0] = resolve_value(resolver, syntax->subscript.base);
    picked->operands.items[1] = resolve_value(resolver, index);
    return picked;
}

Expression *resolve_draw_argument(Resolver *resolver, const Syntax *syntax) {
    if (syntax->kind == SYNTAX_SUBSCRIPT) {
        return resolve_picked_argument(resolver, syntax);
    }
    if (syntax->kind == SYNTAX_ARRAY) {
        Expression *list = expression_make(resolver, EXPRESSION_LIST, syntax->span, syntax->count);
        for (size_t i = 0; i < syntax->count; i++) {
            list->operands.items[i] = resolve_draw_argument(resolver, syntax->items[i]);
        }
        return list;
    }
    if (syntax->kind == SYNTAX_CALL || syntax->kind == SYNTAX_PAIR) {
        diagnose_error(resolver->diagnostics, syntax->span, "argument-form",
                       "an argument is a number, a name, a list or `name[index]`; compute "
                       "anything else in a `let` first");
        return expression_failed(resolver, syntax->span);
    }
    // The grammar of arguments has no keywords, so these two come as names.
    if (syntax_is_word(syntax, "true false")) {
        Syntax literal = *syntax;
        literal.kind = SYNTAX_BOOLEAN;
        return resolve_value(resolver, &literal);
    }
    return resolve_value(resolver, syntax);
}

static void report_unknown_family(Resolver *resolver, const Syntax *callee) {
    Declarations *declarations = resolver->program->declarations;
    if (text_equal(callee->text, "GP")) {
        diagnose_error(
            resolver->diagnostics, callee->span, "gp-keywords",
            "a GP is declared as a bare kernel, `morphism f : Grid -> Out ~ GP`, and drawn as `f`");
        return;
    }
    if (resolve_find_program(resolver, callee->text) != NULL) {
        diagnose_error(resolver->diagnostics, callee->span, "combinator-base",
                       "`%s` is a program, which has no density for a combinator to use",
                       callee->text);
        return;
    }
    if (text_equal(callee->text, resolver->frame->symbol->name)) {
        diagnose_error(resolver->diagnostics, callee->span, "recursive-program",
                       "`%s` cannot draw from itself", callee->text);
        return;
    }
    Suggestion suggestion = {.typed = callee->text};
    suggestion_offer_last(&suggestion, declarations->program_names.items,
                          declarations->program_names.count);
    law_offer_names(&suggestion);
    diagnose_error(resolver->diagnostics, callee->span, "unknown-family",
                   "`%s` is not a family, nor a morphism or program declared before this%s",
                   callee->text, suggestion_hint(resolver->arena, &suggestion));
}

const Family *resolve_family(Resolver *resolver, const Syntax *callee) {
    // A morphism hides a family of its name.
    bool is_hidden = resolve_find_morphism(resolver, callee->text) != NULL;
    const Family *family = is_hidden ? NULL : family_find(callee->text);
    if (family == NULL && !resolve_excuse(resolver, callee->text, callee->span)) {
        report_unknown_family(resolver, callee);
    }
    return family;
}

const Syntax *resolve_keyword(const Syntax *arguments, const char *keyword) {
    SYNTAX_EACH (argument, arguments) {
        if (argument->kind == SYNTAX_PAIR && text_equal(argument->pair.name->text, keyword)) {
            return argument->pair.value;
        }
    }
    return NULL;
}

static bool keywords_fit(const Family *family, const Syntax *arguments) {
    size_t count = family->parameter_count;
    bool fit = count == syntax_count(arguments);
    for (size_t i = 0; fit && i < count; i++) {
        fit = resolve_keyword(arguments, family->parameters[i].name) != NULL;
    }
    return fit;
}

static const char *variants_text(Arena *arena, const Family *family) {
    Buffer text = {.arena = arena};
    for (; family != NULL; family = family_next_variant(family)) {
        buffer_add(&text, text.size > 0 ? " or " : "");
        buffer_add(&text, family_signature(arena, family));
    }
    return buffer_text(&text);
}

void resolve_refuse_keywords(Resolver *resolver, const Syntax *callee, const Syntax *arguments,
                             const char *wanted) {
    Buffer given = {.arena = resolver->arena};
    SYNTAX_EACH (argument, arguments) {
        if (argument->kind != SYNTAX_PAIR) {
            diagnose_error(resolver->diagnostics, argument->span, "argument-positional",
                           "a draw gives each argument as `keyword=value`, for %s", wanted);
            return;
        }
        buffer_format(&given, "%s%s", given.size > 0 ? ", " : "", argument->pair.name->text);
    }
    diagnose_error(resolver->diagnostics, callee->span, "argument-keywords",
                   "the keywords must be those of %s, but they are (%s)", wanted,
                   buffer_text(&given));
}

const Family *resolve_variant(Resolver *resolver, const Syntax *callee, const Syntax *arguments,
                              const Family *first) {
    for (const Family *family = first; family != NULL; family = family_next_variant(family)) {
        if (keywords_fit(family, arguments)) {
            return family;
        }
    }
    resolve_refuse_keywords(resolver, callee, arguments, variants_text(resolver->arena, first));
    return NULL;
}

const Family *resolve_positional_variant(const Family *first, size_t count) {
    for (const Family *family = first; family != NULL; family = family_next_variant(family)) {
        if (family->parameter_count == count) {
            return family;
        }
    }
    return first;
}

static bool resolve_family_call(Resolver *resolver, const Syntax *step, const Family *first,
                                WrittenDraw *draw) {
    const Syntax *arguments = step->draw.arguments;
    draw->family = resolve_variant(resolver, step->draw.callee, arguments, first);
    if (draw->family == NULL) {
        return false;
    }
    draw->arguments = ARENA_ARRAY(resolver->arena, Expression *, draw->family->parameter_count);
    for (size_t i = 0; i < draw->family->parameter_count; i++) {
        draw->arguments[i] = resolve_draw_argument(
            resolver, resolve_keyword(arguments, draw->family->parameters[i].name));
    }
    return true;
}

static bool resolve_through(Resolver *resolver, const Syntax *step, const Morphism *morphism,
                            WrittenDraw *draw) {
    if (morphism_is_chain(morphism)) {
        diagnose_error(resolver->diagnostics, step->draw.callee->span, "marginalize-family",
                       "`marginalize` sums over one Categorical or Bernoulli, but `%s` is a chain",
                       step->draw.callee->text);
        return false;
    }
    Link link = {.morphism = morphism,
                 .site = resolve_renamed(resolver, resolver->frame, step->draw.pattern->text),
                 .span = draw->span};
    return link_arguments(resolver, step, &link.inputs) && link_draw(resolver, link, step, draw);
}

bool resolve_step_form(Resolver *resolver, const Syntax *step) {
    const Syntax *callee = step->draw.callee;
    if (step->draw.pattern->kind != SYNTAX_NAME) {
        diagnose_error(resolver->diagnostics, step->draw.pattern->span, "pattern-arity",
                       "%s gives one value, so this must be one name", callee->text);
        return false;
    }
    const char *owner = "marginalize";
    const char *keys = "over reduction";
    if (step->kind == SYNTAX_SAMPLE) {
        owner = "sample";
        keys = "over iid_over";
    } else if (step->kind == SYNTAX_OBSERVE) {
        owner = "observe";
        keys = "over iid_over via weights cens cens_upper trunc_lower trunc_upper";
    }
    return resolve_count_fits(resolver, callee, "static argument", 0,
                              syntax_count(step->draw.statics)) &&
           options_check(resolver->program->declarations, step->draw.options, owner, keys);
}

bool resolve_draw(Resolver *resolver, const Syntax *step, WrittenDraw *draw) {
    const Syntax *callee = step->draw.callee;
    const Morphism *morphism = resolve_find_morphism(resolver, callee->text);
    bool is_call = morphism == NULL && !law_is_combinator(callee->text);
    const Family *family = is_call ? resolve_family(resolver, callee) : NULL;
    if ((is_call && family == NULL) || !resolve_step_form(resolver, step)) {
        return false;
    }
    const Object *codomain = resolver->frame->codomain;
    *draw = (WrittenDraw){.span = span_join(step->draw.pattern->span, callee->span),
                          .codomain = codomain != NULL ? codomain->axis : NULL};
    if (morphism != NULL) {
        return resolve_through(resolver, step, morphism, draw);
    }
    if (!(is_call ? resolve_family_call(resolver, step, family, draw)
                  : resolve_drawn_law(resolver, step, draw)) ||
        (step->draw.annotation != NULL &&
         (draw->annotation = resolve_axis(resolver, step->draw.annotation)) == NULL)) {
        return false;
    }
    return step->kind == SYNTAX_MARGINALIZE || resolve_plate(resolver, step, draw);
}
