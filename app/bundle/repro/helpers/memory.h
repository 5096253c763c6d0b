/* Bytes that are resident; or those that malloc has handed out, and those that are mapped beside its heap. */
static double memory_in_use(int resident) {
    char line[128] = "", *rest;
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || !fgets(line, sizeof line, file)) MPI_Abort(MPI_COMM_WORLD, 2);
    if (file) fclose(file);
#if __GLIBC_PREREQ(2, 33)
    const struct mallinfo2 heap = mallinfo2();
#else
    const struct mallinfo heap = mallinfo();
#endif
    const double page = getpagesize(), mapped = page * strtod(line, &rest);
    return resident ? page * strtod(rest, NULL) : mapped - (double)heap.arena + (double)heap.uordblks;
}

/* The first third of the turns warms up. It is a leak if each of the others adds more than `limit` bytes. */
void follow_memory(long turn, long turns, int resident, double limit) {
    static double at[3];
    const long third = turns / 3, point = turn % third == third - 1 ? turn / third : 3;
    if (point < 3) at[point] = memory_in_use(resident);
    if (point == 2 && at[1] - at[0] > limit && at[2] - at[1] > limit)
        FAULT("expected no growth, observed %.0f bytes and then %.0f more", at[1] - at[0], at[2] - at[1]);
    if (point == 2) printf("rank %d grew by %.0f bytes and then by %.0f\n", rank, at[1] - at[0], at[2] - at[1]);
}
