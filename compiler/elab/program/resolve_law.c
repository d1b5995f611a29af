// Nested calls of combinators and families. In a step each argument has its keyword; in a value
// they come in order. A base may also be a kernel, or a name that a `let` bound to such a call.
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "base/suggestion.h"
#include "elab/program/resolve_law.h"

enum { MOST_KEYWORDS = 5 };

typedef struct Form Form;

// A combinator's arguments in the order of its keywords; NULL for one that is left out.
typedef struct {
    const Form *form;
    Span span;
    const Syntax *arguments[MOST_KEYWORDS];
} Call;

struct Form {
    const char *name;
    const Composition *(*read)(LawReader *reader, const Call *call);
    size_t required; // the keywords after these may be left out
    const char *keywords[MOST_KEYWORDS];
};

const Composition *law_report(const LawReader *reader, Span span, const Composition *made,
                              const char *fault) {
    if (made == NULL) {
        diagnose_error(reader->resolver->diagnostics, span, "combinator-parts", "%s", fault);
    }
    return made;
}

static const Composition *wrap(LawReader *reader, const Call *call, Composition draft,
                               const Composition *base) {
    if (base == NULL) {
        return NULL;
    }
    const char *fault = NULL;
    const Composition *made = composition_wrap(reader->resolver->arena, draft, base, &fault);
    return law_report(reader, call->span, made, fault);
}

static void add_own(LawReader *reader, const Syntax *argument, const char *keyword, LawSlot slot) {
    slot.parameter.name = keyword;
    slot.parameter.axes = slot.parameter.constraint == CONSTRAINT_WEIGHTS ? "K" : "";
    law_add_argument(reader, law_read_argument(reader, argument), slot);
}

static const Composition *refuse_argument(LawReader *reader, const Call *call, size_t position,
                                          const char *wanted) {
    diagnose_error(reader->resolver->diagnostics, call->arguments[position]->span,
                   "combinator-argument", "`%s` of %s must be %s", call->form->keywords[position],
                   call->form->name, wanted);
    return NULL;
}

// A bound at `position`, whose flag comes two places later. False after an error.
static bool read_end(LawReader *reader, const Call *call, size_t position, CompositionEnd *end) {
    const Syntax *bound = call->arguments[position];
    const Syntax *flag = call->arguments[position + 2];
    bool is_truth = flag != NULL && (flag->kind == SYNTAX_NAME || flag->kind == SYNTAX_BOOLEAN) &&
                    text_among(flag->text, "true false");
    if (flag != NULL && !is_truth) {
        refuse_argument(reader, call, position + 2, "`true` or `false`");
        return false;
    }
    *end = bound == NULL                                     ? END_NONE
           : flag != NULL && text_equal(flag->text, "false") ? END_OPEN
                                                             : END_CLOSED;
    return true;
}

static const Composition *read_bounds(LawReader *reader, const Call *call, bool is_ordered) {
    const Composition *base = law_read(reader, call->arguments[0]);
    Composition draft = {.kind = COMPOSITION_RESTRICT, .is_ordered = is_ordered};
    if (!read_end(reader, call, 1, &draft.low) || !read_end(reader, call, 2, &draft.high)) {
        return NULL;
    }
    if (draft.low != END_NONE) {
        add_own(reader, call->arguments[1], "low", (LawSlot){.is_below_next = is_ordered});
    }
    if (draft.high != END_NONE) {
        add_own(reader, call->arguments[2], "high", (LawSlot){0});
    }
    return wrap(reader, call, draft, base);
}

static const Composition *read_restrict(LawReader *reader, const Call *call) {
    return read_bounds(reader, call, false);
}

static const Composition *read_truncated(LawReader *reader, const Call *call) {
    return wrap(reader, call, (Composition){.kind = COMPOSITION_NORMALIZE},
                read_bounds(reader, call, true));
}

static const Composition *read_normalize(LawReader *reader, const Call *call) {
    return wrap(reader, call, (Composition){.kind = COMPOSITION_NORMALIZE},
                law_read(reader, call->arguments[0]));
}

static const Composition *read_mixture(LawReader *reader, const Call *call) {
    Arena *arena = reader->resolver->arena;
    const Syntax *list = call->arguments[1];
    add_own(reader, call->arguments[0], "weights",
            (LawSlot){.parameter.constraint = CONSTRAINT_WEIGHTS});
    if (list->kind != SYNTAX_ARRAY) {
        return refuse_argument(reader, call, 1, "a list of distributions, written in place");
    }
    const Composition **parts = ARENA_ARRAY(arena, const Composition *, list->count);
    size_t count = 0;
    // Past the limit, the rest need not be read to refuse them.
    for (size_t size = 0; count < list->count && size <= COMPOSITION_MOST_PARTS; count++) {
        parts[count] = law_read(reader, list->items[count]);
        if (parts[count] == NULL) {
            return NULL;
        }
        size += parts[count]->size;
    }
    const char *fault;
    const Composition *made = composition_make(
        arena, (Composition){.kind = COMPOSITION_MIXTURE, .parts = parts, .part_count = count},
        &fault);
    return law_report(reader, call->span, made, fault);
}

static const Composition *read_transformed(LawReader *reader, const Call *call) {
    const Composition *base = law_read(reader, call->arguments[0]);
    const Syntax *name = call->arguments[1];
    const char *text = name->kind == SYNTAX_NAME || name->kind == SYNTAX_STRING ? name->text : "";
    if (text_equal(text, "Identity")) {
        return base;
    }
    for (int bijector = 0; bijector < BIJECTOR_COUNT; bijector++) {
        if (text_equal(text, bijector_name(bijector))) {
            return wrap(reader, call,
                        (Composition){.kind = COMPOSITION_TRANSFORM, .bijector = bijector}, base);
        }
    }
    return refuse_argument(reader, call, 1,
                           "one of the names Identity, Exp, Log, Sigmoid, Logit and Softplus; "
                           "nest the calls to chain several");
}

static const Composition *read_independent(LawReader *reader, const Call *call) {
    const Syntax *literal = call->arguments[1];
    long long count = literal->kind == SYNTAX_INTEGER ? strtoll(literal->text, NULL, 10) : -1;
    if (count < 0 || count > LIMIT_RANK) {
        return refuse_argument(reader, call, 1,
                               "an integer literal from 0 to the base's batch rank");
    }
    reader->depth += (size_t)count;
    const Composition *tree = law_read(reader, call->arguments[0]);
    reader->depth -= (size_t)count;
    for (long long i = 0; i < count; i++) {
        tree = wrap(reader, call, (Composition){.kind = COMPOSITION_REPEAT}, tree);
    }
    return tree;
}

static const Composition *read_point(LawReader *reader, const Call *call) {
    add_own(reader, call->arguments[0], "value", (LawSlot){.is_point = true});
    const char *fault;
    return composition_make(reader->resolver->arena, (Composition){.kind = COMPOSITION_POINT},
                            &fault);
}

static const Form FORMS[] = {
    {"Restrict", read_restrict, 1, {"base", "low", "high", "lower_closed", "upper_closed"}},
    {"Truncate", read_restrict, 1, {"base", "low", "high", "lower_closed", "upper_closed"}},
    {"Truncated", read_truncated, 3, {"base", "low", "high"}},
    {"Normalize", read_normalize, 1, {"base"}},
    {"Mixture", read_mixture, 2, {"weights", "components"}},
    {"Transformed", read_transformed, 2, {"base", "transforms"}},
    {"Pushforward", read_transformed, 2, {"base", "bijector"}},
    {"Independent", read_independent, 2, {"base", "reinterpreted_batch_ndims"}},
    {"PointMass", read_point, 1, {"value"}},
};

static const Form *find_form(const char *name) {
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        if (FORMS[i].name[0] == name[0] && text_equal(FORMS[i].name, name)) {
            return &FORMS[i];
        }
    }
    return NULL;
}

bool law_is_combinator(const char *name) {
    return find_form(name) != NULL;
}

void law_offer_names(Suggestion *suggestion) {
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        suggestion_offer(suggestion, FORMS[i].name);
    }
    for (size_t i = 0; family_at(i) != NULL; i++) {
        suggestion_offer(suggestion, family_at(i)->name);
    }
}

// `Restrict(base, [low], [high], ...)`
static const char *form_text(Arena *arena, const Form *form) {
    Buffer text = {.arena = arena};
    buffer_add(&text, form->name);
    for (size_t i = 0; i < MOST_KEYWORDS && form->keywords[i] != NULL; i++) {
        buffer_format(&text, i < form->required ? "%s%s" : "%s[%s]", i > 0 ? ", " : "(",
                      form->keywords[i]);
    }
    buffer_add(&text, ")");
    return buffer_text(&text);
}

static bool match_arguments(LawReader *reader, const Syntax *callee, const Syntax *arguments,
                            Call *call) {
    Resolver *resolver = reader->resolver;
    const Form *form = call->form;
    size_t found = 0;
    bool is_complete = true;
    for (size_t i = 0; i < MOST_KEYWORDS && form->keywords[i] != NULL; i++) {
        if (reader->has_keywords) {
            call->arguments[i] = resolve_keyword(arguments, form->keywords[i]);
        } else if (i < syntax_count(arguments)) {
            call->arguments[i] = arguments->items[i];
        }
        found += call->arguments[i] != NULL;
        is_complete &= call->arguments[i] != NULL || i >= form->required;
    }
    if (is_complete && found == syntax_count(arguments)) {
        return true;
    }
    if (reader->has_keywords) {
        resolve_refuse_keywords(resolver, callee, arguments, form_text(resolver->arena, form));
    } else {
        diagnose_error(resolver->diagnostics, callee->span, "argument-count",
                       "the arguments must be those of %s, but there are %zu",
                       form_text(resolver->arena, form), syntax_count(arguments));
    }
    return false;
}

const Composition *law_read_call(LawReader *reader, const Syntax *callee, const Syntax *arguments) {
    Call call = {.form = find_form(callee->text), .span = callee->span};
    if (call.form == NULL) {
        return law_read_family(reader, callee, arguments);
    }
    return match_arguments(reader, callee, arguments, &call) ? call.form->read(reader, &call)
                                                             : NULL;
}
