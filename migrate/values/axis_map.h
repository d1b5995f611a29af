// Where each position of an axis goes, from one version to the next.
#pragma once

#include "base/vector.h"
#include "qiec/axis.h"

enum { POSITION_NONE = -1 };

typedef struct {
    const QiecAxis *old, *new;
    // By old position and by new; both NULL where positions stay.
    const int64_t *targets, *sources;
    // The first level that has gone and the first that has come, or NULL.
    const char *lost, *gained;
    bool is_reordered; // a level that stays has another position
} FactorMap;

// Row-major. With no factor, or an open one, it takes any length.
typedef VECTOR(FactorMap) AxisMap;

// Gives what a level of an enumeration is now called.
typedef const char *LevelRenamer(void *context, const QiecAxis *old, const char *level);

// By name if both have levels, and else by position.
FactorMap factor_map_of(Arena *arena, const QiecAxis *old, const QiecAxis *new,
                        LevelRenamer *renamer, void *context);
bool factor_map_gains(const FactorMap *factor);
bool factor_map_loses(const FactorMap *factor);
bool factor_map_changes(const FactorMap *factor);
bool axis_map_changes(const AxisMap *map);

// In these only the first factor may be open. Each gives POSITION_NONE if there is no such thing.
int64_t axis_map_length(const AxisMap *map, int64_t old_length);
int64_t axis_map_target(const AxisMap *map, int64_t old_position);
int64_t axis_map_source(const AxisMap *map, int64_t new_position);
