// What each operator, method, transformation and contraction computes.
#include <string.h>

#include "base/limits.h"
#include "elab/tensor/writer.h"

static const char *joined(TensorWriter *writer, const char *first, const char *second) {
    return text_format(writer->arena, "%s%s", first, second);
}

static const char *indices(TensorWriter *writer, size_t start, size_t end) {
    return tensor_indices(writer->arena, start, end);
}

static size_t rank_of(const PlanStep *step) {
    return step->domain.rank + step->codomain.rank;
}

static QiecShape shape_of(TensorWriter *writer, const PlanStep *step) {
    return qiec_shape_join(writer->arena, step->domain, step->codomain);
}

// The tensor's axes have the first indices, in order. Those that `output` lacks are joined.
static const QiecValue *rearrange(TensorWriter *writer, const PlanStep *step, const char *output) {
    const PlanStep *part = step->operands.items[0];
    TensorOperand operand = {part->value, indices(writer, 0, rank_of(part))};
    return tensor_contract(writer, step->morphism->rule, &operand, 1, output,
                           strlen(output) < rank_of(part));
}

// Composition

static bool is_sum_of_products(const CompositionRule *rule) {
    return text_equal(rule->formulas[RULE_TENSOR_OP], "a * b") &&
           text_equal(rule->formulas[RULE_JOIN], "sum(t)");
}

// The last `shared` axes of the first meet the first of the second.
static const QiecValue *compose(TensorWriter *writer, const CompositionRule *rule,
                                const QiecValue *first, const QiecValue *second, size_t shared) {
    if (first == NULL || second == NULL) {
        return NULL;
    }
    if (is_sum_of_products(rule) && shared == 1 && second->type->shape.rank <= 2) {
        return qiec_apply(writer->builder, writer->span, PRIMITIVE_MATMUL,
                          QIEC_VALUES(first, second));
    }
    size_t middle = first->type->shape.rank - shared;
    size_t end = middle + second->type->shape.rank;
    const TensorOperand operands[] = {{first, indices(writer, 0, middle + shared)},
                                      {second, indices(writer, middle, end)}};
    return tensor_contract(
        writer, rule, operands, 2,
        joined(writer, indices(writer, 0, middle), indices(writer, middle + shared, end)), true);
}

static const QiecValue *compose_all(TensorWriter *writer, const PlanStep *step) {
    const QiecValue *result = step->operands.items[0]->value;
    for (size_t i = 1; i < step->operands.count; i++) {
        const PlanStep *next = step->operands.items[i];
        result = compose(writer, step->morphism->rule, tensor_bind(writer, "composite", result),
                         next->value, next->domain.rank);
    }
    return result;
}

static const QiecValue *power_by_squaring(TensorWriter *writer, const CompositionRule *rule,
                                          const QiecValue *square, size_t shared, int64_t count) {
    const QiecValue *result = NULL;
    for (; square != NULL; count /= 2) {
        if (count % 2 == 1) {
            result = tensor_bind(writer, "power",
                                 result == NULL ? square
                                                : compose(writer, rule, result, square, shared));
            if (result == NULL || count == 1) {
                return result;
            }
        }
        square = tensor_bind(writer, "square", compose(writer, rule, square, square, shared));
    }
    return NULL;
}

static const QiecValue *power_by_folding(TensorWriter *writer, const CompositionRule *rule,
                                         const QiecValue *base, size_t shared, int64_t count) {
    QiecBuilder *builder = writer->builder;
    Span span = writer->span;
    const QiecVariable *index =
        qiec_index_variable(builder, span, "i", qiec_axis_unnamed(writer->arena, count - 1));
    const QiecVariable *turn = qiec_variable(builder, span, "turn", index->type);
    const QiecVariable *power = qiec_variable(builder, span, "power", base->type);
    const QiecValue *turns =
        qiec_factor(builder, span, index, qiec_reference(builder, span, index));
    const QiecValue *next =
        compose(writer, rule, qiec_reference(builder, span, power), base, shared);
    return qiec_fold(builder, span, power, turn, QIEC_VALUES(turns, base, next));
}

// Only a semiring allows another grouping than from the left.
static const QiecValue *power(TensorWriter *writer, const PlanStep *step) {
    const Morphism *morphism = step->morphism;
    const QiecValue *base = step->operands.items[0]->value;
    if (morphism->count <= 1) {
        return base;
    }
    return (morphism->rule->is_semiring ? power_by_squaring : power_by_folding)(
        writer, morphism->rule, base, step->domain.rank, morphism->count);
}

// Products, and the methods that move or reduce axes

// Of `@`, each part has its own factors of both sides. Those of a `fan` share the domain.
static const QiecValue *multiply(TensorWriter *writer, const PlanStep *step) {
    bool shares_domain = step->morphism->kind == MORPHISM_FAN;
    TensorOperand *operands = ARENA_ARRAY(writer->arena, TensorOperand, step->operands.count);
    size_t from = 0;
    size_t to = step->domain.rank;
    for (size_t i = 0; i < step->operands.count; i++) {
        const PlanStep *part = step->operands.items[i];
        operands[i] = (TensorOperand){
            part->value, joined(writer, indices(writer, from, from + part->domain.rank),
                                indices(writer, to, to + part->codomain.rank))};
        from += shares_domain ? 0 : part->domain.rank;
        to += part->codomain.rank;
    }
    return tensor_contract(writer, step->morphism->rule, operands, step->operands.count,
                           indices(writer, 0, to), false);
}

// The axes from `middle` up to `end` move to the front.
static const QiecValue *rotate(TensorWriter *writer, const PlanStep *step, size_t middle,
                               size_t end) {
    const char *rotated = joined(writer, indices(writer, middle, end), indices(writer, 0, middle));
    return rearrange(writer, step, joined(writer, rotated, indices(writer, end, rank_of(step))));
}

static const QiecValue *trace(TensorWriter *writer, const PlanStep *step) {
    const PlanStep *part = step->operands.items[0];
    size_t split = step->domain.rank;
    size_t end = rank_of(step);
    const char *traced = indices(writer, end, end + part->domain.rank - split);
    TensorOperand operand = {part->value,
                             joined(writer, joined(writer, traced, indices(writer, 0, split)),
                                    joined(writer, traced, indices(writer, split, end)))};
    return tensor_contract(writer, step->morphism->rule, &operand, 1, indices(writer, 0, end),
                           true);
}

// All the factors that are one object go or stay together.
static const QiecValue *marginalize(TensorWriter *writer, const PlanStep *step) {
    Side whole = step->morphism->parts.items[0]->codomain;
    size_t split = step->domain.rank;
    const char *kept = indices(writer, 0, split);
    for (size_t i = 0; i < whole.count; i++) {
        if (side_has(step->morphism->codomain, whole.items[i])) {
            kept = joined(writer, kept, indices(writer, split + i, split + i + 1));
        }
    }
    return rearrange(writer, step, kept);
}

// Transformations

// A tensor on its way through a transformation.
typedef struct {
    const QiecValue *value;
    Side domain, codomain;
} Changing;

// Each factor that is named finds the first axis of its object that is not taken, the domain's
// first.
static const char *find_axes(TensorWriter *writer, Changing tensor, Side named) {
    size_t split = tensor.domain.count;
    const char *along = "";
    for (size_t i = 0; i < named.count; i++) {
        for (size_t j = 0; j < split + tensor.codomain.count; j++) {
            const Object *factor =
                j < split ? tensor.domain.items[j] : tensor.codomain.items[j - split];
            const char *index = indices(writer, j, j + 1);
            if (side_has(side_slice(named, i, i + 1), factor) && strchr(along, *index) == NULL) {
                along = joined(writer, along, index);
                break;
            }
        }
    }
    return along;
}

static Changing invert(TensorWriter *writer, Changing tensor, const QiecValue *prior,
                       const char *formula) {
    QiecShape shape = tensor.value->type->shape;
    size_t split = tensor.domain.count;
    const char *causes = indices(writer, 0, split);
    const char *swapped = joined(writer, indices(writer, split, shape.rank), causes);
    // `normalize` fails the run if the prior has no mass.
    prior = tensor_reshape(writer, prior, qiec_shape_slice(shape, 0, split));
    prior = tensor_along(writer, (TensorOperand){prior, causes}, causes, "normalize(max(t, 0))");
    const TensorOperand operands[] = {{tensor_bind(writer, "prior", prior), causes},
                                      {tensor.value, indices(writer, 0, shape.rank)}};
    const QiecValue *joint = tensor_bind(
        writer, "joint",
        tensor_contract(writer, composition_built_in("markov"), operands, 2, swapped, false));
    return (Changing){tensor_along(writer, (TensorOperand){joint, swapped}, causes, formula),
                      tensor.codomain, tensor.domain};
}

static const QiecValue *transform(TensorWriter *writer, const PlanStep *step) {
    const Morphism *source = step->morphism->parts.items[0];
    Changing tensor = {step->operands.items[0]->value, source->domain, source->codomain};
    size_t next_prior = 1;
    VECTOR_EACH (change, &step->morphism->transformation->steps) {
        tensor.value = tensor_bind(writer, "changed", tensor.value);
        if (tensor.value == NULL) {
            return NULL;
        }
        writer->span = change->span;
        if (change->prior != NULL) {
            tensor =
                invert(writer, tensor, step->operands.items[next_prior++]->value, change->formula);
        } else if (change->along.count > 0) {
            TensorOperand operand = {tensor.value, indices(writer, 0, rank_of(step))};
            tensor.value = tensor_along(writer, operand, find_axes(writer, tensor, change->along),
                                        change->formula);
        } else {
            tensor.value = tensor_formula(writer, change->formula, QIEC_VALUES(tensor.value));
        }
    }
    return tensor.value;
}

// Contractions

static const char *indices_of(TensorWriter *writer, const Wired *wired) {
    Buffer out = {.arena = writer->arena};
    VECTOR_EACH (index, &wired->indices) {
        buffer_add(&out, indices(writer, *index, *index + 1));
    }
    return buffer_text(&out);
}

static TensorOperand wire(TensorWriter *writer, const PlanStep *step, size_t position) {
    const Wired *wired = &step->morphism->contraction->inputs.items[position];
    size_t rank = wired->indices.count;
    const QiecAxis **axes = ARENA_ARRAY(writer->arena, const QiecAxis *, rank);
    for (size_t i = 0; i < rank; i++) {
        axes[i] = step->indices.items[wired->indices.items[i]];
    }
    return (TensorOperand){
        tensor_reshape(writer, step->operands.items[position]->value, (QiecShape){axes, rank}),
        indices_of(writer, wired)};
}

// In a semiring an index can be joined as soon as nothing later has it, so that a chain of matrices
// costs its products and no more. What is done so replaces the operands before the one returned.
static size_t join_early(TensorWriter *writer, const CompositionRule *rule, TensorOperand *operands,
                         size_t count, const char *output) {
    Arena *arena = writer->arena;
    const char **needed = ARENA_ARRAY(arena, const char *, count); // after each operand
    needed[count - 1] = output;
    for (size_t i = count - 1; i > 0; i--) {
        needed[i - 1] =
            tensor_select_indices(arena, joined(writer, needed[i], operands[i].indices), "", false);
    }
    size_t first = 0;
    const char *held = "";
    for (size_t i = 0; i + 1 < count; i++) {
        held = tensor_select_indices(arena, joined(writer, held, operands[i].indices), "", false);
        const char *kept = tensor_select_indices(arena, held, needed[i], true);
        if (strlen(kept) < strlen(held) && strlen(kept) <= LIMIT_RANK) {
            const QiecValue *partial =
                tensor_contract(writer, rule, operands + first, i + 1 - first, kept, true);
            operands[i] = (TensorOperand){tensor_bind(writer, "partial", partial), kept};
            first = i;
            held = kept;
        }
    }
    return first;
}

static const QiecValue *contract(TensorWriter *writer, const PlanStep *step) {
    const Contraction *contraction = step->morphism->contraction;
    size_t count = step->operands.count;
    TensorOperand *operands = ARENA_ARRAY(writer->arena, TensorOperand, count);
    for (size_t i = 0; i < count; i++) {
        operands[i] = wire(writer, step, i);
    }
    const CompositionRule *rule = contraction->rule;
    const char *output = indices_of(writer, &contraction->output);
    size_t first = rule->is_semiring ? join_early(writer, rule, operands, count, output) : 0;
    const QiecValue *result = tensor_contract(writer, rule, operands + first, count - first, output,
                                              strlen(output) < contraction->indices.count);
    return tensor_reshape(writer, result, shape_of(writer, step));
}

const QiecValue *tensor_of_step(TensorWriter *writer, const PlanStep *step,
                                const QiecValue *input) {
    size_t split = step->domain.rank;
    size_t rank = rank_of(step);
    switch (step->morphism->kind) {
    case MORPHISM_PARAMETER:
        return tensor_formula(writer, "sigmoid(t)", QIEC_VALUES(input));
    case MORPHISM_STOCHASTIC:
        return tensor_along(writer, (TensorOperand){input, indices(writer, 0, rank)},
                            indices(writer, split, rank), "softmax(t)");
    case MORPHISM_IDENTITY:
    case MORPHISM_CUP:
    case MORPHISM_CAP:
        return tensor_diagonal(writer, step->morphism->rule,
                               qiec_shape_slice(shape_of(writer, step), 0, rank / 2));
    case MORPHISM_SEQUENCE:
        return compose_all(writer, step);
    case MORPHISM_REPEAT:
    case MORPHISM_STACK:
        return step->operands.count > 1 ? compose_all(writer, step) : power(writer, step);
    case MORPHISM_PRODUCT:
    case MORPHISM_FAN:
        return multiply(writer, step);
    case MORPHISM_RESHAPE:
        return tensor_reshape(writer, step->operands.items[0]->value, shape_of(writer, step));
    case MORPHISM_DAGGER:
        return rotate(writer, step, rank - split, rank);
    case MORPHISM_CURRY_LEFT:
        return rotate(writer, step, 1, split + 1);
    case MORPHISM_CURRY_RIGHT:
        return step->operands.items[0]->value;
    case MORPHISM_TRACE:
        return trace(writer, step);
    case MORPHISM_MARGINAL:
        return marginalize(writer, step);
    case MORPHISM_CHANGE_BASE:
        return transform(writer, step);
    case MORPHISM_CONTRACTION:
        return contract(writer, step);
    default: // `from_data`, since no other kind is the step of a tensor
        return input;
    }
}
