// The parts of `run`: what it is given, and what it prints.
#pragma once

#include "elab/tensor/tensor.h"
#include "machine/machine.h"
#include "qvrbuild/cli/command.h"
#include "qvrbuild/dataset/dataset.h"

// From --static, for inputs_fit. A program has none, since its open sizes are part of its data.
bool run_read_statics(const Invocation *invocation, const QiecModule *module,
                      const QiecComputation *entry, QiecStatics *statics);
// From --data-file, and over that the operands after the entry, --data and a program's --static.
// False if some cannot be read.
bool run_read_data(const Invocation *invocation, Dataset *dataset);
// From --site-file, and over that --site. A new object; or NULL, after reporting why.
json_t *run_read_sites(const Invocation *invocation);
// Makes a matrix of each tensor that `from_data` reads. False after reporting why it cannot.
bool run_shape_matrices(const Invocation *invocation, const QiecComputation *entry, json_t *data);

// A tensor that cannot be run gets a warning in place of its line.
void run_show_entries(const Invocation *invocation, const QiecModule *module, TensorEntries tensors,
                      Diagnostics *diagnostics);
void run_show_result(const Invocation *invocation, const QiecComputation *entry, const Run *run);
