#include "qvrbuild/explanation/explanation.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/in_use.h"
#include "tests/fuzz/small_project.h"

typedef struct {
    RecordKind kind;
    Bytes record;
} Forgery;

static Arena lasting;
static SmallProject small;

// A seal may save a read, but never changes the answer.
static void expect_true_holdings(const Build *build) {
    Arena *arena = build->arena;
    OutputFolder folder = {arena, build->report, build->project, build->cache, .dry_run = true};
    EXPECT(outputs_open(&folder));
    VECTOR_EACH (file, &folder.files) {
        EXPECT(!outputs_holds(&folder, arena, *file, cache_key(bytes_of("another text"))));
        EXPECT(outputs_holds(&folder, arena, *file, cache_key(bytes_of(OLD_OUTPUT))) ==
               (file == folder.files.items));
    }
    outputs_close(&folder);
}

// Whatever the history says, the module is stale, and `explain` has a reason.
static void expect_explained(Build *build) {
    History history = history_load(build->arena, build->cache, build->project);
    Explanation explanation = explain_unit(build, build->arena, &history, build->units.items);
    EXPECT(explanation.reasons.count > 0);
    explanation_show(build, NULL);
}

// A recipe is trusted while its state holds, and replaced once the module changes.
static void expect_history_mended(Build *build) {
    Unit *unit = build->units.items;
    unit->data_key.low++;
    history_save(build);
    History history = history_load(build->arena, build->cache, build->project);
    Recipe recipe;
    EXPECT(unit->wants_schema ||
           (history.is_own && history_recall(build->arena, &history, unit->module->name, &recipe) &&
            recipe.files.source == unit->files.source));
}

static void try_forgery(Build *build, void *context) {
    const Forgery *forgery = context;
    const Unit *unit = build->units.items;
    cache_put(build->cache, key_in_build(build, forgery->kind), forgery->record);
    expect_true_holdings(build);
    expect_explained(build);
    small_project_compile(&small, build);
    // A roster is trusted for which texts there are. No other record has a say in that.
    if (forgery->kind != RECORD_ROSTER) {
        EXPECT(unit->outputs.items[0].state == OUTPUT_REFUSED &&
               unit->outputs.items[1].state == OUTPUT_PRODUCED && !unit_is_pending(unit));
        expect_explained(build);
    }
    build_report_units(build);
    history_save(build);
    expect_history_mended(build);
    outputs_close(&build->folder);
}

void use_in_build(Arena *arena, RecordKind kind, Bytes record) {
    if (small.project == NULL) {
        small = small_project_make(&lasting, path_join(&lasting, scratch_folder(), "project"));
        EXPECT(small.project != NULL);
    }
    small_project_plan(arena, &small, try_forgery, &(Forgery){kind, record});
}
