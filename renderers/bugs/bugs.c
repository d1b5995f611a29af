// The BUGS target: the part of the OpenBUGS manual's language that JAGS reads alike.
// renderers/common/graph/ prints it.
//
// There are no comparisons or choices, only `step` and arithmetic on 0 and 1. A choice multiplies
// the arm that is not taken by zero, so infinity is stood in for by 1e300.
#include <math.h>

#include "renderers/common/graph/printer.h"
#include "renderers/target.h"

// `trunc` is documented to round down, and in JAGS rounds toward zero, so it never gets a negative.
static const ScalarOperation OPERATIONS[PRIMITIVE_COUNT] = {
    [PRIMITIVE_QUOTIENT] = SCALAR_PATTERN("(2 * step(%1 / %2) - 1) * trunc(abs(%1 / %2))"),
    [PRIMITIVE_REMAINDER] =
        SCALAR_PATTERN("%1 - (2 * step($1) - 1) * abs($2) * trunc(abs(%1 / %2))"),
    [PRIMITIVE_AND] = SCALAR_INFIX("*", PRODUCT),
    [PRIMITIVE_OR] = SCALAR_PATTERN("max($1, $2)"),
    [PRIMITIVE_INT] = SCALAR_PATTERN("(2 * step($1) - 1) * trunc(abs($1))"),
    [PRIMITIVE_FLOOR] = SCALAR_PATTERN("round($1) - (1 - step(%1 - round($1)))"),
    [PRIMITIVE_CEIL] = SCALAR_PATTERN("round($1) + (1 - step(round($1) - %1))"),
};

static bool is_zero(Code code) {
    return text_equal(code.text, "0");
}

static Code complement(Arena *arena, Code truth) {
    return code_infix(arena, code_atom("1"), "-", BINDS_SUM, truth);
}

static Code at_least(Arena *arena, Code left, Code right) {
    if (is_zero(left) || is_zero(right)) {
        return CODE_CALL(arena, "step", is_zero(right) ? left : code_prefix(arena, "-", right));
    }
    bool is_negative = right.binding == BINDS_PREFIX;
    return CODE_CALL(arena, "step",
                     code_infix(arena, left, is_negative ? "+" : "-", BINDS_SUM,
                                is_negative ? code_atom(right.text + 1) : right));
}

// `equals` allows for rounding, which only whole numbers can afford.
static Code equal(Arena *arena, bool on_reals, const Code *operands) {
    if (!on_reals) {
        return code_call(arena, "equals", operands, 2);
    }
    return is_zero(operands[1]) ? code_fill(arena, "step(-abs($1))", operands)
                                : code_fill(arena, "step(-abs(%1 - %2))", operands);
}

static Code masked(Arena *arena, Code truth, Code value) {
    return text_equal(value.text, "1") ? truth
                                       : code_infix(arena, truth, "*", BINDS_PRODUCT, value);
}

static Code choice(Graph *graph, const Code *operands) {
    Arena *arena = graph->arena;
    Code test = graph_repeatable(graph, operands[0]);
    Code first = masked(arena, test, operands[1]);
    Code second = masked(arena, complement(arena, test), operands[2]);
    return is_zero(operands[2])   ? first
           : is_zero(operands[1]) ? second
                                  : code_infix(arena, first, "+", BINDS_SUM, second);
}

static Code apply(Graph *graph, Primitive primitive, bool on_reals, const Code *operands) {
    Arena *arena = graph->arena;
    if (primitive == PRIMITIVE_GREATER_EQUAL || primitive == PRIMITIVE_LESS) {
        Code test = at_least(arena, operands[0], operands[1]);
        return primitive == PRIMITIVE_LESS ? complement(arena, test) : test;
    }
    if (primitive == PRIMITIVE_LESS_EQUAL || primitive == PRIMITIVE_GREATER) {
        Code test = at_least(arena, operands[1], operands[0]);
        return primitive == PRIMITIVE_GREATER ? complement(arena, test) : test;
    }
    if (primitive == PRIMITIVE_EQUAL || primitive == PRIMITIVE_NOT_EQUAL) {
        Code test = equal(arena, on_reals, operands);
        return primitive == PRIMITIVE_NOT_EQUAL ? complement(arena, test) : test;
    }
    return primitive == PRIMITIVE_SELECT ? choice(graph, operands) : (Code){0};
}

// Arithmetic moves the stand-in for infinity, so whatever lies beyond 1e290 compares as infinite.
static const IrExpression *restate(Arena *arena, const IrExpression *application) {
    Primitive primitive = application->primitive;
    bool compares = primitive >= PRIMITIVE_LESS && primitive <= PRIMITIVE_NOT_EQUAL;
    for (size_t side = 0; compares && side < 2; side++) {
        double end = 0;
        if (!ir_is_constant(application->operands.items[side], &end) || !isinf(end)) {
            continue;
        }
        bool holds_at_end = primitive == PRIMITIVE_LESS_EQUAL || primitive == PRIMITIVE_EQUAL ||
                            primitive == PRIMITIVE_GREATER_EQUAL;
        bool is_left_less = (side == 1) == (end > 0);
        bool holds_within =
            primitive == PRIMITIVE_NOT_EQUAL ||
            (primitive != PRIMITIVE_EQUAL && is_left_less == (primitive <= PRIMITIVE_LESS_EQUAL));
        if (holds_at_end == holds_within) {
            return ir_boolean(arena, holds_within);
        }
        return ir_apply(
            arena, holds_within == (end > 0) ? PRIMITIVE_LESS_EQUAL : PRIMITIVE_GREATER_EQUAL,
            IR_LIST(application->operands.items[1 - side], ir_real(arena, copysign(1e290, end))));
    }
    return application;
}

static const GraphDialect DIALECT = {
    .is_classic = true, .operations = OPERATIONS, .apply = apply, .restate = restate};

static bool has_primitive(Primitive primitive) {
    return graph_has_primitive(&DIALECT, primitive);
}

static bool has_family(const Family *family, IrMeasure measure) {
    (void)family, (void)measure;
    return false;
}

static bool has_draw(const Family *family) {
    return graph_has_draw(&DIALECT, family);
}

static bool has_site(const IrStatement *site, const IrRanges *ranges) {
    return graph_has_site(&DIALECT, site, ranges);
}

static bool is_reserved(const char *name) {
    return name[0] == '_' || text_ends_with(name, "_") ||
           text_among(name, "for in var data model deviance infinity NA");
}

static Draws render(Buffer *out, const IrModel *model, Diagnostics *diagnostics) {
    (void)diagnostics;
    return graph_render(out, model, &DIALECT);
}

static const char **respell(Arena *arena, const IrModel *model) {
    return graph_variable_names(arena, model, &DIALECT);
}

// The `jags` program cannot read a list.
static const char *data(Arena *arena, const ProbeJob *job) {
    return graph_data(arena, &DIALECT, GRAPH_R_DUMP, job);
}

static const char *data_list(Arena *arena, const ProbeJob *job) {
    return graph_data(arena, &DIALECT, GRAPH_LIST, job);
}

static const char *describe(Arena *arena, const ProbeJob *job) {
    return graph_describe(arena, &DIALECT, GRAPH_LIST, job);
}

static double offset(const ProbeJob *job) {
    Arena scratch = {0};
    double constant = graph_interface(&scratch, job->model, &DIALECT).offset;
    arena_free(&scratch);
    return constant;
}

const Target BUGS_TARGET = {
    .name = "bugs",
    .extension = "bugs",
    .profile = {.name = "BUGS",
                .index_base = 1,
                .discrete_latents = true,
                .draws_in_loops = true,
                .law_style = LAWS_BY_STAND_IN,
                .observes_inputs_only = true,
                .scores_are_bounded = true,
                .has_primitive = has_primitive,
                .has_family = has_family,
                .has_site = has_site,
                .has_draw = has_draw,
                .is_reserved = is_reserved},
    .render = render,
    .respell = respell,
    .checker = &(const Checker){GRAPH_CHECKER, .describe_data = data},
    .probe = &(const Probe){GRAPH_PROBE, .describe = describe, .offset = offset,
                            .evidence = "run through JAGS"},
    .data = {.print = data_list},
};
