// The NumPyro target.
#include "renderers/numpyro/numpyro.h"

#include "renderers/target.h"

extern const char EMBEDDED_NUMPYRO_PROBE_PY[];

static const PlatedLibrary LIBRARY = {
    .module = "numpyro",
    .drawn_int = "$1",
    .log_indicator = "jnp.where($1, 0.0, -jnp.inf)",
    .positive_definite = "constraints.positive_definite",
    .stackable = "_PerVisit($1, $2)",
    // Each gives its parameters one rank, and has a fixed support.
    .stacking_families = "Normal Laplace Logistic Gumbel LogNormal HalfNormal Exponential Gamma "
                         "Beta Bernoulli Poisson",
};

static bool has_primitive(Primitive primitive) {
    return array_has_primitive(&NUMPYRO_SPELLINGS, primitive);
}

// NumPyro's distribution functions are not logs, and underflow in the tails.
static bool has_family(const Family *family, IrMeasure measure) {
    return measure == MEASURE_LOG_DENSITY && python_family(&NUMPYRO_DIALECT, family) != NULL;
}

// The last four could not be passed by keyword through MCMC.run.
static bool is_reserved(const char *name) {
    return python_is_reserved(&NUMPYRO_DIALECT,
                              "_noise constraints control_flow dist jax jnp numpyro special "
                              "extra_fields init_params rng_key self",
                              name);
}

static Draws render(Buffer *out, const IrModel *model, Diagnostics *diagnostics) {
    (void)diagnostics;
    return python_render(out, &NUMPYRO_DIALECT, &(Plated){.library = &LIBRARY}, model);
}

static const Probe PROBE = {
    .runtime = &PYTHON_TOOL,
    .script = EMBEDDED_NUMPYRO_PROBE_PY,
    .jobs_per_start = 50,
    .job_bytes = 4000,
    .sites_by_label = true,
    .gradient = GRADIENT_CONSTRAINED,
    .draws = true,
};

const Target NUMPYRO_TARGET = {
    .name = "numpyro",
    .extension = "py",
    .stem_is_identifier = true,
    .reserved_stems = PYTHON_RESERVED_STEMS " jax jaxlib numpyro",
    .profile = {.name = "NumPyro",
                .index_base = 0,
                .discrete_latents = true,
                .draws_in_loops = true,
                .only_outer_loops_draw = true,
                .sites_share_names = true,
                .predicts_from_sites = true,
                .law_style = LAWS_OVER_ROWS,
                .call_style = CALLS_UNROLLED,
                .takes_logits = true,
                .choice_style = CHOICES_FOLDED,
                .has_primitive = has_primitive,
                .has_family = has_family,
                .is_reserved = is_reserved},
    .render = render,
    .is_read_by_arviz = true,
    .checker = &PYTHON_CHECKER,
    .probe = &PROBE,
    .data = {.print = data_json},
};
