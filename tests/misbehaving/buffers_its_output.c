#include <stdio.h>

int main(void) {
    char line[8192];
    while (fgets(line, sizeof line, stdin))
        puts("{\"ready\":true}");
}
