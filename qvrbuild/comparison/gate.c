// Decides whether the changes fail the command.
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/suggestion.h"
#include "qvrbuild/comparison/comparison.h"

static int compare_modules(const void *left, const void *right) {
    return strcmp(((const ComparedModule *)left)->name, ((const ComparedModule *)right)->name);
}

// A name that has wildcards in it is also meant as it is written.
static bool names(const Acceptance *acceptance, const ProjectModule *module) {
    return module != NULL && (text_equal(acceptance->module, module->name) ||
                              fnmatch(acceptance->module, module->name, 0) == 0);
}

static void apply(Comparison *comparison, const Acceptance *acceptance) {
    Suggestion other_module = {.typed = acceptance->module};
    Suggestion other_rule = {.typed = acceptance->rule};
    bool has_module = false;
    bool is_used = false;
    VECTOR_EACH (module, &comparison->modules) {
        if (!names(acceptance, module->pair.old) && !names(acceptance, module->pair.new)) {
            suggestion_offer(&other_module, module->name);
            continue;
        }
        has_module = true;
        VECTOR_EACH (finding, &module->findings) {
            const char *rule = finding->change.rule;
            if (text_equal(rule, RULE_NEW_SIDE_BROKEN)) {
                continue;
            }
            if (text_equal(rule, acceptance->rule)) {
                comparison->accepted += finding->acceptance == NULL;
                finding->acceptance = acceptance;
                is_used = true;
            }
            suggestion_offer(&other_rule, rule);
        }
    }
    if (!is_used) {
        const char *hint =
            suggestion_hint(comparison->arena, has_module ? &other_rule : &other_module);
        report_warning(
            comparison->report, project_place(comparison->sides.new.project, acceptance->span),
            "accept-unused", "`%s` has no change `%s` that can be accepted%s", acceptance->module,
            acceptance->rule,
            hint[0] != '\0' ? hint : "; delete the item, or it will let a later one pass");
    }
}

static bool is_stopping(Gate gate, Impact impact) {
    return !gate.is_open && impact >= gate.least;
}

bool gate_stops(Gate gate, const Finding *finding) {
    return finding->acceptance == NULL && is_stopping(gate, finding->change.impact);
}

bool gate_stops_bare(Gate gate, const ComparedModule *module) {
    return module->findings.count == 0 && is_stopping(gate, IMPACT_NONE);
}

void comparison_conclude(Comparison *comparison) {
    if (comparison->modules.count > 1) {
        qsort(comparison->modules.items, comparison->modules.count,
              sizeof *comparison->modules.items, compare_modules);
    }
    VECTOR_EACH (acceptance, &comparison->sides.new.project->acceptances) {
        apply(comparison, acceptance);
    }
    VECTOR_EACH (module, &comparison->modules) {
        comparison->impact =
            module->impact > comparison->impact ? module->impact : comparison->impact;
        comparison->is_stopped |= gate_stops_bare(comparison->gate, module);
        VECTOR_EACH (finding, &module->findings) {
            comparison->is_stopped |= gate_stops(comparison->gate, finding);
        }
    }
    if (comparison->is_stopped) {
        report_fail(comparison->report, STATUS_FINDINGS);
    }
}
