// The bounds of inputs. Where the source would fail, or score minus infinity whatever the latents,
// unless an input lies within some bounds, the model declares them, and a target refuses other
// data as it loads. Each function gives whether the declared bounds now ensure what it asked.
#pragma once

#include "ir/builder.h"

// The value is a scalar expression or an IR_ARRAY. An infinite bound is none.
bool ir_require_interval(IrBuilder *builder, const IrExpression *value, double low, double high);
bool ir_require_position(IrBuilder *builder, const IrExpression *value, const QiecAxis *axis);
bool ir_require_support(IrBuilder *builder, const IrExpression *value, IrSupport support);
