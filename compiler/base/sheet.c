#include "base/sheet.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

static size_t line_end(const Sheet *sheet) {
    size_t end = sheet->at;
    while (end < sheet->text.size && !is_line_end(sheet->text.data[end])) {
        end++;
    }
    return end;
}

static void skip_empty_lines(Sheet *sheet) {
    for (size_t at = sheet->at; at <= sheet->text.size; at++) {
        if (at == sheet->text.size) {
            sheet->at = at;
        } else if (is_line_end(sheet->text.data[at])) {
            sheet->at = at + 1;
        } else if (sheet->text.data[at] != ' ') {
            return;
        }
    }
}

// The commonest outside quotes in the row ahead. A row of one field gets a comma.
static char likely_separator(const Sheet *sheet) {
    static const char separators[] = {',', ';', '\t'};
    size_t counts[COUNT_OF(separators)] = {0};
    size_t best = 0;
    bool is_quoted = false;
    for (size_t at = sheet->at; at < sheet->text.size; at++) {
        char character = sheet->text.data[at];
        is_quoted ^= character == '"';
        if (!is_quoted && is_line_end(character)) {
            break;
        }
        for (size_t i = 0; i < COUNT_OF(separators); i++) {
            counts[i] += !is_quoted && character == separators[i];
            best = counts[i] > counts[best] ? i : best;
        }
    }
    return separators[best];
}

static void start_parser(Sheet *sheet) {
    // Excel obeys a first line such as `sep=;`.
    Bytes line = {sheet->text.data + sheet->at, line_end(sheet) - sheet->at};
    if (line.size == strlen("sep=;") && bytes_start_with(line, "sep=")) {
        sheet->separator = line.data[line.size - 1];
        sheet->at += line.size;
        skip_empty_lines(sheet);
    }
    if (sheet->separator == '\0') {
        sheet->separator = likely_separator(sheet);
    }
    sheet->parser = malloc(sizeof *sheet->parser);
    if (sheet->parser == NULL) {
        abort();
    }
    csv_init(sheet->parser, CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL);
    csv_set_delim(sheet->parser, (unsigned char)sheet->separator);
    // Its buffer grows by a fixed step, so a small one would make a long field quadratic.
    csv_set_blk_size(sheet->parser, (size_t)1024 * 1024);
}

// libcsv gives no places. It is fed up to each byte that may end a field, so a field that it hands
// over ends where the feeding has got to.
typedef struct {
    Sheet *sheet;
    Span field;
    bool has_ended;
} Feed;

static void take_field(void *text, size_t size, void *context) {
    Feed *feed = context;
    Sheet *sheet = feed->sheet;
    SheetField field = {text_copy(&sheet->arena, size > 0 ? text : "", size), feed->field};
    while (field.span.start < field.span.end &&
           strchr(" \t\r\n", sheet->text.data[field.span.start])) {
        field.span.start++;
    }
    VECTOR_PUSH(&sheet->arena, &sheet->fields, field);
    sheet->span.end = field.span.end;
    feed->field.start = field.span.end + 1;
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    ((Feed *)context)->has_ended = true;
}

static bool fail(Sheet *sheet, uint32_t start, const char *message) {
    diagnose_error(sheet->diagnostics, (Span){start, start + 1}, "csv-syntax", "%s", message);
    sheet->has_failed = true;
    return false;
}

static bool read_fields(Sheet *sheet) {
    const char *data = sheet->text.data;
    Feed feed = {.sheet = sheet, .field.start = (uint32_t)sheet->at};
    while (!feed.has_ended && sheet->at < sheet->text.size) {
        size_t end = sheet->at;
        while (end < sheet->text.size && data[end] != sheet->separator && !is_line_end(data[end])) {
            end++;
        }
        feed.field.end = (uint32_t)end;
        size_t size = end - sheet->at + (end < sheet->text.size);
        if (memchr(data + sheet->at, '\0', size) != NULL) {
            return fail(sheet, feed.field.start,
                        "this field has a NUL byte; the file is binary or damaged");
        }
        if (csv_parse(sheet->parser, data + sheet->at, size, take_field, end_row, &feed) < size) {
            return fail(sheet, feed.field.start,
                        "this field has a stray quote; wanted the whole field in quotes, with "
                        "each quote inside it doubled");
        }
        sheet->at += size;
    }
    feed.field.end = (uint32_t)sheet->at;
    if (!feed.has_ended && csv_fini(sheet->parser, take_field, end_row, &feed) != 0) {
        return fail(sheet, feed.field.start, "this quote is never closed");
    }
    return feed.has_ended;
}

bool sheet_next(Sheet *sheet) {
    arena_free(&sheet->arena);
    memset(&sheet->fields, 0, sizeof sheet->fields);
    if (sheet->at == 0) {
        sheet->at = byte_order_mark_size(sheet->text);
    }
    skip_empty_lines(sheet);
    if (sheet->has_failed || sheet->at == sheet->text.size) {
        return false;
    }
    sheet->is_comment = sheet->has_comments && sheet->text.data[sheet->at] == '#';
    if (sheet->is_comment) {
        Span line = {(uint32_t)sheet->at, (uint32_t)line_end(sheet)};
        char *text = text_copy(&sheet->arena, sheet->text.data + line.start, line.end - line.start);
        VECTOR_PUSH(&sheet->arena, &sheet->fields, (SheetField){text, line});
        sheet->span = line;
        sheet->at = line.end;
        return true;
    }
    if (sheet->parser == NULL) {
        start_parser(sheet);
    }
    sheet->span.start = (uint32_t)sheet->at;
    return read_fields(sheet);
}

void sheet_close(Sheet *sheet) {
    if (sheet->parser != NULL) {
        csv_free(sheet->parser);
        free(sheet->parser);
        sheet->parser = NULL;
    }
    arena_free(&sheet->arena);
}
