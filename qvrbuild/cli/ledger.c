#include "qvrbuild/cli/ledger.h"

#include <string.h>

const char *level_name(RemarkLevel level) {
    return level == LEVEL_ERROR ? "error" : level == LEVEL_WARNING ? "warning" : "note";
}

Region region_of(const LineTable *lines, Span span) {
    if (lines->source.size == 0) {
        return (Region){0};
    }
    // A span that takes in a line end would seem to reach into the next line.
    size_t end = span.end < lines->source.size ? span.end : lines->source.size;
    while (end > span.start &&
           (lines->source.data[end - 1] == '\n' || lines->source.data[end - 1] == '\r')) {
        end--;
    }
    Position first = line_table_find(lines, span.start);
    Position last = end > span.start ? line_table_find(lines, end) : first;
    return (Region){first.line, first.column, last.line, last.column};
}

Region region_or_start(Region region) {
    return region.line > 0 ? region : (Region){1, 1, 1, 1};
}

static TestCase *find_case(Ledger *ledger, const char *group, const char *name, const char *file) {
    const char *key = text_format(ledger->arena, "%s %s", group, name);
    TestCase *found = map_get(&ledger->cases_by_name, key);
    if (found == NULL) {
        found = ARENA_MAKE(ledger->arena, TestCase, text_keep(ledger->arena, group),
                           key + strlen(group) + 1, .file = text_keep(ledger->arena, file));
        map_put(ledger->arena, &ledger->cases_by_name, key, found);
        VECTOR_PUSH(ledger->arena, &ledger->cases, found);
    }
    return found;
}

static TestCase *case_of_command(Ledger *ledger, const char *file) {
    return find_case(ledger, ledger->command, file != NULL ? file : "qvrbuild", file);
}

static void worsen(const Ledger *ledger, TestCase *judged, CaseStatus status, const char *reason) {
    if (status > judged->status || (status == judged->status && judged->reason == NULL)) {
        judged->status = status;
        judged->reason = text_keep(ledger->arena, reason);
    }
}

void ledger_add(Ledger *ledger, Remark remark, CaseStatus failure) {
    if (ledger == NULL) {
        return;
    }
    const char **texts[] = {&remark.code,   &remark.message, &remark.file,  &remark.excerpt,
                            &remark.module, &remark.impact,  &remark.waiver};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        *texts[i] = text_keep(ledger->arena, *texts[i]);
    }
    const Remark *lasting = arena_copy(ledger->arena, &remark, 1, sizeof remark);
    VECTOR_PUSH(ledger->arena, &ledger->remarks, lasting);
    // A case that was made only to hold a note or a warning would count as a pass.
    if (ledger->open != NULL || remark.fails) {
        TestCase *owner =
            ledger->open != NULL ? ledger->open : case_of_command(ledger, remark.file);
        VECTOR_PUSH(ledger->arena, &owner->remarks, lasting);
        worsen(ledger, owner, remark.fails ? failure : CASE_PASSED, NULL);
    } else {
        VECTOR_PUSH(ledger->arena, &ledger->asides, lasting);
    }
}

void ledger_open(Ledger *ledger, const char *group, const char *name, const char *file) {
    if (ledger != NULL) {
        ledger->open = find_case(ledger, group, name, file);
    }
}

void ledger_close(Ledger *ledger, CaseStatus status, const char *reason) {
    if (ledger != NULL) {
        worsen(ledger, ledger->open, status, reason);
        ledger->open = NULL;
    }
}

void ledger_conclude(Ledger *ledger, CaseStatus status) {
    bool is_shown = false;
    VECTOR_EACH (each, &ledger->cases) {
        is_shown |= (*each)->status >= status;
    }
    if (!is_shown) {
        worsen(ledger, case_of_command(ledger, NULL), status,
               status == CASE_PASSED ? NULL : "the command failed; its text output says why");
    }
}

size_t ledger_count(const Ledger *ledger, CaseStatus status) {
    size_t count = 0;
    VECTOR_EACH (each, &ledger->cases) {
        count += (*each)->status == status;
    }
    return count;
}
