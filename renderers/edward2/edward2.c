// The Edward2 target.
#include "renderers/edward2/renderer.h"
#include "renderers/target.h"

extern const char EMBEDDED_EDWARD2_PROBE_PY[];

static bool has_primitive(Primitive primitive) {
    return array_has_primitive(&EDWARD2_SPELLINGS, primitive);
}

// Most of TensorFlow Probability's distribution functions underflow in the tails.
static bool has_family(const Family *family, IrMeasure measure) {
    return measure == MEASURE_LOG_DENSITY && python_family(&EDWARD2_DIALECT, family) != NULL;
}

static bool is_reserved(const char *name) {
    return python_is_reserved(&EDWARD2_DIALECT, "_noise ed tf tfb tfd", name);
}

static Draws render(Buffer *out, const IrModel *model, Diagnostics *diagnostics) {
    (void)diagnostics;
    return python_render(out, &EDWARD2_DIALECT, NULL, model);
}

// Edward2 cannot be imported beside a recent SciPy, which the other Python targets need.
static const Tool RUNTIME = {
    .setting = "QVRBUILD_EDWARD2_PYTHON",
    .name = "python3",
    .remedy = "install Python 3",
};

static const Probe PROBE = {
    .runtime = &RUNTIME,
    .script = EMBEDDED_EDWARD2_PROBE_PY,
    .jobs_per_start = 200,
    .job_bytes = 8000,
    .sites_by_label = true,
    .gradient = GRADIENT_CONSTRAINED,
    .draws = true,
};

const Target EDWARD2_TARGET = {
    .name = "edward2",
    .extension = "py",
    .stem_is_identifier = true,
    .reserved_stems = PYTHON_RESERVED_STEMS
    " absl edward2 google keras tensorflow tensorflow_probability tf_keras tree",
    .profile = {.name = "Edward2",
                .index_base = 0,
                .discrete_latents = true,
                .defines_paths = true,
                .sites_share_names = true,
                .predicts_from_sites = true,
                .law_style = LAWS_OVER_ROWS,
                .call_style = CALLS_NATIVE,
                .takes_logits = true,
                .has_primitive = has_primitive,
                .has_family = has_family,
                .is_reserved = is_reserved,
                .is_reserved_label = edward2_is_reserved_label},
    .render = render,
    .is_read_by_arviz = true,
    .checker = &PYTHON_CHECKER,
    .probe = &PROBE,
    .data = {.print = data_json},
};
