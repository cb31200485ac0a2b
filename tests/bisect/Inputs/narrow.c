int unrelated(int x) { return x + 1; }
long narrow(long *p) {
  long old = *p;
  ((char *)p)[4] = 1;
  return old ^ *p;
}
