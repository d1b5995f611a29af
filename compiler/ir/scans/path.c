// For a target that cannot draw inside a loop, but can define a distribution. If a scan's state
// depends on just one site, all its draws together get a law of their own. The sampler is the loop.
// The density is the loop with the draws given, which often needs no loop at all.
#include "ir/laws/missing.h"
#include "ir/scans/plan.h"

typedef struct {
    ScanPlan *plan;
    bool is_found;
} Change;

static bool seek_change(const IrExpression *expression, void *context) {
    Change *change = context;
    change->is_found |=
        expression->kind == IR_INDEX ||
        (expression->kind == IR_READ && scan_role(change->plan, expression->variable)->changes);
    return !change->is_found;
}

// Samplers take one support for a whole draw, and explore discrete latents only entry by entry.
static bool has_one_interval(ScanPlan *plan, const IrStatement *site) {
    Change change = {.plan = plan};
    ir_walk(site->support.lower, seek_change, &change);
    ir_walk(site->support.upper, seek_change, &change);
    return site->support.kind == SUPPORT_INTERVAL && !change.is_found;
}

const IrStatement *scan_path_site(ScanPlan *plan) {
    const IrBlock *body = &plan->scan->body;
    const IrStatement *site = NULL;
    for (size_t i = 0; i < body->count; i++) {
        if (body->items[i].kind == IR_SAMPLE && plan->places[i] == PLACE_LOOP) {
            if (site != NULL) {
                return NULL;
            }
            site = &body->items[i];
        }
    }
    // A law's functions cannot call the model's.
    IrStatements all = ir_all_statements(plan->arena, body);
    VECTOR_EACH (statement, &all) {
        site = (*statement)->kind == IR_CALL ? NULL : site;
    }
    return site != NULL && has_one_interval(plan, site) ? site : NULL;
}

static size_t site_position(const IrStatement *loop) {
    size_t position = 0;
    while (loop->body.items[position].kind != IR_SAMPLE) {
        position++;
    }
    return position;
}

// Of the site's variable: those of its plate, and then those of one draw.
static IrIndices all_indices(IrBuilder *builder, const IrStatement *site) {
    return ir_indices_join(builder->arena, site->indices,
                           ir_new_indices(builder, ir_trailing_shape(site)));
}

static void read_from_path(IrBuilder *builder, IrStatement *loop, const IrVariable *path) {
    IrStatement *site = &loop->body.items[site_position(loop)];
    IrIndices indices = all_indices(builder, site);
    IrIndices at = ir_indices_join(builder->arena, loop->indices, indices);
    *site = (IrStatement){.kind = IR_DEFINE,
                          .span = site->span,
                          .variable = site->variable,
                          .indices = indices,
                          .value = ir_read_at(builder->arena, path, at)};
}

static const IrModel *density_function(IrBuilder *builder, const IrProfile *profile,
                                       const IrVariable *path) {
    Arena *arena = builder->arena;
    IrStatement *loop = &builder->model->body.items[1];
    IrStatement site = loop->body.items[site_position(loop)];
    const IrExpression *point = ir_view(builder, site.variable, site.indices);
    read_from_path(builder, loop,
                   ir_add_input(builder, path->name, path->element, path->shape)->variable);
    VECTOR_PUSH(arena, &loop->body,
                (IrStatement){.kind = IR_SCORE,
                              .span = site.span,
                              .indices = site.indices,
                              .value = ir_measure(arena, MEASURE_LOG_DENSITY, site.law, point),
                              .label = site.label});
    ir_distribute_scans(builder, profile);

    // The score has left the loop, and is still the last statement.
    IrStatement score = builder->model->body.items[--builder->model->body.count];
    const IrExpression *total = ir_reduce_over(arena, PRIMITIVE_SUM, score.indices, score.value);
    builder->block = &builder->model->body;
    IrName name = {"log_density", .origin = ORIGIN_LET};
    return ir_finish_law_function(builder, profile,
                                  ir_define(builder, name, (IrIndices){0}, total));
}

static void draw_by_recipe(IrBuilder *builder, const IrStatement *site) {
    Arena *arena = builder->arena;
    ir_bind(builder, site->indices);
    const IrExpression *draw =
        ir_write_draw(builder, site->law, ir_trailing_shape(site), site->indices);
    ir_unbind(builder, site->indices);
    ir_emit(builder,
            (IrStatement){.kind = IR_DEFINE,
                          .variable = site->variable,
                          .indices = ir_indices_join(arena, site->indices, ir_array_indices(draw)),
                          .value = ir_array_body(draw)});
}

static const IrModel *draw_function(IrBuilder *builder, const IrProfile *profile,
                                    const IrVariable *path) {
    IrStatement *loop = &builder->model->body.items[1];
    IrBlock body = loop->body;
    const IrStatement *site = &body.items[site_position(loop)];
    loop->body = (IrBlock){0};
    IrOuterBlock outer = ir_enter_body(builder, &loop->body);
    VECTOR_EACH (statement, &body) {
        if (statement == site && !profile->has_family(site->law->family, MEASURE_LOG_DENSITY)) {
            draw_by_recipe(builder, site);
        } else {
            VECTOR_PUSH(builder->arena, &loop->body, *statement);
        }
    }
    IrName name = {"path", .origin = ORIGIN_LET};
    const IrVariable *result = ir_declare(builder, name, path->element, path->shape, true);
    IrIndices indices = all_indices(builder, site);
    ir_emit(builder, (IrStatement){.kind = IR_KEEP,
                                   .variable = result,
                                   .indices = indices,
                                   .value = ir_read_at(builder->arena, site->variable, indices)});
    ir_leave_body(builder, outer);
    return ir_finish_law_function(builder, profile, result);
}

void scan_draw_path(IrBuilder *builder, const IrProfile *profile, const IrRanges *ranges,
                    const IrStatement *first, IrStatement *loop, const IrVariable *path) {
    Arena *arena = builder->arena;
    IrStatement site = loop->body.items[site_position(loop)];
    builder->span = site.span;
    IrStatement both[] = {*first, *loop};
    both[1].is_reversed = false; // what it reads is mirrored already
    IrExtract density;
    IrExtract draw;
    ir_extract(&density, builder, ranges, (IrBlock){both, COUNT_OF(both), COUNT_OF(both)});
    ir_extract(&draw, builder, ranges, (IrBlock){both, COUNT_OF(both), COUNT_OF(both)});

    site.law = ir_path_law(builder, "PathOf", site.label, site.law, &draw);
    site.defined = ARENA_MAKE(arena, IrDefinedLaw, .family = site.law->family, .event = path->shape,
                              .density = density_function(&density.builder, profile, path),
                              .draw = draw_function(&draw.builder, profile, path), .is_path = true);
    VECTOR_PUSH(arena, &builder->model->laws, site.defined);
    site.variable = path;
    site.indices = (IrIndices){0};
    site.batch_rank = 0;
    ir_emit(builder, site);
    read_from_path(builder, loop, path);
}
