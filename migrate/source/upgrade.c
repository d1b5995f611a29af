#include "migrate/source/upgrade.h"

#include "migrate/source/early/hops.h"
#include "migrate/source/late/hops.h"
#include "syntax/encoding.h"

static const Hop *const TABLES[] = {EARLY_HOPS, LATE_HOPS};

// Releases that need no hop of their own, but by which later hops tell what a file meant.
static const Release WATERSHEDS[] = {RELEASE(2, 0),  RELEASE(3, 0),  RELEASE(4, 0),  RELEASE(5, 0),
                                     RELEASE(11, 0), RELEASE(14, 0), RELEASE(18, 0), RELEASE(19, 0),
                                     RELEASE(24, 0), RELEASE(48, 0)};

typedef struct {
    Arena *arena;
    UpgradeOptions options;
    Upgraded *upgraded;
    Arena scratch; // for the parse, which is many times the size of the text
    const void *parse;
    Diagnostics *diagnostics;
} Journey;

static bool is_accepted(UpgradeOptions options, const char *code) {
    for (size_t i = 0; i < options.accepted_count; i++) {
        if (text_equal(options.accepted[i], code)) {
            return true;
        }
    }
    return options.accepts_all;
}

void upgrade_report_finding(UpgradeOptions options, Diagnostic finding, Diagnostics *diagnostics) {
    finding.severity = is_accepted(options, finding.code) ? SEVERITY_WARNING : SEVERITY_ERROR;
    if (finding.severity == SEVERITY_ERROR) {
        finding.message =
            text_format(diagnostics->arena, "%s; to take the change, migrate with --accept %s",
                        finding.message, finding.code);
    }
    diagnostics_add(diagnostics, finding);
}

static void forget_parse(Journey *journey) {
    journey->parse = NULL;
    arena_free(&journey->scratch);
}

// Makes what a hop said outlast its parse, and point into the source.
static Diagnostic carried_back(const Journey *journey, Diagnostic diagnostic) {
    diagnostic.span = offset_map_back(journey->upgraded->map, diagnostic.span);
    diagnostic.message = text_keep(journey->arena, diagnostic.message);
    return diagnostic;
}

// False if no later hop can follow.
static bool take_hop(Journey *journey, const Hop *hop) {
    Arena *arena = journey->arena;
    Upgraded *upgraded = journey->upgraded;
    Edits edits = {.arena = arena};
    Diagnostics said = {.arena = &journey->scratch};
    Diagnostics findings = {.arena = &journey->scratch};
    hop->cross(&(Crossing){.arena = &journey->scratch,
                           .text = upgraded->text,
                           .written_for = journey->options.from,
                           .is_guess = journey->options.is_guess,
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
        diagnostics_add(journey->diagnostics, carried_back(journey, *diagnostic));
    }
    VECTOR_EACH (finding, &findings.list) {
        *finding = carried_back(journey, *finding);
        diagnostics_add(&upgraded->findings, *finding);
        upgrade_report_finding(journey->options, *finding, journey->diagnostics);
    }
    if (said.error_count == 0 && edits.list.count > 0) {
        upgraded->text = edits_apply(&edits, upgraded->text, &upgraded->map);
        upgraded->keeps_meaning |= hop->changes_meaning;
        forget_parse(journey);
    }
    return said.error_count == 0;
}

bool upgrade_source(Arena *arena, Bytes source, UpgradeOptions options, Upgraded *upgraded,
                    Diagnostics *diagnostics) {
    *upgraded = (Upgraded){.text = source, .findings = {.arena = arena}};
    size_t errors_before = diagnostics->error_count;
    if (!encoding_check(source, diagnostics)) {
        return false;
    }
    Journey journey = {arena, options, upgraded, .diagnostics = diagnostics};
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        for (const Hop *hop = TABLES[i]; hop->cross != NULL; hop++) {
            if (options.from < hop->release && hop->release <= options.to &&
                !take_hop(&journey, hop)) {
                forget_parse(&journey);
                return false;
            }
        }
        forget_parse(&journey);
    }
    upgraded->is_complete = true;
    return diagnostics->error_count == errors_before;
}

Release upgrade_next_change(Release release) {
    Release next = UINT32_MAX;
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        for (const Hop *hop = TABLES[i]; hop->cross != NULL; hop++) {
            next = release < hop->release && hop->release < next ? hop->release : next;
        }
    }
    for (size_t i = 0; i < COUNT_OF(WATERSHEDS); i++) {
        next = release < WATERSHEDS[i] && WATERSHEDS[i] < next ? WATERSHEDS[i] : next;
    }
    return next;
}
