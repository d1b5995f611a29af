// The ways to join two weights, entry by entry.
#include <math.h>

#include "machine/provider/kinds.h"

enum {
    OF_BOOL = 1 << ELEMENT_BOOL,
    OF_REAL = 1 << ELEMENT_REAL | 1 << ELEMENT_LOG_WEIGHT,
    OF_NUMBER = OF_REAL | 1 << ELEMENT_INT,
};

struct Join {
    const char *names;
    Primitive reduction;
    unsigned elements;
    double identity;
};

static const Join JOINS[] = {
    {"add sum", PRIMITIVE_SUM, OF_NUMBER, 0},
    {"mul", PRIMITIVE_PROD, OF_NUMBER & ~(1U << ELEMENT_LOG_WEIGHT), 1},
    {"and", PRIMITIVE_PROD, OF_BOOL, 1},
    {"or", PRIMITIVE_GREATEST, OF_BOOL, 0},
    {"max", PRIMITIVE_GREATEST, OF_REAL, -INFINITY},
    {"logsumexp", PRIMITIVE_LOGSUMEXP, OF_REAL, -INFINITY},
};

const Join *join_named(const char *name) {
    const Join *join = JOINS;
    while (!text_among(name, join->names)) {
        join++;
    }
    return join;
}

// The type may be a variable of the handler's, so only now is its element known.
bool join_identity(Activation *activation, const Join *join, const QiecType *type, Tensor *result) {
    Evaluator *evaluator = activation->evaluator;
    Meaning weight = environment_type(&(Environment){.statics = provider_statics(activation)},
                                      evaluator->arena, type);
    if ((join->elements & 1U << weight.element) == 0) {
        diagnose_error(evaluator->diagnostics, activation->span, "qiec-run-provider",
                       "the weights of `%s` are of type %s, which its provider's way to join them "
                       "does not take",
                       activation->handler->name, qiec_element_name(weight.element));
        return false;
    }
    if (!evaluator_make(evaluator, activation->span, weight.element, weight.shape, result)) {
        return false;
    }
    for (size_t i = 0; i < result->count; i++) {
        result->entries[i] = element_is_real(weight.element)
                                 ? (Entry){.real = join->identity}
                                 : (Entry){.integer = (int64_t)join->identity};
    }
    return true;
}

// False on overflow.
static bool join_integers(Primitive reduction, int64_t left, int64_t right, int64_t *result) {
    *result = left > right ? left : right;
    return reduction == PRIMITIVE_GREATEST ||
           !(reduction == PRIMITIVE_SUM ? __builtin_add_overflow(left, right, result)
                                        : __builtin_mul_overflow(left, right, result));
}

// False if it makes a NaN.
static bool join_reals(Primitive reduction, Entry left, Entry right, double *result) {
    size_t two = 2;
    *result = reduce_reals(reduction, (Tensor){ELEMENT_REAL, .shape = {&two, 1}, .count = two,
                                               .entries = (Entry[]){left, right}});
    return !isnan(*result) || isnan(left.real) || isnan(right.real);
}

bool join_weights(Activation *activation, const Join *join, Tensor left, Tensor right,
                  Tensor *result) {
    Tensor joined = tensor_make(activation->evaluator->arena, left.element, left.shape);
    bool is_real = element_is_real(left.element);
    for (size_t i = 0; i < left.count; i++) {
        Entry *entry = &joined.entries[i];
        if (is_real ? !join_reals(join->reduction, left.entries[i], right.entries[i], &entry->real)
                    : !join_integers(join->reduction, left.entries[i].integer,
                                     right.entries[i].integer, &entry->integer)) {
            return evaluator_fail(activation->evaluator, activation->span,
                                  "joining the weights of `%s` %s", activation->handler->name,
                                  is_real ? "makes a NaN" : "overflows an Int");
        }
    }
    *result = joined;
    return true;
}
