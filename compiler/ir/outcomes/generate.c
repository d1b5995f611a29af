// Spells out pointwise terms, class probabilities and replicated data.
#include "ir/outcomes/unit.h"

typedef struct {
    IrPass replay;
    Outcomes *work;
    Map shown; // the names that a user supplies or reads back
} Generator;

// Names

static void note_shown(Generator *generator, const IrVariable *variable) {
    map_put(generator->work->builder->arena, &generator->shown, variable->name, variable);
}

static void find_shown(Generator *generator) {
    const IrBuilder *builder = generator->work->builder;
    const IrModel *model = builder->model;
    VECTOR_EACH (input, &model->inputs) {
        note_shown(generator, input->variable);
    }
    VECTOR_EACH (extent, &model->extents) {
        note_shown(generator, extent->variable);
    }
    VECTOR_EACH (result, &model->results) {
        note_shown(generator, result->variable);
    }
    VECTOR_EACH (saved, &model->saved) {
        note_shown(generator, *saved);
    }
    IrStatements all = ir_all_statements(builder->arena, &model->body);
    VECTOR_EACH (statement, &all) {
        if ((*statement)->variable != NULL && (*statement)->variable->origin == ORIGIN_LATENT) {
            note_shown(generator, (*statement)->variable);
        }
    }
}

// The `names` pass numbers the later of two.
static IrName generated_name(const Generator *generator, const char *name) {
    const IrBuilder *builder = generator->work->builder;
    const IrVariable *holder = map_get(&generator->shown, name);
    if (holder != NULL) {
        diagnose_warning(builder->diagnostics, holder->span, "generated-name-taken",
                         "the model has a `%s` of its own, so the one that `generate` adds gets a "
                         "number after its name; rename this one",
                         name);
    }
    return (IrName){name, .origin = ORIGIN_LET};
}

static void publish(const Generator *generator, IrGenerateKind kind, const Step *step,
                    const IrVariable *variable) {
    const IrBuilder *builder = generator->work->builder;
    VECTOR_PUSH(builder->arena, &builder->model->generated,
                (IrGenerated){kind, step->note.label, variable});
    VECTOR_PUSH(builder->arena, &builder->model->saved, variable);
}

// Pointwise terms

// The observations of a block share their terms, since only whole groups are independent.
static void generate_terms(const Generator *generator, const Unit *unit, bool is_alone) {
    IrBuilder *builder = generator->work->builder;
    Arena *arena = builder->arena;
    const Step *first = unit->observations.items[0];
    IrIndices indices = unit_term_indices(unit, arena);
    step_enter(builder, first);
    const IrExpression *without = unit_total(builder, unit, 0);
    without = ir_reusable_at(builder, "log_total", indices, without);
    const IrExpression *with = unit_total(builder, unit, unit->observations.count);
    bool is_vector = generator->work->profile->joins_log_lik && is_alone && indices.count == 1;
    const char *name = is_vector ? "log_lik" : text_format(arena, "log_lik_%s", first->note.label);
    const IrVariable *terms = ir_define(builder, generated_name(generator, name), indices,
                                        outcome_difference(arena, with, without));
    publish(generator, GENERATE_LOG_LIK, first, terms);
    builder->model->log_lik = is_vector ? terms : NULL;
}

static const char *terms_obstacle(const Outcomes *work, const Unit *unit) {
    return work->profile->predicts_from_sites ? unit_site_obstacle(unit) : unit->unsplit;
}

static void generate_log_lik(const Generator *generator) {
    Outcomes *work = generator->work;
    IrBuilder *builder = work->builder;
    VECTOR(const Unit *) split = {0};
    VECTOR_EACH (unit, &work->units) {
        const char *obstacle = terms_obstacle(work, *unit);
        VECTOR_EACH (observation, &(*unit)->observations) {
            if (obstacle != NULL) {
                diagnose_warning(builder->diagnostics, (*observation)->note.span,
                                 "no-pointwise-terms",
                                 "the pointwise log likelihood leaves out `%s`, because %s",
                                 (*observation)->note.label, obstacle);
            }
        }
        if (obstacle == NULL && (*unit)->observations.count > 0) {
            VECTOR_PUSH(builder->arena, &split, *unit);
        }
    }
    if (work->observations.count == 0) {
        diagnose_warning(builder->diagnostics, builder->model->span, "no-pointwise-terms",
                         "`%s` has no pointwise log likelihood, because no `observe` adds to it; "
                         "a `score` is not counted",
                         builder->model->name);
    }
    if (work->profile->predicts_from_sites) {
        return;
    }
    VECTOR_EACH (unit, &split) {
        generate_terms(generator, *unit, split.count == 1);
    }
    if (work->profile->joins_log_lik && split.count > 0 && builder->model->log_lik == NULL) {
        builder->model->log_lik = ir_declare(builder, generated_name(generator, "log_lik"),
                                             ELEMENT_REAL, (QiecShape){0}, true);
    }
}

// Class probabilities

// An inner block's shares are given the outer classes, and so are averaged over those.
static const IrVariable *define_shares(IrBuilder *builder, IrName name, Step *block) {
    Arena *arena = builder->arena;
    const IrIndex *class = step_class(block);
    IrIndices classes = ir_indices_of(arena, class);
    IrIndices around =
        ir_indices_slice(block->note.indices, 0, block->note.position + block->note.note.depth);
    IrIndices given = ir_indices_join(arena, around, step_rows(block));
    const IrExpression *weight = block_weight(builder, block, block->unit->observations.count);
    const IrVariable *shares = outcome_shares(
        builder, block->block == NULL ? name : ir_temporary("shares"), given, class, weight);
    block->share = ir_read_at(arena, shares, ir_indices_join(arena, given, classes));
    if (block->block == NULL) {
        return shares;
    }
    const IrExpression *share = block->share;
    for (const Step *outer = block->block; outer != NULL; outer = outer->block) {
        share = ir_reduce(
            arena, PRIMITIVE_SUM, step_class(outer),
            IR_APPLY_TO(arena, MULTIPLY, step_gather(arena, block, outer, outer->share), share));
    }
    return ir_define(builder, name, ir_indices_join(arena, step_plate(arena, block), classes),
                     share);
}

static void generate_classes(const Generator *generator, const Unit *unit) {
    IrBuilder *builder = generator->work->builder;
    VECTOR_EACH (each, &unit->steps) {
        Step *step = *each;
        if (step->note.note.kind != (unit_is_scan(unit) ? NOTE_START : NOTE_CLASS)) {
            continue;
        }
        step_enter(builder, step);
        if (unit->unsplit != NULL) {
            diagnose_warning(builder->diagnostics, builder->span, "no-class-probabilities",
                             "`%s` gets no class probabilities, because %s", step->note.label,
                             unit->unsplit);
            continue;
        }
        IrName name =
            generated_name(generator, text_format(builder->arena, "%s_probs", step->note.label));
        publish(generator, GENERATE_CLASSES, step,
                unit_is_scan(unit) ? sequence_shares(builder, name, unit)
                                   : define_shares(builder, name, step));
    }
}

// Replicated data. Whatever reads an observation is computed again from its replica.

static const IrVariable *replica_of(Outcomes *work, const IrVariable *variable) {
    const IrVariable *replica = outcome_facts(work, variable)->replica;
    return replica != NULL ? replica : variable;
}

static const IrExpression *read_replicas(IrPass *pass, const IrExpression *expression) {
    Outcomes *work = ((Generator *)pass)->work;
    expression = ir_rewrite_operands(pass, expression);
    if (expression->kind != IR_READ ||
        replica_of(work, expression->variable) == expression->variable) {
        return expression;
    }
    return ir_read(pass->builder->arena, replica_of(work, expression->variable),
                   expression->operands);
}

typedef struct {
    Outcomes *work;
    bool is_found;
} Search;

static bool seek_replica(const IrExpression *expression, void *context) {
    Search *search = context;
    search->is_found |= expression->kind == IR_READ &&
                        replica_of(search->work, expression->variable) != expression->variable;
    return !search->is_found;
}

static IrStatement replayed(Generator *generator, IrStatement statement) {
    Outcomes *work = generator->work;
    IrBuilder *builder = work->builder;
    const IrVariable *variable = statement.variable;
    IrBlock body = statement.body;
    statement.doc = NULL;
    statement.body = (IrBlock){0};
    ir_rewrite_statement(&generator->replay, &statement);
    VECTOR_EACH (inner, &body) {
        VECTOR_PUSH(builder->arena, &statement.body, replayed(generator, *inner));
    }
    if (statement.kind == IR_FOLD) {
        statement.next = replica_of(work, statement.next);
    } else {
        builder->subject = variable->name;
        outcome_facts(work, variable)->replica =
            ir_declare(builder, ir_temporary("again"), variable->element, variable->shape, true);
    }
    statement.variable = replica_of(work, variable);
    return statement;
}

// A fold goes with the definition of its first state.
static void replay(Generator *generator, const IrStatement *statements, size_t count) {
    IrBuilder *builder = generator->work->builder;
    Search search = {.work = generator->work};
    for (size_t i = 0; i < count; i++) {
        ir_walk_statement(&statements[i], seek_replica, &search);
    }
    for (size_t i = 0; search.is_found && i < count; i++) {
        builder->span = statements[i].span;
        ir_emit(builder, replayed(generator, statements[i]));
    }
}

static void replicate(Generator *generator, Step *observation) {
    Outcomes *work = generator->work;
    IrBuilder *builder = work->builder;
    const Unit *unit = observation->unit;
    if (observation->earlier == 0 && unit->has_scores) {
        VECTOR_EACH (step, &unit->steps) {
            ir_rewrite_statement(&generator->replay, &(*step)->note);
        }
    }
    for (Step *step = observation; step != NULL; step = step->block) {
        ir_rewrite_statement(&generator->replay, &step->note);
    }
    IrName name =
        generated_name(generator, text_format(builder->arena, "%s_rep", observation->input->name));
    const IrVariable *replica = draw_observation(
        &(Drawer){builder, work->profile, .is_sampler = false}, name, observation, 0);
    outcome_facts(work, observation->input)->replica = replica;
    publish(generator, GENERATE_PREDICT, observation, replica);
}

static void generate_replicas(Generator *generator, IrBlock body) {
    const Steps *observations = &generator->work->observations;
    size_t seen = 0;
    for (size_t i = 0; i < body.count && seen < observations->count; i++) {
        const IrStatement *statement = &body.items[i];
        if (statement->kind == IR_NOTE || statement->kind == IR_OBSERVE) {
            Step *observation = observations->items[seen++];
            if (observation->unit->undrawn == NULL) {
                replicate(generator, observation);
            }
        } else if (statement->label == NULL) {
            bool starts_fold = ir_starts_fold(&body, i);
            replay(generator, statement, 1 + starts_fold);
            i += starts_fold;
        }
    }
}

static void warn_of_undrawn(const Outcomes *work) {
    VECTOR_EACH (each, &work->observations) {
        const Step *observation = *each;
        const char *obstacle = terms_obstacle(work, observation->unit);
        obstacle = obstacle != NULL ? obstacle : observation->unit->undrawn;
        if (obstacle != NULL) {
            diagnose_warning(work->builder->diagnostics, observation->note.span, "no-prediction",
                             "`%s` cannot be predicted, because %s", observation->note.label,
                             obstacle);
        }
    }
}

// Replicas come last, for they change the notes.
void outcomes_generate(Outcomes *work) {
    IrBuilder *builder = work->builder;
    const bool *wants = builder->model->generate.wants;
    Generator generator = {.replay = {.builder = builder, .rewrite = read_replicas}, .work = work};
    IrBlock body = builder->model->body;
    find_shown(&generator);
    if (wants[GENERATE_LOG_LIK]) {
        generate_log_lik(&generator);
    }
    for (size_t i = 0; wants[GENERATE_CLASSES] && i < work->units.count; i++) {
        generate_classes(&generator, work->units.items[i]);
    }
    if (wants[GENERATE_PREDICT]) {
        warn_of_undrawn(work);
    }
    if (wants[GENERATE_PREDICT] && !work->profile->predicts_from_sites) {
        generate_replicas(&generator, body);
    }
}
