#include "replay/Platform.h"
#include "ir/Names.h"
#include "replay/Conventions.h"
#include "support/CommandLine.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace ptrfuzz::replay {

// Each SystemCall is the body of `word sys(number, a, b, c, d, e, f)`.

static constexpr StringLiteral X8664Numbers =
    "WRITE = 1, EXIT = 60, MMAP = 9, MPROTECT = 10, GETPID = 39, CLONE = 56,\n"
    "  WAIT4 = 61, SETITIMER = 38, PRCTL = 157, PRIVATE_ZEROS = 0x4022,\n"
    "  CHILD_SIGNAL = 17, TIMER_SIGNAL = 27";
static constexpr StringLiteral X8664Call =
    "mov %rdi, %rax; mov %rsi, %rdi; mov %rdx, %rsi; mov %rcx, %rdx; "
    "mov %r8, %r10; mov %r9, %r8; mov 8(%rsp), %r9; syscall; ret";

// ARM has the same numbers.
static constexpr StringLiteral I386Numbers =
    "WRITE = 4, EXIT = 1, MMAP = 192, MPROTECT = 125, GETPID = 20,\n"
    "  CLONE = 120, WAIT4 = 114, SETITIMER = 104, PRCTL = 172,\n"
    "  PRIVATE_ZEROS = 0x4022, CHILD_SIGNAL = 17, TIMER_SIGNAL = 27";
static constexpr StringLiteral I386Call =
    "push %ebx; push %esi; push %edi; push %ebp; mov 20(%esp), %eax; "
    "mov 24(%esp), %ebx; mov 28(%esp), %ecx; mov 32(%esp), %edx; "
    "mov 36(%esp), %esi; mov 40(%esp), %edi; mov 44(%esp), %ebp; int $0x80; "
    "pop %ebp; pop %edi; pop %esi; pop %ebx; ret";
static constexpr StringLiteral ARMCall =
    ".type sys, %function; push {r4, r5, r7, lr}; mov r7, r0; mov r0, r1; "
    "mov r1, r2; mov r2, r3; add r3, sp, #16; ldm r3, {r3, r4, r5}; svc 0; "
    "pop {r4, r5, r7, pc}";

static constexpr StringLiteral GenericNumbers =
    "WRITE = 64, EXIT = 93, MMAP = 222, MPROTECT = 226, GETPID = 172,\n"
    "  CLONE = 220, WAIT4 = 260, SETITIMER = 103, PRCTL = 167,\n"
    "  PRIVATE_ZEROS = 0x4022, CHILD_SIGNAL = 17, TIMER_SIGNAL = 27";
static constexpr StringLiteral AArch64Call =
    "mov x8, x0; mov x0, x1; mov x1, x2; mov x2, x3; mov x3, x4; mov x4, x5; "
    "mov x5, x6; svc 0; ret";
static constexpr StringLiteral RISCVCall =
    "mv a7, a0; mv a0, a1; mv a1, a2; mv a2, a3; mv a3, a4; mv a4, a5; "
    "mv a5, a6; ecall; ret";
static constexpr StringLiteral LoongArchCall =
    "move $a7, $a0; move $a0, $a1; move $a1, $a2; move $a2, $a3; "
    "move $a3, $a4; move $a4, $a5; move $a5, $a6; syscall 0; ret";

static constexpr StringLiteral MipsNumbers =
    "WRITE = 4004, EXIT = 4001, MMAP = 4090, MPROTECT = 4125, GETPID = 4020,\n"
    "  CLONE = 4120, WAIT4 = 4114, SETITIMER = 4104, PRCTL = 4192,\n"
    "  PRIVATE_ZEROS = 0xc02, CHILD_SIGNAL = 18, TIMER_SIGNAL = 29";
static constexpr StringLiteral MipsCall =
    "move $2, $4; move $4, $5; move $5, $6; move $6, $7; lw $7, 16($sp); "
    "lw $8, 20($sp); lw $9, 24($sp); sw $8, 16($sp); sw $9, 20($sp); syscall; "
    "jr $31; nop";

static constexpr StringLiteral Mips64Numbers =
    "WRITE = 5001, EXIT = 5058, MMAP = 5009, MPROTECT = 5010, GETPID = 5038,\n"
    "  CLONE = 5055, WAIT4 = 5059, SETITIMER = 5036, PRCTL = 5153,\n"
    "  PRIVATE_ZEROS = 0xc02, CHILD_SIGNAL = 18, TIMER_SIGNAL = 29";
static constexpr StringLiteral Mips64Call =
    "move $2, $4; move $4, $5; move $5, $6; move $6, $7; move $7, $8; "
    "move $8, $9; move $9, $10; syscall; jr $31; nop";

static constexpr StringLiteral PowerNumbers =
    "WRITE = 4, EXIT = 1, MMAP = 90, MPROTECT = 125, GETPID = 20,\n"
    "  CLONE = 120, WAIT4 = 114, SETITIMER = 104, PRCTL = 171,\n"
    "  PRIVATE_ZEROS = 0x62, CHILD_SIGNAL = 17, TIMER_SIGNAL = 27";
static constexpr StringLiteral PowerCall =
    "mr 0, 3; mr 3, 4; mr 4, 5; mr 5, 6; mr 6, 7; mr 7, 8; mr 8, 9; sc; blr";

// Here clone takes its arguments in another order, so CLONE is fork. mmap takes
// the address of its arguments.
static constexpr StringLiteral SystemZNumbers =
    "WRITE = 4, EXIT = 1, MMAP = 90, MPROTECT = 125, GETPID = 20,\n"
    "  CLONE = 2, WAIT4 = 114, SETITIMER = 104, PRCTL = 172,\n"
    "  PRIVATE_ZEROS = 0x4022, CHILD_SIGNAL = 17, TIMER_SIGNAL = 27";
static constexpr StringLiteral SystemZCall =
    "lgr %r1, %r2; stmg %r3, %r6, 128(%r15); lmg %r2, %r5, 128(%r15); "
    "cghi %r1, 90; jne 1f; la %r2, 128(%r15); 1: svc 0; br %r14";

static constexpr Platform Platforms[] = {
    {"x86_64-unknown-linux-gnu", "qemu-x86_64", "", "-mstackrealign",
     X8664Numbers, X8664Call},
    // The x87 would compute with more bits than the IR says.
    {"i686-unknown-linux-gnu", "qemu-i386", "-mattr=+sse2", "-mstackrealign",
     I386Numbers, I386Call},
    // lld links only the second ABI.
    {"powerpc64-unknown-linux-gnu", "qemu-ppc64", "-target-abi=elfv2",
     "-mabi=elfv2", PowerNumbers, PowerCall},
    {"mips-unknown-linux-gnu", "qemu-mips", "-mattr=+noabicalls",
     "-mno-abicalls -mno-gpopt -mcpu=mips32", MipsNumbers, MipsCall},
    {"mipsel-unknown-linux-gnu", "qemu-mipsel", "-mattr=+noabicalls",
     "-mno-abicalls -mno-gpopt -mcpu=mips32", MipsNumbers, MipsCall},
    {"mips64-unknown-linux-gnuabi64", "qemu-mips64", "-mattr=+noabicalls",
     "-mno-abicalls -mno-gpopt", Mips64Numbers, Mips64Call},
    {"mips64el-unknown-linux-gnuabi64", "qemu-mips64el", "-mattr=+noabicalls",
     "-mno-abicalls -mno-gpopt", Mips64Numbers, Mips64Call},
    {"powerpc64le-unknown-linux-gnu", "qemu-ppc64le", "", "", PowerNumbers,
     PowerCall},
    {"aarch64-unknown-linux-gnu", "qemu-aarch64", "", "", GenericNumbers,
     AArch64Call},
    {"riscv64-unknown-linux-gnu", "qemu-riscv64",
     "-mattr=+m,+a,+f,+d,+c -target-abi=lp64d", "-march=rv64gc", GenericNumbers,
     RISCVCall},
    {"aarch64_be-unknown-linux-gnu", "qemu-aarch64_be", "", "", GenericNumbers,
     AArch64Call},
    {"arm-unknown-linux-gnueabihf", "qemu-arm", "-mcpu=cortex-a15",
     "-mcpu=cortex-a15", I386Numbers, ARMCall},
    {"thumb-unknown-linux-gnueabihf", "qemu-arm", "-mcpu=cortex-a15",
     "-mcpu=cortex-a15", I386Numbers, ARMCall},
    {"armeb-unknown-linux-gnueabihf", "qemu-armeb", "-mcpu=cortex-a15",
     "-mcpu=cortex-a15", I386Numbers, ARMCall},
    {"powerpc-unknown-linux-gnu", "qemu-ppc", "", "", PowerNumbers, PowerCall},
    {"s390x-unknown-linux-gnu", "qemu-s390x", "", "", SystemZNumbers,
     SystemZCall},
    // Debian's emulator lacks the vector unit.
    {"loongarch64-unknown-linux-gnu", "qemu-loongarch64", "-mattr=+d,-lsx",
     "-mno-lsx", GenericNumbers, LoongArchCall},
};

ArrayRef<Platform> platforms() { return Platforms; }

const Platform *platformFor(const Triple &T) {
  const Platform *Found = find_if(Platforms, [&](const Platform &P) {
    return P.triple().getArch() == T.getArch();
  });
  return Found == std::end(Platforms) ? nullptr : Found;
}

std::string Step::shell() const {
  return shellCommand(Words) + (Output.empty() ? "" : " > " + Output);
}

static Expected<std::vector<std::string>> commandOf(const Step &S) {
  std::vector<std::string> Command = S.Words;
  if (!S.Package.empty())
    if (Error E = findProgram(S.Words[0], S.Package).moveInto(Command[0]))
      return E;
  return Command;
}

Expected<RunResult> Step::run(const ScratchFolder &In, Limits Allowed) const {
  Expected<std::vector<std::string>> Command = commandOf(*this);
  if (!Command)
    return Command.takeError();
  return runProgram(*Command, {.Allowed = Allowed, .Folder = In.path()});
}

Expected<std::string> Step::outputIn(const ScratchFolder &In,
                                     Limits Allowed) const {
  Expected<std::vector<std::string>> Command = commandOf(*this);
  if (!Command)
    return Command.takeError();
  return outputOf(*Command, {.Allowed = Allowed, .Folder = In.path()});
}

bool Platform::suits(const Module &M) const {
  const DataLayout &Theirs = M.getDataLayout();
  DataLayout Ours(triple().computeDataLayout());
  auto Agrees = [&](const Value *V) {
    Type *T = V->getType();
    return !T->isPtrOrPtrVectorTy() ||
           (Ours.getPointerTypeSizeInBits(T) ==
                Theirs.getPointerTypeSizeInBits(T) &&
            Ours.getIndexTypeSizeInBits(T) == Theirs.getIndexTypeSizeInBits(T));
  };
  return Ours.isBigEndian() == Theirs.isBigEndian() &&
         all_of(M, [&](const Function &F) {
           return all_of(make_pointer_range(F.args()), Agrees) &&
                  all_of(instructions(F), [&](const Instruction &I) {
                    return Agrees(&I) &&
                           all_of(I.operand_values(), [&](const Value *V) {
                             return isa<Function>(V) || Agrees(V);
                           });
                  });
         });
}

void Platform::adopt(Module &M) const {
  if (M.getTargetTriple().getArch() != triple().getArch())
    for (Function &F : M) {
      for (StringRef Key : {"target-cpu", "target-features", "tune-cpu"})
        F.removeFnAttr(Key);
      if (F.use_empty() && !hasConvention(triple(), F.getCallingConv()))
        F.setCallingConv(CallingConv::C);
    }
  M.setTargetTriple(triple());
  M.setDataLayout(triple().computeDataLayout());
}

static Step llvmTool(StringRef Name, StringRef Package) {
  std::string Suffix = "-" + utostr(LLVM_VERSION_MAJOR);
  return {{Name.str() + Suffix}, Package.str() + Suffix};
}

static void addWords(Step &S, const Twine &List) {
  std::string Text = List.str();
  for (StringRef Word : split(Text, ' '))
    if (!Word.empty())
      S.Words.push_back(Word.str());
}

std::vector<std::string> Platform::llcFlags() const {
  Step S;
  addWords(S,
           "-mtriple=" + Name + " " + LlcFlags + " -relocation-model=static");
  return std::move(S.Words);
}

Step Platform::compile(StringRef Source, StringRef Stem,
                       StringRef Level) const {
  Step S = llvmTool("llc", "llvm");
  addWords(S, Level);
  append_range(S.Words, llcFlags());
  addWords(S, "-filetype=obj " + Source + " -o " + Stem + ".o");
  return S;
}

Step Platform::compileDriver() const {
  Step S = llvmTool("clang", "clang");
  addWords(S, "--target=" + Name + " " + ClangFlags +
                  " -ffreestanding -fno-pic -w -c driver.c");
  return S;
}

Step Platform::compileC(StringRef Flags) const {
  Step S = llvmTool("clang", "clang");
  addWords(S, "--target=" + Name + " " + ClangFlags +
                  " -fno-pic -w program.c " + Flags);
  return S;
}

std::vector<Step> Platform::link(StringRef Stem, ArrayRef<std::string> Internal,
                                 uint64_t ImageBase) const {
  std::vector<Step> Steps;
  if (!Internal.empty()) {
    Step &S = Steps.emplace_back(llvmTool("llvm-objcopy", "llvm"));
    for (const std::string &Symbol : Internal)
      S.Words.push_back("--globalize-symbol=" + Symbol);
    addWords(S, Stem + ".o");
  }
  addWords(Steps.emplace_back(llvmTool("ld.lld", "lld")),
           "-e start -z separate-loadable-segments --image-base=" +
               hex(ImageBase) + " " + Stem + ".o driver.o -o " + Stem);
  return Steps;
}

Step Platform::execute(StringRef Stem) const {
  Step S{.Output = Stem.str() + ".txt"};
  if (Triple(sys::getProcessTriple()).getArch() != triple().getArch()) {
    S.Words = {Emulator.str()};
    S.Package = "qemu-user";
  }
  S.Words.push_back("./" + Stem.str());
  return S;
}

Error Platform::checkTools() const {
  std::vector<Step> Steps = link("", std::string(), 0);
  append_values(Steps, compile("", "", ""), compileDriver(), execute(""));
  for (const Step &S : Steps)
    if (!S.Package.empty())
      if (Error E = findProgram(S.Words[0], S.Package).takeError())
        return E;
  return Error::success();
}

} // namespace ptrfuzz::replay
