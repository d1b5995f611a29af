// The PyMC target.
#include "renderers/pymc/renderer.h"
#include "renderers/target.h"

extern const char EMBEDDED_PYMC_PROBE_PY[];

static bool has_primitive(Primitive primitive) {
    return array_has_primitive(&PYMC_SPELLINGS, primitive);
}

// Most of PyMC's distribution functions underflow in the tails.
static bool has_family(const Family *family, IrMeasure measure) {
    return measure == MEASURE_LOG_DENSITY && python_family(&PYMC_DIALECT, family) != NULL;
}

static bool is_reserved(const char *name) {
    return python_is_reserved(&PYMC_DIALECT, "_noise model pm pt transforms", name);
}

static Draws render(Buffer *out, const IrModel *model, Diagnostics *diagnostics) {
    (void)diagnostics;
    return python_render(out, &PYMC_DIALECT, &(PymcState){0}, model);
}

static const Probe PROBE = {
    .runtime = &PYTHON_TOOL,
    .script = EMBEDDED_PYMC_PROBE_PY,
    .jobs_per_start = 50,
    .job_bytes = 16000,
    .sites_by_label = true,
    .gradient = GRADIENT_CONSTRAINED,
    .draws = true,
};

const Target PYMC_TARGET = {
    .name = "pymc",
    .extension = "py",
    .stem_is_identifier = true,
    .reserved_stems = PYTHON_RESERVED_STEMS " arviz numba pandas pymc pytensor rich xarray",
    .profile = {.name = "PyMC",
                .index_base = 0,
                .discrete_latents = true,
                .defines_paths = true,
                .sites_share_names = true,
                .predicts_from_sites = true,
                .law_style = LAWS_OVER_ROWS,
                .call_style = CALLS_UNROLLED,
                .has_primitive = has_primitive,
                .has_family = has_family,
                .is_reserved = is_reserved,
                .is_reserved_label = draws_reserve},
    .render = render,
    .is_read_by_arviz = true,
    .checker = &PYTHON_CHECKER,
    .probe = &PROBE,
    .data = {.print = data_json},
};
