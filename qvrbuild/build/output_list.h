// The names that an OutputFolder knows, and the list that keeps them from one build to the next.
// A function that returns an int gives 0, or the errno of what failed.
#pragma once

#include "qvrbuild/build/outputs.h"

#define LIST_NAME ".qvr-outputs"

int output_list_read(OutputFolder *folder);
// Adds the name if it is new, as a copy. `guess` is as for outputs_claim.
OutputFile *output_list_find(OutputFolder *folder, const char *name, size_t *guess);
// A name is listed before its file is made, so that a build which is killed leaves no orphan.
int output_list_add(OutputFolder *folder, Arena *scratch, OutputFile *file);
// After this no name can be found.
void output_list_sort(OutputFolder *folder);
// Leaves it tidy. It must have been sorted.
int output_list_save(OutputFolder *folder);
