// Follows the subscripts of the IR. A set is pinned where anything tells its positions apart.
#include <ctype.h>
#include <string.h>

#include "ir/expression.h"
#include "migrate/values/ties/forest.h"

// Their densities stay the same when the entries of the draw and of the parameters move together.
static const char SYMMETRIC_FAMILIES[] =
    "Categorical Dirichlet DirichletMultinomial InverseWishart LowRankMVN MatrixNormal "
    "MixtureNormal Multinomial MultivariateNormal MultivariateStudentT OneHotCategorical "
    "RelaxedOneHotCategorical Wishart";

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
        Node *axis = tie(forest_axis(ties, read->variable, i), trace(ties, subscript));
        // A window at the start of an axis has no offset to show for it.
        if (subscript->kind == IR_INDEX &&
            are_unequal(subscript->index->axis, read->variable->shape.items[i])) {
            pin(ties, axis);
        }
    }
    return forest_codes(ties, read->variable);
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
            Node *axis = tie(letter_node(ties, letters, parameter->axes[j]),
                             forest_index(ties, own.items[j]));
            pin(ties, order.reason != NULL ? axis : NULL);
        }
        pin(ties, trace(ties, ir_array_body(argument)));
        if (order.reason != NULL) {
            ties_order_array(ties, argument, order);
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
        tie(letter_node(ties, letters, law->family->event[i]), forest_index(ties, event.items[i]));
    }
    tie_outcome(ties, letters, law->family, trace(ties, ir_array_body(point)));
    if (law->family->support.kind == SUPPORT_CORRELATION_FACTOR) {
        ties_order_array(ties, point, CORRELATION_FACTOR);
    }
}

// Ties what the expression runs together. For an Int, it gives the set that its value lies in.
static Node *trace(Ties *ties, const IrExpression *expression) {
    const IrExpression *const *operands = expression->operands.items;
    switch (expression->kind) {
    case IR_CONSTANT:
        return number_node(ties, expression);
    case IR_INDEX:
        return forest_index(ties, expression->index);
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
        tie(forest_axis(ties, variable, first + i), forest_index(ties, indices.items[i]));
    }
}

static void trace_sample(Ties *ties, const IrStatement *sample) {
    const IrVariable *variable = sample->variable;
    const Family *family = sample->law->family;
    Letters *letters = &(Letters){0};
    trace_law(ties, sample->law, letters);
    tie_indices(ties, variable, 0, sample->indices);
    for (size_t i = sample->indices.count; i < variable->shape.rank; i++) {
        tie(forest_axis(ties, variable, i),
            letter_node(ties, letters, family->event[i - sample->indices.count]));
        if (family->support.kind == SUPPORT_CORRELATION_FACTOR) {
            forest_variable(ties, variable)->orders[i] = CORRELATION_FACTOR;
        }
    }
    tie_outcome(ties, letters, family, forest_codes(ties, variable));
}

static void trace_stack(Ties *ties, const IrStatement *stack) {
    const IrVariable *variable = stack->variable;
    size_t listed = variable->shape.rank - stack->indices.count;
    tie_indices(ties, variable, 0, ir_indices_slice(stack->indices, 0, stack->position));
    tie_indices(ties, variable, stack->position + listed,
                ir_indices_slice(stack->indices, stack->position, stack->indices.count));
    bool is_uniform = true;
    for (size_t i = 0; i < stack->values.count; i++) {
        tie(forest_codes(ties, variable), trace(ties, stack->values.items[i]));
        is_uniform = is_uniform && ir_equal(stack->values.items[i], stack->values.items[0]);
    }
    for (size_t i = 0; !is_uniform && i < listed; i++) {
        pin(ties, forest_axis(ties, variable, stack->position + i));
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
            pin(ties, forest_index(ties, own.items[j]));
        }
    }
    for (size_t i = leading; !is_symmetric && i < variable->shape.rank; i++) {
        pin(ties, forest_axis(ties, variable, i));
        if (is_ordered) {
            forest_variable(ties, variable)->orders[i].reason =
                text_format(ties->arena, "it goes with `%s`", primitive_info(primitive)->spelling);
        }
    }
    pin(ties, forest_codes(ties, variable));
}

static void trace_fold(Ties *ties, const IrStatement *fold) {
    const IrIndex *outer = ties->visit;
    pin(ties, forest_index(ties, fold->indices.items[0]));
    for (size_t i = 0; i < fold->variable->shape.rank; i++) {
        tie(forest_axis(ties, fold->variable, i), forest_axis(ties, fold->next, i));
    }
    tie(forest_codes(ties, fold->variable), forest_codes(ties, fold->next));
    ties->visit = fold->indices.items[0];
    ties_trace(ties, &fold->body);
    ties->visit = outer;
}

static void trace_statement(Ties *ties, const IrStatement *statement) {
    const IrVariable *variable = statement->variable;
    IrIndices indices = statement->indices;
    ties->span = &statement->span;
    switch (statement->kind) {
    case IR_DEFINE:
        tie_indices(ties, variable, 0, indices);
        tie(forest_codes(ties, variable), trace(ties, statement->value));
        break;
    case IR_KEEP:
        tie(forest_axis(ties, variable, 0), forest_index(ties, ties->visit));
        tie_indices(ties, variable, 1, indices);
        tie(forest_codes(ties, variable), trace(ties, statement->value));
        break;
    case IR_STACK:
        trace_stack(ties, statement);
        break;
    case IR_TRANSFORM:
    case IR_CALL:
        trace_transform(ties, statement);
        break;
    case IR_SCATTER:
        tie(forest_axis(ties, variable, 0), trace(ties, statement->key));
        tie_indices(ties, variable, 1, ir_indices_slice(indices, 1, indices.count));
        pin(ties, trace(ties, statement->value));
        pin(ties, forest_codes(ties, variable));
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

void ties_trace(Ties *ties, const IrBlock *block) {
    VECTOR_EACH (statement, block) {
        trace_statement(ties, statement);
    }
}
