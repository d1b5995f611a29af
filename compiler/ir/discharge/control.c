// Frames and handlers. The frames between two handlers are shared by every continuation that has
// them, so a request and its resumption cost only as much as the handlers that they cross.
#include "ir/discharge/discharger.h"

typedef VECTOR(Handling) Handlings;

size_t control_depth(Stack stack) {
    return (stack.frames != NULL ? stack.frames->depth : 0) +
           (stack.handling != NULL ? stack.handling->depth : 0);
}

size_t control_time(Stack stack) {
    size_t framed = stack.frames != NULL ? stack.frames->time : 0;
    size_t handled = stack.handling != NULL ? stack.handling->time : 0;
    return framed > handled ? framed : handled;
}

static const Handling *origin_of(Stack stack) {
    return stack.handling != NULL ? stack.handling->origin : NULL;
}

bool control_agree(Stack left, Stack right) {
    return left.frames == right.frames && origin_of(left) == origin_of(right);
}

// A handler that comes back to the stack that it stood on is the same one as before. That is what
// lets the arms of an `if` meet again after a clause that ends by resuming.
static const Handling *stand_on(Discharger *work, Handling handling, Stack outer) {
    Handling *placed = arena_copy(&work->scratch, &handling, 1, sizeof handling);
    placed->outer = outer;
    if (handling.origin == NULL || !control_agree(handling.outer, outer)) {
        placed->origin = placed;
        placed->depth = control_depth(outer) + 1;
        placed->time = ++work->time;
    }
    return placed;
}

// Puts the handlers, of which the first is the innermost, on the stack.
static Stack rebuild(Discharger *work, const Frame *frames, Handlings handlings, Stack outer) {
    for (size_t i = handlings.count; i-- > 0;) {
        const Handling *placed = stand_on(work, handlings.items[i], outer);
        outer = (Stack){i > 0 ? handlings.items[i - 1].outer.frames : frames, placed};
    }
    return outer;
}

static Knowns settle_parameters(Discharger *work, const QiecHandler *handler, Knowns given) {
    const Known **parameters = ARENA_ARRAY(&work->scratch, const Known *, given.count);
    for (size_t i = 0; i < given.count; i++) {
        parameters[i] = residual_settle(work, given.items[i], handler->parameters.items[i]->name);
    }
    return (Knowns){parameters, given.count};
}

Stack control_merge(Discharger *work, const Known *test, Stack yes, Stack no) {
    const Frame *frames = yes.frames;
    Handlings merged = {0};
    for (; yes.handling != no.handling; yes = yes.handling->outer, no = no.handling->outer) {
        Handling handling = *yes.handling;
        Knowns own = handling.parameters;
        const Known **parameters = ARENA_ARRAY(&work->scratch, const Known *, own.count);
        for (size_t i = 0; i < own.count; i++) {
            parameters[i] = known_merge(work, test, own.items[i], no.handling->parameters.items[i]);
        }
        handling.parameters =
            settle_parameters(work, handling.handler, (Knowns){parameters, own.count});
        VECTOR_PUSH(&work->scratch, &merged, handling);
        work_spend(work, 1);
    }
    return rebuild(work, frames, merged, yes);
}

void control_push(Discharger *work, const QiecVariable *awaited) {
    const Frame *below = work->path.stack.frames;
    work->path.stack.frames = ARENA_MAKE(&work->scratch, Frame, work->path.at, awaited, below,
                                         below != NULL ? below->depth + 1 : 1, ++work->time);
}

void control_install(Discharger *work, const QiecTerm *term) {
    const QiecHandle *handle = term->handle;
    const QiecHandler *handler = handle->handler;
    if (handler->is_foreign) {
        work_refuse(work, "foreign-handler", "`%s` needs a host, which a generated model lacks",
                    handler->name);
        return;
    }
    Handling handling = {
        term->instance, handler, work->path.at.activation, scope_statics(work, handle->statics),
        .parameters =
            settle_parameters(work, handler, known_evaluate_all(work, handle->arguments))};
    work->path.stack = (Stack){.handling = stand_on(work, handling, work->path.stack)};
    path_enter(work, &handle->block);
}

const Handling *control_find(Discharger *work, const QiecInstance *instance,
                             const QiecSignature *operation) {
    const Handling *handling = work->path.stack.handling;
    for (; handling != NULL && work_spend(work, 1); handling = handling->outer.handling) {
        if (handling->instance != instance) {
            continue;
        }
        if (qiec_find_clause(handling->handler, operation) != NULL) {
            return handling;
        }
        if (!handling->handler->forwards) {
            work_refuse(work, "unhandled-effect",
                        "`%s` has no clause for `%s.%s`, and does not forward; add the clause, or "
                        "`forwards=unknown`",
                        handling->handler->name, instance->name, operation->name);
        }
    }
    return NULL;
}

void control_answer(Discharger *work, const Handling *handling, const QiecSignature *operation,
                    QiecStatics statics, Knowns arguments) {
    const QiecHandler *handler = handling->handler;
    const QiecClause *clause = qiec_find_clause(handler, operation);
    Activation *activation = scope_activate(work, handler->name, handler->slot_count);
    activation->request = work->path.stack;
    activation->handling = handling;
    work_check_depth(work, activation);
    scope_add_statics(work, activation, handler->binders, handling->statics);
    scope_add_statics(work, activation, clause->binders, statics);
    if (clause->grade == GRADE_OMEGA) {
        scope_freeze(work);
    }
    work->path.stack = handling->outer;
    work->path.at = (Cursor){.activation = activation};
    path_enter(work, &clause->block);
    for (size_t i = 0; i < handler->parameters.count; i++) {
        scope_write(work, handler->parameters.items[i], handling->parameters.items[i]);
    }
    for (size_t i = 0; i < arguments.count && i < clause->parameters.count; i++) {
        residual_bind(work, clause->parameters.items[i], arguments.items[i]);
    }
}

void control_resume(Discharger *work, const QiecResume *resume) {
    const Activation *clause = work->path.at.activation;
    const Known *value = known_evaluate(work, resume->value);
    Handlings crossed = {0};
    const Handling *handling = clause->request.handling;
    for (; handling != clause->handling; handling = handling->outer.handling) {
        VECTOR_PUSH(&work->scratch, &crossed, *handling);
    }
    Handling own = *clause->handling;
    if (resume->parameters.count > 0) {
        own.parameters =
            settle_parameters(work, own.handler, known_evaluate_all(work, resume->parameters));
    }
    VECTOR_PUSH(&work->scratch, &crossed, own);
    work_spend(work, crossed.count);
    work->path.stack = rebuild(work, clause->request.frames, crossed, work->path.stack);
    work->path.value = value;
}

void control_return(Discharger *work) {
    Path *path = &work->path;
    const Known *value = path->value;
    const Frame *frame = path->stack.frames;
    const Handling *handling = path->stack.handling;
    if (frame != NULL) {
        *path = (Path){NULL, frame->at, {frame->below, handling}, path->guard};
        work->span = frame->at.body->items[frame->at.next - 1].span;
        if (frame->awaited != NULL) {
            residual_bind(work, frame->awaited, value);
        }
    } else if (qiec_find_clause(handling->handler, NULL) != NULL) {
        path->at.activation = handling->installer;
        control_answer(work, handling, NULL, (QiecStatics){0}, KNOWNS(value));
    } else {
        path->stack = handling->outer;
    }
}
