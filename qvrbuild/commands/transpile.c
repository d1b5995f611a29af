// `transpile`: one file for one target, or with upstream's --to-all for each. It needs no project.
#include <string.h>

#include "qvrbuild/cli/output.h"
#include "qvrbuild/commands/commands.h"
#include "qvrbuild/pipeline.h"
#include "qvrbuild/project/choices.h"
#include "qvrbuild/project/compilation.h"
#include "qvrbuild/project/project.h"
#include "qvrbuild/source.h"
#include "qvrbuild/system/file.h"

static void list_targets(const Invocation *invocation) {
    json_t *names = json_array();
    for (size_t i = 0; target_at(i) != NULL; i++) {
        report_line(invocation->report, "%s", target_at(i)->name);
        json_array_append_new(names, json_string(target_at(i)->name));
    }
    report_set(invocation->report, "targets", names);
}

static bool read_targets(const Invocation *invocation, Targets *targets) {
    if (!choose_targets(invocation, "to", targets)) {
        return false;
    }
    if (invocation_has(invocation, "to-all")) {
        choose_target(invocation->arena, invocation->report, PLACE_COMMAND, "all", targets);
    }
    if (targets->count == 0) {
        invocation_misuse(invocation, "wanted --to TARGET or --to-all");
    } else if (invocation->operands.count == 0) {
        invocation_misuse(invocation, "wanted a FILE to transpile");
    } else if (invocation_has(invocation, "output") &&
               (targets->count > 1 || invocation_has(invocation, "out-dir"))) {
        invocation_misuse(invocation, "--output takes one target's text; for more, use --out-dir");
    }
    return invocation->report->status == STATUS_SUCCESS;
}

// NULL for standard output. Several targets share an extension, so then each names its files.
static const char *destination(const Invocation *invocation, const Target *target, bool several) {
    Arena *arena = invocation->arena;
    const char *folder = invocation_value(invocation, "out-dir");
    if (folder == NULL) {
        const char *path = invocation_value(invocation, "output");
        return text_equal(path, "-") ? NULL : path;
    }
    const char *stem = module_name_of(arena, path_name(invocation->operands.items[0]));
    const char *name = several
                           ? text_format(arena, "%s.%s.%s", stem, target->name, target->extension)
                           : path_name(output_name(arena, target, stem));
    return path_join(arena, folder, name);
}

static void transpile(const Invocation *invocation, Source source, Targets targets,
                      IrGenerate generate) {
    Arena *arena = invocation->arena;
    Diagnostics diagnostics = {.arena = arena};
    Compilation compilation =
        compilation_of_file(invocation, source, invocation_value(invocation, "entry"));
    compilation.save = invocation_values(invocation, "save");
    compilation.generate = generate;
    Rendering *renderings = ARENA_ARRAY(arena, Rendering, targets.count);
    // A script that names the file relies on its being written.
    bool needs_model = invocation_has(invocation, "output");
    if (needs_model ? pipeline_run(arena, &compilation, STAGE_IR, &diagnostics)
                    : pipeline_run_model(arena, &compilation, STAGE_IR, &diagnostics)) {
        for (size_t i = 0; i < targets.count; i++) {
            renderings[i] = target_render(arena, targets.items[i], compilation.model, &diagnostics);
        }
    }
    report_diagnostics(invocation->report, source, &diagnostics);
    if (!needs_model && pipeline_is_library(&compilation)) {
        source_note_library(invocation->report, source);
    }

    json_t *outputs = json_array();
    for (size_t i = 0; i < targets.count; i++) {
        if (renderings[i].model != NULL) {
            const char *path = destination(invocation, targets.items[i], targets.count > 1);
            output_deliver(invocation, path, renderings[i].text);
            json_array_append_new(outputs, json_pack("{ss so so}", "target", targets.items[i]->name,
                                                     "path", report_string(path), "text",
                                                     report_string(renderings[i].text.data)));
        }
    }
    report_set(invocation->report, "outputs", outputs);
}

static void run(Invocation *invocation) {
    Targets targets = {0};
    IrGenerate generate = {0};
    Source source;
    if (invocation_has(invocation, "list-targets")) {
        list_targets(invocation);
    } else if (read_targets(invocation, &targets) && choose_generate(invocation, &generate) &&
               source_read(invocation->arena, invocation->report, invocation->operands.items[0],
                           PLACE_COMMAND, &source)) {
        transpile(invocation, source, targets, generate);
    }
}

const Command TRANSPILE_COMMAND = {
    .name = "transpile",
    .operands = "FILE",
    .most_operands = 1,
    .summary = "print one file as a target's code",
    .options =
        (const Option[]){
            {"to", 0, "TARGET", "the target to write for"},
            {"to-all", 0, NULL, "write for every target"},
            {"entry", 0, "NAME", "the program to compile, if not the exported one"},
            {"save", 0, "NAME", "keep this let in the draws; may be repeated"},
            {"generate", 0, "WHAT",
             "add log-lik, predict or classes to the draws; may be repeated"},
            {"output", 'o', "FILE", "write to FILE"},
            {"out-dir", 'd', "DIR", "write a file for each target in DIR"},
            {"list-targets", 0, NULL, "only name the targets"},
            {0},
        },
    .examples = "qvrbuild transpile --to stan model.qvr\n"
                "qvrbuild transpile --to numpyro model.qvr --entry pooled -o pooled.py\n"
                "qvrbuild transpile --to-all model.qvr -d generated\n",
    .run = run,
};
