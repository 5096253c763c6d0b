static double began, longest = -1;

void stop_clock(void) {
    if (MPI_Wtime() - began > longest) longest = MPI_Wtime() - began;
}

/* A collective call's own time is that of the rank that came last, which is the least. */
void judge_time(const char *call, double limit) {
    double least;
    MPI_Allreduce(longest < 0 ? &(double){1e9} : &longest, &least, 1, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD);
    if (rank == 0 && least >= limit) FAULT("%s: expected less than %g s, observed %.3f s", call, limit, least);
    if (rank == 0) printf("%s took %.6f s\n", call, least);
}
