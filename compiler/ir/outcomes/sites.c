// Makes each observation of a score a site, under a path whose density gives its terms.
#include "ir/laws/missing.h"
#include "ir/outcomes/unit.h"

typedef struct {
    Outcomes *work;
    IrRanges ranges;
    Map labels;
} Sites;

const char *unit_site_obstacle(const Unit *unit) {
    if (unit->unsplit != NULL || unit->statement.kind == IR_OBSERVE) {
        return unit->unsplit;
    }
    if (unit_is_scan(unit) && unit->observations.count > 1) {
        return "its marginal scan has several observations, which stay one score";
    }
    VECTOR_EACH (observation, &unit->observations) {
        if ((*observation)->input == NULL) {
            return "its score holds an observation of something other than a whole input";
        }
    }
    return NULL;
}

static bool mark_needed(const IrExpression *expression, void *context) {
    Outcomes *work = context;
    if (expression->kind == IR_READ) {
        outcome_facts(work, expression->variable)->round = work->round;
    }
    return true;
}

static bool is_needed(Outcomes *work, const IrStatement *statement) {
    bool needed = outcome_facts(work, statement->variable)->round == work->round;
    VECTOR_EACH (inner, &statement->body) {
        needed |= is_needed(work, inner);
    }
    return needed;
}

// Leaves only what the last statement needs, so that the law has no idle parameter.
static IrBlock prune(Outcomes *work, IrBlock block) {
    work->round++;
    size_t first = block.count;
    for (size_t i = block.count; i-- > 0;) {
        IrStatement statement = block.items[i];
        if (i + 1 == block.count || is_needed(work, &statement)) {
            outcome_facts(work, statement.variable)->round = work->round;
            ir_walk_statement(&statement, mark_needed, work);
            block.items[--first] = statement;
        }
    }
    return (IrBlock){block.items + first, block.count - first, block.count - first};
}

static IrBlock write_density(Outcomes *work, const Step *observation, const IrExpression *before) {
    IrBuilder *builder = work->builder;
    const Unit *unit = observation->unit;
    IrBlock block = {0};
    IrOuterBlock outer = ir_enter_body(builder, &block);
    VECTOR_EACH (reader, &observation->readers) {
        VECTOR_PUSH(builder->arena, &block, *reader);
    }
    const IrExpression *after = unit_total(builder, unit, observation->through);
    ir_define(builder, (IrName){"terms", .origin = ORIGIN_LET},
              unit_term_indices(unit, builder->arena),
              outcome_difference(builder->arena, after, before));
    block.items[block.count - 1].sums_out = unit_is_scan(unit);
    ir_leave_body(builder, outer);
    return prune(work, block);
}

// Each site draws classes of its own, which its sampler then forgets.
static void write_sampler(Outcomes *work, const Step *observation, IrBlock *block) {
    IrOuterBlock outer = ir_enter_body(work->builder, block);
    draw_observation(&(Drawer){work->builder, work->profile, .is_sampler = true},
                     (IrName){"x", .origin = ORIGIN_LET}, observation, observation->earlier);
    ir_leave_body(work->builder, outer);
    for (Step *around = observation->block; around != NULL; around = around->block) {
        around->drawn = NULL;
    }
}

// Takes what is seen from among the parameters, and gives it.
static IrInput take_point(IrExtract *extract, const IrVariable *seen) {
    IrBuilder *builder = &extract->builder;
    IrModel *model = builder->model;
    size_t at = 0;
    while (at < extract->given.count && extract->given.items[at] != seen) {
        at++;
    }
    if (at == extract->given.count) {
        ir_add_input(builder, seen->name, seen->element, seen->shape);
        VECTOR_PUSH(builder->arena, &extract->given, seen);
        ir_add_extents(builder, seen->shape);
        ir_map_extents(builder->arena, model);
    }
    IrInput point = model->inputs.items[at];
    extract->given.count = --model->inputs.count;
    for (; at < extract->given.count; at++) {
        extract->given.items[at] = extract->given.items[at + 1];
        model->inputs.items[at] = model->inputs.items[at + 1];
    }
    return point;
}

// The function is that part of the extract's body.
static const IrModel *finish(const Sites *sites, IrExtract *extract, size_t start, size_t end) {
    IrBlock *body = &extract->builder.model->body;
    *body = (IrBlock){body->items + start, end - start, end - start};
    return ir_finish_law_function(&extract->builder, sites->work->profile, ir_block_result(body));
}

static const char *claim_label(Sites *sites, const Step *observation) {
    Arena *arena = sites->work->builder->arena;
    if (observation->block == NULL) {
        return observation->unit->statement.label;
    }
    const char *label = observation->note.label;
    for (size_t repeat = 1; map_get(&sites->labels, label) != NULL; repeat++) {
        label = text_format(arena, "%s@%zu", observation->note.label, repeat);
    }
    map_put(arena, &sites->labels, label, observation);
    return label;
}

// Both functions are copied from one block, so that they have the same parameters.
static void emit_site(Sites *sites, const Step *observation, const IrExpression *before) {
    Outcomes *work = sites->work;
    IrBuilder *builder = work->builder;
    Arena *arena = builder->arena;
    const IrVariable *seen = observation->input;
    step_enter(builder, observation);
    IrBlock both = write_density(work, observation, before);
    size_t density_count = both.count;
    QiecShape terms = ir_block_result(&both)->shape;
    if (observation->unit->undrawn == NULL) {
        write_sampler(work, observation, &both);
    }
    IrExtract density;
    IrExtract draw;
    ir_extract(&density, builder, &sites->ranges, both);
    ir_extract(&draw, builder, &sites->ranges, both);
    take_point(&draw, seen);
    IrInput point = take_point(&density, seen);
    VECTOR_PUSH(arena, &density.builder.model->inputs, point);

    const char *label = claim_label(sites, observation);
    const IrExpression *law = ir_path_law(builder, "LawOf", label, observation->note.law, &draw);
    const IrModel *density_function = finish(sites, &density, 0, density_count);
    const IrDefinedLaw *defined = ARENA_MAKE(
        arena, IrDefinedLaw, .family = law->family, .event = seen->shape,
        .density = density_function,
        .draw = both.count > density_count ? finish(sites, &draw, density_count, both.count) : NULL,
        .is_path = true, .terms = terms, .entry_law = observation->note.law);
    VECTOR_PUSH(arena, &builder->model->laws, defined);
    ir_emit(builder, (IrStatement){
                         .kind = IR_OBSERVE,
                         .doc = observation->earlier == 0 ? observation->unit->statement.doc : NULL,
                         .value = ir_view(builder, seen, (IrIndices){0}),
                         .label = label,
                         .law = law,
                         .defined = defined});
}

// What the block's scores add keeps the block's label.
static void replace_note(Sites *sites, const Step *observation) {
    IrBuilder *builder = sites->work->builder;
    const Unit *unit = observation->unit;
    IrIndices indices = unit_term_indices(unit, builder->arena);
    unit_settle(builder, unit, observation->earlier);
    step_enter(builder, unit->steps.items[0]);
    const IrExpression *before = unit_total(builder, unit, observation->earlier);
    before = ir_reusable_at(builder, "log_total", indices, before);
    if (observation->earlier == 0 && before != NULL) {
        IrStatement score = unit->statement;
        score.doc = NULL;
        score.value = before;
        ir_emit(builder, score);
    }
    emit_site(sites, observation, before);
}

void outcomes_make_sites(Outcomes *work) {
    IrBuilder *builder = work->builder;
    Sites sites = {work, .ranges = ir_ranges_find(builder->arena, builder->model)};
    IrStatements all = ir_all_statements(builder->arena, &builder->model->body);
    VECTOR_EACH (statement, &all) {
        if ((*statement)->label != NULL && (*statement)->kind != IR_NOTE) {
            map_put(builder->arena, &sites.labels, (*statement)->label, *statement);
        }
    }
    IrBlock old = builder->model->body;
    builder->model->body = (IrBlock){0};
    size_t seen = 0;
    const char *replaced = NULL; // the label of a score that is now sites
    VECTOR_EACH (statement, &old) {
        bool is_note = statement->kind == IR_NOTE;
        const Step *observation =
            is_note || statement->kind == IR_OBSERVE ? work->observations.items[seen++] : NULL;
        if (is_note && unit_site_obstacle(observation->unit) == NULL) {
            replace_note(&sites, observation);
            replaced = observation->unit->statement.label;
        } else if (statement->kind != IR_SCORE || statement->label != replaced) {
            VECTOR_PUSH(builder->arena, &builder->model->body, *statement);
        }
    }
}
