tela_layer(space
  SOURCES axis.c blocks.c buckets.c diffusion.c directory.c reading.c shape.c
  SIMD diffusion_cpu.c
  CUDA buckets_cuda.cu diffusion_cuda.cu
  USES tela_device)
