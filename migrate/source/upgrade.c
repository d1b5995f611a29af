#include "migrate/source/upgrade.h"

#include "migrate/source/early/hops.h"
#include "migrate/source/late/hops.h"
#include "syntax/encoding.h"

static const Hop *const TABLES[] = {EARLY_HOPS, LATE_HOPS};

typedef struct {
    Arena *arena;
    UpgradeOptions options;
    Upgraded *upgraded;
    const void *parse;
    Diagnostics *diagnostics;
    bool has_open_finding;
} Journey;

static bool is_accepted(UpgradeOptions options, const char *code) {
    for (size_t i = 0; i < options.accepted_count; i++) {
        if (text_equal(options.accepted[i], code)) {
            return true;
        }
    }
    return false;
}

static void pass_on(Journey *journey, Diagnostic diagnostic) {
    diagnostic.span = offset_map_back(journey->upgraded->map, diagnostic.span);
    diagnostics_add(journey->diagnostics, diagnostic);
}

// False if no later hop can follow.
static bool take_hop(Journey *journey, const Hop *hop) {
    Arena *arena = journey->arena;
    Upgraded *upgraded = journey->upgraded;
    Edits edits = {.arena = arena};
    Diagnostics said = {.arena = arena};
    Diagnostics findings = {.arena = arena};
    hop->cross(&(Crossing){.arena = arena,
                           .text = upgraded->text,
                           .written_for = journey->options.from,
                           .release = hop->release,
                           .bound_for = journey->options.to,
                           .parse = &journey->parse,
                           .edits = &edits,
                           .diagnostics = &said,
                           .findings = &findings});
    const Edit *misfit = said.error_count > 0 ? NULL : edits_find_misfit(&edits, upgraded->text);
    if (misfit != NULL) {
        diagnose_error(&said, misfit->span, "migrate-edits-clash",
                       "two changes of Quivers %s meet here; rewrite this part by hand",
                       release_text(arena, hop->release));
    }
    VECTOR_EACH (diagnostic, &said.list) {
        pass_on(journey, *diagnostic);
    }
    VECTOR_EACH (finding, &findings.list) {
        bool is_open = !is_accepted(journey->options, finding->code);
        finding->severity = is_open ? SEVERITY_ERROR : SEVERITY_WARNING;
        journey->has_open_finding |= is_open;
        pass_on(journey, *finding);
    }
    if (said.error_count == 0 && edits.list.count > 0) {
        upgraded->text = edits_apply(&edits, upgraded->text, &upgraded->map);
        journey->parse = NULL;
    }
    return said.error_count == 0;
}

bool upgrade_source(Arena *arena, Bytes source, UpgradeOptions options, Upgraded *upgraded,
                    Diagnostics *diagnostics) {
    *upgraded = (Upgraded){.text = source};
    if (!encoding_check(source, diagnostics)) {
        return false;
    }
    Journey journey = {arena, options, upgraded, .diagnostics = diagnostics};
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        journey.parse = NULL;
        for (const Hop *hop = TABLES[i]; hop->cross != NULL; hop++) {
            if (options.from < hop->release && hop->release <= options.to &&
                !take_hop(&journey, hop)) {
                return false;
            }
        }
    }
    return !journey.has_open_finding;
}
