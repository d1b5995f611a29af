// Guile or Chez Scheme, through checker.scm and probe.scm. No Church is packaged for them to use.
#include "renderers/church/renderer.h"

extern const char EMBEDDED_CHURCH_CHECKER_SCM[], EMBEDDED_CHURCH_PROBE_SCM[];

static const Tool SCHEME_TOOL = {
    .setting = "QVRBUILD_SCHEME",
    .name = "guile",
    .other_name = "chezscheme",
    .remedy = "install Guile or Chez Scheme",
};

const Checker CHURCH_CHECKER = {
    .tool = &SCHEME_TOOL,
    .interpreter = "/bin/sh",
    // The script starts as one for the shell, which needs its text as well, to pass it on.
    .arguments = (const char *const[]){"-c", "eval \"$0\"", EMBEDDED_CHURCH_CHECKER_SCM, NULL},
    .files_per_start = 200,
    .read = checker_read_lines,
};

static const FunctionalNotation NOTATION = {.open = "(",
                                            .separator = " ",
                                            .close = ")",
                                            .infinity = "+inf.0",
                                            .minus_infinity = "-inf.0",
                                            .not_a_number = "+nan.0"};

const char *church_data(Arena *arena, const ProbeJob *job) {
    return text_format(arena, "(define model-data '%s)\n",
                       functional_arguments(arena, job, NOTATION));
}

static const char *describe(Arena *arena, const ProbeJob *job) {
    return text_format(arena, "%s%s", functional_describe(arena, job, NOTATION),
                       job->model->generate.wants[GENERATE_PREDICT] ? " predicts" : "");
}

const Probe CHURCH_PROBE = {
    .runtime = &SCHEME_TOOL,
    .interpreter = "/bin/sh",
    .script = EMBEDDED_CHURCH_PROBE_SCM,
    .jobs_per_start = 200,
    .job_bytes = 8000,
    .evidence = "evaluated in Scheme",
    .describe = describe,
};
