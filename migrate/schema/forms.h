// The declarations that show through an entry's interface.
#pragma once

#include "ir/discharge/calls.h"
#include "migrate/schema/contract.h"

// Fills in the contract's forms and its learned deductions.
void forms_find(Arena *arena, Contract *contract, const CallGraph *graph);
