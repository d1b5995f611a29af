// Flattens the parameters of a tree, and gives them distinct names and their axes' letters.
//
// The axes of a draw are A and B, in every component alike. Each other axis of a row has a letter
// of its own, and mixtures of one size share one for their weights.
#include <ctype.h>
#include <string.h>

#include "base/map.h"
#include "qiec/combinator/composer.h"

// K is left out, since other stages take it for the classes of a draw.
static const char FREE_LETTERS[] = "CDEFGHIJLMNOPQRSTUVWXYZ";

typedef struct {
    Composer *composer;
    size_t node_count, parameter_count, letter_count;
    char weight_letters[COMPOSITION_MOST_PARTS]; // by the number of components
} Layout;

static char new_letter(Layout *layout) {
    if (FREE_LETTERS[layout->letter_count] != '\0') {
        return FREE_LETTERS[layout->letter_count++];
    }
    layout->composer->fault = text_format(
        layout->composer->arena,
        "the vector parameters of a distribution may have %zu axes at most, beside those of a draw",
        layout->letter_count);
    return FREE_LETTERS[0];
}

static char own_letter(Layout *layout, Node *node, char letter) {
    char *capital = &node->letters[toupper(letter) - 'A'];
    if (*capital == '\0') {
        *capital = new_letter(layout);
    }
    return (char)(islower(letter) ? tolower(*capital) : *capital);
}

static bool has_structure(Constraint constraint) {
    return constraint == CONSTRAINT_INCREASING || constraint == CONSTRAINT_POSITIVE_DEFINITE ||
           constraint == CONSTRAINT_LOWER_TRIANGULAR;
}

// Its axes are those along which it is repeated, and then `axes`.
static void add_parameter(Layout *layout, const Node *node, FamilyParameter parameter) {
    Composer *composer = layout->composer;
    size_t position = layout->parameter_count++;
    Buffer axes = {.arena = composer->arena};
    for (size_t axis = 0; axis < COMPOSITION_MOST_RANK; axis++) {
        if (!parameter_is_repeated(composer, position, axis)) {
            continue;
        }
        if (axis >= node->axis || has_structure(parameter.constraint)) {
            composer->fault = text_format(composer->arena,
                                          "`%s` can vary along an axis of `Independent` only where "
                                          "that is the whole draw of a step",
                                          parameter.name);
        }
        buffer_add_character(&axes, composer->event[axis]);
    }
    buffer_add(&axes, parameter.axes);
    parameter.axes = buffer_text(&axes);
    composer->parameters[position] = parameter;
}

static void add_row_parameters(Layout *layout, Node *node) {
    const Family *row = node->part->row;
    for (size_t i = 0; row->event[i] != '\0'; i++) {
        node->letters[toupper(row->event[i]) - 'A'] = layout->composer->event[node->axis + i];
    }
    for (size_t i = 0; i < row->parameter_count; i++) {
        FamilyParameter parameter = row->parameters[i];
        char *axes = text_keep(layout->composer->arena, parameter.axes);
        for (char *axis = axes; *axis != '\0'; axis++) {
            *axis = own_letter(layout, node, *axis);
        }
        parameter.axes = axes;
        add_parameter(layout, node, parameter);
    }
}

static void add_weights(Layout *layout, const Node *node) {
    char *letter = &layout->weight_letters[node->part->part_count];
    if (*letter == '\0') {
        *letter = new_letter(layout);
    }
    FamilyParameter weights = {.name = "weights",
                               .constraint = CONSTRAINT_WEIGHTS,
                               .axes = text_copy(layout->composer->arena, letter, 1),
                               .extent = node->part->part_count};
    add_parameter(layout, node, weights);
}

static void add_finite(Layout *layout, const Node *node, const char *name, const char *axes) {
    add_parameter(layout, node,
                  (FamilyParameter){.name = name, .constraint = CONSTRAINT_FINITE, .axes = axes});
}

static void place(Layout *layout, Node *node, const Composition *part, size_t axis) {
    Composer *composer = layout->composer;
    *node = (Node){.part = part,
                   .children = ARENA_ARRAY(composer->arena, Node, part->part_count),
                   .number = ++layout->node_count,
                   .first = layout->parameter_count,
                   .own = layout->parameter_count,
                   .axis = axis};
    if (part->kind == COMPOSITION_ROW) {
        add_row_parameters(layout, node);
    } else if (part->kind == COMPOSITION_POINT) {
        add_finite(layout, node, "value", text_keep(composer->arena, composer->event + axis));
    } else if (part->kind == COMPOSITION_MIXTURE) {
        add_weights(layout, node);
    }
    for (size_t i = 0; i < part->part_count; i++) {
        place(layout, &node->children[i], part->parts[i],
              axis + (part->kind == COMPOSITION_REPEAT));
    }
    if (part->kind == COMPOSITION_RESTRICT) {
        node->own = layout->parameter_count;
    }
    if (part->low != END_NONE) {
        add_finite(layout, node, "low", "");
    }
    if (part->high != END_NONE) {
        add_finite(layout, node, "high", "");
    }
}

static bool draws_squares(const Composition *part) {
    bool does = part->kind == COMPOSITION_ROW && part->rank == 2 &&
                part->row->event[0] == part->row->event[1];
    for (size_t i = 0; !does && i < part->part_count; i++) {
        does = draws_squares(part->parts[i]);
    }
    return does;
}

// A keyword that several parts have is numbered: `loc_1`, `loc_2`.
static void number_names(Composer *composer, size_t count) {
    typedef struct {
        size_t uses, named;
    } Tally;
    Map by_keyword = {0};
    Tally **tallies = ARENA_ARRAY(composer->arena, Tally *, count);
    for (size_t i = 0; i < count; i++) {
        tallies[i] = map_get(&by_keyword, composer->parameters[i].name);
        tallies[i] = tallies[i] != NULL ? tallies[i] : ARENA_NEW(composer->arena, Tally);
        tallies[i]->uses++;
        map_put(composer->arena, &by_keyword, composer->parameters[i].name, tallies[i]);
    }
    for (size_t i = 0; i < count; i++) {
        const char **name = &composer->parameters[i].name;
        if (tallies[i]->uses > 1) {
            *name = text_format(composer->arena, "%s_%zu", *name, ++tallies[i]->named);
        }
    }
}

void composer_lay_out(Composer *composer) {
    const Composition *tree = composer->composed.tree;
    memcpy(composer->event, draws_squares(tree) ? "AA" : "AB", composer->composed.rank);
    composer->parameters = ARENA_ARRAY(composer->arena, FamilyParameter, tree->parameter_count);
    place(&(Layout){.composer = composer}, &composer->root, tree, 0);
    number_names(composer, tree->parameter_count);
}
