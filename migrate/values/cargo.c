// What a planned move does in one file, and the errors for a file that does not fit it.
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "migrate/values/carrier.h"

bool move_may_go(const Move *move, Cargo *cargo, Span span) {
    if (move->fate == FATE_BLOCKED) {
        diagnose_error(cargo->diagnostics, span, move->code, "%s", move->obstacle);
        return false;
    }
    return move->fate != FATE_CARRIED || move->given == NULL || given_fill_fits(move, cargo);
}

void move_refuse_missing(const Move *move, Cargo *cargo) {
    Arena *arena = cargo->diagnostics->arena;
    if (move->old == NULL) {
        move_may_go(move, cargo, (Span){0});
        return;
    }
    diagnose_error(cargo->diagnostics, (Span){0}, "carry-new",
                   "the %s `%s` was %s, and is not in this file; add %s", stored_noun(move->new),
                   move->new->name, move->old->kind == STORED_SITE ? "drawn" : "given",
                   move_replacements(arena, move));
}

void move_tell(Arena *arena, const Move *move, Cargo *cargo) {
    const char *name = move_value(move)->name;
    if (move->fate == FATE_DROPPED || move->fate == FATE_SET) {
        VECTOR_PUSH(arena, &cargo->changes,
                    move->fate == FATE_SET ? text_format(arena, "set `%s`", name)
                                           : text_format(arena, "left out `%s`", name));
        return;
    }
    if (!text_equal(move->old->name, name)) {
        VECTOR_PUSH(arena, &cargo->changes,
                    text_format(arena, "renamed `%s` to `%s`", move->old->name, name));
    }
    bool has_moved = false;
    for (size_t i = 0; move->fate == FATE_CARRIED && i < stored_rank(move->old); i++) {
        has_moved |= axis_map_changes(&move->axes[i]);
    }
    if (has_moved) {
        VECTOR_PUSH(arena, &cargo->changes, text_format(arena, "rearranged `%s`", name));
    }
    if (move->codes.count > 0) {
        VECTOR_PUSH(arena, &cargo->changes, text_format(arena, "recoded `%s`", name));
    }
}

static void refuse_code(const Move *move, Cargo *cargo, Span span, int64_t code) {
    Arena *arena = cargo->diagnostics->arena;
    int64_t rest = code;
    for (size_t i = move->codes.count; code >= 0 && i-- > 0;) {
        FactorMap factor = move->codes.items[i];
        int64_t digit = i > 0 ? rest % factor.old->size : rest;
        rest /= i > 0 ? factor.old->size : 1;
        if (factor.targets != NULL && digit < factor.old->size &&
            factor.targets[digit] == POSITION_NONE) {
            factor.lost = factor.old->levels.items[digit];
            diagnose_error(cargo->diagnostics, span, "carry-level-gone",
                           "this entry of `%s` is the level `%s` of `%s`, which is gone; add %s%s",
                           move->old->name, factor.lost, factor.old->name,
                           level_advice(arena, &factor), move_replacements(arena, move));
            return;
        }
    }
    diagnose_error(cargo->diagnostics, span, "carry-misfit",
                   "wanted a position on `%s` in `%s`, counted from 0, that both versions have",
                   qiec_axis_text(arena, move->codes.items[0].old), move->old->name);
}

int64_t move_recode(const Move *move, Cargo *cargo, Span span) {
    // Stan and NumPy may write a code with a point or an exponent.
    static const double LARGEST_WHOLE = 0x1p53;
    Arena *arena = cargo->diagnostics->arena;
    ArenaMark mark = arena_mark(arena);
    const char *text = text_copy(arena, cargo->text.data + span.start, span.end - span.start);
    char *end;
    double number = strtod(text, &end);
    bool is_whole = end != text && *end == '\0' && number >= 0 && number <= LARGEST_WHOLE &&
                    number == floor(number);
    arena_rewind(arena, mark);
    int64_t code = is_whole ? (int64_t)number : POSITION_NONE;
    int64_t target = axis_map_target(&move->codes, code);
    if (target == POSITION_NONE) {
        refuse_code(move, cargo, span, code);
    }
    return target;
}

int64_t move_length(const Move *move, size_t axis, int64_t length, Cargo *cargo, Span span) {
    Arena *arena = cargo->diagnostics->arena;
    const AxisMap *map = &move->axes[axis];
    int64_t new_length = axis_map_length(map, length);
    if (new_length == POSITION_NONE) {
        const FactorMap *first = &map->items[0];
        const QiecAxis *sized = first->old->size > 0 ? first->old : first->new;
        const QiecAxis *wanted = map->count > 1 ? move->old->type->shape.items[axis] : sized;
        diagnose_error(cargo->diagnostics, span, "carry-misfit",
                       "wanted the axis `%s` in `%s`, found a length of %" PRId64,
                       qiec_axis_text(arena, wanted), move->old->name, length);
    }
    return new_length;
}

bool move_refuse_growth(const Move *move, Cargo *cargo) {
    diagnose_error(cargo->diagnostics, (Span){0}, "carry-too-large",
                   "a policy may add %d entries to a file at most, and `%s` needs more",
                   LIMIT_CARRIED_ENTRIES, move->new->name);
    return false;
}
