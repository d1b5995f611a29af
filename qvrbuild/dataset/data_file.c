#include "qvrbuild/dataset/data_file.h"

#include "base/json_text.h"
#include "qvrbuild/source.h"
#include "syntax/encoding.h"

DataKind data_kind(Bytes text, Diagnostics *diagnostics) {
    bool is_workbook =
        bytes_start_with(text, "PK\3\4") || bytes_start_with(text, "\xD0\xCF\x11\xE0");
    const char *found = is_workbook                          ? "a workbook or an archive"
                        : bytes_start_with(text, "\x1F\x8B") ? "a compressed file"
                                                             : encoding_wide(text);
    if (found != NULL) {
        diagnose_error(diagnostics, (Span){0}, "data-encoding",
                       "wanted UTF-8 text, found %s; save it as CSV or JSON in UTF-8", found);
        return DATA_UNREADABLE;
    }
    return json_text_opens(text) ? DATA_JSON : DATA_CSV;
}

json_t *data_parse(Bytes text, Diagnostics *diagnostics) {
    size_t start = byte_order_mark_size(text);
    json_error_t error;
    json_t *data = json_loadb(text.data + start, text.size - start,
                              JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &error);
    if (data == NULL) {
        // Jansson gives the position after the last character that it read.
        uint32_t at = (uint32_t)start + (uint32_t)(error.position > 0 ? error.position - 1 : 0);
        diagnose_error(diagnostics, (Span){at, at}, "data-syntax", "this is not valid JSON: %s",
                       error.text);
    } else if (!json_is_object(data)) {
        diagnose_error(diagnostics, (Span){0}, "data-not-object",
                       "wanted one JSON object with a member for each name, found %s",
                       json_is_array(data) ? "an array" : "a single value");
        json_decref(data);
        return NULL;
    }
    return data;
}

json_t *data_read(Arena *arena, Report *report, const char *path, Place named_at) {
    Source source;
    if (!source_read(arena, report, path, named_at, &source)) {
        return NULL;
    }
    Diagnostics diagnostics = {.arena = arena};
    json_t *data = data_kind(source.text, &diagnostics) != DATA_UNREADABLE
                       ? data_parse(source.text, &diagnostics)
                       : NULL;
    report_diagnostics(report, source, &diagnostics);
    return data;
}
