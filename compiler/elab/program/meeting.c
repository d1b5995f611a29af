// How a free name takes its shape from the operand that it is combined with. One walk, children
// first, keeps a stack of the untyped names that reach the top of the expression just left.
#include "elab/program/host.h"

typedef struct {
    Arena *arena;
    VECTOR(Name *) reaching;
    bool has_untyped;
} Walk;

static Plate longer(Plate left, Plate right) {
    if (right.axes.rank != left.axes.rank) {
        return right.axes.rank > left.axes.rank ? right : left;
    }
    return right.rank_beyond > left.rank_beyond ? right : left;
}

static Plate without_last_axis(Plate plate) {
    if (plate.rank_beyond > 0) {
        plate.rank_beyond--;
    } else if (plate.axes.rank > 0) {
        plate.axes.rank--;
    }
    return plate;
}

static void meet(Walk *walk, size_t first, size_t end, Plate other) {
    for (size_t i = first; other.axes.rank > 0 && i < end; i++) {
        Name *name = walk->reaching.items[i];
        if (name->plate.axes.rank == 0) {
            name->plate.axes = other.axes;
        }
    }
}

static Plate walk_value(Walk *walk, const Expression *value);

static Plate walk_binary(Walk *walk, const Expression *value) {
    size_t first = walk->reaching.count;
    Plate left = walk_value(walk, value->operands.items[0]);
    size_t middle = walk->reaching.count;
    Plate right = walk_value(walk, value->operands.items[1]);
    meet(walk, first, middle, right);
    meet(walk, middle, walk->reaching.count, left);
    // The names on one side may still meet a plate further out, unless they just met one.
    if (left.axes.rank > 0 && right.axes.rank > 0) {
        walk->reaching.count = first;
    } else if (left.axes.rank > 0) {
        walk->reaching.count = middle;
    } else if (right.axes.rank > 0) {
        for (size_t i = middle; i < walk->reaching.count; i++) {
            walk->reaching.items[first + i - middle] = walk->reaching.items[i];
        }
        walk->reaching.count -= middle - first;
    }
    return longer(left, right);
}

static Plate walk_builtin(Walk *walk, const Expression *value) {
    size_t first = walk->reaching.count;
    Plate longest = {0};
    Plate leading = {0};
    Plate last = {0};
    for (size_t i = 0; i < value->operands.count; i++) {
        last = walk_value(walk, value->operands.items[i]);
        leading = i == 0 ? last : leading;
        longest = longer(longest, last);
    }
    Primitive primitive = PRIMITIVE_LOGSUMEXP;
    primitive_find(value->spelling, value->operands.count, ELEMENT_REAL, &primitive);
    PrimitiveForm form = primitive_info(primitive)->form;
    if (form != FORM_REDUCTION && form != FORM_SPECIAL) {
        return longest;
    }
    walk->reaching.count = first;
    if (primitive == PRIMITIVE_LOG_PROB || primitive == PRIMITIVE_LOG_MASS) {
        return (Plate){0};
    }
    if (primitive == PRIMITIVE_CHOLESKY) {
        return leading;
    }
    Plate plate = without_last_axis(leading);
    bool gains_axis = primitive == PRIMITIVE_MATMUL ? last.axes.rank + last.rank_beyond == 2
                                                    : form == FORM_SPECIAL;
    plate.rank_beyond += gains_axis;
    return plate;
}

static Plate walk_value(Walk *walk, const Expression *value) {
    if (value->kind == EXPRESSION_NAME) {
        if (host_is_untyped(value->name) && value->name->plate.axes.rank == 0) {
            VECTOR_PUSH(walk->arena, &walk->reaching, value->name);
            walk->has_untyped = true;
        }
        return value->name->plate;
    }
    if (value->kind == EXPRESSION_OPERATOR) {
        return value->operands.count == 2 ? walk_binary(walk, value)
                                          : walk_value(walk, value->operands.items[0]);
    }
    if (value->kind == EXPRESSION_BUILTIN) {
        return walk_builtin(walk, value);
    }
    if (value->kind == EXPRESSION_LET) {
        value->name->plate = walk_value(walk, value->operands.items[0]);
        return walk_value(walk, value->operands.items[1]);
    }
    size_t first = walk->reaching.count;
    for (size_t i = 0; i < value->operands.count; i++) {
        walk_value(walk, value->operands.items[i]);
    }
    walk->reaching.count = first;
    return (Plate){0};
}

Plate host_meet(Program *program, const Expression *value, bool *has_untyped) {
    Walk walk = {.arena = program->arena};
    Plate plate = walk_value(&walk, value);
    *has_untyped = walk.has_untyped;
    return plate;
}
