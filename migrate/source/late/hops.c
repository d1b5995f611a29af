#include "migrate/source/late/hops.h"

#include "migrate/source/late/rows.h"

const Hop LATE_HOPS[] = {
    {RELEASE(15, 0), false, late_drop_unknown_options},
    {RELEASE(15, 0), false, late_respell_for_0_15},
    {RELEASE(16, 0), false, late_drop_unread_options},
    {RELEASE(20, 0), false, late_close_hanging_lists},
    {RELEASE(24, 0), false, late_name_family_arguments},
    {RELEASE(63, 0), false, late_respell_for_0_63},
    {RELEASE(65, 0), false, late_move_data_steps},
    {RELEASE(65, 0), false, late_split_static_parameters},
    {0},
};
