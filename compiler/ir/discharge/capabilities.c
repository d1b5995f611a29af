// What no target can run, wherever the entry's call graph has it.
#include "ir/discharge/discharge.h"

typedef struct {
    Diagnostics *diagnostics;
    QiecInstances answered; // those of `Compute` that an authored handler is installed on
    Map reported;
} Review;

void discharge_refuse(Diagnostics *diagnostics, const CallChain *chain, Span span,
                      const char *feature, const char *message) {
    Arena *arena = diagnostics->arena;
    const CallChain *entry = chain;
    while (entry->caller != NULL) {
        entry = entry->caller;
    }
    diagnostics_add(diagnostics,
                    (Diagnostic){SEVERITY_ERROR,
                                 text_format(arena, "qiec:capability:%s:%s", feature, entry->name),
                                 text_format(arena, "%s%s", message, call_chain_text(arena, chain)),
                                 span});
}

// Generated code has several terms at one place, and one refusal says enough of them.
static void refuse(Review *review, const CallNode *node, Span span, const char *feature,
                   const char *message) {
    Arena *arena = review->diagnostics->arena;
    span = node->entered_at.end > 0 ? node->entered_at : span;
    const char *key = text_format(arena, "%s %u", feature, (unsigned)span.start);
    if (map_get(&review->reported, key) == NULL) {
        map_put(arena, &review->reported, key, node);
        discharge_refuse(review->diagnostics, &node->chain, span, feature, message);
    }
}

static void review_term(Review *review, const CallNode *node, const QiecTerm *term) {
    Arena *arena = review->diagnostics->arena;
    const QiecHandler *handler = term->kind == TERM_HANDLE ? term->handle->handler : NULL;
    if (term->kind == TERM_DERIVE || (handler != NULL && text_equal(handler->provider, "search"))) {
        refuse(review, node, term->span, "search",
               "no target can search for derivations; use `qvrbuild run`, or pass the weight in "
               "as data");
    } else if (term->kind == TERM_PERFORM && qiec_instance_is(term->instance, "Compute") &&
               !qiec_instances_have(review->answered, term->instance)) {
        refuse(review, node, term->span, "neural-attachment",
               text_format(arena,
                           "no target can ask the host to compute `%s`; use `qvrbuild run "
                           "--runtime`, or pass the result in as data",
                           term->instance->name));
    } else if (handler != NULL && handler->is_foreign && handler->provider == NULL) {
        refuse(review, node, term->span, "foreign-handler",
               text_format(arena,
                           "`%s` is foreign, and a generated model has no host to ask; give its "
                           "clauses bodies",
                           handler->name));
    }
}

static void find_answered(Review *review, const CallNode *node) {
    VECTOR_EACH (term, &node->terms) {
        if ((*term)->kind == TERM_HANDLE && !(*term)->handle->handler->is_foreign &&
            qiec_instance_is((*term)->instance, "Compute") &&
            !qiec_instances_have(review->answered, (*term)->instance)) {
            VECTOR_PUSH(review->diagnostics->arena, &review->answered, (*term)->instance);
        }
    }
}

bool discharge_check_capabilities(const CallGraph *graph, Diagnostics *diagnostics) {
    Review review = {.diagnostics = diagnostics};
    VECTOR_EACH (node, &graph->nodes) {
        find_answered(&review, *node);
    }
    VECTOR_EACH (node, &graph->nodes) {
        VECTOR_EACH (term, &(*node)->terms) {
            review_term(&review, *node, *term);
        }
    }
    return review.reported.count == 0;
}
