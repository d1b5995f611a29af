// Which members the result has, and under which names.
#include "migrate/values/json/document.h"

static const char *name_for(const Document *document, const Stored *new, bool has_stan_name) {
    if ((has_stan_name || document->is_for_stan) && new->stan_name != NULL) {
        return new->stan_name;
    }
    return new->label != NULL ? new->label : new->name;
}

static const Stored *find_new(const Document *document, const char *name) {
    const Stored *new = map_get(&document->carrier->new.by_name, name);
    return new != NULL ? new : map_get(&document->carrier->new.by_stan_name, name);
}

static const char *place_weight(Document *document, const Member *member,
                                const QiecDeduction *owner) {
    Arena *arena = document->arena;
    const Policy *renamed = policy_find(document->carrier, POLICY_RENAME, member->name);
    const char *name =
        renamed != NULL ? renamed->value : learned_new_name(document->carrier, owner, member->name);
    if (name == NULL) {
        diagnose_error(document->cargo->diagnostics, member->key, "carry-dropped",
                       "the word, rule or deduction of the weight `%s` is gone; add %s to leave it "
                       "out, %s if the deduction was renamed, or %s to copy it as it is",
                       member->name, policy_text(arena, POLICY_DROP, member->name, NULL),
                       policy_text(arena, POLICY_RENAME, owner->name, "NEW"),
                       policy_text(arena, POLICY_KEEP, member->name, NULL));
    } else if (!text_equal(name, member->name)) {
        VECTOR_PUSH(arena, &document->cargo->changes,
                    text_format(arena, "renamed `%s` to `%s`", member->name, name));
    }
    return name;
}

// The new name of a member that is no value of the old version, or NULL.
static const char *place_stranger(Document *document, const Member *member) {
    Arena *arena = document->arena;
    Diagnostics *diagnostics = document->cargo->diagnostics;
    const char *name = member->name;
    const Stored *new = find_new(document, name);
    const Move *move = new != NULL ? map_get(&document->carrier->by_new, new->name) : NULL;
    if (policy_find(document->carrier, POLICY_DROP, name) != NULL ||
        (move != NULL && move->fate == FATE_SET)) {
        return NULL;
    }
    const QiecDeduction *owner = learned_owner(document->carrier, name);
    bool is_kept = policy_find(document->carrier, POLICY_KEEP, name) != NULL;
    if (new != NULL) {
        map_put(arena, &document->moved, new->name, new);
    }
    if (is_kept || owner != NULL) {
        return is_kept ? name : place_weight(document, member, owner);
    }
    if (new != NULL) {
        diagnose_error(diagnostics, member->key, "carry-unknown",
                       "only the new version has `%s`, so this file may be carried already; if "
                       "not, add %s to take it as it is, or %s",
                       name, policy_text(arena, POLICY_KEEP, name, NULL),
                       policy_text(arena, POLICY_DROP, name, NULL));
        return NULL;
    }
    diagnose_warning(diagnostics, member->key, "carry-unread",
                     "neither version reads `%s`, so it is copied as it is; %s or %s says which "
                     "you want",
                     name, policy_text(arena, POLICY_KEEP, name, NULL),
                     policy_text(arena, POLICY_DROP, name, NULL));
    return name;
}

static const char *place(Document *document, const Member *member) {
    Arena *arena = document->arena;
    const Move *move = member->move;
    const char *name = move_value(move)->name;
    bool is_first = map_get(&document->moved, name) == NULL;
    map_put(arena, &document->moved, name, move);
    if (move->fate == FATE_BLOCKED && !is_first) {
        return NULL;
    }
    if (!move_may_go(move, document->cargo, member->key)) {
        return NULL;
    }
    if (is_first) {
        move_tell(arena, move, document->cargo);
    }
    if (move->fate == FATE_CARRIED && member->first_axis > move->old->visit_rank &&
        !move->new->is_shareable) {
        diagnose_error(document->cargo->diagnostics, member->key, "carry-reshaped",
                       "one value of `%s` no longer does for all rows; add %s", name,
                       policy_text(arena, POLICY_SET, name, "JSON"));
    }
    if (move->fate == FATE_DROPPED || (move->fate == FATE_SET && member->visit[0] != '\0')) {
        // The visits of a site that is set are written anew.
        map_put(arena, &document->moved, name, move->fate == FATE_SET ? NULL : move);
        return NULL;
    }
    if (move->new == NULL) {
        return member->name;
    }
    return member->visit[0] != '\0' ? text_format(arena, "%s%s", name, member->visit)
                                    : name_for(document, move->new, member->has_stan_name);
}

// `member` is NULL for a new one.
static void write_key(Document *document, const Member *member, const char *name) {
    const Member *first = document->members.items;
    if (map_get(&document->written, name) != NULL) {
        diagnose_error(document->cargo->diagnostics, member != NULL ? member->key : (Span){0},
                       "carry-collision", "the result would have `%s` twice", name);
    }
    const Member *after = member != NULL && member != first ? member : first + 1;
    if (document->written.count > 0 && document->members.count > 1) {
        document_copy(document, after[-1].value.end, after->key.start);
    } else if (document->written.count > 0) {
        buffer_add(&document->out, ", ");
    }
    map_put(document->arena, &document->written, name, name);
    if (member != NULL && text_equal(member->name, name)) {
        document_copy(document, member->key.start, member->key.end);
    } else {
        json_t *key = json_string(name);
        json_dump_callback(key, buffer_take_piece, &document->out, JSON_ENCODE_ANY);
        json_decref(key);
    }
    member = member != NULL ? member : first;
    document_copy(document, member->key.end, member->value.start);
}

static void write_member(Document *document, const Member *member) {
    const Move *move = member->move;
    write_key(document, member, member->new_name);
    if (move == NULL || move->fate == FATE_KEPT) {
        document_copy(document, member->value.start, member->value.end);
    } else if (move->fate == FATE_SET) {
        document_write_given(document, move);
    } else {
        document_write_value(document, move, member->value, member->draw_rank, member->first_axis);
    }
}

static bool had_kind(const Inventory *old, StoredKind kind) {
    bool had = false;
    VECTOR_EACH (stored, &old->list) {
        had |= (*stored)->kind == kind;
    }
    return had;
}

// The reference machine takes the visits of a scan's site one by one.
static void write_visits(Document *document, const Move *move) {
    Given given;
    if (!given_read(document->arena, move, &document->lengths, document->cargo, &given)) {
        return;
    }
    size_t visits = 1;
    for (size_t i = 0; i < move->new->visit_rank; i++) {
        visits *= (size_t)given.lengths[i];
    }
    size_t next = 0;
    for (size_t i = 0; i < visits && document->cargo->diagnostics->error_count == 0; i++) {
        write_key(document, NULL, text_format(document->arena, "%s@%zu", move->new->name, i));
        document_write_block(document, move, given.lengths + move->new->visit_rank,
                             stored_rank(move->new) - move->new->visit_rank, &given, &next);
    }
}

// A file needs the new values of the kinds that it holds. Sizes and first weights go with the data.
static void write_arrivals(Document *document) {
    const bool *has = document->has;
    bool has_data = has[STORED_DATA] || has[STORED_SIZE];
    const bool needs[STORED_KIND_COUNT] = {
        [STORED_DATA] = has_data,
        [STORED_SIZE] = has_data,
        [STORED_WEIGHT] =
            has[STORED_WEIGHT] || (has_data && !had_kind(&document->carrier->old, STORED_WEIGHT)),
        [STORED_SITE] = has[STORED_SITE],
        [STORED_GENERATED] = has[STORED_GENERATED]};
    VECTOR_EACH (each, &document->carrier->moves) {
        const Move *move = *each;
        if (move->new == NULL || !needs[move->new->kind] ||
            map_get(&document->moved, move->new->name) != NULL) {
            continue;
        }
        bool is_new = move->old == NULL || move->old->kind != move->new->kind;
        if (move->fate == FATE_SET) {
            move_tell(document->arena, move, document->cargo);
        }
        if (move->fate == FATE_SET && document->has_visits && move->new->visit_rank > 0) {
            write_visits(document, move);
        } else if (move->fate == FATE_SET) {
            write_key(document, NULL, name_for(document, move->new, false));
            document_write_given(document, move);
        } else if (is_new && move->fate != FATE_DROPPED && !move->new->is_optional) {
            move_refuse_missing(move, document->cargo);
        }
    }
}

static bool has_any(const Document *document) {
    bool has = false;
    for (size_t i = 0; i < STORED_KIND_COUNT; i++) {
        has |= document->has[i];
    }
    return has;
}

// It has members.
static void write_document(Document *document) {
    Member *first = document->members.items;
    const Member *last = first + document->members.count - 1;
    for (Member *member = first; member <= last; member++) {
        if (member->move != NULL && stored_is_tensor(member->move->old)) {
            document_measure(document, member);
        }
        member->new_name =
            member->move != NULL ? place(document, member) : place_stranger(document, member);
    }
    document_copy(document, 0, first->key.start);
    for (Member *member = first; member <= last; member++) {
        if (member->new_name != NULL) {
            write_member(document, member);
        }
    }
    write_arrivals(document);
    document_copy(document, last->value.end, (uint32_t)document->text.size);
}

void carry_json(Carrier *carrier, Cargo *cargo) {
    Arena output = {0};
    Document document = {carrier,          cargo,
                         cargo->text,      cargo->diagnostics->arena,
                         .out = {&output}, .is_for_stan = cargo->is_for_stan};
    Span whole = json_text_whole(cargo->text);
    document_read(&document, whole);
    if (document.members.items == NULL) {
        document_copy(&document, 0, (uint32_t)cargo->text.size);
    } else if (has_any(&document)) {
        write_document(&document);
    } else {
        diagnose_error(cargo->diagnostics, (Span){whole.start, whole.start + 1}, "carry-unknown",
                       "wanted data, inits or weights for the old `%s`, but it has none of these "
                       "names",
                       carrier->old.version.entry->name);
    }
    if (cargo->diagnostics->error_count == 0) {
        cargo->write(cargo->context, buffer_bytes(&document.out), cargo->text.size);
    }
    arena_free(&document.scratch);
    arena_free(&output);
}
