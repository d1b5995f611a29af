// Carries CmdStan's CSV. The header gives a recipe for each new column, and the rows then stream
// by.
//
// CmdStan reads parameters by position, so the columns are put in the new program's order: the
// sampler's, then each parameter and generated value with its first index running fastest.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/sheet.h"
#include "migrate/values/metric.h"

enum { PIECE_BYTES = 64 * 1024 };

// The columns `name.1.1`, `name.2.1` and so on.
typedef struct {
    const char *name;
    Span span;
    const Move *move; // NULL for one that the old version does not have
    VECTOR(size_t) columns;
    int64_t lengths[LIMIT_RANK];
    size_t *by_position; // the columns, with the first index running fastest
    bool is_written;
} Group;

typedef struct {
    size_t column;
    const char *constant; // in the place of a column; or NULL
    const Move *recoding; // or NULL
} Cell;

typedef struct {
    Carrier *carrier;
    Cargo *cargo;
    Arena *arena;
    Sheet sheet;
    VECTOR(Group *) groups;
    Map by_name, by_new; // groups
    Map lengths;
    Bytes old_header;
    size_t width;
    Buffer header;
    VECTOR(Cell) cells;
    size_t added; // cells
    Parameters old_sites, new_sites;
    Metric metric;
} Table;

static bool has_failed(const Table *table) {
    return table->cargo->diagnostics->error_count > 0;
}

// The old header

static void group_columns(Table *table) {
    Arena *arena = table->arena;
    for (size_t i = 0; i < table->sheet.fields.count; i++) {
        SheetField field = table->sheet.fields.items[i];
        const char *name = text_copy(arena, field.text, strcspn(field.text, "."));
        Group *group = map_get(&table->by_name, name);
        if (group == NULL) {
            const Stored *old = map_get(&table->carrier->old.by_stan_name, name);
            bool is_drawn = old != NULL && stored_is_drawn(old);
            group =
                ARENA_MAKE(arena, Group, name, field.span,
                           .move = is_drawn ? map_get(&table->carrier->by_old, old->name) : NULL);
            map_put(arena, &table->by_name, name, group);
            VECTOR_PUSH(arena, &table->groups, group);
        }
        VECTOR_PUSH(arena, &group->columns, i);
    }
}

// Counted from 0. False unless it has just `rank`, none of them past `most`.
static bool read_indices(const char *text, size_t rank, size_t most, int64_t *indices) {
    char *at = (char *)text + strcspn(text, ".");
    for (size_t i = 0; i < rank; i++) {
        if (at[0] != '.' || at[1] < '1' || at[1] > '9') {
            return false;
        }
        indices[i] = strtoll(at + 1, &at, 10) - 1;
        if (indices[i] >= (int64_t)most) {
            return false;
        }
    }
    return *at == '\0';
}

static bool refuse_column(const Table *table, const Group *group, Span span) {
    diagnose_error(table->cargo->diagnostics, span, "carry-misfit",
                   "wanted one column for each entry of the old `%s`, which is %s", group->name,
                   qiec_type_text(table->arena, group->move->old->type));
    return false;
}

static bool measure(Table *table, Group *group) {
    size_t rank = stored_rank(group->move->old);
    size_t count = group->columns.count;
    int64_t *indices = ARENA_ARRAY(table->arena, int64_t, count * rank);
    for (size_t i = 0; i < count; i++) {
        SheetField field = table->sheet.fields.items[group->columns.items[i]];
        if (!read_indices(field.text, rank, count, indices + i * rank)) {
            return refuse_column(table, group, field.span);
        }
        for (size_t j = 0; j < rank; j++) {
            int64_t reach = indices[i * rank + j] + 1;
            group->lengths[j] = reach > group->lengths[j] ? reach : group->lengths[j];
        }
    }
    size_t size = 1;
    for (size_t j = 0; j < rank && size <= count; j++) {
        size *= (size_t)group->lengths[j];
    }
    if (size != count) {
        return refuse_column(table, group, group->span);
    }
    group->by_position = ARENA_ARRAY(table->arena, size_t, count);
    bool *is_taken = ARENA_ARRAY(table->arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        int64_t position = 0;
        for (size_t j = rank; j-- > 0;) {
            position = position * group->lengths[j] + indices[i * rank + j];
        }
        if (is_taken[position]) {
            return refuse_column(table, group,
                                 table->sheet.fields.items[group->columns.items[i]].span);
        }
        is_taken[position] = true;
        group->by_position[position] = group->columns.items[i];
    }
    return true;
}

static void add_site(Arena *arena, Parameters *sites, const Move *move, const int64_t *lengths) {
    Parameter parameter = {move, .first_coordinate = 0};
    memcpy(parameter.lengths, lengths, sizeof parameter.lengths);
    VECTOR_PUSH(arena, sites, parameter);
}

static void read_group(Table *table, Group *group) {
    const Move *move = group->move;
    if (!measure(table, group)) {
        return;
    }
    if (move->old->kind == STORED_SITE) {
        add_site(table->arena, &table->old_sites, move, group->lengths);
    }
    if (move->new != NULL) {
        map_put(table->arena, &table->by_new, move->new->name, group);
    }
    if (move->new != NULL && move->new->kind < STORED_SITE && move->fate != FATE_DROPPED) {
        diagnose_error(table->cargo->diagnostics, group->span, "carry-dropped",
                       "the site `%s` is now an input; add %s to leave it out", move->old->name,
                       policy_text(table->arena, POLICY_DROP, move->new->name, NULL));
    } else if (move_may_go(move, table->cargo, group->span)) {
        move_tell(table->arena, move, table->cargo);
    }
    for (size_t i = 0; move->fate == FATE_CARRIED && i < stored_rank(move->old); i++) {
        lengths_note(table->arena, &table->lengths, move->new->type->shape.items[i],
                     move_length(move, i, group->lengths[i], table->cargo, group->span));
    }
}

// The new header

static void add_cell(Table *table, const char *name, const int64_t *indices, size_t rank,
                     Cell cell) {
    buffer_format(&table->header, "%s%s", table->cells.count > 0 ? "," : "", name);
    for (size_t i = 0; i < rank; i++) {
        buffer_format(&table->header, ".%" PRId64, indices[i] + 1);
    }
    VECTOR_PUSH(table->arena, &table->cells, cell);
}

// Under another name, if one is given.
static void copy_group(Table *table, Group *group, const char *name) {
    group->is_written = true;
    VECTOR_EACH (column, &group->columns) {
        SheetField field = table->sheet.fields.items[*column];
        const char *text =
            name != NULL ? text_format(table->arena, "%s%s", name, field.text + strlen(group->name))
                         : text_copy(table->arena, table->cargo->text.data + field.span.start,
                                     field.span.end - field.span.start);
        add_cell(table, text, NULL, 0, (Cell){*column, .constant = NULL});
    }
}

// As CmdStan writes it.
static const char *cell_text(Arena *arena, const char *json) {
    json += strspn(json, " ");
    switch (json[0]) {
    case '"':
        return text_copy(arena, json + 1, strcspn(json + 1, "\""));
    case 't':
        return "1";
    case 'f':
        return "0";
    default:
        return text_copy(arena, json, strcspn(json, " \t\r\n"));
    }
}

static Cell carried_cell(const Table *table, const Group *group, const int64_t *indices) {
    const Move *move = group->move;
    int64_t position = 0;
    for (size_t i = stored_rank(move->old); i-- > 0;) {
        int64_t source = axis_map_source(&move->axes[i], indices[i]);
        if (source == POSITION_NONE) {
            return (Cell){.constant = cell_text(table->arena, move->given)};
        }
        position = position * group->lengths[i] + source;
    }
    return (Cell){group->by_position[position], .recoding = move->codes.count > 0 ? move : NULL};
}

static Cell given_cell(const Table *table, const Given *given, const int64_t *indices,
                       size_t rank) {
    size_t position = 0;
    for (size_t i = 0; i < rank; i++) {
        position = position * (size_t)given->lengths[i] + (size_t)indices[i];
    }
    return (Cell){
        .constant = cell_text(table->arena, given->entries.items[position % given->entries.count])};
}

// False after the last.
static bool advance(int64_t *indices, const int64_t *lengths, size_t rank) {
    for (size_t i = 0; i < rank; i++) {
        if (++indices[i] < lengths[i]) {
            return true;
        }
        indices[i] = 0;
    }
    return false;
}

// `group` is NULL for a value that is set.
static void add_value(Table *table, const Move *move, const Group *group) {
    size_t rank = stored_rank(move->new);
    Given given = {0};
    if (group == NULL && !given_read(table->arena, move, &table->lengths, table->cargo, &given)) {
        return;
    }
    for (size_t i = 0; group != NULL && i < rank; i++) {
        given.lengths[i] = axis_map_length(&move->axes[i], group->lengths[i]);
    }
    int64_t indices[LIMIT_RANK] = {0};
    do {
        Cell cell = group != NULL ? carried_cell(table, group, indices)
                                  : given_cell(table, &given, indices, rank);
        if (cell.constant != NULL && ++table->added > LIMIT_CARRIED_ENTRIES) {
            move_refuse_growth(move, table->cargo);
            return;
        }
        add_cell(table, move->new->stan_name, indices, rank, cell);
    } while (advance(indices, given.lengths, rank));
    if (move->new->kind == STORED_SITE) {
        add_site(table->arena, &table->new_sites, move, given.lengths);
    }
}

// Generated columns that the file lacks can be generated from it.
static void add_new_value(Table *table, const Stored *new) {
    const Move *move = map_get(&table->carrier->by_new, new->name);
    Group *group = map_get(&table->by_new, new->name);
    bool is_needed = new->kind == STORED_SITE && table->old_sites.count > 0;
    if (move->fate == FATE_SET && (is_needed || group != NULL)) {
        if (group == NULL) {
            move_tell(table->arena, move, table->cargo);
        }
        add_value(table, move, NULL);
    } else if (group != NULL && move->fate == FATE_KEPT) {
        copy_group(table, group, new->stan_name);
        if (new->kind == STORED_SITE && stored_rank(new) == stored_rank(move->old)) {
            add_site(table->arena, &table->new_sites, move, group->lengths);
        }
    } else if (group != NULL && move->fate == FATE_CARRIED && !has_failed(table)) {
        add_value(table, move, group);
    } else if (group == NULL && is_needed && move->fate != FATE_DROPPED &&
               (move->old == NULL || move->old->kind != STORED_SITE)) {
        Group *ready = map_get(&table->by_name, new->stan_name);
        if (ready != NULL && ready->move == NULL &&
            policy_find(table->carrier, POLICY_KEEP, ready->name) != NULL) {
            copy_group(table, ready, NULL);
        } else {
            move_refuse_missing(move, table->cargo);
        }
    }
}

static void add_stranger(Table *table, Group *group) {
    Arena *arena = table->arena;
    const char *name = group->name;
    bool is_gone = group->move != NULL && group->move->new == NULL;
    if (group->is_written || (group->move != NULL && !is_gone) ||
        (is_gone && group->move->fate != FATE_KEPT) ||
        (!is_gone && policy_find(table->carrier, POLICY_DROP, name) != NULL)) {
        return;
    }
    if (!is_gone && policy_find(table->carrier, POLICY_KEEP, name) == NULL) {
        diagnose_error(table->cargo->diagnostics, group->span, "carry-unknown",
                       "the old version's draws have no `%s`; add %s to leave it out, or %s to "
                       "copy it as it is",
                       name, policy_text(arena, POLICY_DROP, name, NULL),
                       policy_text(arena, POLICY_KEEP, name, NULL));
    } else if (map_get(&table->carrier->new.by_stan_name, name) != NULL) {
        diagnose_error(table->cargo->diagnostics, group->span, "carry-collision",
                       "the new version has another `%s`", name);
    }
    copy_group(table, group, NULL);
}

static void read_header(Table *table) {
    const Carrier *carrier = table->carrier;
    Span span = table->sheet.span;
    table->old_header = span_bytes(table->cargo->text, span);
    table->width = table->sheet.fields.count;
    group_columns(table);
    bool has_values = false;
    VECTOR_EACH (group, &table->groups) {
        has_values |= (*group)->move != NULL;
        if ((*group)->move != NULL) {
            read_group(table, *group);
        } else if (text_ends_with((*group)->name, "__")) {
            copy_group(table, *group, NULL);
        }
    }
    if (!has_values) {
        diagnose_error(table->cargo->diagnostics, span, "carry-unknown",
                       "wanted a JSON object, or CmdStan's draws for the old `%s`, but it has none "
                       "of these columns",
                       carrier->old.version.entry->name);
        return;
    }
    VECTOR_EACH (new, &carrier->new.columns) {
        add_new_value(table, *new);
    }
    VECTOR_EACH (group, &table->groups) {
        add_stranger(table, *group);
    }
    if (!has_failed(table)) {
        table->metric = metric_plan(table->arena, table->old_sites, table->new_sites);
    }
}

// Rows

static void write_row(Table *table, Buffer *out) {
    const Sheet *sheet = &table->sheet;
    const char *text = table->cargo->text.data;
    // Chains that were joined end to end repeat it.
    if (bytes_equal(table->old_header,
                    (Bytes){text + sheet->span.start, sheet->span.end - sheet->span.start})) {
        buffer_add_bytes(out, table->header.data, table->header.size);
        return;
    }
    if (sheet->fields.count != table->width) {
        diagnose_error(table->cargo->diagnostics, sheet->span, "carry-misfit",
                       "wanted %zu fields, as in the header, found %zu%s", table->width,
                       sheet->fields.count,
                       sheet->span.end == table->cargo->text.size
                           ? "; the sampler may have been stopped while it wrote this row"
                           : "");
        return;
    }
    for (size_t i = 0; i < table->cells.count && !has_failed(table); i++) {
        const Cell *cell = &table->cells.items[i];
        Span field = sheet->fields.items[cell->column].span;
        if (i > 0) {
            buffer_add_character(out, ',');
        }
        if (cell->constant != NULL) {
            buffer_add(out, cell->constant);
        } else if (cell->recoding != NULL) {
            buffer_add_integer(out, move_recode(cell->recoding, table->cargo, field));
        } else {
            buffer_add_bytes(out, text + field.start, field.end - field.start);
        }
    }
}

static void write_rows(Table *table, Buffer *out) {
    Cargo *cargo = table->cargo;
    Sheet *sheet = &table->sheet;
    uint32_t done = 0;
    while (!has_failed(table) && sheet_next(sheet)) {
        if (sheet->span.start < done) {
            continue; // a line of the mass matrix
        }
        uint32_t kept = sheet->is_comment ? sheet->span.end : sheet->span.start;
        buffer_add_bytes(out, cargo->text.data + done, kept - done);
        done = sheet->span.end;
        if (!sheet->is_comment && table->width == 0) {
            read_header(table);
        }
        if (!sheet->is_comment && !has_failed(table)) {
            write_row(table, out);
        } else if (sheet->is_comment && table->width > 0) {
            done = metric_rewrite(&table->metric, cargo, sheet->fields.items[0].text, done, out);
        }
        if (out->size >= PIECE_BYTES && table->width > 0 && !has_failed(table)) {
            cargo->write(cargo->context, buffer_bytes(out), done);
            buffer_truncate(out, 0);
        }
    }
    if (table->width == 0 && !has_failed(table)) {
        diagnose_error(cargo->diagnostics, (Span){0}, "carry-unknown",
                       "wanted a JSON object, or CmdStan's draws, but this has no header");
    }
    if (!has_failed(table)) {
        buffer_add_bytes(out, cargo->text.data + done, cargo->text.size - done);
        cargo->write(cargo->context, buffer_bytes(out), cargo->text.size);
    }
}

void carry_draws(Carrier *carrier, Cargo *cargo) {
    Arena *arena = cargo->diagnostics->arena;
    if (carrier->old.version.stan.count == 0 || carrier->new.version.stan.count == 0) {
        diagnose_error(cargo->diagnostics, (Span){0}, "carry-unknown",
                       "wanted a JSON object, since Stan does not take the %s `%s`",
                       carrier->old.version.stan.count == 0 ? "old" : "new",
                       carrier->new.version.entry->name);
        return;
    }
    Arena output = {0};
    Table table = {carrier, cargo, arena,
                   .sheet = {cargo->text, cargo->diagnostics, ',', .has_comments = true},
                   .header = {arena}};
    write_rows(&table, &(Buffer){.arena = &output});
    sheet_close(&table.sheet);
    arena_free(&output);
}
