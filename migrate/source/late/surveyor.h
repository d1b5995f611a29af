// Shared by the two halves of the survey: survey.c for steps, and survey_values.c.
#pragma once

#include "migrate/source/late/survey.h"

typedef struct {
    Module *module;
    Arena *arena;
    Survey *survey;
    const Statement *statement;
    Map scope;        // to variables
    Map indices;      // the names that some program makes Int, if they are free
    Map own_indices;  // those of the declaration at hand
    Map results;      // of morphisms and programs, to traits
    size_t in_index;  // subscripts around the value at hand
    bool is_all_real; // before 0.19 there were no integers, and `/` never truncated
} Surveyor;

static const Traits TRAITS_UNKNOWN = {.rank = RANK_UNKNOWN};

Variable *late_bind(Surveyor *surveyor, const Node *name, Traits traits);
Traits late_survey_value(Surveyor *surveyor, Node *node);
// The object's name, or NULL if it is written in place.
static inline const char *late_axis_name(const Node *object) {
    return object != NULL && object->kind == NODE_NAME ? object->text : NULL;
}
