#include <errno.h>
#include <stdint.h>
#include <string.h>

#include "base/limits.h"
#include "qvrbuild/carrying/carrying.h"
#include "qvrbuild/dataset/data_file.h"
#include "qvrbuild/source.h"
#include "qvrbuild/system/file.h"
#include "qvrbuild/system/large_file.h"
#include "qvrbuild/system/view.h"

enum { FIRST_FILE = 2 };

// Places in a file are 32-bit offsets.
static const size_t MOST_DRAWS_BYTES = UINT32_MAX - 1;

// Planning

// Its folder is made first, since `new/../data.json` leads nowhere until `new` is there.
static bool spares_inputs(const Invocation *invocation, const char *output) {
    Arena *arena = invocation->arena;
    int error = output != NULL ? folder_make(arena, path_folder(arena, output)) : 0;
    if (error != 0) {
        report_unwritable(invocation->report, output, error);
        return false;
    }
    VECTOR_EACH (input, &invocation->operands) {
        if (output != NULL ? file_same(output, *input) : file_is_standard_output(*input)) {
            report_error(invocation->report, STATUS_USAGE, PLACE_FILE(*input), "carry-overwrites",
                         "%s is this very file, which is never overwritten; name another with "
                         "--output",
                         output != NULL ? text_format(arena, "`%s`", output) : "standard output");
            return false;
        }
    }
    FileKind kind = output != NULL ? view_kind(&DISK, output) : FILE_ABSENT;
    if (kind != FILE_ABSENT && kind != FILE_REGULAR) {
        invocation_misuse(invocation, "wanted a plain file to write, but `%s` is none", output);
        return false;
    }
    return true;
}

// A link leads to the file that is replaced.
static const char *destination_of(Arena *arena, const char *output) {
    const char *resolved = path_resolve(arena, output);
    const char *folder = path_resolve(arena, path_folder(arena, output));
    return resolved != NULL ? resolved
           : folder != NULL ? path_join(arena, folder, path_name(output))
                            : output;
}

bool routes_plan(const Invocation *invocation, Routes *routes) {
    Arena *arena = invocation->arena;
    const char *output = invocation_value(invocation, "output");
    size_t count = invocation->operands.count - FIRST_FILE;
    if (text_equal(output, "") ||
        (output == NULL && (count > 1 || invocation->report->format != FORMAT_TEXT))) {
        invocation_misuse(invocation, "wanted --output with %s",
                          output != NULL ? "a path"
                          : count > 1    ? "a folder for several files"
                                         : "any --format but text");
        return false;
    }
    bool is_folder =
        output != NULL && (count > 1 || text_ends_with(output, "/") || folder_exists(output));
    Map taken = {0};
    for (size_t i = 0; i < count; i++) {
        Route route = {invocation->operands.items[FIRST_FILE + i], output};
        if (is_folder) {
            route.output = path_tidy(arena, path_join(arena, output, path_name(route.input)));
        }
        if (!spares_inputs(invocation, route.output)) {
            return false;
        }
        const char *destination = output != NULL ? destination_of(arena, route.output) : "";
        if (map_get(&taken, destination) != NULL) {
            invocation_misuse(invocation, "`%s` and `%s` would both be written to `%s`",
                              (const char *)map_get(&taken, destination), route.input,
                              route.output);
            return false;
        }
        map_put(arena, &taken, destination, route.input);
        VECTOR_PUSH(arena, routes, route);
    }
    return true;
}

// Carrying

typedef struct {
    const Report *report;
    LargeFile input;
    NewFile output; // unopened for standard output
    bool has_output;
    Texts changes;
} Trip;

static void take_piece(void *context, Bytes piece, size_t done) {
    Trip *trip = context;
    if (trip->output.stream != NULL) {
        new_file_add(&trip->output, piece);
    } else {
        report_print(trip->report, piece);
    }
    large_file_release(&trip->input, done);
}

void carry_text(Carrier *carrier, Cargo *cargo) {
    Diagnostics *diagnostics = cargo->diagnostics;
    DataKind kind = data_kind(cargo->text, diagnostics);
    if (kind == DATA_UNREADABLE) {
        return;
    }
    if (kind == DATA_CSV) {
        carry_draws(carrier, cargo);
    } else if (cargo->text.size > LIMIT_SOURCE_BYTES) {
        diagnose_error(diagnostics, (Span){0}, "file-too-large",
                       "wanted at most %d MiB of JSON, found more", LIMIT_SOURCE_BYTES >> 20);
    } else {
        json_t *document = data_parse(cargo->text, diagnostics);
        json_decref(document);
        if (diagnostics->error_count == 0) {
            carry_json(carrier, cargo);
        }
    }
}

// The lines after the last diagnostic need not be counted.
static void report_cargo(Report *report, const char *path, const Cargo *cargo) {
    size_t end = 0;
    VECTOR_EACH (diagnostic, &cargo->diagnostics->list) {
        end = diagnostic->span.end > end ? diagnostic->span.end : end;
    }
    const char *line_end = memchr(cargo->text.data + end, '\n', cargo->text.size - end);
    end = line_end != NULL ? (size_t)(line_end - cargo->text.data) + 1 : cargo->text.size;
    report_diagnostics(report, (Source){path, {cargo->text.data, end}}, cargo->diagnostics);
}

static void travel(const Invocation *invocation, Carrier *carrier, Route route, Trip *trip) {
    Arena *arena = invocation->arena;
    Arena scratch = {0};
    int error = large_file_open(&scratch, route.input, MOST_DRAWS_BYTES, &trip->input);
    if (error == EFBIG) {
        report_error(invocation->report, STATUS_FINDINGS, PLACE_FILE(route.input), "file-too-large",
                     "wanted less than 4 GiB in `%s`, found more", route.input);
    } else if (error != 0) {
        source_report_unread(invocation->report, route.input, PLACE_COMMAND, error);
    } else if (route.output != NULL &&
               (error = new_file_open(arena, destination_of(arena, route.output), &trip->output)) !=
                   0) {
        report_unwritable(invocation->report, route.output, error);
    } else {
        Cargo cargo = {trip->input.text, invocation_has(invocation, "to"), take_piece, trip,
                       .diagnostics = &(Diagnostics){.arena = &scratch}};
        carry_text(carrier, &cargo);
        report_cargo(invocation->report, route.input, &cargo);
        VECTOR_EACH (change, &cargo.changes) {
            VECTOR_PUSH(arena, &trip->changes, text_keep(arena, *change));
        }
        trip->has_output = route.output != NULL;
        if (trip->has_output && (error = new_file_close(&trip->output)) != 0) {
            report_unwritable(invocation->report, route.output, error);
        }
    }
    large_file_close(&trip->input);
    arena_free(&scratch);
}

static json_t *tell(const Invocation *invocation, Route route, Texts changes) {
    enum { MOST_TOLD = 12 };
    Buffer words = {.arena = invocation->arena};
    for (size_t i = 0; i < changes.count && i < MOST_TOLD; i++) {
        buffer_format(&words, "%s%s", i > 0 ? ", " : "", changes.items[i]);
    }
    if (changes.count > MOST_TOLD) {
        buffer_format(&words, ", and %zu more", changes.count - MOST_TOLD);
    }
    report_note(invocation->report, "carried `%s`%s: %s", route.input,
                route.output != NULL ? text_format(words.arena, " to `%s`", route.output) : "",
                changes.count > 0 ? buffer_text(&words) : "no value changed");
    return json_pack("{so so so}", "input", report_string(route.input), "output",
                     report_string(route.output), "changes", report_strings(changes));
}

void routes_carry(const Invocation *invocation, Carrier *carrier, const Policies *policies,
                  Routes routes) {
    Report *report = invocation->report;
    Trip *trips = ARENA_ARRAY(invocation->arena, Trip, routes.count);
    for (size_t i = 0; i < routes.count; i++) {
        trips[i].report = report;
        travel(invocation, carrier, routes.items[i], &trips[i]);
    }
    // A policy that met nothing is likely a slip, but an error may have kept it from its value.
    VECTOR_EACH (policy, policies) {
        if (!policy->is_used && report->error_count == 0) {
            report_warning(report, PLACE_COMMAND, "carry-unused-policy",
                           "`--%s %s` applies to nothing in these versions and files",
                           policy_flag(policy->kind), policy->name);
        }
    }
    json_t *files = json_array();
    for (size_t i = 0; i < routes.count; i++) {
        bool is_sound = report->status == STATUS_SUCCESS;
        int error = trips[i].has_output && is_sound ? new_file_publish(&trips[i].output) : 0;
        if (error != 0) {
            report_unwritable(invocation->report, routes.items[i].output, error);
        } else if (is_sound) {
            json_array_append_new(files, tell(invocation, routes.items[i], trips[i].changes));
        } else if (trips[i].has_output) {
            new_file_discard(&trips[i].output);
        }
    }
    report_set(report, "files", files);
}
