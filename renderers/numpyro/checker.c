// Python's own compiler, through checker.py. One start of the interpreter serves many files.
#include "renderers/checker.h"

#include <stdlib.h>
#include <string.h>

extern const char EMBEDDED_NUMPYRO_CHECKER_PY[];

const Tool PYTHON_TOOL = {
    .setting = "QVRBUILD_PYTHON",
    .name = "python3",
    .remedy = "install Python 3",
};

static bool read_line(const char *line, Verdict *verdict) {
    if (text_equal(line, "ok")) {
        *verdict = (Verdict){.passed = true};
        return true;
    }
    char *rest;
    verdict->line = strtoul(line, &rest, 10);
    verdict->column = strtoul(rest, &rest, 10);
    verdict->message = rest + strspn(rest, " ");
    return verdict->line > 0;
}

static bool read_verdicts(Arena *arena, int status, const char *output, Verdict *verdicts,
                          size_t count) {
    for (size_t i = 0; i < count; i++) {
        const char *end = strchr(output, '\n');
        if (end == NULL ||
            !read_line(text_copy(arena, output, (size_t)(end - output)), &verdicts[i])) {
            return false;
        }
        output = end + 1;
    }
    return status == 0;
}

const Checker NUMPYRO_CHECKER = {
    .tool = &PYTHON_TOOL,
    // Isolated and without site packages: the verdict then depends on the version alone.
    .arguments =
        (const char *const[]){"-I", "-S", "-W", "ignore", "-c", EMBEDDED_NUMPYRO_CHECKER_PY, NULL},
    .files_per_start = 200,
    .read = read_verdicts,
};
