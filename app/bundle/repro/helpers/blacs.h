#define INT(value) (&(int){value})
int Csys2blacs_handle(MPI_Comm), numroc_(int *, int *, int *, int *, int *);
void Cblacs_gridinit(int *, const char *, int, int), Cblacs_gridinfo(int, int *, int *, int *, int *);
