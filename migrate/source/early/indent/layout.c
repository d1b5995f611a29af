// Edits what lies between the tokens that stay. Such a gap holds white space, comments, and tokens
// that go. Where the token after it starts a line, its comments and blank lines stay in place.
// Elsewhere it closes up, and its comments wait for the end of the line.
#include "migrate/source/early/indent/plan.h"

// The part of a gap that lies on one line of the source.
typedef struct {
    uint32_t start;
    Span code;    // the tokens that go; empty, after the indentation, if there are none
    Span comment; // empty, at `end`, if there is none
    uint32_t end; // before the line end, or where the gap stops
} Row;

typedef struct {
    const IndentPlan *plan;
    Bytes text;
    Edits *edits;
    VECTOR(Row) rows;           // of the gap in hand
    VECTOR(Span) waiting;       // comments from within the line in hand
    bool first_waiting_trailed; // it stood after code
    uint32_t line_top;          // where comments go above that line, and above its documentation
    Texts indents;              // for each depth down to that line's
    const char *step;           // one level of indentation, as the file last had it
} Layout;

static bool is_empty(Span span) {
    return span.start == span.end;
}

static Bytes bytes_at(const Layout *layout, Span span) {
    return span_bytes(layout->text, span);
}

// An edit only if it changes anything.
static void set(const Layout *layout, Span span, const char *text) {
    if (!bytes_equal(bytes_at(layout, span), bytes_of(text))) {
        edits_replace(layout->edits, span, "%s", text);
    }
}

static const char *line_indent(const Layout *layout) {
    return layout->indents.items[layout->indents.count - 1];
}

// Gaps

// Reads the gap from `at` to the token `next`. Those from `token` on lie within it.
static void read_rows(Layout *layout, uint32_t at, uint32_t token, uint32_t next) {
    const EarlyTree *tree = layout->plan->tree;
    const char *data = layout->text.data;
    uint32_t stop = early_token_span(tree, next).start;
    layout->rows.count = 0;
    for (;; at++) {
        Row row = {.start = at};
        while (at < stop && early_is_blank(data[at])) {
            at++;
        }
        row.code = (Span){at, at};
        while (at < stop && data[at] != '\n' && data[at] != '#') {
            at = early_is_blank(data[at]) ? at + 1
                                          : (row.code.end = early_token_span(tree, token++).end);
        }
        uint32_t comment = at;
        while (at < stop && data[at] != '\n') {
            at++;
        }
        for (row.end = at; row.end > row.start && data[row.end - 1] == '\r' && at < stop;) {
            row.end--;
        }
        row.comment = (Span){comment < row.end ? comment : row.end, row.end};
        VECTOR_PUSH(layout->plan->arena, &layout->rows, row);
        if (at == stop) {
            return;
        }
    }
}

// Comments

// `#!`, `#[` and `#{` become syntax, so a space goes between.
static bool needs_space(Bytes comment) {
    return comment.size > 1 && strchr("![{", comment.data[1]) != NULL;
}

// With a third `#` it is more likely a rule across the page.
static bool is_documentation(const Layout *layout, const Row *row) {
    Bytes comment = bytes_at(layout, row->comment);
    return layout->plan->crossing->written_for >= RELEASE(3, 0) && is_empty(row->code) &&
           comment.size >= 2 && comment.data[1] == '#' &&
           (comment.size == 2 || comment.data[2] != '#');
}

static void open_comment(const Layout *layout, Span comment, bool documents) {
    Bytes text = bytes_at(layout, comment);
    if (documents) {
        // A bare `#!` is an error, and `#![` a pragma.
        bool is_spaced = text.size == 2 || text.data[2] == '[';
        edits_replace(layout->edits, (Span){comment.start + 1, comment.start + 2}, "!%s",
                      is_spaced ? " " : "");
    } else if (needs_space(text)) {
        edits_insert(layout->edits, comment.start + 1, " ");
    }
}

static void copy_comment(const Layout *layout, uint32_t offset, const char *before, Span comment,
                         const char *after) {
    Bytes text = bytes_at(layout, comment);
    edits_insert(layout->edits, offset, "%s#%s%.*s%s", before, needs_space(text) ? " " : "",
                 (int)text.size - 1, text.data + 1, after);
}

// One comment that trailed a part of the line can trail the whole. Otherwise they go above it.
static void place_waiting(Layout *layout, const Row *line_end) {
    if (layout->waiting.count == 1 && layout->first_waiting_trailed &&
        is_empty(line_end->comment)) {
        copy_comment(layout, line_end->start, "  ", layout->waiting.items[0], "");
    } else if (layout->waiting.count > 0) {
        const char *next_line = text_format(layout->plan->arena, "\n%s", line_indent(layout));
        VECTOR_EACH (comment, &layout->waiting) {
            copy_comment(layout, layout->line_top, "", *comment, next_line);
        }
    }
    layout->waiting.count = 0;
}

// The first row of the documentation directly above a declaration, or else the declaration's own.
// `first` is the first row that is a whole line.
static size_t find_documentation(const Layout *layout, size_t first) {
    const Row *rows = layout->rows.items;
    size_t top = layout->rows.count - 1;
    if (!is_empty(rows[top].code)) {
        return top;
    }
    while (top > first && is_documentation(layout, &rows[top - 1])) {
        top--;
    }
    for (size_t i = top; i > first && is_empty(rows[i - 1].code); i--) {
        if (is_documentation(layout, &rows[i - 1])) {
            diagnose_warning(layout->plan->crossing->diagnostics, rows[i - 1].comment,
                             "doc-comment-apart",
                             "from Quivers 0.11 documentation stands directly above its "
                             "declaration, so this becomes a plain comment");
            break;
        }
    }
    return top;
}

// Within a line

static const char *usual_spacing(const IndentPlan *plan, uint32_t previous, uint32_t next) {
    const EarlyTree *tree = plan->tree;
    const char *before = indent_text(plan, previous);
    char last = before[strlen(before) - 1];
    char first = indent_text(plan, next)[0];
    bool is_applied = strchr("([", first) != NULL && plan->tokens[previous].text == NULL &&
                      tree->tokens.items[previous].role != AS_KEYWORD;
    bool is_sign = last == '-' && early_is_among(tree, previous - 1, "( [ , = -");
    bool is_tight = strchr("([{.", last) != NULL || strchr(")]},.", first) != NULL;
    return is_applied || is_sign || is_tight ? "" : " ";
}

static void close_up(Layout *layout, uint32_t previous, uint32_t next) {
    const IndentPlan *plan = layout->plan;
    Joint joint = plan->tokens[next].joint;
    if (joint == JOINT_AS_WRITTEN && previous + 1 == next &&
        !indent_was_first_on_line(plan, next)) {
        return;
    }
    Span gap = {early_token_span(plan->tree, previous).end,
                early_token_span(plan->tree, next).start};
    read_rows(layout, gap.start, previous + 1, next);
    VECTOR_EACH (row, &layout->rows) {
        if (is_empty(row->comment)) {
            continue;
        }
        if (layout->waiting.count == 0) {
            layout->first_waiting_trailed = row == layout->rows.items || !is_empty(row->code);
        }
        VECTOR_PUSH(plan->arena, &layout->waiting, row->comment);
    }
    set(layout, gap,
        joint == JOINT_TIGHT   ? ""
        : joint == JOINT_SPACE ? " "
                               : usual_spacing(plan, previous, next));
}

// Indentation

static Span indentation_around(const Layout *layout, uint32_t offset) {
    const char *data = layout->text.data;
    uint32_t start = offset;
    while (start > 0 && data[start - 1] != '\n') {
        start--;
    }
    uint32_t end = start;
    while (end < offset && (data[end] == ' ' || data[end] == '\t')) {
        end++;
    }
    return (Span){start, end};
}

// A block keeps the step by which its first line was indented. If it had none, or an absurd one,
// it gets that of the block before.
static void learn_step(Layout *layout, uint32_t opener, uint32_t first) {
    enum { LONGEST_STEP = 8 };
    const EarlyTree *tree = layout->plan->tree;
    if (!indent_was_first_on_line(layout->plan, first)) {
        return;
    }
    uint32_t start = early_token_span(tree, first).start;
    Bytes inner = bytes_at(layout, indentation_around(layout, start));
    Bytes outer =
        bytes_at(layout, indentation_around(layout, early_token_span(tree, opener).start));
    if (outer.size < inner.size && inner.size - outer.size <= LONGEST_STEP &&
        memcmp(outer.data, inner.data, outer.size) == 0) {
        layout->step =
            text_copy(layout->plan->arena, inner.data + outer.size, inner.size - outer.size);
    }
}

static void enter_depth(Layout *layout, uint32_t previous, uint32_t next) {
    const IndentPlan *plan = layout->plan;
    size_t count = plan->tokens[next].depth + 1;
    if (count > layout->indents.count) {
        // The block's first line in the source may be one that goes.
        uint32_t first = previous + 1;
        while (plan->tokens[first].joint != JOINT_LINE) {
            first++;
        }
        learn_step(layout, first - 1, first);
        VECTOR_PUSH(plan->arena, &layout->indents,
                    text_format(plan->arena, "%s%s", line_indent(layout), layout->step));
    }
    layout->indents.count = count;
}

// Between lines

// What follows the last token of a line. A space before the line end would be an error.
static void finish_line(const Layout *layout, const Row *row) {
    if (is_empty(row->comment)) {
        set(layout, (Span){row->start, row->end}, "");
        return;
    }
    if (!is_empty(row->code)) {
        set(layout, (Span){row->start, row->code.end}, "");
    }
    open_comment(layout, row->comment, false);
}

// A line of the source on which no token stays. `above` is NULL for the first of the file. A
// comment that was aligned with the next token stays so.
static void keep_row(const Layout *layout, const Row *row, const Row *above, bool documents) {
    if (is_empty(row->comment)) {
        // A line that held only tokens takes the line end before it along, since the last of the
        // file may have none after it.
        bool goes = !is_empty(row->code) && above != NULL;
        set(layout, (Span){goes ? above->end : row->start, row->end}, "");
        return;
    }
    const Row *next = &layout->rows.items[layout->rows.count - 1];
    Span margin = {row->start, row->code.start};
    bool is_aligned = is_empty(next->comment) && next->end < layout->text.size &&
                      bytes_equal(bytes_at(layout, margin),
                                  bytes_at(layout, (Span){next->start, next->code.start}));
    if (is_aligned) {
        set(layout, margin, line_indent(layout));
    }
    set(layout, (Span){row->code.start, row->comment.start}, "");
    open_comment(layout, row->comment, documents);
}

// `previous` is the token that ends the line before, if `follows_line`.
static void start_line(Layout *layout, bool follows_line, uint32_t previous, uint32_t next) {
    const IndentPlan *plan = layout->plan;
    const EarlyTree *tree = plan->tree;
    bool is_end = tree->tokens.items[next].kind == EARLY_END;
    if (follows_line) {
        read_rows(layout, early_token_span(tree, previous).end, previous + 1, next);
        place_waiting(layout, layout->rows.items);
    } else {
        read_rows(layout, (uint32_t)byte_order_mark_size(layout->text), 0, next);
    }
    enter_depth(layout, previous, next);
    const Row *rows = layout->rows.items;
    size_t last = layout->rows.count - 1;
    Span rest = {rows[last].start, rows[last].end};
    layout->line_top = rest.end;
    if (follows_line && last == 0 && !is_end) {
        set(layout, rest, text_format(plan->arena, "\n%s", line_indent(layout)));
        return;
    }
    if (follows_line) {
        finish_line(layout, rows);
    }
    bool is_declaration =
        !is_end && plan->tokens[next].depth == 0 && tree->tokens.items[next].kind == EARLY_NAME;
    size_t top = is_declaration ? find_documentation(layout, follows_line) : last + 1;
    for (size_t i = follows_line; i < last + is_end; i++) {
        keep_row(layout, &rows[i], i > 0 ? &rows[i - 1] : NULL, i >= top);
    }
    if (top < last) {
        layout->line_top = rows[top].comment.start;
    }
    if (!is_end) {
        set(layout, rest, line_indent(layout));
    }
}

static void write_token(const Layout *layout, uint32_t token) {
    const TokenPlan *planned = &layout->plan->tokens[token];
    Span span = early_token_span(layout->plan->tree, token);
    if (planned->text != NULL) {
        set(layout, span, planned->text);
    }
    for (const Addition *added = planned->additions; added != NULL; added = added->next) {
        edits_insert_from(layout->edits, span.end, added->origin, added->text);
    }
}

void indent_lay_out(const IndentPlan *plan) {
    const EarlyTree *tree = plan->tree;
    Layout layout = {plan, tree->text, plan->crossing->edits, .step = "    "};
    VECTOR_PUSH(plan->arena, &layout.indents, "");
    indent_start_line(plan, (uint32_t)tree->tokens.count - 1, 0);
    uint32_t previous = 0;
    for (uint32_t token = 0; token < tree->tokens.count; token++) {
        if (indent_is_deleted(plan, token)) {
            continue;
        }
        if (plan->tokens[token].joint == JOINT_LINE) {
            start_line(&layout, token > 0, previous, token);
        } else {
            close_up(&layout, previous, token);
        }
        write_token(&layout, token);
        previous = token;
    }
}
