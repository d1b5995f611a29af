// A column is called `x`, or `x` and then subscripts: `x.2`, `x[1]`, `x[0,1]`, `x.rainfall`. A
// level of a matrix's second axis is also a name on its own.
#include "qvrbuild/dataset/layout.h"

#include <stdlib.h>
#include <string.h>

#include "machine/environment.h"

#define BETWEEN_SUBSCRIPTS ".[], "

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    Map inputs;          // by name
    Map inputs_by_level; // one with no name stands for several
    Texts *subscripts;   // for each column
} Header;

static bool refuse(const Header *header, const Column *column, const char *reason) {
    diagnose_error(header->diagnostics, column->span, "csv-header", "the column %s %s",
                   cell_shown(header->arena, column->name), reason);
    return false;
}

static void index_inputs(Header *header, const QiecComputation *entry, const InputUse *uses) {
    static const SheetInput SEVERAL = {0};
    Arena *arena = header->arena;
    for (size_t i = 0; i < entry->parameters.count; i++) {
        const QiecParameter *parameter = &entry->parameters.items[i];
        const QiecType *type = parameter->variable->type;
        SheetInput *input =
            ARENA_MAKE(arena, SheetInput, parameter->variable->name, parameter,
                       .type = {type->element, .levels = levels_of(arena, uses[i].levels)});
        map_put(arena, &header->inputs, input->name, input);
        for (size_t j = 0; type->shape.rank == 2 && j < type->shape.items[1]->levels.count; j++) {
            const char *level = type->shape.items[1]->levels.items[j];
            map_put(arena, &header->inputs_by_level, level,
                    map_get(&header->inputs_by_level, level) == NULL ? input : &SEVERAL);
        }
    }
}

static void assign(const Header *header, SheetLayout *layout, Column *column, SheetInput *input) {
    if (input->columns.count == 0) {
        VECTOR_PUSH(header->arena, &layout->inputs, input);
    }
    VECTOR_PUSH(header->arena, &input->columns, column);
    column->input = input;
}

static void assign_by_name(const Header *header, SheetLayout *layout, Column *column) {
    Arena *arena = header->arena;
    const char *rest = column->name;
    rest += map_get(&header->inputs, rest) != NULL ? strlen(rest) : strcspn(rest, ".[");
    SheetInput *input =
        map_get(&header->inputs, text_copy(arena, column->name, (size_t)(rest - column->name)));
    while (*(rest += strspn(rest, BETWEEN_SUBSCRIPTS)) != '\0' && input != NULL) {
        size_t size = strcspn(rest, BETWEEN_SUBSCRIPTS);
        VECTOR_PUSH(arena, &header->subscripts[column->position], text_copy(arena, rest, size));
        rest += size;
    }
    if (input != NULL) {
        assign(header, layout, column, input);
    }
}

// An input that has columns under its own name takes no others.
static void assign_by_level(const Header *header, SheetLayout *layout, Column *column) {
    SheetInput *input = map_get(&header->inputs_by_level, column->name);
    if (column->input == NULL && input != NULL && input->name != NULL &&
        (input->columns.count == 0 ||
         map_get(&header->inputs_by_level, input->columns.items[0]->name) == input)) {
        VECTOR_PUSH(header->arena, &header->subscripts[column->position], column->name);
        assign(header, layout, column, input);
    }
}

// SIZE_MAX unless it is a number of a few digits.
static size_t number_of(const char *subscript) {
    enum { MOST_DIGITS = 9 };
    size_t size = strspn(subscript, "0123456789");
    return subscript[size] == '\0' && size <= MOST_DIGITS ? strtoul(subscript, NULL, 10) : SIZE_MAX;
}

// Adds the subscripts on one axis to the columns' slots, and gives its extent; or 0, after a fault.
// They count from 1 unless one of them is 0.
static size_t place_on_axis(const Header *header, const SheetInput *input, size_t which,
                            const QiecAxis *axis) {
    Levels levels = levels_of(header->arena, axis);
    size_t base = 1;
    size_t largest = 0;
    VECTOR_EACH (column, &input->columns) {
        const char *subscript = header->subscripts[(*column)->position].items[which];
        size_t number = number_of(subscript);
        if (number == SIZE_MAX && levels_find(&levels, subscript) < 0) {
            const char *reason = levels.axis != NULL
                                     ? levels_refusal(header->arena, &levels, subscript)
                                     : "must be a number";
            refuse(header, *column, text_format(header->arena, "has a subscript that %s", reason));
            return 0;
        }
        base = number == 0 ? 0 : base;
        largest = number != SIZE_MAX && number > largest ? number : largest;
    }
    size_t extent = largest + 1 - base;
    extent = axis->levels.count > extent ? axis->levels.count : extent;
    VECTOR_EACH (column, &input->columns) {
        const char *subscript = header->subscripts[(*column)->position].items[which];
        size_t number = number_of(subscript);
        (*column)->slot =
            (*column)->slot * extent +
            (number != SIZE_MAX ? number - base : (size_t)levels_find(&levels, subscript));
    }
    return extent;
}

// "`x[n][1]`", or with the names of levels where the axes have them.
static const char *entry_text(Arena *arena, const SheetInput *input, size_t slot) {
    QiecShape axes = input->parameter->variable->type->shape;
    Extents indices = extents_indices(arena, input->row_shape, slot);
    Buffer out = {.arena = arena};
    buffer_format(&out, "`%s%s", input->name, input->is_per_row ? "[n]" : "");
    for (size_t i = 0; i < indices.rank; i++) {
        const QiecAxis *axis = axes.items[i + input->is_per_row];
        if (indices.extents[i] < axis->levels.count) {
            buffer_format(&out, "[%s]", axis->levels.items[indices.extents[i]]);
        } else {
            buffer_format(&out, "[%zu]", indices.extents[i]);
        }
    }
    return text_format(arena, "%s`", buffer_text(&out));
}

// Puts the columns in the order of their slots, of which each must have one.
static bool order_columns(const Header *header, SheetInput *input) {
    Arena *arena = header->arena;
    size_t count = input->columns.count;
    Column **ordered = ARENA_ARRAY(arena, Column *, count + 1);
    VECTOR_EACH (column, &input->columns) {
        size_t slot = (*column)->slot;
        if (slot < count && ordered[slot] != NULL) {
            return refuse(
                header, *column,
                text_format(arena, "gives %s a second time", entry_text(arena, input, slot)));
        }
        if (slot < count) {
            ordered[slot] = *column;
        }
    }
    size_t absent = 0;
    while (ordered[absent] != NULL) {
        absent++;
    }
    if (absent < extents_count(input->row_shape)) {
        return refuse(header, input->columns.items[0],
                      text_format(arena, "is a part of `%s`, but no column gives %s", input->name,
                                  entry_text(arena, input, absent)));
    }
    input->columns.items = ordered;
    return true;
}

static bool shape_input(const Header *header, SheetInput *input) {
    Arena *arena = header->arena;
    const QiecType *type = input->parameter->variable->type;
    const Column *first = input->columns.items[0];
    const char *type_text = qiec_type_text(arena, type);
    size_t given = header->subscripts[first->position].count;
    if (type->element < ELEMENT_BOOL || type->element > ELEMENT_STRING) {
        return refuse(header, first,
                      text_format(arena, "cannot hold a %s; give that as JSON", type_text));
    }
    VECTOR_EACH (column, &input->columns) {
        size_t count = header->subscripts[(*column)->position].count;
        if (count != given || count > type->shape.rank) {
            return refuse(header, *column,
                          text_format(arena,
                                      "has %zu subscript%s, which does not fit `%s`, of type %s%s",
                                      count, text_plural(count), input->name, type_text,
                                      count != given ? ", and its other columns" : ""));
        }
    }
    input->is_per_row = given < type->shape.rank;
    QiecShape axes = qiec_shape_slice(type->shape, input->is_per_row, type->shape.rank);
    size_t *extents = ARENA_ARRAY(arena, size_t, axes.rank);
    input->row_shape = (Extents){extents, axes.rank};
    for (size_t i = 0; i < axes.rank; i++) {
        if (i >= given && axes.items[i]->size > 1) {
            return refuse(header, first,
                          text_format(arena,
                                      "cannot hold all of `%s`, of type %s; wanted a column for "
                                      "each entry of a row, as in `%s.1`",
                                      input->name, type_text, first->name));
        }
        extents[i] = i < given ? place_on_axis(header, input, i, axes.items[i]) : 1;
        if (extents[i] == 0) {
            return false;
        }
    }
    return extents_allowed(input->row_shape, first->span, header->diagnostics) &&
           order_columns(header, input);
}

bool layout_read(Arena *arena, const Sheet *sheet, const QiecComputation *entry,
                 const InputUse *uses, SheetLayout *layout) {
    size_t count = sheet->fields.count;
    while (*sheet->fields.items[count - 1].text == '\0') {
        count--;
    }
    Header header = {arena, sheet->diagnostics, .subscripts = ARENA_ARRAY(arena, Texts, count)};
    index_inputs(&header, entry, uses);
    for (size_t i = 0; i < count; i++) {
        SheetField field = sheet->fields.items[i];
        VECTOR_PUSH(arena, &layout->columns,
                    (Column){text_keep(arena, field.text), field.span, .position = i});
    }
    VECTOR_EACH (column, &layout->columns) {
        assign_by_name(&header, layout, column);
    }
    VECTOR_EACH (column, &layout->columns) {
        assign_by_level(&header, layout, column);
    }
    bool fits = true;
    VECTOR_EACH (input, &layout->inputs) {
        fits &= shape_input(&header, *input);
    }
    return fits;
}
