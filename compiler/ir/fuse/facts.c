// Looks through a read to the definition of its variable.
#include "ir/fuse/fuse.h"

static bool count_use(const IrExpression *expression, void *by_variable) {
    if (expression->kind == IR_READ) {
        ((IrFact *)by_variable)[expression->variable->id].uses++;
    }
    return true;
}

static bool is_needed(const IrFacts *facts, const IrStatement *statement) {
    if (statement->label != NULL) {
        return statement->kind != IR_NOTE;
    }
    bool needed = facts->by_variable[statement->variable->id].uses > 0;
    VECTOR_EACH (inner, &statement->body) {
        needed |= is_needed(facts, inner);
    }
    return needed;
}

IrFacts ir_facts_find(const IrBuilder *builder) {
    const IrModel *model = builder->model;
    IrFacts facts = {ARENA_ARRAY(builder->arena, IrFact, model->variable_count),
                     model->variable_count};
    const IrVariable *state = NULL; // of the loop that comes next
    for (size_t i = model->body.count; i-- > 0;) {
        const IrStatement *statement = &model->body.items[i];
        if (is_needed(&facts, statement)) {
            ir_walk_statement(statement, count_use, facts.by_variable);
        }
        if (statement->kind == IR_FOLD) {
            state = statement->variable;
        } else if (statement->kind == IR_DEFINE && statement->variable != state &&
                   !statement->is_shift) {
            facts.by_variable[statement->variable->id].definition = statement;
        }
    }
    return facts;
}

bool ir_is_outside_loops(const IrBuilder *builder) {
    return builder->block == &builder->model->body;
}

bool ir_is_lazy(const IrExpression *expression) {
    return ir_applies(expression, PRIMITIVE_SELECT) || ir_applies(expression, PRIMITIVE_AND) ||
           ir_applies(expression, PRIMITIVE_OR);
}

// NULL unless the variable has a definition that can be looked into.
static IrFact *fact_of(const IrFacts *facts, const IrVariable *variable) {
    IrFact *fact = variable->id < facts->count ? &facts->by_variable[variable->id] : NULL;
    return fact != NULL && fact->definition != NULL ? fact : NULL;
}

bool ir_feeds_density(const IrFacts *facts, const IrStatement *statement) {
    if (statement->kind != IR_DEFINE) {
        return statement->kind == IR_OBSERVE || statement->kind == IR_SCORE;
    }
    const IrFact *fact = fact_of(facts, statement->variable);
    return fact != NULL && fact->uses > 0;
}

// Any other subscript may be out of range, and its check would be lost with the read.
static bool has_plain_subscripts(const IrExpression *read) {
    for (size_t i = 0; i < read->operands.count; i++) {
        const IrExpression *subscript = read->operands.items[i];
        if (subscript->kind != IR_INDEX ||
            !qiec_axis_same_extent(subscript->index->axis, read->variable->shape.items[i])) {
            return false;
        }
    }
    return true;
}

const IrExpression *ir_unfold(Arena *arena, const IrFacts *facts, const IrExpression *expression,
                              size_t uses) {
    const IrFact *fact = expression->kind == IR_READ && expression->variable->varies
                             ? fact_of(facts, expression->variable)
                             : NULL;
    if (fact == NULL || fact->uses != uses || !has_plain_subscripts(expression)) {
        return expression;
    }
    return ir_substitute(arena, fact->definition->value, fact->definition->indices,
                         expression->operands);
}

bool ir_want_link(IrFacts *facts, Primitive link, const IrExpression *expression) {
    IrFact *fact = expression->kind == IR_READ ? fact_of(facts, expression->variable) : NULL;
    if (fact == NULL || !ir_applies(fact->definition->value, link)) {
        return ir_applies(expression, link);
    }
    fact->is_wanted = true;
    return true;
}

void ir_split_link(IrBuilder *builder, IrFacts *facts, const char *role, IrStatement *statement) {
    IrFact *fact = statement->kind == IR_DEFINE ? fact_of(facts, statement->variable) : NULL;
    if (fact == NULL || !fact->is_wanted) {
        return;
    }
    const IrExpression *inner = statement->value->operands.items[0];
    fact->inner = ir_whole_read(inner, statement->indices);
    if (fact->inner == NULL) {
        fact->inner = ir_define(builder, ir_temporary(role), statement->indices, inner);
        inner = ir_read_at(builder->arena, fact->inner, statement->indices);
        statement->value = ir_with_operands(builder->arena, statement->value, IR_LIST(inner));
    }
}

const IrExpression *ir_under_link(Arena *arena, const IrFacts *facts, Primitive link,
                                  const IrExpression *expression) {
    if (ir_applies(expression, link)) {
        return expression->operands.items[0];
    }
    const IrFact *fact = expression->kind == IR_READ ? fact_of(facts, expression->variable) : NULL;
    return fact != NULL && fact->inner != NULL ? ir_read(arena, fact->inner, expression->operands)
                                               : NULL;
}
