// Items are taken in the order of their discovery. Each is filed in the indexes, and then joined
// with those taken so far. So a firing is found once: when the last of its items is taken, from the
// first premise that this item fills.
#include "machine/chart/state.h"

// An item that fits a skeleton, as one index sees it.
typedef struct {
    Ids key; // the index, and the terms in the keyed holes
    Ids row; // the item, and the terms in the others
} Filing;

typedef struct {
    Chart *chart;
    Arena *arena;
    Tuples buckets; // keys of filings
    VECTOR(Rows) bucket_rows;
    Id newest; // the item that is being taken
    Id *unmatched, *holes;
    Filing filing;
    // Of the join at hand.
    const Join *join;
    const QiecRule *rule;
    Id *values; // of its variables
    Id *words;
    Id premises[LIMIT_PREMISES];
} Agenda;

// Conclusions

static bool conclude(Agenda *agenda, Id term, Id source) {
    Chart *chart = agenda->chart;
    Forest *forest = &chart->forest;
    TermFacts *facts = &chart->terms.facts.items[term];
    if (facts->item == NO_ID) {
        if (forest->items.count == LIMIT_CHART_ITEMS) {
            return budget_refuse(&chart->budget, "passes the limit of %d items at `%s`%s",
                                 LIMIT_CHART_ITEMS, term_text(&chart->terms, term),
                                 chart->deduction->has_depth
                                     ? ""
                                     : "; if its terms grow without end, give it a `depth`");
        }
        facts->item = (Id)forest->items.count;
        VECTOR_PUSH(agenda->arena, &forest->items, (Item){.term = term});
    }
    // An item that is found is true, however it was found.
    if (chart->deduction->semiring != SEMIRING_BOOLEAN) {
        size_t count = chart->sources.items[source].premise_count;
        Id *row = rows_add(agenda->arena, &forest->items.items[facts->item].firings, 1 + count);
        row[0] = source;
        for (size_t i = 0; i < count; i++) {
            row[1 + i] = agenda->premises[i];
        }
    }
    return true;
}

static Id source_of_firing(Agenda *agenda) {
    Chart *chart = agenda->chart;
    const QiecRule *rule = agenda->rule;
    if (rule->key.count == 0 || !(rule->is_learnable || rule->has_parent) ||
        !has_log_weights(chart)) {
        return agenda->join->rule;
    }
    agenda->words[0] = agenda->join->rule;
    for (size_t i = 0; i < rule->key.count; i++) {
        agenda->words[1 + i] = agenda->values[rule->key.items[i]];
    }
    Id key = tuples_add(&chart->keys, agenda->words, 1 + rule->key.count);
    size_t source = chart->deduction->rules.count + chart->axioms.count + key;
    if (source == chart->sources.count) {
        VECTOR_PUSH(&chart->budget.lasting, &chart->sources,
                    chart->sources.items[agenda->join->rule]);
        chart->sources.items[source].key = key;
    }
    return (Id)source;
}

static bool fire(Agenda *agenda) {
    Chart *chart = agenda->chart;
    size_t term_count = chart->terms.facts.count;
    Id term = term_of_pattern(&chart->terms, agenda->rule->conclusion, agenda->values);
    if (chart->deduction->has_depth &&
        chart->terms.facts.items[term].depth > chart->deduction->depth) {
        terms_truncate(&chart->terms, term_count);
        return true;
    }
    Id source = source_of_firing(agenda);
    return source_is_zero(chart, &chart->sources.items[source]) || conclude(agenda, term, source);
}

// Joins

static bool bind_row(Agenda *agenda, const Probe *probe, const Id *row) {
    agenda->premises[probe->premise] = *row++;
    for (size_t i = probe->key_count; i < probe->hole_count; i++, row++) {
        Id *value = &agenda->values[probe->holes[i].value];
        if (probe->holes[i].kind == HOLE_REPEAT && *value != *row) {
            return false;
        }
        *value = *row;
    }
    return true;
}

static Rows find_rows(Agenda *agenda, const Probe *probe) {
    agenda->words[0] = probe->index;
    for (size_t i = 0; i < probe->key_count; i++) {
        Hole hole = probe->holes[i];
        agenda->words[1 + i] = hole.kind == HOLE_GROUND ? hole.value : agenda->values[hole.value];
    }
    Id bucket = tuples_find(&agenda->buckets, agenda->words, 1 + probe->key_count);
    return bucket != NO_ID ? agenda->bucket_rows.items[bucket] : (Rows){0};
}

// Tries a row for the probe at that position, and then every way to fill the rest.
static bool try_row(Agenda *agenda, size_t position, const Id *row) {
    const Probe *probes = agenda->join->probes;
    if (!budget_spend(&agenda->chart->budget, 1)) {
        return false;
    }
    bool is_found_elsewhere =
        row[0] == agenda->newest && probes[position].premise < probes[0].premise;
    if (is_found_elsewhere || !bind_row(agenda, &probes[position], row)) {
        return true;
    }
    if (position + 1 == agenda->rule->premises.count) {
        return fire(agenda);
    }
    const Probe *next = &probes[position + 1];
    RowCursor cursor = rows_open(find_rows(agenda, next));
    for (; rows_peek(cursor) != NULL; rows_skip(&cursor, 1 + next->hole_count - next->key_count)) {
        if (!try_row(agenda, position + 1, rows_peek(cursor))) {
            return false;
        }
    }
    return true;
}

static bool start_joins(Agenda *agenda) {
    Chart *chart = agenda->chart;
    Id start = tuples_find(&chart->plan.starts, agenda->filing.key.items, agenda->filing.key.count);
    if (start == NO_ID) {
        return true;
    }
    VECTOR_EACH (join, &chart->plan.from_start.items[start]) {
        agenda->join = join;
        agenda->rule = &chart->deduction->rules.items[join->rule];
        chart->budget.place = agenda->rule->span;
        if (!try_row(agenda, 0, agenda->filing.row.items)) {
            return false;
        }
    }
    return true;
}

// Indexes

// Fills the holes and gives their count, or 0 if the newest item does not fit.
static size_t match_skeleton(Agenda *agenda, Id skeleton) {
    const Terms *terms = &agenda->chart->terms;
    size_t hole_count = 0;
    size_t count = 0;
    agenda->unmatched[count++] = agenda->chart->forest.items.items[agenda->newest].term;
    for (const Id *word = tuples_words(&agenda->chart->plan.skeletons, skeleton); count > 0;
         word++) {
        Id term = agenda->unmatched[--count];
        if (*word == HOLE) {
            agenda->holes[hole_count++] = term;
        } else if (*word == term_head(terms, term)) {
            for (size_t i = term_arity(terms, term); i-- > 0;) {
                agenda->unmatched[count++] = term_fields(terms, term)[i];
            }
        } else {
            return 0;
        }
    }
    return hole_count;
}

static void make_filing(Agenda *agenda, Id index, size_t hole_count) {
    Filing *filing = &agenda->filing;
    const Id *is_keyed = agenda->chart->plan.indexes.items[index].is_keyed;
    filing->key.count = filing->row.count = 0;
    VECTOR_PUSH(agenda->arena, &filing->key, index);
    VECTOR_PUSH(agenda->arena, &filing->row, agenda->newest);
    for (size_t i = 0; i < hole_count; i++) {
        VECTOR_PUSH(agenda->arena, is_keyed[i] ? &filing->key : &filing->row, agenda->holes[i]);
    }
}

static void file_item(Agenda *agenda) {
    const Filing *filing = &agenda->filing;
    Id bucket = tuples_add(&agenda->buckets, filing->key.items, filing->key.count);
    if (bucket == agenda->bucket_rows.count) {
        VECTOR_PUSH(agenda->arena, &agenda->bucket_rows, (Rows){0});
    }
    Id *row = rows_add(agenda->arena, &agenda->bucket_rows.items[bucket], filing->row.count);
    for (size_t i = 0; i < filing->row.count; i++) {
        row[i] = filing->row.items[i];
    }
}

typedef enum { PASS_FILE, PASS_JOIN } Pass;

static bool visit_skeleton(Agenda *agenda, Id skeleton, Pass pass) {
    const Plan *plan = &agenda->chart->plan;
    const Ids *indexes = &plan->skeleton_indexes.items[skeleton];
    size_t hole_count = match_skeleton(agenda, skeleton);
    for (size_t i = 0; hole_count > 0 && i < indexes->count; i++) {
        const Index *index = &plan->indexes.items[indexes->items[i]];
        if (!(pass == PASS_FILE ? index->is_probed : index->starts_joins)) {
            continue;
        }
        make_filing(agenda, indexes->items[i], hole_count);
        if (pass == PASS_FILE) {
            file_item(agenda);
        } else if (!start_joins(agenda)) {
            return false;
        }
    }
    return budget_spend(&agenda->chart->budget, 1 + hole_count * indexes->count);
}

static bool visit_skeletons(Agenda *agenda, Pass pass) {
    const Chart *chart = agenda->chart;
    size_t heads[] = {term_head(&chart->terms, chart->forest.items.items[agenda->newest].term),
                      chart->deduction->symbols.count};
    for (size_t i = 0; i < COUNT_OF(heads); i++) {
        VECTOR_EACH (skeleton, &chart->plan.head_skeletons[heads[i]]) {
            if (!visit_skeleton(agenda, *skeleton, pass)) {
                return false;
            }
        }
    }
    return true;
}

static bool is_goal(const Chart *chart, Id term) {
    const QiecDeduction *deduction = chart->deduction;
    const Terms *terms = &chart->terms;
    bool is_start = !deduction->has_start || term_is(terms, term, deduction->start);
    if (!term_is(terms, term, deduction->span_constructor)) {
        return is_start;
    }
    const Id *fields = term_fields(terms, term);
    is_start |= term_is(terms, fields[2], deduction->start) && term_arity(terms, fields[2]) == 0;
    return is_start && (!deduction->has_lexicon ||
                        (fields[0] == chart->goal_start && fields[1] == chart->goal_end));
}

static bool take_items(Agenda *agenda) {
    Forest *forest = &agenda->chart->forest;
    for (; agenda->newest < forest->items.count; agenda->newest++) {
        if (is_goal(agenda->chart, forest->items.items[agenda->newest].term)) {
            VECTOR_PUSH(agenda->arena, &forest->goals, agenda->newest);
        }
        if (!visit_skeletons(agenda, PASS_FILE) || !visit_skeletons(agenda, PASS_JOIN)) {
            return false;
        }
    }
    return true;
}

bool saturate(Chart *chart) {
    Arena *arena = &chart->budget.sentence;
    size_t most_words = chart->plan.most_words;
    size_t most_variables = chart->plan.most_variables;
    Agenda agenda = {.chart = chart,
                     .arena = arena,
                     .buckets.arena = arena,
                     .unmatched = ARENA_ARRAY(arena, Id, most_words),
                     .holes = ARENA_ARRAY(arena, Id, most_words),
                     .values = ARENA_ARRAY(arena, Id, most_variables),
                     .words = ARENA_ARRAY(arena, Id, 1 + most_words + most_variables)};
    // With one axiom at a time, all that is being concluded ends at one word, and stays in the
    // cache.
    VECTOR_EACH (axiom, &chart->axioms) {
        const Source *source = &chart->sources.items[axiom->source];
        chart->budget.place = source_span(chart, source);
        if (source_is_zero(chart, source)) {
            continue;
        }
        if (!budget_spend(&chart->budget, 1) || !conclude(&agenda, axiom->term, axiom->source) ||
            !take_items(&agenda)) {
            return false;
        }
    }
    return true;
}
