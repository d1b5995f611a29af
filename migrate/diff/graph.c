// The edges of the call graph that came or went. They have no impact of their own: whether they
// changed a meaning is for the fingerprints to say.
#include "migrate/diff/comparison.h"

typedef struct {
    const char *added, *removed, *verb;
} EdgeKind;

static const EdgeKind CALLS = {"call-added", "call-removed", "calls"};
static const EdgeKind PERFORMS = {"request-added", "request-removed", "performs"};
static const EdgeKind INSTALLS = {"handler-installed", "handler-uninstalled", "installs"};

typedef struct {
    const EdgeKind *kind;
    const char *target, *key;
    Span span;
} Edge;

// Those of one computation or handler.
typedef struct {
    const Comparison *comparison;
    bool is_old;
    Map local_instances, keys;
    VECTOR(Edge) list;
} Edges;

static void add_edge(Edges *edges, const EdgeKind *kind, const char *target, Span span) {
    Arena *arena = edges->comparison->arena;
    const char *name = edges->is_old ? comparison_new_name(edges->comparison, target) : target;
    const char *key = text_format(arena, "%s %s", kind->verb, name);
    if (map_get(&edges->keys, key) == NULL) {
        map_put(arena, &edges->keys, key, key);
        VECTOR_PUSH(arena, &edges->list, (Edge){kind, target, key, span});
    }
}

// A local instance's name is its own affair, so a request on one goes by its effect.
static void visit(const QiecTerm *term, void *context) {
    Edges *edges = context;
    Arena *arena = edges->comparison->arena;
    if (term->kind == TERM_WITH) {
        map_put(arena, &edges->local_instances, term->instance->name, term->instance);
    } else if (term->kind == TERM_CALL && term->call->callee->kind != COMPUTATION_HELPER) {
        add_edge(edges, &CALLS, term->call->callee->name, term->span);
    } else if (term->kind == TERM_HANDLE) {
        add_edge(edges, &INSTALLS, term->handle->handler->name, term->span);
    } else if (term->kind == TERM_PERFORM) {
        const QiecInstance *instance = term->instance;
        const char *owner = map_get(&edges->local_instances, instance->name) == instance
                                ? instance->interface.effect->name
                                : instance->name;
        add_edge(edges, &PERFORMS,
                 text_format(arena, "%s.%s", owner, term->request->operation->name), term->span);
    }
}

static void report_lone(Comparison *comparison, const char *owner, const char *entry,
                        const Edges *own, const Edges *other) {
    VECTOR_EACH (edge, &own->list) {
        if (map_get(&other->keys, edge->key) == NULL) {
            const char *rule = own->is_old ? edge->kind->removed : edge->kind->added;
            Change change =
                change_of_lone(rule, IMPACT_NONE, entry, edge->target, edge->span, own->is_old);
            change_add(comparison, change, NULL, "`%s` %s %s `%s`", owner,
                       own->is_old ? "no longer" : "now", edge->kind->verb, edge->target);
        }
    }
}

static Edges edges_of(const Comparison *comparison, const QiecComputation *computation,
                      const QiecHandler *handler, bool is_old) {
    Edges edges = {comparison, .is_old = is_old};
    if (computation != NULL) {
        qiec_walk_terms(&computation->body, visit, &edges);
    } else {
        qiec_walk_clauses(handler, visit, &edges);
    }
    return edges;
}

static void compare_edges(Comparison *comparison, const char *owner, const char *entry, Edges old,
                          Edges new) {
    report_lone(comparison, owner, entry, &old, &new);
    report_lone(comparison, owner, entry, &new, &old);
}

void compare_graphs(Comparison *comparison) {
    VECTOR_EACH (each, &comparison->entries.list) {
        const Entry *entry = *each;
        if (entry->computation != NULL && entry->match != NULL &&
            entry->match->computation != NULL) {
            compare_edges(comparison, entry->name, entry->name,
                          edges_of(comparison, entry->match->computation, NULL, true),
                          edges_of(comparison, entry->computation, NULL, false));
        }
    }
    Map old_handlers = {0};
    VECTOR_EACH (handler, &comparison->before.module->handlers) {
        map_put(comparison->arena, &old_handlers, comparison_new_name(comparison, (*handler)->name),
                *handler);
    }
    VECTOR_EACH (handler, &comparison->after.module->handlers) {
        const QiecHandler *old = map_get(&old_handlers, (*handler)->name);
        if (old != NULL) {
            compare_edges(comparison, (*handler)->name, NULL, edges_of(comparison, NULL, old, true),
                          edges_of(comparison, NULL, *handler, false));
        }
    }
}
