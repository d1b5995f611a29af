#include "qvrbuild/git/git.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "qvrbuild/system/file.h"
#include "qvrbuild/system/tool.h"
#include "qvrbuild/texts.h"

// git sets the first three for its hooks, where they would make any folder the top of the work
// tree. The last has it speak in the words that we look for.
static const char *const ENVIRONMENT[] = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE",
                                          "LANGUAGE=C", NULL};

static ProcessRequest request_for(const Git *git, Arena *arena, const char *const *arguments) {
    Texts command = {0};
    // Comparing writes nothing, and must not take the index's lock from the user's own git.
    texts_add_all(arena, &command, GIT_ARGUMENTS(git->program, "--no-optional-locks"));
    texts_add_all(arena, &command, arguments);
    VECTOR_PUSH(arena, &command, NULL);
    return (ProcessRequest){command.items, .folder = git->top, .environment = ENVIRONMENT};
}

bool git_has_failed(const Git *git) {
    return git->report->status == STATUS_USAGE;
}

static const char *on_one_line(Arena *arena, const char *text) {
    Buffer out = {.arena = arena};
    Texts lines = texts_of_lines(arena, text);
    VECTOR_EACH (line, &lines) {
        buffer_format(&out, "%s%s", out.size > 0 ? " " : "", *line + strspn(*line, " \t"));
    }
    return out.size > 0 ? buffer_text(&out) : "it gave no reason";
}

static void report_failure(Git *git, const char *command, const char *complaint) {
    if (!git_has_failed(git)) {
        report_error(git->report, STATUS_USAGE, PLACE_COMMAND, "git-failed", "`git %s` failed: %s",
                     command, on_one_line(git->arena, complaint));
    }
}

ProcessResult git_try(Git *git, Arena *arena, const char *const *arguments) {
    return process_run(arena, request_for(git, arena, arguments));
}

Bytes git_output(Git *git, Arena *arena, const char *const *arguments) {
    if (git_has_failed(git)) {
        return bytes_of("");
    }
    ProcessResult result = git_try(git, arena, arguments);
    if (result.status != 0) {
        report_failure(git, arguments[0], result.errors.data);
        return bytes_of("");
    }
    return result.output;
}

GitJob git_start(Git *git, const char *const *arguments) {
    GitJob job = {arguments[0], channel_open(git->arena, request_for(git, git->arena, arguments))};
    if (job.channel == NULL) {
        report_failure(git, job.command, "it could not be started");
    }
    return job;
}

Bytes git_finish(Git *git, GitJob job) {
    if (job.channel == NULL) {
        return bytes_of("");
    }
    Bytes output = channel_take_rest(job.channel, git->arena);
    ProcessResult result = channel_close(job.channel);
    if (result.status != 0) {
        report_failure(git, job.command, result.errors.data);
    }
    return git_has_failed(git) ? bytes_of("") : output;
}

Git *git_open(Arena *arena, Report *report, const char *folder) {
    Git *git = ARENA_MAKE(arena, Git, arena, report, .program = tool_find(arena, &GIT_TOOL),
                          .top = path_absolute(arena, folder));
    if (git->program == NULL) {
        report_error(report, STATUS_USAGE, PLACE_COMMAND, "tool-missing", "%s",
                     tool_absence(arena, &GIT_TOOL));
        return NULL;
    }
    ProcessResult result = git_try(git, arena,
                                   GIT_ARGUMENTS("rev-parse", "--is-inside-work-tree",
                                                 "--is-shallow-repository", "--show-cdup"));
    Texts answers = texts_of_lines(arena, result.output.data);
    if (strstr(result.errors.data, "not a git repository (or any") != NULL) {
        report_error(report, STATUS_USAGE, PLACE_COMMAND, "no-repository",
                     "this project is in no git repository, so it has no revisions; `git init` "
                     "starts one, and `qvrbuild diff OLD.qvr NEW.qvr` needs none");
        return NULL;
    }
    if (result.status != 0 || answers.count < 2) {
        report_failure(git, "rev-parse", result.errors.data);
        return NULL;
    }
    git->has_work_tree = text_equal(answers.items[0], "true");
    git->is_shallow = text_equal(answers.items[1], "true");
    const char *top = path_join(arena, git->top, answers.count > 2 ? answers.items[2] : ".");
    git->top = path_resolve(arena, top);
    if (git->top == NULL) {
        report_failure(git, "rev-parse", strerror(errno));
        return NULL;
    }
    return git;
}

Git *git_submodule(Git *git, const char *path) {
    const char *top = path_join(git->arena, git->top, path);
    VECTOR_EACH (known, &git->submodules) {
        if (text_equal((*known)->top, top)) {
            return *known;
        }
    }
    if (!file_exists(path_join(git->arena, top, ".git"))) {
        return NULL;
    }
    Git *submodule = ARENA_MAKE(git->arena, Git, git->arena, git->report, git->program, top,
                                .has_work_tree = true);
    VECTOR_PUSH(git->arena, &git->submodules, submodule);
    return submodule;
}

static const char *stop_reading(Git *git) {
    const char *complaint = git->objects != NULL ? channel_close(git->objects).errors.data : "";
    git->objects = NULL;
    return complaint;
}

void git_close(Git *git) {
    stop_reading(git);
    VECTOR_EACH (submodule, &git->submodules) {
        git_close(*submodule);
    }
}

// The answer starts `<id> <type> <size>`, or else is the name and a word. False if it broke off.
static bool read_answer(Channel *objects, Arena *arena, size_t limit, GitObject *object) {
    Buffer heading = {.arena = arena};
    if (!channel_take_line(objects, &heading)) {
        return false;
    }
    char *type = strchr(heading.data, ' ');
    char *last = strrchr(heading.data, ' ');
    if (type == NULL || text_among(last + 1, "missing ambiguous")) {
        object->status =
            text_ends_with(heading.data, " ambiguous") ? OBJECT_AMBIGUOUS : OBJECT_MISSING;
        return true;
    }
    *type = *last = '\0';
    size_t size = strtoull(last + 1, NULL, 10);
    *object = (GitObject){size > limit ? OBJECT_TOO_LARGE : OBJECT_FOUND, heading.data, type + 1,
                          .contents = bytes_of("")};
    if (size > limit) {
        return true;
    }
    char *room = arena_allocate(arena, size + 1, 1);
    bool is_whole = channel_take(objects, room, size + 1);
    room[size] = '\0'; // in place of the line end that follows
    object->contents = (Bytes){room, size};
    return is_whole;
}

GitObject git_object(Git *git, Arena *arena, const char *name, size_t limit) {
    GitObject object = {.status = OBJECT_MISSING};
    if (git_has_failed(git) || strpbrk(name, "\r\n") != NULL) {
        return object;
    }
    if (git->objects == NULL) {
        git->objects = git_start(git, GIT_ARGUMENTS("cat-file", "--batch")).channel;
    }
    if (git->objects == NULL) {
        return object;
    }
    if (!channel_send(git->objects, bytes_of(text_format(arena, "%s\n", name))) ||
        !read_answer(git->objects, arena, limit, &object)) {
        object = (GitObject){OBJECT_MISSING, .refusal = on_one_line(arena, stop_reading(git))};
    } else if (object.status == OBJECT_TOO_LARGE) {
        stop_reading(git);
    }
    return object;
}

int git_read_blob(Git *git, Arena *arena, const char *id, const char *path, size_t limit,
                  Bytes *contents) {
    GitObject blob = git_object(git, arena, id, limit);
    *contents = blob.status == OBJECT_FOUND ? blob.contents : bytes_of("");
    if (blob.status == OBJECT_FOUND || blob.status == OBJECT_TOO_LARGE) {
        return blob.status == OBJECT_FOUND ? 0 : EFBIG;
    }
    if (!git_has_failed(git)) {
        report_error(git->report, STATUS_USAGE, PLACE_COMMAND, "object-missing",
                     "git cannot give a version of `%s`; a partial clone must reach its remote, "
                     "or be made whole with `git fetch --refetch --no-filter`, and `git fsck` "
                     "finds damage in any other (git says: %s)",
                     path,
                     blob.refusal != NULL ? blob.refusal : on_one_line(arena, stop_reading(git)));
    }
    return EIO;
}

const char *shell_word(Arena *arena, const char *text) {
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+./:@";
    if (text[0] != '\0' && text[strspn(text, PLAIN)] == '\0') {
        return text;
    }
    Buffer out = {.arena = arena};
    buffer_add_character(&out, '\'');
    for (; *text != '\0'; text++) {
        if (*text == '\'') {
            buffer_add(&out, "'\\'");
        }
        buffer_add_character(&out, *text);
    }
    buffer_add_character(&out, '\'');
    return buffer_text(&out);
}
