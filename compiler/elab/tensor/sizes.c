// Open sizes. Where a tensor is read at other sides than its own, one size is stated in terms of
// the others, so that data of the wrong shape is refused by name before anything is computed.
#include "base/limits.h"
#include "elab/tensor/plan.h"

// A number of elements: `known`, times each of the open sizes.
typedef struct {
    int64_t known;
    QiecAxes open;
} Size;

static bool multiply_by_axis(Plan *plan, const QiecAxis *whole, Span span, Size *size) {
    QiecAxes pending = {0};
    VECTOR_PUSH(plan->arena, &pending, whole);
    while (pending.count > 0) {
        const QiecAxis *axis = pending.items[--pending.count];
        const QiecAxis *solved = axis->binder != NULL ? map_get(&plan->solved, axis->binder) : NULL;
        if (solved != NULL) {
            VECTOR_PUSH(plan->arena, &pending, solved);
        } else if (axis->binder != NULL) {
            VECTOR_PUSH(plan->arena, &size->open, axis);
        }
        for (size_t i = axis->size == 0 ? axis->factors.rank : 0; i-- > 0;) {
            VECTOR_PUSH(plan->arena, &pending, axis->factors.items[i]);
        }
        if (size->open.count > LIMIT_FACTORS ||
            (axis->size > 0 && __builtin_mul_overflow(size->known, axis->size, &size->known))) {
            diagnose_error(plan->diagnostics, span, "object-size",
                           "the size of a side must fit 64 bits, and have at most %d open factors",
                           LIMIT_FACTORS);
            return false;
        }
        if (solved != NULL && !plan_spend(plan, 1)) {
            return false;
        }
    }
    return true;
}

static bool measure(Plan *plan, Side side, Span span, Size *size) {
    *size = (Size){.known = 1};
    for (size_t i = 0; i < side.count; i++) {
        const Object *factor = side.items[i];
        if (factor->axis == NULL && factor->size == 0) {
            diagnose_error(plan->diagnostics, span, "tensor-size",
                           "a tensor needs the size of `%s`, but that is made of an open or "
                           "infinite object, or is too large",
                           side_text(plan->arena, side_slice(side, i, i + 1)));
            return false;
        }
        if (!multiply_by_axis(plan,
                              factor->axis != NULL ? factor->axis
                                                   : qiec_axis_unnamed(plan->arena, factor->size),
                              span, size)) {
            return false;
        }
    }
    return true;
}

static const QiecAxis *axis_of(Arena *arena, Size size) {
    if (size.known > 1 || size.open.count == 0) {
        VECTOR_PUSH(arena, &size.open, qiec_axis_unnamed(arena, size.known));
    }
    return qiec_axis_product(arena, (QiecShape){size.open.items, size.open.count});
}

static void cancel(QiecAxes *left, QiecAxes *right) {
    for (size_t i = left->count; i-- > 0;) {
        size_t twin = 0;
        while (twin < right->count &&
               !text_equal(left->items[i]->binder, right->items[twin]->binder)) {
            twin++;
        }
        if (twin < right->count) {
            left->items[i] = left->items[--left->count];
            right->items[twin] = right->items[--right->count];
        }
    }
}

// Whether `size` has one open factor, which it can give in terms of `other`.
static bool isolate(Plan *plan, Size size, Size other) {
    if (size.open.count != 1 || other.known % size.known != 0) {
        return false;
    }
    other.known /= size.known;
    map_put(plan->arena, &plan->solved, size.open.items[0]->binder, axis_of(plan->arena, other));
    return true;
}

// Whether no values of its open sizes make `size` the same as `other`.
static bool cannot_reach(Size size, Size other) {
    return other.open.count == 0 && other.known % size.known != 0;
}

typedef enum { EQUATION_HOLDS, EQUATION_WAITS, EQUATION_FAILS } Outcome;

static Outcome solve(Plan *plan, const SizeEquation *equation) {
    Size given;
    Size wanted;
    if (!measure(plan, equation->given, equation->span, &given) ||
        !measure(plan, equation->wanted, equation->span, &wanted)) {
        return EQUATION_FAILS;
    }
    cancel(&given.open, &wanted.open);
    if (cannot_reach(given, wanted) || cannot_reach(wanted, given)) {
        diagnose_error(plan->diagnostics, equation->span, "morphism-size",
                       "`%s` is read as `%s` here, but they cannot have one size",
                       side_text(plan->arena, equation->given),
                       side_text(plan->arena, equation->wanted));
        return EQUATION_FAILS;
    }
    return given.open.count + wanted.open.count == 0 || isolate(plan, given, wanted) ||
                   isolate(plan, wanted, given)
               ? EQUATION_HOLDS
               : EQUATION_WAITS;
}

// When nothing else says how a prior's data is laid out, it is a vector.
static bool assume_vector(Plan *plan) {
    VECTOR_EACH (equation, &plan->equations) {
        const char *binder = equation->columns != NULL ? equation->columns->axis->binder : NULL;
        if (binder != NULL && map_get(&plan->solved, binder) == NULL) {
            map_put(plan->arena, &plan->solved, binder, qiec_axis_unnamed(plan->arena, 1));
            return true;
        }
    }
    return false;
}

bool sizes_solve(Plan *plan) {
    while (plan->equations.count > 0) {
        size_t waiting = 0;
        VECTOR_EACH (equation, &plan->equations) {
            Outcome outcome = solve(plan, equation);
            if (outcome == EQUATION_FAILS || (outcome == EQUATION_WAITS && !plan_spend(plan, 1))) {
                return false;
            }
            if (outcome == EQUATION_WAITS) {
                plan->equations.items[waiting++] = *equation;
            }
        }
        bool is_stuck = waiting == plan->equations.count;
        plan->equations.count = waiting;
        if (is_stuck && !assume_vector(plan)) {
            const SizeEquation *first = plan->equations.items;
            diagnose_error(plan->diagnostics, first->span, "tensor-size",
                           "`%s` is read as `%s` here, which fixes none of their open sizes; give "
                           "one a number",
                           side_text(plan->arena, first->given),
                           side_text(plan->arena, first->wanted));
            return false;
        }
    }
    return true;
}

bool sizes_of_side(Plan *plan, Side side, Span span, QiecShape *shape) {
    Arena *arena = plan->arena;
    const QiecAxis **axes = ARENA_ARRAY(arena, const QiecAxis *, side.count);
    for (size_t i = 0; i < side.count; i++) {
        axes[i] = side.items[i]->axis;
        if (axes[i] != NULL && axes[i]->size > 0) {
            continue;
        }
        Size size;
        if (!measure(plan, side_slice(side, i, i + 1), span, &size)) {
            return false;
        }
        VECTOR_EACH (open, &size.open) {
            if (map_get(&plan->open_by_binder, (*open)->binder) == NULL) {
                map_put(arena, &plan->open_by_binder, (*open)->binder, *open);
                VECTOR_PUSH(arena, &plan->open, *open);
            }
        }
        QiecAxis *named = arena_copy(arena, axis_of(arena, size), 1, sizeof *named);
        if (named->binder == NULL) {
            named->name = axes[i] != NULL ? axes[i]->name : side.items[i]->name;
        }
        axes[i] = named;
    }
    *shape = (QiecShape){axes, side.count};
    return true;
}
