find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(ptrfuzz-unit-tests ${sources})
ptrfuzz_configure(ptrfuzz-unit-tests ptrfuzz-fuzz GTest::gmock GTest::gtest_main)
gtest_discover_tests(ptrfuzz-unit-tests DISCOVERY_MODE PRE_TEST
                     PROPERTIES TIMEOUT 300)

find_program(LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND ${LIT} -sv ${CMAKE_CURRENT_BINARY_DIR})
set_tests_properties(lit PROPERTIES RUN_SERIAL ON TIMEOUT 3600)

add_subdirectory(readers)
