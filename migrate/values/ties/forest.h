// The sets of axes, indices and codes that a model runs together.
#pragma once

#include "migrate/values/ties.h"

// An axis, an index or a set of codes, in a union-find forest. The rest holds at a root.
typedef struct Node {
    struct Node *parent;
    const Span *positional_use;
    bool is_axis;
    QiecAxes objects; // the named axes and the products in its set, once all is tied
} Node;

// Says that the order along an axis is part of a value.
typedef struct {
    const char *reason;
    Node *between; // for cutpoints, the classes that they part; else NULL
    bool is_triangle;
} Order;

typedef struct {
    Node *axes;
    Order *orders; // one for each axis
    Node codes;
} Variable;

// `whole / stride % size`, or one term of `part * size + part`. A size of 0 is that of the rest.
typedef struct {
    Node *whole, *part;
    int64_t stride, size;
    const Span *span;
} Digit;

struct Ties {
    Arena *arena;
    Variable *variables; // by id
    Node *indices;       // by id
    Map by_object;
    QiecAxes objects;
    VECTOR(Digit) digits;
    const Span *span;     // of the statement in hand
    const IrIndex *visit; // of the scan around it
};

static inline Node *root_of(Node *node) {
    while (node->parent != NULL) {
        node->parent = node->parent->parent != NULL ? node->parent->parent : node->parent;
        node = node->parent;
    }
    return node;
}

// In these three NULL stands for a value that is no Int.
static inline Node *tie(Node *left, Node *right) {
    if (left == NULL || right == NULL) {
        return left != NULL ? left : right;
    }
    left = root_of(left);
    right = root_of(right);
    if (left != right) {
        right->parent = left;
        left->is_axis |= right->is_axis;
        left->positional_use =
            left->positional_use != NULL ? left->positional_use : right->positional_use;
    }
    return left;
}

static inline Node *pin_at(Node *node, const Span *span) {
    if (node != NULL && root_of(node)->positional_use == NULL) {
        root_of(node)->positional_use = span;
    }
    return node;
}

static inline Node *pin(const Ties *ties, Node *node) {
    return pin_at(node, ties->span);
}

static inline bool are_unequal(const QiecAxis *left, const QiecAxis *right) {
    return left != NULL && left->size > 0 && right->size > 0 && left->size != right->size;
}

// forest.c. Each is made, and tied to its objects, when it is first asked for.

// NULL for an axis that is only a size.
Node *forest_object(Ties *ties, const QiecAxis *axis);
Variable *forest_variable(Ties *ties, const IrVariable *variable);
Node *forest_axis(Ties *ties, const IrVariable *variable, size_t axis);
// NULL unless it is an Int.
Node *forest_codes(Ties *ties, const IrVariable *variable);
Node *forest_index(Ties *ties, const IrIndex *index);

// trace.c: ties all that the statements run together.
void ties_trace(Ties *ties, const IrBlock *block);

// orders.c

// Gives the order to the axes that the array reads along its own indices.
void ties_order_array(Ties *ties, const IrExpression *array, Order order);
// From a let back to what it is made of.
void ties_order_definition(Ties *ties, const IrStatement *statement);
