// Most signs are patterns of tokens, with a space between their parts. A part is a token, several
// with `/` between them, N for a name, I for a number, or `..` for all up to and with the closer of
// the bracket before it.
#include "migrate/source/signs.h"

#include "base/map.h"
#include "migrate/source/late/families.h"
#include "migrate/source/scan.h"

#define FROM(first)                                                                                \
    { RELEASE(first, 0), RELEASE_CURRENT }
#define UP_TO(last)                                                                                \
    { RELEASE_OLDEST, RELEASE((last) + 1, 0) - 1 }
#define BETWEEN(first, last)                                                                       \
    { RELEASE(first, 0), RELEASE((last) + 1, 0) - 1 }

// Some patterns mean what they seem to only before 0.11, or only from it on. They count once the
// others have shown which it is.
typedef enum { ANY_ERA, EARLY, LATE } Era;

typedef struct {
    const char *pattern;
    ReleaseRange range;
    const char *noun;
    const char *within; // the words that the statement may start with; NULL for any
    Era era;
} Sign;

// At the start of a declaration.
static const Sign DECLARATIONS[] = {
    {"output N", UP_TO(3), .noun = "`output`"},
    {"continuous/stochastic N", UP_TO(4), .noun = "this keyword"},
    {"quantale N", UP_TO(6), .noun = "`quantale`"},
    {"latent/observed/space/type/embed/discretize N", UP_TO(10), .noun = "this keyword"},
    {"object N : I", UP_TO(10), .noun = "a number as an object"},
    {"alias/object N =", BETWEEN(3, 10), .noun = "an object declared with `=`"},
    {"schema N [", FROM(3), .noun = "`schema`"},
    {"schema N [", FROM(65), "a schema's parameters in square brackets", .era = LATE},
    {"schema N (", BETWEEN(11, 64), .noun = "a schema's parameters in parentheses"},
    {"export/deduction/signature/encoder/decoder/loss N", FROM(4), .noun = "this keyword"},
    {"signature N {", BETWEEN(4, 10), .noun = "a signature in braces"},
    {"encoder N over", BETWEEN(4, 10), .noun = "`encoder ... over`"},
    {"kernel/semigroupoid/bilinear_form/composition_rule N", BETWEEN(5, 10),
     .noun = "this keyword"},
    {"contraction N", FROM(5), .noun = "`contraction`"},
    {"algebra N", BETWEEN(7, 10), .noun = "`algebra`"},
    {"let N =", UP_TO(14), .noun = "`let` outside a program"},
    {"bundle N =", BETWEEN(3, 14), .noun = "a bundle declared with `=`"},
    {"decoder N over", BETWEEN(4, 14), .noun = "`decoder ... over`"},
    {"morphism/composition N", FROM(11), .noun = "this keyword"},
    {"object N : Real I", FROM(11), .noun = "`Real` as an object"},
    {"composition N as", BETWEEN(11, 14), .noun = "`composition ... as`"},
    {"composition N [ level", FROM(15), .noun = "`level=`"},
    {"define N", FROM(15), .noun = "`define`"},
    {"bundle/decoder N :", FROM(15), .noun = "`:` after this name"},
    {"object/morphism N ,", FROM(15), .noun = "several names in one declaration"},
    {"rule N (", UP_TO(64), .noun = "a rule's variables in parentheses"},
    {"index/family/effect/instance/handler N", FROM(19), .noun = "this keyword"},
    {"program/rule N [", FROM(65), .noun = "parameters in square brackets"},
    {"interpret/relation/string_graph/relation_score/string_graph_score N", FROM(70),
     .noun = "this keyword"},
    {0},
};

// At the start of any other line.
static const Sign STEPS[] = {
    {"draw/observe N ~", UP_TO(3), .noun = "a step with `~`"},
    {"draw/observe ( .. ~", UP_TO(3), .noun = "a step with `~`"},
    {"N <- N", UP_TO(10), .noun = "a step with no keyword"},
    {"N : N/I <- N", BETWEEN(4, 10), .noun = "a step with no keyword"},
    {"[ .. <- N", BETWEEN(4, 10), .noun = "a step with no keyword"},
    {"observe/marginalize N :/<-", FROM(4), .noun = "this form of step"},
    {"sample N :/<-", FROM(11), .noun = "`sample`"},
    {"sample [ .. <-", BETWEEN(11, 14), .noun = "a pattern in square brackets"},
    {"sample ( .. <-", FROM(15), .noun = "a pattern in parentheses"},
    {"score N =", FROM(11), .noun = "`score`"},
    {"op N |->", FROM(15), "`op`", .era = LATE},
    {"op N ( .. |->/recurrent/attention", FROM(15), "`op`", .era = LATE},
    {"let N <-", FROM(19), .noun = "`let` with `<-`"},
    {0},
};

// Anywhere.
static const Sign PHRASES[] = {
    {"in {", BETWEEN(4, 10), "a block in braces", .within = "marginalize"},
    {"{ semiring/atoms/rule/start/lexicon", BETWEEN(4, 10), "a deduction in braces",
     .within = "deduction"},
    {"! Sample/Score/Marginal/Pure", BETWEEN(4, 10), "effects after `!`", .within = "program"},
    {"iid over N", BETWEEN(5, 10), "`iid over`", .era = EARLY},
    {"via N", BETWEEN(5, 10), "`via`", "observe", EARLY},
    {"using/share N", BETWEEN(9, 10), "this keyword", "encoder contraction", EARLY},
    {"*>/~>/||>/?>/&&>/+>/$>/%>", BETWEEN(5, 14), .noun = "this operator"},
    {">=>", UP_TO(14), .noun = "`>=>`"},
    {">>>", FROM(5), .noun = "`>>>`"},
    {"factor N :", FROM(6), "`factor`", .within = "let score"},
    {"=>", UP_TO(14), "`=>` in a rule", .within = "rule"},
    {"FinSet I", FROM(11), .noun = "`FinSet`"},
    {"[ low/high =", BETWEEN(11, 14), "bounds in square brackets", "object", LATE},
    {"{ low/high =", FROM(15), "bounds in braces", .era = LATE},
    {"role = latent", BETWEEN(11, 62), "`role=latent`", .within = "morphism"},
    {"over =", BETWEEN(11, 62), "`over=` on a program", "program", LATE},
    {"param_source =", FROM(14), "`param_source=`", .within = "morphism"},
    {"level = bilinear_form", BETWEEN(15, 62), "`level=bilinear_form`", .within = "composition"},
    {"! {", FROM(19), .noun = "an effect row"},
    {"==/!=/</<=/>/>=/&&/||", FROM(19), "this operator", "let score", LATE},
    {"normalize = lhs", FROM(38), "`normalize=lhs`", .within = "deduction"},
    {"outputs/reverse =", FROM(41), "this option of `scan`", "define export", LATE},
    {"role = function", FROM(43), "`role=function`", .within = "morphism"},
    {"weights = latent", FROM(44), "`weights=latent`", .within = "morphism"},
    {"role = parameter", FROM(63), "`role=parameter`", .within = "morphism"},
    {"posterior_of =", FROM(63), "`posterior_of=`", .within = "program"},
    {"level = magmoid", FROM(63), "`level=magmoid`", .within = "composition"},
    {"<- N [ .. (", FROM(65), "static arguments", "sample observe", LATE},
    {"FinSet _", FROM(65), .noun = "`FinSet _`"},
    {": Tensor [", FROM(65), "a `Tensor` parameter", .within = "program"},
    {"with (", FROM(68), "a handler's parameters", .within = "handler"},
    {"resume ( .. with (", FROM(68), .noun = "`resume ... with`"},
    {0},
};

typedef struct {
    Arena *arena;
    Scan scan;
    Map declared; // names that the file declares, which hide those of families
    // The statement in hand: a line, with those that its brackets take in.
    size_t first, end;
    const char *keyword;
    Signs by_era[LATE + 1];
} Reader;

static void narrow(Signs *signs, Signs more) {
    if (more.range.oldest > signs->range.oldest) {
        signs->range.oldest = more.range.oldest;
        signs->of_oldest = more.of_oldest;
    }
    if (more.range.newest < signs->range.newest) {
        signs->range.newest = more.range.newest;
        signs->of_newest = more.of_newest;
    }
}

static void note(Reader *reader, Era era, ReleaseRange range, Witness witness) {
    narrow(&reader->by_era[era], (Signs){range, witness, witness});
}

static const Scanned *token_at(const Reader *reader, size_t at) {
    return &reader->scan.tokens.items[at];
}

static const char *text_at(const Reader *reader, size_t at) {
    Bytes text = scan_bytes(&reader->scan, token_at(reader, at)->span);
    return text_copy(reader->arena, text.data, text.size);
}

static Witness witness_at(const Reader *reader, size_t at, const char *noun) {
    return (Witness){token_at(reader, at)->span, noun};
}

// Matches the part that `*pattern` starts with, and passes over it if the token fits.
static bool part_matches(const Reader *reader, size_t at, const char **pattern) {
    const Scanned *token = token_at(reader, at);
    Bytes text = scan_bytes(&reader->scan, token->span);
    bool fits = false;
    const char *rest = *pattern;
    do {
        const char *word = rest + (*rest == '/');
        for (rest = word; *rest != '/' && *rest != ' ' && *rest != '\0';) {
            rest++;
        }
        size_t size = (size_t)(rest - word);
        if (size == 1 && (word[0] == 'N' || word[0] == 'I')) {
            fits |= token->kind == (word[0] == 'N' ? SCANNED_NAME : SCANNED_NUMBER);
        } else {
            fits |=
                size == text.size && word[0] == text.data[0] && memcmp(word, text.data, size) == 0;
        }
    } while (*rest == '/');
    *pattern = rest + (*rest == ' ');
    return fits;
}

// Within the statement.
static bool matches(const Reader *reader, size_t at, const char *pattern) {
    for (; *pattern != '\0'; at++) {
        if (pattern[0] == '.') {
            at = token_at(reader, at - 1)->closer;
            pattern += sizeof "..";
            if (at == 0) {
                return false;
            }
        } else if (at >= reader->end || !part_matches(reader, at, &pattern)) {
            return false;
        }
    }
    return true;
}

// A far quicker test than `matches`, by the token's first character.
static bool may_match(const Reader *reader, size_t at, const char *pattern) {
    char first = reader->scan.text.data[token_at(reader, at)->span.start];
    while (pattern[0] != first && pattern[0] != 'N') {
        while (*pattern != '/' && *pattern != ' ' && *pattern != '\0') {
            pattern++;
        }
        if (*pattern++ != '/') {
            return false;
        }
    }
    return true;
}

static bool could_narrow(const Reader *reader, const Sign *sign) {
    ReleaseRange known = reader->by_era[sign->era].range;
    return sign->range.oldest > known.oldest || sign->range.newest < known.newest;
}

// Tries each sign at the tokens from the start of the statement up to `end`.
static void try_signs(Reader *reader, const Sign *signs, size_t end) {
    for (const Sign *sign = signs; sign->pattern != NULL; sign++) {
        if (!could_narrow(reader, sign) ||
            (sign->within != NULL && !text_among(reader->keyword, sign->within))) {
            continue;
        }
        for (size_t at = reader->first; at < end; at++) {
            if (may_match(reader, at, sign->pattern) && matches(reader, at, sign->pattern)) {
                note(reader, sign->era, sign->range, witness_at(reader, at, sign->noun));
                break;
            }
        }
    }
}

// The next token that is not inside a bracket which this one opens.
static size_t after(const Reader *reader, size_t at) {
    uint32_t closer = token_at(reader, at)->closer;
    return (closer != 0 ? closer : at) + 1;
}

// The first match outside brackets from `at` up to `end`, or `end`.
static size_t find(const Reader *reader, size_t at, size_t end, const char *pattern) {
    while (at < end && !(may_match(reader, at, pattern) && matches(reader, at, pattern))) {
        at = after(reader, at);
    }
    return at < end ? at : end;
}

static void read_draw(Reader *reader) {
    size_t callee = find(reader, reader->first, reader->end, "<-/~ N (") + 1;
    if (callee > reader->end) {
        return;
    }
    const char *name = text_at(reader, callee);
    bool is_family = late_family(name) != NULL && map_get(&reader->declared, name) == NULL;
    size_t end = token_at(reader, callee + 1)->closer;
    for (size_t at = callee + 2; at < end; at = find(reader, at, end, ",") + 1) {
        if (matches(reader, at, "N =")) {
            note(reader, LATE, (ReleaseRange)FROM(24), witness_at(reader, at, "a named argument"));
        } else if (is_family) {
            note(reader, LATE, (ReleaseRange)UP_TO(23),
                 witness_at(reader, at, "a family's argument with no name"));
        }
        if (is_family && (matches(reader, at, "[") || matches(reader, at, "N ("))) {
            note(reader, LATE, (ReleaseRange)FROM(14),
                 witness_at(reader, at, "a list or a law as an argument"));
        }
    }
}

static void read_morphism(Reader *reader) {
    bool has_role = false;
    bool is_kernel = true;
    size_t scale = 0;
    size_t header_end = find(reader, reader->first, reader->end, "~");
    for (size_t at = reader->first; at < header_end; at++) {
        if (matches(reader, at, "role =")) {
            has_role = true;
            is_kernel = matches(reader, at + 2, "kernel");
        }
        scale = matches(reader, at, "scale =") ? at : scale;
    }
    if (!has_role) {
        note(reader, ANY_ERA, (ReleaseRange)FROM(15),
             witness_at(reader, reader->first, "a morphism with no `role`"));
    }
    if (is_kernel && scale != 0) {
        note(reader, ANY_ERA, (ReleaseRange)UP_TO(15),
             witness_at(reader, scale, "`scale=` on a kernel"));
    }
}

static void read_program(Reader *reader) {
    size_t opener = reader->first + 2;
    size_t end = matches(reader, opener, "(") ? token_at(reader, opener)->closer : 0;
    size_t at = find(reader, opener + 1, end, ": FinSet/Space/Object/Mor ,/)/[");
    if (at < end) {
        note(reader, ANY_ERA, (ReleaseRange)BETWEEN(4, 64),
             witness_at(reader, at + 1, "a static parameter in parentheses"));
    }
}

static void read_rule(Reader *reader) {
    size_t at = find(reader, reader->first, reader->end, "|-");
    if (at < reader->end) {
        note(reader, LATE, (ReleaseRange)FROM(15), witness_at(reader, at, "`|-` in this rule"));
    }
}

static void read_declaration(Reader *reader) {
    try_signs(reader, DECLARATIONS, reader->first + 1);
    if (matches(reader, reader->first, "morphism N")) {
        read_morphism(reader);
        read_draw(reader);
    } else if (matches(reader, reader->first, "program N")) {
        read_program(reader);
    } else if (matches(reader, reader->first, "rule N (")) {
        read_rule(reader);
    }
}

// A block in braces holds statements of its own, so only the other brackets join lines.
static size_t statement_end(const Reader *reader, size_t first) {
    size_t at = first;
    do {
        at = scan_is(&reader->scan, at, "{") ? at + 1 : after(reader, at);
    } while (at < reader->scan.tokens.count && !token_at(reader, at)->starts_line);
    return at;
}

static void note_declared_names(Reader *reader) {
    reader->end = reader->scan.tokens.count;
    for (size_t at = 0; at < reader->end; at++) {
        if (!token_at(reader, at)->starts_line ||
            !matches(reader, at, "morphism/program/define/let/contraction N")) {
            continue;
        }
        for (size_t name = at + 1;; name += 2) {
            const char *text = text_at(reader, name);
            map_put(reader->arena, &reader->declared, text, text);
            if (!matches(reader, name, "N , N")) {
                break;
            }
        }
    }
}

static void read_statements(Reader *reader) {
    // Steps may stand at any width, so only `return` ends a program.
    bool is_in_program = false;
    size_t block_end = 0;
    for (reader->first = 0; reader->first < reader->scan.tokens.count;
         reader->first = reader->end) {
        size_t first = reader->first;
        reader->end = statement_end(reader, first);
        reader->keyword = text_at(reader, first);
        // Before 0.11 this is a comment.
        if (text_equal(reader->keyword, "#")) {
            continue;
        }
        if (!is_in_program && first >= block_end &&
            token_at(reader, first)->column <= token_at(reader, 0)->column) {
            read_declaration(reader);
            is_in_program = matches(reader, first, "program N");
        } else {
            try_signs(reader, STEPS, first + 1);
            if (matches(reader, first, "sample/observe/marginalize")) {
                read_draw(reader);
            }
        }
        try_signs(reader, PHRASES, find(reader, first, reader->end, "#"));
        is_in_program &= find(reader, first, reader->end, "return") == reader->end;
        size_t brace = find(reader, first, reader->end, "{");
        if (brace < reader->end && token_at(reader, brace)->closer > block_end) {
            block_end = token_at(reader, brace)->closer;
        }
    }
}

static void read_marks(Reader *reader) {
    size_t size = strlen(MIGRATED_MARK);
    VECTOR_EACH (span, &reader->scan.comments) {
        Bytes comment = scan_bytes(&reader->scan, *span);
        if (bytes_start_with(comment, MIGRATED_MARK)) {
            char *text = text_copy(reader->arena, comment.data + size, comment.size - size);
            text[strcspn(text, " \r")] = '\0';
            Release release = release_read(text);
            if (release <= RELEASE_CURRENT) {
                note(reader, ANY_ERA, (ReleaseRange){release, RELEASE_CURRENT},
                     (Witness){*span, "this comment"});
            }
        }
    }
}

static Signs read_as(Arena *arena, Bytes source, Release release) {
    ArenaMark mark = arena_mark(arena);
    Reader reader = {arena, .scan = scan_source(arena, source, release)};
    for (size_t i = 0; i < COUNT_OF(reader.by_era); i++) {
        reader.by_era[i].range = (ReleaseRange)FROM(1);
    }
    note_declared_names(&reader);
    read_statements(&reader);
    read_marks(&reader);
    Signs signs = reader.by_era[ANY_ERA];
    if (signs.range.oldest >= RELEASE_INDENTED) {
        narrow(&signs, reader.by_era[LATE]);
    } else if (signs.range.newest < RELEASE_INDENTED) {
        narrow(&signs, reader.by_era[EARLY]);
    }
    arena_rewind(arena, mark);
    return signs;
}

static bool has_late_comment_opener(Bytes source) {
    for (size_t at = 0; at + 1 < source.size; at++) {
        if (source.data[at] == '#' && strchr("![{", source.data[at + 1]) != NULL) {
            return true;
        }
    }
    return false;
}

Signs signs_read(Arena *arena, Bytes source) {
    Signs signs = read_as(arena, source, RELEASE_CURRENT);
    // In an early file, what seemed a block comment was code.
    return signs.range.newest < RELEASE_INDENTED && has_late_comment_opener(source)
               ? read_as(arena, source, RELEASE_OLDEST)
               : signs;
}
