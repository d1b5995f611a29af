#include "migrate/values/ties.h"

#include <ctype.h>
#include <string.h>

#include "ir/expression.h"

// Their densities stay the same when the entries of the draw and of the parameters move together.
static const char SYMMETRIC_FAMILIES[] =
    "Categorical Dirichlet DirichletMultinomial InverseWishart LowRankMVN MatrixNormal "
    "MixtureNormal Multinomial MultivariateNormal MultivariateStudentT OneHotCategorical "
    "RelaxedOneHotCategorical Wishart";

typedef VECTOR(const QiecAxis *) Axes;

// An axis, an index or a set of codes, in a union-find forest. The rest holds at a root.
typedef struct Node {
    struct Node *parent;
    const Span *positional_use;
    bool is_axis;
    Axes objects; // the named axes and the products in its set, once all is tied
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
    Axes objects;
    VECTOR(Digit) digits;
    const Span *span;     // of the statement in hand
    const IrIndex *visit; // of the scan around it
};

// Sets

static Node *root_of(Node *node) {
    while (node->parent != NULL) {
        node->parent = node->parent->parent != NULL ? node->parent->parent : node->parent;
        node = node->parent;
    }
    return node;
}

// In these NULL stands for a value that is no Int.
static Node *tie(Node *left, Node *right) {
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

static Node *pin_at(Node *node, const Span *span) {
    if (node != NULL && root_of(node)->positional_use == NULL) {
        root_of(node)->positional_use = span;
    }
    return node;
}

static Node *pin(const Ties *ties, Node *node) {
    return pin_at(node, ties->span);
}

static bool are_unequal(const QiecAxis *left, const QiecAxis *right) {
    return left != NULL && left->size > 0 && right->size > 0 && left->size != right->size;
}

// NULL for an axis that is only a size.
static Node *object_node(Ties *ties, const QiecAxis *axis) {
    if (axis == NULL || (axis->name == NULL && axis->binder == NULL && axis->factors.rank == 0)) {
        return NULL;
    }
    const char *key = qiec_axis_text(ties->arena, axis);
    Node *node = map_get(&ties->by_object, key);
    if (node == NULL) {
        node = ARENA_MAKE(ties->arena, Node, .is_axis = true);
        map_put(ties->arena, &ties->by_object, key, node);
        VECTOR_PUSH(ties->arena, &ties->objects, axis);
        for (size_t i = 0; i < axis->factors.rank; i++) {
            object_node(ties, axis->factors.items[i]);
        }
    }
    return node;
}

static Variable *variable_of(Ties *ties, const IrVariable *variable) {
    Variable *known = &ties->variables[variable->id];
    if (known->axes == NULL) {
        known->axes = ARENA_ARRAY(ties->arena, Node, variable->shape.rank);
        known->orders = ARENA_ARRAY(ties->arena, Order, variable->shape.rank);
        for (size_t i = 0; i < variable->shape.rank; i++) {
            known->axes[i].is_axis = true;
            tie(&known->axes[i], object_node(ties, variable->shape.items[i]));
        }
    }
    return known;
}

static Node *axis_node(Ties *ties, const IrVariable *variable, size_t axis) {
    return &variable_of(ties, variable)->axes[axis];
}

static Node *codes_node(Ties *ties, const IrVariable *variable) {
    return variable->element == ELEMENT_INT ? &variable_of(ties, variable)->codes : NULL;
}

static Node *index_node(Ties *ties, const IrIndex *index) {
    Node *node = &ties->indices[index->id];
    if (!node->is_axis) {
        node->is_axis = true;
        tie(node, object_node(ties, index->axis));
    }
    return node;
}

// Orders

typedef struct {
    Ties *ties;
    IrIndices along;
    Order order;
} Ordering;

static size_t subscript_along(const IrExpression *read, const IrIndex *index) {
    size_t axis = 0;
    int64_t offset;
    while (axis < read->operands.count &&
           ir_running_index(ir_split_offset(read->operands.items[axis], &offset)) != index) {
        axis++;
    }
    return axis;
}

// In `scale[i] * factor[i, j]` only the factor is a triangle.
static bool order_read(const IrExpression *read, void *context) {
    const Ordering *ordering = context;
    size_t found = 0;
    for (size_t i = 0; read->kind == IR_READ && i < ordering->along.count; i++) {
        found += subscript_along(read, ordering->along.items[i]) < read->operands.count;
    }
    if (found < (ordering->order.is_triangle ? 2 : 1)) {
        return true;
    }
    for (size_t i = 0; i < ordering->along.count; i++) {
        size_t axis = subscript_along(read, ordering->along.items[i]);
        Order *orders = variable_of(ordering->ties, read->variable)->orders;
        if (axis < read->operands.count && orders[axis].between == NULL) {
            orders[axis] = ordering->order;
        }
    }
    return true;
}

static void order_array(Ties *ties, const IrExpression *array, Order order) {
    ir_walk(ir_array_body(array), order_read, &(Ordering){ties, ir_array_indices(array), order});
}

// From a let back to what it is made of.
static void order_definition(Ties *ties, const IrStatement *statement) {
    const Order *orders = variable_of(ties, statement->variable)->orders;
    size_t rank = statement->variable->shape.rank;
    for (size_t i = 0; statement->kind == IR_DEFINE && i < rank; i++) {
        if (orders[i].reason != NULL) {
            size_t end = orders[i].is_triangle ? rank : i + 1;
            ir_walk(statement->value, order_read,
                    &(Ordering){ties, ir_indices_slice(statement->indices, i, end), orders[i]});
        }
    }
    // A matrix has a Cholesky factor in any order of its levels.
    if (statement->kind == IR_TRANSFORM && statement->primitive != PRIMITIVE_CHOLESKY &&
        orders[rank - 1].reason != NULL) {
        for (size_t i = 0; i < statement->values.count; i++) {
            order_array(ties, statement->values.items[i], orders[rank - 1]);
        }
    }
}

// Expressions

static Node *trace(Ties *ties, const IrExpression *expression);

// A constant second operand of that primitive, or 0.
static int64_t constant_of(const IrExpression *expression, Primitive primitive) {
    const IrExpression *right =
        ir_applies(expression, primitive) ? expression->operands.items[1] : NULL;
    bool is_whole = right != NULL && right->kind == IR_CONSTANT && right->element == ELEMENT_INT;
    return is_whole && right->constant.integer > 0 ? right->constant.integer : 0;
}

static void add_digit(Ties *ties, Node *whole, Node *part, int64_t stride, int64_t size) {
    VECTOR_PUSH(ties->arena, &ties->digits, (Digit){whole, part, stride, size, ties->span});
}

static int64_t joined_size(const IrExpression *expression) {
    return ir_applies(expression, PRIMITIVE_ADD)
               ? constant_of(expression->operands.items[0], PRIMITIVE_MULTIPLY)
               : 0;
}

// Arithmetic that may join the positions of a product's factors, or take one out. Else NULL.
static Node *trace_digits(Ties *ties, const IrExpression *expression) {
    int64_t size = constant_of(expression, PRIMITIVE_REMAINDER);
    const IrExpression *rest = size > 0 ? expression->operands.items[0] : expression;
    int64_t stride = constant_of(rest, PRIMITIVE_QUOTIENT);
    if (size == 0 && stride == 0 && joined_size(expression) == 0) {
        return NULL;
    }
    Node *node = ARENA_NEW(ties->arena, Node);
    if (size > 0 || stride > 0) {
        Node *whole = trace(ties, stride > 0 ? rest->operands.items[0] : rest);
        add_digit(ties, whole, node, stride > 0 ? stride : 1, size);
        return node;
    }
    for (stride = 1; (size = joined_size(rest)) > 0 && size <= INT64_MAX / stride; stride *= size) {
        add_digit(ties, node, trace(ties, rest->operands.items[1]), stride, size);
        rest = rest->operands.items[0]->operands.items[0];
    }
    add_digit(ties, node, trace(ties, rest), stride, 0);
    return node;
}

static Node *number_node(const Ties *ties, const IrExpression *expression) {
    return expression->element == ELEMENT_INT ? pin(ties, ARENA_NEW(ties->arena, Node)) : NULL;
}

static Node *trace_application(Ties *ties, const IrExpression *applied) {
    const IrExpression *const *operands = applied->operands.items;
    if (applied->primitive == PRIMITIVE_SELECT) {
        trace(ties, operands[0]);
        return tie(trace(ties, operands[1]), trace(ties, operands[2]));
    }
    if (applied->primitive == PRIMITIVE_EQUAL || applied->primitive == PRIMITIVE_NOT_EQUAL) {
        tie(trace(ties, operands[0]), trace(ties, operands[1]));
        return NULL;
    }
    Node *joined = applied->element == ELEMENT_INT ? trace_digits(ties, applied) : NULL;
    for (size_t i = 0; joined == NULL && i < applied->operands.count; i++) {
        pin(ties, trace(ties, operands[i]));
    }
    return joined != NULL ? joined : number_node(ties, applied);
}

static Node *trace_read(Ties *ties, const IrExpression *read) {
    for (size_t i = 0; i < read->operands.count; i++) {
        const IrExpression *subscript = read->operands.items[i];
        Node *axis = tie(axis_node(ties, read->variable, i), trace(ties, subscript));
        // A window at the start of an axis has no offset to show for it.
        if (subscript->kind == IR_INDEX &&
            are_unequal(subscript->index->axis, read->variable->shape.items[i])) {
            pin(ties, axis);
        }
    }
    return codes_node(ties, read->variable);
}

typedef struct {
    char letter;
    Node *node;
} Lettered;

// The axes of one use of a family, by their letters.
typedef struct {
    VECTOR(Lettered) axes;
    bool is_symmetric;
} Letters;

static Node *letter_node(const Ties *ties, Letters *letters, char letter) {
    Node *node = NULL;
    VECTOR_EACH (axis, &letters->axes) {
        node = axis->letter == letter ? axis->node : node;
    }
    if (node == NULL) {
        node = ARENA_NEW(ties->arena, Node);
        VECTOR_PUSH(ties->arena, &letters->axes, (Lettered){letter, node});
    }
    return letters->is_symmetric ? node : pin(ties, node);
}

static Order order_of_parameter(Ties *ties, Letters *letters, const Family *family,
                                const FamilyParameter *parameter) {
    unsigned char first = (unsigned char)parameter->axes[0];
    bool is_triangle = parameter->constraint == CONSTRAINT_LOWER_TRIANGULAR;
    if (!is_triangle && parameter->constraint != CONSTRAINT_INCREASING && !islower(first)) {
        return (Order){0};
    }
    return (Order){
        text_format(ties->arena, "it gives the `%s` of `%s`", parameter->name, family->name),
        islower(first) ? letter_node(ties, letters, (char)toupper(first)) : NULL, is_triangle};
}

static void trace_law(Ties *ties, const IrExpression *law, Letters *letters) {
    const Family *family = law->family;
    letters->is_symmetric =
        family->composed == NULL && text_among(family->name, SYMMETRIC_FAMILIES);
    for (size_t i = 0; i < law->operands.count; i++) {
        const IrExpression *argument = law->operands.items[i];
        const FamilyParameter *parameter = &family->parameters[i];
        Order order = order_of_parameter(ties, letters, family, parameter);
        IrIndices own = ir_array_indices(argument);
        for (size_t j = 0; j < own.count; j++) {
            Node *axis =
                tie(letter_node(ties, letters, parameter->axes[j]), index_node(ties, own.items[j]));
            pin(ties, order.reason != NULL ? axis : NULL);
        }
        pin(ties, trace(ties, ir_array_body(argument)));
        if (order.reason != NULL) {
            order_array(ties, argument, order);
        }
    }
}

static const Order CORRELATION_FACTOR = {"it is a Cholesky factor", .is_triangle = true};

static void tie_outcome(const Ties *ties, Letters *letters, const Family *family, Node *codes) {
    if (family->support.kind == SUPPORT_CLASSES && family->composed == NULL) {
        tie(letter_node(ties, letters, 'K'), codes);
        return;
    }
    // A combinator's classes are those of its parts.
    for (size_t i = 0; codes != NULL && family->composed != NULL && i < family->parameter_count;
         i++) {
        const FamilyParameter *parameter = &family->parameters[i];
        if (parameter->extent == 0 && parameter->axes[0] != '\0' &&
            (parameter->constraint == CONSTRAINT_WEIGHTS ||
             parameter->constraint == CONSTRAINT_LOGITS) &&
            family->support.kind != SUPPORT_COMPOSITION) {
            tie(letter_node(ties, letters, parameter->axes[strlen(parameter->axes) - 1]), codes);
        }
    }
    pin(ties, codes);
}

static void trace_measure(Ties *ties, IrMeasure measure, const IrExpression *law,
                          const IrExpression *point) {
    Letters *letters = &(Letters){0};
    trace_law(ties, law, letters);
    letters->is_symmetric &= measure == MEASURE_LOG_DENSITY;
    IrIndices event = ir_array_indices(point);
    for (size_t i = 0; i < event.count; i++) {
        tie(letter_node(ties, letters, law->family->event[i]), index_node(ties, event.items[i]));
    }
    tie_outcome(ties, letters, law->family, trace(ties, ir_array_body(point)));
    if (law->family->support.kind == SUPPORT_CORRELATION_FACTOR) {
        order_array(ties, point, CORRELATION_FACTOR);
    }
}

// Ties what the expression runs together. For an Int, it gives the set that its value lies in.
static Node *trace(Ties *ties, const IrExpression *expression) {
    const IrExpression *const *operands = expression->operands.items;
    switch (expression->kind) {
    case IR_CONSTANT:
        return number_node(ties, expression);
    case IR_INDEX:
        return index_node(ties, expression->index);
    case IR_READ:
        return trace_read(ties, expression);
    case IR_APPLY:
        return trace_application(ties, expression);
    case IR_REDUCE:
        pin(ties, trace(ties, operands[0]));
        return number_node(ties, expression);
    case IR_ARRAY:
        return trace(ties, operands[0]);
    case IR_MEASURE:
        trace_measure(ties, expression->measure, operands[0], operands[1]);
        return NULL;
    case IR_LAW:
        return NULL;
    }
    return NULL;
}

// Statements

// Ties the indices to the variable's axes from `first` on.
static void tie_indices(Ties *ties, const IrVariable *variable, size_t first, IrIndices indices) {
    for (size_t i = 0; i < indices.count; i++) {
        tie(axis_node(ties, variable, first + i), index_node(ties, indices.items[i]));
    }
}

static void trace_sample(Ties *ties, const IrStatement *sample) {
    const IrVariable *variable = sample->variable;
    const Family *family = sample->law->family;
    Letters *letters = &(Letters){0};
    trace_law(ties, sample->law, letters);
    tie_indices(ties, variable, 0, sample->indices);
    for (size_t i = sample->indices.count; i < variable->shape.rank; i++) {
        tie(axis_node(ties, variable, i),
            letter_node(ties, letters, family->event[i - sample->indices.count]));
        if (family->support.kind == SUPPORT_CORRELATION_FACTOR) {
            variable_of(ties, variable)->orders[i] = CORRELATION_FACTOR;
        }
    }
    tie_outcome(ties, letters, family, codes_node(ties, variable));
}

static void trace_stack(Ties *ties, const IrStatement *stack) {
    const IrVariable *variable = stack->variable;
    size_t listed = variable->shape.rank - stack->indices.count;
    tie_indices(ties, variable, 0, ir_indices_slice(stack->indices, 0, stack->position));
    tie_indices(ties, variable, stack->position + listed,
                ir_indices_slice(stack->indices, stack->position, stack->indices.count));
    bool is_uniform = true;
    for (size_t i = 0; i < stack->values.count; i++) {
        tie(codes_node(ties, variable), trace(ties, stack->values.items[i]));
        is_uniform = is_uniform && ir_equal(stack->values.items[i], stack->values.items[0]);
    }
    for (size_t i = 0; !is_uniform && i < listed; i++) {
        pin(ties, axis_node(ties, variable, stack->position + i));
    }
}

// Also a call, of which nothing is known.
static void trace_transform(Ties *ties, const IrStatement *statement) {
    const IrVariable *variable = statement->variable;
    size_t leading = statement->indices.count;
    Primitive primitive = statement->kind == IR_CALL ? PRIMITIVE_CONCAT : statement->primitive;
    bool is_ordered = primitive == PRIMITIVE_CUMSUM || primitive == PRIMITIVE_SORT ||
                      primitive == PRIMITIVE_CHOLESKY;
    bool keeps_axes = is_ordered || primitive_info(primitive)->form == FORM_ROWWISE;
    bool is_symmetric = keeps_axes && !is_ordered;
    tie_indices(ties, variable, 0, statement->indices);
    for (size_t i = 0; i < statement->values.count; i++) {
        IrIndices own = ir_array_indices(statement->values.items[i]);
        pin(ties, trace(ties, statement->values.items[i]));
        tie_indices(ties, variable, leading, keeps_axes ? own : (IrIndices){0});
        for (size_t j = 0; !is_symmetric && j < own.count; j++) {
            pin(ties, index_node(ties, own.items[j]));
        }
    }
    for (size_t i = leading; !is_symmetric && i < variable->shape.rank; i++) {
        pin(ties, axis_node(ties, variable, i));
        if (is_ordered) {
            variable_of(ties, variable)->orders[i].reason =
                text_format(ties->arena, "it goes with `%s`", primitive_info(primitive)->spelling);
        }
    }
    pin(ties, codes_node(ties, variable));
}

static void trace_block(Ties *ties, const IrBlock *block);

static void trace_fold(Ties *ties, const IrStatement *fold) {
    const IrIndex *outer = ties->visit;
    pin(ties, index_node(ties, fold->indices.items[0]));
    for (size_t i = 0; i < fold->variable->shape.rank; i++) {
        tie(axis_node(ties, fold->variable, i), axis_node(ties, fold->next, i));
    }
    tie(codes_node(ties, fold->variable), codes_node(ties, fold->next));
    ties->visit = fold->indices.items[0];
    trace_block(ties, &fold->body);
    ties->visit = outer;
}

static void trace_statement(Ties *ties, const IrStatement *statement) {
    const IrVariable *variable = statement->variable;
    IrIndices indices = statement->indices;
    ties->span = &statement->span;
    switch (statement->kind) {
    case IR_DEFINE:
    case IR_KEEP:
        if (statement->kind == IR_KEEP) {
            tie(axis_node(ties, variable, 0), index_node(ties, ties->visit));
        }
        tie_indices(ties, variable, statement->kind == IR_KEEP, indices);
        tie(codes_node(ties, variable), trace(ties, statement->value));
        break;
    case IR_STACK:
        trace_stack(ties, statement);
        break;
    case IR_TRANSFORM:
    case IR_CALL:
        trace_transform(ties, statement);
        break;
    case IR_SCATTER:
        tie(axis_node(ties, variable, 0), trace(ties, statement->key));
        tie_indices(ties, variable, 1, ir_indices_slice(indices, 1, indices.count));
        pin(ties, trace(ties, statement->value));
        pin(ties, codes_node(ties, variable));
        break;
    case IR_FOLD:
        trace_fold(ties, statement);
        break;
    case IR_SAMPLE:
        trace_sample(ties, statement);
        break;
    case IR_OBSERVE:
        trace_measure(ties, MEASURE_LOG_DENSITY, statement->law, statement->value);
        break;
    case IR_SCORE:
        trace(ties, statement->value);
        break;
    case IR_BRANCH: // only in a function
    case IR_DRAW:   // only once it is prepared
    case IR_NOTE:   // the score after it says it all
        break;
    }
}

static void trace_block(Ties *ties, const IrBlock *block) {
    VECTOR_EACH (statement, block) {
        trace_statement(ties, statement);
    }
}

// Products

static void list_objects(Ties *ties) {
    VECTOR_EACH (axis, &ties->objects) {
        root_of(object_node(ties, *axis))->objects = (Axes){0};
    }
    VECTOR_EACH (axis, &ties->objects) {
        if ((*axis)->levels.count > 0 || (*axis)->factors.rank > 0) {
            VECTOR_PUSH(ties->arena, &root_of(object_node(ties, *axis))->objects, *axis);
        }
    }
}

static const QiecAxis *factor_of(Digit digit) {
    VECTOR_EACH (product, &root_of(digit.whole)->objects) {
        int64_t stride = 1;
        for (size_t i = (*product)->factors.rank; i-- > 0 && stride > 0;) {
            const QiecAxis *factor = (*product)->factors.items[i];
            if (stride == digit.stride && (digit.size > 0 ? digit.size == factor->size : i == 0)) {
                return factor;
            }
            stride = factor->size <= INT64_MAX / stride ? stride * factor->size : 0;
        }
    }
    return NULL;
}

static void settle_digits(Ties *ties) {
    const QiecAxis **factors = ARENA_ARRAY(ties->arena, const QiecAxis *, ties->digits.count);
    list_objects(ties);
    for (size_t i = 0; i < ties->digits.count; i++) {
        factors[i] = factor_of(ties->digits.items[i]);
    }
    // A position that is joined and never used says nothing.
    for (size_t i = ties->digits.count; i-- > 0;) {
        Digit digit = ties->digits.items[i];
        const Node *whole = root_of(digit.whole);
        if (factors[i] != NULL) {
            tie(digit.part, object_node(ties, factors[i]));
        } else if (whole->is_axis || whole->positional_use != NULL) {
            pin_at(digit.whole, digit.span);
            pin_at(digit.part, digit.span);
        }
    }
    list_objects(ties);
}

// Two objects that are tied are matched by position, and so is a product's factor if the product
// is.
static void pin_objects(Ties *ties, const Span *span) {
    VECTOR_EACH (axis, &ties->objects) {
        Node *node = root_of(object_node(ties, *axis));
        pin_at(node->objects.count > 1 ? node : NULL, span);
        for (size_t i = 0; node->positional_use != NULL && i < (*axis)->factors.rank; i++) {
            pin_at(object_node(ties, (*axis)->factors.items[i]), node->positional_use);
        }
    }
}

Ties *ties_find(Arena *arena, const QiecComputation *entry, const IrModel *model) {
    Ties *ties = ARENA_MAKE(arena, Ties, arena, .span = &entry->span);
    if (model == NULL) {
        return ties;
    }
    ties->variables = ARENA_ARRAY(arena, Variable, model->variable_count);
    ties->indices = ARENA_ARRAY(arena, Node, model->index_count);
    Map classes = {0};
    VECTOR_EACH (parameter, &entry->parameters) {
        map_put(arena, &classes, parameter->variable->name, parameter->variable->type->classes);
    }
    VECTOR_EACH (input, &model->inputs) {
        tie(&variable_of(ties, input->variable)->codes,
            object_node(ties, map_get(&classes, input->variable->name)));
    }
    trace_block(ties, &model->body);
    IrStatements all = ir_all_statements(arena, &model->body);
    for (size_t i = all.count; i-- > 0;) {
        if (all.items[i]->kind == IR_DEFINE || all.items[i]->kind == IR_TRANSFORM) {
            order_definition(ties, all.items[i]);
        }
    }
    settle_digits(ties);
    pin_objects(ties, &entry->span);
    return ties;
}

// Answers

static void add_axis(Arena *arena, QiecShape *shape, const QiecAxis *axis) {
    *shape = qiec_shape_join(arena, *shape, qiec_shape_of(arena, axis));
}

static void add_rivals(Ties *ties, Positions *positions, Node *node, const QiecAxis *chosen) {
    VECTOR_EACH (object, &root_of(node)->objects) {
        if (*object != chosen) {
            QiecShape parts = (*object)->factors.rank > 0 ? (*object)->factors
                                                          : qiec_shape_of(ties->arena, *object);
            positions->rivals = qiec_shape_join(ties->arena, positions->rivals, parts);
        }
    }
}

// An axis with levels or factors of its own goes by those. `own` may be NULL, and so may `node`.
static void add_factors(Ties *ties, Positions *positions, const QiecAxis *own, Node *node,
                        bool is_factor) {
    bool is_plain = own == NULL || (own->levels.count == 0 && own->factors.rank == 0);
    const Axes *objects = node != NULL ? &root_of(node)->objects : NULL;
    if (is_plain && objects != NULL && objects->count > 0) {
        const QiecAxis *first = objects->items[0];
        own = are_unequal(own, first) || (is_factor && first->factors.rank > 0) ? own : first;
        add_rivals(ties, positions, node, own);
    }
    if (own != NULL && own->factors.rank == 0) {
        add_axis(ties->arena, &positions->factors, own);
    }
    for (size_t i = 0; own != NULL && i < own->factors.rank; i++) {
        const QiecAxis *factor = own->factors.items[i];
        add_factors(ties, positions, factor, object_node(ties, factor), true);
    }
}

Positions ties_of_axis(Ties *ties, const IrVariable *variable, size_t axis) {
    Order order = variable_of(ties, variable)->orders[axis];
    Positions positions = {.order = order.reason};
    add_factors(ties, &positions, variable->shape.items[axis], axis_node(ties, variable, axis),
                false);
    if (order.between != NULL) {
        add_rivals(ties, &positions, order.between, NULL);
    }
    return positions;
}

Positions ties_of_codes(Ties *ties, const IrVariable *variable) {
    Positions positions = {0};
    add_factors(ties, &positions, NULL, codes_node(ties, variable), false);
    return positions;
}

Positions ties_of_object(Ties *ties, const QiecAxis *axis) {
    Positions positions = {0};
    add_factors(ties, &positions, axis, object_node(ties, axis), false);
    return positions;
}

bool ties_reach(const Ties *ties, const QiecAxis *enumeration) {
    return map_get(&ties->by_object, qiec_axis_text(ties->arena, enumeration)) != NULL;
}

const Span *ties_positional_use(Ties *ties, const QiecAxis *enumeration) {
    Node *node = object_node(ties, enumeration);
    return ties->variables == NULL ? ties->span
           : node != NULL          ? root_of(node)->positional_use
                                   : NULL;
}
