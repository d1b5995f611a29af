#include "renderers/common/native.h"

#include <string.h>

const void *native_row(const Family *family, const void *rows, size_t count, size_t size) {
    for (const char *row = rows; count-- > 0; row += size) {
        const char *key[2];
        memcpy((void *)key, row, sizeof key);
        if (family_is(family, key[0], key[1])) {
            return row;
        }
    }
    return NULL;
}
