set(wound anatomy.c check.c columns.c fields.c model.c panels.c params.c patterns.c pictures.c
  rates.c results.c start.c step.c storage.c)
list(TRANSFORM wound PREPEND wound/)

set(lung)
list(APPEND lung params.c)
list(APPEND lung panels.c pictures.c results.c)
list(APPEND lung anatomy.c cell_map.c foci.c grid.c)
list(TRANSFORM lung PREPEND lung/)

tela_layer(models
  SOURCES models.c results.c ${wound} ${lung}
  SIMD wound/cpu.c
  CUDA wound/cuda.cu
  USES tela_space tela_formats tela_scenario PkgConfig::JANSSON)
