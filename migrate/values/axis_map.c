#include "migrate/values/axis_map.h"

#include "base/map.h"

FactorMap factor_map_of(Arena *arena, const QiecAxis *old, const QiecAxis *new,
                        LevelRenamer *renamer, void *context) {
    FactorMap factor = {old, new, .targets = NULL};
    if (old->levels.count == 0 || new->levels.count == 0) {
        return factor;
    }
    int64_t *targets = ARENA_ARRAY(arena, int64_t, old->levels.count);
    int64_t *sources = ARENA_ARRAY(arena, int64_t, new->levels.count);
    Map unclaimed = {0};
    for (size_t i = 0; i < new->levels.count; i++) {
        sources[i] = POSITION_NONE;
        map_put(arena, &unclaimed, new->levels.items[i], &sources[i]);
    }
    for (size_t i = 0; i < old->levels.count; i++) {
        const char *level = renamer(context, old, old->levels.items[i]);
        int64_t *source = map_get(&unclaimed, level);
        targets[i] = source != NULL ? source - sources : POSITION_NONE;
        if (source != NULL) {
            *source = (int64_t)i;
            map_put(arena, &unclaimed, level, NULL);
            factor.is_reordered |= targets[i] != (int64_t)i;
        } else if (factor.lost == NULL) {
            factor.lost = old->levels.items[i];
        }
    }
    for (size_t i = new->levels.count; i-- > 0;) {
        factor.gained = sources[i] == POSITION_NONE ? new->levels.items[i] : factor.gained;
    }
    factor.targets = targets;
    factor.sources = sources;
    return factor;
}

bool factor_map_gains(const FactorMap *factor) {
    return factor->gained != NULL ||
           (factor->old->size > 0 && factor->new->size > factor->old->size);
}

bool factor_map_loses(const FactorMap *factor) {
    return factor->lost != NULL || (factor->new->size > 0 && factor->new->size < factor->old->size);
}

bool factor_map_changes(const FactorMap *factor) {
    return factor->is_reordered || factor_map_gains(factor) || factor_map_loses(factor);
}

bool axis_map_changes(const AxisMap *map) {
    bool changes = false;
    VECTOR_EACH (factor, map) {
        changes |= factor_map_changes(factor);
    }
    return changes;
}

int64_t axis_map_length(const AxisMap *map, int64_t old_length) {
    int64_t length = 1;
    for (size_t i = map->count; i-- > 1;) {
        const FactorMap *factor = &map->items[i];
        if (old_length % factor->old->size != 0 ||
            __builtin_mul_overflow(length, factor->new->size, &length)) {
            return POSITION_NONE;
        }
        old_length /= factor->old->size;
    }
    int64_t old_size = map->count > 0 ? map->items[0].old->size : 0;
    int64_t new_size = map->count > 0 ? map->items[0].new->size : 0;
    int64_t wanted = old_size > 0 ? old_size : new_size;
    bool fits = (wanted == 0 || wanted == old_length) &&
                !__builtin_mul_overflow(length, new_size > 0 ? new_size : old_length, &length);
    return fits ? length : POSITION_NONE;
}

static int64_t follow(const AxisMap *map, int64_t position, bool is_forward) {
    int64_t result = map->count == 0 ? position : 0;
    int64_t stride = 1;
    for (size_t i = map->count; i-- > 0;) {
        const FactorMap *factor = &map->items[i];
        int64_t from = (is_forward ? factor->old : factor->new)->size;
        int64_t to = (is_forward ? factor->new : factor->old)->size;
        const int64_t *table = is_forward ? factor->targets : factor->sources;
        int64_t digit = i > 0 ? position % from : position;
        if (digit < 0 || (from > 0 && digit >= from)) {
            return POSITION_NONE;
        }
        digit = table != NULL ? table[digit] : digit;
        if (digit == POSITION_NONE || (to > 0 && digit >= to) ||
            __builtin_mul_overflow(digit, stride, &digit) ||
            __builtin_add_overflow(result, digit, &result) ||
            (i > 0 && __builtin_mul_overflow(stride, to, &stride))) {
            return POSITION_NONE;
        }
        position /= i > 0 ? from : 1;
    }
    return result;
}

int64_t axis_map_target(const AxisMap *map, int64_t old_position) {
    return follow(map, old_position, true);
}

int64_t axis_map_source(const AxisMap *map, int64_t new_position) {
    return follow(map, new_position, false);
}
