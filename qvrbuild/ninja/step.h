// One module's step in a manifest: the same build as `all`, of a project that has only that module.
//
// Its command line holds the module's settings. So its cost does not grow with the project, and
// Ninja runs it again when they change, but not for other edits to project.yaml.
#pragma once

#include "qvrbuild/ninja/syntax.h"

extern const Option STEP_OPTIONS[];

// Adds the options that describe a module. `owned` has the folders, a target's or the schemas', in
// which the module's file is in the list of outputs.
void step_add_module(NinjaFile *file, const ProjectModule *module, Texts owned);

void step_run(Invocation *invocation);
