! A program for watch that makes the same call through each of Fortran's three bindings: 100, 20 and 3 times.
subroutine by_header()
    implicit none
    include 'mpif.h'
    integer :: i, number, error
    number = 0
    do i = 1, 100
        call MPI_Allreduce(MPI_IN_PLACE, number, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
    end do
end subroutine

subroutine by_module()
    use mpi
    implicit none
    integer :: i, number, error
    number = 0
    do i = 1, 20
        call MPI_Allreduce(MPI_IN_PLACE, number, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
    end do
end subroutine

program bindings
    use mpi_f08
    implicit none
    integer :: i, number
    call MPI_Init()
    call by_header()
    call by_module()
    number = 0
    do i = 1, 3
        call MPI_Allreduce(MPI_IN_PLACE, number, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    end do
    call MPI_Finalize()
end program
