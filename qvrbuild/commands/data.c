// `data`: checks data against a model, or draws it from the model, and prints it as a runtime reads
// it. It needs no project.
#include <inttypes.h>
#include <math.h>

#include "machine/ancestral.h"
#include "machine/json.h"
#include "qvrbuild/cli/output.h"
#include "qvrbuild/cli/values.h"
#include "qvrbuild/commands/commands.h"
#include "qvrbuild/dataset/absence.h"
#include "qvrbuild/dataset/dataset.h"
#include "qvrbuild/pipeline.h"
#include "qvrbuild/project/choices.h"
#include "qvrbuild/project/compilation.h"
#include "qvrbuild/reference.h"
#include "qvrbuild/run/run.h"
#include "qvrbuild/source.h"
#include "qvrbuild/system/file.h"

typedef struct {
    const Invocation *invocation;
    Arena *arena;
    bool simulates, predicts;
    AncestralOptions drawing;
    const Target *target; // or NULL
    Rendering output;     // for it
    Dataset dataset;
    Absences absences;
    Diagnostics diagnostics; // located in the source
} Job;

static bool read_censorings(Job *job, const char *option, bool is_above) {
    json_t *ends = json_object();
    bool valid = values_add_pairs(job->invocation, option, ends);
    const char *label;
    json_t *end;
    json_object_foreach(ends, label, end) {
        if (!json_is_number(end)) {
            invocation_misuse(job->invocation, "wanted a number for `%s` after --%s", label,
                              option);
            valid = false;
        }
        VECTOR_PUSH(job->arena, &job->drawing.censorings,
                    (Censoring){text_keep(job->arena, label),
                                is_above ? -INFINITY : json_number_value(end),
                                is_above ? json_number_value(end) : INFINITY});
    }
    json_decref(ends);
    return valid;
}

static bool check_usage(const Job *job) {
    const Invocation *invocation = job->invocation;
    const char *output = invocation_value(invocation, "output");
    const char *latents = invocation_value(invocation, "latents");
    VECTOR_EACH (given, &invocation->options) {
        const char *name = given->option->name;
        if (!job->simulates &&
            text_among(name, "seed site site-file latents censor-above censor-below")) {
            invocation_misuse(invocation, "--%s needs --simulate", name);
            return false;
        }
    }
    const char *fault = NULL;
    if (job->simulates && job->predicts) {
        fault = "wanted --simulate or --predict, found both";
    } else if (!job->simulates && invocation->operands.count == 1 &&
               !invocation_has(invocation, "data")) {
        fault = "wanted a data file, --data or --simulate";
    } else if (output != NULL && latents != NULL &&
               (text_equal(output, latents) || file_same(output, latents))) {
        fault = "wanted two files for --output and --latents, found one";
    }
    if (fault != NULL) {
        invocation_misuse(invocation, "%s", fault);
    }
    return fault == NULL;
}

static bool read_options(Job *job) {
    const Invocation *invocation = job->invocation;
    Targets targets = {0};
    int64_t seed = 0;
    if (!check_usage(job) || !choose_targets(invocation, "to", &targets) ||
        !invocation_integer(invocation, "seed", INT64_MIN, INT64_MAX, &seed) ||
        !read_censorings(job, "censor-above", true) ||
        !read_censorings(job, "censor-below", false)) {
        return false;
    }
    if (targets.count > 1) {
        invocation_misuse(invocation, "wanted one target after --to, found %zu", targets.count);
        return false;
    }
    job->target = targets.count > 0 ? targets.items[0] : NULL;
    job->drawing.seed = (uint64_t)seed;
    return true;
}

// Only errors are kept: what is merely unwise in the source is for `check` to say.
static const QiecComputation *compile(Job *job, Source source) {
    Compilation compilation =
        compilation_of_file(job->invocation, source, invocation_value(job->invocation, "entry"));
    compilation.generate.wants[GENERATE_PREDICT] =
        job->target != NULL && job->target->data.takes_placeholders;
    Diagnostics found = {.arena = job->arena};
    if (pipeline_run(job->arena, &compilation, job->target != NULL ? STAGE_IR : STAGE_ENTRY,
                     &found) &&
        job->target != NULL) {
        job->output = target_render(job->arena, job->target, compilation.model, &found);
    }
    if (found.error_count > 0) {
        job->diagnostics = found;
        return NULL;
    }
    return compilation.entry;
}

static const Inputs *gather(Job *job) {
    const Invocation *invocation = job->invocation;
    Dataset *dataset = &job->dataset;
    for (size_t i = 1; i < invocation->operands.count; i++) {
        dataset_add_file(dataset, invocation->report, invocation->operands.items[i], PLACE_COMMAND);
    }
    json_t *values = json_object();
    dataset->is_unreadable |= !values_add_pairs(invocation, "data", values);
    dataset_add_values(dataset, values);
    json_decref(values);

    job->absences =
        (Absences){dataset, job->target, job->output, job->simulates, .predicts = job->predicts};
    InputsRequest request = {.may_omit = absences_decide(&job->absences),
                             .chooses_extents = job->simulates};
    const Inputs *inputs = dataset_check(dataset, request, SEVERITY_ERROR, &job->diagnostics);
    absences_explain(&job->absences, &job->diagnostics);
    return inputs;
}

static void note_made_up(const Job *job, const Inputs *inputs) {
    const QiecComputation *entry = inputs->entry;
    Buffer names = {.arena = job->arena};
    for (size_t i = 0; i < entry->parameters.count; i++) {
        if (inputs->values[i].is_draft && !job->dataset.uses[i].is_observed) {
            buffer_format(&names, "%s`%s`", names.size > 0 ? ", " : "",
                          entry->parameters.items[i].variable->name);
        }
    }
    if (names.size > 0) {
        report_note(job->invocation->report,
                    "made up, since the model has no distribution for them: %s",
                    buffer_text(&names));
    }
}

static const char *sites_text(Arena *arena, const Run *run) {
    Buffer out = {.arena = arena};
    buffer_add(&out, "{");
    VECTOR_EACH (site, &run->sites) {
        json_add_member(&out, site->address, site->value);
    }
    buffer_add(&out, "\n}\n");
    return buffer_text(&out);
}

// Gives the latents as JSON, or NULL.
static const char *simulate(Job *job, const Inputs *inputs) {
    json_t *sites = run_read_sites(job->invocation);
    if (sites == NULL) {
        return NULL;
    }
    note_made_up(job, inputs);
    job->drawing.sites = sites;
    const Run *run = ancestral_draw(job->arena, inputs, job->drawing, &job->diagnostics);
    json_decref(sites);
    return run != NULL ? sites_text(job->arena, run) : NULL;
}

static bool complete(Job *job, const Inputs *inputs, const char **latents) {
    if (!job->simulates) {
        return absences_fill(&job->absences, inputs, job->invocation->report, &job->diagnostics);
    }
    *latents = simulate(job, inputs);
    return *latents != NULL;
}

// Beyond 2^53, integers would be rounded on their way through doubles.
static int64_t largest_integer(const Target *target) {
    return target->data.has_short_integers ? INT32_MAX : (int64_t)1 << 53;
}

static bool check_sizes(Job *job, const Inputs *inputs) {
    int64_t most = largest_integer(job->target);
    for (size_t i = 0; i < inputs->entry->extents.count; i++) {
        const char *name = inputs->entry->extents.items[i].axis->binder;
        if (inputs->extents[i] > (size_t)most) {
            const char *message = text_format(
                job->arena, "the size of `%s` must be at most %" PRId64 " for %s, but is %zu", name,
                most, job->target->profile.name, inputs->extents[i]);
            blame_report(
                &job->dataset.blame, name, (Extents){0},
                (Diagnostic){SEVERITY_ERROR, "qiec-run-static", message, inputs->entry->span},
                &job->diagnostics);
            return false;
        }
    }
    return true;
}

static bool check_integers(Job *job, const Inputs *inputs) {
    int64_t most = largest_integer(job->target);
    bool all_fit = true;
    for (size_t i = 0; i < inputs->entry->parameters.count; i++) {
        const QiecVariable *variable = inputs->entry->parameters.items[i].variable;
        Tensor value = inputs->values[i];
        for (size_t j = 0; value.element == ELEMENT_INT && j < value.count; j++) {
            int64_t entry = value.entries[j].integer;
            if (entry > most || entry < -most) {
                const char *message = text_format(
                    job->arena,
                    "the input `%s%s` must be within %" PRId64 " of 0 for %s, but is %" PRId64,
                    variable->name, extents_position_text(job->arena, value.shape, j), most,
                    job->target->profile.name, entry);
                blame_report(
                    &job->dataset.blame, variable->name,
                    extents_indices(job->arena, value.shape, j),
                    (Diagnostic){SEVERITY_ERROR, "qiec-run-argument", message, variable->span},
                    &job->diagnostics);
                all_fit = false;
                break;
            }
        }
    }
    return all_fit;
}

// NULL after a report.
static const char *print_inputs(Job *job, const Inputs *inputs) {
    if (job->target == NULL) {
        return inputs_text(job->arena, inputs);
    }
    if (!check_integers(job, inputs) || !check_sizes(job, inputs)) {
        return NULL;
    }
    ProbeJob values = reference_data(job->arena, inputs, job->output.model);
    return job->target->data.print(job->arena, &values);
}

static void deliver(const Invocation *invocation, const char *data, const char *latents) {
    Report *report = invocation->report;
    const char *latents_path = invocation_value(invocation, "latents");
    if (latents_path != NULL) {
        output_deliver(invocation, latents_path, bytes_of(latents));
    }
    if (report->status == STATUS_SUCCESS) {
        output_deliver(invocation, invocation_value(invocation, "output"), bytes_of(data));
    }
    if (report->format != FORMAT_TEXT) {
        report_set(report, "text", report_string(data));
    }
}

static void run(Invocation *invocation) {
    Arena *arena = invocation->arena;
    Report *report = invocation->report;
    Job job = {invocation, arena, invocation_has(invocation, "simulate"),
               invocation_has(invocation, "predict"), .diagnostics.arena = arena};
    Source source;
    if (!read_options(&job) ||
        !source_read(arena, report, invocation->operands.items[0], PLACE_COMMAND, &source)) {
        return;
    }
    const QiecComputation *entry = compile(&job, source);
    const char *data = NULL;
    const char *latents = NULL;
    if (entry != NULL) {
        job.dataset = dataset_open(arena, entry);
        job.dataset.points_into_files = true;
        const Inputs *inputs = gather(&job);
        if (inputs != NULL && complete(&job, inputs, &latents)) {
            data = print_inputs(&job, absences_settle(&job.absences, inputs));
        }
        dataset_report(&job.dataset, report);
        dataset_close(&job.dataset);
    }
    report_diagnostics(report, source, &job.diagnostics);
    if (data != NULL && report->status == STATUS_SUCCESS) {
        deliver(invocation, data, latents);
    }
}

const Command DATA_COMMAND = {
    .name = "data",
    .operands = "FILE [DATA...]",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .summary = "check or simulate data, and print it as a runtime reads it",
    .options =
        (const Option[]){
            {"to", 0, "TARGET", "print for this target, and not as plain JSON"},
            {"entry", 0, "NAME", "the program, if not the exported one"},
            {"data", 0, "NAME=JSON", "give an input or an open size; may be repeated"},
            {"output", 'o', "FILE", "write to FILE"},
            {"predict", 0, NULL, "the observations that are left out are to be predicted"},
            {"simulate", 0, NULL, "draw what is not given from the model"},
            {"seed", 0, "N", "seed the draws with N, and not with 0"},
            {"site", 0, "NAME=JSON", "fix a latent, which is otherwise drawn; may be repeated"},
            {"site-file", 0, "FILE", "fix latents from a JSON object"},
            {"latents", 0, "FILE", "write the latents behind the draws to FILE"},
            {"censor-above", 0, "NAME=X", "record a drawn observation above X as censored there"},
            {"censor-below", 0, "NAME=X", "the same for one that is at most X"},
            {0},
        },
    .examples =
        "qvrbuild data model.qvr plots.csv --to stan -o plots.json\n"
        "qvrbuild data model.qvr new_plots.csv --to numpyro --predict\n"
        "qvrbuild data model.qvr --simulate --data Plot=500 --seed 7 --latents truth.json\n",
    .run = run,
};
