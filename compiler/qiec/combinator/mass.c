// Log masses: of a whole part, and of an interval. An interval is passed down the tree, narrowed by
// restrictions and mapped back by transforms, so that only rows take differences of tails.
#include "qiec/combinator/composer.h"

// log(exp(larger) - exp(smaller)), or minus infinity where that is not positive.
#define DIFFERENCE                                                                                 \
    "some = not (larger <= smaller);"                                                              \
    "select(some, log_diff_exp(select(some, larger, 0), select(some, smaller, -1)), -inf)"

static void write_mass(Composer *composer, const Node *node, Cut cut);

static bool has_flags(const Composer *composer, const Node *node) {
    return composer_is_real(composer) && node->part->has_atoms;
}

// A component of weight zero is dropped, whatever its term is.
void open_terms(Composer *composer, const Node *node) {
    buffer_format(&composer->text, "(terms = select(kept_%zu, shares_%zu + [", node->number,
                  node->number);
}

void close_terms(Composer *composer) {
    composer_add(composer, "], -inf); ");
}

void write_log_sum(Composer *composer, bool may_vanish) {
    composer_add(composer, may_vanish ? "some = max(terms) != -inf;"
                                        "select(some, logsumexp(select(some, terms, 0)), -inf)"
                                      : "logsumexp(terms)");
}

// A row's tail at `x`, anywhere on the line. At the lower end of a Real support it is as it is
// just below that, even if an atom lies there.
static void write_plain_tail(Composer *composer, const Node *node, bool is_lower, Cut cut) {
    const Family *row = node->part->row;
    const char *formula = is_lower ? row->log_cdf : row->log_ccdf;
    Support tested = node->support;
    tested.lower = tested.lower == NULL && cut.may_be_infinite ? "-inf" : tested.lower;
    tested.upper = tested.upper == NULL && cut.may_be_infinite ? "inf" : tested.upper;
    tested.lower_open = composer_is_real(composer);
    tested.upper_open = true;
    if (tested.lower == NULL && tested.upper == NULL) {
        write_row_formula(composer, node, formula);
        return;
    }
    const char *before = is_lower ? "-inf" : "0";
    composer_add(composer, "(beyond = ");
    if (tested.upper != NULL) {
        buffer_format(&composer->text, "select(x >= %s, %s, %s); ", tested.upper,
                      is_lower ? "0" : "-inf", before);
    } else {
        buffer_format(&composer->text, "%s; ", before);
    }
    write_guard(composer, tested, node->support);
    composer_add(composer, "select(inside, ");
    write_row_formula(composer, node, formula);
    composer_add(composer, ", beyond))");
}

// Moves the atom at `x`, if there is one, to the side that `counts_below` says.
static void write_tail_with_atom(Composer *composer, const Node *node, bool is_lower, Cut cut) {
    composer_add(composer, "atom = ");
    write_density(composer, node, PIECE_ATOMS, UNKNOWN);
    buffer_format(&composer->text,
                  "; is_below = x > %s; rises = select(counts_below && not is_below, atom, -inf);"
                  "falls = select(is_below && not counts_below, atom, -inf); terms = [%s, ",
                  node->support.lower != NULL ? node->support.lower : "-inf",
                  is_lower ? "rises" : "falls");
    write_plain_tail(composer, node, is_lower, cut);
    composer_add(composer, "]; larger = (");
    write_log_sum(composer, true);
    buffer_format(&composer->text, "); smaller = %s; " DIFFERENCE, is_lower ? "falls" : "rises");
}

// The row's mass on one side of `start` or of `end`.
static void write_side(Composer *composer, const Node *node, bool is_lower, bool at_start,
                       Cut cut) {
    composer_add(composer, at_start ? "(x = start; " : "(x = end; ");
    if (has_flags(composer, node)) {
        composer_add(composer, at_start ? "counts_below = not start_closed; "
                                        : "counts_below = end_closed; ");
        write_tail_with_atom(composer, node, is_lower, cut);
    } else {
        write_plain_tail(composer, node, is_lower, cut);
    }
    composer_add(composer, ")");
}

// A difference is taken in the nearer tail, where it keeps its digits.
static void write_row_mass(Composer *composer, const Node *node, Cut cut) {
    if (!cut.has_start || !cut.has_end) {
        write_side(composer, node, cut.has_end, cut.has_start, cut);
        return;
    }
    composer_add(composer, "(below = ");
    write_side(composer, node, true, true, cut);
    composer_add(composer, "; is_left = below < -0.7; larger = select(is_left, ");
    write_side(composer, node, true, false, cut);
    composer_add(composer, ", ");
    write_side(composer, node, false, true, cut);
    composer_add(composer, "); smaller = select(is_left, below, ");
    write_side(composer, node, false, false, cut);
    composer_add(composer, "); " DIFFERENCE ")");
}

static void write_point_mass(Composer *composer, const Node *node, Cut cut) {
    const char *after =
        composer_is_real(composer) ? "(x > start || start_closed && x == start)" : "x > start";
    const char *before =
        composer_is_real(composer) ? "(x < end || end_closed && x == end)" : "x <= end";
    buffer_format(&composer->text, "(x = %s; select(%s && %s, 0, -inf))",
                  node_parameter(composer, node, 0), cut.has_start ? after : "true",
                  cut.has_end ? before : "true");
}

// Steps that move one end of the interval in to the bound, if that is further in.
static void narrow(Composer *composer, const Node *node, bool at_start, bool has_end,
                   const char *bound) {
    Buffer *out = &composer->text;
    const char *end = at_start ? "start" : "end";
    bool is_closed = (at_start ? node->part->low : node->part->high) == END_CLOSED;
    const char *closed = is_closed ? "true" : "false";
    if (has_flags(composer, node) && has_end) {
        const char *outside = at_start ? "<" : ">";
        buffer_format(out, "%s_closed = (%s %s %s || %s_closed) && (%s %s %s || %s); ", end, end,
                      outside, bound, end, bound, outside, end, closed);
    } else if (has_flags(composer, node)) {
        buffer_format(out, "%s_closed = %s; ", end, closed);
    }
    if (has_end) {
        buffer_format(out, "%s = %s(%s, %s); ", end, at_start ? "max" : "min", end, bound);
    } else {
        buffer_format(out, "%s = %s; ", end, bound);
    }
}

static void write_restricted_mass(Composer *composer, const Node *node, Cut cut) {
    Support own = restriction_interval(composer, node);
    composer_add(composer, "(");
    if (own.lower != NULL) {
        narrow(composer, node, true, cut.has_start,
               composer_is_real(composer) ? own.lower
                                          : text_format(composer->arena, "%s - 1", own.lower));
        cut.has_start = true;
    }
    if (own.upper != NULL) {
        narrow(composer, node, false, cut.has_end, own.upper);
        cut.has_end = true;
    }
    write_mass(composer, node->children, cut);
    composer_add(composer, ")");
}

// A step that takes an end back through the bijector. One outside the range becomes infinite.
static void map_end(Composer *composer, const Node *node, const char *end) {
    const BijectorInfo *info = bijector_info(node->part->bijector);
    buffer_format(&composer->text, "%s = (x = %s; ", end, end);
    if (info->lowest == NULL) {
        write_inverse(composer, node);
        composer_add(composer, "); ");
        return;
    }
    Support range = {.lower = info->lowest,
                     .upper = info->highest != NULL ? info->highest : "inf",
                     .lower_open = true,
                     .upper_open = true};
    buffer_format(&composer->text, "beyond = select(x > %s, inf, -inf); ", info->lowest);
    write_guard(composer, range, (Support){.lower = "0", .upper = "1"});
    composer_add(composer, "select(inside, ");
    write_inverse(composer, node);
    composer_add(composer, ", beyond)); ");
}

// What the base has outside the bijector's domain is mapped to no point, so no interval holds it.
static void write_transformed_mass(Composer *composer, const Node *node, Cut cut) {
    const BijectorInfo *info = bijector_info(node->part->bijector);
    Cut inner = {cut.has_start || !transform_covers_start(node),
                 cut.has_end || !transform_covers_end(node), true};
    composer_add(composer, "(");
    if (cut.has_start) {
        map_end(composer, node, "start");
    } else if (inner.has_start) {
        buffer_format(&composer->text, "start = %s; start_closed = false; ", info->start);
    }
    if (cut.has_end) {
        map_end(composer, node, "end");
    } else if (inner.has_end) {
        buffer_format(&composer->text, "end = %s; end_closed = false; ", info->end);
    }
    write_mass(composer, node->children, inner);
    composer_add(composer, ")");
}

static void write_mixed_mass(Composer *composer, const Node *node, Cut cut) {
    open_terms(composer, node);
    for (size_t i = 0; i < node->part->part_count; i++) {
        composer_add(composer, i > 0 ? ", " : "");
        write_mass(composer, &node->children[i], cut);
    }
    close_terms(composer);
    write_log_sum(composer, true);
    composer_add(composer, ")");
}

static void write_mass(Composer *composer, const Node *node, Cut cut) {
    if (!cut.has_start && !cut.has_end) {
        write_total_mass(composer, node);
        return;
    }
    switch (node->part->kind) {
    case COMPOSITION_ROW:
        write_row_mass(composer, node, cut);
        break;
    case COMPOSITION_POINT:
        write_point_mass(composer, node, cut);
        break;
    case COMPOSITION_RESTRICT:
        write_restricted_mass(composer, node, cut);
        break;
    case COMPOSITION_NORMALIZE:
        write_mass(composer, node->children, cut);
        buffer_format(&composer->text, " - log_mass_%zu", node->number);
        break;
    case COMPOSITION_MIXTURE:
        write_mixed_mass(composer, node, cut);
        break;
    case COMPOSITION_TRANSFORM:
        write_transformed_mass(composer, node, cut);
        break;
    case COMPOSITION_REPEAT: // only scalars are cut
        break;
    }
}

static bool any_part_has_mass(const Composition *part) {
    bool has = false;
    for (size_t i = 0; i < part->part_count; i++) {
        has |= part->parts[i]->has_mass;
    }
    return has;
}

void write_total_mass(Composer *composer, const Node *node) {
    CompositionKind kind = node->part->kind;
    if (!node->part->has_mass) {
        composer_add(composer, "0");
    } else if (kind == COMPOSITION_RESTRICT) {
        write_restricted_mass(composer, node, (Cut){0});
    } else if (kind == COMPOSITION_MIXTURE && any_part_has_mass(node->part)) {
        write_mixed_mass(composer, node, (Cut){0});
    } else if (kind == COMPOSITION_MIXTURE) {
        buffer_format(&composer->text, "log(sum(%s))", node_parameter(composer, node, 0));
    } else if (kind == COMPOSITION_REPEAT) {
        composer_add(composer, "sum(");
        open_repeat(composer, node, NULL);
        write_constants(composer, node->children);
        write_total_mass(composer, node->children);
        composer_add(composer, "))");
    } else {
        write_total_mass(composer, node->children);
    }
}

void write_tail(Composer *composer, const Node *node, bool is_lower) {
    const char *point = composer_is_real(composer) ? "x" : "floor(x)";
    buffer_format(
        &composer->text,
        is_lower ? "(end = %s; end_closed = true; " : "(start = %s; start_closed = false; ", point);
    write_mass(composer, node, (Cut){.has_start = !is_lower, .has_end = is_lower});
    composer_add(composer, ")");
}

void write_constants(Composer *composer, const Node *node) {
    const Composition *part = node->part;
    for (size_t i = 0; part->kind != COMPOSITION_REPEAT && i < part->part_count; i++) {
        write_constants(composer, &node->children[i]);
    }
    if (part->kind == COMPOSITION_MIXTURE) {
        const char *weights = node_parameter(composer, node, 0);
        buffer_format(&composer->text,
                      "kept_%zu = %s > 0; shares_%zu = log(select(kept_%zu, %s, 1)); ",
                      node->number, weights, node->number, node->number, weights);
    } else if (part->kind == COMPOSITION_NORMALIZE) {
        buffer_format(&composer->text, "log_mass_%zu = ", node->number);
        write_total_mass(composer, node->children);
        composer_add(composer, "; ");
    }
}
