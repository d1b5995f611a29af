#include "base/sheet.h"

#include <csv.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool begins(Bytes text, const char *start) {
    return text.size >= strlen(start) && memcmp(text.data, start, strlen(start)) == 0;
}

static bool is_line_end(char character) {
    return character == '\n' || character == '\r';
}

// Whether all of `text` is in that encoding. Its UTF-8 is added to `out`, unless that is NULL.
static bool convert(Bytes text, const char *encoding, Buffer *out) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        return false;
    }
    char *from = (char *)text.data;
    size_t left = text.size;
    for (size_t made = 1; left > 0 && made > 0;) {
        char piece[BUFSIZ];
        char *to = piece;
        size_t room = sizeof piece;
        iconv(converter, &from, &left, &to, &room);
        made = sizeof piece - room;
        if (out != NULL) {
            buffer_add_bytes(out, piece, made);
        }
    }
    iconv_close(converter);
    return left == 0;
}

// NULL if it is UTF-8 already.
static const char *encoding_of(Bytes text) {
    bool is_wide = text.size >= 2 && (text.data[0] == '\0') != (text.data[1] == '\0');
    if (begins(text, "\xFF\xFE") || (is_wide && text.data[1] == '\0')) {
        return "UTF-16LE";
    }
    if (begins(text, "\xFE\xFF") || is_wide) {
        return "UTF-16BE";
    }
    return convert(text, "UTF-8", NULL) ? NULL : "WINDOWS-1252";
}

static void mend_line_ends(Arena *arena, Bytes *text) {
    if (memchr(text->data, '\n', text->size) != NULL) {
        return;
    }
    char *copy = text_copy(arena, text->data, text->size);
    for (char *at = strchr(copy, '\r'); at != NULL; at = strchr(at, '\r')) {
        *at = '\n';
    }
    text->data = copy;
}

bool sheet_decode(Arena *arena, Bytes *text, Diagnostics *diagnostics) {
    const char *found = NULL;
    const char *encoding = encoding_of(*text);
    Buffer out = {.arena = arena};
    if (begins(*text, "PK\3\4") || begins(*text, "\xD0\xCF\x11\xE0")) {
        found = "a workbook or an archive";
    } else if (begins(*text, "\x1F\x8B")) {
        found = "a compressed file";
    } else if (encoding != NULL && !convert(*text, encoding, &out)) {
        found = "bytes that are not UTF-8, UTF-16 or Windows-1252";
    } else {
        *text = encoding != NULL ? buffer_bytes(&out) : *text;
        found = memchr(text->data, '\0', text->size) != NULL ? "a NUL byte" : NULL;
    }
    if (found != NULL) {
        diagnose_error(diagnostics, (Span){0}, "data-encoding",
                       "wanted text, found %s; save it as plain text in UTF-8", found);
        *text = bytes_of("");
        return false;
    }
    mend_line_ends(arena, text);
    return true;
}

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
    if (line.size == strlen("sep=;") && begins(line, "sep=")) {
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
