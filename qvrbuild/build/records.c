#include "qvrbuild/build/records.h"

#include "qvrbuild/identity.h"

static CacheKey chain_text(CacheKey key, const char *text) {
    return cache_key_chain(key, bytes_of(text));
}

CacheKey key_of_module(Bytes source, Release language, LexiconFiles lexicons) {
    CacheKey key = cache_key(source);
    VECTOR_EACH (file, &lexicons) {
        key = cache_key_chain(chain_text(key, file->fault != NULL ? file->fault : ""), file->text);
    }
    return cache_key_chain(chain_text(key, BUILD_IDENTITY),
                           (Bytes){(const char *)&language, sizeof language});
}

CacheKey key_of_entry(CacheKey module, const char *entry, Texts save, IrGenerate generate) {
    CacheKey key = chain_text(module, entry == NULL ? "" : entry);
    key = cache_key_chain(key, (Bytes){(const char *)generate.wants, sizeof generate.wants});
    VECTOR_EACH (name, &save) {
        key = chain_text(key, *name);
    }
    // Sealed by a part that no name can be, so that more names never give another kind of key.
    return cache_key_frequent(chain_text(key, ""));
}

CacheKey key_of_model(CacheKey entry) {
    return chain_text(entry, "model");
}

CacheKey key_of_output(CacheKey model_digest, const Target *target) {
    return chain_text(chain_text(model_digest, BUILD_IDENTITY), target->name);
}

CacheKey key_of_placed_output(CacheKey entry, const Target *target) {
    return chain_text(chain_text(entry, "output"), target->name);
}

CacheKey key_of_bare_schema(CacheKey entry) {
    return chain_text(entry, "bare schema");
}

CacheKey key_of_roster(CacheKey entry, Targets targets) {
    CacheKey key = chain_text(entry, "roster");
    VECTOR_EACH (target, &targets) {
        key = chain_text(key, (*target)->name);
    }
    return cache_key_frequent(key);
}

CacheKey key_of_data(CacheKey entry, Bytes data) {
    return cache_key_frequent(cache_key_chain(chain_text(entry, "data"), data));
}

CacheKey key_of_sample(CacheKey data, const Target *target) {
    return cache_key_frequent(chain_text(chain_text(data, "sample"), target->name));
}

CacheKey key_of_checker(const Checker *checker, const char *version) {
    CacheKey key = chain_text(cache_key(bytes_of(checker->tool->name)), version);
    for (const char *const *argument = checker->arguments; *argument != NULL; argument++) {
        key = chain_text(key, *argument);
    }
    return key;
}

CacheKey key_of_verdict(CacheKey checker, CacheKey digest, CacheKey data_digest) {
    CacheKey digests[] = {digest, data_digest};
    return cache_key_frequent(
        cache_key_chain(checker, (Bytes){(const char *)digests, sizeof digests}));
}

void record_add_diagnostics(Buffer *record, const Diagnostics *diagnostics) {
    record_add_number(record, diagnostics->list.count);
    VECTOR_EACH (diagnostic, &diagnostics->list) {
        record_add_number(record, diagnostic->severity == SEVERITY_ERROR);
        record_add_text(record, diagnostic->code);
        record_add_text(record, diagnostic->message);
        record_add_number(record, diagnostic->span.start);
        record_add_number(record, diagnostic->span.end);
    }
}

Diagnostics record_take_diagnostics(Arena *arena, RecordReader *reader) {
    Diagnostics diagnostics = {.arena = arena};
    for (uint64_t left = record_take_number(reader); left > 0 && !reader->failed; left--) {
        Diagnostic diagnostic;
        diagnostic.severity = record_take_number(reader) ? SEVERITY_ERROR : SEVERITY_WARNING;
        diagnostic.code = record_take_text(reader);
        diagnostic.message = record_take_text(reader);
        diagnostic.span.start = (uint32_t)record_take_number(reader);
        diagnostic.span.end = (uint32_t)record_take_number(reader);
        diagnostics_add(&diagnostics, diagnostic);
    }
    return diagnostics;
}

static bool is_complete(const RecordReader *reader) {
    return !reader->failed && reader->rest.size == 0;
}

bool summary_is_refusal(const Summary *summary) {
    bool refused =
        summary->reached >= STAGE_QIEC && summary->reached < STAGE_IR && !summary->is_library;
    // `on-refusal` must not hide those.
    VECTOR_EACH (diagnostic, &summary->lowering.list) {
        refused &= !pipeline_blames_settings(diagnostic);
    }
    return refused;
}

bool summary_has_schema(const Summary *summary) {
    return summary->reached == STAGE_IR || summary->is_library || summary_is_refusal(summary);
}

Bytes summary_encode(Arena *arena, const Summary *summary) {
    Buffer record = {.arena = arena};
    record_add_number(&record, summary->reached);
    record_add_key(&record, summary->model_digest);
    record_add_diagnostics(&record, &summary->diagnostics);
    record_add_diagnostics(&record, &summary->lowering);
    record_add_number(&record, summary->is_library);
    return buffer_bytes(&record);
}

bool summary_decode(Arena *arena, Bytes record, Summary *summary) {
    RecordReader reader = {.rest = record};
    uint64_t reached = record_take_number(&reader);
    summary->reached = (Stage)reached;
    summary->model_digest = record_take_key(&reader);
    summary->diagnostics = record_take_diagnostics(arena, &reader);
    summary->lowering = record_take_diagnostics(arena, &reader);
    summary->is_library = record_take_number(&reader);
    return is_complete(&reader) && reached <= STAGE_IR;
}

Bytes outcome_encode(Arena *arena, const Outcome *outcome) {
    Buffer record = {.arena = arena};
    record_add_number(&record, outcome->refused);
    record_add_key(&record, outcome->digest);
    record_add_bytes(&record, outcome->name_map);
    record_add_bytes(&record, outcome->arviz);
    record_add_bytes(&record, outcome->generated);
    record_add_diagnostics(&record, &outcome->diagnostics);
    return buffer_bytes(&record);
}

bool outcome_decode(Arena *arena, Bytes record, Outcome *outcome) {
    RecordReader reader = {.rest = record};
    outcome->refused = record_take_number(&reader);
    outcome->digest = record_take_key(&reader);
    outcome->name_map = record_take_bytes(&reader);
    outcome->arviz = record_take_bytes(&reader);
    outcome->generated = record_take_bytes(&reader);
    outcome->diagnostics = record_take_diagnostics(arena, &reader);
    return is_complete(&reader);
}

Bytes roster_encode(Arena *arena, const Roster *roster) {
    Buffer record = {.arena = arena};
    record_add_key(&record, roster->schema);
    VECTOR_EACH (outcome, &roster->outcomes) {
        record_add_number(&record, outcome->refused);
        record_add_key(&record, outcome->digest);
        record_add_diagnostics(&record, &outcome->diagnostics);
    }
    return buffer_bytes(&record);
}

bool roster_decode(Arena *arena, Bytes record, Roster *roster) {
    RecordReader reader = {.rest = record};
    *roster = (Roster){.schema = record_take_key(&reader)};
    while (record_has_more(&reader)) {
        Outcome outcome = {.refused = record_take_number(&reader)};
        outcome.digest = record_take_key(&reader);
        outcome.diagnostics = record_take_diagnostics(arena, &reader);
        VECTOR_PUSH(arena, &roster->outcomes, outcome);
    }
    return is_complete(&reader);
}

Bytes data_verdict_encode(Arena *arena, const DataVerdict *verdict) {
    Buffer record = {.arena = arena};
    record_add_diagnostics(&record, &verdict->syntax);
    record_add_diagnostics(&record, &verdict->fit);
    return buffer_bytes(&record);
}

bool data_verdict_decode(Arena *arena, Bytes record, DataVerdict *verdict) {
    RecordReader reader = {.rest = record};
    verdict->syntax = record_take_diagnostics(arena, &reader);
    verdict->fit = record_take_diagnostics(arena, &reader);
    return is_complete(&reader);
}

Bytes sample_encode(Arena *arena, const Sample *sample) {
    Buffer record = {.arena = arena};
    record_add_text(&record, sample->absence != NULL ? sample->absence : "");
    record_add_key(&record, sample->digest);
    return buffer_bytes(&record);
}

bool sample_decode(Bytes record, Sample *sample) {
    RecordReader reader = {.rest = record};
    const char *absence = record_take_text(&reader);
    sample->absence = *absence != '\0' ? absence : NULL;
    sample->digest = record_take_key(&reader);
    return is_complete(&reader);
}

Bytes verdict_encode(Arena *arena, const Verdict *verdict) {
    Buffer record = {.arena = arena};
    record_add_number(&record, verdict->passed);
    record_add_number(&record, verdict->line);
    record_add_number(&record, verdict->column);
    record_add_text(&record, verdict->passed ? "" : verdict->message);
    return buffer_bytes(&record);
}

bool verdict_decode(Bytes record, Verdict *verdict) {
    RecordReader reader = {.rest = record};
    verdict->passed = record_take_number(&reader);
    verdict->line = record_take_number(&reader);
    verdict->column = record_take_number(&reader);
    verdict->message = record_take_text(&reader);
    return is_complete(&reader);
}
