// Reads, and arrays and reductions as slices, broadcasts, comprehensions and generators.
#include <string.h>

#include "renderers/common/choice.h"
#include "renderers/common/julia/renderer.h"

enum { LONGEST_UNBROKEN = 72 };

static Code use_variable(JuliaRenderer *renderer, const IrVariable *variable) {
    JuliaVariable *known = &renderer->variables[variable->id];
    if (renderer->closure_depth > 0 && known->is_rebound && !known->is_captured) {
        known->is_captured = true;
        VECTOR_PUSH(renderer->arena, &renderer->captured, variable);
    }
    return scalar_variable(&renderer->printer, variable);
}

Code julia_subscripted(JuliaRenderer *renderer, const IrVariable *variable,
                       const Code *subscripts) {
    const JuliaVariable *known = &renderer->variables[variable->id];
    size_t leading = known->visits.count, count = leading + variable->shape.rank;
    Code *all = ARENA_ARRAY(renderer->arena, Code, count);
    bool is_whole = true;
    for (size_t i = 0; i < count; i++) {
        all[i] = i < leading          ? scalar_index(&renderer->printer, known->visits.items[i])
                 : subscripts != NULL ? subscripts[i - leading]
                                      : code_atom(":");
        is_whole = is_whole && text_equal(all[i].text, ":");
    }
    Code name = use_variable(renderer, known->array != NULL ? known->array : variable);
    return code_subscript(renderer->arena, name, all, is_whole ? 0 : count);
}

Code julia_whole(JuliaRenderer *renderer, const IrVariable *variable) {
    return julia_subscripted(renderer, variable, NULL);
}

const char *julia_extents(JuliaRenderer *renderer, QiecShape shape) {
    return code_list(renderer->arena, scalar_extents(&renderer->printer, shape), shape.rank);
}

const char *julia_loops(JuliaRenderer *renderer, IrIndices indices) {
    Code *loops = ARENA_ARRAY(renderer->arena, Code, indices.count);
    for (size_t i = 0; i < indices.count; i++) {
        const IrIndex *index = indices.items[i];
        loops[i] = CODE_FILL(renderer->arena, "$1 in 1:%2", scalar_index(&renderer->printer, index),
                             scalar_extent(&renderer->printer, index->axis));
    }
    return code_list(renderer->arena, loops, indices.count);
}

void julia_enter(JuliaRenderer *renderer, IrIndices indices) {
    renderer->closure_depth += indices.count > 0;
}

// The outermost loop of a statement is broken into lines if it is long.
static Code leave(JuliaRenderer *renderer, IrIndices indices, Code body) {
    Code loops = code_atom(julia_loops(renderer, indices));
    renderer->closure_depth--;
    bool is_long = renderer->closure_depth == 0 && strlen(body.text) > LONGEST_UNBROKEN;
    return CODE_FILL(renderer->arena, is_long ? "\n    $1\n    for $2\n" : "$1 for $2", body,
                     loops);
}

Code julia_leave_array(JuliaRenderer *renderer, IrIndices indices, Code entry) {
    return indices.count == 0 ? entry
                              : CODE_FILL(renderer->arena, "[$1]", leave(renderer, indices, entry));
}

Code julia_leave_sum(JuliaRenderer *renderer, IrIndices indices, Code term) {
    return indices.count == 0 ? term
                              : CODE_CALL(renderer->arena, "sum", leave(renderer, indices, term));
}

// Whether the entry reads whole axes of a variable as the indices run, and in their order.
static bool is_slice(const IrExpression *entry, IrIndices indices) {
    size_t met = 0;
    for (size_t i = 0; entry->kind == IR_READ && i < entry->operands.count; i++) {
        const IrExpression *subscript = entry->operands.items[i];
        if (met < indices.count && ir_is_position(subscript, indices.items[met]) &&
            qiec_axis_same_extent(indices.items[met]->axis, entry->variable->shape.items[i])) {
            met++;
        } else if (ir_reads_any_index(subscript, indices)) {
            return false;
        }
    }
    return met == indices.count;
}

static Code print_slice(JuliaRenderer *renderer, const IrExpression *entry, IrIndices indices) {
    size_t count = entry->operands.count;
    Code *subscripts = ARENA_ARRAY(renderer->arena, Code, count);
    for (size_t i = 0; i < count; i++) {
        const IrExpression *subscript = entry->operands.items[i];
        subscripts[i] = ir_reads_any_index(subscript, indices)
                            ? code_atom(":")
                            : scalar_print(&renderer->printer, subscript);
    }
    return julia_subscripted(renderer, entry->variable, subscripts);
}

// Julia checks every subscript by itself.
static Code print_read(ScalarPrinter *printer, const IrExpression *read) {
    JuliaRenderer *renderer = (JuliaRenderer *)printer;
    return renderer->broadcast.count > 0 && is_slice(read, renderer->broadcast)
               ? print_slice(renderer, read, renderer->broadcast)
               : julia_subscripted(renderer, read->variable,
                                   scalar_print_each(printer, read->operands));
}

static Code print_array_of(JuliaRenderer *renderer, IrIndices indices, const IrExpression *entry) {
    ScalarPrinter *printer = &renderer->printer;
    if (indices.count == 0) {
        return scalar_print(printer, entry);
    }
    if (is_slice(entry, indices)) {
        return print_slice(renderer, entry, indices);
    }
    if (!ir_reads_any_index(entry, indices)) {
        QiecShape shape = ir_indices_shape(renderer->arena, indices);
        Code value = scalar_print(printer, entry);
        return CODE_CALL(renderer->arena, "fill", value, code_atom(julia_extents(renderer, shape)));
    }
    julia_enter(renderer, indices);
    return julia_leave_array(renderer, indices, scalar_print(printer, entry));
}

static Code print_array(ScalarPrinter *printer, const IrExpression *array) {
    return print_array_of((JuliaRenderer *)printer, array->indices, array->operands.items[0]);
}

static Code print_reduction(ScalarPrinter *printer, const IrExpression *reduction) {
    JuliaRenderer *renderer = (JuliaRenderer *)printer;
    const IrExpression *term = reduction->operands.items[0];
    Code terms;
    if (is_slice(term, reduction->indices)) {
        terms = print_slice(renderer, term, reduction->indices);
    } else {
        julia_enter(renderer, reduction->indices);
        terms = leave(renderer, reduction->indices, scalar_print(printer, term));
    }
    return code_fill(printer->arena, JULIA_OPERATIONS[reduction->primitive].pattern, &terms);
}

static Code print_measure(ScalarPrinter *printer, const IrExpression *measure) {
    JuliaRenderer *renderer = (JuliaRenderer *)printer;
    Code law = julia_law(renderer, measure->operands.items[0], NULL);
    return renderer->dialect->density(printer->arena, law,
                                      scalar_print(printer, measure->operands.items[1]));
}

const ScalarSpellings JULIA_SPELLINGS = {
    .operations = JULIA_OPERATIONS,
    .truth = "true",
    .falsehood = "false",
    .infinity = "Inf",
    .minus_infinity = "-Inf",
    .not_a_number = "NaN",
    .special = julia_special,
    .read = print_read,
    .reduce = print_reduction,
    .array = print_array,
    .measure = print_measure,
};

// Of a gather, `@.` leaves the subscripts alone; so one of them at most may be an array.
static bool is_broadcast_read(const IrExpression *read, IrIndices indices) {
    size_t arrays = 0;
    for (size_t i = 0; i < read->operands.count; i++) {
        const IrExpression *subscript = read->operands.items[i];
        if (ir_whole_read(subscript, indices) != NULL) {
            arrays++;
        } else if (ir_reads_any_index(subscript, indices)) {
            return is_slice(read, indices);
        }
    }
    return arrays <= 1;
}

bool julia_can_broadcast(const IrExpression *expression, IrIndices indices) {
    if (expression == NULL || expression->kind == IR_CONSTANT) {
        return true;
    }
    if (expression->kind == IR_READ) {
        return is_broadcast_read(expression, indices);
    }
    bool short_circuits = expression_is_choice(expression) ||
                          ir_applies(expression, PRIMITIVE_AND) ||
                          ir_applies(expression, PRIMITIVE_OR);
    bool can = expression->kind == IR_LAW || (expression->kind == IR_APPLY && !short_circuits);
    for (size_t i = 0; can && i < expression->operands.count; i++) {
        can = julia_can_broadcast(expression->operands.items[i], indices);
    }
    return can;
}

Code julia_print(JuliaRenderer *renderer, const IrExpression *expression) {
    return scalar_print(&renderer->printer, choice_without_repeats(&renderer->ranges, expression));
}

Code julia_array(JuliaRenderer *renderer, IrIndices indices, const IrExpression *entry) {
    entry = choice_without_repeats(&renderer->ranges, entry);
    if (!renderer->dialect->is_vectorised || !ir_reads_any_index(entry, indices) ||
        !julia_can_broadcast(entry, indices)) {
        return print_array_of(renderer, indices, entry);
    }
    renderer->broadcast = indices;
    Code code = scalar_print(&renderer->printer, entry);
    renderer->broadcast = (IrIndices){0};
    return entry->kind == IR_READ ? code : CODE_FILL(renderer->arena, "@. $1", code);
}
