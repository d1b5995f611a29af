// The SQLite file behind a Cache. Only this folder includes this.
//
//     records  by key, each with a checksum and the bundle that it was last put in
//     bundles  each with the tick at which it was last used
//     clock    one row: the last tick, and a digest of the bundles that were used at it
//
// A function that returns an int gives a result code of SQLite.
#pragma once

#include <sqlite3.h>
#include <stdint.h>

#include "base/text.h"

// Set the first group of fields.
typedef struct {
    Arena *arena;
    const char *path;
    bool writable; // until a write fails

    sqlite3 *database;    // NULL once we do without
    sqlite3_stmt *select; // bundle, checksum and record, by key
    bool replaced;        // a damaged file is replaced only once
    const char *trouble;  // why it could not be used in full, or NULL
} Store;

void store_open(Store *store);
void store_close(Store *store);
// Starts afresh after damage, and does without the file after any other fault.
void store_recover(Store *store, int code);

int store_execute(Store *store, const char *statements);
int store_prepare(Store *store, const char *statement, sqlite3_stmt **prepared);
// Runs one that gives no rows, and leaves it ready to run again.
int store_run(sqlite3_stmt *prepared);
// The first column of the query's first row, or 0 if it has none.
int store_ask(Store *store, const char *query, int64_t *answer);

// Ends any transaction, so that other processes can write.
void store_unlock(Store *store);
// Does the work in one transaction, and again if the file had to be replaced. False if it could not
// be done; nothing more is then written.
bool store_write(Store *store, int (*work)(Store *store, void *context), void *context);
// Deletes the file and its journal. Gives 0 or an errno.
int store_remove(Store *store);
// Of the file, in bytes.
uint64_t store_size(const Store *store);
