# shellcheck shell=bash
# Collectives against IMB-MPI1. IMB names that program, which must be built for the same MPI library as miniscf.
if [[ ! -x ${IMB:-} ]]; then
    echo "  skipped: set IMB to the path of IMB-MPI1"
    return
fi
for operation in bcast reduce allreduce gather gatherv scatterv allgatherv alltoall; do
    for ((turn = 0; turn < REPEATS; turn++)); do
        measure "$operation" 2 workload=collective "operation=$operation" min_size=64KiB max_size=4MiB
        note "imb $operation" "$("$MPIRUN" -np 2 "$IMB" "$operation" -msglog 16:22 </dev/null |
            awk '$1 + 0 >= 65536 { print $5 }' | jq -sc .)"
    done
    show "%-10s ours / IMB from 64 KiB to 4 MiB: %s" "\"$operation\", ([range(7) as \$i |
        100 * of(\"$operation\"; .result.table[\$i].t_avg_usec) / of(\"imb $operation\"; .value[\$i]) | round / 100] | join(\" \"))"
done
