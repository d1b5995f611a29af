// A made-up axis is solved by overwriting it, so every type that holds it is solved at once.
#include "elab/program/extent.h"

struct OpenAxis {
    QiecExtent extent;
    // The made-up axes that stand for it. Empty if the source names it, or once it is solved.
    VECTOR(QiecAxis *) copies;
    bool is_solved, is_time;
};

static OpenAxis *find_open(const Program *program, const QiecAxis *axis) {
    return axis->binder != NULL ? map_get(&program->open_axes_by_binder, axis->binder) : NULL;
}

static OpenAxis *add_open(Program *program, const QiecAxis *axis) {
    OpenAxis *open = ARENA_MAKE(program->arena, OpenAxis, .extent.axis = axis);
    map_put(program->arena, &program->open_axes_by_binder, axis->binder, open);
    VECTOR_PUSH(program->arena, &program->open_axes, open);
    return open;
}

const QiecAxis *extent_use(Program *program, const QiecAxis *axis) {
    if (axis == NULL || axis->size > 0) {
        return axis;
    }
    extent_use_all(program, axis->factors);
    if (axis->binder != NULL && find_open(program, axis) == NULL) {
        // `object Copy : FinSet Row` borrows its extent, and the binder is the lender.
        bool borrows = !text_equal(axis->name, axis->binder);
        add_open(program, borrows ? ARENA_MAKE(program->arena, QiecAxis, .name = axis->binder,
                                               .binder = axis->binder)
                                  : axis);
    }
    return axis;
}

QiecShape extent_use_all(Program *program, QiecShape axes) {
    for (size_t i = 0; i < axes.rank; i++) {
        extent_use(program, axes.items[i]);
    }
    return axes;
}

const QiecAxis *extent_make_up(Program *program, const char *binder) {
    while (map_get(&program->open_axes_by_binder, binder) != NULL ||
           map_get(&program->declarations->objects, binder) != NULL) {
        binder = text_format(program->arena, "%s_", binder);
    }
    QiecAxis *axis = ARENA_MAKE(program->arena, QiecAxis, .name = binder, .binder = binder);
    OpenAxis *open = add_open(program, axis);
    VECTOR_PUSH(program->arena, &open->copies, axis);
    return axis;
}

static size_t copy_count(const Program *program, const QiecAxis *axis) {
    const OpenAxis *open = find_open(program, axis);
    return open != NULL ? open->copies.count : 0;
}

bool extent_is_solvable(const Program *program, const QiecAxis *axis) {
    return copy_count(program, axis) > 0 && !find_open(program, axis)->is_time;
}

void extent_note_time(Program *program, const QiecAxis *axis) {
    OpenAxis *open = find_open(program, axis);
    if (open != NULL) {
        open->is_time = true;
    }
}

Map extent_list_times(const Program *program) {
    Map times = {0};
    VECTOR_EACH (open, &program->open_axes) {
        if ((*open)->is_time && !(*open)->is_solved) {
            map_put(program->arena, &times, (*open)->extent.axis->binder, *open);
        }
    }
    return times;
}

static void solve(Program *program, OpenAxis *open, const QiecAxis *answer) {
    OpenAxis *heir = find_open(program, answer);
    bool inherits_copies = copy_count(program, answer) > 0;
    VECTOR_EACH (copy, &open->copies) {
        **copy = *answer;
        if (inherits_copies) {
            VECTOR_PUSH(program->arena, &heir->copies, *copy);
        }
    }
    VECTOR_EACH (input, &open->extent.indexed_by) {
        extent_note_index(program, answer, *input);
    }
    if (open->is_time) {
        extent_note_time(program, answer);
    }
    open->copies.count = 0;
    open->is_solved = true;
}

bool extent_unify(Program *program, const QiecAxis *left, const QiecAxis *right) {
    if (qiec_axis_same_extent(left, right)) {
        return true;
    }
    size_t left_copies = copy_count(program, left);
    size_t right_copies = copy_count(program, right);
    // Of two that can be solved, the one with fewer copies is, which keeps the work near linear.
    bool prefers_right = extent_is_solvable(program, left) == extent_is_solvable(program, right)
                             ? right_copies <= left_copies
                             : extent_is_solvable(program, right);
    if (right_copies > 0 && (left_copies == 0 || prefers_right)) {
        solve(program, find_open(program, right), left);
    } else if (left_copies > 0) {
        solve(program, find_open(program, left), right);
    }
    return left_copies + right_copies > 0;
}

bool extent_unify_types(Program *program, const QiecType *left, const QiecType *right) {
    if (left->element == right->element && left->shape.rank == right->shape.rank) {
        for (size_t i = 0; i < left->shape.rank; i++) {
            extent_unify(program, left->shape.items[i], right->shape.items[i]);
        }
    }
    return qiec_type_equal(left, right);
}

void extent_note_index(Program *program, const QiecAxis *axis, const QiecVariable *input) {
    OpenAxis *open = find_open(program, axis);
    if (open != NULL) {
        const Name *whole = name_whole(program->names_by_slot.items[input->slot]);
        VECTOR_PUSH(program->arena, &open->extent.indexed_by, whole->variable);
    }
}

void extent_finish(Program *program) {
    // For each slot, the last axis that listed it, so that none lists it twice.
    const OpenAxis **listed_by =
        ARENA_ARRAY(program->arena, const OpenAxis *, program->builder->slot_count);
    VECTOR_EACH (open, &program->open_axes) {
        if ((*open)->is_solved) {
            continue;
        }
        QiecExtent extent = {.axis = (*open)->extent.axis};
        VECTOR_EACH (input, &(*open)->extent.indexed_by) {
            if (listed_by[(*input)->slot] != *open) {
                listed_by[(*input)->slot] = *open;
                VECTOR_PUSH(program->arena, &extent.indexed_by, *input);
            }
        }
        VECTOR_PUSH(program->arena, &program->computation->extents, extent);
    }
}
