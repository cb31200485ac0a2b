#include "tests/unit/oracle/InterpreterNative.h"
#include "ir/Names.h"
#include "oracle/search/Search.h"
#include "support/ProcessPool.h"
#include "support/Worker.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

#include <set>
#include <sys/mman.h>

using namespace llvm;
using namespace ptrfuzz::exec;

namespace ptrfuzz::test {

static constexpr uint64_t MaxSteps = 20'000;
static constexpr size_t MaxPages = 64;
/// What lies on a page outside all objects.
static constexpr uint8_t Canary = 0xa5;

namespace {
using Bytes = std::vector<uint8_t>;

struct ForeignCall {
  std::map<uint64_t, uint8_t> Writes;
  Bytes Result;
};

/// Notes what a native run needs to know of the interpreter's.
class Trace : public Observer {
public:
  void onAccess(const Access &A) override {
    bool Foreign = A.Inst == Open && A.Write;
    if (Run->Mem.isLocal(A.Object)) {
      Replayable &= !Foreign;
      return;
    }
    for (uint64_t Page = alignDown(A.Address, PageSize);
         Page < A.Address + A.Size; Page += PageSize)
      Pages.insert(Page);
    if (Foreign)
      Calls.back().Writes[A.Address];
    note(*A.Inst);
  }

  void onOpaqueCall(const CallBase &Call, const Witness::Call &) override {
    Open = &Call;
    Calls.emplace_back();
  }

  void onValue(const Instruction &I, Row Value) override;

  const uint64_t PageSize = sys::Process::getPageSizeEstimate();
  const Machine *Run = nullptr;
  bool Replayable = true;
  std::set<uint64_t> Pages;
  std::vector<ForeignCall> Calls;
  std::set<std::string> Operations;

private:
  void note(const Instruction &I) {
    const auto *Call = dyn_cast<IntrinsicInst>(&I);
    Operations.emplace(Call ? Intrinsic::getBaseName(Call->getIntrinsicID())
                            : I.getOpcodeName());
  }

  const Instruction *Open = nullptr;
};

using Entry = void(const uint8_t *Arguments, uint8_t *Result);
} // namespace

/// Values cross into native code as their scalars, one after the other.
static void append(Bytes &To, const APInt &Bits) {
  size_t Start = To.size();
  To.resize(Start + divideCeil(Bits.getBitWidth(), 8));
  StoreIntToMemory(Bits, &To[Start], To.size() - Start);
}

void Trace::onValue(const Instruction &I, Row Value) {
  if (any_of(Value, [](const Scalar &S) { return !S.Marks; }))
    note(I);
  if (&I != Open)
    return;
  Open = nullptr;
  for (auto &[Address, Content] : Calls.back().Writes)
    Content = Run->Mem.get(Run->Mem.objectAt(Address, 1), Address).Bits;
  for (const Scalar &S : Value) {
    Replayable &= !Run->Mem.isLocal(S.Object);
    append(Calls.back().Result, S.Bits);
  }
}

static ArrayRef<ForeignCall> PendingCalls;

static uint8_t *at(uint64_t Address) {
  return orc::ExecutorAddr(Address).toPtr<uint8_t *>();
}

/// Stands in for every opaque call.
static const uint8_t *replayCall() {
  const ForeignCall &Call = PendingCalls.consume_front();
  for (auto [Address, Content] : Call.Writes)
    *at(Address) = Content;
  return Call.Result.data();
}

static orc::JITTargetMachineBuilder host() {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  // The baseline processor, so that every machine runs the same code.
  orc::JITTargetMachineBuilder Host{Triple(sys::getProcessTriple())};
  Host.setCodeGenOptLevel(CodeGenOptLevel::None);
  Host.setRelocationModel(Reloc::PIC_).setCodeModel(CodeModel::Small);
  return Host;
}

void targetHost(Module &M) {
  M.setTargetTriple(Triple(sys::getProcessTriple()));
  M.setDataLayout(M.getTargetTriple().computeDataLayout());
}

/// A code generator may assume that the bits which pad an i20 are zero, where a
/// witness has anything.
static Value *loadPadded(IRBuilderBase &B, Type *T, Value *Pointer) {
  Type *Whole =
      T->isIntegerTy() ? B.getIntNTy(alignTo(T->getIntegerBitWidth(), 8)) : T;
  return B.CreateTrunc(B.CreateAlignedLoad(Whole, Pointer, Align(1)), T);
}

/// Ties \p F to the addresses of \p Input's globals, and to replayCall.
static void tie(Function &F, const Witness &Input) {
  IRBuilder<> B(F.getContext());
  auto Address = [&](uint64_t Number) {
    return B.CreateIntToPtr(B.getInt64(Number), B.getPtrTy());
  };
  for (const Witness::Object &O : Input.Objects)
    if (GlobalVariable *G = F.getParent()->getNamedGlobal(O.Global))
      G->replaceAllUsesWith(Address(O.Base));

  // A run that is compared never unwinds.
  for (BasicBlock &Block : F)
    if (isa<InvokeInst>(Block.getTerminator()))
      removeUnwindEdge(&Block);
  EliminateUnreachableBlocks(F);
  F.setPersonalityFn(nullptr);

  for (Instruction &I : make_early_inc_range(instructions(F))) {
    Value *Source = nullptr;
    B.SetInsertPoint(&I);
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && classify(*Call, Call->getCalledFunction()) == CallKind::Opaque)
      Source = B.CreateCall(
          FunctionType::get(B.getPtrTy(), /*isVarArg=*/false),
          Address(orc::ExecutorAddr::fromPtr(&replayCall).getValue()));
    else if (isa<LoadInst>(I) && I.getType()->isIntegerTy())
      Source = I.getOperand(0);
    if (!Source)
      continue;
    if (!I.getType()->isVoidTy())
      I.replaceAllUsesWith(loadPadded(B, I.getType(), Source));
    I.eraseFromParent();
  }
}

static Entry *compile(const Function &Original, const Witness &Input) {
  static auto Jit =
      cantFail(orc::LLJITBuilder().setJITTargetMachineBuilder(host()).create());
  static auto Target = cantFail(host().createTargetMachine());
  static unsigned Compiled = 0;

  std::unique_ptr<Module> M = CloneModule(*Original.getParent());
  Function &F = *M->getFunction(Original.getName());
  tie(F, Input);
  F.setLinkage(GlobalValue::InternalLinkage);
  for (GlobalVariable &G : M->globals())
    if (!G.isDeclaration())
      G.setLinkage(GlobalValue::InternalLinkage);

  IRBuilder<> B(M->getContext());
  std::string Name = "entry" + std::to_string(Compiled++);
  Function *Wrapper = Function::Create(
      FunctionType::get(B.getVoidTy(), {B.getPtrTy(), B.getPtrTy()}, false),
      GlobalValue::ExternalLinkage, Name, *M);
  B.SetInsertPoint(BasicBlock::Create(M->getContext(), "", Wrapper));
  SmallVector<Value *> Actuals;
  uint64_t Offset = 0;
  for (const Argument &A : F.args()) {
    Value *Whole = PoisonValue::get(A.getType());
    for (auto [Lane, Leaf] : enumerate(leafTypes(A.getType()))) {
      Value *Part = loadPadded(
          B, Leaf, B.CreatePtrAdd(Wrapper->getArg(0), B.getInt64(Offset)));
      Whole =
          Leaf == A.getType() ? Part : B.CreateInsertElement(Whole, Part, Lane);
      Offset += M->getDataLayout().getTypeStoreSize(Leaf);
    }
    Actuals.push_back(Whole);
  }
  if (Value *Result = B.CreateCall(&F, Actuals); !Result->getType()->isVoidTy())
    B.CreateAlignedStore(Result, Wrapper->getArg(1), Align(1));
  B.CreateRetVoid();

  cantFail(Jit->addObjectFile(cantFail(orc::SimpleCompiler(*Target)(*M))));
  return cantFail(Jit->lookup(Name)).toPtr<Entry>();
}

static Byte byteAt(const Machine &M, uint64_t Address) {
  ObjectId Id = M.Mem.objectAt(Address, 1);
  return Id == NoObject ? Byte{.Bits = Canary} : M.Mem.get(Id, Address);
}

/// The first difference, "" if there is none, or nothing if a page is taken.
static std::optional<std::string> runNatively(Entry *Code, const Bytecode &P,
                                              const Witness &Input,
                                              const Trace &Seen) {
  SmallVector<void *> Mapped;
  llvm::scope_exit Unmap([&] {
    for (void *Page : Mapped)
      munmap(Page, Seen.PageSize);
  });
  Machine Start(P, Input, {.MaxSteps = MaxSteps});
  for (uint64_t Page : Seen.Pages) {
    if (mmap(at(Page), Seen.PageSize, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
             0) == MAP_FAILED)
      return std::nullopt;
    Mapped.push_back(at(Page));
    for (uint64_t Address : seq(Page, Page + Seen.PageSize))
      *at(Address) = byteAt(Start, Address).Bits;
  }

  Bytes Arguments;
  for (const Witness::Data &Data : Input.Arguments)
    for (const Witness::Datum &D : Data)
      append(Arguments, D.Bits);
  Bytes Result(P.layout().getTypeStoreSize(
      Seen.Run->result().empty() ? Type::getInt8Ty(P.entry().getContext())
                                 : P.entry().getReturnType()));
  PendingCalls = Seen.Calls;
  Code(Arguments.data(), Result.data());
  if (!PendingCalls.empty())
    return "it makes fewer calls natively";

  const Machine &End = *Seen.Run;
  const uint8_t *Next = Result.data();
  for (const Scalar &S : End.result()) {
    unsigned Size = divideCeil(S.Bits.getBitWidth(), 8);
    APInt Native(Size * 8, 0);
    LoadIntFromMemory(Native, std::exchange(Next, Next + Size), Size);
    Native = Native.trunc(S.Bits.getBitWidth());
    if (!S.Marks && !End.Mem.isLocal(S.Object) && Native != S.Bits)
      return formatv("the result is {0}, and natively {1}", S.Bits, Native);
  }
  for (uint64_t Page : Seen.Pages)
    for (uint64_t Address : seq(Page, Page + Seen.PageSize))
      if (Byte B = byteAt(End, Address);
          !B.Marks && !End.Mem.isLocal(B.Object) &&
          ((B.Bits ^ *at(Address)) & specifiedBits(B, P.layout())))
        return formatv("the byte at {0} is {1}, and natively {2}", hex(Address),
                       hex(B.Bits), hex(*at(Address)));
  return "";
}

namespace {

struct Report {
  /// One of these is not empty, unless a run had no operations.
  std::string Program;
  std::string Failure;
  std::vector<std::string> Operations;

  auto fields() { return std::tie(Program, Failure, Operations); }
};

} // namespace

void compareWithNative(const Module &M, unsigned Tries,
                       function_ref<void(Witness &)> Adjust) {
  const Function &F =
      *find_if(M, [](const Function &G) { return !G.isDeclaration(); });
  ProcessPool<Report>::send({formatv("{0}", M).str()});
  Bytecode P = cantFail(Bytecode::decode(F));
  OracleOptions Options{.MaxSteps = MaxSteps};
  Search Inputs(P, Options);
  Entry *Code = nullptr;
  for (unsigned I = 0; I < Tries; ++I) {
    const Witness *Made = Inputs.next();
    if (!Made)
      continue;
    std::optional Input = *Made;
    if (Adjust)
      Adjust(*Input);
    // In this role, the machine marks whatever it was free to choose.
    Trace Seen;
    Machine Run(P, *Input, {Role::Before, MaxSteps, &Seen});
    Seen.Run = &Run;
    if (Run.run() != Status::Returned || !Seen.Replayable ||
        Seen.Pages.size() > MaxPages)
      continue;
    // The search can only vary an input that it made itself.
    if (!Adjust)
      Inputs.keepLast();

    // The search gives the globals the same addresses in every witness.
    if (!Code)
      Code = compile(F, *Input);
    std::optional<std::string> Difference = runNatively(Code, P, *Input, Seen);
    if (!Difference)
      continue;
    if (!Difference->empty())
      return ProcessPool<Report>::send(
          {.Failure = formatv("{0}, on {1}", *Difference, toJSON(*Input))});
    ProcessPool<Report>::send(
        {.Operations = {Seen.Operations.begin(), Seen.Operations.end()}});
  }
}

NativeTally tallyInChild(function_ref<void()> Body) {
  NativeTally Counts;
  std::string Text;
  bool Counted = false;
  ProcessPool<Report> Pool(PoolOptions{});
  Pool.Work = [&](size_t) { Body(); };
  Pool.OnMessage = [&](size_t, const Report &Sent) {
    if (!Sent.Program.empty()) {
      Text = Sent.Program;
      Counted = false;
    } else if (!Sent.Failure.empty()) {
      Counts.Failures.push_back(Sent.Failure + "\n" + Text);
    } else {
      Counts.Programs += !std::exchange(Counted, true);
      ++Counts.Runs;
      for (const std::string &Name : Sent.Operations)
        ++Counts.Operations[Name];
    }
  };
  Pool.OnExit = [&](size_t, const Ending &End) {
    Counts.Failures.push_back("the child " + End.Summary + "\n" + End.Output +
                              "\n" + Text);
    return false;
  };
  cantFail(Pool.run());
  return Counts;
}

} // namespace ptrfuzz::test
