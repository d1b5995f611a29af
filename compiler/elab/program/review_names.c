// A mistyped name is valid QVR: it becomes an input, and the name that was meant goes unused.
#include <string.h>

#include "base/suggestion.h"
#include "elab/program/review.h"

enum { SHORTEST_TELLING_NAME = 4 };

static bool stands_alone(const char *name, size_t position) {
    return (position == 0 || name[position - 1] == '_') &&
           (name[position + 1] == '\0' || name[position + 1] == '_');
}

// Such as `x_obs` beside `y_obs`, or `beta2` beside `beta1`: members of a series, not slips.
static bool differ_in_a_label(const char *left, const char *right) {
    size_t shared = 0;
    while (left[shared] != '\0' && left[shared] == right[shared]) {
        shared++;
    }
    return is_digit(left[shared]) || is_digit(right[shared]) ||
           (strlen(left) == strlen(right) && left[shared] != '\0' && stands_alone(left, shared));
}

// An unused name needs only to be near. One that is in use must be a single slip away.
static bool may_be_meant(const Name *free_name, const Name *bound) {
    Suggestion suggestion = {.typed = free_name->text};
    suggestion_offer(&suggestion, bound->text);
    return suggestion.best != NULL &&
           ((!bound->is_read && bound->kind != NAME_FREE) ||
            (suggestion.distance <= 1 && strlen(free_name->text) >= SHORTEST_TELLING_NAME &&
             !differ_in_a_label(free_name->text, bound->text)));
}

static void review_free_name(Program *program, const Name *name) {
    if (map_get(&program->declarations->objects, name->text) != NULL) {
        diagnose_warning(program->diagnostics, name->span, "object-read-as-data",
                         "`%s` here is an input that the data must give, and not the object or "
                         "its size",
                         name->text);
        return;
    }
    Suggestion suggestion = {.typed = name->text};
    for (size_t i = 0; i < name->bound_before && i < SUGGESTION_WINDOW; i++) {
        const Name *bound = program->bound_names.items[name->bound_before - 1 - i];
        if (may_be_meant(name, bound)) {
            suggestion_offer(&suggestion, bound->text);
        }
    }
    if (suggestion.best != NULL) {
        diagnose_warning(program->diagnostics, name->span, "name-near-miss",
                         "`%s` is not bound, so it becomes an input%s", name->text,
                         suggestion_hint(program->arena, &suggestion));
    }
}

void review_names(Program *program) {
    VECTOR_EACH (name, &program->inputs) {
        if ((*name)->kind == NAME_FREE && !qiec_role_is_learned((*name)->input.role) &&
            (*name)->input.role != ROLE_OBSERVATION && !(*name)->is_implied &&
            (*name)->domain_factor == NULL) {
            review_free_name(program, *name);
        }
    }
    // A renamed site is reported in the program that it comes from.
    VECTOR_EACH (name, &program->bound_names) {
        if ((*name)->kind == NAME_SITE && !(*name)->is_read && strchr((*name)->text, '$') == NULL) {
            diagnose_warning(program->diagnostics, (*name)->span, "unused-site",
                             "`%s` is drawn but neither read nor returned, so its posterior is "
                             "its prior",
                             (*name)->text);
        }
    }
}
