#include "syntax/reader.h"

#include "base/buffer.h"
#include "base/limits.h"
#include "syntax/encoding.h"
#include "syntax/parser.h"

// Tokens

bool token_is_among(const Parser *parser, Token token, const char *words) {
    const char *text = parser->lexer.source.data + token.span.start;
    return bytes_among((Bytes){text, token.span.end - token.span.start}, words);
}

const char *token_text(const Parser *parser, Token token) {
    return text_copy(parser->arena, parser->lexer.source.data + token.span.start,
                     token.span.end - token.span.start);
}

Token parser_peek(const Parser *parser, size_t distance) {
    Cursor ahead = parser->at;
    for (size_t i = 0; i < distance; i++) {
        lexer_advance(&parser->lexer, &ahead);
    }
    return ahead.token;
}

void parser_advance(Parser *parser) {
    Span doc = parser->at.line.doc;
    if (doc.end != 0) {
        parser_report(parser, (Span){doc.start, doc.start + 2}, "misplaced-doc-comment",
                      "a doc comment goes above a declaration or the first line of a block; "
                      "write `#` for a plain comment");
        parser->at.line.doc = (Span){0};
    }
    if (parser->at.token.kind > TOKEN_NEWLINE) {
        parser->previous_end = parser->at.token.span.end;
    }
    lexer_advance(&parser->lexer, &parser->at);
}

void parser_expect(Parser *parser, const char *text) {
    if (!parser_accept(parser, text)) {
        parser_unexpected(parser, text_format(parser->arena, "`%s`", text), NULL);
    }
}

void parser_end_line(Parser *parser) {
    if (parser_at_kind(parser, TOKEN_NEWLINE)) {
        parser_advance(parser);
    } else {
        parser_unexpected(parser, "the end of the line", NULL);
    }
}

// Doc comments

static Bytes trim(const char *start, const char *end) {
    while (start < end && lexer_is_space(*start)) {
        start++;
    }
    while (end > start && lexer_is_space(end[-1])) {
        end--;
    }
    return (Bytes){start, (size_t)(end - start)};
}

const char *parser_take_doc(Parser *parser, bool is_strict) {
    Span doc = parser->at.line.doc;
    if (doc.end == 0) {
        return NULL;
    }
    parser->at.line.doc = (Span){0};
    const char *source = parser->lexer.source.data;
    const char *at = source + doc.start;
    Buffer text = {.arena = parser->arena};
    bool is_apart = parser_at_kind(parser, TOKEN_END);
    for (const char *feed; (feed = memchr(at, '\n', (size_t)(source + doc.end - at))) != NULL;
         at = feed + 1) {
        Bytes line = trim(at, feed);
        if (!bytes_start_with(line, "#!")) {
            is_apart = true;
            buffer_truncate(&text, 0);
            continue;
        }
        if (is_strict && (line.data[2] == '\r' || line.data[2] == '\n')) {
            uint32_t start = (uint32_t)(line.data - source);
            parser_report(parser, (Span){start, start + 2}, "empty-doc-comment",
                          "expected text after `#!`, found the end of the line");
        }
        line = trim(line.data + 2, feed);
        buffer_add(&text, text.size > 0 ? "\n" : "");
        buffer_add_bytes(&text, line.data, line.size);
    }
    if (is_apart && is_strict) {
        parser_report(parser, (Span){doc.start, doc.start + 2}, "misplaced-doc-comment",
                      "expected a declaration directly below this doc comment; remove the gap, "
                      "or write `#` for a plain comment");
    }
    return text.size > 0 ? buffer_text(&text) : NULL;
}

// Errors

static void report(Parser *parser, Span span, const char *code, const char *message) {
    if (parser->has_failed || parser->error_count > SYNTAX_ERROR_LIMIT) {
        return;
    }
    if (parser->error_count++ == SYNTAX_ERROR_LIMIT) {
        code = "too-many-errors";
        message =
            text_format(parser->arena, "stopping here, after %d syntax errors", SYNTAX_ERROR_LIMIT);
    }
    diagnostics_add(parser->diagnostics, (Diagnostic){SEVERITY_ERROR, code, message, span});
}

void parser_report(Parser *parser, Span span, const char *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(parser, span, code, text_format_list(parser->arena, format, arguments));
    va_end(arguments);
}

void parser_abandon(Parser *parser) {
    if (!parser->has_failed) {
        parser->has_failed = true;
        parser->failure = parser->at;
        parser->at = (Cursor){.token.kind = TOKEN_END};
    }
}

// What is missing from the end of a line is shown after its last token, not after its comment.
static Span blamed_span(const Parser *parser) {
    Span span = parser->at.token.span;
    if (parser->at.token.kind <= TOKEN_NEWLINE) {
        return (Span){parser->previous_end, parser->previous_end};
    }
    return parser_at_kind(parser, TOKEN_OPEN_COMMENT) ? (Span){span.start, span.start + 2} : span;
}

void parser_fail(Parser *parser, const char *code, const char *format, ...) {
    // Recovery may go back to the start of the line that failed, and then fail there again.
    if (parser->at.token.span.start >= parser->failure.token.span.end) {
        va_list arguments;
        va_start(arguments, format);
        report(parser, blamed_span(parser), code,
               text_format_list(parser->arena, format, arguments));
        va_end(arguments);
    }
    parser_abandon(parser);
}

// Characters that come with text pasted from a paper, or with habits from other languages.
static const char *stray_character_advice(uint32_t character) {
    static const struct {
        uint32_t character;
        const char *advice;
    } advice[] = {
        {';', "a statement ends at the end of its line"},
        {'^', "write `pow(base, exponent)` for a power"},
        {'\'', "strings take double quotes"},
        {'&', "write `&&`"},
        {0x00A0, "it is a no-break space; write a plain space"},
        {0x00D7, "write `*`"},
        {0x200B, "it is a zero-width space; delete it"},
        {0x2013, "write `-`"},
        {0x201C, "write a straight `\"`"},
        {0x201D, "write a straight `\"`"},
        {0x2190, "write `<-`"},
        {0x2192, "write `->`"},
        {0x2212, "write `-`"},
        {0xFEFF, "it is a byte-order mark, which may only start a file"},
    };
    for (size_t i = 0; i < COUNT_OF(advice); i++) {
        if (advice[i].character == character) {
            return advice[i].advice;
        }
    }
    return character < 0x80 ? "it has no meaning outside strings and comments"
                            : "names are made of ASCII letters, digits and `_`";
}

static void fail_at_stray_character(Parser *parser) {
    const char *text = token_text(parser, parser->at.token);
    uint32_t character;
    encoding_decode(bytes_of(text), &character);
    // Only what is sure to be visible, and harmless to a terminal, is quoted.
    const char *shown = character > ' ' && character < 0x7F
                            ? text_format(parser->arena, "`%s`", text)
                            : text_format(parser->arena, "U+%04X", character);
    parser_fail(parser, "unexpected-character", "unexpected character %s; %s", shown,
                stray_character_advice(character));
}

static const char *quote_token(const Parser *parser) {
    enum { LONGEST_QUOTE = 60 };
    const char *text = token_text(parser, parser->at.token);
    return text_format(parser->arena, "`%.*s%s`", LONGEST_QUOTE, text,
                       strlen(text) > LONGEST_QUOTE ? "..." : "");
}

static void fail_wanting(Parser *parser, const char *wanted, const char *found,
                         const char *advice) {
    Place place = parser->place;
    const char *where = place.keyword == NULL ? ""
                                              : text_format(parser->arena, " in this `%s` %s",
                                                            place.keyword, place.noun);
    parser_fail(parser, "syntax-error", "expected %s%s, found %s%s%s", wanted, where, found,
                advice != NULL ? "; " : "", advice != NULL ? advice : "");
}

Syntax *parser_unexpected(Parser *parser, const char *wanted, const char *advice) {
    switch (parser->at.token.kind) {
    case TOKEN_END:
        fail_wanting(parser, wanted, "the end of the file", advice);
        break;
    case TOKEN_NEWLINE:
        fail_wanting(parser, wanted, "the end of the line", advice);
        break;
    case TOKEN_STRING:
        fail_wanting(parser, wanted, "a string", advice);
        break;
    case TOKEN_NAME:
    case TOKEN_INTEGER:
    case TOKEN_FLOAT:
    case TOKEN_SYMBOL:
        fail_wanting(parser, wanted, quote_token(parser), advice);
        break;
    case TOKEN_STRAY_CHARACTER:
        fail_at_stray_character(parser);
        break;
    case TOKEN_MALFORMED_NUMBER:
        parser_fail(parser, "malformed-number",
                    "expected a decimal number such as `12`, `0.5` or `1e-3`, found %s",
                    quote_token(parser));
        break;
    case TOKEN_OPEN_STRING:
        parser_fail(parser, "unclosed-string",
                    "expected `\"` to close this string, found the end of the line");
        break;
    case TOKEN_OPEN_COMMENT:
        parser_fail(parser, "unclosed-comment",
                    "expected `}#` to close this comment, found the end of the file");
        break;
    case TOKEN_DOC:
        parser_fail(parser, "misplaced-doc-comment",
                    "a doc comment takes a line of its own; write `#` for a plain comment");
        break;
    }
    return node_open(parser, SYNTAX_ERROR);
}

void parser_refuse_old(Parser *parser, const char *text, const char *release, const char *advice) {
    if (parser_at(parser, text)) {
        parser_fail(parser, "old-syntax", "`%s` here is the syntax of releases before %s; %s", text,
                    release, advice);
    }
}

void parser_enter(Parser *parser) {
    if (++parser->nesting > LIMIT_NESTING) {
        parser_fail(parser, "nesting-too-deep",
                    "brackets, blocks and binders may be nested %d deep, and this is deeper",
                    LIMIT_NESTING);
    }
}

void parser_leave(Parser *parser) {
    parser->nesting--;
}

// Nodes

Syntax *node_open(Parser *parser, SyntaxKind kind) {
    Syntax *node = ARENA_NEW(parser->arena, Syntax);
    node->kind = kind;
    node->span = parser->at.token.span;
    return node;
}

Syntax *node_open_with_token(Parser *parser, SyntaxKind kind) {
    Syntax *node = node_open(parser, kind);
    node->text = token_text(parser, parser->at.token);
    node->height = !syntax_is_statement(kind);
    parser_advance(parser);
    return node;
}

Syntax *node_open_after(Parser *parser, SyntaxKind kind, Syntax *first) {
    Syntax *node = node_open(parser, kind);
    node->span.start = first->span.start;
    node->slots[0] = first;
    return node;
}

Syntax *node_close(Parser *parser, Syntax *node) {
    node->span.end = parser->previous_end;
    if (syntax_is_statement(node->kind)) {
        return node;
    }
    uint32_t tallest = 0;
    for (size_t i = 0; i < syntax_child_count(node); i++) {
        const Syntax *child = syntax_child(node, i);
        if (child != NULL && child->height > tallest) {
            tallest = child->height;
        }
    }
    node->height = tallest + (node->kind != SYNTAX_LIST);
    if (node->height > LIMIT_EXPRESSION_DEPTH) {
        parser_fail(parser, "expression-too-deep",
                    "an expression may be %d operations deep, and this is deeper; "
                    "give a part of it a name",
                    LIMIT_EXPRESSION_DEPTH);
    }
    return node;
}
