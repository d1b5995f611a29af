// The command's side of `carry`: finding the two versions, and reading and writing the files.
#pragma once

#include "migrate/values/carry.h"
#include "qvrbuild/cli/command.h"
#include "qvrbuild/pipeline.h"

// From the options. But for a rename, a name has one policy. Reports a fault, and then gives false.
bool policies_read(const Invocation *invocation, Policies *policies);

typedef struct {
    CarryVersion old, new;
    Source source; // of the new one
} Versions;

// The compilation has an entry.
CarryVersion version_of(Arena *arena, const Compilation *compilation);
// From the first two operands: a revision and a module, or two sources. Reports whatever stands in
// the way, and then gives false.
bool versions_load(const Invocation *invocation, Versions *versions);

typedef struct {
    const char *input;
    const char *output; // NULL for standard output
} Route;

typedef VECTOR(Route) Routes;

// JSON or draws, as its first bytes show.
void carry_text(Carrier *carrier, Cargo *cargo);
// For the operands after those two. No output is an input, by any path or link.
bool routes_plan(const Invocation *invocation, Routes *routes);
// Writes every output, or after an error none.
void routes_carry(const Invocation *invocation, Carrier *carrier, const Policies *policies,
                  Routes routes);
