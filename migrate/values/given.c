// The values of `--set` and `--resize`, which are valid JSON, against the new version's types.
#include <stdlib.h>
#include <string.h>

#include "base/json_text.h"
#include "migrate/values/carrier.h"

void lengths_note(Arena *arena, Map *lengths, const QiecAxis *axis, int64_t length) {
    if (axis->size == 0 && axis->binder != NULL && map_get(lengths, axis->binder) == NULL) {
        map_put(arena, lengths, axis->binder, ARENA_MAKE(arena, int64_t, length));
    }
}

// POSITION_NONE if the file does not show it.
static int64_t length_of(const Map *lengths, const QiecAxis *axis) {
    if (axis->size > 0) {
        return axis->size;
    }
    if (axis->factors.rank == 0) {
        const int64_t *known = axis->binder != NULL ? map_get(lengths, axis->binder) : NULL;
        return known != NULL ? *known : POSITION_NONE;
    }
    int64_t product = 1;
    for (size_t i = 0; i < axis->factors.rank; i++) {
        int64_t factor = length_of(lengths, axis->factors.items[i]);
        if (factor == POSITION_NONE || __builtin_mul_overflow(product, factor, &product)) {
            return POSITION_NONE;
        }
    }
    return product;
}

static bool lies_beyond(const SupportEnd *end, double number, bool is_upper) {
    bool is_beyond = false;
    VECTOR_EACH (limit, &end->limits) {
        double bound = is_upper ? limit->most : limit->least;
        is_beyond |=
            (is_upper ? number > bound : number < bound) || (end->is_open && number == bound);
    }
    return is_beyond;
}

static bool entry_fits(const Stored *stored, const char *entry) {
    QiecElement element = stored->type->element;
    bool is_number = strchr("-0123456789", entry[0]) != NULL;
    if (element == ELEMENT_STRING || element == ELEMENT_UNIT) {
        return entry[0] == (element == ELEMENT_STRING ? '"' : 'n');
    }
    if (element == ELEMENT_BOOL) {
        return text_among(entry, "true false 0 1");
    }
    if (element == ELEMENT_INT ? !is_number || strpbrk(entry, ".eE") != NULL
                               : !is_number && !text_among(entry, "\"inf\" \"-inf\" \"nan\"")) {
        return false;
    }
    double number = strtod(entry + !is_number, NULL);
    return !lies_beyond(&stored->support.lower, number, false) &&
           !lies_beyond(&stored->support.upper, number, true);
}

static bool refuse(const Move *move, Cargo *cargo, const char *found) {
    Arena *arena = cargo->diagnostics->arena;
    const Stored *new = move->new;
    bool is_bounded = new->support.lower.limits.count + new->support.upper.limits.count > 0;
    diagnose_error(cargo->diagnostics, (Span){0}, "carry-given",
                   "wanted %s%s%s for `%s` after `--%s`, found %s",
                   qiec_type_text(arena, new->type), is_bounded ? " in " : "",
                   is_bounded ? support_text(arena, &new->support) : "", new->name,
                   policy_flag(move->fate == FATE_SET ? POLICY_SET : POLICY_RESIZE), found);
    return false;
}

static const char *text_at(Arena *arena, const char *text, Span span) {
    return text_copy(arena, text + span.start, span.end - span.start);
}

bool given_fill_fits(const Move *move, Cargo *cargo) {
    Arena *arena = cargo->diagnostics->arena;
    const char *entry = text_at(arena, move->given, json_text_whole(bytes_of(move->given)));
    return entry_fits(move->new, entry) || refuse(move, cargo, text_format(arena, "`%s`", entry));
}

static bool read_entries(Arena *arena, const Move *move, Cargo *cargo, Span span, size_t axis,
                         Given *given) {
    Bytes text = bytes_of(move->given);
    if (axis == stored_rank(move->new) || !json_text_is_array(text, span)) {
        const char *entry = text_at(arena, move->given, span);
        VECTOR_PUSH(arena, &given->entries, entry);
        return ((axis == 0 || axis == stored_rank(move->new)) && entry_fits(move->new, entry)) ||
               refuse(move, cargo, text_format(arena, "`%s`", entry));
    }
    Spans items = json_text_parts(arena, text, span);
    int64_t *length = &given->lengths[axis];
    *length = *length == POSITION_NONE && items.count > 0 ? (int64_t)items.count : *length;
    if (*length != (int64_t)items.count) {
        return refuse(move, cargo, text_format(arena, "an array of %zu", items.count));
    }
    VECTOR_EACH (item, &items) {
        if (!read_entries(arena, move, cargo, *item, axis + 1, given)) {
            return false;
        }
    }
    return true;
}

bool given_read(Arena *arena, const Move *move, const Map *lengths, Cargo *cargo, Given *given) {
    *given = (Given){.count = 1};
    size_t rank = stored_rank(move->new);
    for (size_t i = 0; i < rank; i++) {
        given->lengths[i] = length_of(lengths, move->new->type->shape.items[i]);
    }
    if (!read_entries(arena, move, cargo, json_text_whole(bytes_of(move->given)), 0, given)) {
        return false;
    }
    for (size_t i = 0; i < rank; i++) {
        if (given->lengths[i] == POSITION_NONE) {
            return refuse(move, cargo, "one entry, and the file does not show how many it needs");
        }
        if (__builtin_mul_overflow(given->count, given->lengths[i], &given->count) ||
            given->count > LIMIT_CARRIED_ENTRIES) {
            return move_refuse_growth(move, cargo);
        }
    }
    return true;
}
