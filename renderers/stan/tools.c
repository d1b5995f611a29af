// Stan's own compiler, which checks the syntax and types of one file at a time; and CmdStan,
// through probe.sh.
#include "renderers/stan/printer.h"

#include <stdlib.h>
#include <string.h>

extern const char EMBEDDED_STAN_PROBE_SH[];

static const Tool STANC_TOOL = {
    .setting = "QVRBUILD_STANC",
    .home_setting = "CMDSTAN",
    .in_home = "bin/stanc",
    .name = "stanc",
    .near_path = "cmdstan/bin/stanc", // where a conda environment keeps it
    .remedy = "install CmdStan",
};

static size_t number_after(const char *text, const char *label) {
    const char *found = strstr(text, label);
    return found == NULL ? 0 : strtoul(found + strlen(label), NULL, 10);
}

// The explanation follows an excerpt of the program, which stands between two rules.
static const char *explanation(Arena *arena, const char *report) {
    static const char RULE[] = "-----\n";
    for (const char *rule; (rule = strstr(report, RULE)) != NULL;) {
        report = rule + strlen(RULE);
    }
    Buffer words = {.arena = arena};
    while (*(report += strspn(report, " \r\n")) != '\0') {
        size_t size = strcspn(report, " \r\n");
        buffer_add(&words, words.size > 0 ? " " : "");
        buffer_add_bytes(&words, report, size);
        report += size;
    }
    return buffer_text(&words);
}

// A fault is reported as "Semantic error in 'm.stan', line 3, column 8 to column 9:".
static bool read_verdict(Arena *arena, int status, const char *output, Verdict *verdicts,
                         size_t count) {
    (void)count;
    if (status == 0) {
        *verdicts = (Verdict){.passed = true};
        return true;
    }
    const char *report = strstr(output, " error in '");
    if (status != 1 || report == NULL) {
        return false;
    }
    *verdicts = (Verdict){.line = number_after(report, ", line "),
                          .column = number_after(report, ", column ") + 1,
                          .message = explanation(arena, report)};
    return true;
}

const Checker STAN_CHECKER = {
    .tool = &STANC_TOOL,
    .arguments = (const char *const[]){"--o=/dev/null", NULL},
    .files_per_start = 1,
    .read = read_verdict,
};

const Probe STAN_PROBE = {
    .runtime = &STANC_TOOL,
    .interpreter = "/bin/sh",
    .script = EMBEDDED_STAN_PROBE_SH,
    // They share one run of the C++ compiler, whose memory grows with each.
    .jobs_per_start = 64,
    .job_bytes = 1500,
    .takes_every_extent = true,
    .gradient = GRADIENT_UNCONSTRAINED,
};
