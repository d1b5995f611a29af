// The raw log density of each part at `x`.
#include "qiec/combinator/composer.h"

// What is left to test of the ends.
static Support untested(Support support, Known known) {
    support.lower = known.lower ? NULL : support.lower;
    support.upper = known.upper ? NULL : support.upper;
    return support;
}

static bool has_bound(Support support) {
    return support.lower != NULL || support.upper != NULL;
}

// What a point that is known to be in `outer` is known to meet of a support that holds it.
static Known known_of(Support inner, Support outer, Known known) {
    return (Known){known.lower && (outer.lower_open || !inner.lower_open),
                   known.upper && (outer.upper_open || !inner.upper_open)};
}

static void write_row_piece(Composer *composer, const Node *node, Piece piece) {
    const Family *row = node->part->row;
    if (piece == PIECE_WHOLE || row->atom == NULL) {
        write_row_formula(composer, node, row->log_density);
        return;
    }
    composer_add(composer, piece == PIECE_ATOMS ? "select(" : "select(not ");
    write_row_formula(composer, node, row->atom);
    composer_add(composer, ", ");
    write_row_formula(composer, node, row->log_density);
    composer_add(composer, ", -inf)");
}

static void write_row(Composer *composer, const Node *node, Piece piece, Known known) {
    Support tested = untested(node->support, known);
    if (node->part->row->support.kind == SUPPORT_COMPOSITION) {
        buffer_format(&composer->text, "(inside = min(x) >= 0 && sum(x) == %s; x = abs(x); ",
                      node->support.upper);
    } else if (has_bound(tested) && node->part->rank == 0) {
        composer_add(composer, "(");
        write_guard(composer, tested, node->support);
    } else {
        write_row_piece(composer, node, piece);
        return;
    }
    composer_add(composer, "select(inside, ");
    write_row_piece(composer, node, piece);
    composer_add(composer, ", -inf))");
}

static void write_point(Composer *composer, const Node *node) {
    const char *differs =
        text_format(composer->arena, "%s != %s", composer_is_real(composer) ? "x" : "real(x)",
                    node_parameter(composer, node, 0));
    for (size_t axis = node->axis; axis < composer->composed.rank; axis++) {
        differs = text_format(composer->arena, "max(real(%s)) > 0", differs);
    }
    buffer_format(&composer->text, "select(%s, -inf, 0)", differs);
}

static void write_restriction(Composer *composer, const Node *node, Piece piece, Known known) {
    Support own = restriction_interval(composer, node);
    Support tested = untested(own, known_of(own, node->support, known));
    if (has_bound(tested)) {
        composer_add(composer, "select(");
        write_within(composer, tested);
        composer_add(composer, ", ");
    }
    write_density(composer, node->children, piece,
                  known_of(node->children->support, node->support, known));
    composer_add(composer, has_bound(tested) ? ", -inf)" : "");
}

static void write_mixture(Composer *composer, const Node *node, Piece piece) {
    open_terms(composer, node);
    for (size_t i = 0; i < node->part->part_count; i++) {
        composer_add(composer, i > 0 ? ", " : "");
        write_density(composer, &node->children[i], piece, UNKNOWN);
    }
    close_terms(composer);
    write_log_sum(composer, !node->is_everywhere);
    composer_add(composer, ")");
}

// The base tests its own support, since rounding may carry the inverse just past an end of it.
static void write_transform(Composer *composer, const Node *node, Piece piece) {
    const BijectorInfo *info = bijector_info(node->part->bijector);
    Support range = {.lower = info->lowest,
                     .upper = info->highest != NULL ? info->highest : info->largest,
                     .lower_open = true,
                     .upper_open = true};
    composer_add(composer, "(");
    if (has_bound(range)) {
        write_guard(composer, range, (Support){.lower = "0", .upper = "1"});
        composer_add(composer, "select(inside, ");
    }
    if (piece != PIECE_ATOMS) {
        buffer_format(&composer->text, "%s + ", info->log_slope);
    }
    composer_add(composer, "(x = ");
    write_inverse(composer, node);
    composer_add(composer, "; ");
    write_density(composer, node->children, piece, UNKNOWN);
    composer_add(composer, has_bound(range) ? "), -inf))" : "))");
}

// A vector is an atom only if each of its entries is one.
static void write_repeat(Composer *composer, const Node *node, Piece piece, Known known) {
    Support entry = node->children->support;
    composer_add(composer, "sum(");
    open_repeat(composer, node, "x");
    write_constants(composer, node->children);
    write_density(composer, node->children, piece == PIECE_ATOMS ? piece : PIECE_WHOLE,
                  (Known){known.lower && entry.lower == node->support.lower,
                          known.upper && entry.upper == node->support.upper});
    composer_add(composer, "))");
}

static void write_atoms_or_spread(Composer *composer, const Node *node, Known known) {
    composer_add(composer, "(atoms = ");
    write_density(composer, node, PIECE_ATOMS, known);
    composer_add(composer, "; select(atoms > -inf, atoms, ");
    write_density(composer, node, PIECE_SPREAD, known);
    composer_add(composer, "))");
}

void write_density(Composer *composer, const Node *node, Piece piece, Known known) {
    const Composition *part = node->part;
    if ((piece == PIECE_ATOMS && !part->has_atoms) ||
        (piece == PIECE_SPREAD && !part->has_spread)) {
        composer_add(composer, "-inf");
        return;
    }
    bool parts_differ = part->kind == COMPOSITION_MIXTURE || part->kind == COMPOSITION_TRANSFORM;
    if (piece == PIECE_WHOLE && parts_differ && part->has_atoms && composer_is_real(composer)) {
        if (part->has_spread) {
            write_atoms_or_spread(composer, node, known);
            return;
        }
        piece = PIECE_ATOMS;
    }
    switch (part->kind) {
    case COMPOSITION_ROW:
        write_row(composer, node, piece, known);
        break;
    case COMPOSITION_POINT:
        write_point(composer, node);
        break;
    case COMPOSITION_RESTRICT:
        write_restriction(composer, node, piece, known);
        break;
    case COMPOSITION_NORMALIZE:
        write_density(composer, node->children, piece, known);
        buffer_format(&composer->text, " - log_mass_%zu", node->number);
        break;
    case COMPOSITION_MIXTURE:
        write_mixture(composer, node, piece);
        break;
    case COMPOSITION_TRANSFORM:
        write_transform(composer, node, piece);
        break;
    case COMPOSITION_REPEAT:
        write_repeat(composer, node, piece, known);
        break;
    }
}
