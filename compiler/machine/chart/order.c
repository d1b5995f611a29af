// Tarjan's strongly connected components, from the goals down to the axioms. Within a component
// the items are in post-order, so that most premises come before their conclusions there too.
#include "machine/chart/state.h"

// The `low` of an item whose component is complete, which lowers no other.
#define PLACED NO_ID

typedef struct {
    Id item;
    Id number; // from 1, in the order of arrival
    bool needs_itself;
    RowCursor firings;
    const Id *premises; // those that are left of the firing at hand
    Id premise_count;
} Visit;

typedef struct {
    Chart *chart;
    Arena *arena;
    Id *low; // for each item: 0 if unseen, else the least number of an open item that it reaches
    Id arrivals;
    VECTOR(Visit) path;
    Ids waiting; // left, but their component is not complete
} Search;

static void arrive(Search *search, Id item) {
    search->low[item] = ++search->arrivals;
    VECTOR_PUSH(search->arena, &search->path,
                (Visit){.item = item,
                        .number = search->arrivals,
                        .firings = rows_open(search->chart->forest.items.items[item].firings)});
}

// The next premise that is unseen, or NO_ID. It is looked at again once it has been left.
static Id next_unseen(Search *search, Visit *visit) {
    Id *low = search->low;
    for (;;) {
        for (; visit->premise_count > 0; visit->premise_count--, visit->premises++) {
            Id premise = *visit->premises;
            if (low[premise] == 0) {
                return premise;
            }
            visit->needs_itself |= premise == visit->item;
            low[visit->item] = low[premise] < low[visit->item] ? low[premise] : low[visit->item];
        }
        Firing firing;
        if (!next_firing(search->chart, &visit->firings, &firing)) {
            return NO_ID;
        }
        visit->premises = firing.premises;
        visit->premise_count = firing.source->premise_count;
    }
}

static void leave(Search *search, const Visit *visit) {
    VECTOR_PUSH(search->arena, &search->waiting, visit->item);
    if (search->low[visit->item] < visit->number) {
        return;
    }
    size_t first = search->waiting.count - 1;
    while (first > 0 && search->low[search->waiting.items[first - 1]] >= visit->number) {
        first--;
    }
    Arena *arena = &search->chart->budget.sentence;
    Forest *forest = &search->chart->forest;
    Id start = (Id)forest->order.count;
    for (size_t i = first; i < search->waiting.count; i++) {
        Id item = search->waiting.items[i];
        search->low[item] = PLACED;
        forest->positions[item] = (Id)forest->order.count;
        VECTOR_PUSH(arena, &forest->order, item);
    }
    search->waiting.count = first;
    Id end = (Id)forest->order.count;
    VECTOR_PUSH(arena, &forest->components,
                (Component){start, end, end - start > 1 || visit->needs_itself});
}

void order_items(Chart *chart) {
    Forest *forest = &chart->forest;
    Arena *scratch = &chart->budget.scratch;
    Search search = {
        .chart = chart, .arena = scratch, .low = ARENA_ARRAY(scratch, Id, forest->items.count)};
    forest->positions = ARENA_ARRAY(&chart->budget.sentence, Id, forest->items.count);
    VECTOR_EACH (goal, &forest->goals) {
        if (search.low[*goal] == 0) {
            arrive(&search, *goal);
        }
        while (search.path.count > 0) {
            Visit *visit = &search.path.items[search.path.count - 1];
            Id premise = next_unseen(&search, visit);
            if (premise != NO_ID) {
                arrive(&search, premise);
            } else {
                leave(&search, visit);
                search.path.count--;
            }
        }
    }
    arena_free(scratch);
}
