// Prints reductions. A sum of products becomes a matrix product where it can.
#include "renderers/common/array.h"
#include "renderers/common/python.h"

// How many of the two sides `left @ right` would have to transpose, or 3 if it cannot be written.
static int product_cost(ArrayCode left, ArrayCode right, const IrIndex *summed) {
    if (right.indices.count > 2) {
        return 3;
    }
    return (left.indices.items[left.indices.count - 1] != summed) +
           (right.indices.items[0] != summed);
}

// Of two matrices, the one that goes first if the product is to need no transposing.
static size_t outer_factor(const ArrayPrinter *printer, const IrIndices *kept) {
    return kept[0].count == 1 && kept[1].count == 1 &&
           printer->order[kept[1].items[0]->id] < printer->order[kept[0].items[0]->id];
}

// A stack of matrix products, over the indices that both factors have.
static bool print_stacked_product(ArrayPrinter *printer, const ArrayCode *factors,
                                  const IrIndices *kept, IrIndices summed, ArrayCode *product) {
    Arena *arena = printer->arena;
    const IrIndices own[] = {array_without(arena, kept[0], kept[1]),
                             array_without(arena, kept[1], kept[0])};
    if (own[0].count != 1 || own[1].count != 1) {
        return false;
    }
    size_t left = outer_factor(printer, own);
    IrIndices shared = array_without(arena, kept[left], own[left]);
    IrIndices leading = array_join_indices(arena, shared, own[left]);
    IrIndices inner = array_join_indices(arena, shared, summed);
    Code rows = array_align(printer, factors[left], array_join_indices(arena, leading, summed));
    Code columns =
        array_align(printer, factors[1 - left], array_join_indices(arena, inner, own[1 - left]));
    product->indices = array_join_indices(arena, leading, own[1 - left]);
    product->code = code_infix(arena, rows, "@", BINDS_PRODUCT, columns);
    return true;
}

// A sum of products is a matrix product if both factors run along the summed index.
static bool print_product(ArrayPrinter *printer, const ArrayCode *factors, IrIndices summed,
                          ArrayCode *product) {
    Arena *arena = printer->arena;
    IrIndices kept[2];
    for (size_t i = 0; i < 2; i++) {
        kept[i] = array_without(arena, factors[i].indices, summed);
        if (kept[i].count == factors[i].indices.count) {
            return false;
        }
    }
    int straight = product_cost(factors[0], factors[1], summed.items[0]);
    int swapped = product_cost(factors[1], factors[0], summed.items[0]);
    size_t left = swapped != straight ? swapped < straight : outer_factor(printer, kept);
    size_t right = 1 - left;
    product->indices = array_join_indices(arena, kept[left], kept[right]);
    if (product->indices.count < kept[0].count + kept[1].count) {
        return print_stacked_product(printer, factors, kept, summed, product);
    }
    if (kept[right].count > 1) {
        return false;
    }
    Code rows = array_align(printer, factors[left], array_join_indices(arena, kept[left], summed));
    Code columns =
        array_align(printer, factors[right], array_join_indices(arena, summed, kept[right]));
    const char *pattern = printer->spellings->product;
    product->code = pattern != NULL ? CODE_FILL(arena, pattern, rows, columns)
                                    : code_infix(arena, rows, "@", BINDS_PRODUCT, columns);
    return true;
}

static ArrayCode reduce(ArrayPrinter *printer, Primitive primitive, ArrayCode body,
                        IrIndices reduced) {
    Arena *arena = printer->arena;
    IrIndices all = array_join_indices(arena, body.indices, reduced);
    IrIndices kept = array_without(arena, all, reduced);
    Code *dimensions = ARENA_ARRAY(arena, Code, reduced.count);
    for (size_t i = 0; i < reduced.count; i++) {
        size_t from_end = all.count - ir_indices_find(all, reduced.items[i]);
        dimensions[i] = code_integer(arena, -(int64_t)from_end);
    }
    Code along = reduced.count == 1 ? dimensions[0] : code_tuple(arena, dimensions, reduced.count);
    const char *keyword = printer->spellings->axis_keyword;
    Code option =
        code_atom(kept.count == 0 ? "" : text_format(arena, ", %s=%s", keyword, along.text));
    return (ArrayCode){.code = CODE_FILL(arena, printer->spellings->primitives[primitive],
                                         array_spread(printer, body, all), option),
                       .indices = kept};
}

// Whether the class is only ever a whole subscript, which a Python number and a traced one both
// can be. A mixture within would multiply the copies.
static bool only_selects(const IrExpression *expression, const IrIndex *class) {
    bool holds = !ir_is_position(expression, class) &&
                 (expression->kind != IR_REDUCE || expression->primitive != PRIMITIVE_LOGSUMEXP);
    for (size_t i = 0; holds && i < expression->operands.count; i++) {
        const IrExpression *operand = expression->operands.items[i];
        holds = (expression->kind == IR_READ && operand->kind == IR_INDEX) ||
                only_selects(operand, class);
    }
    return holds;
}

static ArrayCode print_mixture(ArrayPrinter *printer, const IrIndex *class,
                               const IrExpression *weight) {
    // No part that reads the class can be named ahead of the statement.
    const char *subject = printer->subject;
    printer->subject = NULL;
    printer->order[class->id] = 0;
    ArrayCode term = array_print(printer, weight);
    printer->subject = subject;
    Code name = code_atom(printer->model->index_names[class->id]);
    return (ArrayCode){.code = CODE_FILL(printer->arena, printer->spellings->mixture, name,
                                         term.code, array_extent(printer, class->axis)),
                       .indices = term.indices};
}

ArrayCode array_reduce(ArrayPrinter *printer, const IrExpression *reduction) {
    Primitive primitive = reduction->primitive;
    const IrExpression *weight = reduction->operands.items[0];
    if (primitive == PRIMITIVE_LOGSUMEXP && printer->spellings->mixture != NULL &&
        ir_has_measure(weight) && only_selects(weight, reduction->indices.items[0])) {
        return print_mixture(printer, reduction->indices.items[0], weight);
    }
    IrIndices reduced = reduction->indices;
    const IrExpression *body = weight;
    for (; body->kind == IR_REDUCE && body->primitive == primitive;
         body = body->operands.items[0]) {
        reduced = array_join_indices(printer->arena, reduced, body->indices);
    }
    array_bind(printer, reduced);
    if (primitive != PRIMITIVE_SUM || reduced.count > 1 || !ir_applies(body, PRIMITIVE_MULTIPLY)) {
        return reduce(printer, primitive, array_print(printer, body), reduced);
    }
    ArrayCode *factors = array_operands(printer, body);
    ArrayCode product = {0};
    if (print_product(printer, factors, reduced, &product)) {
        return product;
    }
    return reduce(printer, primitive, array_apply(printer, body, factors), reduced);
}
