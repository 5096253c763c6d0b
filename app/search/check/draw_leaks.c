/* Loops of makers and their frees, for two ranks. A finding names one leak for each library, so the loops are
 * kept apart by kind. */
#include "app/search/check/draw.h"

#define COMM(maker) "c = " maker "\nMPI_Barrier comm=c\nMPI_Comm_free comm=c\n"
#define GROUP(maker) "g = " maker "\nMPI_Group_free group=g\n"
#define TYPE(maker)                                                                                            \
    "t = " maker "\nMPI_Type_commit datatype=t\n0: MPI_Send count=1 datatype=t dest=1 tag=0 comm=world\n"      \
    "1: MPI_Recv count=1 datatype=t source=0 tag=0 comm=world\nMPI_Type_free datatype=t\n"
#define STARTED(call) "r = " call " comm=world\nMPI_Wait request=r\n"
#define WINDOW(maker)                                                                                          \
    "w = " maker                                                                                               \
    " size=64 disp_unit=8 comm=world\nMPI_Win_fence win=w\nMPI_Win_fence win=w\nMPI_Win_free win=w\n"
#define SUM "count=4 datatype=MPI_DOUBLE op=MPI_SUM"
#define BLOCKS "sendcount=4 sendtype=MPI_INT recvcount=4 recvtype=MPI_INT"

// clang-format off
#define DATATYPES {"MPI_Type_vector", 1500, \
     TYPE("MPI_Type_vector count=8 blocklength=8 stride=16 oldtype=MPI_DOUBLE") \
     TYPE("MPI_Type_contiguous count=3 oldtype=MPI_INT") \
     TYPE("MPI_Type_create_hvector count=2 blocklength=1 stride=16 oldtype=MPI_INT") \
     TYPE("MPI_Type_indexed count=2 blocklengths=1,2 displacements=0,3 oldtype=MPI_INT") \
     TYPE("MPI_Type_create_hindexed count=2 blocklengths=1,2 displacements=0,16 oldtype=MPI_INT") \
     TYPE("MPI_Type_create_indexed_block count=2 blocklength=1 displacements=0,3 oldtype=MPI_INT") \
     TYPE("MPI_Type_create_hindexed_block count=2 blocklength=1 displacements=0,16 oldtype=MPI_INT") \
     TYPE("MPI_Type_create_struct count=2 blocklengths=1,1 displacements=0,8 types=MPI_INT,MPI_DOUBLE") \
     TYPE("MPI_Type_create_subarray ndims=1 sizes=4 subsizes=2 starts=1 order=MPI_ORDER_C oldtype=MPI_INT") \
     TYPE("MPI_Type_create_resized oldtype=MPI_INT lb=0 extent=8") \
     TYPE("MPI_Type_dup oldtype=MPI_INT")}

/* Some libraries leak datatypes in only half of all launches. */
static const struct {
    const char *routine;
    int turns;
    const char *calls;
} loops[] = {
    DATATYPES,
    {"MPI_Intercomm_create", 3000,
     "0: c = MPI_Intercomm_create local_comm=self local_leader=0 peer_comm=world remote_leader=1 tag=0\n"
     "1: c = MPI_Intercomm_create local_comm=self local_leader=0 peer_comm=world remote_leader=0 tag=0\n"
     "m = MPI_Intercomm_merge intercomm=c high=0\nMPI_Comm_free comm=m\nMPI_Comm_free comm=c\n"},
    {"MPI_Comm_split", 1500,
     "all = MPI_Comm_group comm=world\n"
     COMM("MPI_Comm_dup comm=world") COMM("MPI_Comm_split comm=world color=0 key=0")
     COMM("MPI_Comm_split_type comm=world split_type=MPI_COMM_TYPE_SHARED key=0")
     COMM("MPI_Comm_create comm=world group=all") COMM("MPI_Comm_create_group comm=world group=all tag=0")
     GROUP("MPI_Group_incl group=all n=1 ranks=0") GROUP("MPI_Group_excl group=all n=1 ranks=0")
     GROUP("MPI_Group_union group1=all group2=all") GROUP("MPI_Group_range_incl group=all n=1 ranges=0,1,1")
     "c, r = MPI_Comm_idup comm=world\nMPI_Wait request=r\nMPI_Comm_free comm=c\nMPI_Group_free group=all\n"},
    DATATYPES,
    {"MPI_Start", 3000,
     "0: p = MPI_Send_init count=1024 datatype=MPI_DOUBLE dest=1 tag=0 comm=world\n"
     "1: p = MPI_Recv_init count=1024 datatype=MPI_DOUBLE source=0 tag=0 comm=world\n"
     "repeat 3\nMPI_Start request=p\nMPI_Wait request=p\nend\nMPI_Request_free request=p\n"
     STARTED("MPI_Ibarrier") STARTED("MPI_Ibcast count=4 datatype=MPI_INT root=0") STARTED("MPI_Iallreduce " SUM)
     STARTED("MPI_Ireduce root=0 " SUM) STARTED("MPI_Iscan " SUM) STARTED("MPI_Iallgather " BLOCKS) STARTED("MPI_Ialltoall " BLOCKS)
     "o = MPI_Op_create commute=1\nt = MPI_Type_contiguous count=3 oldtype=MPI_DOUBLE\nMPI_Type_commit datatype=t\n"
     "MPI_Allreduce count=1 datatype=t op=o comm=world\nMPI_Type_free datatype=t\nMPI_Op_free op=o\n"},
    {"MPI_Cart_create", 1500,
     "line = MPI_Cart_create comm_old=world ndims=2 dims=2,1 periods=0,0 reorder=0\n"
     COMM("MPI_Cart_sub comm=line remain_dims=1,0") "MPI_Comm_free comm=line\n"
     COMM("MPI_Graph_create comm_old=world nnodes=2 index=1,2 edges=1,0 reorder=0")
     COMM("MPI_Dist_graph_create_adjacent comm_old=world indegree=2 sources=0,1 outdegree=2 destinations=0,1 reorder=0")},
    DATATYPES,
    {"blacs_gridinit", 1000,
     "grid = blacs_gridinit nprow=1 npcol=2\npdgemm m=4 n=4 k=4 context=grid block=2\n"
     "pdgemr2d m=4 n=4 context=grid block=2 b.block=1 ictxt=grid\nblacs_gridexit context=grid\n"},
    DATATYPES,
    {"MPI_Win_allocate", 500, WINDOW("MPI_Win_allocate") WINDOW("MPI_Win_create")},
    DATATYPES,
    DATATYPES};
// clang-format on

const int64_t leak_cases = sizeof loops / sizeof *loops;

void draw_leak(Draw *draw) {
    enum { STEPS = 50 };
    draw->made.routine = phrase_of("%s", loops[draw->index].routine);
    draw_line(draw, "repeat %d\nrepeat %d\n%send\nend", STEPS, loops[draw->index].turns / STEPS,
              loops[draw->index].calls);
}
