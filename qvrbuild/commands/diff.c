// `diff`: what changed between two versions, and whom that breaks.
#include "migrate/diff/diff.h"
#include "qvrbuild/commands/commands.h"
#include "qvrbuild/pipeline.h"
#include "qvrbuild/project/owner.h"

static bool compile(const Invocation *invocation, const char *path, Source *source,
                    Version *version) {
    Arena *arena = invocation->arena;
    if (!source_read(arena, invocation->report, path, PLACE_COMMAND, source)) {
        return false;
    }
    Diagnostics diagnostics = {.arena = arena};
    Compilation *work = ARENA_MAKE(arena, Compilation, .source = source->text, .path = path,
                                   .language = language_of_file(invocation, *source));
    if (!pipeline_run(arena, work, STAGE_QIEC, &diagnostics)) {
        report_diagnostics(invocation->report, *source, &diagnostics);
        return false;
    }
    *version = (Version){&work->syntax, work->module, invocation_value(invocation, "entry")};
    return true;
}

static void run(Invocation *invocation) {
    Arena *arena = invocation->arena;
    Source old, new;
    Version before, after;
    if (!compile(invocation, invocation->operands.items[0], &old, &before) ||
        !compile(invocation, invocation->operands.items[1], &new, &after)) {
        return;
    }
    Changes changes = diff_versions(arena, before, after);
    Impact impact = IMPACT_NONE;
    json_t *list = json_array();
    VECTOR_EACH (change, &changes) {
        Source source = change->is_in_old ? old : new;
        LineTable lines = line_table_build(arena, source.text);
        Position at = line_table_find(&lines, change->span.start);
        impact = change->impact > impact ? change->impact : impact;
        report_line(invocation->report, "%s:%zu:%zu: %s[%s]: %s", source.path, at.line, at.column,
                    impact_name(change->impact), change->rule, change->message);
        json_array_append_new(
            list, json_pack("{ss ss so so so so so sI sI ss}", "rule", change->rule, "impact",
                            impact_name(change->impact), "message", report_string(change->message),
                            "entry", report_string(change->entry), "old",
                            report_string(change->old_value), "new",
                            report_string(change->new_value), "file", report_string(source.path),
                            "line", (json_int_t)at.line, "column", (json_int_t)at.column, "side",
                            change->is_in_old ? "old" : "new"));
    }
    report_set(invocation->report, "impact", json_string(impact_name(impact)));
    report_set(invocation->report, "modules",
               json_pack("[{so ss so}]", "name", report_string(module_name_of(arena, new.path)),
                         "impact", impact_name(impact), "changes", list));
    if (impact == IMPACT_BREAKING) {
        report_fail(invocation->report, STATUS_FINDINGS);
    }
}

const Command DIFF_COMMAND = {
    .name = "diff",
    .operands = "OLD.qvr NEW.qvr",
    .least_operands = 2,
    .most_operands = 2,
    .summary = "say what changed, and whom that breaks",
    .options = (const Option[]){{"entry", 0, "NAME", "the program, if not the exported one"}, {0}},
    .run = run,
};
