// The hops of hops.c, by the file that has them.
#pragma once

#include "migrate/source/early/tree.h"

typedef void EarlyHop(Crossing *crossing);

// spellings.c
EarlyHop early_settle_commas, early_respell_kernels, early_respell_quantale, early_finish_drafts;
// names.c
EarlyHop early_rename_to_ascii, early_rename_chart_fold, early_rename_cup_and_cap,
    early_rename_factor, early_rename_shadowed_atoms, early_rename_spaces, early_name_numerals;
// arrows.c
EarlyHop early_bind_with_arrows;
// plates.c
EarlyHop early_review_plates;
// indent/rewrite.c
EarlyHop early_indent;
