#include "ir/semantics/Math.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Intrinsics.h"

#include <cmath>

using namespace llvm;

namespace ptrfuzz {

template <double (*Unary)(double)> static double ofFirst(double X, double) {
  return Unary(X);
}

static double timesPowerOfTwo(double X, double Exponent) {
  return std::ldexp(X, static_cast<int>(std::clamp(Exponent, -1e5, 1e5)));
}

MathFunction mathFunction(const Function &Callee) {
  static const StringMap<MathFunction> Functions = {
      {"acos", ofFirst<::acos>},
      {"acosh", ofFirst<::acosh>},
      {"asin", ofFirst<::asin>},
      {"asinh", ofFirst<::asinh>},
      {"atan", ofFirst<::atan>},
      {"atanh", ofFirst<::atanh>},
      {"cbrt", ofFirst<::cbrt>},
      {"cos", ofFirst<::cos>},
      {"cosh", ofFirst<::cosh>},
      {"erf", ofFirst<::erf>},
      {"exp", ofFirst<::exp>},
      {"exp2", ofFirst<::exp2>},
      {"expm1", ofFirst<::expm1>},
      {"log", ofFirst<::log>},
      {"log10", ofFirst<::log10>},
      {"log1p", ofFirst<::log1p>},
      {"log2", ofFirst<::log2>},
      {"logb", ofFirst<::logb>},
      {"sin", ofFirst<::sin>},
      {"sinh", ofFirst<::sinh>},
      {"sqrt", ofFirst<::sqrt>},
      {"tan", ofFirst<::tan>},
      {"tanh", ofFirst<::tanh>},
      {"tgamma", ofFirst<::tgamma>},
      {"exp10", ofFirst<::exp10>},
      {"atan2", ::atan2},
      {"fdim", ::fdim},
      {"fmod", ::fmod},
      {"hypot", ::hypot},
      {"pow", ::pow},
      {"remainder", ::remainder},
      {"powi", ::pow},
      {"ldexp", timesPowerOfTwo}};
  if (Callee.isIntrinsic())
    return Functions.lookup(
        Intrinsic::getBaseName(Callee.getIntrinsicID()).split('.').second);
  const StringRef Name = Callee.getName();
  if (Functions.contains(Name) || !(Name.ends_with("f") || Name.ends_with("l")))
    return Functions.lookup(Name);
  return Functions.lookup(Name.drop_back());
}

} // namespace ptrfuzz
