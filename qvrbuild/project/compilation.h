// Compilations that are ready to run, with what the project and the command line say of the source.
#pragma once

#include "qvrbuild/pipeline.h"
#include "qvrbuild/project/project.h"

// With the module's release and settings.
Compilation compilation_of_module(const ProjectModule *module, Bytes text);
// The same, with its lexicon files as the view has them.
Compilation compilation_in_view(const FileView *view, Arena *arena, const ProjectModule *module,
                                Bytes text);
// For a file that the command line names, which takes only its release from a project.
Compilation compilation_of_file(const Invocation *invocation, Source source,
                                const char *entry_name);

// Does nothing for NULL. Another entry than the module's own has no saved lets.
void compilation_choose_entry(Compilation *compilation, const char *entry_name);
