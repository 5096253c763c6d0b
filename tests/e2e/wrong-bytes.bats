#!/usr/bin/env bats
# A replay catches one wrong byte from each routine that it checks. The healthy twins are in replay.bats.
# So does the reproducer of each routine that matches REPRODUCED, which also passes without the wrong byte.
# bats file_tags=long
load common

WRONG=$MINISCF_BUILD/tests/corrupt/byte.so

# catches ROUTINE RANKS LINE...: with a byte changed, the list gives a wrong result that names the routine.
catches() {
    printf '%s\n' "ranks $2" "${@:3}" >list.calls
    cat list.calls
    WRONG_BYTE=$1 PRELOAD=$WRONG launch "$2" workload=replay calls=list.calls workspace=safe
    holds "found(\"wrong-result\").message | contains(\"$1 reported success on line\")"
    [[ $1 =~ ${REPRODUCED:-Sendrecv$|Gatherv|Iscan|Ialltoallw|pdgemm|pdgetrf|pdposv$|pdsyevr} ]] || return 0
    unpack out
    if [[ $1 =~ eighbor|Mrecv|Imrecv|pd(swap|laset|sygvx|or[gm]..)$ ]]; then
        grep -q "cannot check" listing
        return
    fi
    WRONG_BYTE=$1 PRELOAD=$WRONG reproduce
    exits 1
    reproduce
    exits 0
}

@test "a wrong byte is caught in every kind of receive" {
    local send="0: MPI_Send count=4 datatype=MPI_DOUBLE dest=1 tag=0 comm=world" four="count=4 datatype=MPI_DOUBLE"
    local from="source=0 tag=0 comm=world" wait="1: MPI_Wait request=r"
    catches MPI_Recv 2 "$send" "1: MPI_Recv $four $from"
    catches MPI_Irecv 2 "$send" "1: r = MPI_Irecv $four $from" "$wait"
    catches MPI_Recv_init 2 "$send" "1: r = MPI_Recv_init $four $from" "1: MPI_Start request=r" "$wait"
    catches MPI_Mrecv 2 "$send" "1: m = MPI_Mprobe $from" "1: MPI_Mrecv $four message=m"
    catches MPI_Imrecv 2 "$send" "1: m = MPI_Mprobe $from" "1: r = MPI_Imrecv $four message=m" "$wait"
    catches MPI_Sendrecv_replace 1 "MPI_Sendrecv_replace $four dest=0 sendtag=0 source=0 recvtag=0 comm=world"
    catches MPI_Sendrecv 1 "MPI_Sendrecv sendcount=4 sendtype=MPI_DOUBLE dest=0 sendtag=0 recvcount=4 recvtype=MPI_DOUBLE source=0 recvtag=0 comm=world"
}

@test "a wrong byte is caught in every one-sided call" {
    local name arguments call origin="origin_count=4 origin_datatype=MPI_LONG" place="target_rank=0 target_disp=0"
    local target="$place target_count=4 target_datatype=MPI_LONG"
    export OMPI_MCA_osc=sm
    while read -r name arguments; do
        call=("1: MPI_$name $arguments win=w")
        [[ $name != R* ]] || call=("1: r = MPI_$name $arguments win=w" "1: MPI_Wait request=r")
        printf '%s\n' "ranks 2" "w = MPI_Win_allocate size=64 disp_unit=8 comm=world" "MPI_Win_lock_all win=w" "${call[@]}" \
            "1: MPI_Wait request=MPI_REQUEST_NULL" "MPI_Win_unlock_all win=w" "MPI_Win_free win=w" >list.calls
        WRONG_BYTE=MPI_$name PRELOAD=$WRONG launch 2 workload=replay calls=list.calls
        holds "found(\"wrong-result\").message | test(\"MPI_$name reported success|changed by a one-sided call\")"
    done <<END
Get $origin $target
Rget $origin $target
Put $origin $target
Rput $origin $target
Accumulate $origin $target op=MPI_SUM
Raccumulate $origin $target op=MPI_SUM
Get_accumulate $origin result_count=4 result_datatype=MPI_LONG $target op=MPI_SUM
Rget_accumulate $origin result_count=4 result_datatype=MPI_LONG $target op=MPI_SUM
Fetch_and_op datatype=MPI_LONG $place op=MPI_SUM
Compare_and_swap datatype=MPI_LONG $place
END
}

@test "a wrong byte is caught in every collective, blocking or not" {
    local sum="datatype=MPI_DOUBLE op=MPI_SUM" name arguments
    local one="sendcount=4 sendtype=MPI_DOUBLE" many="sendcounts=4,4 sendtype=MPI_DOUBLE"
    local even="recvcount=4 recvtype=MPI_DOUBLE" uneven="recvcounts=4,4 recvtype=MPI_DOUBLE"
    local ring="ring = MPI_Graph_create comm_old=world nnodes=2 index=1,2 edges=1,0 reorder=0"
    while read -r name arguments; do
        catches "MPI_${name^}" 2 "$ring" "MPI_${name^} $arguments comm=ring"
        catches "MPI_I$name" 2 "$ring" "r = MPI_I$name $arguments comm=ring" "MPI_Wait request=r"
    done <<END
bcast count=4 datatype=MPI_DOUBLE root=0
reduce count=4 $sum root=1
allreduce count=4 $sum
scan count=4 $sum
exscan count=4 $sum
reduce_scatter recvcounts=4,4 $sum
reduce_scatter_block recvcount=4 $sum
gather $one $even root=1
gatherv $one $uneven displs=0,4 root=1
scatter $one $even root=1
scatterv $many displs=0,4 $even root=1
allgather $one $even
allgatherv $one $uneven displs=0,4
alltoall $one $even
alltoallv $many sdispls=0,4 $uneven rdispls=0,4
alltoallw sendcounts=4,4 sdispls=0,32 sendtypes=MPI_DOUBLE,MPI_DOUBLE recvcounts=4,4 rdispls=0,32 recvtypes=MPI_DOUBLE,MPI_DOUBLE
neighbor_allgather $one $even
neighbor_alltoall $one $even
neighbor_allgatherv $one recvcounts=4 displs=0 recvtype=MPI_DOUBLE
neighbor_alltoallv sendcounts=4 sdispls=0 sendtype=MPI_DOUBLE recvcounts=4 rdispls=0 recvtype=MPI_DOUBLE
neighbor_alltoallw sendcounts=4 sdispls=0 sendtypes=MPI_DOUBLE recvcounts=4 rdispls=0 recvtypes=MPI_DOUBLE
END
}

@test "a wrong byte is caught in every checked routine of PBLAS and ScaLAPACK" {
    local name names
    mapfile -t names < <(grep -oP 'LIBRARY\(\Kpd[a-z0-9]*' "$ROOT/tests/corrupt/byte.c")
    for name in "${names[@]}"; do
        catches "$name" 1 "g = blacs_gridinit order=R nprow=1 npcol=1" \
            "$(grep -m 1 "^$name " "$ROOT/tests/lists/library.calls" | sed -E 's/ ([a-z]+\.[a-z]+|[xy]|incy)=[^ ]*//g')"
    done
    ((${#names[@]} > 40))
}

@test "watch --verify catches a wrong byte in the products, factorisations and solves of a program" {
    local name
    for name in pdgemv pdgemm pdsymm pdsyrk pdsyr2k pdtrmm pdtrsm pdtran pdgeadd pdpotrf pdgetrf pdgeqrf pdpotrs pdgetrs pdtrtrs pdposv pdgesv; do
        WRONG_BYTE=$name PRELOAD=$WRONG watch 2 --verify -- "$HOSTS/routines" 0
        holds "found(\"wrong-result\").call == \"$name\""
    done
}
