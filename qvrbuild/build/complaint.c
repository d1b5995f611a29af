// Shows what a checker said of an output, at the step of the source that the line comes from.
#include "qvrbuild/build/build.h"
#include "qvrbuild/project/compilation.h"

// The cache's outputs serve any layout of a source, and so hold no places. Complaints are rare, and
// the module is rendered again to find one.
static Span find_origin(Arena *arena, const Unit *unit, const Output *output) {
    Compilation compilation = compilation_of_module(unit->module, unit->source.text);
    Diagnostics reported = {.arena = arena};
    Rendering rendering = {0};
    if (pipeline_run(arena, &compilation, STAGE_IR, &reported)) {
        rendering = target_render(arena, output->target, compilation.model, &reported);
    }
    return rendering.model == NULL ? (Span){0}
                                   : rendering_origin(rendering, output->check->verdict.line);
}

static void report_rejection(const Build *build, const Unit *unit, const Output *output,
                             const char *path) {
    const Verdict *verdict = &output->check->verdict;
    Arena arena = {0};
    report_error(build->report, STATUS_FINDINGS,
                 (Place){unit->source, .span = find_origin(&arena, unit, output)}, "check-failed",
                 "`%s` rejects the output of the module `%s`, at %s:%zu:%zu: %s",
                 output->target->checker->tool->name, unit->module->name, path, verdict->line,
                 verdict->column, verdict->message);
    LineTable lines = line_table_build(&arena, output->check->text);
    if (verdict->line >= 1 && verdict->line <= lines.starts.count) {
        Bytes line = line_table_find(&lines, lines.starts.items[verdict->line - 1]).text;
        report_note(build->report, "note: that line is: %.*s", (int)line.size, line.data);
    }
    arena_free(&arena);
}

void complaint_report(const Build *build, const Unit *unit, const Output *output) {
    const Check *check = output->check;
    if (check->status == CHECK_PASSED) {
        return;
    }
    const char *tool = output->target->checker->tool->name;
    const char *path = outputs_path(build->arena, &build->folder, output->file);
    if (check->breakdown != NULL) {
        report_error(build->report, STATUS_FINDINGS, PLACE_FILE(path), "checker-broke",
                     "`%s` gave no verdict on this output: %s", tool, check->breakdown);
    } else if (check->status == CHECK_FAILED) {
        report_rejection(build, unit, output, path);
    } else if (check->omission != NULL && unit->module->settings->checks == CHECKS_REQUIRED) {
        report_warning(build->report, PLACE_FILE(path), "check-skipped",
                       "`%s` needs data to check this output, but %s", tool, check->omission);
    } else if (check->omission != NULL) {
        report_note(build->report, "note: the check of %s was skipped: `%s` needs data, but %s",
                    path, tool, check->omission);
    }
}
