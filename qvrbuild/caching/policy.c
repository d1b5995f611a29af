#include "qvrbuild/caching/policy.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "qvrbuild/system/environment.h"
#include "qvrbuild/system/file.h"

#define SIZE_SETTING "QVRBUILD_CACHE_SIZE"
#define READ_ONLY_SETTING "QVRBUILD_CACHE_READ_ONLY"

enum { KIBI = 1024 };
static const char UNITS[] = "KMGT";
// Room for seven builds of 10,000 modules by every target.
static const uint64_t DEFAULT_LIMIT = UINT64_C(5) << 30;
static const double MOST_BYTES = 0x1p62;

// A number needs its unit, since `500` is as likely to mean megabytes as bytes.
static bool read_size(Arena *arena, const char *text, uint64_t *bytes) {
    size_t digits = strspn(text, "0123456789.");
    char *end;
    double size = strtod(text_copy(arena, text, digits), &end);
    const char *unit = text + digits + strspn(text + digits, " ");
    const char *power = *unit == '\0' ? NULL : strchr(UNITS, toupper((unsigned char)*unit));
    for (const char *each = UNITS; power != NULL && each <= power; each++) {
        size *= KIBI;
    }
    bool has_unit =
        power != NULL && (unit[1] == '\0' || text_among(text_lower(arena, unit + 1), "b ib"));
    if (digits == 0 || *end != '\0' || !has_unit || size > MOST_BYTES) {
        return false;
    }
    *bytes = (uint64_t)size;
    return true;
}

const char *size_text(Arena *arena, uint64_t bytes) {
    if (bytes < KIBI) {
        return text_format(arena, "%u B", (unsigned)bytes);
    }
    double size = (double)bytes / KIBI;
    const char *unit = UNITS;
    for (; size >= KIBI && unit[1] != '\0'; unit++) {
        size /= KIBI;
    }
    return text_format(arena, "%.1f %ciB", size, *unit);
}

bool cache_policy_read(const Invocation *invocation, CachePolicy *policy) {
    Arena *arena = invocation->arena;
    *policy = (CachePolicy){DEFAULT_LIMIT, invocation_has(invocation, "cache-read-only")};
    const char *given = invocation_value(invocation, "cache-size");
    const char *size = given != NULL ? given : environment_value(SIZE_SETTING);
    if (size != NULL && !read_size(arena, size, &policy->limit)) {
        invocation_misuse(invocation, "wanted a size such as `800M` or `5G` %s, found `%s`",
                          given != NULL ? "after --cache-size" : "in " SIZE_SETTING, size);
        return false;
    }
    // A misspelt value must not let a branch write.
    const char *answer = environment_value(READ_ONLY_SETTING);
    const char *word = answer == NULL ? "0" : text_lower(arena, answer);
    if (!text_among(word, "0 1 false true")) {
        invocation_misuse(invocation,
                          "wanted `1`, `true`, `0` or `false` in " READ_ONLY_SETTING ", found `%s`",
                          answer);
        return false;
    }
    policy->read_only |= text_among(word, "1 true");
    return true;
}

Cache *cache_open_by(Arena *arena, const char *folder, CachePolicy policy) {
    if (!policy.read_only && !folder_exists(folder) && folder_make(arena, folder) == 0) {
        file_write(path_join(arena, folder, ".gitignore"), bytes_of("*\n"));
    }
    return cache_open(arena, folder, policy.read_only ? CACHE_READ_ONLY : CACHE_READ_WRITE);
}

void cache_close_by(Arena *arena, Report *report, Cache *cache, const char *folder,
                    CachePolicy policy) {
    if (cache_trim(cache, policy.limit).took_current) {
        report_note(report,
                    "note: the cache's limit of %s is too small for this work; raise " SIZE_SETTING,
                    size_text(arena, policy.limit));
    }
    const char *trouble = cache_close(cache);
    if (trouble != NULL) {
        report_note(report, "note: the cache in `%s` %s: %s", folder,
                    policy.read_only ? "could not be read" : "was not kept up to date", trouble);
    }
}
