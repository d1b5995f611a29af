#include "qiec/module.h"

const QiecComputation *qiec_find_entry(const QiecModule *module, const char *name) {
    if (name == NULL) {
        return module->default_entry;
    }
    VECTOR_EACH (computation, &module->computations) {
        if (text_equal((*computation)->name, name)) {
            return *computation;
        }
    }
    return NULL;
}

bool qiec_refuse_withheld(const QiecModule *module, const char *name, Diagnostics *diagnostics) {
    VECTOR_EACH (entry, &module->withheld) {
        if (text_equal(entry->name, name != NULL ? name : module->default_withheld)) {
            diagnose_error(diagnostics, entry->span, "entry-unreleased",
                           "`%s` reaches a form that is in no release of the language: %s",
                           entry->name, entry->reason);
            return true;
        }
    }
    return false;
}

bool qiec_role_is_learned(QiecRole role) {
    return role == ROLE_WEIGHT || role == ROLE_BIAS || role == ROLE_TABLE;
}

const char *qiec_role_name(QiecRole role) {
    static const char *const NAMES[] = {
        [ROLE_DOMAIN] = "domain",       [ROLE_SCALAR] = "scalar",
        [ROLE_DATA] = "data",           [ROLE_OBSERVATION] = "observation",
        [ROLE_INDEX_MAP] = "index_map", [ROLE_KERNEL_INPUT] = "kernel-input",
        [ROLE_WEIGHT] = "weight",       [ROLE_BIAS] = "bias",
        [ROLE_TABLE] = "table",         [ROLE_VALUE] = "value",
    };
    return NAMES[role];
}

const QiecClause *qiec_find_clause(const QiecHandler *handler, const QiecSignature *operation) {
    VECTOR_EACH (clause, &handler->clauses) {
        if (clause->operation == operation) {
            return clause;
        }
    }
    return NULL;
}

const char *qiec_grade_name(QiecGrade grade) {
    static const char *const NAMES[] = {
        [GRADE_ZERO] = "0", [GRADE_AFFINE] = "aff", [GRADE_LINEAR] = "1", [GRADE_OMEGA] = "omega"};
    return NAMES[grade];
}

void qiec_walk_clauses(const QiecHandler *handler,
                       void (*visit)(const QiecTerm *term, void *context), void *context) {
    VECTOR_EACH (clause, &handler->clauses) {
        qiec_walk_terms(&clause->block.body, visit, context);
    }
}
