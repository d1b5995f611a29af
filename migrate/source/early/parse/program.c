// Programs and their steps.
#include "migrate/source/early/parse/reader.h"

bool early_at_tuple_step(const EarlyReader *reader) {
    if (reader->in_annotation || !early_at_any(reader, "( [")) {
        return false;
    }
    const EarlyTree *tree = reader->tree;
    uint32_t at = reader->at + 1;
    while (tree->tokens.items[at].kind == EARLY_NAME || early_is(tree, at, ",")) {
        at++;
    }
    return early_is_among(tree, at, ") ]") && early_is(tree, at + 1, "<-");
}

// draw_arg = NAME ('[' obj ']')? | '-'? NUMBER
static void read_argument(EarlyReader *reader) {
    if (!early_accept(reader, "VARIABLE")) {
        early_accept(reader, "-");
        if (!early_accept(reader, "NUMBER")) {
            early_unexpected(reader, "a name or a number");
        }
    } else if (early_accept(reader, "[")) {
        if (!early_accept(reader, "VARIABLE ]") && !early_accept(reader, "INT ]")) {
            early_read_object(reader);
            early_expect(reader, "]");
        }
    }
}

void early_read_arguments(EarlyReader *reader) {
    early_expect(reader, "(");
    early_separated(reader, read_argument);
    early_expect(reader, ")");
}

// call = ARROW NAME ('(' sep<draw_arg> ')')?
static void read_call(EarlyReader *reader, const char *arrow) {
    uint32_t call = early_open(reader, EARLY_CALL);
    early_expect(reader, arrow);
    early_expect(reader, "MORPHISM");
    if (early_at(reader, "(") && !early_at_tuple_step(reader)) {
        early_items(reader, EARLY_LIST, "()", read_argument);
    }
    early_close(reader, call);
}

static void read_axis_clause(EarlyReader *reader, const char *keywords) {
    uint32_t clause = early_open(reader, EARLY_CLAUSE);
    early_expect(reader, keywords);
    if (early_accept(reader, "(")) {
        early_shapes(reader, "OBJECT");
        early_expect(reader, ")");
    } else {
        early_expect(reader, "OBJECT");
    }
    early_close(reader, clause);
}

// axes = ('over' axis_list ('iid' 'over' axis_list)?)?
void early_read_axes(EarlyReader *reader) {
    if (early_at(reader, "over NAME") || early_at(reader, "over (")) {
        read_axis_clause(reader, "over");
        if (early_at(reader, "iid over")) {
            read_axis_clause(reader, "iid over");
        }
    }
}

// via = 'via' (NAME | 'product' '(' sep<NAME> ')')
static void read_via(EarlyReader *reader) {
    early_expect(reader, "via");
    if (early_accept(reader, "product (")) {
        early_shapes(reader, "VARIABLE");
        early_expect(reader, ")");
    } else {
        early_expect(reader, "VARIABLE");
    }
}

static void read_binder(EarlyReader *reader) {
    early_expect(reader, "BINDER");
}

// target = NAME | '(' sept<NAME> ')' | '[' sept<NAME> ']'
static void read_target(EarlyReader *reader) {
    if (early_at_any(reader, "( [")) {
        early_items(reader, EARLY_TARGET, early_at(reader, "(") ? "()" : "[]", read_binder);
    } else {
        early_node(reader, EARLY_TARGET, read_binder);
    }
}

// (':' obj)?
static bool read_annotation(EarlyReader *reader) {
    if (!early_at(reader, ":")) {
        return false;
    }
    uint32_t annotation = early_open(reader, EARLY_ANNOTATION);
    early_expect(reader, ":");
    reader->in_annotation = true;
    early_read_object(reader);
    reader->in_annotation = false;
    early_close(reader, annotation);
    return true;
}

// bind = target (':' obj)? '<-' call axes
static void read_bind(EarlyReader *reader) {
    read_target(reader);
    read_annotation(reader);
    read_call(reader, "<-");
    early_read_axes(reader);
}

static void read_plate_codomain(EarlyReader *reader) {
    early_expect(reader, "->");
    early_read_object(reader);
}

// draw = 'draw' target (':' obj '->' obj)? '~' call
static void read_draw(EarlyReader *reader) {
    early_require(reader, "draw", RELEASE_OLDEST, RELEASE(4, 0));
    early_expect(reader, "draw");
    read_target(reader);
    if (read_annotation(reader)) {
        early_node(reader, EARLY_PLATE_CODOMAIN, read_plate_codomain);
    }
    read_call(reader, "~");
}

static void read_loop(EarlyReader *reader) {
    early_expect(reader, "for BINDER in");
    early_read_object(reader);
}

// observe = 'observe' NAME (':' obj)? via? '<-' call axes
//         | 'observe' target '~' call
//         | 'observe' NAME '[' NAME ']' '~' call 'for' NAME 'in' obj
static void read_observe(EarlyReader *reader) {
    early_expect(reader, "observe");
    if (reader->release < RELEASE(4, 0)) {
        read_target(reader);
    } else {
        early_node(reader, EARLY_TARGET, read_binder);
    }
    bool has_loop = early_accept_node(reader, EARLY_SUBSCRIPT, "[ VARIABLE ]");
    if (has_loop || early_at(reader, "~")) {
        early_require(reader, "observe ... ~", RELEASE_OLDEST, RELEASE(4, 0));
        read_call(reader, "~");
        if (has_loop) {
            early_node(reader, EARLY_LOOP, read_loop);
        }
        return;
    }
    early_require(reader, "observe ... <-", RELEASE(4, 0), RELEASE_CURRENT);
    read_annotation(reader);
    if (early_at(reader, "via")) {
        early_node(reader, EARLY_CLAUSE, read_via);
    }
    read_call(reader, "<-");
    early_read_axes(reader);
}

static EarlyRule read_step;

// group = NAME | '(' group ')' | group '*' group
static void read_group(EarlyReader *reader) {
    do {
        if (early_accept(reader, "(")) {
            early_nested(reader, read_group);
            early_expect(reader, ")");
        } else {
            early_expect(reader, "OBJECT");
        }
    } while (early_accept(reader, "*"));
}

// marginalize = 'marginalize' NAME (':' obj)? '<-' call ('over' group)? via?
//               ('reduction' '=' NAME)? 'in' '{' step* '}'
//             | 'marginalize' NAME
static void read_marginalize(EarlyReader *reader) {
    early_expect(reader, "marginalize");
    early_node(reader, EARLY_TARGET, read_binder);
    if (reader->release < RELEASE(4, 0) && !early_at_any(reader, ": <-")) {
        return;
    }
    early_require(reader, "marginalize ... in", RELEASE(4, 0), RELEASE_CURRENT);
    read_annotation(reader);
    read_call(reader, "<-");
    if (early_at(reader, "over")) {
        uint32_t clause = early_open(reader, EARLY_CLAUSE);
        early_expect(reader, "over");
        read_group(reader);
        early_close(reader, clause);
    }
    if (early_at(reader, "via")) {
        early_node(reader, EARLY_CLAUSE, read_via);
    }
    early_accept_node(reader, EARLY_CLAUSE, "reduction = FIXED");
    early_expect(reader, "in");
    early_block(reader, read_step);
}

static void read_let(EarlyReader *reader) {
    early_expect(reader, "let BINDER =");
    early_read_value(reader);
}

static bool at_bind(const EarlyReader *reader) {
    return early_at(reader, "NAME <-") || early_at(reader, "NAME :") || early_at_any(reader, "( [");
}

static void read_step(EarlyReader *reader) {
    if (at_bind(reader)) {
        early_node(reader, EARLY_DRAW, read_bind);
    } else if (early_at(reader, "let")) {
        early_node(reader, EARLY_LET, read_let);
    } else if (early_at(reader, "observe")) {
        early_node(reader, EARLY_OBSERVE, read_observe);
    } else if (early_at(reader, "draw")) {
        early_node(reader, EARLY_DRAW, read_draw);
    } else if (early_at(reader, "marginalize")) {
        early_node(reader, EARLY_MARGINALIZE, read_marginalize);
    } else if (early_at(reader, "sample NAME") || early_at(reader, "score NAME")) {
        early_require(reader, early_text(reader->arena, reader->tree, reader->at), RELEASE(11, 0),
                      RELEASE_CURRENT);
    } else {
        early_unexpected(reader, "a step");
    }
}

static void read_result(EarlyReader *reader) {
    early_accept(reader, "NAME :");
    early_expect(reader, "VARIABLE");
}

// return = 'return' (NAME | '(' sept<(NAME ':')? NAME> ')')
static void read_return(EarlyReader *reader) {
    early_expect(reader, "return");
    if (early_at(reader, "(")) {
        early_items(reader, EARLY_RESULTS, "()", read_result);
    } else {
        early_expect(reader, "VARIABLE");
    }
}

static void read_body(EarlyReader *reader) {
    while (!reader->has_failed && (!early_at(reader, "return") || at_bind(reader))) {
        early_nested(reader, read_step);
    }
    early_node(reader, EARLY_LINE, read_return);
}

// param = NAME (':' (KIND | 'Mor' '[' obj ',' obj ']'))?
static void read_parameter(EarlyReader *reader) {
    early_expect(reader, "BINDER");
    if (early_accept(reader, ": Mor [")) {
        early_read_object(reader);
        early_expect(reader, ",");
        early_read_object(reader);
        early_expect(reader, "]");
    } else if (early_accept(reader, ":")) {
        early_expect_any(reader, "FinSet Space Object Real Nat Mor");
    }
}

static void read_effects(EarlyReader *reader) {
    early_expect(reader, "!");
    early_shapes(reader, "FIXED");
}

// 'program' NAME ('(' sep<param> ')')? arrow ('!' sep<NAME>)? ('over' NAME)? step* return
void early_read_program(EarlyReader *reader) {
    early_expect(reader, "MORPHISM");
    if (early_at(reader, "(")) {
        early_items(reader, EARLY_LIST, "()", read_parameter);
    }
    early_read_arrow(reader);
    if (early_at(reader, "!")) {
        early_node(reader, EARLY_CLAUSE, read_effects);
    }
    early_accept_node(reader, EARLY_CLAUSE, "over MORPHISM");
    early_node(reader, EARLY_BLOCK, read_body);
}

// 'posterior' NAME '(' NAME ')' ('[' sep<NAME> ']')? arrow step* return
void early_read_posterior(EarlyReader *reader) {
    early_expect(reader, "MORPHISM");
    uint32_t model = early_open(reader, EARLY_MODEL);
    early_expect(reader, "( MORPHISM )");
    early_close(reader, model);
    if (early_at(reader, "[")) {
        early_items(reader, EARLY_PARAMETERS, "[]", read_binder);
    }
    early_read_arrow(reader);
    early_node(reader, EARLY_BLOCK, read_body);
}
