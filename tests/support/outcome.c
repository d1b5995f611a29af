#include "tests/support/outcome.h"

#include "tests/support/compile.h"
#include "tests/support/test.h"

json_t *test_json(Arena *arena, const char *text) {
    char *copy = text_copy(arena, text, strlen(text));
    for (char *quote = copy; (quote = strchr(quote, '\'')) != NULL;) {
        *quote = '"';
    }
    json_t *json = json_loads(copy, 0, NULL);
    assert_non_null(json);
    return json;
}

Outcome test_outcome(Arena *arena, const char *source, const char *data, const char *sites,
                     RunOptions options) {
    const QiecComputation *entry = test_compile(arena, source)->default_entry;
    Diagnostics diagnostics = {.arena = arena};
    json_t *data_json = test_json(arena, data);
    json_t *sites_json = test_json(arena, sites);
    options.sites = sites_json;
    Outcome outcome = {.inputs = inputs_bind(arena, entry, data_json, &diagnostics)};
    if (outcome.inputs != NULL) {
        outcome.run = machine_run(arena, outcome.inputs, options, &diagnostics);
    }
    json_decref(data_json);
    json_decref(sites_json);
    outcome.said = test_diagnostics_text(source, &diagnostics);
    return outcome;
}

double test_log_joint(Arena *arena, const char *source, const char *data, const char *sites) {
    Outcome outcome = test_outcome(arena, source, data, sites, (RunOptions){0});
    if (outcome.run == NULL) {
        fail_msg("the run failed:\n%s", outcome.said);
        return 0;
    }
    return outcome.run->log_joint;
}

const char *test_failure(Arena *arena, const char *source, const char *data, const char *sites) {
    Outcome outcome = test_outcome(arena, source, data, sites, (RunOptions){0});
    assert_null(outcome.run);
    return outcome.said;
}
