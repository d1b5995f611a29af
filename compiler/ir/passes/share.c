// Computes once what a statement would compute several times. A few additions and products are
// cheaper to repeat than to name, and so is a function of constants.
#include "ir/pass.h"

enum { LEAST_SHARED_COST = 4 };

typedef struct {
    IrPass pass;
    IrTable seen; // the statement's costly expressions
    bool repeats;
    bool branches; // the target computes only one arm of a choice on data
} Sharing;

typedef struct {
    size_t cost;
    bool reads;
} Work;

static size_t own_cost(const IrExpression *expression) {
    if (expression->kind == IR_REDUCE || expression->kind == IR_MEASURE) {
        return LEAST_SHARED_COST;
    }
    if (expression->kind != IR_APPLY) {
        return 0;
    }
    // Operators, conversions and choices are listed before the functions.
    return expression->primitive < PRIMITIVE_POW || expression->primitive == PRIMITIVE_SQUARE
               ? 1
               : LEAST_SHARED_COST;
}

bool ir_is_costly_node(const IrExpression *expression) {
    return own_cost(expression) >= LEAST_SHARED_COST;
}

static bool add_work(const IrExpression *expression, void *context) {
    Work *work = context;
    work->cost += own_cost(expression);
    work->reads = work->reads || expression->kind == IR_READ;
    return work->cost < LEAST_SHARED_COST || !work->reads;
}

static bool is_costly(const IrExpression *expression) {
    Work work = {0};
    if (own_cost(expression) > 0) {
        ir_walk(expression, add_work, &work);
    }
    return work.cost >= LEAST_SHARED_COST && work.reads;
}

static IrTableEntry *entry_for(Sharing *sharing, const IrExpression *expression) {
    return ir_table_enter(sharing->pass.builder->arena, &sharing->seen, expression);
}

// The parts of a repeated expression are counted only once, since it will be computed once.
static bool count_use(const IrExpression *expression, void *context) {
    Sharing *sharing = context;
    bool repeated = is_costly(expression) && ++entry_for(sharing, expression)->uses > 1;
    sharing->repeats = sharing->repeats || repeated;
    return !repeated;
}

static const IrExpression *rewrite(IrPass *pass, const IrExpression *expression) {
    bool repeated = is_costly(expression) && entry_for((Sharing *)pass, expression)->uses > 1;
    expression = ir_rewrite_operands(pass, expression);
    return repeated ? ir_hoist(pass->builder, "shared", expression) : expression;
}

// What one arm repeats would then be computed for the other too.
static bool is_branch_on_data(const IrStatement *statement) {
    if (statement->kind != IR_SCORE || !ir_applies(statement->value, PRIMITIVE_SELECT)) {
        return false;
    }
    const IrVariable *test = ir_whole_read(statement->value->operands.items[0], (IrIndices){0});
    return statement->indices.count > 0 && test != NULL && !test->varies;
}

static void replace(IrPass *pass, IrStatement *statement) {
    Sharing *sharing = (Sharing *)pass;
    ir_table_truncate(&sharing->seen, 0);
    sharing->repeats = false;
    ir_walk_statement(statement, count_use, sharing);
    if (sharing->repeats && !(sharing->branches && is_branch_on_data(statement))) {
        ir_rewrite_statement(pass, statement);
    }
    ir_emit(pass->builder, *statement);
}

void ir_share_repeats(IrBuilder *builder, const IrProfile *profile) {
    Sharing sharing = {.pass = {builder, rewrite, replace},
                       .branches = profile->choice_style == CHOICES_BRANCH};
    ir_pass_run(&sharing.pass);
}
