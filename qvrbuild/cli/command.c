#include "qvrbuild/cli/command.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const Option COMMON_OPTIONS[] = {
    {"directory", 'C', "DIR", "start in DIR"},
    {"language", 0, "RELEASE", "the Quivers release that the sources are written for"},
    {"format", 0, "FORMAT", "text (the default), json, github, sarif or junit"},
    {"report", 0, "FORMAT=FILE", "also write sarif, junit or github to FILE; may be repeated"},
    {"deny-warnings", 0, NULL, "count warnings as findings"},
    {"cache-read-only", 0, NULL, "use the cache, but change nothing in it"},
    {"help", 'h', NULL, "show this help"},
    {"version", 0, NULL, "show the version"},
    {0},
};

bool command_has_option(const Command *command, const char *name) {
    const Option *option = command != NULL ? command->options : NULL;
    while (option != NULL && option->name != NULL && !text_equal(option->name, name)) {
        option++;
    }
    return option != NULL && option->name != NULL;
}

bool invocation_has(const Invocation *invocation, const char *option) {
    return invocation_value(invocation, option) != NULL;
}

const char *invocation_value(const Invocation *invocation, const char *option) {
    Texts values = invocation_values(invocation, option);
    return values.count == 0 ? NULL : values.items[values.count - 1];
}

Texts invocation_values(const Invocation *invocation, const char *option) {
    Texts values = {0};
    VECTOR_EACH (given, &invocation->options) {
        if (text_equal(given->option->name, option)) {
            VECTOR_PUSH(invocation->arena, &values, given->value);
        }
    }
    return values;
}

Texts invocation_list(const Invocation *invocation, const char *option) {
    Texts names = {0};
    Texts lists = invocation_values(invocation, option);
    VECTOR_EACH (list, &lists) {
        for (const char *rest = *list; rest != NULL;) {
            size_t size = strcspn(rest, ",");
            VECTOR_PUSH(invocation->arena, &names, text_copy(invocation->arena, rest, size));
            rest = rest[size] == ',' ? rest + size + 1 : NULL;
        }
    }
    return names;
}

bool invocation_integer(const Invocation *invocation, const char *option, int64_t least,
                        int64_t most, int64_t *number) {
    const char *text = invocation_value(invocation, option);
    if (text == NULL) {
        return true;
    }
    char *end;
    errno = 0;
    int64_t value = strtoll(text, &end, 10);
    if (end == text || *end != '\0' || errno != 0 || value < least || value > most) {
        invocation_misuse(invocation,
                          "wanted a whole number from %" PRId64 " to %" PRId64
                          " after --%s, found `%s`",
                          least, most, option, text);
        return false;
    }
    *number = value;
    return true;
}

void invocation_misuse(const Invocation *invocation, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = text_format_list(invocation->arena, format, arguments);
    va_end(arguments);
    const Command *command = invocation->command;
    report_error(invocation->report, STATUS_USAGE, PLACE_COMMAND, "usage",
                 "%s (see `qvrbuild %s%s--help`)", message, command == NULL ? "" : command->name,
                 command == NULL ? "" : " ");
}
