// A draw's plate, its event axes, and its arguments. The plate may follow from the arguments that
// have a type, and then gives a type to those that are new host data.
#include <string.h>

#include "elab/program/emit.h"
#include "elab/program/extent.h"
#include "elab/program/host.h"
#include "elab/program/law.h"

static const FamilyParameter *parameter_of(const DrawStages *stages, size_t argument) {
    return &stages->draw.family->parameters[argument];
}

static bool is_point(const DrawStages *stages, size_t argument) {
    return stages->written->law != NULL && stages->written->law->slots.items[argument].is_point;
}

// What new host data and literals become. A lone point mass asks for nothing: ELEMENT_UNIT.
static QiecElement wanted_element(const DrawStages *stages, size_t argument) {
    if (!is_point(stages, argument)) {
        return qiec_parameter_element(parameter_of(stages, argument));
    }
    return stages->law.family != NULL ? stages->law.element : stages->written->law->tree->element;
}

static QiecElement data_element(const DrawStages *stages, size_t argument) {
    QiecElement element = wanted_element(stages, argument);
    return element == ELEMENT_UNIT ? ELEMENT_REAL : element;
}

size_t draw_own_rank(const DrawStages *stages, size_t argument) {
    return strlen(parameter_of(stages, argument)->axes);
}

// The axes of an argument before the parameter's own.
static QiecShape leading_axes(const DrawStages *stages, size_t argument) {
    const QiecValue *value = stages->arguments[argument];
    size_t own_rank = draw_own_rank(stages, argument);
    if (value == NULL || value->type->shape.rank <= own_rank) {
        return (QiecShape){0};
    }
    return qiec_shape_slice(value->type->shape, 0, value->type->shape.rank - own_rank);
}

// Gives host data the leading axes, then the parameter's own. Those start open, and are solved
// when the draw is finished.
static void declare_argument(Program *program, Name *name, QiecElement element, QiecShape leading,
                             size_t own_rank, size_t plate_rank) {
    size_t rank = leading.rank + own_rank;
    const QiecAxis **axes = ARENA_ARRAY(program->arena, const QiecAxis *, rank);
    for (size_t i = 0; i < rank; i++) {
        axes[i] = i < leading.rank ? leading.items[i] : host_open_axis(program, name, i, rank);
    }
    host_declare(program, name, qiec_tensor_type(program->arena, element, (QiecShape){axes, rank}),
                 plate_rank);
}

static void declare_list_items(Program *program, const Expression *list, QiecElement element) {
    for (size_t i = 0; i < list->operands.count; i++) {
        const Expression *item = list->operands.items[i];
        if (item->kind == EXPRESSION_LIST) {
            declare_list_items(program, item, element);
        } else if (host_untyped_name(item) != NULL) {
            host_declare(program, item->name, qiec_scalar_type(element), 0);
        }
    }
}

// In `t[z]`, new host data has one entry for each class of z.
static void declare_picked_base(Program *program, const Expression *picked, QiecElement element,
                                size_t own_rank) {
    Name *base = host_untyped_name(picked->operands.items[0]);
    const Name *index = picked->operands.items[1]->name;
    if (base == NULL) {
        return;
    }
    if (index != NULL && index->classes != NULL) {
        declare_argument(program, base, element, qiec_shape_of(program->arena, index->classes),
                         own_rank, 0);
        return;
    }
    base->has_failed = true;
    if (index != NULL && (index->variable != NULL || !program_has_failed(program))) {
        diagnose_error(program->diagnostics, picked->span, "data-shape-unknown",
                       "nothing fixes the length of `%s`, as `%s` is not a categorical draw; pick "
                       "the entries in a `let`",
                       base->text, index->text);
    }
}

static const QiecValue *build_argument(Program *program, const DrawStages *stages, size_t i) {
    const Expression *argument = stages->written->arguments[i];
    QiecElement element = data_element(stages, i);
    if (argument->kind == EXPRESSION_LIST) {
        declare_list_items(program, argument, element);
    } else if (argument->kind == EXPRESSION_SUBSCRIPT) {
        declare_picked_base(program, argument, element, draw_own_rank(stages, i));
    }
    return emit_literal_as(program->builder, emit_value(program, argument, NULL),
                           wanted_element(stages, i));
}

// What the event axes and the typed arguments say of the family's letters, solving open extents
// on the way. Disagreements are left for the typing rule to report.
static QiecLetters read_letters(Emitter *emitter, const DrawStages *stages) {
    QiecLetters letters = {0};
    const char *event = stages->draw.family->event;
    for (size_t i = 0; stages->knows_event && event[i] != '\0' && i < stages->draw.event.rank;
         i++) {
        qiec_letters_bind(emitter->arena, &letters, event[i], stages->draw.event.items[i]);
    }
    for (size_t i = 0; i < stages->count; i++) {
        const FamilyParameter *parameter = parameter_of(stages, i);
        if (parameter->extent > 0) {
            qiec_letters_bind(emitter->arena, &letters,
                              parameter->axes[strlen(parameter->axes) - 1],
                              qiec_axis_unnamed(emitter->arena, (int64_t)parameter->extent));
        }
    }
    // Settled extents first, so that a letter and its small partner can solve the open ones.
    for (int solvable = 0; solvable <= 1; solvable++) {
        for (size_t i = 0; i < stages->count; i++) {
            const char *own = parameter_of(stages, i)->axes;
            size_t own_rank = strlen(own);
            QiecShape shape =
                stages->arguments[i] != NULL ? stages->arguments[i]->type->shape : (QiecShape){0};
            for (size_t j = 0; j < own_rank && own_rank <= shape.rank; j++) {
                const QiecAxis *axis = shape.items[shape.rank - own_rank + j];
                const QiecAxis *known = qiec_letters_axis(&letters, own[j]);
                if (extent_is_solvable(emitter->program, axis) != solvable) {
                    continue;
                }
                if (known != NULL) {
                    extent_unify(emitter->program, known, axis);
                }
                qiec_letters_bind(emitter->arena, &letters, own[j], axis);
            }
        }
    }
    return letters;
}

static QiecShape longest_leading_axes(const DrawStages *stages) {
    QiecShape longest = {0};
    for (size_t i = 0; i < stages->count; i++) {
        QiecShape leading = leading_axes(stages, i);
        longest = leading.rank > longest.rank ? leading : longest;
    }
    return longest;
}

// The axes that an outermost Independent takes from its arguments. They end the plate.
static QiecShape independent_axes(const DrawStages *stages) {
    QiecShape longest = longest_leading_axes(stages);
    return qiec_shape_slice(longest, longest.rank - stages->law.plated_rank, longest.rank);
}

// A lone annotation on a vector or matrix family is its event, unless the arguments have another.
static void settle_annotation(Emitter *emitter, DrawStages *stages) {
    Arena *arena = emitter->arena;
    const WrittenDraw *written = stages->written;
    const char *event = stages->draw.family->event;
    QiecShape independent = independent_axes(stages);
    QiecShape annotation = qiec_shape_of(arena, written->annotation);
    QiecShape repeated = {0};
    while (repeated.rank < independent.rank + strlen(event)) {
        repeated = qiec_shape_join(arena, repeated, annotation);
    }
    QiecLetters letters = read_letters(emitter, stages);
    QiecShape found = {0};
    bool is_known = qiec_letters_shape(arena, &letters, event, &found);
    found = qiec_shape_join(arena, independent, found);
    bool is_fixed = is_known && !extent_is_solvable(emitter->program, found.items[0]);
    if (longest_leading_axes(stages).rank > independent.rank ||
        (is_fixed && !qiec_shape_equal(found, repeated))) {
        stages->draw.plate = qiec_shape_join(arena, annotation, independent);
        stages->draw.batch_rank = 1;
        return;
    }
    stages->draw.plate = qiec_shape_slice(repeated, 0, independent.rank);
    stages->draw.event = qiec_shape_slice(repeated, independent.rank, repeated.rank);
    stages->knows_event = true;
    if (is_fixed && found.items[0]->name != NULL && written->annotation->name != NULL &&
        !qiec_axis_same_object(found.items[0], written->annotation)) {
        diagnose_warning(emitter->diagnostics, written->span, "annotation-is-event",
                         "this is one draw over `%s` and not one for each of its elements, because "
                         "`%s` has the same size; `[over=%s]` says which axis is the event",
                         written->annotation->name, found.items[0]->name, found.items[0]->name);
    }
}

static void settle_plate(Emitter *emitter, DrawStages *stages) {
    const WrittenDraw *written = stages->written;
    QiecDraw *draw = &stages->draw;
    size_t event_rank = strlen(stages->draw.family->event);
    stages->knows_event = event_rank == 0 || written->event.rank > 0;
    if (written->has_axes) {
        size_t repeats = written->event.rank > event_rank ? written->event.rank - event_rank : 0;
        draw->plate = qiec_shape_join(emitter->arena, written->batch,
                                      qiec_shape_slice(written->event, 0, repeats));
        if (written->event.rank == 0) {
            draw->plate = qiec_shape_join(emitter->arena, draw->plate, independent_axes(stages));
        }
        draw->batch_rank = written->batch.rank;
        draw->event = qiec_shape_slice(written->event, repeats, written->event.rank);
    } else if (event_rank + stages->law.plated_rank == 0) {
        draw->plate = longest_leading_axes(stages);
        draw->batch_rank = draw->plate.rank;
    } else if (written->annotation != NULL) {
        settle_annotation(emitter, stages);
    } else {
        draw->plate = independent_axes(stages);
    }
}

static bool settle_law(Program *program, DrawStages *stages) {
    const WrittenLaw *law = stages->written->law;
    if (!law_settle(program, law, stages->arguments, true, &stages->law)) {
        return false;
    }
    stages->draw.family = stages->law.family;
    size_t batch_rank = longest_leading_axes(stages).rank;
    if (batch_rank < stages->law.plated_rank) {
        diagnose_error(
            program->diagnostics, law->span, "combinator-argument",
            "`Independent` takes %zu of its base's batch axes, but the arguments give it %zu; "
            "data has axes here only as a typed parameter",
            stages->law.plated_rank, batch_rank);
    }
    return batch_rank >= stages->law.plated_rank;
}

// New host data has one value for each row if the draw has rows and nothing else.
static void declare_bare_argument(Program *program, const DrawStages *stages, size_t i) {
    const QiecDraw *draw = &stages->draw;
    const FamilyParameter *parameter = parameter_of(stages, i);
    Name *name = stages->written->arguments[i]->name;
    size_t own_rank = draw_own_rank(stages, i);
    if (draw->plate.rank == 1 && draw->batch_rank == 1 && draw->family->event[0] == '\0') {
        name->input.shareable = true;
        declare_argument(program, name, data_element(stages, i), draw->plate, own_rank, 1);
        return;
    }
    // Along a given event axis a concentration is one number, and any other vector may be.
    bool is_filled = own_rank == 1 && draw->event.rank > 0 &&
                     strchr(draw->family->event, parameter->axes[0]) != NULL;
    bool is_symmetric = is_filled && parameter->constraint == CONSTRAINT_POSITIVE;
    name->input.shareable = is_filled && !is_symmetric;
    declare_argument(program, name, data_element(stages, i), (QiecShape){0},
                     is_symmetric ? 0 : own_rank, 0);
}

// Builds the arguments that waited for the plate, and makes the values of point masses Reals.
static bool complete_arguments(Program *program, DrawStages *stages) {
    bool built = true;
    for (size_t i = 0; i < stages->count; i++) {
        if (stages->arguments[i] == NULL &&
            host_untyped_name(stages->written->arguments[i]) != NULL) {
            declare_bare_argument(program, stages, i);
        }
        if (stages->arguments[i] == NULL) {
            stages->arguments[i] = build_argument(program, stages, i);
        }
        if (is_point(stages, i)) {
            stages->arguments[i] =
                law_place_point(program, stages->arguments[i], stages->law.element);
        }
        built = built && stages->arguments[i] != NULL;
    }
    return built;
}

static bool starts_on_group(const Emitter *emitter, const QiecValue *value) {
    return emitter->group != NULL && value != NULL && value->type->shape.rank > 0 &&
           qiec_axis_same_extent(value->type->shape.items[0], emitter->group);
}

bool draw_begin(Emitter *emitter, const WrittenDraw *written, Expressions via, DrawStages *stages) {
    Program *program = emitter->program;
    *stages = (DrawStages){.written = written,
                           .count = written->family->parameter_count,
                           .draw = {.span = written->span, .family = written->family}};
    bool built = true;
    stages->arguments = ARENA_ARRAY(emitter->arena, const QiecValue *, stages->count);
    if (written->network != NULL && !emit_heads(emitter, written, stages->arguments)) {
        return false;
    }
    for (size_t i = 0; i < stages->count; i++) {
        if (host_untyped_name(written->arguments[i]) != NULL) {
            host_enlist(program, written->arguments[i]->name, ROLE_DATA);
            continue;
        }
        if (written->network == NULL) {
            stages->arguments[i] = build_argument(program, stages, i);
        }
        built = built && stages->arguments[i] != NULL;
        for (size_t j = 0; j < via.count && starts_on_group(emitter, stages->arguments[i]); j++) {
            if (host_untyped_name(via.items[j]) != NULL) {
                host_enlist(program, via.items[j]->name, ROLE_INDEX_MAP);
            }
        }
    }
    if (!built || (written->law != NULL && !settle_law(program, stages))) {
        return false;
    }
    settle_plate(emitter, stages);
    return complete_arguments(program, stages);
}

// A scalar fills a vector parameter whose length is known. Failing that, a literal that is the
// only argument takes the length of the codomain.
static void fill_vectors(Emitter *emitter, DrawStages *stages, QiecLetters *letters) {
    for (size_t i = 0; i < stages->count; i++) {
        const QiecValue *value = stages->arguments[i];
        const char *own = parameter_of(stages, i)->axes;
        if (strlen(own) != 1 || value->type->shape.rank > 0 || value->type->part_count > 0) {
            continue;
        }
        const QiecAxis *axis = qiec_letters_axis(letters, own[0]);
        if (axis == NULL && stages->count == 1 && value->kind == VALUE_LITERAL) {
            axis = extent_use(emitter->program, stages->written->codomain);
        }
        if (axis != NULL && qiec_element_is_number(value->type->element)) {
            QiecVariable *index = generated_index(emitter->builder, value->span, "i", axis);
            stages->arguments[i] = qiec_factor(emitter->builder, value->span, index, value);
            qiec_letters_bind(emitter->arena, letters, own[0], axis);
        }
    }
}

const QiecType *draw_finish(Emitter *emitter, DrawStages *stages) {
    QiecDraw *draw = &stages->draw;
    for (size_t i = 0; i < stages->count; i++) {
        if (stages->arguments[i] == NULL) {
            return NULL;
        }
        QiecShape leading = leading_axes(stages, i);
        for (size_t j = 1; j <= leading.rank && j <= draw->plate.rank; j++) {
            extent_unify(emitter->program, draw->plate.items[draw->plate.rank - j],
                         leading.items[leading.rank - j]);
        }
    }
    QiecLetters letters = read_letters(emitter, stages);
    fill_vectors(emitter, stages, &letters);
    if (!stages->knows_event &&
        !qiec_letters_shape(emitter->arena, &letters, draw->family->event, &draw->event)) {
        diagnose_error(emitter->diagnostics, draw->span, "event-axes",
                       "nothing fixes the size of this draw from %s; give its axes with "
                       "`[over=...]`",
                       draw->family->name);
        return NULL;
    }
    draw->arguments = (QiecValues){
        arena_copy(emitter->arena, stages->arguments, stages->count, sizeof *stages->arguments),
        stages->count};
    const QiecType *type = qiec_draw_type(emitter->arena, draw, emitter->diagnostics);
    return type != NULL && constant_arguments_fit(emitter->program, draw->family, draw->arguments)
               ? type
               : NULL;
}
