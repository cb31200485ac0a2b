#!/bin/sh
# Makes a repository here in which `sh build` writes ./opt. Commit 4 goes from
# LLVM 19 to 22, and commits 2 and 6 do not build.
set -e
git init -q .
for n in 1 2 3 4 5 6 7 8; do
  case $n in
  1 | 3) run=opt-19 ;;
  2 | 6) run= ;;
  *) run=opt-22 ;;
  esac
  printf '#!/bin/sh\nexec %s "$@"\n' "$run" >opt.in
  echo 'grep -q opt- opt.in && install opt.in opt' >build
  git add opt.in build
  git -c user.name=test -c user.email=test@example.invalid \
    commit -q --allow-empty -m "commit $n"
  git tag "c$n"
done
