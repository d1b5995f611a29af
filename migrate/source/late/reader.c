#include "migrate/source/late/reader.h"

#include "base/limits.h"

void late_fail(Reader *reader, Span span, const char *code, const char *format, ...) {
    if (!reader->has_failed) {
        va_list arguments;
        va_start(arguments, format);
        const char *message = text_format_list(reader->arena, format, arguments);
        va_end(arguments);
        diagnostics_add(reader->module->crossing->diagnostics,
                        (Diagnostic){SEVERITY_ERROR, code, message, span});
    }
    reader->has_failed = true;
    reader->at = (uint32_t)reader->module->tokens.count - 1;
}

void late_unexpected(Reader *reader, const char *wanted) {
    enum { LONGEST_QUOTE = 60 };
    const Lexeme *token = late_peek(reader, 0);
    Span span = token->span;
    const char *found = "the end of the line";
    if (token->kind == TOKEN_STRAY_CHARACTER) {
        late_fail(reader, span, "unexpected-character",
                  "this character has no meaning outside strings and comments");
    } else if (token->kind == TOKEN_STRING) {
        found = "a string";
    } else if (token->kind > TOKEN_NEWLINE) {
        found = text_format(reader->arena, "`%.*s`", LONGEST_QUOTE, token->text);
    } else if (reader->at > 0) {
        span.start = span.end = token[token[-1].kind == TOKEN_NEWLINE ? -2 : -1].span.end;
    }
    late_fail(reader, span, "syntax-error", "expected %s, found %s", wanted, found);
}

void late_expect(Reader *reader, const char *text) {
    if (!late_accept(reader, text) && !reader->has_failed) {
        late_unexpected(reader, text_format(reader->arena, "`%s`", text));
    }
}

void late_require(Reader *reader, Release release) {
    const Crossing *crossing = reader->module->crossing;
    if (crossing->release <= release && !reader->has_failed) {
        late_fail(reader, late_peek(reader, 0)->span, "syntax-error",
                  "this form came with Quivers %s, but the file is read as written for %s",
                  release_text(reader->arena, release),
                  release_text(reader->arena, crossing->written_for));
    }
}

static void fail_nested(Reader *reader, Span span) {
    late_fail(reader, span, "nesting-too-deep",
              "brackets, blocks and binders may be nested at most %d deep", LIMIT_NESTING);
}

void late_enter(Reader *reader) {
    if (++reader->nesting > LIMIT_NESTING) {
        fail_nested(reader, late_peek(reader, 0)->span);
    }
}

void late_skip(Reader *reader) {
    uint32_t partner = late_peek(reader, 0)->partner;
    reader->at = partner > reader->at ? partner : reader->at;
    late_advance(reader);
}

// Scanning

typedef struct {
    uint32_t tokens[LIMIT_NESTING];
    size_t count;
} OpenBrackets;

// `#[` and `#![` open with their last character.
static char bracket_of(const Lexeme *token) {
    if (token->kind != TOKEN_SYMBOL) {
        return '\0';
    }
    return token->text[token->span.end - token->span.start - 1];
}

static void fail_unclosed(Reader *reader, const OpenBrackets *open) {
    const Lexeme *opener = late_token(reader->module, open->tokens[open->count - 1]);
    late_fail(reader, opener->span, "syntax-error", "expected a bracket that closes this `%s`",
              opener->text);
}

static void pair_bracket(Reader *reader, OpenBrackets *open) {
    Lexeme *tokens = reader->module->tokens.items;
    uint32_t index = (uint32_t)reader->module->tokens.count - 1;
    char bracket = bracket_of(&tokens[index]);
    if (bracket == '(' || bracket == '[' || bracket == '{') {
        if (open->count == LIMIT_NESTING) {
            fail_nested(reader, tokens[index].span);
        } else {
            open->tokens[open->count++] = index;
        }
    } else if (bracket == ')' || bracket == ']' || bracket == '}') {
        int opener = bracket == ')' ? '(' : bracket == ']' ? '[' : '{';
        if (open->count == 0) {
            late_fail(reader, tokens[index].span, "syntax-error",
                      "expected a bracket that this `%c` closes, found none", bracket);
        } else if (bracket_of(&tokens[open->tokens[open->count - 1]]) != opener) {
            fail_unclosed(reader, open);
        } else {
            tokens[index].partner = open->tokens[--open->count];
            tokens[tokens[index].partner].partner = index;
        }
    }
}

// A stray character is left to the rules, since `?>` and `$>` were operators.
static void check_token(Reader *reader, Token token) {
    Span opening = {token.span.start, token.span.start + 2};
    if (token.kind == TOKEN_OPEN_STRING) {
        late_fail(reader, token.span, "unclosed-string", "this string has no closing quote");
    } else if (token.kind == TOKEN_OPEN_COMMENT) {
        late_fail(reader, opening, "unclosed-comment", "this comment has no closing `}#`");
    } else if (token.kind == TOKEN_MALFORMED_NUMBER) {
        late_fail(reader, token.span, "malformed-number", "these digits run into letters");
    } else if (token.kind == TOKEN_DOC) {
        late_fail(reader, opening, "misplaced-doc-comment",
                  "a doc comment takes a line of its own; write `#` for a plain comment");
    }
}

void late_scan(Reader *reader) {
    Module *module = reader->module;
    Lexer lexer = {reader->arena, module->text, &module->file};
    // Each token's text with a NUL after it. The last line break and the end may take no bytes.
    char *texts = ARENA_ARRAY(reader->arena, char, 2 * module->text.size + 2);
    OpenBrackets open = {.count = 0};
    for (Cursor at = lexer_start(&lexer); !reader->has_failed; lexer_advance(&lexer, &at)) {
        Token token = at.token;
        if (token.kind == TOKEN_NEWLINE && open.count > 0) {
            continue;
        }
        size_t size = token.span.end - token.span.start;
        if (size > 0) {
            memcpy(texts, module->text.data + token.span.start, size);
        }
        VECTOR_PUSH(reader->arena, &module->tokens,
                    (Lexeme){token.kind, token.span, texts, 0, at.line.start, at.line.width});
        texts += size + 1;
        if (token.kind == TOKEN_END) {
            break;
        }
        check_token(reader, token);
        pair_bracket(reader, &open);
    }
    if (open.count > 0) {
        fail_unclosed(reader, &open);
    }
}
