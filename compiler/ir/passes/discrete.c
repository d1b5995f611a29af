// Refuses the latents that a gradient-based target cannot hold.
#include <string.h>

#include "ir/pass.h"

// The `z` of `theta$z` or `z@1`, as its own step spells it.
static const char *written_name(Arena *arena, const char *label) {
    const char *prefix_end = strrchr(label, '$');
    const char *name = prefix_end != NULL ? prefix_end + 1 : label;
    return text_copy(arena, name, strcspn(name, "@"));
}

static const char *remedy(Arena *arena, const IrStatement *sample) {
    const char *family = sample->law->family->name;
    if (text_among(family, "Bernoulli Categorical")) {
        return text_format(arena,
                           "sum it out with `marginalize %s <- %s(...)`, with the steps that read "
                           "it indented below",
                           written_name(arena, sample->label), family);
    }
    return "observe it, or sum over its possible values with `marginalize` and a Categorical prior";
}

void ir_refuse_discrete_latents(IrBuilder *builder, const IrProfile *profile) {
    IrStatements all = ir_all_statements(builder->arena, &builder->model->body);
    VECTOR_EACH (each, &all) {
        const IrStatement *statement = *each;
        if (statement->kind == IR_SAMPLE && statement->variable->element != ELEMENT_REAL) {
            builder->span = statement->span;
            ir_refuse(builder, "sample:discrete-latent",
                      "%s samples only real latents, but `%s` is drawn from %s; %s", profile->name,
                      statement->label, statement->law->family->name,
                      remedy(builder->arena, statement));
        }
    }
}
