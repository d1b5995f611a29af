// JUnit XML: one suite, with a test case for each case of the ledger. GitLab shows the text of a
// failure and other readers its `message`, so both are given.
#include <string.h>

#include "qvrbuild/cli/display.h"
#include "qvrbuild/reports/writer.h"
#include "qvrbuild/texts.h"

// `text` has been through display_text, which leaves only two characters that XML cannot hold.
static void add_markup_free(Buffer *out, const char *text) {
    for (; *text != '\0'; text++) {
        if (text_starts_with(text, "\xEF\xBF\xBE") || text_starts_with(text, "\xEF\xBF\xBF")) {
            buffer_add(out, REPLACEMENT_TEXT);
            text += 2;
        } else if (strchr("<>&\"\t", *text) != NULL) {
            buffer_format(out, "&#%d;", *text);
        } else {
            buffer_add_character(out, *text);
        }
    }
}

static void add_attribute(Buffer *out, const char *name, const char *value) {
    Arena arena = {0};
    buffer_format(out, " %s=\"", name);
    add_markup_free(out, display_text(&arena, value));
    buffer_add(out, "\"");
    arena_free(&arena);
}

// GitLab would take what follows the mark for the path of a file to show.
static void add_line(Buffer *out, const char *text) {
    Arena arena = {0};
    add_markup_free(out, display_without(&arena, display_text(&arena, text), "[[ATTACHMENT|"));
    buffer_add(out, "\n");
    arena_free(&arena);
}

static void add_lines(Buffer *out, const char *text) {
    Arena arena = {0};
    Texts lines = texts_of_lines(&arena, text != NULL ? text : "");
    VECTOR_EACH (line, &lines) {
        add_line(out, *line);
    }
    arena_free(&arena);
}

// As the terminal shows it, but with the path from the top.
static void add_remark(Writer *writer, const Remark *remark) {
    Buffer line = {.arena = writer->out.arena};
    if (remark->file != NULL) {
        Region region = region_or_start(remark->region);
        buffer_format(&line, "%s:%zu:%zu: ", writer_path(writer, remark->file), region.line,
                      region.column);
    }
    buffer_add(&line, remark->impact != NULL ? remark->impact : level_name(remark->level));
    if (remark->code != NULL) {
        buffer_format(&line, "[%s]", remark->code);
    }
    buffer_format(&line, ": %s%s", remark->message, remark->waiver != NULL ? " (accepted)" : "");
    add_line(&writer->out, buffer_text(&line));
    add_lines(&writer->out, remark->excerpt);
}

static void add_output(Writer *writer, const char *indent, Remarks remarks) {
    if (remarks.count > 0) {
        buffer_format(&writer->out, "%s<system-out>", indent);
        VECTOR_EACH (remark, &remarks) {
            add_remark(writer, *remark);
        }
        buffer_add(&writer->out, "</system-out>\n");
    }
}

static void add_verdict(Writer *writer, const TestCase *judged) {
    static const char *const ELEMENTS[] = {
        [CASE_SKIPPED] = "skipped", [CASE_FAILED] = "failure", [CASE_BROKEN] = "error"};
    Buffer *out = &writer->out;
    const Remark *cause = NULL;
    VECTOR_EACH (remark, &judged->remarks) {
        cause = cause == NULL && (*remark)->fails ? *remark : cause;
    }
    buffer_format(out, "      <%s", ELEMENTS[judged->status]);
    if (cause != NULL) {
        add_attribute(out, "type", cause->code);
        add_attribute(out, "message", cause->message);
    } else if (judged->reason != NULL) {
        add_attribute(out, "message",
                      text_copy(out->arena, judged->reason, strcspn(judged->reason, "\n")));
    }
    buffer_add(out, ">");
    VECTOR_EACH (remark, &judged->remarks) {
        add_remark(writer, *remark);
    }
    add_lines(out, judged->reason);
    buffer_format(out, "</%s>\n", ELEMENTS[judged->status]);
}

// Two names may look alike once they are harmless, and GitLab would drop the second case.
static const char *unique_name(Arena *arena, Map *uses, const TestCase *judged) {
    ArenaMark mark = arena_mark(arena);
    Buffer name = {.arena = arena};
    add_markup_free(&name, display_text(arena, judged->name));
    if (strstr(buffer_text(&name), REPLACEMENT_TEXT) == NULL) {
        arena_rewind(arena, mark);
        return judged->name;
    }
    const char *key = text_format(arena, "%s %s", judged->group, buffer_text(&name));
    size_t *count = map_get(uses, key);
    if (count == NULL) {
        map_put(arena, uses, key, ARENA_MAKE(arena, size_t, 1));
        return judged->name;
    }
    return text_format(arena, "%s (%zu)", judged->name, ++*count);
}

static void add_case(Writer *writer, const TestCase *judged, const char *name) {
    Buffer *out = &writer->out;
    buffer_add(out, "    <testcase");
    add_attribute(out, "classname", judged->group);
    add_attribute(out, "name", name);
    if (judged->file != NULL) {
        add_attribute(out, "file", writer_path(writer, judged->file));
    }
    if (judged->status == CASE_PASSED && judged->remarks.count == 0) {
        buffer_add(out, "/>\n");
        return;
    }
    buffer_add(out, ">\n");
    if (judged->status == CASE_PASSED) {
        add_output(writer, "      ", judged->remarks);
    } else {
        add_verdict(writer, judged);
    }
    buffer_add(out, "    </testcase>\n");
}

static void add_counts(Buffer *out, const Ledger *ledger) {
    buffer_format(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
                  ledger->cases.count, ledger_count(ledger, CASE_FAILED),
                  ledger_count(ledger, CASE_BROKEN), ledger_count(ledger, CASE_SKIPPED));
}

void write_junit(Writer *writer) {
    const Ledger *ledger = writer->ledger;
    Buffer *out = &writer->out;
    buffer_add(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites");
    add_counts(out, ledger);
    buffer_add(out, "  <testsuite");
    // The folder keeps apart the modules of two projects in one repository.
    const char *folder = writer_path(writer, ".");
    add_attribute(out, "name",
                  text_equal(folder, ".")
                      ? text_format(out->arena, "qvrbuild %s", ledger->command)
                      : text_format(out->arena, "qvrbuild %s in %s", ledger->command, folder));
    add_counts(out, ledger);
    Map uses = {0};
    VECTOR_EACH (each, &ledger->cases) {
        add_case(writer, *each, unique_name(out->arena, &uses, *each));
    }
    add_output(writer, "    ", ledger->asides);
    buffer_add(out, "  </testsuite>\n</testsuites>\n");
}
