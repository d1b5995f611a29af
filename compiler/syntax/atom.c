// Names, literals, pairs and options: the small rules that all the others use.
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "syntax/grammar.h"

Syntax *parse_name(Parser *parser) {
    if (!parser_at_kind(parser, TOKEN_NAME)) {
        return parser_unexpected(parser, "a name", NULL);
    }
    return node_open_with_token(parser, SYNTAX_NAME);
}

Syntax *parse_variable(Parser *parser) {
    if (parser_at(parser, "unit") || parser_at(parser, "true") || parser_at(parser, "false") ||
        parser_at(parser, "not") || parser_at(parser, "factor")) {
        parser_fail(parser, "reserved-name",
                    "`%s` is a keyword in values, so it cannot be bound; choose another name",
                    token_text(parser, parser->at.token));
    }
    return parse_name(parser);
}

Syntax *parser_wanted_keyword(Parser *parser, const char *words) {
    Buffer wanted = {.arena = parser->arena};
    const char *last_space = strrchr(words, ' ');
    buffer_add_character(&wanted, '`');
    for (const char *at = words; *at != '\0'; at++) {
        if (*at == ' ') {
            buffer_add(&wanted, at == last_space ? "` or `" : "`, `");
        } else {
            buffer_add_character(&wanted, *at);
        }
    }
    buffer_add_character(&wanted, '`');
    return parser_unexpected(parser, buffer_text(&wanted), NULL);
}

Syntax *parse_keyword(Parser *parser, const char *words) {
    return parser_at_any(parser, words) ? node_open_with_token(parser, SYNTAX_NAME)
                                        : parser_wanted_keyword(parser, words);
}

// Converting is slow, so it is left out where the digits are too few to overflow.
static void check_range(Parser *parser, const char *text) {
    enum { SAFE_INTEGER_DIGITS = 18 };
    if (parser_at_kind(parser, TOKEN_INTEGER) && strlen(text) > SAFE_INTEGER_DIGITS) {
        errno = 0;
        if (strtoll(text, NULL, 10) != 0 && errno == ERANGE) {
            parser_fail(parser, "number-too-large",
                        "expected an integer that fits 64 bits; write a point to make this a real");
        }
    }
    bool may_overflow = strpbrk(text, "eE") != NULL || strlen(text) > DBL_MAX_10_EXP;
    if (parser_at_kind(parser, TOKEN_FLOAT) && may_overflow && isinf(strtod(text, NULL))) {
        parser_fail(parser, "number-too-large", "expected a real of size at most %.2g", DBL_MAX);
    }
}

// Fills `node` from the INT or FLOAT that is next.
static Syntax *parse_digits(Parser *parser, Syntax *node, bool is_negative) {
    if (!parser_at_kind(parser, TOKEN_INTEGER) && !parser_at_kind(parser, TOKEN_FLOAT)) {
        return parser_unexpected(parser, "a number", NULL);
    }
    node->kind = parser_at_kind(parser, TOKEN_INTEGER) ? SYNTAX_INTEGER : SYNTAX_FLOAT;
    node->text = token_text(parser, parser->at.token);
    if (is_negative) {
        node->text = text_format(parser->arena, "-%s", node->text);
    }
    check_range(parser, node->text);
    parser_advance(parser);
    return node_close(parser, node);
}

Syntax *parse_unsigned_number(Parser *parser) {
    return parse_digits(parser, node_open(parser, SYNTAX_FLOAT), false);
}

Syntax *parse_integer(Parser *parser) {
    return parser_at_kind(parser, TOKEN_INTEGER) ? parse_unsigned_number(parser)
                                                 : parser_unexpected(parser, "an integer", NULL);
}

bool parser_at_number(const Parser *parser) {
    return parser_at_kind(parser, TOKEN_INTEGER) || parser_at_kind(parser, TOKEN_FLOAT) ||
           parser_at(parser, "-");
}

// number = '-'? (INT | FLOAT)
Syntax *parse_number(Parser *parser) {
    Syntax *node = node_open(parser, SYNTAX_FLOAT);
    return parse_digits(parser, node, parser_accept(parser, "-"));
}

Syntax *parse_name_or_number(Parser *parser) {
    if (parser_at_kind(parser, TOKEN_NAME)) {
        return parse_name(parser);
    }
    return parser_at_number(parser) ? parse_number(parser)
                                    : parser_unexpected(parser, "a name or a number", NULL);
}

// A backslash stands for the character after it, whatever that is.
Syntax *parse_string(Parser *parser) {
    if (!parser_at_kind(parser, TOKEN_STRING)) {
        return parser_unexpected(parser, "a string", NULL);
    }
    Syntax *node = node_open(parser, SYNTAX_STRING);
    const char *source = parser->lexer.source.data;
    char *text = ARENA_ARRAY(parser->arena, char, node->span.end - node->span.start);
    node->text = text;
    for (uint32_t at = node->span.start + 1; at < node->span.end - 1; at++) {
        at += source[at] == '\\';
        *text++ = source[at];
    }
    parser_advance(parser);
    return node_close(parser, node);
}

// bool = 'true' | 'false'
Syntax *parse_boolean(Parser *parser) {
    Syntax *node = parse_keyword(parser, "true false");
    node->kind = SYNTAX_BOOLEAN;
    return node;
}

Syntax *parse_pair(Parser *parser, Syntax *name, const char *separator, Rule *value) {
    Syntax *node = node_open_after(parser, SYNTAX_PAIR, name);
    parser_expect(parser, separator);
    node->pair.value = value(parser);
    return node_close(parser, node);
}

Syntax *parse_annotation(Parser *parser, Syntax *name, Rule *value) {
    return parser_at(parser, ":") ? parse_pair(parser, name, ":", value) : name;
}

Syntax *parse_setting(Parser *parser, const char *key, Rule *value) {
    return parse_pair(parser, parse_keyword(parser, key), "=", value);
}

// '[' sep<NAME>? ']'
Syntax *parse_name_array(Parser *parser) {
    return list_as(parser, SYNTAX_ARRAY, parse_list(parser, "[", parse_name, LIST_EMPTY));
}

void add_name(Parser *parser) {
    list_add(parser, parse_name(parser));
}

// NAME ',' NAME
void add_two_names(Parser *parser) {
    add_name(parser);
    parser_expect(parser, ",");
    add_name(parser);
}

void add_integer(Parser *parser) {
    list_add(parser, parse_integer(parser));
}

// scalar = NAME | number | STRING
static Syntax *parse_scalar(Parser *parser) {
    if (parser_at_kind(parser, TOKEN_STRING)) {
        return parse_string(parser);
    }
    return parser_at_kind(parser, TOKEN_NAME) || parser_at_number(parser)
               ? parse_name_or_number(parser)
               : parser_unexpected(parser, "a name, a number or a string", NULL);
}

// option_value = scalar | '[' sep<scalar>? ']' | NAME '(' sep<scalar>? ')'
static Syntax *parse_option_value(Parser *parser) {
    if (parser_at(parser, "[")) {
        return list_as(parser, SYNTAX_ARRAY, parse_list(parser, "[", parse_scalar, LIST_EMPTY));
    }
    Syntax *scalar = parse_scalar(parser);
    if (scalar->kind != SYNTAX_NAME || !parser_at(parser, "(")) {
        return scalar;
    }
    Syntax *node = node_open_after(parser, SYNTAX_CALL, scalar);
    node->call.arguments = parse_list(parser, "(", parse_scalar, LIST_EMPTY);
    return node_close(parser, node);
}

// option = NAME ('=' option_value)?
static Syntax *parse_option(Parser *parser) {
    Syntax *name = parse_name(parser);
    return parser_at(parser, "=") ? parse_pair(parser, name, "=", parse_option_value)
                                  : node_close(parser, node_open_after(parser, SYNTAX_PAIR, name));
}

// options = wrap<'[', option, ']'>
Syntax *parse_options(Parser *parser) {
    return parse_optional_list(parser, "[", parse_option, LIST_WRAP);
}

// pragma = ('#[' | '#![') sep<option> ']'
Syntax *parse_pragma(Parser *parser, const char *opener) {
    return parse_optional_list(parser, opener, parse_option, LIST_PLAIN);
}

void check_keys_differ(Parser *parser, const Syntax *list) {
    Map seen = {0};
    SYNTAX_EACH (item, list) {
        if (item->kind != SYNTAX_PAIR || parser->has_failed) {
            continue;
        }
        const char *key = item->pair.name->text;
        if (map_get(&seen, key) != NULL) {
            parser_report(parser, item->span, "repeated-option", "`%s` may be given only once",
                          key);
        }
        map_put(parser->arena, &seen, key, item);
    }
}
