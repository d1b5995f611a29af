// A command that answers requests in JSON lines.
#include <string.h>
#include <sys/wait.h>

#include "base/buffer.h"
#include "machine/json.h"
#include "qvrbuild/run/runtime.h"
#include "qvrbuild/system/conversation.h"

// How long it may take to end once its input is closed, as to save what it has learned.
enum { PARTING_SECONDS = 5 };
enum { LONGEST_COMPLAINT = 500 };

struct Responder {
    Remote remote;
    const char *const *words;
    const char *folder;
    double time_limit;
    Conversation *conversation; // NULL unless it is running
    json_int_t asked;
};

static int stop(Responder *responder, double seconds) {
    int status = conversation_close(responder->conversation, seconds);
    responder->conversation = NULL;
    return status;
}

static const char *explain_silence(Responder *responder, Arena *arena, ReplyKind kind) {
    if (kind == REPLY_NONE) {
        int status = stop(responder, PARTING_SECONDS);
        return WIFEXITED(status) ? text_format(arena, "ended with status %d", WEXITSTATUS(status))
                                 : text_format(arena, "was ended by signal %d", WTERMSIG(status));
    }
    stop(responder, 0);
    return kind == REPLY_LATE
               ? text_format(arena,
                             "wrote no line within %g s, its `time_limit`; it must flush its "
                             "output after each",
                             responder->time_limit)
               : text_format(arena, "wrote a line of more than %d MiB", MOST_REPLY_BYTES >> 20);
}

static const char *judge_reply(const Responder *responder, Arena *arena, const json_t *reply) {
    const json_t *id = json_object_get(reply, "id");
    const json_t *error = json_object_get(reply, "error");
    if (!json_is_integer(id) || json_integer_value(id) != responder->asked) {
        return text_format(arena, "must write an object with the `id` %lld, but wrote %s%s",
                           (long long)responder->asked, id != NULL ? "the `id` " : "",
                           json_is_object(reply) && id == NULL
                               ? "one without"
                               : json_description(arena, id != NULL ? id : reply));
    }
    if (error != NULL && !json_is_null(error)) {
        const char *text = json_text(arena, error);
        return text_format(arena, "reports %.*s%s", LONGEST_COMPLAINT, text,
                           strlen(text) > LONGEST_COMPLAINT ? "..." : "");
    }
    return json_object_get(reply, "value") == NULL ? "wrote neither a `value` nor an `error`"
                                                   : NULL;
}

static json_t *read_reply(const Responder *responder, Arena *arena, Bytes line,
                          const char **fault) {
    json_error_t error;
    size_t start = byte_order_mark_size(line);
    json_t *reply = json_loadb(line.data + start, line.size - start,
                               JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &error);
    *fault = reply != NULL ? judge_reply(responder, arena, reply)
                           : text_format(arena,
                                         "wrote a line that is not JSON (%s); a log belongs on "
                                         "standard error, and infinity is \"inf\"",
                                         error.text);
    json_t *value = *fault == NULL ? json_incref(json_object_get(reply, "value")) : NULL;
    json_decref(reply);
    return value;
}

static json_t *ask(Remote *remote, Arena *arena, json_t *request, const char **fault) {
    Responder *responder = (Responder *)remote;
    int error =
        responder->conversation == NULL
            ? conversation_open(responder->words, responder->folder, &responder->conversation)
            : 0;
    if (error != 0) {
        *fault = text_format(arena, "cannot start: %s", strerror(error));
        return NULL;
    }
    json_object_set_new(request, "id", json_integer(++responder->asked));
    Reply reply = conversation_ask(responder->conversation,
                                   bytes_of(text_format(arena, "%s\n", json_text(arena, request))),
                                   responder->time_limit);
    if (reply.kind != REPLY_GIVEN) {
        *fault = explain_silence(responder, arena, reply.kind);
        return NULL;
    }
    return read_reply(responder, arena, reply.line, fault);
}

Responder *responder_make(Arena *arena, const char *const *words, const char *folder,
                          double time_limit) {
    Buffer name = {.arena = arena};
    for (const char *const *word = words; *word != NULL; word++) {
        buffer_format(&name, "%s%s", word == words ? "the command `" : " ", *word);
    }
    buffer_add_character(&name, '`');
    return ARENA_MAKE(arena, Responder, {buffer_text(&name), ask}, words, folder,
                      .time_limit = time_limit);
}

Remote *responder_remote(Responder *responder) {
    return &responder->remote;
}

void responder_stop(Responder *responder) {
    if (responder->conversation != NULL) {
        stop(responder, PARTING_SECONDS);
    }
}
