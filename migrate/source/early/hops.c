#include "migrate/source/early/hops.h"

#include "migrate/source/early/changes.h"

const Hop EARLY_HOPS[] = {
    {.release = RELEASE(2, 0), .cross = early_settle_commas},
    {.release = RELEASE(2, 0), .cross = early_rename_to_ascii},
    {.release = RELEASE(3, 0), .cross = early_rename_chart_fold},
    {.release = RELEASE(4, 0), .cross = early_bind_with_arrows},
    {.release = RELEASE(4, 1), .cross = early_review_plates, .changes_meaning = true},
    {.release = RELEASE(5, 0), .cross = early_rename_cup_and_cap},
    {.release = RELEASE(5, 0), .cross = early_respell_kernels},
    {.release = RELEASE(6, 0), .cross = early_rename_factor},
    {.release = RELEASE(7, 0), .cross = early_respell_quantale},
    {.release = RELEASE(9, 0), .cross = early_rename_shadowed_atoms, .changes_meaning = true},
    {.release = RELEASE(11, 0), .cross = early_finish_drafts},
    {.release = RELEASE(11, 0), .cross = early_rename_spaces},
    {.release = RELEASE(11, 0), .cross = early_name_numerals},
    {.release = RELEASE(11, 0), .cross = early_indent},
    {0},
};
