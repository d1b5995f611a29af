// One pass over each computation. A module from the elaborator always passes, so a failure here
// is a fault of ours, caught before it can become a wrong model.
#include "qiec/check.h"

#include "base/map.h"
#include "qiec/typing.h"

typedef struct {
    const QiecVariable *visible; // while it is in scope
    bool taken;
} Slot;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    Map checked; // computations by name, which later ones may call
    const QiecComputation *computation;
    Map extents;
    Slot *slots;
    bool *performed; // for each instance of the row
} Checker;

static bool require(Checker *checker, bool holds, Span span, const char *rule) {
    if (!holds) {
        diagnose_error(checker->diagnostics, span, "core-ill-formed",
                       "the core of `%s` breaks a rule: %s; please report this fault in qvrbuild",
                       checker->computation->name, rule);
    }
    return holds;
}

static bool shape_is_bound(const Checker *checker, QiecShape shape) {
    for (size_t i = 0; i < shape.rank; i++) {
        const QiecAxis *axis = shape.items[i];
        bool bound = axis->size > 0 ||
                     (axis->factors.rank > 0 ? shape_is_bound(checker, axis->factors)
                                             : map_get(&checker->extents, axis->binder) != NULL);
        if (!bound) {
            return false;
        }
    }
    return true;
}

static void bind(Checker *checker, const QiecVariable *variable, const QiecType *type) {
    Span span = variable->span;
    require(checker, type == NULL || qiec_type_equal(variable->type, type), span,
            "a variable has the type of what it binds");
    require(checker, shape_is_bound(checker, variable->type->shape), span,
            "every open extent has a binder");
    if (require(checker,
                variable->slot < checker->computation->slot_count &&
                    !checker->slots[variable->slot].taken,
                span, "each variable has a slot of its own")) {
        checker->slots[variable->slot] = (Slot){.visible = variable, .taken = true};
    }
}

static bool is_visible(const Checker *checker, const QiecVariable *variable) {
    return variable->slot < checker->computation->slot_count &&
           checker->slots[variable->slot].visible == variable;
}

static void unbind(Checker *checker, const QiecVariable *variable) {
    if (variable != NULL && is_visible(checker, variable)) {
        checker->slots[variable->slot].visible = NULL;
    }
}

// A value's binders are in scope in its last operand only.
static void check_value(Checker *checker, const QiecValue *value) {
    const QiecVariable *binders[2] = {NULL, NULL};
    if (value->kind == VALUE_FACTOR || value->kind == VALUE_LET) {
        binders[0] = value->variable;
    } else if (value->kind == VALUE_FOLD) {
        binders[0] = value->fold.state;
        binders[1] = value->fold.item;
    } else if (value->kind == VALUE_VARIABLE) {
        require(checker, is_visible(checker, value->variable), value->span,
                "a variable is read only within its scope");
    }
    for (size_t i = 0; i < value->operands.count; i++) {
        for (size_t j = 0; i + 1 == value->operands.count && j < 2 && binders[j] != NULL; j++) {
            bind(checker, binders[j], NULL);
        }
        check_value(checker, value->operands.items[i]);
    }
    unbind(checker, binders[0]);
    unbind(checker, binders[1]);
    const QiecType *derived = qiec_value_type(checker->arena, value, checker->diagnostics);
    require(checker, derived == NULL || qiec_type_equal(derived, value->type), value->span,
            "a value carries the type that its operands give it");
}

static void check_values(Checker *checker, QiecValues values) {
    for (size_t i = 0; i < values.count; i++) {
        check_value(checker, values.items[i]);
    }
}

static void perform(Checker *checker, const QiecInstance *instance, Span span) {
    const QiecRow *row = &checker->computation->row;
    size_t position = 0;
    while (position < row->count && row->items[position] != instance) {
        position++;
    }
    if (require(checker, position < row->count, span, "the row holds every instance performed")) {
        checker->performed[position] = true;
    }
}

static const QiecType *check_draw(Checker *checker, const QiecDraw *draw) {
    check_values(checker, draw->arguments);
    require(checker, draw->batch_rank <= draw->plate.rank, draw->span,
            "the batch is part of the plate");
    return qiec_draw_type(checker->arena, draw, checker->diagnostics);
}

// An option or map of `element`, which has the shape or, if allowed, is a scalar.
static void check_rowwise(Checker *checker, const QiecValue *value, QiecElement element,
                          QiecShape shape, bool may_be_scalar) {
    if (value != NULL) {
        check_value(checker, value);
        require(checker,
                value->type->element == element &&
                    (qiec_shape_equal(value->type->shape, shape) ||
                     (may_be_scalar && value->type->shape.rank == 0)),
                value->span, "an option or map has one entry of its type for each row");
    }
}

static void check_observe(Checker *checker, const QiecObserve *observe, const QiecAxis *group) {
    const QiecDraw *draw = &observe->draw;
    const QiecType *drawn = check_draw(checker, draw);
    check_value(checker, observe->value);
    require(checker, drawn == NULL || qiec_type_equal(drawn, observe->value->type), draw->span,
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
    require(checker, !cuts || (draw->family->log_cdf != NULL && batch.rank == draw->plate.rank),
            draw->span, "only a scalar law with a distribution function is censored or truncated");

    for (size_t i = 0; i < observe->via.count; i++) {
        check_rowwise(checker, observe->via.items[i], ELEMENT_INT, batch, false);
    }
    size_t maps = observe->via.count;
    bool grouped = group != NULL && batch.rank == 1 &&
                   (maps == 0 ? qiec_axis_same_extent(batch.items[0], group)
                              : maps == 1 || maps == group->factors.rank);
    require(checker, group == NULL ? maps == 0 : grouped, draw->span,
            "each row of an observation has one group, in a grouped block only");
}

static void check_body(Checker *checker, const QiecBody *body, const QiecMarginalize *block);

static void check_marginalize(Checker *checker, const QiecTerm *term, const QiecAxis *outer) {
    const QiecMarginalize *block = term->marginalize;
    const QiecDraw *prior = &block->prior;
    SupportKind support = prior->family->support.kind;
    QiecShape groups = {&block->group, block->group != NULL};
    require(checker,
            (support == SUPPORT_CLASSES || support == SUPPORT_BOOLEAN) &&
                qiec_shape_equal(prior->plate, groups),
            term->span, "a summed-out latent has finitely many classes, and one entry per group");
    check_rowwise(checker, block->outer_groups, ELEMENT_INT, groups, false);
    require(checker,
            outer == NULL ? block->outer_groups == NULL
                          : block->group != NULL && (block->outer_groups != NULL ||
                                                     qiec_axis_same_extent(block->group, outer)),
            term->span, "each inner group lies in one outer group");

    bind(checker, term->variable, check_draw(checker, prior));
    check_body(checker, &block->body, block);
    VECTOR_EACH (inner, &block->body) {
        unbind(checker, inner->variable);
    }
    unbind(checker, term->variable);
}

static const QiecType *check_call(Checker *checker, const QiecCall *call, Span span) {
    const QiecComputation *callee = call->callee;
    if (!require(checker,
                 map_get(&checker->checked, callee->name) == callee &&
                     call->extents.rank == callee->extents.count &&
                     call->arguments.count == callee->parameters.count &&
                     shape_is_bound(checker, call->extents),
                 span, "a call fills every binder and parameter of an earlier computation")) {
        return NULL;
    }
    check_values(checker, call->arguments);
    for (size_t i = 0; i < call->arguments.count; i++) {
        const QiecType *wanted =
            qiec_instantiate(checker->arena, call, callee->parameters.items[i].variable->type);
        require(checker, qiec_type_equal(wanted, call->arguments.items[i]->type), span,
                "an argument has its parameter's type");
    }
    VECTOR_EACH (instance, &callee->row) {
        perform(checker, *instance, span);
    }
    return qiec_instantiate(checker->arena, call, callee->result_type);
}

static void check_term(Checker *checker, const QiecTerm *term, const QiecMarginalize *block) {
    const QiecAxis *group = block != NULL ? block->group : NULL;
    if (term->kind != TERM_LET && term->kind != TERM_CALL) {
        const char *interface = term->kind == TERM_SAMPLE ? "Random" : "Score";
        require(checker, term->instance != NULL && text_equal(term->instance->interface, interface),
                term->span, "a request goes to an instance of its interface");
        perform(checker, term->instance, term->span);
    }
    switch (term->kind) {
    case TERM_SCORE:
        require(checker, qiec_type_is_scalar(term->value->type, ELEMENT_REAL) && group == NULL,
                term->span, "a score is one Real, outside any group");
        __attribute__((fallthrough));
    case TERM_LET:
        check_value(checker, term->value);
        bind(checker, term->variable, term->value->type);
        break;
    case TERM_SAMPLE:
        require(checker, block == NULL, term->span, "a block draws nothing");
        bind(checker, term->variable, check_draw(checker, term->sample));
        break;
    case TERM_OBSERVE:
        check_observe(checker, term->observe, group);
        break;
    case TERM_MARGINALIZE:
        check_marginalize(checker, term, group);
        break;
    case TERM_CALL:
        require(checker, block == NULL || term->call->callee->row.count == 0, term->span,
                "a call in a block has no effects");
        bind(checker, term->variable, check_call(checker, term->call, term->span));
        break;
    }
}

static void check_body(Checker *checker, const QiecBody *body, const QiecMarginalize *block) {
    VECTOR_EACH (term, body) {
        check_term(checker, term, block);
    }
}

static void check_results(Checker *checker) {
    const QiecComputation *computation = checker->computation;
    const QiecType *whole = computation->result_type;
    size_t count = computation->results.count;
    bool fits = count == 1 || (whole->element == ELEMENT_TUPLE && whole->part_count == count);
    for (size_t i = 0; fits && i < count; i++) {
        const QiecVariable *variable = computation->results.items[i].variable;
        fits = is_visible(checker, variable) &&
               qiec_type_equal(variable->type, count == 1 ? whole : whole->parts[i]);
    }
    require(checker, fits, computation->span, "the results are in scope and have the result type");
}

static void check_computation(Checker *checker, const QiecComputation *computation) {
    Arena *arena = checker->arena;
    checker->computation = computation;
    checker->extents = (Map){0};
    checker->slots = ARENA_ARRAY(arena, Slot, computation->slot_count);
    checker->performed = ARENA_ARRAY(arena, bool, computation->row.count);
    VECTOR_EACH (extent, &computation->extents) {
        map_put(arena, &checker->extents, extent->axis->binder, extent);
    }
    VECTOR_EACH (parameter, &computation->parameters) {
        bind(checker, parameter->variable, NULL);
    }
    check_body(checker, &computation->body, NULL);
    check_results(checker);
    for (size_t i = 0; i < computation->row.count; i++) {
        require(checker, checker->performed[i], computation->span,
                "the row holds only instances that are performed");
    }
    map_put(arena, &checker->checked, computation->name, computation);
}

bool qiec_check(Arena *arena, const QiecModule *module, Diagnostics *diagnostics) {
    size_t errors_before = diagnostics->error_count;
    Checker checker = {.arena = arena, .diagnostics = diagnostics};
    VECTOR_EACH (computation, &module->computations) {
        check_computation(&checker, *computation);
    }
    return diagnostics->error_count == errors_before;
}
