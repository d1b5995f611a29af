// Places in JSON text, which Jansson does not keep.
#pragma once

#include "base/span.h"
#include "machine/tensor.h"

// Where the indices lead from a member of the object, as far as its arrays go; with none, its key.
// The text is one that Jansson has read.
Span json_text_find(Bytes text, const char *member, Extents indices);
