// Breaks a long line of Church as Scheme is usually indented: operands under the first, and a body
// two columns in. No string in a line holds a bracket or a space.
#include <string.h>

#include "renderers/church/renderer.h"

enum { LONGEST_ALIGNING_HEAD = 8 };

typedef struct {
    Buffer out;
    size_t width;
    size_t line_start;
} Layout;

static size_t column_of(const Layout *layout) {
    return layout->out.size - layout->line_start;
}

static const char *form_end(const char *at) {
    return *at == '(' ? functional_skip(at) : at + strcspn(at, " )");
}

// Whether the form, and the brackets that close straight after it, fit on the line.
static bool fits(const Layout *layout, const char *start, const char *end) {
    return column_of(layout) + (size_t)(end - start) + strspn(end, ")") <= layout->width;
}

static bool has_body(Arena *arena, const char *head, const char *end) {
    return text_among(text_copy(arena, head, (size_t)(end - head)),
                      "apply define lambda let* qvr-each-row qvr-in-order");
}

// Gives the end of the form.
static const char *add_form(Layout *layout, const char *start) {
    const char *end = form_end(start);
    if (*start != '(' || fits(layout, start, end)) {
        buffer_add_bytes(&layout->out, start, (size_t)(end - start));
        return end;
    }
    size_t column = column_of(layout);
    buffer_add_character(&layout->out, '(');
    const char *head = start + 1;
    const char *at = add_form(layout, head);
    bool is_call = *head != '(';
    bool is_block = is_call && has_body(layout->out.arena, head, at);
    bool aligns = is_call && !is_block && at - head <= LONGEST_ALIGNING_HEAD &&
                  column < layout->width / 3 && !text_starts_with(head, "factor ");
    size_t margin = aligns ? column_of(layout) + 1 : column + (is_call ? 2 : 1);
    bool is_choice = text_starts_with(head, "if ");
    for (bool first = true; *at == ' '; first = false) {
        const char *next = at + 1;
        bool continues = is_call && !is_choice && at[-1] != ')' && *next != '(' &&
                         fits(layout, at, form_end(next));
        if (continues || (first && (is_block || aligns))) {
            buffer_add_character(&layout->out, ' ');
        } else {
            buffer_add_character(&layout->out, '\n');
            layout->line_start = layout->out.size;
            buffer_add_repeated(&layout->out, ' ', margin);
        }
        at = add_form(layout, next);
    }
    buffer_add_character(&layout->out, ')');
    return end;
}

// A line is one form, and then the brackets that it closes.
const char *church_break_line(Arena *arena, const char *line, size_t width) {
    Layout layout = {.out.arena = arena, .width = width};
    buffer_add(&layout.out, add_form(&layout, line));
    return buffer_text(&layout.out);
}
