// Parses formulas straight into typed values. Their text is part of the compiler and every one is
// parsed by the tests, so a mistake needs no message: it gives NULL, which the constructors pass
// on.
#include "qiec/formula.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "qiec/build.h"

static const Span NOWHERE = {0};

typedef VECTOR(const QiecValue *) ValueList;

typedef struct {
    QiecBuilder builder;
    Diagnostics ignored;
    const char *next;
    VECTOR(const QiecVariable *) scope; // the parameters come first
    const Family *family;               // NULL in the definition of a primitive
    const QiecType *const *types;       // of its parameters, and then of `x`
    bool in_subscript;
    Recipe *recipe;
} Parser;

static const QiecValue *parse_value(Parser *parser);

static bool accept(Parser *parser, const char *token) {
    parser->next += strspn(parser->next, " ");
    if (!text_starts_with(parser->next, token)) {
        return false;
    }
    parser->next += strlen(token);
    return true;
}

// "" if no name comes next.
static const char *take_name(Parser *parser) {
    const char *start = parser->next + strspn(parser->next, " ");
    parser->next = start;
    while (isalnum((unsigned char)*parser->next) || *parser->next == '_') {
        parser->next++;
    }
    return text_copy(parser->builder.arena, start, (size_t)(parser->next - start));
}

static const QiecVariable *declare(Parser *parser, const char *name, const QiecType *type) {
    QiecVariable *variable = qiec_variable(&parser->builder, NOWHERE, name, type);
    variable->generated = true;
    VECTOR_PUSH(parser->builder.arena, &parser->scope, variable);
    return variable;
}

static QiecValues values_of(ValueList list) {
    return (QiecValues){list.items, list.count};
}

// values = (value (',' value)*)? closer
static bool parse_values(Parser *parser, const char *closer, ValueList *list) {
    while (!accept(parser, closer)) {
        const QiecValue *item =
            list->count == 0 || accept(parser, ",") ? parse_value(parser) : NULL;
        if (item == NULL) {
            return false;
        }
        VECTOR_PUSH(parser->builder.arena, list, item);
    }
    return true;
}

static const QiecValue *as_integer(Parser *parser, const QiecValue *value) {
    if (value == NULL || value->type->element != ELEMENT_REAL) {
        return value;
    }
    return qiec_apply(&parser->builder, NOWHERE, PRIMITIVE_INT, QIEC_VALUES(value));
}

static const QiecValue *apply_builtin(Parser *parser, const char *name, ValueList operands) {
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
static const QiecAxis *lettered_axis(const Parser *parser, char letter) {
    size_t count = family_parameter_count(parser->family);
    for (size_t i = 0; i <= count; i++) {
        const char *axes = i < count ? parser->family->parameters[i].axes : parser->family->event;
        const char *found = strchr(axes, letter);
        if (found != NULL) {
            return parser->types[i]->shape.items[found - axes];
        }
    }
    return NULL;
}

// 'factor' name ':' letter 'in' value
static const QiecValue *parse_factor(Parser *parser) {
    const char *name = take_name(parser);
    const QiecAxis *axis = parser->family != NULL && accept(parser, ":")
                               ? lettered_axis(parser, *take_name(parser))
                               : NULL;
    if (axis == NULL || !accept(parser, "in")) {
        return NULL;
    }
    QiecVariable *index = qiec_index_variable(&parser->builder, NOWHERE, name, axis);
    index->generated = true;
    VECTOR_PUSH(parser->builder.arena, &parser->scope, index);
    const QiecValue *body = parse_value(parser);
    parser->scope.count--;
    return qiec_factor(&parser->builder, NOWHERE, index, body);
}

static const QiecValue *look_up(Parser *parser, const char *name) {
    static const struct {
        const char *name;
        double value;
    } CONSTANTS[] = {{"pi", M_PI}, {"inf", INFINITY}, {"nan", NAN}};
    for (size_t i = parser->scope.count; i-- > 0;) {
        if (text_equal(parser->scope.items[i]->name, name)) {
            return qiec_reference(&parser->builder, NOWHERE, parser->scope.items[i]);
        }
    }
    for (size_t i = 0; i < COUNT_OF(CONSTANTS); i++) {
        if (text_equal(CONSTANTS[i].name, name)) {
            return qiec_real(&parser->builder, NOWHERE, CONSTANTS[i].value);
        }
    }
    return NULL;
}

// atom = number | name | name '(' values ')' | '(' value ')' | '[' values ']' | factor
static const QiecValue *parse_atom(Parser *parser) {
    ValueList items = {0};
    if (accept(parser, "(")) {
        return parse_values(parser, ")", &items) && items.count == 1 ? items.items[0] : NULL;
    }
    if (accept(parser, "[")) {
        return parse_values(parser, "]", &items)
                   ? qiec_list(&parser->builder, NOWHERE, NULL, values_of(items))
                   : NULL;
    }
    if (isdigit((unsigned char)*parser->next)) {
        char *end;
        double number = strtod(parser->next, &end);
        parser->next = end;
        return parser->in_subscript ? qiec_integer(&parser->builder, NOWHERE, (int64_t)number)
                                    : qiec_real(&parser->builder, NOWHERE, number);
    }
    const char *name = take_name(parser);
    if (text_equal(name, "factor")) {
        return parse_factor(parser);
    }
    if (!accept(parser, "(")) {
        return look_up(parser, name);
    }
    return parse_values(parser, ")", &items) && items.count > 0 ? apply_builtin(parser, name, items)
                                                                : NULL;
}

// unary = '-' unary | 'not' unary | atom ('[' values ']')?
static const QiecValue *parse_unary(Parser *parser) {
    bool negated = accept(parser, "-");
    if (negated || accept(parser, "not ")) {
        const QiecValue *operand = parse_unary(parser);
        return qiec_apply(&parser->builder, NOWHERE, negated ? PRIMITIVE_NEGATE : PRIMITIVE_NOT,
                          QIEC_VALUES(operand));
    }
    const QiecValue *atom = parse_atom(parser);
    if (!accept(parser, "[")) {
        return atom;
    }
    ValueList indices = {0};
    bool was_in_subscript = parser->in_subscript;
    parser->in_subscript = true;
    bool closed = parse_values(parser, "]", &indices);
    parser->in_subscript = was_in_subscript;
    VECTOR_EACH (index, &indices) {
        *index = as_integer(parser, *index);
    }
    return closed ? qiec_subscript(&parser->builder, NOWHERE, atom, values_of(indices)) : NULL;
}

// Takes the next binary operator if it binds at least this tightly, and gives how tightly.
static int take_operator(Parser *parser, int least, const char **spelling) {
    static const struct {
        const char *spelling;
        int tightness;
    } OPERATORS[] = {{"||", 1}, {"&&", 2}, {"==", 3}, {"!=", 3}, {"<=", 3}, {">=", 3},
                     {"<", 3},  {">", 3},  {"+", 4},  {"-", 4},  {"*", 5},  {"/", 5}};
    for (size_t i = 0; i < COUNT_OF(OPERATORS); i++) {
        if (OPERATORS[i].tightness >= least && accept(parser, OPERATORS[i].spelling)) {
            *spelling = OPERATORS[i].spelling;
            return OPERATORS[i].tightness;
        }
    }
    return 0;
}

static const QiecValue *parse_binary(Parser *parser, int least) {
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

static const QiecValue *parse_value(Parser *parser) {
    return parse_binary(parser, 1);
}

static const QiecType *noise_type(const Parser *parser, Noise noise, ValueList operands) {
    if (noise == NOISE_CATEGORICAL) {
        return qiec_scalar_type(ELEMENT_INT);
    }
    if (noise == NOISE_CORRELATION_FACTOR && parser->family != NULL) {
        return parser->types[family_parameter_count(parser->family)];
    }
    return operands.items != NULL ? operands.items[operands.count - 1]->type
                                  : qiec_scalar_type(ELEMENT_REAL);
}

// noise '(' values ')'; gives the type of what it draws.
static const QiecType *parse_noise(Parser *parser, RecipeStep *step) {
    static const struct {
        const char *name;
        size_t arity;
    } NOISES[] = {
        [NOISE_UNIFORM] = {"uniform", 0},
        [NOISE_NORMAL] = {"normal", 1},
        [NOISE_TRUNCATED_NORMAL] = {"truncated_normal", 2},
        [NOISE_LOG_GAMMA] = {"log_gamma", 1},
        [NOISE_POISSON] = {"poisson", 1},
        [NOISE_BINOMIAL] = {"binomial", 2},
        [NOISE_CATEGORICAL] = {"categorical", 1},
        [NOISE_MULTINOMIAL] = {"multinomial", 2},
        [NOISE_CORRELATION_FACTOR] = {"correlation_factor", 1},
    };
    const char *name = take_name(parser);
    ValueList operands = {0};
    if (!accept(parser, "(") || !parse_values(parser, ")", &operands)) {
        return NULL;
    }
    VECTOR_EACH (operand, &operands) {
        *operand = qiec_as_real(&parser->builder, *operand);
    }
    for (size_t i = 0; i < COUNT_OF(NOISES); i++) {
        if (text_equal(NOISES[i].name, name) && NOISES[i].arity == operands.count) {
            *step = (RecipeStep){.is_random = true, .noise = i, .operands = values_of(operands)};
            return noise_type(parser, step->noise, operands);
        }
    }
    return NULL;
}

// name '=' value ';' | name '~' noise ';'
static bool parse_step(Parser *parser) {
    Arena *arena = parser->builder.arena;
    const char *name = take_name(parser);
    RecipeStep step = {0};
    const QiecType *type = NULL;
    if (accept(parser, "~")) {
        type = parse_noise(parser, &step);
    } else if (accept(parser, "=")) {
        const QiecValue *bound = parse_value(parser);
        step.operands = (QiecValues){arena_copy(arena, &bound, 1, sizeof bound), 1};
        type = bound != NULL ? bound->type : NULL;
    }
    if (type == NULL || !accept(parser, ";")) {
        return false;
    }
    step.variable = declare(parser, name, type);
    VECTOR_PUSH(arena, &parser->recipe->steps, step);
    return true;
}

static void parser_open(Parser *parser, Arena *arena, const char *text) {
    *parser = (Parser){.builder = {.arena = arena, .diagnostics = &parser->ignored},
                       .ignored = {.arena = arena},
                       .next = text,
                       .recipe = ARENA_NEW(arena, Recipe)};
}

static void parser_open_family(Parser *parser, Arena *arena, const Family *family, const char *text,
                               const QiecType *const *types) {
    parser_open(parser, arena, text);
    parser->family = family;
    parser->types = types;
    size_t count = family_parameter_count(family);
    for (size_t i = 0; i <= count; i++) {
        declare(parser, i < count ? family->parameters[i].name : "x", types[i]);
    }
}

// Parses the whole text, once the parameters are declared. The body is NULL if that fails.
static Recipe *parse_recipe(Parser *parser) {
    Formula *formula = &parser->recipe->formula;
    formula->parameter_count = parser->scope.count;
    bool sound = true;
    while (sound && strchr(parser->next, ';') != NULL) {
        sound = parse_step(parser);
    }
    const QiecValue *body = parse_value(parser);
    formula->body = sound && *parser->next == '\0' ? body : NULL;
    formula->parameters = parser->scope.items;
    formula->slot_count = parser->builder.slot_count;
    return parser->recipe;
}

static const Formula *parse_formula(Parser *parser) {
    Recipe *recipe = parse_recipe(parser);
    Formula *formula = &recipe->formula;
    for (size_t i = recipe->steps.count; i-- > 0;) {
        const RecipeStep *step = &recipe->steps.items[i];
        const QiecValue *bound = step->is_random ? NULL : step->operands.items[0];
        formula->body = qiec_let(&parser->builder, NOWHERE, step->variable, bound, formula->body);
    }
    return formula->body != NULL ? formula : NULL;
}

const Formula *formula_of_family(Arena *arena, const Family *family, const char *text,
                                 const QiecType *const *types) {
    Parser parser;
    parser_open_family(&parser, arena, family, text, types);
    return parse_formula(&parser);
}

const Formula *formula_of_primitive(Arena *arena, Primitive primitive,
                                    const QiecType *const *types) {
    const char *definition = primitive_info(primitive)->definition;
    if (definition == NULL) {
        return NULL;
    }
    Parser parser;
    parser_open(&parser, arena, definition);
    for (size_t i = 0; i < primitive_arity(primitive); i++) {
        bool is_weight = types[i]->element == ELEMENT_LOG_WEIGHT;
        declare(&parser, text_copy(arena, &"xyz"[i], 1),
                is_weight ? qiec_tensor_type(arena, ELEMENT_REAL, types[i]->shape) : types[i]);
    }
    return parse_formula(&parser);
}

const Recipe *recipe_of_family(Arena *arena, const Family *family, const QiecType *const *types) {
    Parser parser;
    parser_open_family(&parser, arena, family, family->draw, types);
    Recipe *recipe = parse_recipe(&parser);
    if (family_element(family) == ELEMENT_INT) {
        recipe->formula.body = as_integer(&parser, recipe->formula.body);
    }
    return recipe->formula.body != NULL ? recipe : NULL;
}
