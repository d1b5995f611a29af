// The comparison for CI: a case for each module that was compared, and a remark for each change.
#include "qvrbuild/comparison/comparison.h"

static const char *path_of(const ComparedModule *module) {
    return (module->pair.new != NULL ? module->pair.new : module->pair.old)->path;
}

static Remark remark_of(const Comparison *comparison, const ComparedModule *module,
                        const Finding *finding) {
    const Change *change = &finding->change;
    const Acceptance *acceptance = finding->acceptance;
    bool stops = gate_stops(comparison->gate, finding);
    RemarkLevel level =
        change->impact >= IMPACT_REFIT && acceptance == NULL ? LEVEL_WARNING : LEVEL_NOTE;
    Remark remark = {.level = stops ? LEVEL_ERROR : level,
                     .fails = stops,
                     .code = change->rule,
                     .message = change->message,
                     .file = finding->file,
                     .module = module->name,
                     .impact = impact_name(change->impact)};
    if (acceptance != NULL) {
        remark.waiver = acceptance->reason != NULL ? acceptance->reason : "";
    }
    // A line of the old version would mark the wrong one of the new, so it goes into the message.
    if (!change->is_in_old) {
        remark.region = finding->region;
    } else if (module->pair.new != NULL) {
        remark.file = module->pair.new->path;
        remark.message = text_format(comparison->arena, "%s (line %zu of the old version)",
                                     change->message, finding->region.line);
    }
    return remark;
}

static void record_findings(const Comparison *comparison, const ComparedModule *module,
                            Impact impact) {
    Ledger *ledger = comparison->report->ledger;
    ledger_open(ledger, "diff", module->name, path_of(module));
    VECTOR_EACH (finding, &module->findings) {
        if (finding->change.impact == impact &&
            (impact > IMPACT_NONE || gate_stops(comparison->gate, finding))) {
            ledger_add(ledger, remark_of(comparison, module, finding), CASE_FAILED);
        }
    }
    bool stops = gate_stops_bare(comparison->gate, module);
    ledger_close(ledger, stops ? CASE_FAILED : CASE_PASSED,
                 stops ? "its files or settings changed" : NULL);
}

void comparison_record(const Comparison *comparison) {
    Ledger *ledger = comparison->report->ledger;
    if (ledger == NULL) {
        return;
    }
    // A bare repository has no .git to be found by.
    ledger->top = comparison->sides.git != NULL ? comparison->sides.git->top : NULL;
    // GitHub shows only the first few of each level, so the gravest come first.
    for (size_t impact = IMPACT_BREAKING + 1; impact-- > 0;) {
        VECTOR_EACH (module, &comparison->modules) {
            record_findings(comparison, module, (Impact)impact);
        }
    }
    ledger->conclusion =
        text_format(comparison->arena, "The impact is %s: %s.", impact_name(comparison->impact),
                    comparison_tally(comparison->arena, comparison));
}
