// Which axes of a contraction share an index. `wiring="ab, bc -> ac"` says so with a letter for
// each factor; without it, each object is an index.
#include <string.h>

#include "base/limits.h"
#include "elab/morphism/checker.h"

typedef struct {
    Declarations *declarations;
    Contraction *contraction;
    const Syntax *written;       // the string, or NULL
    char letters[LIMIT_FACTORS]; // of each index, if the wiring is written
    size_t uses[LIMIT_FACTORS];  // how many inputs have each index
} Wiring;

static size_t count_factors(const Wired *wired) {
    return wired->domain.count + wired->codomain.count;
}

static Side factor_at(const Wired *wired, size_t position) {
    size_t split = wired->domain.count;
    return position < split ? side_slice(wired->domain, position, position + 1)
                            : side_slice(wired->codomain, position - split, position - split + 1);
}

static Side range_of(const Wiring *wiring, size_t index) {
    return (Side){&wiring->contraction->indices.items[index], 1};
}

static bool has_index(const Wired *wired, size_t index) {
    VECTOR_EACH (other, &wired->indices) {
        if (*other == index) {
            return true;
        }
    }
    return false;
}

// The index of the letter, or else of the object. One past the last if it is new.
static size_t find_index(const Wiring *wiring, char letter, Side factor) {
    size_t index = 0;
    while (index < wiring->contraction->indices.count &&
           !(letter != '\0' ? wiring->letters[index] == letter
                            : side_equal(range_of(wiring, index), factor))) {
        index++;
    }
    return index;
}

// Gives the next factor of an operand its index. What is wrong with that, or NULL.
static const char *wire_next(Wiring *wiring, Wired *wired, char letter) {
    Arena *arena = wiring->declarations->arena;
    Contraction *contraction = wiring->contraction;
    Side factor = factor_at(wired, wired->indices.count);
    size_t index = find_index(wiring, letter, factor);
    bool is_output = wired == &contraction->output;
    if (index == contraction->indices.count) {
        if (is_output) {
            return "is in the output, but in no input";
        }
        if (index == LIMIT_FACTORS) {
            return text_format(arena, "passes the limit of %d indices", LIMIT_FACTORS);
        }
        VECTOR_PUSH(arena, &contraction->indices, factor.items[0]);
        wiring->letters[index] = letter;
    }
    if (has_index(wired, index)) {
        return letter != '\0' ? "occurs twice in one operand"
                              : "occurs twice in one operand; tell the two apart with `wiring`";
    }
    if (!side_sizes_agree(range_of(wiring, index), factor)) {
        return text_format(arena, "ranges over `%s` and `%s`, which differ in size",
                           side_text(arena, range_of(wiring, index)), side_text(arena, factor));
    }
    // An open size agrees with any, so the first that is known must be kept.
    if (side_size(range_of(wiring, index)) == 0) {
        contraction->indices.items[index] = factor.items[0];
    }
    wiring->uses[index] += is_output ? 0 : 1;
    VECTOR_PUSH(arena, &wired->indices, index);
    return NULL;
}

// `letters` is NULL, or has one for each factor.
static bool wire_all(Wiring *wiring, Wired *wired, const char *letters, Span span) {
    Arena *arena = wiring->declarations->arena;
    for (size_t i = 0; i < count_factors(wired); i++) {
        const char *letter = letters != NULL ? text_copy(arena, letters + i, 1) : "";
        const char *fault = wire_next(wiring, wired, *letter);
        if (fault != NULL) {
            diagnose_error(wiring->declarations->diagnostics, span, "contraction-wiring", "`%s` %s",
                           letters != NULL ? letter : side_text(arena, factor_at(wired, i)), fault);
            return false;
        }
    }
    return true;
}

// Reads the letters of one operand, and the mark that ends them. What follows that, or NULL.
static const char *read_operand(Wiring *wiring, Wired *wired, const char *text, const char *mark) {
    Declarations *declarations = wiring->declarations;
    Span span = wiring->written->span;
    const char *letters = text + strspn(text, " ");
    size_t count = strspn(letters, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
    const char *rest = letters + count + strspn(letters + count, " ");
    if (*mark != '\0' ? !text_starts_with(rest, mark) : *rest != '\0') {
        size_t inputs = wiring->contraction->inputs.count;
        diagnose_error(declarations->diagnostics, span, "contraction-wiring",
                       "this needs letters for %zu input%s and the output, in the form "
                       "\"ab, bc -> ac\"",
                       inputs, text_plural(inputs));
        return NULL;
    }
    if (count != count_factors(wired)) {
        diagnose_error(declarations->diagnostics, span, "contraction-wiring",
                       "`%s` needs a letter for each of its %zu factors, but has %zu",
                       arrow_text(declarations->arena, wired->domain, wired->codomain),
                       count_factors(wired), count);
        return NULL;
    }
    return wire_all(wiring, wired, letters, span) ? rest + strlen(mark) : NULL;
}

static bool read_written(Wiring *wiring) {
    Contraction *contraction = wiring->contraction;
    const char *text = wiring->written->text;
    if (wiring->written->kind != SYNTAX_STRING) {
        diagnose_error(wiring->declarations->diagnostics, wiring->written->span, "option-value",
                       "this must be a string, such as \"ab, bc -> ac\"");
        return false;
    }
    for (size_t i = 0; text != NULL && i < contraction->inputs.count; i++) {
        text = read_operand(wiring, &contraction->inputs.items[i], text,
                            i + 1 < contraction->inputs.count ? "," : "->");
    }
    return text != NULL && read_operand(wiring, &contraction->output, text, "") != NULL;
}

// Sharing an index counts as one more use of it.
static bool read_shared(Wiring *wiring, const Syntax *value) {
    Declarations *declarations = wiring->declarations;
    const Syntax *names = value != NULL ? options_names(declarations, value) : NULL;
    SYNTAX_EACH (name, names) {
        Side shared = {0};
        if (!side_resolve(declarations, &(Map){0}, name, &shared)) {
            return false;
        }
        for (size_t i = 0; i < shared.count; i++) {
            size_t index = find_index(wiring, '\0', side_slice(shared, i, i + 1));
            if (index == wiring->contraction->indices.count) {
                diagnose_error(declarations->diagnostics, name->span, "contraction-wiring",
                               "`%s` is in no input", name->text);
                return false;
            }
            wiring->uses[index]++;
        }
    }
    return value == NULL || names != NULL;
}

static bool infer(Wiring *wiring, const Syntax *syntax, const Syntax *shared) {
    Contraction *contraction = wiring->contraction;
    Syntax *const *inputs = syntax->contraction.inputs->items;
    for (size_t i = 0; i < contraction->inputs.count; i++) {
        if (!wire_all(wiring, &contraction->inputs.items[i], NULL, inputs[i]->span)) {
            return false;
        }
    }
    Span sides = span_join(syntax->contraction.domain->span, syntax->contraction.codomain->span);
    if (!wire_all(wiring, &contraction->output, NULL, sides) || !read_shared(wiring, shared)) {
        return false;
    }
    // An axis that meets nothing is more often a slip than a sum.
    for (size_t i = 0; i < contraction->inputs.count; i++) {
        VECTOR_EACH (index, &contraction->inputs.items[i].indices) {
            if (wiring->uses[*index] == 1 && !has_index(&contraction->output, *index)) {
                diagnose_error(wiring->declarations->diagnostics, inputs[i]->span,
                               "contraction-wiring",
                               "`%s` is in no other input, nor in the output; to reduce it, list "
                               "it in `share`",
                               side_text(wiring->declarations->arena, range_of(wiring, *index)));
                return false;
            }
        }
    }
    return true;
}

bool wiring_read(Declarations *declarations, const Syntax *syntax, Contraction *contraction) {
    const Syntax *shared = options_find(syntax->contraction.options, "share");
    Wiring wiring = {.declarations = declarations,
                     .contraction = contraction,
                     .written = options_find(syntax->contraction.options, "wiring")};
    if (wiring.written == NULL) {
        return infer(&wiring, syntax, shared);
    }
    if (shared != NULL) {
        diagnose_warning(declarations->diagnostics, shared->span, "option-ignored",
                         "`share` is ignored beside `wiring`");
    }
    return read_written(&wiring);
}
