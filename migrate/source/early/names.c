// The hops that rename what a release no longer takes for a name. A name changes throughout the
// file, to one that the file does not have, so scopes do not matter.
#include "base/buffer.h"
#include "base/map.h"
#include "migrate/source/early/changes.h"
#include "syntax/encoding.h"

typedef struct {
    Release previous;   // the hop before
    const char *words;  // NULL for every name that is not ASCII
    unsigned trouble;   // the roles in which such a word cannot stay
    unsigned spared;    // the roles in which it names something else
    const char *reason; // goes on from the name
} Renaming;

typedef struct {
    Crossing *crossing;
    const EarlyTree *tree;
    Map taken;     // each name of the file, old or new, to the count of suffixes tried on it
    Map new_names; // by the old one
} Renamer;

static void take(Renamer *renamer, const char *name) {
    Arena *arena = renamer->crossing->arena;
    if (map_get(&renamer->taken, name) == NULL) {
        map_put(arena, &renamer->taken, name, ARENA_NEW(arena, size_t));
    }
}

// `stem`, `stem_`, `stem_2_` and so on. The last underscore keeps clear of replicas.
static const char *fresh_name(Renamer *renamer, const char *stem) {
    Arena *arena = renamer->crossing->arena;
    const EarlyTree *tree = renamer->tree;
    if (renamer->taken.count == 0) {
        for (uint32_t token = 0; token < tree->tokens.count; token++) {
            take(renamer, early_text(arena, tree, token));
        }
    }
    size_t *tries = map_get(&renamer->taken, stem);
    const char *name = stem;
    while (tries != NULL && map_get(&renamer->taken, name) != NULL) {
        name = ++*tries == 1 ? text_format(arena, "%s_", stem)
                             : text_format(arena, "%s_%zu_", stem, *tries);
    }
    take(renamer, name);
    return name;
}

static void add_in_ascii(Buffer *out, uint32_t character) {
    static const char *const GREEK[] = {
        "alpha", "beta",   "gamma",   "delta", "epsilon", "zeta",    "eta",  "theta", "iota",
        "kappa", "lambda", "mu",      "nu",    "xi",      "omicron", "pi",   "rho",   "sigma",
        "sigma", "tau",    "upsilon", "phi",   "chi",     "psi",     "omega"};
    static const char LATIN[] = "AAAAAAACEEEEIIIIDNOOOOO_OUUUUYTsaaaaaaaceeeeiiiidnooooo_ouuuuyty";
    enum { FIRST_LATIN = 0xC0, CAPITAL_ALPHA = 0x391, ALPHA = 0x3B1, MICRO = 0xB5, MU = 0x3BC };
    character = character == MICRO ? MU : character;
    if (character < 0x80) {
        buffer_add_character(out, (char)character);
    } else if (character - FIRST_LATIN < strlen(LATIN)) {
        buffer_add_character(out, LATIN[character - FIRST_LATIN]);
    } else if (character - ALPHA < COUNT_OF(GREEK)) {
        buffer_add(out, GREEK[character - ALPHA]);
    } else if (character - CAPITAL_ALPHA < COUNT_OF(GREEK)) {
        const char *letter = GREEK[character - CAPITAL_ALPHA];
        buffer_format(out, "%c%s", letter[0] - 'a' + 'A', letter + 1);
    } else {
        buffer_format(out, "u%04x", character);
    }
}

static const char *in_ascii(Arena *arena, Bytes name) {
    Buffer out = {.arena = arena};
    for (size_t at = 0; at < name.size;) {
        uint32_t character;
        at += encoding_decode((Bytes){name.data + at, name.size - at}, &character);
        add_in_ascii(&out, character);
    }
    return buffer_text(&out);
}

static bool is_affected(const EarlyTree *tree, uint32_t token, const Renaming *renaming) {
    if (tree->tokens.items[token].kind != EARLY_NAME) {
        return false;
    }
    if (renaming->words != NULL) {
        return early_is_among(tree, token, renaming->words);
    }
    Bytes name = early_bytes(tree, token);
    for (size_t i = 0; i < name.size; i++) {
        if ((unsigned char)name.data[i] >= 0x80) {
            return true;
        }
    }
    return false;
}

static bool reads_a_lexicon_file(const EarlyTree *tree) {
    VECTOR_EACH (node, &tree->nodes) {
        if (node->kind == EARLY_LEXICON_FILE) {
            return true;
        }
    }
    return false;
}

static void choose_new_name(Renamer *renamer, uint32_t token, const Renaming *renaming) {
    Crossing *crossing = renamer->crossing;
    const EarlyTree *tree = renamer->tree;
    const char *name = early_text(crossing->arena, tree, token);
    if (map_get(&renamer->new_names, name) != NULL) {
        return;
    }
    const char *new_name = fresh_name(renamer, in_ascii(crossing->arena, bytes_of(name)));
    map_put(crossing->arena, &renamer->new_names, name, new_name);
    Span span = early_token_span(tree, token);
    // Only a few dozen words can be atoms that are renamed, so this search stays linear.
    bool is_atom = (tree->tokens.items[token].role & (AS_PATTERN | AS_CONSTRUCTOR)) != 0;
    if (is_atom && renaming->words != NULL && reads_a_lexicon_file(tree)) {
        diagnose_error(crossing->findings, span, "atom-in-lexicon-file",
                       "`%s` %s, so the atom becomes `%s`; a lexicon file that names it must be "
                       "changed by hand",
                       name, renaming->reason, new_name);
    } else {
        diagnose_warning(crossing->diagnostics, span, "name-changed",
                         "`%s` %s, so it becomes `%s`, in data and results too", name,
                         renaming->reason, new_name);
    }
}

static void rename_words(Crossing *crossing, Renaming renaming) {
    const EarlyTree *tree = early_parse(crossing, renaming.previous);
    if (tree == NULL) {
        return;
    }
    Renamer renamer = {.crossing = crossing, .tree = tree};
    for (uint32_t token = 0; token < tree->tokens.count; token++) {
        if ((tree->tokens.items[token].role & renaming.trouble) != 0 &&
            is_affected(tree, token, &renaming)) {
            choose_new_name(&renamer, token, &renaming);
        }
    }
    for (uint32_t token = 0; renamer.new_names.count > 0 && token < tree->tokens.count; token++) {
        if ((tree->tokens.items[token].role & ~renaming.spared) == 0 ||
            !is_affected(tree, token, &renaming)) {
            continue;
        }
        const char *name = map_get(&renamer.new_names, early_text(crossing->arena, tree, token));
        if (name != NULL) {
            edits_replace(crossing->edits, early_token_span(tree, token), "%s", name);
        }
    }
}

void early_rename_to_ascii(Crossing *crossing) {
    // The commas of 0.2 are in place, but 0.1 reads them too.
    rename_words(crossing,
                 (Renaming){RELEASE(1, 0), .trouble = ~0U,
                            .reason = "is not ASCII, as a name must be from Quivers 0.2"});
}

void early_rename_chart_fold(Crossing *crossing) {
    rename_words(crossing, (Renaming){RELEASE(2, 0), "chart_fold", AS_MORPHISM, AS_FIXED,
                                      "is a keyword from Quivers 0.3"});
}

void early_rename_cup_and_cap(Crossing *crossing) {
    rename_words(crossing, (Renaming){RELEASE(4, 0), "cup cap from_data", AS_MORPHISM, AS_FIXED,
                                      "is a keyword from Quivers 0.5"});
}

void early_rename_factor(Crossing *crossing) {
    rename_words(crossing, (Renaming){RELEASE(5, 0), "factor",
                                      AS_BINDER | AS_VARIABLE | AS_FORM | AS_CONSTRUCTOR, AS_FIXED,
                                      "is a keyword from Quivers 0.6"});
}

void early_rename_shadowed_atoms(Crossing *crossing) {
    static const char NEW_BUILTINS[] =
        "acos acosh alpha_dropout amax amin argmax argmin asin asinh atan atanh ceil celu clamp "
        "cos cosh cummax cummin cumprod digamma dropout elu erf erfc erfinv expm1 flip floor gelu "
        "glu hardshrink hardsigmoid hardswish hardtanh layer_norm leaky_relu lgamma log10 log2 "
        "log_softmax logsigmoid max mean min mish norm normalize prelu prod reciprocal relu relu6 "
        "rms_norm round rrelu rsqrt selu sign silu sin sinh softmin softshrink softsign sort "
        "square std sum swish tan tanh tanhshrink threshold trunc var";
    rename_words(crossing, (Renaming){RELEASE(7, 0), NEW_BUILTINS, AS_CONSTRUCTOR,
                                      AS_FIXED | AS_BINDER | AS_VARIABLE | AS_MORPHISM,
                                      "in a lexicon is the builtin from Quivers 0.9"});
}

void early_rename_spaces(Crossing *crossing) {
    static const char CONSTRUCTORS[] =
        "FinSet Real Simplex Sphere Ball CholeskyFactor Covariance Correlation Orthogonal Stiefel "
        "LowerTriangular Diagonal FreeResiduated FreeMonoid";
    rename_words(crossing, (Renaming){RELEASE(9, 0), CONSTRUCTORS, AS_OBJECT | AS_PATTERN, AS_FIXED,
                                      "is a keyword from Quivers 0.11"});
}

static const char *atom_for_numeral(Renamer *renamer, const EarlyNode *numeral) {
    Crossing *crossing = renamer->crossing;
    const char *digits = early_text(crossing->arena, renamer->tree, numeral->first);
    while (digits[0] == '0' && digits[1] != '\0') {
        digits++;
    }
    const char *atom = map_get(&renamer->new_names, digits);
    if (atom == NULL) {
        atom = fresh_name(renamer, text_format(crossing->arena, "n%s", digits));
        map_put(crossing->arena, &renamer->new_names, digits, atom);
        diagnose_warning(crossing->diagnostics, early_span(renamer->tree, numeral), "name-changed",
                         "a pattern holds no integer from Quivers 0.11, so `%s` becomes the atom "
                         "`%s`, in data and results too",
                         digits, atom);
    }
    return atom;
}

// An integer in a pattern matched only itself, and never a position. That is what an atom does.
void early_name_numerals(Crossing *crossing) {
    const EarlyTree *tree = early_parse(crossing, RELEASE(9, 0));
    if (tree == NULL) {
        return;
    }
    Renamer renamer = {.crossing = crossing, .tree = tree};
    EARLY_EACH_CHILD (declaration, tree->nodes.items) {
        Map declared = {0};
        Buffer atoms = {.arena = crossing->arena};
        EARLY_EACH_WITHIN (node, declaration) {
            if (node->kind != EARLY_NUMERAL) {
                continue;
            }
            const char *atom = atom_for_numeral(&renamer, node);
            edits_replace(crossing->edits, early_span(tree, node), "%s", atom);
            if (map_get(&declared, atom) == NULL) {
                map_put(crossing->arena, &declared, atom, atom);
                buffer_format(&atoms, "%s%s", atoms.size > 0 ? ", " : "", atom);
            }
        }
        if (atoms.size > 0) {
            edits_insert(crossing->edits, early_token_span(tree, declaration->end - 1).start,
                         " atoms { %s } ", buffer_text(&atoms));
        }
    }
}
