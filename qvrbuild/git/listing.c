// Every command here is run with -z, under which git ends each path with a NUL and quotes none.
#include "qvrbuild/git/listing.h"

#include <stdlib.h>
#include <string.h>

#include "qvrbuild/git/revision.h"
#include "qvrbuild/system/file.h"
#include "qvrbuild/texts.h"

// More untracked folders than this are not named on git's command line, which has a limit.
enum { MOST_NAMED_FOLDERS = 100 };

// Takes all up to the separator, or else up to a NUL, and ends it there. git's output is our own.
static char *take_field(Bytes *rest, char separator) {
    char *field = (char *)rest->data;
    char *end = strchr(field, separator);
    size_t size = end != NULL ? (size_t)(end - field) : strlen(field);
    size_t passed = size < rest->size ? size + 1 : rest->size;
    if (end != NULL && separator != '\0') {
        *end = '\0';
    }
    *rest = (Bytes){field + passed, rest->size - passed};
    return field;
}

static FileKind kind_of_mode(const char *mode) {
    return text_starts_with(mode, "10")   ? FILE_REGULAR
           : text_starts_with(mode, "12") ? FILE_LINK
           : text_starts_with(mode, "16") ? FILE_FOLDER
                                          : FILE_ABSENT;
}

static int compare_files(const void *left, const void *right) {
    return strcmp(((const ListedFile *)left)->path, ((const ListedFile *)right)->path);
}

static Listing with_room(Arena *arena, size_t capacity) {
    return (Listing){ARENA_ARRAY(arena, ListedFile, capacity), .capacity = capacity};
}

// Each change adds or replaces a file, or removes it if it is absent.
static Listing patched(Arena *arena, Listing listing, Listing changes) {
    if (changes.count == 0) {
        return listing;
    }
    qsort(changes.items, changes.count, sizeof *changes.items, compare_files);
    Listing result = with_room(arena, listing.count + changes.count);
    size_t next = 0;
    VECTOR_EACH (change, &changes) {
        for (size_t end = listing_position(&listing, change->path); next < end; next++) {
            result.items[result.count++] = listing.items[next];
        }
        next += next < listing.count && text_equal(listing.items[next].path, change->path);
        if (change->kind != FILE_ABSENT) {
            result.items[result.count++] = *change;
        }
    }
    for (; next < listing.count; next++) {
        result.items[result.count++] = listing.items[next];
    }
    return result;
}

// Each record is `<mode> <type> <id>\t<path>`.
Listing listing_of_commit(Git *git, const char *commit) {
    if (commit == NULL) {
        return (Listing){0};
    }
    Bytes rest = git_output(git, git->arena, GIT_ARGUMENTS("ls-tree", "-r", "-z", commit));
    size_t count = 0;
    for (size_t at = 0; at < rest.size; at += strlen(rest.data + at) + 1) {
        count++;
    }
    Listing listing = with_room(git->arena, count);
    while (rest.size > 0) {
        ListedFile file = {.repository = git, .kind = kind_of_mode(take_field(&rest, ' '))};
        take_field(&rest, ' ');
        file.id = take_field(&rest, '\t');
        file.path = take_field(&rest, '\0');
        VECTOR_PUSH(git->arena, &listing, file);
    }
    return listing;
}

// Each record is `:<mode> <new mode> <id> <new id> <letter>`, and then its path.
Listing listing_advance(Git *git, Listing listing, const char *from, const char *to) {
    if (text_equal(from, to)) {
        return listing;
    }
    if (from == NULL || to == NULL) {
        return listing_of_commit(git, to);
    }
    Bytes rest = git_output(git, git->arena,
                            GIT_ARGUMENTS("diff-tree", "-r", "-z", "--no-renames",
                                          "--ignore-submodules=none", from, to));
    Listing changes = {0};
    while (rest.size > 0) {
        take_field(&rest, ' ');
        ListedFile file = {.repository = git, .kind = kind_of_mode(take_field(&rest, ' '))};
        take_field(&rest, ' ');
        file.id = take_field(&rest, ' ');
        take_field(&rest, '\0');
        file.path = take_field(&rest, '\0');
        VECTOR_PUSH(git->arena, &changes, file);
    }
    return patched(git->arena, listing, changes);
}

static ListedFile as_on_disk(Git *git, const char *path) {
    const char *absolute = path_join(git->arena, git->top, path);
    FileKind kind = file_own_kind(absolute);
    // A plain folder has taken a file's place, and what it holds is listed as untracked.
    if (kind == FILE_FOLDER && !file_exists(path_join(git->arena, absolute, ".git"))) {
        kind = FILE_ABSENT;
    }
    return (ListedFile){path, .repository = git, .kind = kind};
}

// A repository inside one of the folders is listed as `<path>/`.
static Listing untracked_in(Git *git, Texts folders, const char *skipped) {
    Arena *arena = git->arena;
    Texts command = {0};
    texts_add_all(arena, &command,
                  GIT_ARGUMENTS("ls-files", "-z", "--others", "--exclude-standard", "--"));
    for (size_t i = 0; folders.count <= MOST_NAMED_FOLDERS && i < folders.count; i++) {
        VECTOR_PUSH(arena, &command, text_format(arena, ":(literal)%s", folders.items[i]));
    }
    VECTOR_PUSH(arena, &command, NULL);
    Listing files = {0};
    for (Bytes rest = git_output(git, arena, command.items); rest.size > 0;) {
        const char *path = take_field(&rest, '\0');
        if (skipped == NULL || !text_starts_with(path, skipped)) {
            VECTOR_PUSH(arena, &files, as_on_disk(git, path_tidy(arena, path)));
        }
    }
    return files;
}

// `status` decides what differs, since it alone heeds line ends, filters, sparse checkouts and
// every cache that the user has set up.
GitJob listing_start_status(Git *git) {
    return git_start(git, GIT_ARGUMENTS("status", "--porcelain", "-z", "--no-renames",
                                        "--untracked-files=normal", "--ignore-submodules=none"));
}

// Each record is `XY <path>`.
Listing listing_of_working_tree(Git *git, GitJob status, Listing head, const char *skipped) {
    Arena *arena = git->arena;
    Bytes rest = git_finish(git, status);
    Listing tracked = {0};
    Listing untracked = {0};
    Texts folders = {0};
    const char *left_out = NULL;
    while (rest.size > strlen("XY ")) {
        const char *state = take_field(&rest, '\0');
        const char *path = state + strlen("XY ");
        bool is_unmerged = state[0] == 'U' || state[1] == 'U';
        if (state[0] != '?') {
            bool is_deleted = !is_unmerged && (state[0] == 'D' || state[1] == 'D');
            VECTOR_PUSH(arena, &tracked,
                        is_deleted ? (ListedFile){.path = path} : as_on_disk(git, path));
            // A folder that stands where the index has a file is not named as untracked.
            if (is_deleted && file_own_kind(path_join(arena, git->top, path)) == FILE_FOLDER) {
                VECTOR_PUSH(arena, &folders, path);
            }
        } else if (!text_ends_with(path, "/")) {
            VECTOR_PUSH(arena, &untracked, as_on_disk(git, path));
        } else if (text_equal(path_tidy(arena, path), skipped)) {
            left_out = path;
        } else {
            VECTOR_PUSH(arena, &folders, path);
        }
    }
    Listing listing = patched(arena, patched(arena, head, tracked), untracked);
    return folders.count == 0 ? listing
                              : patched(arena, listing, untracked_in(git, folders, left_out));
}

// False if it is not checked out, or lacks the commit.
static bool list_submodule(Git *git, const ListedFile *link, Listing *files) {
    Git *inner = git_submodule(git, link->path);
    if (inner == NULL) {
        return false;
    }
    const char *commit = revision_commit(inner, link->id != NULL ? link->id : "HEAD");
    *files = listing_of_commit(inner, commit);
    if (link->id == NULL) {
        *files = listing_of_working_tree(inner, listing_start_status(inner), *files, NULL);
    }
    *files = listing_with_submodules(inner, *files);
    return commit != NULL || link->id == NULL;
}

Listing listing_with_submodules(Git *git, Listing listing) {
    Listing changes = {0};
    VECTOR_EACH (link, &listing) {
        Listing files;
        if (link->kind != FILE_FOLDER || !list_submodule(git, link, &files)) {
            continue;
        }
        VECTOR_PUSH(git->arena, &changes, (ListedFile){.path = link->path});
        VECTOR_EACH (file, &files) {
            file->path = path_join(git->arena, link->path, file->path);
            VECTOR_PUSH(git->arena, &changes, *file);
        }
    }
    return patched(git->arena, listing, changes);
}

size_t listing_position(const Listing *listing, const char *path) {
    size_t low = 0;
    size_t high = listing->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(listing->items[middle].path, path) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

const ListedFile *listing_find(const Listing *listing, const char *path) {
    size_t at = listing_position(listing, path);
    return at < listing->count && text_equal(listing->items[at].path, path) ? &listing->items[at]
                                                                            : NULL;
}

Texts listing_differences(Arena *arena, const Listing *left, const Listing *right) {
    Texts paths = {0};
    for (size_t i = 0, j = 0; i < left->count || j < right->count;) {
        int order = i == left->count    ? 1
                    : j == right->count ? -1
                                        : compare_files(&left->items[i], &right->items[j]);
        const ListedFile *file = order < 0 ? &left->items[i] : &right->items[j];
        if (order != 0 || file->id == NULL || file->kind != left->items[i].kind ||
            !text_equal(file->id, left->items[i].id)) {
            VECTOR_PUSH(arena, &paths, file->path);
        }
        i += order <= 0;
        j += order >= 0;
    }
    return paths;
}
