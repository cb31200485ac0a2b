#include "bench/coverage/Blocks.h"
#include "subject/Managers.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInstrAnalysis.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

#include <dlfcn.h>
#include <set>

using namespace llvm;
using namespace llvm::object;

namespace ptrfuzz {
namespace {

/// A function as the compiler left it.
struct Unlinked {
  StringRef Symbol;
  uint64_t Section = 0;
  ArrayRef<uint8_t> Bytes;
  /// The bytes that the linker may have changed.
  BitVector Patched;
  uint8_t *Loaded = nullptr;

  bool liesAt(const uint8_t *Place) const {
    return all_of(seq(Bytes.size()),
                  [&](size_t I) { return Place[I] == Bytes[I] || Patched[I]; });
  }
};

class Disassembler {
public:
  explicit Disassembler(const TargetMachine &Host)
      : Context(Host.getTargetTriple(), Host.getMCAsmInfo(),
                Host.getMCRegisterInfo(), Host.getMCSubtargetInfo()),
        Decoder(Host.getTarget().createMCDisassembler(
            *Host.getMCSubtargetInfo(), Context)),
        Flow(Host.getTarget().createMCInstrAnalysis(Host.getMCInstrInfo())),
        Opcodes(*Host.getMCInstrInfo()) {}

  /// The offsets at which a branch arrives, or that follow one.
  std::set<uint64_t> leaders(ArrayRef<uint8_t> Code) const {
    std::set<uint64_t> Offsets;
    bool Leads = true;
    MCInst I;
    for (uint64_t At = 0, Size = 0;
         At < Code.size() &&
         Decoder->getInstruction(I, Size, Code.drop_front(At), At, nulls());
         At += Size, I = {}) {
      if (Opcodes.getName(I.getOpcode()).starts_with("NOOP"))
        continue;
      if (std::exchange(Leads, Flow->isTerminator(I)))
        Offsets.insert(At);
      if (uint64_t To = 0; Flow->isBranch(I) &&
                           Flow->evaluateBranch(I, At, Size, To) &&
                           To < Code.size())
        Offsets.insert(To);
    }
    return Offsets;
  }

private:
  MCContext Context;
  std::unique_ptr<MCDisassembler> Decoder;
  std::unique_ptr<MCInstrAnalysis> Flow;
  const MCInstrInfo &Opcodes;
};

} // namespace

/// Each has a section of its own.
static std::vector<Unlinked> functionsOf(const ELFObjectFileBase &Object) {
  MapVector<uint64_t, Unlinked> BySection;
  for (const ELFSymbolRef &Symbol : Object.symbols()) {
    if (Symbol.getELFType() != ELF::STT_FUNC ||
        Symbol.getBinding() == ELF::STB_WEAK || !Symbol.getSize())
      continue;
    const SectionRef Home = *cantFail(Symbol.getSection());
    const StringRef Bytes = cantFail(Home.getContents());
    if (Bytes.size() == Symbol.getSize() &&
        cantFail(Home.getName()) != ".text.startup")
      BySection[Home.getIndex()] = {cantFail(Symbol.getName()), Home.getIndex(),
                                    arrayRefFromStringRef(Bytes),
                                    BitVector(Bytes.size())};
  }
  for (const SectionRef &Section : Object.sections()) {
    const section_iterator Target = cantFail(Section.getRelocatedSection());
    if (Target == Object.section_end() ||
        !BySection.contains(Target->getIndex()))
      continue;
    // Beside its four bytes, the linker may simplify the instruction.
    BitVector &Patched = BySection[Target->getIndex()].Patched;
    for (const RelocationRef &Each : Section.relocations())
      Patched.set(Each.getOffset() - std::min<uint64_t>(Each.getOffset(), 3),
                  Each.getOffset() + 4);
  }
  BySection.remove_if(
      [](const auto &Entry) { return Entry.second.Patched.all(); });
  auto Sorted = BySection.takeVector();
  sort(Sorted, less_first());
  auto Functions = make_second_range(Sorted);
  return {Functions.begin(), Functions.end()};
}

/// The linker keeps their order, so a static function lies near the exported
/// ones. \p Reach bounds how near.
static void locate(MutableArrayRef<Unlinked> Functions, size_t Reach) {
  constexpr size_t Alignment = 16;
  uint8_t *Last = nullptr;
  for (Unlinked &F : reverse(Functions))
    if (auto *Place =
            static_cast<uint8_t *>(dlsym(RTLD_DEFAULT, F.Symbol.str().c_str()));
        Place && F.liesAt(Place))
      Last = F.Loaded = Place;
  if (!Last)
    return;
  uint8_t *From = Last - alignTo(Reach, Alignment);
  for (Unlinked &F : Functions) {
    for (size_t Offset = 0; !F.Loaded && Offset < 2 * Reach;
         Offset += Alignment)
      if (F.liesAt(From + Offset))
        F.Loaded = From + Offset;
    if (F.Loaded)
      From = F.Loaded + alignTo(F.Bytes.size(), Alignment);
  }
}

static unsigned lineAt(DIContext &Debug, SectionedAddress Place,
                       StringRef File) {
  const std::optional<DILineInfo> Source = Debug.getLineInfoForAddress(Place);
  return Source && StringRef(Source->FileName).ends_with(File) ? Source->Line
                                                               : 0;
}

static std::vector<CodeFunction> codeOf(const ELFObjectFileBase &Object,
                                        const TargetMachine &Host,
                                        StringRef File, bool WithLines) {
  std::vector<Unlinked> Functions = functionsOf(Object);
  size_t Reach = 0;
  for (const SectionRef &Section : Object.sections())
    Reach += Section.isText() ? Section.getSize() + 16 : 0;
  locate(Functions, Reach);

  const Disassembler Reader(Host);
  const std::unique_ptr<DIContext> Debug =
      WithLines ? DWARFContext::create(Object) : nullptr;
  std::vector<CodeFunction> Found;
  for (const Unlinked &F : Functions) {
    if (!F.Loaded)
      continue;
    CodeFunction &Code = Found.emplace_back(F.Symbol.str());
    for (const uint64_t At : Reader.leaders({F.Loaded, F.Bytes.size()}))
      Code.Blocks.push_back(
          {F.Loaded + At, Debug ? lineAt(*Debug, {At, F.Section}, File) : 0});
  }
  return Found;
}

Expected<std::vector<CodeFunction>> findCode(StringRef Library, StringRef File,
                                             bool WithLines) {
  const Triple Here(sys::getProcessTriple());
  if (Here.getArch() != Triple::x86_64)
    return createStringError("LLVM's code can be watched on x86-64 only");
  const std::unique_ptr<TargetMachine> Host = makeMachine(Here);
  InitializeNativeTargetDisassembler();

  const std::string Path =
      (PTRFUZZ_LLVM_LIBRARIES "/libLLVM" + Library + ".a").str();
  Expected<OwningBinary<Binary>> Opened = createBinary(Path);
  if (!Opened)
    return createFileError(Path, Opened.takeError());
  std::vector<CodeFunction> Found;
  Error Unreadable = Error::success();
  for (const Archive::Child &Member :
       cast<Archive>(Opened->getBinary())->children(Unreadable)) {
    if (expectedToOptional(Member.getName()) != (File + ".o").str())
      continue;
    const auto Object = expectedToOptional(Member.getAsBinary());
    if (Object && isa<ELFObjectFileBase>(**Object))
      Found = codeOf(cast<ELFObjectFileBase>(**Object), *Host, File, WithLines);
  }
  if (Unreadable)
    return createFileError(Path, std::move(Unreadable));
  if (Found.empty())
    return createStringError(Path + " lacks the code that libLLVM has for " +
                             File);
  return Found;
}

} // namespace ptrfuzz
