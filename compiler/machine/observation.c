#include "machine/observation.h"

#include <math.h>

#include "machine/special.h"

bool observation_is_cut(const Observation *seen) {
    return seen->truncate_lower.count + seen->truncate_upper.count + seen->censor.count > 0;
}

double observation_option(Tensor option, size_t row, double absent) {
    return option.count > 0 ? tensor_number(option, row) : absent;
}

Interval observation_truncation(const Observation *seen, size_t row) {
    return (Interval){observation_option(seen->truncate_lower, row, -INFINITY),
                      observation_option(seen->truncate_upper, row, INFINITY)};
}

size_t observation_row_size(const Observation *seen) {
    Extents plate = seen->law.plate;
    return extents_count(extents_slice(plate, seen->term->draw.batch_rank, plate.rank));
}

double observation_log_mass(Law *law, size_t row, double lower, double above, double up_to) {
    if (family_element(law->family) != ELEMENT_REAL) {
        return law_log_mass(law, row, fmax(above, ceil(lower) - 1), up_to);
    }
    double mass = law_log_mass(law, row, fmax(above, lower), up_to);
    return above < lower && lower <= up_to
               ? special_log_add_exp(mass, law_log_atom(law, row, lower))
               : mass;
}
