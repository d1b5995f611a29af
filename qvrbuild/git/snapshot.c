#include "qvrbuild/git/snapshot.h"

#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/limits.h"
#include "qvrbuild/system/file.h"

// As in Linux.
enum { MOST_LINKS = 40 };

typedef struct {
    FileKind kind;
    const ListedFile *file; // NULL for a folder, and for what git has no history of
    const char *absolute;   // with no link before its last part; may be NULL if there is a `file`
} Found;

// From the top; NULL if it lies outside.
static const char *inside(const Snapshot *snapshot, const char *absolute) {
    const char *top = snapshot->git->top;
    if (!path_lies_in(absolute, top)) {
        return NULL;
    }
    const char *rest = absolute + strlen(top);
    return rest + (rest[0] == '/');
}

static const char *prefix_of(Arena *arena, const char *folder) {
    return folder[0] == '\0' ? "" : path_join(arena, folder, "");
}

static void note_closed(Snapshot *snapshot, const ListedFile *submodule) {
    VECTOR_EACH (known, &snapshot->closed) {
        if (*known == submodule) {
            return;
        }
    }
    VECTOR_PUSH(snapshot->git->arena, &snapshot->closed, submodule);
}

static Found look_at(Snapshot *snapshot, Arena *arena, const char *absolute) {
    const Listing *files = &snapshot->files;
    const char *path = inside(snapshot, absolute);
    if (path == NULL) {
        return (Found){file_own_kind(absolute), .absolute = absolute};
    }
    const ListedFile *file = listing_find(files, path);
    if (file != NULL && file->kind == FILE_FOLDER) {
        note_closed(snapshot, file);
    }
    if (file != NULL) {
        return (Found){file->kind, file, absolute};
    }
    const char *prefix = prefix_of(arena, path);
    size_t at = listing_position(files, prefix);
    bool holds_files = at < files->count && text_starts_with(files->items[at].path, prefix);
    return (Found){holds_files || path[0] == '\0' ? FILE_FOLDER : FILE_ABSENT,
                   .absolute = absolute};
}

// Empty if it cannot be read.
static const char *target_of(Snapshot *snapshot, Arena *arena, const ListedFile *link,
                             const char *absolute) {
    if (link == NULL || link->id == NULL) {
        char target[PATH_MAX];
        ssize_t size = readlink(absolute, target, sizeof target);
        return size < 0 ? "" : text_copy(arena, target, (size_t)size);
    }
    if (map_get(&snapshot->links, link->id) == NULL) {
        Arena *lasting = snapshot->git->arena;
        Bytes target;
        git_read_blob(link->repository, lasting, link->id, link->path, PATH_MAX, &target);
        map_put(lasting, &snapshot->links, link->id, target.data);
    }
    return map_get(&snapshot->links, link->id);
}

// Part by part, as the kernel would: a link or `..` may lead out of the repository, and back in.
static Found walk(Snapshot *snapshot, Arena *arena, const char *rest) {
    Found here = {FILE_FOLDER, .absolute = rest[0] == '/' ? "/" : snapshot->git->top};
    for (int links = 0; *(rest += strspn(rest, "/")) != '\0';) {
        if (here.kind != FILE_FOLDER) {
            return (Found){.kind = FILE_ABSENT};
        }
        assert(here.absolute != NULL);
        const char *name = text_copy(arena, rest, strcspn(rest, "/"));
        rest += strlen(name);
        const char *path = text_equal(name, ".")    ? here.absolute
                           : text_equal(name, "..") ? path_folder(arena, here.absolute)
                                                    : path_join(arena, here.absolute, name);
        Found next = look_at(snapshot, arena, path);
        if (next.kind != FILE_LINK) {
            here = next;
            continue;
        }
        const char *target = target_of(snapshot, arena, next.file, path);
        if (target[0] == '\0' || ++links > MOST_LINKS) {
            return (Found){.kind = FILE_ABSENT};
        }
        here.absolute = target[0] == '/' ? "/" : here.absolute;
        rest = text_format(arena, "%s%s", target, rest);
    }
    return here;
}

// Every path that a project gives is absolute, or starts with the project's folder.
static const char *from_top(const Snapshot *snapshot, Arena *arena, const char *path) {
    size_t size = strlen(snapshot->root);
    if (path[0] == '/' || (size > 0 && !text_starts_with(path, snapshot->root))) {
        return path_join(arena, snapshot->current, path);
    }
    return path_join(arena, snapshot->folder, path + size + (path[size] == '/'));
}

static bool is_ignored(Snapshot *snapshot, Arena *arena, const char *path) {
    Arena *lasting = snapshot->git->arena;
    if (map_get(&snapshot->ignored, path) == NULL) {
        // The `./` keeps a leading colon from being read as a pathspec's magic.
        const char *const *question =
            GIT_ARGUMENTS("check-ignore", "-q", "--", text_format(arena, "./%s", path));
        map_put(lasting, &snapshot->ignored, text_keep(lasting, path),
                ARENA_MAKE(lasting, bool, git_try(snapshot->git, arena, question).status == 0));
    }
    return *(bool *)map_get(&snapshot->ignored, path);
}

static Found as_ignored(Snapshot *snapshot, Arena *arena, const char *path) {
    const char *absolute = snapshot->takes_ignored ? path_resolve(arena, path) : NULL;
    const char *within = absolute != NULL ? inside(snapshot, absolute) : NULL;
    return within != NULL && file_own_kind(absolute) == FILE_REGULAR &&
                   is_ignored(snapshot, arena, within)
               ? (Found){FILE_REGULAR, .absolute = absolute}
               : (Found){.kind = FILE_ABSENT};
}

// Modules are asked for in nearly the order of the listing.
static const ListedFile *look_up(Snapshot *snapshot, const char *path) {
    const Listing *files = &snapshot->files;
    const ListedFile *file =
        snapshot->next < files->count && text_equal(files->items[snapshot->next].path, path)
            ? &files->items[snapshot->next]
            : listing_find(files, path);
    snapshot->next = file != NULL ? (size_t)(file - files->items) + 1 : snapshot->next;
    return file;
}

static Found find(Snapshot *snapshot, Arena *arena, const char *path) {
    // A listed path has no link in it, and nearly every path that is asked for is listed.
    const char *written = from_top(snapshot, arena, path);
    const ListedFile *file = look_up(snapshot, written);
    if (file != NULL && file->kind == FILE_REGULAR) {
        return (Found){FILE_REGULAR, .file = file};
    }
    Found found = walk(snapshot, arena, written);
    found = found.kind == FILE_ABSENT ? as_ignored(snapshot, arena, path) : found;
    if (found.kind == FILE_REGULAR && found.file == NULL && snapshot->unversioned == NULL) {
        snapshot->unversioned = text_keep(snapshot->git->arena, path);
    }
    return found;
}

// Git LFS stores a pointer, which only its filter turns into the file.
static int read_blob(const Snapshot *snapshot, Arena *arena, const ListedFile *file, size_t limit,
                     Bytes *contents) {
    Git *git = file->repository;
    int error = git_read_blob(git, arena, file->id, file->path, limit, contents);
    if (!text_starts_with(contents->data, "version https://git-lfs.github.com/spec/")) {
        return error;
    }
    const char *path =
        path_relative(arena, path_join(arena, snapshot->git->top, file->path), git->top);
    *contents = git_output(
        git, arena,
        GIT_ARGUMENTS("cat-file", "--filters", text_format(arena, "--path=%s", path), file->id));
    return git_has_failed(git) ? EIO : contents->size > limit ? EFBIG : 0;
}

static int read_found(const Snapshot *snapshot, Arena *arena, Found found, size_t limit,
                      Bytes *contents) {
    *contents = bytes_of("");
    if (found.kind != FILE_REGULAR) {
        return found.kind == FILE_ABSENT ? ENOENT : found.kind == FILE_FOLDER ? EISDIR : EINVAL;
    }
    if (found.file == NULL) {
        return file_read(arena, found.absolute, limit, contents);
    }
    if (snapshot->is_working_tree) {
        int error = file_read(arena, path_join(arena, snapshot->git->top, found.file->path), limit,
                              contents);
        // A sparse checkout leaves out files that are still part of the working tree.
        if (error != ENOENT || found.file->id == NULL) {
            return error;
        }
    }
    return read_blob(snapshot, arena, found.file, limit, contents);
}

static FileKind kind_in_view(void *snapshot, const char *path) {
    Arena scratch = {0};
    FileKind kind = find(snapshot, &scratch, path).kind;
    arena_free(&scratch);
    return kind;
}

static int list_in_view(void *context, Arena *arena, const char *folder, FolderEntries *entries) {
    Snapshot *snapshot = context;
    const Listing *files = &snapshot->files;
    Found found = find(snapshot, arena, folder);
    if (found.kind != FILE_FOLDER) {
        return found.kind == FILE_ABSENT ? ENOENT : ENOTDIR;
    }
    const char *path = inside(snapshot, found.absolute);
    if (path == NULL) {
        return DISK.list(NULL, arena, found.absolute, entries);
    }
    const char *prefix = prefix_of(arena, path);
    size_t prefix_size = strlen(prefix);
    size_t at = listing_position(files, prefix);
    while (at < files->count && strncmp(files->items[at].path, prefix, prefix_size) == 0) {
        const ListedFile *file = &files->items[at];
        const char *name = file->path + prefix_size;
        const char *slash = strchr(name, '/');
        if (slash == NULL) {
            VECTOR_PUSH(arena, entries, (FolderEntry){name, file->kind});
            at++;
            continue;
        }
        name = text_copy(arena, name, (size_t)(slash - name));
        VECTOR_PUSH(arena, entries, (FolderEntry){name, FILE_FOLDER});
        at = listing_position(files, text_format(arena, "%s%s%c", prefix, name, '/' + 1));
    }
    return 0;
}

static int read_in_view(void *snapshot, Arena *arena, const char *path, size_t limit,
                        Bytes *contents) {
    return read_found(snapshot, arena, find(snapshot, arena, path), limit, contents);
}

FileView snapshot_view(Snapshot *snapshot) {
    return (FileView){kind_in_view, list_in_view, read_in_view, snapshot,
                      .is_history = !snapshot->is_working_tree};
}

static bool agree(Snapshot *left, Found first, Snapshot *right, Found second, Arena *arena) {
    if (first.kind != FILE_REGULAR || second.kind != FILE_REGULAR) {
        return first.kind == second.kind;
    }
    if (first.file != NULL && first.file->id != NULL && second.file != NULL &&
        second.file->id != NULL) {
        return text_equal(first.file->id, second.file->id);
    }
    if (first.file == NULL && second.file == NULL && text_equal(first.absolute, second.absolute)) {
        return true;
    }
    Bytes old_text, new_text;
    return read_found(left, arena, first, LIMIT_SOURCE_BYTES, &old_text) == 0 &&
           read_found(right, arena, second, LIMIT_SOURCE_BYTES, &new_text) == 0 &&
           bytes_equal(with_plain_line_ends(arena, old_text),
                       with_plain_line_ends(arena, new_text));
}

bool snapshots_agree(Snapshot *left, const char *left_path, Snapshot *right,
                     const char *right_path) {
    Arena scratch = {0};
    Found first = find(left, &scratch, left_path);
    bool is_same = agree(left, first, right, find(right, &scratch, right_path), &scratch);
    arena_free(&scratch);
    return is_same;
}

Bytes with_plain_line_ends(Arena *arena, Bytes text) {
    char *plain = arena_allocate(arena, text.size + 1, 1);
    size_t size = 0;
    for (size_t at = 0; at < text.size; at++) {
        if (text.data[at] != '\r' || at + 1 == text.size || text.data[at + 1] != '\n') {
            plain[size++] = text.data[at];
        }
    }
    return (Bytes){plain, size};
}
