# shellcheck shell=bash
# Loading a Matrix Market file of order 3000, with a full triangle of 17-digit entries.
awk 'BEGIN { n = 3000; print "%%MatrixMarket matrix coordinate real symmetric\n" n, n, n * (n + 1) / 2
             for (j = 1; j <= n; j++) for (i = j; i <= n; i++) printf "%d %d %.16e\n", i, j, rand() - 0.5 }' >"$SCRATCH/big.mtx"
for ((turn = 0; turn < (REPEATS + 1) / 2; turn++)); do
    measure load 2 "matrix=$SCRATCH/big.mtx" solver=evr vectors=1 steps=1
done
megabytes=$(($(wc -c <"$SCRATCH/big.mtx") / 1000000))
show "$megabytes MB at %.0f MB/s (target: 100)" "$megabytes / of(\"load\"; phase(\"eigen/load\").seconds.max)"
