/* A bot of any strength: it makes the longest capture in the share of its turns that its argument gives, from 0 to 1. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char **arguments) {
    static char line[1 << 16];
    double care = count > 1 ? atof(arguments[1]) : 1;
    while (fgets(line, sizeof line, stdin)) {
        char *play = strstr(line, "\"legal\":["), *seed = strstr(line, "\"seed\":"), *chosen = NULL;
        if (seed) srand(strtoull(seed + 7, NULL, 10));
        if (strstr(line, "\"type\":\"hello\"")) puts("{\"ready\":true}");
        if (play) {
            int careful = rand() < care * RAND_MAX, best = -1;
            while ((play = strchr(play + 1, '{'))) {
                int worth = careful * 100 * (strchr(play, '}') - play) + rand() % 100;
                if (worth > best) best = worth, chosen = play;
            }
            printf("%.*s\n", (int)(strchr(chosen, '}') + 1 - chosen), chosen);
        }
        fflush(stdout);
    }
}
