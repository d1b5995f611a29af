#include "ir/route.h"

void ir_record_routes(Arena *arena, IrModel *model, const CallGraph *graph) {
    for (size_t i = 1; i < graph->nodes.count; i++) {
        const CallNode *node = graph->nodes.items[i];
        IrRoute route = {node->chain.name, .caller = node->caller};
        VECTOR_EACH (span, &node->spans) {
            VECTOR_PUSH(arena, &route.terms, *span);
        }
        VECTOR_PUSH(arena, &model->routes, route);
    }
}

static const char *key_of(Arena *arena, Span span) {
    return text_format(arena, "%u %u", (unsigned)span.start, (unsigned)span.end);
}

// From the place of each inlined term to the first chain that reaches it.
static Map chains_by_place(Arena *arena, const IrModel *model) {
    Map chains_by_key = {0};
    CallChain *chains = ARENA_ARRAY(arena, CallChain, model->routes.count + 1);
    chains[0].name = model->name;
    for (size_t i = model->routes.count; i > 0; i--) {
        const IrRoute *route = &model->routes.items[i - 1];
        chains[i] = (CallChain){route->name, &chains[route->caller < i ? route->caller : 0]};
        VECTOR_EACH (span, &route->terms) {
            map_put(arena, &chains_by_key, key_of(arena, *span), &chains[i]);
        }
    }
    return chains_by_key;
}

void ir_trace_refusals(const IrModel *model, Diagnostics *diagnostics, size_t first) {
    Arena *arena = diagnostics->arena;
    Map chains = chains_by_place(arena, model);
    for (size_t i = first; i < diagnostics->list.count; i++) {
        Diagnostic *diagnostic = &diagnostics->list.items[i];
        if (text_starts_with(diagnostic->code, "qiec:capability:")) {
            const CallChain *chain = map_get(&chains, key_of(arena, diagnostic->span));
            diagnostic->message =
                text_format(arena, "%s%s", diagnostic->message, call_chain_text(arena, chain));
        }
    }
}
