#include "syntax/layout.h"

#include "base/buffer.h"
#include "base/suggestion.h"
#include "syntax/grammar.h"
#include "syntax/parser.h"

// Forms

const Form *form_find(const Parser *parser, Token token, const Form *forms) {
    if (token.kind != TOKEN_NAME) {
        return NULL;
    }
    char first = parser->lexer.source.data[token.span.start];
    for (const Form *form = forms; form->keyword != NULL; form++) {
        if (form->keyword[0] == first && token_is(parser, token, form->keyword)) {
            return form;
        }
    }
    return NULL;
}

Syntax *parse_form(Parser *parser, const Form *form, const char *noun) {
    Place outer = parser->place;
    if (noun != NULL) {
        parser->place = (Place){form->keyword, noun};
    }
    Syntax *node = node_open(parser, form->kind);
    node->text = form->keyword;
    parser_advance(parser);
    form->parse(parser, node);
    parser->place = outer;
    return node_close(parser, node);
}

const char *form_suggestion(const Parser *parser, const Form *forms, const char *others) {
    Suggestion suggestion = {.typed = token_text(parser, parser->at.token)};
    for (const Form *form = forms; form->keyword != NULL; form++) {
        suggestion_offer(&suggestion, form->keyword);
    }
    suggestion_offer_words(parser->arena, &suggestion, others);
    return suggestion.best == NULL || !parser_at_kind(parser, TOKEN_NAME)
               ? NULL
               : text_format(parser->arena, "did you mean `%s`?", suggestion.best);
}

Syntax *parse_one_of(Parser *parser, const Form *forms) {
    const Form *found = form_find(parser, parser->at.token, forms);
    if (found != NULL) {
        return parse_form(parser, found, NULL);
    }
    Buffer keywords = {.arena = parser->arena};
    for (const Form *form = forms; form->keyword != NULL; form++) {
        buffer_format(&keywords, "%s%s", form == forms ? "" : " ", form->keyword);
    }
    return parser_wanted_keyword(parser, buffer_text(&keywords));
}

// Recovery

// Whether a line is surely a new step or declaration, though a bracket before it is still open.
static bool starts_afresh(const Parser *parser, Cursor line) {
    Token first = line.token;
    lexer_advance(&parser->lexer, &line);
    return (line.token.kind == TOKEN_NAME || token_is(parser, line.token, "(")) &&
           (is_step_keyword(parser, first) || is_declaration_keyword(parser, first));
}

// Whether a line can only be the rest of what began at `start`.
static bool goes_on(const Parser *parser, Cursor start, Cursor line) {
    return token_is_among(parser, line.token, ") ] }") ||
           (token_is(parser, line.token, "else") && line.line.width >= start.line.width);
}

// Moves from a failure to the first line that is no part of what began at `start`, and is no
// wider than `width`. It scans from `start` to learn which brackets are open.
static void skip_to_line(Parser *parser, Cursor start, uint32_t width) {
    Cursor at = start;
    size_t open = 0;
    while (at.token.kind != TOKEN_END) {
        if (token_is_among(parser, at.token, "( [ { #[ #![")) {
            open++;
        } else if (open > 0 && token_is_among(parser, at.token, ") ] }")) {
            open--;
        }
        lexer_advance(&parser->lexer, &at);
        if (at.token.span.start != at.line.start || at.line.start < parser->failure.line.start ||
            at.line.width > width || goes_on(parser, start, at)) {
            continue;
        }
        if (open == 0 || at.line.width < start.line.width || starts_afresh(parser, at)) {
            break;
        }
    }
    parser->at = at;
    parser->has_failed = false;
}

void skip_statement(Parser *parser, Cursor start) {
    skip_to_line(parser, start, start.line.width);
}

void skip_header(Parser *parser, Cursor start) {
    skip_to_line(parser, start, UINT32_MAX);
    parser->is_damaged = true;
}

// The names that a line seems to bind, so that later stages need not call them unknown. They
// follow its keyword, unless that was left out.
static Syntax *guess_names(Parser *parser, Cursor at) {
    OpenList names = list_open(parser);
    Token first = at.token;
    lexer_advance(&parser->lexer, &at);
    if (token_is_among(parser, at.token, "<- = : ~") && !is_step_keyword(parser, first)) {
        at.token = first;
    } else if (token_is_among(parser, at.token, "( [")) {
        lexer_advance(&parser->lexer, &at);
    }
    while (at.token.kind == TOKEN_NAME && !token_is_among(parser, first, "export return")) {
        Syntax *name = node_open(parser, SYNTAX_NAME);
        name->span = at.token.span;
        name->text = token_text(parser, at.token);
        list_add(parser, name);
        lexer_advance(&parser->lexer, &at);
        if (!token_is(parser, at.token, ",")) {
            break;
        }
        lexer_advance(&parser->lexer, &at);
    }
    Syntax *list = list_close(parser, names);
    if (list->count == 0) {
        return NULL;
    }
    list->span = span_join(list->items[0]->span, list->items[list->count - 1]->span);
    return list;
}

static Syntax *error_node(Parser *parser, Cursor start) {
    Syntax *node = node_open(parser, SYNTAX_ERROR);
    node->span = (Span){start.token.span.start, parser->at.token.span.start};
    node->error.names = guess_names(parser, start);
    node->text = node->error.names != NULL ? node->error.names->items[0]->text : NULL;
    return node;
}

Syntax *parse_recovering(Parser *parser, Rule *rule) {
    Cursor start = parser->at;
    Syntax *node = rule(parser);
    bool has_failed = parser->has_failed;
    if (has_failed) {
        skip_statement(parser, start);
    }
    if (has_failed || node->kind == SYNTAX_ERROR) {
        node = error_node(parser, start);
    }
    if (parser->error_count > SYNTAX_ERROR_LIMIT) {
        uint32_t end = (uint32_t)parser->lexer.source.size;
        parser->at = (Cursor){.token = {TOKEN_END, {end, end}}, .line.start = end};
    }
    return node;
}

// Blocks

// Whether the line ends here and the next is indented.
static bool at_block(const Parser *parser) {
    Cursor next = parser->at;
    lexer_advance(&parser->lexer, &next);
    return parser_at_kind(parser, TOKEN_NEWLINE) && next.line.width > parser->indent;
}

Block block_open_here(Parser *parser) {
    Block block = {.outer_indent = parser->indent, .doc = parser_take_doc(parser, false)};
    parser_enter(parser);
    parser->indent = parser->at.line.width;
    return block;
}

Block block_open(Parser *parser) {
    if (parser_at_kind(parser, TOKEN_NEWLINE) && !at_block(parser)) {
        parser_fail(parser, "indentation",
                    "expected an indented block below this line of the `%s` %s, found none",
                    parser->place.keyword, parser->place.noun);
    }
    parser_end_line(parser);
    return block_open_here(parser);
}

bool block_continues(const Parser *parser) {
    return !parser_at_kind(parser, TOKEN_END) && parser->at.line.width >= parser->indent;
}

void block_close(Parser *parser, Block block) {
    parser->indent = block.outer_indent;
    parser_leave(parser);
}

Syntax *parse_block_line(Parser *parser, Block *block, Rule *rule) {
    Syntax *line = parse_recovering(parser, rule);
    if (block->doc != NULL) {
        line->doc = block->doc;
        block->doc = NULL;
    }
    return line;
}

// block<x> = NL INDENT x+ DEDENT
Syntax *parse_step_block(Parser *parser, Rule *step) {
    Block block = block_open(parser);
    OpenList lines = list_open(parser);
    while (block_continues(parser)) {
        list_add(parser, parse_block_line(parser, &block, step));
    }
    block_close(parser, block);
    return list_close(parser, lines);
}

Syntax *parse_block(Parser *parser, Rule *line) {
    Syntax *lines = parse_step_block(parser, line);
    SYNTAX_EACH (item, lines) {
        parser->is_damaged |= item->kind == SYNTAX_ERROR;
    }
    return lines;
}

Syntax *parse_optional_block(Parser *parser, Rule *line) {
    if (at_block(parser)) {
        return parse_block(parser, line);
    }
    parser_end_line(parser);
    return NULL;
}
