#include "migrate/source/late/hops.h"

const Hop LATE_HOPS[] = {
    {0},
};
