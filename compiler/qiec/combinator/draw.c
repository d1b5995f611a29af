// Samplers. A part is drawn from its own parts' draws where it can be; a restriction, and each
// entry of an Independent, by finding where the distribution function passes a uniform number.
#include "qiec/combinator/composer.h"

// Splits the bracket [a, b], which starts as the whole line: first at 0, then by squaring away from
// 1, then by the geometric mean, and then in the middle. That takes at most 1, 10, 10 and 55 turns
// to close on two adjacent doubles, so atoms and counts are hit exactly.
#define BISECTION                                                                                  \
    "bracket = repeat turn : 80 from ends = [-1e300, 1e300] in ("                                  \
    "a = ends[0]; b = ends[1]; near = min(abs(a), abs(b)); far = max(abs(a), abs(b));"             \
    "leap = max(sqrt(max(near, 1e-300)) * sqrt(far), square(min(far, 1)) / 2);"                    \
    "leap = min(leap, 2 * square(min(max(near, 1), 1e150)));"                                      \
    "x = select(a < 0 && b > 0, 0,"                                                                \
    "           select(far <= 4 * near, a / 2 + b / 2, select(b > 0, leap, -leap)));"

// The draw whose tails have the ratio `exp(odds)`. Comparing the two needs no total mass, and keeps
// the digits of both.
static void write_quantile(Composer *composer, const Node *node) {
    if (composer->composed.element == ELEMENT_BOOL) {
        composer_add(composer, "(x = false; ");
        write_density(composer, node, PIECE_WHOLE, UNKNOWN);
        composer_add(composer, ") < odds + (x = true; ");
        write_density(composer, node, PIECE_WHOLE, UNKNOWN);
        composer_add(composer, ")");
        return;
    }
    composer_add(composer, BISECTION "gap = ");
    write_tail(composer, node, true);
    composer_add(composer, " - odds - ");
    write_tail(composer, node, false);
    // A tail that is NaN is too far out to compute, so the draw is nearer to 0.
    composer_add(composer, "; is_short = gap < 0 || gap != gap && x < 0;"
                           "[select(is_short, x, a), select(is_short, b, x)]); ");
    composer_add(composer, composer_is_real(composer) ? "bracket[1]" : "floor(bracket[1])");
}

static void write_inversion(Composer *composer, const Node *node) {
    composer_add(composer, "share ~ uniform(); odds = log(share) - log1p(-share); ");
    write_quantile(composer, node);
}

static void write_entries(Composer *composer, const Node *node) {
    open_repeat(composer, node, "odds");
    if (node->children->part->kind == COMPOSITION_REPEAT) {
        write_entries(composer, node->children);
    } else {
        write_constants(composer, node->children);
        write_quantile(composer, node->children);
    }
    composer_add(composer, ")");
}

// Normal noise is the one kind that can be drawn for a whole tensor without a law of its own.
static void write_repeat(Composer *composer, const Node *node) {
    composer_add(composer, "noise ~ normal(");
    for (size_t axis = node->axis; axis < composer->composed.rank; axis++) {
        buffer_format(&composer->text, "factor entry : %c in ", composer->event[axis]);
    }
    composer_add(composer, "0); odds = log_ndtr(noise) - log_ndtr(-noise); ");
    write_entries(composer, node);
}

static void write_group(Composer *composer, const char *name, const Node *node) {
    buffer_format(&composer->text, "%s = {", name);
    write_draw(composer, node);
    composer_add(composer, "}; ");
}

static void write_pick(Composer *composer, const Node *node) {
    composer_add(composer, "pick ~ categorical(softmax(");
    open_terms(composer, node);
    for (size_t i = 0; i < node->part->part_count; i++) {
        composer_add(composer, i > 0 ? ", " : "");
        write_total_mass(composer, &node->children[i]);
    }
    close_terms(composer);
    // A mixture without mass is never the one that is kept, but it is drawn from all the same.
    composer_add(composer, "max(terms, -1e300)))); ");
}

// A choice takes only numbers, so truths pass through it as 0 and 1.
static void write_mixture(Composer *composer, const Node *node) {
    bool is_bool = composer->composed.element == ELEMENT_BOOL;
    write_pick(composer, node);
    for (size_t i = 0; i < node->part->part_count; i++) {
        write_group(composer, "drawn", &node->children[i]);
        composer_add(composer, is_bool ? "drawn = real(drawn); " : "");
        if (i == 0) {
            composer_add(composer, "picked = drawn; ");
        } else {
            buffer_format(&composer->text, "picked = select(pick == %zu, drawn, picked); ", i);
        }
    }
    composer_add(composer, is_bool ? "picked == 1" : "picked");
}

static void write_transform(Composer *composer, const Node *node) {
    if (!transform_covers_start(node) || !transform_covers_end(node)) {
        write_inversion(composer, node);
        return;
    }
    write_group(composer, "x", node->children);
    composer_add(composer, bijector_info(node->part->bijector)->forward);
}

void write_draw(Composer *composer, const Node *node) {
    switch (node->part->kind) {
    case COMPOSITION_ROW:
        write_row_steps(composer, node, node->part->row->draw);
        break;
    case COMPOSITION_POINT:
        composer_add(composer, node_parameter(composer, node, 0));
        composer_add(composer, composer->composed.element == ELEMENT_BOOL ? " == 1" : "");
        break;
    case COMPOSITION_RESTRICT:
        write_inversion(composer, node);
        break;
    case COMPOSITION_NORMALIZE:
        write_draw(composer, node->children);
        break;
    case COMPOSITION_MIXTURE:
        write_mixture(composer, node);
        break;
    case COMPOSITION_TRANSFORM:
        write_transform(composer, node);
        break;
    case COMPOSITION_REPEAT:
        write_repeat(composer, node);
        break;
    }
}

bool composition_can_be_drawn(const Composition *part) {
    if (part->kind == COMPOSITION_REPEAT && part->parts[0]->kind != COMPOSITION_REPEAT) {
        return part->rank == 1;
    }
    bool can = true;
    for (size_t i = 0; can && i < part->part_count; i++) {
        can = composition_can_be_drawn(part->parts[i]);
    }
    return can;
}
