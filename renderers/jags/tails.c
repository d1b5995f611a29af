// JAGS gives a distribution function only as a probability, which underflows in a tail. So below
// 1e-6 its log is taken from a continued fraction, which converges fast so far from the bulk. That
// is a few dozen nodes, where the catalogue's quadrature would be thousands.
#include "renderers/jags/tails.h"

#include <math.h>

#include "renderers/common/graph/printer.h"

// Patterns over the shapes $1 and $2, which are the same for a gamma function, and the point $3.
typedef struct {
    const char *is_edge, *at_edge; // where the runtime's function is not defined, and the log there
    const char *chance;
    const char *excess; // what rounding added to a chance close to 1
    const char *is_far; // whether the fraction converges in time
    const char *far_point;
    // The chance is exp(front) over the first level. $4 counts the levels, and $5 is the next.
    const char *front, *level;
} Tail;

#define GAMMA_P "pgamma($3, $1, 1)"
// There is no upper tail as such, but an F variable with infinite first degrees is 1 / gamma.
#define GAMMA_Q "pf(%1 / %3, infinity, 2 * %1)"
#define GAMMA_EDGE "%3 == 0 || %3 == infinity"
#define GAMMA_FRONT "logdensity.gamma($3, %1 + 1, 1) + log($1)"

static const Tail LOWER_GAMMA = {
    .is_edge = GAMMA_EDGE,
    .at_edge = "log(%3 > 0)",
    .chance = GAMMA_P,
    .excess = GAMMA_P " - 1 + " GAMMA_Q,
    .is_far = "%3 < %1 / 2 + max(%1 / 2 - 2, 0)",
    .far_point = "%1 / 2",
    .front = GAMMA_FRONT,
    .level = "%1 - %3 + ($4 - 1) + $4 * %3 / $5",
};

static const Tail UPPER_GAMMA = {
    .is_edge = GAMMA_EDGE,
    .at_edge = "log(%3 == 0)",
    .chance = GAMMA_Q,
    .excess = GAMMA_Q " - 1 + " GAMMA_P,
    .is_far = "%3 > %1 + 4",
    .far_point = "2 * %1 + 4",
    .front = GAMMA_FRONT,
    .level = "%3 - %1 + 2 * $4 - 1 - $4 * ($4 - %1) / $5",
};

static const Tail BETA = {
    .is_edge = "%1 == 0 || %2 == 0 || %3 == 0 || %3 == 1",
    .at_edge = "log(%1 == 0 || %2 != 0 && %3 == 1)",
    .chance = "pbeta($3, $1, $2)",
    .excess = "(%3 >= 0.5) * (pbeta($3, $1, $2) - 1 + pbeta(1 - %3, $2, $1))",
    .is_far = "%3 * (%1 + %2 + 4) < %1",
    .far_point = "%1 / (%1 + %2 + 4)",
    .front = "logdensity.beta($3, $1, $2) + log($3) + log(1 - %3) - log($1)",
    .level = "1 - (%1 + ($4 - 1)) * (%1 + %2 + ($4 - 1)) * %3 / (%1 + 2 * ($4 - 1)) / "
             "(%1 + 2 * $4 - 1 + $4 * (%2 - $4) * %3 / (%1 + 2 * $4) / $5)",
};

static const Tail *const TAILS[PRIMITIVE_COUNT] = {
    [PRIMITIVE_LOG_GAMMA_P] = &LOWER_GAMMA,
    [PRIMITIVE_LOG_GAMMA_Q] = &UPPER_GAMMA,
    [PRIMITIVE_LOG_BETA_INC] = &BETA,
};

enum { FIRST, SECOND, POINT, LEVEL, NEXT, SLOT_COUNT };

bool jags_is_tail(Primitive primitive) {
    return TAILS[primitive] != NULL;
}

static Code held(Graph *graph, const char *role, const char *pattern, const Code *slots) {
    return graph_hold(graph, role, code_fill(graph->arena, pattern, slots));
}

static Code chosen(Graph *graph, const char *role, Code test, Code first, Code second) {
    return graph_hold(graph, role, GRAPH_APPLY(graph, SELECT, test, first, second));
}

// Evaluated from its sixteenth level up.
static Code fraction(Graph *graph, const Tail *tail, Code *slots) {
    GraphNode levels = graph_new_node(graph, "levels");
    slots[LEVEL] = code_atom(graph_enter_range(graph, "1:16"));
    slots[NEXT] = graph_at(graph, levels, graph_next(graph, slots[LEVEL].text));
    graph_define(graph, graph_at(graph, levels, slots[LEVEL].text),
                 code_fill(graph->arena, tail->level, slots));
    graph_leave(graph, 1);
    graph_define(graph, graph_at(graph, levels, "17"), graph_number(graph, INFINITY));
    return graph_at(graph, levels, "1");
}

Code jags_tail(Graph *graph, Primitive primitive, bool on_reals, const Code *operands) {
    (void)on_reals;
    if (!jags_is_tail(primitive)) {
        return (Code){0};
    }
    Arena *arena = graph->arena;
    bool is_beta = primitive == PRIMITIVE_LOG_BETA_INC;
    const Tail *tail = TAILS[primitive];
    Code slots[SLOT_COUNT] = {graph_repeatable(graph, operands[0])};
    slots[SECOND] = is_beta ? graph_repeatable(graph, operands[1]) : slots[FIRST];
    slots[POINT] = graph_repeatable(graph, operands[is_beta ? 2 : 1]);
    Code is_edge = held(graph, "edge", tail->is_edge, slots);
    Code at_edge = code_fill(arena, tail->at_edge, slots);
    for (size_t i = is_beta ? FIRST : POINT; i <= POINT; i++) {
        slots[i] = chosen(graph, "inner", is_edge, code_atom("0.5"), slots[i]);
    }
    Code chance = held(graph, "chance", tail->chance, slots);
    Code near = CODE_FILL(arena, "log($1) - %2", chance, code_fill(arena, tail->excess, slots));
    Code is_far = graph_hold(
        graph, "far",
        CODE_FILL(arena, "$1 < 1e-6 && $2", chance, code_fill(arena, tail->is_far, slots)));
    slots[POINT] =
        chosen(graph, "point", is_far, slots[POINT], code_fill(arena, tail->far_point, slots));
    Code far = CODE_FILL(arena, "$1 - log($2)", code_fill(arena, tail->front, slots),
                         fraction(graph, tail, slots));
    return GRAPH_APPLY(graph, SELECT, is_edge, at_edge, chosen(graph, "tail", is_far, far, near));
}
