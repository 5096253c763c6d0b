#!/usr/bin/env bats
load common

@test "a mistyped key names its line and the nearest key" {
    printf 'n = 8\n\nblok = 4\n' >bad.deck
    refuses "bad.deck:3: unknown key 'blok'; the nearest is 'block'" bad.deck
}

@test "a bad value, option or grid is refused" {
    refuses "block is '0', and must be a whole number from 1" block=0
    refuses "unknown option '--fast'" --fast
    refuses "the grid 2x2 needs 4 ranks, and there is 1" grid=2x2
}

@test "an unknown element, coincident atoms and a cut-off file are refused with their line" {
    printf '2\n\nFe 0 0 0\nO 0 0 1.6\n' >a.xyz
    refuses "a.xyz:3: unknown element 'Fe'" geometry=a.xyz
    printf '3\n\nO 0 0 0\nH 0 0 1\nH 0 0 1.0\n' >a.xyz
    refuses "a.xyz:5: atoms 2 and 3 coincide" geometry=a.xyz
    head -n 10 "$GEOMETRIES/water-8.xyz" >a.xyz
    refuses "a.xyz:10: the file is cut off after 8 of 24 atoms" geometry=a.xyz
}

@test "an unwritable folder is refused" {
    touch file
    refuses "cannot make the folder file/out" n=8 -o file/out
}

@test "a size beyond 32-bit indices or memory is refused" {
    refuses "32-bit" n=50000
    ulimit -v 8000000
    refuses "the case needs about" n=20000
}

@test "under a launcher, bad input gives one message and exit 2" {
    launch 2 solver=nonesuch
    exits 2
    [[ $(grep -c "^miniscf:" <<<"$output") == 1 && ! -e out ]]
}

@test "a deck's paths start from its folder, and the command line wins" {
    mkdir decks
    cp "$GEOMETRIES/water-1.xyz" "decks/my #1.xyz"
    printf '\xef\xbb\xbfGeometry\t=\t"my #1.xyz"  # water\r\nBLOCK = 2\r\nSolver = EVD\r\ntolerance=1D-6' >decks/a.deck
    launch 1 block=3 decks/a.deck
    exits 0
    holds '.deck | .n == 8 and .block == 3 and .tolerance == 1e-6 and .solver == "evd"'
}

@test "every command and key has help, and the manual names every key" {
    for command in $("$MINISCF" --help | grep -oP '^  (mpirun -np 4 )?miniscf \K[a-z]+'); do
        run "$MINISCF" "$command" --help
        exits 0
        says "usage:"
    done
    launch 1 n=1
    for key in $(jq -r '.deck | keys[]' out/run.json); do
        "$MINISCF" help "$key" | grep -q "^$key "
        grep -q "\`$key\`" "$ROOT/docs/decks.md" || ! echo "docs/decks.md lacks $key"
    done
}

@test "an example deck is found by its name from any folder, and a file of that name goes first" {
    run "$MINISCF" plan water-64 ranks=2
    says "water-64"
    echo "workload = halo" >water-64
    run "$MINISCF" plan water-64 ranks=2
    says "halo"
    launch 1 inputs/mixed-nodes.deck n=20 steps=1
    holds '.deck.workload == "halo"'
}

@test "a reader that closes its pipe is no failure, and a full disk is" {
    run bash -c 'trap "" PIPE; exec 3> >(true); wait $!; "$0" --help >&3' "$MINISCF"
    exits 0
    run bash -c '"$0" --help >/dev/full' "$MINISCF"
    exits 2
}
