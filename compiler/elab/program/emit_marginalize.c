// `marginalize`: the prior, the classes, and how the block's groups lie within those around it.
#include "elab/program/emit.h"
#include "elab/program/extent.h"

// An inner group matches the outer by position, or is a product that has it as a factor.
static bool refine_outer_group(Emitter *emitter, const Step *step, QiecMarginalize *block) {
    const QiecAxis *outer = emitter->group;
    if (outer == NULL || (block->group != NULL && qiec_axis_same_extent(block->group, outer))) {
        return true;
    }
    if (block->group != NULL) {
        block->outer_groups = emit_temporary(
            emitter, "outer_group", group_projection(emitter, step->span, block->group, outer));
    }
    if (block->outer_groups == NULL) {
        diagnose_error(emitter->diagnostics, step->span, "group-not-nested",
                       "inside a block over %s, a block must be over an axis of that size, or "
                       "over a list that includes it",
                       qiec_axis_text(emitter->arena, outer));
    }
    return block->outer_groups != NULL;
}

// A prior with one row for each outer group, or for each element of one factor of its own group,
// is read at each group.
static const QiecValue *spread_over_groups(Emitter *emitter, const QiecMarginalize *block,
                                           const QiecValue *value, size_t own_rank) {
    if (block->group == NULL || value->type->shape.rank != own_rank + 1 ||
        qiec_axis_same_extent(value->type->shape.items[0], block->group)) {
        return value;
    }
    const QiecAxis *axis = value->type->shape.items[0];
    bool fits_outer = block->outer_groups != NULL && qiec_axis_same_extent(axis, emitter->group);
    const QiecValue *map = NULL;
    if (!fits_outer || !qiec_axis_same_object(axis, emitter->group)) {
        map = group_projection(emitter, value->span, block->group, axis);
    }
    map = map == NULL && fits_outer ? block->outer_groups : map;
    return map == NULL ? value
                       : qiec_subscript(emitter->builder, value->span, value, QIEC_VALUES(map));
}

static bool classes_fit(Emitter *emitter, const Step *step, QiecMarginalize *block) {
    const WrittenBlock *written = step->block;
    Arena *arena = emitter->arena;
    if (written->classes != NULL &&
        !extent_unify(emitter->program, written->classes, block->classes)) {
        diagnose_error(emitter->diagnostics, step->span, "class-count",
                       "`%s` is declared over %s, but its prior has the classes %s",
                       step->name->text, qiec_axis_text(arena, written->classes),
                       qiec_axis_text(arena, block->classes));
        return false;
    }
    block->classes = written->classes != NULL ? written->classes : block->classes;
    if (!written->annotation_is_group) {
        return true;
    }
    const char *group = block->group->name;
    if (qiec_axis_same_extent(block->group, block->classes)) {
        diagnose_error(emitter->diagnostics, step->span, "group-axis-ambiguous",
                       "`%s` could be the classes or the groups; annotate with the classes, and "
                       "give any groups as `[over=%s]`",
                       group, group);
        return false;
    }
    diagnose_warning(emitter->diagnostics, step->span, "annotation-read-as-group",
                     "`%s` is read as `[over=%s]`, one class for each row, where Quivers takes it "
                     "for the classes; write `over` to get this density from both",
                     group, group);
    return true;
}

static const QiecType *emit_prior(Emitter *emitter, const Step *step, QiecMarginalize *block) {
    DrawStages stages;
    if (!refine_outer_group(emitter, step, block) ||
        !draw_begin(emitter, &step->block->prior, (Expressions){0}, &stages)) {
        return NULL;
    }
    stages.arguments[0] =
        spread_over_groups(emitter, block, stages.arguments[0], draw_own_rank(&stages, 0));
    const QiecType *drawn = draw_finish(emitter, &stages);
    if (drawn == NULL) {
        return NULL;
    }
    block->prior = stages.draw;
    block->classes = drawn->classes != NULL ? drawn->classes : qiec_axis_unnamed(emitter->arena, 2);
    if (!classes_fit(emitter, step, block)) {
        return NULL;
    }
    QiecType *type = arena_copy(emitter->arena, drawn, 1, sizeof *drawn);
    type->classes = drawn->classes != NULL ? block->classes : NULL;
    return type;
}

// Forgetting `over` is an easy way to write a mixture that is not one. A latent that is compared
// with positions, such as a change point, is meant to be shared.
static void warn_of_shared_class(Emitter *emitter, const Step *step, const QiecMarginalize *block) {
    if (block->group != NULL || step->name->is_positioned || step->block->is_transition) {
        return;
    }
    VECTOR_EACH (term, &block->body) {
        const QiecDraw *draw = term->kind == TERM_OBSERVE ? &term->observe->draw : NULL;
        if (draw != NULL && draw->batch_rank > 0 && draw->plate.items[0]->size != 1) {
            const char *rows = draw->plate.items[0]->name;
            diagnose_warning(emitter->diagnostics, step->span, "marginalize-shared-class",
                             "all rows of `%s` share one value of `%s`; for a mixture, with a "
                             "class for each row, add `[over=%s]`",
                             term->observe->label, step->name->text, rows != NULL ? rows : "...");
            return;
        }
    }
}

void emit_marginalize(Emitter *emitter, const Step *step) {
    const WrittenBlock *written = step->block;
    QiecShape groups = written->prior.batch;
    QiecMarginalize *block =
        ARENA_MAKE(emitter->arena, QiecMarginalize, .reduction = written->reduction,
                   .group = groups.rank > 0 ? groups.items[0] : NULL);
    const QiecType *type = emit_prior(emitter, step, block);
    if (type == NULL) {
        return;
    }
    Name *latent = step->name;
    const QiecVariable *variable = name_define(emitter->program, latent, type);
    latent->plate = plate_of_type(type, groups.rank);
    latent->classes = type->classes;
    latent->takes_every_class = true;

    emitter->program->has_grouped_block |= block->group != NULL;
    Emitter inner = *emitter;
    inner.body = &block->body;
    inner.in_block = true;
    inner.group = block->group;
    inner.lists_factors = written->written_group_rank > 1;
    inner.same_groups = block->outer_groups == NULL
                            ? qiec_shape_join(emitter->arena, emitter->same_groups, groups)
                            : groups;
    emit_steps(&inner, &written->body);
    warn_of_shared_class(emitter, step, block);
    emit_term(emitter, (QiecTerm){TERM_MARGINALIZE, step->span, variable,
                                  emitter->program->declarations->score, .marginalize = block});
}
