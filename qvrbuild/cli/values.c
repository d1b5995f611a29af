#include "qvrbuild/cli/values.h"

#include <string.h>

bool values_add(const Invocation *invocation, json_t *values, const char *name, const char *text) {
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

const char *values_name_of_pair(const Invocation *invocation, const char *option,
                                const char *pair) {
    size_t size = strcspn(pair, "=");
    if (size == 0 || pair[size] == '\0') {
        report_error(invocation->report, STATUS_USAGE, PLACE_COMMAND, "qiec-run-config",
                     "wanted NAME=VALUE after --%s, found `%s`", option, pair);
        return NULL;
    }
    return text_copy(invocation->arena, pair, size);
}

bool values_add_pairs(const Invocation *invocation, const char *option, json_t *values) {
    Texts pairs = invocation_values(invocation, option);
    VECTOR_EACH (pair, &pairs) {
        const char *name = values_name_of_pair(invocation, option, *pair);
        if (name == NULL || !values_add(invocation, values, name, *pair + strlen(name) + 1)) {
            return false;
        }
    }
    return true;
}
