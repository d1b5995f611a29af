#include "qvrbuild/run/runtime.h"

#include "base/suggestion.h"
#include "qvrbuild/dataset/data_file.h"
#include "qvrbuild/system/conversation.h"
#include "qvrbuild/system/path.h"

enum { ANSWER_SECONDS = 60 };

// The handlers that the file can name under one key.
typedef struct {
    const char *key, *noun;
    Map handlers;
    Texts names;
} Names;

typedef struct {
    Runtime *runtime;
    Arena *arena;
    Report *report;
    const char *path;
    const char *place; // in the file: `providers[0]`
    Names handlers, attachments;
} Reader;

// Reports the fault, if there is one.
static bool accept(const Reader *reader, const char *fault) {
    if (fault != NULL) {
        report_error(reader->report, STATUS_FINDINGS, PLACE_FILE(reader->path), "qiec-run-provider",
                     "%s: %s", reader->place, fault);
    }
    return fault == NULL;
}

static bool require(const Reader *reader, bool holds, const char *fault) {
    return accept(reader, holds ? NULL : fault);
}

// An object that is absent passes too.
static bool has_only(const Reader *reader, const json_t *object, const char *what,
                     const char *keys) {
    const char *fault = object == NULL || json_is_object(object)
                            ? find_unknown_key(reader->arena, object, keys)
                            : "must be an object";
    return fault == NULL || accept(reader, text_format(reader->arena, "%s %s", what, fault));
}

static bool is_list_of_strings(const json_t *json) {
    bool fits = json_is_array(json);
    for (size_t i = 0; fits && i < json_array_size(json); i++) {
        fits = json_is_string(json_array_get(json, i));
    }
    return fits;
}

// NULL after an error.
static const QiecHandler *find_handler(const Reader *reader, const Names *known, const char *name) {
    const QiecHandler *handler = map_get(&known->handlers, name);
    if (handler == NULL) {
        Suggestion suggestion = {.typed = name};
        suggestion_offer_last(&suggestion, known->names.items, known->names.count);
        accept(reader, text_format(reader->arena, "the module has no %s `%s`%s", known->noun, name,
                                   suggestion_hint(reader->arena, &suggestion)));
    }
    return handler;
}

static bool read_core(const Reader *reader, const json_t *options) {
    const json_t *handlers = json_object_get(options, "handlers");
    bool fits = has_only(reader, options, "`options`", "handlers") &&
                require(reader, handlers == NULL || json_is_object(handlers),
                        "`handlers` must be an object with a member for each");
    const char *name;
    const json_t *settings;
    json_object_foreach(fits ? (json_t *)handlers : NULL, name, settings) {
        const QiecHandler *handler = find_handler(reader, &reader->handlers, name);
        if (handler == NULL ||
            !accept(reader, providers_bind_core(&reader->runtime->providers, handler, settings))) {
            return false;
        }
    }
    return fits;
}

static bool bind_listed(const Reader *reader, const json_t *options, const Names *known,
                        Remote *remote) {
    const json_t *list = json_object_get(options, known->key);
    bool fits = require(reader, list == NULL || is_list_of_strings(list),
                        text_format(reader->arena, "`%s` must be a list of names", known->key));
    for (size_t i = 0; fits && i < json_array_size(list); i++) {
        const QiecHandler *handler =
            find_handler(reader, known, json_string_value(json_array_get(list, i)));
        fits = handler != NULL &&
               accept(reader, providers_bind_remote(&reader->runtime->providers, handler, remote));
    }
    return fits;
}

// NULL after an error.
static Remote *read_responder(const Reader *reader, const json_t *options) {
    Arena *arena = reader->arena;
    const json_t *command = json_object_get(options, "command");
    const json_t *limit = json_object_get(options, "time_limit");
    if (!has_only(reader, options, "`options`", "command handlers attachments time_limit") ||
        !require(
            reader, is_list_of_strings(command) && json_array_size(command) > 0,
            "`command` must list a program and its arguments, as in [\"python3\", \"p.py\"]") ||
        !require(reader, limit == NULL || json_number_value(limit) > 0,
                 "`time_limit` must be a positive number of seconds") ||
        !require(reader, reader->runtime->responders.count < MOST_CONVERSATIONS,
                 text_format(arena, "a file may name %d commands at most", MOST_CONVERSATIONS))) {
        return NULL;
    }
    const char **words = ARENA_ARRAY(arena, const char *, json_array_size(command) + 1);
    for (size_t i = 0; i < json_array_size(command); i++) {
        words[i] = json_string_value(json_array_get(command, i));
    }
    Responder *responder =
        responder_make(arena, words, path_folder(arena, reader->path),
                       limit != NULL ? json_number_value(limit) : ANSWER_SECONDS);
    VECTOR_PUSH(arena, &reader->runtime->responders, responder);
    return responder_remote(responder);
}

static bool read_command(const Reader *reader, const json_t *options) {
    Providers *providers = &reader->runtime->providers;
    Remote *remote = read_responder(reader, options);
    if (remote == NULL) {
        return false;
    }
    if (json_object_get(options, "handlers") != NULL ||
        json_object_get(options, "attachments") != NULL) {
        return bind_listed(reader, options, &reader->handlers, remote) &&
               bind_listed(reader, options, &reader->attachments, remote);
    }
    bool is_first = providers->otherwise == NULL;
    providers->otherwise = remote;
    return require(reader, is_first,
                   "an earlier command serves every attachment; list this one's `attachments`");
}

static bool read_provider(const Reader *reader, const json_t *provider) {
    const char *name = json_string_value(json_object_get(provider, "name"));
    const json_t *options = json_object_get(provider, "options");
    return has_only(reader, provider, "it", "name options") &&
           require(reader, name != NULL && text_among(name, "core command"),
                   "`name` must be \"core\" or \"command\"") &&
           (text_equal(name, "core") ? read_core(reader, options) : read_command(reader, options));
}

static void index_handlers(Reader *reader, const QiecModule *module) {
    VECTOR_EACH (handler, &module->handlers) {
        const char *attachment = attachment_name(reader->arena, *handler);
        Names *known = attachment != NULL ? &reader->attachments : &reader->handlers;
        const char *name = attachment != NULL ? attachment : (*handler)->name;
        map_put(reader->arena, &known->handlers, name, *handler);
        VECTOR_PUSH(reader->arena, &known->names, name);
    }
}

bool runtime_open(Runtime *runtime, const Invocation *invocation, const QiecModule *module) {
    Arena *arena = invocation->arena;
    const char *path = invocation_value(invocation, "runtime");
    *runtime = (Runtime){.providers = providers_open(arena)};
    if (path == NULL) {
        return true;
    }
    runtime->file = data_read(arena, invocation->report, path, PLACE_COMMAND);
    Reader reader = {runtime,
                     arena,
                     invocation->report,
                     path,
                     "the runtime file",
                     {"handlers", .noun = "handler"},
                     {"attachments", .noun = "attachment"}};
    index_handlers(&reader, module);
    const json_t *providers = json_object_get(runtime->file, "providers");
    bool fits = runtime->file != NULL && has_only(&reader, runtime->file, "it", "providers") &&
                require(&reader, json_is_array(providers), "`providers` must be a list");
    for (size_t i = 0; fits && i < json_array_size(providers); i++) {
        reader.place = text_format(arena, "providers[%zu]", i);
        fits = read_provider(&reader, json_array_get(providers, i));
    }
    return fits;
}

void runtime_close(Runtime *runtime) {
    VECTOR_EACH (responder, &runtime->responders) {
        responder_stop(*responder);
    }
    json_decref(runtime->file);
}
