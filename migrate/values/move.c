// What becomes of one value, and the words for why it cannot be carried without a policy.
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

static const char *flag(Arena *arena, const Move *move, PolicyKind kind) {
    return policy_text(arena, kind, move_value(move)->name, kind == POLICY_SET ? "JSON" : NULL);
}

PRINTF_LIKE(4, 5)
static void block(Arena *arena, Move *move, const char *code, const char *format, ...) {
    if (move->fate == FATE_BLOCKED) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    move->obstacle =
        text_format(arena, "the %s `%s` %s", stored_noun(move_value(move)), move_value(move)->name,
                    text_format_list(arena, format, arguments));
    va_end(arguments);
    move->fate = FATE_BLOCKED;
    move->code = code;
}

const char *move_replacements(Arena *arena, const Move *move) {
    return text_format(arena, "%s to give it a value, or %s to leave it out",
                       flag(arena, move, POLICY_SET), flag(arena, move, POLICY_DROP));
}

static void block_unless_kept(Arena *arena, Move *move, const char *code, const char *why) {
    block(arena, move, code, "%s; add %s to copy it as it is, %s", why,
          flag(arena, move, POLICY_KEEP), move_replacements(arena, move));
}

static const char *type_change(Arena *arena, const Move *move) {
    return stored_is_tensor(move->old) && stored_is_tensor(move->new)
               ? text_format(arena, "went from %s to %s", qiec_type_text(arena, move->old->type),
                             qiec_type_text(arena, move->new->type))
               : "has another type";
}

// Axes

static bool is_other_object(const Carrier *carrier, FactorMap factor) {
    const char *name = factor.old->name;
    return name != NULL && factor.new->name != NULL && !text_equal(name, factor.new->name) &&
           map_get(&carrier->objects, name) != NULL;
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
        if (is_other_object(carrier, factor)) {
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

const char *level_advice(Arena *arena, const FactorMap *factor) {
    if (factor->lost == NULL || factor->gained == NULL) {
        return "";
    }
    const char *level = text_format(arena, "%s.%s", factor->old->name, factor->lost);
    return text_format(arena, "%s if that level was renamed, ",
                       policy_text(arena, POLICY_RENAME, level, factor->gained));
}

static const char *size_change(Arena *arena, const Move *move, const FactorMap *factor) {
    if (factor->lost != NULL) {
        return text_format(arena, "has lost the level `%s` of `%s`", factor->lost,
                           factor->old->name);
    }
    if (factor->gained != NULL) {
        return text_format(arena, "has gained the level `%s` of `%s`", factor->gained,
                           factor->new->name);
    }
    return type_change(arena, move);
}

static void review_resizing(Carrier *carrier, Move *move, const FactorMap *factor, bool is_event) {
    Arena *arena = carrier->arena;
    bool gains = factor_map_gains(factor);
    if (!gains && !factor_map_loses(factor)) {
        return;
    }
    const char *what = size_change(arena, move, factor);
    const Policy *policy = policy_find(carrier, POLICY_RESIZE, move->new->name);
    policy = policy != NULL ? policy : policy_find(carrier, POLICY_RESIZE, move->old->name);
    if (is_event) {
        block(arena, move, "carry-reshaped", "%s, and cannot be resized within %s; add %s%s", what,
              support_text(arena, &move->new->support), level_advice(arena, factor),
              move_replacements(arena, move));
    } else if (policy == NULL || (gains && policy->value == NULL)) {
        block(arena, move, "carry-reshaped", "%s; add %s%s to keep the entries that stay, %s", what,
              level_advice(arena, factor),
              policy_text(arena, POLICY_RESIZE, move->new->name, gains ? "NUMBER" : NULL),
              move_replacements(arena, move));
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
                  factor->new->name, move_replacements(arena, move));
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

static bool has_same_form(Arena *arena, const Stored *before, const Stored *after) {
    if (before->type == NULL || after->type == NULL) {
        return before->type == after->type && digest_equal(before->form, after->form);
    }
    if (!stored_is_tensor(before) || !stored_is_tensor(after)) {
        return text_equal(qiec_type_text(arena, before->type), qiec_type_text(arena, after->type));
    }
    bool widens = before->type->element == ELEMENT_INT && after->type->element == ELEMENT_REAL;
    return (before->type->element == after->type->element || widens) &&
           stored_rank(before) == stored_rank(after) && before->visit_rank == after->visit_rank;
}

static void map_value(Carrier *carrier, Move *move) {
    Arena *arena = carrier->arena;
    if (!has_same_form(arena, move->old, move->new)) {
        block(arena, move, "carry-reshaped", "%s; add %s", type_change(arena, move),
              move_replacements(arena, move));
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

static void decide(Carrier *carrier, Move *move) {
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
              policy_text(arena, POLICY_RENAME, "OLD", move_value(move)->name),
              move_replacements(arena, move));
    } else if (move->new != NULL && map_get(&carrier->doubts, move->old->name) != NULL) {
        block(arena, move, "carry-inexact-rename",
              "looks like the old `%s`, but the density changed too; add %s if it is, %s",
              move->old->name, policy_text(arena, POLICY_RENAME, move->old->name, move->new->name),
              move_replacements(arena, move));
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
    decide(carrier, move);
    return move;
}
