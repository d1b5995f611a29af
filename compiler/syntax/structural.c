// Signatures, and the encoders, decoders and losses over them.
#include "syntax/grammar.h"

// Signatures

// sort_line = NAME ':' ('object' | 'index' | 'data') options? NL
// An entry whose value is the word after the colon.
static Syntax *parse_sort_line(Parser *parser) {
    Syntax *node = node_open(parser, SYNTAX_ENTRY);
    node->entry.name = parse_name(parser);
    parser_expect(parser, ":");
    node->entry.value = parse_keyword(parser, "object index data");
    node->entry.options = parse_options(parser);
    parser_end_line(parser);
    return node_close(parser, node);
}

// constructor_line = NAME ':' sep<NAME>? '->' NAME NL
static Syntax *parse_constructor_line(Parser *parser) {
    Syntax *node = node_open(parser, SYNTAX_OPERATION);
    node->operation.name = parse_name(parser);
    parser_expect(parser, ":");
    if (!parser_at(parser, "->")) {
        node->operation.arguments = parse_separated(parser, parse_name);
    }
    parser_expect(parser, "->");
    node->operation.result = parse_name(parser);
    parser_end_line(parser);
    return node_close(parser, node);
}

// edge_line = NAME ':' NAME ('->' | '--') NAME NL
static Syntax *parse_edge_line(Parser *parser) {
    Syntax *node = node_open(parser, SYNTAX_OPERATION);
    node->operation.name = parse_name(parser);
    parser_expect(parser, ":");
    node->operation.arguments = parse_list_of_one(parser, parse_name);
    node->text = parse_keyword(parser, "-> --")->text;
    node->operation.result = parse_name(parser);
    parser_end_line(parser);
    return node_close(parser, node);
}

// sorted = NAME ':' NAME
static Syntax *parse_sorted(Parser *parser) {
    return parse_pair(parser, parse_name(parser), ":", parse_name);
}

// annotated_sort = NAME (':' sorted)?
static Syntax *parse_annotated_sort(Parser *parser) {
    return parse_annotation(parser, parse_name(parser), parse_sorted);
}

// bound = NAME ':' annotated_sort
static Syntax *parse_bound_variable(Parser *parser) {
    return parse_pair(parser, parse_name(parser), ":", parse_annotated_sort);
}

// sig_binder = NAME ':' 'binds' wrap<'(', bound, ')'> 'in' wrap<'(', sorted, ')'> '->' NAME NL
static Syntax *parse_binder_line(Parser *parser) {
    Syntax *node = node_open(parser, SYNTAX_BINDER);
    node->binder.name = parse_name(parser);
    parser_expect(parser, ":");
    parser_expect(parser, "binds");
    node->binder.bound = parse_list(parser, "(", parse_bound_variable, LIST_WRAP);
    parser_expect(parser, "in");
    node->binder.scoped = parse_list(parser, "(", parse_sorted, LIST_WRAP);
    parser_expect(parser, "->");
    node->binder.result = parse_name(parser);
    parser_end_line(parser);
    return node_close(parser, node);
}

// sig_section = ('sorts' | 'vertex_kinds') block<sort_line>
//             | 'constructors' block<constructor_line>
//             | 'binders' block<sig_binder> | 'edge_kinds' block<edge_line>
static Syntax *parse_signature_section(Parser *parser) {
    Rule *line = parser_at(parser, "constructors") ? parse_constructor_line
                 : parser_at(parser, "binders")    ? parse_binder_line
                 : parser_at(parser, "edge_kinds") ? parse_edge_line
                                                   : parse_sort_line;
    Syntax *node = node_open(parser, SYNTAX_SECTION);
    node->text = parse_keyword(parser, "sorts constructors binders vertex_kinds edge_kinds")->text;
    node->section.entries = parse_block(parser, line);
    return node_close(parser, node);
}

// signature = 'signature' NAME wrap<'(', NAME, ')'>? block<sig_section>
void parse_signature(Parser *parser, Syntax *node) {
    node->signature.name = parse_name(parser);
    node->signature.parameters = parse_optional_list(parser, "(", parse_name, LIST_WRAP);
    node->signature.sections = parse_block(parser, parse_signature_section);
}

// Encoders and decoders. Their lines are entries.

// dim = 'dim' NAME '=' INT NL
static void parse_dimension(Parser *parser, Syntax *node) {
    node->entry.name = parse_name(parser);
    parser_expect(parser, "=");
    node->entry.value = parse_integer(parser);
    parser_end_line(parser);
}

// 'iterations' INT NL
static void parse_iterations(Parser *parser, Syntax *node) {
    node->entry.value = parse_integer(parser);
    parser_end_line(parser);
}

// maps_to = '|->' value NL
static void parse_maps_to(Parser *parser, Syntax *node) {
    parser_expect(parser, "|->");
    node->entry.value = parse_value(parser);
    parser_end_line(parser);
}

// A keyword and the name after it, as a pair.
static Syntax *parse_modifier(Parser *parser) {
    Syntax *node = node_open_after(parser, SYNTAX_PAIR, parse_name(parser));
    node->pair.value = parse_name(parser);
    return node_close(parser, node);
}

// 'op' NAME ('(' sep<NAME> ')')? (('recurrent' | 'attention') NAME)? maps_to
static void parse_operation_rule(Parser *parser, Syntax *node) {
    node->entry.name = parse_name(parser);
    node->entry.arguments = parse_optional_list(parser, "(", parse_name, LIST_PLAIN);
    if (parser_at_any(parser, "recurrent attention")) {
        node->entry.options = parse_list_of_one(parser, parse_modifier);
    }
    parse_maps_to(parser, node);
}

// 'init' NAME '(' NAME ')' maps_to
static void parse_initial_rule(Parser *parser, Syntax *node) {
    node->entry.name = parse_name(parser);
    node->entry.arguments = parse_fixed_list(parser, "(", add_name);
    parse_maps_to(parser, node);
}

// ('message' | 'update') '[' NAME ']' '(' NAME ',' NAME ')' maps_to
static void parse_message_rule(Parser *parser, Syntax *node) {
    parser_expect(parser, "[");
    node->entry.name = parse_name(parser);
    parser_expect(parser, "]");
    node->entry.arguments = parse_fixed_list(parser, "(", add_two_names);
    parse_maps_to(parser, node);
}

// 'var_init' NAME ('from' NAME ('as' NAME)?)? maps_to
static void parse_variable_rule(Parser *parser, Syntax *node) {
    node->entry.name = parse_name(parser);
    if (parser_at(parser, "from")) {
        OpenList options = list_open(parser);
        list_add(parser, parse_modifier(parser));
        if (parser_at(parser, "as")) {
            list_add(parser, parse_modifier(parser));
        }
        node->entry.options = list_close(parser, options);
    }
    parse_maps_to(parser, node);
}

static Syntax *parse_encoder_entry(Parser *parser) {
    static const Form forms[] = {
        {"dim", SYNTAX_ENTRY, parse_dimension},
        {"iterations", SYNTAX_ENTRY, parse_iterations},
        {"readout", SYNTAX_ENTRY, parse_maps_to},
        {"op", SYNTAX_ENTRY, parse_operation_rule},
        {"init", SYNTAX_ENTRY, parse_initial_rule},
        {"message", SYNTAX_ENTRY, parse_message_rule},
        {"update", SYNTAX_ENTRY, parse_message_rule},
        {"var_init", SYNTAX_ENTRY, parse_variable_rule},
        {0},
    };
    return parse_one_of(parser, forms);
}

// 'body' '|->' 'recursive' NL
static void parse_body_rule(Parser *parser, Syntax *node) {
    parser_expect(parser, "|->");
    node->entry.value = parse_keyword(parser, "recursive");
    parser_end_line(parser);
}

// ('structure' | 'primitive' | 'factor' | 'binder_select') '(' NAME ')' maps_to
static void parse_head_rule(Parser *parser, Syntax *node) {
    node->entry.arguments = parse_fixed_list(parser, "(", add_name);
    parse_maps_to(parser, node);
}

static Syntax *parse_decoder_entry(Parser *parser) {
    static const Form forms[] = {
        {"dim", SYNTAX_ENTRY, parse_dimension},
        {"body", SYNTAX_ENTRY, parse_body_rule},
        {"structure", SYNTAX_ENTRY, parse_head_rule},
        {"primitive", SYNTAX_ENTRY, parse_head_rule},
        {"factor", SYNTAX_ENTRY, parse_head_rule},
        {"binder_select", SYNTAX_ENTRY, parse_head_rule},
        {0},
    };
    return parse_one_of(parser, forms);
}

// coder_head = NAME ':' NAME wrap<'(', NAME, ')'>? options?
static void parse_coder_head(Parser *parser, Syntax *node) {
    node->coder.name = parse_name(parser);
    parser_refuse_old(parser, "over", node->kind == SYNTAX_ENCODER ? "0.11" : "0.15", "write `:`");
    parser_expect(parser, ":");
    node->coder.signature = parse_name(parser);
    node->coder.arguments = parse_optional_list(parser, "(", parse_name, LIST_WRAP);
    node->coder.options = parse_options(parser);
}

// encoder = 'encoder' coder_head (block<enc_entry> | NL)
void parse_encoder(Parser *parser, Syntax *node) {
    parse_coder_head(parser, node);
    node->coder.entries = parse_optional_block(parser, parse_encoder_entry);
}

// decoder = 'decoder' coder_head block<dec_entry>
void parse_decoder(Parser *parser, Syntax *node) {
    parse_coder_head(parser, node);
    node->coder.entries = parse_block(parser, parse_decoder_entry);
}

// loss = 'loss' NAME options? NL INDENT value NL DEDENT
void parse_loss(Parser *parser, Syntax *node) {
    node->loss.name = parse_name(parser);
    node->loss.options = parse_options(parser);
    Block block = block_open(parser);
    node->loss.value = parse_value(parser);
    parser_end_line(parser);
    if (block_continues(parser)) {
        parser_unexpected(parser, "nothing more", "the body of a loss is one value");
    }
    block_close(parser, block);
}
