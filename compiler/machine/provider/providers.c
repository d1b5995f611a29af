#include "machine/provider/providers.h"

#include <string.h>

#include "base/buffer.h"
#include "base/suggestion.h"
#include "machine/provider/kinds.h"

static const struct {
    const char *name, *keys;
    Kind *bind;
} KINDS[] = {
    {"draw", "kind", bind_draw},
    {"draw-scoring", "kind score_instance", bind_scoring_draw},
    {"replay", "kind values policy score_instance", bind_replay},
    {"enumerate", "kind reduction grouped", bind_enumerate},
    {"score", "kind", bind_score},
    {"collect", "kind combine forkable", bind_collect},
    {"search", "kind reduction", bind_search},
    {"param", "kind values", bind_param},
    {"state", "kind initial", bind_state},
};

const char *find_unknown_key(Arena *arena, const json_t *object, const char *keys) {
    const char *key;
    const json_t *value;
    json_object_foreach((json_t *)object, key, value) {
        if (!text_among(key, keys)) {
            Suggestion suggestion = {.typed = key};
            suggestion_offer_words(arena, &suggestion, keys);
            return text_format(arena, "has the unknown key `%s`%s", key,
                               suggestion.best != NULL
                                   ? suggestion_hint(arena, &suggestion)
                                   : text_format(arena, "; it takes: %s", keys));
        }
    }
    return NULL;
}

// The origin path is `structural/<role>/<name>/instance`.
static const char *origin_part(Arena *arena, const QiecHandler *handler, size_t position) {
    const char *rest =
        text_equal(handler->provider, "attachment") ? handler->provider_option : NULL;
    for (; rest != NULL && position > 0; position--) {
        rest = strchr(rest, '/');
        rest = rest != NULL ? rest + 1 : NULL;
    }
    return rest != NULL ? text_copy(arena, rest, strcspn(rest, "/")) : NULL;
}

const char *attachment_name(Arena *arena, const QiecHandler *handler) {
    return origin_part(arena, handler, 2);
}

static const Provider *bind_kind(Binding *binding) {
    Buffer names = {.arena = binding->arena};
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        if (text_equal(KINDS[i].name,
                       json_string_value(json_object_get(binding->options, "kind")))) {
            binding->fault = find_unknown_key(binding->arena, binding->options, KINDS[i].keys);
            return binding->fault == NULL ? KINDS[i].bind(binding) : NULL;
        }
        buffer_format(&names, " %s", KINDS[i].name);
    }
    binding_require(binding, false, "needs a `kind` that is one of:%s", buffer_text(&names));
    return NULL;
}

static const char *record(Providers *providers, Binding *binding, const Provider *provider) {
    const QiecHandler *handler = binding->handler;
    const char *attachment = attachment_name(providers->arena, handler);
    const char *fault = binding->fault;
    if (!handler->is_foreign) {
        fault = "has clauses of its own, and takes no provider";
    } else if (map_get(&providers->bound, handler->name) != NULL) {
        fault = "is bound twice";
    }
    if (fault != NULL) {
        return text_format(providers->arena, "the %s `%s` %s",
                           attachment != NULL ? "attachment" : "handler",
                           attachment != NULL ? attachment : handler->name, fault);
    }
    map_put(providers->arena, &providers->bound, handler->name, provider);
    return NULL;
}

const char *providers_bind_core(Providers *providers, const QiecHandler *handler,
                                const json_t *options) {
    Binding binding = {providers->arena, handler, .options = options};
    return record(providers, &binding, bind_kind(&binding));
}

const char *providers_bind_remote(Providers *providers, const QiecHandler *handler,
                                  Remote *remote) {
    Binding binding = {providers->arena, .handler = handler};
    return record(providers, &binding, bind_remote(&binding, remote));
}

// Neither kind that a descriptor can name keeps its options.
static const char *bind_described(Providers *providers, const QiecHandler *handler) {
    if (!text_among(handler->provider, "search collect")) {
        return NULL;
    }
    json_t *options = json_pack("{ss ss*}", "kind", handler->provider,
                                text_equal(handler->provider, "search") ? "reduction" : "combine",
                                handler->provider_option);
    const char *fault = providers_bind_core(providers, handler, options);
    json_decref(options);
    return fault;
}

static const Provider *bind(Host *host, const QiecHandler *handler, Span span,
                            Diagnostics *diagnostics) {
    Providers *providers = (Providers *)host;
    const Provider *provider = map_get(&providers->bound, handler->name);
    if (provider != NULL || handler->provider == NULL) {
        return provider;
    }
    const char *attachment = attachment_name(providers->arena, handler);
    if (attachment != NULL && providers->otherwise == NULL) {
        diagnose_error(diagnostics, span, "qiec-run-evaluation",
                       "the attachment `%s` (%s) has no provider; name a command that computes it "
                       "in a `--runtime` file",
                       attachment, handler->provider_option);
        return NULL;
    }
    const char *fault = attachment != NULL
                            ? providers_bind_remote(providers, handler, providers->otherwise)
                            : bind_described(providers, handler);
    if (fault != NULL) {
        diagnose_error(diagnostics, span, "qiec-run-provider", "%s", fault);
    }
    return map_get(&providers->bound, handler->name);
}

Providers providers_open(Arena *arena) {
    return (Providers){{bind}, .arena = arena};
}
