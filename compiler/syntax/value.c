// Values: the expressions of `let`, `score` and every other place that computes a number.
#include "syntax/grammar.h"

// group = '(' value (',' sept<value>)? ')'
static Syntax *parse_group(Parser *parser) {
    uint32_t start = parser->at.token.span.start;
    parser_enter(parser);
    parser_expect(parser, "(");
    Syntax *first = parse_value(parser);
    if (!parser_accept(parser, ",")) {
        parser_expect(parser, ")");
        parser_leave(parser);
        return first;
    }
    OpenList tuple = list_open(parser);
    tuple.node->span.start = start;
    list_add(parser, first);
    do {
        list_add(parser, parse_value(parser));
    } while (parser_accept(parser, ",") && !parser_at(parser, ")"));
    parser_expect(parser, ")");
    parser_leave(parser);
    return list_as(parser, SYNTAX_TUPLE, list_close(parser, tuple));
}

// factor_binder = NAME ':' obj
static Syntax *parse_factor_binder(Parser *parser) {
    return parse_pair(parser, parse_variable(parser), ":", parse_object);
}

// factor_case = INT '->' value
static Syntax *parse_factor_case(Parser *parser) {
    return parse_pair(parser, parse_integer(parser), "->", parse_value);
}

// factor = 'factor' sep<factor_binder> 'in' (wrap<'{', factor_case, '}'> | value)
static Syntax *parse_factor(Parser *parser) {
    parser_enter(parser);
    Syntax *node = node_open(parser, SYNTAX_FACTOR);
    parser_advance(parser);
    parser->in_factor_binder = true;
    node->factor.binders = parse_separated(parser, parse_factor_binder);
    parser->in_factor_binder = false;
    parser_expect(parser, "in");
    node->factor.cases = parse_optional_list(parser, "{", parse_factor_case, LIST_WRAP);
    if (node->factor.cases == NULL) {
        node->factor.body = parse_value(parser);
    }
    parser_leave(parser);
    return node_close(parser, node);
}

// lambda = NAME '->' value
static Syntax *parse_lambda(Parser *parser, Syntax *parameter) {
    Syntax *node = node_open_after(parser, SYNTAX_LAMBDA, parameter);
    parser_enter(parser);
    parser_expect(parser, "->");
    node->lambda.body = parse_value(parser);
    parser_leave(parser);
    return node_close(parser, node);
}

static Syntax *parse_argument(Parser *parser) {
    Syntax *value = parse_value(parser);
    if (value->kind == SYNTAX_NAME && parser_at(parser, "=")) {
        parser_unexpected(parser, "`,` or `)`", "arguments in a value go by position, not by name");
    }
    return value;
}

// val_name = lambda | NAME (args<value> | wrap<'[', value, ']'> | '.' NAME args<value>)?
static Syntax *parse_named(Parser *parser) {
    Syntax *name = parse_name(parser);
    Syntax *node;
    if (parser_at(parser, "(")) {
        node = node_open_after(parser, SYNTAX_CALL, name);
        node->call.arguments = parse_list(parser, "(", parse_argument, LIST_ARGUMENTS);
    } else if (parser_at(parser, "[")) {
        node = node_open_after(parser, SYNTAX_SUBSCRIPT, name);
        node->subscript.indices = parse_list(parser, "[", parse_value, LIST_WRAP);
    } else if (parser_accept(parser, ".")) {
        node = node_open_after(parser, SYNTAX_METHOD, name);
        node->method.name = parse_name(parser);
        node->method.arguments = parse_list(parser, "(", parse_argument, LIST_ARGUMENTS);
    } else {
        return parser_at(parser, "->") ? parse_lambda(parser, name) : name;
    }
    return node_close(parser, node);
}

// val_word = bool | 'unit' | factor | val_name
static Syntax *parse_word(Parser *parser) {
    bool is_boolean = parser_at(parser, "true") || parser_at(parser, "false");
    if (!is_boolean && !parser_at(parser, "unit") && !parser_at(parser, "factor")) {
        return parse_named(parser);
    }
    if (token_is(parser, parser_peek(parser, 1), "->")) {
        return parse_variable(parser); // which refuses it as the parameter of a lambda
    }
    if (parser_at(parser, "factor")) {
        return parse_factor(parser);
    }
    return node_open_with_token(parser, is_boolean ? SYNTAX_BOOLEAN : SYNTAX_UNIT);
}

static bool at_prefix(const Parser *parser) {
    return parser_at(parser, "-") || parser_at(parser, "not");
}

static const char *value_advice(const Parser *parser) {
    if (parser_at(parser, "*")) {
        return "write `pow(base, exponent)` for a power";
    }
    if (parser_at(parser, "!")) {
        return "write `not`";
    }
    return parser_at_kind(parser, TOKEN_NEWLINE) ? "a value does not go on to the next line" : NULL;
}

// val_atom = INT | FLOAT | STRING | group | '[' ']' | wrap<'[', value, ']'> | val_word
static Syntax *parse_value_atom(Parser *parser) {
    if (at_prefix(parser) || parser_at(parser, "--")) {
        return parser_unexpected(parser, "a value", "put parentheses around a second `-` or `not`");
    }
    if (parser_at_kind(parser, TOKEN_NAME)) {
        return parse_word(parser);
    }
    if (parser_at_number(parser)) {
        return parse_unsigned_number(parser);
    }
    if (parser_at_kind(parser, TOKEN_STRING)) {
        return parse_string(parser);
    }
    if (parser_at(parser, "(")) {
        return parse_group(parser);
    }
    if (parser_at(parser, "[")) {
        return list_as(parser, SYNTAX_ARRAY, parse_list(parser, "[", parse_value, LIST_ARGUMENTS));
    }
    return parser_unexpected(parser, "a value", value_advice(parser));
}

// val_unary = ('-' | 'not')? val_atom
static Syntax *parse_value_operand(Parser *parser) {
    Syntax *node;
    if (at_prefix(parser)) {
        if (token_is(parser, parser_peek(parser, 1), "->")) {
            return parse_variable(parser);
        }
        node = node_open_with_token(parser, SYNTAX_UNARY);
        node->unary.operand = parse_value_atom(parser);
        node_close(parser, node);
    } else {
        node = parse_value_atom(parser);
    }
    if (parser_at(parser, "[") || parser_at(parser, ".")) {
        parser_unexpected(parser, "an operator",
                          "only a name can be subscripted or have a method, so bind this with "
                          "`let` first; several indices go in one bracket: `m[i, j]`");
    }
    return node;
}

// value   = val_and ('||' val_and)*
// val_and = val_cmp ('&&' val_cmp)*
// val_cmp = val_add (('==' | '!=' | '<' | '<=' | '>' | '>=') val_add)*
// val_add = val_mul (('+' | '-') val_mul)*
// val_mul = val_unary (('*' | '/' | '%') val_unary)*
Syntax *parse_value(Parser *parser) {
    static const Operator operators[] = {
        {.token = "*", .level = 5},  {.token = "/", .level = 5},
        {.token = "%", .level = 5},  {.token = "+", .level = 4},
        {.token = "-", .level = 4},  {.token = "--", .level = 4, .text = "-"}, // `a--b` is `a - -b`
        {.token = "==", .level = 3}, {.token = "!=", .level = 3},
        {.token = "<", .level = 3},  {.token = "<-", .level = 3, .text = "<"}, // `a<-1` is `a < -1`
        {.token = "<=", .level = 3}, {.token = ">", .level = 3},
        {.token = ">=", .level = 3}, {.token = "&&", .level = 2},
        {.token = "||", .level = 1}, {0},
    };
    return parse_chain(parser, operators, parse_value_operand);
}
