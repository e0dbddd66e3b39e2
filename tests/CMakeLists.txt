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

# Loaded into the program before the sanitizers are ready, so it is built without them.
set(shim ${CMAKE_CURRENT_SOURCE_DIR}/machine/shim.cpp)
add_library(machine_shim MODULE ${shim})
target_compile_options(machine_shim PRIVATE -fno-sanitize=all)
target_link_options(machine_shim PRIVATE -fno-sanitize=all)
set_source_files_properties(machine/faults.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
                            COMPILE_DEFINITIONS PACKMULE_SHIM="$<TARGET_FILE:machine_shim>")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${support} ${shim})
add_executable(packmule_tests ${sources})
target_link_libraries(packmule_tests PRIVATE test_support agent Catch2::Catch2WithMain)
target_compile_options(packmule_tests PRIVATE -O0)  # They spend their time in the product, and in being compiled.
target_precompile_headers(packmule_tests PRIVATE ${common_headers} catch.hpp)
# See simulator/commits.hpp.
target_link_options(packmule_tests PRIVATE LINKER:--wrap=mdb_txn_commit,--wrap=sqlite3_step,--wrap=PQexec)
add_dependencies(packmule_tests packmule machine_shim)
catch_discover_tests(packmule_tests PROPERTIES TIMEOUT 600)
