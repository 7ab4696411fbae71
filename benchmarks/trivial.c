/* The cheapest bot there can be: reads each line and answers with the first legal play. */
#define _GNU_SOURCE
#include <string.h>
#include <unistd.h>

static void answer(char *line, size_t length) {
    static const char legal[] = "\"legal\":[", hello[] = "{\"type\":\"hello\"", ready[] = "{\"ready\":true}\n";
    char *play = memmem(line, length, legal, sizeof legal - 1);
    if (play) {
        play += sizeof legal - 1;
        char *end = strchr(play, '}') + 1;
        *end++ = '\n';
        if (write(1, play, end - play) < 0) _exit(1);
    } else if (!memcmp(line, hello, sizeof hello - 1) && write(1, ready, sizeof ready - 1) < 0) {
        _exit(1);
    }
}

int main(void) {
    static char buffer[1 << 16];
    size_t held = 0;
    for (ssize_t got; (got = read(0, buffer + held, sizeof buffer - held)) > 0;) {
        char *line = buffer, *end, *limit = buffer + held + got;
        for (; (end = memchr(line, '\n', limit - line)); line = end + 1) answer(line, end - line);
        held = limit - line;
        memmove(buffer, line, held);
    }
}
