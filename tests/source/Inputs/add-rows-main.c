#include <limits.h>
#include <string.h>

void add_rows(unsigned char *dst, const unsigned char *src, long n,
              unsigned long rows, int *budget);

int main(void) {
  unsigned char row[256];
  int budget = 0;
  memset(row, 1, sizeof row);
  add_rows(row + 1, row, 200, ULONG_MAX, &budget);
  return row[200] != 201;
}
