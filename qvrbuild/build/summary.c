// What a build tells its user at the end.
#include "qvrbuild/build/build.h"

static void gather(Diagnostics *all, const Diagnostics *some, bool as_warnings) {
    VECTOR_EACH (item, &some->list) {
        Diagnostic diagnostic = *item;
        diagnostic.severity = as_warnings ? SEVERITY_WARNING : diagnostic.severity;
        diagnostics_add(all, diagnostic);
    }
}

static void report_source(const Build *build, const Unit *unit) {
    bool refusal_warns = unit->module->settings->refusal_warns;
    bool refused = summary_is_refusal(unit->summary);
    Diagnostics all = {.arena = build->arena};
    gather(&all, &unit->summary->diagnostics, false);
    // A module without targets is only checked, and nothing can refuse it.
    if (!refused || unit->outputs.count > 0) {
        gather(&all, &unit->summary->lowering, refused && refusal_warns);
    }
    gather(&all, &unit->rendering, refusal_warns);
    if (unit->summary->is_library && unit->module->settings->data != NULL) {
        diagnose_error(&all, (Span){0}, "no-entry",
                       "wanted a `program` to compile, but this file declares none");
    }
    report_diagnostics(build->report, unit->source, &all);
}

// False if it has none.
static bool report_clash(const Build *build, const Unit *unit, const OutputFile *file) {
    if (file->rival != NULL) {
        const ProjectModule *other = file->producer == unit->module ? file->rival : file->producer;
        report_error(build->report, STATUS_FINDINGS,
                     project_place(build->project, unit->module->span), "output-clash",
                     "the modules `%s` and `%s` would both be written to `%s`; give one another "
                     "`name`",
                     unit->module->name, other->name, file->name);
    }
    return file->rival != NULL;
}

void build_report_units(Build *build) {
    VECTOR_EACH (unit, &build->units) {
        case_open_module(build, unit);
        if (unit->summary != NULL) {
            report_source(build, unit);
        }
        if (unit->data_verdict != NULL) {
            data_report(build->report, unit->source, unit->data, unit->data_verdict);
        }
        if (unit->failure != NULL) {
            report_error(build->report, STATUS_FINDINGS, PLACE_FILE(unit->source.path),
                         "worker-failed", "cannot compile this module: %s", unit->failure);
        }
        case_close_module(build, unit);
        VECTOR_EACH (output, &unit->outputs) {
            case_open_check(build, unit, output);
            if (!report_clash(build, unit, output->file) && output->check != NULL) {
                complaint_report(build, unit, output);
            }
            case_close_check(build, unit, output);
        }
        report_clash(build, unit, unit->schema);
    }
}

typedef struct {
    size_t cached;
    Texts compiled, written, removed, refused;
    size_t checks[CHECK_FAILED + 1]; // by status
} Totals;

static void count_unit(Arena *arena, const Unit *unit, Totals *totals) {
    bool pending = unit->wants_schema;
    VECTOR_EACH (output, &unit->outputs) {
        pending |= output->state == OUTPUT_PENDING;
        if (output->state == OUTPUT_REFUSED) {
            VECTOR_PUSH(arena, &totals->refused, output->file->name);
        } else if (output->state == OUTPUT_PRODUCED) {
            totals->checks[output->check == NULL ? CHECK_SKIPPED : output->check->status]++;
        }
    }
    if (unit->compiled) {
        VECTOR_PUSH(arena, &totals->compiled, unit->module->name);
    } else {
        totals->cached += unit->summary != NULL && !pending;
    }
}

static Totals count_totals(const Build *build) {
    Totals totals = {0};
    VECTOR_EACH (unit, &build->units) {
        count_unit(build->arena, unit, &totals);
    }
    VECTOR_EACH (file, &build->folder.files) {
        if ((*file)->change != CHANGE_NONE) {
            Texts *names = (*file)->change == CHANGE_WRITTEN ? &totals.written : &totals.removed;
            VECTOR_PUSH(build->arena, names, (*file)->name);
        }
    }
    return totals;
}

// The count goes under its own key, and the names under the same key of `names`.
static void set_total(Report *report, json_t *all_names, const char *key, Texts names) {
    json_object_set_new(all_names, key, report_strings(names));
    report_set(report, key, json_integer((json_int_t)names.count));
}

static void set_totals(Report *report, const Totals *totals) {
    json_t *names = json_object();
    set_total(report, names, "compiled", totals->compiled);
    report_set(report, "cached", json_integer((json_int_t)totals->cached));
    set_total(report, names, "written", totals->written);
    set_total(report, names, "removed", totals->removed);
    set_total(report, names, "refused", totals->refused);
    report_set(report, "checks",
               json_pack("{sI sI sI}", "passed", (json_int_t)totals->checks[CHECK_PASSED], "failed",
                         (json_int_t)totals->checks[CHECK_FAILED], "skipped",
                         (json_int_t)totals->checks[CHECK_SKIPPED]));
    report_set(report, "names", names);
}

void build_report_totals(const Build *build) {
    Report *report = build->report;
    Totals totals = count_totals(build);
    if (report->format != FORMAT_TEXT) {
        set_totals(report, &totals);
    }
    checks_report_absences(&build->checks);
    report_line(report, "modules: %zu compiled, %zu cached", totals.compiled.count, totals.cached);
    report_line(report, "outputs: %zu written, %zu removed, %zu refused, in %s",
                totals.written.count, totals.removed.count, totals.refused.count,
                build->project->out);
    report_line(report, "checks:  %zu passed, %zu failed, %zu skipped", totals.checks[CHECK_PASSED],
                totals.checks[CHECK_FAILED], totals.checks[CHECK_SKIPPED]);
}
