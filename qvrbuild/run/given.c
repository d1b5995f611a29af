// Gathers the values that the command line gives to a run.
#include <string.h>

#include "base/suggestion.h"
#include "qvrbuild/data.h"
#include "qvrbuild/run/run.h"

static bool add_value(const Invocation *invocation, json_t *values, const char *name,
                      const char *text) {
    Report *report = invocation->report;
    if (json_object_get(values, name) != NULL) {
        report_error(report, STATUS_FINDINGS, PLACE_COMMAND, "qiec-run-arity",
                     "wanted one value for `%s`, found two", name);
        return false;
    }
    json_error_t error;
    json_t *value = json_loads(text, JSON_DECODE_ANY, &error);
    if (value == NULL) {
        report_error(report, STATUS_USAGE, PLACE_COMMAND, "qiec-run-config",
                     "the value of `%s` is not valid JSON: %s", name, error.text);
        return false;
    }
    if (json_object_set_new(values, name, value) != 0) {
        report_error(report, STATUS_USAGE, PLACE_COMMAND, "qiec-run-config",
                     "the name `%s` is not valid UTF-8", name);
        return false;
    }
    return true;
}

// The part of NAME=VALUE before the sign; or NULL, after reporting that it has none.
static const char *name_of_pair(const Invocation *invocation, const char *option,
                                const char *pair) {
    size_t size = strcspn(pair, "=");
    if (size == 0 || pair[size] == '\0') {
        report_error(invocation->report, STATUS_USAGE, PLACE_COMMAND, "qiec-run-config",
                     "wanted NAME=VALUE after --%s, found `%s`", option, pair);
        return NULL;
    }
    return text_copy(invocation->arena, pair, size);
}

static bool add_pairs(const Invocation *invocation, const char *option, json_t *values) {
    Texts pairs = invocation_values(invocation, option);
    VECTOR_EACH (pair, &pairs) {
        const char *name = name_of_pair(invocation, option, *pair);
        if (name == NULL || !add_value(invocation, values, name, *pair + strlen(name) + 1)) {
            return false;
        }
    }
    return true;
}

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
        added = add_value(invocation, values, entry->parameters.items[i].variable->name,
                          invocation->operands.items[FIRST + i]);
    }
    return added;
}

static bool check_static(const Invocation *invocation, const QiecComputation *entry,
                         const char *pair) {
    const char *name = name_of_pair(invocation, "static", pair);
    if (name == NULL) {
        return false;
    }
    Suggestion suggestion = {.typed = name};
    bool is_open = false;
    VECTOR_EACH (extent, &entry->extents) {
        is_open = is_open || text_equal(extent->axis->binder, name);
        suggestion_offer(&suggestion, extent->axis->binder);
    }
    const char *term = pair + strlen(name) + 1;
    if (!is_open) {
        report_error(invocation->report, STATUS_FINDINGS, PLACE_COMMAND, "qiec-run-static",
                     "`%s` has no static or open size `%s`%s", entry->name, name,
                     suggestion_hint(invocation->arena, &suggestion));
    } else if (*term == '\0' || term[strspn(term, "0123456789")] != '\0') {
        report_error(invocation->report, STATUS_FINDINGS, PLACE_COMMAND, "qiec-run-static",
                     "wanted a size such as 3 for `%s`, found `%s`", name, term);
        return false;
    }
    return is_open;
}

// Lays `values`, whose reference it takes over, on the option's files. NULL unless `complete`.
static json_t *over_files(const Invocation *invocation, const char *option, json_t *values,
                          bool complete) {
    json_t *merged = json_object();
    Texts paths = invocation_values(invocation, option);
    VECTOR_EACH (path, &paths) {
        json_t *read = data_read(invocation->arena, invocation->report, *path, PLACE_COMMAND);
        complete = complete && read != NULL;
        json_object_update_new(merged, read);
    }
    json_object_update_new(merged, values);
    if (!complete) {
        json_decref(merged);
        return NULL;
    }
    return merged;
}

json_t *run_read_data(const Invocation *invocation, const QiecComputation *entry) {
    Texts statics = invocation_values(invocation, "static");
    VECTOR_EACH (pair, &statics) {
        if (!check_static(invocation, entry, *pair)) {
            return NULL;
        }
    }
    json_t *values = json_object();
    bool complete = add_operands(invocation, entry, values) &&
                    add_pairs(invocation, "data", values) &&
                    add_pairs(invocation, "static", values);
    return over_files(invocation, "data-file", values, complete);
}

json_t *run_read_sites(const Invocation *invocation) {
    json_t *values = json_object();
    return over_files(invocation, "site-file", values, add_pairs(invocation, "site", values));
}

bool run_accept_runtime(const Invocation *invocation) {
    const char *path = invocation_value(invocation, "runtime");
    if (path == NULL) {
        return true;
    }
    json_t *runtime = data_read(invocation->arena, invocation->report, path, PLACE_COMMAND);
    const json_t *providers = json_object_get(runtime, "providers");
    bool accepted = json_is_array(providers);
    for (size_t i = 0; i < json_array_size(providers); i++) {
        const json_t *name = json_object_get(json_array_get(providers, i), "name");
        accepted = accepted && text_equal(json_string_value(name), "core");
    }
    if (runtime != NULL && !accepted) {
        report_error(invocation->report, STATUS_FINDINGS, PLACE_FILE(path), "qiec-run-provider",
                     "wanted a list under `providers` in which each has the `name` \"core\", the "
                     "only provider");
    }
    json_decref(runtime);
    return accepted;
}
