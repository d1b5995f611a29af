// The structural values, and the order of evaluation: strict, and from left to right.
#include "machine/evaluate.h"

#include <inttypes.h>

#include "machine/law.h"

bool evaluator_fail(Evaluator *evaluator, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = text_format_list(evaluator->arena, format, arguments);
    va_end(arguments);
    diagnose_error(evaluator->diagnostics, span, "qiec-run-evaluation", "%s", message);
    return false;
}

bool evaluator_make(Evaluator *evaluator, Span span, QiecElement element, Extents shape,
                    Tensor *result) {
    if (!extents_allowed(shape, span, evaluator->diagnostics)) {
        return false;
    }
    *result = tensor_make(evaluator->arena, element, shape);
    return true;
}

const char *evaluator_entry_name(Evaluator *evaluator, const QiecValue *source, Extents shape,
                                 size_t position) {
    const char *place = extents_position_text(evaluator->arena, shape, position);
    if (source->kind == VALUE_VARIABLE) {
        return text_format(evaluator->arena, "`%s%s`", source->variable->name, place);
    }
    return text_format(evaluator->arena, "the value%s%s", shape.rank > 0 ? " at " : "", place);
}

bool evaluator_check_indices(Evaluator *evaluator, const QiecValue *source, Tensor indices,
                             size_t extent) {
    for (size_t i = 0; i < indices.count; i++) {
        int64_t index = indices.entries[i].integer;
        if (index < 0 || (uint64_t)index >= extent) {
            return evaluator_fail(evaluator, source->span,
                                  "an index must be from 0 to %" PRId64 " here, but %s is %" PRId64,
                                  (int64_t)extent - 1,
                                  evaluator_entry_name(evaluator, source, indices.shape, i), index);
        }
    }
    return true;
}

Tensor *evaluate_each(Evaluator *evaluator, QiecValues values) {
    Tensor *results = ARENA_ARRAY(evaluator->arena, Tensor, values.count);
    for (size_t i = 0; i < values.count; i++) {
        if (!evaluate(evaluator, values.items[i], &results[i])) {
            return NULL;
        }
    }
    return results;
}

static Tensor literal_tensor(Arena *arena, const QiecValue *value) {
    Tensor tensor = tensor_make(arena, value->type->element, (Extents){0});
    if (element_is_real(tensor.element)) {
        tensor.entries->real = value->literal.real;
    } else if (element_is_text(tensor.element)) {
        tensor.entries->string = value->literal.string;
    } else if (tensor.element != ELEMENT_UNIT) {
        tensor.entries->integer =
            tensor.element == ELEMENT_BOOL ? value->literal.boolean : value->literal.integer;
    }
    return tensor;
}

static bool is_entrywise(const QiecValue *value) {
    return value->kind == VALUE_PRIMITIVE && primitive_is_entrywise(value->primitive);
}

// Nothing else holds the result of an entrywise operand, so it is overwritten and the other
// operands are freed. A sum of many terms thus takes the memory of a few.
static bool evaluate_entrywise(Evaluator *evaluator, const QiecValue *value, Tensor *result) {
    Tensor *operands = ARENA_ARRAY(evaluator->arena, Tensor, value->operands.count);
    ArenaMark after_first = {0};
    Extents shape = {0};
    for (size_t i = 0; i < value->operands.count; i++) {
        if (!evaluate(evaluator, value->operands.items[i], &operands[i])) {
            return false;
        }
        after_first = i == 0 ? arena_mark(evaluator->arena) : after_first;
        shape = operands[i].shape.rank > shape.rank ? operands[i].shape : shape;
    }
    bool in_place = is_entrywise(value->operands.items[0]) && operands[0].shape.rank == shape.rank;
    *result = in_place ? operands[0] : tensor_make(evaluator->arena, value->type->element, shape);
    result->element = value->type->element;
    if (!apply_entrywise(evaluator, value, operands, *result)) {
        return false;
    }
    if (in_place) {
        arena_rewind(evaluator->arena, after_first);
    }
    return true;
}

static bool evaluate_log_prob(Evaluator *evaluator, Span span, Tensor distribution, Tensor point,
                              Tensor *result) {
    Law law;
    *result = tensor_make(evaluator->arena, ELEMENT_LOG_WEIGHT, (Extents){0});
    return law_of_value(&law, evaluator, span, distribution, point.shape) &&
           law_log_density_of_all(&law, point, &result->entries->real);
}

static bool evaluate_log_mass(Evaluator *evaluator, const QiecValue *value, Tensor distribution,
                              Tensor *result) {
    const QiecType *drawn = value->operands.items[0]->type->parts[0];
    Extents shape = environment_type(evaluator->environment, evaluator->arena, drawn).shape;
    Law law;
    *result = tensor_make(evaluator->arena, ELEMENT_LOG_WEIGHT, (Extents){0});
    if (!law_of_value(&law, evaluator, value->span, distribution, shape)) {
        return false;
    }
    return law.plate.rank == 0
               ? law_log_total(&law, &result->entries->real)
               : evaluator_fail(evaluator, value->span,
                                "`log_mass` needs one distribution, but this is a plate of them");
}

static bool evaluate_primitive(Evaluator *evaluator, const QiecValue *value, Tensor *result) {
    if (is_entrywise(value)) {
        return evaluate_entrywise(evaluator, value, result);
    }
    const Tensor *operands = evaluate_each(evaluator, value->operands);
    if (operands == NULL) {
        return false;
    }
    if (value->primitive == PRIMITIVE_LOG_PROB) {
        return evaluate_log_prob(evaluator, value->span, operands[0], operands[1], result);
    }
    if (value->primitive == PRIMITIVE_LOG_MASS) {
        return evaluate_log_mass(evaluator, value, operands[0], result);
    }
    return apply_to_arrays(evaluator, value, operands, result);
}

// The block of the base, `operands[0]`, that the indices after it pick at one of their positions.
static Tensor picked_block(const Tensor *operands, size_t index_count, size_t position) {
    Extents shape = operands[0].shape;
    size_t block = 0;
    for (size_t i = 0; i < index_count; i++) {
        block = block * shape.extents[i] + (size_t)tensor_entry(operands[i + 1], position).integer;
    }
    return tensor_block(operands[0], shape.rank - index_count, block);
}

// An index that the compiler made runs along a sequence, and its name would tell the user nothing.
static bool is_long_enough(Evaluator *evaluator, const QiecValue *subscript, size_t operand,
                           Tensor position, size_t extent) {
    const QiecValue *base = subscript->operands.items[0];
    const QiecValue *index = subscript->operands.items[operand];
    if (base->kind != VALUE_VARIABLE || index->kind != VALUE_VARIABLE ||
        !index->variable->generated || position.shape.rank > 0 ||
        position.entries[0].integer < (int64_t)extent) {
        return true;
    }
    return evaluator_fail(evaluator, index->span,
                          "`%s` has %zu positions, but the sequence is longer",
                          base->variable->name, extent);
}

static bool evaluate_subscript(Evaluator *evaluator, const QiecValue *value, Tensor *result) {
    const Tensor *operands = evaluate_each(evaluator, value->operands);
    if (operands == NULL) {
        return false;
    }
    size_t index_count = value->operands.count - 1;
    Extents picked = {0};
    for (size_t i = 1; i <= index_count; i++) {
        size_t extent = operands[0].shape.extents[i - 1];
        if (!is_long_enough(evaluator, value, i, operands[i], extent) ||
            !evaluator_check_indices(evaluator, value->operands.items[i], operands[i], extent)) {
            return false;
        }
        picked = operands[i].shape.rank > 0 ? operands[i].shape : picked;
    }
    *result = picked_block(operands, index_count, 0);
    if (picked.rank == 0) {
        return true;
    }
    Extents shape = extents_join(evaluator->arena, picked, result->shape);
    if (!evaluator_make(evaluator, value->span, result->element, shape, result)) {
        return false;
    }
    for (size_t i = 0, count = extents_count(picked); i < count; i++) {
        tensor_put(*result, i, picked_block(operands, index_count, i));
    }
    return true;
}

// A list or a factor: one item for each position of a new first axis.
static bool evaluate_stack(Evaluator *evaluator, const QiecValue *value, Tensor *result) {
    Meaning type = environment_type(evaluator->environment, evaluator->arena, value->type);
    if (!evaluator_make(evaluator, value->span, type.element, type.shape, result)) {
        return false;
    }
    bool is_factor = value->kind == VALUE_FACTOR;
    ArenaMark mark = arena_mark(evaluator->arena);
    for (size_t i = 0; i < type.shape.extents[0]; i++) {
        if (is_factor) {
            evaluator->environment->slots[value->variable->slot] =
                tensor_of_integer(evaluator->arena, (int64_t)i);
        }
        Tensor item;
        if (!evaluate(evaluator, value->operands.items[is_factor ? 0 : i], &item)) {
            return false;
        }
        bool has_parts = element_has_parts(item.element) && item.shape.rank == 0;
        tensor_put(*result, i, has_parts ? tensor_keep(evaluator->heap, item) : item);
        arena_rewind(evaluator->arena, mark);
    }
    return true;
}

// The state moves between arenas of its own, so that a long fold keeps one state and no more.
static bool evaluate_fold(Evaluator *evaluator, const QiecValue *value, Tensor *result) {
    const Tensor *start = evaluate_each(evaluator, (QiecValues){value->operands.items, 2});
    if (start == NULL) {
        return false;
    }
    Tensor *slots = evaluator->environment->slots;
    Tensor items = start[0];
    Tensor state = start[1];
    Arena holder = {0};
    ArenaMark mark = arena_mark(evaluator->arena);
    for (size_t i = 0; i < items.shape.extents[0]; i++) {
        slots[value->fold.state->slot] = state;
        slots[value->fold.item->slot] = tensor_block(items, items.shape.rank - 1, i);
        if (!evaluate(evaluator, value->operands.items[2], &state)) {
            arena_free(&holder);
            return false;
        }
        Arena next_holder = {0};
        state = tensor_copy(&next_holder, state);
        arena_free(&holder);
        holder = next_holder;
        arena_rewind(evaluator->arena, mark);
    }
    *result = tensor_copy(evaluator->arena, state);
    arena_free(&holder);
    return true;
}

static bool check_distribution(Evaluator *evaluator, const QiecValue *value,
                               const Tensor *arguments) {
    QiecShape event = value->type->parts[0]->shape;
    Law law = {.family = value->family,
               .span = value->span,
               .sources = value->operands.items,
               .arguments = arguments,
               .event = environment_shape(evaluator->environment, evaluator->arena, event)};
    return law_open(&law, evaluator);
}

static bool evaluate_node(Evaluator *evaluator, const QiecValue *value, Tensor *result) {
    const Tensor *parts = evaluate_each(evaluator, value->operands);
    size_t count = value->operands.count;
    if (parts == NULL) {
        return false;
    }
    if (value->kind == VALUE_DISTRIBUTION) {
        *result = tensor_of_distribution(evaluator->arena, value->family, parts, count);
        return check_distribution(evaluator, value, parts);
    }
    if (value->kind == VALUE_CONSTRUCT) {
        const QiecConstruction *made = value->construction;
        const Meaning *statics =
            environment_statics(evaluator->environment, evaluator->heap, made->statics);
        *result = tensor_construct(evaluator->heap, made->constructor, statics, parts);
    } else {
        *result = tensor_of_parts(evaluator->arena, parts, count);
    }
    return true;
}

static bool evaluate_extent(Evaluator *evaluator, const QiecValue *value, Tensor *result) {
    size_t extent = environment_extent(evaluator->environment, value->axis);
    *result = tensor_of_integer(evaluator->arena, (int64_t)extent);
    return extent <= INT64_MAX || evaluator_fail(evaluator, value->span, "this overflows an Int");
}

bool evaluate(Evaluator *evaluator, const QiecValue *value, Tensor *result) {
    Tensor *slots = evaluator->environment->slots;
    switch (value->kind) {
    case VALUE_LITERAL:
        *result = literal_tensor(evaluator->arena, value);
        return true;
    case VALUE_VARIABLE:
        *result = slots[value->variable->slot];
        return true;
    case VALUE_EXTENT:
        return evaluate_extent(evaluator, value, result);
    case VALUE_PRIMITIVE:
        return evaluate_primitive(evaluator, value, result);
    case VALUE_SUBSCRIPT:
        return evaluate_subscript(evaluator, value, result);
    case VALUE_LIST:
    case VALUE_FACTOR:
        return evaluate_stack(evaluator, value, result);
    case VALUE_TUPLE:
    case VALUE_DISTRIBUTION:
    case VALUE_CONSTRUCT:
        return evaluate_node(evaluator, value, result);
    case VALUE_PROJECT:
        if (!evaluate(evaluator, value->operands.items[0], result)) {
            return false;
        }
        *result = tensor_node(*result)->fields[value->position];
        return true;
    case VALUE_LET:
        if (!evaluate(evaluator, value->operands.items[0], result)) {
            return false;
        }
        slots[value->variable->slot] = *result;
        return evaluate(evaluator, value->operands.items[1], result);
    case VALUE_FOLD:
        return evaluate_fold(evaluator, value, result);
    }
    return false;
}
