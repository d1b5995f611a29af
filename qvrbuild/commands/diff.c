// `diff`: what changed between two revisions or two files, and whom that breaks. It writes nothing,
// neither to the cache nor to the repository.
#include <string.h>

#include "base/limits.h"
#include "qvrbuild/commands/commands.h"
#include "qvrbuild/comparison/comparison.h"
#include "qvrbuild/project/choices.h"
#include "qvrbuild/project/owner.h"
#include "qvrbuild/source.h"

static bool choose_gate(const Invocation *invocation, Gate *gate) {
    const char *word = invocation_value(invocation, "fail-on");
    *gate = (Gate){.is_open = text_equal(word, "never"), .least = IMPACT_BREAKING};
    while (word != NULL && !gate->is_open && !text_equal(word, impact_name(gate->least))) {
        if (gate->least == IMPACT_NONE) {
            invocation_misuse(invocation,
                              "wanted `breaking`, `refit`, `compatible`, `none` or `never` after "
                              "--fail-on, found `%s`",
                              word);
            return false;
        }
        gate->least--;
    }
    return true;
}

// `language` may be RELEASE_UNKNOWN, which leaves it to the file's project.
static bool read_file(const Invocation *invocation, const char *path, Release language,
                      const ModuleSettings *settings, Side *side, Edition *edition) {
    Arena *arena = invocation->arena;
    Source source;
    if (!source_read(arena, invocation->report, path, PLACE_COMMAND, &source)) {
        return false;
    }
    *side = (Side){path, .view = DISK, .project = ARENA_MAKE(arena, Project, .root = "")};
    language = language != RELEASE_UNKNOWN ? language : language_of_file(invocation, source);
    *edition = (Edition){ARENA_MAKE(arena, ProjectModule, module_name_of(arena, path), path,
                                    .settings = settings, .language = language),
                         .text = source.text};
    return true;
}

static bool compare_files(const Invocation *invocation, Release from, Comparison *comparison) {
    const char *const *paths = invocation->operands.items;
    ModuleSettings *settings = ARENA_MAKE(invocation->arena, ModuleSettings,
                                          .entry = invocation_value(invocation, "entry"));
    Sides *sides = &comparison->sides;
    Edition old, new;
    if (!choose_targets(invocation, "target", &settings->targets) ||
        !read_file(invocation, paths[0], from, settings, &sides->old, &old) ||
        !read_file(invocation, paths[1], RELEASE_UNKNOWN, settings, &sides->new, &new)) {
        return false;
    }
    comparison_add(comparison, old, new);
    return true;
}

// As for `git diff`: an end of a range that is left out is HEAD.
static SidesRequest read_revisions(const Invocation *invocation) {
    const char *first = invocation->operands.items[0];
    if (invocation->operands.count == 2) {
        return (SidesRequest){.old = first, .new = invocation->operands.items[1]};
    }
    const char *dots = strstr(first, "..");
    if (dots == NULL) {
        return (SidesRequest){.old = first};
    }
    bool has_three = dots[2] == '.';
    const char *rest = dots + strlen("..") + has_three;
    return (SidesRequest){dots > first ? text_copy(invocation->arena, first, (size_t)(dots - first))
                                       : "HEAD",
                          rest[0] != '\0' ? rest : "HEAD", .from_merge_base = has_three};
}

static Edition read_edition(Arena *arena, const Side *side, const ProjectModule *module) {
    Edition edition = {.module = module};
    if (module != NULL) {
        edition.error = side->view.read(side->view.context, arena, module->path, LIMIT_SOURCE_BYTES,
                                        &edition.text);
    }
    return edition;
}

static void note_unversioned(Arena *arena, Sides *sides) {
    const char *path = sides->new.snapshot->unversioned;
    path = path != NULL ? path : sides->old.snapshot->unversioned;
    if (path != NULL) {
        VECTOR_PUSH(arena, &sides->notes,
                    text_format(arena,
                                "git has no history of `%s`, so a change to it is not seen: such "
                                "files are read from the disk for both sides",
                                path));
    }
}

static bool compare_revisions(const Invocation *invocation, Release from, Comparison *comparison) {
    Arena *arena = invocation->arena;
    Sides *sides = &comparison->sides;
    SidesRequest request = read_revisions(invocation);
    request.old_language = from;
    request.new_language = chosen_language(invocation);
    if (!sides_open(arena, invocation->report, request, sides)) {
        return false;
    }
    Pairs all = pairs_match(arena, sides);
    Pairs changed = pairs_changed(arena, sides, all);
    comparison->unchanged = all.count - changed.count;
    VECTOR_EACH (pair, &changed) {
        Arena scratch = {0};
        // A module that is gone need not be read, which in a partial clone would fetch it.
        Edition old = pair->new != NULL ? read_edition(&scratch, &sides->old, pair->old)
                                        : (Edition){.module = pair->old};
        Edition new = read_edition(&scratch, &sides->new, pair->new);
        if (!git_has_failed(sides->git)) {
            comparison_add(comparison, old, new);
        }
        arena_free(&scratch);
    }
    note_unversioned(arena, sides);
    return !git_has_failed(sides->git);
}

static bool is_file(const char *operand) {
    FileKind kind = view_kind(&DISK, operand);
    return kind != FILE_ABSENT && kind != FILE_FOLDER;
}

static bool compare(const Invocation *invocation, Comparison *comparison) {
    Release from = chosen_old_language(invocation);
    if (invocation->report->status == STATUS_USAGE || !choose_gate(invocation, &comparison->gate)) {
        return false;
    }
    size_t files = 0;
    size_t sources = 0;
    VECTOR_EACH (operand, &invocation->operands) {
        files += is_file(*operand);
        sources += text_ends_with(*operand, ".qvr");
    }
    if (files == 2 || sources == 2) {
        return compare_files(invocation, from, comparison);
    }
    if (files > 0 && sources > 0) {
        invocation_misuse(invocation, "wanted two files, or else only revisions");
    } else if (invocation_has(invocation, "entry") || invocation_has(invocation, "target")) {
        invocation_misuse(invocation,
                          "wanted two files with --entry or --target; a project names its own");
    } else {
        return compare_revisions(invocation, from, comparison);
    }
    return false;
}

static void run(Invocation *invocation) {
    Report *report = invocation->report;
    const char *format = invocation_value(invocation, "format");
    if (format != NULL && !text_among(format, "text json markdown " CI_FORMATS)) {
        invocation_misuse(invocation,
                          "wanted `text`, `json`, `markdown`, `github`, `sarif` or `junit` after "
                          "--format, found `%s`",
                          format);
        return;
    }
    Comparison comparison = {.arena = invocation->arena, .report = report};
    bool is_complete = compare(invocation, &comparison);
    if (comparison.sides.git != NULL) {
        git_close(comparison.sides.git);
    }
    if (!is_complete) {
        return;
    }
    comparison_conclude(&comparison);
    if (text_equal(format, "markdown")) {
        comparison_print_markdown(&comparison);
    } else if (text_equal(format, "json")) {
        comparison_set_json(&comparison);
    } else {
        comparison_print_text(&comparison);
    }
    comparison_record(&comparison);
}

const Command DIFF_COMMAND = {
    .name = "diff",
    .operands = "REV [REV] | A..B | A...B | OLD.qvr NEW.qvr",
    .least_operands = 1,
    .most_operands = 2,
    .summary = "say what changed in the models, and whom that breaks",
    .options =
        (const Option[]){
            {"fail-on", 0, "IMPACT", "breaking (the default), refit, compatible, none or never"},
            {"format", 0, "FORMAT",
             "text, json, markdown (for a pull request), github, sarif or junit"},
            {"from", 0, "RELEASE", "the Quivers release of the old side alone"},
            {"entry", 0, "NAME", "for two files: the program, if not the exported one"},
            {"target", 0, "TARGET", "for two files: one that must go on building; may be repeated"},
            {0},
        },
    .examples = "qvrbuild diff HEAD~1                 from that commit to the working tree\n"
                "qvrbuild diff v1.0 v2.0 --fail-on refit\n"
                "qvrbuild diff origin/main...HEAD --format github\n"
                "qvrbuild diff old.qvr new.qvr\n",
    .run = run,
};
