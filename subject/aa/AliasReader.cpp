// Reads the answers of `aa-eval`.
//
// Its lines do not identify a store, since two may be printed alike. So it is
// made to print every answer, and they are matched by their order, which is:
//  1. each location with each earlier one, where a location is the pointer and
//     type of a load or store;
//  2. each load with each store, then each store with each earlier one;
//  3. each call with each location.
// Only the queries of 2 carry metadata. The names in a line are checked against
// the query that it is taken for. The answer names the queries that are missing
// and might have given a claim.

#include "ir/Names.h"
#include "subject/aa/Aa.h"
#include "subject/aa/AliasMarkers.h"
#include "subject/opt/Sections.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ptrfuzz {

static constexpr StringLiteral AboutAtomics = "every answer about an atomic";

namespace {
using Location = std::pair<const Value *, Type *>;

class AliasReader {
public:
  AliasReader(Function &F, ArrayRef<StringRef> Section);

  Error read();
  void write(Answer &A) const;

private:
  StringRef nextLine() { return Next < Lines.size() ? Lines[Next++] : ""; }
  StringRef name(const Value &V);
  bool isPointer(StringRef Text, const Value &Pointer);
  bool isAccess(StringRef Text, const Instruction &Access);
  Error readLocations(Location First, Location Second);
  Error readAccesses(const Instruction &First, const Instruction &Second);
  Error readCall(const Instruction &Call, Location Where);
  ModRefInfo modRefOf(const CallBase &Call, const Instruction &Access,
                      Answer &A) const;
  AliasResult aliasOf(const Instruction &Later, const Instruction &Earlier,
                      Answer &A) const;

  Function &F;
  StringRef Heading;
  std::vector<StringRef> Lines;
  size_t Next = 0;
  SetVector<Location> Locations;
  std::vector<const Instruction *> Loads, Stores, Calls;
  DenseMap<const Value *, std::string> Names;

  DenseMap<std::pair<Location, Location>, AliasResult> OfLocations;
  DenseMap<std::pair<const Value *, const Value *>, AliasResult> OfAccesses;
  DenseMap<std::pair<const Value *, Location>, ModRefInfo> OfCalls;
  /// The pairs whose printed offset has no known sign.
  DenseSet<std::pair<Location, Location>> LostOffsets;
};
} // namespace

static Location locationAt(const Instruction &Access) {
  return {MemoryLocation::get(&Access).Ptr, Access.getAccessType()};
}

/// Reads "MustAlias" or "PartialAlias (off -2)".
static std::optional<AliasResult> parseAlias(StringRef Text) {
  if (int32_t Offset = 0; Text.consume_front("PartialAlias (off ")) {
    if (!Text.consume_back(")") || Text.getAsInteger(10, Offset))
      return std::nullopt;
    AliasResult Result = AliasResult::PartialAlias;
    Result.setOffset(Offset);
    return Result;
  }
  return StringSwitch<std::optional<AliasResult>>(Text)
      .Case("NoAlias", AliasResult::NoAlias)
      .Case("MayAlias", AliasResult::MayAlias)
      .Case("PartialAlias", AliasResult::PartialAlias)
      .Case("MustAlias", AliasResult::MustAlias)
      .Default(std::nullopt);
}

/// AliasResult::swap() keeps an offset whose negation it cannot hold.
static AliasResult reversed(AliasResult Result) {
  AliasResult Reversed = static_cast<AliasResult::Kind>(Result);
  if (Result.hasOffset())
    Reversed.setOffset(-Result.getOffset());
  return Reversed;
}

AliasReader::AliasReader(Function &F, ArrayRef<StringRef> Section)
    : F(F), Heading(Section.front()) {
  copy_if(Section, std::back_inserter(Lines), isIndentedOnce);
  for (const Instruction &I : instructions(F)) {
    if (isa<CallBase>(I))
      Calls.push_back(&I);
    if (!isa<LoadInst, StoreInst>(I))
      continue;
    (isa<LoadInst>(I) ? Loads : Stores).push_back(&I);
    Locations.insert(locationAt(I));
  }
}

StringRef AliasReader::name(const Value &V) {
  auto [Entry, IsNew] = Names.try_emplace(&V);
  if (IsNew)
    Entry->second = nameOf(V);
  return Entry->second;
}

/// Whether \p Text can be "i32* %p". Constants are spelled in many ways.
bool AliasReader::isPointer(StringRef Text, const Value &Pointer) {
  if (isa<Constant>(Pointer))
    return true;
  return Text.consume_back(name(Pointer)) && Text.ends_with("* ");
}

bool AliasReader::isAccess(StringRef Text, const Instruction &Access) {
  Text = Text.ltrim();
  if (isa<LoadInst>(Access))
    return Text.consume_front(name(Access)) && Text.starts_with(" = load ");
  const Value &Pointer = *getLoadStorePointerOperand(&Access);
  return Text.starts_with("store ") &&
         (isa<Constant>(Pointer) || Text.contains(name(Pointer)));
}

Error AliasReader::readLocations(Location First, Location Second) {
  const StringRef Line = nextLine();
  auto [Word, Operands] = Line.ltrim().split(":\t");
  std::optional<AliasResult> Result = parseAlias(Word);
  // The two are sorted by their text, and the offset is that of the one
  // printed last.
  auto IsInOrder = [&](const Value &Left, const Value &Right) {
    if (isa<Constant>(Left) && isa<Constant>(Right))
      return false;
    return isa<Constant>(Right)
               ? Operands.contains(("* " + name(Left) + ", ").str())
               : isPointer(Operands, Right) &&
                     (isa<Constant>(Left) ||
                      Operands.contains(("* " + name(Left) + ", ").str()));
  };
  const bool Straight = IsInOrder(*First.first, *Second.first);
  const bool Swapped = IsInOrder(*Second.first, *First.first);
  if (!Result || (!Straight && !Swapped &&
                  !(isa<Constant>(First.first) && isa<Constant>(Second.first))))
    return cannotRead(Line);
  if (Straight == Swapped && Result->hasOffset())
    LostOffsets.insert_range(
        std::array{std::pair(First, Second), std::pair(Second, First)});
  if (Straight == Swapped)
    Result = static_cast<AliasResult::Kind>(*Result);
  else if (Swapped)
    Result = reversed(*Result);
  OfLocations.try_emplace({First, Second}, *Result);
  OfLocations.try_emplace({Second, First}, reversed(*Result));
  return Error::success();
}

Error AliasReader::readAccesses(const Instruction &First,
                                const Instruction &Second) {
  const StringRef Line = nextLine();
  auto [Word, Operands] = Line.ltrim().split(": ");
  auto [Left, Right] = Operands.split(" <->  ");
  const std::optional<AliasResult> Result = parseAlias(Word);
  if (!Result || !isAccess(Left, First) || !isAccess(Right, Second))
    return cannotRead(Line);
  OfAccesses.try_emplace({&First, &Second}, *Result);
  OfAccesses.try_emplace({&Second, &First}, reversed(*Result));
  return Error::success();
}

Error AliasReader::readCall(const Instruction &Call, Location Where) {
  const StringRef Line = nextLine();
  auto [Word, Operands] = Line.ltrim().split(":  Ptr: ");
  // LLVM 15 also says whether the call's pointer must alias.
  Word.consume_back(" (MustAlias)");
  const auto Result = StringSwitch<std::optional<ModRefInfo>>(Word)
                          .Cases({"NoModRef", "Must"}, ModRefInfo::NoModRef)
                          .Case("Just Ref", ModRefInfo::Ref)
                          .Case("Just Mod", ModRefInfo::Mod)
                          .Case("Both ModRef", ModRefInfo::ModRef)
                          .Default(std::nullopt);
  if (!Result || !isPointer(Operands.split("\t<->").first, *Where.first))
    return cannotRead(Line);
  OfCalls.try_emplace({&Call, Where}, *Result);
  return Error::success();
}

Error AliasReader::read() {
  if (!Heading.ends_with(": " + utostr(Locations.size()) + " pointers, " +
                         utostr(Calls.size()) + " call sites"))
    return cannotRead(Heading);
  for (auto [Index, Later] : enumerate(Locations))
    for (const Location &Earlier : Locations.getArrayRef().take_front(Index))
      if (Error E = readLocations(Later, Earlier))
        return E;
  for (const Instruction *Load : Loads)
    for (const Instruction *Store : Stores)
      if (Error E = readAccesses(*Load, *Store))
        return E;
  for (auto [Index, Later] : enumerate(Stores))
    for (const Instruction *Earlier : ArrayRef(Stores).take_front(Index))
      if (Error E = readAccesses(*Later, *Earlier))
        return E;
  for (const Instruction *Call : Calls)
    for (const Location &Where : Locations)
      if (Error E = readCall(*Call, Where))
        return E;
  return Error::success();
}

/// A TBAA tag can say that its memory is constant, in an operand after the
/// usual ones. Any other tag tells something only together with the call's.
static bool metadataMatters(const CallBase &Call, const Instruction &Access) {
  const AAMDNodes Tags = Access.getAAMetadata();
  return (Tags && Call.getAAMetadata()) ||
         (Tags.TBAA && Tags.TBAA->getNumOperands() > 3);
}

ModRefInfo AliasReader::modRefOf(const CallBase &Call,
                                 const Instruction &Access, Answer &A) const {
  const auto Printed = OfCalls.find({&Call, locationAt(Access)});
  const bool Asked = Printed != OfCalls.end();
  const ModRefInfo Result = Asked ? Printed->second : ModRefInfo::ModRef;
  const ModRefInfo Open = Result & Call.getMemoryEffects().getModRef();
  if (!isModSet(Open) && (!isRefSet(Open) || isa<LoadInst>(Access)))
    return Result;
  if (!Asked)
    A.LeftOut.emplace(AboutAtomics);
  else if (metadataMatters(Call, Access))
    A.LeftOut.emplace("what metadata says about a call");
  return Result;
}

AliasResult AliasReader::aliasOf(const Instruction &Later,
                                 const Instruction &Earlier, Answer &A) const {
  if (auto Exact = OfAccesses.find({&Later, &Earlier});
      Exact != OfAccesses.end())
    return Exact->second;
  const std::pair Both(locationAt(Later), locationAt(Earlier));
  const auto Printed = OfLocations.find(Both);
  const bool Asked = Printed != OfLocations.end();
  const AliasResult Result =
      Asked ? Printed->second : AliasResult(AliasResult::MayAlias);
  // Metadata gives NoAlias at most, which claims nothing of two loads.
  const bool OnlyLoads = isa<LoadInst>(Later) && isa<LoadInst>(Earlier);
  if (!Asked || (!OnlyLoads && Result == AliasResult::MayAlias &&
                 Later.getAAMetadata() && Earlier.getAAMetadata()))
    A.LeftOut.emplace(AboutAtomics);
  if (LostOffsets.contains(Both))
    A.LeftOut.emplace("the sign of an offset between constant addresses");
  return Result;
}

void AliasReader::write(Answer &A) const {
  AliasMarkers Out(A);
  forEachAliasPair(F, [&](Instruction &Later, Instruction &Earlier) {
    for (auto [One, Other] : {std::pair(&Later, &Earlier), {&Earlier, &Later}})
      if (auto *Call = dyn_cast<CallBase>(One))
        return Out.modRef(*Call, *Other, modRefOf(*Call, *Other, A));
    Out.alias(Later, Earlier, aliasOf(Later, Earlier, A));
  });
  Out.write();
}

OptRequest askAlias(unsigned) {
  return {"aa-eval", {"-evaluate-aa-metadata", "-print-all-alias-modref-info"}};
}

void readAlias(MutableArrayRef<Answer> Answers, StringRef Text, unsigned) {
  auto NameIn = [](StringRef Line) {
    return Line.consume_front("Function: ") ? Line.rsplit(": ").first : "";
  };
  readSections(Answers, Text, NameIn, [](Answer &A, ArrayRef<StringRef> Lines) {
    AliasReader Reader(*A.Result, Lines);
    Error E = Reader.read();
    if (!E)
      Reader.write(A);
    return E;
  });
}

} // namespace ptrfuzz
