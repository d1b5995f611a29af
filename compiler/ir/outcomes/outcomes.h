// Prediction and pointwise log likelihood. docs/commands/prediction.md defines the terms and draws.
//
// A target gets them in one of two ways.
//
// If its profile sets `predicts_from_sites`, each observation that lowering made part of a score
// becomes an IR_OBSERVE again, under a path (ir.h). It stands outside any loop, and
//  - it has no indices, and its value is the whole of an input, whose shape is the law's `event`;
//  - the operands of its law are whole variables, one for each input of `draw`;
//  - `density` takes those and then the value, and gives an array of the shape `terms`. That is the
//    event's leading axes if each row has a term, and else the axis of the groups, or none;
//  - `draw` gives a whole value. It is NULL if no draw would be right, and the input is then
//    required. Otherwise nothing before the site reads the input.
//
// Whatever else `generate` asks for is spelled out as statements at the end of the model, whose
// results are listed in `generated`. No site or score reads them.
#pragma once

#include "ir/pass.h"
