// Types, sorts and effect rows, and the declarations of indices, families, effects and instances.
#include "syntax/grammar.h"

// Makes `name[statics](indices)`, or leaves the name alone if it has neither.
static Syntax *apply(Parser *parser, Syntax *name, Syntax *statics, Syntax *indices) {
    if (statics == NULL && indices == NULL) {
        return name;
    }
    Syntax *node = node_open_after(parser, SYNTAX_APPLIED, name);
    node->applied.statics = statics;
    node->applied.indices = indices;
    return node_close(parser, node);
}

static Syntax *parse_index_terms(Parser *parser) {
    return parse_optional_list(parser, "(", parse_index_term, LIST_FINAL_COMMA);
}

// index_term = INT | NAME ('(' sept<index_term> ')')? | '[' sept<index_term>? ']'
Syntax *parse_index_term(Parser *parser) {
    if (parser_at_kind(parser, TOKEN_INTEGER)) {
        return parse_integer(parser);
    }
    if (parser_at(parser, "[")) {
        return list_as(parser, SYNTAX_ARRAY,
                       parse_list(parser, "[", parse_index_term, LIST_FINAL_COMMA | LIST_EMPTY));
    }
    if (!parser_at_kind(parser, TOKEN_NAME)) {
        return parser_unexpected(parser, "an index", NULL);
    }
    Syntax *name = parse_name(parser);
    return apply(parser, name, NULL, parse_index_terms(parser));
}

// static = type | INT
Syntax *parse_static(Parser *parser) {
    return parser_at_kind(parser, TOKEN_INTEGER) ? parse_integer(parser) : parse_type(parser);
}

// `[key=` starts the options of a handler, which follow its answer type.
static Syntax *parse_type_arguments(Parser *parser) {
    if (!parser_at(parser, "[") || token_is(parser, parser_peek(parser, 2), "=")) {
        return NULL;
    }
    return parse_list(parser, "[", parse_static, LIST_FINAL_COMMA);
}

// applied = NAME ('[' sept<static> ']')?
Syntax *parse_applied(Parser *parser) {
    Syntax *name = parse_name(parser);
    return apply(parser, name, parse_type_arguments(parser), NULL);
}

// type_atom = applied ('(' sept<index_term> ')')? | '(' type ')'
Syntax *parse_type_atom(Parser *parser) {
    if (parser_at(parser, "(")) {
        return parse_parenthesized(parser, parse_type);
    }
    if (!parser_at_kind(parser, TOKEN_NAME)) {
        return parser_unexpected(parser, "a type", NULL);
    }
    Syntax *name = parse_name(parser);
    Syntax *statics = parse_type_arguments(parser);
    return apply(parser, name, statics, parse_index_terms(parser));
}

// factors = type_atom ('*' type_atom)*
static Syntax *parse_factors(Parser *parser) {
    OpenList factors = list_open(parser);
    do {
        list_add(parser, parse_type_atom(parser));
    } while (parser_accept(parser, "*"));
    return list_close(parser, factors);
}

// type = factors ('->' type)?
Syntax *parse_type(Parser *parser) {
    Syntax *factors = parse_factors(parser);
    Syntax *left = factors->count == 1 ? factors->items[0] : list_as(parser, SYNTAX_TUPLE, factors);
    if (!parser_at(parser, "->")) {
        return left;
    }
    parser_enter(parser);
    Syntax *node = node_open_with_token(parser, SYNTAX_BINARY);
    node->span.start = factors->span.start;
    node->binary.left = left;
    node->binary.right = parse_type(parser);
    parser_leave(parser);
    return node_close(parser, node);
}

// sort = 'Nat' | 'Shape' ('[' INT ']')? | 'Context' '[' NAME ']' | NAME
Syntax *parse_sort(Parser *parser) {
    Syntax *name = parse_name(parser);
    if (text_equal(name->text, "Context")) {
        return apply(parser, name, parse_fixed_list(parser, "[", add_name), NULL);
    }
    if (text_equal(name->text, "Shape") && parser_at(parser, "[")) {
        return apply(parser, name, parse_fixed_list(parser, "[", add_integer), NULL);
    }
    return name;
}

// binder = NAME ':' ('Type' | 'Effect' | sort)
static Syntax *parse_binder(Parser *parser) {
    return parse_pair(parser, parse_name(parser), ":", parse_sort);
}

// binders = wrap<'[', binder, ']'>
Syntax *parse_binders(Parser *parser) {
    return parse_optional_list(parser, "[", parse_binder, LIST_WRAP);
}

// indices = wrap<'(', NAME ':' sort, ')'>
Syntax *parse_indices(Parser *parser) {
    return parse_optional_list(parser, "(", parse_binder, LIST_WRAP);
}

// param = NAME ':' type
Syntax *parse_parameter(Parser *parser) {
    return parse_pair(parser, parse_name(parser), ":", parse_type);
}

// row = '!' '{' sep<NAME>? ('|' NAME ('lacks' sep<NAME>)?)? '}'
Syntax *parse_row(Parser *parser) {
    Syntax *node = node_open(parser, SYNTAX_ROW);
    if (!parser_accept(parser, "!")) {
        parser_unexpected(parser, "an effect row", "write `!{}` for no effects");
    }
    parser_expect(parser, "{");
    if (parser_at_kind(parser, TOKEN_NAME)) {
        node->row.instances = parse_separated(parser, parse_name);
    }
    if (parser_accept(parser, "|")) {
        node->row.tail = parse_name(parser);
        if (parser_accept(parser, "lacks")) {
            node->row.lacks = parse_separated(parser, parse_name);
        }
    }
    parser_expect(parser, "}");
    return node_close(parser, node);
}

// index_ctor = NAME ('(' sep<sort> ')')?
static Syntax *parse_index_constructor(Parser *parser) {
    Syntax *name = parse_name(parser);
    return apply(parser, name, NULL, parse_optional_list(parser, "(", parse_sort, LIST_PLAIN));
}

// index = 'index' NAME '=' index_ctor ('|' index_ctor)* NL
void parse_index(Parser *parser, Syntax *node) {
    node->index.name = parse_name(parser);
    parser_expect(parser, "=");
    OpenList constructors = list_open(parser);
    do {
        list_add(parser, parse_index_constructor(parser));
    } while (parser_accept(parser, "|"));
    node->index.constructors = list_close(parser, constructors);
    parser_end_line(parser);
}

// op_sig = NAME binders? ':' (factors '->' type | type_atom) NL
static Syntax *parse_operation(Parser *parser) {
    Syntax *node = node_open(parser, SYNTAX_OPERATION);
    node->operation.name = parse_name(parser);
    node->operation.binders = parse_binders(parser);
    parser_expect(parser, ":");
    Syntax *factors = parse_factors(parser);
    if (factors->count == 1 && !parser_at(parser, "->")) {
        node->operation.result = factors->items[0];
    } else {
        node->operation.arguments = factors;
        parser_expect(parser, "->");
        node->operation.result = parse_type(parser);
    }
    parser_end_line(parser);
    return node_close(parser, node);
}

// constructor = 'constructor' op_sig
static Syntax *parse_constructor(Parser *parser) {
    uint32_t start = parser->at.token.span.start;
    parser_expect(parser, "constructor");
    Syntax *node = parse_operation(parser);
    node->span.start = start;
    return node;
}

// family = 'family' NAME binders? indices? ':' 'Type' block<constructor>
void parse_family(Parser *parser, Syntax *node) {
    node->family.name = parse_name(parser);
    node->family.binders = parse_binders(parser);
    node->family.indices = parse_indices(parser);
    parser_expect(parser, ":");
    parser_expect(parser, "Type");
    node->family.constructors = parse_block(parser, parse_constructor);
}

// effect = 'effect' NAME binders? block<op_sig>
void parse_effect(Parser *parser, Syntax *node) {
    node->effect.name = parse_name(parser);
    node->effect.binders = parse_binders(parser);
    node->effect.operations = parse_block(parser, parse_operation);
}

// instance = 'instance' NAME ':' applied NL
void parse_instance(Parser *parser, Syntax *node) {
    node->instance.name = parse_name(parser);
    parser_expect(parser, ":");
    node->instance.effect = parse_applied(parser);
    parser_end_line(parser);
}
