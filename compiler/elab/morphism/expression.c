// Morphism expressions: names, `>>`, `<<` and `@`, and what every other form shares.
#include "base/limits.h"
#include "elab/morphism/checker.h"

static size_t unfolded_size(const Morphism *morphism) {
    bool repeats = morphism->kind == MORPHISM_REPEAT || morphism->kind == MORPHISM_STACK;
    size_t times = repeats && morphism->count > 0 ? (size_t)morphism->count : 1;
    size_t size = 1;
    VECTOR_EACH (part, &morphism->parts) {
        size_t more = 0;
        if (__builtin_mul_overflow((*part)->size, times, &more) ||
            __builtin_add_overflow(size, more, &size)) {
            return SIZE_MAX;
        }
    }
    return size;
}

const Morphism *morphism_make(Declarations *declarations, Morphism morphism) {
    morphism.height = 1;
    morphism.size = unfolded_size(&morphism);
    VECTOR_EACH (part, &morphism.parts) {
        if ((*part)->height >= morphism.height) {
            morphism.height = (*part)->height + 1;
        }
        if ((*part)->has_scan && morphism.kind != MORPHISM_SCAN) {
            morphism.has_scan = true;
            morphism.gives_sequence = (*part)->gives_sequence;
        }
    }
    if (morphism.height > LIMIT_EXPRESSION_DEPTH) {
        diagnose_error(declarations->diagnostics, morphism.span, "expression-too-deep",
                       "with its names written out, this is more than %d operations deep",
                       LIMIT_EXPRESSION_DEPTH);
        return NULL;
    }
    return arena_copy(declarations->arena, &morphism, 1, sizeof morphism);
}

MorphismList morphism_list_of(Arena *arena, const Morphism *morphism) {
    return (MorphismList){arena_copy(arena, &morphism, 1, sizeof morphism), 1, 1};
}

bool morphism_count_fits(Declarations *declarations, const Syntax *callee, const char *noun,
                         size_t wanted, size_t found) {
    if (wanted != found) {
        diagnose_error(declarations->diagnostics, callee->span, "argument-count",
                       "`%s` takes %zu %s%s, but this has %zu", callee->text, wanted, noun,
                       text_plural(wanted), found);
    }
    return wanted == found;
}

bool morphism_sizes_fit(Declarations *declarations, Span span, const Morphism *morphism,
                        Side domain, Side codomain) {
    if (side_sizes_agree(morphism->domain, domain) &&
        side_sizes_agree(morphism->codomain, codomain)) {
        return true;
    }
    diagnose_error(declarations->diagnostics, span, "morphism-size",
                   "this is `%s`, whose sides do not have the sizes of `%s`",
                   arrow_text(declarations->arena, morphism->domain, morphism->codomain),
                   arrow_text(declarations->arena, domain, codomain));
    return false;
}

static const Morphism *check_name(Declarations *declarations, const Syntax *name) {
    const Morphism *morphism = morphism_find(declarations, name->text);
    const ProgramSymbol *symbol = map_get(&declarations->programs, name->text);
    if (morphism == NULL && symbol == NULL) {
        morphism_refuse_name(declarations, name, "a morphism");
    }
    return symbol != NULL ? morphism_check_program(declarations, symbol, name) : morphism;
}

// Why two sides that look alike do not meet.
static const char *mismatch_hint(Arena *arena, Side given, Side taken) {
    if (side_is_continuous(given) && side_is_continuous(taken) && side_width(given) > 0 &&
        side_width(taken) > 0) {
        return text_format(arena, "; their widths are %lld and %lld", (long long)side_width(given),
                           (long long)side_width(taken));
    }
    bool is_twin = given.count == 1 && taken.count == 1 && side_is_discrete(given) &&
                   side_is_discrete(taken) && side_size(given) > 0 &&
                   side_size(given) == side_size(taken);
    return is_twin ? "; objects of one size differ, unless one is declared as the other" : "";
}

// `span` is that of the operand at which a mistake shows.
static bool runs_after(Declarations *declarations, const Morphism *first, const Morphism *second,
                       Span span) {
    Arena *arena = declarations->arena;
    if (!side_fits(first->codomain, second->domain)) {
        diagnose_error(declarations->diagnostics, span, "sides-do-not-compose",
                       "the first morphism gives `%s`, but the second takes `%s`%s",
                       side_text(arena, first->codomain), side_text(arena, second->domain),
                       mismatch_hint(arena, first->codomain, second->domain));
        return false;
    }
    if (first->rule != NULL && second->rule != NULL && first->rule != second->rule) {
        diagnose_error(declarations->diagnostics, span, "rules-differ",
                       "the first morphism has the rule `%s`, but the second has %s`%s`; "
                       "`change_base` converts one",
                       first->rule->name,
                       text_equal(first->rule->name, second->rule->name) ? "another " : "",
                       second->rule->name);
        return false;
    }
    return true;
}

// The grouping is kept as written, because most rules do not compose associatively.
static const Morphism *check_operator(Declarations *declarations, const Syntax *syntax) {
    const Morphism *left = morphism_check_part(declarations, syntax->binary.left);
    const Morphism *right = morphism_check_part(declarations, syntax->binary.right);
    if (left == NULL || right == NULL) {
        return NULL;
    }
    bool is_product = text_equal(syntax->text, "@");
    bool is_reversed = text_equal(syntax->text, "<<");
    const Morphism *parts[] = {is_reversed ? right : left, is_reversed ? left : right};
    Morphism made = {.kind = is_product ? MORPHISM_PRODUCT : MORPHISM_SEQUENCE,
                     .span = syntax->span,
                     .domain = parts[0]->domain,
                     .codomain = is_product ? left->codomain : parts[1]->codomain,
                     .rule = parts[1]->rule != NULL ? parts[0]->rule : NULL,
                     .parts = {arena_copy(declarations->arena, parts, 2, sizeof *parts), 2, 2}};
    Span span = syntax->binary.right->span;
    bool fits = is_product ? side_append(declarations, span, &made.domain, right->domain) &&
                                 side_append(declarations, span, &made.codomain, right->codomain)
                           : runs_after(declarations, parts[0], parts[1], span);
    return fits ? morphism_make(declarations, made) : NULL;
}

const Morphism *morphism_check(Declarations *declarations, const Syntax *syntax) {
    if (is_transformation(declarations, syntax)) {
        diagnose_error(declarations->diagnostics, syntax->span, "morphism-kind",
                       "a morphism is wanted here, but this is a transformation; `>>>` joins "
                       "those, and `f.change_base(t)` applies one");
        return NULL;
    }
    if (syntax->kind == SYNTAX_NAME) {
        return check_name(declarations, syntax);
    }
    if (syntax->kind == SYNTAX_BINARY) {
        return check_operator(declarations, syntax);
    }
    return syntax->kind == SYNTAX_METHOD ? morphism_check_method(declarations, syntax)
                                         : morphism_check_call(declarations, syntax);
}

const Morphism *morphism_check_part(Declarations *declarations, const Syntax *syntax) {
    const Morphism *morphism = morphism_check(declarations, syntax);
    if (morphism == NULL || morphism->kind != MORPHISM_CHART) {
        return morphism;
    }
    diagnose_error(declarations->diagnostics, syntax->span, "morphism-kind",
                   "a `chart_fold` scores sentences, and cannot be part of another morphism");
    return NULL;
}

const Morphism *morphism_check_tensor(Declarations *declarations, const Syntax *syntax,
                                      const char *owner) {
    const Morphism *morphism = morphism_check_part(declarations, syntax);
    if (morphism == NULL || morphism->rule != NULL) {
        return morphism;
    }
    diagnose_error(declarations->diagnostics, syntax->span, "morphism-kind",
                   "`%s` needs a tensor, but this is or holds a kernel with a family, a function, "
                   "a program or a scan",
                   owner);
    return NULL;
}
