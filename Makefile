# Settings come from the command line, the environment, or config.mk or the file that CONFIG names;
# `make info` shows the outcome.
CONFIG ?= $(wildcard config.mk)
include $(CONFIG)

VERSION := 0.3.0
BUILD   ?= build
PREFIX  ?= /usr/local
CFLAGS  ?= -O3 -g
MPIFC   ?= mpifort
ifeq ($(origin CC),default)
CC := mpicc
endif

# `make setup demo` must look for the stack after setup has installed it, so the other goals get a fresh make.
ifneq ($(filter setup,$(MAKECMDGOALS)),)
LATER := $(filter-out setup,$(MAKECMDGOALS))
.PHONY: setup $(LATER)
setup:
	scripts/setup
	$(if $(LATER),$(MAKE) --no-print-directory $(LATER))
$(LATER): setup
	@:
else

HASH := \#
from_mpi_h = $(shell echo '$(HASH)include <mpi.h>' | $(CC) $(CPPFLAGS) -x c -dM -E /dev/stdin 2>/dev/null | grep -c 'define $(1) ')
# The first of the named libraries, as a -l flag: in the folders of LDFLAGS and of the MPI compiler, in their order, and
# then in the system's. The compiler's own search pays no heed to -L.
LIBRARY_FOLDERS := $(patsubst -L%,%,$(filter -L%,$(LDFLAGS) $(shell $(CC) -show 2>/dev/null)))
in_folder = $(foreach name,$(1),$(if $(wildcard $(2)/lib$(name).so $(2)/lib$(name).a),-l$(name)))
first_library = $(firstword $(foreach folder,$(LIBRARY_FOLDERS),$(call in_folder,$(1),$(folder))) $(foreach name,$(1),$(if $(filter /%,$(shell \
    $(CC) $(LDFLAGS) -print-file-name=lib$(name).so 2>/dev/null)),-l$(name))) -l$(lastword $(1)))
package = $(shell $(if $(PKG_CONFIG_LIBDIR),PKG_CONFIG_LIBDIR='$(PKG_CONFIG_LIBDIR)') pkg-config $(1) 2>/dev/null)

MPI_FAMILY     ?= $(if $(filter 1,$(call from_mpi_h,OPEN_MPI)),openmpi,mpich)
BLAS_LIBS      ?= $(call first_library,openblas)
SCALAPACK_LIBS ?= $(call first_library,scalapack-$(MPI_FAMILY) scalapack)
TOOL_CFLAGS    ?= $(call package,--cflags jansson hwloc)
TOOL_LIBS      ?= $(or $(call package,--libs jansson hwloc),-ljansson -lhwloc)
CMOCKA_LIBS    ?= $(or $(call package,--libs cmocka),-lcmocka)
# Debian's ELPA belongs to Open MPI. Set ELPA_LIBS to nothing to build without it.
ELPA_PACKAGE   := $(firstword $(foreach name,elpa elpa_openmp,$(if $(call package,--libs $(name)),$(name))))
ELPA_FOUND     := $(if $(ELPA_PACKAGE),$(call package,--libs $(ELPA_PACKAGE)))
ELPA_LIBS      ?= $(if $(filter-out $(SCALAPACK_LIBS),$(filter -lscalapack-%,$(ELPA_FOUND))),,$(filter -L% -lelpa%,$(ELPA_FOUND)))
ELPA_CFLAGS    ?= $(patsubst -I%,-isystem%,$(call package,--cflags $(ELPA_PACKAGE)))
# Expand each search once.
$(foreach name,MPI_FAMILY BLAS_LIBS SCALAPACK_LIBS TOOL_CFLAGS TOOL_LIBS ELPA_LIBS,$(eval $(name) := $$($(name))))

# An older compiler would stop at some line of C23, and not say why.
ifeq ($(filter clean dist format info,$(MAKECMDGOALS))$(shell echo 'OLD __GNUC__ __clang_major__' | $(CC) -x c -E -P /dev/stdin 2>/dev/null | \
    awk '/^OLD/ && ($$3 + 0 ? $$3 < 22 : $$2 < 16) { print "old" }'),old)
$(error miniscf needs GCC 16 or Clang 22, and $(CC) calls an older compiler: see docs/install.md)
endif

# The symbol version under which programs call mmap.
LIBC_BASE := $(shell readelf -W --dyn-syms "$$($(CC) -print-file-name=libc.so.6)" 2>/dev/null | sed -n 's/.* mmap@@//p')
VERSIONS := $(BUILD)/versions.map

# No fused multiply-add in our own loops: results must not depend on the compiler's target.
ALL_CFLAGS := -std=c23 -D_GNU_SOURCE -I. -I$(BUILD) --embed-dir=$(BUILD) -Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off \
    -fno-math-errno -pthread -DLIBC_BASE_VERSION=\"$(LIBC_BASE)\" $(if $(ELPA_LIBS),-DMINISCF_ELPA $(ELPA_CFLAGS)) $(TOOL_CFLAGS) $(CPPFLAGS) $(CFLAGS)
NUMERIC_LIBS := $(ELPA_LIBS) $(SCALAPACK_LIBS) $(BLAS_LIBS)
# The program defines its own wrapper of every routine, so the linker would take the libraries for unused.
ALL_LIBS := -Wl,--version-script=$(VERSIONS),--no-as-needed $(NUMERIC_LIBS) $(TOOL_LIBS) -ldl -lm $(LDLIBS)

GENERATOR := $(BUILD)/diag/calls/table/generate
TABLE := $(patsubst %,diag/calls/table/%.c,library mpi seen)
SOURCES := $(filter-out app/bundle/repro/helpers/% app/preload/% %/generate.c $(if $(ELPA_LIBS),,kernels/solvers/elpa.c),\
    $(sort $(shell find app kernels diag -name '*.c'))) app/preload/config.c
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/wrappers.o
LIBRARY_OBJECTS := $(filter-out $(BUILD)/app/main.o,$(OBJECTS))
WATCH_SOURCES := $(wildcard app/preload/*.c) $(patsubst %,kernels/checks/%.c,eigenpairs factor triangular tridiagonal vector) \
    diag/base/pairs.c diag/base/text.c diag/calls/call_values.c diag/calls/routine.c diag/calls/stream.c $(TABLE) \
    $(wildcard kernels/replay/proof*.c) kernels/replay/operand.c kernels/replay/recipes.c \
    $(patsubst %,diag/stack/%.c,environment files libraries node transport) \
    $(filter-out %/fingerprint.c,$(wildcard diag/probe/*.c))
WATCH_OBJECTS := $(WATCH_SOURCES:%.c=$(BUILD)/watch/%.o) $(BUILD)/wrappers.o
WATCH_LIBRARY := $(BUILD)/libminiscf-watch.so
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
TEST_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))
TEST_HOSTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/hosts/*.c))
FAULTS := $(patsubst %.c,$(BUILD)/%.so,$(wildcard tests/faults/*.c tests/corrupt/*.c tests/leak/*.c tests/trace/*.c))

.PHONY: all demo test test-long test-programs check-data check-siesta check-programs check-leaks check-cases check-planted check-upgrade soak bench lint format install dist info clean FORCE
all: $(BUILD)/miniscf $(WATCH_LIBRARY)

# -rdynamic gives backtraces their names.
$(BUILD)/miniscf: $(OBJECTS) | $(VERSIONS)
	@echo "  LD $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -pthread -rdynamic -o $@ $(OBJECTS) $(ALL_LIBS)
	@ldd $@ 2>/dev/null | awk '$$1 ~ /^lib(mpi|mpich|mpi_cray)[.]so/ { count++; files = files " " $$3 } END { if (count > 1) \
	    print "warning: miniscf loads two MPI libraries, and will not run:" files "\nSet SCALAPACK_LIBS to the ScaLAPACK of this MPI." }' >&2

$(BUILD)/%.o: %.c $(BUILD)/flags | $(BUILD)/build_info.h
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

# malloc is called before a sanitizer has started.
$(BUILD)/diag/probe/allocator.o: private ALL_CFLAGS += -fno-sanitize=all
$(VERSIONS): $(BUILD)/flags
	@echo '$(LIBC_BASE) {};' >$@

# What `watch` preloads. It exports only its wrappers, and needs no library but the C library.
$(WATCH_LIBRARY): $(WATCH_OBJECTS) | $(VERSIONS)
	@echo "  LD $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -pthread -shared -Wl,--version-script=$(VERSIONS),--as-needed -o $@ $^ -ldl -lm

$(BUILD)/watch/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "  CC $< (for watch)"
	@$(CC) $(ALL_CFLAGS) -fPIC -fvisibility=hidden -MMD -MP -c -o $@ $<

# A wrapper for each function of this mpi.h but the tools interface, and for each routine of the table.
$(GENERATOR): $(GENERATOR).o $(TABLE:%.c=$(BUILD)/%.o) $(BUILD)/diag/base/text.o
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lm
$(BUILD)/wrappers.c: $(GENERATOR) $(BUILD)/flags
	@echo '$(HASH)include <mpi.h>' | $(CC) $(CPPFLAGS) -x c -E /dev/stdin | grep -oE '\bPMPI_[A-Z][a-z][A-Za-z0-9_]* *\(' | \
	    sed 's/^P//; s/ *(//' | sort -u | $(GENERATOR) >$@.new && mv $@.new $@
$(BUILD)/wrappers.o: $(BUILD)/wrappers.c diag/probe/wrapper.h
	@echo "  CC $<"
	@$(CC) -std=c23 -I. -O1 -foptimize-sibling-calls -fPIC -c -o $@ $<

# These two are rewritten only when their text changes, so that new settings rebuild and nothing else does.
shell_word = '$(subst ','\'',$(1))'
c_string = "$(subst ",\",$(subst \,\\,$(strip $(1))))"
update = mkdir -p $(@D) && printf '%s\n' $(1) >$@.new && if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
define_as = $(call shell_word,$(HASH)define $(1) $(call c_string,$(2)))
$(BUILD)/flags: FORCE
	@$(call update,$(call shell_word,$(CC) $(ALL_CFLAGS) $(LDFLAGS) $(ALL_LIBS)))
$(BUILD)/build_info.h: FORCE
	@$(call update,$(call define_as,BUILD_VERSION,$(VERSION)) \
	    $(call define_as,BUILD_COMMIT,$(shell test -e .git && git describe --always --dirty 2>/dev/null)) \
	    $(call define_as,BUILD_CC,$(CC)) $(call define_as,BUILD_CFLAGS,$(CFLAGS)) \
	    $(call define_as,BUILD_INPUTS,$(abspath inputs)) $(call define_as,BUILD_LIBS,$(LDFLAGS) $(NUMERIC_LIBS)))

# The words that a bundle takes for public: a list, the settings that it offers, and those of the program's own messages.
$(BUILD)/technical_words.txt: app/bundle/public_words.txt $(wildcard inputs/settings/*)
	@mkdir -p $(@D) && grep -hv '^$(HASH)' $^ >$@
$(BUILD)/own_words.txt: $(shell find app kernels diag -name '*.[ch]')
	@mkdir -p $(@D) && grep -ohE '"([^"\]|\\.)*"|FIELD\([a-z_]*' $^ | sed 's/\\./ /g' | tr -cs A-Za-z0-9 '\n' | sort -u >$@
$(BUILD)/app/bundle/vocabulary.o: $(BUILD)/technical_words.txt $(BUILD)/own_words.txt

$(UNIT_TESTS) $(TEST_TOOLS): %: %.o $(LIBRARY_OBJECTS) | $(VERSIONS)
	@$(CC) $(CFLAGS) $(LDFLAGS) -pthread -rdynamic -o $@ $^ $(ALL_LIBS) $(CMOCKA_LIBS)

# Programs for watch to watch. They link nothing of miniscf's, and `plain` no ScaLAPACK.
$(TEST_HOSTS): %: %.o
	@$(CC) $(CFLAGS) $(LDFLAGS) -pthread -rdynamic -o $@ $< $(if $(filter %/plain,$@),$(BLAS_LIBS),$(NUMERIC_LIBS)) -ldl -lm

$(BUILD)/tests/%.so: tests/%.c $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(CC) $(ALL_CFLAGS) $(LDFLAGS) -MMD -MP -fPIC -shared -o $@ $< -ldl

export MINISCF_BUILD := $(abspath $(BUILD))
export MPIRUN
export MINISCF_CC := $(CC) $(CPPFLAGS)
export MINISCF_FC := $(MPIFC)
export MINISCF_LIBS := $(LDFLAGS) $(if $(ELPA_LIBS),$(ELPA_CFLAGS)) $(NUMERIC_LIBS)

demo: all
	scripts/demo

# What is pasted into reproducers must build as C11.
HELPERS := $(BUILD)/app/bundle/repro/helpers/all.o
$(HELPERS): private ALL_CFLAGS += -std=c11

test-programs: all $(HELPERS) $(UNIT_TESTS) $(TEST_TOOLS) $(TEST_HOSTS) $(FAULTS)

test: test-programs
	@tests/run $(UNIT_TESTS)

test-long: test-programs
	@TAGS=long tests/run

check-data: all
	@tests/check-data $(call shell_word,$(DATA))

check-siesta: test-programs
	@tests/check-siesta $(call shell_word,$(DATA))

check-programs: test-programs
	@tests/check-programs $(call shell_word,$(DATA)) $(call shell_word,$(ONLY))

check-leaks: test-programs
	@tests/check-leaks $(call shell_word,$(DATA)) $(call shell_word,$(ONLY))

check-cases: test-programs
	@tests/check-cases $(call shell_word,$(DATA)) $(call shell_word,$(ONLY))

check-planted: test-programs
	@tests/check-planted

check-upgrade: test-programs
	@tests/check-upgrade

soak: all
	@tests/soak

bench: test-programs
	@scripts/bench/run $(ONLY)

C_FILES = $(shell find app kernels diag tests -name '*.[ch]')
SCRIPTS = .ci/run $(shell grep -rlE '^$(HASH)(!.*(sh|bats)| shellcheck shell=)' app scripts tests)
lint: $(BUILD)/build_info.h $(BUILD)/technical_words.txt $(BUILD)/own_words.txt
	clang-format-22 --dry-run --Werror $(C_FILES)
	shellcheck -x $(SCRIPTS)
	@! grep -nE '^ +(! |(exits|says|holds|true_of|died|refuses|every_outcome) .*&& (exits|says|holds|\[\[|\(\())' tests/e2e/*.bats || \
	    ! echo 'bats ignores a failure behind ! or to the left of &&: give each assertion a line of its own'
	printf '%s\n' $(filter %.c,$(C_FILES)) | xargs -P "$$(nproc)" -I{} clang-tidy-22 --quiet {} -- \
	    $(ALL_CFLAGS) $(patsubst -I%,-isystem%,$(filter -I%,$(shell $(CC) -show)))

format:
	@clang-format-22 -i $(C_FILES)

SHARE = $(DESTDIR)$(PREFIX)/share
install: all
	install -D -m 755 $(BUILD)/miniscf "$(DESTDIR)$(PREFIX)/bin/miniscf"
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/lib/miniscf" $(WATCH_LIBRARY)
	install -D -m 644 docs/miniscf.1 "$(SHARE)/man/man1/miniscf.1"
	install -D -m 644 scripts/completion.bash "$(SHARE)/bash-completion/completions/miniscf"
	install -D -m 755 -t "$(SHARE)/miniscf/scripts" scripts/nightly scripts/slurm.sbatch scripts/pbs.qsub
	install -D -m 644 -t "$(SHARE)/miniscf/inputs" inputs/*.*
	for folder in geometries faults settings; do install -D -m 644 -t "$(SHARE)/miniscf/inputs/$$folder" inputs/$$folder/*; done
	install -D -m 644 -t "$(SHARE)/miniscf/docs" docs/*.md
	install -D -m 644 -t "$(SHARE)/miniscf" README.md

dist:
	@mkdir -p $(BUILD)
	tar --owner=0 --group=0 --numeric-owner --sort=name --transform 's,^,miniscf-$(VERSION)/,' \
	    -czf $(BUILD)/miniscf-$(VERSION).tar.gz Makefile README.md .ci .clang-format .clang-tidy app diag docs inputs kernels scripts tests

info:
	@printf '%-15s %s\n' $(foreach name,BUILD CC MPI_FAMILY CFLAGS LDFLAGS SCALAPACK_LIBS BLAS_LIBS ELPA_LIBS TOOL_LIBS,\
	    $(name) $(call shell_word,$($(name))))

clean:
	rm -f $(addprefix $(BUILD)/,technical_words.txt own_words.txt wrappers.c wrappers.o versions.map) $(BUILD)/miniscf $(WATCH_LIBRARY) $(BUILD)/flags $(BUILD)/build_info.h
	rm -rf $(addprefix $(BUILD)/,app kernels diag tests watch)

-include $(GENERATOR).d $(HELPERS:.o=.d) $(OBJECTS:.o=.d) $(WATCH_OBJECTS:.o=.d) $(UNIT_TESTS:=.d) $(TEST_TOOLS:=.d) $(TEST_HOSTS:=.d) $(FAULTS:.so=.d)
endif
