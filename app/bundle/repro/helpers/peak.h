void print_peak(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("rank %d: at most %.1f MiB resident\n", rank, (double)usage.ru_maxrss / 1024);
}
