tela_ranks_test(comm tela_device 2 5)
if(TELA_HAS_MPI)
  tela_ranks_test(mpi tela_device 2)
  target_link_libraries(test_comm_mpi PRIVATE MPI::MPI_C Threads::Threads)
endif()

# Whatever this build has, the one without MPI is tested too.
set(without_mpi comm.c launch.c no_mpi.c)
list(TRANSFORM without_mpi PREPEND ${PROJECT_SOURCE_DIR}/src/comm/)
tela_test(without_mpi tela_core ${without_mpi})
