// Looks at the sealed outputs on a second thread, since that is half of a large build with nothing
// to do. Each file is looked at by whichever thread comes to it first, so neither ever waits.
#pragma once

#include "qvrbuild/build/outputs.h"

typedef struct Survey Survey;

// For a folder that is open. NULL if no thread is started.
Survey *survey_start(const OutputFolder *folder);
// It may be NULL.
void survey_finish(Survey *survey);

// The hash of the file's stamp, as the thread found it or else as it is now; 0 if it has none.
uint64_t survey_look(const OutputFolder *folder, OutputFile *file);
// Never 0.
uint64_t stamp_hash(FileStamp stamp);
