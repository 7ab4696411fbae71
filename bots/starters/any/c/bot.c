// A bot for any game: it rates each legal play, and makes the best.
// It reads one JSON message a line, and answers "hello" and "turn". Log to stderr: stdout is for replies.
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Just enough JSON, read in place: a value is a pointer to its first character.
// The referee writes no space between tokens. Fields may come in any order.
static const char *skip(const char *at) {
    for (int depth = 0; *at && (depth > 0 || !strchr(",:]}", *at)); at++) {
        if (*at == '"') {
            while (*++at != '"') at += *at == '\\';
        } else {
            depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        }
    }
    return at;
}

// A list's items, or NULL after the last.
static const char *first(const char *list) { return list[1] == ']' ? NULL : list + 1; }
static const char *next(const char *item) { return *(item = skip(item)) == ',' ? item + 1 : NULL; }

static int is(const char *string, const char *text) {
    return strncmp(string + 1, text, strlen(text)) == 0 && string[1 + strlen(text)] == '"';
}

static const char *field(const char *object, const char *name) {
    for (const char *key = object + 1; key; key = next(skip(key) + 1))
        if (is(key, name)) return skip(key) + 1;
    return NULL;
}

// The view is all that this seat may know. While every play rates the same, the first is made.
static int rate(const char *view, const char *play) {
    (void)view, (void)play;  // read them with field(), as in atoi(field(play, "action"))
    return 0;
}

static const char *choose(const char *view, const char *legal) {
    const char *best = first(legal);
    for (const char *play = next(best); play; play = next(play))
        if (rate(view, play) > rate(view, best)) best = play;
    return best;
}

int main(void) {
    char *line = NULL;
    size_t size = 0;
    while (getline(&line, &size, stdin) > 0) {
        const char *type = field(line, "type");
        if (is(type, "hello")) puts("{\"ready\":true}");
        if (is(type, "turn")) {
            const char *play = choose(field(line, "view"), field(line, "legal"));
            printf("%.*s\n", (int)(skip(play) - play), play);
        }
        fflush(stdout);  // without this the referee never sees the reply
    }
    free(line);
    return 0;
}
