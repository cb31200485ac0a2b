/* The rest is the same for every program. It needs no C library. */

void *memmove(void *to, const void *from, word size) {
  char *t = to;
  const char *f = from;
  for (word i = 0; i < size; ++i) {
    word k = (word)t < (word)f ? i : size - 1 - i;
    t[k] = f[k];
  }
  return to;
}

void *memcpy(void *to, const void *from, word size) {
  return memmove(to, from, size);
}

void *memset(void *to, int byte, word size) {
  for (word i = 0; i < size; ++i)
    ((char *)to)[i] = (char)byte;
  return to;
}

int memcmp(const void *a, const void *b, word size) {
  const unsigned char *x = a, *y = b;
  for (word i = 0; i < size; ++i)
    if (x[i] != y[i])
      return x[i] - y[i];
  return 0;
}

int bcmp(const void *a, const void *b, word size) { return memcmp(a, b, size); }

word strlen(const char *text) {
  word size = 0;
  while (text[size])
    ++size;
  return size;
}

static void say(const char *text) {
  sys(WRITE, 1, (word)text, strlen(text), 0, 0, 0);
}

static void stop(const char *text) {
  say(text);
  sys(EXIT, 0, 0, 0, 0, 0, 0);
}

static void show(const char *name, u64 value) {
  char text[20] = {0};
  char *digit = text + 18;
  *digit = '\n';
  do
    *--digit = "0123456789abcdef"[value & 15];
  while (value >>= 4);
  say(name);
  say(" = 0x");
  say(digit);
}

static void dump(const char *name, const char *bytes, word size) {
  say(name);
  if (size > 32) {
    u64 hash = 0;
    for (word i = 0; i < size; ++i)
      hash = hash * 1000003 + (unsigned char)bytes[i];
    show(", hashed", hash);
    return;
  }
  char text[100] = {':'};
  for (word i = 0; i < size; ++i) {
    text[3 * i + 1] = ' ';
    text[3 * i + 2] = "0123456789abcdef"[bytes[i] >> 4 & 15];
    text[3 * i + 3] = "0123456789abcdef"[bytes[i] & 15];
  }
  text[3 * size + 1] = '\n';
  say(text);
}

static u64 get(const char *at, word size) {
  u64 value = 0;
  memcpy((char *)&value + (BIG ? 8 - size : 0), at, size);
  return value;
}

static void put(char *at, word size, u64 value) {
  memcpy(at, (char *)&value + (BIG ? 8 - size : 0), size);
}

/* With 0, any address will do. */
static char *map(word address, word size) {
  word got = sys(MMAP, address, size, 3, PRIVATE_ZEROS, -1, 0);
  if (got < 4096 || got > -4096UL || (address && got != address))
    stop("cannot map memory\n");
  return (char *)got;
}

static void read_only(word address, word size) {
  sys(MPROTECT, address, size, 1, 0, 0, 0);
}

/* A block starts a page, and has its size ahead of it. */
void *malloc(word size) {
  word *block = (word *)(map(0, size + 4097) + 4096);
  block[-1] = size;
  return block;
}
void *calloc(word count, word size) { return malloc(count * size); }
void *aligned_alloc(word alignment, word size) {
  (void)alignment;
  return malloc(size);
}
void *realloc(void *old, word size) {
  word had = old ? ((word *)old)[-1] : 0;
  return memcpy(malloc(size), old, had < size ? had : size);
}
void free(void *block) { (void)block; }

#if __SIZEOF_LONG__ == 4
/* What 32-bit code calls to divide. */
static u64 divide(u64 a, u64 b, int want_rest) {
  u64 rest = 0;
  for (int i = 0; i < 64; ++i) {
    int carry = (int)(rest >> 63);
    rest = rest << 1 | a >> 63;
    a <<= 1;
    if (carry || rest >= b) {
      rest -= b;
      a |= 1;
    }
  }
  return want_rest ? rest : a;
}
static u64 negate(u64 a, u64 sign) { return sign >> 63 ? -a : a; }
u64 __udivdi3(u64 a, u64 b) { return divide(a, b, 0); }
u64 __umoddi3(u64 a, u64 b) { return divide(a, b, 1); }
u64 __divdi3(u64 a, u64 b) {
  return negate(divide(negate(a, a), negate(b, b), 0), a ^ b);
}
u64 __moddi3(u64 a, u64 b) {
  return negate(divide(negate(a, a), negate(b, b), 1), a);
}
#ifdef __arm__
/* The quotient and the remainder come back in four registers, like a vector. */
typedef u64 both __attribute__((vector_size(16)));
__attribute__((pcs("aapcs"))) both __aeabi_uldivmod(u64 a, u64 b) {
  return (both){__udivdi3(a, b), __umoddi3(a, b)};
}
__attribute__((pcs("aapcs"))) both __aeabi_ldivmod(u64 a, u64 b) {
  return (both){__divdi3(a, b), __moddi3(a, b)};
}
#endif
#endif

/* Each run has a process of its own, and two seconds of processor time. */
void start(void) {
  for (; run < sizeof runs / sizeof *runs; ++run) {
    word parent = sys(GETPID, 0, 0, 0, 0, 0, 0);
    sys(CLONE, CHILD_SIGNAL, 0, 0, 0, 0, 0);
    if (sys(GETPID, 0, 0, 0, 0, 0, 0) != parent) {
      long timer[4] = {0, 0, 2, 0};
      sys(SETITIMER, 2, (word)timer, 0, 0, 0, 0);
      sys(PRCTL, 4 /* PR_SET_DUMPABLE */, 0, 0, 0, 0, 0);
      runs[run]();
      stop("");
    }
    int status = -1;
    sys(WAIT4, -1, (word)&status, 0, 0, 0, 0);
    int signal = status & 127;
    if (status == -1)
      say("cannot start a process\nended\n");
    else if (signal == 0)
      say("ended\n");
    else if (signal == 4)
      say("ended by SIGILL\n");
    else if (signal == 11)
      say("ended by SIGSEGV\n");
    else if (signal == TIMER_SIGNAL)
      say("ended by the time limit\n");
    else
      show("ended by signal", signal);
  }
  stop("");
}
