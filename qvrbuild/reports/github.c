// Annotations for GitHub Actions: a workflow command for each remark.
#include <string.h>

#include "qvrbuild/cli/display.h"
#include "qvrbuild/reports/writer.h"

// A line end would start another command, and display_text leaves none.
static void add_escaped(Buffer *out, const char *text, const char *reserved) {
    for (text = display_text(out->arena, text); *text != '\0'; text++) {
        if (strchr(reserved, *text) != NULL) {
            buffer_format(out, "%%%02X", (unsigned)*text);
        } else {
            buffer_add_character(out, *text);
        }
    }
}

static void add_property(Buffer *out, const char *name, const char *value) {
    buffer_format(out, "%s=", name);
    add_escaped(out, value, "%:,");
}

// GitHub takes columns only within one line.
static void add_region(Buffer *out, Region region) {
    if (region.end_line > region.line) {
        buffer_format(out, "line=%zu,endLine=%zu,", region.line, region.end_line);
    } else if (region.line > 0) {
        buffer_format(out, "line=%zu,col=%zu,endLine=%zu,endColumn=%zu,", region.line,
                      region.column, region.end_line, region.end_column);
    }
}

static const char *title_of(Arena *arena, const Remark *remark) {
    if (remark->impact != NULL) {
        return text_format(arena, "%s: %s[%s]%s", remark->module, remark->impact, remark->code,
                           remark->waiver != NULL ? ", accepted" : "");
    }
    return remark->code != NULL ? remark->code : "qvrbuild";
}

void write_github(Writer *writer) {
    static const char *const COMMANDS[] = {
        [LEVEL_ERROR] = "error", [LEVEL_WARNING] = "warning", [LEVEL_NOTE] = "notice"};
    Buffer *out = &writer->out;
    VECTOR_EACH (each, &writer->ledger->remarks) {
        const Remark *remark = *each;
        buffer_format(out, "::%s ", COMMANDS[remark->level]);
        if (remark->file != NULL) {
            add_property(out, "file", writer_path(writer, remark->file));
            buffer_add(out, ",");
            add_region(out, remark->region);
        }
        add_property(out, "title", title_of(out->arena, remark));
        buffer_add(out, "::");
        add_escaped(out, remark->message, "%");
        buffer_add(out, "\n");
    }
}
