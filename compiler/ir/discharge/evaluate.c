// Values: what is known of each, and the code for the rest.
#include "ir/discharge/discharger.h"

// The same node over other operands, with the statics put in.
static QiecValue *copy_node(Discharger *work, const QiecValue *value, QiecValues operands) {
    QiecValue *copy = arena_copy(work->builder.arena, value, 1, sizeof *value);
    copy->type = scope_type(work, value->type);
    copy->operands = operands;
    if (!discharge_can_hold(copy->type)) {
        residual_refuse(work, copy->type);
    }
    return copy;
}

static const Known *read_variable(Discharger *work, const QiecValue *value) {
    const Known *known = scope_read(work, value->variable);
    if (known->code == NULL || known->code->kind != VALUE_VARIABLE ||
        value->type->shape.rank == 0) {
        return known;
    }
    // Its axes take the names that they have here.
    QiecValue *reference = copy_node(work, value, (QiecValues){0});
    reference->variable = known->code->variable;
    Known *renamed = arena_copy(&work->scratch, known, 1, sizeof *known);
    renamed->code = reference;
    renamed->type = reference->type;
    return renamed;
}

static const Known *extent(Discharger *work, const QiecValue *value) {
    const QiecAxis *axis = scope_axis(work, value->axis);
    if (qiec_axis_is_literal(axis)) {
        return known_code(work, qiec_integer(&work->builder, value->span, axis->size));
    }
    if (qiec_axis_is_sum(axis)) {
        work_refuse(work, "structured-value", "a generated model has no axis of the extent %s",
                    qiec_axis_text(&work->scratch, axis));
    }
    QiecValue *copy = copy_node(work, value, (QiecValues){0});
    copy->axis = axis;
    return known_code(work, copy);
}

// Local names

// A value that is used more than once. Under a binder it can be named only by a VALUE_LET.
typedef struct {
    const Known *known;
    const QiecVariable *variable; // NULL if it needs no such name
    const QiecValue *code;
} Local;

static Local open_local(Discharger *work, const Known *known, const char *name) {
    if (work->folds && (work->binders == 0 || known->is_settled)) {
        return (Local){.known = residual_settle(work, known, name)};
    }
    const QiecVariable *variable = residual_temporary(work, name, known->type);
    work->binders++;
    return (Local){known_variable(work, variable), variable, residual_code(work, known)};
}

static const Known *close_local(Discharger *work, Local local, const Known *body) {
    if (local.variable == NULL) {
        return body;
    }
    work->binders--;
    return known_code(work, qiec_let(&work->builder, work->span, local.variable, local.code,
                                     residual_code(work, body)));
}

static const Known *let(Discharger *work, const QiecValue *value) {
    Local local =
        open_local(work, known_evaluate(work, value->operands.items[0]), value->variable->name);
    scope_write(work, value->variable, local.known);
    return close_local(work, local, known_evaluate(work, value->operands.items[1]));
}

// Laws

// `log_prob`, or with no point `log_mass`.
static const Known *measure_one(Discharger *work, const Known *law, const Known *point) {
    Primitive primitive = point != NULL ? PRIMITIVE_LOG_PROB : PRIMITIVE_LOG_MASS;
    if (law->code != NULL && work->path.guard == NULL) {
        return known_apply(work, primitive,
                           (Knowns){KNOWNS(law, point).items, 1 + (point != NULL)});
    }
    bool is_plated = law->kind == KNOWN_LAW && law->draw->plate.rank > 0;
    if (law->kind != KNOWN_LAW || (is_plated && (point == NULL || work->binders > 0))) {
        residual_refuse(work, law->type);
        return KNOWN_APPLY(work, WEIGHT,
                           known_code(work, qiec_real(&work->builder, work->span, 0)));
    }
    QiecDraw draw = *law->draw;
    draw.arguments = residual_codes(work, law->parts);
    if (is_plated) {
        QiecObserve observe = {
            .label = "log_prob", .value = residual_code(work, point), .draw = draw};
        return KNOWN_APPLY(work, WEIGHT, step_total(work, observe));
    }
    const QiecValue *inside = guard_draw(work, &draw);
    law =
        known_code(work, ARENA_MAKE(work->builder.arena, QiecValue, VALUE_DISTRIBUTION, work->span,
                                    law->type, draw.arguments, .family = draw.family));
    if (point == NULL) {
        return KNOWN_APPLY(work, LOG_MASS, law);
    }
    return KNOWN_APPLY(work, LOG_PROB, law,
                       known_code(work, guard_value(work, residual_code(work, point), inside)));
}

static const Known *measure(Discharger *work, const Known *law, const Known *point) {
    if (law->kind != KNOWN_CHOICE) {
        return measure_one(work, law, point);
    }
    Local local = point != NULL ? open_local(work, point, "point") : (Local){0};
    const Guard *outer = work->path.guard;
    const Known *result = NULL;
    for (size_t i = 0; i < law->parts.count && (i == 0 || work_spend(work, 1)); i++) {
        const Known *test = law->conditions.items[i];
        const Known *holds =
            outer != NULL ? KNOWN_APPLY(work, AND, known_code(work, outer->holds), test) : test;
        work->path.guard = ARENA_MAKE(&work->scratch, Guard, .holds = holds->code);
        const Known *own =
            KNOWN_APPLY(work, WEIGHT_VALUE, measure_one(work, law->parts.items[i], local.known));
        result = i == 0 ? own : KNOWN_APPLY(work, SELECT, test, own, result);
    }
    work->path.guard = outer;
    return close_local(work, local, KNOWN_APPLY(work, WEIGHT, result));
}

// Operations

static const Known *apply(Discharger *work, const QiecValue *value) {
    Primitive primitive = value->primitive;
    Knowns operands = known_evaluate_all(work, value->operands);
    if (primitive == PRIMITIVE_LOG_PROB || primitive == PRIMITIVE_LOG_MASS) {
        return measure(work, operands.items[0], operands.count > 1 ? operands.items[1] : NULL);
    }
    const Known *folded = work->folds ? constant_fold(work, primitive, operands) : NULL;
    if (folded != NULL) {
        return folded;
    }
    QiecValues codes = residual_codes(work, operands);
    bool is_cut_off = work->path.guard != NULL && guard_operands(work, primitive, operands, codes);
    const QiecValue *code = copy_node(work, value, codes);
    return ARENA_MAKE(&work->scratch, Known, .type = code->type, .code = code,
                      .cut_off_by = is_cut_off ? work->path.guard : NULL);
}

static bool is_position_in(const Known *index, const Known *list) {
    return list->kind == KNOWN_LIST && known_is_constant(index) &&
           (uint64_t)index->code->literal.integer < list->parts.count;
}

// An item of a list that no model can hold, chosen while the model runs. The index is read back
// from a table of the positions, so that one out of range fails as any other subscript.
static const Known *choose_item(Discharger *work, const Known *list, const Known *index) {
    QiecBuilder *builder = &work->builder;
    const QiecAxis *axis = list->type->shape.items[0];
    const QiecValue **positions = ARENA_ARRAY(&work->scratch, const QiecValue *, list->parts.count);
    for (size_t i = 0; i < list->parts.count; i++) {
        positions[i] = qiec_integer(builder, work->span, (int64_t)i);
    }
    const QiecValue *table =
        qiec_list(builder, work->span, axis, (QiecValues){positions, list->parts.count});
    const QiecValue *checked = qiec_subscript(builder, work->span, table,
                                              QIEC_VALUES(guard_index(work, index->code, axis)));
    index = residual_settle(work, known_code(work, checked), "position");
    const Known *item = list->parts.items[0];
    for (size_t i = 1; i < list->parts.count && work_spend(work, 1); i++) {
        const Known *test = KNOWN_APPLY(work, EQUAL, index, known_code(work, positions[i]));
        item =
            known_merge(work, residual_settle(work, test, "condition"), list->parts.items[i], item);
    }
    return item;
}

static const Known *subscript(Discharger *work, const QiecValue *value) {
    Knowns operands = known_evaluate_all(work, value->operands);
    const Known *item = operands.items[0];
    size_t used = 1;
    for (; used < operands.count; used++) {
        const Known *index = operands.items[used];
        if (is_position_in(index, item)) {
            item = known_part(work, item, (size_t)index->code->literal.integer);
        } else if (item->code == NULL && item->parts.count > 0 && work->binders == 0 &&
                   index->type->shape.rank == 0 && !known_is_constant(index)) {
            item = choose_item(work, item, index);
        } else {
            break;
        }
    }
    if (used == operands.count) {
        return item;
    }
    QiecValues codes = residual_codes(work, operands);
    const QiecValue **guarded = (const QiecValue **)codes.items;
    for (size_t i = 1; i < codes.count; i++) {
        guarded[i] = guard_index(work, guarded[i], guarded[0]->type->shape.items[i - 1]);
    }
    return known_code(work, copy_node(work, value, codes));
}

static const Known *project(Discharger *work, const QiecValue *value) {
    const Known *tuple = known_evaluate(work, value->operands.items[0]);
    if (tuple->kind == KNOWN_TUPLE) {
        return tuple->parts.items[value->position];
    }
    return known_code(work, copy_node(work, value, residual_codes(work, KNOWNS(tuple))));
}

static const Known *structure(Discharger *work, const QiecValue *value, KnownKind kind) {
    Knowns parts = known_evaluate_all(work, value->operands);
    if (!work->folds) {
        return known_code(work, copy_node(work, value, residual_codes(work, parts)));
    }
    Known known = {kind, scope_type(work, value->type), .parts = parts};
    if (kind == KNOWN_LAW) {
        known.draw = ARENA_MAKE(&work->scratch, QiecDraw, value->span, value->family,
                                .event = known.type->parts[0]->shape);
    } else if (kind == KNOWN_DATA) {
        known.construction = (QiecConstruction){value->construction->constructor,
                                                scope_statics(work, value->construction->statics)};
    }
    return known_structure(work, known);
}

// Loops. They stay loops, unless they work with values that a model cannot hold.

static bool holds_all(Discharger *work, const QiecValue *value) {
    bool holds = discharge_can_hold(scope_type(work, value->type));
    for (size_t i = 0; holds && i < value->operands.count; i++) {
        holds = holds_all(work, value->operands.items[i]);
    }
    return holds;
}

static bool must_unroll(Discharger *work, const QiecValue *loop, const QiecAxis *axis) {
    return work->folds && work->binders == 0 && qiec_axis_is_literal(axis) &&
           !holds_all(work, loop);
}

static const QiecVariable *open_binder(Discharger *work, const QiecVariable *source) {
    const QiecVariable *variable = residual_variable(work, source);
    scope_write(work, source, known_variable(work, variable));
    return variable;
}

static const Known *under_binder(Discharger *work, const QiecValue *body) {
    work->binders++;
    const Known *known = known_evaluate(work, body);
    work->binders--;
    return known;
}

static const Known *factor(Discharger *work, const QiecValue *value) {
    const QiecAxis *axis = scope_axis(work, value->variable->type->classes);
    const QiecValue *body = value->operands.items[0];
    if (must_unroll(work, value, axis)) {
        VECTOR(const Known *) items = {0};
        for (int64_t i = 0; i < axis->size && work_spend(work, 1); i++) {
            scope_write(work, value->variable,
                        known_code(work, qiec_integer(&work->builder, work->span, i)));
            VECTOR_PUSH(&work->scratch, &items, known_evaluate(work, body));
        }
        if (work->halt == HALT_NONE) {
            return known_structure(work, (Known){KNOWN_LIST, scope_type(work, value->type),
                                                 .parts = {items.items, items.count}});
        }
    }
    const QiecVariable *index = open_binder(work, value->variable);
    QiecValue *copy =
        copy_node(work, value, residual_codes(work, KNOWNS(under_binder(work, body))));
    copy->variable = index;
    return known_code(work, copy);
}

static const Known *fold(Discharger *work, const QiecValue *value) {
    const Known *items = known_evaluate(work, value->operands.items[0]);
    const Known *state = known_evaluate(work, value->operands.items[1]);
    const QiecValue *step = value->operands.items[2];
    const QiecAxis *axis = items->type->shape.items[0];
    if (must_unroll(work, value, axis)) {
        items = residual_settle(work, items, "items");
        for (size_t i = 0; i < (size_t)axis->size && work_spend(work, 1); i++) {
            scope_write(work, value->fold.state,
                        residual_settle(work, state, value->fold.state->name));
            scope_write(work, value->fold.item,
                        residual_settle(work, known_part(work, items, i), value->fold.item->name));
            state = known_evaluate(work, step);
        }
        return state;
    }
    const QiecVariable *running = open_binder(work, value->fold.state);
    const QiecVariable *item = open_binder(work, value->fold.item);
    QiecValue *copy = copy_node(
        work, value, residual_codes(work, KNOWNS(items, state, under_binder(work, step))));
    copy->fold.state = running;
    copy->fold.item = item;
    return known_code(work, copy);
}

const Known *known_evaluate(Discharger *work, const QiecValue *value) {
    work_spend(work, 1);
    switch (value->kind) {
    case VALUE_LITERAL:
        break;
    case VALUE_VARIABLE:
        return read_variable(work, value);
    case VALUE_EXTENT:
        return extent(work, value);
    case VALUE_PRIMITIVE:
        return apply(work, value);
    case VALUE_SUBSCRIPT:
        return subscript(work, value);
    case VALUE_LIST:
        return structure(work, value, KNOWN_LIST);
    case VALUE_TUPLE:
        return structure(work, value, KNOWN_TUPLE);
    case VALUE_PROJECT:
        return project(work, value);
    case VALUE_FACTOR:
        return factor(work, value);
    case VALUE_LET:
        return let(work, value);
    case VALUE_FOLD:
        return fold(work, value);
    case VALUE_DISTRIBUTION:
        return structure(work, value, KNOWN_LAW);
    case VALUE_CONSTRUCT:
        return structure(work, value, KNOWN_DATA);
    }
    if (value->type->element != ELEMENT_SITE) {
        return known_code(work, value);
    }
    return ARENA_MAKE(&work->scratch, Known, KNOWN_SITE, scope_type(work, value->type),
                      .is_settled = true, .label = value->literal.string);
}

Knowns known_evaluate_all(Discharger *work, QiecValues values) {
    const Known **knowns = ARENA_ARRAY(&work->scratch, const Known *, values.count);
    for (size_t i = 0; i < values.count; i++) {
        knowns[i] = known_evaluate(work, values.items[i]);
    }
    return (Knowns){knowns, values.count};
}
