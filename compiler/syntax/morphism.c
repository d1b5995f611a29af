// Morphism expressions, and the declarations that hold them. A built-in combinator is a call of
// its keyword, and its named arguments are pairs.
#include "syntax/grammar.h"

static Syntax *parse_morphism(Parser *parser);

// statics = wrap<'[', NAME | number, ']'>
Syntax *parse_statics(Parser *parser) {
    return parse_list(parser, "[", parse_name_or_number, LIST_WRAP);
}

// Each of these parses the arguments of one keyword, into the list that is open.

// 'from_data' '(' STRING ')'
static void add_data_key(Parser *parser) {
    list_add(parser, parse_string(parser));
}

// 'change_base' '(' mor ')'
static void add_morphism(Parser *parser) {
    list_add(parser, parse_morphism(parser));
}

// 'fan' '(' sep<mor> ')'
static void add_morphisms(Parser *parser) {
    do {
        add_morphism(parser);
    } while (parser_accept(parser, ","));
}

// 'repeat' '(' mor (',' INT)? ')'
static void add_repeat_arguments(Parser *parser) {
    add_morphism(parser);
    if (parser_accept(parser, ",")) {
        add_integer(parser);
    }
}

// 'stack' '(' mor ',' INT ')'
static void add_stack_arguments(Parser *parser) {
    add_morphism(parser);
    parser_expect(parser, ",");
    add_integer(parser);
}

static Syntax *parse_scan_outputs(Parser *parser) {
    return parse_keyword(parser, "last all");
}

// 'scan' '(' mor (',' ('init' '=' NAME | 'outputs' '=' ('last' | 'all') | 'reverse' '=' bool))* ')'
static void add_scan_arguments(Parser *parser) {
    add_morphism(parser);
    while (parser_accept(parser, ",")) {
        Rule *value = parser_at(parser, "reverse")   ? parse_boolean
                      : parser_at(parser, "outputs") ? parse_scan_outputs
                                                     : parse_name;
        list_add(parser, parse_setting(parser, "init outputs reverse", value));
    }
}

static void add_settings(Parser *parser, const char *keys, Rule *value) {
    if (!parser_at(parser, ")")) {
        do {
            list_add(parser, parse_setting(parser, keys, value));
        } while (parser_accept(parser, ","));
    }
}

// parser_value = NAME | INT | '[' sep<NAME>? ']'
static Syntax *parse_parser_value(Parser *parser) {
    if (parser_at(parser, "[")) {
        return parse_name_array(parser);
    }
    return parser_at_kind(parser, TOKEN_INTEGER) ? parse_integer(parser) : parse_name(parser);
}

// ('parser' | 'ccg' | 'lambek') '(' sep<key '=' parser_value>? ')'
static void add_parser_arguments(Parser *parser) {
    add_settings(parser, "rules categories terminal start depth constructors", parse_parser_value);
}

// fold_value = mor | INT
static Syntax *parse_fold_value(Parser *parser) {
    return parser_at_kind(parser, TOKEN_INTEGER) ? parse_integer(parser) : parse_morphism(parser);
}

// 'chart_fold' '(' sep<key '=' fold_value>? ')'
static void add_fold_arguments(Parser *parser) {
    add_settings(parser, "lex binary unary start depth effect_depth", parse_fold_value);
}

// combinator = ('identity' | 'cup' | 'cap') '(' NAME ')' | one of the above
static const Builtin COMBINATORS[] = {
    {"identity cup cap", add_name},
    {"from_data", add_data_key},
    {"fan", add_morphisms},
    {"repeat", add_repeat_arguments},
    {"stack", add_stack_arguments},
    {"scan", add_scan_arguments},
    {"parser ccg lambek", add_parser_arguments},
    {"chart_fold", add_fold_arguments},
    {0},
};

// mor_atom = '(' mor ')' | combinator | NAME (statics args<NAME> | wrap<'(', NAME, ')'>)?
static Syntax *parse_morphism_atom(Parser *parser) {
    if (parser_at(parser, "(")) {
        return parse_parenthesized(parser, parse_morphism);
    }
    if (!parser_at_kind(parser, TOKEN_NAME)) {
        return parser_unexpected(parser, "a morphism", NULL);
    }
    const Builtin *combinator = builtin_find(parser, COMBINATORS);
    Syntax *name = parse_name(parser);
    if (combinator == NULL && !parser_at(parser, "[") && !parser_at(parser, "(")) {
        return name;
    }
    Syntax *node = node_open_after(parser, SYNTAX_CALL, name);
    if (combinator != NULL) {
        node->call.arguments = parse_fixed_list(parser, "(", combinator->add_arguments);
        check_keys_differ(parser, node->call.arguments);
    } else if (parser_at(parser, "[")) {
        node->call.statics = parse_statics(parser);
        node->call.arguments = parse_list(parser, "(", parse_name, LIST_ARGUMENTS);
    } else {
        node->call.arguments = parse_list(parser, "(", parse_name, LIST_WRAP);
    }
    return node_close(parser, node);
}

// method = 'curry_left' | 'curry_right' | 'dagger' | 'freeze'
//        | 'marginalize' args<NAME> | 'trace' '(' NAME ')' | 'change_base' '(' mor ')'
static void parse_method(Parser *parser, Syntax *node) {
    node->method.name =
        parse_keyword(parser, "curry_left curry_right dagger freeze marginalize trace change_base");
    const char *name = node->method.name->text;
    if (text_equal(name, "marginalize")) {
        node->method.arguments = parse_list(parser, "(", parse_name, LIST_ARGUMENTS);
    } else if (text_equal(name, "trace")) {
        node->method.arguments = parse_fixed_list(parser, "(", add_name);
    } else if (text_equal(name, "change_base")) {
        node->method.arguments = parse_fixed_list(parser, "(", add_morphism);
    }
}

// Older releases had `>=>`, and operators such as `*>` that named an algebra.
static void refuse_tagged_composition(Parser *parser) {
    Token next = parser_peek(parser, 1);
    if (parser_at_any(parser, ">= * ~ || ? && + $ %") && token_is(parser, next, ">") &&
        next.span.start == parser->at.token.span.end) {
        parser->at.token.span.end = next.span.end;
        parser_refuse_old(parser, token_text(parser, parser->at.token), "0.15", "write `>>`");
    }
}

// mor_post = mor_atom ('.' method)*
static Syntax *parse_morphism_operand(Parser *parser) {
    uint32_t start = parser->at.token.span.start;
    Syntax *operand = parse_morphism_atom(parser);
    while (parser_accept(parser, ".")) {
        Syntax *node = node_open_after(parser, SYNTAX_METHOD, operand);
        node->span.start = start;
        parse_method(parser, node);
        operand = node_close(parser, node);
    }
    refuse_tagged_composition(parser);
    return operand;
}

// mor        = mor_tensor (('>>' | '<<' | '>>>') mor_tensor)*
// mor_tensor = mor_post ('@' mor_post)*
static Syntax *parse_morphism(Parser *parser) {
    static const Operator operators[] = {
        {.token = ">>", .level = 1},
        {.token = "<<", .level = 1},
        {.token = ">>>", .level = 1},
        {.token = "@", .level = 2},
        {0},
    };
    return parse_chain(parser, operators, parse_morphism_operand);
}

// `F(` starts a distribution unless a line break or a bare name comes next.
static bool at_distribution(const Parser *parser) {
    if (!parser_at_kind(parser, TOKEN_NAME) || builtin_find(parser, COMBINATORS) != NULL ||
        !token_is(parser, parser_peek(parser, 1), "(")) {
        return false;
    }
    TokenKind first = parser_peek(parser, 2).kind;
    return first != TOKEN_NEWLINE &&
           !(first == TOKEN_NAME && token_is_among(parser, parser_peek(parser, 3), ", )"));
}

// morphism = 'morphism' sep<NAME> ':' arrow options? ('~' (dist | mor))? NL
void parse_morphism_declaration(Parser *parser, Syntax *node) {
    node->morphism.names = parse_separated(parser, parse_name);
    parse_arrow(parser, &node->morphism.domain, &node->morphism.codomain);
    node->morphism.options = parse_options(parser);
    if (parser_accept(parser, "~")) {
        if (at_distribution(parser)) {
            node->morphism.distribution = parse_distribution(parser);
        } else {
            node->morphism.value = parse_morphism(parser);
        }
    }
    parser_end_line(parser);
}

// input = NAME ':' arrow
static Syntax *parse_contraction_input(Parser *parser) {
    Syntax *node = node_open_after(parser, SYNTAX_PAIR, parse_name(parser));
    Syntax *arrow = node_open(parser, SYNTAX_BINARY);
    arrow->text = "->";
    arrow->span.start = parser_peek(parser, 1).span.start;
    parse_arrow(parser, &arrow->binary.left, &arrow->binary.right);
    node->pair.value = node_close(parser, arrow);
    return node_close(parser, node);
}

// contraction = 'contraction' NAME wrap<'(', input, ')'> ':' arrow options? NL
void parse_contraction(Parser *parser, Syntax *node) {
    node->contraction.name = parse_name(parser);
    node->contraction.inputs = parse_list(parser, "(", parse_contraction_input, LIST_WRAP);
    parse_arrow(parser, &node->contraction.domain, &node->contraction.codomain);
    node->contraction.options = parse_options(parser);
    parser_end_line(parser);
}

// docs define
static Syntax *parse_nested_define(Parser *parser) {
    static const Form forms[] = {{"define", SYNTAX_DEFINE, parse_define}, {0}};
    const char *doc = parser_take_doc(parser, true);
    parser_refuse_old(parser, "let", "0.15", "write `define`");
    Syntax *node = parse_one_of(parser, forms);
    node->doc = doc;
    return node;
}

// define = 'define' NAME '=' mor ('where' block<docs define> | NL)
void parse_define(Parser *parser, Syntax *node) {
    node->define.name = parse_name(parser);
    parser_expect(parser, "=");
    node->define.value = parse_morphism(parser);
    if (parser_accept(parser, "where")) {
        node->define.where = parse_block(parser, parse_nested_define);
    } else {
        parser_end_line(parser);
    }
}

// export = 'export' mor NL
void parse_export(Parser *parser, Syntax *node) {
    node->export.value = parse_morphism(parser);
    parser_end_line(parser);
}
