// The check that a migration has kept every comment. It shares no code with the hops.
#pragma once

#include "base/diagnostic.h"
#include "migrate/source/release.h"

// Each comment of the source that the result lacks is an error. A comment may have moved.
void comments_confirm(Bytes source, Release from, Bytes result, Release to,
                      Diagnostics *diagnostics);
