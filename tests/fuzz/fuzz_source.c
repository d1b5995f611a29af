// Current source, or the JSON of its QIEC, as far as it goes: to the schemas and every target.
// A second section is the text of each lexicon file that it names.
#include "ir/serial.h"
#include "ir/validate.h"
#include "qiec/check.h"
#include "qiec/serial.h"
#include "qvrbuild/describe.h"
#include "syntax/dump.h"
#include "tests/fuzz/harness.h"

enum { DUMPS, SCHEMAS, FIRST_TARGET };

static size_t way_count(void) {
    size_t count = 0;
    while (target_at(count) != NULL) {
        count++;
    }
    return FIRST_TARGET + count;
}

static void dump_module(Arena *arena, const QiecModule *module) {
    qiec_print(&(Buffer){.arena = arena}, module);
    Bytes record = qiec_encode(arena, module);
    const QiecModule *decoded = qiec_decode(arena, record);
    EXPECT(decoded != NULL && bytes_equal(qiec_encode(arena, decoded), record));

    Buffer text = {.arena = arena};
    json_t *document = qiec_to_json(module);
    EXPECT(json_dump_callback(document, buffer_take_piece, &text, JSON_COMPACT) == 0);
    json_decref(document);
    Diagnostics found = {.arena = arena};
    const QiecModule *read = qiec_from_json(arena, buffer_bytes(&text), SPANS_AS_WRITTEN, &found);
    EXPECT_ABOUT(read != NULL && qiec_check(arena, read, &found), found.list.items[0].message);
}

static void dump(Arena *arena, const Compilation *work) {
    if (!qiec_is_json(work->source)) {
        syntax_print(&(Buffer){.arena = arena}, &work->syntax);
        json_decref(syntax_to_json(&work->syntax));
    }
    if (work->reached >= STAGE_QIEC) {
        dump_module(arena, work->module);
    }
    if (work->model != NULL) {
        ir_print(&(Buffer){.arena = arena}, work->model);
        json_decref(ir_to_json(work->model));
    }
}

// A build renders from the cached IR, and `transpile` from the first.
static void render(Arena *arena, const Compilation *work, const Target *target) {
    Diagnostics diagnostics = {.arena = arena};
    Rendering first = target_render(arena, target, work->model, &diagnostics);
    expect_placed(work->source, &diagnostics);
    EXPECT((first.model == NULL) == (diagnostics.error_count > 0));
    if (first.model == NULL) {
        return;
    }
    const char *problem = ir_validate(arena, first.model);
    EXPECT_ABOUT(problem == NULL, problem);
    describe_names(arena, target, first);
    const IrModel *cached = ir_decode(arena, ir_encode(arena, work->model, true));
    EXPECT(cached != NULL);
    EXPECT_ABOUT(bytes_equal(target_render(arena, target, cached, &diagnostics).text, first.text),
                 target->name);
}

void fuzz(Arena *arena, Bytes input) {
    Sections sections = sections_of(arena, input);
    // The size is as good as a coin, and a change to a comment can flip it.
    bool generates = input.size % 2 == 1;
    Compilation work = {.source = sections.items[0],
                        .language = RELEASE_CURRENT,
                        .generate = {{generates, generates, generates}}};
    if (sections.count > 1) {
        work.lexicons = lexicons_named_by(arena, work.source);
        VECTOR_EACH (file, &work.lexicons) {
            *file = (LexiconFile){file->path, .text = sections.items[1]};
        }
    }
    Diagnostics diagnostics = {.arena = arena};
    bool is_lowered = pipeline_run_model(arena, &work, STAGE_IR, &diagnostics);
    expect_placed(work.source, &diagnostics);
    EXPECT((is_lowered || pipeline_is_library(&work)) == (diagnostics.error_count == 0));
    if (is_lowered) {
        const char *problem = ir_validate(arena, work.model);
        EXPECT_ABOUT(problem == NULL, problem);
    }

    size_t count = way_count();
    if (takes_way(input, DUMPS, count)) {
        dump(arena, &work);
    }
    if (takes_way(input, SCHEMAS, count)) {
        SchemaSubject subject = describe_subject(arena, &work, &diagnostics);
        expect_json(schema_of_program(arena, subject));
        expect_json(schema_of_deductions(arena, subject));
    }
    for (size_t way = FIRST_TARGET; is_lowered && way < count; way++) {
        if (takes_way(input, way, count)) {
            render(arena, &work, target_at(way - FIRST_TARGET));
        }
    }
}
