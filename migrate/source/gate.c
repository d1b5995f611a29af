#include "migrate/source/gate.h"

#include "base/map.h"
#include "elab/elaborate.h"
#include "migrate/source/comments.h"
#include "migrate/source/scan.h"
#include "migrate/source/signs.h"
#include "qiec/check.h"

typedef struct {
    Arena *arena;
    Bytes source;
    UpgradeOptions options;
    Passage *passage;
    Diagnostics *diagnostics;
} Gate;

// A stop on the way forgets the release that the file was written for, and some hops need that.
// What only the direct way would say is said now. `direct` gets the text at its end.
static bool go_all_the_way(const Gate *gate, Upgraded *direct) {
    Arena *arena = gate->arena;
    UpgradeOptions options = gate->options;
    Diagnostics on_direct = {.arena = arena};
    Diagnostics on_rest = {.arena = arena};
    Upgraded rest;
    bool is_direct = upgrade_source(
        arena, gate->source, (UpgradeOptions){options.from, RELEASE_CURRENT, .accepts_all = true},
        direct, &on_direct);
    bool is_resumed = upgrade_source(
        arena, gate->passage->upgraded.text,
        (UpgradeOptions){options.to, RELEASE_CURRENT, .accepts_all = true}, &rest, &on_rest);
    Map said = {0};
    const Diagnostics *legs[] = {gate->diagnostics, &on_rest};
    for (size_t i = 0; i < COUNT_OF(legs); i++) {
        VECTOR_EACH (diagnostic, &legs[i]->list) {
            map_put(arena, &said, diagnostic->code, diagnostic->code);
        }
    }
    VECTOR_EACH (finding, &direct->findings.list) {
        if (map_get(&said, finding->code) == NULL) {
            upgrade_report_finding(options, *finding, gate->diagnostics);
        }
    }
    VECTOR_EACH (finding, &direct->findings.list) {
        map_put(arena, &said, finding->code, finding->code);
    }
    VECTOR_EACH (diagnostic, &on_direct.list) {
        if (diagnostic->severity == SEVERITY_ERROR || map_get(&said, diagnostic->code) == NULL) {
            diagnostics_add(gate->diagnostics, *diagnostic);
        }
    }
    Span place = {0};
    if (is_direct && (!is_resumed || scan_texts_differ(arena, direct->text, rest.text, &place))) {
        diagnose_error(gate->diagnostics, offset_map_back(direct->map, place),
                       "migrate-cannot-stop",
                       "what this means in Quivers %s cannot be kept in %s; choose a later release "
                       "with --to",
                       release_text(arena, options.from), release_text(arena, options.to));
    }
    return is_direct;
}

// Warnings of the checker are for `check` to give.
static void check_result(const Gate *gate, const Upgraded *current, LexiconFiles lexicons) {
    Arena *arena = gate->arena;
    Diagnostics found = {.arena = arena};
    SyntaxFile syntax = upgrade_parse(arena, gate->source, current, &found);
    const QiecModule *module =
        elaborate(arena, &syntax, lexicons, &(TensorEntries){0}, &(const Outline *){0}, &found);
    gate->passage->module = module != NULL && qiec_check(arena, module, &found) ? module : NULL;
    VECTOR_EACH (diagnostic, &found.list) {
        if (diagnostic->severity != SEVERITY_ERROR) {
            continue;
        }
        if (current->map != NULL) {
            diagnostic->message = text_format(arena, "once migrated: %s", diagnostic->message);
        }
        diagnostics_add(gate->diagnostics, *diagnostic);
    }
}

static void mark_if_unsettled(const Gate *gate) {
    Arena *arena = gate->arena;
    Upgraded *result = &gate->passage->upgraded;
    if (!release_is_in(gate->options.from, signs_read(arena, result->text).range)) {
        return;
    }
    UpgradeOptions options = {gate->options.from, gate->options.to, .accepts_all = true};
    Upgraded again;
    if (!upgrade_source(arena, result->text, options, &again, &(Diagnostics){.arena = arena}) ||
        !bytes_equal(again.text, result->text)) {
        Edits edits = {.arena = arena};
        bool ends_line = result->text.size == 0 || result->text.data[result->text.size - 1] == '\n';
        edits_insert(&edits, (uint32_t)result->text.size, "%s\n" MIGRATED_MARK "%s\n",
                     ends_line ? "" : "\n", release_text(arena, options.to));
        result->text = edits_apply(&edits, result->text, &result->map);
    }
}

bool gate_pass(Arena *arena, Bytes source, LexiconFiles lexicons, UpgradeOptions options,
               Passage *passage, Diagnostics *diagnostics) {
    Gate gate = {arena, source, options, passage, diagnostics};
    size_t errors_before = diagnostics->error_count;
    *passage = (Passage){0};
    upgrade_source(arena, source, options, &passage->upgraded, diagnostics);
    // With an open finding it goes on, so that one run shows all that stands in the way.
    if (!passage->upgraded.is_complete) {
        return false;
    }
    bool is_changed = !bytes_equal(passage->upgraded.text, source);
    if (is_changed) {
        comments_confirm(source, options.from, passage->upgraded.text, options.to, diagnostics);
    }
    Upgraded current = passage->upgraded;
    if (options.to == RELEASE_CURRENT || go_all_the_way(&gate, &current)) {
        check_result(&gate, &current, lexicons);
    }
    if (is_changed && diagnostics->error_count == errors_before) {
        mark_if_unsettled(&gate);
    }
    return diagnostics->error_count == errors_before;
}
