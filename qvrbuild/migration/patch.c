// There is no `diff --git` line: with one, git takes paths from the top of its tree and passes over
// the others in silence, and without one it takes them from the current folder.
#include "qvrbuild/migration/patch.h"

#include <string.h>

#include "qvrbuild/system/file.h"

enum { CONTEXT = 3 };

// Each with its line end.
typedef VECTOR(Bytes) Lines;

// Lines from `old_start` up to `old_end` give way to those from `new_start` up to `new_end`.
typedef struct {
    size_t old_start, old_end, new_start, new_end;
} Change;

typedef VECTOR(Change) Changes;

static Lines split_lines(Arena *arena, Bytes text) {
    Lines lines = {0};
    for (size_t at = 0; at < text.size;) {
        const char *feed = memchr(text.data + at, '\n', text.size - at);
        size_t end = feed != NULL ? (size_t)(feed - text.data) + 1 : text.size;
        VECTOR_PUSH(arena, &lines, (Bytes){text.data + at, end - at});
        at = end;
    }
    return lines;
}

// The last of the lines from `first` on that starts at or before the offset.
static size_t line_at(const Lines *lines, size_t first, uint32_t offset) {
    for (size_t after = lines->count; after - first > 1;) {
        size_t middle = first + (after - first) / 2;
        if (lines->items[middle].data <= lines->items[0].data + offset) {
            first = middle;
        } else {
            after = middle;
        }
    }
    return first;
}

static Changes find_changes(Arena *arena, const Lines *old_lines, const Lines *new_lines,
                            const OffsetMap *map) {
    Changes changes = {0};
    Change open = {0};
    for (size_t i = 0; i < new_lines->count && open.old_start < old_lines->count; i++) {
        uint32_t start = (uint32_t)(new_lines->items[i].data - new_lines->items[0].data);
        size_t origin =
            line_at(old_lines, open.old_start, offset_map_back(map, (Span){start, start}).start);
        if (!bytes_equal(old_lines->items[origin], new_lines->items[i])) {
            continue;
        }
        if (origin > open.old_start || i > open.new_start) {
            VECTOR_PUSH(arena, &changes, (Change){open.old_start, origin, open.new_start, i});
        }
        open = (Change){.old_start = origin + 1, .new_start = i + 1};
    }
    if (open.old_start < old_lines->count || open.new_start < new_lines->count) {
        VECTOR_PUSH(arena, &changes,
                    (Change){open.old_start, old_lines->count, open.new_start, new_lines->count});
    }
    return changes;
}

static bool needs_escape(char character) {
    return (unsigned char)character < ' ' || (unsigned char)character > '~' || character == '"' ||
           character == '\\';
}

static void add_header(Buffer *out, const char *start, const char *side, const char *path) {
    bool is_quoted = false;
    for (const char *at = path; *at != '\0'; at++) {
        is_quoted |= needs_escape(*at) || *at == ' ';
    }
    buffer_format(out, "%s %s%s/", start, is_quoted ? "\"" : "", side);
    for (; *path != '\0'; path++) {
        if (needs_escape(*path)) {
            buffer_format(out, "\\%03o", (unsigned char)*path);
        } else {
            buffer_add_character(out, *path);
        }
    }
    buffer_add(out, is_quoted ? "\"\n" : "\n");
}

static void add_lines(Buffer *out, char sign, const Lines *lines, size_t start, size_t end) {
    for (size_t i = start; i < end && i < lines->count; i++) {
        Bytes line = lines->items[i];
        buffer_add_character(out, sign);
        buffer_add_bytes(out, line.data, line.size);
        buffer_add(out, line.data[line.size - 1] == '\n' ? "" : "\n\\ No newline at end of file\n");
    }
}

static void add_hunk(Buffer *out, const Lines *old_lines, const Lines *new_lines,
                     const Change *first, const Change *last) {
    size_t lead = first->old_start < CONTEXT ? first->old_start : CONTEXT;
    size_t tail =
        old_lines->count - last->old_end < CONTEXT ? old_lines->count - last->old_end : CONTEXT;
    size_t old_size = lead + last->old_end - first->old_start + tail;
    size_t new_size = lead + last->new_end - first->new_start + tail;
    buffer_format(out, "@@ -%zu,%zu +%zu,%zu @@\n", first->old_start - lead + (old_size > 0),
                  old_size, first->new_start - lead + (new_size > 0), new_size);
    size_t done = first->old_start - lead;
    for (const Change *change = first; change <= last; change++) {
        add_lines(out, ' ', old_lines, done, change->old_start);
        add_lines(out, '-', old_lines, change->old_start, change->old_end);
        add_lines(out, '+', new_lines, change->new_start, change->new_end);
        done = change->old_end;
    }
    add_lines(out, ' ', old_lines, done, done + tail);
}

void patch_add(Buffer *out, const char *path, Bytes before, Bytes after, const OffsetMap *map) {
    Arena arena = {0};
    Lines old_lines = split_lines(&arena, before);
    Lines new_lines = split_lines(&arena, after);
    Changes changes = find_changes(&arena, &old_lines, &new_lines, map);
    if (changes.count > 0) {
        add_header(out, "---", "a", path);
        add_header(out, "+++", "b", path);
    }
    for (size_t first = 0, next = 1; first < changes.count; first = next++) {
        while (next < changes.count &&
               changes.items[next].old_start - changes.items[next - 1].old_end <=
                   (size_t)2 * CONTEXT) {
            next++;
        }
        add_hunk(out, &old_lines, &new_lines, &changes.items[first], &changes.items[next - 1]);
    }
    arena_free(&arena);
}

// `git apply` takes no path that leads out of its folder. So this is the current folder if it holds
// every file; or else the top of their git tree; or else the nearest folder that does.
const char *patch_base(Arena *arena, Texts paths) {
    const char *common = paths.items[0];
    VECTOR_EACH (path, &paths) {
        while (!path_lies_in(*path, common)) {
            common = path_folder(arena, common);
        }
    }
    const char *current = path_resolve(arena, "");
    if (current != NULL && path_lies_in(common, current)) {
        return current;
    }
    for (const char *top = common; top[1] != '\0'; top = path_folder(arena, top)) {
        if (file_exists(path_join(arena, top, ".git"))) {
            return top;
        }
    }
    return common;
}
