/* Included before every file of the preloaded library. That library must not bring an MPI or a ScaLAPACK of its
 * own into a process, and must load into a shell that has neither, so all that it takes from them is weak. */
#pragma weak PMPI_Comm_f2c
#pragma weak PMPI_Comm_rank
#pragma weak PMPI_Comm_remote_size
#pragma weak PMPI_Comm_size
#pragma weak PMPI_Comm_test_inter
#pragma weak PMPI_Get_library_version
#pragma weak PMPI_Type_size
#pragma weak ompi_mpi_comm_null
#pragma weak ompi_mpi_comm_world
#pragma weak ompi_mpi_datatype_null
#pragma weak ompi_mpi_double
#pragma weak ompi_mpi_op_sum
#pragma weak ompi_request_null
