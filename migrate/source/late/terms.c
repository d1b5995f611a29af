// What lies within a line: objects, options, morphisms, the arguments of draws, and values.
#include "base/limits.h"
#include "migrate/source/late/reader.h"

// Nodes

static Node *open_at(Reader *reader, NodeKind kind, uint32_t first) {
    Node *node = ARENA_NEW(reader->arena, Node);
    node->kind = kind;
    node->first = first;
    node->text = late_token(reader->module, first)->text;
    return node;
}

static Node *open_after(Reader *reader, NodeKind kind, Node *left) {
    Node *node = open_at(reader, kind, left->first);
    node->left = left;
    return node;
}

static uint32_t height_over(uint32_t height, const Node *child) {
    return child != NULL && child->height >= height ? child->height + 1 : height;
}

static Node *close(Reader *reader, Node *node) {
    node->last = reader->at > node->first ? reader->at - 1 : node->first;
    node->span = span_join(late_token(reader->module, node->first)->span,
                           late_token(reader->module, node->last)->span);
    node->height = height_over(height_over(0, node->left), node->right);
    LATE_EACH (item, node->items) {
        node->height = height_over(node->height, item);
    }
    // Lists count as levels here, which they do not for the compiler.
    if (node->height > LIMIT_EXPRESSION_DEPTH + 2 * LIMIT_NESTING) {
        late_fail(reader, late_token(reader->module, node->last)->span, "expression-too-deep",
                  "an expression may be at most %d operations deep", LIMIT_EXPRESSION_DEPTH);
    }
    return node;
}

static Node *take(Reader *reader, NodeKind kind) {
    Node *node = open_at(reader, kind, reader->at);
    late_advance(reader);
    return close(reader, node);
}

// Shared forms

Node *late_parse_name(Reader *reader) {
    if (!late_at_kind(reader, TOKEN_NAME)) {
        late_unexpected(reader, "a name");
    }
    return take(reader, NODE_NAME);
}

static Node *as_variable(Reader *reader, Node *name) {
    if (!reader->in_deduction) {
        VECTOR_PUSH(reader->arena, &reader->module->variables, name);
    }
    return name;
}

Node *late_parse_variable(Reader *reader) {
    return as_variable(reader, late_parse_name(reader));
}

static bool at_digits(const Reader *reader) {
    return late_at_kind(reader, TOKEN_INTEGER) || late_at_kind(reader, TOKEN_FLOAT);
}

static bool at_number(const Reader *reader) {
    return at_digits(reader) || late_at(reader, "-");
}

// number = '-'? (INT | FLOAT)
static Node *parse_number(Reader *reader) {
    Node *node = open_at(reader, NODE_INTEGER, reader->at);
    if (late_accept(reader, "-")) {
        node->text = text_format(reader->arena, "-%s", late_peek(reader, 0)->text);
    }
    if (!at_digits(reader)) {
        late_unexpected(reader, "a number");
    }
    node->kind = late_at_kind(reader, TOKEN_FLOAT) ? NODE_FLOAT : NODE_INTEGER;
    late_advance(reader);
    return close(reader, node);
}

static bool at_item_end(const Reader *reader) {
    const Lexeme *token = late_peek(reader, 0);
    return token->kind <= TOKEN_NEWLINE ||
           (token->kind == TOKEN_SYMBOL && strchr(",)]}", token->text[0]) != NULL);
}

Node *late_parse_tokens(Reader *reader) {
    Node *node = open_at(reader, NODE_TOKENS, reader->at);
    if (at_item_end(reader)) {
        late_unexpected(reader, "an item");
    }
    while (!at_item_end(reader)) {
        late_skip(reader);
    }
    return close(reader, node);
}

// list = opener (item (',' item)* ','?)? closer
Node *late_parse_list(Reader *reader, const char *opener, TermRule *item) {
    if (!late_at(reader, opener)) {
        return NULL;
    }
    Node *list = open_at(reader, NODE_LIST, reader->at);
    uint32_t closer = late_peek(reader, 0)->partner;
    late_advance(reader);
    while (reader->at < closer) {
        VECTOR_PUSH(reader->arena, &list->items, item(reader));
        if (reader->at < closer && !late_accept(reader, ",")) {
            late_unexpected(reader, text_format(reader->arena, "`,` or `%s`",
                                                late_token(reader->module, closer)->text));
        }
    }
    late_advance(reader);
    return close(reader, list);
}

static Node *finish_pair(Reader *reader, Node *name, const char *separator, TermRule *value) {
    Node *pair = open_after(reader, NODE_PAIR, name);
    if (late_accept(reader, separator)) {
        pair->right = value(reader);
    }
    return close(reader, pair);
}

// `name`, or it with the list that follows.
static Node *apply(Reader *reader, Node *name, const char *opener, TermRule *item) {
    if (!late_at(reader, opener)) {
        return name;
    }
    Node *node = open_after(reader, opener[0] == '(' ? NODE_CALL : NODE_SUBSCRIPT, name);
    node->right = late_parse_list(reader, opener, item);
    return close(reader, node);
}

// Brackets after a callee hold statics if `(` follows them, and otherwise options.
static Node *parse_application(Reader *reader, TermRule *argument) {
    Node *name = late_parse_name(reader);
    Node *statics = NULL;
    if (late_at(reader, "[") &&
        late_token_is(reader->module, late_peek(reader, 0)->partner + 1, "(")) {
        statics = late_parse_list(reader, "[", late_parse_tokens);
    }
    Node *node = apply(reader, name, "(", argument);
    node->statics = statics;
    return node;
}

Node *late_parse_parameter(Reader *reader) {
    return finish_pair(reader, late_parse_variable(reader), ":", late_parse_tokens);
}

// The level of the operator that is next, or 0. It may take two tokens.
typedef int OperatorLevel(const Reader *reader, uint32_t *size);

// Precedence climbing. It loops along a chain, and recurses only once for each level.
static Node *parse_above(Reader *reader, OperatorLevel *level_of, TermRule *operand, int floor) {
    Node *left = operand(reader);
    for (;;) {
        uint32_t size = 1;
        int level = late_peek(reader, 0)->kind >= TOKEN_SYMBOL ? level_of(reader, &size) : 0;
        if (level <= floor) {
            return left;
        }
        Node *node = open_after(reader, NODE_BINARY, left);
        node->text = size == 1 ? late_peek(reader, 0)->text : ">>";
        reader->at += size;
        node->right = parse_above(reader, level_of, operand, level);
        left = close(reader, node);
    }
}

// Options

// setting = NAME ('(' setting,* ')')? | '[' setting,* ']' | number | STRING | '!' '{' ... '}'
static Node *parse_setting(Reader *reader) {
    if (late_at(reader, "[")) {
        return late_parse_list(reader, "[", parse_setting);
    }
    if (late_at(reader, "!")) {
        return late_parse_tokens(reader);
    }
    if (late_at_kind(reader, TOKEN_STRING)) {
        return take(reader, NODE_STRING);
    }
    return at_number(reader) ? parse_number(reader)
                             : apply(reader, late_parse_name(reader), "(", parse_setting);
}

// option = NAME ('=' setting)?
Node *late_parse_option(Reader *reader) {
    return finish_pair(reader, late_parse_name(reader), "=", parse_setting);
}

// Objects

static const char SPACES[] = "FinSet Real Simplex Sphere Ball CholeskyFactor Covariance "
                             "Correlation Orthogonal Stiefel LowerTriangular Diagonal";

// Before 0.15 bounds were in square brackets, where the options of a declaration may stand too.
static bool at_bracketed_bounds(const Reader *reader) {
    if (!late_at(reader, "[")) {
        return false;
    }
    for (uint32_t at = reader->at + 1; at < late_peek(reader, 0)->partner; at++) {
        bool is_key = at == reader->at + 1 || late_token_is(reader->module, at - 1, ",");
        if (is_key && !text_among(late_token(reader->module, at)->text, "low high")) {
            return false;
        }
    }
    return true;
}

// space = SPACE (NAME | INT | FLOAT)+ ('{' option,* '}' | '[' bound,* ']')?
static Node *parse_space(Reader *reader) {
    Node *node = open_at(reader, NODE_SPACE, reader->at);
    late_advance(reader);
    do {
        VECTOR_PUSH(reader->arena, &node->items,
                    at_digits(reader) ? parse_number(reader) : late_parse_name(reader));
    } while (at_digits(reader) || (late_at_kind(reader, TOKEN_NAME) && !late_at(reader, "in")));
    node->right =
        late_parse_list(reader, at_bracketed_bounds(reader) ? "[" : "{", late_parse_option);
    return close(reader, node);
}

// object_atom = '(' object ')' | space | NAME ('(' object,* ')')? | INT
static Node *parse_object_atom(Reader *reader) {
    if (late_at(reader, "(")) {
        return late_parse_list(reader, "(", late_parse_object);
    }
    if (late_at_kind(reader, TOKEN_INTEGER)) {
        return parse_number(reader);
    }
    if (!late_at_kind(reader, TOKEN_NAME)) {
        late_unexpected(reader, "an object");
    } else if (late_peek(reader, 1)->kind != TOKEN_SYMBOL &&
               text_among(late_peek(reader, 0)->text, SPACES)) {
        return parse_space(reader);
    }
    return apply(reader, late_parse_name(reader), "(", late_parse_object);
}

static int object_level(const Reader *reader, uint32_t *size) {
    *size = 1;
    return late_at(reader, "+")                            ? 1
           : late_at(reader, "/") || late_at(reader, "\\") ? 2
           : late_at(reader, "*")                          ? 3
                                                           : 0;
}

Node *late_parse_object(Reader *reader) {
    return parse_above(reader, object_level, parse_object_atom, 0);
}

// Draws

static Node *parse_draw_argument(Reader *reader);

// The index is an object in the grammar, and a variable wherever a draw has compiled.
static Node *parse_draw_index(Reader *reader) {
    Node *index = late_parse_object(reader);
    return index->kind == NODE_NAME ? as_variable(reader, index) : index;
}

// draw_term = number | '[' draw_argument,* ']' | NAME ('(' draw_argument,* ')' | '[' object ']')?
static Node *parse_draw_term(Reader *reader) {
    if (at_number(reader)) {
        return parse_number(reader);
    }
    if (late_at(reader, "[")) {
        return late_parse_list(reader, "[", parse_draw_argument);
    }
    if (!late_at_kind(reader, TOKEN_NAME)) {
        late_unexpected(reader, "an argument");
    }
    if (late_ahead(reader, 1, "(")) {
        return apply(reader, late_parse_name(reader), "(", parse_draw_argument);
    }
    return apply(reader, late_parse_variable(reader), "[", parse_draw_index);
}

// draw_argument = (NAME '=')? draw_term
static Node *parse_draw_argument(Reader *reader) {
    return late_ahead(reader, 1, "=")
               ? finish_pair(reader, late_parse_name(reader), "=", parse_draw_term)
               : parse_draw_term(reader);
}

Node *late_parse_law(Reader *reader) {
    return parse_application(reader, parse_draw_argument);
}

// Morphisms. A distribution after `~` has the form of a call, and is read as one.

// morphism_argument = (NAME '=')? (number | STRING | '[' morphism_argument,* ']' | morphism)
static Node *parse_morphism_argument(Reader *reader) {
    if (late_ahead(reader, 1, "=") && !late_token_is(reader->module, reader->at - 1, "=")) {
        return finish_pair(reader, late_parse_name(reader), "=", parse_morphism_argument);
    }
    if (late_at(reader, "[")) {
        return late_parse_list(reader, "[", parse_morphism_argument);
    }
    if (late_at_kind(reader, TOKEN_STRING)) {
        return take(reader, NODE_STRING);
    }
    return at_number(reader) ? parse_number(reader) : late_parse_morphism(reader);
}

// morphism_operand = ('(' morphism ')' | application | NAME '[' object ']') ('.' NAME arguments?)*
static Node *parse_morphism_operand(Reader *reader) {
    Node *operand = late_at(reader, "(") ? late_parse_list(reader, "(", late_parse_morphism)
                                         : parse_application(reader, parse_morphism_argument);
    if (operand->kind == NODE_NAME) {
        operand = apply(reader, operand, "[", late_parse_object);
    }
    while (late_accept(reader, ".")) {
        Node *method = open_after(reader, NODE_METHOD, operand);
        method->text = late_parse_name(reader)->text;
        method->right = late_parse_list(reader, "(", parse_morphism_argument);
        operand = close(reader, method);
    }
    return operand;
}

// The lexer splits `>=>` and the tagged operators, such as `*>`, before their last character.
static int morphism_level(const Reader *reader, uint32_t *size) {
    const Lexeme *token = late_peek(reader, 0);
    if (late_ahead(reader, 1, ">") && late_peek(reader, 1)->span.start == token->span.end &&
        text_among(token->text, ">= * ~ || ? && + $ %")) {
        *size = 2;
        return 1;
    }
    return late_at(reader, "@") ? 2 : text_among(token->text, ">> << >>>");
}

Node *late_parse_morphism(Reader *reader) {
    return parse_above(reader, morphism_level, parse_morphism_operand, 0);
}

// Values

// Comparisons, `not`, `true`, `false` and `unit` came with 0.19.
static bool has_logic(const Reader *reader) {
    return reader->module->crossing->release > RELEASE(19, 0);
}

static Node *parse_binder(Reader *reader) {
    return finish_pair(reader, late_parse_variable(reader), ":", late_parse_object);
}

static Node *parse_case(Reader *reader) {
    Node *pair = open_after(reader, NODE_PAIR, parse_number(reader));
    late_expect(reader, "->");
    pair->right = late_parse_value(reader);
    return close(reader, pair);
}

// factor = 'factor' (NAME ':' object),+ 'in' ('{' (INT '->' value),* '}' | value)
static Node *parse_factor(Reader *reader) {
    Node *node = open_at(reader, NODE_FACTOR, reader->at);
    late_enter(reader);
    late_advance(reader);
    do {
        VECTOR_PUSH(reader->arena, &node->items, parse_binder(reader));
    } while (late_accept(reader, ","));
    late_expect(reader, "in");
    node->right =
        late_at(reader, "{") ? late_parse_list(reader, "{", parse_case) : late_parse_value(reader);
    reader->nesting--;
    return close(reader, node);
}

// named = NAME ('->' value | '(' value,* ')' | '[' value,* ']' | '.' NAME '(' value,* ')')?
static Node *parse_named(Reader *reader) {
    if (late_ahead(reader, 1, "(")) {
        return apply(reader, late_parse_name(reader), "(", late_parse_value);
    }
    Node *name = late_parse_variable(reader);
    if (late_accept(reader, "->")) {
        Node *lambda = open_after(reader, NODE_LAMBDA, name);
        late_enter(reader);
        lambda->right = late_parse_value(reader);
        reader->nesting--;
        return close(reader, lambda);
    }
    if (late_accept(reader, ".")) {
        Node *method = open_after(reader, NODE_METHOD, name);
        method->text = late_parse_name(reader)->text;
        method->right = late_parse_list(reader, "(", late_parse_value);
        return close(reader, method);
    }
    return apply(reader, name, "[", late_parse_value);
}

static bool at_word(const Reader *reader, const char *words) {
    return has_logic(reader) && late_at_kind(reader, TOKEN_NAME) &&
           text_among(late_peek(reader, 0)->text, words) && !late_ahead(reader, 1, "->");
}

static Node *parse_value_atom(Reader *reader) {
    if (at_digits(reader)) {
        return parse_number(reader);
    }
    if (late_at_kind(reader, TOKEN_STRING)) {
        return take(reader, NODE_STRING);
    }
    if (late_at(reader, "(") || late_at(reader, "[")) {
        return late_parse_list(reader, late_peek(reader, 0)->text, late_parse_value);
    }
    if (!late_at_kind(reader, TOKEN_NAME)) {
        late_unexpected(reader, "a value");
    }
    if (late_at(reader, "factor") && late_ahead(reader, 2, ":")) {
        return parse_factor(reader);
    }
    return at_word(reader, "true false unit") ? take(reader, NODE_CONSTANT) : parse_named(reader);
}

// operand = ('-' | 'not')? atom
static Node *parse_value_operand(Reader *reader) {
    if (!late_at(reader, "-") && !at_word(reader, "not")) {
        return parse_value_atom(reader);
    }
    Node *node = open_at(reader, NODE_UNARY, reader->at);
    late_advance(reader);
    node->right = parse_value_atom(reader);
    return close(reader, node);
}

// `a--b` and `a<-1` are read with one operator. Its sign is then lost, and no hop needs it.
static int value_level(const Reader *reader, uint32_t *size) {
    *size = 1;
    const char *text = late_peek(reader, 0)->text;
    switch (text[0]) {
    case '*':
    case '/':
        return 5;
    case '+':
    case '-':
        return text[1] == '>' ? 0 : 4;
    case ',':
    case ')':
    case ']':
        return 0;
    }
    return !has_logic(reader)                       ? 0
           : late_same(text, "%")                   ? 5
           : text_among(text, "== != < <= > >= <-") ? 3
           : late_same(text, "&&")                  ? 2
                                                    : late_same(text, "||");
}

Node *late_parse_value(Reader *reader) {
    if (late_at(reader, "construct") && late_peek(reader, 1)->kind == TOKEN_NAME) {
        return late_parse_tokens(reader);
    }
    return parse_above(reader, value_level, parse_value_operand, 0);
}

Node *late_parse_call(Reader *reader) {
    return parse_application(reader, late_parse_value);
}
