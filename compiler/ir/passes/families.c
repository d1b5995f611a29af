// Replaces each measure and site that the target lacks by what the catalogue says of it.
#include <math.h>

#include "ir/laws/measure.h"
#include "ir/laws/missing.h"
#include "ir/pass.h"

typedef struct {
    IrPass pass;
    const IrProfile *profile;
    IrRanges ranges;
    Map defined_laws;
    bool *is_read; // by variable id: some statement so far reads it
    bool expanded;
} Expansion;

// Natively if the target can.
static const IrExpression *measure_of(Expansion *expansion, IrMeasurement measurement) {
    IrBuilder *builder = expansion->pass.builder;
    const Family *family = measurement.law->family;
    if (expansion->profile->has_family(family, measurement.measure)) {
        return ir_measure(builder->arena, measurement.measure, measurement.law, measurement.point);
    }
    if (ir_measure_formula(family, measurement.measure) == NULL) {
        ir_refuse(builder, "cumulative-distribution",
                  "%s has no cumulative distribution for %s, so `%s` cannot be censored or "
                  "truncated; write its term as a `score`",
                  expansion->profile->name, family->name, builder->subject);
        return ir_real(builder->arena, NAN);
    }
    expansion->expanded = true;
    return ir_write_measure(builder, &expansion->ranges, measurement);
}

static const IrExpression *rewrite(IrPass *pass, const IrExpression *expression) {
    expression = ir_rewrite_operands(pass, expression);
    if (expression->kind != IR_MEASURE) {
        return expression;
    }
    const IrExpression *const *operands = expression->operands.items;
    return measure_of((Expansion *)pass,
                      (IrMeasurement){expression->measure, operands[0], operands[1], false});
}

static void score_observation(Expansion *expansion, const IrStatement *site) {
    IrBuilder *builder = expansion->pass.builder;
    ir_bind(builder, site->indices);
    const IrExpression *density =
        measure_of(expansion, (IrMeasurement){MEASURE_LOG_DENSITY, site->law, site->value, false});
    ir_unbind(builder, site->indices);
    ir_emit(builder, (IrStatement){.kind = IR_SCORE,
                                   .doc = site->doc,
                                   .indices = site->indices,
                                   .value = density,
                                   .label = site->label});
}

static IrStandIn declare_latent(Expansion *expansion, const IrStatement *site) {
    IrBuilder *builder = expansion->pass.builder;
    if (expansion->profile->law_style == LAWS_BY_STAND_IN) {
        diagnose_warning(builder->diagnostics, site->span, "no-forward-draws",
                         "%s cannot draw `%s` from %s, so the output draws it from another family "
                         "and corrects the density; fitting is right, but draws from the prior "
                         "are not",
                         expansion->profile->name, site->label, site->law->family->name);
        return ir_stand_in(builder, expansion->profile, &expansion->ranges, site);
    }
    IrStatement flat = *site;
    flat.law = NULL;
    ir_emit(builder, flat);
    return (IrStandIn){.inside = ir_boolean(builder->arena, true)};
}

bool ir_can_score_latent(IrBuilder *builder, const IrProfile *profile, const IrStatement *site) {
    if (site->law->family->atom != NULL) {
        ir_refuse(builder, "sample:atom",
                  "%s cannot sample a latent that has both point masses and a density, as `%s` "
                  "from %s does; observe it, or `marginalize` a Bernoulli that chooses between "
                  "the two",
                  profile->name, site->label, site->law->family->name);
        ir_emit(builder, *site);
    }
    return site->law->family->atom == NULL;
}

void ir_score_latent(IrBuilder *builder, const IrStatement *site, IrStandIn drawn,
                     const IrExpression *density) {
    Arena *arena = builder->arena;
    if (drawn.log_density != NULL) {
        density = IR_APPLY_TO(arena, SUBTRACT, density, drawn.log_density);
    }
    if (drawn.inside != NULL) {
        density = IR_APPLY_TO(arena, SELECT, drawn.inside, density, ir_real(arena, -INFINITY));
    }
    // No name in the source ends so, nor does the label of a repeated site.
    ir_emit(builder, (IrStatement){.kind = IR_SCORE,
                                   .indices = site->indices,
                                   .value = density,
                                   .label = text_format(arena, "%s@prior", site->label)});
}

static void score_latent(Expansion *expansion, const IrStatement *site) {
    IrBuilder *builder = expansion->pass.builder;
    if (!ir_can_score_latent(builder, expansion->profile, site)) {
        return;
    }
    IrStandIn drawn = declare_latent(expansion, site);
    ir_bind(builder, site->indices);
    const IrExpression *point = ir_view(builder, site->variable, site->indices);
    const IrExpression *density = measure_of(
        expansion, (IrMeasurement){MEASURE_LOG_DENSITY, site->law, point, drawn.inside != NULL});
    ir_unbind(builder, site->indices);
    ir_score_latent(builder, site, drawn, density);
}

static QiecShape event_of(Arena *arena, const IrStatement *site) {
    return site->kind == IR_OBSERVE ? ir_indices_shape(arena, ir_array_indices(site->value))
                                    : ir_trailing_shape(site);
}

// Sees each statement in turn, and says whether it is an observation that cannot be a node.
static bool breaks_graph(Expansion *expansion, const IrStatement *statement) {
    bool breaks = false;
    if (statement->kind == IR_OBSERVE) {
        ir_walk(statement->law, ir_mark_read, expansion->is_read);
        const IrVariable *seen = ir_observed_input(expansion->pass.builder->arena, statement);
        breaks = seen == NULL || expansion->is_read[seen->id];
    }
    ir_mark_reads(statement, expansion->is_read);
    return breaks;
}

static void warn_of_atoms(IrBuilder *builder, const IrProfile *profile, const IrStatement *site) {
    if (site->kind == IR_SAMPLE && site->law->family->atom != NULL) {
        diagnose_warning(builder->diagnostics, site->span, "latent-with-atoms",
                         "`%s` has point masses beside its density, which a gradient-based "
                         "sampler in %s never visits; fit it with one that draws from the prior",
                         site->label, profile->name);
    }
}

static void replace(IrPass *pass, IrStatement *statement) {
    Expansion *expansion = (Expansion *)pass;
    IrBuilder *builder = pass->builder;
    const IrProfile *profile = expansion->profile;
    bool must_score = profile->observes_inputs_only && breaks_graph(expansion, statement);
    ir_rewrite_statement(pass, statement);
    if (must_score) {
        expansion->expanded = true;
        score_observation(expansion, statement);
    } else if (statement->defined != NULL) {
        warn_of_atoms(builder, profile, statement);
        ir_emit(builder, *statement);
    } else if (statement->law == NULL || statement->kind == IR_DRAW ||
               ir_has_site(profile, statement, &expansion->ranges)) {
        ir_emit(builder, *statement);
    } else if (profile->law_style == LAWS_ONE_BY_ONE || profile->law_style == LAWS_OVER_ROWS) {
        warn_of_atoms(builder, profile, statement);
        statement->defined = ir_define_law(builder, profile, &expansion->defined_laws,
                                           statement->law, event_of(builder->arena, statement));
        ir_emit(builder, *statement);
    } else {
        expansion->expanded = true;
        (statement->kind == IR_SAMPLE ? score_latent : score_observation)(expansion, statement);
    }
}

bool ir_has_site(const IrProfile *profile, const IrStatement *site, const IrRanges *ranges) {
    return profile->has_site != NULL ? profile->has_site(site, ranges)
                                     : profile->has_family(site->law->family, MEASURE_LOG_DENSITY);
}

bool ir_expand_families(IrBuilder *builder, const IrProfile *profile) {
    Expansion expansion = {.pass = {builder, rewrite, replace},
                           .profile = profile,
                           .ranges = ir_ranges_find(builder->arena, builder->model),
                           .is_read =
                               ARENA_ARRAY(builder->arena, bool, builder->model->variable_count)};
    ir_pass_run(&expansion.pass);
    return expansion.expanded;
}
