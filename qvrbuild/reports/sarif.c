// SARIF 2.1.0, with each property that GitHub's code scanning requires of a tool. It holds no time
// and no path of this machine's checkout, so equal runs give equal logs.
#include <ctype.h>
#include <string.h>

#include "qvrbuild/cli/display.h"
#include "qvrbuild/identity.h"
#include "qvrbuild/reports/rules.h"
#include "qvrbuild/reports/writer.h"

typedef struct {
    Writer *writer;
    Arena *arena;
    Rules manual;
    json_t *rules; // those that a result refers to
    Map indexes;   // into them, by id
    bool has_waivers;
} Log;

// In a message, `{0}` is a placeholder and `[words](place)` a link. Brackets are escaped only
// where they could be misread, since not every viewer takes the backslashes out.
static json_t *message_of(Arena *arena, const char *text) {
    bool could_link = strstr(text, "](") != NULL || strchr(text, '\\') != NULL;
    Buffer out = {.arena = arena};
    for (text = display_text(arena, text); *text != '\0'; text++) {
        if (*text == '{' || *text == '}') {
            buffer_add_character(&out, *text);
        } else if (could_link && strchr("[]\\", *text) != NULL) {
            buffer_add_character(&out, '\\');
        }
        buffer_add_character(&out, *text);
    }
    return json_pack("{ss}", "text", buffer_text(&out));
}

static json_t *artifact_of(const Log *log, const char *file) {
    const char *path = writer_path(log->writer, file);
    bool is_outside = path[0] == '/';
    Buffer uri = {.arena = log->arena};
    buffer_add(&uri, is_outside ? "file://" : "");
    for (; *path != '\0'; path++) {
        unsigned char byte = (unsigned char)*path;
        if (isalnum(byte) || strchr("/-._~", byte) != NULL) {
            buffer_add_character(&uri, *path);
        } else {
            buffer_format(&uri, "%%%02X", byte);
        }
    }
    return json_pack("{ss ss*}", "uri", buffer_text(&uri), "uriBaseId",
                     is_outside ? NULL : "%SRCROOT%");
}

// GitHub requires a region, so a file as a whole is marked at its start.
static json_t *location_of(const Log *log, const Remark *remark) {
    Region region = region_or_start(remark->region);
    return json_pack("{s{so s{sI sI sI sI}}}", "physicalLocation",       //
                     "artifactLocation", artifact_of(log, remark->file), //
                     "region", "startLine", (json_int_t)region.line,     //
                     "startColumn", (json_int_t)region.column,           //
                     "endLine", (json_int_t)region.end_line,             //
                     "endColumn", (json_int_t)region.end_column);
}

static const char *as_sentence(Arena *arena, const char *text) {
    return text_format(arena, "%c%s.", toupper((unsigned char)text[0]), text + 1);
}

// The rules of `diff` are named by what happened: `prior-changed`.
static const char *in_words(Arena *arena, const char *code) {
    char *words = text_keep(arena, code);
    for (char *dash = strchr(words, '-'); dash != NULL; dash = strchr(dash, '-')) {
        *dash = ' ';
    }
    return words;
}

static json_t *describe_rule(const Log *log, const char *id, const Rule *rule,
                             const Remark *remark) {
    Arena *arena = log->arena;
    const char *cause = as_sentence(arena, rule != NULL ? rule->cause : in_words(arena, id));
    const char *help =
        remark->impact != NULL
            ? "This is a change that `qvrbuild diff` found. If it is intended, list it under "
              "`accept` in project.yaml. See commands/diff.md in qvrbuild's manual."
            : text_format(arena, "%s See diagnostics.md in qvrbuild's manual.", cause);
    RemarkLevel level = rule == NULL || rule->is_warning ? LEVEL_WARNING : LEVEL_ERROR;
    return json_pack("{ss so so so s{ss}}", "id", id,              //
                     "shortDescription", message_of(arena, cause), //
                     "fullDescription", message_of(arena, cause),  //
                     "help", message_of(arena, help),              //
                     "defaultConfiguration", "level", level_name(level));
}

static size_t index_of_rule(Log *log, const Remark *remark) {
    const Rule *rule = remark->impact != NULL ? NULL : rules_find(&log->manual, remark->code);
    const char *id = rule != NULL ? rule->id : display_text(log->arena, remark->code);
    const size_t *index = map_get(&log->indexes, id);
    if (index == NULL) {
        index = ARENA_MAKE(log->arena, size_t, json_array_size(log->rules));
        map_put(log->arena, &log->indexes, id, index);
        json_array_append_new(log->rules, describe_rule(log, id, rule, remark));
    }
    return *index;
}

static json_t *suppressions_of(const Remark *remark) {
    if (remark->waiver == NULL) {
        return json_array();
    }
    return json_pack("[{ss ss so*}]", "kind", "external", "status", "accepted", "justification",
                     remark->waiver[0] != '\0' ? report_string(remark->waiver) : NULL);
}

static json_t *result_of(Log *log, const Remark *remark) {
    size_t index = index_of_rule(log, remark);
    json_t *properties = remark->impact != NULL
                             ? json_pack("{so ss}", "module", report_string(remark->module),
                                         "impact", remark->impact)
                             : json_pack("{so}", "code", report_string(remark->code));
    // SARIF wants suppressions in every result or in none.
    return json_pack("{sO sI ss so s[o] so* so}",                                        //
                     "ruleId", json_object_get(json_array_get(log->rules, index), "id"), //
                     "ruleIndex", (json_int_t)index,                                     //
                     "level", level_name(remark->level),                                 //
                     "message", message_of(log->arena, remark->message),                 //
                     "locations", location_of(log, remark),                              //
                     "suppressions", log->has_waivers ? suppressions_of(remark) : NULL,  //
                     "properties", properties);
}

// GitHub takes no result without a place, and such a remark is about the run in any case.
static json_t *notification_of(const Log *log, const Remark *remark) {
    return json_pack("{so* ss so}", "descriptor",
                     remark->code != NULL ? json_pack("{so}", "id", report_string(remark->code))
                                          : NULL,        //
                     "level", level_name(remark->level), //
                     "message", message_of(log->arena, remark->message));
}

void write_sarif(Writer *writer) {
    Arena *arena = writer->out.arena;
    Log log = {writer, arena, .manual = rules_read(arena), .rules = json_array()};
    VECTOR_EACH (remark, &writer->ledger->remarks) {
        log.has_waivers |= (*remark)->waiver != NULL;
    }
    json_t *results = json_array();
    json_t *notifications = json_array();
    bool is_complete = writer->status != STATUS_USAGE;
    VECTOR_EACH (remark, &writer->ledger->remarks) {
        if ((*remark)->file != NULL) {
            json_array_append_new(results, result_of(&log, *remark));
        } else {
            json_array_append_new(notifications, notification_of(&log, *remark));
            is_complete &= (*remark)->level != LEVEL_ERROR;
        }
    }
    json_t *driver = json_pack("{ss ss so}", "name", "qvrbuild", "semanticVersion", BUILD_VERSION,
                               "rules", log.rules);
    json_t *invocation =
        json_pack("{sb si so}", "executionSuccessful", is_complete, "exitCode", (int)writer->status,
                  "toolExecutionNotifications", notifications);
    json_t *run = json_pack("{s{so} s[o] ss so}", "tool", "driver", driver, "invocations",
                            invocation, "columnKind", "unicodeCodePoints", "results", results);
    json_t *document =
        json_pack("{ss ss s[o]}", "$schema", "https://json.schemastore.org/sarif-2.1.0.json",
                  "version", "2.1.0", "runs", run);
    json_dump_callback(document, buffer_take_piece, &writer->out, JSON_INDENT(2));
    buffer_add(&writer->out, "\n");
    json_decref(document);
}
