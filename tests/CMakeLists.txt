find_package(Catch2 REQUIRED)
include(Catch)

# What the benchmarks share with the tests. It knows nothing of Catch2.
file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
target_compile_definitions(test_support PUBLIC PACKMULE_PROGRAM="$<TARGET_FILE:packmule>"
                                               PACKMULE_SOURCE="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC transports PkgConfig::sqlite PkgConfig::postgres
                                          nlohmann_json::nlohmann_json Threads::Threads)

target_compile_options(test_support PRIVATE -O1)
target_precompile_headers(test_support PRIVATE ${common_headers})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${support})
add_executable(packmule_tests ${sources})
target_link_libraries(packmule_tests PRIVATE test_support agent Catch2::Catch2WithMain)
target_compile_options(packmule_tests PRIVATE -O0)  # They spend their time in the product, and in being compiled.
target_precompile_headers(packmule_tests PRIVATE ${common_headers} catch.hpp)
# See simulator/commits.hpp.
target_link_options(packmule_tests PRIVATE LINKER:--wrap=mdb_txn_commit,--wrap=sqlite3_step,--wrap=PQexec)
add_dependencies(packmule_tests packmule)
catch_discover_tests(packmule_tests PROPERTIES TIMEOUT 600)
