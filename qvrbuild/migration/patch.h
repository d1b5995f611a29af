// Unified diffs, for `git apply` and `patch -p1`.
#pragma once

#include "base/buffer.h"
#include "migrate/source/edits.h"
#include "qvrbuild/system/path.h"

// `map` leads from `after` back to `before`. It says which lines were kept, so there is no search.
void patch_add(Buffer *out, const char *path, Bytes before, Bytes after, const OffsetMap *map);
// The folder that a patch's paths start from. `paths` are resolved, and the first is a folder.
const char *patch_base(Arena *arena, Texts paths);
