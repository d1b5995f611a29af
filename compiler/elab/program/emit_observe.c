// `observe`: the draw, the data that it sees, the options, and in a grouped block the rows' groups.
#include "elab/program/emit.h"
#include "elab/program/extent.h"
#include "elab/program/host.h"

// Whether each row of the draw can be sent to a group in the way that is written.
static bool rows_have_groups(Emitter *emitter, const WrittenObserve *written,
                             const QiecDraw *draw) {
    Arena *arena = emitter->arena;
    const QiecAxis *group = emitter->group;
    size_t maps = written->via.count;
    if (group == NULL) {
        if (maps > 0) {
            diagnose_error(emitter->diagnostics, written->via.items[0]->span, "via-without-group",
                           "`via` sends rows to groups, so it needs a `marginalize` with `over` "
                           "around it");
        }
        return maps == 0;
    }
    if (draw->batch_rank != 1 ||
        (maps == 0 && !extent_unify(emitter->program, group, draw->plate.items[0]))) {
        diagnose_error(emitter->diagnostics, draw->span, "rows-without-group",
                       "in a block over %s, an observation needs one axis of rows, and `via=` "
                       "unless that is the group's; this has %s%s",
                       qiec_axis_text(arena, group),
                       qiec_shape_text(arena, qiec_shape_slice(draw->plate, 0, draw->batch_rank)),
                       draw->batch_rank > 1 ? "; `[over=...]` makes the later axes part of a row"
                                            : "");
        return false;
    }
    size_t factors = group->factors.rank > 0 ? group->factors.rank : 1;
    if (maps > 0 && maps != factors && (maps > 1 || emitter->lists_factors)) {
        diagnose_error(emitter->diagnostics, written->via.items[0]->span, "via-count",
                       "the group %s takes %zu map%s, but `via` has %zu",
                       qiec_axis_text(arena, group), factors, text_plural(factors), maps);
        return false;
    }
    return true;
}

// A new map takes the place among the inputs that its first use gives it.
static bool emit_maps(Emitter *emitter, Expressions via, const QiecDraw *draw, QiecValues *maps) {
    Program *program = emitter->program;
    const QiecValue **items = ARENA_ARRAY(emitter->arena, const QiecValue *, via.count);
    for (size_t i = 0; i < via.count; i++) {
        if (host_untyped_name(via.items[i]) != NULL) {
            host_enlist(program, via.items[i]->name, ROLE_INDEX_MAP);
        }
        const QiecType *type =
            qiec_tensor_type(emitter->arena, ELEMENT_INT, qiec_shape_slice(draw->plate, 0, 1));
        items[i] = emit_typed(program, via.items[i], type, "a `via` map");
        if (items[i] == NULL) {
            return false;
        }
        if (name_is_input(via.items[i]->name)) {
            const QiecAxis *group = emitter->group;
            extent_note_index(program, via.count > 1 ? group->factors.items[i] : group,
                              items[i]->variable);
        }
    }
    *maps = (QiecValues){items, via.count};
    return true;
}

static const QiecValue *emit_option(Emitter *emitter, const WrittenObserve *written, size_t option,
                                    const QiecObserve *observe, const QiecValue **flat) {
    Program *program = emitter->program;
    const Expression *expression = written->options[option];
    QiecDraw rows = observe->draw;
    rows.plate.rank = rows.batch_rank;
    QiecElement element = option == OPTION_CENS ? ELEMENT_INT : ELEMENT_REAL;
    const QiecType *type = qiec_tensor_type(emitter->arena, element, rows.plate);
    if (host_untyped_name(expression) != NULL) {
        host_declare(program, expression->name, type, rows.batch_rank);
    }
    const QiecValue *value =
        group_gather(emitter, emit_value(program, expression, NULL), 0, &rows, observe->via, flat);
    value = element == ELEMENT_REAL ? qiec_as_real(emitter->builder, value)
                                    : emit_literal_as(emitter->builder, value, element);
    if (value == NULL || qiec_type_is_scalar(value->type, element) ||
        extent_unify_types(program, type, value->type)) {
        return value;
    }
    diagnose_error(emitter->diagnostics, expression->span, "type-mismatch",
                   "`%s` must be one %s or %s, but this is %s", OBSERVE_OPTION_NAMES[option],
                   qiec_element_name(element), qiec_type_text(emitter->arena, type),
                   qiec_type_text(emitter->arena, value->type));
    return NULL;
}

static bool options_suit_draw(Emitter *emitter, const WrittenObserve *written,
                              const QiecDraw *draw) {
    if (written->options[OPTION_CENS_UPPER] != NULL && written->options[OPTION_CENS] == NULL) {
        diagnose_error(emitter->diagnostics, written->options[OPTION_CENS_UPPER]->span,
                       "observe-option", "`cens_upper` needs `cens`, to say which rows it is for");
        return false;
    }
    bool is_ordered_scalar = draw->batch_rank == draw->plate.rank && draw->event.rank == 0 &&
                             qiec_element_is_number(family_element(draw->family));
    for (size_t i = 0; i < OPTION_WEIGHTS; i++) {
        const Expression *option = written->options[i];
        if (option != NULL && !is_ordered_scalar) {
            diagnose_error(emitter->diagnostics, option->span, "observe-option",
                           "`%s` needs a draw of one number for each row, with no event axis",
                           OBSERVE_OPTION_NAMES[i]);
            return false;
        }
    }
    return true;
}

static bool constant_options_fit(Program *program, const QiecObserveOptions *options) {
    double lower = 0;
    double upper = 0;
    double status = 0;
    if (constant_scalar(program, options->truncate_lower, &lower) &&
        constant_scalar(program, options->truncate_upper, &upper) && lower > upper) {
        diagnose_error(program->diagnostics, options->truncate_upper->span, "constant-out-of-range",
                       "`trunc_lower` must not be above `trunc_upper`, but they are %g and %g",
                       lower, upper);
        return false;
    }
    int most = options->censor_upper != NULL ? 2 : 1;
    if (constant_scalar(program, options->censor, &status) && (status < -1 || status > most)) {
        diagnose_error(program->diagnostics, options->censor->span, "constant-out-of-range",
                       "`cens` must be -1, 0, 1, or with `cens_upper` 2, but this is %g", status);
        return false;
    }
    return options->weights == NULL ||
           constant_fits(program, options->weights, CONSTRAINT_NONNEGATIVE, 0, "weights");
}

static bool emit_options(Emitter *emitter, const WrittenObserve *written, QiecObserve *observe,
                         const QiecValue **flat) {
    QiecObserveOptions *options = &observe->options;
    const QiecValue **places[OBSERVE_OPTION_COUNT] = {
        [OPTION_TRUNC_LOWER] = &options->truncate_lower,
        [OPTION_TRUNC_UPPER] = &options->truncate_upper,
        [OPTION_CENS] = &options->censor,
        [OPTION_CENS_UPPER] = &options->censor_upper,
        [OPTION_WEIGHTS] = &options->weights,
    };
    for (size_t i = 0; i < written->option_count; i++) {
        size_t option = written->option_order[i];
        *places[option] = emit_option(emitter, written, option, observe, flat);
        if (*places[option] == NULL) {
            return false;
        }
    }
    return constant_options_fit(emitter->program, options);
}

static const QiecValue *emit_seen(Program *program, const Step *step, const QiecDraw *draw,
                                  const QiecType *type) {
    Name *name = step->observe->seen->name;
    const QiecValue *seen = emit_typed(program, step->observe->seen, type, "what is observed");
    if (seen != NULL && name_is_input(name)) {
        name->input.role = ROLE_OBSERVATION;
        name->input.shareable = false;
        name->plate = plate_of_type(name->variable->type, draw->batch_rank);
        name->classes = type->classes;
        name->variable->doc = name->variable->doc != NULL ? name->variable->doc : step->doc;
    }
    return seen;
}

static bool build_observe(Emitter *emitter, const Step *step, QiecObserve *observe) {
    Program *program = emitter->program;
    const WrittenObserve *written = step->observe;
    DrawStages stages;
    if (!draw_begin(emitter, &written->draw, written->via, &stages) ||
        !rows_have_groups(emitter, written, &stages.draw)) {
        return false;
    }
    if (host_is_untyped(written->seen->name)) {
        host_enlist(program, written->seen->name, ROLE_OBSERVATION);
    }
    if (!emit_maps(emitter, written->via, &stages.draw, &observe->via)) {
        return false;
    }
    const QiecValue *flat = NULL;
    for (size_t i = 0; i < stages.count; i++) {
        stages.arguments[i] = group_gather(emitter, stages.arguments[i], draw_own_rank(&stages, i),
                                           &stages.draw, observe->via, &flat);
    }
    const QiecType *type = draw_finish(emitter, &stages);
    if (type == NULL) {
        return false;
    }
    observe->draw = stages.draw;
    observe->value = emit_seen(program, step, &observe->draw, type);
    return observe->value != NULL && options_suit_draw(emitter, written, &observe->draw) &&
           emit_options(emitter, written, observe, &flat);
}

void emit_observe(Emitter *emitter, const Step *step) {
    QiecObserve *observe = ARENA_MAKE(emitter->arena, QiecObserve, .label = step->observe->label);
    if (build_observe(emitter, step, observe)) {
        emit_term(emitter, (QiecTerm){TERM_OBSERVE, step->span, NULL,
                                      emitter->program->declarations->score, .observe = observe});
    } else if (host_is_untyped(step->observe->seen->name)) {
        step->observe->seen->name->has_failed = true;
    }
}
