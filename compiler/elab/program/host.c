#include "elab/program/host.h"

#include <string.h>

#include "elab/program/extent.h"

typedef VECTOR(const Expression *) Pending;

// Gives the axis to each free name behind the bindings that the expression mentions. A binding is
// entered once: after that, all behind it have their axis.
static void give_rows(Arena *arena, Pending *pending, const Expression *argument,
                      const QiecAxis *rows) {
    if (argument == NULL) {
        return;
    }
    for (size_t i = 0; i < argument->operands.count; i++) {
        give_rows(arena, pending, argument->operands.items[i], rows);
    }
    if (argument->kind == EXPRESSION_NAME && argument->name->kind == NAME_VALUE) {
        VECTOR_PUSH(arena, pending, argument);
    }
    while (pending->count > 0) {
        const Expression *expression = pending->items[--pending->count];
        for (size_t i = 0; i < expression->operands.count; i++) {
            VECTOR_PUSH(arena, pending, expression->operands.items[i]);
        }
        Name *name = expression->kind == EXPRESSION_NAME ? expression->name : NULL;
        if (name == NULL || name->has_given_rows) {
            continue;
        }
        name->has_given_rows = true;
        const Step *step = name->kind == NAME_VALUE ? name->step : NULL;
        if (step == NULL) {
            name->row_axis = rows;
        } else if (step->kind == STEP_CALL) {
            for (size_t i = 0; i < step->call->arguments.count; i++) {
                VECTOR_PUSH(arena, pending, step->call->arguments.items[i]);
            }
        } else if (step->kind != STEP_PARSE && step->kind != STEP_SCAN) {
            VECTOR_PUSH(arena, pending,
                        step->kind == STEP_ARGUMENT ? step->argument->value : step->value);
        }
    }
}

static void give_draw_rows(Arena *arena, Pending *pending, const WrittenDraw *draw,
                           const QiecAxis *rows) {
    for (size_t i = 0; rows != NULL && i < draw->family->parameter_count; i++) {
        give_rows(arena, pending, draw->arguments[i], rows);
    }
}

// After `let r = t[i]`, passing r for a vector parameter makes the entries of t vectors.
static void note_entry_ranks(const WrittenDraw *draw) {
    for (size_t i = 0; i < draw->family->parameter_count; i++) {
        const Expression *argument = draw->arguments[i];
        const Step *step = argument->kind == EXPRESSION_NAME ? argument->name->step : NULL;
        if (step == NULL || step->kind != STEP_LET || step->value->kind != EXPRESSION_SUBSCRIPT) {
            continue;
        }
        Name *table = step->value->operands.items[0]->name;
        size_t rank = strlen(draw->family->parameters[i].axes);
        if (table != NULL && table->entry_rank < rank) {
            table->entry_rank = rank;
        }
    }
}

static const QiecAxis *rows_of(const WrittenDraw *draw) {
    return draw->batch.rank > 0 ? draw->batch.items[0] : NULL;
}

// `weights` are those of an observation, or NULL.
static void infer_draw(Arena *arena, Pending *pending, const WrittenDraw *draw,
                       const Expression *weights) {
    const QiecAxis *rows = rows_of(draw);
    note_entry_ranks(draw);
    give_draw_rows(arena, pending, draw, rows);
    if (rows != NULL) {
        give_rows(arena, pending, weights, rows);
    }
}

static void infer_steps(Arena *arena, Pending *pending, const Steps *steps) {
    VECTOR_EACH (each, steps) {
        const Step *step = *each;
        if (step->kind == STEP_SAMPLE) {
            infer_draw(arena, pending, step->sample, NULL);
        } else if (step->kind == STEP_OBSERVE) {
            infer_draw(arena, pending, &step->observe->draw,
                       step->observe->options[OPTION_WEIGHTS]);
        } else if (step->kind == STEP_MARGINALIZE) {
            const WrittenBlock *block = step->block;
            const QiecAxis *rows = rows_of(&block->prior);
            bool is_product = rows != NULL && block->written_group_rank > 1;
            give_draw_rows(arena, pending, &block->prior,
                           is_product ? rows->factors.items[0] : rows);
            infer_steps(arena, pending, &block->body);
        } else if (step->kind == STEP_SCAN) {
            infer_steps(arena, pending, &step->scan->body);
        }
    }
}

// NULL, after an error, if it would have too many axes.
static const QiecType *sequence_type(Program *program, const Name *name, size_t time_rank,
                                     const QiecType *entry) {
    if (!qiec_rank_fits(time_rank + entry->shape.rank, name->span, program->diagnostics)) {
        return NULL;
    }
    const QiecAxis **axes = ARENA_ARRAY(program->arena, const QiecAxis *, time_rank);
    for (size_t i = 0; i < time_rank; i++) {
        axes[i] = host_open_axis(program, name, i, time_rank);
        extent_note_time(program, axes[i]);
    }
    return qiec_type_reshape(
        program->arena, entry,
        qiec_shape_join(program->arena, (QiecShape){axes, time_rank}, entry->shape));
}

void host_declare_sequence(Program *program, Name *name, size_t time_rank, const QiecType *entry) {
    const QiecType *type = sequence_type(program, name, time_rank, entry);
    name->has_failed = type == NULL;
    if (type == NULL) {
        return;
    }
    host_declare(program, name, type, 0);
    if (type->classes != NULL) {
        extent_note_index(program, type->classes, name->variable);
    }
}

// No value has been built yet, so every reader sees the sequence.
static void give_time_axes(Program *program, Name *factor) {
    if (factor->kind == NAME_FREE) {
        const QiecAxis *classes = extent_use(program, factor->domain_factor->axis);
        host_enlist(program, factor, ROLE_DOMAIN);
        host_declare_sequence(
            program, factor, factor->time_rank,
            ARENA_MAKE(program->arena, QiecType, .element = ELEMENT_INT, .classes = classes));
        return;
    }
    const QiecType *type =
        sequence_type(program, factor, factor->time_rank, factor->variable->type);
    program->is_halted |= type == NULL;
    if (type != NULL) {
        factor->variable->type = type;
        factor->plate = plate_of_type(type, 0);
    }
}

void host_infer(Program *program) {
    VECTOR_EACH (factor, &program->scanned_domain) {
        give_time_axes(program, *factor);
    }
    infer_steps(program->arena, &(Pending){0}, &program->steps);
}

bool host_is_untyped(const Name *name) {
    return name->kind == NAME_FREE && name->variable == NULL && !name->has_failed;
}

Name *host_untyped_name(const Expression *expression) {
    return expression->kind == EXPRESSION_NAME && host_is_untyped(expression->name)
               ? expression->name
               : NULL;
}

void host_enlist(Program *program, Name *name, QiecRole role) {
    name = name_whole(name);
    if (!name->is_listed) {
        name->is_listed = true;
        name->input.role = name->kind == NAME_FREE ? role : name->input.role;
        VECTOR_PUSH(program->arena, &program->inputs, name);
    }
}

// The input that a cell observes has one such entry for each position.
static bool declare_whole(Program *program, const Name *entry, const QiecType *type,
                          size_t plate_rank) {
    Arena *arena = program->arena;
    Name *whole = entry->whole;
    if (!qiec_rank_fits(type->shape.rank + 1, entry->span, program->diagnostics)) {
        return false;
    }
    type = qiec_type_reshape(
        arena, type, qiec_shape_join(arena, qiec_shape_of(arena, entry->scan->time), type->shape));
    if (host_is_untyped(whole)) {
        host_declare(program, whole, type, plate_rank + 1);
    } else if (whole->variable != NULL &&
               !extent_unify_types(program, type, whole->variable->type)) {
        diagnose_error(program->diagnostics, entry->span, "data-type-conflict",
                       "`%s` must be %s in this scan, but an earlier use made it %s", whole->text,
                       qiec_type_text(arena, type), qiec_type_text(arena, whole->variable->type));
        return false;
    }
    return whole->variable != NULL;
}

void host_declare(Program *program, Name *name, const QiecType *type, size_t plate_rank) {
    if (name->whole != NULL && !declare_whole(program, name, type, plate_rank)) {
        name->has_failed = true;
        return;
    }
    host_enlist(program, name, ROLE_DATA);
    name->input.variable = name_define(program, name, type);
    name->plate = plate_of_type(type, plate_rank);
}

const QiecAxis *host_open_axis(Program *program, const Name *name, size_t position, size_t rank) {
    return extent_make_up(
        program, rank == 1 ? text_format(program->arena, "%s_extent", name->text)
                           : text_format(program->arena, "%s_extent%zu", name->text, position));
}

static QiecShape table_shape(Program *program, const Name *name) {
    size_t rank = name->subscripts + name->entry_rank;
    const QiecAxis **axes = ARENA_ARRAY(program->arena, const QiecAxis *, rank);
    for (size_t i = 0; i < rank; i++) {
        axes[i] = host_open_axis(program, name, i, rank);
    }
    return (QiecShape){axes, rank};
}

// False if nothing gives the name a shape that can be trusted.
static bool shape_in_value(Program *program, const Name *name, Span span, bool is_reduced,
                           QiecShape *shape) {
    Arena *arena = program->arena;
    const QiecAxis *rows = name->row_axis;
    *shape = name->plate.axes;
    if (shape->rank > 0 && rows != NULL && !qiec_shape_equal(*shape, (QiecShape){&rows, 1})) {
        diagnose_error(program->diagnostics, span, "data-shape-conflict",
                       "`%s` is combined with a value over %s, but feeds a draw over %s; give its "
                       "type among the program's parameters",
                       name->text, qiec_shape_text(arena, *shape), qiec_axis_text(arena, rows));
        return false;
    }
    if (shape->rank == 0 && rows != NULL) {
        *shape = qiec_shape_of(arena, rows);
    }
    // After an error, the use that would have shaped the name may be the one that failed.
    if (shape->rank > 0 || program_has_failed(program)) {
        return shape->rank > 0;
    }
    if (is_reduced) {
        diagnose_error(program->diagnostics, span, "data-shape-unknown",
                       "nothing fixes the length of `%s`; declare it among the program's "
                       "parameters, as in `(%s : Tensor[Real]([Row]))`",
                       name->text, name->text);
    }
    return !is_reduced;
}

void host_declare_in_value(Program *program, Name *name, Span span, bool is_reduced) {
    QiecElement element = name->is_index ? ELEMENT_INT : ELEMENT_REAL;
    QiecShape shape = {0};
    if (!name->is_read_whole && name->subscripts > 0) {
        shape = table_shape(program, name);
        host_declare(program, name, qiec_tensor_type(program->arena, element, shape), 0);
    } else if (shape_in_value(program, name, span, is_reduced, &shape)) {
        host_declare(program, name, qiec_tensor_type(program->arena, element, shape), shape.rank);
    } else {
        name->has_failed = true;
    }
}
