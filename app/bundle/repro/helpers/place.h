int rank_in(MPI_Comm comm) {
    int place;
    MPI_Comm_rank(comm, &place);
    return place;
}
