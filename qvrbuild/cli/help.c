#include "qvrbuild/cli/help.h"

#include <ctype.h>
#include <string.h>

static void add_options(Buffer *out, const char *title, const Option *options) {
    if (options == NULL) {
        return;
    }
    buffer_format(out, "\n%s:\n", title);
    for (const Option *option = options; option->name != NULL; option++) {
        const char *letter =
            option->letter == 0 ? "" : text_format(out->arena, "-%c,", option->letter);
        const char *form = text_format(out->arena, "--%s %s", option->name,
                                       option->value == NULL ? "" : option->value);
        buffer_format(out, "  %-3s %-20s %s\n", letter, form, option->help);
    }
}

static void add_examples(Buffer *out, const char *lines) {
    buffer_add(out, "\nExamples:\n");
    while (*lines != '\0') {
        size_t size = strcspn(lines, "\n");
        buffer_format(out, "  %.*s\n", (int)size, lines);
        lines += size + (lines[size] == '\n');
    }
}

void help_overview(Buffer *out, const Command *const *commands) {
    buffer_add(out, "Usage: qvrbuild COMMAND [OPTION...]\n\n" HELP_PURPOSE "\nCommands:\n");
    for (const Command *const *command = commands; *command != NULL; command++) {
        if ((*command)->summary != NULL) {
            buffer_format(out, "  %-10s %s\n", (*command)->name, (*command)->summary);
        }
    }
    add_options(out, "Options of every command", COMMON_OPTIONS);
    add_examples(out, HELP_EXAMPLES);
    buffer_add(out, "\nExit status: 0 success, 1 findings, 2 wrong usage or environment.\n");
}

void help_command(Buffer *out, const Command *command) {
    bool has_operands = command->most_operands > 0;
    buffer_format(out, "Usage: qvrbuild %s [OPTION...]%s%s\n", command->name,
                  has_operands ? " " : "", has_operands ? command->operands : "");
    if (command->summary != NULL) {
        buffer_format(out, "\n%c%s.\n", toupper((unsigned char)command->summary[0]),
                      command->summary + 1);
    }
    add_options(out, "Options", command->options);
    add_options(out, "Options of every command", COMMON_OPTIONS);
    if (command->examples != NULL) {
        add_examples(out, command->examples);
    }
}
