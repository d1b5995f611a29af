#include "qiec/term.h"

const QiecBlock *qiec_term_block(const QiecTerm *term, size_t position) {
    if (term->kind == TERM_CASE) {
        return position < term->match->branches.count ? &term->match->branches.items[position].block
                                                      : NULL;
    }
    if (term->kind == TERM_IF && position < 2) {
        return position == 0 ? &term->choice->then : &term->choice->otherwise;
    }
    if (position > 0) {
        return NULL;
    }
    return term->kind == TERM_HANDLE ? &term->handle->block
           : term->kind == TERM_WITH ? term->scope
           : term->kind == TERM_SCAN ? &term->scan->block
                                     : NULL;
}

void qiec_walk_terms(const QiecBody *body, void (*visit)(const QiecTerm *term, void *context),
                     void *context) {
    VECTOR_EACH (term, body) {
        visit(term, context);
        if (term->kind == TERM_MARGINALIZE) {
            qiec_walk_terms(&term->marginalize->body, visit, context);
        }
        const QiecBlock *block;
        for (size_t i = 0; (block = qiec_term_block(term, i)) != NULL; i++) {
            qiec_walk_terms(&block->body, visit, context);
        }
    }
}

const QiecTerm *qiec_scan_transition(const QiecScan *scan) {
    return &scan->block.body.items[scan->block.body.count - 1];
}

const QiecBranch *qiec_find_branch(const QiecCase *match, const QiecSignature *constructor) {
    // Branches are most often in the order of the declaration.
    size_t count = match->branches.count;
    for (size_t i = 0; i < count; i++) {
        const QiecBranch *branch = &match->branches.items[(constructor->position + i) % count];
        if (branch->constructor == constructor) {
            return branch;
        }
    }
    return NULL;
}

const QiecAxis *qiec_via_axis(const QiecObserve *observe, const QiecAxis *group, size_t position) {
    return observe->via.count == 1 ? group : group->factors.items[position];
}
