// The Pyro target.
#include "renderers/pyro/pyro.h"

#include "renderers/target.h"

extern const char EMBEDDED_PYRO_PROBE_PY[];

static const PlatedLibrary LIBRARY = {
    .module = "pyro",
    .drawn_int = "$1.long()",
    .log_indicator = "torch.where($1, 0.0, -torch.inf)",
    .positive_definite = "_positive_definite()",
    .reenters_plates = true,
    .fixes_supports = true,
    .lenient = "_Lenient($1$2)",
};

static bool has_primitive(Primitive primitive) {
    return array_has_primitive(&PYRO_SPELLINGS, primitive);
}

// PyTorch's distribution functions are not logs, and underflow in the tails.
static bool has_family(const Family *family, IrMeasure measure) {
    return measure == MEASURE_LOG_DENSITY && python_family(&PYRO_DIALECT, family) != NULL;
}

// The last three could not be passed by keyword through Pyro's handlers.
static bool is_reserved(const char *name) {
    return python_is_reserved(
        &PYRO_DIALECT, "_noise constraints dist functional pyro torch context fn self", name);
}

static Draws render(Buffer *out, const IrModel *model, Diagnostics *diagnostics) {
    (void)diagnostics;
    Plated plated = {.library = &LIBRARY,
                     .hides_enumeration = !pyro_can_enumerate(out->arena, model)};
    return python_render(out, &PYRO_DIALECT, &plated, model);
}

static const Probe PROBE = {
    .runtime = &PYTHON_TOOL,
    .script = EMBEDDED_PYRO_PROBE_PY,
    .jobs_per_start = 200,
    .job_bytes = 20000,
    .sites_by_label = true,
    .gradient = GRADIENT_CONSTRAINED,
    .draws = true,
};

const Target PYRO_TARGET = {
    .name = "pyro",
    .extension = "py",
    .stem_is_identifier = true,
    .reserved_stems = PYTHON_RESERVED_STEMS " opt_einsum pyro sympy torch",
    .profile = {.name = "Pyro",
                .index_base = 0,
                .discrete_latents = true,
                .defines_paths = true,
                .sites_share_names = true,
                .predicts_from_sites = true,
                .law_style = LAWS_OVER_ROWS,
                .call_style = CALLS_NATIVE,
                .has_primitive = has_primitive,
                .has_family = has_family,
                .is_reserved = is_reserved},
    .render = render,
    .is_read_by_arviz = true,
    .checker = &PYTHON_CHECKER,
    .probe = &PROBE,
    .data = {.print = data_json},
};
