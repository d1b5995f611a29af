// What the files of this folder share: the plan that says what becomes of each value.
#pragma once

#include "base/limits.h"
#include "migrate/values/axis_map.h"
#include "migrate/values/stored.h"

typedef enum {
    FATE_CARRIED,
    FATE_KEPT, // as it is, unread
    FATE_DROPPED,
    FATE_SET,
    FATE_BLOCKED, // an error, but only for a file that has the value or needs it
} Fate;

typedef struct {
    Fate fate;
    const Stored *old, *new; // one may be NULL
    AxisMap *axes;           // of one that is carried
    AxisMap codes;           // likewise; it has no factor unless they change
    const char *given;       // JSON, for one that is set or for the new entries of one that grows
    const char *code, *obstacle;
} Move;

// The new one, if there is one.
static inline const Stored *move_value(const Move *move) {
    return move->new != NULL ? move->new : move->old;
}

struct Carrier {
    Arena *arena;
    Inventory old, new;
    Policies *policies;
    Map named_policies;             // by flag and name
    VECTOR(Policy *) open_policies; // those with a `*`
    Map renames;                    // old name to new
    Map doubts;                     // the old names among those that need the user's word
    bool is_same;                   // under the renames, the density and all that is generated
    VECTOR(Move *) moves;
    Map by_old, by_new;        // moves, by their values' names
    Map level_maps;            // of FactorMap, by the two axes
    Map objects;               // the new version's axes, by name
    VECTOR(FactorMap) changed; // the enumerations that have other levels or another order
    Map deductions;            // of learned.c
};

// policy.c

void policies_index(Carrier *carrier);
// The last one of that kind, or NULL. It counts as used. `name` may be NULL.
const Policy *policy_find(const Carrier *carrier, PolicyKind kind, const char *name);
// "`--drop x`", quoted for a shell. `value` may be NULL.
const char *policy_text(Arena *arena, PolicyKind kind, const char *name, const char *value);

// pairing.c

// Fills in `renames`, `doubts` and `is_same`.
void pair_values(Carrier *carrier);
// What an old value has become, or NULL.
const Stored *partner_of(const Carrier *carrier, const Stored *old);

// move.c

Move *move_of(Carrier *carrier, const Stored *old, const Stored *new);
FactorMap map_levels(Carrier *carrier, const QiecAxis *old, const QiecAxis *new);
// "`--set x=JSON` to give it a value, or `--drop x` to leave it out"
const char *move_replacements(Arena *arena, const Move *move);
// What to add if the level that is lost is the one that is gained; or "".
const char *level_advice(Arena *arena, const FactorMap *factor);

// cargo.c

// False, after an error, if it is blocked.
bool move_may_go(const Move *move, Cargo *cargo, Span span);
// The error for a file that needs the new value, and has nothing to make it from.
void move_refuse_missing(const Move *move, Cargo *cargo);
// The error for passing LIMIT_CARRIED_ENTRIES. It gives false.
bool move_refuse_growth(const Move *move, Cargo *cargo);
// Adds it to the cargo's changes, if it is one.
void move_tell(Arena *arena, const Move *move, Cargo *cargo);
// The new code for the text of an old one; or POSITION_NONE, after an error.
int64_t move_recode(const Move *move, Cargo *cargo, Span span);
// The new length of an axis; or POSITION_NONE, after an error.
int64_t move_length(const Move *move, size_t axis, int64_t length, Cargo *cargo, Span span);

// given.c: the values that policies give.

typedef struct {
    int64_t lengths[LIMIT_RANK];
    size_t count;
    Texts entries; // row-major; or just one, for all
} Given;

// `lengths` has the int64_t of each open axis that the file shows, by its new binder.
void lengths_note(Arena *arena, Map *lengths, const QiecAxis *axis, int64_t length);
// These two give false after an error.
bool given_read(Arena *arena, const Move *move, const Map *lengths, Cargo *cargo, Given *given);
bool given_fill_fits(const Move *move, Cargo *cargo);

// learned.c: the weights of deductions, which go by names such as `D.lex.3`.

// The old version's deduction that the name is a weight of, or NULL.
const QiecDeduction *learned_owner(const Carrier *carrier, const char *name);
// NULL if the new version has no weight for the same word or rule.
const char *learned_new_name(Carrier *carrier, const QiecDeduction *old, const char *name);
