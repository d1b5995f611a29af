// `schema`: a file's declarations as a graph, with the contracts of its entries.
#include "qiec/serial.h"
#include "qvrbuild/commands/commands.h"
#include "qvrbuild/describe.h"
#include "qvrbuild/project/choices.h"
#include "qvrbuild/project/compilation.h"
#include "qvrbuild/project/owner.h"
#include "qvrbuild/source.h"

// What a target cannot take has a schema all the same, so only a mistaken setting is reported.
static void reach_model(Arena *arena, Compilation *compilation, Diagnostics *diagnostics) {
    Diagnostics lowering = {.arena = arena};
    pipeline_run_model(arena, compilation, STAGE_IR, &lowering);
    pipeline_keep_mistakes(diagnostics, &lowering);
}

static NameMaps name_maps(Arena *arena, const IrModel *model, Targets targets) {
    NameMaps maps = {0};
    VECTOR_EACH (target, &targets) {
        Diagnostics refusals = {.arena = arena};
        Rendering rendering =
            model != NULL ? target_render(arena, *target, model, &refusals) : (Rendering){0};
        VECTOR_PUSH(arena, &maps, describe_names(arena, *target, rendering));
    }
    return maps;
}

// panproto ignores keys that it does not know, so it can load a report in JSON as it is.
static void show(Report *report, Bytes text) {
    report_print(report, text);
    json_t *schema =
        report->format != FORMAT_TEXT ? json_loadb(text.data, text.size, 0, NULL) : NULL;
    const char *key;
    json_t *value;
    json_object_foreach(schema, key, value) {
        report_set(report, key, json_incref(value));
    }
    json_decref(schema);
}

static void run(Invocation *invocation) {
    Arena *arena = invocation->arena;
    bool wants_deductions = invocation_has(invocation, "deductions");
    Targets chosen = {0};
    Source source;
    if (wants_deductions &&
        (invocation_has(invocation, "entry") || invocation_has(invocation, "to"))) {
        invocation_misuse(invocation, "--deductions takes neither --entry nor --to");
        return;
    }
    if (!choose_targets(invocation, "to", &chosen) ||
        !source_read(arena, invocation->report, invocation->operands.items[0], PLACE_COMMAND,
                     &source)) {
        return;
    }
    if (wants_deductions && qiec_is_json(source.text)) {
        invocation_misuse(invocation, "wanted QVR source with --deductions, but `%s` is JSON",
                          source.path);
        return;
    }
    // With its project's settings, the result is what `all` writes.
    const ProjectModule *module =
        module_of_file(invocation, source.path, chosen_language(invocation));
    Compilation compilation = compilation_of_module(module, source.text);
    compilation_choose_entry(&compilation, invocation_value(invocation, "entry"));
    Diagnostics diagnostics = {.arena = arena};
    bool is_valid = pipeline_run(arena, &compilation, STAGE_QIEC, &diagnostics);
    if (is_valid && !wants_deductions) {
        reach_model(arena, &compilation, &diagnostics);
    }
    report_diagnostics(invocation->report, source, &diagnostics);
    if (is_valid && diagnostics.error_count > 0) {
        return;
    }
    SchemaSubject subject = describe_subject(arena, &compilation, &diagnostics);
    Targets targets = chosen.count > 0 ? chosen : module->settings->targets;
    show(invocation->report, wants_deductions
                                 ? schema_of_deductions(arena, subject)
                                 : schema_with_names(arena, schema_of_program(arena, subject),
                                                     name_maps(arena, compilation.model, targets)));
}

const Command SCHEMA_COMMAND = {
    .name = "schema",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "print a file's schema, with its contracts and fingerprints",
    .options =
        (const Option[]){
            {"deductions", 0, NULL, "print the schema of its deductions instead"},
            {"entry", 0, "NAME", "list the changed names of this entry, if not the exported one"},
            {"to", 0, "TARGET", "list them for this target only; may be repeated"},
            {0},
        },
    .examples = "qvrbuild schema model.qvr\n"
                "qvrbuild schema model.qvr --to stan\n"
                "qvrbuild schema grammar.qvr --deductions\n",
    .run = run,
};
