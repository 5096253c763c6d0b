# shellcheck shell=bash
# The share of our own code, and memory against ranks, at n = 2400.
water=geometry=$ROOT/inputs/geometries/water-300.xyz
measure whole 2 "$water"
show 'own code: %.1f%% of %.1f s (target: under 10%%)' \
    'of("whole"; 100 * ([phase("scf/" + ("integrals", "hamiltonian", "charges", "occupy", "mix", "check", "solve/check", "solve/copy")).seconds.mean]
        | add) / .seconds), of("whole"; .seconds)'
measure warm 2 "$water" solver=warm
for solver in whole warm; do
    show "checks with solver=${solver/whole/evd}: %.1f%% (target: under 5%%)" \
        "of(\"$solver\"; 100 * ([.phases[] | select(.name | endswith(\"/check\")).seconds.mean] | add) / .seconds)"
done
for ranks in 1 2 4 16; do
    measure "$ranks" "$ranks" "$water" steps=3
    show "peak of a rank on $ranks: %.0f MiB (limit: %.0f MiB)" "of(\"$ranks\"; peak), 64 * 2400 * 2400 / $ranks / 1048576 + 64"
done
