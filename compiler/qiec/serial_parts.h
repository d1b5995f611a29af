// Walks for the parts of QIEC that the IR holds too.
#pragma once

#include "base/archive.h"
#include "qiec/module.h"

void archive_axis(Archive *archive, const char *key, const QiecAxis **field);
void archive_shape(Archive *archive, const char *key, QiecShape *field);
void archive_element(Archive *archive, QiecElement *field);
void archive_literal(Archive *archive, QiecElement element, QiecLiteral *field);
void archive_primitive(Archive *archive, const char *key, Primitive *field);
void archive_family(Archive *archive, const Family **field);
void archive_role(Archive *archive, QiecRole *field);
