#!/usr/bin/env bats
# shellcheck disable=SC2016 # jq filters and inner scripts are in single quotes
load common
load nodes

# bats test_tags=long
@test "wrong vectors shrink to one rank and n of 10 or less, and the reproducer tells queried from safe" {
    has_workspace_faults || skip "needs ScaLAPACK 2.2.1"
    launch 4 workload=eigen n=200 block=64 workspace=queried
    run "$MINISCF" shrink out -o small --launcher "$(launcher)"
    exits 1
    holds '.ranks == 1 and .deck.n <= 10 and found("wrong-result").call == "pdsyevd" and (.shrink.passing | length > 0)' small
    unpack small
    (($(wc -c <bundle.tar.gz) < 150000 && $(wc -l <vendor/repro.c) < 2200))
    (cd vendor && sha256sum --quiet -c SHA256SUMS)
    head -n 1 vendor/report.md | grep -q 'in pdsyevd with ScaLAPACK'
    holds 'found("wrong-result").message | test("PDORMTR complained")' small
    MPICC=$MINISCF_CC LIBS=$MINISCF_LIBS CFLAGS=-O0 LAUNCHER=false run sh vendor/run.sh
    exits 2
    reproduce
    exits 1
    says "verdict: REPRODUCED wrong-result"
    sed -i 's/.workspace = "queried"/.workspace = "safe"/' vendor/repro.c
    reproduce
    exits 0
}

@test "a leak's reproducer shows it, and not without it" {
    PLANT=leak launch 2 workload=eigen n=16 steps=30
    unpack out
    PLANT=leak reproduce
    exits 1
    says "bytes a step"
    reproduce
    exits 0
}

@test "a killed run is bundled whole, and a hang's reproducer ends by itself" {
    PLANT=hang launch 1 workload=eigen n=16 hang_timeout=0.3s
    unpack out
    holds 'found("hang").step == 3' vendor/record
    PLANT=hang reproduce
    exits 1
    says "REPRODUCED hang"
    reproduce
    exits 0
}

# bats test_tags=long
@test "a slow grid that needs two nodes shrinks to one rank on each, and to the set-up workload" {
    use_nodes
    export PLANT=slow-split PLANT_NODES=many PLANT_SIZE=0.2 SLOTS=2
    launch 4 n=8 steps=1 setup_threshold=0.35s
    run "$MINISCF" shrink out -o small --finding slow-setup --launcher "$(launcher | sed 's/ -np/ --map-by ppr:{ppn}:node -np/')"
    holds '.ranks == 2 and (.nodes | length == 2) and .deck.workload == "setup" and found("slow-setup").nodes == 2' small
}

# bats test_tags=long
@test "the reproducers of a slow grid and an ignored setting judge by measurement" {
    PLANT=slow-split launch 1 workload=setup steps=1
    unpack out
    PLANT=slow-split reproduce
    exits 1
    reproduce
    exits 0
    [[ $OPEN_MPI ]] || return 0
    OMPI_MCA_coll_tuned_allreduce_algorithm=4 launch 4 workload=collective max_size=8 steps=1
    unpack out --finding setting-ignored
    reproduce
    exits 1
    OMPI_MCA_coll_tuned_use_dynamic_rules=1 reproduce
    exits 0
}

# bats test_tags=long
@test "every workload's and solver's reproducer builds without warnings and passes" {
    printf '%s\n' '%%MatrixMarket matrix array real symmetric' '1 1' 2 >one.mtx
    cases=("geometry=$GEOMETRIES/water-1.xyz" "n=9 solver=warm scalar=complex" "matrix=one.mtx solver=evr" "workload=eigen n=9 solver="{ev,evx,gvx}
        "workload=linear n=9 solver=qr" "workload=halo n=10" "workload=collective max_size=8" "workload=setup")
    "$MINISCF" plan solver=elpa1 >/dev/null 2>&1 && cases+=("workload=eigen n=9 solver=elpa2")
    for words in "${cases[@]}"; do
        # shellcheck disable=SC2086
        launch 1 $words probe=off
        unpack out --with-inputs
        reproduce
        exits 0
        says "verdict: not reproduced"
    done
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
