// Picks the modules to compile. As a rule it reads no source, since git knows which have changed.
#include <string.h>

#include "base/limits.h"
#include "qvrbuild/comparison/pairs.h"
#include "qvrbuild/lexicons.h"

static bool same_but_for_lexicons(const Sides *sides, Pair pair) {
    const ProjectModule *before = pair.old;
    const ProjectModule *after = pair.new;
    return before != NULL && after != NULL && text_equal(before->name, after->name) &&
           text_equal(side_own_path(&sides->old, before->path),
                      side_own_path(&sides->new, after->path)) &&
           before->language == after->language &&
           settings_build_alike(before->settings, after->settings) &&
           snapshots_agree(sides->old.snapshot, before->path, sides->new.snapshot, after->path);
}

static bool same_lexicons(const Sides *sides, Pair pair) {
    Arena scratch = {0};
    const FileView *view = &sides->new.view;
    Bytes source;
    bool is_same = true;
    if (view->read(view->context, &scratch, pair.new->path, LIMIT_SOURCE_BYTES, &source) == 0) {
        LexiconFiles files = lexicons_named_by(&scratch, source);
        VECTOR_EACH (file, &files) {
            is_same &=
                snapshots_agree(sides->old.snapshot, lexicon_path(&scratch, pair.old->path, file),
                                sides->new.snapshot, lexicon_path(&scratch, pair.new->path, file));
        }
    }
    arena_free(&scratch);
    return is_same;
}

// `<out>/<target>/<module>.<extension>`, or a schema. Both paths are from the top.
static bool is_output(Arena *arena, const char *out, const char *path) {
    size_t size = strlen(out);
    if (size > 0 && (!text_starts_with(path, out) || path[size] != '/')) {
        return false;
    }
    const char *rest = path + size + (size > 0);
    const char *folder = text_copy(arena, rest, strcspn(rest, "/"));
    const Target *target = target_find(folder);
    if (target == NULL) {
        return text_equal(folder, SCHEMA_FOLDER) && text_ends_with(rest, ".json");
    }
    const char *dot = strrchr(rest, '.');
    return dot != NULL && text_equal(dot + 1, target->extension);
}

static const char *from_top(Arena *arena, const Side *side, const char *path) {
    return path_join(arena, side->snapshot->folder, side_own_path(side, path));
}

// A link may be the way to a lexicon, whatever it is called.
static bool is_link(const Side *side, const char *path) {
    const ListedFile *file = listing_find(&side->snapshot->files, path);
    return file != NULL && file->kind == FILE_LINK;
}

static void explain(Arena *arena, Map *unexplained, const Side *side, const char *path) {
    const char *key = path != NULL ? from_top(arena, side, path) : NULL;
    if (key != NULL && map_get(unexplained, key) != NULL) {
        map_put(arena, unexplained, key, NULL);
    }
}

static void explain_project(Arena *arena, Map *unexplained, const Side *side) {
    explain(arena, unexplained, side, path_join(arena, side->project->root, PROJECT_FILE));
    VECTOR_EACH (module, &side->project->modules) {
        explain(arena, unexplained, side, module->path);
        explain(arena, unexplained, side, module->settings->data);
    }
}

// Only a source knows its lexicon files, so all are read if a file of unknown use has changed.
static bool lexicons_may_differ(Arena *arena, const Sides *sides) {
    const Side *old = &sides->old;
    const Side *new = &sides->new;
    Map unexplained = {0};
    VECTOR_EACH (path, &sides->differences) {
        map_put(arena, &unexplained, *path, *path);
    }
    explain_project(arena, &unexplained, new);
    if (old->project != new->project) {
        explain_project(arena, &unexplained, old);
    }
    const char *out = path_tidy(arena, from_top(arena, new, new->project->out));
    bool may_differ = !text_equal(old->snapshot->folder, new->snapshot->folder);
    VECTOR_EACH (path, &sides->differences) {
        may_differ = may_differ || is_link(old, *path) || is_link(new, *path) ||
                     (map_get(&unexplained, *path) != NULL && !is_output(arena, out, *path));
    }
    return may_differ;
}

Pairs pairs_changed(Arena *arena, const Sides *sides, Pairs pairs) {
    bool heeds_lexicons = lexicons_may_differ(arena, sides);
    Pairs changed = {0};
    VECTOR_EACH (pair, &pairs) {
        if (!same_but_for_lexicons(sides, *pair) ||
            (heeds_lexicons && !same_lexicons(sides, *pair))) {
            VECTOR_PUSH(arena, &changed, *pair);
        }
    }
    return changed;
}
