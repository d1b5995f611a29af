#include "qvrbuild/build/survey.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

// With fewer, starting a thread costs about what it saves.
enum { LEAST_SEALS = 200 };
// The values of OutputFile.sighting that are no hash.
enum { UNSEEN, NO_FILE, TAKEN };

// The thread reads nothing that the build changes meanwhile.
struct Survey {
    int descriptor;
    OutputFiles files;
    pthread_t thread;
    atomic_bool is_over;
};

uint64_t stamp_hash(FileStamp stamp) {
    return cache_key((Bytes){(const char *)&stamp, sizeof stamp}).low | UINT64_C(1) << 63;
}

static uint64_t sight(int folder, const char *path) {
    FileStamp stamp;
    return file_stamp_in(folder, path, &stamp) ? stamp_hash(stamp) : NO_FILE;
}

// From the end of the list, which the build reaches last.
static void *look_ahead(void *context) {
    Survey *survey = context;
    const Subfolder *parent = NULL;
    int descriptor = -1;
    for (size_t left = survey->files.count; left > 0 && !survey->is_over; left--) {
        OutputFile *file = survey->files.items[left - 1];
        if (file->sighting != UNSEEN) {
            continue;
        }
        if (file->parent != parent) {
            parent = file->parent;
            close(descriptor);
            descriptor =
                openat(survey->descriptor, parent->name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        }
        atomic_compare_exchange_strong(&file->sighting, &(uint64_t){UNSEEN},
                                       sight(descriptor, path_name(file->name)));
    }
    close(descriptor);
    return NULL;
}

Survey *survey_start(const OutputFolder *folder) {
    Survey *survey =
        ARENA_MAKE(folder->arena, Survey, .descriptor = folder->descriptor, .files = folder->files);
    bool started = folder->old_seals >= LEAST_SEALS &&
                   pthread_create(&survey->thread, NULL, look_ahead, survey) == 0;
    return started ? survey : NULL;
}

void survey_finish(Survey *survey) {
    if (survey != NULL) {
        survey->is_over = true;
        pthread_join(survey->thread, NULL);
    }
}

// A sighting serves once, since the build may then change the file.
uint64_t survey_look(const OutputFolder *folder, OutputFile *file) {
    uint64_t sighting = atomic_exchange(&file->sighting, TAKEN);
    if (sighting == UNSEEN || sighting == TAKEN) {
        sighting = sight(folder->descriptor, file->name);
    }
    return sighting == NO_FILE ? 0 : sighting;
}
