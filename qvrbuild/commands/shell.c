// `completion` and `manual`: the table of commands, for a shell and for `man`.
#include <stdlib.h>
#include <time.h>

#include "qvrbuild/cli/completion.h"
#include "qvrbuild/cli/manual.h"
#include "qvrbuild/commands/commands.h"

static void show(Report *report, const Buffer *out) {
    report_print(report, buffer_bytes(out));
    report_set(report, "text", json_string(buffer_text(out)));
}

static void run_completion(Invocation *invocation) {
    const char *shell = invocation->operands.items[0];
    Buffer out = {.arena = invocation->arena};
    if (text_equal(shell, "bash")) {
        completion_for_bash(&out, invocation->commands);
    } else if (text_equal(shell, "zsh")) {
        completion_for_zsh(&out, invocation->commands);
    } else {
        invocation_misuse(invocation, "wanted `bash` or `zsh`, found `%s`", shell);
        return;
    }
    show(invocation->report, &out);
}

// A page must have a date. A packager fixes it, for a build that can be reproduced.
static void run_manual(Invocation *invocation) {
    const char *fixed = getenv("SOURCE_DATE_EPOCH");
    time_t moment = fixed != NULL ? (time_t)strtoll(fixed, NULL, 10) : time(NULL);
    struct tm day;
    char date[sizeof "1970-01-01"];
    if (gmtime_r(&moment, &day) == NULL || strftime(date, sizeof date, "%Y-%m-%d", &day) == 0) {
        invocation_misuse(invocation, "wanted the seconds since 1970 in SOURCE_DATE_EPOCH");
        return;
    }
    Buffer out = {.arena = invocation->arena};
    manual_write(&out, invocation->commands, date);
    show(invocation->report, &out);
}

const Command COMPLETION_COMMAND = {
    .name = "completion",
    .operands = "bash|zsh",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "print the script that completes commands in a shell",
    .examples = "source <(qvrbuild completion bash)\n",
    .run = run_completion,
};

const Command MANUAL_COMMAND = {
    .name = "manual",
    .summary = "print the manual page, in roff",
    .examples = "qvrbuild manual > qvrbuild.1\n",
    .run = run_manual,
};
