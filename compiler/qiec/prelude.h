// The declarations that need none in the source. The machine answers their requests itself.
#pragma once

// As source. NULL if the prelude has no such effect.
const char *qiec_prelude_effect(const char *name);
// Likewise.
const char *qiec_prelude_family(const char *name);
