// Settles one module: follows its keys through the cache, and brings each output into line.
#include "qvrbuild/build/build.h"

#include "migrate/schema/schema.h"
#include "qvrbuild/build/compile_job.h"
#include "qvrbuild/project/choices.h"
#include "qvrbuild/source.h"

// Bounds on how long other builds wait for the cache, and on what waits in memory. Each flush
// rewrites much of the cache's index, so they should be few.
enum { UNITS_PER_FLUSH = 4000, BYTES_PER_FLUSH = 32 * 1024 * 1024 };

static void drop_output(Build *build, Output *output, OutputState state) {
    output->state = state;
    outputs_remove(&build->folder, output->file);
}

static void drop_pending_outputs(Build *build, Unit *unit, OutputState state) {
    VECTOR_EACH (output, &unit->outputs) {
        if (output->state == OUTPUT_PENDING) {
            drop_output(build, output, state);
        }
    }
}

static bool recall_summary(Build *build, Unit *unit) {
    Bytes record;
    Summary summary;
    if (unit->summary == NULL && cache_get(build->cache, build->arena, unit->entry_key, &record) &&
        summary_decode(build->arena, record, &summary)) {
        unit->summary = arena_copy(build->arena, &summary, 1, sizeof summary);
    }
    return unit->summary != NULL;
}

static bool recall_outcome(Build *build, Arena *scratch, const Unit *unit, const Target *target,
                           Outcome *outcome) {
    Bytes record;
    return (cache_get(build->cache, scratch, key_of_output(unit->summary->model_digest, target),
                      &record) ||
            cache_get(build->cache, scratch, key_of_placed_output(unit->entry_key, target),
                      &record)) &&
           outcome_decode(scratch, record, outcome);
}

// NULL if the cache has none.
static const Roster *recall_roster(Build *build, Arena *scratch, const Unit *unit) {
    Targets listed = unit->module->settings->targets;
    Roster *roster = ARENA_NEW(scratch, Roster);
    Bytes record;
    bool found =
        cache_get(build->cache, scratch, key_of_roster(unit->entry_key, listed), &record) &&
        roster_decode(scratch, record, roster) && roster->outcomes.count == listed.count;
    return found ? roster : NULL;
}

static Outcome outcome_in(const Roster *roster, const Unit *unit, const Target *target) {
    size_t place = 0;
    while (unit->module->settings->targets.items[place] != target) {
        place++;
    }
    return roster->outcomes.items[place];
}

static Examiner *examiner_of(Build *build, const Unit *unit, const Target *target) {
    return build->request.run_checks
               ? checks_examiner(&build->checks, unit->module->settings, target)
               : NULL;
}

static bool needs_sample(Build *build, const Unit *unit, const Target *target) {
    return target->checker->describe_data != NULL && examiner_of(build, unit, target) != NULL;
}

// Each gives false if the cache lacks something that it needs.
static bool have_checked(Build *build, Arena *scratch, const Unit *unit, Output *output,
                         CacheKey digest) {
    Examiner *examiner = examiner_of(build, unit, output->target);
    Bytes record;
    Sample sample = {0};
    if (needs_sample(build, unit, output->target) &&
        !(cache_get(build->cache, scratch, key_of_sample(unit->data_key, output->target),
                    &record) &&
          sample_decode(record, &sample))) {
        return false;
    }
    if (examiner != NULL) {
        output->check =
            checks_request(&build->checks, scratch, examiner, output->target, digest, sample);
    }
    return examiner == NULL || output->check != NULL;
}

static bool have_written(Build *build, Arena *scratch, const Output *output, CacheKey digest) {
    Bytes text;
    if (outputs_holds(&build->folder, scratch, output->file, digest)) {
        return true;
    }
    if (!cache_get(build->cache, scratch, digest, &text)) {
        return false;
    }
    outputs_write(&build->folder, scratch, output->file, text, digest);
    return true;
}

static void settle_output(Build *build, Arena *scratch, Unit *unit, Output *output,
                          const Roster *roster) {
    Outcome outcome;
    if (roster != NULL) {
        outcome = outcome_in(roster, unit, output->target);
    } else if (!recall_outcome(build, scratch, unit, output->target, &outcome)) {
        return;
    }
    if (outcome.refused) {
        drop_output(build, output, OUTPUT_REFUSED);
    } else if (have_checked(build, scratch, unit, output, outcome.digest) &&
               have_written(build, scratch, output, outcome.digest)) {
        output->state = OUTPUT_PRODUCED;
    } else {
        return;
    }
    VECTOR_EACH (diagnostic, &outcome.diagnostics.list) {
        Diagnostic lasting = *diagnostic;
        lasting.code = text_keep(build->arena, diagnostic->code);
        lasting.message = text_keep(build->arena, diagnostic->message);
        diagnostics_add(&unit->rendering, lasting);
    }
}

static void settle_data(Build *build, Unit *unit) {
    Bytes record;
    DataVerdict verdict;
    if (unit->summary->reached < STAGE_ENTRY) {
        unit->wants_data_verdict = false;
    } else if (cache_get(build->cache, build->arena, unit->data_key, &record) &&
               data_verdict_decode(build->arena, record, &verdict)) {
        unit->wants_data_verdict = false;
        unit->data_verdict = arena_copy(build->arena, &verdict, 1, sizeof verdict);
    }
}

static Targets pending_targets(Arena *arena, const Unit *unit) {
    Targets targets = {0};
    VECTOR_EACH (output, &unit->outputs) {
        if (output->state == OUTPUT_PENDING) {
            VECTOR_PUSH(arena, &targets, output->target);
        }
    }
    return targets;
}

// Of every listed target, whichever were asked for. Gives those that have none yet.
static Targets recall_outcomes(Build *build, Arena *scratch, const Unit *unit, Roster *roster) {
    Targets missing = {0};
    VECTOR_EACH (target, &unit->module->settings->targets) {
        Outcome outcome = {0};
        if (unit->summary == NULL || (unit->summary->reached == STAGE_IR &&
                                      !recall_outcome(build, scratch, unit, *target, &outcome))) {
            VECTOR_PUSH(scratch, &missing, *target);
        }
        VECTOR_PUSH(scratch, &roster->outcomes, outcome);
    }
    return missing;
}

static NameMaps name_maps_of(Arena *arena, Targets listed, const Roster *roster) {
    NameMaps maps = {0};
    VECTOR_EACH (outcome, &roster->outcomes) {
        VECTOR_PUSH(arena, &maps,
                    (NameMap){listed.items[maps.count]->name, outcome->name_map, outcome->arviz,
                              outcome->generated});
    }
    return maps;
}

// Puts the schema together unless the file is as it was, and so makes the roster if there is none.
static bool have_schema(Build *build, Arena *scratch, const Unit *unit, const Roster *known) {
    if (known != NULL && outputs_holds(&build->folder, scratch, unit->schema, known->schema)) {
        return true;
    }
    Targets listed = unit->module->settings->targets;
    Bytes text;
    Roster roster = {0};
    if (!cache_get(build->cache, scratch, key_of_bare_schema(unit->entry_key), &text) ||
        recall_outcomes(build, scratch, unit, &roster).count > 0) {
        return false;
    }
    text = schema_with_names(scratch, text, name_maps_of(scratch, listed, &roster));
    roster.schema = cache_key(text);
    if (known == NULL) {
        cache_put(build->cache, key_of_roster(unit->entry_key, listed),
                  roster_encode(scratch, &roster));
    }
    if (known != NULL || !outputs_holds(&build->folder, scratch, unit->schema, roster.schema)) {
        outputs_write(&build->folder, scratch, unit->schema, text, roster.schema);
    }
    return true;
}

static void drop_schema(Build *build, Unit *unit) {
    if (unit->wants_schema) {
        unit->wants_schema = false;
        outputs_remove(&build->folder, unit->schema);
    }
}

// Does all that the cache has records for. True if nothing is left.
static bool settle(Build *build, Arena *scratch, Unit *unit) {
    if (!recall_summary(build, unit)) {
        return false;
    }
    if (unit->summary->is_library) {
        drop_pending_outputs(build, unit, OUTPUT_NONE);
    } else if (unit->summary->reached < STAGE_IR) {
        drop_pending_outputs(build, unit,
                             summary_is_refusal(unit->summary) ? OUTPUT_REFUSED : OUTPUT_FAILED);
    }
    const Roster *roster = recall_roster(build, scratch, unit);
    VECTOR_EACH (output, &unit->outputs) {
        if (output->state == OUTPUT_PENDING) {
            settle_output(build, scratch, unit, output, roster);
        }
    }
    if (!summary_has_schema(unit->summary)) {
        drop_schema(build, unit);
    }
    unit->wants_schema = unit->wants_schema && !have_schema(build, scratch, unit, roster);
    if (unit->wants_data_verdict) {
        settle_data(build, unit);
    }
    return !unit->wants_data_verdict && !unit->wants_schema &&
           pending_targets(scratch, unit).count == 0;
}

// Diagnostics show the bytes that were compiled, whatever has been saved since.
static void keep_texts(Build *build, Unit *unit, Bytes source, Bytes data) {
    const Summary *summary = unit->summary;
    const DataVerdict *verdict = unit->data_verdict;
    size_t count = unit->rendering.list.count + (verdict == NULL ? 0 : verdict->fit.list.count);
    count += summary == NULL ? 0 : summary->diagnostics.list.count + summary->lowering.list.count;
    VECTOR_EACH (output, &unit->outputs) {
        count += output->check != NULL && output->check->status != CHECK_PASSED;
    }
    if (count > 0 && unit->source.text.data == NULL) {
        unit->source.text = bytes_copy(build->arena, source);
    }
    if (verdict != NULL && verdict->syntax.list.count > 0 && unit->data.text.data == NULL) {
        unit->data.text = bytes_copy(build->arena, data);
    }
}

static void pace_cache(Build *build) {
    cache_end_bundle(build->cache);
    if (++build->settled_since_flush >= UNITS_PER_FLUSH ||
        cache_pending_size(build->cache) >= BYTES_PER_FLUSH) {
        cache_flush(build->cache);
        build->settled_since_flush = 0;
    }
}

static void add_schema_work(Build *build, Arena *scratch, const Unit *unit, CompileJob *job) {
    job->wants_schema =
        !cache_get(build->cache, scratch, key_of_bare_schema(unit->entry_key), &(Bytes){0});
    Targets missing = recall_outcomes(build, scratch, unit, &(Roster){0});
    VECTOR_EACH (target, &missing) {
        if (!targets_include(&job->targets, *target)) {
            VECTOR_PUSH(scratch, &job->targets, *target);
        }
    }
}

static void queue_job(Build *build, Arena *scratch, Unit *unit, Bytes source, LexiconFiles lexicons,
                      Bytes data) {
    const ModuleSettings *settings = unit->module->settings;
    CompileJob job = {.source = source,
                      .language = unit->module->language,
                      .lexicons = lexicons,
                      .entry = settings->entry,
                      .save = settings->save,
                      .generate = settings->generate,
                      .targets = pending_targets(scratch, unit),
                      .has_data = !cache_key_equal(unit->data_key, unit->entry_key),
                      .judges_data = unit->wants_data_verdict};
    VECTOR_EACH (target, &job.targets) {
        if (needs_sample(build, unit, *target)) {
            VECTOR_PUSH(scratch, &job.sampled, *target);
        }
    }
    if (unit->wants_schema) {
        add_schema_work(build, scratch, unit, &job);
    }
    bool needs_entry = job.judges_data || job.sampled.count > 0;
    job.data = needs_entry ? data : (Bytes){0};
    if (unit->summary != NULL) {
        cache_get(build->cache, scratch, key_of_model(unit->entry_key), &job.model_record);
    }
    // A schema needs the declarations that QIEC does not keep.
    if (!job.wants_schema && (job.model_record.size == 0 || needs_entry)) {
        cache_get(build->cache, scratch, key_of_module(source, unit->module->language, lexicons),
                  &job.module_record);
    }
    queue_add(&build->compiles, &build->lane, unit, compile_job_encode(scratch, &job));
}

static void plan_source(Build *build, Arena *scratch, Unit *unit, Bytes source) {
    const ModuleSettings *settings = unit->module->settings;
    LexiconFiles lexicons = lexicons_read_for(scratch, unit->module->path, source);
    unit->entry_key = key_of_entry(key_of_module(source, unit->module->language, lexicons),
                                   settings->entry, settings->save, settings->generate);
    unit->data_key = unit->entry_key;
    Source data = {0};
    if (settings->data != NULL &&
        source_read(scratch, build->report, settings->data,
                    project_place(build->project, settings->data_span), &data)) {
        unit->wants_data_verdict = true;
        unit->data_key = key_of_data(unit->entry_key, data.text);
    }
    unit->files = marks_of_files(build->arena, source, lexicons, data.text);
    if (!settle(build, scratch, unit)) {
        queue_job(build, scratch, unit, source, lexicons, data.text);
    }
    keep_texts(build, unit, source, data.text);
}

void unit_plan(Build *build, Unit *unit) {
    const ProjectModule *module = unit->module;
    unit->source.path = module->path;
    unit->data.path = module->settings->data;
    // Neither of two modules gets a name that both want.
    VECTOR_EACH (output, &unit->outputs) {
        if (output->file->rival != NULL) {
            drop_output(build, output, OUTPUT_FAILED);
        }
    }
    unit->wants_schema = true;
    if (unit->schema->rival != NULL) {
        drop_schema(build, unit);
    }
    Arena scratch = {0};
    Source source;
    if (source_read(&scratch, build->report, module->path,
                    project_place(build->project, module->span), &source)) {
        plan_source(build, &scratch, unit, source.text);
    } else {
        drop_pending_outputs(build, unit, OUTPUT_FAILED);
        drop_schema(build, unit);
    }
    arena_free(&scratch);
    pace_cache(build);
}

// The job left out what the cache had, and since then that has been evicted, damaged or locked.
static void retry_in_full(Build *build, Arena *scratch, Unit *unit, CompileJob job) {
    unit->is_retried = true;
    job.targets = unit->module->settings->targets;
    job.wants_schema = unit->wants_schema;
    queue_add(&build->compiles, &build->lane, unit, compile_job_encode(scratch, &job));
    cache_unlock(build->cache);
}

void unit_collect(void *context, Delivery delivery) {
    Build *build = context;
    Unit *unit = delivery.owner;
    Arena scratch = {0};
    CompileJob job = {0};
    compile_job_decode(&scratch, delivery.job, &job);
    unit->compiled = unit->summary == NULL || job.targets.count > 0 || job.wants_schema;
    for (RecordReader records = {.rest = delivery.result}; record_has_more(&records);) {
        CacheKey key = record_take_key(&records);
        Bytes record = record_take_bytes(&records);
        if (!records.failed) {
            cache_put(build->cache, key, record);
        }
    }
    bool is_settled = settle(build, &scratch, unit);
    if (!is_settled && delivery.failure == NULL && !unit->is_retried) {
        retry_in_full(build, &scratch, unit, job);
    } else if (!is_settled) {
        unit->failure =
            text_keep(build->arena, delivery.failure != NULL ? delivery.failure
                                                             : "the worker is from another build");
        drop_pending_outputs(build, unit, OUTPUT_FAILED);
        drop_schema(build, unit);
    }
    keep_texts(build, unit, job.source, job.data);
    arena_free(&scratch);
    pace_cache(build);
}

bool unit_is_pending(const Unit *unit) {
    bool is_pending = unit->wants_schema || unit->wants_data_verdict;
    VECTOR_EACH (output, &unit->outputs) {
        is_pending |= output->state == OUTPUT_PENDING;
    }
    return is_pending;
}
