#include "triage/confirm/Probes.h"
#include "ir/ProgramFile.h"
#include "oracle/claims/ClaimExperiment.h"
#include "replay/Platform.h"
#include "subject/pointsto/PointsToSubject.h"
#include "triage/confirm/CSource.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptrfuzz {

using exec::BrokenClaim;
using replay::Step;

static constexpr StringLiteral Met = "the two pointers meet";
/// It takes the sizes of the two, and what to print.
static constexpr StringLiteral DriverText = R"(#include <stdio.h>
#include <stdlib.h>

/* Remembers both pointers, and ends the program once two of them overlap. */
void MAYALIAS(void *a, void *b) {{
  static unsigned long as[1000], bs[1000], count;
  as[count % 1000] = (unsigned long)a;
  bs[count++ % 1000] = (unsigned long)b;
  for (int i = 0; i < 1000; ++i)
    for (int j = 0; as[i] && j < 1000; ++j)
      if (bs[j] && bs[j] < as[i] + {0} && as[i] < bs[j] + {1}) {{
        puts("{2}");
        exit(0);
      }
}
)";

namespace {
/// One of the two pointers, where it has its value.
struct End {
  Value *Pointer;
  Instruction *Place;
  uint64_t Size;
};
} // namespace

static uint64_t sizeOfObject(const Value &Object, const DataLayout &DL) {
  if (const auto *G = dyn_cast<GlobalVariable>(&Object))
    return DL.getTypeAllocSize(G->getValueType());
  if (const auto *Local = dyn_cast<AllocaInst>(&Object))
    return Local->getAllocationSize(DL).value_or(TypeSize::getFixed(1));
  uint64_t Size = 1;
  if (const auto *Call = dyn_cast<CallBase>(&Object))
    for (const Value *Factor : Call->args())
      if (const auto *Known = dyn_cast<ConstantInt>(Factor);
          Known && (Factor == Call->getArgOperand(Call->arg_size() - 1) ||
                    Call->getCalledOperand()->getName() == "calloc"))
        Size *= Known->getLimitedValue();
  return Size;
}

static std::array<End, 2> endsOf(const BrokenClaim &Claim) {
  auto *First = const_cast<Instruction *>(Claim.First);
  auto *Second = const_cast<Instruction *>(Claim.Second);
  const DataLayout &DL = First->getDataLayout();
  if (Claim.What == BrokenClaim::Pointee)
    return {{{Second->getOperand(1), Second,
              sizeOfObject(*Second->getOperand(1), DL)},
             {First->getOperand(0), First, 1}}};
  auto OfAccess = [&](Instruction *I) {
    return End{getLoadStorePointerOperand(I), I,
               DL.getTypeStoreSize(getLoadStoreType(I))};
  };
  return {OfAccess(First), OfAccess(Second)};
}

static void insertProbes(Module &M, const std::array<End, 2> &Ends) {
  IRBuilder<> B(Ends[1].Place);
  FunctionType *Ty =
      FunctionType::get(B.getVoidTy(), {B.getPtrTy(), B.getPtrTy()}, false);
  const FunctionCallee Check = M.getOrInsertFunction("MAYALIAS", Ty);
  const auto *Made = dyn_cast<Instruction>(Ends[0].Pointer);
  Function &Home = *Ends[1].Place->getFunction();
  if (isa<Constant>(Ends[0].Pointer) ||
      (Made && Made->getParent() == &Home.front() && Home.use_empty() &&
       DominatorTree(Home).dominates(Made, Ends[1].Place))) {
    B.CreateCall(Check, {Ends[0].Pointer, Ends[1].Pointer});
    return;
  }
  // No place has both. The parameters of one function can stand for them, since
  // SVF's analyses do not tell its calls apart.
  Function *Both = Function::Create(Ty, Function::InternalLinkage, "probe", M);
  Value *Null = Constant::getNullValue(B.getPtrTy());
  B.CreateCall(Both, {Null, Ends[1].Pointer});
  B.SetInsertPoint(Ends[0].Place);
  B.CreateCall(Both, {Ends[0].Pointer, Null});
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "entry", Both));
  Both->getArg(0)->setName("a");
  Both->getArg(1)->setName("b");
  B.CreateCall(Check, {Both->getArg(0), Both->getArg(1)});
  B.CreateRetVoid();
}

static void addStart(Function &Entry, const Witness &Input) {
  if (Entry.getName() == "main")
    return;
  IRBuilder<> B(Entry.getContext());
  B.SetInsertPoint(BasicBlock::Create(
      Entry.getContext(), "entry",
      Function::Create(FunctionType::get(B.getInt32Ty(), false),
                       Function::ExternalLinkage, "main", Entry.getParent())));
  SmallVector<Value *> Arguments;
  for (const auto [A, Data] : zip(Entry.args(), Input.Arguments))
    Arguments.push_back(A.getType()->isIntegerTy()
                            ? B.getInt(Data[0].Bits)
                            : Constant::getNullValue(A.getType()));
  B.CreateCall(&Entry, Arguments)->setCallingConv(Entry.getCallingConv());
  B.CreateRet(B.getInt32(0));
}

Expected<Probed> probe(const Record &R, const Function &F) {
  Settings Chosen;
  std::unique_ptr<Subject> Under;
  if (Error E = R.settings().moveInto(Chosen))
    return E;
  if (Error E = createLoneSubject(Chosen.subjects()).moveInto(Under))
    return E;
  Answer A = Under->run(F);
  if (A.What != Answer::Kind::Claims)
    return createStringError("the analysis makes no claim here");
  const LoopInfo Loops{DominatorTree(*A.Result)};
  Expected<Claims> All = Claims::read(*A.Result, Loops);
  if (!All)
    return All.takeError();
  Expected<exec::Bytecode> P = exec::Bytecode::decode(*A.Result);
  if (!P)
    return P.takeError();
  const std::optional<BrokenClaim> Broken =
      exec::ClaimExperiment(*P, Loops, *All)
          .firstBroken(R.Kind.Cause, R.Violation->Replay,
                       Chosen.Judging.MaxSteps);
  if (!Broken)
    return createStringError("the analysis is not wrong here");

  const std::array<End, 2> Ends = endsOf(*Broken);
  insertProbes(*A.Owner, Ends);
  removeMarkers(*A.Owner);
  addStart(*A.Result, R.Violation->Replay);
  return Probed{std::move(A.Owner), formatv(DriverText.str().c_str(),
                                            Ends[0].Size, Ends[1].Size, Met)};
}

bool failsInSvf(const SubjectOptions &Options, const std::string &File) {
  std::optional<std::vector<std::string>> Command =
      expectedToOptional(svfCommand(Options));
  if (!Command)
    return false;
  Command->push_back(File);
  const std::optional<RunResult> Run = expectedToOptional(runProgram(*Command));
  if (!Run)
    return false;
  const std::string Printed = Run->StandardOutput + Run->End.Output;
  return !Run->succeeded() && StringRef(Printed).contains("FAILURE") &&
         StringRef(Printed).contains("MAYALIAS check");
}

static const std::string &clang() {
  static const std::string Name = "clang-" + utostr(LLVM_VERSION_MAJOR);
  return Name;
}

/// Builds \p File with the driver. Fails unless its run sees the pointers meet.
static Error runNatively(const ScratchFolder &Folder, const std::string &File,
                         Confirmation &C) {
  const Step Build{{clang(), "-O0", "-w", File, "driver.c", "-o", "program"},
                   clang()};
  if (Error E = Build.outputIn(Folder).takeError())
    return E;
  if (Error E = outputOf({Folder.path() + "/program"}).moveInto(C.After))
    return E;
  C.Commands = {Build.shell(), "./program"};
  return StringRef(C.After).contains(Met)
             ? Error::success()
             : createStringError("the two pointers do not meet");
}

/// Sets C.Source, if the program can be written in C so that SVF is wrong about
/// it too.
static void tryInC(const Module &M, const SubjectOptions &Options,
                   const ScratchFolder &Folder, Confirmation &C) {
  const std::optional<std::string> Source = expectedToOptional(writeInC(M));
  Confirmation OfSource;
  if (!Source || errorToBool(Folder.write("program.c", *Source).takeError()) ||
      errorToBool(runNatively(Folder, "program.c", OfSource)))
    return;
  const std::string Opt = "opt-" + utostr(LLVM_VERSION_MAJOR);
  const Step Steps[] = {
      {{clang(), "-c", "-emit-llvm", "-w", "-Xclang", "-disable-O0-optnone",
        "program.c", "-o", "program.bc"},
       clang()},
      {{Opt, "-passes=mem2reg", "program.bc", "-o", "program.bc"}, "llvm"}};
  std::vector<std::string> Commands;
  for (const Step &Each : Steps) {
    if (errorToBool(Each.outputIn(Folder).takeError()))
      return;
    Commands.push_back(Each.shell());
    if (failsInSvf(Options, Folder.path() + "/program.bc")) {
      C.Source = *Source;
      C.SourceCommands = std::move(Commands);
      return;
    }
  }
}

Expected<Confirmation> confirmPointsTo(const Record &R, const Function &F) {
  Expected<Probed> Made = probe(R, F);
  if (!Made)
    return Made.takeError();
  Confirmation C{.Program = printProgram(*Made->Program),
                 .Driver = Made->Driver};
  std::unique_ptr<ScratchFolder> Folder;
  if (Error E = ScratchFolder::create().moveInto(Folder))
    return E;
  for (auto [Name, Text] : {std::pair("program.ll", StringRef(C.Program)),
                            std::pair("driver.c", StringRef(C.Driver))})
    if (Error E = Folder->write(Name, Text).takeError())
      return E;
  if (Error E = runNatively(*Folder, "program.ll", C))
    return Confirmation{.Summary = json::fixUTF8(toString(std::move(E)))};
  C.Confirmed = true;
  C.Summary = "in a run of the program, " + Met.str();
  if (const SubjectOptions Options = cantFail(R.settings()).subjects();
      Options.External.empty())
    tryInC(*Made->Program, Options, *Folder, C);
  return C;
}

} // namespace ptrfuzz
