#include "ir/discharge/calls.h"

#include "ir/discharge/discharge.h"

enum { NAMES_SHOWN_AT_EACH_END = 4 };

// A node, with what the search for cycles knows of it.
typedef struct {
    CallNode node;
    size_t order;     // in which it was reached
    size_t next_term; // whose edge is yet to be followed
    bool is_placed;   // in a component
} Visit;

typedef VECTOR(Visit *) Visits;

// Gabow's search for strongly connected components, on stacks of its own.
typedef struct {
    Arena *arena;
    CallGraph graph;
    Visits path;
    Visits unplaced;
    Visits roots; // those on the path that may yet start a component
} Search;

static bool values_are_plain(QiecValues values) {
    bool are_plain = true;
    for (size_t i = 0; are_plain && i < values.count; i++) {
        const QiecValue *value = values.items[i];
        are_plain =
            value == NULL || (discharge_can_hold(value->type) && values_are_plain(value->operands));
    }
    return are_plain;
}

static bool observe_is_plain(const QiecObserve *observe) {
    const QiecObserveOptions *options = &observe->options;
    const QiecValue *const others[] = {observe->value,   options->truncate_lower,
                                       options->censor,  options->truncate_upper,
                                       options->weights, options->censor_upper};
    return values_are_plain(observe->draw.arguments) && values_are_plain(observe->via) &&
           values_are_plain((QiecValues){others, COUNT_OF(others)});
}

static bool term_is_plain(const QiecTerm *term) {
    switch (term->kind) {
    case TERM_LET:
    case TERM_SCORE:
        return values_are_plain((QiecValues){&term->value, 1});
    case TERM_SAMPLE:
        return values_are_plain(term->sample->arguments);
    case TERM_OBSERVE:
        return observe_is_plain(term->observe);
    case TERM_MARGINALIZE:
        return values_are_plain(term->marginalize->prior.arguments);
    case TERM_CALL:
        return term->call->callee->kind == COMPUTATION_PROGRAM &&
               values_are_plain(term->call->arguments);
    case TERM_SCAN:
        return values_are_plain((QiecValues){&term->scan->first, 1});
    default:
        return false;
    }
}

static void note_term(const QiecTerm *term, void *context) {
    Search *search = context;
    search->graph.is_plain = search->graph.is_plain && term_is_plain(term);
    CallNode *node = &search->path.items[search->path.count - 1]->node;
    if (term->kind >= TERM_CALL) {
        VECTOR_PUSH(search->arena, &node->terms, term);
    }
    if (node->chain.caller != NULL) {
        VECTOR_PUSH(search->arena, &node->spans, term->span);
    }
}

static void enter(Search *search, CallNode node) {
    Arena *arena = search->arena;
    CallGraph *graph = &search->graph;
    Visit *visit = ARENA_MAKE(arena, Visit, node, .order = graph->nodes.count);
    map_put(arena, node.computation != NULL ? &graph->computations : &graph->handlers,
            node.chain.name, visit);
    VECTOR_PUSH(arena, &graph->nodes, &visit->node);
    VECTOR_PUSH(arena, &search->path, visit);
    VECTOR_PUSH(arena, &search->unplaced, visit);
    VECTOR_PUSH(arena, &search->roots, visit);
    if (node.computation != NULL) {
        qiec_walk_terms(&node.computation->body, note_term, search);
        return;
    }
    qiec_walk_clauses(node.handler, note_term, search);
}

static void follow(Search *search, Visit *from, const QiecTerm *term) {
    CallNode to = {.chain.caller = &from->node.chain, .caller = from->order};
    const Visit *known;
    if (term->kind == TERM_CALL) {
        to.computation = term->call->callee;
        to.chain.name = to.computation->name;
        if (to.computation->kind == COMPUTATION_HELPER) {
            to.entered_at = from->node.entered_at.end > 0 ? from->node.entered_at : term->span;
        }
        known = map_get(&search->graph.computations, to.chain.name);
    } else {
        to.handler = term->handle->handler;
        to.chain.name = to.handler->name;
        known = map_get(&search->graph.handlers, to.chain.name);
    }
    if (known == NULL) {
        enter(search, to);
    } else if (!known->is_placed) {
        from->node.is_recursive = true;
        while (search->roots.items[search->roots.count - 1]->order > known->order) {
            search->roots.count--;
        }
    }
}

static void leave(Search *search) {
    Visit *visit = search->path.items[--search->path.count];
    if (search->roots.items[search->roots.count - 1] != visit) {
        return;
    }
    search->roots.count--;
    bool has_others = search->unplaced.items[search->unplaced.count - 1] != visit;
    while (!visit->is_placed) {
        Visit *member = search->unplaced.items[--search->unplaced.count];
        member->is_placed = true;
        member->node.is_recursive |= has_others;
    }
}

CallGraph call_graph_build(Arena *arena, const QiecComputation *entry) {
    Search search = {arena, .graph.is_plain = true};
    enter(&search, (CallNode){.chain.name = entry->name, .computation = entry});
    while (search.path.count > 0) {
        Visit *visit = search.path.items[search.path.count - 1];
        if (visit->next_term == visit->node.terms.count) {
            leave(&search);
            continue;
        }
        const QiecTerm *term = visit->node.terms.items[visit->next_term++];
        if (term->kind == TERM_CALL || term->kind == TERM_HANDLE) {
            follow(&search, visit, term);
        }
    }
    return search.graph;
}

bool call_graph_is_recursive(const CallGraph *graph, const QiecComputation *callee) {
    const CallNode *node = map_get(&graph->computations, callee->name);
    return node->is_recursive;
}

const char *call_chain_text(Arena *arena, const CallChain *chain) {
    Texts names = {0};
    for (; chain != NULL; chain = chain->caller) {
        if (chain->caller == NULL || !text_equal(chain->name, chain->caller->name)) {
            VECTOR_PUSH(arena, &names, chain->name);
        }
    }
    if (names.count < 2) {
        return "";
    }
    Buffer out = {.arena = arena};
    buffer_add(&out, " (reached through ");
    for (size_t i = names.count; i-- > 0;) {
        if (i < NAMES_SHOWN_AT_EACH_END || names.count - i <= NAMES_SHOWN_AT_EACH_END) {
            buffer_format(&out, "%s%s", names.items[i], i > 0 ? " -> " : ")");
        } else if (i == NAMES_SHOWN_AT_EACH_END) {
            buffer_add(&out, "... -> ");
        }
    }
    return buffer_text(&out);
}
