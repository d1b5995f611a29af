// Parses the values of formulas straight into typed values.
#include "qiec/formula_parser.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const Span NOWHERE = {0};

bool formula_accept(FormulaParser *parser, const char *token) {
    while (*parser->next == ' ') {
        parser->next++;
    }
    if (*parser->next != *token || !text_starts_with(parser->next, token)) {
        return false;
    }
    parser->next += strlen(token);
    return true;
}

static const char *skip_name(const char *text) {
    while (isalnum((unsigned char)*text) || *text == '_') {
        text++;
    }
    return text;
}

const char *formula_take_name(FormulaParser *parser) {
    const char *start = parser->next + strspn(parser->next, " ");
    parser->next = skip_name(start);
    return text_copy(parser->builder.arena, start, (size_t)(parser->next - start));
}

const char *formula_take_step(FormulaParser *parser, char sign) {
    const char *end = parser->next + strspn(parser->next, " ");
    end = skip_name(end);
    end += strspn(end, " ");
    if (end[0] != sign || end[1] == '=') {
        return NULL;
    }
    const char *name = formula_take_name(parser);
    parser->next = end + 1;
    return name;
}

static const QiecVariable *bring_into_scope(FormulaParser *parser, QiecVariable *variable) {
    Arena *arena = parser->builder.arena;
    variable->generated = true;
    VECTOR_PUSH(arena, &parser->scope,
                (FormulaName){variable, map_get(&parser->variables, variable->name)});
    map_put(arena, &parser->variables, variable->name, variable);
    return variable;
}

const QiecVariable *formula_declare(FormulaParser *parser, const char *name, const QiecType *type) {
    return bring_into_scope(parser, qiec_variable(&parser->builder, NOWHERE, name, type));
}

void formula_forget_last(FormulaParser *parser) {
    FormulaName last = parser->scope.items[--parser->scope.count];
    map_put(parser->builder.arena, &parser->variables, last.variable->name, last.hidden);
}

static QiecValues values_of(FormulaValues list) {
    return (QiecValues){list.items, list.count};
}

bool formula_parse_values(FormulaParser *parser, const char *closer, FormulaValues *list) {
    while (!formula_accept(parser, closer)) {
        const QiecValue *item =
            list->count == 0 || formula_accept(parser, ",") ? formula_parse_value(parser) : NULL;
        if (item == NULL) {
            return false;
        }
        VECTOR_PUSH(parser->builder.arena, list, item);
    }
    return true;
}

const QiecValue *formula_as_integer(FormulaParser *parser, const QiecValue *value) {
    if (value == NULL || value->type->element != ELEMENT_REAL) {
        return value;
    }
    return qiec_apply(&parser->builder, NOWHERE, PRIMITIVE_INT, QIEC_VALUES(value));
}

static const QiecValue *apply_builtin(FormulaParser *parser, const char *name,
                                      FormulaValues operands) {
    const QiecType *first = operands.items[0]->type;
    if (text_equal(name, "length") && first->shape.rank > 0) {
        return qiec_extent(&parser->builder, NOWHERE, first->shape.items[0]);
    }
    Primitive primitive;
    if (!primitive_find(name, operands.count, first->element, &primitive) ||
        primitive_arity(primitive) != operands.count) {
        return NULL;
    }
    bool any_real = false;
    VECTOR_EACH (operand, &operands) {
        any_real = any_real || (*operand)->type->element == ELEMENT_REAL;
    }
    for (size_t i = 0; i < operands.count; i++) {
        char letter = primitive_info(primitive)->signature[i];
        if (letter == 'R' || (letter == 'N' && any_real)) {
            operands.items[i] = qiec_as_real(&parser->builder, operands.items[i]);
        }
    }
    return qiec_apply(&parser->builder, NOWHERE, primitive, values_of(operands));
}

// The axis that the letter stands for, in a parameter or in `x`.
static const QiecAxis *lettered_axis(const FormulaParser *parser, char letter) {
    size_t count = parser->family->parameter_count;
    for (size_t i = 0; i <= count; i++) {
        const char *axes = i < count ? parser->family->parameters[i].axes : parser->family->event;
        const char *found = strchr(axes, letter);
        if (found != NULL) {
            return parser->types[i]->shape.items[found - axes];
        }
    }
    return NULL;
}

// binder = name ':' (letter | count); gives an index that is not in scope yet.
static QiecVariable *parse_binder(FormulaParser *parser) {
    const char *name = formula_take_name(parser);
    const char *extent = formula_accept(parser, ":") ? formula_take_name(parser) : "";
    const QiecAxis *axis = NULL;
    if (is_digit(*extent)) {
        axis = qiec_axis_unnamed(parser->builder.arena, strtoll(extent, NULL, 10));
    } else if (*extent != '\0' && parser->family != NULL) {
        axis = lettered_axis(parser, *extent);
    }
    return axis != NULL ? qiec_index_variable(&parser->builder, NOWHERE, name, axis) : NULL;
}

// 'factor' binder 'in' value
static const QiecValue *parse_factor(FormulaParser *parser) {
    QiecVariable *index = parse_binder(parser);
    if (index == NULL || !formula_accept(parser, "in")) {
        return NULL;
    }
    bring_into_scope(parser, index);
    const QiecValue *body = formula_parse_value(parser);
    formula_forget_last(parser);
    return qiec_factor(&parser->builder, NOWHERE, index, body);
}

// 'repeat' binder 'from' name '=' value 'in' value
static const QiecValue *parse_repeat(FormulaParser *parser) {
    QiecBuilder *builder = &parser->builder;
    QiecVariable *index = parse_binder(parser);
    const char *name = formula_accept(parser, "from ") ? formula_take_step(parser, '=') : NULL;
    const QiecValue *first = name != NULL ? formula_parse_value(parser) : NULL;
    if (index == NULL || first == NULL || !formula_accept(parser, "in")) {
        return NULL;
    }
    index->generated = true;
    const QiecValue *turns =
        qiec_factor(builder, NOWHERE, index, qiec_reference(builder, NOWHERE, index));
    const QiecVariable *turn = formula_declare(parser, index->name, index->type);
    // The state may leave the classes that its first value is known to be among.
    const QiecVariable *state = formula_declare(
        parser, name, qiec_tensor_type(builder->arena, first->type->element, first->type->shape));
    const QiecValue *next = formula_parse_value(parser);
    formula_forget_last(parser);
    formula_forget_last(parser);
    return qiec_fold(builder, NOWHERE, state, turn, QIEC_VALUES(turns, first, next));
}

const QiecValue *formula_parse_block(FormulaParser *parser) {
    FormulaValues bound = {0};
    for (const char *name; (name = formula_take_step(parser, '=')) != NULL;) {
        const QiecValue *value = formula_parse_value(parser);
        if (value == NULL || !formula_accept(parser, ";")) {
            return NULL;
        }
        formula_declare(parser, name, value->type);
        VECTOR_PUSH(parser->builder.arena, &bound, value);
    }
    const QiecValue *body = formula_parse_value(parser);
    for (size_t i = bound.count; i-- > 0;) {
        const QiecVariable *variable = parser->scope.items[parser->scope.count - 1].variable;
        body = qiec_let(&parser->builder, NOWHERE, variable, bound.items[i], body);
        formula_forget_last(parser);
    }
    return body;
}

static const QiecValue *look_up(FormulaParser *parser, const char *name) {
    static const struct {
        const char *name;
        double value;
    } CONSTANTS[] = {{"pi", M_PI}, {"inf", INFINITY}, {"nan", NAN}};
    const QiecVariable *variable = map_get(&parser->variables, name);
    if (variable != NULL) {
        return qiec_reference(&parser->builder, NOWHERE, variable);
    }
    if (text_among(name, "true false")) {
        return qiec_literal(&parser->builder, NOWHERE, ELEMENT_BOOL,
                            (QiecLiteral){.boolean = name[0] == 't'});
    }
    for (size_t i = 0; i < COUNT_OF(CONSTANTS); i++) {
        if (text_equal(CONSTANTS[i].name, name)) {
            return qiec_real(&parser->builder, NOWHERE, CONSTANTS[i].value);
        }
    }
    return NULL;
}

// atom = number | name | name '(' values ')' | '(' block ')' | '[' values ']' | factor | repeat
static const QiecValue *parse_atom(FormulaParser *parser) {
    FormulaValues items = {0};
    if (formula_accept(parser, "(")) {
        const QiecValue *block = formula_parse_block(parser);
        return formula_accept(parser, ")") ? block : NULL;
    }
    if (formula_accept(parser, "[")) {
        return formula_parse_values(parser, "]", &items)
                   ? qiec_list(&parser->builder, NOWHERE, NULL, values_of(items))
                   : NULL;
    }
    if (is_digit(*parser->next)) {
        char *end;
        double number = strtod(parser->next, &end);
        parser->next = end;
        return parser->in_subscript ? qiec_integer(&parser->builder, NOWHERE, (int64_t)number)
                                    : qiec_real(&parser->builder, NOWHERE, number);
    }
    const char *name = formula_take_name(parser);
    if (text_equal(name, "factor")) {
        return parse_factor(parser);
    }
    if (text_equal(name, "repeat")) {
        return parse_repeat(parser);
    }
    if (!formula_accept(parser, "(")) {
        return look_up(parser, name);
    }
    return formula_parse_values(parser, ")", &items) && items.count > 0
               ? apply_builtin(parser, name, items)
               : NULL;
}

// unary = '-' unary | 'not' unary | atom ('[' values ']')?
static const QiecValue *parse_unary(FormulaParser *parser) {
    bool negated = formula_accept(parser, "-");
    if (negated || formula_accept(parser, "not ")) {
        const QiecValue *operand = parse_unary(parser);
        return qiec_apply(&parser->builder, NOWHERE, negated ? PRIMITIVE_NEGATE : PRIMITIVE_NOT,
                          QIEC_VALUES(operand));
    }
    const QiecValue *atom = parse_atom(parser);
    if (!formula_accept(parser, "[")) {
        return atom;
    }
    FormulaValues indices = {0};
    bool was_in_subscript = parser->in_subscript;
    parser->in_subscript = true;
    bool closed = formula_parse_values(parser, "]", &indices);
    parser->in_subscript = was_in_subscript;
    VECTOR_EACH (index, &indices) {
        *index = formula_as_integer(parser, *index);
    }
    return closed ? qiec_subscript(&parser->builder, NOWHERE, atom, values_of(indices)) : NULL;
}

// Takes the next binary operator if it binds at least this tightly, and gives how tightly.
static int take_operator(FormulaParser *parser, int least, const char **spelling) {
    static const struct {
        const char *spelling;
        int tightness;
    } OPERATORS[] = {{"||", 1}, {"&&", 2}, {"==", 3}, {"!=", 3}, {"<=", 3}, {">=", 3},
                     {"<", 3},  {">", 3},  {"+", 4},  {"-", 4},  {"*", 5},  {"/", 5}};
    for (size_t i = 0; i < COUNT_OF(OPERATORS); i++) {
        if (OPERATORS[i].tightness >= least && formula_accept(parser, OPERATORS[i].spelling)) {
            *spelling = OPERATORS[i].spelling;
            return OPERATORS[i].tightness;
        }
    }
    return 0;
}

static const QiecValue *parse_binary(FormulaParser *parser, int least) {
    const QiecValue *left = parse_unary(parser);
    const char *spelling;
    for (int tightness; (tightness = take_operator(parser, least, &spelling)) > 0;) {
        if (text_equal(spelling, "/")) {
            left = qiec_as_real(&parser->builder, left);
        }
        const QiecValue *right = parse_binary(parser, tightness + 1);
        left = qiec_operator(&parser->builder, NOWHERE, spelling, left, right);
    }
    return left;
}

const QiecValue *formula_parse_value(FormulaParser *parser) {
    return parse_binary(parser, 1);
}
