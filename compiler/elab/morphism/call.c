// Calls in morphism expressions: the keywords, and the way to contractions and programs.
#include <ctype.h>
#include <stdlib.h>

#include "elab/morphism/checker.h"

static const Morphism *check_diagonal(Declarations *declarations, const Syntax *call) {
    const Syntax *name = call->call.name;
    Side object = {0};
    if (!side_resolve_discrete(declarations, call->call.arguments->items[0],
                               text_format(declarations->arena, "`%s`", name->text), &object)) {
        return NULL;
    }
    Morphism made = {.kind = MORPHISM_IDENTITY,
                     .span = call->span,
                     .domain = object,
                     .codomain = object,
                     .rule = composition_algebra(declarations, name)};
    if (!text_equal(name->text, "identity")) {
        bool is_cup = text_equal(name->text, "cup");
        made.kind = is_cup ? MORPHISM_CUP : MORPHISM_CAP;
        *(is_cup ? &made.domain : &made.codomain) = (Side){0};
        if (!side_append(declarations, call->span, is_cup ? &made.codomain : &made.domain,
                         object)) {
            return NULL;
        }
    }
    return made.rule != NULL ? morphism_make(declarations, made) : NULL;
}

// A key may be any text, but the name of an input can reach generated code.
static const char *input_name(Arena *arena, const char *key) {
    char *name = text_keep(arena, *key != '\0' ? key : "_");
    for (char *at = name; *at != '\0'; at++) {
        unsigned char byte = (unsigned char)*at;
        if (byte < 0x80 && !isalnum(byte) && byte != '.' && byte != '-') {
            *at = '_';
        }
    }
    return name;
}

static Side open_side(Arena *arena, const char *noun, const char *key) {
    const char *name = text_format(arena, "%s(%s)", noun, input_name(arena, key));
    return side_of(object_make(arena, OBJECT_FINITE, text_format(arena, "%s(\"%s\")", noun, key),
                               ARENA_MAKE(arena, QiecAxis, .name = name, .binder = name)));
}

// Its sides are two objects that belong to the key. An observed morphism gives them other names.
static const Morphism *check_data(Declarations *declarations, const Syntax *call) {
    Arena *arena = declarations->arena;
    Morphisms *morphisms = morphisms_of(declarations);
    const char *key = call->call.arguments->items[0]->text;
    const Morphism *earlier = map_get(&morphisms->data, key);
    if (morphisms->rule == NULL) {
        return NULL;
    }
    const Morphism *made = morphism_make(
        declarations,
        (Morphism){.kind = MORPHISM_DATA,
                   .span = call->span,
                   .name = input_name(arena, key),
                   .domain = earlier != NULL ? earlier->domain : open_side(arena, "rows", key),
                   .codomain =
                       earlier != NULL ? earlier->codomain : open_side(arena, "columns", key),
                   .rule = morphisms->rule,
                   .key = key});
    map_put(arena, &morphisms->data, key, made);
    return made;
}

static bool add_branch(Declarations *declarations, Morphism *fan, const Morphism *branch,
                       Span span) {
    Arena *arena = declarations->arena;
    const Morphism *first = fan->parts.count > 0 ? fan->parts.items[0] : branch;
    if (!side_fits(first->domain, branch->domain)) {
        diagnose_error(declarations->diagnostics, span, "sides-do-not-compose",
                       "the branches of a `fan` read one input, but the first takes `%s` and this "
                       "takes `%s`",
                       side_text(arena, first->domain), side_text(arena, branch->domain));
        return false;
    }
    if (first->gives_sequence != branch->gives_sequence) {
        diagnose_error(declarations->diagnostics, span, "fan-sequences",
                       "either all branches of a `fan` give sequences, or none does");
        return false;
    }
    fan->domain = first->domain;
    fan->rule = fan->parts.count == 0 || branch->rule == NULL ? branch->rule : fan->rule;
    VECTOR_PUSH(arena, &fan->parts, branch);
    return side_append(declarations, span, &fan->codomain, branch->codomain);
}

static const Morphism *check_fan(Declarations *declarations, const Syntax *call) {
    Morphism fan = {.kind = MORPHISM_FAN, .span = call->span};
    bool fits = true;
    SYNTAX_EACH (argument, call->call.arguments) {
        const MorphismList *replicas = argument->kind == SYNTAX_NAME
                                           ? morphism_find_replicas(declarations, argument->text)
                                           : NULL;
        if (replicas == NULL) {
            const Morphism *branch = morphism_check_part(declarations, argument);
            fits = fits && branch != NULL && add_branch(declarations, &fan, branch, argument->span);
            continue;
        }
        fits = fits && inlining_spend(declarations, argument->span, replicas->count);
        for (size_t i = 0; fits && i < replicas->count; i++) {
            fits = add_branch(declarations, &fan, replicas->items[i], argument->span);
        }
    }
    return fits ? morphism_make(declarations, fan) : NULL;
}

static const Morphism *check_repetition(Declarations *declarations, const Syntax *call) {
    Arena *arena = declarations->arena;
    const char *keyword = call->call.name->text;
    const Syntax *arguments = call->call.arguments;
    const Morphism *part = morphism_check_part(declarations, arguments->items[0]);
    int64_t count = arguments->count > 1 ? strtoll(arguments->items[1]->text, NULL, 10) : 0;
    if (arguments->count > 1 && count < 1) {
        diagnose_error(declarations->diagnostics, arguments->items[1]->span, "repeat-count",
                       "`%s` needs a count of at least 1", keyword);
        return NULL;
    }
    if (part == NULL) {
        return NULL;
    }
    if (count != 1 && !side_fits(part->codomain, part->domain)) {
        diagnose_error(declarations->diagnostics, arguments->items[0]->span, "sides-do-not-compose",
                       "`%s` feeds a morphism its own result, but this is `%s`", keyword,
                       arrow_text(arena, part->domain, part->codomain));
        return NULL;
    }
    return morphism_make(
        declarations,
        (Morphism){.kind = text_equal(keyword, "stack") ? MORPHISM_STACK : MORPHISM_REPEAT,
                   .span = call->span,
                   .domain = part->domain,
                   .codomain = part->codomain,
                   .rule = part->rule,
                   .parts = morphism_list_of(arena, part),
                   .count = count});
}

// The factors of the cell's domain that come before its state. None if it is no cell.
static Side input_of(const Morphism *cell) {
    Side domain = cell->domain;
    for (size_t end = domain.count; end-- > 1;) {
        if (side_fits(side_slice(domain, end, domain.count), cell->codomain)) {
            return side_slice(domain, 0, end);
        }
    }
    return (Side){0};
}

// Its sides are those of one position. Only a program that draws it can say what `init` names.
static const Morphism *check_scan(Declarations *declarations, const Syntax *call) {
    Arena *arena = declarations->arena;
    const Syntax *arguments = call->call.arguments;
    const Syntax *written = arguments->items[0];
    const Morphism *cell = morphism_check_part(declarations, written);
    if (cell == NULL) {
        return NULL;
    }
    Morphism scan = {.kind = MORPHISM_SCAN,
                     .span = call->span,
                     .domain = input_of(cell),
                     .codomain = cell->codomain,
                     .parts = morphism_list_of(arena, cell),
                     .has_scan = true,
                     .scan.cell_name = written->kind == SYNTAX_NAME ? written->text : cell->name};
    if (scan.domain.count == 0) {
        diagnose_error(declarations->diagnostics, written->span, "scan-cell",
                       "the cell of a scan is `Input * State -> State`, but this is `%s`",
                       arrow_text(arena, cell->domain, cell->codomain));
        return NULL;
    }
    for (size_t i = 1; i < arguments->count; i++) {
        const char *key = arguments->items[i]->pair.name->text;
        const Syntax *value = arguments->items[i]->pair.value;
        if (text_equal(key, "init")) {
            scan.scan.init = text_equal(value->text, "zeros") ? NULL : value;
        } else if (text_equal(key, "outputs")) {
            scan.gives_sequence = text_equal(value->text, "all");
        } else {
            scan.scan.is_reversed = text_equal(value->text, "true");
        }
    }
    return morphism_make(declarations, scan);
}

static const Morphism *refuse_parser(Declarations *declarations, const Syntax *call) {
    diagnose_error(declarations->diagnostics, call->call.name->span, "morphism-kind",
                   "`%s(...)` scores sentences, and cannot be part of another morphism",
                   call->call.name->text);
    return NULL;
}

static const struct {
    const char *keywords;
    const Morphism *(*check)(Declarations *declarations, const Syntax *call);
} FORMS[] = {
    {"identity cup cap", check_diagonal},
    {"from_data", check_data},
    {"fan", check_fan},
    {"repeat stack", check_repetition},
    {"scan", check_scan},
    {"chart_fold", morphism_check_chart},
    {"parser ccg lambek", refuse_parser},
};

const Morphism *morphism_check_call(Declarations *declarations, const Syntax *call) {
    const Syntax *name = call->call.name;
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        if (text_among(name->text, FORMS[i].keywords)) {
            return FORMS[i].check(declarations, call);
        }
    }
    const Contraction *contraction = map_get(&morphisms_of(declarations)->contractions, name->text);
    if (contraction != NULL) {
        return contraction_call(declarations, contraction, call);
    }
    const ProgramSymbol *symbol = map_get(&declarations->programs, name->text);
    if (symbol != NULL) {
        return morphism_check_program(declarations, symbol, call);
    }
    morphism_refuse_name(declarations, name, "a contraction or a program");
    return NULL;
}
