// Finds the inputs and sites that only changed their names. Each guess is put to the fingerprint,
// which can hash any name as another.
#include "migrate/diff/comparison.h"
#include "migrate/diff/matching.h"

// A trial of each name takes a fingerprint of its own.
enum { MOST_TRIED_SINGLY = 32 };

// No name is spelled so.
static const char TRIED[] = "?", UNMATCHED[] = "*";

// A name that the other version lacks.
typedef struct {
    const ContractValue *value;
    bool is_site;
    size_t position;
    bool is_matched;
} Lone;

typedef struct {
    const Contract *contract;
    const IrModel *model;
    VECTOR(Lone) names;
    Map aliases;
} Side;

// What two names must share, from the most telling to the least.
typedef enum {
    TRIAL_EVERYTHING,
    TRIAL_USES,       // all but a site's own prior
    TRIAL_DEFINITION, // a site's prior, or an input's role and place
} Trial;

static void add_lone(Arena *arena, Side *side, ContractValues own, ContractValues other,
                     bool is_site) {
    Map names = {0};
    VECTOR_EACH (value, &other) {
        map_put(arena, &names, value->name, value);
    }
    for (size_t i = 0; i < own.count; i++) {
        if (map_get(&names, own.items[i].name) == NULL) {
            VECTOR_PUSH(arena, &side->names, (Lone){&own.items[i], is_site, .position = i});
            map_put(arena, &side->aliases, own.items[i].name, UNMATCHED);
        }
    }
}

static Side side_of(const Pair *pair, const Contract *own, const IrModel *model,
                    const Contract *other) {
    Side side = {own, .model = model};
    if (!pair->is_positional) {
        add_lone(pair->arena, &side, own->inputs, other->inputs, false);
    }
    add_lone(pair->arena, &side, own->sites, other->sites, true);
    return side;
}

static Fingerprint fingerprint_with(Arena *arena, const Side *side, const Map *aliases) {
    return fingerprint_take(arena, side->contract->entry, side->model, aliases);
}

// The common case, at the cost of one fingerprint however many names there are.
static bool match_in_order(Pair *pair, const Side *old, const Side *new) {
    Map aliases = {0};
    bool is_alike = old->names.count == new->names.count;
    for (size_t i = 0; is_alike && i < old->names.count; i++) {
        const Lone *from = &old->names.items[i];
        const Lone *to = &new->names.items[i];
        is_alike =
            from->is_site == to->is_site && types_may_match(from->value->type, to->value->type);
        map_put(pair->arena, &aliases, from->value->name, to->value->name);
    }
    if (!is_alike || !digest_equal(fingerprint_with(pair->arena, old, &aliases).whole,
                                   pair->new.fingerprint.whole)) {
        return false;
    }
    pair->aliases = aliases;
    return true;
}

static Digest own_term(const Fingerprint *fingerprint, const Lone *name) {
    const SiteDigests *site = map_get(&fingerprint->sites, name->value->name);
    return name->is_site && site != NULL ? site->term : (Digest){0};
}

static Digest definition_of(const Fingerprint *blind, const Lone *name) {
    return name->is_site ? own_term(blind, name) : digest_of_numbers("place", name->position, 0);
}

static Digest try_singly(Arena *arena, Side *side, const Lone *name, Trial trial) {
    map_put(arena, &side->aliases, name->value->name, TRIED);
    Arena scratch = {0};
    Fingerprint fingerprint = fingerprint_with(&scratch, side, &side->aliases);
    Digest digest = trial == TRIAL_EVERYTHING
                        ? fingerprint.whole
                        : fingerprint_without(&scratch, &fingerprint, own_term(&fingerprint, name));
    arena_free(&scratch);
    map_put(arena, &side->aliases, name->value->name, UNMATCHED);
    return digest;
}

static Candidates candidates_of(Arena *arena, Side *side, Trial trial) {
    Fingerprint blind = trial == TRIAL_DEFINITION ? fingerprint_with(arena, side, &side->aliases)
                                                  : (Fingerprint){0};
    Candidates candidates = {0};
    VECTOR_EACH (name, &side->names) {
        if (name->is_matched) {
            continue;
        }
        Hasher hasher = hasher_of(name->is_site ? "site" : qiec_role_name(name->value->role));
        hash_digest(&hasher, trial == TRIAL_DEFINITION ? definition_of(&blind, name)
                                                       : try_singly(arena, side, name, trial));
        VECTOR_PUSH(arena, &candidates, (Candidate){hash_finish(&hasher), name});
    }
    return candidates;
}

static void match_by(Pair *pair, Side *old, Side *new, Trial trial) {
    Arena *arena = pair->arena;
    Candidates lost = candidates_of(arena, old, trial);
    Matches matches = match_uniquely(arena, lost, candidates_of(arena, new, trial));
    VECTOR_EACH (match, &matches) {
        Lone *from = match->old;
        Lone *to = match->new;
        if (types_may_match(from->value->type, to->value->type)) {
            from->is_matched = to->is_matched = true;
            map_put(arena, &old->aliases, from->value->name, to->value->name);
            map_put(arena, &new->aliases, to->value->name, NULL);
            map_put(arena, &pair->aliases, from->value->name, to->value->name);
        }
    }
}

bool find_renames(Pair *pair) {
    Side old = side_of(pair, &pair->old, pair->old_model, &pair->new);
    Side new = side_of(pair, &pair->new, pair->model, &pair->old);
    if (old.names.count == 0 || new.names.count == 0) {
        return false;
    }
    if (match_in_order(pair, &old, &new)) {
        return true;
    }
    if (old.names.count + new.names.count <= MOST_TRIED_SINGLY) {
        match_by(pair, &old, &new, TRIAL_EVERYTHING);
        match_by(pair, &old, &new, TRIAL_USES);
    }
    match_by(pair, &old, &new, TRIAL_DEFINITION);
    return pair->aliases.count > 0;
}

Map diff_find_renames(Arena *arena, const QiecComputation *old, const IrModel *old_model,
                      const QiecComputation *new, const IrModel *model) {
    bool both_lower = old_model != NULL && model != NULL;
    Pair pair = {.arena = arena,
                 .old_model = both_lower ? old_model : NULL,
                 .model = both_lower ? model : NULL};
    pair.old = contract_of(arena, old, pair.old_model, NULL);
    pair.new = contract_of(arena, new, pair.model, NULL);
    find_renames(&pair);
    return pair.aliases;
}
