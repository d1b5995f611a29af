// Rules, schemas, bundles, deductions and their interpretations.
#include "syntax/grammar.h"

// turnstile = '|-' | '⊢'
static bool at_turnstile(const Parser *parser) {
    return parser_at(parser, "|-") || parser_at(parser, "⊢");
}

// turnstile obj
static Syntax *parse_conclusion(Parser *parser) {
    parser_refuse_old(parser, "=>", "0.15", "write `|-`");
    if (!at_turnstile(parser)) {
        parser_unexpected(parser, "`,` or `|-`", NULL);
    }
    parser_advance(parser);
    return parse_object(parser);
}

static void refuse_old_variables(Parser *parser) {
    parser_refuse_old(parser, "(", "0.65", "write the variables in square brackets");
}

// rule = 'rule' NAME wrap<'[', NAME, ']'> ':' sep<obj> turnstile obj NL
void parse_rule(Parser *parser, Syntax *node) {
    node->rule.name = parse_name(parser);
    refuse_old_variables(parser);
    node->rule.variables = parse_list(parser, "[", parse_name, LIST_WRAP);
    parser_expect(parser, ":");
    node->rule.premises = parse_separated(parser, parse_object);
    node->rule.conclusion = parse_conclusion(parser);
    parser_end_line(parser);
}

// schema_group = sep<NAME> ':' obj
static Syntax *parse_schema_group(Parser *parser) {
    return parse_pair(parser, parse_separated(parser, parse_name), ":", parse_object);
}

// schema = 'schema' NAME wrap<'[', schema_group, ']'> ':' arrow NL
void parse_schema(Parser *parser, Syntax *node) {
    node->schema.name = parse_name(parser);
    refuse_old_variables(parser);
    node->schema.parameters = parse_list(parser, "[", parse_schema_group, LIST_WRAP);
    parse_arrow(parser, &node->schema.domain, &node->schema.codomain);
    parser_end_line(parser);
}

// bundle = 'bundle' NAME ':' '[' sep<NAME>? ']' NL
void parse_bundle(Parser *parser, Syntax *node) {
    node->bundle.name = parse_name(parser);
    parser_refuse_old(parser, "=", "0.15", "write `:`");
    parser_expect(parser, ":");
    node->bundle.rules = parse_list(parser, "[", parse_name, LIST_EMPTY);
    parser_end_line(parser);
}

// ('atoms' | 'binders') sep<NAME> NL
static void parse_name_section(Parser *parser, Syntax *node) {
    parser_refuse_old(parser, "{", "0.11", "write the names without braces");
    node->section.entries = parse_separated(parser, parse_name);
    parser_end_line(parser);
}

// 'rule' NAME ':' sep<obj>? turnstile obj pragma? NL
static void parse_deduction_rule(Parser *parser, Syntax *node) {
    node->rule.name = parse_name(parser);
    parser_expect(parser, ":");
    if (!at_turnstile(parser)) {
        node->rule.premises = parse_separated(parser, parse_object);
    }
    node->rule.conclusion = parse_conclusion(parser);
    node->rule.options = parse_pragma(parser, "#[");
    parser_end_line(parser);
}

// lex_entry = sep<STRING> ':' ('*' | enum | obj) '=' value pragma? NL
static Syntax *parse_word(Parser *parser) {
    Syntax *node = node_open(parser, SYNTAX_WORD);
    node->word.spellings = parse_separated(parser, parse_string);
    parser_expect(parser, ":");
    if (!parser_accept(parser, "*")) {
        node->word.category =
            parser_at(parser, "{") ? parse_enumeration(parser) : parse_object(parser);
    }
    parser_expect(parser, "=");
    node->word.value = parse_value(parser);
    parser_refuse_old(parser, "@", "0.11", "write `#[learnable]`");
    node->word.options = parse_pragma(parser, "#[");
    parser_end_line(parser);
    return node_close(parser, node);
}

// 'lexicon' block<lex_entry> | 'lexicon' 'from' STRING options? NL
// The second is an entry whose value is the path.
static void parse_lexicon(Parser *parser, Syntax *node) {
    if (!parser_accept(parser, "from")) {
        node->section.entries = parse_block(parser, parse_word);
        return;
    }
    node->kind = SYNTAX_ENTRY;
    node->entry.value = parse_string(parser);
    node->entry.options = parse_options(parser);
    parser_end_line(parser);
}

static Syntax *parse_deduction_entry(Parser *parser) {
    static const Form forms[] = {
        {"atoms", SYNTAX_SECTION, parse_name_section},
        {"binders", SYNTAX_SECTION, parse_name_section},
        {"rule", SYNTAX_RULE, parse_deduction_rule},
        {"lexicon", SYNTAX_SECTION, parse_lexicon},
        {0},
    };
    return parse_one_of(parser, forms);
}

// deduction = 'deduction' NAME ':' arrow options? block<ded_entry>
void parse_deduction(Parser *parser, Syntax *node) {
    node->deduction.name = parse_name(parser);
    parse_arrow(parser, &node->deduction.domain, &node->deduction.codomain);
    node->deduction.options = parse_options(parser);
    node->deduction.entries = parse_block(parser, parse_deduction_entry);
}

// meaning = ('rule' | 'axiom') NAME '=' NAME NL
static void parse_meaning(Parser *parser, Syntax *node) {
    node->entry.name = parse_name(parser);
    parser_expect(parser, "=");
    node->entry.value = parse_name(parser);
    parser_end_line(parser);
}

static Syntax *parse_interpret_entry(Parser *parser) {
    static const Form forms[] = {
        {"rule", SYNTAX_ENTRY, parse_meaning},
        {"axiom", SYNTAX_ENTRY, parse_meaning},
        {0},
    };
    return parse_one_of(parser, forms);
}

// interpret = 'interpret' NAME options? ':' NAME '->' type block<meaning>
void parse_interpret(Parser *parser, Syntax *node) {
    node->interpret.name = parse_name(parser);
    node->interpret.options = parse_options(parser);
    parser_expect(parser, ":");
    node->interpret.deduction = parse_name(parser);
    parser_expect(parser, "->");
    node->interpret.type = parse_type(parser);
    node->interpret.entries = parse_block(parser, parse_interpret_entry);
}
