// `run`: one entry on the reference machine, or a list of a file's entries. It needs no project.
#include "qvrbuild/run/run.h"

#include "base/suggestion.h"
#include "machine/audit.h"
#include "qvrbuild/commands/commands.h"
#include "qvrbuild/pipeline.h"
#include "qvrbuild/project/compilation.h"
#include "qvrbuild/run/runtime.h"
#include "qvrbuild/source.h"

static bool read_options(const Invocation *invocation, RunOptions *options) {
    int64_t seed = 0;
    int64_t fuel = 0;
    bool valid = invocation_integer(invocation, "seed", INT64_MIN, INT64_MAX, &seed) &&
                 invocation_integer(invocation, "fuel", 1, INT64_MAX, &fuel);
    *options = (RunOptions){.seed = (uint64_t)seed,
                            .fuel = (uint64_t)fuel,
                            .terms = invocation_has(invocation, "terms"),
                            .trace = invocation_has(invocation, "trace") ||
                                     invocation->report->format == FORMAT_UPSTREAM_JSON};
    return valid;
}

// With no entry named, upstream lists them. Here, anything that only a run can use asks for one.
static bool wants_list(const Invocation *invocation) {
    bool wants_run = invocation->operands.count > 1;
    VECTOR_EACH (given, &invocation->options) {
        wants_run =
            wants_run || text_among(given->option->name, "data site data-file site-file "
                                                         "static runtime seed fuel trace terms");
    }
    return !wants_run || invocation_has(invocation, "list");
}

// A run stops at its first failure, and knows no places in files. If the data is to blame, the
// audit says more.
static const Run *run_inputs(Dataset *dataset, const Inputs *inputs, RunOptions options,
                             Diagnostics *diagnostics) {
    Diagnostics before = *diagnostics;
    const Run *run = machine_run(dataset->arena, inputs, options, diagnostics);
    Diagnostics found = {.arena = dataset->arena};
    size_t misfits_before = dataset->misfit_count;
    if (run == NULL && dataset->files.count > 0 &&
        !audit_inputs(inputs, SEVERITY_WARNING, &dataset->blame, &found) &&
        dataset->misfit_count > misfits_before) {
        *diagnostics = before;
        VECTOR_EACH (fault, &found.list) {
            diagnostics_add(diagnostics, *fault);
        }
    }
    return run;
}

static void run_entry(const Invocation *invocation, const QiecModule *module,
                      const QiecComputation *entry, RunOptions options, Diagnostics *diagnostics) {
    QiecStatics statics;
    if (!run_read_statics(invocation, module, entry, &statics)) {
        return;
    }
    Dataset dataset = dataset_open(invocation->arena, entry);
    bool has_data = run_read_data(invocation, &dataset);
    json_t *sites = run_read_sites(invocation);
    Runtime runtime;
    if (runtime_open(&runtime, invocation, module) && has_data && sites != NULL &&
        run_shape_matrices(invocation, entry, dataset.members)) {
        options.host = &runtime.providers.host;
        options.sites = sites;
        const Inputs *inputs =
            dataset_fit(&dataset, (InputsRequest){.statics = statics}, diagnostics);
        const Run *run = inputs != NULL && !inputs->has_misfits
                             ? run_inputs(&dataset, inputs, options, diagnostics)
                             : NULL;
        if (run != NULL) {
            run_show_result(invocation, inputs->entry, run);
        }
    }
    runtime_close(&runtime);
    dataset_report(&dataset, invocation->report);
    dataset_close(&dataset);
    json_decref(sites);
}

static void run_module(const Invocation *invocation, const Compilation *compilation,
                       RunOptions options, Diagnostics *diagnostics) {
    const QiecModule *module = compilation->module;
    const char *name = compilation->entry_name;
    const QiecComputation *entry = qiec_find_entry(module, name);
    if (entry != NULL) {
        run_entry(invocation, module, entry, options, diagnostics);
    } else if (qiec_refuse_withheld(module, name, diagnostics)) {
        return;
    } else if (name == NULL) {
        diagnose_error(diagnostics, (Span){0}, "qiec-run-module",
                       "wanted a `program` to run, but this file declares none, and exports no "
                       "tensor; name an entry that `--list` shows");
    } else {
        Suggestion suggestion = {.typed = name};
        VECTOR_EACH (computation, &module->computations) {
            if ((*computation)->kind != COMPUTATION_HELPER) {
                suggestion_offer(&suggestion, (*computation)->name);
            }
        }
        VECTOR_EACH (tensor, &compilation->tensors.list) {
            suggestion_offer(&suggestion, (*tensor)->name);
        }
        diagnose_error(diagnostics, (Span){0}, "qiec-run-computation",
                       "wanted the entry `%s`, but this file has no program, computation or tensor "
                       "of that name%s",
                       name, suggestion_hint(invocation->arena, &suggestion));
    }
}

// Upstream's diagnostics name the entry, and keep their place under one key.
static void add_upstream_keys(const Report *report, const char *name) {
    for (size_t i = 0; i < json_array_size(report->diagnostics); i++) {
        json_t *diagnostic = json_array_get(report->diagnostics, i);
        json_object_set_new(diagnostic, "computation", report_string(name));
        json_object_set_new(diagnostic, "origin",
                            json_pack("{sO sO sO}", "file", json_object_get(diagnostic, "file"),
                                      "line", json_object_get(diagnostic, "line"), "column",
                                      json_object_get(diagnostic, "col")));
    }
}

static void run(Invocation *invocation) {
    Arena *arena = invocation->arena;
    const char *name = invocation->operands.count > 1 ? invocation->operands.items[1] : NULL;
    RunOptions options;
    Source source;
    if (read_options(invocation, &options) &&
        source_read(arena, invocation->report, invocation->operands.items[0], PLACE_COMMAND,
                    &source)) {
        Diagnostics diagnostics = {.arena = arena};
        Compilation compilation = compilation_of_file(invocation, source, name);
        if (wants_list(invocation)) {
            if (pipeline_run(arena, &compilation, STAGE_QIEC, &diagnostics)) {
                run_show_entries(invocation, compilation.module, compilation.tensors, &diagnostics);
            }
        } else if (pipeline_run_tensor(arena, &compilation, &diagnostics)) {
            run_module(invocation, &compilation, options, &diagnostics);
        }
        report_diagnostics(invocation->report, source, &diagnostics);
    }
    if (invocation->report->format == FORMAT_UPSTREAM_JSON) {
        add_upstream_keys(invocation->report, name);
    }
}

const Command RUN_COMMAND = {
    .name = "run",
    .operands = "FILE [ENTRY [JSON...]]",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .summary = "run a program, computation or tensor on the reference machine",
    .options =
        (const Option[]){
            {"list", 0, NULL, "only show the entries, with their inputs and sites"},
            {"data", 0, "NAME=JSON", "give an input or a learned value; may be repeated"},
            {"site", 0, "NAME=JSON", "fix a latent, which is otherwise drawn; may be repeated"},
            {"data-file", 0, "FILE", "give inputs from JSON or CSV; may be repeated"},
            {"site-file", 0, "FILE", "fix latents from a JSON object"},
            {"static", 0, "NAME=TERM", "give an open size or a static; may be repeated"},
            {"runtime", 0, "FILE", "the providers to attach"},
            {"seed", 0, "N", "seed the draws with N, and not with 0"},
            {"fuel", 0, "STEPS", "fail if the run takes more steps"},
            {"trace", 0, NULL, "show each call and request"},
            {"terms", 0, NULL, "show what each site and score adds to the log joint, row by row"},
            {"json", 0, NULL, "print JSON with the keys of `qvr run --json`"},
            {0},
        },
    .examples = "qvrbuild run model.qvr --list\n"
                "qvrbuild run model.qvr --data-file data.json --seed 7\n"
                "qvrbuild run model.qvr pooled --data 'y=[0.3, 1.2]' --site mu=0.5 --json\n",
    .run = run,
};
