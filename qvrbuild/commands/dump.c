// `dump`: what one stage of the compiler makes of a file.
#include "syntax/dump.h"
#include "ir/serial.h"
#include "qiec/serial.h"
#include "qiec/slice.h"
#include "qvrbuild/commands/commands.h"
#include "qvrbuild/pipeline.h"
#include "qvrbuild/project/compilation.h"
#include "qvrbuild/source.h"

static void print_syntax(Buffer *out, const Compilation *compilation) {
    syntax_print(out, &compilation->syntax);
}

static json_t *convert_syntax(const Compilation *compilation) {
    return syntax_to_json(&compilation->syntax);
}

static void print_qiec(Buffer *out, const Compilation *compilation) {
    qiec_print(out, compilation->module);
}

static json_t *convert_qiec(const Compilation *compilation) {
    return qiec_to_json(compilation->module);
}

static void print_ir(Buffer *out, const Compilation *compilation) {
    ir_print(out, compilation->model);
}

static json_t *convert_ir(const Compilation *compilation) {
    return ir_to_json(compilation->model);
}

static bool reach_syntax(Arena *arena, Compilation *compilation, Diagnostics *diagnostics) {
    return pipeline_run(arena, compilation, STAGE_SYNTAX, diagnostics);
}

// What is shown of a dump is placed as it was in the dump's own source, and not in the JSON.
static bool reach_qiec(Arena *arena, Compilation *compilation, Diagnostics *diagnostics) {
    const char *name = compilation->entry_name;
    if ((name != NULL && !pipeline_run_tensor(arena, compilation, diagnostics)) ||
        !pipeline_run(arena, compilation, name != NULL ? STAGE_ENTRY : STAGE_QIEC, diagnostics)) {
        return false;
    }
    const QiecModule *module =
        qiec_is_json(compilation->source)
            ? qiec_from_json(arena, compilation->source, SPANS_AS_WRITTEN, diagnostics)
            : compilation->module;
    compilation->module =
        name != NULL ? qiec_slice(arena, module, qiec_find_entry(module, name)) : module;
    return true;
}

static bool reach_ir(Arena *arena, Compilation *compilation, Diagnostics *diagnostics) {
    return pipeline_run_model(arena, compilation, STAGE_IR, diagnostics);
}

typedef struct {
    const char *name;
    bool (*reach)(Arena *arena, Compilation *compilation, Diagnostics *diagnostics);
    void (*print)(Buffer *out, const Compilation *compilation);
    json_t *(*convert)(const Compilation *compilation);
} Dump;

static const Dump DUMPS[] = {
    {"syntax", reach_syntax, print_syntax, convert_syntax},
    {"qiec", reach_qiec, print_qiec, convert_qiec},
    {"ir", reach_ir, print_ir, convert_ir},
};

static void dump_file(const Invocation *invocation, const Dump *dump) {
    Arena *arena = invocation->arena;
    Report *report = invocation->report;
    Source source;
    if (!source_read(arena, report, invocation->operands.items[0], PLACE_COMMAND, &source)) {
        return;
    }
    if (dump->reach == reach_syntax && qiec_is_json(source.text)) {
        invocation_misuse(invocation, "wanted QVR source with --stage syntax, but `%s` is JSON",
                          source.path);
        return;
    }
    Diagnostics diagnostics = {.arena = arena};
    Compilation compilation =
        compilation_of_file(invocation, source, invocation_value(invocation, "entry"));
    bool reached = dump->reach(arena, &compilation, &diagnostics);
    report_diagnostics(report, source, &diagnostics);
    if (!reached && pipeline_is_library(&compilation)) {
        source_note_library(report, source);
        report_set(report, dump->name, json_null());
    }
    if (reached && report->format == FORMAT_TEXT) {
        Buffer out = {.arena = arena};
        dump->print(&out, &compilation);
        report_print(report, buffer_bytes(&out));
    } else if (reached) {
        report_set(report, dump->name, dump->convert(&compilation));
    }
}

static void run(Invocation *invocation) {
    const char *stage = invocation_value(invocation, "stage");
    for (size_t i = 0; i < COUNT_OF(DUMPS); i++) {
        if (text_equal(DUMPS[i].name, stage)) {
            dump_file(invocation, &DUMPS[i]);
            return;
        }
    }
    invocation_misuse(invocation, "wanted --stage with `syntax`, `qiec` or `ir`%s",
                      stage == NULL ? "" : text_format(invocation->arena, ", found `%s`", stage));
}

const Command DUMP_COMMAND = {
    .name = "dump",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "show what a stage of the compiler makes of a file",
    .options =
        (const Option[]){
            {"stage", 0, "STAGE", "syntax, qiec or ir"},
            {"entry", 0, "NAME", "only this entry; for ir, the exported program by default"},
            {"json", 0, NULL, "print JSON, with the result under the stage's name"},
            {0},
        },
    .examples = "qvrbuild dump model.qvr --stage qiec\n"
                "qvrbuild dump model.qvr --stage qiec --entry walk --json\n"
                "qvrbuild dump model.qvr --stage ir --json\n",
    .run = run,
};
