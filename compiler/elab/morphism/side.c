// Domains and codomains. Discrete objects are told apart by name, and continuous ones by width.
#include "base/limits.h"
#include "elab/morphism/checker.h"

Side side_of(const Object *object) {
    return (Side){object->factors.items, object->factors.count};
}

bool side_resolve(Declarations *declarations, const Map *statics, const Syntax *syntax,
                  Side *side) {
    const Object *object = object_resolve(declarations, statics, syntax);
    if (object != NULL) {
        *side = side_of(object);
    }
    return object != NULL;
}

bool side_resolve_discrete(Declarations *declarations, const Syntax *syntax, const char *owner,
                           Side *side) {
    if (!side_resolve(declarations, &(Map){0}, syntax, side)) {
        return false;
    }
    if (!side_is_discrete(*side)) {
        diagnose_error(declarations->diagnostics, syntax->span, "morphism-side",
                       "%s needs finite objects, but this is `%s`", owner,
                       side_text(declarations->arena, *side));
    }
    return side_is_discrete(*side);
}

Side side_slice(Side side, size_t start, size_t end) {
    return start < end ? (Side){side.items + start, end - start} : (Side){0};
}

Side side_join(Arena *arena, Side first, Side second) {
    size_t count = first.count + second.count;
    const Object **items = ARENA_ARRAY(arena, const Object *, count);
    for (size_t i = 0; i < count; i++) {
        items[i] = i < first.count ? first.items[i] : second.items[i - first.count];
    }
    return (Side){items, count};
}

bool side_append(Declarations *declarations, Span span, Side *side, Side more) {
    if (side->count + more.count > LIMIT_FACTORS) {
        diagnose_error(declarations->diagnostics, span, "product-limit",
                       "a side of a morphism may have at most %d factors", LIMIT_FACTORS);
        return false;
    }
    *side = side_join(declarations->arena, *side, more);
    return true;
}

static bool is_continuous(const Object *factor) {
    return factor->kind == OBJECT_REAL || factor->kind == OBJECT_SPACE;
}

static bool all_are(Side side, bool (*test)(const Object *)) {
    for (size_t i = 0; i < side.count; i++) {
        if (!test(side.items[i])) {
            return false;
        }
    }
    return true;
}

bool side_is_discrete(Side side) {
    return all_are(side, object_is_discrete);
}

bool side_is_continuous(Side side) {
    return all_are(side, is_continuous);
}

// Where neither has a name to go by, the extent decides.
static bool is_same(const Object *left, const Object *right) {
    bool is_nameless = (left->name == NULL && right->name == NULL) || is_continuous(left);
    return left == right || (is_nameless && left->kind == right->kind && left->axis != NULL &&
                             qiec_axis_same_extent(left->axis, right->axis));
}

bool side_has(Side side, const Object *factor) {
    for (size_t i = 0; i < side.count; i++) {
        if (is_same(side.items[i], factor)) {
            return true;
        }
    }
    return false;
}

bool side_equal(Side left, Side right) {
    bool equal = left.count == right.count;
    for (size_t i = 0; equal && i < left.count; i++) {
        equal = is_same(left.items[i], right.items[i]);
    }
    return equal;
}

static int64_t extent_of(const Object *factor) {
    return factor->axis != NULL ? factor->axis->size : 0;
}

int64_t side_size(Side side) {
    int64_t size = 1;
    for (size_t i = 0; i < side.count; i++) {
        if (__builtin_mul_overflow(size, extent_of(side.items[i]), &size)) {
            return 0;
        }
    }
    return size;
}

int64_t side_element_count(Side side) {
    int64_t count = 1;
    for (size_t i = 0; i < side.count; i++) {
        if (__builtin_mul_overflow(count, object_size(side.items[i]), &count)) {
            return 0;
        }
    }
    return count;
}

int64_t side_width(Side side) {
    int64_t width = 0;
    for (size_t i = 0; i < side.count; i++) {
        int64_t extent = extent_of(side.items[i]);
        if (extent == 0 || __builtin_add_overflow(width, extent, &width)) {
            return 0;
        }
    }
    return width;
}

// The continuous factors that a side starts with, or else its first factor.
static Side first_run(Side side) {
    size_t end = 1;
    while (end < side.count && is_continuous(side.items[0]) && is_continuous(side.items[end])) {
        end++;
    }
    return side_slice(side, 0, end);
}

static bool runs_fit(Side left, Side right) {
    return side_equal(left, right) ||
           (side_is_continuous(left) && side_is_continuous(right) && side_width(left) > 0 &&
            side_width(left) == side_width(right));
}

bool side_fits(Side left, Side right) {
    while (left.count > 0 && right.count > 0) {
        Side left_run = first_run(left);
        Side right_run = first_run(right);
        if (!runs_fit(left_run, right_run)) {
            return false;
        }
        left = side_slice(left, left_run.count, left.count);
        right = side_slice(right, right_run.count, right.count);
    }
    return left.count == right.count;
}

bool side_sizes_agree(Side left, Side right) {
    return side_size(left) == 0 || side_size(right) == 0 || side_size(left) == side_size(right);
}

// Sums may share their parts, so only the outermost is written out.
static const char *summand_text(Arena *arena, const Object *summand) {
    Side side = side_of(summand);
    bool has_sum = false;
    for (size_t i = 0; i < side.count; i++) {
        has_sum |= side.items[i]->name == NULL && side.items[i]->left != NULL;
    }
    return has_sum ? "..." : side_text(arena, side);
}

static const char *factor_text(Arena *arena, const Object *factor) {
    if (factor->name == NULL && factor->left != NULL) {
        return text_format(arena, "(%s + %s)", summand_text(arena, factor->left),
                           summand_text(arena, factor->right));
    }
    if (factor->name != NULL || factor->axis == NULL) {
        return factor->name != NULL ? factor->name : "(...)";
    }
    const char *keyword = factor->kind == OBJECT_FINITE ? "FinSet"
                          : factor->kind == OBJECT_REAL ? "Real"
                                                        : "Space";
    return text_format(arena, "%s %s", keyword, qiec_axis_text(arena, factor->axis));
}

const char *side_text(Arena *arena, Side side) {
    Buffer out = {.arena = arena};
    for (size_t i = 0; i < side.count; i++) {
        buffer_format(&out, "%s%s", i > 0 ? " * " : "", factor_text(arena, side.items[i]));
    }
    return side.count > 0 ? buffer_text(&out) : "1";
}

const char *arrow_text(Arena *arena, Side domain, Side codomain) {
    return text_format(arena, "%s -> %s", side_text(arena, domain), side_text(arena, codomain));
}
