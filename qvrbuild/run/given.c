// Gathers the values that the command line gives to a run.
#include <string.h>

#include "base/suggestion.h"
#include "elab/elaborate.h"
#include "qvrbuild/cli/values.h"
#include "qvrbuild/dataset/data_file.h"
#include "qvrbuild/run/run.h"

static bool add_operands(const Invocation *invocation, const QiecComputation *entry,
                         json_t *values) {
    enum { FIRST = 2 }; // after the file and the entry
    size_t count = invocation->operands.count > FIRST ? invocation->operands.count - FIRST : 0;
    if (count > entry->parameters.count) {
        report_error(invocation->report, STATUS_FINDINGS, PLACE_COMMAND, "qiec-run-arity",
                     "`%s` takes %zu value%s, but is given %zu", entry->name,
                     entry->parameters.count, text_plural(entry->parameters.count), count);
        return false;
    }
    bool added = true;
    for (size_t i = 0; i < count && added; i++) {
        added = values_add(invocation, values, entry->parameters.items[i].variable->name,
                           invocation->operands.items[FIRST + i]);
    }
    return added;
}

// The position of the binder that `pair` names; or SIZE_MAX, after reporting that it names none.
static size_t find_binder(const Invocation *invocation, const QiecComputation *entry,
                          const char *pair) {
    const char *name = values_name_of_pair(invocation, "static", pair);
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; name != NULL && i < entry->binders.count; i++) {
        if (text_equal(entry->binders.items[i].name, name)) {
            return i;
        }
        suggestion_offer(&suggestion, entry->binders.items[i].name);
    }
    if (name != NULL) {
        report_error(invocation->report, STATUS_FINDINGS, PLACE_COMMAND, "qiec-run-static",
                     "`%s` has no static or open size `%s`%s", entry->name, name,
                     suggestion_hint(invocation->arena, &suggestion));
    }
    return SIZE_MAX;
}

static const QiecStatic *read_static(const Invocation *invocation, const QiecModule *module,
                                     QiecBinder binder, const char *text) {
    Diagnostics found = {.arena = invocation->arena};
    const QiecStatic *term = elaborate_static(invocation->arena, module, text, binder.sort, &found);
    if (found.error_count > 0) {
        report_error(invocation->report, STATUS_FINDINGS, PLACE_COMMAND, "qiec-run-static",
                     "`%s` is no closed %s for `%s`: %s", text,
                     qiec_sort_text(invocation->arena, binder.sort), binder.name,
                     found.list.items->message);
        return NULL;
    }
    return term;
}

// A size that is not given stays open, for the data to fix.
static bool complete_statics(const Invocation *invocation, const QiecComputation *entry,
                             const QiecStatic **terms) {
    bool complete = true;
    for (size_t i = 0; i < entry->binders.count; i++) {
        QiecBinder binder = entry->binders.items[i];
        if (terms[i] == NULL && binder.sort.kind == SORT_NAT) {
            terms[i] = qiec_static_variable(invocation->arena, binder);
        } else if (terms[i] == NULL) {
            report_error(invocation->report, STATUS_FINDINGS, PLACE_COMMAND, "qiec-run-static",
                         "`%s` needs the static `%s : %s`; give it as `--static %s=TERM`",
                         entry->name, binder.name, qiec_sort_text(invocation->arena, binder.sort),
                         binder.name);
            complete = false;
        }
    }
    return complete;
}

bool run_read_statics(const Invocation *invocation, const QiecModule *module,
                      const QiecComputation *entry, QiecStatics *statics) {
    const QiecStatic **terms =
        ARENA_ARRAY(invocation->arena, const QiecStatic *, entry->binders.count);
    Texts pairs = invocation_values(invocation, "static");
    VECTOR_EACH (pair, &pairs) {
        size_t position = find_binder(invocation, entry, *pair);
        if (position == SIZE_MAX) {
            return false;
        }
        QiecBinder binder = entry->binders.items[position];
        if (terms[position] != NULL) {
            report_error(invocation->report, STATUS_FINDINGS, PLACE_COMMAND, "qiec-run-arity",
                         "wanted one value for `%s`, found two", binder.name);
            return false;
        }
        terms[position] = read_static(invocation, module, binder, *pair + strlen(binder.name) + 1);
        if (terms[position] == NULL) {
            return false;
        }
    }
    bool is_program = entry->kind == COMPUTATION_PROGRAM;
    *statics = (QiecStatics){terms, is_program ? 0 : entry->binders.count};
    return complete_statics(invocation, entry, terms);
}

bool run_read_data(const Invocation *invocation, Dataset *dataset) {
    const QiecComputation *entry = dataset->entry;
    json_t *values = json_object();
    bool complete =
        add_operands(invocation, entry, values) && values_add_pairs(invocation, "data", values) &&
        (entry->kind != COMPUTATION_PROGRAM || values_add_pairs(invocation, "static", values));
    Texts paths = invocation_values(invocation, "data-file");
    VECTOR_EACH (path, &paths) {
        dataset_add_file(dataset, invocation->report, *path, PLACE_COMMAND);
    }
    dataset_add_values(dataset, values);
    json_decref(values);
    return complete && !dataset->is_unreadable;
}

json_t *run_read_sites(const Invocation *invocation) {
    json_t *values = json_object();
    bool complete = values_add_pairs(invocation, "site", values);
    json_t *sites = json_object();
    Texts paths = invocation_values(invocation, "site-file");
    VECTOR_EACH (path, &paths) {
        json_t *read = data_read(invocation->arena, invocation->report, *path, PLACE_COMMAND);
        complete = complete && read != NULL;
        json_object_update_new(sites, read);
    }
    json_object_update_new(sites, values);
    if (!complete) {
        json_decref(sites);
        return NULL;
    }
    return sites;
}
