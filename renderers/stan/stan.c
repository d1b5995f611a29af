// The Stan target.
#include "renderers/target.h"

static bool has_primitive(Primitive primitive) {
    return primitive_info(primitive)->definition == NULL;
}

static bool has_family(const Family *family, IrMeasure measure) {
    return measure == MEASURE_LOG_DENSITY && text_equal(family->name, "Normal");
}

static bool is_reserved(const char *name) {
    return text_ends_with(name, "__");
}

static void render(Buffer *out, const IrModel *model, Diagnostics *diagnostics) {
    (void)out;
    diagnose_error(diagnostics, model->span, "not-supported-yet", "Stan is not supported yet");
}

const Target STAN_TARGET = {
    .name = "stan",
    .extension = "stan",
    .stem_is_identifier = true,
    .profile = {.name = "Stan",
                .index_base = 1,
                .has_primitive = has_primitive,
                .has_family = has_family,
                .is_reserved = is_reserved},
    .render = render,
};
