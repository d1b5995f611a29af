// A repository, reached through git's command line. A failure of git is reported as one of the
// environment, once, and from then on every call gives nothing.
#pragma once

#include "base/map.h"
#include "qvrbuild/cli/report.h"
#include "qvrbuild/system/channel.h"
#include "qvrbuild/system/path.h"

typedef struct Git Git;

struct Git {
    Arena *arena;
    Report *report;
    const char *program;
    const char *top; // resolved: the top of the work tree, or the folder of a bare repository
    bool has_work_tree, is_shallow;
    Channel *objects; // to `cat-file --batch`, once that is needed
    VECTOR(Git *) submodules;
};

// The repository that holds the folder. Reports that there is none, and then gives NULL.
Git *git_open(Arena *arena, Report *report, const char *folder);
// The one that is checked out at a path from the top, or NULL.
Git *git_submodule(Git *git, const char *path);
void git_close(Git *git);
bool git_has_failed(const Git *git);

// Both run it at the top, with arguments up to a NULL. Only the second reports a failure.
ProcessResult git_try(Git *git, Arena *arena, const char *const *arguments);
Bytes git_output(Git *git, Arena *arena, const char *const *arguments);
// The second in two halves, between which we can do other work.
typedef struct {
    const char *command;
    Channel *channel; // NULL if it could not start
} GitJob;
GitJob git_start(Git *git, const char *const *arguments);
Bytes git_finish(Git *git, GitJob job);
#define GIT_ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef enum { OBJECT_MISSING, OBJECT_AMBIGUOUS, OBJECT_FOUND, OBJECT_TOO_LARGE } ObjectStatus;

typedef struct {
    ObjectStatus status;
    const char *id, *type;
    Bytes contents;      // followed by a NUL
    const char *refusal; // git's words, if it gave up on one that is missing; or NULL
} GitObject;

// `name` is anything of gitrevisions(7). It goes to git's standard input, and so is no option.
GitObject git_object(Git *git, Arena *arena, const char *name, size_t limit);
// As file_read, for a blob that a listing has at `path`. One that git lacks is a failure.
int git_read_blob(Git *git, Arena *arena, const char *id, const char *path, size_t limit,
                  Bytes *contents);

// For a command that a message gives: the text as one word of a shell.
const char *shell_word(Arena *arena, const char *text);
