// Reads the notes of a score as a tree of steps.
#include "ir/outcomes/unit.h"

Facts *outcome_facts(Outcomes *work, const IrVariable *variable) {
    Arena *arena = work->builder->arena;
    while (work->facts.count <= variable->id) {
        VECTOR_PUSH(arena, &work->facts, NULL);
    }
    Facts **facts = &work->facts.items[variable->id];
    *facts = *facts != NULL ? *facts : ARENA_NEW(arena, Facts);
    return *facts;
}

void step_enter(IrBuilder *builder, const Step *step) {
    builder->span = step->note.span;
    builder->subject = step->note.label;
}

static size_t first_row(const IrStatement *note) {
    bool has_class = note->note.kind == NOTE_CLASS || note->note.kind == NOTE_START;
    return note->position + note->note.depth + has_class;
}

IrIndices step_visits(const Step *step) {
    return ir_indices_slice(step->note.indices, 0, step->note.position);
}

IrIndices step_rows(const Step *step) {
    return ir_indices_slice(step->note.indices, first_row(&step->note), step->note.indices.count);
}

IrIndices step_plate(Arena *arena, const Step *step) {
    return ir_indices_join(arena, step_visits(step), step_rows(step));
}

const IrIndex *step_class(const Step *block) {
    return block->note.indices.items[first_row(&block->note) - 1];
}

const IrExpression *step_gather(Arena *arena, const Step *step, const Step *block,
                                const IrExpression *expression) {
    if (step_rows(block).count == 0) {
        return expression;
    }
    const IrExpression *group = ir_position(arena, step_rows(step).items[0]);
    for (; step != block; step = step->block) {
        if (step->note.key != NULL) {
            group = ir_substitute(arena, step->note.key, ir_indices_slice(step_rows(step), 0, 1),
                                  IR_LIST(group));
        }
    }
    return ir_substitute(arena, expression, step_rows(block), IR_LIST(group));
}

bool unit_is_scan(const Unit *unit) {
    return unit->steps.items[0]->note.note.kind == NOTE_START;
}

IrIndices unit_term_indices(const Unit *unit, Arena *arena) {
    const Step *root = unit->steps.items[0];
    if (root->note.note.kind != NOTE_OBSERVATION) {
        return unit_is_scan(unit) ? unit->statement.indices : step_plate(arena, root);
    }
    return ir_indices_slice(root->note.indices, 0, root->note.position + root->note.batch_rank);
}

// A reversed marginal scan sees its data from the end.
static const IrVariable *input_seen(Arena *arena, const Step *observation) {
    const IrExpression *point = observation->note.values.items[0];
    IrIndices all = ir_indices_join(arena, step_plate(arena, observation), ir_array_indices(point));
    const IrExpression *read = ir_array_body(point);
    bool is_whole = read->kind == IR_READ && read->variable->origin == ORIGIN_INPUT &&
                    read->operands.count == all.count;
    for (size_t i = 0; is_whole && i < all.count; i++) {
        is_whole = ir_running_index(read->operands.items[i]) == all.items[i] &&
                   qiec_axis_same_extent(all.items[i]->axis, read->variable->shape.items[i]);
    }
    return is_whole ? read->variable : NULL;
}

static const char *split_obstacle(Arena *arena, const IrStatement *note) {
    if (note->note.kind == NOTE_CLASS && note->primitive != PRIMITIVE_LOGSUMEXP) {
        return text_format(arena, "the block of `%s` is reduced by `%s`, and so is no mixture",
                           note->label, primitive_info(note->primitive)->spelling);
    }
    if (note->key != NULL &&
        ir_reads_any_index(note->key, ir_indices_slice(note->indices, 0, first_row(note)))) {
        return text_format(arena, "the groups of `%s` change with a class or a step", note->label);
    }
    return NULL;
}

static void add_step(Arena *arena, Unit *unit, IrStatement note) {
    Step *block = unit->steps.count > 0 ? unit->steps.items[unit->steps.count - 1] : NULL;
    while (block != NULL && block->note.note.depth >= note.note.depth) {
        block = block->block;
    }
    Step *step = ARENA_MAKE(arena, Step, .note = note, .unit = unit, .block = block,
                            .earlier = unit->observations.count);
    VECTOR_PUSH(arena, &unit->steps, step);
    if (block != NULL) {
        VECTOR_PUSH(arena, &block->body, step);
    }
    if (note.note.kind == NOTE_OBSERVATION) {
        step->input = input_seen(arena, step);
        VECTOR_PUSH(arena, &unit->observations, step);
    }
    for (; step != NULL; step = step->block) {
        step->through = unit->observations.count;
    }
    unit->has_scores |= note.note.kind == NOTE_SCORE;
    unit->unsplit = unit->unsplit != NULL ? unit->unsplit : split_obstacle(arena, &note);
}

Unit *unit_read(Arena *arena, IrBlock notes, const IrStatement *statement) {
    Unit *unit = ARENA_MAKE(arena, Unit, .statement = *statement);
    if (statement->kind == IR_OBSERVE) {
        IrStatement note = *statement;
        note.kind = IR_NOTE;
        note.note.kind = NOTE_OBSERVATION;
        note.values = (IrExpressions){&unit->statement.value, 1};
        note.value = ir_measure(arena, MEASURE_LOG_DENSITY, note.law, statement->value);
        add_step(arena, unit, note);
    }
    VECTOR_EACH (note, &notes) {
        add_step(arena, unit, *note);
    }
    return unit;
}
