// `migrate`: rewrites source that was written for an older release.

#include "qvrbuild/commands/commands.h"
#include "qvrbuild/migration/migration.h"
#include "qvrbuild/project/choices.h"
#include "qvrbuild/system/file.h"

// Leaves `release` alone if the option is absent.
static bool read_release(const Invocation *invocation, const char *option, Release *release) {
    const char *text = invocation_value(invocation, option);
    if (text != NULL) {
        *release = choose_language(invocation->report, PLACE_COMMAND, text);
    }
    return text == NULL || *release != RELEASE_UNKNOWN;
}

static Texts read_accepted(const Invocation *invocation) {
    Texts codes = {0};
    Texts listed = invocation_list(invocation, "accept");
    VECTOR_EACH (code, &listed) {
        if (**code != '\0') {
            VECTOR_PUSH(invocation->arena, &codes, *code);
        }
    }
    return codes;
}

static bool read_options(const Invocation *invocation, Migration *migration) {
    Release language = chosen_language(invocation);
    migration->from = language;
    migration->to = RELEASE_CURRENT;
    migration->accepted = read_accepted(invocation);
    migration->is_check = invocation_has(invocation, "check");
    migration->is_diff = invocation_has(invocation, "diff");
    migration->is_unchecked = invocation_has(invocation, "unchecked");
    migration->writes =
        !migration->is_check && !migration->is_diff && !invocation_has(invocation, "dry-run");
    migration->output = invocation_value(invocation, "output");
    if (!read_release(invocation, "from", &migration->from) ||
        !read_release(invocation, "to", &migration->to)) {
        return false;
    }
    if (language != RELEASE_UNKNOWN && language != migration->from) {
        invocation_misuse(invocation, "--from and --language name different releases");
    } else if (migration->from > migration->to) {
        invocation_misuse(invocation, "cannot migrate back from %s to %s",
                          release_text(invocation->arena, migration->from),
                          release_text(invocation->arena, migration->to));
    } else if (text_equal(migration->output, "")) {
        invocation_misuse(invocation, "wanted a folder after --output");
    } else if (migration->is_unchecked && !migration->is_diff && migration->output == NULL) {
        invocation_misuse(invocation, "wanted --diff or --output with --unchecked");
    }
    return invocation->report->status == STATUS_SUCCESS;
}

static void run(Invocation *invocation) {
    Migration migration = {.invocation = invocation,
                           .arena = invocation->arena,
                           .report = invocation->report,
                           .owners = {.invocation = invocation, .is_strict = true},
                           .patch = {.arena = invocation->arena}};
    if (!read_options(invocation, &migration) || !migration_gather(&migration)) {
        return;
    }
    file_survive_size_limit();
    VECTOR_EACH (site, &migration.sites) {
        migration_run_site(&migration, *site);
    }
    migration_report(&migration);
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
            {"check", 0, NULL, "write nothing, and fail if anything would change"},
            {"diff", 0, NULL, "write nothing, and print a patch for `git apply`"},
            {"dry-run", 0, NULL, "write nothing, and name what would change"},
            {"output", 0, "DIR", "write the files under DIR, and change none"},
            {"accept", 0, "CODE", "migrate in spite of this finding; may be repeated"},
            {"unchecked", 0, NULL, "with --diff or --output, include files that fail the gate"},
            {0},
        },
    .examples = "qvrbuild migrate                     the project, and its `language`\n"
                "qvrbuild migrate --from 0.10 --diff legacy/\n"
                "qvrbuild migrate --check\n",
    .run = run,
};
