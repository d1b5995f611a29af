// Programs: their headers, their steps and the arguments of draws.
#include "syntax/grammar.h"

static Syntax *parse_draw_argument(Parser *parser);
static Syntax *parse_step(Parser *parser);

// Draws

static const char BIND_IT_FIRST[] =
    "a draw takes only names, numbers, lists, distributions and `name[index]`; "
    "bind anything else with `let` first";

static Syntax *finish_distribution(Parser *parser, Syntax *name) {
    Syntax *node = node_open_after(parser, SYNTAX_CALL, name);
    node->call.arguments = parse_list(parser, "(", parse_draw_argument, LIST_EMPTY);
    return node_close(parser, node);
}

// dist = NAME '(' sep<draw_arg>? ')'
Syntax *parse_distribution(Parser *parser) {
    return finish_distribution(parser, parse_name(parser));
}

static void add_draw_index(Parser *parser) {
    if (parser_at_number(parser)) {
        parser_unexpected(parser, "a name as the index", BIND_IT_FIRST);
    }
    list_add(parser, parse_object(parser));
    if (!parser_at(parser, "]")) {
        parser_unexpected(parser, "`]` after one index", BIND_IT_FIRST);
    }
}

// draw_term = NAME | number | dist | NAME '[' obj ']' | '[' sep<draw_arg>? ']'
static Syntax *parse_draw_term(Parser *parser) {
    if (parser_at(parser, "[")) {
        return list_as(parser, SYNTAX_ARRAY,
                       parse_list(parser, "[", parse_draw_argument, LIST_EMPTY));
    }
    if (parser_at(parser, "-") && parser_peek(parser, 1).kind == TOKEN_NAME) {
        parser_advance(parser);
        return parser_unexpected(parser, "a number after `-`", BIND_IT_FIRST);
    }
    if (parser_at_number(parser)) {
        return parse_number(parser);
    }
    if (!parser_at_kind(parser, TOKEN_NAME)) {
        bool is_value = parser_at(parser, "(") || parser_at_kind(parser, TOKEN_STRING);
        return parser_unexpected(parser, "an argument", is_value ? BIND_IT_FIRST : NULL);
    }
    Syntax *name = parse_name(parser);
    if (parser_at(parser, "(")) {
        return finish_distribution(parser, name);
    }
    if (!parser_at(parser, "[")) {
        return name;
    }
    Syntax *node = node_open_after(parser, SYNTAX_SUBSCRIPT, name);
    node->subscript.indices = parse_fixed_list(parser, "[", add_draw_index);
    return node_close(parser, node);
}

// draw_arg = (NAME '=')? draw_term
static Syntax *parse_draw_argument(Parser *parser) {
    Syntax *node = parse_draw_term(parser);
    if (node->kind == SYNTAX_NAME && parser_at(parser, "=")) {
        node = parse_pair(parser, node, "=", parse_draw_term);
    }
    if (!parser_at(parser, ",") && !parser_at(parser, ")") &&
        parser_at_any(parser, "+ - * / % < <= > >= == != && || [ .")) {
        parser_unexpected(parser, "the end of the argument", BIND_IT_FIRST);
    }
    return node;
}

// Brackets after a callee hold statics if `(` follows them, and otherwise options.
static bool at_statics(const Parser *parser) {
    if (!parser_at(parser, "[")) {
        return false;
    }
    Cursor ahead = parser->at;
    do {
        lexer_advance(&parser->lexer, &ahead);
    } while (ahead.token.kind != TOKEN_END && !token_is_among(parser, ahead.token, "[ ] ( ) ="));
    bool is_closed = token_is(parser, ahead.token, "]");
    lexer_advance(&parser->lexer, &ahead);
    return is_closed && token_is(parser, ahead.token, "(");
}

// draw = (':' obj)? '<-' NAME (statics? args<draw_arg>)? options?
static void parse_draw(Parser *parser, Syntax *node) {
    if (parser_accept(parser, ":")) {
        node->draw.annotation = parse_object(parser);
    }
    parser_refuse_old(parser, "~", "0.4", "write `<-`");
    parser_refuse_old(parser, "via", "0.11", "write it as an option: `[via=index]`");
    parser_expect(parser, "<-");
    node->draw.callee = parse_name(parser);
    if (at_statics(parser)) {
        node->draw.statics = parse_statics(parser);
    }
    node->draw.arguments = parse_optional_list(parser, "(", parse_draw_argument, LIST_ARGUMENTS);
    node->draw.options = parse_options(parser);
    parser_refuse_old(parser, "over", "0.11", "write it as an option: `[over=Axis]`");
}

// Steps

// pattern = NAME | '(' sept<NAME> ')'
static Syntax *parse_pattern(Parser *parser) {
    parser_refuse_old(parser, "[", "0.15", "write the names in parentheses");
    if (!parser_at(parser, "(")) {
        return parse_variable(parser);
    }
    return list_as(parser, SYNTAX_TUPLE, parse_list(parser, "(", parse_variable, LIST_FINAL_COMMA));
}

// ('sample' | 'observe') pattern draw NL
static void parse_draw_step(Parser *parser, Syntax *node) {
    node->draw.pattern = parse_pattern(parser);
    parse_draw(parser, node);
    parser_end_line(parser);
}

// 'marginalize' NAME draw block<step>
static void parse_marginalize(Parser *parser, Syntax *node) {
    node->draw.pattern = parse_variable(parser);
    parse_draw(parser, node);
    parser_refuse_old(parser, "in", "0.11", "write the steps as an indented block");
    node->draw.body = parse_step_block(parser, parse_step);
}

// ('let' | 'score') NAME '=' value NL | 'let' NAME '<-' call NL
static void parse_binding(Parser *parser, Syntax *node) {
    node->binding.name = parse_variable(parser);
    if (node->kind == SYNTAX_LET && parser_accept(parser, "<-")) {
        node->kind = SYNTAX_BIND;
        node->binding.value = parse_call(parser);
    } else {
        parser_expect(parser, "=");
        node->binding.value = parse_value(parser);
    }
    parser_end_line(parser);
}

static const Form STEPS[] = {
    {"sample", SYNTAX_SAMPLE, parse_draw_step},
    {"let", SYNTAX_LET, parse_binding},
    {"observe", SYNTAX_OBSERVE, parse_draw_step},
    {"score", SYNTAX_SCORE, parse_binding},
    {"marginalize", SYNTAX_MARGINALIZE, parse_marginalize},
    {0},
};

bool is_step_keyword(const Parser *parser, Token token) {
    return form_find(parser, token, STEPS) != NULL || token_is(parser, token, "return");
}

static const char *step_advice(const Parser *parser) {
    Token second = parser_peek(parser, 1);
    if (parser_at(parser, "return")) {
        return "a `marginalize` block has no `return`, so indent this one less";
    }
    if (token_is_among(parser, second, "<- ~ :")) {
        return "a draw is written `sample x <- Family(...)`, or the same with `observe`";
    }
    if (token_is(parser, second, "=")) {
        return "a value is bound with `let`";
    }
    if (parser_at_any(parser, "+ - * /")) {
        return "a value does not go on from the line before";
    }
    const char *suggestion = form_suggestion(parser, STEPS, "return");
    return suggestion != NULL
               ? suggestion
               : "a step starts with `sample`, `observe`, `let`, `score` or `marginalize`";
}

static Syntax *parse_step(Parser *parser) {
    const Form *form = form_find(parser, parser->at.token, STEPS);
    if (form != NULL) {
        return parse_form(parser, form, "step");
    }
    parser_refuse_old(parser, "draw", "0.4", "write `sample x <- Family(...)`");
    return parser_unexpected(parser, "a step", step_advice(parser));
}

// Headers and results

// Fails unless the items are all pairs or all names.
static void check_uniform(Parser *parser, const Syntax *list, const char *rule) {
    SYNTAX_EACH (item, list) {
        if (item->kind != list->items[0]->kind) {
            parser_report(parser, item->span, "syntax-error", "%s", rule);
            parser_abandon(parser);
        }
    }
}

// component = NAME (':' NAME)?
static Syntax *parse_component(Parser *parser) {
    return parse_annotation(parser, parse_name(parser), parse_name);
}

// 'return' (NAME | '(' sept<NAME> ')' | '(' sept<NAME ':' NAME> ')') NL
static Syntax *parse_result(Parser *parser) {
    static const char advice[] = "a program returns a name or a tuple of names; "
                                 "bind anything else with `let` first";
    parser_expect(parser, "return");
    Syntax *result;
    if (parser_at(parser, "(")) {
        result = parse_list(parser, "(", parse_component, LIST_FINAL_COMMA);
        list_as(parser, SYNTAX_TUPLE, result);
        check_uniform(parser, result, "expected a label on every returned name, or on none");
    } else if (parser_at_kind(parser, TOKEN_NAME)) {
        result = parse_name(parser);
    } else {
        result = parser_unexpected(parser, "a name", advice);
    }
    if (!parser_at_kind(parser, TOKEN_NEWLINE)) {
        parser_unexpected(parser, "the end of the line", advice);
    }
    parser_advance(parser);
    return result;
}

// Since `return` closes the body, a step may stand to the left of the first.
static bool at_step(const Parser *parser) {
    Token token = parser->at.token;
    if (is_step_keyword(parser, token)) {
        return !parser_at(parser, "return");
    }
    return block_continues(parser) && !is_declaration_keyword(parser, token);
}

// body = INDENT step* return DEDENT
static void parse_program_body(Parser *parser, Syntax *node, Block block) {
    size_t errors_before = parser->error_count;
    OpenList steps = list_open(parser);
    while (at_step(parser)) {
        list_add(parser, parse_block_line(parser, &block, parse_step));
    }
    Syntax *list = list_close(parser, steps);
    node->program.steps = list->count > 0 ? list : NULL;
    if (parser_at(parser, "return")) {
        node->program.result = parse_result(parser);
        if (block_continues(parser)) {
            parser_unexpected(parser, "nothing more", "`return` ends a program");
        }
    } else {
        // After an error among the steps, the `return` may well have been in what was skipped.
        if (parser->error_count == errors_before && !parser->is_damaged) {
            Span end = {parser->previous_end, parser->previous_end};
            parser_report(parser, end, "missing-return",
                          "expected `return` after the last step of the program `%s`",
                          node->program.name->text);
        }
        parser_abandon(parser);
    }
    block_close(parser, block);
}

// '[' obj ',' obj ']'
static void add_morphism_ends(Parser *parser) {
    list_add(parser, parse_object(parser));
    parser_expect(parser, ",");
    list_add(parser, parse_object(parser));
}

// kind = 'FinSet' | 'Space' | 'Object' | 'Mor' '[' obj ',' obj ']' | 'Type' | 'Effect' | sort
static Syntax *parse_static_kind(Parser *parser) {
    if (!parser_at(parser, "Mor")) {
        return parse_sort(parser);
    }
    Syntax *node = node_open_after(parser, SYNTAX_APPLIED, parse_name(parser));
    node->applied.statics = parse_fixed_list(parser, "[", add_morphism_ends);
    return node_close(parser, node);
}

// template = NAME ':' kind
static Syntax *parse_template(Parser *parser) {
    return parse_pair(parser, parse_variable(parser), ":", parse_static_kind);
}

// NAME (':' type)?
static Syntax *parse_program_parameter(Parser *parser) {
    return parse_annotation(parser, parse_variable(parser), parse_type);
}

// program = 'program' NAME wrap<'[', template, ']'>? (args<param> | wrap<'(', NAME, ')'>)?
//           ':' arrow options? NL body
void parse_program(Parser *parser, Syntax *node) {
    Cursor start = parser->at;
    node->program.name = parse_name(parser);
    node->program.statics = parse_optional_list(parser, "[", parse_template, LIST_WRAP);
    node->program.parameters =
        parse_optional_list(parser, "(", parse_program_parameter, LIST_ARGUMENTS);
    check_uniform(parser, node->program.parameters,
                  "expected a type on every parameter of the program, or on none");
    parse_arrow(parser, &node->program.domain, &node->program.codomain);
    node->program.options = parse_options(parser);
    parser_refuse_old(parser, "!", "0.11", "write the effects as an option: `[effects=[Sample]]`");
    if (!parser_at_kind(parser, TOKEN_NEWLINE)) {
        // The steps may have errors of their own to show.
        parser_end_line(parser);
        skip_header(parser, start);
        if (parser->at.line.width > start.line.width) {
            parse_program_body(parser, node, block_open_here(parser));
        }
    } else {
        parse_program_body(parser, node, block_open(parser));
    }
}
