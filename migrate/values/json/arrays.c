// Writes the value of one member: its items moved and recoded, or those that a policy gives.
#include <string.h>

#include "migrate/values/json/document.h"

static bool grow(Document *document, const Move *move, size_t entries) {
    document->added += entries;
    return document->added <= LIMIT_CARRIED_ENTRIES || move_refuse_growth(move, document->cargo);
}

bool document_write_block(Document *document, const Move *move, const int64_t *lengths, size_t rank,
                          const Given *given, size_t *next) {
    if (rank == 0) {
        buffer_add(&document->out, given->entries.items[(*next)++ % given->entries.count]);
        return grow(document, move, 1);
    }
    buffer_add_character(&document->out, '[');
    for (int64_t i = 0; i < lengths[0]; i++) {
        buffer_add(&document->out, i > 0 ? ", " : "");
        if (!document_write_block(document, move, lengths + 1, rank - 1, given, next)) {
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
            neighbour = document_first_item(document, neighbour, &length);
        }
        lengths[i] = move_length(move, axis + i, length, document->cargo, neighbour);
        if (lengths[i] == POSITION_NONE) {
            return false;
        }
    }
    const char *entry = move->given;
    return document_write_block(document, move, lengths, rank, &(Given){.entries = {&entry, 1}},
                                &(size_t){0});
}

static bool write_entry(Document *document, const Move *move, Span entry) {
    if (move->codes.count == 0) {
        document_copy(document, entry.start, entry.end);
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
        document_copy(document, items.items[position - 1].end, items.items[position].start);
    } else {
        buffer_add(&document->out, ", ");
    }
}

bool document_write_value(Document *document, const Move *move, Span value, size_t draw_rank,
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
    document_copy(document, value.start, items.count > 0 ? items.items[0].start : value.end - 1);
    for (int64_t i = 0; is_written && i < length; i++) {
        int64_t source = draw_rank > 0 ? i : axis_map_source(&move->axes[axis], i);
        if (i > 0) {
            write_gap(document, items, (size_t)i);
        }
        is_written =
            source == POSITION_NONE
                ? write_fill(document, move, axis + 1, items.items[0])
                : document_write_value(document, move, items.items[source],
                                       draw_rank - (draw_rank > 0), axis + (draw_rank == 0));
    }
    document_copy(document, items.count > 0 ? items.items[items.count - 1].end : value.end - 1,
                  value.end);
    arena_rewind(&document->scratch, mark);
    return is_written;
}

void document_write_given(Document *document, const Move *move) {
    Given given;
    if (!stored_is_tensor(move->new)) {
        buffer_add(&document->out, move->given);
        return;
    }
    if (!given_read(document->arena, move, &document->lengths, document->cargo, &given)) {
        return;
    }
    int64_t lengths[2 * LIMIT_RANK];
    bool is_drawn = stored_is_drawn(move->new);
    size_t draw_rank = is_drawn && document->draws != NULL ? document->draws->draw_rank : 0;
    Span part = draw_rank > 0 ? document->draws->value : (Span){0};
    for (size_t i = 0; i < draw_rank; i++) {
        part = document_first_item(document, part, &lengths[i]);
    }
    memcpy(lengths + draw_rank, given.lengths, sizeof given.lengths);
    document_write_block(document, move, lengths, draw_rank + stored_rank(move->new), &given,
                         &(size_t){0});
}
