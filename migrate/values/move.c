// What becomes of one value, and the words for why it cannot be carried without a policy.
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "migrate/values/carrier.h"

// Levels

static const char *renamed_level(void *context, const QiecAxis *old, const char *level) {
    const Carrier *carrier = context;
    const Policy *policy =
        policy_find(carrier, POLICY_RENAME, text_format(carrier->arena, "%s.%s", old->name, level));
    if (policy == NULL && map_get(&carrier->old.by_name, level) == NULL) {
        policy = policy_find(carrier, POLICY_RENAME, level);
    }
    return policy != NULL ? policy->value : level;
}

FactorMap map_levels(Carrier *carrier, const QiecAxis *old, const QiecAxis *new) {
    Arena *arena = carrier->arena;
    if (old->levels.count == 0 || new->levels.count == 0) {
        return (FactorMap){old, new, .targets = NULL};
    }
    const char *key = text_format(arena, "%s %s", old->name, new->name);
    FactorMap *known = map_get(&carrier->level_maps, key);
    if (known == NULL) {
        FactorMap made = factor_map_of(arena, old, new, renamed_level, carrier);
        known = arena_copy(arena, &made, 1, sizeof made);
        map_put(arena, &carrier->level_maps, key, known);
        // Under the name of another object that is still there, it is no version of this one.
        bool is_own =
            text_equal(old->name, new->name) || map_get(&carrier->objects, old->name) == NULL;
        if (is_own && factor_map_changes(known)) {
            VECTOR_PUSH(arena, &carrier->changed, made);
        }
    }
    return *known;
}

// The first among the axes whose levels have changed, or NULL.
static const QiecAxis *first_changed(const Carrier *carrier, QiecShape axes) {
    for (size_t i = 0; i < axes.rank; i++) {
        VECTOR_EACH (change, &carrier->changed) {
            if (text_equal(change->old->name, axes.items[i]->name) ||
                text_equal(change->new->name, axes.items[i]->name)) {
                return axes.items[i];
            }
        }
    }
    return NULL;
}

// Obstacles

// By its new name if it has one.
static const Stored *value_of(const Move *move) {
    return move->new != NULL ? move->new : move->old;
}

static const char *flag(Arena *arena, const Move *move, PolicyKind kind) {
    return policy_text(arena, kind, value_of(move)->name, kind == POLICY_SET ? "JSON" : NULL);
}

PRINTF_LIKE(4, 5)
static void block(Arena *arena, Move *move, const char *code, const char *format, ...) {
    if (move->fate == FATE_BLOCKED) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    move->obstacle = text_format(arena, "the %s `%s` %s", stored_noun(value_of(move)),
                                 value_of(move)->name, text_format_list(arena, format, arguments));
    va_end(arguments);
    move->fate = FATE_BLOCKED;
    move->code = code;
}

static const char *replacements(Arena *arena, const Move *move) {
    return text_format(arena, "%s to give it a value, or %s to leave it out",
                       flag(arena, move, POLICY_SET), flag(arena, move, POLICY_DROP));
}

static void block_unless_kept(Arena *arena, Move *move, const char *code, const char *why) {
    block(arena, move, code, "%s; add %s to copy it as it is, %s", why,
          flag(arena, move, POLICY_KEEP), replacements(arena, move));
}

static const char *type_change(Arena *arena, const Move *move) {
    return stored_is_tensor(move->old) && stored_is_tensor(move->new)
               ? text_format(arena, "went from %s to %s", qiec_type_text(arena, move->old->type),
                             qiec_type_text(arena, move->new->type))
               : "has another type";
}

// Axes

static const QiecAxis *other_object(const Carrier *carrier, FactorMap factor) {
    const char *name = factor.old->name;
    bool is_other = name != NULL && factor.new->name != NULL &&
                    !text_equal(name, factor.new->name) && map_get(&carrier->objects, name) != NULL;
    return is_other ? factor.old : NULL;
}

static AxisMap map_positions(Carrier *carrier, Move *move, Positions old, Positions new) {
    Arena *arena = carrier->arena;
    AxisMap map = {0};
    bool is_paired = old.factors.rank == new.factors.rank;
    bool has_inner_open = false;
    for (size_t i = 0; is_paired && i < old.factors.rank; i++) {
        FactorMap factor = map_levels(carrier, old.factors.items[i], new.factors.items[i]);
        VECTOR_PUSH(arena, &map, factor);
        has_inner_open |= i > 0 && (factor.old->size == 0 || factor.new->size == 0);
        if (other_object(carrier, factor) != NULL) {
            block_unless_kept(arena, move, "carry-reshaped",
                              text_format(arena, "went from `%s` to another object, `%s`",
                                          factor.old->name, factor.new->name));
        }
    }
    const QiecAxis *own = first_changed(carrier, qiec_shape_join(arena, old.factors, new.factors));
    const QiecAxis *rival = first_changed(carrier, qiec_shape_join(arena, old.rivals, new.rivals));
    const char *order = old.order != NULL ? old.order : new.order;
    if (order != NULL && (own != NULL || rival != NULL)) {
        block_unless_kept(arena, move, "carry-ordered",
                          text_format(arena, "cannot follow the levels of `%s`, since %s",
                                      (own != NULL ? own : rival)->name, order));
    } else if (rival != NULL || (own != NULL && (!is_paired || has_inner_open))) {
        block_unless_kept(arena, move, "carry-untraced",
                          text_format(arena, "is tied to the levels of `%s`, but not to them alone",
                                      (rival != NULL ? rival : own)->name));
    }
    return has_inner_open ? (AxisMap){0} : map;
}

static const char *level_advice(Arena *arena, const FactorMap *factor) {
    if (factor->lost == NULL || factor->gained == NULL) {
        return "";
    }
    const char *level = text_format(arena, "%s.%s", factor->old->name, factor->lost);
    return text_format(arena, "%s if that level was renamed, ",
                       policy_text(arena, POLICY_RENAME, level, factor->gained));
}

static void review_resizing(Carrier *carrier, Move *move, const FactorMap *factor, bool is_event) {
    Arena *arena = carrier->arena;
    bool gains = factor_map_gains(factor);
    if (!gains && !factor_map_loses(factor)) {
        return;
    }
    const char *what =
        factor->lost != NULL
            ? text_format(arena, "has lost the level `%s` of `%s`", factor->lost, factor->old->name)
        : factor->gained != NULL ? text_format(arena, "has gained the level `%s` of `%s`",
                                               factor->gained, factor->new->name)
                                 : type_change(arena, move);
    const Policy *policy = policy_find(carrier, POLICY_RESIZE, move->new->name);
    policy = policy != NULL ? policy : policy_find(carrier, POLICY_RESIZE, move->old->name);
    if (is_event) {
        block(arena, move, "carry-reshaped", "%s, and cannot be resized within %s; add %s%s", what,
              support_text(arena, &move->new->support), level_advice(arena, factor),
              replacements(arena, move));
    } else if (policy == NULL || (gains && policy->value == NULL)) {
        block(arena, move, "carry-reshaped", "%s; add %s%s to keep the entries that stay, %s", what,
              level_advice(arena, factor),
              policy_text(arena, POLICY_RESIZE, move->new->name, gains ? "NUMBER" : NULL),
              replacements(arena, move));
    } else {
        move->given = policy->value;
    }
}

static void map_axes(Carrier *carrier, Move *move) {
    Arena *arena = carrier->arena;
    size_t rank = stored_rank(move->old);
    move->axes = ARENA_ARRAY(arena, AxisMap, rank);
    for (size_t i = 0; i < rank; i++) {
        move->axes[i] = map_positions(carrier, move, move->old->axes[i], move->new->axes[i]);
        if (!axis_map_changes(&move->axes[i])) {
            // A table may be longer than the enumeration that indexes it.
            move->axes[i].count = 0;
            VECTOR_PUSH(arena, &move->axes[i],
                        (FactorMap){move->old->type->shape.items[i],
                                    move->new->type->shape.items[i], .targets = NULL});
        }
        VECTOR_EACH (factor, &move->axes[i]) {
            review_resizing(carrier, move, factor, i + stored_event_rank(move->new) >= rank);
        }
    }
}

static void map_codes(Carrier *carrier, Move *move) {
    Arena *arena = carrier->arena;
    AxisMap codes = map_positions(carrier, move, move->old->codes, move->new->codes);
    if (move->old->kind != STORED_SIZE) {
        move->codes = axis_map_changes(&codes) ? codes : (AxisMap){0};
        return;
    }
    VECTOR_EACH (factor, &codes) {
        if (factor->old->size != factor->new->size && factor_map_changes(factor)) {
            block(arena, move, "carry-reshaped", "counts the levels of `%s`; add %s",
                  factor->new->name, replacements(arena, move));
        }
    }
}

// Lowering ties every named axis, but what is generated later may have one that is only a size.
static bool is_known_axis(const Carrier *carrier, const Stored *stored, const QiecAxis *axis) {
    bool is_known = stored->asked != NULL || axis->levels.count > 0 || axis->factors.rank > 0;
    VECTOR_EACH (change, &carrier->changed) {
        is_known &= axis->name != NULL || axis->size != change->old->size || axis->factors.rank > 0;
    }
    return is_known;
}

// Without the IR, only types say what follows which levels.
static void review_untraced(Carrier *carrier, Move *move) {
    const QiecType *type = move->old->type;
    if (carrier->changed.count == 0 || (move->old->is_traced && move->new->is_traced)) {
        return;
    }
    bool is_known = type->element != ELEMENT_INT || type->classes != NULL;
    for (size_t i = 0; type->element != ELEMENT_STRING && i < type->shape.rank; i++) {
        is_known &= is_known_axis(carrier, move->old, type->shape.items[i]);
    }
    if (!is_known) {
        block_unless_kept(carrier->arena, move, "carry-untraced",
                          text_format(carrier->arena,
                                      "may follow the levels of `%s`, which its type does not show",
                                      carrier->changed.items[0].new->name));
    }
}

// Whether `log_lik` has the same observations in the same order.
static bool has_same_terms(const Carrier *carrier, const Spelling *old, const Spelling *new) {
    if (old == NULL || new == NULL || (old->parts.count == 1 && new->parts.count == 1)) {
        return true;
    }
    bool is_same = old->parts.count == new->parts.count;
    for (size_t i = 0; is_same && i < old->parts.count; i++) {
        const char *seen = generated_subject(carrier->arena, old, i);
        const char *renamed = map_get(&carrier->renames, seen);
        is_same =
            text_equal(renamed != NULL ? renamed : seen, generated_subject(carrier->arena, new, i));
        QiecShape before = old->parts.items[i]->shape;
        QiecShape after = new->parts.items[i]->shape;
        is_same &= before.rank == after.rank;
        for (size_t j = 0; is_same && j < before.rank; j++) {
            is_same = before.items[j]->size == after.items[j]->size;
        }
    }
    return is_same;
}

// Values

static bool has_same_form(Arena *arena, const Stored *old, const Stored *new) {
    if (old->type == NULL || new->type == NULL) {
        return old->type == new->type &&digest_equal(old->form, new->form);
    }
    if (!stored_is_tensor(old) || !stored_is_tensor(new)) {
        return text_equal(qiec_type_text(arena, old->type), qiec_type_text(arena, new->type));
    }
    bool widens = old->type->element == ELEMENT_INT && new->type->element == ELEMENT_REAL;
    return (old->type->element == new->type->element || widens) &&
           stored_rank(old) == stored_rank(new) && old->visit_rank == new->visit_rank;
}

static void map_value(Carrier *carrier, Move *move) {
    Arena *arena = carrier->arena;
    if (!has_same_form(arena, move->old, move->new)) {
        block(arena, move, "carry-reshaped", "%s; add %s", type_change(arena, move),
              replacements(arena, move));
    } else if (!has_same_terms(carrier, move->old->asked, move->new->asked)) {
        block_unless_kept(arena, move, "carry-reshaped",
                          "has other terms, or has them in another order");
    } else if (!stored_is_tensor(move->old)) {
        move->fate = FATE_KEPT;
    } else {
        map_axes(carrier, move);
        map_codes(carrier, move);
        review_untraced(carrier, move);
    }
}

static const Policy *policy_for(const Carrier *carrier, const Move *move, PolicyKind kind) {
    const Policy *policy = policy_find(carrier, kind, move->new != NULL ? move->new->name : NULL);
    // An old name that has passed to another value means that one.
    bool is_own = move->old != NULL &&
                  (move->new == NULL || map_get(&carrier->new.by_name, move->old->name) == NULL);
    return policy == NULL && is_own ? policy_find(carrier, kind, move->old->name) : policy;
}

static void decide(Carrier *carrier, Move *move, const char *name) {
    Arena *arena = carrier->arena;
    const Policy *setting = move->new != NULL ? policy_for(carrier, move, POLICY_SET) : NULL;
    bool is_dropped = policy_for(carrier, move, POLICY_DROP) != NULL;
    if (setting != NULL) {
        move->fate = FATE_SET;
        move->given = setting->value;
    } else if (is_dropped) {
        move->fate = FATE_DROPPED;
    } else if (move->old == NULL) {
        block(arena, move, "carry-new", "is new; add %s if it was renamed, %s",
              policy_text(arena, POLICY_RENAME, "OLD", name), replacements(arena, move));
    } else if (move->new != NULL && map_get(&carrier->doubts, move->old->name) != NULL) {
        block(arena, move, "carry-inexact-rename",
              "looks like the old `%s`, but the density changed too; add %s if it is, %s",
              move->old->name, policy_text(arena, POLICY_RENAME, move->old->name, move->new->name),
              replacements(arena, move));
    } else if (policy_for(carrier, move, POLICY_KEEP) != NULL) {
        move->fate = FATE_KEPT;
    } else if (move->new == NULL) {
        block(arena, move, "carry-dropped",
              "is gone; add %s to leave it out, or %s if it was renamed",
              flag(arena, move, POLICY_DROP),
              policy_text(arena, POLICY_RENAME, move->old->name, "NEW"));
    } else {
        map_value(carrier, move);
    }
}

Move *move_of(Carrier *carrier, const Stored *old, const Stored *new) {
    Move *move = ARENA_MAKE(carrier->arena, Move, FATE_CARRIED, old, .new = new);
    decide(carrier, move, value_of(move)->name);
    return move;
}

// In a file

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
                   replacements(arena, move));
}

void move_tell(Arena *arena, const Move *move, Cargo *cargo) {
    const char *name = value_of(move)->name;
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
                           level_advice(arena, &factor), replacements(arena, move));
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
        const QiecAxis *wanted = map->count > 1         ? move->old->type->shape.items[axis]
                                 : first->old->size > 0 ? first->old
                                                        : first->new;
        diagnose_error(cargo->diagnostics, span, "carry-misfit",
                       "wanted the axis `%s` in `%s`, found a length of %" PRId64,
                       qiec_axis_text(arena, wanted), move->old->name, length);
    }
    return new_length;
}
