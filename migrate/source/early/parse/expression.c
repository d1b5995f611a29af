// Objects, morphisms and values. No hop regroups an expression, so precedence does not matter:
// each is operands with operators between.
#include "migrate/source/early/parse/reader.h"

static void read_parenthesized(EarlyReader *reader, EarlyRule *inner) {
    early_expect(reader, "(");
    early_nested(reader, inner);
    early_expect(reader, ")");
}

// Objects

// obj_atom = INT | NAME ('(' sep<obj> ')')? | '(' obj ')'
static void read_object_atom(EarlyReader *reader) {
    if (early_at(reader, "(")) {
        read_parenthesized(reader, early_read_object);
    } else if (early_at(reader, "NAME INT")) {
        early_require(reader, early_joined(reader->arena, reader->tree, reader->at, reader->at + 2),
                      RELEASE(11, 0), RELEASE_CURRENT);
    } else if (early_accept(reader, reader->in_pattern ? "ATOM" : "OBJECT")) {
        if (early_at(reader, "(") && !early_at_tuple_step(reader)) {
            early_items(reader, EARLY_LIST, "()", early_read_object);
        }
    } else if (!early_accept_node(reader, reader->in_pattern ? EARLY_NUMERAL : EARLY_SIZE, "INT")) {
        early_unexpected(reader, "an object");
    }
}

void early_read_object(EarlyReader *reader) {
    do {
        read_object_atom(reader);
    } while (early_accept_any(reader, "* + / \\"));
}

// arrow = ':' obj '->' obj
void early_read_arrow(EarlyReader *reader) {
    uint32_t arrow = early_open(reader, EARLY_ARROW);
    early_expect(reader, ":");
    early_read_object(reader);
    early_expect(reader, "->");
    early_read_object(reader);
    early_close(reader, arrow);
}

// option = NAME '=' (NAME | '-'? NUMBER)
static void read_option(EarlyReader *reader) {
    early_expect(reader, "FIXED =");
    if (!early_accept(reader, "FIXED")) {
        early_accept(reader, "-");
        early_expect(reader, "NUMBER");
    }
}

void early_read_options(EarlyReader *reader) {
    if (early_at(reader, "[")) {
        early_items(reader, EARLY_OPTIONS, "[]", read_option);
    }
}

// Morphisms

// 0.1 asked for no comma between the arguments of a parser, and allowed one after the last.
static bool is_lax_about_commas(const EarlyReader *reader) {
    return reader->release < RELEASE(2, 0);
}

// names = '[' sep<NAME>? ']'
static void read_names(EarlyReader *reader) {
    early_expect(reader, "[");
    if (!early_at(reader, "]")) {
        do {
            early_expect(reader, "NAME");
        } while (early_accept(reader, ",") &&
                 !(is_lax_about_commas(reader) && early_at(reader, "]")));
    }
    early_expect(reader, "]");
}

// parser_arg = KEY '=' (names | NAME | INT)
static void read_parser_argument(EarlyReader *reader) {
    early_expect_any(reader, "rules categories terminal start depth constructors");
    early_expect(reader, "=");
    if (early_at(reader, "[")) {
        early_node(reader, EARLY_NAMES, read_names);
    } else if (!early_accept(reader, "INT")) {
        early_expect(reader, "NAME");
    }
}

// parser = ('parser' | 'ccg' | 'lambek') '(' sep<parser_arg>? ')'
static void read_parser(EarlyReader *reader) {
    early_expect(reader, "WORD (");
    bool has_more = !early_at(reader, ")");
    while (has_more) {
        early_node(reader, EARLY_ITEM, read_parser_argument);
        has_more = early_accept(reader, ",");
        if (is_lax_about_commas(reader)) {
            has_more = early_at(reader, "NAME");
        }
    }
    early_expect(reader, ")");
}

// fold_arg = KEY '=' (mor | INT)
static void read_fold_argument(EarlyReader *reader) {
    early_expect_any(reader, "lex binary unary start depth effect_depth");
    early_expect(reader, "=");
    if (!early_accept(reader, "INT")) {
        early_read_morphism(reader);
    }
}

// What stands between the parentheses of a builtin. False if no builtin is next.
static bool read_builtin(EarlyReader *reader) {
    if (early_at_any(reader, "identity cup cap")) {
        early_expect(reader, "WORD ( OBJECT");
    } else if (early_accept(reader, "from_data (")) {
        early_expect(reader, "STRING");
    } else if (early_accept(reader, "fan (")) {
        early_separated(reader, early_read_morphism);
    } else if (early_accept(reader, "repeat (")) {
        early_nested(reader, early_read_morphism);
        early_accept(reader, ", INT");
    } else if (early_accept(reader, "stack (")) {
        early_nested(reader, early_read_morphism);
        early_expect(reader, ", INT");
    } else if (early_accept(reader, "scan (")) {
        early_nested(reader, early_read_morphism);
        early_accept(reader, ", init = FIXED");
    } else if (early_accept(reader, "chart_fold (")) {
        if (!early_at(reader, ")")) {
            early_separated(reader, read_fold_argument);
        }
    } else {
        return false;
    }
    return true;
}

// mor_atom = '(' mor ')' | parser | BUILTIN '(' ... ')' | NAME ('(' sep<NAME> ')')?
static void read_morphism_atom(EarlyReader *reader) {
    if (early_at(reader, "(")) {
        read_parenthesized(reader, early_read_morphism);
    } else if (!early_at(reader, "NAME (")) {
        if (!early_accept(reader, "MORPHISM")) {
            early_unexpected(reader, "a morphism");
        }
    } else if (early_at_any(reader, "parser ccg lambek")) {
        early_node(reader, EARLY_PARSER, read_parser);
    } else if (read_builtin(reader)) {
        early_expect(reader, ")");
    } else {
        early_expect(reader, "MORPHISM");
        early_items(reader, EARLY_LIST, "()", early_read_label);
    }
}

static void read_method(EarlyReader *reader) {
    if (early_accept(reader, "marginalize")) {
        early_items(reader, EARLY_LIST, "()", early_read_label);
    } else if (early_accept(reader, "change_base")) {
        read_parenthesized(reader, early_read_morphism);
    } else if (early_accept(reader, "trace")) {
        early_expect(reader, "( OBJECT )");
    } else if (!early_accept_any(reader, "curry_left curry_right dagger freeze")) {
        early_unexpected(reader, "a method");
    }
}

void early_read_morphism(EarlyReader *reader) {
    do {
        read_morphism_atom(reader);
        while (early_accept(reader, ".")) {
            read_method(reader);
        }
    } while (early_accept_any(reader, ">> << >=> >>> @ *> ~> ||> ?> &&> +> $> %>"));
}

// Values

static void read_factor_binder(EarlyReader *reader) {
    early_expect(reader, "BINDER :");
    early_read_object(reader);
}

static void read_factor_case(EarlyReader *reader) {
    early_expect(reader, "INT ->");
    early_read_value(reader);
}

// factor = 'factor' sep<NAME ':' obj> 'in' ('{' sept<INT '->' value> '}' | value)
static void read_factor(EarlyReader *reader) {
    early_expect(reader, "factor");
    early_separated(reader, read_factor_binder);
    early_expect(reader, "in");
    if (early_at(reader, "{")) {
        early_items(reader, EARLY_LIST, "{}", read_factor_case);
    } else {
        early_nested(reader, early_read_value);
    }
}

static void read_call_arguments(EarlyReader *reader) {
    early_expect(reader, "(");
    if (!early_at(reader, ")")) {
        early_separated(reader, early_read_value);
    }
    early_expect(reader, ")");
}

// NAME (('.' NAME)? '(' sep<value>? ')' | '[' sep<value> ']')?
static void read_named_value(EarlyReader *reader) {
    EarlyToken *name = &reader->tree->tokens.items[reader->at];
    early_expect(reader, "NAME");
    name->role = reader->in_form ? AS_FORM : AS_VARIABLE;
    if (early_at_tuple_step(reader)) {
        return;
    }
    if (early_at(reader, "(")) {
        name->role = reader->in_form ? AS_CONSTRUCTOR : AS_FIXED;
        read_call_arguments(reader);
    } else if (early_at(reader, "[")) {
        early_items(reader, EARLY_LIST, "[]", early_read_value);
    } else if (early_accept(reader, ".")) {
        early_expect(reader, "FIXED");
        read_call_arguments(reader);
    }
}

static void read_value_atom(EarlyReader *reader) {
    if (early_accept(reader, "BINDER ->")) {
        early_nested(reader, early_read_value);
    } else if (reader->release >= RELEASE(6, 0) && early_at(reader, "factor NAME :")) {
        read_factor(reader);
    } else if (early_at(reader, "NAME")) {
        read_named_value(reader);
    } else if (early_at(reader, "(")) {
        read_parenthesized(reader, early_read_value);
    } else if (early_at(reader, "[") && !early_at(reader, "[ ]")) {
        early_items(reader, EARLY_LIST, "[]", early_read_value);
    } else if (!early_accept(reader, "NUMBER") && !early_accept(reader, "STRING") &&
               !early_accept(reader, "[ ]")) {
        early_unexpected(reader, "a value");
    }
}

void early_read_value(EarlyReader *reader) {
    do {
        early_accept(reader, "-");
        read_value_atom(reader);
    } while (early_accept_any(reader, "+ - * / --")); // `a--b` is `a - -b`
}
