// Weighted relations on strings, graphs of them, and their scores. The lines of their blocks are
// entries, and their bracketed settings are options.
#include "syntax/grammar.h"

// args<INT>
static Syntax *parse_integers(Parser *parser) {
    return list_as(parser, SYNTAX_TUPLE, parse_list(parser, "(", parse_integer, LIST_ARGUMENTS));
}

// Adds `',' x`.
static void add_next(Parser *parser, Rule *item) {
    parser_expect(parser, ",");
    list_add(parser, item(parser));
}

// Relations given as tables

// ('input' | 'output') NAME NL
static void parse_tape(Parser *parser, Syntax *node) {
    node->entry.name = parse_name(parser);
    parser_end_line(parser);
}

// weight = 'weight' '=' NAME
static void add_weight(Parser *parser) {
    list_add(parser, parse_setting(parser, "weight", parse_name));
}

// ('initial' | 'final') INT '[' weight ']' NL
// The state is its one argument.
static void parse_end_state(Parser *parser, Syntax *node) {
    node->entry.arguments = parse_list_of_one(parser, parse_integer);
    node->entry.options = parse_fixed_list(parser, "[", add_weight);
    parser_end_line(parser);
}

// label = INT | 'eps'
static Syntax *parse_label(Parser *parser) {
    if (parser_at(parser, "eps")) {
        return parse_name(parser);
    }
    return parser_at_kind(parser, TOKEN_INTEGER)
               ? parse_integer(parser)
               : parser_unexpected(parser, "an integer or `eps`", NULL);
}

static Syntax *parse_labels(Parser *parser) {
    return list_as(parser, SYNTAX_TUPLE, parse_list(parser, "(", parse_label, LIST_ARGUMENTS));
}

// arc_options = 'labels' '=' args<label> ',' weight
static void add_arc_options(Parser *parser) {
    list_add(parser, parse_setting(parser, "labels", parse_labels));
    parser_expect(parser, ",");
    add_weight(parser);
}

// 'arc' INT '->' INT '[' arc_options ']' NL
// The two states are its arguments.
static void parse_arc(Parser *parser, Syntax *node) {
    OpenList states = list_open(parser);
    add_integer(parser);
    parser_expect(parser, "->");
    add_integer(parser);
    node->entry.arguments = list_close(parser, states);
    node->entry.options = parse_fixed_list(parser, "[", add_arc_options);
    parser_end_line(parser);
}

static Syntax *parse_relation_entry(Parser *parser) {
    static const Form forms[] = {
        {"input", SYNTAX_ENTRY, parse_tape},        {"output", SYNTAX_ENTRY, parse_tape},
        {"initial", SYNTAX_ENTRY, parse_end_state}, {"final", SYNTAX_ENTRY, parse_end_state},
        {"arc", SYNTAX_ENTRY, parse_arc},           {0},
    };
    return parse_one_of(parser, forms);
}

static Syntax *parse_algebra(Parser *parser) {
    return parse_keyword(parser, "markov logprob");
}

// table_options = 'algebra' '=' ('markov' | 'logprob') ',' 'states' '=' INT
static void add_table_options(Parser *parser) {
    list_add(parser, parse_setting(parser, "algebra", parse_algebra));
    parser_expect(parser, ",");
    list_add(parser, parse_setting(parser, "states", parse_integer));
}

// Relations made from others

// 'project' '(' NAME ',' args<INT> ')'
static void add_project_arguments(Parser *parser) {
    add_name(parser);
    add_next(parser, parse_integers);
}

// 'condition' '(' NAME ',' INT ',' args<INT> ')'
static void add_condition_arguments(Parser *parser) {
    add_name(parser);
    add_next(parser, parse_integer);
    add_next(parser, parse_integers);
}

// 'auto_intersect' '(' NAME ',' INT ',' INT ')'
static void add_auto_intersect_arguments(Parser *parser) {
    add_name(parser);
    add_next(parser, parse_integer);
    add_next(parser, parse_integer);
}

// 'join' '(' NAME ',' NAME ',' INT ',' INT ',' 'keep_shared' '=' bool ')'
static void add_join_arguments(Parser *parser) {
    add_two_names(parser);
    add_next(parser, parse_integer);
    add_next(parser, parse_integer);
    parser_expect(parser, ",");
    list_add(parser, parse_setting(parser, "keep_shared", parse_boolean));
}

// recipe = ('invert' | 'trim' | 'closure') '(' NAME ')'
//        | ('compose' | 'union' | 'concatenate' | 'intersect') '(' NAME ',' NAME ')'
//        | project | condition | auto_intersect | join
static Syntax *parse_recipe(Parser *parser) {
    static const Builtin recipes[] = {
        {"invert trim closure", add_name},
        {"compose union concatenate intersect", add_two_names},
        {"project", add_project_arguments},
        {"condition", add_condition_arguments},
        {"auto_intersect", add_auto_intersect_arguments},
        {"join", add_join_arguments},
        {0},
    };
    const Builtin *recipe = builtin_find(parser, recipes);
    if (recipe == NULL) {
        return parser_unexpected(parser, "an operation on relations, such as `compose`", NULL);
    }
    Syntax *node = node_open_after(parser, SYNTAX_CALL, parse_name(parser));
    node->call.arguments = parse_fixed_list(parser, "(", recipe->add_arguments);
    return node_close(parser, node);
}

// relation = 'relation' NAME ('[' table_options ']' block<rel_entry> | '=' recipe NL)
void parse_relation(Parser *parser, Syntax *node) {
    node->relation.name = parse_name(parser);
    if (parser_accept(parser, "=")) {
        node->relation.recipe = parse_recipe(parser);
        parser_end_line(parser);
    } else if (parser_at(parser, "[")) {
        node->relation.options = parse_fixed_list(parser, "[", add_table_options);
        node->relation.entries = parse_block(parser, parse_relation_entry);
    } else {
        parser_wanted_keyword(parser, "[ =");
    }
}

// Graphs

static void add_observed(Parser *parser) {
    list_add(parser, parse_setting(parser, "observed", parse_integers));
}

// 'variable' NAME ':' NAME ('[' 'observed' '=' args<INT> ']')? NL
// The alphabet is its value.
static void parse_graph_variable(Parser *parser, Syntax *node) {
    node->entry.name = parse_name(parser);
    parser_expect(parser, ":");
    node->entry.value = parse_name(parser);
    if (parser_at(parser, "[")) {
        node->entry.options = parse_fixed_list(parser, "[", add_observed);
    }
    parser_end_line(parser);
}

// 'factor' NAME args<NAME> NL
static void parse_graph_factor(Parser *parser, Syntax *node) {
    node->entry.name = parse_name(parser);
    node->entry.arguments = parse_list(parser, "(", parse_name, LIST_ARGUMENTS);
    parser_end_line(parser);
}

static Syntax *parse_graph_entry(Parser *parser) {
    static const Form forms[] = {
        {"variable", SYNTAX_ENTRY, parse_graph_variable},
        {"factor", SYNTAX_ENTRY, parse_graph_factor},
        {0},
    };
    return parse_one_of(parser, forms);
}

// string_graph = 'string_graph' NAME block<graph_entry>
void parse_string_graph(Parser *parser, Syntax *node) {
    node->string_graph.name = parse_name(parser);
    node->string_graph.entries = parse_block(parser, parse_graph_entry);
}

// Scores

// score<x, key> = NAME ':' NAME '[' 'operation' '=' x (',' key '=' NAME)? ']' NL
static void parse_score(Parser *parser, Syntax *node, Rule *operation, const char *key) {
    node->string_score.name = parse_name(parser);
    parser_expect(parser, ":");
    node->string_score.subject = parse_name(parser);
    OpenList options = list_open(parser);
    parser_expect(parser, "[");
    list_add(parser, parse_setting(parser, "operation", operation));
    if (parser_accept(parser, ",")) {
        list_add(parser, parse_setting(parser, key, parse_name));
    }
    parser_expect(parser, "]");
    node->string_score.options = list_close(parser, options);
    parser_end_line(parser);
}

static Syntax *parse_relation_operation(Parser *parser) {
    return parse_keyword(parser,
                         "pair_weight conditional_log_prob path_entropy expected_path_cost");
}

// relation_score = 'relation_score' score<relation_operation, 'relation'>
void parse_relation_score(Parser *parser, Syntax *node) {
    parse_score(parser, node, parse_relation_operation, "relation");
}

static Syntax *parse_graph_operation(Parser *parser) {
    return parse_keyword(parser, "tree_partition tree_log_prob");
}

// graph_score = 'string_graph_score' score<graph_operation, 'graph'>
void parse_graph_score(Parser *parser, Syntax *node) {
    parse_score(parser, node, parse_graph_operation, "graph");
}
