// Leaves in a scan only what its next state needs. Every other statement gains an index for the
// visits, and moves in front of the loop or behind it, where it reads what the loop has kept. So an
// observation in a cell becomes one ordinary site, and array targets compute it all at once.
//
// If the next state does not depend on the one before, no loop is left at all.
#include "ir/scans/plan.h"

typedef struct {
    IrPass pass;
    const IrProfile *profile;
    IrRanges ranges;
    ScanPlan plan;
    bool has_paths;

    // Of the scan at hand.
    const IrStatement *first; // which defines its first state
    IrStatement loop;         // as it will be
    const IrVariable *path;   // what its one site draws at all visits, if that is to be one draw
    const IrIndex *visits;    // the index that a moved statement gains
    const IrExpression *at;   // the visit that the statement at hand is about
    bool is_looped;           // that statement stays in the loop
} Distribution;

static const QiecAxis *time_of(const Distribution *work) {
    return work->visits->axis;
}

static const IrExpression *mirror_if(const Distribution *work, bool is_mirrored,
                                     const IrExpression *position) {
    const IrBuilder *builder = work->pass.builder;
    return is_mirrored ? ir_mirror(builder->arena, builder->model, time_of(work), position)
                       : position;
}

static IrVariable *declare_array(const Distribution *work, const IrVariable *variable) {
    IrBuilder *builder = work->pass.builder;
    IrVariable *array = arena_copy(builder->arena, variable, 1, sizeof *array);
    array->id = builder->model->variable_count++;
    array->shape = qiec_shape_join(builder->arena, qiec_shape_of(builder->arena, time_of(work)),
                                   variable->shape);
    return array;
}

static IrIndices with_visits(const Distribution *work, IrIndices indices) {
    Arena *arena = work->pass.builder->arena;
    return ir_indices_join(arena, ir_indices_of(arena, work->visits), indices);
}

// The next state, at the first state's indices, as some visit leaves it.
static const IrExpression *state_after(Distribution *work, const IrExpression *visit) {
    const IrExpression *at = work->at;
    work->at = visit;
    const IrExpression *next =
        work->pass.rewrite(&work->pass, ir_read_at(work->pass.builder->arena, work->plan.scan->next,
                                                   work->first->indices));
    work->at = at;
    return next;
}

// Without a loop, each visit finds what the one before it left.
static void define_shifted(Distribution *work, const IrVariable *states) {
    Arena *arena = work->pass.builder->arena;
    const IrExpression *visit = ir_position(arena, work->visits);
    const IrExpression *zero = ir_integer(arena, 0);
    const IrExpression *previous = IR_APPLY_TO(arena, MAX, ir_plus(arena, visit, -1), zero);
    const IrExpression *earlier = state_after(work, previous);
    ir_emit(work->pass.builder,
            (IrStatement){
                .kind = IR_DEFINE,
                .variable = states,
                .indices = with_visits(work, work->first->indices),
                .value = IR_APPLY_TO(arena, SELECT, IR_APPLY_TO(arena, EQUAL, visit, zero),
                                     work->first->value, earlier),
                .is_shift = earlier->operands.count > 0 && earlier->operands.items[0] == previous});
}

static const IrVariable *keep(Distribution *work, const IrVariable *variable) {
    IrBuilder *builder = work->pass.builder;
    IrVariable *array = declare_array(work, variable);
    bool is_result = variable == work->loop.variable && !work->loop.drops_state;
    array->name =
        text_format(builder->arena, "%s_%s", variable->name, is_result ? "before" : "all");
    array->doc = NULL;
    array->origin = ORIGIN_TEMPORARY;
    if (!work->plan.needs_loop) {
        define_shifted(work, array);
        return array;
    }
    IrIndices indices = ir_new_indices(builder, variable->shape);
    VECTOR_PUSH(builder->arena, &work->loop.body,
                (IrStatement){.kind = IR_KEEP,
                              .span = work->loop.span,
                              .variable = array,
                              .indices = indices,
                              .value = ir_read_at(builder->arena, variable, indices)});
    return array;
}

static bool stays_in_loop(const ScanRole *role) {
    return role->follows_state && role->feeds_loop;
}

static const IrExpression *rewrite(IrPass *pass, const IrExpression *expression) {
    Distribution *work = (Distribution *)pass;
    Arena *arena = pass->builder->arena;
    if (ir_is_position(expression, work->loop.indices.items[0])) {
        return work->at;
    }
    expression = ir_rewrite_operands(pass, expression);
    ScanRole *role =
        expression->kind == IR_READ ? scan_role(&work->plan, expression->variable) : NULL;
    if (role == NULL || !role->changes || (work->is_looped && stays_in_loop(role))) {
        return expression;
    }
    role->array = role->array != NULL ? role->array : keep(work, expression->variable);
    size_t count = expression->operands.count + 1;
    const IrExpression **subscripts = ARENA_ARRAY(arena, const IrExpression *, count);
    for (size_t i = 0; i < count; i++) {
        subscripts[i] = i == 0 ? mirror_if(work, role->is_mirrored, work->at)
                               : expression->operands.items[i - 1];
    }
    IrExpression *read = arena_copy(arena, expression, 1, sizeof *read);
    read->variable = role->array;
    read->operands = (IrExpressions){subscripts, count};
    return read;
}

// A latent that was drawn for all visits at once needs no second array.
static bool adopts_path(Distribution *work, const IrStatement *statement) {
    if (statement->kind != IR_DEFINE || statement->variable->origin != ORIGIN_LATENT) {
        return false;
    }
    IrIndices at =
        ir_indices_join(work->pass.builder->arena, work->loop.indices, statement->indices);
    const IrVariable *path = ir_whole_read(statement->value, at);
    scan_role(&work->plan, statement->variable)->array = path;
    return path != NULL;
}

// A site's first axis counts visits, and so do those of the forward algorithm's terms. All else of
// a reversed scan is in the order of its data.
static void move_out(Distribution *work, IrStatement statement) {
    IrBuilder *builder = work->pass.builder;
    bool is_mirrored = work->loop.is_reversed && !work->loop.sums_out &&
                       statement.kind != IR_SAMPLE && statement.kind != IR_KEEP;
    work->at = mirror_if(work, is_mirrored, ir_position(builder->arena, work->visits));
    work->is_looped = false;
    builder->span = statement.span;
    ir_rewrite_statement(&work->pass, &statement);
    statement.indices = with_visits(work, statement.indices);
    statement.is_shift = false;
    statement.position += statement.kind == IR_STACK || statement.kind == IR_NOTE;
    statement.batch_rank += statement.kind == IR_SAMPLE || statement.kind == IR_OBSERVE;
    if (statement.kind == IR_KEEP) {
        statement.kind = IR_DEFINE;
    } else if (statement.variable != NULL) {
        ScanRole *role = scan_role(&work->plan, statement.variable);
        statement.variable = role->array = declare_array(work, statement.variable);
        role->is_mirrored = is_mirrored;
    }
    ir_emit(builder, statement);
}

static IrStatement left_in(Distribution *work, IrStatement statement) {
    IrBlock body = statement.body;
    statement.body = (IrBlock){0};
    ir_rewrite_statement(&work->pass, &statement);
    VECTOR_EACH (inner, &body) {
        VECTOR_PUSH(work->pass.builder->arena, &statement.body, left_in(work, *inner));
    }
    return statement;
}

// What the scan keeps of the loop's own variables serves those that move out, too.
static void adopt_keeps(Distribution *work) {
    const IrBlock *body = &work->plan.scan->body;
    for (size_t i = 0; work->plan.needs_loop && i < body->count; i++) {
        const IrStatement *statement = &body->items[i];
        ScanRole *role =
            statement->kind == IR_KEEP ? scan_role(&work->plan, statement->value->variable) : NULL;
        if (role != NULL && stays_in_loop(role) && role->array == NULL) {
            role->array = statement->variable;
            work->plan.places[i] = PLACE_LOOP;
        }
    }
}

static void fill_loop(Distribution *work) {
    IrBuilder *builder = work->pass.builder;
    const IrBlock *body = &work->plan.scan->body;
    work->at = ir_position(builder->arena, work->loop.indices.items[0]);
    work->is_looped = true;
    IrOuterBlock outer = ir_enter_body(builder, &work->loop.body);
    for (size_t i = 0; i < body->count; i++) {
        if (work->plan.places[i] == PLACE_LOOP) {
            VECTOR_PUSH(builder->arena, &work->loop.body, left_in(work, body->items[i]));
        }
    }
    if (!stays_in_loop(scan_role(&work->plan, work->loop.next))) {
        builder->span = work->loop.span;
        builder->subject = work->loop.variable->name;
        work->loop.next = ir_define(builder, ir_temporary("next"), work->first->indices,
                                    state_after(work, work->at));
    }
    ir_leave_body(builder, outer);
}

static void distribute(Distribution *work) {
    IrBuilder *builder = work->pass.builder;
    Arena *arena = builder->arena;
    const IrBlock *body = &work->plan.scan->body;
    const ScanPlace *places = work->plan.places;
    adopt_keeps(work);
    for (size_t i = 0; i < body->count; i++) {
        if (places[i] == PLACE_ONCE) {
            VECTOR_PUSH(arena, builder->block, body->items[i]);
        } else if (places[i] == PLACE_BEFORE && !adopts_path(work, &body->items[i])) {
            move_out(work, body->items[i]);
        }
    }
    IrStatement state = *work->first;
    if (work->plan.needs_loop) {
        fill_loop(work);
    } else {
        work->is_looped = false;
        state.value =
            state_after(work, ir_plus(arena, ir_extent(arena, builder->model, time_of(work)), -1));
    }
    IrBlock after = {0};
    IrOuterBlock outer = ir_enter_body(builder, &after);
    for (size_t i = 0; i < body->count; i++) {
        if (places[i] == PLACE_AFTER) {
            move_out(work, body->items[i]);
        }
    }
    ir_leave_body(builder, outer);
    if (work->path != NULL) {
        scan_draw_path(builder, work->profile, &work->ranges, &state, &work->loop, work->path);
    }
    VECTOR_PUSH(arena, builder->block, state);
    if (work->plan.needs_loop) {
        VECTOR_PUSH(arena, builder->block, work->loop);
    }
    VECTOR_EACH (statement, &after) {
        VECTOR_PUSH(arena, builder->block, *statement);
    }
}

// Takes out of the loop the draws that the target cannot make there, but for the site of a path,
// which it gives.
static const IrStatement *settle_latents(Distribution *work, IrStatement *scan, bool is_nested) {
    const IrProfile *profile = work->profile;
    if (profile->draws_in_loops && !(is_nested && profile->only_outer_loops_draw)) {
        return NULL;
    }
    const IrStatement *site =
        profile->defines_paths && !is_nested ? scan_path_site(&work->plan) : NULL;
    if (site == NULL) {
        scan->body = scan_free_latents(work->pass.builder, profile, &work->ranges, &work->plan);
        scan_plan_make(&work->plan, scan);
    }
    return site;
}

// Inner scans go first, so that what leaves them can leave the outer one too.
static IrBlock distribute_block(Distribution *work, IrBlock block, bool is_nested) {
    IrBuilder *builder = work->pass.builder;
    IrBlock result = {0};
    IrOuterBlock outer = ir_enter_body(builder, &result);
    for (size_t i = 0; i < block.count; i++) {
        if (i + 1 == block.count || !block.items[i + 1].is_scan) {
            VECTOR_PUSH(builder->arena, &result, block.items[i]);
            continue;
        }
        const IrStatement *first = &block.items[i++];
        IrStatement scan = block.items[i];
        scan.body = distribute_block(work, scan.body, true);
        scan_plan_make(&work->plan, &scan);
        const IrStatement *path_site = settle_latents(work, &scan, is_nested);
        work->first = first;
        work->loop = scan;
        work->loop.body = (IrBlock){0};
        work->visits = ir_new_index(builder, scan.indices.items[0]->axis, "t");
        work->path = NULL;
        if (path_site != NULL) {
            work->path = declare_array(work, path_site->variable);
            scan_role(&work->plan, path_site->variable)->array = work->path;
            work->has_paths = true;
        }
        distribute(work);
    }
    ir_leave_body(builder, outer);
    return result;
}

bool ir_distribute_scans(IrBuilder *builder, const IrProfile *profile) {
    IrModel *model = builder->model;
    bool has_scan = false;
    VECTOR_EACH (statement, &model->body) {
        has_scan = has_scan || statement->is_scan;
    }
    if (has_scan) {
        Distribution work = {.pass = {builder, rewrite},
                             .profile = profile,
                             .ranges = ir_ranges_find(builder->arena, model),
                             .plan = {.arena = builder->arena}};
        ir_table_truncate(&builder->temporaries, 0);
        model->body = distribute_block(&work, model->body, false);
        // A loop that now reads its draws may need less, or be needless.
        if (work.has_paths) {
            model->body = distribute_block(&work, model->body, false);
        }
        scan_skip_copies(builder);
    }
    return has_scan;
}
