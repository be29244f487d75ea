find_package(ZLIB REQUIRED)

tela_layer(formats
  SOURCES checkpoint_parts.c checkpoint_read.c checkpoint_write.c colour.c csv.c file.c hdf5_file.c
          html.c jpeg.c plot.c png.c series.c vtkhdf.c vtkhdf_chunk.c
  USES tela_core PkgConfig::JANSSON)
target_sources(tela_formats PRIVATE csv_read.c movie.c nifti.c png_read.c raster.c vtkhdf_read.c)
target_link_libraries(tela_formats PRIVATE HDF5::HDF5 PkgConfig::JPEG PNG::PNG Threads::Threads ZLIB::ZLIB)
