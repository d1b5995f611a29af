#include "syntax/list.h"

OpenList list_open(Parser *parser) {
    return (OpenList){node_open(parser, SYNTAX_LIST), parser->pending.count};
}

void list_add(Parser *parser, Syntax *item) {
    VECTOR_PUSH(parser->arena, &parser->pending, item);
}

Syntax *list_close(Parser *parser, OpenList list) {
    Syntax *node = list.node;
    node->count = parser->pending.count - list.base;
    if (node->count > 0) {
        node->items = arena_copy(parser->arena, parser->pending.items + list.base, node->count,
                                 sizeof *node->items);
    }
    parser->pending.count = list.base;
    node_close(parser, node);
    // A list of nothing, with no brackets either, ends before the token that it was opened at.
    node->span.start = node->span.start < node->span.end ? node->span.start : node->span.end;
    return node;
}

Syntax *list_as(Parser *parser, SyntaxKind kind, Syntax *list) {
    list->kind = kind;
    return node_close(parser, list);
}

Syntax *parse_list_of_one(Parser *parser, Rule *item) {
    OpenList list = list_open(parser);
    list_add(parser, item(parser));
    return list_close(parser, list);
}

// sep<x> = x (',' x)*
Syntax *parse_separated(Parser *parser, Rule *item) {
    OpenList list = list_open(parser);
    do {
        list_add(parser, item(parser));
    } while (parser_accept(parser, ","));
    return list_close(parser, list);
}

static const char *closer_of(const char *opener) {
    return opener[0] == '(' ? ")" : opener[0] == '{' ? "}" : "]";
}

static void expect_closer(Parser *parser, const char *closer) {
    if (!parser_accept(parser, closer)) {
        parser_unexpected(parser, text_format(parser->arena, "`,` or `%s`", closer), NULL);
    }
}

// sept<x> = sep<x> ','?
static void parse_items_on_line(Parser *parser, const char *closer, Rule *item, ListForm form) {
    do {
        if (parser_at_kind(parser, TOKEN_NEWLINE)) {
            parser_unexpected(parser, "an item",
                              form & LIST_LINES ? "to spread a list over lines, break it right "
                                                  "after its opening bracket, one item a line"
                                                : "this list must stay on one line");
        }
        list_add(parser, item(parser));
    } while (parser_accept(parser, ",") && !(form & LIST_FINAL_COMMA && parser_at(parser, closer)));
    expect_closer(parser, closer);
}

static void end_item_line(Parser *parser) {
    if (!parser_at_kind(parser, TOKEN_NEWLINE)) {
        parser_unexpected(parser, "the end of the line",
                          "a list that is spread over lines has one item a line, "
                          "and its closing bracket on the next");
    }
    parser_advance(parser);
}

// hanging = INDENT (x ',' NL)+ DEDENT c
static void parse_hanging_items(Parser *parser, const char *closer, Rule *item) {
    uint32_t outer = parser->indent;
    parser->indent = parser->at.line.width;
    parser_take_doc(parser, false);
    do {
        list_add(parser, item(parser));
        if (!parser_accept(parser, ",")) {
            parser_unexpected(parser, "`,`",
                              "every item of an indented list ends in a comma, the last included");
        }
        end_item_line(parser);
    } while (parser->at.line.width >= parser->indent && !parser_at(parser, closer));
    if (parser->at.line.width >= parser->indent) {
        parser_fail(parser, "indentation",
                    "expected this `%s` to be indented less than the items that it closes", closer);
    }
    parser->indent = outer;
    parser_expect(parser, closer);
}

// flush = x (',' NL x)* (',' NL?)? c
static void parse_flush_items(Parser *parser, const char *closer, Rule *item) {
    do {
        list_add(parser, item(parser));
        if (!parser_accept(parser, ",") || parser_at(parser, closer)) {
            break;
        }
        end_item_line(parser);
    } while (!parser_at(parser, closer));
    expect_closer(parser, closer);
}

// wrap<o,x,c> = o sept<x> c | o NL hanging | o NL flush
// args<x>     = '(' ')' | wrap<'(', x, ')'>
Syntax *parse_list(Parser *parser, const char *opener, Rule *item, ListForm form) {
    const char *closer = closer_of(opener);
    OpenList list = list_open(parser);
    parser_enter(parser);
    parser_expect(parser, opener);
    if (form & LIST_LINES && parser_at_kind(parser, TOKEN_NEWLINE)) {
        parser_advance(parser);
        if (parser->at.line.width > parser->indent) {
            parse_hanging_items(parser, closer, item);
        } else {
            parse_flush_items(parser, closer, item);
        }
    } else if (!parser->has_failed && !(form & LIST_EMPTY && parser_accept(parser, closer))) {
        parse_items_on_line(parser, closer, item, form);
    }
    parser_leave(parser);
    return list_close(parser, list);
}

Syntax *parse_fixed_list(Parser *parser, const char *opener, void (*add_items)(Parser *parser)) {
    OpenList list = list_open(parser);
    parser_enter(parser);
    parser_expect(parser, opener);
    add_items(parser);
    parser_expect(parser, closer_of(opener));
    parser_leave(parser);
    return list_close(parser, list);
}

const Builtin *builtin_find(const Parser *parser, const Builtin *builtins) {
    for (const Builtin *builtin = builtins; builtin->keywords != NULL; builtin++) {
        if (parser_at_any(parser, builtin->keywords)) {
            return builtin;
        }
    }
    return NULL;
}

Syntax *parse_parenthesized(Parser *parser, Rule *inner) {
    parser_enter(parser);
    parser_expect(parser, "(");
    Syntax *node = inner(parser);
    parser_expect(parser, ")");
    parser_leave(parser);
    return node;
}

static const Operator *find_operator(const Parser *parser, const Operator *operators) {
    if (!parser_at_kind(parser, TOKEN_SYMBOL)) {
        return NULL;
    }
    char first = parser->lexer.source.data[parser->at.token.span.start];
    for (const Operator *row = operators; row->token != NULL; row++) {
        if (row->token[0] == first && parser_at(parser, row->token)) {
            return row;
        }
    }
    return NULL;
}

// Precedence climbing. It loops along a chain, and recurses only once for each level.
static Syntax *parse_above(Parser *parser, const Operator *operators, Rule *operand, int level) {
    uint32_t start = parser->at.token.span.start;
    Syntax *left = operand(parser);
    for (const Operator *row; (row = find_operator(parser, operators)) && row->level > level;) {
        Syntax *node = node_open_after(parser, SYNTAX_BINARY, left);
        node->span.start = start; // which takes in any parentheses around `left`
        node->text = row->text != NULL ? row->text : row->token;
        parser->at.token.span.end = parser->at.token.span.start + (uint32_t)strlen(node->text);
        parser_advance(parser);
        node->binary.right = parse_above(parser, operators, operand, row->level);
        left = node_close(parser, node);
    }
    return left;
}

Syntax *parse_chain(Parser *parser, const Operator *operators, Rule *operand) {
    return parse_above(parser, operators, operand, 0);
}
