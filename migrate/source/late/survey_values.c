// The traits of values, from those of their operands.
#include <math.h>
#include <stdlib.h>

#include "base/limits.h"
#include "migrate/source/late/sides.h"
#include "migrate/source/late/surveyor.h"

static const double SUM_TOLERANCE = 1e-6;

Variable *late_bind(Surveyor *surveyor, const Node *name, Traits traits) {
    traits.is_literal = false;
    Variable *variable = ARENA_MAKE(surveyor->arena, Variable, .traits = traits);
    map_put(surveyor->arena, &surveyor->scope, name->text, variable);
    return variable;
}

// Gives a node its value, and lists it.
static Value *note_value(Surveyor *surveyor, Node *node) {
    node->value = ARENA_NEW(surveyor->arena, Value);
    node->value->traits = TRAITS_UNKNOWN;
    node->value->statement = surveyor->statement;
    VECTOR_PUSH(surveyor->arena, &surveyor->survey->values, node);
    return node->value;
}

static Traits with_constant(Traits traits, double constant) {
    traits.is_constant = true;
    traits.constant = constant;
    traits.can_be_negative = constant < 0;
    traits.can_be_zero = constant == 0;
    return traits;
}

static int add_ranks(int left, int right) {
    bool is_known = left != RANK_UNKNOWN && right != RANK_UNKNOWN && left + right <= LIMIT_RANK;
    return is_known ? left + right : RANK_UNKNOWN;
}

// The axes of an elementwise result. What is unknown can only be a scalar beside a tensor, or of
// its shape.
static Traits shape_over(Traits left, Traits right) {
    bool takes_left =
        left.rank > right.rank || (left.rank == right.rank && left.first_axis != NULL);
    Traits wider = takes_left ? left : right;
    bool is_open = wider.rank < 1 && (left.rank == RANK_UNKNOWN || right.rank == RANK_UNKNOWN);
    return (Traits){.rank = is_open ? RANK_UNKNOWN : wider.rank,
                    .first_axis = wider.first_axis,
                    .last_axis = wider.last_axis,
                    .length = wider.length};
}

static void want_real(Node *node) {
    node->value->wanted = NUMBERS_REAL;
}

// Of an operand of arithmetic, where a truth must be converted.
static Numbers as_operand(Node *node) {
    if (node->value->traits.numbers != NUMBERS_BOOL) {
        return node->value->traits.numbers;
    }
    want_real(node);
    return NUMBERS_REAL;
}

static Numbers meet(Numbers left, Numbers right) {
    return left == NUMBERS_REAL || right == NUMBERS_REAL ? NUMBERS_REAL
           : left == right                               ? left
                                                         : NUMBERS_UNKNOWN;
}

static Traits survey_name(Surveyor *surveyor, Node *name) {
    Variable *variable = map_get(&surveyor->scope, name->text);
    if (variable == NULL) {
        // An index that comes with the data nearly always has one entry for each row.
        bool is_index = map_get(&surveyor->own_indices, name->text) != NULL;
        // A program shares its inputs with those that it draws from.
        bool may_be_index = map_get(&surveyor->indices, name->text) != NULL;
        variable = late_bind(surveyor, name,
                             (Traits){.numbers = is_index       ? NUMBERS_INT
                                                 : may_be_index ? NUMBERS_UNKNOWN
                                                                : NUMBERS_REAL,
                                      .rank = is_index ? 1 : RANK_UNKNOWN});
        variable->is_free = name->value->is_first_read = true;
    }
    variable->is_index |= surveyor->in_index > 0;
    name->value->variable = variable;
    return variable->traits;
}

// Operators

static bool is_one_minus(const Node *node, const Node *other) {
    return node->kind == NODE_BINARY && late_same(node->text, "-") &&
           node->left->value->traits.is_constant && node->left->value->traits.constant == 1 &&
           other->kind == NODE_NAME && late_is_name(node->right, other->text);
}

static bool is_share_of_sum(const Node *node) {
    return node->left->kind == NODE_NAME && late_is_call_of(node->right, "sum") &&
           late_count(node->right->right) == 1 &&
           late_is_name(late_item(node->right->right, 0), node->left->text);
}

static Traits fold_constants(Traits result, char symbol, double left, double right) {
    switch (symbol) {
    case '+':
        return with_constant(result, left + right);
    case '-':
        return with_constant(result, left - right);
    case '*':
        return with_constant(result, left * right);
    default:
        return symbol == '/' && result.numbers == NUMBERS_REAL && right != 0
                   ? with_constant(result, left / right)
                   : result;
    }
}

static Traits survey_binary(Surveyor *surveyor, Node *node) {
    Traits left = late_survey_value(surveyor, node->left);
    Traits right = late_survey_value(surveyor, node->right);
    Traits result = shape_over(left, right);
    char symbol = node->text[0];
    if (strchr("+-*/%", symbol) == NULL) {
        result.numbers = NUMBERS_BOOL;
        result.can_be_zero = true;
        return result;
    }
    result.numbers = meet(as_operand(node->left), as_operand(node->right));
    if (symbol == '/' && surveyor->is_all_real) {
        result.numbers = NUMBERS_REAL;
    }
    bool is_square = symbol == '*' && node->left->kind == NODE_NAME &&
                     late_is_name(node->right, node->left->text);
    bool is_complement = symbol == '-' && left.is_constant && left.constant == 1;
    result.can_be_negative = !is_square && (left.can_be_negative || right.can_be_negative ||
                                            (symbol == '-' && result.numbers == NUMBERS_INT));
    result.can_be_zero = symbol == '*'   ? left.can_be_zero || right.can_be_zero
                         : symbol == '+' ? left.can_be_zero && right.can_be_zero
                         : is_complement ? right.can_be_zero
                                         : symbol == '/' && left.can_be_zero;
    result.is_probability =
        right.is_probability && (is_complement || (symbol == '*' && left.is_probability));
    result.is_simplex = symbol == '/' && is_share_of_sum(node);
    return left.is_constant && right.is_constant && node->text[1] == '\0'
               ? fold_constants(result, symbol, left.constant, right.constant)
               : result;
}

static Traits survey_unary(Surveyor *surveyor, Node *node) {
    Traits operand = late_survey_value(surveyor, node->right);
    Traits result = shape_over(operand, operand);
    if (!late_same(node->text, "-")) {
        result.numbers = NUMBERS_BOOL;
        return result;
    }
    result.numbers = as_operand(node->right);
    result.is_literal = operand.is_literal;
    result.can_be_negative = true;
    return operand.is_constant ? with_constant(result, -operand.constant) : result;
}

// Lists, tables and subscripts

// Items of different kinds must all be real.
static Traits stack_items(const Node *list) {
    Traits result = {.rank = RANK_UNKNOWN, .is_literal = true, .is_simplex = true};
    bool sums_up = true;
    double total = 0;
    for (size_t i = 0; i < late_count(list); i++) {
        Node *item = late_given(late_item(list, i));
        Traits traits = item->value->traits;
        result.numbers = i == 0 ? as_operand(item) : meet(result.numbers, as_operand(item));
        result.rank = traits.rank != RANK_UNKNOWN ? add_ranks(traits.rank, 1) : result.rank;
        result.length = traits.rank == 0 ? late_count(list) : traits.length;
        result.is_literal &= traits.is_literal;
        result.is_simplex &= traits.is_simplex;
        result.can_be_negative |= traits.can_be_negative;
        result.can_be_zero |= traits.can_be_zero;
        sums_up &= traits.is_constant && traits.constant >= 0;
        total += traits.constant;
    }
    for (size_t i = 0; i < late_count(list) && result.numbers == NUMBERS_REAL; i++) {
        Node *item = late_given(late_item(list, i));
        // A list converts a literal itself.
        if (!late_is_number(item) || late_same(list->text, "{")) {
            want_real(item);
        }
    }
    if (late_count(list) == 2) {
        const Node *first = late_given(late_item(list, 0));
        const Node *second = late_given(late_item(list, 1));
        result.is_simplex |= is_one_minus(first, second) || is_one_minus(second, first);
    }
    result.is_simplex |= sums_up && fabs(total - 1) < SUM_TOLERANCE;
    return result;
}

static Traits survey_list(Surveyor *surveyor, Node *list) {
    Traits last = TRAITS_UNKNOWN;
    LATE_EACH (item, list->items) {
        last = late_survey_value(surveyor, late_given(item));
    }
    if (late_same(list->text, "(")) {
        return late_count(list) == 1 ? last : TRAITS_UNKNOWN;
    }
    return stack_items(list);
}

static Traits survey_under(Surveyor *surveyor, const Node *binder, Traits traits, Node *body) {
    const void *shadowed = map_get(&surveyor->scope, binder->text);
    late_bind(surveyor, binder, traits);
    Traits result = late_survey_value(surveyor, body);
    map_put(surveyor->arena, &surveyor->scope, binder->text, shadowed);
    return result;
}

static Traits survey_factor(Surveyor *surveyor, Node *node) {
    size_t count = late_count(node);
    const void **shadowed = ARENA_ARRAY(surveyor->arena, const void *, count);
    for (size_t i = 0; i < count; i++) {
        shadowed[i] = map_get(&surveyor->scope, late_item(node, i)->text);
        late_bind(surveyor, late_item(node, i), (Traits){.numbers = NUMBERS_INT});
    }
    Traits result = late_survey_value(surveyor, node->right);
    for (size_t i = count; i-- > 0;) {
        map_put(surveyor->arena, &surveyor->scope, late_item(node, i)->text, shadowed[i]);
    }
    if (node->right->kind != NODE_LIST || !late_same(node->right->text, "{")) {
        result.rank = count > LIMIT_RANK ? RANK_UNKNOWN : add_ranks(result.rank, (int)count);
        result.is_simplex |=
            result.is_constant &&
            fabs(result.constant *
                     (double)late_set_size(surveyor->module, late_item(node, count - 1)->right) -
                 1) < SUM_TOLERANCE;
        result.is_literal = result.is_constant = false;
    }
    result.first_axis = late_axis_name(late_item(node, 0)->right);
    if (result.rank >= 0 && (size_t)result.rank == count) {
        result.last_axis = late_axis_name(late_item(node, count - 1)->right);
    }
    return result;
}

static Traits survey_subscript(Surveyor *surveyor, Node *node) {
    Traits result = late_survey_value(surveyor, node->left);
    Traits index = {.rank = 0};
    surveyor->in_index++;
    LATE_EACH_ITEM (item, node->right) {
        index = shape_over(index, late_survey_value(surveyor, item));
        item->value->wanted = NUMBERS_INT;
    }
    surveyor->in_index--;
    size_t count = late_count(node->right);
    int rest =
        result.rank >= 0 && (size_t)result.rank >= count ? result.rank - (int)count : RANK_UNKNOWN;
    result.is_probability |= result.is_simplex;
    result.is_simplex &= rest > 0;
    result.is_constant = false;
    result.length = rest > 0 ? result.length : 0;
    result.rank = add_ranks(rest, index.rank);
    result.first_axis = index.rank == 0 && rest == 1 ? result.last_axis : index.first_axis;
    result.last_axis = rest == 0 ? index.last_axis : result.last_axis;
    return result;
}

// Calls

static Traits entry_of(Traits tensor) {
    return (Traits){.numbers = tensor.numbers,
                    .rank = tensor.rank > 0 ? tensor.rank - 1 : RANK_UNKNOWN};
}

// A function that is not written in place tells nothing.
static Traits survey_applied(Surveyor *surveyor, Node *function, Traits argument) {
    if (function->kind != NODE_LAMBDA) {
        late_survey_value(surveyor, function);
        return TRAITS_UNKNOWN;
    }
    note_value(surveyor, function);
    return survey_under(surveyor, function->left, argument, function->right);
}

// fold(xs, init, acc -> x -> v)
static Traits survey_fold(Surveyor *surveyor, const Node *arguments) {
    Traits entry = entry_of(late_survey_value(surveyor, late_item(arguments, 0)));
    Traits start = late_survey_value(surveyor, late_item(arguments, 1));
    Traits state = {.numbers = surveyor->is_all_real ? NUMBERS_REAL : start.numbers,
                    .rank = start.rank};
    Node *outer = late_item(arguments, 2);
    want_real(late_item(arguments, 1));
    if (outer->kind != NODE_LAMBDA || outer->right->kind != NODE_LAMBDA) {
        late_survey_value(surveyor, outer);
        return state;
    }
    note_value(surveyor, outer);
    const void *shadowed = map_get(&surveyor->scope, outer->left->text);
    late_bind(surveyor, outer->left, state);
    survey_applied(surveyor, outer->right, entry);
    want_real(outer->right->right);
    map_put(surveyor->arena, &surveyor->scope, outer->left->text, shadowed);
    return state;
}

// map(xs, f), logsumexp_over(xs, f)
static Traits survey_mapping(Surveyor *surveyor, const Node *call) {
    Traits source = late_survey_value(surveyor, late_item(call->right, 0));
    Node *function = late_item(call->right, 1);
    Traits result = survey_applied(surveyor, function, entry_of(source));
    if (late_is_name(call->left, "map")) {
        return (Traits){.numbers = result.numbers,
                        .rank = add_ranks(result.rank, 1),
                        .first_axis = source.first_axis,
                        .is_simplex = result.is_simplex};
    }
    if (function->kind == NODE_LAMBDA) {
        want_real(function->right);
    }
    return (Traits){.numbers = NUMBERS_REAL};
}

static const char REAL_FUNCTIONS[] = UNARY_REAL_FUNCTIONS " layer_norm rms_norm pow mean logsumexp";

static Traits apply_builtin(const Surveyor *surveyor, const Node *call, Traits result) {
    const char *name = call->left->text;
    Traits first = late_item(call->right, 0)->value->traits;
    if (text_among(name, REAL_FUNCTIONS)) {
        LATE_EACH_ITEM (argument, call->right) {
            want_real(argument);
        }
        result.numbers = NUMBERS_REAL;
        result.is_probability = late_same(name, "sigmoid");
        result.is_simplex =
            late_same(name, "softmax") || (late_same(name, "normalize") && !surveyor->is_all_real);
        result.can_be_zero = first.can_be_negative && text_among(name, "relu relu6");
        result.can_be_negative = first.can_be_negative && text_among(name, "tanh mean cumsum sort");
    } else if (text_among(name, "abs sum prod min max")) {
        result.numbers = stack_items(call->right).numbers;
        LATE_EACH_ITEM (argument, call->right) {
            argument->value->wanted =
                result.numbers == NUMBERS_REAL ? NUMBERS_REAL : NUMBERS_UNKNOWN;
        }
        result.can_be_negative = first.can_be_negative && text_among(name, "sum prod min");
    } else if (text_among(name, "real int")) {
        result.numbers = late_same(name, "real") ? NUMBERS_REAL : NUMBERS_INT;
        result.can_be_negative = first.can_be_negative;
        result.can_be_zero = first.can_be_zero;
    } else {
        return late_same(name, "length") ? (Traits){.numbers = NUMBERS_INT} : TRAITS_UNKNOWN;
    }
    if (late_count(call->right) == 1 && text_among(name, REDUCTIONS)) {
        result.rank = entry_of(first).rank;
        result.length = 0;
        result.first_axis = result.rank > 0 ? first.first_axis : NULL;
        result.last_axis = result.rank == 1 ? first.first_axis : NULL;
    }
    return result;
}

static Traits survey_call(Surveyor *surveyor, Node *call) {
    size_t count = late_count(call->right);
    if (count == 3 && late_is_name(call->left, "fold")) {
        return survey_fold(surveyor, call->right);
    }
    if (count == 2 && late_is_call_of(call, "map logsumexp_over")) {
        return survey_mapping(surveyor, call);
    }
    Traits shape = {.rank = 0};
    LATE_EACH_ITEM (argument, call->right) {
        shape = shape_over(shape, late_survey_value(surveyor, argument));
    }
    if (count == 2 && late_is_name(call->left, "parse") &&
        late_item(call->right, 1)->value->variable != NULL) {
        late_item(call->right, 1)->value->variable->is_sentence = true;
    }
    bool is_own = map_get(&surveyor->scope, call->left->text) != NULL && !surveyor->is_all_real;
    return count == 0 || is_own ? TRAITS_UNKNOWN : apply_builtin(surveyor, call, shape);
}

static Traits survey_node(Surveyor *surveyor, Node *node) {
    switch (node->kind) {
    case NODE_NAME:
        return survey_name(surveyor, node);
    case NODE_INTEGER:
    case NODE_FLOAT:
        return with_constant(
            (Traits){.numbers = node->kind == NODE_FLOAT ? NUMBERS_REAL : NUMBERS_INT,
                     .is_literal = true},
            strtod(node->text, NULL));
    case NODE_BINARY:
        return survey_binary(surveyor, node);
    case NODE_UNARY:
        return survey_unary(surveyor, node);
    case NODE_LIST:
        return survey_list(surveyor, node);
    case NODE_FACTOR:
        return survey_factor(surveyor, node);
    case NODE_SUBSCRIPT:
        return survey_subscript(surveyor, node);
    case NODE_CALL:
        return survey_call(surveyor, node);
    case NODE_LAMBDA:
        survey_under(surveyor, node->left, TRAITS_UNKNOWN, node->right);
        break;
    case NODE_METHOD:
        LATE_EACH_ITEM (argument, node->right) {
            late_survey_value(surveyor, argument);
        }
        return (Traits){.numbers = NUMBERS_REAL}; // the weight of a chart
    case NODE_STRING:
    case NODE_CONSTANT:
    case NODE_TOKENS:
    case NODE_PAIR:
    case NODE_SPACE:
        break;
    }
    return TRAITS_UNKNOWN;
}

Traits late_survey_value(Surveyor *surveyor, Node *node) {
    Value *value = note_value(surveyor, node);
    value->traits = survey_node(surveyor, node);
    return value->traits;
}
