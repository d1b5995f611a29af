#include "qvrbuild/git/revision.h"

#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "qvrbuild/texts.h"

enum { SHORT_ID_SIZE = 12 };

static GitObject look_up(Git *git, const char *name) {
    return git_object(git, git->arena, name, LIMIT_SOURCE_BYTES);
}

// A tag is peeled by its id, since after a name such as `:/fix` the suffix would be more text.
static GitObject peeled(Git *git, GitObject object) {
    return text_equal(object.type, "tag")
               ? look_up(git, text_format(git->arena, "%s^{}", object.id))
               : object;
}

const char *revision_commit(Git *git, const char *name) {
    GitObject object = peeled(git, look_up(git, name));
    return text_equal(object.type, "commit") ? object.id : NULL;
}

// `HEAD~2` for `HEAD~3`, and `HEAD` for `HEAD^`; NULL if the name asks for no first parent.
static const char *child_of(Arena *arena, const char *name) {
    size_t size = strlen(name);
    while (size > 0 && strchr("0123456789", name[size - 1]) != NULL) {
        size--;
    }
    unsigned long steps = name[size] == '\0' ? 1 : strtoul(name + size, NULL, 10);
    bool goes_back = size > 1 && (name[size - 1] == '~' || (name[size - 1] == '^' && steps == 1));
    return goes_back && steps > 0 ? text_format(arena, "%.*s~%lu", (int)size - 1, name, steps - 1)
                                  : NULL;
}

// The commit's own text is asked, because at the edge of a shallow clone git hides its parents.
static bool is_before_first_commit(Git *git, const char *name) {
    if (text_among(name, "HEAD @")) {
        return git_try(git, git->arena, GIT_ARGUMENTS("symbolic-ref", "-q", "HEAD")).status == 0;
    }
    const char *child = child_of(git->arena, name);
    GitObject commit = child != NULL ? look_up(git, child) : (GitObject){.status = OBJECT_MISSING};
    const char *after_tree = commit.status == OBJECT_FOUND && text_equal(commit.type, "commit")
                                 ? strchr(commit.contents.data, '\n')
                                 : NULL;
    return after_tree != NULL && !text_starts_with(after_tree + 1, "parent ");
}

// What to do about a branch that this clone lacks; NULL if it names none of a remote.
static const char *remedy_by_remote(Git *git, const char *name, const char *start) {
    Arena *arena = git->arena;
    Texts remotes = texts_of_lines(arena, git_try(git, arena, GIT_ARGUMENTS("remote")).output.data);
    VECTOR_EACH (remote, &remotes) {
        const char *prefix = text_format(arena, "%s/", *remote);
        if (revision_commit(git, text_format(arena, "%s%s", prefix, start)) != NULL) {
            return text_format(arena, "did you mean `%s%s`?", prefix, name);
        }
        if (text_starts_with(start, prefix)) {
            const char *branches =
                text_format(arena, "refs/heads/%s:refs/remotes/%s", start + strlen(prefix), start);
            return text_format(arena, "`git fetch %s%s %s` brings that branch",
                               git->is_shallow ? "--unshallow " : "", shell_word(arena, *remote),
                               shell_word(arena, branches));
        }
    }
    return NULL;
}

static void report_unknown(Git *git, const char *name) {
    Arena *arena = git->arena;
    const char *start = text_copy(arena, name, strcspn(name, "~^"));
    bool is_known = revision_commit(git, start) != NULL;
    const char *remedy = is_known ? NULL : remedy_by_remote(git, name, start);
    if (git->is_shallow) {
        report_error(git->report, STATUS_USAGE, PLACE_COMMAND, "shallow-clone",
                     "`%s` is not in this clone, which is shallow; %s", name,
                     remedy != NULL ? remedy : "`git fetch --unshallow --tags` brings the history");
        return;
    }
    if (is_known) {
        remedy = text_format(arena, "`git log --oneline %s%s` shows how far its history goes",
                             start[0] == '-' ? "--end-of-options " : "", shell_word(arena, start));
    }
    report_error(git->report, STATUS_USAGE, PLACE_COMMAND, "unknown-revision",
                 "there is no revision `%s`; %s", name,
                 remedy != NULL ? remedy
                                : "`git fetch --all --tags` brings those of the remotes, and `git "
                                  "log --oneline --all` lists those that are here");
}

static const char *fault_of(Arena *arena, const char *name, GitObject object) {
    if (object.status == OBJECT_AMBIGUOUS) {
        return "several objects; give more digits, as `git log --oneline` does";
    }
    if (object.refusal != NULL) {
        return text_format(arena, "what git refuses (%s); `git branch -avv` lists the branches",
                           object.refusal);
    }
    return object.type == NULL
               ? NULL
               : text_format(arena, "a %s%s; `git log --oneline` lists commits", object.type,
                             strchr(name, ':') != NULL ? " inside one" : "");
}

bool revision_find(Git *git, const char *name, Revision *revision) {
    GitObject object = peeled(git, look_up(git, name));
    *revision = (Revision){name, text_equal(object.type, "commit") ? object.id : NULL};
    // Scripts name the empty tree to compare with nothing.
    bool is_empty_tree = object.status == OBJECT_FOUND && text_equal(object.type, "tree") &&
                         object.contents.size == 0;
    if (revision->commit != NULL || is_empty_tree || git_has_failed(git)) {
        return !git_has_failed(git);
    }
    const char *fault = fault_of(git->arena, name, object);
    if (fault != NULL) {
        report_error(git->report, STATUS_USAGE, PLACE_COMMAND, "unknown-revision",
                     "wanted a commit, but `%s` names %s", name, fault);
    } else if (!is_before_first_commit(git, name)) {
        report_unknown(git, name);
    }
    return !git_has_failed(git);
}

bool revision_merge_base(Git *git, Revision left, Revision right, Revision *base, size_t *count) {
    Arena *arena = git->arena;
    *count = 1;
    if (left.commit == NULL || right.commit == NULL) {
        *base = left.commit == NULL ? left : right;
        return true;
    }
    const char *const *question = GIT_ARGUMENTS("merge-base", "--all", left.commit, right.commit);
    ProcessResult result = git_try(git, arena, question);
    Texts bases = texts_of_lines(arena, result.output.data);
    if (bases.count > 0) {
        *base =
            (Revision){text_format(arena, "%.*s", SHORT_ID_SIZE, bases.items[0]), bases.items[0]};
        *count = bases.count;
    } else if (result.errors.size > 0) {
        git_output(git, arena, question); // to report git's own words
    } else if (git->is_shallow) {
        report_error(git->report, STATUS_USAGE, PLACE_COMMAND, "shallow-clone",
                     "`%s` and `%s` do not meet in this clone, which is shallow; `git fetch "
                     "--unshallow` brings the history",
                     left.name, right.name);
    } else {
        report_error(git->report, STATUS_USAGE, PLACE_COMMAND, "no-merge-base",
                     "`%s` and `%s` share no history; `qvrbuild diff %s %s` compares them as they "
                     "are",
                     left.name, right.name, shell_word(arena, left.name),
                     shell_word(arena, right.name));
    }
    return bases.count > 0;
}
