# `cmake --install`, and the Debian package that `cpack` makes.

include(GNUInstallDirs)

# ptrfuzz looks for the target beside itself.
install(TARGETS ptrfuzz ptrfuzz-target)
install(PROGRAMS scripts/install-svf TYPE BIN RENAME ptrfuzz-install-svf)
set_target_properties(ptrfuzz ptrfuzz-target PROPERTIES
                      INSTALL_RPATH_USE_LINK_PATH ON)

# Installs what `ptrfuzz ARGN` prints.
function(ptrfuzz_install_output folder name)
  set(file ${PROJECT_BINARY_DIR}/share/${name})
  add_custom_command(OUTPUT ${file} COMMAND ptrfuzz ${ARGN} > ${file}
                     DEPENDS ptrfuzz VERBATIM)
  if(name MATCHES "\\.1$")
    add_custom_command(OUTPUT ${file}.gz COMMAND gzip -9nkf ${file}
                       DEPENDS ${file} VERBATIM)
    string(APPEND file .gz)
  endif()
  add_custom_target(ptrfuzz-share-${name} ALL DEPENDS ${file})
  install(FILES ${file} DESTINATION ${folder})
endfunction()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
set(data ${CMAKE_INSTALL_DATADIR})
ptrfuzz_install_output(${CMAKE_INSTALL_MANDIR}/man1 ptrfuzz.1 manual)
ptrfuzz_install_output(${data}/bash-completion/completions ptrfuzz
                       completion bash)
ptrfuzz_install_output(${data}/zsh/vendor-completions _ptrfuzz completion zsh)
ptrfuzz_install_output(${data}/fish/vendor_completions.d ptrfuzz.fish
                       completion fish)

# ptrfuzz has these two built in. The copies are for people and for libFuzzer.
install(DIRECTORY corpus DESTINATION ${data}/ptrfuzz)
install(FILES store/known-bugs.json DESTINATION ${data}/ptrfuzz)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC USE_SOURCE_PERMISSIONS)

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The ptrfuzz project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "fuzzer for LLVM's pointer analyses")
set(CPACK_PACKAGE_DESCRIPTION
    "ptrfuzz generates IR, records what an analysis claims or a pass rewrites,
and proves that with Z3 or finds an input that breaks it. It reduces and groups
what it finds, confirms it natively, and writes reports.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Triage and reports run the tools. dpkg-shlibdeps can miss the library behind
# the link in LLVM's own folder.
set(major ${LLVM_VERSION_MAJOR})
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libllvm${major}, llvm-${major}, clang-${major}, lld-${major}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "qemu-user, llvm-${major}-tools")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "csmith, libcsmith-dev, cvise, slurm-client")
include(CPack)
