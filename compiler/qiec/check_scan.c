// Scans. Their blocks hold a program's steps, as the program's own body does.
#include "qiec/checker.h"

static bool is_state(const QiecType *type) {
    return type->element >= ELEMENT_BOOL && type->element <= ELEMENT_REAL;
}

static bool has_only_steps(const QiecBody *body, size_t count, bool may_observe) {
    bool only = true;
    for (size_t i = 0; only && i < count; i++) {
        const QiecTerm *term = &body->items[i];
        only = term->kind == TERM_LET || (may_observe && term->kind == TERM_OBSERVE);
    }
    return only;
}

static bool is_marginal_cell(const QiecScan *scan) {
    const QiecBody *body = &scan->block.body;
    if (body->count == 0 || qiec_scan_transition(scan)->kind != TERM_MARGINALIZE) {
        return false;
    }
    const QiecTerm *transition = qiec_scan_transition(scan);
    const QiecMarginalize *sum = transition->marginalize;
    return has_only_steps(body, body->count - 1, false) &&
           has_only_steps(&sum->body, sum->body.count, true) && sum->group == NULL &&
           sum->reduction == PRIMITIVE_LOGSUMEXP && transition->variable == scan->block.result &&
           qiec_type_is_scalar(transition->variable->type, ELEMENT_INT);
}

static const QiecType *check_marginal_scan(Checker *checker, const QiecTerm *term) {
    const QiecScan *scan = term->scan;
    if (!check_rule(checker, is_marginal_cell(scan) && !scan->keeps_all, term->span,
                    "a marginal scan's block ends by summing out one class, which it gives")) {
        return NULL;
    }
    const QiecAxis *classes = qiec_scan_transition(scan)->marginalize->classes;
    const QiecType *state = scan->state->type;
    const QiecType *first = scan->first->type;
    check_rule(checker,
               qiec_type_is_scalar(state, ELEMENT_INT) && state->classes != NULL &&
                   qiec_axis_same_extent(state->classes, classes) &&
                   first->element == ELEMENT_REAL &&
                   qiec_shape_equal(first->shape, (QiecShape){&classes, 1}),
               term->span, "a marginal scan's state is a class, and each has a first probability");
    return qiec_scalar_type(ELEMENT_UNIT);
}

static const QiecType *check_states(Checker *checker, const QiecTerm *term) {
    const QiecScan *scan = term->scan;
    const QiecType *state = scan->state->type;
    const QiecVariable *next = scan->block.result;
    check_rule(checker,
               is_state(state) && qiec_type_equal(scan->first->type, state) && next != NULL &&
                   check_is_visible(checker, next) && qiec_type_equal(next->type, state),
               term->span, "a scan's first and next states are numbers of the state's type");
    QiecShape leading = {&scan->time, scan->keeps_all};
    return qiec_type_reshape(checker->arena, state,
                             qiec_shape_join(checker->arena, leading, state->shape));
}

const QiecType *check_scan(Checker *checker, const QiecTerm *term, const QiecMarginalize *block,
                           Effects *effects) {
    const QiecScan *scan = term->scan;
    const QiecType *position = scan->position->type;
    if (!check_rule(checker, checker->allows_steps && block == NULL, term->span,
                    "only a program's own body scans, outside any `marginalize`") ||
        !check_axis(checker, scan->time, term->span) || !check_value(checker, scan->first) ||
        !check_bind(checker, scan->position, qiec_scalar_type(ELEMENT_INT)) ||
        !check_bind(checker, scan->state, NULL) ||
        !check_rule(checker,
                    position->classes != NULL &&
                        qiec_axis_same_extent(position->classes, scan->time),
                    term->span, "a scan's position ranges over its time axis")) {
        return NULL;
    }
    check_body(checker, &scan->block.body, NULL, effects);
    if (checker->is_broken) {
        return NULL;
    }
    const QiecType *bound = (scan->is_marginal ? check_marginal_scan : check_states)(checker, term);
    VECTOR_EACH (inner, &scan->block.body) {
        check_unbind(checker, inner->variable);
    }
    check_unbind(checker, scan->state);
    check_unbind(checker, scan->position);
    return bound;
}
