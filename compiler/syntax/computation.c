// Computations and handlers: the statements of the effect calculus as users write them.
#include "syntax/grammar.h"

static Syntax *parse_body(Parser *parser);

// Actions

// cvalue = value | 'construct' call 'as' type
static Syntax *parse_computation_value(Parser *parser) {
    if (!parser_at(parser, "construct")) {
        return parse_value(parser);
    }
    Syntax *node = node_open(parser, SYNTAX_CONSTRUCT);
    parser_advance(parser);
    node->construct.call = parse_call(parser);
    parser_expect(parser, "as");
    node->construct.type = parse_type(parser);
    return node_close(parser, node);
}

// call = NAME wrap<'[', static, ']'>? args<cvalue>
Syntax *parse_call(Parser *parser) {
    Syntax *node = node_open_after(parser, SYNTAX_CALL, parse_name(parser));
    node->call.statics = parse_optional_list(parser, "[", parse_static, LIST_WRAP);
    node->call.arguments = parse_list(parser, "(", parse_computation_value, LIST_ARGUMENTS);
    return node_close(parser, node);
}

// perform = 'perform' NAME '.' call
static void parse_perform(Parser *parser, Syntax *node) {
    node->perform.instance = parse_name(parser);
    parser_expect(parser, ".");
    node->perform.call = parse_call(parser);
}

// resume = 'resume' '(' cvalue? ')' ('with' wrap<'(', cvalue, ')'>)?
static void parse_resume(Parser *parser, Syntax *node) {
    parser_expect(parser, "(");
    if (!parser_at(parser, ")")) {
        node->resume.value = parse_computation_value(parser);
    }
    parser_expect(parser, ")");
    if (parser_accept(parser, "with")) {
        node->resume.parameters = parse_list(parser, "(", parse_computation_value, LIST_WRAP);
    }
}

// action = call | perform | resume
static Syntax *parse_action(Parser *parser) {
    static const Form forms[] = {
        {"perform", SYNTAX_PERFORM, parse_perform},
        {"resume", SYNTAX_RESUME, parse_resume},
        {0},
    };
    const Form *form = form_find(parser, parser->at.token, forms);
    if (form != NULL) {
        return parse_form(parser, form, NULL);
    }
    if (parser_at_any(parser, "if case handle with") && parser_peek(parser, 1).kind == TOKEN_NAME) {
        return parser_unexpected(parser, "a call, `perform` or `resume`",
                                 "`if`, `case`, `handle` and `with` can only end a computation");
    }
    return parse_call(parser);
}

// Statements

// local = NAME (':' type)?
static Syntax *parse_local(Parser *parser) {
    return parse_annotation(parser, parse_name(parser), parse_type);
}

// locals = '(' sept<local>? ')'
static Syntax *parse_locals(Parser *parser) {
    return parse_optional_list(parser, "(", parse_local, LIST_FINAL_COMMA | LIST_EMPTY);
}

// 'let' local ('=' cvalue | '<-' action) NL
static void parse_let(Parser *parser, Syntax *node) {
    node->binding.name = parse_name(parser);
    if (parser_accept(parser, ":")) {
        node->binding.type = parse_type(parser);
    }
    if (parser_accept(parser, "<-")) {
        node->kind = SYNTAX_BIND;
        node->binding.value = parse_action(parser);
    } else if (parser_accept(parser, "=")) {
        node->binding.value = parse_computation_value(parser);
    } else {
        parser_wanted_keyword(parser, "= <-");
    }
    parser_end_line(parser);
}

// 'return' cvalue NL
static void parse_return(Parser *parser, Syntax *node) {
    node->unary.operand = parse_computation_value(parser);
    parser_end_line(parser);
}

// 'handle' NAME 'with' applied wrap<'(', cvalue, ')'>? 'in' body
static void parse_handle(Parser *parser, Syntax *node) {
    node->handle.instance = parse_name(parser);
    parser_expect(parser, "with");
    node->handle.handler = parse_applied(parser);
    node->handle.arguments = parse_optional_list(parser, "(", parse_computation_value, LIST_WRAP);
    parser_expect(parser, "in");
    node->handle.body = parse_body(parser);
}

// 'with' 'instance' NAME ':' applied 'in' body
static void parse_with(Parser *parser, Syntax *node) {
    parser_expect(parser, "instance");
    node->instance.name = parse_name(parser);
    parser_expect(parser, ":");
    node->instance.effect = parse_applied(parser);
    parser_expect(parser, "in");
    node->instance.body = parse_body(parser);
}

// 'if' value 'then' body 'else' body
static void parse_if(Parser *parser, Syntax *node) {
    node->conditional.condition = parse_value(parser);
    parser_expect(parser, "then");
    node->conditional.then = parse_body(parser);
    if (!parser_accept(parser, "else")) {
        parser_report(parser, node->span, "syntax-error",
                      "expected an `else` for this `if`, found none");
        parser_abandon(parser);
    }
    node->conditional.otherwise = parse_body(parser);
}

// branch = NAME ('[' sept<NAME> ']')? locals? '=>' body
static Syntax *parse_branch(Parser *parser) {
    Syntax *node = node_open(parser, SYNTAX_CLAUSE);
    node->clause.name = parse_name(parser);
    node->clause.binders = parse_optional_list(parser, "[", parse_name, LIST_FINAL_COMMA);
    node->clause.parameters = parse_locals(parser);
    parser_expect(parser, "=>");
    node->clause.body = parse_body(parser);
    return node_close(parser, node);
}

// 'case' cvalue 'motive' indices? '=>' type block<branch>
static void parse_case(Parser *parser, Syntax *node) {
    node->match.value = parse_computation_value(parser);
    parser_expect(parser, "motive");
    node->match.indices = parse_indices(parser);
    parser_expect(parser, "=>");
    node->match.motive = parse_type(parser);
    node->match.branches = parse_block(parser, parse_branch);
}

// statement = let | return | handle | with | if | case | action NL
static Syntax *parse_statement(Parser *parser) {
    static const Form forms[] = {
        {"let", SYNTAX_LET, parse_let},
        {"return", SYNTAX_RETURN, parse_return},
        {"handle", SYNTAX_HANDLE, parse_handle},
        {"with", SYNTAX_WITH, parse_with},
        {"if", SYNTAX_IF, parse_if},
        {"case", SYNTAX_CASE, parse_case},
        {0},
    };
    const Form *form = form_find(parser, parser->at.token, forms);
    if (form != NULL) {
        return parse_form(parser, form, "statement");
    }
    if (!parser_at_any(parser, "perform resume") &&
        !token_is_among(parser, parser_peek(parser, 1), "( [")) {
        return parser_unexpected(parser, "a statement",
                                 form_suggestion(parser, forms, "perform resume"));
    }
    Syntax *node = node_open(parser, SYNTAX_BIND);
    node->binding.value = parse_action(parser);
    parser_end_line(parser);
    return node_close(parser, node);
}

// body = NL INDENT (let | action NL)* (return | handle | with | if | case | action NL) DEDENT
static Syntax *parse_body(Parser *parser) {
    Syntax *body = parse_block(parser, parse_statement);
    for (size_t i = 0; i < body->count; i++) {
        const Syntax *statement = body->items[i];
        bool is_binding = statement->kind == SYNTAX_LET || statement->kind == SYNTAX_BIND;
        bool is_last = i + 1 == body->count;
        if (is_last && is_binding && statement->binding.name != NULL) {
            parser_report(parser, statement->span, "missing-return",
                          "expected `return` or an action after this `let`, "
                          "found the end of the computation");
            parser->is_damaged = true;
        } else if (!is_last && !is_binding && statement->kind != SYNTAX_ERROR &&
                   body->items[i + 1]->kind != SYNTAX_ERROR) {
            parser_report(parser, body->items[i + 1]->span, "syntax-error",
                          "expected nothing more here; the `%s` above ends its computation",
                          statement->text);
            parser->is_damaged = true;
        }
    }
    return body;
}

// computation = 'define' NAME binders? args<param>? ':' type row '=' body
void parse_computation(Parser *parser, Syntax *node) {
    node->computation.name = parse_name(parser);
    node->computation.binders = parse_binders(parser);
    node->computation.parameters =
        parse_optional_list(parser, "(", parse_parameter, LIST_ARGUMENTS);
    parser_expect(parser, ":");
    node->computation.type = parse_type(parser);
    node->computation.row = parse_row(parser);
    parser_expect(parser, "=");
    node->computation.body = parse_body(parser);
}

// Handlers

// handler_opt = 'coverage' '=' ('total' | 'partial') | 'forwards' '=' ('unknown' | 'none')
//             | 'introduces' '=' row | 'implementation' '=' ('authored' | 'foreign')
static Syntax *parse_handler_option(Parser *parser) {
    const char *choices = parser_at(parser, "coverage")         ? "total partial"
                          : parser_at(parser, "forwards")       ? "unknown none"
                          : parser_at(parser, "implementation") ? "authored foreign"
                                                                : NULL;
    Syntax *key = parse_keyword(parser, "coverage forwards introduces implementation");
    Syntax *node = node_open_after(parser, SYNTAX_PAIR, key);
    parser_expect(parser, "=");
    node->pair.value = choices != NULL ? parse_keyword(parser, choices) : parse_row(parser);
    return node_close(parser, node);
}

// clause = 'return' local '=>' body
//        | NAME binders? locals? 'resumes' ('0' | '1' | 'aff' | 'omega') (NL | '=>' body)
static Syntax *parse_clause(Parser *parser) {
    Syntax *node = node_open(parser, SYNTAX_CLAUSE);
    if (parser_accept(parser, "return")) {
        node->text = "return";
        node->clause.parameters = parse_list_of_one(parser, parse_local);
    } else {
        node->clause.name = parse_name(parser);
        node->clause.binders = parse_binders(parser);
        node->clause.parameters = parse_locals(parser);
        parser_expect(parser, "resumes");
        node->clause.resumes = parse_keyword(parser, "0 1 aff omega");
    }
    if (node->clause.name != NULL && parser_at_kind(parser, TOKEN_NEWLINE)) {
        parser_advance(parser);
    } else {
        parser_expect(parser, "=>");
        node->clause.body = parse_body(parser);
    }
    return node_close(parser, node);
}

// handler = 'handler' NAME binders? 'for' applied ':' type_atom '->' type
//           ('with' wrap<'(', param, ')'>)? ('[' sept<handler_opt> ']')? block<clause>
void parse_handler(Parser *parser, Syntax *node) {
    node->handler.name = parse_name(parser);
    node->handler.binders = parse_binders(parser);
    parser_expect(parser, "for");
    node->handler.effect = parse_applied(parser);
    parser_expect(parser, ":");
    node->handler.input = parse_type_atom(parser);
    parser_expect(parser, "->");
    node->handler.answer = parse_type(parser);
    if (parser_accept(parser, "with")) {
        node->handler.parameters = parse_list(parser, "(", parse_parameter, LIST_WRAP);
    }
    node->handler.options =
        parse_optional_list(parser, "[", parse_handler_option, LIST_FINAL_COMMA);
    node->handler.clauses = parse_block(parser, parse_clause);
}
