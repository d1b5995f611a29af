#include "qvrbuild/build/compile_job.h"

#include "ir/serial.h"
#include "qiec/serial.h"
#include "qvrbuild/build/check_data.h"
#include "qvrbuild/dataset/verdict.h"
#include "qvrbuild/describe.h"
#include "qvrbuild/project/choices.h"

typedef struct {
    Arena *arena;
    CompileJob job;
    CacheKey module_key, entry_key, data_key;
    Compilation compilation;
    Summary summary;
    Reference reference;           // for the checkers that need data, once it has been sought
    const char *reference_absence; // why there is none, likewise
    Buffer result;
} Work;

static void record_add_targets(Buffer *record, const Targets *targets) {
    record_add_number(record, targets->count);
    VECTOR_EACH (target, targets) {
        record_add_text(record, (*target)->name);
    }
}

static Targets record_take_targets(Arena *arena, RecordReader *reader) {
    Targets targets = {0};
    for (uint64_t left = record_take_number(reader); left > 0 && !reader->failed; left--) {
        const Target *target = target_find(record_take_text(reader));
        reader->failed |= target == NULL;
        VECTOR_PUSH(arena, &targets, target);
    }
    return targets;
}

static void record_add_lexicons(Buffer *record, const LexiconFiles *lexicons) {
    record_add_number(record, lexicons->count);
    VECTOR_EACH (file, lexicons) {
        record_add_text(record, file->path);
        record_add_text(record, file->fault != NULL ? file->fault : "");
        record_add_bytes(record, file->text);
    }
}

static LexiconFiles record_take_lexicons(Arena *arena, RecordReader *reader) {
    LexiconFiles lexicons = {0};
    for (uint64_t left = record_take_number(reader); left > 0 && !reader->failed; left--) {
        const char *path = record_take_text(reader);
        const char *fault = record_take_text(reader);
        VECTOR_PUSH(
            arena, &lexicons,
            (LexiconFile){path, fault[0] != '\0' ? fault : NULL, record_take_bytes(reader)});
    }
    return lexicons;
}

Bytes compile_job_encode(Arena *arena, const CompileJob *job) {
    Buffer out = {.arena = arena};
    record_add_text(&out, job->entry == NULL ? "" : job->entry);
    record_add_number(&out, job->save.count);
    VECTOR_EACH (name, &job->save) {
        record_add_text(&out, *name);
    }
    for (size_t kind = 0; kind < IR_GENERATE_KIND_COUNT; kind++) {
        record_add_number(&out, job->generate.wants[kind]);
    }
    record_add_targets(&out, &job->targets);
    record_add_targets(&out, &job->sampled);
    record_add_number(&out, job->wants_schema);
    record_add_bytes(&out, job->source);
    record_add_number(&out, job->language);
    record_add_lexicons(&out, &job->lexicons);
    record_add_bytes(&out, job->module_record);
    record_add_bytes(&out, job->model_record);
    record_add_number(&out, job->has_data);
    record_add_number(&out, job->judges_data);
    record_add_bytes(&out, job->data);
    return buffer_bytes(&out);
}

bool compile_job_decode(Arena *arena, Bytes encoded, CompileJob *job) {
    RecordReader reader = {.rest = encoded};
    const char *entry = record_take_text(&reader);
    job->entry = entry[0] == '\0' ? NULL : entry;
    for (uint64_t left = record_take_number(&reader); left > 0 && !reader.failed; left--) {
        VECTOR_PUSH(arena, &job->save, record_take_text(&reader));
    }
    for (size_t kind = 0; kind < IR_GENERATE_KIND_COUNT; kind++) {
        job->generate.wants[kind] = record_take_number(&reader);
    }
    job->targets = record_take_targets(arena, &reader);
    job->sampled = record_take_targets(arena, &reader);
    job->wants_schema = record_take_number(&reader);
    job->source = record_take_bytes(&reader);
    job->language = (Release)record_take_number(&reader);
    job->lexicons = record_take_lexicons(arena, &reader);
    job->module_record = record_take_bytes(&reader);
    job->model_record = record_take_bytes(&reader);
    job->has_data = record_take_number(&reader);
    job->judges_data = record_take_number(&reader);
    job->data = record_take_bytes(&reader);
    return !reader.failed;
}

static void deliver(Work *work, CacheKey key, Bytes record) {
    record_add_key(&work->result, key);
    record_add_bytes(&work->result, record);
}

static bool restore_module(Work *work) {
    RecordReader reader = {.rest = work->job.module_record};
    Diagnostics diagnostics = record_take_diagnostics(work->arena, &reader);
    Bytes encoded = record_take_bytes(&reader);
    const QiecModule *module = reader.failed ? NULL : qiec_decode(work->arena, encoded);
    if (module != NULL) {
        work->compilation.module = module;
        work->compilation.reached = STAGE_QIEC;
        work->summary.diagnostics = diagnostics;
    }
    return module != NULL;
}

static bool reach_module(Work *work) {
    if (work->compilation.reached >= STAGE_QIEC || restore_module(work)) {
        return true;
    }
    if (!pipeline_run(work->arena, &work->compilation, STAGE_QIEC, &work->summary.diagnostics)) {
        return false;
    }
    Buffer record = {.arena = work->arena};
    record_add_diagnostics(&record, &work->summary.diagnostics);
    record_add_bytes(&record, qiec_encode(work->arena, work->compilation.module));
    deliver(work, work->module_key, buffer_bytes(&record));
    return true;
}

// The record of a model is its digest and its encoding.
static const IrModel *reach_model(Work *work) {
    Arena *arena = work->arena;
    Summary *summary = &work->summary;
    RecordReader reader = {.rest = work->job.model_record};
    summary->model_digest = record_take_key(&reader);
    const IrModel *model = reader.failed ? NULL : ir_decode(arena, reader.rest);
    if (model != NULL) {
        summary->reached = STAGE_IR;
        return model;
    }
    if (reach_module(work) &&
        pipeline_run_model(arena, &work->compilation, STAGE_IR, &summary->lowering)) {
        model = work->compilation.model;
        summary->model_digest = cache_key(ir_encode(arena, model, false));
        Bytes encoded = ir_encode(arena, model, true);
        Buffer record = {.arena = arena};
        record_add_key(&record, summary->model_digest);
        buffer_add_bytes(&record, encoded.data, encoded.size);
        deliver(work, key_of_model(work->entry_key), buffer_bytes(&record));
    }
    summary->is_library = pipeline_is_library(&work->compilation);
    summary->reached = work->compilation.reached;
    deliver(work, work->entry_key, summary_encode(arena, summary));
    return model;
}

// A module that failed in this job has said why, and is not run again.
static bool reach_entry(Work *work) {
    Diagnostics summarised = {.arena = work->arena};
    return work->compilation.reached != STAGE_SYNTAX && reach_module(work) &&
           pipeline_run(work->arena, &work->compilation, STAGE_ENTRY, &summarised);
}

static void describe_sample(Work *work, const IrModel *model, const Target *target,
                            const IrModel *prepared) {
    const CompileJob *job = &work->job;
    if (work->reference.points == NULL && work->reference_absence == NULL) {
        work->reference =
            check_data_find(work->arena, work->compilation.entry, model,
                            job->has_data ? &job->data : NULL, &work->reference_absence);
    }
    Sample sample = {.absence = work->reference_absence};
    if (sample.absence == NULL) {
        ProbeJob values = reference_job(work->arena, work->reference, prepared, target->probe);
        Bytes text = bytes_of(target->checker->describe_data(work->arena, &values));
        sample.digest = cache_key(text);
        deliver(work, sample.digest, text);
    }
    deliver(work, key_of_sample(work->data_key, target), sample_encode(work->arena, &sample));
}

// The targets take turns in one stretch of memory, which so stays in the processor's cache.
static void render(Work *work, const IrModel *model, const Target *target) {
    Arena scratch = {0};
    Outcome outcome = {.diagnostics = {.arena = &scratch}};
    Rendering rendering = target_render(&scratch, target, model, &outcome.diagnostics);
    outcome.refused = rendering.model == NULL;
    if (!outcome.refused) {
        outcome.digest = cache_key(rendering.text);
        NameMap names = describe_names(&scratch, target, rendering);
        outcome.name_map = names.text;
        outcome.arviz = names.arviz;
        outcome.generated = names.generated;
        deliver(work, outcome.digest, rendering.text);
        if (targets_include(&work->job.sampled, target) && reach_entry(work)) {
            describe_sample(work, model, target, rendering.model);
        }
    }
    // Diagnostics hold places, so they are no use to a source that differs in its layout.
    CacheKey key = outcome.diagnostics.list.count > 0
                       ? key_of_placed_output(work->entry_key, target)
                       : key_of_output(work->summary.model_digest, target);
    deliver(work, key, outcome_encode(&scratch, &outcome));
    arena_free(&scratch);
}

static void describe(Work *work) {
    Arena *arena = work->arena;
    Compilation *compilation = &work->compilation;
    Diagnostics summarised = {.arena = arena};
    // A model from the cache comes without the stages before it.
    if (work->summary.reached == STAGE_IR &&
        !pipeline_run(arena, compilation, STAGE_IR, &summarised)) {
        return;
    }
    deliver(work, key_of_bare_schema(work->entry_key),
            schema_of_program(arena, describe_subject(arena, compilation, &summarised)));
}

static void judge_data(Work *work) {
    DataVerdict verdict = {{.arena = work->arena}, {.arena = work->arena}};
    data_judge(work->compilation.entry, work->job.data, &verdict);
    deliver(work, work->data_key, data_verdict_encode(work->arena, &verdict));
}

Bytes compile_job_run(Arena *arena, Bytes encoded) {
    Work work = {.arena = arena,
                 .summary = {.diagnostics = {.arena = arena}, .lowering = {.arena = arena}},
                 .result = {.arena = arena}};
    const CompileJob *job = &work.job;
    if (!compile_job_decode(arena, encoded, &work.job)) {
        return buffer_bytes(&work.result);
    }
    work.module_key = key_of_module(job->source, job->language, job->lexicons);
    work.entry_key = key_of_entry(work.module_key, job->entry, job->save, job->generate);
    work.data_key = job->has_data ? key_of_data(work.entry_key, job->data) : work.entry_key;
    work.compilation = (Compilation){.source = job->source,
                                     .language = job->language,
                                     .lexicons = job->lexicons,
                                     .entry_name = job->entry,
                                     .save = job->save,
                                     .generate = job->generate};
    const IrModel *model = reach_model(&work);
    for (size_t i = 0; model != NULL && i < job->targets.count; i++) {
        render(&work, model, job->targets.items[i]);
    }
    if (job->wants_schema && summary_has_schema(&work.summary)) {
        describe(&work);
    }
    if (job->judges_data && reach_entry(&work)) {
        judge_data(&work);
    }
    return buffer_bytes(&work.result);
}
