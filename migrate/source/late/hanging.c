// 0.20: an indented list needs its last comma, and a closer to the left of its items.
#include "migrate/source/late/changes.h"
#include "migrate/source/late/rewrite.h"

static void reindent(Module *module, uint32_t token, const char *indentation) {
    uint32_t start = late_line_start(module, token);
    Span old = {start, start + (uint32_t)strlen(late_indentation(module, token))};
    edits_replace(module->crossing->edits, old, "%s", indentation);
}

static void close_hanging_list(Module *module, uint32_t opener) {
    Edits *edits = module->crossing->edits;
    const Lexeme *first = late_token(module, opener + 1);
    uint32_t closer = first[-1].partner;
    const Lexeme *last = late_token(module, closer - 1);
    if (!late_same(last->text, ",")) {
        edits_insert(edits, last->span.end, ",");
    }
    const char *outer = first[-1].width < first->width ? late_indentation(module, opener) : "";
    if (!late_starts_line(module, closer)) {
        edits_insert(edits, late_token(module, closer)->span.start, "\n%s", outer);
    } else if (late_token(module, closer)->width >= first->width) {
        reindent(module, closer, outer);
    }
}

// `indent` is the width of the innermost block or hanging list.
static void visit_tokens(Module *module, uint32_t start, uint32_t end, uint32_t indent,
                         bool is_hanging) {
    for (uint32_t at = start; at < end; at++) {
        const Lexeme *token = late_token(module, at);
        if (is_hanging && late_starts_line(module, at) && token->width < indent) {
            reindent(module, at, late_indentation(module, start));
        }
        if (token->partner > at + 1) {
            bool hangs = late_starts_line(module, at + 1) && token[1].width > indent;
            visit_tokens(module, at + 1, token->partner, hangs ? token[1].width : indent, hangs);
            if (hangs) {
                close_hanging_list(module, at);
            }
            at = token->partner;
        }
    }
}

void late_close_hanging_lists(Crossing *crossing) {
    Module *module = late_read(crossing);
    LATE_EACH (statement, module->statements) {
        if (late_token(module, statement->first)->line_start !=
            late_token(module, statement->end)->line_start) {
            visit_tokens(module, statement->first, statement->end, statement->indent, false);
        }
    }
}
