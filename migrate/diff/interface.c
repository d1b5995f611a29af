// Whether data, draws and callers that fitted an entry's old contract fit its new one.
#include "ir/lower.h"
#include "migrate/diff/comparison.h"

// The rules and words for inputs, learned weights or sites.
typedef struct {
    const char *noun, *added, *removed, *renamed, *reshaped;
    const char *stored; // what was made for the old contract
    RenameKind rename;
} Kind;

static const Kind INPUT = {.noun = "input",
                           .added = "input-added",
                           .removed = "input-removed",
                           .renamed = "input-renamed",
                           .reshaped = "input-reshaped",
                           .stored = "existing data",
                           .rename = RENAME_INPUT};
static const Kind WEIGHT = {.noun = "learned weight",
                            .added = "weight-added",
                            .removed = "weight-removed",
                            .renamed = "weight-renamed",
                            .reshaped = "weight-reshaped",
                            .stored = "stored weights",
                            .rename = RENAME_INPUT};
static const Kind SITE = {.noun = "site",
                          .added = "site-added",
                          .removed = "site-removed",
                          .renamed = "site-renamed",
                          .reshaped = "site-reshaped",
                          .stored = "stored draws and inits",
                          .rename = RENAME_SITE};

typedef struct {
    Pair *pair;
    Comparison *comparison;
    Arena *arena;
    Map open_axes, old_open_axes; // which binder stands for which, each way
    Map named_axes;               // the pairs that have been looked at
    Map tight_inputs;             // see tight_support
} Checker;

static Change breaking(const Checker *checker, const char *rule, Span span, const char *old_value,
                       const char *new_value) {
    return (Change){rule,      IMPACT_BREAKING, checker->pair->name, .old_value = old_value,
                    new_value, .span = span};
}

// Shapes

// An open axis may have a new name, but must tie together the same arrays as before.
static bool extents_match(Checker *checker, const QiecAxis *before, const QiecAxis *after);

static bool shapes_match(Checker *checker, QiecShape before, QiecShape after) {
    bool match = before.rank == after.rank;
    for (size_t i = 0; match && i < before.rank; i++) {
        match = extents_match(checker, before.items[i], after.items[i]);
    }
    return match;
}

static bool extents_match(Checker *checker, const QiecAxis *before, const QiecAxis *after) {
    if (before->size > 0 || after->size > 0) {
        return before->size == after->size;
    }
    if (before->binder == NULL || after->binder == NULL) {
        return before->binder == after->binder && before->offset == after->offset &&
               shapes_match(checker, before->factors, after->factors) &&
               shapes_match(checker, before->addends, after->addends);
    }
    if (checker == NULL) {
        return true;
    }
    if (map_get(&checker->open_axes, before->binder) == NULL &&
        map_get(&checker->old_open_axes, after->binder) == NULL) {
        map_put(checker->arena, &checker->open_axes, before->binder, after->binder);
        map_put(checker->arena, &checker->old_open_axes, after->binder, before->binder);
    }
    return text_equal(map_get(&checker->open_axes, before->binder), after->binder);
}

bool types_may_match(const QiecType *before, const QiecType *after) {
    return before->element == after->element && shapes_match(NULL, before->shape, after->shape);
}

static Digest type_digest(const Contract *contract, const QiecType *type) {
    Hasher hasher = hasher_of("type");
    hash_type(&hasher, contract->fingerprint.naming, type);
    return hash_finish(&hasher);
}

// With `may_widen`, whole numbers fit where reals are wanted.
static bool types_match(Checker *checker, const QiecType *before, const QiecType *after,
                        bool may_widen) {
    if (before->element > ELEMENT_TUPLE || after->element > ELEMENT_TUPLE) {
        return digest_equal(type_digest(&checker->pair->old, before),
                            type_digest(&checker->pair->new, after));
    }
    bool widens = may_widen && before->element == ELEMENT_INT && after->element == ELEMENT_REAL;
    bool match = (before->element == after->element || widens) &&
                 before->part_count == after->part_count &&
                 shapes_match(checker, before->shape, after->shape);
    for (size_t i = 0; match && i < before->part_count; i++) {
        match = types_match(checker, before->parts[i], after->parts[i], false);
    }
    return match;
}

// A computation's statics go by position, and a program's axes by name where that stays.
static void match_binders(Checker *checker) {
    const QiecComputation *old = checker->pair->old.entry;
    const QiecComputation *new = checker->pair->new.entry;
    Map names = {0};
    VECTOR_EACH (binder, &new->binders) {
        map_put(checker->arena, &names, binder->name, binder->name);
    }
    for (size_t i = 0; i < old->binders.count; i++) {
        const char *name = old->binders.items[i].name;
        const char *other = !checker->pair->is_positional ? map_get(&names, name)
                            : i < new->binders.count      ? new->binders.items[i].name
                                                          : NULL;
        if (other != NULL) {
            map_put(checker->arena, &checker->open_axes, name, other);
            map_put(checker->arena, &checker->old_open_axes, other, name);
        }
    }
}

// Names and levels

static const char *levels_text(Arena *arena, const QiecAxis *axis) {
    Buffer text = {.arena = arena};
    VECTOR_EACH (level, &axis->levels) {
        buffer_format(&text, "%s%s", text.size > 0 ? ", " : "{", *level);
    }
    buffer_add(&text, text.size > 0 ? "}" : "none");
    return buffer_text(&text);
}

static void compare_levels(Checker *checker, const QiecAxis *old, const QiecAxis *new, Span span) {
    const char *before = levels_text(checker->arena, old);
    const char *after = levels_text(checker->arena, new);
    if (old->levels.count == 0 || text_equal(before, after)) {
        return;
    }
    Comparison *comparison = checker->comparison;
    change_add(comparison, breaking(checker, "levels-changed", span, before, after),
               "old codes and positions stand for other levels",
               "the levels of `%s` went from %s to %s",
               new->name != NULL ? new->name : qiec_axis_text(checker->arena, new), before, after);
    if (new->name != NULL) {
        map_put(comparison->arena, &comparison->levels_changed,
                text_keep(comparison->arena, new->name), comparison);
    }
}

static void compare_axis(Checker *checker, const QiecAxis *before, const QiecAxis *after,
                         Span span) {
    for (size_t i = 0; before->factors.rank == after->factors.rank && i < before->factors.rank;
         i++) {
        compare_axis(checker, before->factors.items[i], after->factors.items[i], span);
    }
    if (before->name == NULL || after->name == NULL) {
        compare_levels(checker, before, after, span);
        return;
    }
    const char *key = text_format(checker->arena, "%s %s", before->name, after->name);
    if (map_get(&checker->named_axes, key) != NULL) {
        return;
    }
    map_put(checker->arena, &checker->named_axes, key, key);
    compare_levels(checker, before, after, span);
    bool is_local = checker->pair->is_positional && before->binder != NULL;
    if (!is_local && !text_equal(before->name, after->name)) {
        change_add(checker->comparison,
                   (Change){"axis-renamed", IMPACT_COMPATIBLE, checker->pair->name,
                            .old_value = before->name, after->name, span, .rename = RENAME_AXIS},
                   "only the labels of stored draws are out of date",
                   "the axis `%s` of `%s` is now `%s`", before->name, checker->pair->name,
                   after->name);
    }
}

static void compare_axes(Checker *checker, const QiecType *before, const QiecType *after,
                         Span span) {
    for (size_t i = 0; before->shape.rank == after->shape.rank && i < before->shape.rank; i++) {
        compare_axis(checker, before->shape.items[i], after->shape.items[i], span);
    }
    if (before->classes != NULL && after->classes != NULL &&
        types_may_match(&(QiecType){.shape = {&before->classes, 1}},
                        &(QiecType){.shape = {&after->classes, 1}})) {
        compare_axis(checker, before->classes, after->classes, span);
    }
}

// Supports

// Lowering does not look for an input's bounds behind a let, though data outside them did not fit.
static const ValueSupport *tight_support(Checker *checker, const ContractValue *input) {
    Pair *pair = checker->pair;
    if (checker->tight_inputs.count == 0 && pair->old_model != NULL) {
        const IrModel *model =
            ir_lower(pair->arena, pair->old.entry, (LowerOptions){.drops_aliases = true},
                     &(Diagnostics){.arena = pair->arena});
        Contract tight = contract_of(pair->arena, pair->old.entry, model, &pair->aliases);
        VECTOR_EACH (each, &tight.inputs) {
            map_put(pair->arena, &checker->tight_inputs, each->name, &each->support);
        }
    }
    const ValueSupport *support = map_get(&checker->tight_inputs, input->name);
    return support != NULL ? support : &input->support;
}

static void compare_support(Checker *checker, const Kind *kind, const ContractValue *old,
                            const ContractValue *new) {
    Arena *arena = checker->arena;
    if (support_contains(arena, &new->support, &old->support)) {
        return;
    }
    const char *before = support_text(arena, &old->support);
    const char *after = support_text(arena, &new->support);
    bool reads_alike = text_equal(before, after);
    // The bounds of an input name only axes, whose digests may move when another input comes.
    if (kind != &SITE &&
        (reads_alike || support_contains(arena, &new->support, tight_support(checker, old)))) {
        return;
    }
    const char *how = reads_alike
                          ? text_format(arena, "%s, depends on something that changed", after)
                          : text_format(arena, "went from %s to %s", before, after);
    change_add(checker->comparison, breaking(checker, "support-narrowed", new->span, before, after),
               text_format(arena, "%s may lie outside it", kind->stored),
               "the support of the %s `%s`%s %s", kind->noun, new->name, reads_alike ? "," : "",
               how);
}

// Inputs and sites

static const char *shape_text(Arena *arena, const ContractValue *value) {
    return text_format(arena, "%s%s", qiec_type_text(arena, value->type),
                       value->shareable ? " or one for all rows" : "");
}

static void compare_value(Checker *checker, const Kind *kind, const ContractValue *old,
                          const ContractValue *new) {
    Arena *arena = checker->arena;
    Comparison *comparison = checker->comparison;
    const char *entry = checker->pair->name;
    if (!text_equal(old->name, new->name) && (kind == &SITE || !checker->pair->is_positional)) {
        Change change = breaking(checker, kind->renamed, new->span, old->name, new->name);
        change.rename = kind->rename;
        change_add(comparison, change, text_format(arena, "the old name is in %s", kind->stored),
                   "the %s `%s` of `%s` is now `%s`", kind->noun, old->name, entry, new->name);
        comparison_alias(comparison, old->name, new->name);
    }
    if (!types_match(checker, old->type, new->type, true) || (old->shareable && !new->shareable)) {
        const char *before = shape_text(arena, old);
        const char *after = shape_text(arena, new);
        change_add(comparison, breaking(checker, kind->reshaped, new->span, before, after),
                   text_format(arena, "%s will not fit", kind->stored),
                   "the %s `%s` of `%s` went from %s to %s", kind->noun, new->name, entry, before,
                   after);
        return;
    }
    compare_axes(checker, old->type, new->type, new->span);
    compare_support(checker, kind, old, new);
    if (old->role != new->role) {
        change_add(comparison,
                   (Change){"role-changed", IMPACT_NONE, entry,
                            .old_value = qiec_role_name(old->role), qiec_role_name(new->role),
                            .span = new->span},
                   NULL, "the role of the input `%s` of `%s` went from %s to %s", new->name, entry,
                   qiec_role_name(old->role), qiec_role_name(new->role));
    }
}

static const Kind *kind_of(const ContractValue *value, bool is_site) {
    return is_site ? &SITE : qiec_role_is_learned(value->role) ? &WEIGHT : &INPUT;
}

static const char *names_text(Arena *arena, ContractValues values) {
    Buffer text = {.arena = arena};
    for (size_t i = 0; i < values.count; i++) {
        buffer_format(&text, "%s%s", i > 0 ? ", " : "", values.items[i].name);
    }
    return buffer_text(&text);
}

// For each old value, the new one or NULL. A computation's parameters are matched by position,
// unless their names show that some came, went or changed places.
static const ContractValue **match_values(const Pair *pair, ContractValues old, ContractValues new,
                                          bool is_positional) {
    Map by_name = {0};
    VECTOR_EACH (value, &new) {
        map_put(pair->arena, &by_name, value->name, value);
    }
    const ContractValue **matches = ARENA_ARRAY(pair->arena, const ContractValue *, old.count);
    bool some_moved = false;
    for (size_t i = 0; i < old.count; i++) {
        const char *alias = map_get(&pair->aliases, old.items[i].name);
        matches[i] = map_get(&by_name, alias != NULL ? alias : old.items[i].name);
        some_moved |= matches[i] != NULL && (size_t)(matches[i] - new.items) != i;
    }
    bool is_same = digest_equal(pair->old.fingerprint.whole, pair->new.fingerprint.whole);
    bool by_position = is_positional && old.count == new.count && (is_same || !some_moved);
    for (size_t i = 0; by_position && i < old.count; i++) {
        matches[i] = &new.items[i];
    }
    return matches;
}

static void compare_values(Checker *checker, ContractValues old, ContractValues new,
                           bool are_sites) {
    Arena *arena = checker->arena;
    const Pair *pair = checker->pair;
    const ContractValue **matches = match_values(pair, old, new, pair->is_positional && !are_sites);
    bool *is_matched = ARENA_ARRAY(arena, bool, new.count);
    const ContractValue *last = NULL;
    const ContractValue *moved = NULL;
    for (size_t i = 0; i < old.count; i++) {
        const ContractValue *value = &old.items[i];
        const Kind *kind = kind_of(value, are_sites);
        if (matches[i] == NULL) {
            Change change = breaking(checker, kind->removed, value->span, value->name, NULL);
            change.is_in_old = true;
            change_add(checker->comparison, change,
                       text_format(arena, "it is still in %s", kind->stored),
                       "`%s` no longer has the %s `%s`", pair->name, kind->noun, value->name);
            continue;
        }
        is_matched[matches[i] - new.items] = true;
        moved = moved == NULL && last != NULL && matches[i] < last ? matches[i] : moved;
        last = matches[i];
        compare_value(checker, kind, value, matches[i]);
    }
    for (size_t i = 0; i < new.count; i++) {
        const ContractValue *value = &new.items[i];
        const Kind *kind = kind_of(value, are_sites);
        if (!is_matched[i]) {
            change_add(checker->comparison,
                       breaking(checker, kind->added, value->span, NULL, value->name),
                       text_format(arena, "it is missing from %s", kind->stored),
                       "`%s` has a new %s, `%s`", pair->name, kind->noun, value->name);
        }
    }
    if (moved != NULL && !are_sites) {
        const char *before = names_text(arena, old);
        const char *after = names_text(arena, new);
        change_add(checker->comparison,
                   breaking(checker, "inputs-reordered", moved->span, before, after),
                   "callers that pass them by position break",
                   "the inputs of `%s` went from (%s) to (%s)", pair->name, before, after);
    }
}

static bool has_size(const Contract *contract, const char *name) {
    bool has = false;
    VECTOR_EACH (size, &contract->sizes) {
        has |= text_equal(size->name, name);
    }
    return has;
}

// A size that the data gives by its name is an input of the generated model.
static void compare_sizes(Checker *checker) {
    const Pair *pair = checker->pair;
    VECTOR_EACH (size, &pair->new.sizes) {
        if (has_size(&pair->old, size->name)) {
            continue;
        }
        const char *old = map_get(&checker->old_open_axes, size->name);
        bool is_renamed = old != NULL && has_size(&pair->old, old);
        Change change = breaking(checker, is_renamed ? INPUT.renamed : INPUT.added, size->span,
                                 is_renamed ? old : NULL, size->name);
        change.rename = is_renamed ? RENAME_INPUT : RENAME_NONE;
        change_add(checker->comparison, change, "it is missing from existing data",
                   "the data of `%s` must now give a size under the name `%s`", pair->name,
                   size->name);
    }
}

// Results, statics and effects

static const char *results_text(Arena *arena, ContractValues results) {
    Buffer text = {.arena = arena};
    VECTOR_EACH (result, &results) {
        buffer_format(&text, "%s%s%s%s", text.size > 0 ? ", " : "",
                      result->name != NULL ? result->name : "", result->name != NULL ? " : " : "",
                      qiec_type_text(arena, result->type));
    }
    return buffer_text(&text);
}

static void compare_results(Checker *checker, ContractValues old, ContractValues new) {
    bool match = old.count == new.count;
    for (size_t i = 0; match && i < old.count; i++) {
        match = text_equal(old.items[i].name, new.items[i].name) &&
                types_match(checker, old.items[i].type, new.items[i].type, false);
    }
    for (size_t i = 0; match && i < old.count; i++) {
        compare_axes(checker, old.items[i].type, new.items[i].type, new.items[i].span);
    }
    if (!match) {
        const char *before = results_text(checker->arena, old);
        const char *after = results_text(checker->arena, new);
        Span span = new.count > 0 ? new.items[0].span : checker->pair->new.entry->span;
        change_add(checker->comparison, breaking(checker, "returns-changed", span, before, after),
                   "its callers get something else", "`%s` returned `%s`, and now returns `%s`",
                   checker->pair->name, before, after);
    }
}

static const char *sorts_text(Arena *arena, QiecTelescope binders) {
    Buffer text = {.arena = arena};
    VECTOR_EACH (binder, &binders) {
        buffer_format(&text, "%s%s", text.size > 0 ? ", " : "",
                      qiec_sort_text(arena, binder->sort));
    }
    return text_format(arena, "[%s]", buffer_text(&text));
}

static bool row_has(QiecRow row, const char *name) {
    bool has = false;
    VECTOR_EACH (instance, &row.listed) {
        has |= text_equal((*instance)->name, name);
    }
    return has;
}

static void compare_headers(Checker *checker, const QiecComputation *old,
                            const QiecComputation *new) {
    Arena *arena = checker->arena;
    const char *before = sorts_text(arena, old->binders);
    const char *after = sorts_text(arena, new->binders);
    if (!text_equal(before, after)) {
        change_add(checker->comparison,
                   breaking(checker, "statics-changed", new->span, before, after),
                   "its callers give the old ones", "the statics of `%s` went from %s to %s",
                   new->name, before, after);
    }
    Change change = breaking(checker, "effect-added", new->span, qiec_row_text(arena, old->row),
                             qiec_row_text(arena, new->row));
    VECTOR_EACH (instance, &new->row.listed) {
        if (!row_has(old->row, (*instance)->name)) {
            change_add(checker->comparison, change, "its callers must now handle it",
                       "`%s` has a new effect, `%s`", new->name, (*instance)->name);
        }
    }
    change.rule = "effect-removed";
    change.impact = IMPACT_NONE;
    VECTOR_EACH (instance, &old->row.listed) {
        if (!row_has(new->row, (*instance)->name)) {
            change_add(checker->comparison, change, NULL, "`%s` no longer has the effect `%s`",
                       new->name, (*instance)->name);
        }
    }
}

void compare_interfaces(Pair *pair) {
    Checker checker = {pair, pair->comparison, .arena = pair->arena};
    match_binders(&checker);
    compare_values(&checker, pair->old.inputs, pair->new.inputs, false);
    compare_values(&checker, pair->old.sites, pair->new.sites, true);
    compare_results(&checker, pair->old.results, pair->new.results);
    if (pair->is_chosen) {
        compare_sizes(&checker);
    }
    if (pair->old.entry->kind != COMPUTATION_PROGRAM &&
        pair->new.entry->kind != COMPUTATION_PROGRAM) {
        compare_headers(&checker, pair->old.entry, pair->new.entry);
    }
}
