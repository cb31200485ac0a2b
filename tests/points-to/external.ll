; RUN: rm -rf %t && mkdir %t && cd %t
; DEFINE: %{example} = %S/../../docs/external/copies.py

; The example is right, here and in a campaign.
; RUN: ptrfuzz check --external %{example} %s | FileCheck %s --check-prefix=RIGHT
; RIGHT:      @picks: external: tested
; RIGHT-NEXT: @plain: external:
; RUN: echo 'define void @f() { ret void }' > plain.ll
; RUN: ptrfuzz fuzz --external 'python3 %{example}' --runs 100 --seed 1 --jobs 1 | FileCheck %s --check-prefix=CAMPAIGN
; CAMPAIGN: PASSED
; CAMPAIGN: external: acted on {{[1-9][0-9]}} of 100 programs

; A wrong set is found, reduced and confirmed.
; RUN: exits 1 ptrfuzz triage --external 'wrong-analysis empty' %s --work wrong | FileCheck %s --check-prefix=WRONG
; WRONG: bug: external: points-to: fork
; WRONG: confirmed natively
; RUN: exits 1 ptrfuzz report --work wrong
; RUN: grep 'call void @MAYALIAS' wrong/report/external-*/trace.md

; An answer that is wrong only beside other programs makes no finding.
; RUN: ptrfuzz check --external 'wrong-analysis in-company' %s | not grep unsound

; A failure costs only the programs at fault.
; RUN: exits 1 ptrfuzz check --external 'wrong-analysis crashes' %s plain.ll | FileCheck %s --check-prefix=CRASH
; CRASH: @picks: external: crash (the subject died of SIGSEGV
; CRASH: plain.ll: @f: external: no-claim
; RUN: sed '/^define void @plain/,$d' %s > one.ll
; RUN: exits 1 ptrfuzz check --external 'wrong-analysis hangs' --timeout 1s one.ll | grep 'crash.*more than 1 s'
; RUN: ptrfuzz check --external 'wrong-analysis stops' one.ll | grep 'unsupported.*does not end with .done.'
; RUN: ptrfuzz check --external 'wrong-analysis babbles' one.ll | grep 'unsupported.*names .nobody.'

; A tool that always fails is broken, and no program is to blame.
; RUN: exits 2 ptrfuzz check --external 'wrong-analysis always' %s 2>&1 | grep 'fails even on a trivial program'
; RUN: exits 2 ptrfuzz fuzz --external 'wrong-analysis always' --runs 10 --work broken 2>&1 | grep 'fails even on a trivial program'
; RUN: exits 2 ptrfuzz check --external 'no-such-program x' %s 2>&1 | grep 'does not start with a program'

@a = global i32 0
@b = global i32 0

define void @picks(i1 %c) {
  %p = select i1 %c, ptr @a, ptr @b
  store i32 1, ptr %p
  ret void
}

define void @plain() {
  store i32 2, ptr @a
  ret void
}
