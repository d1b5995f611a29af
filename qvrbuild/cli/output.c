#include "qvrbuild/cli/output.h"

#include "qvrbuild/system/file.h"

void output_deliver(const Invocation *invocation, const char *path, Bytes text) {
    if (path == NULL) {
        report_print(invocation->report, text);
        return;
    }
    VECTOR_EACH (operand, &invocation->operands) {
        if (file_same(path, *operand)) {
            invocation_misuse(invocation, "the output `%s` would replace %s", path,
                              operand == invocation->operands.items ? "the source" : "an input");
            return;
        }
    }
    // What is not a plain file, such as /dev/stdout or a link, is written through.
    FileStamp stamp;
    int error = file_exists(path) && !file_stamp(path, &stamp)
                    ? file_write(path, text)
                    : file_replace(invocation->arena, path, text);
    if (error != 0) {
        report_unwritable(invocation->report, path, error);
    }
}
