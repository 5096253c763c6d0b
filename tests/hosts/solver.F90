! A Fortran program for watch: a complex subset with pzheevr or, built with -DWITH_ELPA, a real one with ELPA.
program solver
  use mpi
#ifdef WITH_ELPA
  use elpa
#endif
  implicit none
  integer, parameter :: n = 48, block = 8, wanted = 16
  integer :: error, rank, ranks, context, rows, cols, row, col, mine, desc(9), step, ignored
  integer, external :: numroc
  double precision :: w(n)

  call mpi_init(error)
  call blacs_pinfo(rank, ranks)
  call blacs_get(-1, 0, context)
  call blacs_gridinit(context, 'R', ranks, 1)
  call blacs_gridinfo(context, rows, cols, row, col)
  mine = numroc(n, block, row, 0, rows)
  call descinit(desc, n, n, block, block, 0, 0, context, mine, error)
  do step = 1, 4
    call solve()
    call mpi_allreduce(MPI_IN_PLACE, error, 1, MPI_INTEGER, MPI_MAX, MPI_COMM_WORLD, ignored)
  end do
  if (rank == 0) print '(a, f18.12, i3)', 'lowest', w(1), error
  call blacs_gridexit(context)
  call mpi_finalize(error)
  stop

contains

#ifdef WITH_ELPA
  subroutine solve()
    class(elpa_t), pointer :: e
    double precision :: a(mine, n), z(mine, n)
    integer :: i, j
    do j = 1, n
      do i = 1, n
        call pdelset(a, i, j, desc, sin(dble(i*j)))
      end do
    end do
    error = elpa_init(20200417)
    e => elpa_allocate(error)
    call e%set('na', n, error)
    call e%set('nev', wanted, error)
    call e%set('local_nrows', mine, error)
    call e%set('local_ncols', n, error)
    call e%set('nblk', block, error)
    call e%set('mpi_comm_parent', MPI_COMM_WORLD, error)
    call e%set('process_row', row, error)
    call e%set('process_col', col, error)
    error = e%setup()
    call e%set('solver', ELPA_SOLVER_2STAGE, error)
    call e%eigenvectors(a, w, z, error)
    call elpa_deallocate(e, i)
    call elpa_uninit(i)
  end subroutine
#else
  subroutine solve()
    complex(8) :: a(mine, n), z(mine, n), work(20000)
    double precision :: rwork(8000)
    integer :: iwork(8000), i, j, values, vectors
    do j = 1, n
      do i = j, n
        call pzelset(a, i, j, desc, cmplx(sin(dble(i*j)), sin(dble(i - j)), 8))
      end do
    end do
    call pzheevr('v', 'i', 'l', n, a, 1, 1, desc, 0d0, 0d0, 1, wanted, values, vectors, w, z, 1, 1, desc, &
                 work, size(work), rwork, size(rwork), iwork, size(iwork), error)
  end subroutine
#endif

end program
