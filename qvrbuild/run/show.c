// What `run` prints, as text and under upstream's JSON keys.
#include "machine/evaluate.h"
#include "machine/json.h"
#include "qvrbuild/run/run.h"

// "a, b" for ["a", "b"], after `opener` and before `closer`; nothing for an empty list.
static void add_names(Buffer *out, const json_t *names, const char *opener, const char *closer) {
    for (size_t i = 0; i < json_array_size(names); i++) {
        buffer_add(out, i == 0 ? opener : ", ");
        buffer_add(out, json_string_value(json_array_get(names, i)));
    }
    buffer_add(out, json_array_size(names) > 0 ? closer : "");
}

static const char *kind_name(const QiecComputation *entry) {
    return entry->kind == COMPUTATION_PROGRAM ? "program" : "computation";
}

// Those of a scan are written `s@n`.
static void list_sites(Arena *arena, const QiecBody *body, const char *visit, json_t *sites) {
    VECTOR_EACH (term, body) {
        if (term->kind == TERM_SAMPLE) {
            const char *address = text_format(arena, "%s%s", term->variable->name, visit);
            json_array_append_new(sites, report_string(address));
        } else if (term->kind == TERM_SCAN) {
            list_sites(arena, &term->scan->block.body, "@n", sites);
        }
    }
}

static json_t *show_entry(const Invocation *invocation, const QiecComputation *entry) {
    Arena *arena = invocation->arena;
    json_t *statics = json_array();
    json_t *parameters = json_array();
    json_t *effects = json_array();
    json_t *sites = json_array();
    VECTOR_EACH (binder, &entry->binders) {
        json_array_append_new(statics, report_string(binder->name));
    }
    VECTOR_EACH (instance, &entry->row.listed) {
        json_array_append_new(effects,
                              json_sprintf("%s : %s", (*instance)->name,
                                           qiec_interface_text(arena, (*instance)->interface)));
    }
    list_sites(arena, &entry->body, "", sites);

    Buffer line = {.arena = arena};
    buffer_format(&line, "%s %s", kind_name(entry), entry->name);
    add_names(&line, statics, "[", "]");
    buffer_add_character(&line, '(');
    VECTOR_EACH (parameter, &entry->parameters) {
        const char *name = parameter->variable->name;
        const char *type = qiec_type_source(arena, parameter->variable->type);
        buffer_format(&line, "%s%s : %s", json_array_size(parameters) > 0 ? ", " : "", name, type);
        json_array_append_new(parameters, json_pack("{ss ss ss}", "name", name, "type", type,
                                                    "role", qiec_role_name(parameter->role)));
    }
    const char *result = qiec_type_source(arena, entry->result_type);
    buffer_format(&line, ") : %s", result);
    if (entry->kind != COMPUTATION_PROGRAM) {
        add_names(&line, effects, " !{", "}");
    }
    add_names(&line, sites, " sites ", "");
    report_line(invocation->report, "%s", buffer_text(&line));
    return json_pack("{ss ss so so so ss so}", "name", entry->name, "kind", kind_name(entry),
                     "parameters", parameters, "statics", statics, "effects", effects, "result",
                     result, "sites", sites);
}

static void show_tensor(const Invocation *invocation, const TensorEntry *tensor, json_t *entries,
                        Diagnostics *diagnostics) {
    Arena scratch = {0};
    Diagnostics found = {.arena = &scratch};
    const QiecComputation *header = tensor_header(&scratch, tensor, &found);
    if (header != NULL) {
        json_array_append_new(entries, show_entry(invocation, header));
    } else {
        diagnose_warning(diagnostics, tensor->span, "tensor-without-entry",
                         "`%s` cannot be run: %s", tensor->name, found.list.items->message);
    }
    arena_free(&scratch);
}

void run_show_entries(const Invocation *invocation, const QiecModule *module, TensorEntries tensors,
                      Diagnostics *diagnostics) {
    json_t *entries = json_array();
    Map computations = {0};
    VECTOR_EACH (entry, &module->computations) {
        map_put(invocation->arena, &computations, (*entry)->name, *entry);
        if ((*entry)->kind != COMPUTATION_HELPER) {
            json_array_append_new(entries, show_entry(invocation, *entry));
        }
    }
    VECTOR_EACH (tensor, &tensors.list) {
        if (map_get(&computations, (*tensor)->name) == NULL) {
            show_tensor(invocation, *tensor, entries, diagnostics);
        }
    }
    report_set(invocation->report, "entries", entries);
}

static json_t *event_detail(const RunEvent *event) {
    json_t *detail =
        json_pack("{ss* ss* ss* ss* ss*}", "operation", event->operation, "address", event->address,
                  "instance", event->instance, "handler", event->handler, "grade", event->grade);
    if (text_starts_with(event->event, "call.")) {
        json_object_set_new(detail, "computation", json_string(event->computation));
        json_object_set_new(detail, "serial", json_integer((json_int_t)event->serial));
    } else if (text_starts_with(event->event, "instance.")) {
        json_object_set_new(detail, "serial", json_integer((json_int_t)event->serial));
    } else if (text_starts_with(event->event, "resumption.")) {
        json_object_set_new(detail, "shot", json_integer((json_int_t)event->serial));
    }
    return detail;
}

static json_t *show_trace(const Invocation *invocation, const Run *run) {
    json_t *trace = json_array();
    for (size_t i = 0; i < run->trace.count; i++) {
        const RunEvent *event = &run->trace.items[i];
        json_t *detail = event_detail(event);
        report_note(invocation->report, "trace[%zu] %s %s", i, event->event,
                    json_text(invocation->arena, detail));
        json_array_append_new(trace, json_pack("{sI ss ss so}", "sequence", (json_int_t)i, "event",
                                               event->event, "computation", event->computation,
                                               "detail", detail));
    }
    return trace;
}

// A latent's is its site's. Any other label that comes up more than once is numbered likewise.
static const char **term_addresses(Arena *arena, const Run *run) {
    typedef struct {
        size_t count, numbered;
    } Uses;
    Map labels = {0};
    VECTOR_EACH (terms, &run->terms) {
        if (map_get(&labels, terms->label) == NULL) {
            map_put(arena, &labels, terms->label, ARENA_NEW(arena, Uses));
        }
        ((Uses *)map_get(&labels, terms->label))->count += terms->kind != RUN_TERMS_LATENT;
    }
    const char **addresses = ARENA_ARRAY(arena, const char *, run->terms.count);
    size_t latents = 0;
    for (size_t i = 0; i < run->terms.count; i++) {
        const RunTerms *terms = &run->terms.items[i];
        Uses *uses = map_get(&labels, terms->label);
        addresses[i] = terms->kind == RUN_TERMS_LATENT ? run->sites.items[latents++].address
                       : uses->count == 1
                           ? terms->label
                           : text_format(arena, "%s@%zu", terms->label, uses->numbered++);
    }
    return addresses;
}

static void show_terms(const Invocation *invocation, const Run *run) {
    static const char *const KINDS[] = {[RUN_TERMS_LATENT] = "sample",
                                        [RUN_TERMS_OBSERVATION] = "observe",
                                        [RUN_TERMS_SCORE] = "score"};
    Arena *arena = invocation->arena;
    const char **addresses = term_addresses(arena, run);
    json_t *list = json_array();
    for (size_t i = 0; i < run->terms.count; i++) {
        const RunTerms *step = &run->terms.items[i];
        double total = reduce_reals(PRIMITIVE_SUM, step->terms);
        if (invocation->report->format != FORMAT_TEXT) {
            json_array_append_new(list,
                                  json_pack("{ss ss so so}", "kind", KINDS[step->kind], "name",
                                            addresses[i], "total", real_to_json(total), "terms",
                                            tensor_to_json(arena, step->terms)));
            continue;
        }
        Buffer line = {.arena = arena};
        buffer_format(&line, "%s %s = ", KINDS[step->kind], addresses[i]);
        buffer_add_real(&line, total);
        if (step->terms.shape.rank > 0) {
            buffer_format(&line, "  terms = %s", tensor_text(arena, step->terms));
        }
        report_line(invocation->report, "%s", buffer_text(&line));
    }
    report_set(invocation->report, "terms", list);
}

void run_show_result(const Invocation *invocation, const QiecComputation *entry, const Run *run) {
    Arena *arena = invocation->arena;
    Report *report = invocation->report;
    const char *type = qiec_type_source(arena, entry->result_type);
    bool is_program = entry->kind == COMPUTATION_PROGRAM;
    if (report->format == FORMAT_TEXT) {
        Buffer log_joint = {.arena = arena};
        if (is_program) {
            buffer_add(&log_joint, "  log_joint = ");
            buffer_add_real(&log_joint, run->log_joint);
        }
        report_line(report, "%s = %s : %s%s", entry->name, tensor_text(arena, run->value), type,
                    buffer_text(&log_joint));
    } else {
        report_set(report, "computation", json_string(entry->name));
        report_set(report, "kind", json_string(kind_name(entry)));
        report_set(report, "value", tensor_to_json(arena, run->value));
        report_set(report, "result_type", json_string(type));
        if (is_program) {
            report_set(report, "log_joint", real_to_json(run->log_joint));
            report_set(report, "sites", run_sites_to_json(arena, run));
        }
        report_set(report, "runtime", json_string("core"));
    }
    if (invocation_has(invocation, "terms")) {
        show_terms(invocation, run);
    }
    if (run->trace.count > 0) {
        report_set(report, "trace", show_trace(invocation, run));
    }
}
