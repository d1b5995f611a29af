// WebPPL's own compiler and runtime, through checker.js and probe.js. Both are given the `webppl`
// command, and load the library that lies beside it.
#include "renderers/webppl/renderer.h"

extern const char EMBEDDED_WEBPPL_CHECKER_JS[], EMBEDDED_WEBPPL_PROBE_JS[];

static const Tool WEBPPL_TOOL = {
    .setting = "QVRBUILD_WEBPPL",
    .name = "webppl",
    .remedy = "install WebPPL with npm",
};

const Checker WEBPPL_CHECKER = {
    .tool = &WEBPPL_TOOL,
    .interpreter = "/usr/bin/env",
    .arguments = (const char *const[]){"node", "--no-warnings", "-e", EMBEDDED_WEBPPL_CHECKER_JS,
                                       "--", NULL},
    .files_per_start = 50,
    .read = checker_read_lines,
};

static const FunctionalNotation NOTATION = {.open = "[",
                                            .separator = ",",
                                            .close = "]",
                                            .infinity = "Infinity",
                                            .minus_infinity = "-Infinity",
                                            .not_a_number = "NaN"};

const char *webppl_data(Arena *arena, const ProbeJob *job) {
    return text_format(arena, "var model_data = %s;\n", functional_arguments(arena, job, NOTATION));
}

static const char *describe(Arena *arena, const ProbeJob *job) {
    return functional_describe(arena, job, NOTATION);
}

const Probe WEBPPL_PROBE = {
    .runtime = &WEBPPL_TOOL,
    .interpreter = "/bin/sh",
    .script = EMBEDDED_WEBPPL_PROBE_JS,
    .jobs_per_start = 100,
    .job_bytes = 4000,
    .gradient = GRADIENT_CONSTRAINED,
    .draws = true,
    .describe = describe,
};
