// Writes a program line by line, and keeps track of its indentation and blank lines.
#pragma once

#include "base/buffer.h"
#include "base/span.h"

// Start with `Writer writer = {.out = out, .indent = 2, .comment = "//"};`.
typedef struct {
    Buffer *out;
    size_t indent;       // spaces for each level
    const char *comment; // what starts a comment that runs to the end of the line
    size_t depth;
    bool has_lines;      // since the last writer_open
    bool wants_blank;    // before the next line
    Span origin;         // to be marked on each line, unless it is empty
    size_t origin_depth; // of its first line, whose block it ends with
} Writer;

// Text that holds line ends is indented on each of its lines.
void writer_line(Writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);
// Writes a line, and indents those that follow.
void writer_open(Writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);
// Ends what writer_open began, with a last line such as "}" or with NULL for none.
void writer_close(Writer *writer, const char *line);
// Asks for one blank line. None is written at the start or end of a block, and never two.
void writer_blank(Writer *writer);
// Says which step of the source the lines that follow come from, to the end of the block, so that a
// checker's complaint can be traced to it. It leaves marks in the text, which target_render takes
// out.
void writer_origin(Writer *writer, Span span);
// Where a written line's own text starts, past its mark and its indentation.
const char *writer_line_start(const char *line);
// Writes users' text as comment lines; NULL writes nothing. Whatever some reader might take for a
// line end or an instruction to the terminal becomes a space, so the text cannot become code.
void writer_comment(Writer *writer, const char *text);
// Writes the heading's line that names a model's fingerprint; NULL writes nothing.
void writer_fingerprint(Writer *writer, const char *fingerprint);
// The size in bytes of the control character, line separator or change of writing direction that
// UTF-8 text starts with, or 0.
size_t writer_control_size(const char *text);

typedef struct {
    size_t line; // of the output, from 1
    Span span;
} LineOrigin;

typedef VECTOR(LineOrigin) LineOrigins;

// Takes the marks out of a finished text, and gives what they said, in the order of the lines.
LineOrigins writer_take_origins(Buffer *text);
