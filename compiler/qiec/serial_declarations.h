// The walks of types, statics and the declarations that hold no code.
#pragma once

#include "qiec/serial_parts.h"

extern const ArchiveType ARCHIVED_STATIC, ARCHIVED_BINDER, ARCHIVED_TYPE;
extern const ArchiveNamed ARCHIVED_SORT, ARCHIVED_DATA, ARCHIVED_CONSTRUCTOR, ARCHIVED_EFFECT,
    ARCHIVED_OPERATION, ARCHIVED_INSTANCE;

void archive_statics(Archive *archive, const char *key, QiecStatics *field);
void archive_telescope(Archive *archive, const char *key, QiecTelescope *field);
void archive_interface(Archive *archive, QiecInterface *field);
void archive_row(Archive *archive, const char *key, QiecRow *field);
// The module's sorts, families, effects and instances.
void archive_declarations(Archive *archive, QiecModule *module);
