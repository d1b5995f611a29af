// Finds a family in a target's table. Each row starts with two strings, which are the name and the
// keywords that family_is takes.
#pragma once

#include "qiec/family.h"

// The first row that fits, or NULL.
const void *native_row(const Family *family, const void *rows, size_t count, size_t size);

#define NATIVE_ROW(family, table) native_row(family, table, COUNT_OF(table), sizeof *(table))
