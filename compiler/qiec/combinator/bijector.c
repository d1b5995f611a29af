// The bijectors, and the way back through one.
#include "base/vector.h"
#include "qiec/combinator/composer.h"

#define LOGIT "log(x) - log1p(-x)"

static const BijectorInfo BIJECTORS[BIJECTOR_COUNT] = {
    [BIJECTOR_EXP] = {.name = "Exp",
                      .forward = "exp(x)",
                      .inverse = "log(x)",
                      .log_slope = "-log(x)",
                      .lowest = "0"},
    [BIJECTOR_LOG] = {.name = "Log",
                      .forward = "log(x)",
                      .inverse = "exp(x)",
                      .log_slope = "x",
                      .start = "0",
                      .largest = "709.78"},
    [BIJECTOR_SIGMOID] = {.name = "Sigmoid",
                          .forward = "sigmoid(x)",
                          .inverse = LOGIT,
                          .log_slope = "-log(x) - log1p(-x)",
                          .lowest = "0",
                          .highest = "1"},
    [BIJECTOR_LOGIT] = {.name = "Logit",
                        .forward = LOGIT,
                        .inverse = "sigmoid(x)",
                        .log_slope = "logsigmoid(x) + logsigmoid(-x)",
                        .start = "0",
                        .end = "1"},
    [BIJECTOR_SOFTPLUS] = {.name = "Softplus",
                           .forward = "softplus(x)",
                           .inverse = "x + log1mexp(-x)",
                           .log_slope = "-log1mexp(-x)",
                           .lowest = "0"},
};

const BijectorInfo *bijector_info(Bijector bijector) {
    return &BIJECTORS[bijector];
}

const char *bijector_name(Bijector bijector) {
    return BIJECTORS[bijector].name;
}

// Formulas for where the node may have atoms. Those of the catalogue are all at 0 or 1.
static void find_atoms(Composer *composer, const Node *node, Texts *places) {
    const Composition *part = node->part;
    size_t first = places->count;
    if (part->kind == COMPOSITION_POINT) {
        VECTOR_PUSH(composer->arena, places, node_parameter(composer, node, 0));
    } else if (part->kind == COMPOSITION_ROW && part->has_atoms) {
        VECTOR_PUSH(composer->arena, places, "0");
        VECTOR_PUSH(composer->arena, places, "1");
    }
    for (size_t i = 0; i < part->part_count; i++) {
        find_atoms(composer, &node->children[i], places);
    }
    for (size_t i = first; part->kind == COMPOSITION_TRANSFORM && i < places->count; i++) {
        places->items[i] = text_format(composer->arena, "(x = %s; %s)", places->items[i],
                                       BIJECTORS[part->bijector].forward);
    }
}

// Rounding may keep the inverse from landing on an atom, so the image of each is matched too.
void write_inverse(Composer *composer, const Node *node) {
    const BijectorInfo *info = &BIJECTORS[node->part->bijector];
    Texts places = {0};
    find_atoms(composer, node->children, &places);
    buffer_format(&composer->text, "(before = %s; ", info->inverse);
    VECTOR_EACH (place, &places) {
        buffer_format(&composer->text,
                      "atom = %s; before = select(x == (x = atom; %s), atom, before); ", *place,
                      info->forward);
    }
    composer_add(composer, "before)");
}
