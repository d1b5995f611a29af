// The JAGS target. renderers/common/graph/ prints it.
#include "renderers/common/graph/graph.h"
#include "renderers/jags/tails.h"
#include "renderers/target.h"

static const ScalarOperation OPERATIONS[PRIMITIVE_COUNT] = {
    [PRIMITIVE_QUOTIENT] = SCALAR_PATTERN("trunc(%1 / %2)"),
    [PRIMITIVE_REMAINDER] = SCALAR_PATTERN("%1 - %2 * trunc(%1 / %2)"),
    [PRIMITIVE_LESS] = SCALAR_INFIX("<", COMPARISON),
    [PRIMITIVE_LESS_EQUAL] = SCALAR_INFIX("<=", COMPARISON),
    [PRIMITIVE_GREATER] = SCALAR_INFIX(">", COMPARISON),
    [PRIMITIVE_GREATER_EQUAL] = SCALAR_INFIX(">=", COMPARISON),
    [PRIMITIVE_EQUAL] = SCALAR_INFIX("==", COMPARISON),
    [PRIMITIVE_NOT_EQUAL] = SCALAR_INFIX("!=", COMPARISON),
    [PRIMITIVE_AND] = SCALAR_INFIX("&&", AND),
    [PRIMITIVE_OR] = SCALAR_INFIX("||", OR),
    [PRIMITIVE_SELECT] = SCALAR_PATTERN("ifelse($1, $2, $3)"),
    [PRIMITIVE_INT] = SCALAR_PATTERN("trunc($1)"),
    [PRIMITIVE_TRUNC] = SCALAR_PATTERN("trunc($1)"),
    [PRIMITIVE_FLOOR] = SCALAR_PATTERN("trunc($1) - (trunc($1) > %1)"),
    [PRIMITIVE_CEIL] = SCALAR_PATTERN("trunc($1) + (trunc($1) < %1)"),
};

static const GraphDialect DIALECT = {.operations = OPERATIONS, .apply = jags_tail};

static bool has_primitive(Primitive primitive) {
    return graph_has_primitive(&DIALECT, primitive) || jags_is_tail(primitive);
}

static bool has_draw(const Family *family) {
    return graph_has_draw(&DIALECT, family);
}

static bool has_site(const IrStatement *site, const IrRanges *ranges) {
    return graph_has_site(&DIALECT, site, ranges);
}

// Functions and distributions are known by the parenthesis after them, so their names are free.
static bool is_reserved(const char *name) {
    return name[0] == '_' || text_among(name, "in var data model deviance infinity");
}

static Draws render(Buffer *out, const IrModel *model, Diagnostics *diagnostics) {
    (void)diagnostics;
    return graph_render(out, model, &DIALECT);
}

static const char *data(Arena *arena, const ProbeJob *job) {
    return graph_data(arena, &DIALECT, GRAPH_R_DUMP, job);
}

static const char *describe(Arena *arena, const ProbeJob *job) {
    return graph_describe(arena, &DIALECT, GRAPH_R_DUMP, job);
}

const Target JAGS_TARGET = {
    .name = "jags",
    .extension = "jags",
    .profile = {.name = "JAGS",
                .index_base = 1,
                .discrete_latents = true,
                .draws_in_loops = true,
                .law_style = LAWS_BY_STAND_IN,
                .observes_inputs_only = true,
                .scores_are_bounded = true,
                .has_primitive = has_primitive,
                .has_family = graph_has_density,
                .has_site = has_site,
                .has_draw = has_draw,
                .is_reserved = is_reserved},
    .render = render,
    .checker = &(const Checker){GRAPH_CHECKER, .describe_data = data},
    .probe = &(const Probe){GRAPH_PROBE, .describe = describe},
    .data = {.print = data},
};
