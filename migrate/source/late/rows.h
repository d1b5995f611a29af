// What each hop does. hops.c puts them in order, and docs/findings.md describes them.
#pragma once

#include "migrate/source/hop.h"

#define NETWORK_OPTIONS "n_layers hidden_dim param_source rank temperature"

// spelling.c
void late_respell_for_0_15(Crossing *crossing);
void late_respell_for_0_63(Crossing *crossing);

// hanging.c
void late_close_hanging_lists(Crossing *crossing);

// keywords.c
void late_name_family_arguments(Crossing *crossing);

// statics.c
void late_move_data_steps(Crossing *crossing);
void late_split_static_parameters(Crossing *crossing);

// options.c
void late_drop_unknown_options(Crossing *crossing);
void late_drop_unread_options(Crossing *crossing);
