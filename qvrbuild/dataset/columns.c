// The rows are read twice. The first pass counts them and finds the decimal mark, so that the
// second can put each cell straight into its tensor.
#include "qvrbuild/dataset/columns.h"

#include <string.h>

#include "machine/environment.h"

// The first cell of a kind, and how many there are.
typedef struct {
    Span span;
    size_t position, count;
} Tally;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    Columns *columns;
    Tally points[MARK_DECIMAL + 1], commas[MARK_DECIMAL + 1];
} Reader;

static void tally(Tally *cells, Span span, size_t position) {
    *cells = cells->count == 0 ? (Tally){span, position, 1}
                               : (Tally){cells->span, cells->position, cells->count + 1};
}

// The fields up to the last that is not empty.
static size_t filled_width(const Sheet *sheet) {
    size_t width = sheet->fields.count;
    while (width > 0 && *sheet->fields.items[width - 1].text == '\0') {
        width--;
    }
    return width;
}

static bool next_row(Sheet *sheet) {
    while (sheet_next(sheet)) {
        if (filled_width(sheet) > 0) {
            return true;
        }
    }
    return false;
}

static Sheet sheet_at(const Columns *columns, size_t row, Diagnostics *diagnostics) {
    return (Sheet){columns->text, diagnostics, columns->separator,
                   .at = columns->row_starts.items[row]};
}

// A row of another width has most likely slid out from under its header.
static bool check_width(const Reader *reader, const Sheet *sheet) {
    size_t wanted = reader->columns->layout.columns.count;
    if (filled_width(sheet) > wanted) {
        diagnose_error(reader->diagnostics, sheet->fields.items[wanted].span, "csv-row",
                       "wanted %zu field%s, as the header names, found %zu%s", wanted,
                       text_plural(wanted), filled_width(sheet),
                       sheet->separator == ','
                           ? "; a decimal comma, or any other in a field, needs quotes here"
                           : "");
        return false;
    }
    if (sheet->fields.count < wanted) {
        diagnose_error(reader->diagnostics, sheet->span, "csv-row",
                       "wanted %zu fields, as the header names, found %zu", wanted,
                       sheet->fields.count);
        return false;
    }
    return true;
}

static bool survey_rows(Reader *reader, Sheet *sheet) {
    Columns *columns = reader->columns;
    while (next_row(sheet)) {
        if (!check_width(reader, sheet)) {
            return false;
        }
        VECTOR_PUSH(reader->arena, &columns->row_starts, sheet->span.start);
        VECTOR_EACH (column, &columns->layout.columns) {
            SheetField field = sheet->fields.items[column->position];
            if (column->input != NULL && column->input->type.element != ELEMENT_STRING) {
                tally(&reader->points[cell_mark(field.text, '.')], field.span, 0);
                tally(&reader->commas[cell_mark(field.text, ',')], field.span, 0);
            }
        }
    }
    return !sheet->has_failed;
}

// Spreadsheets separate by semicolons where the decimal mark is a comma. 0 after a diagnostic.
static char choose_decimal_mark(const Reader *reader) {
    bool has_semicolons = reader->columns->separator == ';';
    Tally doubtful_commas = reader->commas[MARK_DOUBTFUL];
    Tally doubtful_points = reader->points[MARK_DOUBTFUL];
    if (reader->points[MARK_DECIMAL].count > reader->commas[MARK_DECIMAL].count) {
        return '.';
    }
    if (reader->commas[MARK_DECIMAL].count > 0 || (has_semicolons && doubtful_commas.count > 0)) {
        return ',';
    }
    if (doubtful_commas.count > 0) {
        diagnose_error(
            reader->diagnostics, doubtful_commas.span, "csv-decimal-mark",
            "no number here shows whether this comma marks decimals or groups thousands; "
            "save the file with decimal points and no grouping");
        return '\0';
    }
    if (has_semicolons && doubtful_points.count > 0) {
        diagnose_warning(reader->diagnostics, doubtful_points.span, "csv-decimal-mark",
                         "this point is read as a decimal point, though in a file with semicolons "
                         "it may group thousands");
    }
    return '.';
}

static bool make_tensors(const Reader *reader, char decimal_mark) {
    Columns *columns = reader->columns;
    size_t total = 0;
    VECTOR_EACH (each, &columns->layout.inputs) {
        SheetInput *input = *each;
        Span span = input->columns.items[0]->span;
        Extents shape =
            extents_join(reader->arena, (Extents){&columns->row_starts.count, input->is_per_row},
                         input->row_shape);
        if (!extents_allowed(shape, span, reader->diagnostics) ||
            !entries_allowed(total += extents_count(shape), span, reader->diagnostics)) {
            return false;
        }
        input->type.decimal_mark = decimal_mark;
        input->tensor = tensor_make(reader->arena, input->type.element, shape);
    }
    return true;
}

static void refuse_cell(const Reader *reader, SheetInput *input, Span span, size_t position,
                        const char *problem) {
    diagnose_error(reader->diagnostics, span, "qiec-run-argument", "the input `%s%s` %s",
                   input->name, extents_position_text(reader->arena, input->tensor.shape, position),
                   problem);
    input->tensor.is_draft = true;
}

static bool same_entry(QiecElement element, Entry left, Entry right) {
    return element == ELEMENT_STRING ? text_equal(left.string, right.string)
                                     : left.integer == right.integer;
}

static void read_cell(const Reader *reader, const Column *column, size_t row, SheetField field,
                      Tally *missing) {
    SheetInput *input = column->input;
    bool repeats = !input->is_per_row && row > 0;
    size_t position = (input->is_per_row ? row * input->columns.count : 0) + column->slot;
    if (input->tensor.is_draft || (repeats && (*field.text == '\0' || missing->count > 0))) {
        return;
    }
    bool is_name =
        input->type.element == ELEMENT_STRING || levels_find(&input->type.levels, field.text) >= 0;
    if (!is_name && !repeats && cell_is_missing(field.text)) {
        tally(missing, field.span, position);
        return;
    }
    Entry entry;
    const char *problem = cell_read(reader->arena, &input->type, field.text, &entry);
    if (problem == NULL && repeats &&
        !same_entry(input->type.element, entry, input->tensor.entries[position])) {
        problem = text_format(reader->arena,
                              "is one value for all rows, but %s is not what the first row has",
                              cell_shown(reader->arena, field.text));
    }
    if (problem != NULL) {
        refuse_cell(reader, input, field.span, position, problem);
    } else {
        input->tensor.entries[position] = entry;
    }
}

// An observation with no value at all is one to be predicted.
static void judge_missing(const Reader *reader, SheetInput *input, Tally missing) {
    input->is_left_out = input->parameter->role == ROLE_OBSERVATION && input->is_per_row &&
                         missing.count == input->tensor.count;
    if (missing.count > 0 && !input->is_left_out) {
        const char *others = missing.count == 1
                                 ? ""
                                 : text_format(reader->arena, " (and %zu more)", missing.count - 1);
        refuse_cell(
            reader, input, missing.span, missing.position,
            text_format(reader->arena,
                        "is missing%s; no value is made up, so fill the cell or remove its row",
                        others));
    }
}

static void read_rows(const Reader *reader) {
    const Columns *columns = reader->columns;
    // Each input's is that of its first column.
    Tally *missing = ARENA_ARRAY(reader->arena, Tally, columns->layout.columns.count);
    Sheet sheet = sheet_at(columns, 0, reader->diagnostics);
    for (size_t row = 0; next_row(&sheet); row++) {
        VECTOR_EACH (column, &columns->layout.columns) {
            if (column->input != NULL) {
                read_cell(reader, column, row, sheet.fields.items[column->position],
                          &missing[column->input->columns.items[0]->position]);
            }
        }
    }
    sheet_close(&sheet);
    VECTOR_EACH (input, &columns->layout.inputs) {
        judge_missing(reader, *input, missing[(*input)->columns.items[0]->position]);
    }
}

// Under a first row that names no input, a fault is most likely that the row is no header. Without
// one, the names may only be misspelt, and binding will say so.
static bool survey_under_strays(Reader reader, Sheet *sheet) {
    const SheetLayout *layout = &reader.columns->layout;
    const char *last = layout->columns.items[layout->columns.count - 1].name;
    Diagnostics *shown = reader.diagnostics;
    Diagnostics hidden = {.arena = reader.arena};
    Span header = sheet->span;
    reader.diagnostics = sheet->diagnostics = &hidden;
    bool has_numbers = last[strspn(last, "0123456789+-.,")] == '\0';
    bool is_table = !has_numbers && survey_rows(&reader, sheet);
    sheet->diagnostics = shown;
    if (!is_table) {
        diagnose_error(shown, header, "csv-header",
                       "wanted the names of the inputs in the first row, found %s",
                       has_numbers
                           ? "numbers"
                           : "none; nothing may stand above them, or above the `{` of JSON");
    }
    return is_table;
}

static bool read_table(Reader *reader, Sheet *sheet, const QiecComputation *entry,
                       const InputUse *uses) {
    Columns *columns = reader->columns;
    columns->separator = sheet->separator;
    return layout_read(reader->arena, sheet, entry, uses, &columns->layout) &&
           (columns->layout.inputs.count > 0 ? survey_rows(reader, sheet)
                                             : survey_under_strays(*reader, sheet));
}

const Columns *columns_read(Arena *arena, Bytes text, const QiecComputation *entry,
                            const InputUse *uses, Diagnostics *diagnostics) {
    Reader reader = {arena, diagnostics, .columns = ARENA_MAKE(arena, Columns, .text = text)};
    Sheet sheet = {.text = text, .diagnostics = diagnostics};
    bool is_table =
        !next_row(&sheet) ? !sheet.has_failed : read_table(&reader, &sheet, entry, uses);
    sheet_close(&sheet);
    if (!is_table) {
        return NULL;
    }
    if (reader.columns->row_starts.count == 0) {
        diagnose_error(diagnostics, (Span){0}, "data-syntax",
                       "wanted a JSON object, or CSV with rows under its header, found no row");
        return NULL;
    }
    char decimal_mark = choose_decimal_mark(&reader);
    if (decimal_mark == '\0' || !make_tensors(&reader, decimal_mark)) {
        return NULL;
    }
    read_rows(&reader);
    return reader.columns;
}

static Span find_cell(const Columns *columns, const SheetInput *input, Extents indices) {
    size_t slot = 0;
    for (size_t i = 0; i < input->row_shape.rank; i++) {
        size_t axis = i + input->is_per_row;
        slot =
            slot * input->row_shape.extents[i] + (axis < indices.rank ? indices.extents[axis] : 0);
    }
    Sheet sheet = sheet_at(columns, input->is_per_row ? indices.extents[0] : 0, NULL);
    sheet_next(&sheet);
    Span span = sheet.fields.items[input->columns.items[slot]->position].span;
    sheet_close(&sheet);
    return span;
}

Span columns_find(const Columns *columns, const char *member, Extents indices) {
    VECTOR_EACH (column, &columns->layout.columns) {
        if (text_equal(column->input != NULL ? column->input->name : column->name, member)) {
            return column->input != NULL && indices.rank > 0
                       ? find_cell(columns, column->input, indices)
                       : column->span;
        }
    }
    return (Span){0};
}
