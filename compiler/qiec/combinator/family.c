// Puts a composed family together: its name, what it asks of its parameters, and its formulas.
#include <string.h>

#include "qiec/combinator/composer.h"

enum { MOST_NAMED_PARTS = 4 };

// The first parts, in order: `Mixture_PointMass_Poisson`. No row has an underscore in its name.
static void write_name(Composer *composer, const Composition *part, size_t *named) {
    if (part->kind != COMPOSITION_NORMALIZE && *named < MOST_NAMED_PARTS) {
        composer_add(composer, ++*named > 1 ? "_" : "");
        composer_add(composer, part->kind == COMPOSITION_TRANSFORM ? bijector_name(part->bijector)
                                                                   : composition_word(part));
    }
    for (size_t i = 0; i < part->part_count; i++) {
        write_name(composer, part->parts[i], named);
    }
}

static bool is_restricted(const Composition *part) {
    bool is = part->kind == COMPOSITION_RESTRICT;
    for (size_t i = 0; !is && i < part->part_count; i++) {
        is = part->parts[i]->has_mass && is_restricted(part->parts[i]);
    }
    return is;
}

// Starts one more condition, and adds its words, `demand`, to those for messages.
static void add_demand(Composer *composer, Buffer *demands, const char *demand) {
    composer_add(composer, " && ");
    if (strstr(buffer_text(demands), demand) == NULL) {
        buffer_format(demands, "%s%s", demands->size > 0 ? ", and " : "", demand);
    }
}

// Such a constraint is on a parameter as a whole, so for a repeated one each row needs a test.
static void write_row_of_weights(Composer *composer, size_t position, Buffer *demands) {
    const FamilyParameter *parameter = &composer->parameters[position];
    bool is_logits = parameter->constraint == CONSTRAINT_LOGITS;
    if (composer->composed.repeats[position] != '0' &&
        (is_logits || parameter->constraint == CONSTRAINT_WEIGHTS)) {
        add_demand(composer, demands, "each row of weights must have one that is positive");
        buffer_format(&composer->text, "max(%s) > %s", parameter->name, is_logits ? "-inf" : "0");
    }
}

static void write_own_conditions(Composer *composer, const Node *node, Buffer *demands) {
    const Composition *part = node->part;
    size_t count =
        part->kind == COMPOSITION_ROW ? part->parameter_count : part->kind == COMPOSITION_MIXTURE;
    for (size_t i = 0; i < count; i++) {
        write_row_of_weights(composer, node->own + i, demands);
    }
    if (part->kind == COMPOSITION_ROW && part->row->condition != NULL) {
        add_demand(composer, demands,
                   text_format(composer->arena, "`%s` must hold in %s", part->row->condition,
                               part->row->name));
        write_row_formula(composer, node, part->row->condition);
    } else if (part->is_ordered) {
        add_demand(composer, demands, "`low < high` must hold in Truncated");
        buffer_format(&composer->text, "%s < %s", node_low(composer, node),
                      node_high(composer, node));
    } else if (part->kind == COMPOSITION_NORMALIZE && is_restricted(part)) {
        add_demand(composer, demands, "a restriction that is normalised must leave some mass");
        buffer_format(&composer->text, "log_mass_%zu > -inf", node->number);
    }
}

// Adds each condition of the subtree after ` && `.
static void write_conditions(Composer *composer, const Node *node, Buffer *demands) {
    if (node->part->kind != COMPOSITION_REPEAT) {
        for (size_t i = 0; i < node->part->part_count; i++) {
            write_conditions(composer, &node->children[i], demands);
        }
        write_own_conditions(composer, node, demands);
        return;
    }
    size_t outside = composer->text.size;
    composer_add(composer, " && min(");
    open_repeat(composer, node, NULL);
    write_constants(composer, node->children);
    composer_add(composer, "real(true");
    size_t inside = composer->text.size;
    write_conditions(composer, node->children, demands);
    if (composer->text.size == inside) {
        buffer_truncate(&composer->text, outside);
    } else {
        composer_add(composer, "))) > 0");
    }
}

// Each formula starts with the constants.
static void start_formula(Composer *composer) {
    write_constants(composer, &composer->root);
}

static void add_condition(Composer *composer, Family *family) {
    Buffer demands = {.arena = composer->arena};
    composer_add(composer, "(");
    start_formula(composer);
    composer_add(composer, "true");
    write_conditions(composer, &composer->root, &demands);
    composer_add(composer, ")");
    const char *condition = composer_take(composer);
    if (demands.size > 0) {
        family->condition = condition;
        family->demand = buffer_text(&demands);
    }
}

// Rounding may leave a quotient of masses just above 1.
static const char *tail_formula(Composer *composer, bool is_lower) {
    start_formula(composer);
    composer_add(composer, "min(");
    write_tail(composer, &composer->root, is_lower);
    composer_add(composer, ", 0)");
    return composer_take(composer);
}

static void add_formulas(Composer *composer, Family *family) {
    const Node *root = &composer->root;
    const Composition *tree = root->part;
    start_formula(composer);
    write_density(composer, root, PIECE_WHOLE, (Known){true, true});
    family->log_density = composer_take(composer);
    if (tree->has_atoms && composer_is_real(composer)) {
        start_formula(composer);
        write_density(composer, root, PIECE_ATOMS, UNKNOWN);
        composer_add(composer, " > -inf");
        family->atom = composer_take(composer);
    }
    if (tree->has_mass) {
        start_formula(composer);
        write_total_mass(composer, root);
        family->log_mass = composer_take(composer);
    } else if (composer->composed.rank == 0 && composer->composed.element != ELEMENT_BOOL) {
        family->log_cdf = tail_formula(composer, true);
        family->log_ccdf = tail_formula(composer, false);
    }
    if (composition_can_be_drawn(tree)) {
        start_formula(composer);
        write_draw(composer, root);
        family->draw = composer_take(composer);
    }
}

static bool has_restriction(const Composition *part) {
    bool has = part->kind == COMPOSITION_RESTRICT;
    for (size_t i = 0; !has && i < part->part_count; i++) {
        has = has_restriction(part->parts[i]);
    }
    return has;
}

// Whether each Independent has a parameter that gives its axis an extent.
static bool fixes_axes(const Composer *composer, const Node *node) {
    bool fixes = node->part->kind != COMPOSITION_REPEAT;
    for (size_t i = 0; !fixes && i < node->part->parameter_count; i++) {
        fixes = parameter_is_repeated(composer, node->first + i, node->axis);
    }
    for (size_t i = 0; fixes && i < node->part->part_count; i++) {
        fixes = fixes_axes(composer, &node->children[i]);
    }
    return fixes;
}

static const char *fault_of_types(Arena *arena, Composed composed) {
    const Composition *tree = composed.tree;
    if (composed.rank > COMPOSITION_MOST_RANK) {
        return text_format(arena,
                           "this draws a tensor of %zu axes, but %d is the most, except for an "
                           "`Independent` that is the whole draw of a step",
                           composed.rank, COMPOSITION_MOST_RANK);
    }
    if (composed.element == ELEMENT_BOOL && has_restriction(tree)) {
        return "a base that draws a Bool has no order, so it cannot be restricted";
    }
    bool is_drawn = composed.element >= ELEMENT_BOOL && composed.element <= ELEMENT_REAL;
    bool fits = is_drawn && (tree->element == ELEMENT_UNIT || tree->element == composed.element) &&
                (!tree->has_rank || tree->rank == composed.rank) &&
                strlen(composed.repeats) == tree->parameter_count &&
                strspn(composed.repeats, "0123") == tree->parameter_count;
    return fits ? NULL : "a point mass must be at a number, a truth, or a tensor of them";
}

const Family *composed_family(Arena *arena, Composed composed, const char **fault) {
    *fault = fault_of_types(arena, composed);
    if (*fault != NULL) {
        return NULL;
    }
    Composer composer = {.arena = arena, .composed = composed, .text = {.arena = arena}};
    composer_lay_out(&composer);
    if (composer.fault == NULL && !fixes_axes(&composer, &composer.root)) {
        composer.fault =
            "no argument of an `Independent` has the axis that it takes into the event";
    }
    if (composer.fault == NULL) {
        composer_find_supports(&composer, &composer.root);
    }
    *fault = composer.fault;
    if (*fault != NULL) {
        return NULL;
    }
    write_name(&composer, composed.tree, &(size_t){0});
    Family *family = ARENA_MAKE(
        arena, Family, .name = composer_take(&composer), .parameters = composer.parameters,
        .parameter_count = composed.tree->parameter_count,
        .event = text_copy(arena, composer.event, composed.rank), .support = composer.root.support,
        .composed = arena_copy(arena, &composed, 1, sizeof composed));
    add_condition(&composer, family);
    add_formulas(&composer, family);
    return family;
}
