// Objects, and the declarations of objects, categories and compositions.
#include "syntax/grammar.h"

static const char SPACES[] = "Real Simplex Sphere Ball CholeskyFactor Covariance Correlation "
                             "Orthogonal Stiefel LowerTriangular Diagonal";

// finset = 'FinSet' (INT | NAME)
static Syntax *parse_finset(Parser *parser) {
    Syntax *node = node_open_with_token(parser, SYNTAX_FINSET);
    if (parser_at_kind(parser, TOKEN_INTEGER)) {
        node->finset.size = parse_integer(parser);
    } else if (parser_at_kind(parser, TOKEN_NAME)) {
        node->finset.size = parse_name(parser);
    } else {
        parser_unexpected(parser, "a size",
                          "write `FinSet 3`, or `FinSet _` to take the size from the data");
    }
    return node_close(parser, node);
}

// bound = NAME '=' (number | NAME)
static Syntax *parse_bound(Parser *parser) {
    return parse_pair(parser, parse_name(parser), "=", parse_name_or_number);
}

static bool at_size(const Parser *parser) {
    return parser_at_kind(parser, TOKEN_INTEGER) || parser_at_kind(parser, TOKEN_FLOAT) ||
           (parser_at_kind(parser, TOKEN_NAME) &&
            !(parser->in_factor_binder && parser_at(parser, "in")));
}

// obj_space = space (INT | FLOAT | NAME)+ wrap<'{', bound, '}'>?
static Syntax *parse_space(Parser *parser) {
    Syntax *node = node_open_with_token(parser, SYNTAX_SPACE);
    if (!at_size(parser)) {
        parser_unexpected(parser, "a size",
                          text_format(parser->arena, "as an object, `%s` takes one: `%s %d`",
                                      node->text, node->text,
                                      text_equal(node->text, "Real") ? 1 : 3));
    }
    OpenList sizes = list_open(parser);
    while (at_size(parser)) {
        list_add(parser, parse_name_or_number(parser));
    }
    node->space.sizes = list_close(parser, sizes);
    node->space.bounds = parse_optional_list(parser, "{", parse_bound, LIST_WRAP);
    return node_close(parser, node);
}

// obj_argument = obj | INT
static Syntax *parse_object_argument(Parser *parser) {
    return parser_at_kind(parser, TOKEN_INTEGER) ? parse_integer(parser) : parse_object(parser);
}

// obj_atom = finset | obj_space | NAME wrap<'(', obj_argument, ')'>? | '(' obj ')'
static Syntax *parse_object_atom(Parser *parser) {
    if (parser_at(parser, "(")) {
        return parse_parenthesized(parser, parse_object);
    }
    if (!parser_at_kind(parser, TOKEN_NAME)) {
        return parser_unexpected(parser, "an object",
                                 parser_at_kind(parser, TOKEN_INTEGER)
                                     ? "a finite set of that size is written with `FinSet`"
                                     : NULL);
    }
    if (parser_at(parser, "FinSet")) {
        return parse_finset(parser);
    }
    if (parser_at_any(parser, SPACES)) {
        return parse_space(parser);
    }
    Syntax *name = parse_name(parser);
    if (!parser_at(parser, "(")) {
        return name;
    }
    Syntax *node = node_open_after(parser, SYNTAX_CALL, name);
    node->call.arguments = parse_list(parser, "(", parse_object_argument, LIST_WRAP);
    return node_close(parser, node);
}

// obj       = obj_slash ('+' obj_slash)*
// obj_slash = obj_prod (('/' | '\') obj_prod)*
// obj_prod  = obj_atom ('*' obj_atom)*
Syntax *parse_object(Parser *parser) {
    static const Operator operators[] = {
        {.token = "+", .level = 1},
        {.token = "/", .level = 2},
        {.token = "\\", .level = 2},
        {.token = "*", .level = 3},
        {0},
    };
    return parse_chain(parser, operators, parse_object_atom);
}

void parse_arrow(Parser *parser, Syntax **domain, Syntax **codomain) {
    parser_expect(parser, ":");
    *domain = parse_object(parser);
    parser_expect(parser, "->");
    *codomain = parse_object(parser);
}

// enum = wrap<'{', NAME, '}'>
Syntax *parse_enumeration(Parser *parser) {
    return list_as(parser, SYNTAX_ENUMERATION, parse_list(parser, "{", parse_name, LIST_WRAP));
}

// '[' sep<NAME> ']'
static Syntax *parse_connectives(Parser *parser) {
    return list_as(parser, SYNTAX_ARRAY, parse_list(parser, "[", parse_name, LIST_PLAIN));
}

// residuated_option = 'depth' '=' INT | 'ops' '=' '[' sep<NAME> ']'
static Syntax *parse_residuated_option(Parser *parser) {
    return parse_setting(parser, "depth ops",
                         parser_at(parser, "ops") ? parse_connectives : parse_integer);
}

// monoid_option = 'max_length' '=' INT
static Syntax *parse_monoid_option(Parser *parser) {
    return parse_setting(parser, "max_length", parse_integer);
}

// residuated = 'FreeResiduated' '(' NAME (',' residuated_option)* ')'
// monoid     = 'FreeMonoid' '(' NAME ',' monoid_option ')'
static Syntax *parse_free(Parser *parser) {
    bool is_monoid = parser_at(parser, "FreeMonoid");
    Syntax *node = node_open_with_token(parser, SYNTAX_FREE);
    parser_expect(parser, "(");
    node->free.generators = parse_name(parser);
    if (is_monoid) {
        parser_expect(parser, ",");
        node->free.options = parse_list_of_one(parser, parse_monoid_option);
    } else if (parser_accept(parser, ",")) {
        node->free.options = parse_separated(parser, parse_residuated_option);
    }
    parser_expect(parser, ")");
    return node_close(parser, node);
}

// object = 'object' sep<NAME> ':' (enum | residuated | monoid | obj) NL
void parse_object_declaration(Parser *parser, Syntax *node) {
    node->object.names = parse_separated(parser, parse_name);
    parser_refuse_old(parser, "=", "0.11", "write `:`");
    parser_expect(parser, ":");
    if (parser_at(parser, "{")) {
        node->object.value = parse_enumeration(parser);
    } else if (parser_at(parser, "FreeResiduated") || parser_at(parser, "FreeMonoid")) {
        node->object.value = parse_free(parser);
    } else {
        node->object.value = parse_object(parser);
    }
    if (node->object.value->kind == SYNTAX_SPACE) {
        parser_refuse_old(parser, "[", "0.15", "bounds go in braces: `Real 1 {low=0.0}`");
    }
    parser_end_line(parser);
}

// category = 'category' sep<NAME> NL
void parse_category(Parser *parser, Syntax *node) {
    node->category.names = parse_separated(parser, parse_name);
    parser_end_line(parser);
}

// law = NAME wrap<'(', NAME, ')'>? '=' value NL
static Syntax *parse_law(Parser *parser) {
    Syntax *node = node_open(parser, SYNTAX_ENTRY);
    node->entry.name = parse_name(parser);
    node->entry.arguments = parse_optional_list(parser, "(", parse_name, LIST_WRAP);
    parser_expect(parser, "=");
    node->entry.value = parse_value(parser);
    parser_end_line(parser);
    return node_close(parser, node);
}

// level = 'level' '=' ('algebra' | 'semigroupoid' | 'magmoid' | 'rule')
static Syntax *parse_level_name(Parser *parser) {
    parser_refuse_old(parser, "bilinear_form", "0.63", "write `magmoid`");
    return parse_keyword(parser, "algebra semigroupoid magmoid rule");
}

static Syntax *parse_level(Parser *parser) {
    return parse_setting(parser, "level", parse_level_name);
}

// composition = 'composition' NAME wrap<'[', level, ']'>? (block<law> | NL)
void parse_composition(Parser *parser, Syntax *node) {
    node->composition.name = parse_name(parser);
    parser_refuse_old(parser, "as", "0.15", "write the level as an option: `[level=algebra]`");
    node->composition.options = parse_optional_list(parser, "[", parse_level, LIST_WRAP);
    check_keys_differ(parser, node->composition.options);
    node->composition.laws = parse_optional_block(parser, parse_law);
}
