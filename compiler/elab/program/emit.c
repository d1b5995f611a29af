// The steps in order, and the plain ones among them.
#include "elab/program/emit.h"

void emit_term(Emitter *emitter, QiecTerm term) {
    VECTOR_PUSH(emitter->arena, emitter->body, term);
}

const QiecValue *emit_temporary(Emitter *emitter, const char *name, const QiecValue *value) {
    if (value == NULL) {
        return NULL;
    }
    return generated_term(emitter->builder, emitter->body,
                          (QiecTerm){TERM_LET, value->span, .value = value}, name, value->type);
}

static bool score_fits(Emitter *emitter, const Step *step, const QiecType *type) {
    if (emitter->group != NULL) {
        diagnose_error(emitter->diagnostics, step->span, "score-in-group",
                       "a `score` in a grouped block belongs to no group; move it out of the "
                       "block, or write it as an `observe`");
        return false;
    }
    if (!qiec_type_is_scalar(type, ELEMENT_REAL)) {
        diagnose_error(emitter->diagnostics, step->value->span, "score-type",
                       "a score must be one Real, but this is %s%s",
                       qiec_type_text(emitter->arena, type),
                       type->element == ELEMENT_LOG_WEIGHT ? "; `weight_value(...)` converts it"
                       : type->shape.rank > 0              ? "; `sum(...)` adds its entries"
                                                           : "");
        return false;
    }
    return true;
}

static void emit_binding(Emitter *emitter, const Step *step) {
    Program *program = emitter->program;
    Name *name = step->name;
    Plate plate = {0};
    const QiecValue *value = emit_value(program, step->value, &plate);
    bool is_score = step->kind == STEP_SCORE;
    if (value == NULL || (is_score && !score_fits(emitter, step, value->type))) {
        return;
    }
    name->plate = plate_of_type(value->type, plate.axes.rank);
    name->definition = value;
    name->classes = value->type->classes;
    name->joins_objects = group_joins_objects(program, value);
    emit_term(emitter, (QiecTerm){is_score ? TERM_SCORE : TERM_LET, step->span,
                                  name_define(program, name, value->type),
                                  is_score ? program->declarations->score : NULL, .value = value});
}

static void emit_sample(Emitter *emitter, const Step *step) {
    Program *program = emitter->program;
    DrawStages stages;
    const QiecType *type = draw_begin(emitter, step->sample, (Expressions){0}, &stages)
                               ? draw_finish(emitter, &stages)
                               : NULL;
    if (type == NULL) {
        return;
    }
    step->name->plate = plate_of_type(type, stages.draw.batch_rank);
    step->name->classes = type->classes;
    step->name->drawn_from = stages.draw.family;
    emit_term(emitter, (QiecTerm){TERM_SAMPLE, step->span, name_define(program, step->name, type),
                                  program->declarations->random,
                                  .sample = arena_copy(emitter->arena, &stages.draw, 1,
                                                       sizeof stages.draw)});
}

void emit_steps(Emitter *emitter, const Steps *steps) {
    VECTOR_EACH (step, steps) {
        if (emitter->program->is_halted) {
            return;
        }
        switch ((*step)->kind) {
        case STEP_LET:
        case STEP_SCORE:
            emit_binding(emitter, *step);
            break;
        case STEP_SAMPLE:
            emit_sample(emitter, *step);
            break;
        case STEP_OBSERVE:
            emit_observe(emitter, *step);
            break;
        case STEP_MARGINALIZE:
            emit_marginalize(emitter, *step);
            break;
        case STEP_CALL:
            emit_call(emitter, *step);
            break;
        case STEP_PARSE:
            emit_parse(emitter, *step);
            break;
        case STEP_SCAN:
            emit_scan(emitter, *step);
            break;
        case STEP_ARGUMENT:
            emit_argument(emitter, *step);
            break;
        }
    }
}
