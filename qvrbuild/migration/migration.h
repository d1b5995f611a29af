// One run of `migrate`. Files are gathered into sites. At each site every file is judged in memory,
// and only then is anything written.
#pragma once

#include "base/buffer.h"
#include "qvrbuild/migration/journal.h"
#include "qvrbuild/project/owner.h"
#include "qvrbuild/system/file.h"

typedef enum { FATE_UNCHANGED, FATE_MIGRATED, FATE_HELD_BACK } Fate;

typedef struct {
    const char *path; // as shown
    const char *resolved;
    Texts copies;     // its paths under --output
    Release declared; // by its project, or RELEASE_UNKNOWN
    Release rival;    // another that the project gives it under a second name, likewise

    Fate fate;
    Release from;    // what it was read as, or RELEASE_UNKNOWN
    Release release; // what its project should now say, likewise
    bool is_detected;
    bool is_resumed;         // an earlier run rewrote it, and did not finish
    Bytes text;              // to write
    FileStamp stamp;         // from before it was read
    Texts obstacles;         // the codes that hold it back
    bool needs_only_consent; // they are all findings
    Texts accepted, warnings;
} MigrationFile;

// What one journal and one lock cover: a project, or else a folder of files that are in none.
typedef struct {
    const char *folder; // resolved
    const Owner *owner; // or NULL
    VECTOR(MigrationFile *) files;
    Journal journal; // of a run that did not finish
} Site;

typedef struct {
    const Invocation *invocation;
    Arena *arena;
    Report *report;
    Release from; // RELEASE_UNKNOWN unless the command line names it
    Release to;
    Texts accepted;
    bool is_check, is_diff, is_unchecked;
    bool writes;        // no option asks only to be told
    const char *output; // or NULL

    Owners owners;
    VECTOR(Site *) sites;
    Map files;              // by resolved path
    const char *patch_base; // the resolved folder that the patch's paths start from
    Buffer patch;
    Texts projects; // the files whose `language` changes
} Migration;

// gather.c: makes the sites. False after wrong usage.
bool migration_gather(Migration *migration);

// judge.c: reads a file, takes it through the gate and reports on it.
void migration_judge(Migration *migration, const Site *site, MigrationFile *file);
// judge.c: for a file that passed, and then could not be written.
void migration_hold_back(const Migration *migration, MigrationFile *file, const char *code);

// site.c: judges the files, and writes what the options ask for.
void migration_run_site(Migration *migration, Site *site);

// summary.c
void migration_report(Migration *migration);
