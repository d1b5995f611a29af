#include "syntax/lexer.h"

#include <string.h>

#include "syntax/encoding.h"

enum { TAB_WIDTH = 8 };

// The source holds no NUL, so that can stand for its end.
static char byte_at(const Lexer *lexer, uint32_t offset) {
    if (offset >= lexer->source.size) {
        return '\0';
    }
    return lexer->source.data[offset];
}

static bool is_letter(char character) {
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
           character == '_';
}

static uint32_t skip_digits(const Lexer *lexer, uint32_t at) {
    while (is_digit(byte_at(lexer, at))) {
        at++;
    }
    return at;
}

static uint32_t skip_word(const Lexer *lexer, uint32_t at) {
    while (is_letter(byte_at(lexer, at)) || is_digit(byte_at(lexer, at))) {
        at++;
    }
    return at;
}

// Where the text of the line ends, before any carriage return.
static uint32_t line_end(const Lexer *lexer, uint32_t at) {
    const char *data = lexer->source.data;
    const char *feed = memchr(data + at, '\n', lexer->source.size - at);
    uint32_t end = (uint32_t)(feed != NULL ? (size_t)(feed - data) : lexer->source.size);
    while (end > at && data[end - 1] == '\r') {
        end--;
    }
    return end;
}

// Comments

typedef enum { HASH_PRAGMA, HASH_DOC, HASH_BLOCK, HASH_LINE } HashForm;

static HashForm hash_form(const Lexer *lexer, uint32_t at) {
    char second = byte_at(lexer, at + 1);
    if (second == '!') {
        return byte_at(lexer, at + 2) == '[' ? HASH_PRAGMA : HASH_DOC;
    }
    return second == '[' ? HASH_PRAGMA : second == '{' ? HASH_BLOCK : HASH_LINE;
}

// One past the `}#`, or 0 if there is none.
static uint32_t block_comment_end(const Lexer *lexer, uint32_t start) {
    for (uint32_t at = start + 2; at + 1 < lexer->source.size; at++) {
        if (byte_at(lexer, at) == '}' && byte_at(lexer, at + 1) == '#') {
            return at + 2;
        }
    }
    return 0;
}

static uint32_t keep_comment(const Lexer *lexer, uint32_t start, uint32_t end) {
    SyntaxFile *file = lexer->file;
    if (file->comments.count == 0 || file->comments.items[file->comments.count - 1].end <= start) {
        VECTOR_PUSH(lexer->arena, &file->comments, (Span){start, end});
    }
    return end;
}

// Skips spaces and plain comments.
static uint32_t skip_gap(const Lexer *lexer, uint32_t at) {
    for (;;) {
        while (lexer_is_space(byte_at(lexer, at))) {
            at++;
        }
        if (byte_at(lexer, at) != '#') {
            return at;
        }
        HashForm form = hash_form(lexer, at);
        uint32_t end = form == HASH_LINE    ? line_end(lexer, at)
                       : form == HASH_BLOCK ? block_comment_end(lexer, at)
                                            : 0;
        if (end == 0) {
            return at;
        }
        at = keep_comment(lexer, at, end);
    }
}

// Tokens

// INT   = digits
// FLOAT = (digits '.' digits? | '.' digits) exponent? | digits exponent
static Token scan_number(const Lexer *lexer, uint32_t start) {
    TokenKind kind = TOKEN_INTEGER;
    uint32_t at = skip_digits(lexer, start);
    if (byte_at(lexer, at) == '.') {
        kind = TOKEN_FLOAT;
        at = skip_digits(lexer, at + 1);
    }
    if (byte_at(lexer, at) == 'e' || byte_at(lexer, at) == 'E') {
        char sign = byte_at(lexer, at + 1);
        uint32_t digits = at + (sign == '+' || sign == '-' ? 2 : 1);
        if (is_digit(byte_at(lexer, digits))) {
            kind = TOKEN_FLOAT;
            at = skip_digits(lexer, digits);
        }
    }
    uint32_t end = skip_word(lexer, at);
    return (Token){end == at ? kind : TOKEN_MALFORMED_NUMBER, {start, end}};
}

static Token scan_string(const Lexer *lexer, uint32_t start) {
    bool is_escaped = false;
    for (uint32_t at = start + 1;; at++) {
        char character = byte_at(lexer, at);
        if (character == '\n' || character == '\0') {
            return (Token){TOKEN_OPEN_STRING, {start, line_end(lexer, start)}};
        }
        if (character == '"' && !is_escaped) {
            return (Token){TOKEN_STRING, {start, at + 1}};
        }
        is_escaped = character == '\\' && !is_escaped;
    }
}

// What is left at a `#` once plain comments are skipped.
static Token scan_hash(const Lexer *lexer, uint32_t start) {
    HashForm form = hash_form(lexer, start);
    if (form == HASH_PRAGMA) {
        return (Token){TOKEN_SYMBOL, {start, start + (byte_at(lexer, start + 1) == '!' ? 3 : 2)}};
    }
    if (form == HASH_DOC) {
        uint32_t end = keep_comment(lexer, start, line_end(lexer, start));
        return (Token){TOKEN_DOC, {start, end}};
    }
    return (Token){TOKEN_OPEN_COMMENT, {start, (uint32_t)lexer->source.size}};
}

// The size of the longest symbol that starts here, or 0.
static uint32_t symbol_size(const Lexer *lexer, uint32_t at) {
    char second = byte_at(lexer, at + 1);
    char third = byte_at(lexer, at + 2);
    switch (byte_at(lexer, at)) {
    case '(':
    case ')':
    case '[':
    case ']':
    case '{':
    case '}':
    case ',':
    case ':':
    case '.':
    case '~':
    case '+':
    case '*':
    case '/':
    case '\\':
    case '%':
    case '@':
        return 1;
    case '=':
        return second == '>' || second == '=' ? 2 : 1;
    case '-':
        return second == '>' || second == '-' ? 2 : 1;
    case '<':
        return second == '-' || second == '<' || second == '=' ? 2 : 1;
    case '>':
        return second == '>' && third == '>' ? 3 : second == '>' || second == '=' ? 2 : 1;
    case '|':
        return second == '-' && third == '>' ? 3 : second == '-' || second == '|' ? 2 : 1;
    case '!':
        return second == '=' ? 2 : 1;
    case '&':
        return second == '&' ? 2 : 0;
    case '\xE2': // the turnstile, U+22A2
        return second == '\x8A' && third == '\xA2' ? 3 : 0;
    }
    return 0;
}

static Token scan_symbol(const Lexer *lexer, uint32_t start) {
    uint32_t size = symbol_size(lexer, start);
    if (size > 0) {
        return (Token){TOKEN_SYMBOL, {start, start + size}};
    }
    uint32_t character;
    Bytes rest = {lexer->source.data + start, lexer->source.size - start};
    size = (uint32_t)encoding_decode(rest, &character);
    return (Token){TOKEN_STRAY_CHARACTER, {start, start + size}};
}

Token lexer_token_at(const Lexer *lexer, uint32_t offset) {
    uint32_t start = skip_gap(lexer, offset);
    char first = byte_at(lexer, start);
    if (is_letter(first)) {
        return (Token){TOKEN_NAME, {start, skip_word(lexer, start)}};
    }
    if (is_digit(first) || (first == '.' && is_digit(byte_at(lexer, start + 1)))) {
        return scan_number(lexer, start);
    }
    if (first == '\n' || first == '\0') {
        return (Token){TOKEN_NEWLINE, {start, start + (first == '\n')}};
    }
    if (first == '"') {
        return scan_string(lexer, start);
    }
    return first == '#' ? scan_hash(lexer, start) : scan_symbol(lexer, start);
}

// Lines

// The first token of the next line that has any. `at` is the start of a line.
static Cursor next_line(const Lexer *lexer, uint32_t at) {
    Span doc = {0};
    for (;;) {
        uint32_t width = 0;
        for (; lexer_is_space(byte_at(lexer, at)); at++) {
            width += byte_at(lexer, at) == ' ' ? 1 : byte_at(lexer, at) == '\t' ? TAB_WIDTH : 0;
        }
        Token token = lexer_token_at(lexer, at);
        if (token.kind == TOKEN_DOC) {
            doc = doc.end == 0 ? token.span : doc;
        } else if (token.span.start == lexer->source.size) {
            token.kind = TOKEN_END;
            width = 0;
        }
        if (token.kind != TOKEN_DOC && token.kind != TOKEN_NEWLINE) {
            doc.end = doc.end == 0 ? 0 : token.span.start;
            return (Cursor){token, {.start = token.span.start, .width = width, .doc = doc}};
        }
        at = token.span.end;
    }
}

Cursor lexer_start(const Lexer *lexer) {
    return next_line(lexer, (uint32_t)byte_order_mark_size(lexer->source));
}

void lexer_advance(const Lexer *lexer, Cursor *cursor) {
    if (cursor->token.kind == TOKEN_NEWLINE) {
        *cursor = next_line(lexer, cursor->token.span.end);
    } else if (cursor->token.kind != TOKEN_END) {
        cursor->token = lexer_token_at(lexer, cursor->token.span.end);
    }
}
