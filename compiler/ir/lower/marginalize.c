// `marginalize`, as a reduction over the classes of the log prior plus what the body adds:
//
//     y_by_group[g, k] = the sum of log_density(Normal(mu[k], 1), y[n]) over n where via[n] is g
//     score z[g] = logsumexp(k: log(w[g, k]) + y_by_group[g, k])
//
// The body is lowered once, with every entry of the latent standing for the index k.
#include "ir/lower/bounds.h"
#include "ir/lower/lowering.h"

// A scatter checks no key. One that may be out of range is read from a table of the axis's
// positions, and so is guarded as any other subscript.
static const IrExpression *checked_position(Lowerer *lowerer, const IrExpression *position,
                                            const QiecAxis *axis) {
    IrBuilder *builder = lowerer->builder;
    if (ir_require_position(builder, position, axis) ||
        ir_range_fits(ir_range(lower_ranges(lowerer), position), axis)) {
        return position;
    }
    const IrIndex *index = ir_new_index(builder, axis, NULL);
    const IrVariable *positions =
        ir_define(builder, ir_temporary("groups"), ir_indices_of(builder->arena, index),
                  ir_position(builder->arena, index));
    return ir_read(builder->arena, positions, IR_LIST(position));
}

static const IrExpression *group_key(Lowerer *lowerer, QiecValues maps, IrIndices row) {
    IrBuilder *builder = lowerer->builder;
    Arena *arena = builder->arena;
    const QiecAxis *group = lowerer->marginal->group->axis;
    const IrExpression *key = NULL;
    for (size_t i = 0; i < maps.count; i++) {
        const QiecAxis *axis = maps.count == 1 ? group : group->factors.items[i];
        const IrExpression *position =
            checked_position(lowerer, lower_entry(lowerer, maps.items[i], row), axis);
        key = key == NULL ? position
                          : IR_APPLY_TO(arena, ADD,
                                        IR_APPLY_TO(arena, MULTIPLY, key,
                                                    ir_extent(arena, builder->model, axis)),
                                        position);
    }
    return key;
}

// Where the groups change with an outer block's class, no one key can send a row to its group, so
// each group looks through all rows.
static const IrExpression *sum_of_members(Lowerer *lowerer, IrIndices row, const IrExpression *key,
                                          const IrExpression *term) {
    IrBuilder *builder = lowerer->builder;
    Arena *arena = builder->arena;
    term = ir_reusable_at(builder, "by_row", row, term);
    const IrExpression *is_member =
        IR_APPLY_TO(arena, EQUAL, key, ir_position(arena, lowerer->marginal->group));
    return ir_sum_over(arena, row, IR_APPLY_TO(arena, SELECT, is_member, term, ir_real(arena, 0)));
}

static bool in_grouped_block(const Lowerer *lowerer) {
    return lowerer->marginal != NULL && lowerer->marginal->group != NULL;
}

IrIndices lower_rows(Lowerer *lowerer, QiecShape plate, QiecValues maps) {
    IrBuilder *builder = lowerer->builder;
    if (!in_grouped_block(lowerer) || maps.count > 0) {
        return ir_new_indices(builder, plate);
    }
    return ir_indices_join(builder->arena, ir_indices_of(builder->arena, lowerer->marginal->group),
                           ir_new_indices(builder, qiec_shape_slice(plate, 1, plate.rank)));
}

size_t lower_note(Lowerer *lowerer, IrStatement note) {
    Arena *arena = lowerer->builder->arena;
    IrIndices classes = {lowerer->binders.items, lowerer->binders.count};
    note.kind = IR_NOTE;
    note.span = lowerer->builder->span;
    note.indices = ir_indices_join(arena, classes, note.indices);
    note.note.depth =
        classes.count - (note.note.kind == NOTE_CLASS || note.note.kind == NOTE_START);
    VECTOR_PUSH(arena, &lowerer->notes, note);
    return lowerer->notes.count - 1;
}

void lower_emit_notes(Lowerer *lowerer) {
    VECTOR_EACH (note, &lowerer->notes) {
        VECTOR_PUSH(lowerer->builder->arena, lowerer->builder->block, *note);
    }
    lowerer->notes.count = 0;
}

const IrExpression *lower_add(Lowerer *lowerer, IrName name, IrIndices indices, QiecValues maps,
                              const IrExpression *term) {
    IrBuilder *builder = lowerer->builder;
    Arena *arena = builder->arena;
    if (lowerer->marginal == NULL) {
        lower_emit_notes(lowerer);
        ir_emit(builder, (IrStatement){.kind = IR_SCORE,
                                       .doc = name.doc,
                                       .indices = indices,
                                       .value = term,
                                       .label = name.text});
        return NULL;
    }
    size_t kept = in_grouped_block(lowerer) ? 1 : 0;
    term = ir_sum_over(arena, ir_indices_slice(indices, kept, indices.count), term);
    const IrExpression *key = NULL;
    if (kept > 0 && maps.count > 0) {
        IrIndices row = ir_indices_slice(indices, 0, 1);
        ir_bind(builder, row);
        key = group_key(lowerer, maps, row);
        ir_unbind(builder, row);
        term = ir_free_indices(builder, IR_LIST(key)).count > 0
                   ? sum_of_members(lowerer, row, key, term)
                   : ir_scatter(builder, row, key, lowerer->marginal->group, term);
    }
    VECTOR_PUSH(arena, &lowerer->marginal->terms, term);
    return key;
}

// Of the notes from `first` on, only the names of observations still mean anything.
static void emit_collected(Lowerer *lowerer, size_t first) {
    for (size_t i = first; i < lowerer->notes.count; i++) {
        const IrStatement *note = &lowerer->notes.items[i];
        if (note->note.kind == NOTE_OBSERVATION) {
            VECTOR_PUSH(lowerer->builder->arena, lowerer->builder->block,
                        (IrStatement){.kind = IR_NOTE,
                                      .span = note->span,
                                      .label = note->label,
                                      .note.kind = NOTE_COLLECTED});
        }
    }
    lowerer->notes.count = first;
}

bool lower_collect(Lowerer *lowerer, const QiecTerm *term) {
    Marginal *outer = lowerer->marginal;
    bool was_collecting = lowerer->is_collecting;
    Marginal marginal = {0};
    lowerer->marginal = &marginal;
    lowerer->is_collecting = true;
    size_t first_note = lowerer->notes.count;
    bool is_lowered = lower_body(lowerer, &term->handle->block.body);
    emit_collected(lowerer, first_note);
    lowerer->marginal = outer;
    lowerer->is_collecting = was_collecting;
    lowerer->slots[term->variable->slot].view =
        lower_keep(lowerer, marginal.terms.items[0], ir_temporary("total"));
    return is_lowered;
}

static const IrExpression *log_prior(Lowerer *lowerer, const QiecDraw *prior, IrIndices groups,
                                     const IrExpression *atom) {
    IrBuilder *builder = lowerer->builder;
    ir_bind(builder, groups);
    const IrExpression *term =
        lower_density_within(lowerer, lower_law(lowerer, prior, groups), atom);
    // One that all groups share is computed once.
    if (groups.count > 0 && !ir_reads_index(term, groups.items[0])) {
        term = ir_reusable(builder, "log_prior", term);
    }
    ir_unbind(builder, groups);
    return term;
}

static QiecValues outer_maps(const QiecMarginalize *block) {
    return (QiecValues){&block->outer_groups, block->outer_groups != NULL};
}

bool lower_classes(Lowerer *lowerer, const QiecTerm *term, Classes *result) {
    IrBuilder *builder = lowerer->builder;
    Arena *arena = builder->arena;
    const QiecMarginalize *block = term->marginalize;
    const QiecVariable *latent = term->variable;
    IrIndices groups =
        block->group == NULL
            ? (IrIndices){0}
            : lower_rows(lowerer, qiec_shape_of(arena, block->group), outer_maps(block));
    const IrIndex *class = ir_new_index(builder, block->classes, latent->name);
    IrIndices classes = ir_indices_of(arena, class);
    const IrExpression *atom = ir_position(arena, class);
    if (latent->type->element == ELEMENT_BOOL) {
        atom = IR_APPLY_TO(arena, EQUAL, atom, ir_integer(arena, 1));
    }
    lowerer->slots[latent->slot].view =
        ir_array(arena, ir_new_indices(builder, latent->type->shape), atom);

    Marginal *outer = lowerer->marginal;
    Marginal marginal = {.group = groups.count > 0 ? groups.items[0] : NULL};
    ir_bind(builder, classes);
    VECTOR_PUSH(arena, &lowerer->binders, class);
    VECTOR_PUSH(arena, &marginal.terms, log_prior(lowerer, &block->prior, groups, atom));
    size_t note = lower_note(lowerer, (IrStatement){.label = latent->name,
                                                    .indices = groups,
                                                    .value = marginal.terms.items[0],
                                                    .primitive = block->reduction,
                                                    .note.kind = NOTE_CLASS});
    lowerer->marginal = &marginal;
    bool is_lowered = lower_body(lowerer, &block->body);
    lowerer->marginal = outer;
    lowerer->binders.count--;
    ir_unbind(builder, classes);

    builder->span = term->span;
    builder->subject = latent->name;
    *result = (Classes){class, groups, ir_listed(marginal.terms), note};
    return is_lowered;
}

bool lower_marginalize(Lowerer *lowerer, const QiecTerm *term) {
    IrBuilder *builder = lowerer->builder;
    const QiecMarginalize *block = term->marginalize;
    Classes classes;
    bool is_lowered = lower_classes(lowerer, term, &classes);
    const IrExpression *key =
        lower_add(lowerer, (IrName){.text = term->variable->name, .doc = term->variable->doc},
                  classes.groups, outer_maps(block),
                  ir_reduce(builder->arena, block->reduction, classes.class,
                            ir_sum(builder->arena, classes.terms)));
    if (lowerer->marginal == NULL) {
        builder->block->items[builder->block->count - 1].sums_out = true;
    } else {
        lowerer->notes.items[classes.note].key = key;
    }
    return is_lowered;
}
