// Options may stand anywhere, as `--name value`, `--name=value`, `-n value` or `-nvalue`. After
// `--` everything is an operand, and so is a negative number anywhere.
#include "qvrbuild/cli/arguments.h"

#include <string.h>

#include "base/suggestion.h"

typedef struct {
    Invocation *invocation;
    char *const *next;
    // The first fault is held back until --format, which may come after it, has been read.
    const char *fault;
} Parser;

static void note_fault(Parser *parser, const char *fault) {
    parser->fault = parser->fault != NULL ? parser->fault : fault;
}

static void take_command(Parser *parser, const char *name) {
    Arena *arena = parser->invocation->arena;
    Suggestion suggestion = {.typed = name};
    for (const Command *const *command = parser->invocation->commands; *command != NULL;
         command++) {
        if (text_equal((*command)->name, name)) {
            parser->invocation->command = *command;
            return;
        }
        suggestion_offer(&suggestion, (*command)->name);
    }
    note_fault(parser, text_format(arena, "wanted a command, found `%s`%s", name,
                                   suggestion_hint(arena, &suggestion)));
}

// `written` has its dashes, and no value.
static const Option *find_option(Parser *parser, const char *written) {
    Arena *arena = parser->invocation->arena;
    const Command *command = parser->invocation->command;
    const Option *tables[] = {command == NULL ? NULL : command->options, COMMON_OPTIONS};
    Suggestion suggestion = {.typed = written};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const Option *option = tables[i]; option != NULL && option->name != NULL; option++) {
            const char *long_form = text_format(arena, "--%s", option->name);
            if (written[1] == option->letter || text_equal(written, long_form)) {
                return option;
            }
            suggestion_offer(&suggestion, long_form);
        }
    }
    note_fault(parser, text_format(arena, "there is no option `%s`%s", written,
                                   suggestion_hint(arena, &suggestion)));
    return NULL;
}

static void take_option(Parser *parser, const char *argument) {
    Arena *arena = parser->invocation->arena;
    size_t size = argument[1] == '-' ? strcspn(argument, "=") : 2;
    const char *written = text_copy(arena, argument, size);
    const Option *option = find_option(parser, written);
    if (option == NULL) {
        return;
    }
    const char *value = argument[size] == '\0' ? NULL : argument + size + (argument[size] == '=');
    if (option->value == NULL && value != NULL) {
        note_fault(parser,
                   text_format(arena, "wanted no value for %s, found `%s`", written, value));
        return;
    }
    if (option->value != NULL && value == NULL) {
        if (*parser->next == NULL) {
            note_fault(parser, text_format(arena, "wanted %s after %s", option->value, written));
            return;
        }
        value = *parser->next++;
    }
    VECTOR_PUSH(arena, &parser->invocation->options,
                (GivenOption){option, value == NULL ? "" : value});
}

static bool is_option(const char *argument) {
    return argument[0] == '-' && argument[1] != '\0' && !is_digit(argument[1]);
}

static void take_arguments(Parser *parser) {
    Invocation *invocation = parser->invocation;
    bool only_operands = false;
    bool named = false;
    while (*parser->next != NULL) {
        const char *argument = *parser->next++;
        if (!only_operands && text_equal(argument, "--")) {
            only_operands = true;
        } else if (!only_operands && is_option(argument)) {
            take_option(parser, argument);
        } else if (named) {
            VECTOR_PUSH(invocation->arena, &invocation->operands, argument);
        } else if (text_equal(argument, "help")) {
            take_option(parser, "--help");
        } else {
            take_command(parser, argument);
            named = true;
        }
    }
}

static bool is_question(const Invocation *invocation) {
    return invocation_has(invocation, "help") || invocation_has(invocation, "version");
}

static void set_up_report(Parser *parser) {
    const Invocation *invocation = parser->invocation;
    const char *format = invocation_value(invocation, "format");
    if (invocation_has(invocation, "json")) {
        invocation->report->format = FORMAT_UPSTREAM_JSON;
    } else if (text_equal(format, "json")) {
        invocation->report->format = FORMAT_JSON;
    } else if (format != NULL && text_among(format, CI_FORMATS)) {
        // Help is no report.
        invocation->report->format = is_question(invocation) ? FORMAT_TEXT : FORMAT_FOR_CI;
    } else if (format != NULL && !text_equal(format, "text") &&
               !command_has_option(invocation->command, "format")) {
        note_fault(
            parser,
            text_format(
                invocation->arena,
                "wanted `text`, `json`, `github`, `sarif` or `junit` after --format, found `%s`",
                format));
    }
    invocation->report->deny_warnings = invocation_has(invocation, "deny-warnings");
    if (invocation->report->format == FORMAT_FOR_CI || invocation_has(invocation, "report")) {
        invocation->report->ledger = ARENA_MAKE(
            invocation->arena, Ledger, invocation->arena,
            .command = invocation->command != NULL ? invocation->command->name : "usage");
    }
}

static void count_operands(Parser *parser) {
    const Invocation *invocation = parser->invocation;
    const Command *command = invocation->command;
    if (is_question(invocation)) {
        return;
    }
    if (command == NULL) {
        note_fault(parser, "wanted a command, such as `init` or `all`");
    } else if (invocation->operands.count < command->least_operands) {
        note_fault(parser, text_format(invocation->arena, "wanted %s after `%s`", command->operands,
                                       command->name));
    } else if (invocation->operands.count > command->most_operands) {
        note_fault(parser, text_format(invocation->arena, "`%s` is one operand too many",
                                       invocation->operands.items[command->most_operands]));
    }
}

bool arguments_parse(Invocation *invocation, char *const *arguments) {
    Parser parser = {.invocation = invocation, .next = arguments};
    take_arguments(&parser);
    set_up_report(&parser);
    count_operands(&parser);
    if (parser.fault != NULL) {
        invocation_misuse(invocation, "%s", parser.fault);
    }
    return parser.fault == NULL;
}
