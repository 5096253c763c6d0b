# shellcheck shell=bash
# LU against HPL, which is part of Debian's hpcc, at the same order, block and grid.
if ! command -v hpcc >/dev/null; then
    echo "  skipped: install hpcc"
    return
fi
n=6000 block=192
sed -e "6s/^[0-9]*/$n/; 8s/^[0-9]*/$block/; 11s/^[0-9]*/1/; 12s/^[0-9]*/2/" /usr/share/doc/hpcc/examples/_hpccinf.txt \
    >"$SCRATCH/hpccinf.txt"
for ((turn = 0; turn < (REPEATS + 1) / 2; turn++)); do
    measure lu 2 workload=linear "n=$n" "block=$block" steps=1
    (cd "$SCRATCH" && rm -f hpccoutf.txt && "$MPIRUN" -np 2 hpcc </dev/null)
    note hpl "$(sed -n 's/^HPL_Tflops=//p' "$SCRATCH/hpccoutf.txt") * 1000"
done
show "n = $n: LU %.1f GFLOP/s, HPL %.1f, ratio %.2f" \
    'of("lu"; .result.gflops), of("hpl"; .value), of("lu"; .result.gflops) / of("hpl"; .value)'
