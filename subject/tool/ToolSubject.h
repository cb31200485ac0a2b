// A subject that is another program, and takes many programs in one run.
//
// Whatever goes wrong with a bundle is narrowed by splitting it, so it costs
// only the programs at fault. But first the tool gets a trivial program. If it
// fails on that too, no program is to blame.

#ifndef PTRFUZZ_SUBJECT_TOOL_TOOLSUBJECT_H
#define PTRFUZZ_SUBJECT_TOOL_TOOLSUBJECT_H

#include "subject/Subject.h"

namespace ptrfuzz {

class ToolSubject : public Subject {
public:
  SubjectOptions options() const override { return Options; }
  Answer run(const llvm::Function &F) override {
    return std::move(runAll(&F)[0]);
  }
  std::vector<Answer>
  runAll(llvm::ArrayRef<const llvm::Function *> Programs) override {
    return runUntilHang(Programs, nullptr, nullptr);
  }
  /// Without \p OnOverdue, it goes on after a hang.
  std::vector<Answer>
  runUntilHang(llvm::ArrayRef<const llvm::Function *> Programs,
               llvm::function_ref<void()> OnOverdue, Subject *Twin) override;
  llvm::Error checkTool() override;

protected:
  /// Messages call it \p Title. A trivial program may take what \p Trivial
  /// allows. A bundle with more than \p Largest instructions takes no more.
  ToolSubject(SubjectOptions Options, std::string Title, Limits Trivial,
              size_t Largest)
      : Options(std::move(Options)), Title(std::move(Title)), Trivial(Trivial),
        Largest(Largest) {}

  /// Fills \p Out, or returns what went wrong with the bundle as a whole.
  virtual std::optional<Answer>
  tryBundle(llvm::ArrayRef<const llvm::Function *> Programs,
            llvm::MutableArrayRef<Answer> Out, Limits Allowed) = 0;

  static Answer unreadable(const llvm::Twine &Problem) {
    return Answer::trouble(Answer::Kind::Unreadable, Problem);
  }
  static Answer unreadable(llvm::Error E) {
    return unreadable(toString(std::move(E)));
  }
  static Answer unsupported(llvm::Error E) {
    return Answer::trouble(Answer::Kind::Unsupported, toString(std::move(E)));
  }

  const SubjectOptions Options;
  /// Whether the last batch was cut short by a hang or a breakdown.
  bool CutShort = false;

private:
  /// Returns whether to go on with other programs. A hang is waited out in full
  /// only for one program, and only if \p Patient.
  bool runBundle(llvm::ArrayRef<const llvm::Function *> Programs,
                 llvm::MutableArrayRef<Answer> Out,
                 llvm::function_ref<void()> OnOverdue, bool Patient);

  std::string Title;
  Limits Trivial;
  size_t Largest;
  /// Why it has failed on a trivial program. It is then run no more.
  std::string Breakdown;
};

/// A function with a loop, and nothing else. Some pipelines parse, and are
/// refused only when they meet a loop.
std::string trivialProgram(llvm::StringRef Name);

/// The answer of a tool that has crashed, passed a limit or been killed.
Answer deathOfTool(const Ending &End);

} // namespace ptrfuzz

#endif
