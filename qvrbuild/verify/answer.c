#include "qvrbuild/verify/answer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "qvrbuild/texts.h"

Map answer_read(Arena *arena, const char *text) {
    Map answer = {0};
    Texts lines = texts_of_lines(arena, text);
    VECTOR_EACH (line, &lines) {
        const char *word = *line + strcspn(*line, " ");
        Numbers *entries = ARENA_NEW(arena, Numbers);
        map_put(arena, &answer, text_copy(arena, *line, (size_t)(word - *line)), entries);
        while (*(word += strspn(word, " ")) != '\0') {
            char *end;
            double entry = strtod(word, &end);
            word += strcspn(word, " ");
            VECTOR_PUSH(arena, entries, end == word ? entry : NAN);
        }
    }
    return answer;
}
