// `graph`: a picture of a file's declarations, and of the steps of its programs.
#include "qiec/diagram.h"
#include "qiec/slice.h"
#include "qvrbuild/commands/commands.h"
#include "qvrbuild/pipeline.h"
#include "qvrbuild/project/compilation.h"
#include "qvrbuild/source.h"

static void show(const Invocation *invocation, const QiecModule *module) {
    Diagram diagram = diagram_of(invocation->arena, module, !invocation_has(invocation, "calls"));
    Buffer out = {.arena = invocation->arena};
    (invocation_has(invocation, "dot") ? diagram_write_dot : diagram_write_mermaid)(&out, &diagram);
    report_print(invocation->report, buffer_bytes(&out));
    if (invocation->report->format != FORMAT_TEXT) {
        report_set(invocation->report, "graph", diagram_to_json(&diagram));
        report_set(invocation->report, "text", report_string(buffer_text(&out)));
    }
}

static void run(Invocation *invocation) {
    Arena *arena = invocation->arena;
    Source source;
    if (invocation_has(invocation, "dot") && invocation_has(invocation, "mermaid")) {
        invocation_misuse(invocation, "wanted --mermaid or --dot, found both");
        return;
    }
    if (!source_read(arena, invocation->report, invocation->operands.items[0], PLACE_COMMAND,
                     &source)) {
        return;
    }
    Diagnostics diagnostics = {.arena = arena};
    Compilation work =
        compilation_of_file(invocation, source, invocation_value(invocation, "entry"));
    bool is_whole = work.entry_name == NULL;
    bool reached = (is_whole || pipeline_run_tensor(arena, &work, &diagnostics)) &&
                   pipeline_run(arena, &work, is_whole ? STAGE_QIEC : STAGE_ENTRY, &diagnostics);
    report_diagnostics(invocation->report, source, &diagnostics);
    if (reached) {
        show(invocation, is_whole ? work.module : qiec_slice(arena, work.module, work.entry));
    }
}

const Command GRAPH_COMMAND = {
    .name = "graph",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "draw a file's calls, handlers and programs, in Mermaid or DOT",
    .options =
        (const Option[]){
            {"mermaid", 0, NULL, "print a Mermaid flowchart; this is the default"},
            {"dot", 0, NULL, "print DOT, for Graphviz"},
            {"entry", 0, "NAME", "only this entry, and what it reaches"},
            {"calls", 0, NULL, "leave out the steps of programs"},
            {0},
        },
    .examples = "qvrbuild graph model.qvr\n"
                "qvrbuild graph model.qvr --entry pooled --dot\n"
                "qvrbuild graph model.qvr --calls\n",
    .run = run,
};
