// Commands and their options are tables, from which both the parser and the help work.
#pragma once

#include "qvrbuild/cli/report.h"
#include "qvrbuild/system/path.h"

typedef struct {
    const char *name;  // without its dashes; NULL ends a table
    char letter;       // its short form, or 0
    const char *value; // what help calls its value; NULL if it takes none
    const char *help;
} Option;

typedef struct Invocation Invocation;

typedef struct {
    const char *name;
    const char *operands;                 // as help shows them: "FILE [ENTRY]"
    size_t least_operands, most_operands; // SIZE_MAX for any number
    const char *summary;                  // NULL hides the command from help
    const Option *options;                // beside COMMON_OPTIONS; may be NULL
    const char *examples;                 // lines, each with its line end
    // The exit status is the report's.
    void (*run)(Invocation *invocation);
} Command;

// What every command takes. main acts on them, but for --language. A command that lists an option
// named `json` gets FORMAT_UPSTREAM_JSON by it, and one that lists `format` judges its other
// values.
extern const Option COMMON_OPTIONS[];

// Whether it lists the option itself. `command` may be NULL.
bool command_has_option(const Command *command, const char *name);

typedef struct {
    const Option *option;
    const char *value; // "" if it takes none
} GivenOption;

struct Invocation {
    Arena *arena; // lasts as long as the process
    Report *report;
    const char *self;               // the absolute path of this program, or NULL
    const Command *const *commands; // all that there are, up to a NULL
    const Command *command;         // NULL if none was named
    Texts operands;
    VECTOR(GivenOption) options;
};

// Options go by their long name, without its dashes.
bool invocation_has(const Invocation *invocation, const char *option);
// The last value given, or NULL.
const char *invocation_value(const Invocation *invocation, const char *option);
// Every value given, in order.
Texts invocation_values(const Invocation *invocation, const char *option);
// The same, split at commas.
Texts invocation_list(const Invocation *invocation, const char *option);
// Leaves `number` alone if the option is absent. Reports a bad value, and then gives false.
bool invocation_integer(const Invocation *invocation, const char *option, int64_t least,
                        int64_t most, int64_t *number);
// Reports wrong usage, with a pointer to the help.
void invocation_misuse(const Invocation *invocation, const char *format, ...) PRINTF_LIKE(2, 3);
