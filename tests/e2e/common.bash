# shellcheck shell=bash
# shellcheck disable=SC2154 # bats sets status and output
# shellcheck source=scripts/local-mpi.sh
source "$BATS_TEST_DIRNAME/../../scripts/local-mpi.sh"
export GEOMETRIES=$ROOT/inputs/geometries INPUTS=$ROOT/inputs HOSTS=$MINISCF_BUILD/tests/hosts

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    unset OPENBLAS_CORETYPE OPENBLAS_NUM_THREADS OMP_NUM_THREADS
    # After any status but 0, Open MPI waits two seconds for ranks that have long gone. Tests of deaths need that.
    [[ ! $OPEN_MPI || $BATS_TEST_FILENAME == */death.bats ]] || export OMPI_MCA_odls_base_sigkill_timeout=0
}

# Skips the test where more ranks than cores would make a spinning MPI library crawl.
needs_ranks() {
    [[ $OPEN_MPI ]] || (($1 <= $(nproc))) || skip "this MPI library spins on $1 ranks"
}

# The libraries to preload: the faults of tests/faults if PLANT is set, else PRELOAD.
preloads() {
    if [[ ${PLANT:-} ]]; then printf '%s:' "$MINISCF_BUILD"/tests/faults/*.so; else echo "${PRELOAD:-}"; fi
}

# on_ranks RANKS COMMAND WORD...: a miniscf command under the launcher, into the fresh record "out" or RECORD.
on_ranks() {
    local preload
    needs_ranks "$1"
    preload=$(preloads)
    rm -rf out
    run timeout -k 5 100 "$MPIRUN" -np "$1" ${preload:+env "LD_PRELOAD=$preload"} "$MINISCF" "$2" -o "${RECORD:-out}" "${@:3}" </dev/null
}

launch() {
    on_ranks "$1" run "${@:2}"
}

watch() {
    on_ranks "$1" watch "${@:2}"
}

# true_of FILTER [JQ_ARGUMENT ...]: the filter gives something, and all of it is true. A missing field is an error.
true_of() {
    [[ $("$ROOT/tests/tools/strict-jq" "def phase(\$n): .phases[] | select(.name == \$n);
           def found(\$id): .findings[] | select(.id == \$id);
           def lacks(\$id): [found(\$id)] == [];
           def near(\$x; \$within): (. - \$x | fabs) <= \$within;
           [$1] | length > 0 and all" "${@:2}" 2>&1 | sort -u | tee verdicts) == true ]] && return
    echo "not true: $1"
    cat verdicts
    return 1
}

# holds FILTER [RECORD]: the filter is true of the record's JSON report.
holds() {
    "$MINISCF" report "${2:-out}" --format json >report.json || [[ -s report.json ]] || return
    true_of "$1" report.json && return
    jq -c '{status, result, findings}' report.json | cut -c -3000
    return 1
}

exits() {
    ((status == $1)) || ! echo "exit status $status, expected $1"
}

# A run that died: launchers have exit statuses of their own for that, so the record's is checked.
died() {
    ((status != 0))
    "$MINISCF" report "${RECORD:-out}" >/dev/null && return 1
    (($? == 1))
}

says() {
    [[ $(tr -s ' \n' ' ' <<<"$output") == *"$1"* ]] || ! echo "the output lacks: $1"
}

# refuses TEXT WORD...: a bare run exits 2 with one line that holds TEXT, and leaves no record.
refuses() {
    local text=$1
    shift
    run "$MINISCF" run -o refused "$@"
    exits 2 && says "$text" && [[ $(grep -c ^miniscf: <<<"$output") == 1 && ! -e refused ]]
}

# run_cases RANKS: runs each line of the file "cases" in one launch, and appends the outcomes to "outcomes".
# Rank counts on which the MPI library would spin are passed over.
run_cases() {
    [[ $OPEN_MPI ]] || (($1 <= $(nproc))) || return 0
    timeout -k 5 "${PATIENCE:-200}" "$MPIRUN" -np "$1" env "LD_PRELOAD=$(preloads)" "$MINISCF_BUILD/tests/tools/cases" cases </dev/null >printed ||
        ! sed -n "$(($(grep -c '^{"' printed) + 1))s/^/stuck in: /p" cases
    grep '^{"' printed | tee -a outcomes | wc -l | diff - <(wc -l <cases)
}

# every_outcome FILTER: there are outcomes, the filter is true of each, and none is a failure.
every_outcome() {
    true_of ".failure? == null and ($1)" outcomes && return
    jq -c "select(.failure != null or ([$1] | all | not)) | {case, failure, summary}" outcomes
    return 1
}

solvers() {
    echo evd evr evx ev gvx
    if "$MINISCF" plan solver=elpa1 >/dev/null 2>&1; then echo elpa1 elpa2; fi
}

# pick NAME WORD...: sets the variable NAME to one of the words, from the seeded sequence in `seed`.
pick() {
    local name=$1
    shift
    seed=$(((seed * 1103515245 + 12345) % 2147483648))
    shift $((seed / 256 % $#))
    printf -v "$name" %s "$1"
}

# grids RANKS: every PxQ.
grids() {
    for ((p = 1; p <= $1; p++)); do
        (($1 % p)) || echo "${p}x$(($1 / p))"
    done
}

# Whether the library is the ScaLAPACK release whose workspace faults the decks in inputs/ were seen on.
has_workspace_faults() {
    ldd "$MINISCF" | grep -qE 'libscalapack-(openmpi|mpich).so.2.2 ' && grep -q 'VERSION_ID="12"' /etc/os-release
}

# Skips a test that needs exact growth where the MPI library adds its own (docs/workloads.md).
needs_tight_mpi() {
    ! "$MPIRUN" --version 2>&1 | grep -qE 'Version: +4[.]0[.]' || skip "MPICH 4.0 leaks datatypes in some launches"
}

# A launcher template; with PLANT set, the faults of tests/faults are preloaded.
launcher() {
    echo "$MPIRUN -np {ranks} ${PLANT:+env LD_PRELOAD=$(preloads)}"
}

sweep() {
    run "$MINISCF" sweep --launcher "$(launcher)" "$@"
}

# retime SWEEP FILTER: rewrites each launch of a sweep with a jq filter, so that tests need not depend on real timings.
retime() {
    jq -c "$2" "$1/launches.jsonl" >launches.new && mv launches.new "$1/launches.jsonl"
}

# unpack RECORD OPTION...: bundles a record, and unpacks it in the empty folder "vendor".
unpack() {
    rm -rf vendor bundle.tar.gz
    "$MINISCF" bundle "$@" -o bundle.tar.gz >listing
    mkdir vendor
    tar -C vendor --strip-components=1 -xzf bundle.tar.gz
}

# Builds and runs the reproducer with the stack under test, and with warnings as errors.
reproduce() {
    local ranks preload
    ranks=$(jq .ranks vendor/record/run.json)
    preload=$(preloads)
    MPICC=${MINISCF_CC:-mpicc} LIBS=${MINISCF_LIBS:-} CFLAGS="-std=c11 -O${OPTIMISE:-0} -Wall -Wextra -Werror" \
        LAUNCHER="$MPIRUN -np $ranks ${preload:+env LD_PRELOAD=$preload}" run timeout 100 sh vendor/run.sh </dev/null
}
