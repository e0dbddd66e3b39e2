# The commands that people type. CMakeLists.txt does the building.
BUILD ?= build
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
CTEST_FLAGS ?=
SEEDS ?= 1-5000 5001-10000 1000001-1000250 1000251-1000500 \
         500001-502500 502501-505000 1500001-1500100 1500101-1500200 \
         750001-755000 755001-760000 1750001-1750100 1750101-1750200
FUZZERS ?= message body ticket pgoutput
FUZZ_SECONDS ?= 600

configure = cmake -S . -B $(BUILD) --log-level=WARNING $(CMAKE_FLAGS)
compile = cmake --build $(BUILD) --parallel $(JOBS) --target
# Clang's tools use the standard library of the GCC that builds the program.
gcc_library = --gcc-install-dir=$(dir $(shell $(CXX) -print-libgcc-file-name))
MAKEFLAGS += --no-print-directory

.PHONY: all demo test soak fuzz bench format lint clean

all:
	@scripts/install-packages build
	@$(configure)
	@$(compile) packmule

demo:
	@scripts/install-packages build demo
	@$(MAKE) all
	@examples/demo.sh $(BUILD)/packmule

# A test spends a third of its time waiting, so one more runs than there are cores.
test:
	@scripts/install-packages build demo test
	@$(configure) -DPACKMULE_TESTS=ON
	@$(compile) packmule_tests
	cd $(BUILD) && ctest --parallel $$(($(JOBS) + 1)) --output-on-failure --no-tests=error $(CTEST_FLAGS)

# Each range of SEEDS gets a process of its own. docs/architecture.md says what each range draws.
soak:
	@scripts/install-packages build demo test
	@$(configure) -DPACKMULE_TESTS=ON
	@$(compile) packmule_tests
	printf '%s\n' $(SEEDS) | xargs -P $(JOBS) -I % env PACKMULE_SEEDS=% $(BUILD)/packmule_tests soak

# One after another. Each keeps its corpus for the next time, and leaves an input that it fails on beside that.
fuzz:
	@scripts/install-packages build fuzz
	@cmake -S . -B $(BUILD)/fuzzing --log-level=WARNING -DPACKMULE_FUZZ=ON \
	  -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_CXX_FLAGS=$(gcc_library)
	@cmake --build $(BUILD)/fuzzing --parallel $(JOBS) --target $(FUZZERS:%=fuzz_%)
	cd $(BUILD)/fuzzing && for name in $(FUZZERS); do \
	  mkdir -p corpus/$$name && \
	  ./fuzz_$$name corpus/$$name -artifact_prefix=$$name- -max_total_time=$(FUZZ_SECONDS) -timeout=20 \
	    -malloc_limit_mb=128 -verbosity=0 -print_funcs=0 -print_final_stats=1 || exit; \
	done

bench:
	@scripts/install-packages build demo test
	@$(configure) -DPACKMULE_TESTS=ON
	@$(compile) packmule_bench
	$(BUILD)/packmule_bench $(BENCH)

format:
	@scripts/install-packages lint
	git ls-files -z '*.cpp' '*.hpp' | xargs -0 clang-format-22 -i

# In the groups that are compiled together, but with no precompiled headers, which clang cannot read.
lint:
	@scripts/install-packages build test lint
	@cmake -S . -B $(BUILD)/lint --log-level=WARNING -DPACKMULE_TESTS=ON -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON
	git ls-files -z '*.cpp' '*.hpp' | xargs -0 clang-format-22 --dry-run --Werror
	run-clang-tidy-22 -quiet -j $(JOBS) -p $(BUILD)/lint -extra-arg=-w -extra-arg=$(gcc_library)

clean:
	rm -rf $(BUILD)
