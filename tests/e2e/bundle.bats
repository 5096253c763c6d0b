#!/usr/bin/env bats
# shellcheck disable=SC2016 # jq filters and inner scripts are in single quotes
load common

@test "a leak's reproducer shows it, and not without it" {
    needs_tight_mpi
    PLANT=leak launch 2 workload=eigen n=16 steps=30
    unpack out
    grep -q "has not been seen to show" listing
    PLANT=leak reproduce
    exits 1
    says "expected no growth, observed"
    says "a library in LD_PRELOAD, which is left out"
    LAUNCHES=1 reproduce
    exits 0
    says "PASSED: memory did not keep growing"
}

# bats test_tags=long
@test "a killed run is bundled whole, with each backtrace, and a hang's reproducer ends by itself" {
    PLANT=hang launch 1 workload=eigen n=16 hang_timeout=0.3s
    unpack out
    holds 'found("hang").step == 3' vendor/record
    grep -A 3 "Where the ranks stood" vendor/report.md | grep -q "in pdsyevd jobz=V"
    PLANT=hang reproduce
    exits 1
    says "pdsyevd: did not return in time"
    reproduce
    exits 0
}

@test "a crash's reproducer exits 1 only for that call, and 2 where nothing was tested" {
    PLANT=crash launch 1 workload=eigen n=8
    unpack out
    head -n 1 vendor/report.md | grep -q 'ScaLAPACK.*: pdsyevd ends the program'
    PLANT=crash reproduce
    exits 1
    says "pdsyevd: Segmentation fault"
    sed -i 's/^    start(1);/& abort();/' vendor/repro.c
    reproduce
    exits 2
    MPICC=$MINISCF_CC LIBS=$MINISCF_LIBS CFLAGS=-O0 LAUNCHER=false run sh vendor/run.sh
    exits 2
}

@test "run.sh takes the ScaLAPACK of the MPI in use, or stops and asks" {
    [[ $OPEN_MPI && $MINISCF_CC == mpicc* && $(ldd "$MINISCF") == *libscalapack-openmpi* ]] || skip "needs Debian's Open MPI"
    launch 1 workload=linear n=4
    unpack out
    CFLAGS=-O0 run sh vendor/run.sh
    exits 0
    says "libscalapack-openmpi.so"
    mkdir other
    cp "$(ldd "$MINISCF" | awk '$1 ~ /^libmpi[.]so/ {print $3}')" other
    LD_LIBRARY_PATH=$PWD/other run sh vendor/run.sh
    exits 2
    says "found no ScaLAPACK that was built for $PWD/other/libmpi"
}

# bats test_tags=long
@test "a finding that no list of calls can show ships its deck, and says so" {
    [[ $OPEN_MPI ]] || skip "needs Open MPI's settings"
    OMPI_MCA_coll_tuned_allreduce_algorithm=4 launch 4 workload=collective max_size=8 steps=1
    unpack out
    [[ ! -e vendor/repro.c ]]
    grep -q "no stand-alone program, since no list of calls can show this finding" vendor/report.md
    reproduce
    exits 1
    OMPI_MCA_coll_tuned_use_dynamic_rules=1 reproduce
    exits 0
}

@test "the ticket of two runs leads with their difference" {
    RECORD=good launch 1 n=8 steps=3
    MALLOC_TOP_PAD_=4000000 launch 1 n=8 steps=3
    unpack out good
    head -n 1 vendor/report.md | grep -qE 'The same work holds [0-9.]+ MiB with .*, and [0-9.]+ MiB with'
    sed -n '/^## To reproduce/q; p' vendor/report.md >lead
    grep -A 1 "The good run" lead | grep -qE "peak was [0-9.]+ MiB"
    grep -q "MALLOC_TOP_PAD_: '' in the good run, '4000000' in the bad one" lead
}

# passes_alone: the bundle of "out" has a reproducer that builds without warnings, and passes.
passes_alone() {
    unpack out --with-inputs
    reproduce
    exits 0
    says "PASSED: the calls returned"
}

# bats test_tags=long
@test "every workload's and solver's reproducer builds without warnings and passes" {
    printf '%s\n' '%%MatrixMarket matrix array real symmetric' '1 1' 2 >one.mtx
    cases=("geometry=$GEOMETRIES/water-1.xyz" "n=9 solver=warm scalar=complex" "matrix=one.mtx solver=evr" "workload=eigen n=9 solver="{ev,evx,gvx}
        "workload=linear n=9 solver=qr" "workload=halo n=20" "workload=collective max_size=8" "workload=setup steps=3")
    "$MINISCF" plan solver=elpa1 >/dev/null 2>&1 && cases+=("workload=eigen n=9 block=2 solver=elpa2")
    for words in "${cases[@]}"; do
        echo "$words"
        # shellcheck disable=SC2086
        launch 2 $words
        passes_alone
    done
}

# bats test_tags=long
@test "every routine that a replay makes is printed as C that builds and passes" {
    [[ $OPEN_MPI ]] || skip "the lists need three and four ranks"
    export OMPI_MCA_osc=^rdma
    "$MINISCF_BUILD/tests/tools/lists" 3 1 >my.calls
    launch 3 workload=replay calls=my.calls
    passes_alone
    launch 4 workload=replay "calls=$ROOT/tests/lists/library.calls" workspace=safe
    passes_alone
}

@test "an installed copy runs and bundles from another folder, as an ordinary user" {
    make -s -C "$ROOT" -o all install BUILD="$MINISCF_BUILD" DESTDIR="$PWD/stage" PREFIX=/opt/m
    place=$(mktemp -d)
    chmod 777 "$place"
    cp -r stage/opt/m "$place"
    ((EUID != 0)) || as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups env "HOME=$place" "TMPDIR=$place")
    run "${as_user[@]}" sh -ec 'cd "$0"; m/bin/miniscf run m/share/miniscf/inputs/water-64.deck steps=1 -o r; m/bin/miniscf bundle r -o b.tar.gz' "$place"
    rm -r "$place"
    exits 0
    says "repro.c"
    # shellcheck source=scripts/completion.bash
    source stage/opt/m/share/bash-completion/completions/miniscf
    COMP_WORDS=(miniscf run solver "=" el) COMP_CWORD=4
    _miniscf "$MINISCF"
    [[ ${COMPREPLY[*]} == "elpa1 elpa2" ]]
}
