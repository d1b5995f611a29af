// The rules that one part of the grammar lends to another, by the file that holds them.
#pragma once

#include "syntax/layout.h"

// atom.c
Syntax *parse_name(Parser *parser);
// A name that values can refer to, and so none of their keywords.
Syntax *parse_variable(Parser *parser);
// One of the space-separated `words`, as a name.
Syntax *parse_keyword(Parser *parser, const char *words);
Syntax *parser_wanted_keyword(Parser *parser, const char *words);
Syntax *parse_integer(Parser *parser);
Syntax *parse_unsigned_number(Parser *parser);
bool parser_at_number(const Parser *parser);
Syntax *parse_number(Parser *parser);
Syntax *parse_name_or_number(Parser *parser);
Syntax *parse_string(Parser *parser);
Syntax *parse_boolean(Parser *parser);
// Makes a pair of `name`, which is already parsed, and what follows the separator.
Syntax *parse_pair(Parser *parser, Syntax *name, const char *separator, Rule *value);
// The same after a `:`. Without one, it gives the name.
Syntax *parse_annotation(Parser *parser, Syntax *name, Rule *value);
// key '=' x
Syntax *parse_setting(Parser *parser, const char *key, Rule *value);
Syntax *parse_name_array(Parser *parser);
// For parse_fixed_list.
void add_name(Parser *parser);
void add_two_names(Parser *parser);
void add_integer(Parser *parser);
// These two give NULL where there is none.
Syntax *parse_options(Parser *parser);
Syntax *parse_pragma(Parser *parser, const char *opener);
// Reports the pairs in a list that repeat a name.
void check_keys_differ(Parser *parser, const Syntax *list);

// object.c
Syntax *parse_object(Parser *parser);
Syntax *parse_enumeration(Parser *parser);
// ':' obj '->' obj
void parse_arrow(Parser *parser, Syntax **domain, Syntax **codomain);
void parse_composition(Parser *parser, Syntax *node);
void parse_category(Parser *parser, Syntax *node);
void parse_object_declaration(Parser *parser, Syntax *node);

// morphism.c
Syntax *parse_statics(Parser *parser);
void parse_morphism_declaration(Parser *parser, Syntax *node);
void parse_contraction(Parser *parser, Syntax *node);
void parse_define(Parser *parser, Syntax *node);
void parse_export(Parser *parser, Syntax *node);

// value.c
Syntax *parse_value(Parser *parser);

// program.c
bool is_step_keyword(const Parser *parser, Token token);
Syntax *parse_distribution(Parser *parser);
void parse_program(Parser *parser, Syntax *node);

// deduction.c
void parse_rule(Parser *parser, Syntax *node);
void parse_schema(Parser *parser, Syntax *node);
void parse_bundle(Parser *parser, Syntax *node);
void parse_deduction(Parser *parser, Syntax *node);
void parse_interpret(Parser *parser, Syntax *node);

// structural.c
void parse_signature(Parser *parser, Syntax *node);
void parse_encoder(Parser *parser, Syntax *node);
void parse_decoder(Parser *parser, Syntax *node);
void parse_loss(Parser *parser, Syntax *node);

// type.c
Syntax *parse_type(Parser *parser);
Syntax *parse_type_atom(Parser *parser);
Syntax *parse_applied(Parser *parser);
Syntax *parse_index_term(Parser *parser);
Syntax *parse_static(Parser *parser);
Syntax *parse_sort(Parser *parser);
Syntax *parse_parameter(Parser *parser);
Syntax *parse_row(Parser *parser);
// These two give NULL where there are none.
Syntax *parse_binders(Parser *parser);
Syntax *parse_indices(Parser *parser);
void parse_index(Parser *parser, Syntax *node);
void parse_family(Parser *parser, Syntax *node);
void parse_effect(Parser *parser, Syntax *node);
void parse_instance(Parser *parser, Syntax *node);

// computation.c
Syntax *parse_call(Parser *parser);
void parse_handler(Parser *parser, Syntax *node);
void parse_computation(Parser *parser, Syntax *node);

// relation.c
void parse_relation(Parser *parser, Syntax *node);
void parse_string_graph(Parser *parser, Syntax *node);
void parse_relation_score(Parser *parser, Syntax *node);
void parse_graph_score(Parser *parser, Syntax *node);

// parser.c
bool is_declaration_keyword(const Parser *parser, Token token);
