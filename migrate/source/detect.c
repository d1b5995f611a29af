// Detection trusts no table of what changed when. It takes the file through the hops from each
// release that it could be for, and compares the results.
#include "migrate/source/detect.h"

#include "base/map.h"
#include "migrate/source/gate.h"
#include "migrate/source/scan.h"

// The file, as written for one release.
typedef struct {
    Release release;
    bool is_upgraded;
    Upgraded upgraded;
    Diagnostics diagnostics;
} Reading;

static Reading read_as(Arena *arena, Bytes source, Release release) {
    Reading reading = {release, .diagnostics = {.arena = arena}};
    UpgradeOptions options = {release, RELEASE_CURRENT, .accepts_all = true, .is_guess = true};
    reading.is_upgraded =
        upgrade_source(arena, source, options, &reading.upgraded, &reading.diagnostics);
    return reading;
}

static const char *key_of(Arena *arena, const Diagnostic *diagnostic) {
    return text_format(arena, "%s %u", diagnostic->code, diagnostic->span.start);
}

static Map keys_of(Arena *arena, const Diagnostics *diagnostics) {
    Map keys = {0};
    VECTOR_EACH (diagnostic, &diagnostics->list) {
        map_put(arena, &keys, key_of(arena, diagnostic), diagnostic);
    }
    return keys;
}

// An error or a finding that only the first has, or NULL.
static const Diagnostic *find_own_fault(Arena *arena, const Reading *first, const Reading *second) {
    Map others = keys_of(arena, &second->diagnostics);
    VECTOR_EACH (diagnostic, &first->diagnostics.list) {
        if (diagnostic->severity == SEVERITY_ERROR &&
            map_get(&others, key_of(arena, diagnostic)) == NULL) {
            return diagnostic;
        }
    }
    VECTOR_EACH (finding, &first->upgraded.findings.list) {
        if (map_get(&others, key_of(arena, finding)) == NULL) {
            return finding;
        }
    }
    return NULL;
}

// The code on the line of a result that holds `span`; of a long line, the part around it.
static const char *excerpt(Arena *arena, Bytes text, Span span) {
    enum { REACH = 80 };
    size_t start = span.start;
    size_t end = span.start;
    while (start > 0 && text.data[start - 1] != '\n' && span.start - start < REACH) {
        start--;
    }
    while (start < span.start && (text.data[start] == ' ' || text.data[start] == '\t')) {
        start++;
    }
    while (end < text.size && strchr("\r\n#", text.data[end]) == NULL && end - span.start < REACH) {
        end++;
    }
    while (end > start && text.data[end - 1] == ' ') {
        end--;
    }
    return text_copy(arena, text.data + start, end - start);
}

// What the two disagree about, or NULL.
static const char *disagreement(Arena *arena, const Reading *older, const Reading *newer,
                                Span *place) {
    const Reading *pair[] = {older, newer};
    for (size_t i = 0; i < COUNT_OF(pair); i++) {
        const Diagnostic *fault = find_own_fault(arena, pair[i], pair[1 - i]);
        if (fault != NULL) {
            *place = fault->span;
            return text_format(arena, "only as source of %s does it get `%s`",
                               release_text(arena, pair[i]->release), fault->code);
        }
    }
    Bytes old_text = older->upgraded.text;
    Bytes new_text = newer->upgraded.text;
    Span in_old = {0};
    Span in_new = {0};
    if (!older->is_upgraded || !scan_texts_differ(arena, old_text, new_text, &in_old)) {
        return NULL;
    }
    scan_texts_differ(arena, new_text, old_text, &in_new);
    Span by_old = offset_map_back(older->upgraded.map, in_old);
    Span by_new = offset_map_back(newer->upgraded.map, in_new);
    *place = by_new.start < by_old.start ? by_new : by_old;
    return text_format(arena, "as source of %s it is today's `%s`, and as source of %s `%s`",
                       release_text(arena, older->release), excerpt(arena, old_text, in_old),
                       release_text(arena, newer->release), excerpt(arena, new_text, in_new));
}

// The name of a range's end: 0.23, and not 0.23.999.
static Release last_named(ReleaseRange range) {
    Release last = release_minor(range.newest);
    for (Release next = upgrade_next_change(last); next <= range.newest;) {
        last = next;
        next = upgrade_next_change(last);
    }
    return last;
}

static size_t line_of(Arena *arena, Bytes source, Span span) {
    LineTable lines = line_table_build(arena, source);
    return line_table_find(&lines, span.start).line;
}

static void report_mixture(Arena *arena, Bytes source, Signs signs, Diagnostics *diagnostics) {
    diagnose_error(diagnostics, signs.of_newest.span, "release-mixed",
                   "this file fits no one release: %s here ended with Quivers %s, and %s on line "
                   "%zu came with %s; if it is half migrated, finish it by hand or restore it",
                   signs.of_newest.noun, release_text(arena, release_minor(signs.range.newest)),
                   signs.of_oldest.noun, line_of(arena, source, signs.of_oldest.span),
                   release_text(arena, signs.range.oldest));
}

static void add_new_warnings(Arena *arena, const Reading *reading, Map *said,
                             Diagnostics *warnings) {
    VECTOR_EACH (warning, &reading->diagnostics.list) {
        const char *key = key_of(arena, warning);
        if (map_get(said, key) == NULL) {
            map_put(arena, said, key, key);
            diagnose_warning(warnings, warning->span, warning->code, "%s", warning->message);
        }
    }
}

Release detect_release(Arena *arena, Bytes source, Signs signs, Diagnostics *diagnostics) {
    ReleaseRange range = signs.range;
    if (range.oldest > range.newest) {
        report_mixture(arena, source, signs, diagnostics);
        return RELEASE_UNKNOWN;
    }
    if (range.newest >= RELEASE_CURRENT) {
        return RELEASE_CURRENT;
    }
    Reading newest = read_as(arena, source, last_named(range));
    Map said = keys_of(arena, &newest.diagnostics);
    Diagnostics warnings = {.arena = arena};
    const char *difference = NULL;
    Span place = {0};
    Release agreed_from = range.oldest;
    for (Release release = range.oldest; upgrade_next_change(release) <= newest.release;
         release = upgrade_next_change(release)) {
        Arena scratch = {0};
        Reading older = read_as(&scratch, source, release);
        const char *found = disagreement(&scratch, &older, &newest, &place);
        if (found != NULL) {
            difference = text_keep(arena, found);
            agreed_from = upgrade_next_change(release);
        }
        add_new_warnings(arena, &older, &said, &warnings);
        arena_free(&scratch);
    }
    if (difference != NULL) {
        diagnose_error(diagnostics, place, "release-ambiguous",
                       "this file could be for Quivers %s to %s, and this part changed in %s: %s; "
                       "name its release with `language` or --language",
                       release_text(arena, range.oldest), release_text(arena, newest.release),
                       release_text(arena, agreed_from), difference);
        return RELEASE_UNKNOWN;
    }
    VECTOR_EACH (warning, &warnings.list) {
        diagnostics_add(diagnostics, *warning);
    }
    return newest.release;
}

bool detect_confirm(Arena *arena, Bytes source, Signs signs, Release release,
                    Diagnostics *diagnostics) {
    if (signs.range.oldest > signs.range.newest) {
        report_mixture(arena, source, signs, diagnostics);
    } else if (!release_is_in(release, signs.range)) {
        bool is_later = release < signs.range.oldest;
        Witness witness = is_later ? signs.of_oldest : signs.of_newest;
        diagnose_error(
            diagnostics, witness.span, "release-mismatch",
            "this file is said to be for Quivers %s, but %s %s with %s",
            release_text(arena, release), witness.noun, is_later ? "came" : "ended",
            release_text(arena, is_later ? signs.range.oldest : release_minor(signs.range.newest)));
    }
    return release_is_in(release, signs.range);
}

void detect_suggest_older(Arena *arena, Bytes source, LexiconFiles lexicons, Signs signs,
                          Diagnostics *diagnostics) {
    Release oldest = signs.range.oldest > RELEASE_INDENTED ? signs.range.oldest : RELEASE_INDENTED;
    Reading reading = read_as(arena, source, oldest);
    Passage passage;
    Span place = {0};
    if (reading.is_upgraded && scan_texts_differ(arena, source, reading.upgraded.text, &place) &&
        gate_pass(arena, source, lexicons,
                  (UpgradeOptions){oldest, RELEASE_CURRENT, .accepts_all = true}, &passage,
                  &reading.diagnostics) &&
        passage.module != NULL) {
        diagnose_warning(diagnostics, place, "release-may-be-older",
                         "this file would be valid as source of Quivers %s; if it was written for "
                         "an older release, name that with `language` or --language",
                         release_text(arena, oldest));
    }
}

void detect_explain(Arena *arena, Signs signs, Release release, Diagnostics *diagnostics) {
    diagnose_warning(diagnostics, signs.of_newest.span, "release-detected",
                     "this file is read as source of Quivers %s, since %s ended with that release; "
                     "name its release with `language` or --language",
                     release_text(arena, release), signs.of_newest.noun);
}
