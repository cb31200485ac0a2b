#define _GNU_SOURCE
#include <string.h>

static const char text[] = "abcbd";

long length(char *to) { return strnlen("abcdef", 4) + strlen("ab"); }
long order(char *to) { return (strcmp("ab", "ac") < 0) + 2 * (strncmp("abx", "aby", 2) == 0); }
long first(char *to) { return strchr(text, 'b') - text; }
long last(char *to) { return strrchr(text, 'b') - text; }
long end(char *to) { return strchr(text, 0) - text; }
long absent(char *to) { return memchr(text, 'z', 5) == 0; }
long byte(char *to) { return (char *)memchr(text, 'c', 5) - text; }
long part(char *to) { return strstr(text, "cb") - text; }
long among(char *to) { return strpbrk(text, "dc") - text; }
long span(char *to) { return strspn(text, "ba") + 8 * strcspn(text, "d"); }
long copy(char *to) { return strcpy(to, "ab") - to; }
long copy_end(char *to) { return stpcpy(to, "abc") - to; }
long padded(char *to) { return strncpy(to, "ab", 5) - to; }
long cut(char *to) { return strncpy(to, "abcdef", 3) - to; }
long joined(char *to) { return strcat(strcpy(to, "a"), "bc") - to; }
long joined_part(char *to) { return strncat(strcpy(to, "a"), "bcd", 5) - to; }
long past(char *to) { return (char *)mempcpy(to, text, 3) - to; }
long twin(char *to) { return strlen(strdup(text)); }
