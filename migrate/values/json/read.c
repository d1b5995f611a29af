// Which value of the old version each member holds, and with which axes.
#include <stdlib.h>
#include <string.h>

#include "migrate/values/json/document.h"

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

void document_read(Document *document, Span whole) {
    read_members(document, whole);
    settle_namesakes(document);
}

Span document_first_item(Document *document, Span array, int64_t *length) {
    ArenaMark mark = arena_mark(&document->scratch);
    Spans items = json_text_parts(&document->scratch, document->text, array);
    Span first = items.count > 0 ? items.items[0] : array;
    *length = (int64_t)items.count;
    arena_rewind(&document->scratch, mark);
    return first;
}

// An input may be one value for all rows. A site may have axes for chains and draws.
void document_measure(Document *document, Member *member) {
    const Move *move = member->move;
    size_t rank = stored_rank(move->old) - member->first_axis;
    size_t depth = json_text_depth(document->text, member->value);
    if (stored_is_drawn(move->old) && depth > rank && depth - rank <= LIMIT_RANK) {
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
        part = document_first_item(document, part, &length);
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
