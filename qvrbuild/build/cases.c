// A build for CI: a case for each module, and one for the check of each of its outputs.
#include "qvrbuild/build/build.h"

void case_open_module(const Build *build, const Unit *unit) {
    ledger_open(build->report->ledger, "compile", unit->module->name, unit->module->path);
}

// What could not be read was reported when the module was planned, before its case was open.
void case_close_module(const Build *build, const Unit *unit) {
    Ledger *ledger = build->report->ledger;
    if (unit->failure != NULL) {
        ledger_close(ledger, CASE_BROKEN, NULL);
    } else if (unit_is_pending(unit)) {
        ledger_close(ledger, CASE_SKIPPED, "the build stopped before it was compiled");
    } else if (unit->summary == NULL) {
        ledger_close(ledger, CASE_FAILED, "its source could not be read");
    } else if (unit->module->settings->data != NULL &&
               cache_key_equal(unit->data_key, unit->entry_key)) {
        ledger_close(ledger, CASE_FAILED, "its data could not be read");
    } else {
        ledger_close(ledger, CASE_PASSED, NULL);
    }
}

void case_open_check(const Build *build, const Unit *unit, const Output *output) {
    if (build->report->ledger != NULL && output->state != OUTPUT_NONE) {
        ledger_open(build->report->ledger,
                    text_format(build->arena, "check.%s", output->target->name), unit->module->name,
                    unit->module->path);
    }
}

static const char *why_skipped(const Build *build, const Unit *unit, const Output *output) {
    if (output->state != OUTPUT_PRODUCED) {
        return output->state == OUTPUT_REFUSED ? "the target cannot take this module"
                                               : "the module has no output";
    }
    if (!build->request.run_checks || unit->module->settings->checks == CHECKS_OFF) {
        return "checks are off";
    }
    if (output->check != NULL && output->check->omission != NULL) {
        return text_format(build->arena, "the checker needs data, but %s", output->check->omission);
    }
    const Examiner *examiner = checks_known_examiner(&build->checks, output->target->checker);
    return examiner != NULL && examiner->absence != NULL
               ? examiner->absence
               : "the build stopped before it was checked";
}

void case_close_check(const Build *build, const Unit *unit, const Output *output) {
    Ledger *ledger = build->report->ledger;
    if (ledger == NULL || output->state == OUTPUT_NONE) {
        return;
    }
    const Check *check = output->state == OUTPUT_PRODUCED ? output->check : NULL;
    if (check == NULL || check->status == CHECK_SKIPPED) {
        ledger_close(ledger, CASE_SKIPPED, why_skipped(build, unit, output));
    } else if (check->status == CHECK_FAILED) {
        ledger_close(ledger, check->breakdown != NULL ? CASE_BROKEN : CASE_FAILED, NULL);
    } else {
        ledger_close(ledger, CASE_PASSED, NULL);
    }
}
