// Latent sites. A label that a run reaches once is its own address; one that it reaches more often
// is addressed `label@0`, `label@1`, ... Which it is shows only when the run has ended. A site of
// a scan is numbered however short the scan is.
#include <math.h>

#include "base/suggestion.h"
#include "machine/json.h"
#include "machine/state.h"

typedef struct {
    const char *name;
    size_t visits;
    size_t first_site;  // among the run's
    size_t first_event; // in its trace
    bool given_bare;    // the first visit took the value under the label alone
} Label;

static Label *find_label(Machine *machine, const char *name) {
    Label *label = map_get(&machine->labels, name);
    if (label == NULL) {
        label = ARENA_MAKE(machine->arena, Label, text_keep(machine->arena, name),
                           .first_site = machine->run->sites.count,
                           .first_event = machine->run->trace.count);
        map_put(machine->arena, &machine->labels, label->name, label);
    }
    return label;
}

static bool refuse_bare(Machine *machine, Span span, const char *name, const char *reason) {
    return evaluator_fail(
        &machine->evaluator, span,
        "the site `%s` %s, so its values must be given as `%s@0`, `%s@1` and so on", name, reason,
        name, name);
}

// Numbers the first visit, now that there is a second.
static bool number_first_visit(Machine *machine, Span span, const Label *label) {
    const char *name = label->name;
    if (label->given_bare) {
        return refuse_bare(machine, span, name, "is reached more than once");
    }
    Run *run = machine->run;
    const char *address = text_format(machine->arena, "%s@0", name);
    run->sites.items[label->first_site].address = address;
    for (size_t i = label->first_event; i < label->first_event + 2 && i < run->trace.count; i++) {
        run->trace.items[i].address = address;
    }
    return true;
}

static bool read_given(Machine *machine, Span span, const QiecType *type, const Law *law,
                       const char *key, Tensor *value) {
    const char *problem =
        tensor_from_json(machine->arena, json_object_get(machine->options.sites, key), key,
                         family_element(law->family),
                         extents_join(&machine->scratch, law->plate, law->event), value);
    if (problem != NULL) {
        diagnose_error(machine->evaluator.diagnostics, span, "qiec-run-argument", "the site %s%s%s",
                       problem, type != NULL ? "; its type is " : "",
                       type != NULL ? qiec_type_text(&machine->scratch, type) : "");
    }
    return problem == NULL;
}

static bool draw(Machine *machine, const char *label, Law *law, Tensor *value) {
    *value = law_make_value(law, machine->arena);
    return machine->steering != NULL
               ? machine->steering->choose(machine->steering, label, law, *value)
               : law_draw_all(law, &machine->random, *value);
}

static bool score(Machine *machine, Law *law, const RunSite *site) {
    for (size_t i = 0; i < law->count; i++) {
        double weight;
        if (!law_log_density(law, i, tensor_block(site->value, law->event.rank, i), &weight)) {
            return false;
        }
        if (weight == -INFINITY && machine->run->log_joint > -INFINITY) {
            warn_outside_support(law, site->address, site->value, i);
        }
        if (!machine_add(machine, law->span, 0, weight)) {
            return false;
        }
    }
    return true;
}

void site_record_bounds(Arena *arena, Law *law, RunSite *site) {
    double *lower = ARENA_ARRAY(arena, double, site->value.count);
    double *upper = ARENA_ARRAY(arena, double, site->value.count);
    size_t entry = 0;
    for (size_t position = 0; position < law->count; position++) {
        Interval ends = law_support(law, position);
        for (size_t left = extents_count(law->event); left > 0; left--, entry++) {
            lower[entry] = ends.lower;
            upper[entry] = ends.upper;
        }
    }
    site->lower = lower;
    site->upper = upper;
}

bool visit_site(Machine *machine, Span span, const char *name, Law *law, const QiecType *type,
                Tensor *value) {
    Label *label = find_label(machine, name);
    if (label->visits == 1 && !number_first_visit(machine, span, label)) {
        return false;
    }
    const json_t *given = machine->options.sites;
    const char *numbered = text_format(machine->arena, "%s@%zu", name, label->visits);
    bool is_first = label->visits++ == 0;
    bool is_in_scan = machine->top->is_in_scan;
    RunSite site = {.address = is_first && !is_in_scan ? label->name : numbered,
                    .family = law->family};
    label->given_bare = is_first && json_object_get(given, name) != NULL;
    if (label->given_bare && is_in_scan) {
        return refuse_bare(machine, span, name, "is in a scan");
    }
    const char *key = label->given_bare ? name : numbered;
    bool found = json_object_get(given, key) != NULL
                     ? read_given(machine, span, type, law, key, &site.value)
                     : draw(machine, name, law, &site.value);
    if (!found) {
        return false;
    }
    if (machine->options.bounds) {
        site_record_bounds(machine->arena, law, &site);
    }
    *value = site.value;
    VECTOR_PUSH(machine->arena, &machine->run->sites, site);
    machine_trace_request(machine, "random.sample", site.address);
    tally_start(machine, RUN_TERMS_LATENT, label->name, law->plate, 1);
    return score(machine, law, &site);
}

bool finish_sites(Machine *machine, Span span) {
    Map reached = {0};
    VECTOR_EACH (site, &machine->run->sites) {
        map_put(&machine->scratch, &reached, site->address, site);
    }
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)machine->options.sites, key, value) {
        if (map_get(&reached, key) == NULL) {
            Suggestion suggestion = {.typed = key};
            VECTOR_EACH (site, &machine->run->sites) {
                suggestion_offer(&suggestion, site->address);
            }
            return evaluator_fail(&machine->evaluator, span,
                                  "a value is given for `%s`, but the run samples no such site%s",
                                  key, suggestion_hint(&machine->scratch, &suggestion));
        }
    }
    return true;
}

json_t *run_sites_to_json(Arena *arena, const Run *run) {
    json_t *sites = json_object();
    VECTOR_EACH (site, &run->sites) {
        json_object_set_new(sites, site->address, tensor_to_json(arena, site->value));
    }
    return sites;
}
