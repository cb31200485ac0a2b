// Prints a module in the spelling of an older release. Intrinsics get their old
// signatures in a copy of the module; what the linked LLVM cannot even hold is
// respelled in the text.

#include "subject/opt/Release.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ptrfuzz {

static Error lacks(unsigned Release, const Twine &What) {
  return createStringError("LLVM " + Twine(Release) + " has no " + What);
}

static unsigned firstReleaseOf(AtomicRMWInst::BinOp Operation) {
  switch (Operation) {
  case AtomicRMWInst::UIncWrap:
  case AtomicRMWInst::UDecWrap:
    return 16;
  case AtomicRMWInst::USubCond:
  case AtomicRMWInst::USubSat:
    return 20;
  case AtomicRMWInst::FMaximum:
  case AtomicRMWInst::FMinimum:
    return 21;
  default:
    return OldestRelease;
  }
}

static Error checkKnown(const Module &M, unsigned Release) {
  for (const StringRef Part : split(M.getDataLayoutStr(), '-'))
    if (Part.starts_with("pu") || Part.starts_with("pe") || Part.contains('('))
      return lacks(Release, "'" + Part + "' in a data layout");
  for (const Function &F : M)
    for (const Instruction &I : instructions(F)) {
      if (const auto *Update = dyn_cast<AtomicRMWInst>(&I);
          Update && Release < firstReleaseOf(Update->getOperation()))
        return lacks(Release, "atomicrmw " + AtomicRMWInst::getOperationName(
                                                 Update->getOperation()));
      if (isa<LoadInst, StoreInst>(I) && I.isAtomic() &&
          getLoadStoreType(&I)->isVectorTy())
        return lacks(Release, "atomic access to a vector");
    }
  return Error::success();
}

/// Gives each call of \p F one more operand, at \p Position.
static void addOperand(Function &F, unsigned Position, IntegerType *Type,
                       function_ref<int64_t(CallInst &)> ValueFor) {
  SmallVector<llvm::Type *> Types(F.getFunctionType()->params());
  Types.insert(Types.begin() + Position, Type);
  Function *Old = Function::Create(
      FunctionType::get(F.getReturnType(), Types, false), F.getLinkage());
  F.getParent()->getFunctionList().insert(F.getIterator(), Old);
  Old->takeName(&F);
  for (User *U : make_early_inc_range(F.users())) {
    auto &Call = cast<CallInst>(*U);
    SmallVector<Value *> Operands(Call.args());
    Operands.insert(Operands.begin() + Position,
                    ConstantInt::getSigned(Type, ValueFor(Call)));
    CallInst *New = CallInst::Create(Old, Operands, "", Call.getIterator());
    New->takeName(&Call);
    New->copyMetadata(Call);
    New->copyIRFlags(&Call);
    New->setTailCallKind(Call.getTailCallKind());
    Call.replaceAllUsesWith(New);
    Call.eraseFromParent();
  }
  F.eraseFromParent();
}

static int64_t sizeOfObject(CallInst &Lifetime) {
  if (const auto *Object = dyn_cast<AllocaInst>(Lifetime.getArgOperand(0)))
    if (auto Size = Object->getAllocationSize(Lifetime.getDataLayout());
        Size && Size->isFixed())
      return static_cast<int64_t>(Size->getFixedValue());
  return -1;
}

/// An intrinsic that \p Release lacks is to it a function that may do anything.
static void respellIntrinsic(Function &F, unsigned Release) {
  F.setAttributes({});
  auto AddAlignment = [&](unsigned Pointer) {
    addOperand(F, Pointer + 1, Type::getInt32Ty(F.getContext()),
               [&](CallInst &Call) {
                 return Call.getParamAlign(Pointer).valueOrOne().value();
               });
  };
  auto ExperimentalBefore = [&](unsigned Since) {
    if (Release < Since)
      F.setName("llvm.experimental." + F.getName().split('.').second.str());
  };
  switch (F.getIntrinsicID()) {
  case Intrinsic::masked_load:
  case Intrinsic::masked_gather:
    return AddAlignment(0);
  case Intrinsic::masked_store:
  case Intrinsic::masked_scatter:
    return AddAlignment(1);
  case Intrinsic::lifetime_start:
  case Intrinsic::lifetime_end:
    return addOperand(F, 0, Type::getInt64Ty(F.getContext()), sizeOfObject);
  case Intrinsic::stepvector:
    return ExperimentalBefore(20);
  case Intrinsic::vector_reverse:
  case Intrinsic::vector_interleave2:
  case Intrinsic::vector_deinterleave2:
    return ExperimentalBefore(19);
  case Intrinsic::stacksave:
  case Intrinsic::stackrestore:
    if (Release < 18 && F.getName().ends_with(".p0"))
      F.setName(F.getName().rsplit('.').first.str());
    return;
  default:
    return;
  }
}

/// The attributes that stood for `memory(Effects)`, which has one kind of
/// access for all its locations.
static std::string oldMemoryAttributes(StringRef Effects) {
  if (Effects == "none")
    return "readnone";
  std::string Text;
  if (Effects.contains("inaccessiblemem"))
    Text = Effects.contains("argmem") ? "inaccessiblemem_or_argmemonly"
                                      : "inaccessiblememonly";
  else if (Effects.contains("argmem"))
    Text = "argmemonly";
  if (!Effects.contains("readwrite"))
    Text += Effects.contains("read") ? " readonly" : " writeonly";
  return Text;
}

/// A string, a comment, a word with its sigil, or else one character.
static StringRef firstToken(StringRef Text) {
  if (Text.front() == '"')
    return Text.take_front(Text.find('"', 1) + 1);
  if (Text.front() == ';')
    return Text.take_front(Text.find('\n'));
  const StringRef Word = Text.take_while(
      [](char C) { return isAlnum(C) || StringRef("%@!$#._-").contains(C); });
  return Word.empty() ? Text.take_front() : Word;
}

static Expected<std::string> respell(StringRef Text, unsigned Release) {
  std::string Result;
  // The length of the last vector type, at each depth of parentheses.
  SmallVector<unsigned> Lanes = {0};
  auto TakeOperands = [&] {
    const StringRef Operands = Text.take_front(Text.find(')'));
    Text = Text.drop_front(Operands.size() + 1);
    return Operands;
  };
  while (!Text.empty()) {
    const StringRef Token = firstToken(Text);
    Text = Text.drop_front(Token.size());
    if (Release < 21 && Token == "captures" && Text.consume_front("(none)")) {
      Result += "nocapture";
    } else if (Release < 16 && Token == "memory" && Text.consume_front("(")) {
      Result += oldMemoryAttributes(TakeOperands());
    } else if (Release < 18 && Token == "splat" && Text.consume_front(" (")) {
      if (!Lanes.back())
        return lacks(Release, "splat constant of a scalable vector");
      const SmallVector<StringRef> Elements(Lanes.back(), TakeOperands());
      Result += "<" + join(Elements, ", ") + ">";
    } else {
      Result += Token;
      if (Token == "(")
        Lanes.push_back(0);
      else if (Token == ")")
        Lanes.pop_back();
      else if (Token == "<" && Text.starts_with("vscale"))
        Lanes.back() = 0;
      else if (Token == "<")
        Text.take_while(isDigit).getAsInteger(10, Lanes.back());
    }
  }
  return Result;
}

Expected<std::string> printFor(const Module &M, unsigned Release) {
  std::string Text;
  if (Release >= 22) {
    raw_string_ostream(Text) << M;
    return Text;
  }
  if (Error E = checkKnown(M, Release))
    return E;
  const std::unique_ptr<Module> Copy = CloneModule(M);
  for (Function &F : make_early_inc_range(*Copy))
    if (F.isIntrinsic())
      respellIntrinsic(F, Release);
  raw_string_ostream(Text) << *Copy;
  return respell(Text, Release);
}

} // namespace ptrfuzz
