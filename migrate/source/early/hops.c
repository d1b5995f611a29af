#include "migrate/source/early/hops.h"

const Hop EARLY_HOPS[] = {
    {0},
};
