// How a target's own tools check an output. This only describes them; qvrbuild/ starts them.
#pragma once

#include "base/text.h"

// An external program, and the places to look for it, in this order.
typedef struct {
    const char *setting;      // an environment variable that names the program itself
    const char *home_setting; // one that names the folder it was installed in, or NULL
    const char *in_home;      // its path from that folder
    const char *name;         // on PATH
    const char *near_path;    // its path from a folder on PATH, or NULL
    const char *remedy;       // how to get it, as in "install Ninja"
    // A second name on PATH, for a program that will do as well; or NULL.
    const char *other_name;
    // What makes it print its version and stop, up to a NULL; NULL for --version.
    const char *const *version_arguments;
    const char *after_version; // what cuts that line short, before the time of day; or NULL
} Tool;

typedef struct {
    bool passed;
    size_t line, column; // of the fault, from 1
    const char *message; // one line, without the file's name
} Verdict;

typedef struct ProbeJob ProbeJob; // see probe.h

typedef struct Checker {
    const Tool *tool;
    // If set, this absolute path is started instead, with the tool's path after `arguments`.
    const char *interpreter;
    const char *const *arguments; // those before the files, up to a NULL
    size_t files_per_start;
    // For a checker that needs data: the text of a file that lies beside each one to be checked,
    // under its name followed by `.data`. The job has inputs and one point.
    const char *(*describe_data)(Arena *arena, const ProbeJob *job);
    // Reads the exit status and all that one start printed, for one verdict per file. False if the
    // checker broke down instead of judging.
    bool (*read)(Arena *arena, int status, const char *output, Verdict *verdicts, size_t count);
} Checker;

// A `read` for a script of ours that prints a line for each file: `ok`, or `LINE COLUMN MESSAGE`.
bool checker_read_lines(Arena *arena, int status, const char *output, Verdict *verdicts,
                        size_t count);
