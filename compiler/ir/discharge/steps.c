// Requests, and the steps of programs, which are requests to `random` and `score`. One that no
// handler answers is a step of the residual.
#include <ctype.h>
#include <string.h>

#include "ir/discharge/discharger.h"

// It stands for the handler that sums what its block adds.
static const QiecHandler COLLECT = {
    .name = "collect", .is_foreign = true, .provider = "collect", .provider_option = "add"};

static const QiecSignature *only_operation(const QiecInstance *instance) {
    return instance->interface.effect->operations.items[0];
}

static const Handling *handler_of(Discharger *work, const QiecTerm *step) {
    return control_find(work, step->instance, only_operation(step->instance));
}

static const QiecValue *code_of(Discharger *work, const QiecValue *value) {
    return value != NULL ? residual_code(work, known_evaluate(work, value)) : NULL;
}

// Without its arguments.
static QiecDraw resolved(Discharger *work, QiecDraw draw) {
    draw.arguments = (QiecValues){0};
    draw.plate = scope_shape(work, draw.plate);
    draw.event = scope_shape(work, draw.event);
    QiecShape shape = qiec_shape_join(&work->scratch, draw.plate, draw.event);
    const QiecType drawn = {.element = family_element(draw.family), .shape = shape};
    if (!discharge_can_hold(&drawn)) {
        residual_refuse(work, &drawn);
    }
    return draw;
}

static QiecDraw draw_of(Discharger *work, const QiecDraw *source) {
    QiecDraw draw = resolved(work, *source);
    draw.arguments = residual_codes(work, known_evaluate_all(work, source->arguments));
    return draw;
}

static const QiecVariable *variable_of(Discharger *work, const QiecTerm *term) {
    return scope_is_outermost(work) ? term->variable : residual_variable(work, term->variable);
}

// Samples

static void refuse_conditional(Discharger *work, const char *label) {
    work_refuse(work, "conditional-sample",
                "a generated model has the same latents in every run, but a run-time condition "
                "decides whether or from which family `%s` is drawn; draw it before the condition, "
                "which may then choose among values or arguments",
                label);
}

static const Known *emit_sample(Discharger *work, const QiecInstance *instance,
                                const QiecVariable *site, QiecDraw draw) {
    if (work->path.guard != NULL) {
        refuse_conditional(work, site->name);
    }
    residual_emit(work,
                  (QiecTerm){TERM_SAMPLE, .variable = site, .instance = instance,
                             .sample = arena_copy(work->builder.arena, &draw, 1, sizeof draw)});
    return known_variable(work, site);
}

static const QiecType *type_around(Discharger *work, QiecElement element, const QiecType *part) {
    Arena *arena = work->builder.arena;
    return ARENA_MAKE(arena, QiecType, element, .parts = arena_copy(arena, &part, 1, sizeof part),
                      .part_count = 1);
}

void step_sample(Discharger *work, const QiecTerm *term) {
    const Handling *handling = handler_of(work, term);
    if (handling == NULL) {
        QiecDraw draw = draw_of(work, term->sample);
        scope_write(work, term->variable,
                    emit_sample(work, term->instance, variable_of(work, term), draw));
        return;
    }
    const QiecType *type = scope_type(work, term->variable->type);
    const Known site = {KNOWN_SITE, type_around(work, ELEMENT_SITE, type),
                        .label = term->variable->name};
    QiecDraw draw = resolved(work, *term->sample);
    const Known law = {KNOWN_LAW, type_around(work, ELEMENT_DISTRIBUTION, type),
                       .parts = known_evaluate_all(work, term->sample->arguments),
                       .draw = arena_copy(&work->scratch, &draw, 1, sizeof draw)};
    const QiecStatic *drawn = qiec_static_type(work->builder.arena, type);
    control_push(work, term->variable);
    control_answer(work, handling, only_operation(term->instance), (QiecStatics){&drawn, 1},
                   KNOWNS(known_structure(work, site), known_structure(work, law)));
}

// A label names a variable too. An `@` numbers its visits, and targets give meanings to other
// marks.
static bool is_portable(const char *label) {
    const char *at = label;
    while (*at > 0 && (isalpha(*at) || *at == '_' ||
                       (at > label && (is_digit(*at) || strchr("$.,-[]", *at) != NULL)))) {
        at++;
    }
    return *at == '\0';
}

static const Known *sample_requested(Discharger *work, const QiecTerm *term, Knowns arguments) {
    const Known *site = arguments.items[0];
    const Known *law = arguments.items[1];
    const char *label = site->kind == KNOWN_CHOICE ? site->parts.items[0]->label : site->label;
    const QiecType *type = scope_type(work, term->variable->type);
    if (site->kind == KNOWN_CHOICE || law->kind == KNOWN_CHOICE) {
        refuse_conditional(work, label);
    } else if (law->kind != KNOWN_LAW) {
        residual_refuse(work, law->type);
    } else if (!is_portable(label)) {
        work_refuse(
            work, "site-label",
            "a label in a generated model starts with an ASCII letter or `_`, and has only those, "
            "digits and `$.,-[]`; rename this site");
    } else {
        QiecDraw draw = *law->draw;
        draw.arguments = residual_codes(work, law->parts);
        return emit_sample(work, term->instance,
                           qiec_variable(&work->builder, work->span, label, type), draw);
    }
    return known_unit(work);
}

// Scores

static void emit_score(Discharger *work, const QiecInstance *instance, const char *label,
                       const Known *weight) {
    const QiecValue *value =
        guard_value(work, weight->code, qiec_real(&work->builder, work->span, 0));
    residual_emit(work, (QiecTerm){TERM_SCORE, .instance = instance, .value = value,
                                   .variable = residual_temporary(work, label, value->type)});
}

// Adds a Real on behalf of the step at hand.
static void add(Discharger *work, const QiecTerm *step, const char *label, const Known *weight) {
    const Handling *handling = handler_of(work, step);
    if (handling == NULL) {
        emit_score(work, step->instance, label, weight);
        return;
    }
    control_push(work, NULL);
    control_answer(work, handling, only_operation(step->instance), (QiecStatics){0},
                   KNOWNS(KNOWN_APPLY(work, WEIGHT, weight)));
}

static bool is_direct(Discharger *work, const QiecTerm *step) {
    return work->path.guard == NULL && handler_of(work, step) == NULL;
}

void step_score(Discharger *work, const QiecTerm *term) {
    if (is_direct(work, term)) {
        const QiecValue *value = code_of(work, term->value);
        const QiecVariable *variable = variable_of(work, term);
        residual_emit(work, (QiecTerm){TERM_SCORE, .variable = variable, .instance = term->instance,
                                       .value = value});
        scope_write(work, term->variable, known_variable(work, variable));
        return;
    }
    residual_bind(work, term->variable, known_evaluate(work, term->value));
    add(work, term, term->variable->name, scope_read(work, term->variable));
}

static const Known *collect(Discharger *work, const char *name, QiecTerm step) {
    Arena *arena = work->builder.arena;
    QiecHandle *handle = ARENA_MAKE(arena, QiecHandle, .handler = &COLLECT);
    step.span = work->span;
    VECTOR_PUSH(arena, &handle->block.body, step);
    const QiecVariable *total = residual_temporary(work, name, qiec_scalar_type(ELEMENT_REAL));
    residual_emit(work, (QiecTerm){TERM_HANDLE, .variable = total, .handle = handle});
    return known_variable(work, total);
}

const Known *step_total(Discharger *work, QiecObserve observe) {
    if (work->path.guard != NULL) {
        guard_observe(work, &observe);
    }
    return collect(work, observe.label,
                   (QiecTerm){TERM_OBSERVE, .observe = arena_copy(work->builder.arena, &observe, 1,
                                                                  sizeof observe)});
}

void step_observe(Discharger *work, const QiecTerm *term) {
    QiecObserve *observe = arena_copy(work->builder.arena, term->observe, 1, sizeof *observe);
    QiecObserveOptions *options = &observe->options;
    observe->draw = draw_of(work, &observe->draw);
    observe->via = residual_codes(work, known_evaluate_all(work, observe->via));
    const QiecValue **values[] = {&observe->value,          &options->truncate_lower,
                                  &options->truncate_upper, &options->censor,
                                  &options->censor_upper,   &options->weights};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        *values[i] = code_of(work, *values[i]);
    }
    if (is_direct(work, term)) {
        residual_emit(work,
                      (QiecTerm){TERM_OBSERVE, .instance = term->instance, .observe = observe});
    } else if (work->halt == HALT_NONE) {
        add(work, term, observe->label, step_total(work, *observe));
    }
}

// Blocks

typedef struct {
    Region region;
    const QiecTerm *source;
    QiecTerm residual;
} Block;

static void close_block(Discharger *work, Region *region, const Known *value) {
    (void)value;
    const Block *block = (Block *)region;
    const char *name = block->source->variable->name;
    region_leave(work, region);
    work->span = block->source->span;
    if (is_direct(work, block->source)) {
        residual_emit(work, block->residual);
    } else {
        add(work, block->source, name, collect(work, name, block->residual));
    }
}

void step_marginalize(Discharger *work, const QiecTerm *term) {
    if (work->path.guard != NULL) {
        work_refuse(work, "conditional-marginalize",
                    "a run-time condition decides whether `%s` is summed out; move the block "
                    "before the condition",
                    term->variable->name);
        return;
    }
    const QiecMarginalize *source = term->marginalize;
    QiecMarginalize *sum =
        ARENA_MAKE(work->builder.arena, QiecMarginalize, draw_of(work, &source->prior),
                   scope_axis(work, source->classes), scope_axis(work, source->group),
                   .reduction = source->reduction);
    sum->outer_groups = code_of(work, source->outer_groups);
    const QiecVariable *latent = variable_of(work, term);
    Block *block =
        ARENA_MAKE(&work->scratch, Block, {.close = close_block, .output = &sum->body}, term,
                   {TERM_MARGINALIZE, .variable = latent, term->instance, .marginalize = sum});
    region_open(work, &block->region);
    work_check_nesting(work, &block->region);
    work->path.at = (Cursor){work->path.at.activation, work->path.at.slots, .body = &source->body};
    scope_write(work, term->variable, known_variable(work, latent));
}

// Scans

typedef struct {
    Region region;
    const QiecTerm *source;
    QiecTerm residual;
    QiecScan *scan;
} Loop;

static void close_loop(Discharger *work, Region *region, const Known *value) {
    const Loop *loop = (Loop *)region;
    QiecScan *scan = loop->scan;
    work->span = loop->source->span;
    if (scan->is_marginal) {
        scan->block.result = qiec_scan_transition(scan)->variable;
    } else {
        scan->block.result = residual_temporary(work, "next", scan->state->type);
        residual_emit(work, (QiecTerm){TERM_LET, .variable = scan->block.result,
                                       .value = residual_code(work, value)});
    }
    region_leave(work, region);
    residual_emit(work, loop->residual);
    scope_write(work, loop->source->variable, known_variable(work, loop->residual.variable));
}

// A clause would have to run once for each position, and may not come back to the loop.
static bool is_under_handler(Discharger *work) {
    VECTOR_EACH (instance, &work->path.at.activation->computation->row.listed) {
        if (control_find(work, *instance, only_operation(*instance)) != NULL) {
            return true;
        }
    }
    return false;
}

// Only a program that is called, and has no effects, can scan there.
static bool is_enclosed(const Discharger *work) {
    const Region *region = work->region;
    while (region != NULL && region->close != close_block && !region->ends_function) {
        region = region->outer;
    }
    return region != NULL;
}

static void refuse_scan(Discharger *work, const QiecTerm *term, const char *feature,
                        const char *consequence, const char *place) {
    work_refuse(work, feature,
                "the scan `%s` stays a loop in a generated model, so %s; run its program %s",
                term->variable->name, consequence, place);
}

void step_scan(Discharger *work, const QiecTerm *term) {
    if (is_enclosed(work)) {
        refuse_scan(work, term, "enclosed-scan", "it cannot be in a `marginalize` or a recursion",
                    "before that");
        return;
    }
    if (work->path.guard != NULL) {
        refuse_scan(work, term, "conditional-scan",
                    "no run-time condition can decide whether it runs", "before the condition");
        return;
    }
    if (is_under_handler(work)) {
        refuse_scan(work, term, "handled-scan", "no handler can answer its steps",
                    "outside the handler");
        return;
    }
    const QiecScan *source = term->scan;
    QiecScan *scan = arena_copy(work->builder.arena, source, 1, sizeof *scan);
    scan->time = scope_axis(work, source->time);
    scan->first = code_of(work, source->first);
    scan->position = residual_variable(work, source->position);
    scan->state = residual_variable(work, source->state);
    scan->block = (QiecBlock){0};
    Loop *loop =
        ARENA_MAKE(&work->scratch, Loop, {.close = close_loop, .output = &scan->block.body}, term,
                   {TERM_SCAN, .variable = variable_of(work, term), .scan = scan}, scan);
    region_open(work, &loop->region);
    work_check_nesting(work, &loop->region);
    work->path.at = (Cursor){work->path.at.activation, work->path.at.slots, &source->block.body,
                             .result = source->is_marginal ? NULL : source->block.result};
    scope_write(work, source->position, known_variable(work, scan->position));
    scope_write(work, source->state, known_variable(work, scan->state));
}

// Requests

static bool is_standard(const QiecInstance *instance, const char *name, const char *effect) {
    return text_equal(instance->name, name) && qiec_instance_is(instance, effect);
}

void step_request(Discharger *work, const QiecTerm *term) {
    const QiecRequest *request = term->request;
    const QiecInstance *instance = term->instance;
    Knowns arguments = known_evaluate_all(work, request->arguments);
    const Handling *handling = control_find(work, instance, request->operation);
    if (work->halt != HALT_NONE) {
        return;
    }
    if (handling != NULL) {
        control_answer(work, handling, request->operation, scope_statics(work, request->statics),
                       arguments);
    } else if (is_standard(instance, "random", "Random")) {
        work->path.value = sample_requested(work, term, arguments);
    } else if (is_standard(instance, "score", "Score")) {
        emit_score(work, instance, work->path.at.activation->chain.name,
                   KNOWN_APPLY(work, WEIGHT_VALUE, arguments.items[0]));
        work->path.value = known_unit(work);
    } else {
        work_refuse(work, "unhandled-effect",
                    "no handler answers `%s.%s`, and a generated model answers only `random` and "
                    "`score`; handle it",
                    instance->name, request->operation->name);
    }
}
