// Finds the observations that can be drawn, and moves all that reads one behind it.
//
// Lowering computes a block's terms before its score, and the `scans` pass may read data before the
// site. A statement's *stage* is how many of the unit's observations it has to wait for.
#include "ir/outcomes/unit.h"

// Marks, from the last statement to the first

typedef struct {
    Outcomes *work;
    bool is_scored, is_used;
} Marking;

static bool mark_read(const IrExpression *expression, void *context) {
    const Marking *marking = context;
    if (expression->kind == IR_READ) {
        Facts *facts = outcome_facts(marking->work, expression->variable);
        facts->is_scored |= marking->is_scored;
        facts->is_used |= marking->is_used;
    }
    return true;
}

static void mark_step(Outcomes *work, const Step *step) {
    const IrStatement *note = &step->note;
    Marking marking = {work, note->note.kind == NOTE_SCORE, .is_used = true};
    const IrExpression *own[] = {note->law != NULL ? note->law : note->value, note->key,
                                 note->support.lower, note->support.upper};
    for (size_t i = 0; i < COUNT_OF(own); i++) {
        ir_walk(own[i], mark_read, &marking);
    }
    if (step->input != NULL) {
        Facts *facts = outcome_facts(work, step->input);
        facts->is_scored |= facts->is_observed;
        facts->is_observed = true;
    } else if (note->law != NULL) {
        ir_walk(note->values.items[0], mark_read, &(Marking){work, .is_scored = true});
    }
}

// A loop that draws latents cannot be run again for other data.
static void mark_statement(Outcomes *work, const IrStatement *statement, Marking *marking) {
    marking->is_scored |= statement->kind == IR_SCORE;
    marking->is_used |= statement->kind == IR_SAMPLE;
    if (statement->label == NULL) {
        const Facts *facts = outcome_facts(work, statement->variable);
        marking->is_scored |= facts->is_scored;
        marking->is_used |= facts->is_used;
    }
    VECTOR_EACH (inner, &statement->body) {
        marking->is_scored |= inner->kind == IR_SAMPLE;
        mark_statement(work, inner, marking);
    }
}

static void mark_all(Outcomes *work, const IrBlock *body, Unit *const *units) {
    for (size_t i = body->count; i-- > 0;) {
        const IrStatement *statement = &body->items[i];
        if (units[i] != NULL && units[i]->unsplit == NULL) {
            VECTOR_EACH (step, &units[i]->steps) {
                mark_step(work, *step);
            }
        } else if (statement->kind != IR_NOTE) {
            Marking marking = {.work = work};
            mark_statement(work, statement, &marking);
            ir_walk_statement(statement, mark_read, &marking);
            if (statement->kind == IR_FOLD) {
                ir_walk_statement(statement - 1, mark_read, &marking);
            }
        }
    }
}

static const char *own_obstacle(Outcomes *work, Step *observation) {
    Arena *arena = work->builder->arena;
    const IrStatement *note = &observation->note;
    if (observation->input == NULL) {
        return text_format(arena, "what `%s` sees is not the whole of an input", note->label);
    }
    const Facts *facts = outcome_facts(work, observation->input);
    if (facts->is_scored) {
        return text_format(arena, "another term of the density also weighs `%s`", note->label);
    }
    if (note->note.is_censored && facts->is_used) {
        return text_format(arena, "a later law reads `%s` as it was censored", note->label);
    }
    bool draws_singly = work->profile->predicts_from_sites;
    if (draws_singly && (note->note.is_censored || note->note.is_weighted) &&
        observation->through < observation->unit->observations.count) {
        return text_format(arena,
                           "the weights or censoring of `%s` would change the classes of the "
                           "observations after it",
                           note->label);
    }
    return draw_obstacle(&(Drawer){work->builder, work->profile, draws_singly}, &work->truncations,
                         observation);
}

// Stages

typedef struct {
    Outcomes *work;
    size_t stage;
} Waiting;

static bool note_stage(const IrExpression *expression, void *context) {
    Waiting *waiting = context;
    const Facts *facts =
        expression->kind == IR_READ ? outcome_facts(waiting->work, expression->variable) : NULL;
    if (facts != NULL && facts->round == waiting->work->round && facts->stage > waiting->stage) {
        waiting->stage = facts->stage;
    }
    return true;
}

static void set_stage(Outcomes *work, const IrVariable *variable, size_t stage) {
    Facts *facts = outcome_facts(work, variable);
    facts->round = work->round;
    facts->stage = stage;
}

// Gives whether it only defines variables, as the function of a law can too.
static bool set_stages(Outcomes *work, const IrStatement *statement, size_t stage) {
    bool is_pure = statement->label == NULL && statement->kind != IR_CALL;
    if (statement->label == NULL) {
        set_stage(work, statement->variable, stage);
    }
    VECTOR_EACH (inner, &statement->body) {
        is_pure &= set_stages(work, inner, stage);
    }
    return is_pure;
}

// Gives 0, or the stage of the first statement that cannot be moved.
static size_t find_stages(Outcomes *work, IrBlock window, size_t *stages) {
    for (size_t i = 0; i < window.count; i++) {
        const IrStatement *statement = &window.items[i];
        bool is_fold = statement->kind == IR_FOLD;
        Waiting waiting = {work, is_fold ? stages[i - 1] : 0};
        ir_walk_statement(statement, note_stage, &waiting);
        stages[i - is_fold] = stages[i] = waiting.stage;
        if (!set_stages(work, statement, waiting.stage) && waiting.stage > 0) {
            return waiting.stage;
        }
    }
    return 0;
}

// Gives 0, or the stage of something that a draw reads too early. Scores weigh on the classes from
// the start, and a whole path of classes is drawn at once.
static size_t find_early_read(Outcomes *work, const Unit *unit) {
    VECTOR_EACH (each, &unit->steps) {
        IrStatement note = (*each)->note;
        bool is_observation = note.note.kind == NOTE_OBSERVATION;
        size_t known =
            is_observation || !(unit->has_scores || unit_is_scan(unit)) ? (*each)->earlier : 0;
        Waiting all = {.work = work};
        ir_walk_statement(&note, note_stage, &all);
        if (all.stage > known + is_observation) {
            return all.stage;
        }
        note.value = NULL;
        note.values.count = 0;
        Waiting law = {.work = work};
        ir_walk_statement(&note, note_stage, &law);
        if (law.stage > known) {
            return law.stage;
        }
    }
    return 0;
}

static bool note_first_read(const IrExpression *expression, void *context) {
    Outcomes *work = context;
    if (expression->kind == IR_READ && expression->variable->origin == ORIGIN_INPUT) {
        size_t here = work->builder->block->count;
        size_t *first = &outcome_facts(work, expression->variable)->first_read;
        *first = *first == 0 || here < *first ? here : *first;
    }
    return true;
}

static void add_statement(Outcomes *work, const IrStatement *statement) {
    VECTOR_PUSH(work->builder->arena, work->builder->block, *statement);
    ir_walk_statement(statement, note_first_read, work);
}

// Starts a round, and gives where the ordered body first reads one of the observations.
static size_t start_window(Outcomes *work, const Unit *unit) {
    const IrBlock *body = work->builder->block;
    size_t start = body->count;
    work->round++;
    VECTOR_EACH (observation, &unit->observations) {
        set_stage(work, (*observation)->input, (*observation)->through);
        size_t first = outcome_facts(work, (*observation)->input)->first_read;
        start = first > 0 && first - 1 < start ? first - 1 : start;
    }
    while (start > 0 && start < body->count && body->items[start].kind == IR_FOLD) {
        start--;
    }
    return start;
}

// Takes the readers of each observation out of the body, or says why it cannot.
static const char *take_readers(Outcomes *work, const Unit *unit) {
    Arena *arena = work->builder->arena;
    IrBlock *body = work->builder->block;
    size_t start = start_window(work, unit);
    size_t count = body->count - start;
    IrBlock window = {count > 0 ? body->items + start : NULL, count, count};
    size_t *stages = ARENA_ARRAY(arena, size_t, count);
    size_t stuck = find_stages(work, window, stages);
    stuck = stuck > 0 ? stuck : find_early_read(work, unit);
    if (stuck > 0) {
        return text_format(arena, "the model needs the data's `%s` before it could draw it",
                           unit->observations.items[stuck - 1]->note.label);
    }
    body->count = start;
    for (size_t i = 0; i < count; i++) {
        IrStatement statement = window.items[i];
        if (stages[i] == 0) {
            add_statement(work, &statement);
        } else {
            VECTOR_PUSH(arena, &unit->observations.items[stages[i] - 1]->readers, statement);
        }
    }
    return NULL;
}

static void add_unit(Outcomes *work, Unit *unit) {
    Arena *arena = work->builder->arena;
    VECTOR_PUSH(arena, &work->units, unit);
    unit->undrawn = unit->unsplit;
    VECTOR_EACH (observation, &unit->observations) {
        unit->undrawn = unit->undrawn != NULL ? unit->undrawn : own_obstacle(work, *observation);
    }
    unit->undrawn = unit->undrawn != NULL ? unit->undrawn : take_readers(work, unit);
    bool is_site = unit->statement.kind == IR_OBSERVE;
    VECTOR_EACH (observation, &unit->observations) {
        VECTOR_PUSH(arena, &work->observations, *observation);
        add_statement(work, is_site ? &unit->statement : &(*observation)->note);
        VECTOR_EACH (reader, &(*observation)->readers) {
            add_statement(work, reader);
        }
    }
    if (!is_site) {
        add_statement(work, &unit->statement);
    }
}

// For each statement, the unit that it ends or NULL.
static Unit **read_units(Arena *arena, const IrBlock *body) {
    Unit **units = ARENA_ARRAY(arena, Unit *, body->count);
    IrBlock notes = {0};
    for (size_t i = 0; i < body->count; i++) {
        const IrStatement *statement = &body->items[i];
        if (statement->kind == IR_NOTE && statement->note.kind != NOTE_COLLECTED) {
            VECTOR_PUSH(arena, &notes, *statement);
        } else if (statement->kind == IR_OBSERVE ||
                   (statement->kind == IR_SCORE && notes.count > 0)) {
            units[i] = unit_read(arena, notes, statement);
            notes.count = 0;
        }
    }
    return units;
}

void outcomes_order(Outcomes *work) {
    IrBuilder *builder = work->builder;
    IrBlock old = builder->model->body;
    Unit **units = read_units(builder->arena, &old);
    mark_all(work, &old, units);
    builder->model->body = (IrBlock){0};
    builder->block = &builder->model->body;
    for (size_t i = 0; i < old.count; i++) {
        if (units[i] != NULL) {
            add_unit(work, units[i]);
        } else if (old.items[i].kind != IR_NOTE) {
            add_statement(work, &old.items[i]);
        }
    }
}
