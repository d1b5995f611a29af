// A copying collector. A run makes garbage with every call and every shot, and no order of freeing
// suits resumptions that outlive the frames which made them.
#pragma once

#include "machine/stack.h"

// Moves what the stack reaches to a new heap, and frees the old one. Between steps only.
void collect_garbage(Stack *stack);
// A kept value, with all that it reaches moved to the arena. What it shares stays shared.
Tensor collect_value(Arena *arena, Tensor value);
