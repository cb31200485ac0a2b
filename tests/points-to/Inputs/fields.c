struct pair {
  int first;
  int second;
};

static void set(struct pair *p) {
  p->first = 1;
  p->second = 2;
}

int main(void) {
  struct pair local;
  void (*action)(struct pair *) = set;
  action(&local);
  return local.second;
}
