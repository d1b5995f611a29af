// What each module was last built from in this checkout, so that `explain` can say what changed.
// It is kept in the cache, and never decides what a build does.
#pragma once

#include "base/map.h"
#include "cache/cache.h"
#include "qvrbuild/build/records.h"
#include "qvrbuild/project/project.h"

// Part of a hash, which tells one text from the next. 0 stands for none.
typedef uint32_t Mark;

typedef struct {
    const char *name;
    Mark mark;
} NamedMark;

// The files that a module was read from.
typedef struct {
    Mark source, data;
    VECTOR(NamedMark) lexicons;
} FileMarks;

typedef struct {
    const char *folder;  // a target's name, or SCHEMA_FOLDER
    Mark text;           // that the file was left with
    const char *checker; // the version that last judged it, or ""
} PastOutput;

// The parts of a key that are settings, in the order of Recipe.settings.
typedef enum {
    SETTING_RELEASE,
    SETTING_ENTRY,
    SETTING_SAVE,
    SETTING_GENERATE,
    SETTING_BUILD,
    SETTING_TARGETS,
    SETTING_COUNT,
} Setting;

typedef struct {
    FileMarks files;
    const char *settings[SETTING_COUNT]; // as text; "" if not set
    VECTOR(PastOutput) outputs;
} Recipe;

typedef struct {
    Map by_module; // encoded recipes
    bool is_own;   // rather than that of the last checkout to build the project with this cache
} History;

Mark mark_of(CacheKey digest);
FileMarks marks_of_files(Arena *arena, Bytes source, LexiconFiles lexicons, Bytes data);
// With no outputs.
Recipe recipe_of(Arena *arena, const ProjectModule *module, FileMarks files);
// NULL if it has none in that folder.
PastOutput *recipe_output(const Recipe *recipe, const char *folder);

// Of this checkout's history; of the digest of the states in that; and of the record that holds the
// key of the project's latest history in any checkout.
CacheKey key_of_history(Arena *arena, const Project *project);
CacheKey key_of_states(CacheKey history);
CacheKey key_of_latest_history(const Project *project);

History history_load(Arena *arena, Cache *cache, const Project *project);
// False if it does not know the module.
bool history_recall(Arena *arena, const History *history, const char *module, Recipe *recipe);
