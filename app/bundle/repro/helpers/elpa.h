elpa_t elpa_object(int context, MPI_Comm comm, int na, int nev, int nblk) {
    int nprow, npcol, row, col, error = elpa_init(20200417);
    Cblacs_gridinfo(context, &nprow, &npcol, &row, &col);
    elpa_t object = error == ELPA_OK ? elpa_allocate(&error) : NULL;
    const char *names[] = {"na",          "nev",         "nblk",
                           "local_nrows", "local_ncols", "mpi_comm_parent",
                           "process_row", "process_col", "blacs_context"};
    const int values[] = {na,
                          nev,
                          nblk,
                          numroc_(&na, &nblk, &row, INT(0), &nprow),
                          numroc_(&na, &nblk, &col, INT(0), &npcol),
                          MPI_Comm_c2f(comm),
                          row,
                          col,
                          context};
    for (int i = 0; i < 9 && error == ELPA_OK; i++) elpa_set_integer(object, names[i], values[i], &error);
    if (error != ELPA_OK || elpa_setup(object) != ELPA_OK) puts("ELPA could not be set up."), MPI_Abort(comm, 2);
    return object;
}
