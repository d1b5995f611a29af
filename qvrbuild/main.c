// Reads the command line, acts on the options that all commands share, and runs the command.
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "qvrbuild/cli/arguments.h"
#include "qvrbuild/cli/help.h"
#include "qvrbuild/commands/commands.h"
#include "qvrbuild/identity.h"
#include "qvrbuild/project/choices.h"
#include "qvrbuild/reports/reports.h"
#include "qvrbuild/system/tool.h"

// In the order that help lists them.
static const Command *const COMMANDS[] = {
    &INIT_COMMAND,       //
    &ALL_COMMAND,        //
    &CHECK_COMMAND,      //
    &TRANSPILE_COMMAND,  //
    &RUN_COMMAND,        //
    &VERIFY_COMMAND,     //
    &DATA_COMMAND,       //
    &DIFF_COMMAND,       //
    &RENAME_COMMAND,     //
    &CARRY_COMMAND,      //
    &MIGRATE_COMMAND,    //
    &NINJA_COMMAND,      //
    &NINJA_STEP_COMMAND, //
    &SCHEMA_COMMAND,     //
    &DUMP_COMMAND,       //
    &GRAPH_COMMAND,      //
    &EXPLAIN_COMMAND,    //
    &CACHE_COMMAND,      //
    &TARGETS_COMMAND,    //
    &COMPLETION_COMMAND, //
    &MANUAL_COMMAND,     //
    &WORKER_COMMAND,     //
    NULL,
};

static void show_help(const Invocation *invocation) {
    Buffer out = {.arena = invocation->arena};
    if (invocation->command == NULL) {
        help_overview(&out, COMMANDS);
    } else {
        help_command(&out, invocation->command);
    }
    report_print(invocation->report, buffer_bytes(&out));
    report_set(invocation->report, "help", json_string(buffer_text(&out)));
}

static void show_version(Report *report) {
    report_line(report, "qvrbuild %s (QVR %s, build %s)", BUILD_VERSION, CURRENT_LANGUAGE,
                BUILD_IDENTITY);
    report_set(report, "version", json_string(BUILD_VERSION));
    report_set(report, "language", json_string(CURRENT_LANGUAGE));
    report_set(report, "build", json_string(BUILD_IDENTITY));
}

static bool enter_folders(const Invocation *invocation) {
    Texts folders = invocation_values(invocation, "directory");
    VECTOR_EACH (folder, &folders) {
        if (chdir(*folder) != 0) {
            invocation_misuse(invocation, "cannot start in `%s`: %s", *folder, strerror(errno));
            return false;
        }
    }
    return true;
}

static bool accept_language(const Invocation *invocation) {
    return !invocation_has(invocation, "language") ||
           chosen_language(invocation) != RELEASE_UNKNOWN;
}

static void dispatch(Invocation *invocation, ReportRequests *reports) {
    if (invocation_has(invocation, "help")) {
        show_help(invocation);
    } else if (invocation_has(invocation, "version")) {
        show_version(invocation->report);
    } else if (enter_folders(invocation) && reports_choose(invocation, reports) &&
               accept_language(invocation)) {
        invocation->command->run(invocation);
    }
}

int main(int count, char **arguments) {
    Arena arena = {0};
    Report report = {0};
    Invocation invocation = {.arena = &arena, .report = &report, .commands = COMMANDS};
    ReportRequests reports = {0};
    if (count > 0 && arguments_parse(&invocation, arguments + 1)) {
        invocation.self = tool_find_self(&arena, arguments[0]);
        dispatch(&invocation, &reports);
    }
    reports_deliver(&invocation, reports);
    Status status = report_finish(&report);
    arena_free(&arena);
    return (int)status;
}
