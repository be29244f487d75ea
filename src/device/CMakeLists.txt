tela_layer(device SOURCES cpu.c device.c host.c mail.c node.c team.c CUDA cuda.cu USES tela_comm)

if(TELA_HAS_OPENMP)
  target_link_libraries(tela_device PRIVATE OpenMP::OpenMP_C)
endif()
if(TELA_HAS_CUDA)
  # Linked statically, so that the program also starts on a machine with no CUDA at all.
  target_link_libraries(tela_device PRIVATE CUDA::cudart_static)
endif()
