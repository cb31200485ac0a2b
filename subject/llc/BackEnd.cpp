// Starting the tools costs more than their work, so programs go in batches: one
// module, one driver and one binary. A batch only clears programs. Any other is
// built again alone, where nothing else can be to blame.

#include "subject/llc/BackEnd.h"
#include "subject/Adapters.h"
#include "subject/llc/Binary.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ptrfuzz {

static constexpr size_t BatchSize = 32;

namespace {
/// It is run when the first of its programs is judged.
struct Batch {
  Judgement judge(size_t Index, const Oracle &O) {
    if (Units.size() > 1 && O.Suggested.empty()) {
      if (Cleared.empty())
        Cleared = Code->clear(O.Options);
      if (const std::optional<Judgement> &J = Cleared[Index])
        return *J;
    }
    if (Units.size() == 1)
      return Code->judge(O);
    Answer Failure;
    std::unique_ptr<Binary> Alone =
        Binary::compile(Tool, Units[Index].get(), Allowed, Failure);
    return Alone ? Alone->judge(O)
                 : Judgement::of(Verdict::Unknown, Failure.Problem);
  }

  Llc Tool;
  Limits Allowed;
  std::vector<std::unique_ptr<Unit>> Units;
  std::unique_ptr<Binary> Code;
  std::vector<std::optional<Judgement>> Cleared;
};

class BackEnd : public Subject {
public:
  BackEnd(SubjectOptions Options, Llc Tool)
      : Options(std::move(Options)), Tool(std::move(Tool)) {}

  std::string name() const override {
    return "llc-" + Tool.Target->Name.split('-').first.str();
  }
  SubjectOptions options() const override { return Options; }
  size_t batchSize() const override { return BatchSize; }
  Dropped adapt(Module &M) const override {
    Subject::adapt(M);
    return Tool.adapt(M);
  }
  Error checkTool() override { return Tool.check(); }
  Answer run(const Function &F) override { return std::move(runAll(&F)[0]); }
  std::vector<Answer> runAll(ArrayRef<const Function *> Programs) override;

private:
  using Pending = std::pair<std::unique_ptr<Unit>, Answer *>;

  Expected<std::unique_ptr<Unit>> prepare(const Function &F,
                                          size_t Index) const;
  void compile(MutableArrayRef<Pending> All) const;

  SubjectOptions Options;
  Llc Tool;
};
} // namespace

static bool usesX87(const Instruction &I) {
  auto IsX87 = [](const Value *V) {
    return V->getType()->getScalarType()->isX86_FP80Ty();
  };
  return IsX87(&I) || any_of(I.operand_values(), IsX87);
}

/// A back end may then assume any alignment.
static bool hasByValWithoutAlign(const Function &F) {
  auto Lacks = [](AttributeList All) {
    return any_of(All, [](AttributeSet Own) {
      return Own.getByValType() && !Own.getAlignment();
    });
  };
  return Lacks(F.getAttributes()) ||
         any_of(instructions(F), [&](const Instruction &I) {
           return isa<CallBase>(I) && Lacks(cast<CallBase>(I).getAttributes());
         });
}

Expected<std::unique_ptr<Unit>> BackEnd::prepare(const Function &F,
                                                 size_t Index) const {
  ValueToValueMapTy Copies;
  std::unique_ptr<Module> Owner = CloneModule(*F.getParent(), Copies);
  const auto &Copy = *cast<Function>(Copies[&F]);
  Tool.adapt(*Owner);
  if (verifyModule(*Owner))
    return createStringError("a program that is not valid for this target");
  // No other back end knows that type, so a crash on it would be no bug.
  if (!Owner->getTargetTriple().isX86() && any_of(instructions(Copy), usesX87))
    return createStringError("x86_fp80 on another processor");
  Expected<exec::Bytecode> P = exec::Bytecode::decode(Copy);
  if (!P)
    return P.takeError();
  if (!P->Unmodelled.empty())
    return createStringError(P->Unmodelled.front().second);
  auto Linked = replay::Linkable::of(Copy, "ir" + std::to_string(Index) + "_");
  if (!Linked)
    return Linked.takeError();
  if (any_of(*Owner, hasByValWithoutAlign))
    return createStringError("a byval argument without align");
  return std::make_unique<Unit>(
      Unit{std::move(Owner), std::move(*P), std::move(*Linked)});
}

/// `llc` tells nothing of what it did. What it may reorder stands in for that.
static void addOrderFeatures(Answer &A, const Function &F) {
  uint64_t Previous = 0;
  for (const Instruction &I : instructions(F)) {
    if (!I.mayReadOrWriteMemory())
      continue;
    uint64_t Kind = I.getOpcode();
    if (const Value *Pointer = getLoadStorePointerOperand(&I))
      Kind = mix(mix(Kind, Pointer->getValueID()),
                 F.getDataLayout().getTypeStoreSize(getLoadStoreType(&I)));
    addFeature(A, "order", std::exchange(Previous, Kind), Kind);
  }
}

void BackEnd::compile(MutableArrayRef<Pending> All) const {
  if (All.empty())
    return;
  SmallVector<const Unit *> Units;
  for (const Pending &Each : All)
    Units.push_back(Each.first.get());
  Answer Failure;
  std::unique_ptr<Binary> Code =
      Binary::compile(Tool, Units, Options.Allowed, Failure);
  if (Error E = Code ? Error::success() : Tool.check()) {
    const std::string Breakdown = toString(std::move(E));
    for (Answer *A : make_second_range(All))
      *A = Answer::trouble(Answer::Kind::Broken, Breakdown);
    return;
  }
  if (!Code && All.size() == 1) {
    *All[0].second = std::move(Failure);
    return;
  }
  if (!Code) {
    compile(All.take_front(All.size() / 2));
    compile(All.drop_front(All.size() / 2));
    return;
  }
  auto Shared = std::make_shared<Batch>(
      Batch{.Tool = Tool, .Allowed = Options.Allowed, .Code = std::move(Code)});
  for (auto &[Program, A] : All) {
    A->What = Answer::Kind::Compiled;
    A->RunCode = [Shared, Index = Shared->Units.size()](const Oracle &O) {
      return Shared->judge(Index, O);
    };
    addOrderFeatures(*A, Program->Decoded.entry());
    Shared->Units.push_back(std::move(Program));
  }
}

std::vector<Answer> BackEnd::runAll(ArrayRef<const Function *> Programs) {
  std::vector<Answer> Answers(Programs.size());
  std::vector<Pending> Ready;
  for (auto [Index, F, A] : enumerate(Programs, Answers)) {
    if (Expected<std::unique_ptr<Unit>> Made = prepare(*F, Index))
      Ready.emplace_back(std::move(*Made), &A);
    else
      A = {.What = Answer::Kind::Unsupported,
           .Problem = toString(Made.takeError())};
  }
  for (size_t Done = 0; Done < Ready.size(); Done += BatchSize)
    compile(MutableArrayRef(Ready).drop_front(Done).take_front(BatchSize));
  return Answers;
}

Expected<std::unique_ptr<Subject>>
createBackEnd(const SubjectOptions &Options) {
  Expected<Llc> Tool = Llc::find(Options);
  if (!Tool)
    return Tool.takeError();
  return std::make_unique<BackEnd>(Options, std::move(*Tool));
}

} // namespace ptrfuzz
