// The hops after 0.11.
#pragma once

#include "migrate/source/hop.h"

// In order. One with no `cross` ends them.
extern const Hop LATE_HOPS[];
