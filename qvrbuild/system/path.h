// Paths as text. Only those that make one absolute look at the file system.
#pragma once

#include "base/text.h"
#include "base/vector.h"

// An empty `folder` is the current one. An absolute `path` is given back as it is.
const char *path_join(Arena *arena, const char *folder, const char *path);
// All before the last slash: "" for a bare name, and "/" directly under the root.
const char *path_folder(Arena *arena, const char *path);
// All after the last slash.
const char *path_name(const char *path);
// The parts between slashes, without empty ones and `.`.
Texts path_split(Arena *arena, const char *path);
// The path without empty parts and `.`; so "" for the current folder.
const char *path_tidy(Arena *arena, const char *path);
// The system opens no longer path, and some work on one takes time for each pair of its parts.
enum { LONGEST_PATH = 4096 };
// Whether it is tidy and, links aside, names something below the folder that it starts from.
bool path_is_inside(const char *path);
// A form that holds in any folder. Links are kept.
const char *path_absolute(Arena *arena, const char *path);
// The same without `..`, each of which takes away the name before it, even that of a link.
const char *path_absolute_plain(Arena *arena, const char *path);
// The one absolute path of it that has no links, or NULL if it cannot be reached.
const char *path_resolve(Arena *arena, const char *path);
// The same for its folders alone, as far as they exist. A link at its end is kept.
const char *path_resolve_folders(Arena *arena, const char *path);
// These two take resolved paths. A folder lies in itself.
bool path_lies_in(const char *path, const char *folder);
const char *path_relative(Arena *arena, const char *path, const char *folder);
