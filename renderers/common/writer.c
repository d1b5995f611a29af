#include "renderers/common/writer.h"

#include <string.h>

// A mark is a span's two ends, between two of this character, which no user's text keeps. The
// digits are not ASCII, so a search of the text for names finds none in a mark.
enum { MARK = 1, DIGIT_BASE = 0x80, DIGIT_BITS = 7, DIGITS_IN_OFFSET = 5 };
enum { MARK_SIZE = 1 + 2 * DIGITS_IN_OFFSET + 1 };

static void put_offset(char *digits, uint32_t offset) {
    for (size_t i = 0; i < DIGITS_IN_OFFSET; i++, offset >>= DIGIT_BITS) {
        digits[i] = (char)(DIGIT_BASE | offset % DIGIT_BASE);
    }
}

static uint32_t take_offset(const char *digits) {
    uint32_t offset = 0;
    for (size_t i = DIGITS_IN_OFFSET; i > 0; i--) {
        offset = offset << DIGIT_BITS | (unsigned char)digits[i - 1] % DIGIT_BASE;
    }
    return offset;
}

static void mark_origin(Writer *writer) {
    writer->origin_depth = writer->origin_depth > 0 ? writer->origin_depth : writer->depth;
    char mark[MARK_SIZE] = {MARK, [MARK_SIZE - 1] = MARK};
    put_offset(mark + 1, writer->origin.start);
    put_offset(mark + 1 + DIGITS_IN_OFFSET, writer->origin.end);
    buffer_add_bytes(writer->out, mark, sizeof mark);
}

LineOrigins writer_take_origins(Buffer *text) {
    LineOrigins origins = {0};
    size_t kept = 0;
    for (size_t line = 1, at = 0; at < text->size;) {
        const char *rest = text->data + at;
        if (*rest == MARK && at + MARK_SIZE <= text->size && rest[MARK_SIZE - 1] == MARK) {
            Span span = {take_offset(rest + 1), take_offset(rest + 1 + DIGITS_IN_OFFSET)};
            VECTOR_PUSH(text->arena, &origins, (LineOrigin){line, span});
            at += MARK_SIZE;
            continue;
        }
        size_t size = 1 + (*rest == '\n' ? 0 : strcspn(rest + 1, (const char[]){MARK, '\n', '\0'}));
        line += *rest == '\n';
        memmove(text->data + kept, rest, size);
        kept += size;
        at += size;
    }
    buffer_truncate(text, kept);
    return origins;
}

const char *writer_line_start(const char *line) {
    line += *line == MARK ? MARK_SIZE : 0;
    return line + strspn(line, " ");
}

static void start_line(Writer *writer) {
    if (writer->wants_blank) {
        buffer_add_character(writer->out, '\n');
    }
    writer->wants_blank = false;
    writer->has_lines = true;
    if (writer->origin.end > 0) {
        mark_origin(writer);
    }
    buffer_add_repeated(writer->out, ' ', writer->depth * writer->indent);
}

static void write_lines(Writer *writer, const char *text) {
    while (*text != '\0') {
        size_t size = strcspn(text, "\n");
        if (size == 0) {
            writer_blank(writer);
        } else {
            start_line(writer);
            buffer_add_bytes(writer->out, text, size);
            buffer_add_character(writer->out, '\n');
        }
        text += size + (text[size] == '\n');
    }
}

void writer_line(Writer *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_lines(writer, text_format_list(writer->out->arena, format, arguments));
    va_end(arguments);
}

void writer_open(Writer *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_lines(writer, text_format_list(writer->out->arena, format, arguments));
    va_end(arguments);
    writer->depth++;
    writer->has_lines = false;
}

void writer_close(Writer *writer, const char *line) {
    if (writer->depth-- <= writer->origin_depth) {
        writer->origin = (Span){0};
    }
    writer->wants_blank = false;
    writer->has_lines = true;
    if (line != NULL) {
        write_lines(writer, line);
    }
}

void writer_blank(Writer *writer) {
    writer->wants_blank = writer->has_lines;
}

void writer_origin(Writer *writer, Span span) {
    writer->origin = span;
    writer->origin_depth = 0;
}

size_t writer_control_size(const char *text) {
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x20 || bytes[0] == 0x7f) {
        return 1;
    }
    if (bytes[0] == 0xc2 && bytes[1] >= 0x80 && bytes[1] <= 0x9f) {
        return 2;
    }
    bool separates = bytes[0] == 0xe2 && bytes[1] == 0x80 && bytes[2] >= 0xa8 && bytes[2] <= 0xae;
    bool isolates = bytes[0] == 0xe2 && bytes[1] == 0x81 && bytes[2] >= 0xa6 && bytes[2] <= 0xa9;
    return separates || isolates ? 3 : 0;
}

static void write_comment_line(Writer *writer, const char *text, const char *end) {
    Buffer *out = writer->out;
    start_line(writer);
    buffer_add(out, writer->comment);
    size_t kept = out->size; // trailing spaces are dropped
    buffer_add_character(out, ' ');
    while (text < end) {
        size_t control = writer_control_size(text);
        if (control > 0 || *text == ' ') {
            buffer_add_character(out, ' ');
        } else {
            buffer_add_character(out, *text);
            kept = out->size;
        }
        text += control > 0 ? control : 1;
    }
    buffer_truncate(out, kept);
    buffer_add_character(out, '\n');
}

void writer_comment(Writer *writer, const char *text) {
    while (text != NULL && *text != '\0') {
        const char *end = text + strcspn(text, "\n");
        write_comment_line(writer, text, end);
        text = end + (*end == '\n');
    }
}

void writer_fingerprint(Writer *writer, const char *fingerprint) {
    if (fingerprint != NULL) {
        writer_line(writer, "%s Fingerprint: %s", writer->comment, fingerprint);
    }
}
