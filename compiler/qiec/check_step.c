// The terms that only a program has.
#include "qiec/checker.h"

// NULL if it breaks a rule.
static const QiecType *check_draw(Checker *checker, const QiecDraw *draw) {
    bool is_formed = check_values(checker, draw->arguments) &&
                     check_shape(checker, draw->plate, draw->span) &&
                     check_shape(checker, draw->event, draw->span) &&
                     check_rule(checker, draw->batch_rank <= draw->plate.rank, draw->span,
                                "the batch is part of the plate") &&
                     check_rule(checker, draw->family->log_mass == NULL, draw->span,
                                "a step's distribution is normalised");
    for (size_t i = 0; is_formed && i < draw->arguments.count; i++) {
        const QiecValue *argument = draw->arguments.items[i];
        is_formed = check_shape(checker, argument->type->shape, argument->span);
    }
    const QiecType *drawn =
        is_formed ? qiec_draw_type(checker->arena, draw, checker->diagnostics) : NULL;
    return check_typed(checker, drawn) ? drawn : NULL;
}

// An option or map of `element`, which has the shape or, if allowed, is a scalar.
static void check_rowwise(Checker *checker, const QiecValue *value, QiecElement element,
                          QiecShape shape, bool may_be_scalar) {
    if (value != NULL && check_value(checker, value)) {
        check_rule(checker,
                   value->type->element == element &&
                       (qiec_shape_equal(value->type->shape, shape) ||
                        (may_be_scalar && value->type->shape.rank == 0)),
                   value->span, "an option or map has one entry of its type for each row");
    }
}

static void check_observe(Checker *checker, const QiecObserve *observe, const QiecAxis *group) {
    const QiecDraw *draw = &observe->draw;
    const QiecType *drawn = check_draw(checker, draw);
    if (drawn == NULL || !check_value(checker, observe->value)) {
        return;
    }
    check_rule(checker, qiec_type_equal(drawn, observe->value->type), draw->span,
               "what is observed has the type of the draw");

    QiecShape batch = qiec_shape_slice(draw->plate, 0, draw->batch_rank);
    const QiecObserveOptions *options = &observe->options;
    check_rowwise(checker, options->truncate_lower, ELEMENT_REAL, batch, true);
    check_rowwise(checker, options->truncate_upper, ELEMENT_REAL, batch, true);
    check_rowwise(checker, options->censor, ELEMENT_INT, batch, true);
    check_rowwise(checker, options->censor_upper, ELEMENT_REAL, batch, true);
    check_rowwise(checker, options->weights, ELEMENT_REAL, batch, true);
    bool cuts = options->truncate_lower != NULL || options->truncate_upper != NULL ||
                options->censor != NULL;
    check_rule(checker, !cuts || (draw->family->log_cdf != NULL && batch.rank == draw->plate.rank),
               draw->span,
               "only a scalar law with a distribution function is censored or truncated");

    for (size_t i = 0; i < observe->via.count; i++) {
        check_rowwise(checker, observe->via.items[i], ELEMENT_INT, batch, false);
    }
    size_t maps = observe->via.count;
    bool grouped = group != NULL && batch.rank == 1 &&
                   (maps == 0 ? qiec_axis_same_extent(batch.items[0], group)
                              : maps == 1 || maps == group->factors.rank);
    check_rule(checker, group == NULL ? maps == 0 : grouped, draw->span,
               "each row of an observation has one group, in a grouped block only");
}

static bool has_its_classes(const QiecMarginalize *block, const QiecType *drawn) {
    if (drawn->element == ELEMENT_BOOL) {
        return block->classes->size == 2;
    }
    return drawn->classes != NULL && qiec_axis_same_extent(drawn->classes, block->classes);
}

static void check_marginalize(Checker *checker, const QiecTerm *term, const QiecAxis *outer,
                              Effects *effects) {
    const QiecMarginalize *block = term->marginalize;
    const QiecType *drawn = check_draw(checker, &block->prior);
    if (drawn == NULL || !check_axis(checker, block->classes, term->span) ||
        !check_axis(checker, block->group, term->span)) {
        return;
    }
    QiecShape groups = {&block->group, block->group != NULL};
    check_rule(checker,
               has_its_classes(block, drawn) && block->prior.event.rank == 0 &&
                   qiec_shape_equal(drawn->shape, groups),
               term->span, "a summed-out latent has its prior's classes, and one entry per group");
    check_rule(checker,
               block->reduction == PRIMITIVE_LOGSUMEXP || block->reduction == PRIMITIVE_SUM ||
                   block->reduction == PRIMITIVE_MEAN,
               term->span, "classes are reduced by LOGSUMEXP, SUM or MEAN");
    check_rowwise(checker, block->outer_groups, ELEMENT_INT, groups, false);
    check_rule(checker,
               outer == NULL ? block->outer_groups == NULL
                             : block->group != NULL && (block->outer_groups != NULL ||
                                                        qiec_axis_same_extent(block->group, outer)),
               term->span, "each inner group lies in one outer group");

    check_bind(checker, term->variable, drawn);
    check_body(checker, &block->body, block, effects);
    VECTOR_EACH (inner, &block->body) {
        check_unbind(checker, inner->variable);
    }
    check_unbind(checker, term->variable);
}

void check_step(Checker *checker, const QiecTerm *term, const QiecMarginalize *block,
                Effects *effects) {
    const QiecAxis *group = block != NULL ? block->group : NULL;
    check_rule(checker,
               qiec_instance_is(term->instance, term->kind == TERM_SAMPLE ? "Random" : "Score"),
               term->span, "a request goes to an instance of its interface");
    check_rule(checker, checker->allows_steps, term->span,
               "only a program's own body samples, observes, scores or marginalizes");
    check_instance(checker, term);
    effects_add(checker->arena, effects, term->instance);
    if (term->kind == TERM_SCORE) {
        check_rule(checker, qiec_type_is_scalar(term->value->type, ELEMENT_REAL) && group == NULL,
                   term->span, "a score is one Real, outside any group");
        check_value(checker, term->value);
        check_bind(checker, term->variable, term->value->type);
    } else if (term->kind == TERM_SAMPLE) {
        check_rule(checker, block == NULL, term->span, "a block draws nothing");
        check_bind(checker, term->variable, check_draw(checker, term->sample));
    } else if (term->kind == TERM_OBSERVE) {
        check_observe(checker, term->observe, group);
    } else {
        check_marginalize(checker, term, group, effects);
    }
}
