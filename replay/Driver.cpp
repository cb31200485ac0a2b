// A run sets up the bytes that the interpreter saw read, calls the program, and
// prints what the language leaves no freedom in. A pointer is written as an
// offset into its object, so the text does not depend on where that lies.
//
// A stub repeats what the interpreter had each call do. It knows an ordered
// call by its number. A pass may move or drop any other, so that one is known
// by its arguments and by the memory that it sees.

#include "replay/Driver.h"
#include "ir/Names.h"
#include "replay/Conventions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptrfuzz::replay {

using namespace exec;

static constexpr StringLiteral Runtime =
#include "replay/Runtime.c.inc"
    ;

static constexpr uint64_t PageSize = 4096;
/// Of a larger object, only the pages that are touched are mapped.
static constexpr uint64_t MaxWholeObject = 1 << 24;
static constexpr uint64_t MaxArray = 1 << 16;
/// The distance at which a stray write is still seen.
static constexpr uint64_t Margin = 8;
/// As in Runtime.c.
static constexpr size_t MaxDumpedBytes = 32;

static std::string number(uint64_t N) { return N < 10 ? utostr(N) : hex(N); }

static StringRef typeInC(const Type *T) {
  if (T->isVoidTy())
    return "void";
  if (T->isFloatingPointTy())
    return T->isFloatTy() ? "float" : "double";
  return T->isIntegerTy(64) ? "u64" : "word";
}

static std::string prototype(const Function &F, StringRef Symbol) {
  SmallVector<std::string> Parameters;
  for (const Argument &A : F.args())
    Parameters.push_back(
        formatv("{0} a{1}", typeInC(A.getType()), A.getArgNo()));
  return formatv("{0} {1}({2})", typeInC(F.getReturnType()), Symbol,
                 F.arg_empty() ? "void" : join(Parameters, ", "));
}

static bool isStubbed(const Function &F) {
  return F.isDeclaration() || F.isInterposable();
}

void Driver::addProgram(const Function &F, const Linkable &Linked) {
  raw_string_ostream OS(Declarations);
  for (const GlobalObject &G : F.getParent()->global_objects()) {
    std::string Symbol = Linked.Symbols.lookup(globalKey(G));
    const auto *Callee = dyn_cast<Function>(&G);
    if (Symbol.empty())
      continue;
    if (G.hasLocalLinkage() && &G != &F)
      Internal.insert(Symbol);

    if (!Callee) {
      GlobalFacts Facts = factsOf(G);
      if (G.isDeclaration())
        OS << formatv("_Alignas({0}) char {1}[{2}];\n", Facts.Alignment.value(),
                      Symbol, Facts.Size);
      else
        OS << "extern char " << Symbol << "[];\n";
    } else if (StringRef Own = libraryNameOf(*Callee); !Own.empty()) {
      if (Own != Symbol)
        Stubs[Symbol] = {formatv("{0} {1}(word a0)",
                                 Own == "free" ? "void" : "void *", Symbol),
                         "", Own == "free" ? "" : "  return map(0, a0 + 1);\n"};
    } else if (isStubbed(*Callee) && &G != &F) {
      Stub &S = Stubs[Symbol];
      const std::string Behind = Linked.Thunks.lookup(Symbol);
      if (!Behind.empty())
        OS << "void " << Symbol << "(void);\n";
      S.Head = fitsStub(*Callee)
                   ? prototype(*Callee, Behind.empty() ? Symbol : Behind)
                   : "void " + Symbol + "(void)";
      if (!StringRef(S.Head).starts_with("void"))
        S.Tail = "  return 0;\n";
      if (Callee->doesNotReturn() ||
          is_contained({"exit", "abort"}, Callee->getName()))
        S.Tail = "  stop(\"does not return\\n\");\n";
      OS << S.Head << ";\n";
    } else if (&G == &F && Linked.Adapter.empty()) {
      OS << prototype(F, Symbol) << ";\n";
    } else {
      OS << "void " << Symbol << "(void);\n";
    }
  }
  if (!Linked.Adapter.empty())
    OS << "void " << Linked.Adapter << "(u64 *words);\n";
}

/// Writes one run, and what it should print, side by side.
class Driver::RunWriter {
public:
  RunWriter(Driver &D, const Replay &R)
      : D(D), R(R), F(R.Program.entry()), DL(F.getDataLayout()) {}

  Expected<std::string> write();

private:
  /// Bytes that follow one another in one object. Either they are one pointer,
  /// or none of them is a part of one.
  struct Piece {
    uint64_t Address;
    std::string Bytes;
    ObjectId PointsTo = NoObject;
  };

  Error record();
  bool isMovable(ObjectId Id) const {
    return Id != NoObject && Id <= R.Input.Objects.size();
  }
  const GlobalObject *globalOf(ObjectId Id) const;
  std::string nameOf(ObjectId Id);
  std::string place(ObjectId Id, uint64_t Address);
  std::string place(uint64_t Address) {
    return place(objectAt(R.Input, Address), Address);
  }
  std::string literal(const Scalar &S, bool Signed = false);
  std::vector<Piece> piecesOf(const Picture &Bytes) const;
  uint64_t valueOf(const Piece &P) const;
  bool isShown(uint64_t Address, const Byte &B) const;

  void show(std::string &Out, const Twine &Name, const Twine &Value,
            const Scalar &S);
  void showMemory(std::string &Out, Picture Bytes);
  void store(std::string &Out, const Picture &Bytes);
  Error placeObjects();
  void setUpMemory();
  void protect();
  void call();
  Error writeStubs();
  bool isFixed(const Byte &B) const {
    return !B.Marks && !isMovable(B.Object) && specifiedBits(B, DL) == 0xff;
  }
  std::string condition(const RecordedCall &C, ArrayRef<RecordedCall> All);
  Error act(std::string &Out, const RecordedCall &C, const Function &Callee);

  Driver &D;
  const Replay &R;
  const Function &F;
  const DataLayout &DL;
  Recording Old;
  Recording New;
  std::string Code;
  std::string Prints;
  /// What a stub does before it ends the run.
  std::string AtHalt;
  std::map<std::string, std::string> StubCode;
};

Error Driver::RunWriter::record() {
  if (Error E = Recording::of(R.Program, R.Input, Role::Before, R.MaxSteps)
                    .moveInto(Old))
    return E;
  if (!Old.Defined)
    return createStringError("a run that does not end well");
  Picture Watched;
  if (R.After) {
    if (Error E = Recording::of(*R.After, R.Input, Role::After,
                                SaturatingMultiply<uint64_t>(R.MaxSteps, 4))
                      .moveInto(New))
      return E;
    Watched = New.Initial;
  } else {
    for (uint64_t Address : make_first_range(Old.Initial))
      for (uint64_t Near = Address - Margin; Near != Address + Margin; ++Near)
        Watched[Near];
  }
  return Recording::of(R.Program, R.Input, Role::Before, R.MaxSteps, Watched)
      .moveInto(Old);
}

const GlobalObject *Driver::RunWriter::globalOf(ObjectId Id) const {
  const std::string &Key = R.Input.Objects[Id - 1].Global;
  for (const GlobalObject &G : F.getParent()->global_objects())
    if (!Key.empty() && globalKey(G) == Key)
      return &G;
  return nullptr;
}

std::string Driver::RunWriter::nameOf(ObjectId Id) {
  const GlobalObject *G = globalOf(Id);
  if (!G)
    return "m" + utostr(Id);
  std::string Symbol = R.Linked.Symbols.lookup(globalKey(*G));
  D.Mentioned.insert(Symbol);
  return (isa<Function>(G) ? "(char *)" : "") + Symbol;
}

std::string Driver::RunWriter::place(ObjectId Id, uint64_t Address) {
  uint64_t Offset = Address - R.Input.Objects[Id - 1].Base;
  return nameOf(Id) + (Offset ? " + " + number(Offset) : "");
}

std::string Driver::RunWriter::literal(const Scalar &S, bool Signed) {
  if (isMovable(S.Object))
    return "(word)(" + place(S.Object, S.address()) + ")";
  return number(Signed ? S.Bits.getSExtValue() : S.Bits.getZExtValue());
}

std::vector<Driver::RunWriter::Piece>
Driver::RunWriter::piecesOf(const Picture &Bytes) const {
  auto StartsPointer = [&](uint64_t Address, const Byte &B) {
    return isMovable(B.Object) && B.Width >= 8 &&
           all_of(seq(B.Width / 8), [&](int I) {
             auto Next = Bytes.find(Address + I);
             return Next != Bytes.end() && Next->second.Object == B.Object &&
                    Next->second.Position == I;
           });
  };
  std::vector<Piece> Pieces;
  size_t Missing = 0;
  for (const auto &[Address, B] : Bytes) {
    if (Missing) {
      --Missing;
    } else if (StartsPointer(Address, B)) {
      Pieces.push_back({Address, "", B.Object});
      Missing = B.Width / 8 - 1;
    } else if (isMovable(B.Object)) {
      continue;
    } else if (Pieces.empty() || Pieces.back().PointsTo ||
               Pieces.back().Address + Pieces.back().Bytes.size() != Address ||
               objectAt(R.Input, Address) != objectAt(R.Input, Address - 1)) {
      Pieces.push_back({Address});
    }
    Pieces.back().Bytes += static_cast<char>(B.Bits);
  }
  return Pieces;
}

uint64_t Driver::RunWriter::valueOf(const Piece &P) const {
  uint64_t Value = 0;
  for (size_t I = 0; I < P.Bytes.size(); ++I)
    Value = Value << 8 |
            static_cast<uint8_t>(
                P.Bytes[DL.isBigEndian() ? I : P.Bytes.size() - 1 - I]);
  return Value;
}

static std::string masked(const Twine &Value, unsigned Width) {
  return Width >= 64 ? Value.str()
                     : ("(" + Value + ") & " + number(maxUIntN(Width))).str();
}

void Driver::RunWriter::show(std::string &Out, const Twine &Name,
                             const Twine &Value, const Scalar &S) {
  if (S.Marks)
    return;
  std::string Label = Name.str();
  std::string Shown = Value.str();
  APInt Bits = S.Bits;
  if (isMovable(S.Object)) {
    // Such a constant may share its address with another.
    if (const GlobalObject *G = globalOf(S.Object);
        G && G->hasAtLeastLocalUnnamedAddr() && factsOf(*G).ReadOnly)
      return;
    Label += " - " + nameOf(S.Object);
    Shown += " - (word)" + nameOf(S.Object);
    Bits -= R.Input.Objects[S.Object - 1].Base;
  }
  Out += formatv("  show(\"{0}\", {1});\n", Label,
                 masked(Shown, Bits.getBitWidth()));
  Prints += Label + " = " + hex(Bits.getZExtValue()) + "\n";
}

bool Driver::RunWriter::isShown(uint64_t Address, const Byte &B) const {
  if (B.Marks || specifiedBits(B, DL) != 0xff)
    return false;
  const GlobalObject *G = globalOf(objectAt(R.Input, Address));
  if (G && factsOf(*G).ReadOnly)
    return false;
  if (!R.After)
    return true;
  // A pass that sees all uses of an internal global may do away with it.
  if (G && G->hasLocalLinkage()) {
    const GlobalValue *Kept =
        R.After->entry().getParent()->getNamedValue(G->getName());
    if (R.OwnsGlobals || !Kept || Kept->getValueType() != G->getValueType())
      return false;
  }
  auto Later = New.Final.find(Address);
  return B.Written || (Later != New.Final.end() && Later->second.Written);
}

void Driver::RunWriter::showMemory(std::string &Out, Picture Bytes) {
  std::erase_if(Bytes,
                [&](const auto &At) { return !isShown(At.first, At.second); });
  for (const Piece &P : piecesOf(Bytes)) {
    if (P.PointsTo) {
      std::string Where = place(P.Address);
      show(Out, "*(" + Where + ")",
           formatv("get({0}, {1})", Where, P.Bytes.size()),
           {APInt(8 * P.Bytes.size(), valueOf(P)), P.PointsTo});
      continue;
    }
    size_t Chunk = P.Bytes.size() > 16 * MaxDumpedBytes ? P.Bytes.size() : 16;
    for (size_t Done = 0; Done < P.Bytes.size(); Done += Chunk) {
      StringRef Part = StringRef(P.Bytes).substr(Done, Chunk);
      std::string Where = place(P.Address + Done);
      Out += formatv("  dump(\"{0}\", {0}, {1});\n", Where, Part.size());
      uint64_t Hash = 0;
      std::string Listed = ":";
      for (uint8_t Each : Part.bytes()) {
        Hash = Hash * 1000003 + Each;
        Listed += formatv(" {0:x-2}", Each);
      }
      Prints +=
          Where +
          (Part.size() > MaxDumpedBytes ? ", hashed = " + hex(Hash) : Listed) +
          "\n";
    }
  }
}

void Driver::RunWriter::store(std::string &Out, const Picture &Bytes) {
  for (const Piece &P : piecesOf(Bytes)) {
    if (P.PointsTo || is_contained({1u, 2u, 4u, 8u}, P.Bytes.size())) {
      Out +=
          formatv("  put({0}, {1}, {2});\n", place(P.Address), P.Bytes.size(),
                  literal({APInt(64, valueOf(P)), P.PointsTo}));
      continue;
    }
    Out += "  memcpy(" + place(P.Address) + ",";
    for (auto [I, Each] : enumerate(StringRef(P.Bytes).bytes()))
      Out += formatv("{0}\\x{1:x-2}",
                     I % 16 ? ""
                     : I    ? "\"\n         \""
                            : "\n         \"",
                     Each);
    Out += formatv("\", {0});\n", P.Bytes.size());
  }
}

Error Driver::RunWriter::placeObjects() {
  std::map<uint64_t, uint64_t> Ranges;
  auto Need = [&](uint64_t Address, uint64_t Size) {
    uint64_t &End = Ranges[alignDown(Address, PageSize)];
    End = std::max(End, alignTo(Address + Size, PageSize));
  };
  for (auto [Index, O] : enumerate(R.Input.Objects)) {
    ObjectId Id = Index + 1;
    if (globalOf(Id))
      continue;
    D.Objects.insert(Id);
    if (R.Anywhere) {
      if (O.Size > MaxArray)
        return createStringError("an object too large for an array");
      Code += formatv("  static _Alignas(64) char array{0}[{1}];\n"
                      "  m{0} = array{0} + {2};\n",
                      Id, O.Base % 64 + O.Size + 1, O.Base % 64);
      continue;
    }
    Code += formatv("  m{0} = (char *){1}; /* {2} bytes */\n", Id, hex(O.Base),
                    O.Size);
    if (O.Size && O.Size <= MaxWholeObject)
      Need(O.Base, O.Size);
    for (uint64_t Address : make_first_range(Old.Initial))
      if (Address - O.Base < O.Size)
        Need(Address, 1);
  }
  for (auto Next = Ranges.begin(); Next != Ranges.end();) {
    auto [Low, High] = *Next;
    for (; Next != Ranges.end() && Next->first <= High; ++Next)
      High = std::max(High, Next->second);
    Code += formatv("  map({0}, {1});\n", hex(Low), hex(High - Low));
    D.Mapped.emplace_back(Low, High);
  }
  return Error::success();
}

void Driver::RunWriter::setUpMemory() {
  Witness Untouched = R.Input;
  Untouched.Pristine = true;
  Untouched.Memory.clear();
  Untouched.Background = Witness::Fill::Zeros;
  const Machine Loaded(R.Program, Untouched, {.MaxSteps = R.MaxSteps});

  // Whole words read better than the bytes that differ.
  std::set<uint64_t> Words;
  for (const auto &[Address, B] : Old.Initial) {
    Byte Is = Loaded.Mem.get(objectAt(R.Input, Address), Address);
    if (Is.Bits != B.Bits || Is.Object != B.Object)
      Words.insert({Address / 8, (Address - B.Position) / 8,
                    (Address - B.Position + std::max(B.Width / 8, 1) - 1) / 8});
  }
  Picture Needed;
  for (const auto &[Address, B] : Old.Initial)
    if (const GlobalObject *G = globalOf(objectAt(R.Input, Address));
        Words.contains(Address / 8) &&
        !(G && R.Program.Globals.lookup(G).Fixed))
      Needed[Address] = B;
  store(Code, Needed);
}

/// An object that the original only reads may lie in read-only memory.
void Driver::RunWriter::protect() {
  auto PagesOf = [](const Witness::Object &O) {
    return std::pair(alignDown(O.Base, PageSize),
                     alignTo(O.Base + O.Size, PageSize));
  };
  auto Writes = [&](const Recording &Run, uint64_t Low, uint64_t High) {
    return any_of(
        make_range(Run.Final.lower_bound(Low), Run.Final.lower_bound(High)),
        [](const auto &At) { return At.second.Written; });
  };
  if (R.Anywhere || F.hasStructRetAttr() ||
      F.getAttributes().hasAttrSomewhere(Attribute::Writable))
    return;
  for (const Witness::Object &O : R.Input.Objects)
    if (auto [Low, High] = PagesOf(O);
        O.Global.empty() && Writes(New, Low, High) && !Writes(Old, Low, High))
      Code += formatv("  read_only({0}, {1});\n", hex(Low), hex(High - Low));
}

static OwnedRow wordsOf(const Scalar &S) {
  OwnedRow Words;
  for (unsigned Low = 0, Width = S.Bits.getBitWidth(); Low < Width; Low += 64)
    Words.emplace_back(S).Bits =
        S.Bits.extractBits(std::min(64u, Width - Low), Low);
  return Words;
}

void Driver::RunWriter::call() {
  bool Direct = R.Linked.Adapter.empty();
  SmallVector<std::string> Arguments;
  for (auto [A, Data] : zip(F.args(), R.Input.Arguments))
    for (const Witness::Datum &Each : Data)
      for (const Scalar &Word : wordsOf(Scalar::of(Each)))
        Arguments.push_back(literal(Word, A.hasSExtAttr()));
  uint64_t ResultWords = 0;
  if (!F.getReturnType()->isVoidTy())
    for (Type *Leaf : leafTypes(F.getReturnType()))
      ResultWords += divideCeil(widthOf(Leaf, DL), 64);

  if (Direct)
    Code +=
        formatv("  {0}{1}({2});\n", ResultWords ? "u64 result = " : "",
                R.Linked.Symbols.lookup(globalKey(F)), join(Arguments, ", "));
  else
    Code += formatv("  u64 words[{0}] = {{{1}};\n  {2}(words);\n",
                    std::max<uint64_t>({Arguments.size(), ResultWords, 1}),
                    join(Arguments, ", "), R.Linked.Adapter);
  if (Old.Halted) {
    Prints += "does not return\n";
    return;
  }
  unsigned Index = 0;
  for (const Scalar &S : Old.Result)
    for (const Scalar &Word : wordsOf(S)) {
      std::string Subscript = "[" + utostr(Index++) + "]";
      show(Code, "result" + (ResultWords > 1 ? Subscript : ""),
           Direct ? "result" : "words" + Subscript, Word);
    }
  // What such an argument points to is no longer defined.
  if (!F.getAttributes().hasAttrSomewhere(Attribute::DeadOnReturn))
    showMemory(Code, Old.Final);
}

static std::string bitsOfArgument(unsigned Index, const Function &Callee) {
  const Type *T = Callee.getArg(Index)->getType();
  return formatv(T->isFloatingPointTy() ? "get((char *)&a{0}, sizeof a{0})"
                                        : "a{0}",
                 Index);
}

static bool sameEffect(const CallEffect &A, const CallEffect &B) {
  return A.Returns == B.Returns &&
         equal(A.Result, B.Result,
               [](const Scalar &X, const Scalar &Y) {
                 return X.Marks || Y.Marks || X.Bits == Y.Bits;
               }) &&
         llvm::equal(A.Writes, B.Writes, [](const auto &X, const auto &Y) {
           return X.Content.Bits == Y.Content.Bits;
         });
}

/// How a stub knows a call that is not ordered. \p All may have to be told from
/// it by memory.
std::string Driver::RunWriter::condition(const RecordedCall &C,
                                         ArrayRef<RecordedCall> All) {
  std::string Test;
  const Function &Callee = *F.getParent()->getFunction(C.Callee);
  for (auto [I, Operand] : enumerate(C.Arguments))
    if (I < Callee.arg_size() && !Operand[0].Marks)
      Test += formatv(
          " && ({0}) == {1}",
          masked(bitsOfArgument(I, Callee), Operand[0].Bits.getBitWidth()),
          literal(Operand[0]));
  for (const auto &[I, B] : C.FirstBytes)
    if (I < Callee.arg_size() && isFixed(B))
      Test += formatv(" && get((char *)a{0}, 1) == {1}", I, number(B.Bits));
  for (const auto &[I, Offset, B] : C.Copied)
    if (I < Callee.arg_size() && isFixed(B))
      Test += formatv(" && get((char *)a{0} + {1}, 1) == {2}", I, Offset,
                      number(B.Bits));

  auto Sees = [&](const RecordedCall &Call, uint64_t Address) {
    auto Found = Call.Sees.find(Address);
    return Found == Call.Sees.end() ? Old.Initial[Address] : Found->second;
  };
  std::set<uint64_t> Telling;
  for (const RecordedCall &Other : All)
    if (Other.Callee == C.Callee && !sameEffect(Other.Effect, C.Effect))
      for (const auto &[Address, _] :
           concat<const Picture::value_type>(C.Sees, Other.Sees))
        if (!C.Hidden.contains(Address) && !Other.Hidden.contains(Address) &&
            isFixed(Sees(C, Address)) &&
            Sees(C, Address).Bits != Sees(Other, Address).Bits) {
          Telling.insert(Address);
          break;
        }
  for (uint64_t Address : Telling)
    Test += formatv(" && get({0}, 1) == {1}", place(Address),
                    number(Sees(C, Address).Bits));
  return Test;
}

Error Driver::RunWriter::act(std::string &Out, const RecordedCall &C,
                             const Function &Callee) {
  Picture Writes;
  for (const ForeignWrite &W : C.Effect.Writes) {
    if (isMovable(W.Object))
      Writes[W.Address] = W.Content;
    else if (W.Argument && *W.Argument < Callee.arg_size() &&
             W.Content.Object == NoObject)
      Out += formatv("  put((char *)a{0} + {1}, 1, {2});\n", *W.Argument,
                     static_cast<int64_t>(
                         W.Address - C.Arguments[*W.Argument][0].address()),
                     number(W.Content.Bits));
    else
      return createStringError("a call that writes to a local object");
  }
  store(Out, Writes);
  const Type *T = Callee.getReturnType();
  if (!C.Effect.Returns)
    Out += AtHalt + "  stop(\"does not return\\n\");\n";
  else if (T->isVoidTy())
    Out += "  return;\n";
  else if (T->isFloatingPointTy())
    Out += formatv("  {0} result;\n  put((char *)&result, sizeof result, {1});"
                   "\n  return result;\n",
                   typeInC(T), literal(C.Effect.Result[0]));
  else
    Out +=
        "  return " +
        literal(C.Effect.Result[0], Callee.hasRetAttribute(Attribute::SExt)) +
        ";\n";
  return Error::success();
}

/// Whether each call of \p Callee gives what the witness says, and all are
/// ordered or none is.
static bool hasSimpleCalls(const Function &Callee, bool Ordered) {
  return fitsStub(Callee) && all_of(Callee.users(), [&](const User *U) {
           const auto *Call = dyn_cast<CallBase>(U);
           return !Call || Call->getCalledOperand() != &Callee ||
                  (Call->getFunctionType() == Callee.getFunctionType() &&
                   CallRights(*Call).ordered() == Ordered &&
                   !Call->hasRetAttr(Attribute::NoAlias) &&
                   !Call->getReturnedArgOperand());
         });
}

Error Driver::RunWriter::writeStubs() {
  std::vector<RecordedCall> All = Old.Calls;
  copy_if(New.Calls, std::back_inserter(All),
          [](const RecordedCall &C) { return !C.Ordered; });
  std::map<std::string, const CallEffect *> Known;
  unsigned Ordinal = 0;
  for (const RecordedCall &C : All) {
    const Function *Callee = F.getParent()->getFunction(C.Callee);
    if (!Callee || !hasSimpleCalls(*Callee, C.Ordered))
      return createStringError("a call of @" + C.Callee +
                               ", for which C has no stub");
    std::string Symbol = R.Linked.Symbols.lookup(C.Callee);
    std::string Test;
    std::string Body;
    if (C.Ordered) {
      Test = " && calls == " + utostr(Ordinal++);
      Body = "  ++calls;\n  say(\"call of " + Symbol + "\\n\");\n";
      Prints += "call of " + Symbol + "\n";
      for (auto [I, Operand] : enumerate(C.Arguments))
        if (I < Callee->arg_size())
          show(Body, "argument " + utostr(I), bitsOfArgument(I, *Callee),
               Operand[0]);
      for (const auto &[I, Offset, B] : C.Copied)
        if (I < Callee->arg_size() && isFixed(B))
          show(Body, formatv("argument {0}[{1}]", I, Offset),
               formatv("get((char *)a{0} + {1}, 1)", I, Offset),
               {APInt(8, B.Bits)});
      showMemory(Body, C.Sees);
    } else {
      Test = condition(C, All);
      auto [Entry, First] = Known.emplace(Symbol + Test, &C.Effect);
      if (!sameEffect(*Entry->second, C.Effect))
        return createStringError("calls of @" + C.Callee +
                                 " that a stub cannot tell apart");
      if (!First)
        continue;
    }
    if (Error E = act(Body, C, *Callee))
      return E;
    std::string &Out = StubCode[Symbol];
    Out += formatv("  if (run == {0}{1}) {{\n", D.Runs.size(), Test);
    for (StringRef Line : llvm::split(StringRef(Body).rtrim(), '\n'))
      Out += "  " + Line.str() + "\n";
    Out += "  }\n";
  }
  return Error::success();
}

Expected<std::string> Driver::RunWriter::write() {
  if (Error E = record())
    return E;
  for (const GlobalObject *G : R.Program.Globals.keys())
    if (none_of(R.Input.Objects, [&](const Witness::Object &O) {
          return O.Global == globalKey(*G);
        }))
      return createStringError("a witness that does not place each global");
  if (Error E = placeObjects())
    return E;
  setUpMemory();
  protect();
  if (R.After && Old.MayUnwind)
    showMemory(AtHalt, Old.Final);
  const std::string PrintsAtHalt = std::exchange(Prints, "");
  if (Error E = writeStubs())
    return E;
  Prints += PrintsAtHalt;
  call();
  for (const auto &[Symbol, Text] : StubCode)
    D.Stubs[Symbol].Body += Text;
  D.Runs.push_back(std::move(Code));
  return Prints + "ended\n";
}

Expected<std::string> Driver::addRun(const Replay &R) {
  return RunWriter(*this, R).write();
}

std::string Driver::text() const {
  std::string Text;
  raw_string_ostream OS(Text);
  OS << R"(typedef unsigned long word;
typedef unsigned long long u64;

static void say(const char *text);
static void stop(const char *text);
static void show(const char *name, u64 value);
static void dump(const char *name, const char *bytes, word size);
static u64 get(const char *at, word size);
static void put(char *at, word size, u64 value);
static char *map(word address, word size);
static void read_only(word address, word size);
void *memcpy(void *to, const void *from, word size);
static unsigned run, calls;

)" << Declarations;
  for (ObjectId Id : Objects)
    OS << "static char *m" << Id << ";\n";
  for (const Stub &S : make_second_range(Stubs))
    OS << '\n' << S.Head << " {\n" << S.Body << S.Tail << "}\n";
  for (auto [Index, Body] : enumerate(Runs))
    OS << "\nstatic void run" << Index << "(void) {\n" << Body << "}\n";
  OS << "\nstatic void (*const runs[])(void) = {";
  interleaveComma(seq(Runs.size()), OS, [&](size_t I) { OS << "run" << I; });

  OS << "};\n\n/* Linux on " << Target.triple().getArchName()
     << ". */\nenum {\n  BIG = " << !Target.triple().isLittleEndian() << ",\n  "
     << Target.Numbers
     << "\n};\nword sys(word number, word, word, word, word, word, word);\n"
        "__asm__(\".text; .globl sys; .p2align 2; sys:\\n\"";
  for (StringRef Line : llvm::split(Target.SystemCall, "; "))
    OS << "\n        \"" << Line << "\\n\"";
  OS << ");\n\n" << Runtime;
  return Text;
}

std::vector<Step> Driver::linkAndRun(StringRef Stem) const {
  constexpr uint64_t Room = 1 << 24;
  uint64_t Base = 0x20000000;
  while (Base < 0x38000000 && any_of(
                                  Mapped,
                                  [&](const auto &Range) {
                                    return Range.first < Base + Room &&
                                           Base < Range.second;
                                  }))
    Base += Room;
  std::vector<std::string> Exposed;
  std::ranges::set_intersection(Internal, Mentioned,
                                std::back_inserter(Exposed));
  std::vector<Step> Steps = Target.link(Stem, Exposed, Base);
  Steps.push_back(Target.execute(Stem));
  return Steps;
}

std::vector<StringRef> Driver::split(StringRef Output) {
  std::vector<StringRef> Parts;
  const char *Start = Output.begin();
  for (StringRef Line : llvm::split(Output, '\n'))
    if (Line.starts_with("ended") && Line.end() != Output.end()) {
      Parts.emplace_back(Start, Line.end() + 1 - Start);
      Start = Line.end() + 1;
    }
  return Parts;
}

std::pair<StringRef, StringRef> Driver::firstDifference(StringRef A,
                                                        StringRef B) {
  while (!A.empty() && A.split('\n').first == B.split('\n').first) {
    A = A.split('\n').second;
    B = B.split('\n').second;
  }
  return {A.split('\n').first, B.split('\n').first};
}

bool Driver::couldNotStart(StringRef Printed) {
  return Printed.starts_with("cannot ") || Printed.contains("\ncannot ");
}

} // namespace ptrfuzz::replay
