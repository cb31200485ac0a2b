#include "subject/Pipeline.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptrfuzz {

std::string PassStep::text() const {
  return Parameters.empty() ? Name : Name + "<" + join(Parameters, ";") + ">";
}

std::vector<PassStep> splitPipeline(StringRef Pipeline) {
  std::vector<PassStep> Steps;
  std::vector<std::string> Nest;
  while (!Pipeline.empty()) {
    // LLVM splits at these even between angle brackets.
    StringRef Word = Pipeline.substr(0, Pipeline.find_first_of(",()"));
    Pipeline = Pipeline.drop_front(Word.size());
    if (Pipeline.consume_front("(")) {
      Nest.push_back(Word.str());
      continue;
    }
    if (!Word.empty()) {
      auto [Name, Rest] = Word.split('<');
      Rest.consume_back(">");
      SmallVector<StringRef> Parameters;
      SplitString(Rest, Parameters, ";");
      Steps.push_back(
          {Nest, Name.str(), {Parameters.begin(), Parameters.end()}});
    }
    if (Pipeline.starts_with(")") && !Nest.empty())
      Nest.pop_back();
    Pipeline = Pipeline.substr(1);
  }
  return Steps;
}

std::string joinPipeline(ArrayRef<PassStep> Steps) {
  std::string Text;
  ArrayRef<std::string> Open;
  for (const PassStep &Step : Steps) {
    const size_t Shared =
        std::ranges::mismatch(Open, Step.Nest).in1 - Open.begin();
    Text.append(Open.size() - Shared, ')');
    if (!Text.empty())
      Text += ',';
    Open = Step.Nest;
    for (const std::string &Adaptor : Open.drop_front(Shared))
      Text += Adaptor + "(";
    Text += Step.text();
  }
  return Text.append(Open.size(), ')');
}

} // namespace ptrfuzz
