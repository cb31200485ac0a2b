// The ways in which a pass's output can do what the original cannot: new UB,
// other calls, another result, or other memory. Memory is compared at one
// address that the solver picks.

#include "ir/semantics/Promises.h"
#include "oracle/smt/NewPromises.h"
#include "oracle/smt/Question.h"
#include "oracle/smt/encode/Encoder.h"

using namespace llvm;

namespace ptrfuzz::smt {

/// A volatile access does not show that ordinary memory is there.
static bool vouchesFor(const Touch &Old, const Touch &New) {
  return !Old.Inst->isVolatile() || New.Inst->isVolatile();
}

namespace {
class Comparison {
public:
  /// \p Old is the run of \p Original, or one that stands in for it.
  Comparison(Question &Q, const exec::Bytecode &Original, const Trace &Old)
      : Q(Q), W(Q.W), Old(Old), Original(Original), Before(Original.entry()) {}

  /// With \p Coarse, a read that breaks a promise is taken for UB.
  void run(const Trace &New, bool Coarse) {
    Q.Freezes = New.Freezes;
    Q.Goals.clear();
    for (Shows How :
         {Shows::Value, Shows::UB, Shows::Poison, Shows::Provenance})
      Q.Goals.push_back({W.T.truth(false), "", How});

    DenseSet<const Node *> RuledOut;
    for (Term Fact : llvm::concat<const Term>(Q.Facts, Q.SeldomFacts))
      RuledOut.insert((!Fact).node());
    auto Undefined = [&](Term Bad) {
      if (!RuledOut.contains(Bad.node()))
        add(Shows::UB, Bad);
      return !RuledOut.contains(Bad.node());
    };
    for_each(llvm::concat<const Term>(New.Undefined, New.Misaligned, New.Cuts),
             Undefined);
    W.Approximate |= !New.Cuts.empty();
    HasBadReads =
        Coarse && count_if(make_second_range(New.BadReads), Undefined);

    compareStores(New);
    compareLifetimes(New);
    compareReleases(New);
    compareCalls(New);
    compareVolatiles(New);
    add(Shows::Value, !eq(Old.Returns, New.Returns));
    for (auto [A, B] : zip(Old.Result, New.Result))
      compare(Old.Returns, A, B);
    compareMemory(Old.MemorySeen, Old.End, New.End, [&](const Place &At) {
      return !W.isIn(At, [&](const Source &S) {
        return S.What == Source::Kind::Alloca && !mayOutlive(S);
      });
    });
  }

  /// Only the result, and what the original has stored, read back whole. That
  /// is far easier than a byte at any address, and leaves differences out.
  void sample(const Trace &New) {
    Q.Goals = {{W.T.truth(false), "", Shows::Value}};
    auto Differ = [&](Term When, Term A, Term B) {
      add(Shows::Value, When && !eq(A, B));
    };
    for (auto [A, B] : zip(Old.Result, New.Result))
      Differ(Old.Returns && !A.Poison, A.Bits, B.Bits);
    for (const Touch &Store : Old.Accesses) {
      if (!Store.Write || !isa<StoreInst>(Store.Inst) ||
          !Store.Size.isConstant())
        continue;
      unsigned Bytes = Store.Size->value().getZExtValue();
      Contents X = Q.H.read(Old.End.Memory, Store.At, Bytes, nullptr);
      Contents Y = Q.H.read(New.End.Memory, Store.At, Bytes, nullptr);
      Differ(Old.MemorySeen && Store.Reached && isZero(X.Poison), X.Bits,
             Y.Bits);
    }
  }

  bool HasBadReads = false;
  /// Whether a path may stop at the end of an iteration.
  bool InInduction = false;

private:
  void add(Shows How, Term Broken) {
    Goal &G = Q.Goals[static_cast<size_t>(How)];
    G.Broken = G.Broken || Broken;
  }

  bool mayOutlive(const Source &S) const {
    const Term Origin = S.Pointer.From.Origin;
    return S.OnHeap &&
           (!Old.End
                 .get(W.T, State::Kind::Escaped, Origin->value().getZExtValue())
                 .isZero() ||
            any_of(Old.Result, [&](const Scalar &Part) {
              return Part.From.exists() &&
                     !eq(Part.From.Origin, Origin).isZero();
            }));
  }

  void compare(Term When, const Scalar &A, const Scalar &B) {
    When = When && !A.Poison;
    add(Shows::Poison, When && B.Poison);
    // What is only passed on from an unset local may be any value.
    When = When && W.unsetIsPoison();
    add(Shows::Value, When && !B.Poison && !eq(A.allBits(), B.allBits()));
    compare(When && !B.Poison, A.Bits, A.From, B.From);
  }

  /// A pointer from an integer may become one to any object, but not to none.
  void compare(Term When, Term Bits, const Provenance &A, const Provenance &B) {
    if (!A.exists())
      return;
    Term Emptied = W.isBasedOn(
        B, [](const Source &S) { return S.What == Source::Kind::Nothing; });
    add(Shows::Provenance,
        When && ite(W.isWild(A), Emptied && !isZero(Bits),
                    !(eq(A.Low, B.Low) && eq(A.High, B.High)) &&
                        !eq(A.Low, A.High) && !W.isWild(B)));
  }

  void compareMemory(Term When, const State &A, const State &B,
                     function_ref<Term(const Place &)> Visible) {
    if (A.Memory == B.Memory || When.isZero())
      return;
    Term Address = W.T.apply("probe", Exact, {}, UINT64_MAX);
    Place At{Address, Address, W.anyObject(0)};
    // Only the side that uses a constant has written its initializer.
    When = When && Visible(At) && !W.isIn(At, [&](const Source &S) {
      return S.Unread || (S.ReadOnly && !Original.Globals.contains(
                                            cast<GlobalObject>(S.Definition)));
    });
    Contents X = Q.H.read(A.Memory, At, 1, nullptr);
    Contents Y = Q.H.read(B.Memory, At, 1, nullptr);
    compare(When, Scalar{X.Bits, X.Poison}, Scalar{Y.Bits, Y.Poison});
    for (Type *Pointer : Q.H.StoredPointers) {
      unsigned Bytes = W.DL.getTypeStoreSize(Pointer);
      X = Q.H.read(A.Memory, At, Bytes, Pointer);
      Y = Q.H.read(B.Memory, At, Bytes, Pointer);
      compare(When && isZero(X.Poison) && !(X.Outside && Y.Outside), X.Bits,
              X.From, Y.From);
    }
  }

  /// An object from outside may be read-only, unless the original writes to it
  /// or a parameter says that it is not.
  void compareStores(const Trace &New) {
    for (const Touch &Store : New.Accesses) {
      if (!Store.Write || Store.Of != Stretch::Current)
        continue;
      const Provenance &Object = Store.At.From;
      Term Writable = W.isIn(Store.At, [](const Source &) { return true; });
      for (auto [A, Value] : zip(Before.args(), W.Arguments))
        if (A.hasAttribute(Attribute::Writable) || A.hasStructRetAttr())
          Writable = Writable || eq(Value[0].From.Low, Object.Low);
      for (const Touch &Other : Old.Accesses) {
        if (!Other.Write || !vouchesFor(Other, Store))
          continue;
        Term Reached =
            Other.Reached == Store.Reached ? W.T.truth(true) : Other.Reached;
        Term SameObject = eq(Other.At.From.Low, Object.Low);
        if (Term Wild = W.isWild(Object) || W.isWild(Other.At.From);
            !Wild.isZero())
          SameObject =
              ite(Wild, W.overlap(Store.At, Store.Size, Other.At, Other.Size),
                  SameObject);
        Writable = Writable || (Reached && SameObject);
      }
      add(Shows::UB, Store.Reached && !Writable);
    }
  }

  /// An ordered call might free an object from outside, unless the original
  /// uses it afterwards. In a run it frees nothing, so this only withholds a
  /// proof.
  void compareLifetimes(const Trace &New) {
    if (Before.doesNotFreeMemory())
      return;
    for (const CallEvent &Call : Old.Calls) {
      if (!CallRights(*Call.Inst).ordered() || Call.Of == Stretch::Ahead ||
          Call.Inst->hasFnAttr(Attribute::NoFree))
        continue;
      auto Follows = [&](const Touch &A) {
        return A.Reached &&
               ult(Call.Event, A.Before.get(W.T, State::Kind::Calls));
      };
      for (const Touch &Late : New.Accesses) {
        if (Late.Of != Stretch::Current)
          continue;
        Term Alive = W.isIn(Late.At, [&](const Source &S) {
          return !S.OnHeap ||
                 (Call.Writes.Held.empty() &&
                  all_of(Call.Writes.Through, [&](const Scalar &Given) {
                    return W.areApart(Given.From, S.Pointer.From);
                  }));
        });
        for (auto [A, Value] : zip(Before.args(), W.Arguments))
          if (A.getType()->isPointerTy() && (A.getDereferenceableBytes() ||
                                             A.getDereferenceableOrNullBytes()))
            Alive = Alive || eq(Value[0].From.Low, Late.At.From.Low);
        Term Risky = Follows(Late);
        for (const Touch &Use : Old.Accesses) {
          if (!vouchesFor(Use, Late))
            continue;
          Term Same = eq(Use.At.From.Low, Late.At.From.Low);
          Alive =
              Alive || (Follows(Use) == Risky ? Same : Follows(Use) && Same);
        }
        add(Shows::UB, Call.Reached && Risky && !Alive);
      }
    }
  }

  /// The output frees only what the original does, between the same calls.
  void compareReleases(const Trace &New) {
    for (const Release &B : New.Releases) {
      // A block that the original lacks is the output's own business.
      if (cast<Instruction>(W.Sources[B.Source].Definition)->getFunction() !=
          &Before)
        continue;
      Term Matched = W.T.truth(false);
      for (const Release &A : Old.Releases)
        if (A.Source == B.Source && calleeKey(A.Callee) == calleeKey(B.Callee))
          Matched = Matched || (A.Reached && eq(A.Calls, B.Calls));
      add(Shows::UB, B.Reached && !Matched);
    }
  }

  /// Whether \p Call may look at \p At. It may not if the original writes there
  /// in a way that a promise keeps from the call.
  Term isVisible(const CallEvent &Call, const Place &At) {
    Term Visible = W.reaches(Call.Reads, At);
    for (const Touch &Store : Old.Accesses)
      if (Store.Write)
        Visible =
            Visible && !(Store.Reached &&
                         !Encoder::mayUse(W, Before, Call.Reads, Store.At) &&
                         inRange(At.Address, Store.At.Address,
                                 Store.At.Address + Store.Size));
    for (const auto &[Slot, Is] : Call.Before.Slots)
      if (Slot.first == State::Kind::Dormant)
        Visible = Visible && !(Is && W.isIn(At, W.Sources[Slot.second]));
    return Visible;
  }

  /// A call without side effects may still have UB, so the original must make
  /// it too, with arguments that are no better defined.
  void requireInOriginal(const CallEvent &B) {
    if (B.Inst->hasFnAttr(Attribute::Speculatable))
      return;
    Term Made = W.T.truth(false);
    for (const CallEvent &A : Old.Calls) {
      if (calleeKey(A.Inst->getCalledFunction()) !=
              calleeKey(B.Inst->getCalledFunction()) ||
          promisesMore(*B.Inst, *A.Inst))
        continue;
      Term Same = eq(A.Event, B.Event);
      for (auto [Left, Right] : zip(A.Arguments, B.Arguments))
        for (auto [X, Y] : zip(Left, Right))
          Same = Same && implies(Y.Poison, X.Poison);
      Made = Made || (A.Reached == B.Reached ? Same : A.Reached && Same);
    }
    add(Shows::UB, B.Reached && !Made);
  }

  /// Whether metadata says that \p Call leaves alone a byte that \p Run writes.
  Term isKeptFrom(const CallEvent &Call, const Trace &Run, Term Address) {
    Term Kept = W.T.truth(false);
    for (const Touch &Store : Run.Accesses)
      if (Store.Write && (typesExclude(*Store.Inst, *Call.Inst) ||
                          !scopesExcluding(*Store.Inst, *Call.Inst).empty()))
        Kept =
            Kept || (Store.Reached && inRange(Address, Store.At.Address,
                                              Store.At.Address + Store.Size));
    return Kept;
  }

  /// A callee may read all that the original's metadata lets it.
  void compareExclusions(const CallEvent &B, const Trace &New) {
    const Term Address = W.T.apply("probe", Exact, {}, UINT64_MAX);
    Term Lost = B.Reached && isKeptFrom(B, New, Address);
    if (Lost.isZero() || B.Reads.empty())
      return;
    for (const CallEvent &A : Old.Calls)
      Lost = Lost && !(A.Reached && eq(A.Event, B.Event) &&
                       isKeptFrom(A, Old, Address));
    add(Shows::UB,
        Lost && W.reaches(B.Reads, {Address, Address, W.anyObject(0)}));
  }

  void compareCounts(State::Kind Counter, const Trace &New) {
    add(Shows::Value,
        (W.T.truth(!InInduction) || Old.Ends || New.Ends) &&
            !eq(Old.End.get(W.T, Counter), New.End.get(W.T, Counter)));
  }

  /// They keep their order, among themselves and with the ordered calls.
  void compareVolatiles(const Trace &New) {
    compareCounts(State::Kind::Volatiles, New);
    for (const auto &[OldIndex, OldValue] : Old.Volatiles)
      for (const auto &[NewIndex, NewValue] : New.Volatiles) {
        const Touch &A = Old.Accesses[OldIndex];
        const Touch &B = New.Accesses[NewIndex];
        auto Same = [&](State::Kind Counter) {
          return eq(A.Before.get(W.T, Counter), B.Before.get(W.T, Counter));
        };
        const Term Meet =
            A.Reached && B.Reached && Same(State::Kind::Volatiles);
        if (A.Write != B.Write ||
            getLoadStoreType(A.Inst) != getLoadStoreType(B.Inst)) {
          add(Shows::Value, Meet);
          continue;
        }
        add(Shows::Value, Meet && !(Same(State::Kind::Calls) &&
                                    eq(A.At.Address, B.At.Address)));
        for (auto [X, Y] : zip(OldValue, NewValue))
          compare(Meet, X, Y);
      }
  }

  void compareCalls(const Trace &New) {
    compareCounts(State::Kind::Calls, New);
    auto IsOrdered = [](const CallEvent &E) {
      return E.Of == Stretch::Current && CallRights(*E.Inst).ordered();
    };
    for (const CallEvent &B : New.Calls) {
      if (B.Of == Stretch::Current && !IsOrdered(B))
        requireInOriginal(B);
      compareExclusions(B, New);
    }
    for (const CallEvent &A : make_filter_range(Old.Calls, IsOrdered))
      for (const CallEvent &B : make_filter_range(New.Calls, IsOrdered)) {
        Term Meet = A.Reached && B.Reached && eq(A.Event, B.Event);
        if (Meet.isZero())
          continue;
        if (calleeKey(A.Inst->getCalledFunction()) !=
                calleeKey(B.Inst->getCalledFunction()) ||
            !llvm::equal(A.Inst->args(), B.Inst->args(),
                         [](const Use &X, const Use &Y) {
                           return X->getType() == Y->getType();
                         })) {
          add(Shows::Value, Meet);
          continue;
        }
        if (promisesMore(*B.Inst, *A.Inst))
          add(Shows::UB, Meet);
        for (auto [Left, Right] : zip(A.Arguments, B.Arguments))
          for (auto [X, Y] : zip(Left, Right))
            compare(Meet, X, Y);
        if (!A.Reads.empty())
          compareMemory(Meet, A.Before, B.Before,
                        [&](const Place &At) { return isVisible(A, At); });
      }
  }

  Question &Q;
  World &W;
  const Trace &Old;
  const exec::Bytecode &Original;
  const Function &Before;
};
} // namespace

Expected<std::unique_ptr<Question>>
askRefinement(const exec::Bytecode &Before, const LoopInfo &BeforeLoops,
              const exec::Bytecode &After, const LoopInfo &AfterLoops,
              const OracleOptions &Options, unsigned Unroll,
              const Witness *Pinned) {
  if (Error E = refuseNewPromises(Before, After))
    return E;
  auto Q = std::make_unique<Question>(ArrayRef({&Before, &After}), Options);
  std::vector<Term> Pins;
  for (const Argument &A : Before.entry().args())
    if (Pinned && A.getType()->isIntOrPtrTy()) {
      Term &Bits = Q->W.Arguments[A.getArgNo()][0].Bits;
      Term Fixed = Q->W.T.constant(
          Pinned->Arguments[A.getArgNo()][0].Bits.zextOrTrunc(Bits.width()));
      Pins.push_back(eq(std::exchange(Bits, Fixed), Fixed));
    }
  Expected<Trace> Old =
      Encoder::encode(Q->W, Q->H, Before, BeforeLoops, {.Unroll = Unroll});
  if (!Old)
    return Old.takeError();
  Q->Run = std::move(*Old);
  append_range(Q->Run.Facts, Pins);
  EncodeOptions Second{.Unroll = Unroll, .Original = &Q->Run};
  Expected<Trace> New = Encoder::encode(Q->W, Q->H, After, AfterLoops, Second);
  if (!New)
    return New.takeError();

  Q->assumeDefined();
  Comparison Both(*Q, Before, Q->Run);
  if (Pinned)
    Both.sample(*New);
  else
    Both.run(*New, /*Coarse=*/true);
  // The comparison may have met more objects.
  Q->assumeDefined();
  if (!Both.HasBadReads)
    return Q;
  Second.PoisonedReads = std::move(New->BadReads);
  Q->Sharpen = [&Q = *Q, &Before, &After, &AfterLoops, Second] {
    // Poison can lead to other addresses, through `freeze`.
    Q.W.Approximate = true;
    Expected<Trace> Again =
        Encoder::encode(Q.W, Q.H, After, AfterLoops, Second);
    if (Again)
      Comparison(Q, Before, Q.Run).run(*Again, /*Coarse=*/false);
    else
      consumeError(Again.takeError());
  };
  return Q;
}

void compareInStep(Question &Q, const exec::Bytecode &Before,
                   const Trace &New) {
  Q.assumeDefined();
  Comparison Both(Q, Before, Q.Run);
  Both.InInduction = true;
  Both.run(New, /*Coarse=*/true);
  // The comparison may have met more objects.
  Q.assumeDefined();
}

Expected<std::unique_ptr<Question>>
askDifference(const Side &Before, const Side &Reference, const Side &After,
              const OracleOptions &Options, unsigned Unroll) {
  auto Q = std::make_unique<Question>(
      ArrayRef({&Before.Code, &Reference.Code, &After.Code}), Options);
  if (Error E = Encoder::encode(Q->W, Q->H, Before.Code, Before.Loops,
                                {.Unroll = Unroll})
                    .moveInto(Q->Run))
    return E;
  SmallVector<Trace, 2> Outputs;
  for (const Side *Each : {&Reference, &After})
    if (Error E = Encoder::encode(Q->W, Q->H, Each->Code, Each->Loops,
                                  {.Unroll = Unroll, .Original = &Q->Run})
                      .moveInto(Outputs.emplace_back()))
      return E;
  append_range(Q->Run.Undefined, Outputs[0].Undefined);
  append_range(Q->Run.Cuts, Outputs[0].Cuts);
  Q->W.Approximate = true;
  Q->assumeDefined();
  Comparison(*Q, Before.Code, Outputs[0]).run(Outputs[1], /*Coarse=*/true);
  // The comparison may have met more objects.
  Q->assumeDefined();
  return Q;
}

} // namespace ptrfuzz::smt
