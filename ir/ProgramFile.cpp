#include "ir/ProgramFile.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/AsmParser/AsmParserContext.h"
#include "llvm/AsmParser/LLParser.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SHA1.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace ptrfuzz {

static Error errorAt(const Twine &Place, const Twine &Problem) {
  return createStringError(Place + ": " + Problem);
}

Flag maxFileSizeFlag(unsigned &Megabytes) {
  return Flag::number("max-file-size", Megabytes,
                      "MiB in the largest file that is read", 1);
}

Expected<std::string> readFile(const std::string &Path, unsigned MaxMegabytes) {
  if (Path.empty())
    return createStringError("a file name is empty");
  Expected<sys::fs::file_t> File =
      sys::fs::openNativeFileForRead(Path == "-" ? "/dev/stdin" : Path);
  if (!File)
    return errorAt(Path, toString(File.takeError()));
  scope_exit Close([&] { std::ignore = sys::fs::closeFile(*File); });
  // A pipe has no size to ask for, so count while reading.
  std::string Bytes;
  std::array<char, 65536> Chunk;
  while (Bytes.size() <= static_cast<uint64_t>(MaxMegabytes) << 20) {
    Expected<size_t> Count = sys::fs::readNativeFile(*File, Chunk);
    if (!Count)
      return errorAt(Path, toString(Count.takeError()));
    if (*Count == 0)
      return Bytes;
    Bytes.append(Chunk.data(), *Count);
  }
  return errorAt(Path, formatv("larger than {0} MiB; raise --max-file-size",
                               MaxMegabytes));
}

/// As in opt, a module that names a target and no layout gets the target's.
static std::optional<std::string> inferLayout(StringRef Target,
                                              StringRef Layout) {
  Triple Parsed(Triple::normalize(Target));
  if (!Layout.empty() || Parsed.getArch() == Triple::UnknownArch)
    return std::nullopt;
  return Parsed.computeDataLayout();
}

/// The start of a line, in which odd bytes such as a no-break space show.
static std::string quote(StringRef Line) {
  std::string Quoted;
  for (char C : Line.take_front(160))
    if (isPrint(C) || C == '\t')
      Quoted += C;
    else
      Quoted += "\\" + toHex(StringRef(&C, 1));
  return Quoted;
}

/// llvm::parseAssembly would end the process on an invalid module that has
/// debug information, so this drives the parser itself.
static Expected<std::unique_ptr<Module>>
parseText(StringRef Text, StringRef Name, LLVMContext &Context,
          AsmParserContext *Places = nullptr) {
  SourceMgr Sources;
  Sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(Text, Name), {});
  SMDiagnostic Problem;
  auto M = std::make_unique<Module>(Name, Context);
  M->setSourceFileName("");
  LLParser Parser(Text, Sources, Problem, M.get(), nullptr, Context, nullptr,
                  Places);
  if (!Parser.Run(/*UpgradeDebugInfo=*/false, inferLayout))
    return M;
  std::string Message =
      formatv("{0}:{1}:{2}: {3}", Name, Problem.getLineNo(),
              Problem.getColumnNo() + 1, Problem.getMessage());
  StringRef Line = Problem.getLineContents().trim();
  if (!Line.empty())
    Message += "\n  " + quote(Line);
  return createStringError(Message);
}

/// The line of the last instruction that the verifier's first complaint about
/// the function at \p Index quotes, or else the function's own.
static unsigned lineOfComplaint(StringRef Text, size_t Index,
                                StringRef Complaint) {
  // Recording places slows the parser, so only bad files pay for it.
  LLVMContext Context;
  AsmParserContext Places;
  std::unique_ptr<Module> M = cantFail(parseText(Text, "", Context, &Places));
  const Function &F = *std::next(M->begin(), Index);
  std::optional<FileLocRange> Place = Places.getFunctionLocation(&F);
  ModuleSlotTracker Slots(M.get());
  size_t Latest = 0;
  for (const Instruction &I : instructions(F)) {
    std::string Quote = "\n";
    raw_string_ostream OS(Quote);
    I.print(OS, Slots);
    size_t At = Complaint.find(Quote + "\n");
    if (At != StringRef::npos && At > Latest &&
        Places.getInstructionLocation(&I)) {
      Latest = At;
      Place = Places.getInstructionLocation(&I);
    }
  }
  return Place ? Place->Start.Line + 1 : 1;
}

/// The verifier follows each message with the values that it is about, which
/// start with a blank or a type.
static std::string firstComplaint(StringRef Report) {
  auto [Message, Rest] = Report.split('\n');
  std::string Complaint = Message.str() + "\n";
  for (StringRef Line : split(Rest, '\n')) {
    if (Line.empty() || isUpper(Line.front()))
      break;
    Complaint += Line.str() + "\n";
  }
  return Complaint;
}

/// \p Text is empty for bitcode.
static Error verify(Module &M, StringRef Text, StringRef Name) {
  // Like opt, drop debug information that is outdated or broken.
  if (getDebugMetadataVersionFromModule(M) != DEBUG_METADATA_VERSION)
    StripDebugInfo(M);
  std::string Report;
  raw_string_ostream OS(Report);
  bool BrokenDebugInfo = false;
  bool Broken = verifyModule(M, &OS, &BrokenDebugInfo);
  if (BrokenDebugInfo)
    StripDebugInfo(M);
  if (!Broken)
    return Error::success();

  std::string Place = Name.str();
  std::string Problem = "invalid IR: " + firstComplaint(Report);
  for (auto [Index, F] : enumerate(M)) {
    Report.clear();
    if (F.isDeclaration() || !verifyFunction(F, &OS))
      continue;
    std::string Complaint = firstComplaint(Report);
    if (!Text.empty())
      Place += ":" + utostr(lineOfComplaint(Text, Index, Complaint));
    Problem = "invalid IR in @" + functionName(F) + ": " + Complaint;
    break;
  }
  return errorAt(Place, StringRef(Problem).rtrim());
}

/// The headings that -print-after-all and its relatives write.
static size_t dumpHeadings(StringRef Text) {
  return count_if(split(Text, '\n'), [](StringRef Line) {
    Line.consume_front("; ");
    return Line.starts_with("*** IR Dump ");
  });
}

static constexpr StringLiteral DumpAdvice =
    "this is a dump of passes, not one module; print it with "
    "-print-module-scope, and keep only what follows one `*** IR Dump` line";

/// What to say of a file that is no bitcode and does not parse.
static Error explain(Error Syntax, StringRef Text, StringRef Name) {
  const StringRef Advice =
      StringSwitch<StringRef>(sys::path::extension(Name))
          .CasesLower({".gz", ".bz2", ".xz", ".zst", ".zip", ".tgz", ".tar"},
                      "the file is compressed or an archive; unpack it first")
          .CaseLower(".rs", "ptrfuzz does not compile Rust; give it the output "
                            "of `rustc --emit=llvm-ir`")
          .CasesLower({".m", ".mm", ".mi", ".mii", ".cu", ".cui", ".hip", ".cl",
                       ".clcpp", ".hlsl"},
                      "ptrfuzz compiles only C and C++; give it the output of "
                      "`clang -S -emit-llvm`")
          .CasesLower({".s", ".asm", ".mir"},
                      "this is machine code; give the IR that it was made from")
          .Default(Text.contains('\0')
                       ? "the file is binary, but no bitcode; if it is "
                         "compressed, unpack it first"
                       : "");
  if (!Advice.empty()) {
    consumeError(std::move(Syntax));
    return errorAt(Name, Advice);
  }
  if (Text.contains("\033["))
    return joinErrors(
        errorAt(Name,
                "the file has a terminal's colour codes; save it without them"),
        std::move(Syntax));
  if (dumpHeadings(Text))
    return joinErrors(errorAt(Name, DumpAdvice), std::move(Syntax));
  return Syntax;
}

Expected<std::unique_ptr<Module>>
parseProgram(const std::string &Bytes, StringRef Name, LLVMContext &Context) {
  StringRef Text = Bytes;
  if (hasUTF16ByteOrderMark({Bytes.data(), Bytes.size()}))
    return errorAt(Name, "the file is UTF-16; save it as UTF-8");
  Text.consume_front("\xef\xbb\xbf");
  if (Text.trim().empty())
    return errorAt(Name, "the file is empty");

  bool Binary =
      Text.size() >= 4 && isBitcode(Text.bytes_begin(), Text.bytes_end());
  // Dumps of several functions may parse, but without their attributes.
  if (!Binary && dumpHeadings(Text) > 1)
    return errorAt(Name, DumpAdvice);
  Expected<std::unique_ptr<Module>> M =
      Binary ? parseBitcodeFile({Text, Name}, Context,
                                ParserCallbacks(inferLayout))
             : parseText(Text, Name, Context);
  if (!M)
    return Binary ? errorAt(Name, "bad bitcode: " + toString(M.takeError()))
                  : explain(M.takeError(), Text, Name);
  if (Error E = verify(**M, Binary ? "" : Text, Name))
    return E;
  if (definedFunctions(**M).empty())
    return errorAt(Name, "the file defines no function");
  return M;
}

std::string printProgram(Module &M) {
  M.setModuleIdentifier("");
  if (!all_of(M.getSourceFileName(),
              [](char C) { return isLower(C) || C == '-'; }))
    M.setSourceFileName("");
  std::string Text;
  raw_string_ostream(Text) << M;
  return StringRef(Text).ltrim().str();
}

std::string contentName(StringRef Text) {
  return toHex(SHA1::hash(arrayRefFromStringRef(Text)), /*LowerCase=*/true);
}

} // namespace ptrfuzz
