// The Stan target. printer.h says how the renderer works.
#include "renderers/target.h"

#include "renderers/stan/family.h"
#include "renderers/stan/printer.h"

static bool has_primitive(Primitive primitive) {
    return stan_has_entrywise(primitive) || stan_has_transform(primitive) ||
           primitive_info(primitive)->form == FORM_REDUCTION;
}

static bool has_family(const Family *family, IrMeasure measure) {
    const StanFamily *row = stan_family(family);
    return row != NULL && (measure == MEASURE_LOG_DENSITY || row->lower_tail != NULL);
}

const Target STAN_TARGET = {
    .name = "stan",
    .extension = "stan",
    .stem_is_identifier = true,
    .profile = {.name = "Stan",
                .index_base = 1,
                .call_style = CALLS_NATIVE,
                .takes_logits = true,
                .precomputes_data = true,
                .sums_densities = true,
                .choice_style = CHOICES_BRANCH,
                .regression = stan_regression,
                .has_primitive = has_primitive,
                .joins_log_lik = true,
                .has_family = has_family,
                .has_draw = stan_has_draw,
                .is_reserved = stan_is_reserved,
                .is_reserved_function = stan_is_reserved_function},
    .render = stan_render,
    .is_read_by_arviz = true,
    .checker = &STAN_CHECKER,
    .probe = &STAN_PROBE,
    .data = {.print = data_json_with_extents,
             .takes_placeholders = true,
             .has_short_integers = true},
};
