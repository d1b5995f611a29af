// A scan: its time axis, the entries that each visit reads, and its states.
#include "elab/program/emit.h"
#include "elab/program/extent.h"
#include "elab/program/host.h"

static const QiecValue *whole_of(Program *program, const WrittenScan *scan, WrittenEntry entry) {
    const Expression whole = {EXPRESSION_NAME, scan->span, .name = entry.name->whole};
    return entry.type != NULL ? emit_scanned(program, &whole, entry.name->time_rank + 1, entry.type)
                              : emit_value(program, &whole, NULL);
}

// An entry has the type that its whole gives it. If that has none yet, the cell types both.
static bool type_entries(Program *program, WrittenScan *scan) {
    const QiecValue *first = NULL;
    VECTOR_EACH (entry, &scan->entries) {
        if (entry->type == NULL && host_is_untyped(entry->name->whole)) {
            continue;
        }
        const QiecValue *whole = whole_of(program, scan, *entry);
        if (whole == NULL ||
            (first != NULL && !emit_same_length(program, scan->span, first, whole))) {
            return false;
        }
        QiecShape shape = whole->type->shape;
        if (first == NULL) {
            first = whole;
            scan->time = shape.items[0];
            extent_note_time(program, scan->time);
        }
        name_define(
            program, entry->name,
            qiec_type_reshape(program->arena, whole->type, qiec_shape_slice(shape, 1, shape.rank)));
        entry->name->classes = entry->type != NULL ? entry->type->classes : NULL;
    }
    return true;
}

// What the cell has made of an entry holds for the input that it is a part of.
static void pass_up(Name *entry) {
    Name *whole = entry->whole;
    if (name_is_input(whole) && entry->input.role == ROLE_OBSERVATION) {
        whole->input.role = ROLE_OBSERVATION;
        whole->input.shareable = false;
        whole->variable->doc =
            whole->variable->doc != NULL ? whole->variable->doc : entry->variable->doc;
    }
    whole->input.nonnegative |= entry->input.nonnegative;
}

static void read_entries(Emitter *emitter, const WrittenScan *written, const QiecScan *scan) {
    QiecBuilder *builder = emitter->builder;
    Span span = written->span;
    VECTOR_EACH (entry, &written->entries) {
        Name *name = entry->name;
        if (name->variable == NULL) {
            continue;
        }
        pass_up(name);
        const QiecValue *value =
            qiec_subscript(builder, span, qiec_reference(builder, span, name->whole->variable),
                           QIEC_VALUES(qiec_reference(builder, span, scan->position)));
        emit_term(emitter, (QiecTerm){TERM_LET, span, name->variable, .value = value});
    }
}

static const QiecValue *zeros(QiecBuilder *builder, Span span, const QiecType *type) {
    if (type->shape.rank == 0) {
        return type->element == ELEMENT_INT ? qiec_integer(builder, span, 0)
                                            : qiec_real(builder, span, 0);
    }
    QiecVariable *index = generated_index(builder, span, "i", type->shape.items[0]);
    return qiec_factor(builder, span, index, qiec_real(builder, span, 0));
}

static const QiecValue *emit_first(Program *program, const WrittenScan *written) {
    if (written->first == NULL) {
        return zeros(program->builder, written->span, written->state_type);
    }
    const QiecValue *first = emit_value(program, written->first, NULL);
    Name *start = written->first->operands.items[0]->name;
    if (written->is_learned && start->input.role == ROLE_DATA) {
        start->input.role = ROLE_WEIGHT;
    }
    return first != NULL && (!written->is_marginal ||
                             constant_fits(program, first, CONSTRAINT_WEIGHTS, 1, start->text))
               ? first
               : NULL;
}

static const QiecVariable *emit_next(Emitter *inside, const WrittenScan *written) {
    const QiecValue *next = emit_value(inside->program, written->next, NULL);
    if (next != NULL && next->kind != VALUE_VARIABLE) {
        next = emit_temporary(inside, "next", next);
    }
    return next != NULL ? next->variable : NULL;
}

static const QiecVariable *summed_state(Program *program, const WrittenScan *written) {
    const Name *latent = written->body.items[written->body.count - 1]->name;
    const QiecAxis *states = written->state_type->classes;
    if (latent->variable == NULL || extent_unify(program, states, latent->classes)) {
        return latent->variable;
    }
    diagnose_error(program->diagnostics, written->span, "scan-state",
                   "the state of this scan is an element of %s, but `%s` has the classes %s",
                   qiec_axis_text(program->arena, states), latent->text,
                   qiec_axis_text(program->arena, latent->classes));
    return NULL;
}

static bool is_among(const QiecType *type, const QiecAxis *classes) {
    return type->classes != NULL && qiec_axis_same_extent(type->classes, classes);
}

// Any Int may be returned, so a state is known to be a class only if each visit keeps it one.
static bool stays_class(const WrittenScan *written, const QiecScan *scan) {
    const QiecAxis *classes = written->state_type->classes;
    return classes != NULL && is_among(scan->block.result->type, classes) &&
           (written->first == NULL || is_among(scan->first->type, classes));
}

static bool emit_visit(Emitter *emitter, const WrittenScan *written, QiecScan *scan) {
    Program *program = emitter->program;
    Name *state = written->state;
    QiecType *open = arena_copy(emitter->arena, written->state_type, 1, sizeof *open);
    open->classes = NULL;
    scan->state = name_define(program, state, written->is_marginal ? written->state_type : open);
    state->classes = written->state_type->classes;
    state->takes_every_class = written->is_marginal;

    QiecBody steps = {0};
    Emitter inside = {program, emitter->arena, emitter->diagnostics, emitter->builder,
                      .body = &steps};
    emit_steps(&inside, &written->body);
    if (program->is_halted) {
        return false;
    }
    scan->block.result =
        written->is_marginal ? summed_state(program, written) : emit_next(&inside, written);
    if (scan->block.result == NULL) {
        return false;
    }
    if (stays_class(written, scan)) {
        state->variable->type = written->state_type;
    }
    inside.body = &scan->block.body;
    read_entries(&inside, written, scan);
    VECTOR_EACH (term, &steps) {
        emit_term(&inside, *term);
    }
    return true;
}

void emit_scan(Emitter *emitter, const Step *step) {
    Program *program = emitter->program;
    Arena *arena = emitter->arena;
    WrittenScan *written = step->scan;
    QiecScan *scan =
        ARENA_MAKE(arena, QiecScan, .is_reversed = written->is_reversed,
                   .keeps_all = written->keeps_all, .is_marginal = written->is_marginal);
    if (!type_entries(program, written) || (scan->first = emit_first(program, written)) == NULL) {
        return;
    }
    scan->time = written->time;
    scan->position = generated_index(emitter->builder, written->span, "t", written->time);
    if (!emit_visit(emitter, written, scan)) {
        return;
    }
    const QiecType *state = scan->state->type;
    const QiecType *type =
        scan->is_marginal
            ? qiec_scalar_type(ELEMENT_UNIT)
            : qiec_type_reshape(
                  arena, state,
                  qiec_shape_join(arena, (QiecShape){&scan->time, scan->keeps_all}, state->shape));
    step->name->plate = plate_of_type(type, 0);
    step->name->classes = written->state_type->classes;
    emit_term(emitter, (QiecTerm){TERM_SCAN, step->span, name_define(program, step->name, type),
                                  .scan = scan});
}
