#include "qvrbuild/ninja/state.h"

#include <errno.h>
#include <unistd.h>

#include "cache/key.h"
#include "qvrbuild/system/file.h"
#include "qvrbuild/system/view.h"

static const char *name_for(NinjaState *state, const char *subject, const char *kind) {
    return text_format(state->arena, "%s.%s",
                       cache_key_text(state->arena, cache_key(bytes_of(subject))), kind);
}

const char *state_stamp(NinjaState *state, const char *module, const char *kind, bool keep) {
    const char *name = name_for(state, module, kind);
    map_put(state->arena, &state->wanted, name, keep ? "" : NULL);
    return name;
}

// A link is named for what it leads to, so one that exists need not be read.
void state_link(NinjaState *state, const char *path) {
    const char *destination = path_relative(state->arena, path, state->path);
    const char *name = name_for(state, destination, "link");
    if (map_get(&state->wanted, name) == NULL) {
        map_put(state->arena, &state->wanted, name, destination);
        VECTOR_PUSH(state->arena, &state->links, name);
    }
}

static int make_folder(const NinjaState *state) {
    FileKind kind = file_own_kind(state->path);
    if (kind != FILE_ABSENT) {
        return kind == FILE_FOLDER ? 0 : ENOTDIR;
    }
    return file_replace(state->arena, path_join(state->arena, state->path, ".gitignore"),
                        bytes_of("*\n"));
}

int state_save(NinjaState *state) {
    Arena *arena = state->arena;
    FolderEntries entries = {0};
    int error = make_folder(state);
    error = error != 0 ? error : DISK.list(DISK.context, arena, state->path, &entries);
    Map present = {0};
    VECTOR_EACH (entry, &entries) {
        // A copy of the folder may have put files in the place of links.
        bool is_sound = (entry->kind == FILE_LINK) == text_ends_with(entry->name, ".link");
        if (entry->name[0] == '.' || (is_sound && map_get(&state->wanted, entry->name) != NULL)) {
            map_put(arena, &present, entry->name, entry);
        } else {
            folder_remove(path_join(arena, state->path, entry->name));
        }
    }
    VECTOR_EACH (name, &state->links) {
        if (error == 0 && map_get(&present, *name) == NULL &&
            symlink(map_get(&state->wanted, *name), path_join(arena, state->path, *name)) != 0) {
            error = errno;
        }
    }
    return error;
}
