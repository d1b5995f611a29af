// Text and paths as a manifest of Ninja must write them.
#pragma once

#include "base/buffer.h"
#include "qvrbuild/project/project.h"

// Ninja has no escape for a bar, so a manifest starts with this variable.
#define NINJA_BAR_DEFINITION "bar = |\n"

// Set the first group of fields.
typedef struct {
    Buffer text;
    Arena *scratch; // for names and words, which need not outlast their statement
    Report *report;
    const char *base; // the resolved folder that paths start from; NULL if they are absolute
    Place place;      // to blame for what cannot be written

    bool has_refused; // at that place, which is reported once
} NinjaFile;

void ninja_blame(NinjaFile *file, Place place);

// The name that Ninja knows a path by. It takes `..` as text, so links among the folders are
// resolved first.
const char *ninja_name_of(const NinjaFile *file, const char *path);

// Each of these reports what Ninja cannot express.
void ninja_add_text(NinjaFile *file, const char *text);
// These three add a space first. A word is one argument to the shell, whatever it holds.
void ninja_add_word(NinjaFile *file, const char *word);
void ninja_add_input(NinjaFile *file, const char *name);
void ninja_add_output(NinjaFile *file, const char *name);
// The word `--name=value`, or nothing if the value is NULL.
void ninja_add_option(NinjaFile *file, const char *name, const char *value);
// The same for values with commas between them.
void ninja_add_list(NinjaFile *file, const char *name, Texts values);
