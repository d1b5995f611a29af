// Names that the command line and project.yaml both take. Each function reports a name that it
// cannot take as wrong usage.
#pragma once

#include "qvrbuild/cli/command.h"
#include "renderers/target.h"

#define CURRENT_LANGUAGE "0.70"

// Whether we can read sources that were written for this release of Quivers.
bool choose_language(Report *report, Place place, const char *release);
// Adds the target of that name, or every target for `all`, unless it is there already.
bool choose_target(Arena *arena, Report *report, Place place, const char *name, Targets *targets);
// Those that an option names, repeated or with commas. Empty if the option is absent.
bool choose_targets(const Invocation *invocation, const char *option, Targets *targets);

bool targets_include(const Targets *targets, const Target *target);
