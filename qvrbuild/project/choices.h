// Names that the command line and project.yaml both take. Each function reports a name that it
// cannot take as wrong usage.
#pragma once

#include "migrate/source/release.h"
#include "qvrbuild/cli/command.h"
#include "renderers/target.h"

#define CURRENT_LANGUAGE "0.70"

// RELEASE_UNKNOWN if it names no release of Quivers that we know.
Release choose_language(Report *report, Place place, const char *release);
// What --language names, which main has checked; RELEASE_UNKNOWN if it is absent.
Release chosen_language(const Invocation *invocation);
// The same for the old side of two: what --from names, or else --language.
Release chosen_old_language(const Invocation *invocation);

// Adds the target of that name, or every target for `all`, unless it is there already.
bool choose_target(Arena *arena, Report *report, Place place, const char *name, Targets *targets);
// Those that an option names, repeated or with commas. Empty if the option is absent.
bool choose_targets(const Invocation *invocation, const char *option, Targets *targets);

#define GENERATE_CHOICES "`log-lik`, `predict` or `classes`"

// Adds what has that name. If nothing has, it gives false and leaves the report to the caller.
bool choose_generated(const char *name, IrGenerate *generate);
// What --generate names, repeated or with commas.
bool choose_generate(const Invocation *invocation, IrGenerate *generate);

Targets every_target(Arena *arena);
Texts targets_names(Arena *arena, Targets targets);
bool targets_include(const Targets *targets, const Target *target);
