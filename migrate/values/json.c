// Carries one JSON object. What does not change keeps its bytes: numbers, layout and line ends.
#include <stdlib.h>
#include <string.h>

#include "base/json_text.h"
#include "migrate/values/carrier.h"

typedef struct {
    Span key, value;
    const char *name;
    const Move *move;  // NULL for one that the old version does not know
    const char *visit; // the `@3` of a site's address, or ""
    bool has_stan_name;
    size_t first_axis;    // the first of the type's that it has
    size_t draw_rank;     // its axes in front of those
    const char *new_name; // NULL if it is left out
} Member;

typedef struct {
    Carrier *carrier;
    Cargo *cargo;
    Bytes text;
    Arena *arena;
    Arena scratch; // for the items of the arrays in hand
    Buffer out;
    VECTOR(Member) members;
    bool has[STORED_KIND_COUNT];
    bool has_visits, is_for_stan;
    Map lengths;
    Map written, moved;  // the new names of members; those of the values that they belong to
    const Member *draws; // a site's with axes for chains or draws, or NULL
    size_t added;        // entries
} Document;

static void copy(Document *document, uint32_t start, uint32_t end) {
    buffer_add_bytes(&document->out, document->text.data + start, end - start);
}

// Reading

// `s@3` is a visit of a scan's site, or a site that several calls reach.
static const Stored *find_stored(const Document *document, Member *member) {
    const Inventory *old = &document->carrier->old;
    const Stored *exact = map_get(&old->by_name, member->name);
    const char *at = strrchr(member->name, '@');
    if (at != NULL && at[1] != '\0' && at[1 + strspn(at + 1, "0123456789")] == '\0') {
        const Stored *site = map_get(
            &old->by_name, text_copy(document->arena, member->name, (size_t)(at - member->name)));
        if (site != NULL && site->kind == STORED_SITE && (exact == NULL || site->visit_rank > 0)) {
            member->visit = at;
            member->first_axis = site->visit_rank;
            return site;
        }
    }
    member->has_stan_name = exact == NULL;
    return exact != NULL ? exact : map_get(&old->by_stan_name, member->name);
}

static void read_members(Document *document, Span whole) {
    Arena *arena = document->arena;
    Spans parts = json_text_parts(arena, document->text, whole);
    for (size_t i = 0; i < parts.count; i += 2) {
        Member member = {parts.items[i], parts.items[i + 1],
                         json_text_string(arena, document->text, parts.items[i]), .visit = ""};
        const Stored *stored = find_stored(document, &member);
        if (stored != NULL) {
            member.move = map_get(&document->carrier->by_old, stored->name);
            document->has[stored->kind] |= stored->namesake == NULL;
            document->is_for_stan |= member.has_stan_name && stored->kind != STORED_GENERATED;
        }
        document->has[STORED_WEIGHT] |= learned_owner(document->carrier, member.name) != NULL;
        document->has_visits |= member.visit[0] != '\0';
        VECTOR_PUSH(arena, &document->members, member);
    }
}

// The rest of the file shows whether a name is the input's or the site's, or else its rank does.
static void settle_namesakes(Document *document) {
    bool has_data = document->has[STORED_DATA];
    bool has_sites = document->has[STORED_SITE];
    VECTOR_EACH (member, &document->members) {
        const Stored *input = member->move != NULL ? member->move->old : NULL;
        if (input == NULL || input->namesake == NULL) {
            continue;
        }
        size_t depth = json_text_depth(document->text, member->value);
        if (has_data != has_sites ? has_sites : depth != stored_rank(input)) {
            member->move = map_get(&document->carrier->by_old, input->namesake->name);
        } else if (has_data == has_sites && depth == stored_rank(input->namesake)) {
            diagnose_error(document->cargo->diagnostics, member->key, "carry-collision",
                           "`%s` is both an input and a site, and nothing shows which this is",
                           input->name);
        }
        document->has[member->move->old->kind] = true;
    }
}

static Span first_item(Document *document, Span array, int64_t *length) {
    ArenaMark mark = arena_mark(&document->scratch);
    Spans items = json_text_parts(&document->scratch, document->text, array);
    Span first = items.count > 0 ? items.items[0] : array;
    *length = (int64_t)items.count;
    arena_rewind(&document->scratch, mark);
    return first;
}

// An input may be one value for all rows. A site may have axes for chains and draws.
static void measure(Document *document, Member *member) {
    const Move *move = member->move;
    size_t rank = stored_rank(move->old) - member->first_axis;
    size_t depth = json_text_depth(document->text, member->value);
    bool is_drawn = move->old->kind == STORED_SITE || move->old->kind == STORED_GENERATED;
    if (is_drawn && depth > rank && depth - rank <= LIMIT_RANK) {
        member->draw_rank = depth - rank;
        document->draws = document->draws != NULL ? document->draws : member;
    } else if (depth + 1 == rank && move->old->is_shareable) {
        member->first_axis = 1;
    }
    if (move->fate != FATE_CARRIED) {
        return;
    }
    Span part = member->value;
    for (size_t i = 0;
         i < depth && i + member->first_axis < member->draw_rank + stored_rank(move->old); i++) {
        int64_t length;
        part = first_item(document, part, &length);
        if (i >= member->draw_rank) {
            size_t axis = member->first_axis + i - member->draw_rank;
            lengths_note(document->arena, &document->lengths, move->new->type->shape.items[axis],
                         axis_map_length(&move->axes[axis], length));
        }
    }
    if (move->old->kind == STORED_SIZE) {
        const char *digits = document->text.data + member->value.start;
        int64_t size = strtoll(digits, NULL, 10);
        lengths_note(document->arena, &document->lengths, &(QiecAxis){.binder = move->new->name},
                     size > 0 ? size : POSITION_NONE);
    }
}

// Values

static bool grow(Document *document, const Move *move, size_t entries) {
    document->added += entries;
    return document->added <= LIMIT_CARRIED_ENTRIES || refuse_growth(move, document->cargo);
}

// Nested arrays of those lengths. The entries are taken in turn, over and over.
static bool write_block(Document *document, const Move *move, const int64_t *lengths, size_t rank,
                        const Given *given, size_t *next) {
    if (rank == 0) {
        buffer_add(&document->out, given->entries.items[(*next)++ % given->entries.count]);
        return grow(document, move, 1);
    }
    buffer_add_character(&document->out, '[');
    for (int64_t i = 0; i < lengths[0]; i++) {
        buffer_add(&document->out, i > 0 ? ", " : "");
        if (!write_block(document, move, lengths + 1, rank - 1, given, next)) {
            return false;
        }
    }
    buffer_add_character(&document->out, ']');
    return true;
}

// A new item from the axis on, with the lengths that its neighbour gets.
static bool write_fill(Document *document, const Move *move, size_t axis, Span neighbour) {
    int64_t lengths[LIMIT_RANK];
    size_t rank = stored_rank(move->old) - axis;
    for (size_t i = 0; i < rank; i++) {
        int64_t length = 0;
        if (json_text_is_array(document->text, neighbour)) {
            neighbour = first_item(document, neighbour, &length);
        }
        lengths[i] = move_length(move, axis + i, length, document->cargo, neighbour);
        if (lengths[i] == POSITION_NONE) {
            return false;
        }
    }
    const char *entry = move->given;
    return write_block(document, move, lengths, rank, &(Given){.entries = {&entry, 1}},
                       &(size_t){0});
}

static bool write_entry(Document *document, const Move *move, Span entry) {
    if (move->codes.count == 0) {
        copy(document, entry.start, entry.end);
        return true;
    }
    int64_t code = move_recode(move, document->cargo, entry);
    buffer_add_integer(&document->out, code);
    return code != POSITION_NONE;
}

// What stands between the item at that position and the one before; for a new one, the first such.
static void write_gap(Document *document, Spans items, size_t position) {
    position = position < items.count ? position : 1;
    if (position < items.count) {
        copy(document, items.items[position - 1].end, items.items[position].start);
    } else {
        buffer_add(&document->out, ", ");
    }
}

static bool write_value(Document *document, const Move *move, Span value, size_t draw_rank,
                        size_t axis) {
    bool wants_array = draw_rank > 0 || axis < stored_rank(move->old);
    if (wants_array != json_text_is_array(document->text, value)) {
        diagnose_error(document->cargo->diagnostics, value, "carry-misfit",
                       "wanted %s here, since the old `%s` is %s",
                       wants_array ? "an array" : "one entry", move->old->name,
                       qiec_type_text(document->arena, move->old->type));
        return false;
    }
    if (!wants_array) {
        return write_entry(document, move, value);
    }
    ArenaMark mark = arena_mark(&document->scratch);
    Spans items = json_text_parts(&document->scratch, document->text, value);
    int64_t length = draw_rank > 0
                         ? (int64_t)items.count
                         : move_length(move, axis, (int64_t)items.count, document->cargo, value);
    bool is_written = length != POSITION_NONE;
    copy(document, value.start, items.count > 0 ? items.items[0].start : value.end - 1);
    for (int64_t i = 0; is_written && i < length; i++) {
        int64_t source = draw_rank > 0 ? i : axis_map_source(&move->axes[axis], i);
        if (i > 0) {
            write_gap(document, items, (size_t)i);
        }
        is_written = source == POSITION_NONE
                         ? write_fill(document, move, axis + 1, items.items[0])
                         : write_value(document, move, items.items[source],
                                       draw_rank - (draw_rank > 0), axis + (draw_rank == 0));
    }
    copy(document, items.count > 0 ? items.items[items.count - 1].end : value.end - 1, value.end);
    arena_rewind(&document->scratch, mark);
    return is_written;
}

// It is repeated for each chain and draw that the file's sites have.
static void write_given(Document *document, const Move *move) {
    Given given;
    if (!stored_is_tensor(move->new)) {
        buffer_add(&document->out, move->given);
        return;
    }
    if (!given_read(document->arena, move, &document->lengths, document->cargo, &given)) {
        return;
    }
    int64_t lengths[2 * LIMIT_RANK];
    bool is_drawn = move->new->kind == STORED_SITE || move->new->kind == STORED_GENERATED;
    size_t draw_rank = is_drawn && document->draws != NULL ? document->draws->draw_rank : 0;
    Span part = draw_rank > 0 ? document->draws->value : (Span){0};
    for (size_t i = 0; i < draw_rank; i++) {
        part = first_item(document, part, &lengths[i]);
    }
    memcpy(lengths + draw_rank, given.lengths, sizeof given.lengths);
    write_block(document, move, lengths, draw_rank + stored_rank(move->new), &given, &(size_t){0});
}

// Members

static const char *name_for(const Document *document, const Stored *new, bool has_stan_name) {
    bool is_for_stan = has_stan_name || document->is_for_stan;
    return is_for_stan && new->stan_name != NULL ? new->stan_name
           : new->label != NULL                  ? new->label
                                                 : new->name;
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
    const char *name = (move->new != NULL ? move->new : move->old)->name;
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
    return move->new == NULL          ? member->name
           : member->visit[0] != '\0' ? text_format(arena, "%s%s", name, member->visit)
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
        copy(document, after[-1].value.end, after->key.start);
    } else if (document->written.count > 0) {
        buffer_add(&document->out, ", ");
    }
    map_put(document->arena, &document->written, name, name);
    if (member != NULL && text_equal(member->name, name)) {
        copy(document, member->key.start, member->key.end);
    } else {
        json_t *key = json_string(name);
        json_dump_callback(key, buffer_take_piece, &document->out, JSON_ENCODE_ANY);
        json_decref(key);
    }
    member = member != NULL ? member : first;
    copy(document, member->key.end, member->value.start);
}

static void write_member(Document *document, const Member *member) {
    const Move *move = member->move;
    write_key(document, member, member->new_name);
    if (move == NULL || move->fate == FATE_KEPT) {
        copy(document, member->value.start, member->value.end);
    } else if (move->fate == FATE_SET) {
        write_given(document, move);
    } else {
        write_value(document, move, member->value, member->draw_rank, member->first_axis);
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
        write_block(document, move, given.lengths + move->new->visit_rank,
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
            write_given(document, move);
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

static void write_document(Document *document) {
    Member *first = document->members.items;
    const Member *last = first + document->members.count - 1;
    for (Member *member = first; member <= last; member++) {
        if (member->move != NULL && stored_is_tensor(member->move->old)) {
            measure(document, member);
        }
        member->new_name =
            member->move != NULL ? place(document, member) : place_stranger(document, member);
    }
    copy(document, 0, first->key.start);
    for (const Member *member = first; member <= last; member++) {
        if (member->new_name != NULL) {
            write_member(document, member);
        }
    }
    write_arrivals(document);
    copy(document, last->value.end, (uint32_t)document->text.size);
}

void carry_json(Carrier *carrier, Cargo *cargo) {
    Arena output = {0};
    Document document = {carrier,          cargo,
                         cargo->text,      cargo->diagnostics->arena,
                         .out = {&output}, .is_for_stan = cargo->is_for_stan};
    Span whole = json_text_whole(cargo->text);
    read_members(&document, whole);
    settle_namesakes(&document);
    if (document.members.items == NULL) {
        copy(&document, 0, (uint32_t)cargo->text.size);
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
