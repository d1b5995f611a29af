// Source of any release, through detection, the hops and the gate. The first section may give the
// release that it is for, and after a space the one to stop at.
#include <string.h>

#include "migrate/source/detect.h"
#include "migrate/source/gate.h"
#include "qvrbuild/migration/patch.h"
#include "qvrbuild/pipeline.h"
#include "syntax/encoding.h"
#include "tests/fuzz/harness.h"

static UpgradeOptions read_options(Arena *arena, Bytes section) {
    char *from = text_copy(arena, section.data, section.size);
    char *space = strchr(from, ' ');
    Release to = RELEASE_UNKNOWN;
    if (space != NULL) {
        *space = '\0';
        to = release_read(space + 1);
    }
    UpgradeOptions options = {release_read(from), to, .accepts_all = true};
    options.from = options.from > RELEASE_CURRENT ? RELEASE_CURRENT : options.from;
    options.to = to == RELEASE_UNKNOWN || to > RELEASE_CURRENT ? RELEASE_CURRENT : to;
    return options;
}

// As every command but `migrate` does.
static Release read_in_place(Arena *arena, Bytes source) {
    Compilation work = {.source = source};
    Diagnostics diagnostics = {.arena = arena};
    bool is_valid = pipeline_run(arena, &work, STAGE_QIEC, &diagnostics);
    expect_placed(source, &diagnostics);
    EXPECT(is_valid || diagnostics.error_count > 0);
    return work.language;
}

static void expect_settled(Arena *arena, Bytes migrated, UpgradeOptions options) {
    Diagnostics found = {.arena = arena};
    if (release_is_in(options.from, signs_read(arena, migrated).range)) {
        Upgraded again;
        upgrade_source(arena, migrated, options, &again, &found);
        EXPECT(bytes_equal(again.text, migrated));
    }
    found = (Diagnostics){.arena = arena};
    options.from = options.to;
    Passage second;
    EXPECT_ABOUT(gate_pass(arena, migrated, (LexiconFiles){0}, options, &second, &found),
                 found.list.items[found.list.count - 1].message);
    EXPECT(bytes_equal(second.upgraded.text, migrated));
}

void fuzz(Arena *arena, Bytes input) {
    Sections sections = sections_of(arena, input);
    Bytes source = sections.items[sections.count - 1];
    UpgradeOptions options = read_options(arena, sections.items[0]);
    if (options.from == RELEASE_UNKNOWN) {
        options.from = read_in_place(arena, source);
    }
    Diagnostics diagnostics = {.arena = arena};
    if (options.from == RELEASE_UNKNOWN || !encoding_check(source, &diagnostics)) {
        return;
    }
    options.to = options.to < options.from ? options.from : options.to;
    Passage passage = {0};
    bool has_passed =
        detect_confirm(arena, source, signs_read(arena, source), options.from, &diagnostics) &&
        gate_pass(arena, source, (LexiconFiles){0}, options, &passage, &diagnostics);
    expect_placed(source, &diagnostics);
    EXPECT(has_passed == (diagnostics.error_count == 0));
    Upgraded result = passage.upgraded;
    if (result.is_complete && !bytes_equal(result.text, source)) {
        patch_add(&(Buffer){.arena = arena}, "old.qvr", source, result.text, result.map);
        if (has_passed) {
            expect_settled(arena, result.text, options);
        }
    }
}
