#include "qvrbuild/comparison/side.h"

#include <string.h>

#include "qvrbuild/git/revision.h"
#include "qvrbuild/migration/journal.h"
#include "qvrbuild/source.h"
#include "qvrbuild/system/file.h"

// Up to this many, a partial clone may as well fetch the sources one by one.
enum { FEW_FILES = 16 };

typedef struct {
    Arena *arena;
    Report *report;
    SidesRequest request;
    Sides *sides;
    const char *current; // resolved
    bool old_has_warnings;
} Opener;

#define NOTE(opener, ...)                                                                          \
    VECTOR_PUSH((opener)->arena, &(opener)->sides->notes, text_format((opener)->arena, __VA_ARGS__))

static bool find_revisions(Opener *opener) {
    Sides *sides = opener->sides;
    SidesRequest request = opener->request;
    Revision old;
    Revision new = {.name = "the working tree"};
    if (!revision_find(sides->git, request.old, &old) ||
        (request.new != NULL && !revision_find(sides->git, request.new, &new))) {
        return false;
    }
    size_t bases = 1;
    if (request.from_merge_base && !revision_merge_base(sides->git, old, new, &old, &bases)) {
        return false;
    }
    if (bases > 1) {
        NOTE(opener, "`%s` and `%s` have %zu merge bases, of which `%s` is taken", request.old,
             request.new, bases, old.name);
    }
    if (request.new == NULL && !sides->git->has_work_tree) {
        report_error(opener->report, STATUS_USAGE, PLACE_COMMAND, "no-working-tree",
                     "there is no working tree here; name two revisions, as in `qvrbuild diff %s "
                     "HEAD`",
                     shell_word(opener->arena, request.old));
        return false;
    }
    sides->old = (Side){.label = old.name, .commit = old.commit};
    sides->new = (Side){.label = new.name, .commit = new.commit};
    return true;
}

static void place_project(const Opener *opener, Side *side, const char *folder) {
    Arena *arena = opener->arena;
    const char *top = opener->sides->git->top;
    side->snapshot->folder = folder;
    side->snapshot->root =
        path_relative(arena, path_tidy(arena, path_join(arena, top, folder)), opener->current);
}

static void give_files(const Opener *opener, Side *side, Listing files, const char *folder) {
    Git *git = opener->sides->git;
    bool has_working_tree = opener->request.new == NULL;
    side->snapshot = ARENA_MAKE(opener->arena, Snapshot, git, listing_with_submodules(git, files),
                                opener->current,
                                .is_working_tree = has_working_tree && side == &opener->sides->new,
                                .takes_ignored = has_working_tree);
    side->view = snapshot_view(side->snapshot);
    place_project(opener, side, folder);
}

static const char *project_file_of(Arena *arena, const Side *side) {
    return path_join(arena, side->snapshot->root, PROJECT_FILE);
}

static bool has_project(const Opener *opener, const Side *side) {
    return view_kind(&side->view, project_file_of(opener->arena, side)) != FILE_ABSENT;
}

// With no project on disk, it is the nearest that either side has.
static void seek_upward(const Opener *opener) {
    Sides *sides = opener->sides;
    while (!has_project(opener, &sides->old) && !has_project(opener, &sides->new) &&
           sides->new.snapshot->folder[0] != '\0') {
        const char *parent = path_folder(opener->arena, sides->new.snapshot->folder);
        place_project(opener, &sides->old, parent);
        place_project(opener, &sides->new, parent);
    }
}

// The project has moved if the side has just one project.yaml that the other lacks, or else just
// one such with the very text of the other's.
static void seek_moved(Opener *opener, Side *side, const Side *other) {
    Arena *arena = opener->arena;
    const Listing *others = &other->snapshot->files;
    const ListedFile *model =
        listing_find(others, path_join(arena, other->snapshot->folder, PROJECT_FILE));
    Texts any = {0};
    Texts alike = {0};
    VECTOR_EACH (file, &side->snapshot->files) {
        if (text_equal(path_name(file->path), PROJECT_FILE) &&
            listing_find(others, file->path) == NULL) {
            VECTOR_PUSH(arena, &any, file->path);
            if (model != NULL && text_equal(model->id, file->id)) {
                VECTOR_PUSH(arena, &alike, file->path);
            }
        }
    }
    if (any.count == 1 || alike.count == 1) {
        const char *path = any.count == 1 ? any.items[0] : alike.items[0];
        place_project(opener, side, path_folder(arena, path));
        NOTE(opener, "in `%s` the project is `%s`", side->label, path);
    }
}

// The old side's warnings are of no use now, and its faults are shown under the revision's name.
static const Project *read_project(const Opener *opener, const Side *side, Report *report) {
    static const Option LANGUAGE = {.name = "language"};
    Arena *arena = opener->arena;
    bool is_old = side == &opener->sides->old;
    Release language = is_old ? opener->request.old_language : opener->request.new_language;
    Invocation invocation = {.arena = arena, .report = report};
    if (language != RELEASE_UNKNOWN) {
        VECTOR_PUSH(arena, &invocation.options,
                    (GivenOption){&LANGUAGE, release_text(arena, language)});
    }
    Source file;
    if (!source_read_in(&side->view, arena, report, project_file_of(arena, side), PLACE_COMMAND,
                        &file)) {
        return NULL;
    }
    if (is_old && report == opener->report) {
        file.path = text_format(arena, "%s:%s", side->label, file.path);
    }
    return project_read_in(&side->view, &invocation, side->snapshot->root, file);
}

static void read_old_quietly(Opener *opener) {
    Report quiet = {.format = FORMAT_JSON};
    opener->sides->old.project = read_project(opener, &opener->sides->old, &quiet);
    opener->old_has_warnings = quiet.warning_count > 0;
    report_discard(&quiet);
}

static bool is_regular(const Side *side, const char *path) {
    const ListedFile *file = listing_find(&side->snapshot->files, path);
    return file != NULL && file->kind == FILE_REGULAR;
}

// Most commits only edit files. Reading the project again would then give the same one, and in a
// large project take longer than compiling what has changed.
static bool is_same_project(const Opener *opener) {
    const Sides *sides = opener->sides;
    Snapshot *old = sides->old.snapshot;
    Snapshot *new = sides->new.snapshot;
    const char *file = project_file_of(opener->arena, &sides->new);
    bool is_same = opener->request.old_language == opener->request.new_language &&
                   text_equal(old->root, new->root) && !opener->old_has_warnings &&
                   old->closed.count == 0 &&
                   !file_exists(path_join(opener->arena, new->root, JOURNAL_FILE));
    VECTOR_EACH (path, &sides->differences) {
        is_same = is_same && is_regular(&sides->old, *path) && is_regular(&sides->new, *path);
    }
    return is_same && snapshots_agree(old, file, new, file);
}

static bool settle_project(Opener *opener, Side *side) {
    if (side->project == NULL && !has_project(opener, side)) {
        side->project = ARENA_MAKE(opener->arena, Project, .root = side->snapshot->root,
                                   .out = path_join(opener->arena, side->snapshot->root, "."));
        if (side->commit == NULL && !side->snapshot->is_working_tree) {
            NOTE(opener, "`%s` lies before the first commit, and so has no modules", side->label);
        } else {
            NOTE(opener, "`%s` has no " PROJECT_FILE ", and so no modules", side->label);
        }
    }
    if (side->project == NULL && side == &opener->sides->old) {
        read_old_quietly(opener);
    } else if (side->project == NULL && is_same_project(opener)) {
        side->project = opener->sides->old.project;
    }
    if (side->project == NULL && !git_has_failed(opener->sides->git)) {
        side->project = read_project(opener, side, opener->report);
    }
    if (side->project != NULL) {
        side->project_lines = line_table_build(opener->arena, side->project->file.text);
    }
    return side->project != NULL;
}

// The output folder from the top, unless it is the project's own.
static const char *outputs_of(const Opener *opener, const Side *side) {
    const char *out = side->project != NULL ? side_own_path(side, side->project->out) : ".";
    return path_is_inside(out) ? path_join(opener->arena, side->snapshot->folder, out) : NULL;
}

// A submodule whose files are not to be had may be passed over only if it has not changed.
static void review_submodules(Opener *opener, const Side *side, const Side *other) {
    Arena *arena = opener->arena;
    Git *git = opener->sides->git;
    VECTOR_EACH (closed, &side->snapshot->closed) {
        const ListedFile *twin = listing_find(&other->snapshot->files, (*closed)->path);
        const char *absolute = path_join(arena, git->top, (*closed)->path);
        const char *shown = path_relative(arena, absolute, opener->current);
        if (twin != NULL && text_equal(twin->id, (*closed)->id)) {
            if (side == &opener->sides->new) {
                NOTE(opener, "the submodule `%s` has not changed, and its files are not here",
                     shown);
            }
        } else if (!git_has_failed(git)) {
            report_error(opener->report, STATUS_USAGE, PLACE_COMMAND, "submodule-missing",
                         "the submodule `%s` has changed, and is not here as `%s` has it; `%s` "
                         "brings it",
                         shown, side->label,
                         git_submodule(git, (*closed)->path) == NULL
                             ? "git submodule update --init --recursive"
                             : text_format(arena, "git -C %s fetch origin %s",
                                           shell_word(arena, shown), (*closed)->id));
        }
    }
}

// `cat-file` would ask the remote for each blob in turn. A diff of their lines asks once for all.
static void prefetch_sources(const Opener *opener, const char *newest) {
    Arena *arena = opener->arena;
    const Sides *sides = opener->sides;
    const char *const *promisors = GIT_ARGUMENTS(
        "config", "--get-regexp", "^(remote\\..*\\.promisor|extensions\\.partialclone)$");
    if (sides->differences.count > FEW_FILES && sides->old.commit != NULL && newest != NULL &&
        git_try(sides->git, arena, promisors).status == 0) {
        git_try(sides->git, arena,
                GIT_ARGUMENTS("diff-tree", "-r", "--shortstat", sides->old.commit, newest, "--",
                              "*.qvr"));
    }
}

static void list_files(Opener *opener, const char *folder) {
    Sides *sides = opener->sides;
    Git *git = sides->git;
    bool has_working_tree = opener->request.new == NULL;
    GitJob status = has_working_tree ? listing_start_status(git) : (GitJob){0};
    const char *newest = has_working_tree ? revision_commit(git, "HEAD") : sides->new.commit;
    Listing files = listing_of_commit(git, sides->old.commit);
    give_files(opener, &sides->old, files, folder);
    // Read now, for its output folder, which if untracked may hold more files than all the rest.
    read_old_quietly(opener);
    files = listing_advance(git, files, sides->old.commit, newest);
    if (has_working_tree) {
        files = listing_of_working_tree(git, status, files, outputs_of(opener, &sides->old));
    }
    give_files(opener, &sides->new, files, folder);
    sides->differences = listing_differences(opener->arena, &sides->old.snapshot->files,
                                             &sides->new.snapshot->files);
    prefetch_sources(opener, newest);
}

static bool find_projects(Opener *opener) {
    Sides *sides = opener->sides;
    bool old_has_one = has_project(opener, &sides->old);
    bool new_has_one = has_project(opener, &sides->new);
    if (old_has_one != new_has_one) {
        seek_moved(opener, old_has_one ? &sides->new : &sides->old,
                   old_has_one ? &sides->old : &sides->new);
    } else if (!old_has_one && !git_has_failed(sides->git)) {
        report_error(opener->report, STATUS_USAGE, PLACE_FILE(PROJECT_FILE), "project-missing",
                     "neither `%s` nor `%s` has a " PROJECT_FILE
                     " for this folder; `qvrbuild init` makes one",
                     sides->old.label, sides->new.label);
    }
    return !git_has_failed(sides->git) && settle_project(opener, &sides->old) &&
           settle_project(opener, &sides->new);
}

bool sides_open(Arena *arena, Report *report, SidesRequest request, Sides *sides) {
    const char *root = project_find_root(arena);
    const char *start = root != NULL ? root : "";
    Opener opener = {arena, report, request, sides, .current = path_resolve(arena, "")};
    sides->git = git_open(arena, report, start);
    if (sides->git == NULL || !find_revisions(&opener)) {
        return false;
    }
    list_files(&opener, path_relative(arena, path_resolve(arena, start), sides->git->top));
    if (root == NULL) {
        seek_upward(&opener);
    }
    if (!find_projects(&opener)) {
        return false;
    }
    review_submodules(&opener, &sides->old, &sides->new);
    review_submodules(&opener, &sides->new, &sides->old);
    return !git_has_failed(sides->git);
}

const char *side_own_path(const Side *side, const char *path) {
    size_t size = strlen(side->project->root);
    return size > 0 && path[0] != '/' ? path + size + 1 : path;
}

const char *sides_path_from_top(Arena *arena, const Sides *sides, const char *path) {
    return sides->git == NULL
               ? path
               : path_relative(arena, path_absolute_plain(arena, path), sides->git->top);
}
