#!/usr/bin/env bats
# Nothing private leaves the site in a bundle, and nothing public is spoilt.
# shellcheck disable=SC2016,SC2154,SC2034 # jq filters and inner scripts are in single quotes; pick sets variables by name
load common

@test "no planted name, path, address or secret is in the archive, and inputs go in only when asked" {
    unshare -u true 2>/dev/null || skip "needs the right to set a host name"
    mkdir -p home/zelda77/grant4711
    sed '2s/.*/patented/' "$GEOMETRIES/water-1.xyz" >home/zelda77/grant4711/wonderdrug.xyz
    export UCX_NOTE="ask zelda77 or zelda@lab.example.org on 10.11.12.13, fd00:1234::77 or login9.quux.edu, charge kraken12"
    export UCX_PLACE=/scratch/nebula/log FI_TOKEN=swordfish1 MY_API_KEY=swordfish2 MKL_NOTE=swordfish2
    USER=zelda77 SLURM_JOB_ACCOUNT=kraken12 unshare -u sh -c 'hostname gorgon5.site.example && cd home/zelda77 &&
        "$0" run geometry=grant4711/wonderdrug.xyz -o "$PWD/../../out" && "$0" run n=8 -o ../../good' "$MINISCF"
    unpack out good
    gzip -dc bundle.tar.gz >everything
    run grep -aioE "zelda|grant4711|wonderdrug|patented|10.11.12|fd00|quux|kraken|nebula|swordfish|gorgon|site.example|$BATS_TEST_TMPDIR|$ROOT" everything
    exits 1
    [[ $(tar -tvf bundle.tar.gz | awk '{ print $2 }' | sort -u) == 0/0 ]]
    [[ $(jq -r .stack.environment.UCX_NOTE vendor/{record,good}/run.json | uniq | wc -l) == 1 ]]
    grep -q 'repro.c' listing
    unpack out --keep-hosts --with-inputs
    grep -q gorgon5 vendor/report.md
    grep -q patented vendor/geometry
    run "$MINISCF" bundle out -o bundle.tar.gz
    exits 2
}

# mark NAME: sets the variable NAME to a new word, which joins the file "marks".
mark() {
    local word=q letter
    for _ in 1 2 3 4 5; do
        pick letter j k q v w x z
        word+=$letter
    done
    echo "$word" >>marks
    pick "$1" "$word" "${word^^}" "${word^}7" "7$word" "lib$word" "tcp$word" "tcp-$word" "$word.so.1"
}

# spell NAME: sets the variable NAME to a marked word in one of the ways that people write names.
spell() {
    local one two
    mark one
    mark two
    pick "$1" "$one" "/home/$one/My $two/lib" "file:///home/$one" '$HOME/'"$one" "/libdata/$one" "/dev/shm/$one" "$one/$two" "../$one" \
        "~$one" "$one+$two@$two.org" "tcp,$one" "/usr/local/$one/lib:/opt/$two" "-L/opt/intel/$one" "$one.$two.site:80" "C:\\$one" \
        "é$one" "a=$one;b='$two'" "/usr/lib/lib$one.so.2" $'1\n'"$one"
}

# No marked word is in the archive, and report.md shows every text about the site that its records hold.
nothing_leaves() {
    gzip -dc bundle.tar.gz >everything
    run grep -aioFf marks everything
    exits 1
    jq -r '[.stack, .build, .survey.settings // {}, .watch.program // empty] | .. | strings' vendor/*/run.json | sort -u >texts
    jq -r '.stack.environment, .survey.settings // {} | keys[]' vendor/*/run.json >>texts
    while read -r text; do
        grep -qF -- "$text" vendor/report.md || [[ $text == OMPI_MCA_* ]] || ! echo "report.md lacks: $text"
    done <texts
}

@test "property: marked words in every variable, path, name and argument stay out of the archive" {
    local seed=${SEED:-31} variables=() name value
    for name in UCX_NET_DEVICES FI_PROVIDER MKL_CBWR OMP_DISPLAY_AFFINITY I_MPI_TUNING_BIN MPIR_CVAR_DEBUG ELPA_DEFAULT_solver LOADEDMODULES \
        LD_LIBRARY_PATH SLURM_JOB_{ID,PARTITION,ACCOUNT} SLURM_CPU_BIND PBS_JOBID USER LOGNAME GLIBC_TUNABLES HCOLL_{1..20}; do
        spell value
        variables+=("$name=$value")
    done
    for name in UCX_ OMPI_MCA_coll_tuned_ MPIR_CVAR_ I_MPI_ MKL_ PSM2_; do
        mark value
        variables+=("$name${value//[.-]/_}=1")
    done
    for name in folder library program input deck record setting host; do mark "$name"; done
    mkdir -p "$folder/My $folder/.openmpi"
    place="$PWD/$folder/My $folder"
    echo "btl_self_${setting//[.-]/_} = $setting" >"$place/.openmpi/mca-params.conf"
    cp "$MINISCF_BUILD/tests/faults/solver.so" "$folder/lib$library.so"
    cp "$HOSTS/solver" "$place/$program"
    cp "$GEOMETRIES/water-1.xyz" "$place/$input"
    echo "geometry = $input" >"$place/$deck"
    as_site=(env "HOME=$place" "${variables[@]}" "LD_PRELOAD=$PWD/$folder/lib$library.so")
    if unshare -u true 2>/dev/null; then
        as_site=(unshare -u sh -c 'echo "$0" >/proc/sys/kernel/hostname && exec "$@"' "$host" "${as_site[@]}")
    fi
    "${as_site[@]}" "$MINISCF" run "$place/$deck" -o "$place/good" >log
    PLANT=crash run "${as_site[@]}" "$MINISCF" run "$place/$deck" -o "$place/$record"
    unpack "$place/$record" "$place/good"
    holds 'found("crash").call == "pdsyevd"' vendor/record
    nothing_leaves
    "$MINISCF" shrink "$place/$record" --launcher "env PLANT=crash" --budget 2s -o small >log || true
    unpack small
    nothing_leaves
    spell value
    PLANT="exit" run "${as_site[@]}" "$MINISCF" watch -o watched -- "$place/$program" "$value"
    unpack watched
    nothing_leaves
}

@test "versions, deck values and known settings come through whole, whatever the user is called" {
    USER=lu LOADEDMODULES=cray-mpich/8.1.25.17:zork/1 UCX_TLS=rc_x,sm UCX_NET_DEVICES=mlx5_0:1 FI_PROVIDER=zork FI_TCP_IFACE=10.1.2.3 \
        launch 1 workload=linear solver=lu n=20 fail_on=slow-rank,mixed-nodes
    jq '.stack.libraries += ["/usr/lib64/libibverbs.so.1.18.65.0", "/opt/cray/pe/mpich/8.1.25.17/ofi/lib/libmpi_gnu_91.so.12", "/opt/lu/libmpi.so"] |
        .stack.mpi.version = "MPI VERSION : CRAY MPICH version 8.1.25.17 (ANL base 3.4a2)"' out/run.json >edited
    mv edited out/run.json
    unpack out
    true_of '.[0] as $there | .[1] | .deck == $there.deck and .result == $there.result and .title == $there.title and .summary == $there.summary and
             .stack.mpi.version == $there.stack.mpi.version and .stack.libraries[-3:] == $there.stack.libraries[-3:-1] + [.stack.libraries[-1]] and
             (.stack.libraries[-1] | test("^/path[0-9]+/libmpi.so$"))' -s out/run.json vendor/record/run.json
    true_of '.stack.environment | .LOADEDMODULES == "cray-mpich/8.1.25.17:module1" and .UCX_TLS == "rc_x,sm" and .UCX_NET_DEVICES == "mlx5_0:1" and
             (.FI_PROVIDER, .FI_TCP_IFACE | startswith("[withheld"))' vendor/record/run.json
    grep -q 'Values left out.*FI_PROVIDER' listing
    grep -qx 'solver = lu' vendor/case.deck
    unpack out --keep zork
    grep -qx 'export FI_PROVIDER=zork' vendor/run.sh
}

# bats test_tags=long
@test "miniscf's own messages come through whole" {
    for words in "wrong-entry n=8" "huge-pivot n=8" "info n=8" "mpi-error n=64" "none n=8 max_steps=2" "wrong-gatherv workload=halo n=24" \
        "spin n=2 hang_timeout=0.1s" "none n=9 solver=warm" "none workload=setup" "none workload=collective max_size=16"; do
        # shellcheck disable=SC2086
        PLANT=${words%% *} launch 2 ${words#* }
        unpack out
        diff <("$MINISCF" report out --format json | jq '.title, .summary, (.findings[] | select(.severity == "fault").message)' | sed "s/ on $HOSTNAME / on host1 /") \
            <("$MINISCF" report vendor/record --format json | jq '.title, .summary, (.findings[] | select(.severity == "fault").message)')
    done
}
