// `migrate`: rewrites source that was written for an older release.
#include "migrate/source/upgrade.h"
#include "qvrbuild/commands/commands.h"
#include "qvrbuild/pipeline.h"
#include "qvrbuild/system/file.h"

static void run(Invocation *invocation) {
    Arena *arena = invocation->arena;
    const char *from = invocation_value(invocation, "from");
    const char *to = invocation_value(invocation, "to");
    const char *output = invocation_value(invocation, "output");
    Texts accepted = invocation_values(invocation, "accept");
    UpgradeOptions options = {from != NULL ? release_read(from) : RELEASE_UNKNOWN,
                              to != NULL ? release_read(to) : RELEASE_CURRENT, accepted.items,
                              accepted.count};
    if (options.from == RELEASE_UNKNOWN || options.to == RELEASE_UNKNOWN || output == NULL) {
        invocation_misuse(invocation, "wanted --from RELEASE and --output DIR");
        return;
    }
    VECTOR_EACH (path, &invocation->operands) {
        Source source;
        Upgraded upgraded;
        Diagnostics diagnostics = {.arena = arena};
        if (source_read(arena, invocation->report, *path, PLACE_COMMAND, &source) &&
            upgrade_source(arena, source.text, options, &upgraded, &diagnostics)) {
            file_replace(arena, path_join(arena, output, path_name(*path)), upgraded.text);
        }
        report_diagnostics(invocation->report, source, &diagnostics);
    }
}

const Command MIGRATE_COMMAND = {
    .name = "migrate",
    .operands = "[PATH...]",
    .most_operands = SIZE_MAX,
    .summary = "rewrite source of an older release, keeping its meaning",
    .options =
        (const Option[]){
            {"from", 0, "RELEASE", "the release that the sources are written for"},
            {"to", 0, "RELEASE", "stop at this release"},
            {"output", 0, "DIR", "write every file under DIR, and change none"},
            {"accept", 0, "CODE", "migrate in spite of this finding; may be repeated"},
            {0},
        },
    .examples = "qvrbuild migrate --from 0.10 --output new/ old.qvr\n",
    .run = run,
};
