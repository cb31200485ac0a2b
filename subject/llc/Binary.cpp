// The linker decides where globals lie, and a program may depend on that. So a
// difference counts only once the witness has the linker's addresses.

#include "subject/llc/Binary.h"
#include "ir/Names.h"
#include "oracle/search/Search.h"
#include "subject/opt/OptTool.h"
#include "subject/opt/Release.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ptrfuzz {

using namespace replay;

/// A native run costs a process. One is made for so many of --inputs.
static constexpr unsigned InputsPerRun = 6;
/// A longer run might overflow the stack, or the driver's time limit.
static constexpr uint64_t MaxSteps = 50'000;
static constexpr unsigned MaxRelinks = 3;
static constexpr unsigned MaxSuspects = 3;

static Expected<std::string> textOf(ArrayRef<const Unit *> Units,
                                    unsigned Release) {
  std::unique_ptr<Module> All = CloneModule(*Units[0]->Linked.Copy);
  for (const Unit *U : Units.drop_front()) {
    std::unique_ptr<Module> Next = CloneModule(*U->Linked.Copy);
    // The linker takes only what is used, and the driver may need any global.
    std::vector<std::string> Internal;
    for (GlobalValue &G : Next->global_values())
      if (G.hasLocalLinkage()) {
        Internal.push_back(G.getName().str());
        G.setLinkage(GlobalValue::ExternalLinkage);
      }
    if (Linker::linkModules(*All, std::move(Next)))
      return createStringError("programs that cannot share a module");
    for (const std::string &Name : Internal)
      All->getNamedValue(Name)->setLinkage(GlobalValue::InternalLinkage);
  }
  return printFor(*All, Release);
}

std::unique_ptr<Binary> Binary::compile(const Llc &Tool,
                                        ArrayRef<const Unit *> Units,
                                        Limits Allowed, Answer &Failure) {
  std::unique_ptr<Binary> B(new Binary(*Tool.Target));
  B->Units = Units;
  B->Allowed = Allowed;
  B->HasFlags = Tool.hasFlags();
  auto Try = [&]() -> Expected<RunResult> {
    Expected<std::string> Text = textOf(Units, Tool.Release);
    if (!Text)
      return Text.takeError();
    if (Error E = ScratchFolder::create().moveInto(B->Folder))
      return E;
    if (Error E = B->Folder->write(OptTool::InputName, *Text).takeError())
      return E;
    Step Compile = Tool.compile(OptTool::InputName, "programs");
    Compile.Words.emplace_back("-disable-symbolication");
    return Compile.run(*B->Folder, Allowed);
  };
  Expected<RunResult> Result = Try();
  if (Result && Result->succeeded())
    return B;
  Failure.What = Answer::Kind::Unsupported;
  if (!Result)
    Failure.Problem = toString(Result.takeError());
  else if (StringRef TheAnswer = Result->End.Output;
           Result->End.Status == 1 && TheAnswer.contains("error: "))
    Failure.Problem = json::fixUTF8(
        "a program that llc refuses: " +
        TheAnswer.split("error: ").second.split('\n').first.str());
  else if (TheAnswer.contains("failed to perform tail call elimination"))
    Failure.Problem = "a musttail call that this back end cannot make";
  else
    Failure = failureOf(Result->End);
  return nullptr;
}

/// Natively the linker places the globals, so such an input loses its point,
/// and its addresses are often taken.
static bool liesAmongGlobals(const Witness &W) {
  return any_of(W.Objects, [&](const Witness::Object &G) {
    return !G.Global.empty() && any_of(W.Objects, [&](const auto &O) {
      return O.Global.empty() && AbsoluteDifference(O.Base, G.Base) < (1 << 16);
    });
  });
}

/// Empty if a back end must get the run right.
static std::string whyUndefined(const Unit &U, const Witness &Input,
                                uint64_t Steps) {
  exec::Machine M(U.Decoded, Input,
                  {.Part = exec::Role::Before,
                   .MaxSteps = Steps,
                   .NeedsZeroPadding = true});
  M.run();
  return M.defined() ? "" : std::string(M.reason());
}

static bool namesProcessor(const Function &F) {
  return F.hasFnAttribute("target-cpu") || F.hasFnAttribute("target-features");
}

void Binary::addInputs(const Unit &U, const OracleOptions &Options,
                       std::vector<Run> &Runs, std::string &Reason) {
  OracleOptions Modest = Options;
  Modest.MaxSteps = std::min(Options.MaxSteps, MaxSteps);
  exec::Search Inputs(U.Decoded, Modest);
  std::vector<Witness> Found;
  for (unsigned I = 0; I < Options.Inputs && !Inputs.exhausted(); ++I) {
    const Witness *Input = Inputs.next();
    if (!Input) {
      Reason = Inputs.reason();
      continue;
    }
    if (std::string Why = whyUndefined(U, *Input, Modest.MaxSteps);
        !Why.empty()) {
      Reason = std::move(Why);
      continue;
    }
    Inputs.keepLast();
    if (!liesAmongGlobals(*Input))
      Found.push_back(*Input);
  }
  // The later ones are those in which pointers have been made to meet.
  size_t Wanted =
      std::min<size_t>(Found.size(), divideCeil(Options.Inputs, InputsPerRun));
  // Only there does an access that is too wide do harm.
  for (const bool End : {true, false}) {
    if (Found.empty())
      break;
    Witness Moved = atPageEdges(Found.front(), End);
    if (whyUndefined(U, Moved, Modest.MaxSteps).empty() &&
        !liesAmongGlobals(Moved))
      Runs.push_back({&U, std::move(Moved), Modest.MaxSteps});
  }
  for (size_t I = 1; I <= Wanted; ++I)
    Runs.push_back(
        {&U, std::move(Found[I * Found.size() / Wanted - 1]), Modest.MaxSteps});
}

Error Binary::perform(std::vector<Run> &Runs, std::string &Reason) {
  Driver D(Target);
  for (const Unit *U : Units)
    D.addProgram(U->Decoded.entry(), U->Linked);
  std::vector<Run> Possible;
  for (Run &R : Runs) {
    if (Error E = D.addRun({R.Of->Decoded, R.Of->Linked, R.Input, R.MaxSteps})
                      .moveInto(R.Predicted))
      Reason = "a driver cannot replay " + toString(std::move(E));
    else
      Possible.push_back(std::move(R));
  }
  Runs = std::move(Possible);
  if (Runs.empty())
    return Error::success();

  if (Error E = Folder->write("driver.c", D.text()).takeError())
    return E;
  std::vector<Step> Steps = {Target.compileDriver()};
  append_range(Steps, D.linkAndRun("programs"));
  std::string Output;
  for (const Step &S : Steps)
    if (Error E = S.outputIn(*Folder, Allowed).moveInto(Output))
      return E;
  std::vector<StringRef> Parts = Driver::split(Output);
  if (Parts.size() != Runs.size())
    return createStringError("the driver did not make all its runs");
  for (auto [R, Part] : zip(Runs, Parts)) {
    R.Printed = Part;
    R.WrongProcessor = Part.ends_with("ended by SIGILL\n") &&
                       (HasFlags || any_of(*R.Of->Decoded.entry().getParent(),
                                           namesProcessor));
    if (!R.counts())
      Reason = R.WrongProcessor
                   ? "the processor or emulator here lacks an instruction"
                   : "the input's addresses cannot be mapped";
  }
  return Error::success();
}

static Judgement tested(unsigned Runs) {
  return {.Result = Verdict::Tested,
          .Detail = formatv("{0} native run{1}", Runs, Runs == 1 ? "" : "s"),
          .Runs = Runs};
}

std::vector<std::optional<Judgement>>
Binary::clear(const OracleOptions &Options) {
  std::vector<Run> Runs;
  std::string Reason;
  for (const Unit *U : Units)
    addInputs(*U, Options, Runs, Reason);
  std::vector<std::optional<Judgement>> Cleared(Units.size());
  if (errorToBool(perform(Runs, Reason)))
    return Cleared;
  for (auto [U, J] : zip(Units, Cleared)) {
    auto Own = make_filter_range(Runs, [&](const Run &R) { return R.Of == U; });
    if (unsigned Count = count_if(Own, std::mem_fn(&Run::counts));
        Count && none_of(Own, std::mem_fn(&Run::differs)))
      J = tested(Count);
  }
  return Cleared;
}

/// The input of \p R, with its globals where the latest link has put them.
Expected<Witness> Binary::withRealAddresses(const Run &R) const {
  auto File =
      object::ObjectFile::createObjectFile(Folder->path() + "/programs");
  if (!File)
    return File.takeError();
  StringMap<uint64_t> Addresses;
  for (const object::SymbolRef &Symbol : File->getBinary()->symbols()) {
    auto Name = expectedToOptional(Symbol.getName());
    auto Address = expectedToOptional(Symbol.getAddress());
    if (Name && Address)
      Addresses[*Name] = *Address;
  }

  // The background depends on the address, so it is written out.
  Witness W = R.Input;
  Expected<Recording> Seen =
      Recording::of(R.Of->Decoded, W, exec::Role::Before, R.MaxSteps);
  if (!Seen)
    return Seen.takeError();
  auto IsSet = [&](uint64_t Address) {
    return any_of(R.Input.Memory, [&](const Witness::Cell &C) {
      return Address - C.Address < C.Content.Bits.getBitWidth() / 8;
    });
  };
  if (!W.Pristine && W.Background > Witness::Fill::Ones)
    for (const auto &[Address, B] : Seen->Initial)
      if (!W.Objects[objectAt(W, Address) - 1].Global.empty() &&
          !IsSet(Address))
        W.Memory.push_back({Address, {APInt(8, B.Bits)}});

  // They go far away first, or one might land on the next.
  for (bool Last : {false, true})
    for (auto [Index, O] : enumerate(W.Objects))
      if (std::string Symbol = R.Of->Linked.Symbols.lookup(O.Global);
          Addresses.contains(Symbol) && !Symbol.empty())
        moveObject(W, Index + 1,
                   Last ? Addresses[Symbol] : O.Base + (uint64_t(1) << 60));
  return W;
}

static Finding findingOf(const Function &F, const Witness &Input,
                         StringRef Predicted, StringRef Printed) {
  auto [Right, Wrong] = Driver::firstDifference(Predicted, Printed);
  bool Traps = Wrong.starts_with("ended by");
  auto IsCall = [](StringRef Line) {
    return Line.starts_with("call") || Line.starts_with("argument");
  };
  return {.Cause = Traps                            ? "new-ub"
                   : IsCall(Right) || IsCall(Wrong) ? "call-differs"
                   : Right.starts_with("result")    ? "result-differs"
                                                    : "memory-differs",
          .How = Traps ? Shows::UB : Shows::Value,
          .Claim = "the code of `llc -O2` does what the function says",
          .Evidence = {formatv("the interpreter has `{0}`", Right),
                       formatv("the machine code has `{0}`", Wrong)},
          .Input = describe(Input, F),
          .Replay = Input};
}

std::optional<Binary::Run> Binary::settle(Run Suspect) {
  for (unsigned Round = 0; Round <= MaxRelinks; ++Round) {
    std::optional<Witness> Moved =
        expectedToOptional(withRealAddresses(Suspect));
    if (!Moved)
      break;
    if (Round > 0 && llvm::equal(Moved->Objects, Suspect.Input.Objects,
                                 [](const auto &A, const auto &B) {
                                   return A.Base == B.Base;
                                 }))
      return Suspect;
    std::vector<Run> Again = {{Suspect.Of, *Moved, Suspect.MaxSteps}};
    std::string Reason;
    if (errorToBool(perform(Again, Reason)) || Again.empty() ||
        !Again[0].counts())
      break;
    Suspect = std::move(Again[0]);
    if (!Suspect.differs())
      return Suspect;
  }
  return std::nullopt;
}

Judgement Binary::judge(const Oracle &O) {
  assert(Units.size() == 1 && "a batch can only clear programs");
  std::vector<Run> Runs;
  std::string Reason = "--inputs is 0";
  Runs.reserve(O.Suggested.size());
  for (const Witness &Input : O.Suggested)
    if (const uint64_t Steps = std::min(O.Options.MaxSteps, MaxSteps);
        whyUndefined(*Units[0], Input, Steps).empty())
      Runs.push_back({Units[0], Input, Steps});
  addInputs(*Units[0], O.Options, Runs, Reason);
  if (Error E = perform(Runs, Reason)) {
    std::string Problem = toString(std::move(E));
    StringRef Missing = StringRef(Problem).split("undefined symbol: ").second;
    return Missing.empty()
               ? Judgement::of(Verdict::Unknown, json::fixUTF8(Problem))
               : Judgement::of(Verdict::Unsupported,
                               "code that needs the library function " +
                                   Missing.split('\n').first.str());
  }

  unsigned Suspects = 0;
  unsigned Count = 0;
  for (const Run &R : Runs) {
    if (!R.differs()) {
      Count += R.counts();
      continue;
    }
    std::optional<Run> Settled =
        ++Suspects <= MaxSuspects ? settle(R) : std::nullopt;
    if (Settled && Settled->differs())
      return {.Result = Verdict::Unsound,
              .Findings = {findingOf(Units[0]->Decoded.entry(), Settled->Input,
                                     Settled->Predicted, Settled->Printed)}};
    Count += Settled.has_value();
    Reason = "it depends on where the linker puts globals";
  }
  return Count
             ? tested(Count)
             : Judgement::of(Verdict::Unknown, "no run ended well: " + Reason);
}

} // namespace ptrfuzz
