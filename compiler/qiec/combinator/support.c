// The support of each part: the least interval that is sure to hold it. Whatever inside that
// scores minus infinity, such as a gap between components, is left to the density.
#include <stdlib.h>
#include <string.h>

#include "qiec/combinator/composer.h"

static bool is_number(const char *text, double *number) {
    char *end;
    *number = strtod(text, &end);
    return end != text && *end == '\0';
}

static bool is_entrywise(SupportKind kind) {
    return kind == SUPPORT_INTERVAL || kind == SUPPORT_COUNT || kind == SUPPORT_BOOLEAN;
}

static const char *row_bound(Composer *composer, const Node *node, const char *bound) {
    const Family *row = node->part->row;
    if (bound == NULL || is_number(bound, &(double){0})) {
        return bound;
    }
    for (size_t i = 0; i < row->parameter_count; i++) {
        if (text_equal(row->parameters[i].name, bound)) {
            return node_parameter(composer, node, i);
        }
    }
    write_row_formula(composer, node, bound);
    return composer_take(composer);
}

static const char *last_class(Composer *composer, const Node *node) {
    const FamilyParameter *parameters = node->part->row->parameters;
    size_t i = 0;
    while (!text_among(parameters[i].axes, "K k")) {
        i++;
    }
    return text_format(composer->arena, "(length(%s) - %d)", node_parameter(composer, node, i),
                       parameters[i].axes[0] == 'K');
}

static Support row_support(Composer *composer, const Node *node) {
    Support support = node->part->row->support;
    if (support.kind == SUPPORT_CLASSES) {
        return (Support){.kind = SUPPORT_COUNT, .lower = "0", .upper = last_class(composer, node)};
    }
    support.kind = support.kind == SUPPORT_COMPOSITION ? SUPPORT_COUNT : support.kind;
    support.lower = row_bound(composer, node, support.lower);
    support.upper = row_bound(composer, node, support.upper);
    return support;
}

static Support point_support(Composer *composer, const Node *node) {
    if (composer->composed.element == ELEMENT_BOOL) {
        return (Support){.kind = SUPPORT_BOOLEAN};
    }
    const char *value = node_parameter(composer, node, 0);
    Support support = {.kind = composer_is_real(composer) ? SUPPORT_INTERVAL : SUPPORT_COUNT,
                       .lower = value,
                       .upper = value};
    for (size_t axis = node->axis; axis < composer->composed.rank; axis++) {
        support.lower = text_format(composer->arena, "min(%s)", support.lower);
        support.upper = text_format(composer->arena, "max(%s)", support.upper);
    }
    return support;
}

// The `min` or `max` of two bounds, of which a missing one is left out.
static const char *extreme(Arena *arena, const char *which, const char *left, const char *right) {
    if (left == NULL || right == NULL || text_equal(left, right)) {
        return left != NULL ? left : right;
    }
    return text_format(arena, "%s(%s, %s)", which, left, right);
}

static const char *whole_bound(Composer *composer, const char *bound, const char *rounding,
                               const char *offset) {
    return bound == NULL || composer_is_real(composer)
               ? bound
               : text_format(composer->arena, "(%s(%s)%s)", rounding, bound, offset);
}

Support restriction_interval(Composer *composer, const Node *node) {
    bool low_open = node->part->low == END_OPEN;
    bool high_open = node->part->high == END_OPEN;
    bool is_real = composer_is_real(composer);
    return (Support){.kind = is_real ? SUPPORT_INTERVAL : SUPPORT_COUNT,
                     .lower = whole_bound(composer, node_low(composer, node),
                                          low_open ? "floor" : "ceil", low_open ? " + 1" : ""),
                     .upper = whole_bound(composer, node_high(composer, node),
                                          high_open ? "ceil" : "floor", high_open ? " - 1" : ""),
                     .lower_open = is_real && low_open,
                     .upper_open = is_real && high_open};
}

// Which of two ends is the inner one is not known yet, so the result is open only if both are.
static Support restricted_support(Composer *composer, const Node *node) {
    Support base = node->children->support;
    Support own = restriction_interval(composer, node);
    Support both = {.kind = own.kind,
                    .lower = extreme(composer->arena, "max", base.lower, own.lower),
                    .upper = extreme(composer->arena, "min", base.upper, own.upper)};
    both.lower_open = both.lower != NULL && (base.lower == NULL || base.lower_open) &&
                      (own.lower == NULL || own.lower_open);
    both.upper_open = both.upper != NULL && (base.upper == NULL || base.upper_open) &&
                      (own.upper == NULL || own.upper_open);
    return both;
}

static Support mixed_support(Composer *composer, const Node *node) {
    Support hull = node->children->support;
    for (size_t i = 1; i < node->part->part_count; i++) {
        Support next = node->children[i].support;
        if (next.kind != hull.kind) {
            composer->fault = "the components of a mixture must have one kind of support: all "
                              "simplexes, say, or none";
        }
        bool has_lower = hull.lower != NULL && next.lower != NULL;
        bool has_upper = hull.upper != NULL && next.upper != NULL;
        hull.lower = has_lower ? extreme(composer->arena, "min", hull.lower, next.lower) : NULL;
        hull.upper = has_upper ? extreme(composer->arena, "max", hull.upper, next.upper) : NULL;
        hull.lower_open &= next.lower_open;
        hull.upper_open &= next.upper_open;
    }
    return hull;
}

bool transform_covers_start(const Node *node) {
    const char *start = bijector_info(node->part->bijector)->start;
    const Support *base = &node->children->support;
    return start == NULL ||
           (text_equal(base->lower, start) && (base->lower_open || !node->part->has_atoms));
}

bool transform_covers_end(const Node *node) {
    const char *end = bijector_info(node->part->bijector)->end;
    const Support *base = &node->children->support;
    return end == NULL ||
           (text_equal(base->upper, end) && (base->upper_open || !node->part->has_atoms));
}

// The image of a bound, or `otherwise` if there is none inside the domain. A bound that may leave
// the domain may have an infinite image, which its formula must say by naming `inf`.
static const char *image(Arena *arena, const BijectorInfo *info, const char *bound,
                         const char *otherwise) {
    if (bound == NULL || text_equal(bound, info->start) || text_equal(bound, info->end)) {
        return otherwise;
    }
    if (info->start == NULL) {
        return text_format(arena, "(x = %s; %s)", bound, info->forward);
    }
    bound = extreme(arena, "min", extreme(arena, "max", bound, info->start), info->end);
    return text_format(arena, "(x = %s; max(%s, -inf))", bound, info->forward);
}

static Support transformed_support(Composer *composer, const Node *node) {
    const BijectorInfo *info = bijector_info(node->part->bijector);
    Support base = node->children->support;
    Support mapped = {.lower = image(composer->arena, info, base.lower, info->lowest),
                      .upper = image(composer->arena, info, base.upper, info->highest)};
    mapped.lower_open = mapped.lower != NULL && (base.lower == NULL || base.lower_open);
    mapped.upper_open = mapped.upper != NULL && (base.upper == NULL || base.upper_open);
    return mapped;
}

static const char *repeated_bound(Composer *composer, const Node *node, const char *which,
                                  const char *bound) {
    bool varies = false;
    for (size_t i = node->first; bound != NULL && i < node->first + node->part->parameter_count;
         i++) {
        varies |= parameter_is_repeated(composer, i, node->axis) &&
                  strstr(bound, composer->parameters[i].name) != NULL;
    }
    if (!varies) {
        return bound;
    }
    buffer_format(&composer->text, "%s(", which);
    open_repeat(composer, node, NULL);
    buffer_format(&composer->text, "%s))", bound);
    return composer_take(composer);
}

static Support repeated_support(Composer *composer, const Node *node) {
    Support support = node->children->support;
    if (!is_entrywise(support.kind)) {
        composer->fault =
            "an `Independent` of simplexes or of special matrices must be the whole draw of a step";
    }
    support.lower = repeated_bound(composer, node, "min", support.lower);
    support.upper = repeated_bound(composer, node, "max", support.upper);
    return support;
}

static Support support_of(Composer *composer, const Node *node) {
    switch (node->part->kind) {
    case COMPOSITION_ROW:
        return row_support(composer, node);
    case COMPOSITION_POINT:
        return point_support(composer, node);
    case COMPOSITION_RESTRICT:
        return restricted_support(composer, node);
    case COMPOSITION_MIXTURE:
        return mixed_support(composer, node);
    case COMPOSITION_TRANSFORM:
        return transformed_support(composer, node);
    case COMPOSITION_REPEAT:
        return repeated_support(composer, node);
    case COMPOSITION_NORMALIZE:
        break;
    }
    return node->children->support;
}

void composer_find_supports(Composer *composer, Node *node) {
    node->is_everywhere = composer_is_real(composer) && !node->part->has_atoms &&
                          node->part->kind != COMPOSITION_TRANSFORM;
    for (size_t i = 0; i < node->part->part_count; i++) {
        composer_find_supports(composer, &node->children[i]);
        node->is_everywhere &= node->children[i].is_everywhere;
    }
    node->support = support_of(composer, node);
    node->is_everywhere &= node->support.lower == NULL && node->support.upper == NULL;
}

void write_within(Composer *composer, Support support) {
    if (support.lower != NULL) {
        buffer_format(&composer->text, "x %s %s", support.lower_open ? ">" : ">=", support.lower);
    }
    composer_add(composer, support.lower != NULL && support.upper != NULL ? " && " : "");
    if (support.upper != NULL) {
        buffer_format(&composer->text, "x %s %s", support.upper_open ? "<" : "<=", support.upper);
    }
}

// A point strictly inside an interval, or the first of a range of counts.
static void write_interior(Composer *composer, Support support) {
    Buffer *out = &composer->text;
    const char *lower = support.lower;
    const char *upper = support.upper;
    if (lower == NULL && upper == NULL) {
        buffer_add(out, "0");
    } else if (support.kind == SUPPORT_COUNT) {
        buffer_format(out, "int(%s)", lower != NULL ? lower : upper);
    } else if (strstr(lower != NULL ? lower : "", "inf") != NULL ||
               strstr(upper != NULL ? upper : "", "inf") != NULL) {
        buffer_format(
            out,
            "(least = %s; most = %s; first = select(least > -inf, least, min(most, 1) - 2);"
            "(first + select(most < inf, most, first + 2)) / 2)",
            lower != NULL ? lower : "-inf", upper != NULL ? upper : "inf");
    } else if (lower != NULL && upper != NULL) {
        buffer_format(out, "(%s + %s) / 2", lower, upper);
    } else {
        buffer_format(out, lower != NULL ? "%s + 1" : "%s - 1", lower != NULL ? lower : upper);
    }
}

void write_guard(Composer *composer, Support tested, Support whole) {
    composer_add(composer, "inside = ");
    write_within(composer, tested);
    composer_add(composer, "; x = select(inside, x, ");
    write_interior(composer, whole);
    composer_add(composer, "); ");
}
