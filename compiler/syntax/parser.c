// The top of the grammar: a file is a list of declarations. This is a recursive-descent parser in
// which each function stands under its rule, and each file holds one part of the grammar.
// reader.h says how errors unwind.
#include "syntax/parser.h"

#include "base/limits.h"
#include "syntax/encoding.h"
#include "syntax/grammar.h"

// A morphism follows `define x =`. Anything else after the name starts a computation.
static void parse_definition(Parser *parser, Syntax *node) {
    if (token_is_among(parser, parser_peek(parser, 1), "[ ( :")) {
        node->kind = SYNTAX_COMPUTATION;
        parse_computation(parser, node);
    } else {
        parse_define(parser, node);
    }
}

static const Form DECLARATIONS[] = {
    {"object", SYNTAX_OBJECT, parse_object_declaration},
    {"program", SYNTAX_PROGRAM, parse_program},
    {"export", SYNTAX_EXPORT, parse_export},
    {"composition", SYNTAX_COMPOSITION, parse_composition},
    {"category", SYNTAX_CATEGORY, parse_category},
    {"morphism", SYNTAX_MORPHISM, parse_morphism_declaration},
    {"contraction", SYNTAX_CONTRACTION, parse_contraction},
    {"define", SYNTAX_DEFINE, parse_definition},
    {"rule", SYNTAX_RULE, parse_rule},
    {"schema", SYNTAX_SCHEMA, parse_schema},
    {"bundle", SYNTAX_BUNDLE, parse_bundle},
    {"deduction", SYNTAX_DEDUCTION, parse_deduction},
    {"interpret", SYNTAX_INTERPRET, parse_interpret},
    {"signature", SYNTAX_SIGNATURE, parse_signature},
    {"encoder", SYNTAX_ENCODER, parse_encoder},
    {"decoder", SYNTAX_DECODER, parse_decoder},
    {"loss", SYNTAX_LOSS, parse_loss},
    {"index", SYNTAX_INDEX, parse_index},
    {"family", SYNTAX_FAMILY, parse_family},
    {"effect", SYNTAX_EFFECT, parse_effect},
    {"instance", SYNTAX_INSTANCE, parse_instance},
    {"handler", SYNTAX_HANDLER, parse_handler},
    {"relation", SYNTAX_RELATION, parse_relation},
    {"string_graph", SYNTAX_STRING_GRAPH, parse_string_graph},
    {"relation_score", SYNTAX_STRING_SCORE, parse_relation_score},
    {"string_graph_score", SYNTAX_STRING_SCORE, parse_graph_score},
    {0},
};

bool is_declaration_keyword(const Parser *parser, Token token) {
    return form_find(parser, token, DECLARATIONS) != NULL;
}

static void refuse_old_declaration(Parser *parser) {
    static const struct {
        const char *keywords;
        const char *release; // the first without them
        const char *advice;
    } retired[] = {
        {"output", "0.4", "write `export`"},
        {"continuous stochastic", "0.5", "write `morphism`"},
        {"quantale", "0.7", "write `composition`"},
        {"algebra semigroupoid bilinear_form composition_rule", "0.11", "write `composition`"},
        {"space type alias", "0.11", "write `object Name : ...`"},
        {"latent observed kernel embed discretize", "0.11", "write `morphism`, with a `role`"},
        {"let", "0.15", "outside a program, write `define`"},
    };
    for (size_t i = 0; i < COUNT_OF(retired); i++) {
        if (parser_at_any(parser, retired[i].keywords)) {
            parser_refuse_old(parser, token_text(parser, parser->at.token), retired[i].release,
                              retired[i].advice);
        }
    }
}

static Syntax *fail_without_declaration(Parser *parser) {
    Syntax *pragma = parse_pragma(parser, parser_at(parser, "#![") ? "#![" : "#[");
    if (pragma != NULL) {
        parser_report(parser, pragma->span, "misplaced-pragma",
                      "a pragma means something only at the end of a deduction's rule or lexicon "
                      "entry; for a comment, write a space after `#`");
        parser_abandon(parser);
    }
    refuse_old_declaration(parser);
    const char *advice = is_step_keyword(parser, parser->at.token)
                             ? "steps go in the indented body of a `program`, up to its `return`"
                             : form_suggestion(parser, DECLARATIONS, "");
    return parser_unexpected(parser, "a declaration such as `object` or `program`", advice);
}

// decl = object | program | export | ...
static Syntax *parse_declaration(Parser *parser) {
    const Form *form = form_find(parser, parser->at.token, DECLARATIONS);
    if (form == NULL) {
        return fail_without_declaration(parser);
    }
    parser->is_damaged = false;
    Syntax *node = parse_form(parser, form, "declaration");
    if (parser->is_damaged) {
        node->kind = SYNTAX_ERROR;
    }
    return node;
}

// Steps that have lost their program were reported with it, or with the first of them. Away from
// a program, a `let` at the margin is rather an older release's `define`.
static void skip_stray_steps(Parser *parser, bool follows_program) {
    while (is_step_keyword(parser, parser->at.token) &&
           (follows_program || parser->at.line.width > 0 || !parser_at(parser, "let"))) {
        Cursor start = parser->at;
        parser_abandon(parser);
        skip_statement(parser, start);
    }
}

// file = (docs decl)* EOF
static Syntax *parse_file(Parser *parser) {
    OpenList declarations = list_open(parser);
    for (;;) {
        const char *doc = parser_take_doc(parser, true);
        if (parser_at_kind(parser, TOKEN_END)) {
            break;
        }
        bool is_program = parser_at(parser, "program");
        Syntax *declaration = parse_recovering(parser, parse_declaration);
        declaration->doc = doc;
        list_add(parser, declaration);
        if (declaration->kind == SYNTAX_ERROR) {
            skip_stray_steps(parser, is_program);
        }
    }
    Syntax *list = list_close(parser, declarations);
    list->span = (Span){0, (uint32_t)parser->lexer.source.size};
    return list;
}

static bool check_size(Bytes source, Diagnostics *diagnostics) {
    if (source.size > LIMIT_SOURCE_BYTES) {
        diagnose_error(diagnostics, (Span){0}, "source-too-large",
                       "a source file may have %d bytes, and this has %zu", LIMIT_SOURCE_BYTES,
                       source.size);
        return false;
    }
    return true;
}

static SyntaxFile parse_whole(Arena *arena, Bytes source, Rule *rule, Diagnostics *diagnostics) {
    if (source.size == 0 || !check_size(source, diagnostics) ||
        !encoding_check(source, diagnostics)) {
        source = bytes_of("");
    }
    SyntaxFile file = {.source = source};
    Parser parser = {
        .arena = arena,
        .diagnostics = diagnostics,
        .lexer = {.arena = arena, .source = source, .file = &file},
    };
    parser.at = lexer_start(&parser.lexer);
    file.declarations = rule(&parser);
    return file;
}

SyntaxFile syntax_parse(Arena *arena, Bytes source, Diagnostics *diagnostics) {
    return parse_whole(arena, source, parse_file, diagnostics);
}

static Syntax *end_lone_term(Parser *parser, Syntax *term) {
    parser_end_line(parser);
    return parser_at_kind(parser, TOKEN_END) ? term : parser_unexpected(parser, "one term", NULL);
}

static Syntax *parse_lone_static(Parser *parser) {
    return end_lone_term(parser,
                         parser_at(parser, "[") ? parse_index_term(parser) : parse_static(parser));
}

static Syntax *parse_lone_value(Parser *parser) {
    return end_lone_term(parser, parse_value(parser));
}

static const Syntax *parse_lone(Arena *arena, Bytes source, Rule *rule, Diagnostics *diagnostics) {
    size_t errors_before = diagnostics->error_count;
    const Syntax *term = parse_whole(arena, source, rule, diagnostics).declarations;
    return diagnostics->error_count == errors_before ? term : NULL;
}

const Syntax *syntax_parse_static(Arena *arena, Bytes source, Diagnostics *diagnostics) {
    return parse_lone(arena, source, parse_lone_static, diagnostics);
}

const Syntax *syntax_parse_value(Arena *arena, Bytes source, Diagnostics *diagnostics) {
    return parse_lone(arena, source, parse_lone_value, diagnostics);
}
