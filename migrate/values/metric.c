#include "migrate/values/metric.h"

#include <assert.h>
#include <string.h>

#include "base/json_text.h"

// The coordinates of one simplex or matrix that Stan constrains as a whole; 1 for other entries.
static size_t block_size(const Stored *stored, const int64_t *lengths) {
    size_t side = stored_event_rank(stored) > 0 ? (size_t)lengths[stored_rank(stored) - 1] : 0;
    SupportKind kind = stored->support.kind;
    return kind == SUPPORT_SIMPLEX              ? side - 1
           : kind == SUPPORT_CORRELATION_FACTOR ? side * (side - 1) / 2
           : kind == SUPPORT_POSITIVE_DEFINITE  ? side * (side + 1) / 2
                                                : 1;
}

static size_t outer_rank(const Stored *stored) {
    return stored_rank(stored) - stored_event_rank(stored);
}

static size_t block_count(const Stored *stored, const int64_t *lengths) {
    size_t count = 1;
    for (size_t i = 0; i < outer_rank(stored); i++) {
        count *= (size_t)lengths[i];
    }
    return count;
}

// The axis that is so many from the slowest. Arrays are row-major, and matrices column-major.
static size_t axis_at(const Stored *stored, size_t turn) {
    size_t rank = outer_rank(stored);
    bool is_matrix = stored_event_rank(stored) == 0 && stored->dense_rank == 2;
    return is_matrix && turn + 2 >= rank ? 2 * rank - 3 - turn : turn;
}

static bool keeps_blocks(const Parameter *old, const Parameter *new) {
    const Move *move = new->move;
    if (old == NULL || (move->fate != FATE_CARRIED && move->fate != FATE_KEPT) ||
        stored_rank(move->old) != stored_rank(move->new) ||
        stored_event_rank(move->old) != stored_event_rank(move->new) ||
        block_size(move->old, old->lengths) != block_size(move->new, new->lengths)) {
        return false;
    }
    bool keeps = true;
    for (size_t i = outer_rank(move->new); move->fate == FATE_CARRIED && i < stored_rank(move->new);
         i++) {
        keeps &= !axis_map_changes(&move->axes[i]);
    }
    return keeps;
}

static int64_t source_block(const Parameter *old, const Parameter *new, size_t block) {
    const Move *move = new->move;
    assert(move->old != NULL);
    size_t rank = outer_rank(move->new);
    int64_t positions[LIMIT_RANK] = {0};
    for (size_t turn = rank; turn-- > 0;) {
        size_t axis = axis_at(move->new, turn);
        int64_t length = new->lengths[axis];
        int64_t position = (int64_t)block % length;
        block /= (size_t)length;
        positions[axis] =
            move->fate == FATE_CARRIED ? axis_map_source(&move->axes[axis], position) : position;
        if (positions[axis] == POSITION_NONE) {
            return POSITION_NONE;
        }
    }
    int64_t source = 0;
    for (size_t turn = 0; turn < rank; turn++) {
        size_t axis = axis_at(move->old, turn);
        source = source * old->lengths[axis] + positions[axis];
    }
    return source;
}

static void add_coordinates(Arena *arena, Metric *metric, const Parameter *old,
                            const Parameter *new) {
    const Stored *stored = new->move->new;
    size_t size = block_size(stored, new->lengths);
    bool has_source = keeps_blocks(old, new);
    for (size_t block = 0; block < block_count(stored, new->lengths); block++) {
        int64_t source = has_source ? source_block(old, new, block) : POSITION_NONE;
        for (size_t i = 0; i < size; i++) {
            int64_t coordinate = source == POSITION_NONE
                                     ? POSITION_NONE
                                     : (int64_t)(old->first_coordinate + (size_t)source * size + i);
            metric->is_unchanged &= coordinate == (int64_t)metric->sources.count;
            VECTOR_PUSH(arena, &metric->sources, coordinate);
            if (coordinate == POSITION_NONE && metric->first_reset == NULL) {
                metric->first_reset = stored->name;
            }
        }
    }
}

Metric metric_plan(Arena *arena, Parameters old, Parameters new) {
    Metric metric = {.is_unchanged = true};
    Map by_name = {0};
    VECTOR_EACH (parameter, &old) {
        const Stored *stored = parameter->move->old;
        parameter->first_coordinate = metric.old_count;
        metric.old_count +=
            block_count(stored, parameter->lengths) * block_size(stored, parameter->lengths);
        map_put(arena, &by_name, stored->name, parameter);
    }
    VECTOR_EACH (parameter, &new) {
        const Stored *source = parameter->move->old;
        add_coordinates(arena, &metric, source != NULL ? map_get(&by_name, source->name) : NULL,
                        parameter);
    }
    metric.is_unchanged &= metric.sources.count == metric.old_count;
    return metric;
}

// The comments

// The next line, without its `#`; empty if that is no comment.
static Span next_comment(Bytes text, uint32_t at) {
    while (at < text.size && is_line_end(text.data[at])) {
        at++;
    }
    uint32_t end = at;
    while (end < text.size && text.data[at] == '#' && !is_line_end(text.data[end])) {
        end++;
    }
    return (Span){at + (end > at), end};
}

static Spans numbers_in(Arena *arena, Bytes text, Span line) {
    Spans numbers = {0};
    for (uint32_t at = line.start; at < line.end; at++) {
        uint32_t start = at;
        while (at < line.end && text.data[at] != ',' && text.data[at] != ' ') {
            at++;
        }
        if (at > start) {
            VECTOR_PUSH(arena, &numbers, (Span){start, at});
        }
    }
    return numbers;
}

// A coordinate with no source is as in the identity. `diagonal` is where this row meets that.
static void write_row(const Metric *metric, Bytes text, Spans old, size_t diagonal, Buffer *out) {
    for (size_t i = 0; i < metric->sources.count; i++) {
        int64_t source = metric->sources.items[i];
        buffer_add(out, i == 0 ? "# " : ", ");
        if (source != POSITION_NONE && old.count > 0) {
            Bytes number = span_bytes(text, old.items[source]);
            buffer_add_bytes(out, number.data, number.size);
        } else {
            buffer_add(out, diagonal == i || diagonal == SIZE_MAX ? "1" : "0");
        }
    }
}

static bool find_rows(const Metric *metric, Cargo *cargo, Arena *arena, size_t count, uint32_t at,
                      Spans *rows) {
    for (size_t i = 0; i < count; i++) {
        Span row = next_comment(cargo->text, at);
        ArenaMark mark = arena_mark(arena);
        size_t found = numbers_in(arena, cargo->text, row).count;
        arena_rewind(arena, mark);
        if (found != metric->old_count) {
            diagnose_error(cargo->diagnostics, row, "carry-misfit",
                           "wanted %zu numbers in this row of the mass matrix, as the columns have "
                           "that many free parameters, found %zu",
                           metric->old_count, found);
            return false;
        }
        VECTOR_PUSH(arena, rows, row);
        at = row.end;
    }
    return true;
}

uint32_t metric_rewrite(const Metric *metric, Cargo *cargo, const char *comment, uint32_t at,
                        Buffer *out) {
    bool is_diagonal = strstr(comment, "Diagonal elements of inverse mass matrix") != NULL;
    if (metric->is_unchanged ||
        (!is_diagonal && strstr(comment, "Elements of inverse mass matrix") == NULL)) {
        return at;
    }
    Arena arena = {0};
    Spans rows = {0};
    if (find_rows(metric, cargo, &arena, is_diagonal ? 1 : metric->old_count, at, &rows)) {
        const char *line_end =
            at < cargo->text.size && cargo->text.data[at] == '\r' ? "\r\n" : "\n";
        for (size_t i = 0; i < (is_diagonal ? 1 : metric->sources.count); i++) {
            int64_t source = is_diagonal ? 0 : metric->sources.items[i];
            ArenaMark mark = arena_mark(&arena);
            Spans old = source != POSITION_NONE && rows.count > 0
                            ? numbers_in(&arena, cargo->text, rows.items[source])
                            : (Spans){0};
            buffer_add(out, line_end);
            write_row(metric, cargo->text, old, is_diagonal ? SIZE_MAX : i, out);
            arena_rewind(&arena, mark);
            cargo->write(cargo->context, buffer_bytes(out), 0);
            buffer_truncate(out, 0);
        }
        if (metric->first_reset != NULL) {
            diagnose_warning(cargo->diagnostics, (Span){at, at}, "carry-metric",
                             "the mass matrix has no old entries for all of `%s`, so those that it "
                             "lacks are the identity's, as before warmup",
                             metric->first_reset);
        }
        at = rows.count > 0 ? rows.items[rows.count - 1].end : at;
    }
    arena_free(&arena);
    return at;
}
