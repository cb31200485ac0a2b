// Reads the IR of another release. LLVM's parser upgrades old attributes and
// intrinsics and leaves the data layout alone, but it refuses the constant
// expressions that have since been removed. Those become instructions here.

#include "subject/opt/Release.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace ptrfuzz {

namespace {
/// Moves constant expressions to the start of their function. None of them can
/// trap, so they may run there.
class Expander {
public:
  std::string expandModule(StringRef Text);

private:
  std::string expandLine(StringRef Line);
  void expandLast(std::string &Line, size_t Open);

  std::string Hoisted;
  unsigned Count = 0;
};
} // namespace

static constexpr StringLiteral Prefix = "%ptrfuzz.constant.";

static bool isAmong(StringRef Word, StringRef Words) {
  return is_contained(split(Words, ' '), Word);
}

/// "i64 1, i64 2" as an instruction has it: "i64 1, 2".
static std::string withOneType(StringRef Operands) {
  StringRef Type = Operands.take_front(
      Operands.starts_with("<") ? Operands.find('>') + 1 : Operands.find(' '));
  if (Operands.substr(Type.size()).starts_with(" addrspace("))
    Type = Operands.take_front(Operands.find(')') + 1);
  int Depth = 0;
  for (auto [Index, C] : enumerate(Operands)) {
    Depth += StringRef("(<").contains(C) - StringRef(")>").contains(C);
    if (C == ',' && Depth == 0)
      return (Operands.take_front(Index + 1) +
              Operands.substr(Index + 2 + Type.size()))
          .str();
  }
  return Operands.str();
}

/// \p Line ends with the parenthesis that closes the one at \p Open.
void Expander::expandLast(std::string &Line, size_t Open) {
  StringRef Before = StringRef(Line).take_front(Open);
  if (!Before.consume_back(" "))
    return;
  const StringRef Operands = StringRef(Line).drop_front(Open + 1).drop_back();
  StringRef Opcode;
  do
    std::tie(Before, Opcode) = Before.rsplit(' ');
  while (isAmong(Opcode, "nuw nsw nusw exact inbounds eq ne ugt uge ult ule "
                         "sgt sge slt sle oeq one ogt oge olt ole ord ueq une "
                         "uno"));
  const bool Removed =
      isAmong(Opcode, "icmp fcmp and or shl lshr ashr mul select fneg zext "
                      "sext fptrunc fpext fptoui fptosi uitofp sitofp");
  const bool UsesRemoved =
      Operands.contains(Prefix) &&
      isAmong(Opcode, "add sub xor trunc ptrtoint inttoptr bitcast "
                      "addrspacecast getelementptr extractelement "
                      "insertelement shufflevector");
  if (!Removed && !UsesRemoved)
    return;
  const size_t Start = Before.size() + 1;
  const std::string Name = Prefix.str() + utostr(Count++);
  Hoisted += "  " + Name + " = " + Line.substr(Start, Open - Start);
  Hoisted += isAmong(Opcode, "icmp fcmp and or shl lshr ashr mul add sub xor")
                 ? withOneType(Operands)
                 : Operands.str();
  Hoisted += '\n';
  Line.replace(Start, std::string::npos, Name);
}

std::string Expander::expandLine(StringRef Line) {
  std::string Result;
  SmallVector<size_t> Open;
  bool Quoted = false;
  for (const char C : Line) {
    Result += C;
    Quoted ^= C == '"';
    if (!Quoted && C == '(')
      Open.push_back(Result.size() - 1);
    else if (!Quoted && C == ')' && !Open.empty())
      expandLast(Result, Open.pop_back_val());
  }
  return Result;
}

std::string Expander::expandModule(StringRef Text) {
  std::string Result;
  std::optional<size_t> FirstInstruction;
  for (const StringRef Line : split(Text, '\n')) {
    const bool IsInstruction = Line.starts_with("  ");
    if (IsInstruction && !FirstInstruction)
      FirstInstruction = Result.size();
    if (IsInstruction && Line.contains(" ("))
      Result += expandLine(Line);
    else
      Result += Line;
    Result += '\n';
    if (Line == "}" && FirstInstruction) {
      Result.insert(*FirstInstruction, std::exchange(Hoisted, {}));
      FirstInstruction.reset();
    }
  }
  return Result;
}

Expected<std::unique_ptr<Module>> parseFrom(StringRef Text, unsigned Release,
                                            LLVMContext &Context) {
  const std::string Source =
      Release < 22 ? Expander().expandModule(Text) : Text.str();
  SMDiagnostic Problem;
  if (auto M = parseAssemblyString(Source, Problem, Context))
    return M;
  return createStringError(
      "cannot read the output of opt: " + Problem.getMessage() + ", in `" +
      Problem.getLineContents().trim() + "`");
}

} // namespace ptrfuzz
