// Python's own compiler, through checker.py. One start of the interpreter serves many files.
#include "renderers/common/python/renderer.h"

extern const char EMBEDDED_COMMON_PYTHON_CHECKER_PY[];

const Tool PYTHON_TOOL = {
    .setting = "QVRBUILD_PYTHON",
    .name = "python3",
    .remedy = "install Python 3",
};

const Checker PYTHON_CHECKER = {
    .tool = &PYTHON_TOOL,
    // Isolated and without site packages: the verdict then depends on the version alone.
    .arguments = (const char *const[]){"-I", "-S", "-W", "ignore", "-c",
                                       EMBEDDED_COMMON_PYTHON_CHECKER_PY, NULL},
    .files_per_start = 200,
    .read = checker_read_lines,
};
