// Julia's own parser, through checker.jl; and jobs in the form that probing.jl reads.
#include "renderers/common/julia/renderer.h"

extern const char EMBEDDED_COMMON_JULIA_CHECKER_JL[];

const Tool JULIA_TOOL = {
    .setting = "QVRBUILD_JULIA",
    .name = "julia",
    .remedy = "install Julia",
};

const Checker JULIA_CHECKER = {
    .tool = &JULIA_TOOL,
    // The script runs once, so compiling it would take longer than interpreting it.
    .arguments = (const char *const[]){"--startup-file=no", "--compile=min", "--optimize=0", "-e",
                                       EMBEDDED_COMMON_JULIA_CHECKER_JL, "--", NULL},
    .files_per_start = 200,
    .read = checker_read_lines,
};

// `GROUP NAME TYPE RANK EXTENT... ENTRY...` for each value.
static void add_values(Buffer *out, const char *group, ProbeValues values) {
    VECTOR_EACH (value, &values) {
        buffer_format(out, "%s %s %s %zu", group, value->name, julia_type(value->variable->element),
                      value->rank);
        for (size_t i = 0; i < value->rank; i++) {
            buffer_format(out, " %zu", value->extents[i]);
        }
        for (size_t i = 0; i < value->count; i++) {
            buffer_add_character(out, ' ');
            buffer_add_real(out, value->entries[i]);
        }
        buffer_add_character(out, '\n');
    }
}

const char *julia_describe(Arena *arena, const ProbeJob *job) {
    Buffer out = {.arena = arena};
    buffer_format(&out, "%zu\n", job->point_count);
    // The output is left to find the extents that the inputs show.
    ProbeValues unshown = {0};
    for (size_t i = 0; i < job->extents.count; i++) {
        if (job->model->extents.items[i].input == NULL) {
            VECTOR_PUSH(arena, &unshown, job->extents.items[i]);
        }
    }
    add_values(&out, "0", unshown);
    add_values(&out, "0", job->inputs);
    for (size_t i = 0; i < job->point_count; i++) {
        add_values(&out, text_format(arena, "%zu", i + 1), job->points[i]);
    }
    return buffer_text(&out);
}
