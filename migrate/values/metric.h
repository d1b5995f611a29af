// The inverse mass matrix in the comments of CmdStan's draws. It has a row for each unconstrained
// coordinate, in an order that is not that of the columns.
#pragma once

#include "migrate/values/carrier.h"

// A value as a file of draws has it.
typedef struct {
    const Move *move;
    int64_t lengths[LIMIT_RANK];
    size_t first_coordinate; // set by metric_plan
} Parameter;

typedef VECTOR(Parameter) Parameters;

typedef struct {
    size_t old_count;
    VECTOR(int64_t) sources; // for each new coordinate the old one, or POSITION_NONE
    bool is_unchanged;
    const char *first_reset; // a parameter that has coordinates with no source, or NULL
} Metric;

// Each list has the sites of its file, in their order.
Metric metric_plan(Arena *arena, Parameters old, Parameters new);

// If the comment that ends at `at` announces the matrix, this adds the new matrix's lines to `out`,
// each after its line end, and gives the end of the old one's. Otherwise it gives `at`.
uint32_t metric_rewrite(const Metric *metric, Cargo *cargo, const char *comment, uint32_t at,
                        Buffer *out);
