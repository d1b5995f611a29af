#include "qvrbuild/series.h"

#include <string.h>

typedef VECTOR(Series) SeriesList;

// The series from `start` on are those of each visit in turn. They become one set, with a new axis.
static void join_visits(Arena *arena, SeriesList *list, size_t start, size_t length) {
    size_t count = (list->count - start) / length;
    for (size_t i = start; i < start + count; i++) {
        Series *series = &list->items[i];
        for (size_t visit = 1; visit < length; visit++) {
            VECTOR_EACH (site, &series[visit * count].visits) {
                VECTOR_PUSH(arena, &series->visits, *site);
            }
        }
        Extents *shape = &series->whole.value.shape;
        *shape = extents_join(arena, (Extents){&length, 1}, *shape);
    }
    list->count = start + count;
}

static SeriesList gather(Arena *arena, const Run *run) {
    SeriesList list = {0};
    size_t *places = ARENA_ARRAY(arena, size_t, run->sites.count);
    size_t ended = 0;
    for (size_t i = 0; i < run->sites.count; i++) {
        Series series = {.whole = run->sites.items[i]};
        VECTOR_PUSH(arena, &series.visits, &run->sites.items[i]);
        places[i] = list.count;
        VECTOR_PUSH(arena, &list, series);
        for (; ended < run->scans.count; ended++) {
            RunScan scan = run->scans.items[ended];
            if (scan.first_site + scan.site_count != i + 1) {
                break;
            }
            join_visits(arena, &list, places[scan.first_site], scan.length);
        }
    }
    return list;
}

static void stack_entries(Arena *arena, Series *series) {
    RunSite *whole = &series->whole;
    size_t count = whole->value.count;
    whole->value = tensor_make(arena, whole->value.element, whole->value.shape);
    double *lower = ARENA_ARRAY(arena, double, whole->value.count);
    double *upper = ARENA_ARRAY(arena, double, whole->value.count);
    for (size_t i = 0; i < series->visits.count; i++) {
        const RunSite *site = series->visits.items[i];
        tensor_put(whole->value, i, site->value);
        if (site->lower != NULL) {
            memcpy(lower + i * count, site->lower, count * sizeof *lower);
            memcpy(upper + i * count, site->upper, count * sizeof *upper);
        }
    }
    whole->lower = whole->lower != NULL ? lower : NULL;
    whole->upper = whole->upper != NULL ? upper : NULL;
}

typedef struct {
    size_t count, numbered;
} LabelUses;

Map series_by_address(Arena *arena, const Run *run) {
    SeriesList list = gather(arena, run);
    Map labels = {0};
    VECTOR_EACH (series, &list) {
        const char *address = series->whole.address;
        const char *label = text_copy(arena, address, strcspn(address, "@"));
        LabelUses *uses = map_get(&labels, label);
        uses = uses != NULL ? uses : ARENA_NEW(arena, LabelUses);
        uses->count++;
        map_put(arena, &labels, label, uses);
        series->whole.address = label;
    }
    Map by_address = {0};
    VECTOR_EACH (series, &list) {
        LabelUses *uses = map_get(&labels, series->whole.address);
        if (uses->count > 1) {
            series->whole.address =
                text_format(arena, "%s@%zu", series->whole.address, uses->numbered++);
        }
        stack_entries(arena, series);
        map_put(arena, &by_address, series->whole.address, series);
    }
    return by_address;
}
