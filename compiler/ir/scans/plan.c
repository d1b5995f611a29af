#include "ir/scans/plan.h"

ScanRole *scan_role(ScanPlan *plan, const IrVariable *variable) {
    while (plan->roles.count <= variable->id) {
        VECTOR_PUSH(plan->arena, &plan->roles, NULL);
    }
    ScanRole **role = &plan->roles.items[variable->id];
    if (*role == NULL || (*role)->round != plan->round) {
        *role = ARENA_MAKE(plan->arena, ScanRole, .round = plan->round);
    }
    return *role;
}

typedef struct {
    ScanPlan *plan;
    bool changes, follows_state;
} Dependence;

static bool note_dependence(const IrExpression *expression, void *context) {
    Dependence *found = context;
    found->changes |= ir_is_position(expression, found->plan->scan->indices.items[0]);
    if (expression->kind == IR_READ) {
        const ScanRole *role = scan_role(found->plan, expression->variable);
        found->changes |= role->changes;
        found->follows_state |= role->follows_state;
    }
    return true;
}

bool scan_changes(ScanPlan *plan, const IrExpression *expression) {
    Dependence found = {.plan = plan};
    ir_walk(expression, note_dependence, &found);
    return found.changes;
}

bool scan_follows_state(ScanPlan *plan, const IrExpression *expression) {
    Dependence found = {.plan = plan};
    ir_walk(expression, note_dependence, &found);
    return found.follows_state;
}

static bool note_feeding(const IrExpression *expression, void *plan) {
    if (expression->kind == IR_READ) {
        scan_role(plan, expression->variable)->feeds_loop = true;
    }
    return true;
}

// The definition of a fold's first state stays with that fold.
static bool is_pinned(const IrBlock *body, size_t position) {
    return ir_is_pinned_to_loop(&body->items[position]) || ir_starts_fold(body, position);
}

static void pin(ScanPlan *plan, const IrVariable *variable) {
    ScanRole *role = scan_role(plan, variable);
    role->changes = role->follows_state = role->feeds_loop = true;
}

static ScanPlace earliest_place(ScanPlan *plan, size_t position) {
    const IrStatement *statement = &plan->scan->body.items[position];
    if (is_pinned(&plan->scan->body, position)) {
        pin(plan, statement->variable);
        VECTOR_EACH (inner, &statement->body) {
            if (inner->kind == IR_KEEP) {
                pin(plan, inner->variable);
            }
        }
        return PLACE_LOOP;
    }
    if (statement->variable == NULL || statement->kind == IR_KEEP) {
        return PLACE_AFTER;
    }
    Dependence found = {plan,
                        .changes = statement->kind == IR_SAMPLE || statement->kind == IR_DRAW};
    ir_walk_statement(statement, note_dependence, &found);
    ScanRole *role = scan_role(plan, statement->variable);
    role->changes = found.changes;
    role->follows_state = found.follows_state;
    return found.follows_state ? PLACE_LOOP : found.changes ? PLACE_BEFORE : PLACE_ONCE;
}

void scan_plan_make(ScanPlan *plan, const IrStatement *scan) {
    const IrBlock *body = &scan->body;
    plan->round++;
    plan->scan = scan;
    plan->places = ARENA_ARRAY(plan->arena, ScanPlace, body->count);
    // Without a loop the state is chosen by `select`, which takes only numbers.
    plan->needs_loop = scan->variable->element == ELEMENT_BOOL;
    pin(plan, scan->variable);
    for (size_t i = 0; i < body->count; i++) {
        plan->places[i] = earliest_place(plan, i);
    }
    scan_role(plan, scan->next)->feeds_loop = true;
    for (size_t i = body->count; i-- > 0;) {
        if (plan->places[i] != PLACE_LOOP) {
            continue;
        }
        if (scan_role(plan, body->items[i].variable)->feeds_loop) {
            ir_walk_statement(&body->items[i], note_feeding, plan);
            plan->needs_loop = true;
        } else {
            plan->places[i] = PLACE_AFTER;
        }
    }
}
