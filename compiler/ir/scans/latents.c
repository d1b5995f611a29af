// For a target that cannot draw inside a loop. A latent there is given a draw that is the same
// whatever the state is, and so can be made for all visits before the loop starts.
#include "ir/laws/missing.h"
#include "ir/scans/plan.h"

// A bound that moves with the state is left to the density. A floor of zero is still worth having.
// False if nothing can be drawn without the bound.
static bool widen_support(Arena *arena, const IrRanges *ranges, ScanPlan *plan,
                          IrSupport *support) {
    if (scan_follows_state(plan, support->lower)) {
        bool has_floor = ir_range_is_above(ir_range(ranges, support->lower), 0, false);
        support->lower =
            has_floor ? ir_convert(arena, ir_integer(arena, 0), support->lower->element) : NULL;
    }
    if (scan_follows_state(plan, support->upper)) {
        support->upper = NULL;
    }
    if (support->kind == SUPPORT_COMPOSITION) {
        return support->upper != NULL;
    }
    return support->kind != SUPPORT_COUNT || support->lower != NULL || support->upper != NULL;
}

static IrStandIn draw_freely(IrBuilder *builder, const IrProfile *profile, const IrRanges *ranges,
                             IrStatement site) {
    if (profile->law_style == LAWS_AS_SCORES) {
        site.law = NULL;
        ir_emit(builder, site);
        return (IrStandIn){0};
    }
    diagnose_warning(builder->diagnostics, site.span, "no-forward-draws",
                     "%s cannot draw `%s` step by step, so the output draws all of it from another "
                     "family and corrects the density; fitting is right, but draws from the prior "
                     "are not",
                     profile->name, site.label);
    site.law = ir_law(builder->arena, site.law->family, (IrExpressions){0});
    return ir_stand_in(builder, profile, ranges, &site);
}

static void free_latent(IrBuilder *builder, const IrProfile *profile, const IrRanges *ranges,
                        ScanPlan *plan, const IrStatement *site) {
    if (!ir_can_score_latent(builder, profile, site)) {
        return;
    }
    IrStatement widened = *site;
    if (!widen_support(builder->arena, ranges, plan, &widened.support)) {
        ir_refuse(builder, "sample:stand-in",
                  "%s draws all of `%s` before its scan, but the values that it can take depend on "
                  "the state; give it fixed bounds, or choose another target",
                  profile->name, site->label);
        ir_emit(builder, *site);
        return;
    }
    IrStandIn drawn = draw_freely(builder, profile, ranges, widened);
    const IrExpression *point = ir_view(builder, site->variable, site->indices);
    ir_score_latent(builder, site, drawn,
                    ir_measure(builder->arena, MEASURE_LOG_DENSITY, site->law, point));
}

IrBlock scan_free_latents(IrBuilder *builder, const IrProfile *profile, const IrRanges *ranges,
                          ScanPlan *plan) {
    IrBlock body = {0};
    IrOuterBlock outer = ir_enter_body(builder, &body);
    for (size_t i = 0; i < plan->scan->body.count; i++) {
        const IrStatement *statement = &plan->scan->body.items[i];
        builder->span = statement->span;
        builder->subject = statement->label;
        if (statement->kind == IR_SAMPLE && plan->places[i] == PLACE_LOOP) {
            free_latent(builder, profile, ranges, plan, statement);
        } else {
            ir_emit(builder, *statement);
        }
    }
    ir_leave_body(builder, outer);
    return body;
}
