set(fuzzers message body ticket pgoutput)
list(TRANSFORM fuzzers APPEND .cpp OUTPUT_VARIABLE sources)

if(NOT PACKMULE_FUZZ)
  # Only so that the linters know how they are compiled.
  add_library(fuzzers OBJECT EXCLUDE_FROM_ALL driver.cpp ${sources})
  target_link_libraries(fuzzers PRIVATE model PkgConfig::postgres PkgConfig::zstd)
  set_target_properties(fuzzers PROPERTIES UNITY_BUILD OFF)
  return()
endif()

# Of the folders that take long to build, only the parsers and what they call.
set(parsers
    delivery/*.cpp databases/postgres/connection.cpp databases/postgres/notes.cpp databases/postgres/pgoutput.cpp
    databases/postgres/values.cpp databases/sql.cpp transports/carrier_url.cpp transports/curl/url.cpp
    tests/support/scratch.cpp)
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB parsers CONFIGURE_DEPENDS ${parsers})
add_library(parsers STATIC ${parsers} driver.cpp)
target_link_libraries(parsers PUBLIC messages store PkgConfig::curl PkgConfig::postgres PkgConfig::zstd)
target_precompile_headers(parsers PRIVATE ${common_headers})

foreach(name ${fuzzers})
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE parsers)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()
