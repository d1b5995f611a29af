#include "qvrbuild/cli/manual.h"

#include <ctype.h>
#include <string.h>

#include "base/map.h"
#include "qvrbuild/cli/help.h"
#include "qvrbuild/identity.h"
#include "qvrbuild/system/tool.h"
#include "qvrbuild/texts.h"
#include "renderers/probe.h"
#include "renderers/target.h"

typedef struct {
    const char *term, *meaning; // NULL ends a table
} Entry;

static const Entry SETTINGS[] = {
    {"QVRBUILD_CACHE_DIR", "the cache's folder, in place of .qvr-cache"},
    {"QVRBUILD_CACHE_SIZE", "the default of --cache-size"},
    {"QVRBUILD_CACHE_READ_ONLY", "if 1, the same as --cache-read-only"},
    {"TMPDIR", "where scratch files go"},
    {0},
};

static const Entry FILES[] = {
    {"project.yaml", "the modules and their settings, in the current folder or its nearest parent"},
    {"qvr-out/", "the outputs, unless the project names another folder"},
    {".qvr-cache/", "the cache, which can be deleted at any time"},
    {0},
};

static const Entry STATUSES[] = {
    {"0", "success"},
    {"1", "findings: errors, refusals, or a failed run, check or gate"},
    {"2", "wrong usage or environment"},
    {0},
};

// A formatter would turn these into their typographic forms, which a shell does not take.
static void add_text(Buffer *out, const char *text) {
    static const char *const ESCAPES[] = {
        ['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq", ['`'] = "\\(ga",
        ['"'] = "\\(dq", ['^'] = "\\(ha", ['~'] = "\\(ti"};
    buffer_add(out, text[0] == '.' ? "\\&" : "");
    for (; *text != '\0'; text++) {
        unsigned char code = (unsigned char)*text;
        if (code < COUNT_OF(ESCAPES) && ESCAPES[code] != NULL) {
            buffer_add(out, ESCAPES[code]);
        } else {
            buffer_add_character(out, *text);
        }
    }
}

static void add_in_font(Buffer *out, char font, const char *text) {
    buffer_format(out, "\\f%c", font);
    add_text(out, text);
    buffer_add(out, "\\fR");
}

static void add_line(Buffer *out, const char *text) {
    add_text(out, text);
    buffer_add_character(out, '\n');
}

static void add_entry(Buffer *out, Entry entry) {
    buffer_add(out, ".TP\n");
    add_in_font(out, 'B', entry.term);
    buffer_add_character(out, '\n');
    add_line(out, entry.meaning);
}

static void add_section(Buffer *out, const char *title, const Entry *entries) {
    buffer_format(out, ".SH %s\n", title);
    for (; entries->term != NULL; entries++) {
        add_entry(out, *entries);
    }
}

static void add_options(Buffer *out, const Option *option) {
    for (; option != NULL && option->name != NULL; option++) {
        buffer_add(out, ".TP\n");
        if (option->letter != 0) {
            buffer_format(out, "\\fB\\-%c\\fR, ", option->letter);
        }
        add_in_font(out, 'B', text_format(out->arena, "--%s", option->name));
        if (option->value != NULL) {
            buffer_add_character(out, ' ');
            add_in_font(out, 'I', option->value);
        }
        buffer_add_character(out, '\n');
        add_line(out, option->help);
    }
}

// Help has a remark beside its example, for which an indented page has no room.
static void add_examples(Buffer *out, const char *examples) {
    buffer_add(out, ".PP\n.EX\n");
    Texts lines = texts_of_lines(out->arena, examples);
    VECTOR_EACH (line, &lines) {
        const char *gap = strstr(*line, "  ");
        if (gap != NULL) {
            add_line(out, text_format(out->arena, "# %s", gap + strspn(gap, " ")));
        }
        add_line(out, gap == NULL ? *line : text_copy(out->arena, *line, (size_t)(gap - *line)));
    }
    buffer_add(out, ".EE\n");
}

static void add_command(Buffer *out, const Command *command) {
    buffer_add(out, ".SS ");
    add_line(out, command->name);
    add_in_font(out, 'B', text_format(out->arena, "qvrbuild %s", command->name));
    buffer_add(out, " [\\fIOPTION\\fR...]");
    if (command->most_operands > 0) {
        buffer_add_character(out, ' ');
        add_in_font(out, 'I', command->operands);
    }
    buffer_add(out, "\n.PP\n");
    add_line(out, text_format(out->arena, "%c%s.", toupper((unsigned char)command->summary[0]),
                              command->summary + 1));
    add_options(out, command->options);
    if (command->examples != NULL) {
        add_examples(out, command->examples);
    }
}

static void add_tool(Buffer *out, Map *seen, const Tool *tool) {
    Arena *arena = out->arena;
    if (map_get(seen, tool->setting) == NULL) {
        map_put(arena, seen, tool->setting, tool);
        add_entry(out, (Entry){tool->setting,
                               text_format(arena, "the %s to run, in place of the one on PATH",
                                           tool->name)});
    }
    if (tool->home_setting != NULL && map_get(seen, tool->home_setting) == NULL) {
        map_put(arena, seen, tool->home_setting, tool);
        add_entry(out, (Entry){tool->home_setting,
                               text_format(arena, "a folder with %s", tool->in_home)});
    }
}

static void add_tools(Buffer *out) {
    Map seen = {0};
    add_tool(out, &seen, &NINJA_TOOL);
    add_tool(out, &seen, &GIT_TOOL);
    for (size_t i = 0; target_at(i) != NULL; i++) {
        add_tool(out, &seen, target_at(i)->checker->tool);
        add_tool(out, &seen, target_at(i)->probe->runtime);
    }
}

void manual_write(Buffer *out, const Command *const *commands, const char *date) {
    buffer_format(out,
                  ".TH QVRBUILD 1 %s \"qvrbuild %s\" \"User Commands\"\n"
                  ".nh\n.ad l\n"
                  ".SH NAME\nqvrbuild \\- compiler and build tool for QVR models\n"
                  ".SH SYNOPSIS\n\\fBqvrbuild\\fR \\fICOMMAND\\fR [\\fIOPTION\\fR...]\n"
                  ".SH DESCRIPTION\n" HELP_PURPOSE "The targets are",
                  date, BUILD_VERSION);
    for (size_t i = 0; target_at(i) != NULL; i++) {
        buffer_format(out, "\n\\fB%s\\fR%c", target_at(i)->name,
                      target_at(i + 1) != NULL ? ',' : '.');
    }
    buffer_add(out, "\n.PP\nResults go to standard output, and diagnostics to standard error.\n");
    add_examples(out, HELP_EXAMPLES);
    buffer_add(out, ".SH OPTIONS\nEvery command takes these.\n");
    add_options(out, COMMON_OPTIONS);
    buffer_add(out, ".SH COMMANDS\n");
    for (; *commands != NULL; commands++) {
        if ((*commands)->summary != NULL) {
            add_command(out, *commands);
        }
    }
    add_section(out, "ENVIRONMENT", SETTINGS);
    add_tools(out);
    add_section(out, "FILES", FILES);
    add_section(out, "EXIT STATUS", STATUSES);
    buffer_add(out, ".SH SEE ALSO\n\\fBninja\\fR(1), \\fBgit\\fR(1)\n.PP\n"
                    "The whole manual is installed in \\fIshare/doc/qvrbuild\\fR.\n");
}
