#include "migrate/source/early/parse/lexer.h"

#include "syntax/encoding.h"

// The text holds no NUL, so that can stand for its end.
static char byte_at(Bytes text, uint32_t offset) {
    if (offset >= text.size) {
        return '\0';
    }
    return text.data[offset];
}

static uint32_t skip_digits(Bytes text, uint32_t at) {
    while (is_digit(byte_at(text, at))) {
        at++;
    }
    return at;
}

static uint32_t character_at(Bytes text, uint32_t at, uint32_t *character) {
    return (uint32_t)encoding_decode((Bytes){text.data + at, text.size - at}, character);
}

// 0.1 took a letter of any script. This leaves out the blocks of spaces, signs and punctuation.
static bool is_foreign_letter(uint32_t character) {
    static const struct {
        uint32_t first, last;
    } OTHERS[] = {{0x80, 0xA9},     {0xAB, 0xB1},     {0xB4, 0xB4},     {0xB6, 0xB8},
                  {0xBB, 0xBB},     {0xBF, 0xBF},     {0xD7, 0xD7},     {0xF7, 0xF7},
                  {0x2000, 0x206F}, {0x2190, 0x2BFF}, {0x3000, 0x303F}, {0xFE00, 0xFEFF}};
    for (size_t i = 0; i < COUNT_OF(OTHERS); i++) {
        if (OTHERS[i].first <= character && character <= OTHERS[i].last) {
            return false;
        }
    }
    return true;
}

static uint32_t skip_word(Bytes text, uint32_t at, Release release) {
    for (;;) {
        char byte = byte_at(text, at);
        if ((byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || byte == '_' ||
            is_digit(byte)) {
            at++;
            continue;
        }
        if ((unsigned char)byte < 0x80 || release >= RELEASE(2, 0)) {
            return at;
        }
        uint32_t character;
        uint32_t size = character_at(text, at, &character);
        if (!is_foreign_letter(character)) {
            return at;
        }
        at += size;
    }
}

static uint32_t skip_gap(Bytes text, uint32_t at) {
    for (;; at++) {
        char byte = byte_at(text, at);
        if (byte == '#') {
            const char *feed = memchr(text.data + at, '\n', text.size - at);
            if (feed == NULL) {
                return (uint32_t)text.size;
            }
            at = (uint32_t)(feed - text.data);
        } else if (byte != '\n' && !early_is_blank(byte)) {
            return at;
        }
    }
}

// `1.`, `.5` and `1e-3` were misread rather than refused. The hop of 0.15 says so.
static EarlyToken scan_number(Bytes text, uint32_t start) {
    uint32_t whole = skip_digits(text, start);
    uint32_t at = byte_at(text, whole) == '.' ? skip_digits(text, whole + 1) : whole;
    if (byte_at(text, at) == 'e' || byte_at(text, at) == 'E') {
        char sign = byte_at(text, at + 1);
        uint32_t digits = at + (sign == '+' || sign == '-' ? 2 : 1);
        at = is_digit(byte_at(text, digits)) ? skip_digits(text, digits) : at;
    }
    return (EarlyToken){{start, at}, .kind = at == whole ? EARLY_INTEGER : EARLY_FLOAT};
}

// At the closing quote, or else at the end of the line.
static uint32_t string_end(Bytes text, uint32_t start) {
    bool is_escaped = false;
    for (uint32_t at = start + 1;; at++) {
        char byte = byte_at(text, at);
        if (byte == '\n' || byte == '\0' || (byte == '"' && !is_escaped)) {
            return at;
        }
        is_escaped = byte == '\\' && !is_escaped;
    }
}

// The size of the longest mark that starts here, or 0.
static uint32_t punctuation_size(Bytes text, uint32_t at) {
    static const char *const LONGER[] = {">>>", ">=>", "|->", "||>", "&&>", "\xE2\x8A\xA2", "->",
                                         "<-",  "=>",  ">>",  "<<",  "|-",  "*>",           "~>",
                                         "?>",  "+>",  "$>",  "%>",  "--"};
    char first = text.data[at];
    if (strchr("()[]{},:.", first) != NULL) {
        return 1;
    }
    for (size_t i = 0; i < COUNT_OF(LONGER); i++) {
        if (LONGER[i][0] == first &&
            bytes_start_with((Bytes){text.data + at, text.size - at}, LONGER[i])) {
            return (uint32_t)strlen(LONGER[i]);
        }
    }
    return strchr("=~!+-*/\\@", first) != NULL ? 1 : 0;
}

// Its kind is EARLY_END after an error.
static EarlyToken scan_token(Bytes text, uint32_t start, Release release,
                             Diagnostics *diagnostics) {
    char first = text.data[start];
    if (is_digit(first) || (first == '.' && is_digit(byte_at(text, start + 1)))) {
        EarlyToken number = scan_number(text, start);
        Span word = {start, skip_word(text, number.span.end, release)};
        if (word.end > number.span.end) {
            diagnose_error(diagnostics, word, "malformed-number",
                           "expected a number, found digits that run into letters");
            number.kind = EARLY_END;
        }
        return number;
    }
    uint32_t end = skip_word(text, start, release);
    if (end > start) {
        return (EarlyToken){{start, end}, .kind = EARLY_NAME};
    }
    if (first == '"') {
        end = string_end(text, start);
        if (byte_at(text, end) == '"') {
            return (EarlyToken){{start, end + 1}, .kind = EARLY_STRING};
        }
        diagnose_error(diagnostics, (Span){start, start + 1}, "unclosed-string",
                       "expected a closing quote before the end of the line");
        return (EarlyToken){.kind = EARLY_END};
    }
    uint32_t size = punctuation_size(text, start);
    if (size > 0) {
        return (EarlyToken){{start, start + size}, .kind = EARLY_PUNCTUATION};
    }
    uint32_t character;
    size = character_at(text, start, &character);
    diagnose_error(diagnostics, (Span){start, start + size}, "unexpected-character",
                   "the character U+%04X means nothing here in Quivers %s", character,
                   release_text(diagnostics->arena, release));
    return (EarlyToken){.kind = EARLY_END};
}

bool early_tokenize(Arena *arena, EarlyTree *tree, Release release, Diagnostics *diagnostics) {
    Bytes text = tree->text;
    uint32_t at = skip_gap(text, (uint32_t)byte_order_mark_size(text));
    while (at < text.size) {
        EarlyToken token = scan_token(text, at, release, diagnostics);
        if (token.kind == EARLY_END) {
            return false;
        }
        VECTOR_PUSH(arena, &tree->tokens, token);
        at = skip_gap(text, token.span.end);
    }
    VECTOR_PUSH(arena, &tree->tokens, (EarlyToken){{at, at}, .kind = EARLY_END});
    return true;
}
