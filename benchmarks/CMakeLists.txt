file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(packmule_bench ${sources})
target_compile_definitions(packmule_bench PRIVATE SQLITE_ENABLE_SESSION SQLITE_ENABLE_PREUPDATE_HOOK)
target_link_libraries(packmule_bench PRIVATE test_support Boost::program_options PkgConfig::curl PkgConfig::zmq
                                             PkgConfig::zstd)
target_precompile_headers(packmule_bench PRIVATE ${common_headers})
add_dependencies(packmule_bench packmule)

if(PACKMULE_SANITIZE)
  return()  # Its agents are those that the tests run already.
endif()
add_dependencies(packmule_tests packmule_bench)
add_test(NAME benchmarks_end_with_equal_data COMMAND packmule_bench --scale 0.002 --rounds 1)
set_tests_properties(benchmarks_end_with_equal_data PROPERTIES TIMEOUT 600)
