// NumPyro, through probe.py.
#include "renderers/probe.h"

extern const char EMBEDDED_NUMPYRO_PROBE_PY[];

const Probe NUMPYRO_PROBE = {
    .runtime = &PYTHON_TOOL,
    .script = EMBEDDED_NUMPYRO_PROBE_PY,
    .jobs_per_start = 50,
    .job_bytes = 4000,
    .sites_by_label = true,
};
