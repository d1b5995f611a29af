// Takes a sum apart, and puts one together.
#include "ir/fuse/fuse.h"

enum {
    MOST_UNFOLDINGS = 8,    // one within another
    MOST_CHAINED_TERMS = 16 // a longer sum is halved, which keeps it shallow
};

typedef struct {
    Arena *arena;
    const IrFacts *facts;
    IrTerms terms;
} Reading;

static bool is_arithmetic(const IrExpression *value) {
    return ir_applies(value, PRIMITIVE_ADD) || ir_applies(value, PRIMITIVE_SUBTRACT) ||
           ir_applies(value, PRIMITIVE_NEGATE) || ir_applies(value, PRIMITIVE_MULTIPLY) ||
           (value->kind == IR_REDUCE && value->primitive == PRIMITIVE_SUM);
}

static void add_terms(Reading *reading, IrTerm term, size_t unfoldings) {
    const IrExpression *value = term.value;
    if (value->kind == IR_READ && value->operands.count > 0 && unfoldings > 0) {
        const IrExpression *unfolded = ir_unfold(reading->arena, reading->facts, value, 1);
        if (unfolded != value && (is_arithmetic(unfolded) || unfolded->kind == IR_READ)) {
            add_terms(reading, (IrTerm){unfolded, term.is_negative}, unfoldings - 1);
            return;
        }
    }
    bool negates = ir_applies(value, PRIMITIVE_SUBTRACT) || ir_applies(value, PRIMITIVE_NEGATE);
    if (!negates && !ir_applies(value, PRIMITIVE_ADD)) {
        VECTOR_PUSH(reading->arena, &reading->terms, term);
        return;
    }
    for (size_t i = 0; i < value->operands.count; i++) {
        bool flips = negates && i + 1 == value->operands.count;
        add_terms(reading, (IrTerm){value->operands.items[i], term.is_negative != flips},
                  unfoldings);
    }
}

IrTerms ir_terms_of(Arena *arena, const IrFacts *facts, const IrExpression *sum) {
    Reading reading = {.arena = arena, .facts = facts};
    add_terms(&reading, (IrTerm){.value = sum}, facts != NULL ? MOST_UNFOLDINGS : 0);
    return reading.terms;
}

const IrExpression *ir_signed(Arena *arena, IrTerm term) {
    return term.is_negative ? IR_APPLY_TO(arena, NEGATE, term.value) : term.value;
}

static const IrExpression *add_up(Arena *arena, const IrTerm *terms, size_t count) {
    if (count > MOST_CHAINED_TERMS) {
        size_t half = count / 2;
        return IR_APPLY_TO(arena, ADD, add_up(arena, terms, half),
                           add_up(arena, terms + half, count - half));
    }
    const IrExpression *sum = ir_real(arena, 0);
    for (size_t i = 0; i < count; i++) {
        sum = ir_apply(arena, terms[i].is_negative ? PRIMITIVE_SUBTRACT : PRIMITIVE_ADD,
                       IR_LIST(sum, terms[i].value));
    }
    return sum;
}

const IrExpression *ir_add_up(Arena *arena, IrTerms terms) {
    return add_up(arena, terms.items, terms.count);
}
