// A history is a run of modules: each has a name, a digest of its state, and its recipe. Beside it
// lies a digest of all those states, which is all that a build with nothing to do reads.
#include "qvrbuild/build/build.h"

#include "qvrbuild/identity.h"
#include "qvrbuild/project/choices.h"
#include "qvrbuild/texts.h"

// To be changed with the encoding, since other builds of qvrbuild read it too.
#define FORMAT "history 1"

typedef struct {
    Mark state;
    Bytes recipe;
} Memo;

Mark mark_of(CacheKey digest) {
    return (Mark)digest.low | 1;
}

FileMarks marks_of_files(Arena *arena, Bytes source, LexiconFiles lexicons, Bytes data) {
    FileMarks marks = {mark_of(cache_key(source)),
                       .data = data.data == NULL ? 0 : mark_of(cache_key(data))};
    VECTOR_EACH (file, &lexicons) {
        VECTOR_PUSH(arena, &marks.lexicons,
                    (NamedMark){text_keep(arena, file->path),
                                file->fault != NULL ? 0 : mark_of(cache_key(file->text))});
    }
    return marks;
}

Recipe recipe_of(Arena *arena, const ProjectModule *module, FileMarks files) {
    const ModuleSettings *settings = module->settings;
    Texts generate = {0};
    for (size_t kind = 0; kind < IR_GENERATE_KIND_COUNT; kind++) {
        if (settings->generate.wants[kind]) {
            VECTOR_PUSH(arena, &generate, ir_generate_name((IrGenerateKind)kind));
        }
    }
    Texts targets = targets_names(arena, settings->targets);
    bool has_release = module->language != RELEASE_UNKNOWN;
    return (Recipe){
        files, .settings = {
                   [SETTING_RELEASE] = has_release ? release_text(arena, module->language) : "",
                   [SETTING_ENTRY] = settings->entry != NULL ? settings->entry : "",
                   [SETTING_SAVE] = texts_joined(arena, settings->save, ", "),
                   [SETTING_GENERATE] = texts_joined(arena, generate, ", "),
                   [SETTING_BUILD] = BUILD_IDENTITY,
                   [SETTING_TARGETS] = texts_joined(arena, targets, ", "),
               }};
}

PastOutput *recipe_output(const Recipe *recipe, const char *folder) {
    VECTOR_EACH (output, &recipe->outputs) {
        if (text_equal(output->folder, folder)) {
            return output;
        }
    }
    return NULL;
}

static Bytes recipe_encode(Arena *arena, const Recipe *recipe) {
    Buffer record = {.arena = arena};
    record_add_number(&record, recipe->files.source);
    record_add_number(&record, recipe->files.data);
    record_add_number(&record, recipe->files.lexicons.count);
    VECTOR_EACH (file, &recipe->files.lexicons) {
        record_add_text(&record, file->name);
        record_add_number(&record, file->mark);
    }
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        record_add_text(&record, recipe->settings[i]);
    }
    VECTOR_EACH (output, &recipe->outputs) {
        record_add_text(&record, output->folder);
        record_add_number(&record, output->text);
        record_add_text(&record, output->checker);
    }
    return buffer_bytes(&record);
}

bool history_recall(Arena *arena, const History *history, const char *module, Recipe *recipe) {
    const Memo *memo = map_get(&history->by_module, module);
    RecordReader reader = {.rest = memo != NULL ? memo->recipe : bytes_of("")};
    *recipe = (Recipe){.files.source = (Mark)record_take_number(&reader)};
    recipe->files.data = (Mark)record_take_number(&reader);
    for (uint64_t left = record_take_number(&reader); left > 0 && !reader.failed; left--) {
        const char *name = record_take_text(&reader);
        VECTOR_PUSH(arena, &recipe->files.lexicons,
                    (NamedMark){name, (Mark)record_take_number(&reader)});
    }
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        recipe->settings[i] = record_take_text(&reader);
    }
    while (record_has_more(&reader)) {
        PastOutput output = {.folder = record_take_text(&reader)};
        output.text = (Mark)record_take_number(&reader);
        output.checker = record_take_text(&reader);
        VECTOR_PUSH(arena, &recipe->outputs, output);
    }
    return !reader.failed;
}

CacheKey key_of_latest_history(const Project *project) {
    return cache_key_chain(cache_key(bytes_of(FORMAT)),
                           bytes_of(project->name != NULL ? project->name : ""));
}

// Checkouts that share a cache differ in nothing but their place.
CacheKey key_of_history(Arena *arena, const Project *project) {
    const char *root = path_resolve(arena, path_join(arena, project->root, "."));
    return cache_key_chain(cache_key(bytes_of(FORMAT " at")), bytes_of(root != NULL ? root : ""));
}

CacheKey key_of_states(CacheKey history) {
    return cache_key_chain(history, bytes_of("states"));
}

// Gives the record, whose data is NULL if there is none.
static Bytes read_history(Arena *arena, Cache *cache, CacheKey key, History *history) {
    Bytes record = {0};
    cache_get(cache, arena, key, &record);
    for (RecordReader reader = {.rest = record}; record_has_more(&reader);) {
        const char *name = record_take_text(&reader);
        Memo *memo = ARENA_MAKE(arena, Memo, .state = (Mark)record_take_number(&reader));
        memo->recipe = record_take_bytes(&reader);
        map_put(arena, &history->by_module, name, memo);
    }
    return record;
}

History history_load(Arena *arena, Cache *cache, const Project *project) {
    History history = {0};
    history.is_own =
        read_history(arena, cache, key_of_history(arena, project), &history).data != NULL;
    RecordReader latest = {0};
    if (!history.is_own && cache_get(cache, arena, key_of_latest_history(project), &latest.rest)) {
        read_history(arena, cache, record_take_key(&latest), &history);
    }
    return history;
}

static const Examiner *judge_of(const Build *build, const Output *output) {
    bool is_judged = output->check != NULL && output->check->status != CHECK_SKIPPED;
    return is_judged ? checks_known_examiner(&build->checks, output->target->checker) : NULL;
}

// Changes whenever its recipe would. The schema stands for the listed targets.
static Mark state_of(const Build *build, const Unit *unit) {
    uint64_t outputs = unit->schema->text;
    VECTOR_EACH (output, &unit->outputs) {
        const Examiner *judge = judge_of(build, output);
        outputs = outputs * 31 + output->file->text + (judge != NULL ? judge->key.low : 0);
    }
    return mark_of(
        cache_key_chain(unit->data_key, (Bytes){(const char *)&outputs, sizeof outputs}));
}

// A file that this build did not reach, or did not have checked, stays as it was known.
static void note_output(Arena *arena, Recipe *recipe, const char *folder, const OutputFile *file,
                        const Examiner *judge) {
    if (recipe_output(recipe, folder) == NULL) {
        VECTOR_PUSH(arena, &recipe->outputs, (PastOutput){folder, .checker = ""});
    }
    PastOutput *past = recipe_output(recipe, folder);
    Mark text = !file->listed ? 0 : file->text != 0 ? file->text : past->text;
    past->checker = judge != NULL ? judge->version : text == past->text ? past->checker : "";
    past->text = text;
}

static Bytes revise(const Build *build, Arena *arena, const History *history, const Unit *unit) {
    Recipe past;
    Recipe recipe = recipe_of(arena, unit->module, unit->files);
    if (history_recall(arena, history, unit->module->name, &past)) {
        recipe.outputs = past.outputs;
    }
    note_output(arena, &recipe, SCHEMA_FOLDER, unit->schema, NULL);
    VECTOR_EACH (output, &unit->outputs) {
        note_output(arena, &recipe, output->target->name, output->file, judge_of(build, output));
    }
    return recipe_encode(arena, &recipe);
}

// A build that stopped short of a module has not built it from anything.
static bool was_built(const Unit *unit) {
    return unit->summary != NULL && !unit->wants_schema;
}

// The units are some of the project's modules, in the same order.
static Bytes revise_all(const Build *build, Arena *arena, const History *history) {
    Buffer record = {.arena = arena};
    Arena scratch = {0};
    size_t next = 0;
    VECTOR_EACH (module, &build->project->modules) {
        const Memo *known = map_get(&history->by_module, module->name);
        Memo memo = known != NULL ? *known : (Memo){0};
        if (next < build->units.count && build->units.items[next].module == module) {
            const Unit *unit = &build->units.items[next++];
            Mark state = was_built(unit) ? state_of(build, unit) : memo.state;
            if (state != memo.state) {
                memo = (Memo){state, revise(build, &scratch, history, unit)};
            }
        }
        if (memo.state != 0) {
            record_add_text(&record, module->name);
            record_add_number(&record, memo.state);
            record_add_bytes(&record, memo.recipe);
        }
        arena_free(&scratch);
    }
    return buffer_bytes(&record);
}

static CacheKey digest_of_states(const Build *build) {
    CacheKey digest = {0};
    VECTOR_EACH (unit, &build->units) {
        digest.low += was_built(unit) ? state_of(build, unit) : 0;
        digest = cache_key_chain(digest, bytes_of(unit->module->name));
    }
    return digest;
}

void history_save(const Build *build) {
    Arena arena = {0};
    Cache *cache = build->cache;
    CacheKey key = key_of_history(&arena, build->project);
    CacheKey states_key = key_of_states(key);
    CacheKey states = digest_of_states(build);
    Bytes digest = {(const char *)&states, sizeof states};
    Bytes saved;
    if (!cache_get(cache, &arena, states_key, &saved) || !bytes_equal(saved, digest)) {
        History history = {0};
        Bytes old = read_history(&arena, cache, key, &history);
        Bytes revised = revise_all(build, &arena, &history);
        // The digest of a partial build is worth no write of its own.
        if (build->request.is_full || !bytes_equal(old, revised)) {
            cache_end_bundle(cache);
            cache_put(cache, key, revised);
            cache_put(cache, states_key, digest);
            cache_put(cache, key_of_latest_history(build->project),
                      (Bytes){(const char *)&key, sizeof key});
            cache_end_bundle(cache);
        }
    }
    arena_free(&arena);
}
