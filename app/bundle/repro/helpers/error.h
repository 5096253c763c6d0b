static const char *failing_call;

static void on_error(MPI_Comm *comm, int *code, ...) {
    char text[MPI_MAX_ERROR_STRING];
    MPI_Error_string(*code, text, &(int){0});
    if (failing_call) FAULT("%s: expected MPI_SUCCESS, observed %s", failing_call, text);
    printf("Another call failed: %s\n", text), MPI_Abort(*comm, 2);
}

/* Communicators inherit the handler. */
void catch_errors(void) {
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(on_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler), MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
}
