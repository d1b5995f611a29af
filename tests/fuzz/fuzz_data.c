// JSON and CSV. Two sections are a model and its data, to bind, audit and print. Four are for
// `carry`: the old model, the new one, policies such as `set slope=0`, one to a line, and the file.
#include <string.h>

#include "qvrbuild/carrying/carrying.h"
#include "qvrbuild/dataset/dataset.h"
#include "qvrbuild/reference.h"
#include "renderers/target.h"
#include "tests/fuzz/harness.h"

enum { MOST_KEPT_BYTES = 200 << 20, MOST_PRINTED_ENTRIES = 10 * 1000 };

typedef struct {
    Bytes source;
    CarryVersion version; // with no entry if the source has errors
    const Target *target;
    const IrModel *prepared; // for that target, or NULL
} Model;

// Most inputs share their models with an earlier one.
static Arena kept;
static Map models;

static const Model *compile(Arena *arena, Bytes source) {
    static const Target *const PRINTERS[] = {&STAN_TARGET,   &BUGS_TARGET,    &JAGS_TARGET,
                                             &CHURCH_TARGET, &NUMPYRO_TARGET, &TURING_TARGET};
    const char *text = text_copy(arena, source.data, source.size);
    Model *model = map_get(&models, text);
    if (model != NULL) {
        return model;
    }
    text = text_keep(&kept, text);
    model = ARENA_MAKE(&kept, Model, bytes_of(text),
                       .target = PRINTERS[strlen(text) % COUNT_OF(PRINTERS)]);
    map_put(&kept, &models, text, model);
    Compilation work = {.source = model->source, .language = RELEASE_CURRENT};
    Diagnostics diagnostics = {.arena = &kept};
    if (pipeline_run(&kept, &work, STAGE_IR, &diagnostics)) {
        model->prepared = target_render(&kept, model->target, work.model, &diagnostics).model;
    }
    if (work.entry != NULL) {
        model->version = version_of(&kept, &work);
    }
    return model;
}

static const Inputs *bind(Arena *arena, const Model *model, Bytes text, bool points_into_files) {
    Dataset dataset = dataset_open(arena, model->version.entry);
    dataset.points_into_files = points_into_files;
    dataset_add_text(&dataset, (Source){"data", text});
    Diagnostics in_source = {.arena = arena};
    const Inputs *inputs = dataset_check(&dataset, (InputsRequest){0}, SEVERITY_ERROR, &in_source);
    const DataFile *file = dataset.files.items[0];
    expect_placed(model->source, &in_source);
    expect_placed(file->source.text, &file->diagnostics);
    EXPECT(inputs != NULL || in_source.error_count + file->diagnostics.error_count > 0);
    dataset_close(&dataset);
    return inputs;
}

static size_t entry_count(const Inputs *inputs) {
    size_t count = 0;
    for (size_t i = 0; i < inputs->entry->parameters.count; i++) {
        count += inputs->values[i].count;
    }
    return count;
}

// What `data` prints is data for the same model, and prints the same.
static void check_data(Arena *arena, const Model *model, Bytes text) {
    const Inputs *inputs = bind(arena, model, text, text.size % 2 == 0);
    if (inputs == NULL || entry_count(inputs) > MOST_PRINTED_ENTRIES) {
        return;
    }
    const char *printed = inputs_text(arena, inputs);
    const Inputs *again = bind(arena, model, bytes_of(printed), true);
    EXPECT_ABOUT(again != NULL && text_equal(inputs_text(arena, again), printed), printed);
    if (model->prepared != NULL) {
        ProbeJob values = reference_data(arena, inputs, model->prepared);
        model->target->data.print(arena, &values);
    }
}

static bool read_policies(Arena *arena, Bytes text, Policies *policies) {
    Report report = {.format = FORMAT_JSON};
    Invocation invocation = {.arena = arena, .report = &report};
    char *rest = text_copy(arena, text.data, text.size);
    for (char *line; (line = strtok_r(rest, "\n", &rest)) != NULL;) {
        char *value;
        const char *name = strtok_r(line, " ", &value);
        if (name != NULL) {
            VECTOR_PUSH(arena, &invocation.options,
                        (GivenOption){ARENA_MAKE(arena, Option, .name = name), value});
        }
    }
    bool are_read = policies_read(&invocation, policies);
    report_discard(&report);
    return are_read;
}

static void take_piece(void *buffer, Bytes piece, size_t done) {
    (void)done;
    buffer_add_bytes(buffer, piece.data, piece.size);
}

static void carry(Arena *arena, const Model *old, const Model *new, Policies policies, Bytes text) {
    Carrier *carrier = carrier_make(arena, old->version, new->version, &policies);
    Diagnostics warnings = {.arena = arena};
    carrier_needs_refit(carrier, &warnings);
    expect_placed(new->source, &warnings);

    Buffer out = {.arena = arena};
    Diagnostics diagnostics = {.arena = arena};
    Cargo cargo = {text, text.size % 4 == 0, take_piece, &out, .diagnostics = &diagnostics};
    carry_text(carrier, &cargo);
    expect_placed(cargo.text, &diagnostics);
    if (diagnostics.error_count == 0 && cargo.text.size > 0 && cargo.text.data[0] == '{') {
        expect_json(buffer_bytes(&out));
    }
}

void fuzz(Arena *arena, Bytes input) {
    if (arena_size(&kept) > MOST_KEPT_BYTES) {
        arena_free(&kept);
        models = (Map){0};
    }
    Sections sections = sections_of(arena, input);
    const Model *model = compile(arena, sections.items[0]);
    Policies policies = {0};
    if (model->version.entry == NULL) {
        return;
    }
    if (sections.count == 2) {
        check_data(arena, model, sections.items[1]);
    } else if (sections.count == 4 && read_policies(arena, sections.items[2], &policies)) {
        const Model *new = compile(arena, sections.items[1]);
        if (new->version.entry != NULL) {
            carry(arena, model, new, policies, sections.items[3]);
        }
    }
}
