// A real as JSON, which has no numbers for the infinities and NaN.
#pragma once

#include <jansson.h>
#include <math.h>

static inline json_t *real_to_json(double number) {
    if (isfinite(number)) {
        return json_real(number);
    }
    return json_string(isnan(number) ? "nan" : number > 0 ? "inf" : "-inf");
}
