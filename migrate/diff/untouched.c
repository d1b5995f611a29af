// Finds the computations whose QIEC is exactly as it was, with all that they reach. That takes one
// pass over the module, where a fingerprint takes one over all that its entry reaches.
#include "migrate/diff/comparison.h"
#include "qiec/serial_term.h"

typedef struct Node Node;

// A computation or a handler of the new version.
struct Node {
    bool is_touched;
    VECTOR(Node *) users;
};

typedef struct {
    Arena *arena;
    Map computations, handlers; // of Node
    VECTOR(Node *) touched;
    Node *user;
} Survey;

static bool is_same(const ArchiveNamed *named, const void *old, const void *new) {
    Arena scratch = {0};
    bool is = old != NULL && bytes_equal(archive_flatten(&scratch, named, old),
                                         archive_flatten(&scratch, named, new));
    arena_free(&scratch);
    return is;
}

// Each kind of declaration has a list of its own type.
#define INDEX_BY_NAME(arena, map, list)                                                            \
    VECTOR_EACH (each_, list) {                                                                    \
        map_put(arena, map, (*each_)->name, *each_);                                               \
    }

// Clears `holds` if a declaration that both versions have differs.
#define CHECK_KEPT(comparison, holds, named, list)                                                 \
    do {                                                                                           \
        Map old_ = {0};                                                                            \
        INDEX_BY_NAME((comparison)->arena, &old_, &(comparison)->before.module->list)              \
        VECTOR_EACH (new_, &(comparison)->after.module->list) {                                    \
            const void *match_ = map_get(&old_, (*new_)->name);                                    \
            (holds) = (holds) && (match_ == NULL || is_same(named, match_, *new_));                \
        }                                                                                          \
    } while (0)

static bool types_are_kept(const Comparison *comparison) {
    bool are = true;
    CHECK_KEPT(comparison, are, &ARCHIVED_SORT, sorts);
    CHECK_KEPT(comparison, are, &ARCHIVED_DATA, families);
    CHECK_KEPT(comparison, are, &ARCHIVED_EFFECT, effects);
    CHECK_KEPT(comparison, are, &ARCHIVED_INSTANCE, instances);
    return are;
}

static Node *node_of(Survey *survey, Map *nodes, const char *name) {
    if (map_get(nodes, name) == NULL) {
        map_put(survey->arena, nodes, name, ARENA_NEW(survey->arena, Node));
    }
    return map_get(nodes, name);
}

static void touch(Survey *survey, Node *node) {
    if (!node->is_touched) {
        node->is_touched = true;
        VECTOR_PUSH(survey->arena, &survey->touched, node);
    }
}

static void note_use(const QiecTerm *term, void *context) {
    Survey *survey = context;
    if (term->kind == TERM_CALL || term->kind == TERM_HANDLE) {
        Node *used = term->kind == TERM_CALL
                         ? node_of(survey, &survey->computations, term->call->callee->name)
                         : node_of(survey, &survey->handlers, term->handle->handler->name);
        VECTOR_PUSH(survey->arena, &used->users, survey->user);
    }
}

static void survey_module(Survey *survey, const QiecModule *before, const QiecModule *after) {
    Map computations = {0};
    Map handlers = {0};
    INDEX_BY_NAME(survey->arena, &computations, &before->computations)
    INDEX_BY_NAME(survey->arena, &handlers, &before->handlers)
    VECTOR_EACH (each, &after->computations) {
        const QiecComputation *computation = *each;
        survey->user = node_of(survey, &survey->computations, computation->name);
        qiec_walk_terms(&computation->body, note_use, survey);
        if (!is_same(&ARCHIVED_COMPUTATION, map_get(&computations, computation->name),
                     computation)) {
            touch(survey, survey->user);
        }
    }
    VECTOR_EACH (each, &after->handlers) {
        const QiecHandler *handler = *each;
        survey->user = node_of(survey, &survey->handlers, handler->name);
        qiec_walk_clauses(handler, note_use, survey);
        if (!is_same(&ARCHIVED_HANDLER, map_get(&handlers, handler->name), handler)) {
            touch(survey, survey->user);
        }
    }
}

void settle_untouched(Comparison *comparison) {
    if (!types_are_kept(comparison)) {
        return;
    }
    Survey survey = {.arena = comparison->arena};
    survey_module(&survey, comparison->before.module, comparison->after.module);
    for (size_t i = 0; i < survey.touched.count; i++) {
        const Node *node = survey.touched.items[i];
        VECTOR_EACH (user, &node->users) {
            touch(&survey, *user);
        }
    }
    VECTOR_EACH (each, &comparison->entries.list) {
        Entry *entry = *each;
        if (entry->computation != NULL && entry->match != NULL &&
            !node_of(&survey, &survey.computations, entry->name)->is_touched) {
            entry->verdict = VERDICT_SAME;
        }
    }
}
