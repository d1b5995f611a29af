// Whole formulas and recipes: their parameters, and the steps that draw noise.
#include "qiec/formula.h"

#include "qiec/formula_parser.h"

static const QiecType *noise_type(const FormulaParser *parser, Noise noise,
                                  FormulaValues operands) {
    if (noise == NOISE_CATEGORICAL) {
        return qiec_scalar_type(ELEMENT_INT);
    }
    if (noise == NOISE_CORRELATION_FACTOR && parser->family != NULL) {
        return parser->types[parser->family->parameter_count];
    }
    return operands.items != NULL ? operands.items[operands.count - 1]->type
                                  : qiec_scalar_type(ELEMENT_REAL);
}

// noise '(' values ')'; gives the type of what it draws.
static const QiecType *parse_noise(FormulaParser *parser, RecipeStep *step) {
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
    const char *name = formula_take_name(parser);
    FormulaValues operands = {0};
    if (!formula_accept(parser, "(") || !formula_parse_values(parser, ")", &operands)) {
        return NULL;
    }
    VECTOR_EACH (operand, &operands) {
        *operand = qiec_as_real(&parser->builder, *operand);
    }
    for (size_t i = 0; i < COUNT_OF(NOISES); i++) {
        if (text_equal(NOISES[i].name, name) && NOISES[i].arity == operands.count) {
            *step = (RecipeStep){
                .is_random = true, .noise = i, .operands = {operands.items, operands.count}};
            return noise_type(parser, step->noise, operands);
        }
    }
    return NULL;
}

static const QiecValue *parse_recipe(FormulaParser *parser, Recipe *recipe);

// recipe '}'; its steps join those around it, but its names end with it.
static const QiecValue *parse_group(FormulaParser *parser, Recipe *recipe) {
    size_t outer = parser->scope.count;
    const QiecValue *value = parse_recipe(parser, recipe);
    while (parser->scope.count > outer) {
        formula_forget_last(parser);
    }
    return formula_accept(parser, "}") ? value : NULL;
}

// (value | '{' recipe '}' | noise) ';', after a step's name and sign
static bool parse_step(FormulaParser *parser, const char *name, bool is_random, Recipe *recipe) {
    Arena *arena = parser->builder.arena;
    RecipeStep step = {0};
    const QiecType *type;
    if (is_random) {
        type = parse_noise(parser, &step);
    } else {
        const QiecValue *bound =
            formula_accept(parser, "{") ? parse_group(parser, recipe) : formula_parse_value(parser);
        step.operands = (QiecValues){arena_copy(arena, &bound, 1, sizeof bound), 1};
        type = bound != NULL ? bound->type : NULL;
    }
    if (type == NULL || !formula_accept(parser, ";")) {
        return false;
    }
    step.variable = formula_declare(parser, name, type);
    VECTOR_PUSH(arena, &recipe->steps, step);
    return true;
}

static const QiecValue *parse_recipe(FormulaParser *parser, Recipe *recipe) {
    for (;;) {
        const char *drawn = formula_take_step(parser, '~');
        const char *name = drawn != NULL ? drawn : formula_take_step(parser, '=');
        if (name == NULL) {
            return formula_parse_value(parser);
        }
        if (!parse_step(parser, name, drawn != NULL, recipe)) {
            return NULL;
        }
    }
}

static void parser_open(FormulaParser *parser, Arena *arena, const char *text) {
    *parser = (FormulaParser){.builder = {.arena = arena, .diagnostics = &parser->ignored},
                              .ignored = {.arena = arena},
                              .next = text};
}

static void parser_open_family(FormulaParser *parser, Arena *arena, const Family *family,
                               const char *text, const QiecType *const *types) {
    parser_open(parser, arena, text);
    parser->family = family;
    parser->types = types;
    size_t count = family->parameter_count;
    for (size_t i = 0; i <= count; i++) {
        formula_declare(parser, i < count ? family->parameters[i].name : "x", types[i]);
    }
}

// Once the whole text is parsed. The first `count` names that were declared are the parameters.
static bool close_formula(const FormulaParser *parser, size_t count, const QiecValue *body,
                          Formula *formula) {
    const QiecVariable **parameters =
        ARENA_ARRAY(parser->builder.arena, const QiecVariable *, count);
    for (size_t i = 0; i < count; i++) {
        parameters[i] = parser->scope.items[i].variable;
    }
    *formula = (Formula){.parameters = parameters,
                         .parameter_count = count,
                         .slot_count = parser->builder.slot_count,
                         .body = body};
    return body != NULL && *parser->next == '\0';
}

static const Formula *parse_formula(FormulaParser *parser) {
    Formula *formula = ARENA_NEW(parser->builder.arena, Formula);
    size_t count = parser->scope.count;
    return close_formula(parser, count, formula_parse_block(parser), formula) ? formula : NULL;
}

const Formula *formula_of_family(Arena *arena, const Family *family, const char *text,
                                 const QiecType *const *types) {
    FormulaParser parser;
    parser_open_family(&parser, arena, family, text, types);
    return parse_formula(&parser);
}

const Formula *formula_of_primitive(Arena *arena, Primitive primitive,
                                    const QiecType *const *types) {
    const char *definition = primitive_info(primitive)->definition;
    if (definition == NULL) {
        return NULL;
    }
    FormulaParser parser;
    parser_open(&parser, arena, definition);
    for (size_t i = 0; i < primitive_arity(primitive); i++) {
        bool is_weight = types[i]->element == ELEMENT_LOG_WEIGHT;
        formula_declare(&parser, text_copy(arena, &"xyz"[i], 1),
                        is_weight ? qiec_tensor_type(arena, ELEMENT_REAL, types[i]->shape)
                                  : types[i]);
    }
    return parse_formula(&parser);
}

const Formula *formula_of_text(Arena *arena, const char *text, const char *letters,
                               const QiecType *const *types) {
    FormulaParser parser;
    parser_open(&parser, arena, text);
    for (size_t i = 0; letters[i] != '\0'; i++) {
        formula_declare(&parser, text_copy(arena, &letters[i], 1), types[i]);
    }
    return parse_formula(&parser);
}

const Recipe *recipe_of_family(Arena *arena, const Family *family, const QiecType *const *types) {
    FormulaParser parser;
    parser_open_family(&parser, arena, family, family->draw, types);
    Recipe *recipe = ARENA_NEW(arena, Recipe);
    const QiecValue *body = parse_recipe(&parser, recipe);
    if (family_element(family) == ELEMENT_INT) {
        body = formula_as_integer(&parser, body);
    }
    return close_formula(&parser, family->parameter_count + 1, body, &recipe->formula) ? recipe
                                                                                       : NULL;
}
